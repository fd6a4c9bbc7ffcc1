//! One step of `dc/dt = div(D grad c) - loss c + secretion`.
//!
//! [`FieldSolver::step`] picks the method. A field with the same coefficients everywhere goes to `uniform`, and any
//! other to `varied`, which takes explicit substeps, mostly by `wavefront`, or else hands one linear system to `even` or `implicit`. Fields that react
//! are stepped together, by `reacting`.

mod accuracy;
mod basins;
mod conjugate;
mod elimination;
mod even;
mod hexagonal;
mod implicit;
mod layers;
mod multigrid;
mod partition;
mod reacting;
mod shape;
mod stencil;
mod transport;
mod uniform;
mod varied;
mod wavefront;

use morula_base::threads::Threads;

use self::reacting::Reacting;
pub use self::reacting::{Columns, Fault, Reactions};
pub use self::shape::{Shape, Sign, sum, sum_of_sizes};
pub use self::stencil::Mean;
use self::varied::Varied;

/// Past these the solvers would lose their digits, or overflow.
const FASTEST_DIFFUSION: f64 = 1e20;
const FASTEST_LOSS: f64 = 1e100;
/// A field whose total passes this has run away.
pub const RUNAWAY: f64 = 1e140;

/// The coefficients on one owner's sites.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Coefficients {
    pub diffusion: f64,
    /// Decay and uptake.
    pub loss: f64,
    pub secretion: f64,
}

impl Coefficients {
    /// Those that do in one step what these do in several.
    fn over(&self, steps: f64) -> Coefficients {
        Coefficients {
            diffusion: (self.diffusion * steps).min(FASTEST_DIFFUSION),
            loss: (self.loss * steps).min(FASTEST_LOSS),
            secretion: self.secretion * steps,
        }
    }
}

/// What passes one side of the lattice.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Edge {
    /// Nothing, unless the axis is periodic.
    #[default]
    Closed,
    /// The value one site beyond is fixed.
    Held(f64),
    /// This amount enters each site in a step.
    Flux(f64),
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
    /// By axis, the lower side first.
    pub edges: [[Edge; 2]; 3],
    pub sign: Sign,
    pub mean: Mean,
}

impl<O> Equation<'_, O> {
    fn coefficients_over(&self, steps: f64) -> Vec<Coefficients> {
        self.coefficients.iter().map(|owner| owner.over(steps)).collect()
    }

    /// Whether the lattice is square or cubic, and no edge has a flux.
    fn has_plain_faces(&self) -> bool {
        !self.shape.hexagonal && !self.edges.as_flattened().iter().any(|edge| matches!(edge, Edge::Flux(_)))
    }

    /// The coefficients, if they are the same everywhere and there is no source.
    fn uniform(&self) -> Option<Coefficients> {
        let first = self.coefficients[0];
        let has_sources = first.secretion > 0.0 || self.edges != [[Edge::Closed; 2]; 3];
        (!has_sources && self.coefficients.iter().all(|&other| other == first)).then_some(first)
    }
}

/// Why a step has no result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Failure {
    RanAway,
    /// The iteration did not reach the promised accuracy.
    Unsolved,
    /// A reaction is not a finite number at this site.
    NotFinite(usize),
    /// A reaction needs more substeps than can be taken.
    TooFast,
}

/// Arrays that any number of fields can use in turn. No result depends on what an earlier step left in them.
#[derive(Default)]
pub struct FieldSolver {
    spare: Vec<f64>,
    varied: Varied,
    reacting: Reacting,
}

impl FieldSolver {
    /// Advances `values`, which have a finite sum, by some `steps` at once.
    pub fn step(
        &mut self,
        equation: &Equation<impl Owners>,
        steps: f64,
        values: &mut Vec<f64>,
        threads: &dyn Threads,
    ) -> Result<(), Failure> {
        let equation = Equation { coefficients: &equation.coefficients_over(steps), ..*equation };
        if let Some(coefficients) = equation.uniform().filter(|&all| uniform::can_step(equation.shape, all)) {
            // No value can rise above the highest, so there is nothing to check.
            uniform::step(values, &mut self.spare, equation.shape, coefficients, threads);
            return Ok(());
        }
        self.varied.step(&equation, steps, values, &mut self.spare, threads)?;
        if sum_of_sizes(values) <= RUNAWAY { Ok(()) } else { Err(Failure::RanAway) }
    }

    /// The same for several fields, with their reactions added to their equations.
    pub fn step_together(
        &mut self,
        equations: &[Equation<impl Owners>],
        reactions: &dyn Reactions,
        steps: f64,
        values: &mut [Vec<f64>],
        threads: &dyn Threads,
    ) -> Result<(), Fault> {
        self.reacting.step(equations, reactions, steps, values, &mut self.varied.implicit, threads)
    }
}
