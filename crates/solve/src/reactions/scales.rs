//! What counts as a small error in each pool, in an implicit substep.

use std::borrow::Cow;

use super::NEGLIGIBLE;
use super::kinetics::{Batch, Kinetic, RateLaw, highest};

/// The error that a substep may make, as a share of the pool's amount at its end.
const TOLERANCE: f64 = 2e-6;
/// Within one step a pool is followed down to this share of its first amount. Each tenfold fall costs a few substeps.
const DEPTH: f64 = 1e-50;
/// The same, for a pool that is used up by other than first-order processes. Those can empty it at any moment, and
/// then each cell's fall takes substeps of its own.
const DEPTH_IF_NONLINEAR: f64 = 1e-12;

/// The error that a substep may make in a pool that will have forgotten it, as a share of its first amount.
const TOLERANCE_IF_FLEETING: f64 = 1e-4;
/// The rounding of an `f64`, as extrapolation magnifies it.
const ROUNDING: f64 = 1e-11;

#[derive(Clone)]
pub struct Scales {
    /// The amounts at the start, and how far each is followed down.
    first_amounts: Vec<f64>,
    depths: Vec<f64>,
    /// An error that does not count, however little the pool holds.
    slack: Vec<f64>,
    /// An amount that is lost in the rounding of the total of the pool's species.
    pub rounding: Vec<f64>,
}

impl Scales {
    pub fn new(kinetic: &Kinetic, amounts: &[f64]) -> Scales {
        let largest = kinetic.largest_amounts(amounts);
        // A species that is yet to be made may be made from the rarest.
        let rarest = largest.into_iter().filter(|&amount| amount > 0.0).reduce(f64::min).unwrap_or(0.0);
        let largest_of = |pool: usize| largest[usize::from(kinetic.species[pool])];
        let mut depths = vec![DEPTH; amounts.len()];
        for batch in kinetic.batches.iter().filter(|batch| !batch.is_first_order()) {
            for pools in batch.instances() {
                for (&pool, _) in pools.iter().zip(&batch.changes).filter(|&(_, &change)| change < 0.0) {
                    depths[pool as usize] = DEPTH_IF_NONLINEAR;
                }
            }
        }
        let lowest = |pool: usize| match amounts[pool] {
            0.0 => DEPTH * largest_of(pool).max(rarest),
            amount => depths[pool] * amount,
        };
        let mut slack: Vec<f64> = (0..amounts.len()).map(|pool| TOLERANCE * lowest(pool) + NEGLIGIBLE).collect();
        let rounding = slack.iter().enumerate().map(|(pool, &slack)| match largest_of(pool) {
            0.0 => slack,
            largest => f64::EPSILON * largest + NEGLIGIBLE,
        });
        let rounding = rounding.collect();
        // What a pump leaves in a pool that it has emptied means nothing.
        for (pool, scarce) in kinetic.scarce.iter().enumerate() {
            slack[pool] += (10.0 * scarce).min(1e-9 * largest_of(pool));
        }
        Scales { first_amounts: amounts.to_vec(), depths, slack, rounding }
    }

