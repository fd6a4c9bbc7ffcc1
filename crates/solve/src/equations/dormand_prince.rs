//! The explicit Runge-Kutta pair of orders 5 and 4 by Dormand and Prince (1980).

use super::trial::{Trial, add_weighted};
use super::{Method, Systems};

/// Each stage's share of the substep, and its weights on the earlier stages. The last is the result.
const STAGES: [(f64, &[f64]); 7] = [
    (0.0, &[]),
    (1.0 / 5.0, &[1.0 / 5.0]),
    (3.0 / 10.0, &[3.0 / 40.0, 9.0 / 40.0]),
    (4.0 / 5.0, &[44.0 / 45.0, -56.0 / 15.0, 32.0 / 9.0]),
    (8.0 / 9.0, &[19372.0 / 6561.0, -25360.0 / 2187.0, 64448.0 / 6561.0, -212.0 / 729.0]),
    (1.0, &[9017.0 / 3168.0, -355.0 / 33.0, 46732.0 / 5247.0, 49.0 / 176.0, -5103.0 / 18656.0]),
    (1.0, &[35.0 / 384.0, 0.0, 500.0 / 1113.0, 125.0 / 192.0, -2187.0 / 6784.0, 11.0 / 84.0]),
];
const ERROR: [f64; 7] =
    [71.0 / 57600.0, 0.0, -71.0 / 16695.0, 71.0 / 1920.0, -17253.0 / 339200.0, 22.0 / 525.0, -1.0 / 40.0];

#[derive(Default)]
pub struct DormandPrince {
    /// Each stage's rates. After the first, what they have beyond the first's, so that a constant rate is exact.
    rates: [Vec<f64>; 7],
    /// The values of the last two stages.
    values: [Vec<f64>; 2],
}

impl Method for DormandPrince {
    const ORDER: f64 = 5.0;

    fn attempt(&mut self, systems: &mut dyn Systems, trial: &mut Trial) {
        let rows = trial.rows();
        for (stage, (share, weights)) in STAGES.into_iter().enumerate() {
            let (earlier, [rates, ..]) = self.rates.split_at_mut(stage) else { return };
            self.values.swap(0, 1);
            let values = &mut self.values[1];
            rates.resize(trial.start.len(), 0.0);
            values.clear();
            if stage == 0 {
                values.extend(&trial.start);
                trial.rates_at(systems, share, values, rates);
                trial.first_rates.copy_from_slice(rates);
                continue;
            }
            values.extend(trial.first_rates.iter().map(|rate| share * rate));
            add_weighted(values, &weights[1..], &earlier[1..]);
            for (values, starts) in values.chunks_exact_mut(rows).zip(trial.start.chunks_exact(rows)) {
                for ((value, start), length) in values.iter_mut().zip(starts).zip(&trial.lengths) {
                    *value = start + length * *value;
                }
            }
            trial.rates_at(systems, share, values, rates);
            rates.iter_mut().zip(&trial.first_rates).for_each(|(rate, first)| *rate -= first);
        }
        trial.end.copy_from_slice(&self.values[1]);
        trial.error.fill(0.0);
        add_weighted(&mut trial.error, &ERROR[1..], &self.rates[1..]);
        for errors in trial.error.chunks_exact_mut(rows) {
            errors.iter_mut().zip(&trial.lengths).for_each(|(error, length)| *error *= length);
        }
    }

    /// The last two stages are at the same time, so their differences tell the fastest rate of decay (Hairer and
    /// Wanner, Solving Ordinary Differential Equations II, IV.2).
    fn is_held_back(&self, trial: &Trial, row: usize) -> bool {
        let mut decay = 0.0;
        let mut distance = 0.0;
        for at in (row..trial.start.len()).step_by(trial.rows()) {
            let size = trial.start[at].abs() + trial.end[at].abs() + f64::MIN_POSITIVE;
            let apart = (self.values[1][at] - self.values[0][at]) / size;
            decay -= apart * (self.rates[6][at] - self.rates[5][at]) / size;
            distance += apart * apart;
        }
        // A substep that follows a decay within the tolerance is shorter than this.
        trial.lengths[row] * decay > 0.3 * distance
    }
}
