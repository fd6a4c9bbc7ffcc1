//! A field whose coefficients follow the cells. Diffusion, loss and secretion are stepped together, since splitting
//! them misplaces the steady state when diffusion is fast. The loss is fitted so that alone it gives `exp(-loss t)`.

use morula_base::threads::Threads;

use super::implicit::{Implicit, LinearSystem};
use super::partition::Partition;
use super::shape::flushed;
use super::stencil::Stencil;
use super::uniform::MOST_OUTFLOW;
use super::{Coefficients, Equation, Failure, Owners};

/// Beyond this many explicit substeps, the implicit solver is cheaper.
const MOST_SUBSTEPS: u32 = 32;

/// Multigrid is sure of a field whose diffusion is below the first and varies by less than the second, and whose loss is
/// below the third share of it, so that values fall over several sites.
const MILD_DIFFUSION: f64 = 1e8;
const MILD_CONTRAST: f64 = 2.0;
const MILD_LOSS: f64 = 0.1;

#[derive(Default)]
pub struct Varied {
    stencil: Stencil,
    /// What secretion and held edges bring to each site in a step.
    supply: Vec<f64>,
    /// What each site's rate of change is multiplied by in an explicit substep.
    spans: Vec<f64>,
    implicit: Implicit,
}

impl Varied {
    pub fn step(
        &mut self,
        equation: &Equation<impl Owners>,
        values: &mut Vec<f64>,
        spare: &mut Vec<f64>,
        threads: &dyn Threads,
    ) -> Result<(), Failure> {
        equation.paint(&mut self.supply, |owner| owner.secretion, threads);
        equation.paint(spare, |owner| owner.diffusion, threads);
        self.stencil.lay_faces(equation.shape, spare, threads);
        self.hold_edges(equation, spare);
        let Some(substeps) = equation.explicit_substeps() else {
            return self.step_implicitly(equation, values, threads);
        };
        let span = 1.0 / f64::from(substeps);
        equation.paint(&mut self.stencil.own, |owner| owner.loss, threads);
        equation.paint(&mut self.spans, |owner| span / fitted(-owner.loss * span), threads);
        for _ in 0..substeps {
            self.explicit_substep(values, spare, threads);
            std::mem::swap(values, spare);
        }
        Ok(())
    }

    /// A held edge is a leak from the sites along it, and a supply.
    fn hold_edges(&mut self, equation: &Equation<impl Owners>, diffusion: &[f64]) {
        self.stencil.leak.clear();
        self.stencil.leak.resize(equation.shape.sites(), 0.0);
        for (axis, sides) in equation.edges.into_iter().enumerate() {
            for (held, layer) in sides.into_iter().zip([0, equation.shape.size[axis] - 1]) {
                let Some(held) = held else { continue };
                for site in equation.shape.layer(axis, layer) {
                    self.stencil.leak[site] += diffusion[site];
                    self.supply[site] += diffusion[site] * held;
                }
            }
        }
    }

    fn explicit_substep(&self, values: &[f64], next: &mut Vec<f64>, threads: &dyn Threads) {
        let shape = self.stencil.shape;
        shape.fill_rows(next, threads, |row, out| {
            self.stencil.apply(values, row, out);
            let [now, spans, supply] = [values, &self.spans, &self.supply].map(|array| shape.row(array, row));
            for ((out, now), (span, supply)) in out.iter_mut().zip(now).zip(spans.iter().zip(supply)) {
                *out = flushed(now + span * (supply - *out));
            }
        });
    }

    /// Backward Euler. What each site holds now joins its supply.
    fn step_implicitly(
        &mut self,
        equation: &Equation<impl Owners>,
        values: &mut Vec<f64>,
        threads: &dyn Threads,
    ) -> Result<(), Failure> {
        let shape = equation.shape;
        equation.paint(&mut self.stencil.own, |owner| fitted(owner.loss) + owner.loss, threads);
        let weights: Vec<f64> = equation.coefficients.iter().map(|owner| fitted(owner.loss)).collect();
        shape.fill_rows(&mut self.supply, threads, |row, out| {
            for ((out, value), owner) in out.iter_mut().zip(shape.row(values, row)).zip(equation.owners.row(row)) {
                *out += weights[owner] * value;
            }
        });
        let diffusions = || equation.coefficients.iter().map(|owner| owner.diffusion);
        let slowest = diffusions().filter(|&diffusion| diffusion > 0.0).fold(f64::INFINITY, f64::min);
        let fastest = equation.highest(|owner| owner.diffusion);
        let has_walls = diffusions().any(|diffusion| diffusion == 0.0);
        let has_thin_layers = equation.highest(|owner| owner.loss) > MILD_LOSS * slowest;
        let system = LinearSystem {
            stencil: &self.stencil,
            supply: &self.supply,
            contrast: fastest / slowest,
            has_walls,
            is_mild: !has_walls && !has_thin_layers && fastest <= MILD_DIFFUSION.min(MILD_CONTRAST * slowest),
            find_regions: &|| equation.regions(),
        };
        self.implicit.solve(&system, values, threads)
    }
}

impl<O: Owners> Equation<'_, O> {
    /// Sets each site to a quantity of its owner.
    fn paint(&self, out: &mut Vec<f64>, quantity: impl Fn(&Coefficients) -> f64, threads: &dyn Threads) {
        let by_owner: Vec<f64> = self.coefficients.iter().map(quantity).collect();
        self.shape.fill_rows(out, threads, |row, out| {
            for (out, owner) in out.iter_mut().zip(self.owners.row(row)) {
                *out = by_owner[owner];
            }
        });
    }

    fn highest(&self, quantity: impl Fn(&Coefficients) -> f64) -> f64 {
        self.coefficients.iter().map(quantity).fold(0.0, f64::max)
    }

    /// The fewest explicit substeps that are accurate and keep every value positive, unless those are too many.
    fn explicit_substeps(&self) -> Option<u32> {
        let outflow = 2.0 * self.shape.axes as f64 * self.highest(|owner| owner.diffusion);
        let loss = self.highest(|owner| owner.loss);
        let accurate = if outflow > 0.0 { ((10.0 * loss).ceil() as u32).clamp(1, MOST_SUBSTEPS) } else { 1 };
        (accurate..=MOST_SUBSTEPS).find(|&n| outflow / f64::from(n) <= MOST_OUTFLOW * fitted(loss / f64::from(n)))
    }

    /// The connected sites with the same coefficients.
    fn regions(&self) -> Partition {
        let mut owners: Vec<u32> = Vec::with_capacity(self.shape.sites());
        for row in 0..self.shape.rows() {
            owners.extend(self.owners.row(row).map(|owner| owner as u32));
        }
        Partition::new(self.shape, |face| {
            let [one, other] = [face.site, face.next].map(|site| owners[site] as usize);
            one == other || self.coefficients[one] == self.coefficients[other]
        })
    }
}

/// `x / (e^x - 1)`.
fn fitted(x: f64) -> f64 {
    if x == 0.0 { 1.0 } else { x / libm::expm1(x) }
}
