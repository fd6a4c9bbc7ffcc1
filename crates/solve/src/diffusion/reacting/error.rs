//! What counts as a small error in a substep.
//!
//! The estimate is the error that a method of first order would make, `h^2 c'' / 2`. The true one is far smaller.

use morula_base::vectorised;

use crate::diffusion::shape::{highest, larger};

/// As a share of a site's value plus the floor. A rate of growth or of turning is then right to 0.1%.
const TOLERANCE: f64 = 3e-3;
/// The floor, as a share of the field's scale.
const FLOOR: f64 = 0.1;
/// Within one solve the scale follows the field's highest value down to this share of what it was.
const DEPTH: f64 = 1e-3;
/// A field that is 0 has no scale. It gets one from a substep of this length.
const FIRST_SUBSTEP: f64 = 0.01;
/// A substep can pass a jump in a rate unawares, so this share of its change counts as an error.
const SHARE_AT_JUMPS: f64 = 0.5;
const NEGLIGIBLE: f64 = 1e-220;

/// How large each field's values are.
pub struct Scales {
    pub now: Vec<f64>,
    lowest: Vec<f64>,
    can_jump: bool,
}

/// What a substep did to one field.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    /// As a share of the value plus the floor.
    error: f64,
    pub highest: f64,
}

/// The tallies of all sites, from those of each task.
pub fn joined(by_task: Vec<Vec<Tally>>) -> Vec<Tally> {
    let join = |(a, b): (Tally, Tally)| Tally { error: a.error.max(b.error), highest: a.highest.max(b.highest) };
    by_task.into_iter().reduce(|all, more| all.into_iter().zip(more).map(join).collect()).unwrap_or_default()
}

/// Measures one field's errors.
#[derive(Clone, Copy)]
pub struct Gauge {
    floor: f64,
    share_of_change: f64,
}

impl Gauge {
    /// For a field that settles within the substep, whose change says nothing of what it passed on the way.
    pub fn of_estimate_alone(self) -> Gauge {
        Gauge { share_of_change: 0.0, ..self }
    }

    /// Notes some sites' `errors`, which it writes over.
    pub fn note(self, start: &[f64], end: &[f64], errors: &mut [f64], tally: &mut Tally) {
        let sites = errors.iter_mut().zip(start).zip(end);
        vectorised!(for ((error, start), end) in sites {
            let size = larger(start.abs(), end.abs());
            *error = larger(error.abs(), self.share_of_change * (end - start).abs()) / (size + self.floor);
        });
        tally.error = tally.error.max(highest(errors, |error| error));
        tally.highest = tally.highest.max(highest(end, f64::abs));
    }
}

impl Scales {
    pub fn new(values: &[Vec<f64>], can_jump: bool) -> Scales {
        let now: Vec<f64> = values.iter().map(|values| highest(values, f64::abs)).collect();
        Scales { lowest: now.iter().map(|scale| DEPTH * scale).collect(), now, can_jump }
    }

    pub fn gauge(&self, field: usize) -> Gauge {
        let share_of_change = if self.can_jump { SHARE_AT_JUMPS } else { 0.0 };
        Gauge { floor: FLOOR * self.now[field] + NEGLIGIBLE, share_of_change }
    }

    /// The field with the largest error, and that error as a share of what is allowed.
    pub fn worst(&self, tallies: &[Tally], length: f64) -> (usize, f64) {
        let if_empty = (length / FIRST_SUBSTEP) * (length / FIRST_SUBSTEP);
        let errors = tallies.iter().zip(&self.now).map(|(tally, &scale)| {
            let error = tally.error / TOLERANCE;
            if scale <= NEGLIGIBLE { error.min(if_empty) } else { error }
        });
        errors.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
    }

    /// To be called after a substep that counts.
    pub fn follow(&mut self, tallies: &[Tally]) {
        for ((now, lowest), tally) in self.now.iter_mut().zip(&mut self.lowest).zip(tallies) {
            *lowest = lowest.max(DEPTH * tally.highest);
            *now = tally.highest.max(*lowest);
        }
    }
}
