//! One step of all flows and reactions together.
//!
//! Every substep ends by applying whole events, so only reactions make or destroy anything. Slow networks take
//! explicit Runge-Kutta substeps. The others take backward Euler substeps of adaptive length, each done whole and in
//! two halves: the difference, damped by the step's own matrix, is both the error estimate and a correction to second
//! order that never overshoots an equilibrium.

use super::kinetics::Kinetic;
use super::sparse::Sparse;

/// The error allowed in one substep, as a share of a pool's scale.
const TOLERANCE: f64 = 2e-4;
/// The most that a rate constant times an explicit substep may be.
const EXPLICIT_REACH: f64 = 0.21;
const MOST_EXPLICIT_SUBSTEPS: f64 = 8.0;
const MOST_IMPLICIT_SUBSTEPS: usize = 200_000;
const SHORTEST_SUBSTEP: f64 = 1e-30;
const RUNAWAY: f64 = 1e140;

#[derive(Default)]
pub struct Integrator {
    matrix: Option<Sparse>,
    /// By pool.
    scale: Vec<f64>,
    trial: Vec<f64>,
    /// By instance.
    stages: [Vec<f64>; 3],
}

impl Integrator {
    pub fn forget_structure(&mut self) {
        self.matrix = None;
    }

    /// Returns each batch's events, or the batch that is to blame for a runaway.
    pub fn step(&mut self, kinetic: &mut Kinetic, amounts: &mut Vec<f64>) -> Result<Vec<f64>, usize> {
        kinetic.prepare();
        let mut totals = vec![0.0; kinetic.batches.len()];
        let substeps = (self.fastest_rate(kinetic, amounts) / EXPLICIT_REACH).ceil().max(1.0);
        let mut left = 1.0;
        if substeps <= MOST_EXPLICIT_SUBSTEPS {
            let done = (0..substeps as usize)
                .take_while(|_| self.explicit(kinetic, amounts, 1.0 / substeps, &mut totals))
                .count();
            left = (substeps - done as f64) / substeps;
        }
        let mut span = left;
        for _ in 0..MOST_IMPLICIT_SUBSTEPS {
            if left <= 0.0 || span < SHORTEST_SUBSTEP || amounts.iter().any(|&amount| amount > RUNAWAY) {
                break;
            }
            span = span.min(left);
            let error = self.implicit(kinetic, amounts, span, &mut totals).unwrap_or(f64::INFINITY);
            left -= if error <= 1.0 { span } else { 0.0 };
            span *= (0.85 / error.sqrt()).clamp(0.1, 5.0);
        }
        if left <= 0.0 && amounts.iter().fold(true, |bounded, &amount| bounded & (amount <= RUNAWAY)) {
            return Ok(totals);
        }
        Err(culprit(kinetic, amounts))
    }

    /// The greatest rate constant with which any pool's amount changes itself.
    fn fastest_rate(&mut self, kinetic: &Kinetic, amounts: &[f64]) -> f64 {
        let losses = &mut self.trial;
        losses.clear();
        losses.resize(amounts.len(), 0.0);
        kinetic.for_each_slope(amounts, |_, batch, pools, at, slope| {
            losses[pools[at] as usize] += (slope * batch.changes[at]).abs()
        });
        losses.iter().fold(0.0, |fastest, &loss| if loss > fastest { loss } else { fastest })
    }

    /// What counts as a large amount in each pool, however little it holds now.
    fn set_scale(&mut self, kinetic: &Kinetic, amounts: &[f64]) {
        let mut by_species = [[0.0_f64; 2]; morula_base::limits::SPECIES];
        for ((&species, amount), dilution) in kinetic.species.iter().zip(amounts).zip(&kinetic.dilution) {
            let [highest, total] = &mut by_species[usize::from(species)];
            (*highest, *total) = (highest.max(amount * dilution), *total + amount);
        }
        let overall = by_species.iter().fold([1e-30_f64; 2], |most, own| [most[0].max(own[0]), most[1].max(own[1])]);
        self.scale.clear();
        self.scale.extend(kinetic.species.iter().zip(&kinetic.dilution).map(|(&species, dilution)| {
            let room = |[highest, total]: [f64; 2]| (highest / dilution).min(total);
            0.05 * room(by_species[usize::from(species)]) + 1e-6 * room(overall)
        }));
    }

