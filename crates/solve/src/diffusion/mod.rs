//! One step of `dc/dt = div(D grad c) - loss c + secretion`.
//!
//! [`FieldSolver::step`] picks the method. A field with the same coefficients everywhere goes to `uniform`, and any
//! other to `varied`, which takes explicit substeps or else hands one linear system to `implicit`.

mod accuracy;
mod basins;
mod conjugate;
mod elimination;
mod implicit;
mod multigrid;
mod partition;
mod shape;
mod stencil;
mod uniform;
mod varied;

use morula_base::threads::Threads;

pub use self::shape::{Shape, sum};
use self::varied::Varied;

/// Past these the solvers would lose their digits, or overflow.
const FASTEST_DIFFUSION: f64 = 1e20;
const FASTEST_LOSS: f64 = 1e100;
/// A field whose total passes this has run away.
const RUNAWAY: f64 = 1e140;

/// The coefficients on one owner's sites.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Coefficients {
    pub diffusion: f64,
    /// Decay and uptake.
    pub loss: f64,
    pub secretion: f64,
}

impl Coefficients {
    fn capped(&self) -> Coefficients {
        Coefficients { diffusion: self.diffusion.min(FASTEST_DIFFUSION), loss: self.loss.min(FASTEST_LOSS), ..*self }
    }
}

/// Who owns each site, as an index into a list of [`Coefficients`].
pub trait Owners: Sync {
    /// The owners along a row of an array indexed `[z, y, x]`.
    fn row(&self, row: usize) -> impl Iterator<Item = usize>;
}

/// All that a field's step depends on, but for its values.
pub struct Equation<'a, O> {
    pub shape: Shape,
    pub owners: &'a O,
    /// By owner. There is at least one.
    pub coefficients: &'a [Coefficients],
    /// The values at which edges are held, by axis, the lower side first.
    pub edges: [[Option<f64>; 2]; 3],
}

/// Why a step has no result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Failure {
    RanAway,
    /// The iteration did not reach the promised accuracy.
    Unsolved,
}

/// Arrays that any number of fields can use in turn. No result depends on what an earlier step left in them.
#[derive(Default)]
pub struct FieldSolver {
    spare: Vec<f64>,
    varied: Varied,
}

impl FieldSolver {
    /// Advances `values`, which are not negative and have a finite sum, by one step.
    pub fn step(
        &mut self,
        equation: &Equation<impl Owners>,
        values: &mut Vec<f64>,
        threads: &dyn Threads,
    ) -> Result<(), Failure> {
        let coefficients: Vec<_> = equation.coefficients.iter().map(Coefficients::capped).collect();
        let first = coefficients[0];
        let has_sources = first.secretion > 0.0 || equation.edges != [[None; 2]; 3];
        if !has_sources && coefficients.iter().all(|&other| other == first) {
            // No value can rise above the highest, so there is nothing to check.
            uniform::step(values, &mut self.spare, equation.shape, first, threads);
            return Ok(());
        }
        let equation = Equation { coefficients: &coefficients, ..*equation };
        self.varied.step(&equation, values, &mut self.spare, threads)?;
        if sum(values) <= RUNAWAY { Ok(()) } else { Err(Failure::RanAway) }
    }
}
