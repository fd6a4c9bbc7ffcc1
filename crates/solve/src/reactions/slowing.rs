//! Brings absurdly fast rate constants within what even wide numbers can hold, and keeps their ratios.
//!
//! The speeds above [`UNTOUCHED`] are put in order on a logarithmic axis, and the widest gaps between them are narrowed
//! until the last is [`FASTEST`]. Speeds that are near each other are thus slowed alike, which keeps equilibria and
//! the shares of competing processes, and one that was far above another still is.

use super::kinetics::{Batch, Kinetic, highest};

/// The greatest rate constant, per step, that is followed as such.
pub const FASTEST: f64 = 1e20;
const UNTOUCHED: f64 = 1e10;

/// An instance that is to be slowed.
struct Fast {
    batch: usize,
    instance: usize,
    /// The logarithm of its rate constant, which itself may overflow.
    speed: f64,
}

pub fn slow_the_fastest(kinetic: &mut Kinetic, amounts: &[f64]) {
    let first_order = kinetic.batches.iter().filter(|batch| batch.is_first_order());
    let highest_constant = first_order.map(|batch| highest(&batch.constants)).fold(0.0, f64::max);
    if highest_constant * highest(&kinetic.dilution) <= FASTEST {
        return;
    }
    let mut fast = fast_instances(kinetic, amounts);
    fast.sort_by(|one, other| one.speed.total_cmp(&other.speed));
    let speeds = || fast.iter().map(|fast| fast.speed);
    let below = std::iter::once(libm::log(UNTOUCHED)).chain(speeds());
    let gaps: Vec<f64> = speeds().zip(below).map(|(speed, below)| speed - below).collect();
    let widest = widest_gap(&gaps, libm::log(FASTEST / UNTOUCHED));
    let mut narrowed = 0.0;
    for (fast, gap) in fast.iter().zip(gaps) {
        narrowed += (gap - widest).max(0.0);
        kinetic.batches[fast.batch].constants[fast.instance] *= libm::exp(-narrowed);
    }
}

/// The first-order instances above `UNTOUCHED`, and the others above it that share a pool with one that is too fast.
fn fast_instances(kinetic: &mut Kinetic, amounts: &[f64]) -> Vec<Fast> {
    for constant in kinetic.batches.iter_mut().flat_map(|batch| &mut batch.constants) {
        *constant = constant.min(f64::MAX);
    }
    let largest = kinetic.largest_amounts(amounts);
    // Other rate constants depend on the concentrations, so the highest that a participant could have stands in.
    let speed = |batch: &Batch, pools: &[u32], constant: f64| {
        let most = |quantity: &dyn Fn(usize) -> f64| pools.iter().map(|&p| quantity(p as usize)).fold(0.0, f64::max);
        let dilution = most(&|pool| kinetic.dilution[pool]);
        let concentration = most(&|pool| largest[usize::from(kinetic.species[pool])] * kinetic.dilution[pool]);
        let order = if batch.is_pump() { 0.0 } else { batch.order() };
        let scale = if concentration > 0.0 { libm::log(concentration) } else { 0.0 };
        libm::log(constant) + libm::log(dilution) + (order - 1.0) * scale
    };
    let mut is_too_fast = vec![false; amounts.len()];
    for batch in kinetic.batches.iter().filter(|batch| batch.is_first_order()) {
        for (pools, &constant) in batch.instances().zip(&batch.constants) {
            if speed(batch, pools, constant) > libm::log(FASTEST) {
                for &pool in pools {
                    is_too_fast[pool as usize] = true;
                }
            }
        }
    }
    let mut fast = Vec::new();
    for (index, batch) in kinetic.batches.iter().enumerate() {
        for (instance, (pools, &constant)) in batch.instances().zip(&batch.constants).enumerate() {
            let speed = speed(batch, pools, constant);
            let takes_part = batch.is_first_order() || pools.iter().any(|&pool| is_too_fast[pool as usize]);
            if takes_part && speed > libm::log(UNTOUCHED) {
                fast.push(Fast { batch: index, instance, speed });
            }
        }
    }
    fast
}

/// The width to which gaps must be cut, so that together they fit the room.
fn widest_gap(gaps: &[f64], mut room: f64) -> f64 {
    let mut gaps = gaps.to_vec();
    gaps.sort_by(f64::total_cmp);
    for (index, &gap) in gaps.iter().enumerate() {
        let even_share = room / (gaps.len() - index) as f64;
        if gap > even_share {
            return even_share;
        }
        room -= gap;
    }
    f64::INFINITY
}
