//! Keyed random streams. No generator outlives its use, so a checkpoint holds none and threads share none.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

pub type Stream = ChaCha8Rng;

/// What a stream is for. The numbers are part of the key.
#[derive(Clone, Copy)]
pub enum Purpose {
    Picks = 1,
    Thresholds = 2,
    Seams = 3,
    Placement = 4,
    Distribution = 5,
    Heading = 6,
    Lifecycle = 7,
    Division = 8,
    Cut = 9,
    Fate = 10,
    Relabel = 11,
    CellFormula = 12,
    SiteFormula = 13,
    SceneFormula = 14,
    Trigger = 15,
    Links = 20,
    LongCells = 21,
}

/// The seed and the step: the part of a key that a whole stage shares.
#[derive(Clone, Copy)]
pub struct Streams {
    pub seed: u64,
    pub step: u32,
}

impl Streams {
    /// `subject` is a cell's id or a slab; `detail` tells apart several streams of one subject.
    pub fn open(self, purpose: Purpose, subject: u32, detail: u64) -> Stream {
        Stream::from_seed(self.key(purpose, subject, detail))
    }

    /// One uniform draw between 0 and 1, for a fraction of what opening a stream costs.
    pub fn chance(self, purpose: Purpose, subject: u32, detail: u64) -> f64 {
        chance_from(&self.key(purpose, subject, detail))
    }

    pub fn key(self, purpose: Purpose, subject: u32, detail: u64) -> [u8; 32] {
        let words = [self.seed, (purpose as u64) << 32 | u64::from(self.step), u64::from(subject), detail];
        let mut key = [0; 32];
        for (bytes, word) in key.chunks_exact_mut(8).zip(words) {
            bytes.copy_from_slice(&word.to_le_bytes());
        }
        key
    }
}

/// A hash of the bytes, as a number between 0 and 1 that is neither.
pub fn chance_from(bytes: &[u8]) -> f64 {
    ((xxhash_rust::xxh3::xxh3_64(bytes) >> 12) as f64 + 0.5) / (1_u64 << 52) as f64
}

/// A number for a name that is the same on every machine.
pub fn key_of(name: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(name.as_bytes())
}

/// Draws whether events happen to many cells. A stream for each cell would cost more than all else that it does, so
/// the first byte of its draw, which nearly always decides, comes from a stream that it shares with neighbouring ids.
pub struct Lottery {
    streams: Streams,
    purpose: Purpose,
    /// The groups of ids that were met last, each with its bytes. What is kept here changes no draw.
    kept: Vec<Option<(u32, [u8; 256])>>,
}

impl Lottery {
    pub fn new(streams: Streams, purpose: Purpose, cells: usize) -> Lottery {
        Lottery { streams, purpose, kept: vec![None; (cells / 64).next_power_of_two()] }
    }

    /// If an event of this rate happens to the cell within the step, a stream for what follows from it.
    #[inline]
    pub fn happens(&mut self, id: u32, rate: f64) -> Option<Stream> {
        let (group, places) = (id / 256, self.kept.len());
        let kept = &mut self.kept[group as usize & (places - 1)];
        kept.take_if(|kept| kept.0 != group);
        let (_, bytes) = kept.get_or_insert_with(|| {
            let mut bytes = [0; 256];
            self.streams.open(self.purpose, group, 1).fill(&mut bytes);
            (group, bytes)
        });
        let least = f64::from(bytes[id as usize % 256]) / 256.0;
        // The probability is below the rate.
        (least < rate).then_some(())?;
        let mut stream = self.streams.open(self.purpose, id, 0);
        (stream.random::<f64>() / 256.0 < -libm::expm1(-rate) - least).then_some(stream)
    }
}

/// Picks in proportion to the weights, with one draw. `None` if none is positive.
pub fn weighted<T: Copy>(choices: &[(T, f64)], stream: &mut Stream) -> Option<T> {
    let largest = choices.iter().fold(0.0, |largest, choice| choice.1.max(largest));
    let total: f64 = choices.iter().map(|choice| choice.1 / largest).sum();
    let mut left = stream.random::<f64>() * total;
    let mut chosen = None;
    for &(choice, weight) in choices.iter().filter(|choice| choice.1 > 0.0) {
        chosen = Some(choice);
        left -= weight / largest;
        if left < 0.0 {
            break;
        }
    }
    chosen
}

/// A unit vector, uniform over the first `axes` axes.
pub fn direction(axes: usize, stream: &mut Stream) -> [f64; 3] {
    loop {
        let vector = [0, 1, 2].map(|axis| if axis < axes { stream.sample(StandardNormal) } else { 0.0 });
        if let Some(unit) = crate::vector::unit(vector) {
            return unit;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lottery_has_the_probability_of_its_rate_in_any_order_of_cells() {
        for rate in [1e-3, 0.2, 3.0_f64] {
            let winners = |cells: usize, stride: u32| {
                let mut lottery = Lottery::new(Streams { seed: 1, step: 7 }, Purpose::Lifecycle, cells);
                let ids = (0..200_000).map(|index| index * stride % 200_000);
                ids.filter(|&id| lottery.happens(id, rate).is_some()).collect::<std::collections::BTreeSet<_>>()
            };
            let (chance, found) = (1.0 - (-rate).exp(), winners(200_000, 1));
            assert!((found.len() as f64 - 2e5 * chance).abs() < 4.0 * (2e5 * chance * (1.0 - chance)).sqrt());
            assert_eq!(found, winners(1, 77));
        }
    }
}