    /// The largest of the errors, each as a share of what its pool allows. Infinite if one is not a number.
    fn worst(&self, errors: impl Iterator<Item = f64>, before: &[f64], after: &[f64]) -> f64 {
        let shares = errors
            .zip(&self.scale)
            .zip(before.iter().zip(after))
            .map(|((error, scale), (a, b))| error.abs() / (scale + a.max(*b)));
        shares.fold(0.0, |worst: f64, share| if share.is_nan() { f64::INFINITY } else { worst.max(share) }) / TOLERANCE
    }

    /// One substep of Heun's third-order method, unless an amount would go negative or the error would be too large.
    fn explicit(&mut self, kinetic: &Kinetic, amounts: &mut Vec<f64>, span: f64, totals: &mut [f64]) -> bool {
        let ([first, second, third], trial) = (&mut self.stages, &mut self.trial);
        let mut advance = |events: &[f64], scale: f64, rates: Option<&mut Vec<f64>>| {
            trial.clone_from(amounts);
            kinetic.apply(events, scale, trial);
            let sound = trial.iter().fold(true, |sound, &amount| sound & (amount >= 0.0));
            rates.into_iter().for_each(|rates| kinetic.rates(trial, rates));
            sound
        };
        kinetic.rates(amounts, first);
        if !(advance(first, span / 3.0, Some(second)) && advance(second, 2.0 * span / 3.0, Some(third))) {
            return false;
        }
        third.iter_mut().zip(&*first).for_each(|(third, first)| *third = span * (0.25 * first + 0.75 * *third));
        if !advance(third, 1.0, None) {
            return false;
        }
        // For a linear network the bound on the rate constants is a bound on the error too.
        if !kinetic.is_linear() {
            let mut lower_order = amounts.clone();
            kinetic.apply(first, -0.5 * span, &mut lower_order);
            kinetic.apply(second, 1.5 * span, &mut lower_order);
            self.set_scale(kinetic, amounts);
            if self.worst(lower_order.iter().zip(&self.trial).map(|(a, b)| a - b), amounts, &self.trial) > 5.0 {
                return false;
            }
        }
        kinetic.tally(&self.stages[2], totals);
        std::mem::swap(amounts, &mut self.trial);
        true
    }

    /// Tries one implicit substep, and takes it if the returned error is at most 1.
    fn implicit(&mut self, kinetic: &Kinetic, amounts: &mut Vec<f64>, span: f64, totals: &mut [f64]) -> Option<f64> {
        self.set_scale(kinetic, amounts);
        let (halfway, first, _) = self.backward_euler(kinetic, amounts, amounts, span / 2.0)?;
        let (fine, second, _) = self.backward_euler(kinetic, &halfway, &halfway, span / 2.0)?;
        let (coarse, whole, linearised_at) = self.backward_euler(kinetic, amounts, &fine, span)?;
        let mut correction: Vec<f64> = fine.iter().zip(&coarse).map(|(fine, coarse)| fine - coarse).collect();
        self.matrix.as_ref()?.solve(&mut correction);
        let error = self.worst(correction.iter().copied(), amounts, &fine);
        if error <= 1.0 {
            let mut events: Vec<f64> =
                first.iter().zip(&second).zip(&whole).map(|((a, b), whole)| 2.0 * (a + b) - whole).collect();
            kinetic.for_each_slope(&linearised_at, |instance, _, pools, at, slope| {
                events[instance] += span * slope * correction[pools[at] as usize]
            });
            *amounts = self.apply_what_is_there(kinetic, amounts, &mut events)?;
            kinetic.tally(&events, totals);
        }
        Some(error)
    }

