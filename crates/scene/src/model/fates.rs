//! From a kind's `fates` numbers to the probability of each pair of daughters.

use super::KindIndex;
use super::names::Names;
use super::parameter::{Group, pair_key};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FateMode {
    Probabilities { tolerance: f64 },
    Weights,
}

impl FateMode {
    /// Each pair's key and probability, in the order of the draw: that of `numbers`, with the mother's own pair last.
    pub fn chances(
        self,
        mother: KindIndex,
        numbers: impl Iterator<Item = (u32, f64)>,
        names: &Names,
    ) -> Result<Vec<(u32, f64)>, String> {
        let own = pair_key(mother, mother);
        let mut pairs = Vec::new();
        let mut own_number = 0.0;
        for (key, number) in numbers {
            let number = Group::Fates.key(key).check(number, names)?;
            if key == own { own_number = number } else { pairs.push((key, number)) }
        }
        let others: f64 = pairs.iter().map(|pair| pair.1).sum();
        match self {
            FateMode::Probabilities { tolerance } if others > 1.0 + tolerance => {
                let listed: Vec<_> =
                    pairs.iter().map(|p| format!("{} = {}", Group::Fates.key(p.0).path(names), p.1)).collect();
                return Err(format!(
                    "the `fates` other than the mother's own pair add up to {others}, which is over 1 ({}); \
                     lower them, or use `fate_mode: Weights`",
                    listed.join(", ")
                ));
            }
            FateMode::Probabilities { .. } => pairs.push((own, (1.0 - others).max(0.0))),
            FateMode::Weights => pairs.push((own, if others == 0.0 { 1.0 } else { own_number })),
        }
        let largest = pairs.iter().fold(0.0, |largest, pair| pair.1.max(largest));
        let total: f64 = pairs.iter().map(|pair| pair.1 / largest).sum();
        Ok(pairs.into_iter().map(|(key, number)| (key, number / largest / total)).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use morula_base::random::{Purpose, Streams, weighted};

    const STRICT: FateMode = FateMode::Probabilities { tolerance: 1e-12 };

    fn chances(mode: FateMode, numbers: &[f64]) -> Result<Vec<(u32, f64)>, String> {
        let names = Names { kinds: ["s", "a", "b", "c"].map(String::from).into(), ..Names::default() };
        mode.chances(0, (0..).zip(numbers.iter().copied()), &names)
    }

    #[test]
    fn four_million_draws_follow_each_row_of_the_table() {
        let rows: [[&[f64]; 3]; 5] = [
            [&[0.3, 1.0], &[0.0, 1.0], &[3.0 / 13.0, 10.0 / 13.0]],
            [&[1.0, 0.5], &[0.5, 0.5], &[2.0 / 3.0, 1.0 / 3.0]],
            [&[0.0, 0.3], &[0.7, 0.3], &[0.0, 1.0]],
            [&[0.07, 0.02, 0.01], &[0.97, 0.02, 0.01], &[0.7, 0.2, 0.1]],
            [&[0.0, 0.11, 0.33, 0.56]; 3],
        ];
        let mut stream = Streams { seed: 1, step: 0 }.open(Purpose::Fate, 0, 0);
        let draws = 4_000_000;
        for [numbers, as_probabilities, as_weights] in rows {
            for (mode, wanted) in [(STRICT, as_probabilities), (FateMode::Weights, as_weights)] {
                let chances = chances(mode, numbers).unwrap();
                let mut counts = [0_u32; 4];
                (0..draws).for_each(|_| counts[weighted(&chances, &mut stream).unwrap() as usize] += 1);
                for (&count, &p) in counts.iter().zip(wanted) {
                    let error = (p * (1.0 - p) / f64::from(draws)).sqrt();
                    assert!((f64::from(count) / f64::from(draws) - p).abs() <= 4.0 * error, "{numbers:?} {mode:?}");
                }
            }
        }
    }

    #[test]
    fn an_overshoot_is_an_error_unless_tolerated() {
        assert!(chances(STRICT, &[0.0, 0.6, 0.6]).unwrap_err().contains("fates.s/b = 0.6"));
        let tolerant = FateMode::Probabilities { tolerance: 0.5 };
        assert_eq!(chances(tolerant, &[0.0, 0.6, 0.6]).unwrap(), [(1, 0.5), (2, 0.5), (0, 0.0)]);
        assert_eq!(chances(FateMode::Weights, &[0.0, 0.0]).unwrap(), [(1, 0.0), (0, 1.0)]);
    }
}
