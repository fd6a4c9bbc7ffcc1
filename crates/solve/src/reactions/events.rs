//! Applying events to pools, and keeping count of them.

use super::kinetics::{Kinetic, RateLaw};
use crate::wide::{Real, Wide};

/// With more rounds than this to share out what is short, the substep is too long.
const MOST_ROUNDS: usize = 30;

/// Applies `scale` times each instance's events to the amounts.
pub fn apply<E: Copy + Into<R>, R: Real>(kinetic: &Kinetic, events: &[E], scale: f64, amounts: &mut [R]) {
    let scaled = |events: E| events.into().times(scale);
    for (batch, events) in kinetic.by_batch(events) {
        let Some(pairs) = batch.pairs() else {
            for (pools, &events) in batch.instances().zip(events) {
                let events = scaled(events);
                for (&pool, &change) in pools.iter().zip(&batch.changes) {
                    amounts[pool as usize] += events.times(change);
                }
            }
            continue;
        };
        // Many cells share one outside; summing their flows first keeps it out of the loop's critical path.
        let Some(mut shared) = batch.pools.first().copied() else { continue };
        let mut taken = R::default();
        for (&[outside, inside], &events) in pairs.iter().zip(events) {
            if outside != shared {
                amounts[shared as usize] -= std::mem::take(&mut taken);
                shared = outside;
            }
            taken += scaled(events);
            amounts[inside as usize] += scaled(events);
        }
        amounts[shared as usize] -= taken;
    }
}

/// The amounts after the events. Where a pool would run short, all events that draw on it shrink by the same factor.
/// A pool may be short by its `rounding`, and is then empty.
pub fn apply_what_is_there(
    kinetic: &Kinetic,
    amounts: &[f64],
    rounding: &[f64],
    events: &mut [Wide],
) -> Option<Vec<f64>> {
    for _ in 0..MOST_ROUNDS {
        let mut after: Vec<Wide> = amounts.iter().map(|&amount| amount.into()).collect();
        apply(kinetic, events, 1.0, &mut after);
        if !after.iter().all(|amount| amount.high.is_finite()) {
            return None;
        }
        let is_short = |pool: usize| after[pool].high < -rounding[pool];
        if !(0..after.len()).any(is_short) {
            return Some(after.iter().map(|amount| amount.high.max(0.0)).collect());
        }
        let mut drawn = vec![0.0; amounts.len()];
        for_each_draw(kinetic, events, |_, pool, amount| drawn[pool] += amount);
        let mut cuts = vec![0.0_f64; events.len()];
        for_each_draw(kinetic, events, |instance, pool, _| {
            if is_short(pool) {
                cuts[instance] = cuts[instance].max(-after[pool].high / drawn[pool] * (1.0 + 4.0 * f64::EPSILON));
            }
        });
        for (events, cut) in events.iter_mut().zip(cuts) {
            *events -= *events * cut.min(1.0).into();
        }
    }
    None
}

/// Visits each instance and pool from which its events take, with the amount.
fn for_each_draw(kinetic: &Kinetic, events: &[Wide], mut visit: impl FnMut(usize, usize, f64)) {
    for (instance, (batch, pools)) in kinetic.instances().enumerate() {
        for (&pool, change) in pools.iter().zip(&batch.changes) {
            let amount = -change * events[instance].high;
            if amount > 0.0 {
                visit(instance, pool as usize, amount);
            }
        }
    }
}

/// Adds each batch's events to its total. Passive flows make nothing, and are left out.
pub fn tally<R: Real>(kinetic: &Kinetic, events: &[R], events_by_batch: &mut [Wide]) {
    for ((batch, events), total) in kinetic.by_batch(events).zip(events_by_batch) {
        if batch.law != RateLaw::Passive {
            *total += events.iter().fold(R::default(), |sum, &events| sum + events).into();
        }
    }
}

/// The net amount that the events made of each species.
pub fn made(kinetic: &Kinetic, events_by_batch: &[Wide], species: usize) -> Vec<f64> {
    let mut made = vec![Wide::default(); species];
    for (batch, events) in kinetic.batches.iter().zip(events_by_batch) {
        for (&pool, &change) in batch.pools.iter().zip(&batch.changes) {
            made[usize::from(kinetic.species[pool as usize])] += events.times(change);
        }
    }
    made.into_iter().map(Real::rounded).collect()
}