    /// Newton's method from `guess`. Returns the new amounts, the events, and where the matrix was last formed.
    fn backward_euler(
        &mut self,
        kinetic: &Kinetic,
        start: &[f64],
        guess: &[f64],
        span: f64,
    ) -> Option<(Vec<f64>, Vec<f64>, Vec<f64>)> {
        let (mut amounts, mut events, mut formed_at) = (guess.to_vec(), Vec::new(), Vec::new());
        for iteration in 0..12 {
            let mut change: Vec<f64> = start.iter().zip(&amounts).map(|(start, now)| start - now).collect();
            kinetic.rates(&amounts, &mut self.stages[0]);
            kinetic.apply(&self.stages[0], span, &mut change);
            if let Some(matrix) = self.matrix.as_ref().filter(|_| iteration > 0 && !kinetic.is_linear()) {
                // A fast process turns the rounding of an amount into a residual that no iteration can remove.
                let beyond_rounding = change.iter().enumerate().map(|(pool, left)| {
                    (left.abs() - 1e-13 * matrix.weight(pool) * amounts[pool]).clamp(0.0, f64::MAX)
                });
                if self.worst(beyond_rounding, start, &amounts) <= 0.05 {
                    return Some((amounts, events, formed_at));
                }
            }
            let matrix = self.matrix.get_or_insert_with(|| {
                Sparse::new(amounts.len(), kinetic.batches.iter().flat_map(|batch| batch.instances()))
            });
            matrix.set_identity();
            kinetic.for_each_slope(&amounts, |_, batch, pools, at, slope| {
                pools
                    .iter()
                    .zip(&batch.changes)
                    .for_each(|(&row, change)| matrix.add(row, pools[at], -span * change * slope));
            });
            matrix.factor()?;
            matrix.solve(&mut change);
            events.clear();
            events.extend(self.stages[0].iter().map(|rate| span * rate));
            kinetic.for_each_slope(&amounts, |instance, _, pools, at, slope| {
                events[instance] += span * slope * change[pools[at] as usize]
            });
            formed_at.clone_from(&amounts);
            amounts
                .iter_mut()
                .zip(&change)
                .for_each(|(amount, change)| *amount = (*amount + change).clamp(0.0, f64::MAX));
            // One iteration solves a linear network, but a very fast one needs a second to win back digits.
            if kinetic.is_linear() && (iteration > 0 || (0..amounts.len()).all(|pool| matrix.weight(pool) < 1e3)) {
                return Some((amounts, events, formed_at));
            }
        }
        None
    }

    /// Applies events. Where a pool would run short, all events that draw on it shrink by the same factor.
    fn apply_what_is_there(&self, kinetic: &Kinetic, amounts: &[f64], events: &mut [f64]) -> Option<Vec<f64>> {
        for _ in 0..30 {
            // Fast reactions that cancel need more digits than one `f64` has, or their balance would not be exact.
            let (mut sums, mut drawn): (Vec<[f64; 2]>, _) =
                (amounts.iter().map(|&amount| [amount, 0.0]).collect(), vec![0.0; amounts.len()]);
            kinetic.for_each_change(|instance, pool, count| {
                let ([high, low], term) = (&mut sums[pool], count * events[instance]);
                let sum = *high + term;
                let rounded = sum - *high;
                *low += (*high - (sum - rounded))
                    + (term - rounded)
                    + if count.abs() == 1.0 { 0.0 } else { libm::fma(count, events[instance], -term) };
                *high = sum;
                drawn[pool] -= term.min(0.0);
            });
            let after: Vec<f64> = sums.iter().map(|[high, low]| high + low).collect();
            let is_short = |pool: usize| after[pool] < -1e-15 * (amounts[pool] + self.scale[pool]);
            if !(0..after.len()).any(is_short) {
                return after
                    .iter()
                    .all(|amount| amount.is_finite())
                    .then(|| after.iter().map(|amount| amount.max(0.0)).collect());
            }
            let mut shares = vec![1.0_f64; events.len()];
            kinetic.for_each_change(|instance, pool, count| {
                if count * events[instance] < 0.0 && is_short(pool) {
                    shares[instance] =
                        shares[instance].min((1.0 + after[pool] / drawn[pool] - 4.0 * f64::EPSILON).max(0.0));
                }
            });
            events.iter_mut().zip(shares).for_each(|(events, share)| *events *= share);
        }
        None
    }
}

/// The batch that makes the most, or failing that the busiest.
fn culprit(kinetic: &Kinetic, amounts: &[f64]) -> usize {
    let (mut rates, mut totals) = (Vec::new(), vec![0.0; kinetic.batches.len()]);
    kinetic.rates(amounts, &mut rates);
    kinetic.tally(&rates, &mut totals);
    let blame =
        |batch: usize| (kinetic.batches[batch].changes.iter().sum::<f64>() > 0.0, totals[batch].abs().to_bits());
    (0..totals.len()).max_by_key(|&batch| blame(batch)).unwrap_or(0)
}
