//! One step of a network of flows and reactions.
//!
//! Every substep ends by applying whole events, so only reactions make or destroy anything. Its length follows the
//! error of each pool, as a share of that pool's own amount. Gentle networks take `explicit` substeps, and the others
//! `implicit` ones.

mod backward_euler;
mod events;
mod explicit;
mod formulas;
mod implicit;
mod kinetics;
mod scales;
mod slowing;
mod sparse;

use morula_base::threads::Threads;

use self::explicit::Explicit;
pub use self::formulas::RateFormula;
use self::implicit::Implicit;
pub use self::kinetics::{Batch, Kinetic, RateLaw};
use crate::wide::Wide;

/// An amount past this has run away.
const RUNAWAY: f64 = 1e140;
/// An error below this does not count.
const NEGLIGIBLE: f64 = 1e-250;
/// A step in which a rate jumps is cut into so many stretches.
const STRETCHES: u32 = 32;

/// Arrays to work in. No result depends on what an earlier step left in them.
#[derive(Default)]
pub struct Integrator {
    explicit: Explicit,
    implicit: Implicit,
}

impl Integrator {
    /// To be called when the next step has other pools or instances than the last.
    pub fn forget_structure(&mut self) {
        self.implicit = Implicit::default();
    }

    /// Advances the amounts by one step, and returns the net amount that was made of each of the first `species`.
    ///
    /// The error is the batch that is to blame if an amount runs away, or the network cannot be followed.
    pub fn step(
        &mut self,
        kinetic: &mut Kinetic,
        amounts: &mut Vec<f64>,
        species: usize,
        threads: &dyn Threads,
    ) -> Result<Vec<f64>, usize> {
        if !kinetic.can_jump() {
            return self.stretch(kinetic, amounts, species, threads);
        }
        let first_amounts = amounts.clone();
        let constants: Vec<Vec<f64>> = kinetic.batches.iter().map(|batch| batch.constants.clone()).collect();
        let whole = self.stretch(kinetic, amounts, species, threads);
        if whole.is_ok() && !kinetic.has_jumped(amounts) {
            return whole;
        }
        *amounts = first_amounts;
        let mut made = vec![0.0; species];
        for _ in 0..STRETCHES {
            for (batch, constants) in kinetic.batches.iter_mut().zip(&constants) {
                batch.constants = constants.iter().map(|constant| constant / f64::from(STRETCHES)).collect();
            }
            made.iter_mut()
                .zip(self.stretch(kinetic, amounts, species, threads)?)
                .for_each(|(made, more)| *made += more);
        }
        Ok(made)
    }

    /// A step in which no rate jumps.
    fn stretch(
        &mut self,
        kinetic: &mut Kinetic,
        amounts: &mut Vec<f64>,
        species: usize,
        threads: &dyn Threads,
    ) -> Result<Vec<f64>, usize> {
        kinetic.hold_jumps(amounts);
        slowing::slow_the_fastest(kinetic, amounts);
        kinetic.find_scarcity(amounts);
        let mut events_by_batch = vec![Wide::default(); kinetic.batches.len()];
        let left = self.explicit.advance(kinetic, amounts, &mut events_by_batch, threads);
        let is_finished = left == 0.0 || self.implicit.advance(kinetic, amounts, left, &mut events_by_batch);
        if is_finished && is_bounded(amounts) {
            return Ok(events::made(kinetic, &events_by_batch, species));
        }
        Err(culprit(kinetic, amounts))
    }
}

fn is_bounded(amounts: &[f64]) -> bool {
    // Without an early end, so that it vectorises.
    amounts.iter().fold(true, |bounded, &amount| bounded & (amount <= RUNAWAY))
}

/// The busiest of the batches that make more than they use, or failing that of all.
fn culprit(kinetic: &Kinetic, amounts: &[f64]) -> usize {
    let mut rates = Vec::new();
    kinetic.rates(amounts, &mut rates);
    let blames = kinetic.by_batch(&rates).map(|(batch, rates)| {
        let makes_more = batch.changes.iter().sum::<f64>() > 0.0;
        // The bits order sizes as the numbers do, with what is not a number last.
        (makes_more, rates.iter().sum::<f64>().abs().to_bits())
    });
    blames.enumerate().max_by_key(|&(_, blame)| blame).map_or(0, |(batch, _)| batch)
}