    /// The scales for a substep of this `span` from `amounts`.
    ///
    /// A pump at full speed can cancel a pool's inflow. What is left in the pool is then no more certain than the last
    /// digits of those two, unless another process holds it in place.
    pub fn allowing_for_rounding(
        &self,
        kinetic: &Kinetic,
        amounts: &[f64],
        slopes: &[f64],
        span: f64,
    ) -> Cow<'_, Scales> {
        if !kinetic.batches.iter().any(Batch::is_pump) {
            return Cow::Borrowed(self);
        }
        let mut rates = Vec::new();
        kinetic.rates(amounts, &mut rates);
        let mut inflows = vec![0.0; amounts.len()];
        let mut pumped = vec![0.0; amounts.len()];
        let mut holds = vec![0.0; amounts.len()];
        for ((batch, pools, slopes), rate) in kinetic.with_slopes(slopes).zip(rates) {
            for ((&pool, change), slope) in pools.iter().zip(&batch.changes).zip(slopes) {
                inflows[pool as usize] += (change * rate).max(0.0);
                if batch.is_pump() {
                    pumped[pool as usize] += (-change * rate).max(0.0);
                } else {
                    holds[pool as usize] += (change * slope).abs();
                }
            }
        }
        let largest = highest(amounts);
        let mut scales = self.clone();
        for (pool, slack) in scales.slack.iter_mut().enumerate() {
            let cancelled = span * inflows[pool].min(pumped[pool]) / (1.0 + span * holds[pool]);
            *slack += (ROUNDING * cancelled).min(1e-9 * largest);
        }
        Cow::Owned(scales)
    }

    /// The scales for a substep that ends at `amounts`, with some `time` of the step still to come.
    ///
    /// A pool that is drained so fast that nothing of its present amount will be left then need not be followed on its
    /// way down. What it passes on is still measured where it arrives, unless that pool is fleeting too; so one that is
    /// fed by a fleeting pool, or by itself, is not spared.
    pub fn sparing_the_fleeting(&self, kinetic: &Kinetic, amounts: &[f64], time: f64) -> Cow<'_, Scales> {
        if time == 0.0 {
            return Cow::Borrowed(self);
        }
        let amounts: Vec<f64> = amounts.iter().map(|amount| amount.max(0.0)).collect();
        let is_fleeting = self.find_fleeting(kinetic, &amounts, time);
        if !is_fleeting.contains(&true) {
            return Cow::Borrowed(self);
        }
        // A loss of second order slows down as its inputs run out, and then forgets nothing.
        let stays_fleeting = self.find_fleeting(kinetic, &drained(kinetic, &amounts, time), time);
        let mut is_spared: Vec<bool> = is_fleeting.iter().zip(stays_fleeting).map(|(&now, then)| now && then).collect();
        for (batch, pools) in kinetic.instances().filter(|(batch, _)| is_one_way(batch)) {
            if pools.iter().zip(&batch.orders).any(|(&pool, &order)| order > 0.0 && is_fleeting[pool as usize]) {
                for (&pool, _) in pools.iter().zip(&batch.changes).filter(|&(_, &change)| change > 0.0) {
                    is_spared[pool as usize] = false;
                }
            }
        }
        let mut scales = self.clone();
        for pool in (0..amounts.len()).filter(|&pool| is_spared[pool]) {
            scales.slack[pool] += TOLERANCE_IF_FLEETING * self.first_amounts[pool];
        }
        Cow::Owned(scales)
    }

    /// By pool: whether, at the rate of loss that it has at these amounts, it falls past its depth in this time.
    fn find_fleeting(&self, kinetic: &Kinetic, amounts: &[f64], time: f64) -> Vec<bool> {
        let mut slopes = Vec::new();
        kinetic.for_each_slope(amounts, |_, _, slope| slopes.push(slope));
        let mut losses = vec![0.0; amounts.len()];
        for (batch, pools, slopes) in kinetic.with_slopes(&slopes).filter(|(batch, ..)| is_one_way(batch)) {
            for ((&pool, change), slope) in pools.iter().zip(&batch.changes).zip(slopes) {
                losses[pool as usize] -= change * slope;
            }
        }
        let is_fleeting = |(loss, &depth): (&f64, &f64)| loss * time > 1.0 && libm::exp(-loss * time) < depth;
        losses.iter().zip(&self.depths).map(is_fleeting).collect()
    }

    /// The largest of the pools' errors, each as a share of what its amount allows. Infinite if one is not a number.
    pub fn worst(&self, errors: impl Iterator<Item = f64>, amounts: &[f64]) -> f64 {
        let mut worst = 0.0;
        for ((error, amount), slack) in errors.zip(amounts).zip(&self.slack) {
            let share = error.abs() / (TOLERANCE * amount.abs() + slack);
            if share.is_nan() {
                return f64::INFINITY;
            }
            if share > worst {
                worst = share;
            }
        }
        worst
    }
}

fn is_one_way(batch: &Batch) -> bool {
    batch.law != RateLaw::Passive
}

/// What is left if nothing is made, and each process keeps its rate for this time, or until an input runs out.
fn drained(kinetic: &Kinetic, amounts: &[f64], time: f64) -> Vec<f64> {
    let mut rates = Vec::new();
    kinetic.rates(amounts, &mut rates);
    let mut left = amounts.to_vec();
    for ((batch, pools), rate) in kinetic.instances().zip(rates).filter(|((batch, _), _)| is_one_way(batch)) {
        let inputs = || pools.iter().zip(&batch.changes).filter(|&(_, &change)| change < 0.0);
        let events = inputs().map(|(&pool, change)| left[pool as usize] / -change).fold(rate * time, f64::min);
        for (&pool, change) in inputs() {
            left[pool as usize] = (left[pool as usize] + change * events).max(0.0);
        }
    }
    left
}
