//! Measures how fast the reactions are, and picks a substep's method and length.

use super::error::Scales;
use super::explicit::reach;
use super::system::System;
use crate::diffusion::shape::highest;
use crate::diffusion::uniform::MOST_OUTFLOW;

/// The most that the substep may be, times a rate of growth or of turning. The error's estimate cannot see those in a
/// ripple that is still small, and patterns grow from such ripples.
const LIVELY_REACH: f64 = 0.25;
/// That limit alone makes no substep shorter than this.
const SHORTEST_IF_LIVELY: f64 = 1e-3;
/// Growth does not count where a field is below this share of its scale.
const DORMANT: f64 = 1e-9;
/// The same reach for the rate at which two fields that are solved in turn act on each other.
const COUPLED_REACH: f64 = 0.25;
/// The first look takes one block in so many. What it misses shows as an error, and then all are looked at.
const SAMPLED: usize = 8;

const MOST_STAGES: usize = 200;
/// What an extrapolated substep costs, in explicit stages: by itself, and for each field that needs a linear solver.
const COST_OF_EXTRAPOLATING: f64 = 10.0;
const COST_OF_SOLVING: f64 = 24.0;

pub enum Method {
    Explicit {
        stages: usize,
    },
    Extrapolated {
        /// By field, whether it diffuses too far within the substep for that to be explicit.
        spreading: Vec<bool>,
    },
}

/// The highest rates at any site. None depends on the units of the fields.
pub struct Speeds {
    /// For each two fields, that of the loop through both; on the diagonal, that at which a field's reaction damps it.
    loops: Vec<Vec<f64>>,
    /// That of growth or of turning.
    lively: f64,
}

impl Speeds {
    pub fn of_sample(system: &System, values: &[Vec<f64>], scales: &Scales) -> Speeds {
        Speeds::measure(system, values, 0.0, scales, SAMPLED)
    }

    pub fn of_all(system: &System, values: &[Vec<f64>], time: f64, scales: &Scales) -> Speeds {
        Speeds::measure(system, values, time, scales, 1)
    }

    fn none(fields: usize) -> Speeds {
        Speeds { loops: vec![vec![0.0; fields]; fields], lively: 0.0 }
    }

    fn measure(system: &System, values: &[Vec<f64>], time: f64, scales: &Scales, stride: usize) -> Speeds {
        let fields = values.len();
        let by_task = system.share([], |blocks, _| {
            let mut columns = system.reactions.rates_and_slopes(system.capacity());
            let mut speeds = Speeds::none(fields);
            let mut room = vec![0.0; system.capacity()];
            for block in blocks.into_iter().step_by(stride) {
                columns.evaluate(block.sites.clone(), time, values);
                let slopes = |of: usize, by: usize| columns.column(fields + of * fields + by);
                let room = &mut room[..block.sites.len()];
                for (one, own_values) in values.iter().enumerate() {
                    let own = slopes(one, one);
                    speeds.note_loop(one, one, highest(own, |slope| finite(-slope)));
                    let dormant = DORMANT * scales.now[one];
                    for ((growth, &slope), value) in room.iter_mut().zip(own).zip(&own_values[block.sites.clone()]) {
                        *growth = if value.abs() > dormant { slope } else { 0.0 };
                    }
                    speeds.lively = speeds.lively.max(highest(room, finite));
                    for other in 0..one {
                        speeds.note_pair(one, other, &slopes, room);
                    }
                }
            }
            speeds
        });
        let mut all = Speeds::none(fields);
        for speeds in by_task {
            all.lively = all.lively.max(speeds.lively);
            for (all, rate) in all.loops.iter_mut().flatten().zip(speeds.loops.iter().flatten()) {
                *all = all.max(*rate);
            }
        }
        all
    }

    fn note_loop(&mut self, one: usize, other: usize, rate: f64) {
        self.loops[one][other] = self.loops[one][other].max(rate);
        self.loops[other][one] = self.loops[one][other];
    }

    /// From the eigenvalues that two fields would have alone.
    fn note_pair<'a>(
        &mut self,
        one: usize,
        other: usize,
        slopes: &impl Fn(usize, usize) -> &'a [f64],
        room: &mut [f64],
    ) {
        for ((product, there), back) in room.iter_mut().zip(slopes(one, other)).zip(slopes(other, one)) {
            *product = there * back;
        }
        let rate = highest(room, |product| finite(product.abs())).sqrt();
        if rate == 0.0 {
            return;
        }
        self.note_loop(one, other, rate);
        for ((entry, a), b) in room.iter_mut().zip(slopes(one, one)).zip(slopes(other, other)) {
            let product = *entry;
            let discriminant = 0.25 * (a - b) * (a - b) + product;
            let root = discriminant.abs().sqrt();
            let lively = if discriminant < 0.0 { root } else { 0.5 * (a + b) + root };
            // Between fast rates that cancel, what is left is rounding.
            *entry = if product == 0.0 { 0.0 } else { lively - 1e-12 * root };
        }
        self.lively = self.lively.max(highest(room, finite));
    }

    /// The cheapest way to go on, in a substep that is no longer than `wanted` and divides what is `left` evenly.
    pub fn plan(&self, system: &System, wanted: f64, left: f64, may_be_explicit: bool) -> (f64, Method) {
        let wanted = wanted.min((LIVELY_REACH / self.lively).max(SHORTEST_IF_LIVELY));
        let even = |longest: f64| left / (left / longest).ceil().max(1.0);

        let fields = system.fields.iter().zip(&self.loops);
        let rates = fields.map(|(field, loops)| 2.0 * field.outflow + field.highest_loss + loops.iter().sum::<f64>());
        let fastest = rates.fold(0.0, f64::max);
        let length = even(wanted.min(reach(MOST_STAGES) / fastest));
        let stages = (2..MOST_STAGES).find(|&stages| length * fastest <= reach(stages)).unwrap_or(MOST_STAGES);
        let mut least_cost = if may_be_explicit { stages as f64 / length } else { f64::INFINITY };
        let mut best = (length, Method::Explicit { stages });

        // A substep may be made so short that a field's diffusion is explicit.
        let limits: Vec<f64> = system.fields.iter().map(|field| MOST_OUTFLOW / field.outflow).collect();
        for longest in limits.iter().copied().filter(|&limit| limit < wanted).chain([wanted]) {
            let spreading: Vec<bool> = limits.iter().map(|&limit| limit < longest).collect();
            let solved = || (0..spreading.len()).filter(|&field| spreading[field]);
            let pairs =
                solved().flat_map(|one| solved().take_while(move |&other| other < one).map(move |other| (one, other)));
            let coupling = pairs.map(|(one, other)| self.loops[one][other]).fold(0.0, f64::max);
            let length = even(longest.min(COUPLED_REACH / coupling));
            let cost = (COST_OF_EXTRAPOLATING + COST_OF_SOLVING * solved().count() as f64) / length;
            if cost < least_cost {
                least_cost = cost;
                best = (length, Method::Extrapolated { spreading });
            }
        }
        best
    }
}

/// A slope that is not finite, as that of a square root at 0, counts as none.
#[inline(always)]
pub fn finite(slope: f64) -> f64 {
    if slope.abs() < f64::INFINITY { slope } else { 0.0 }
}
