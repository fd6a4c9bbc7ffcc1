//! Fields that react: `dc/dt = supply - A c + reaction(all fields)`, with nothing split off.
//!
//! Both methods are of second order, and leave a steady state of the whole equation as it is. `plan` picks the one
//! that is cheaper for each substep: `explicit` unless diffusion or a reaction is very fast, and else `extrapolated`.
//! The substep's length follows the `error` that it makes.

mod error;
mod explicit;
mod extrapolated;
mod plan;
mod site_matrix;
mod system;

use std::ops::Range;

use morula_base::threads::Threads;

use self::error::Scales;
use self::plan::{Method, Speeds};
use self::system::{Field, System};
use super::implicit::Implicit;
use super::transport::Transport;
use super::{Equation, Failure, Owners, RUNAWAY};

/// In one solve, those that are rejected included.
const MOST_SUBSTEPS: usize = 100_000;
const SHORTEST_SUBSTEP: f64 = 1e-200;
/// If a substep as short as this meets a value that is not finite, then so does the solution.
const AN_INSTANT: f64 = 1e-14;
/// With more substeps than this, a rate that jumps is probably holding sites at its threshold. Explicit ones would
/// throw them from side to side, and never grow longer.
const MOST_EXPLICIT_AT_JUMPS: usize = 64;
/// The error's estimate sees only the ends of a substep, and would miss what the time does to a rate between them.
const LONGEST_IF_TIMED: f64 = 0.35;
/// The reactions' speeds are measured again after this many substeps.
const SUBSTEPS_A_SURVEY: usize = 8;

/// What is added to the fields' rates of change.
pub trait Reactions: Sync {
    /// A column for each field, for up to `capacity` sites at a time.
    fn rates(&self, capacity: usize) -> Box<dyn Columns + '_>;

    /// The same, followed by the derivatives of the first field's rate by each field, then the second's, and so on.
    fn rates_and_slopes(&self, capacity: usize) -> Box<dyn Columns + '_>;

    /// Whether a rate can jump while the fields and the time change smoothly.
    fn can_jump(&self) -> bool;

    fn reads_time(&self) -> bool;
}

/// Formulas' values at some sites.
pub trait Columns {
    /// `sites` are whole rows, and `time` counts from the start of the solve.
    fn evaluate(&mut self, sites: Range<usize>, time: f64, values: &[Vec<f64>]);

    /// Evaluates again, with an amount added to one field.
    fn nudge(&mut self, field: usize, amount: f64);

    fn column(&self, index: usize) -> &[f64];
}

/// A failure, and the field that is to blame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fault {
    pub field: usize,
    pub failure: Failure,
}

/// An array for each field.
type State = Vec<Vec<f64>>;

#[derive(Default)]
pub struct Reacting {
    /// By field, for those whose coefficients vary.
    transports: Vec<Transport>,
    /// A substep ends in the first.
    states: [State; 4],
    /// The linear system of one field.
    linear: Transport,
}

/// A stretch of time within the solve.
#[derive(Clone, Copy)]
struct Substep {
    start: f64,
    length: f64,
}

impl Reacting {
    pub fn step(
        &mut self,
        equations: &[Equation<impl Owners>],
        reactions: &dyn Reactions,
        steps: f64,
        values: &mut [Vec<f64>],
        implicit: &mut Implicit,
        threads: &dyn Threads,
    ) -> Result<(), Fault> {
        let coefficients: Vec<_> = equations.iter().map(|equation| equation.coefficients_over(1.0)).collect();
        let capped = equations.iter().zip(&coefficients);
        let equations: Vec<_> = capped.map(|(equation, coefficients)| Equation { coefficients, ..*equation }).collect();
        let Reacting { transports, states, linear } = self;
        transports.resize_with(transports.len().max(values.len()), Transport::default);
        let mut fields = Vec::new();
        for ((equation, transport), values) in equations.iter().zip(transports).zip(&*values) {
            fields.push(Field::new(equation, values, transport, &mut linear.supply, threads));
        }
        for state in states.iter_mut() {
            state.resize_with(state.len().max(values.len()), Vec::new);
        }
        let system = System { shape: equations[0].shape, fields, reactions, threads };
        let states = states.each_mut().map(|state| &mut state[..values.len()]);
        Stepper { system: &system, states, linear, implicit }.advance(values, steps)
    }
}

struct Stepper<'a> {
    system: &'a System<'a>,
    states: [&'a mut [Vec<f64>]; 4],
    linear: &'a mut Transport,
    implicit: &'a mut Implicit,
}

impl Stepper<'_> {
    fn advance(&mut self, values: &mut [Vec<f64>], steps: f64) -> Result<(), Fault> {
        let system = self.system;
        let mut scales = Scales::new(values, system.reactions.can_jump());
        let mut speeds = Speeds::of_sample(system, values, &scales);
        let mut left = steps;
        let mut wanted = steps;
        let longest = if system.reactions.reads_time() { LONGEST_IF_TIMED } else { steps };
        let fewest = (steps / longest) as usize;
        let mut hardest = 0;
        for attempt in 1..=fewest + MOST_SUBSTEPS {
            let may_be_explicit = attempt <= fewest + MOST_EXPLICIT_AT_JUMPS || !system.reactions.can_jump();
            let (length, method) = speeds.plan(system, wanted.min(longest), left, may_be_explicit);
            let substep = Substep { start: steps - left, length };
            let outcome = match method {
                Method::Explicit { stages } => self.take_explicit(values, substep, stages, &scales),
                Method::Extrapolated { spreading } => self.take_extrapolated(values, substep, &spreading, &scales),
            };
            let mut error = f64::INFINITY;
            match outcome {
                Ok(tallies) => {
                    (hardest, error) = scales.worst(&tallies, length);
                    if error <= 1.0 {
                        if let Some(field) = tallies.iter().position(|tally| tally.highest > RUNAWAY) {
                            return Err(Fault { field, failure: Failure::RanAway });
                        }
                        values.swap_with_slice(self.states[0]);
                        scales.follow(&tallies);
                        left -= length;
                    }
                }
                Err(fault) if length < AN_INSTANT => return Err(fault),
                Err(_) => {}
            }
            if left <= 0.0 {
                return Ok(());
            }
            wanted = length * (0.9 / error.sqrt()).clamp(0.05, 4.0);
            if wanted < SHORTEST_SUBSTEP {
                break;
            }
            if error > 1.0 || attempt % SUBSTEPS_A_SURVEY == 0 {
                speeds = Speeds::of_all(system, values, steps - left, &scales);
            }
        }
        Err(Fault { field: hardest, failure: Failure::TooFast })
    }
}
