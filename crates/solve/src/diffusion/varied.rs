//! A field whose coefficients follow the cells. Diffusion, loss and secretion are stepped together, since splitting
//! them misplaces the steady state when diffusion is fast. The loss is fitted so that alone it gives `exp(-loss t)`.

use morula_base::threads::Threads;

use super::even::{self, Even, Terms};
use super::implicit::{Implicit, LinearSystem};
use super::shape::Sign;
use super::transport::Transport;
use super::uniform::MOST_OUTFLOW;
use super::wavefront::Wavefront;
use super::{Equation, Failure, Owners};

/// Beyond this many explicit substeps, the implicit solver is cheaper.
const MOST_SUBSTEPS: u32 = 32;

#[derive(Default)]
pub struct Varied {
    wavefront: Wavefront,
    even: Even,
    transport: Transport,
    /// What each site's rate of change is multiplied by in an explicit substep.
    spans: Vec<f64>,
    pub implicit: Implicit,
}

impl Varied {
    /// The coefficients are already those of the `steps`.
    pub fn step(
        &mut self,
        equation: &Equation<impl Owners>,
        steps: f64,
        values: &mut Vec<f64>,
        spare: &mut Vec<f64>,
        threads: &dyn Threads,
    ) -> Result<(), Failure> {
        let substeps = explicit_substeps(equation.outflow(), equation.highest_loss());
        if let Some(substeps) = substeps.filter(|_| equation.has_plain_faces()) {
            self.wavefront.step(equation, substeps as usize, values, spare, threads);
            return Ok(());
        }
        if substeps.is_none() && Even::can_try(equation) {
            let Transport { stencil, supply } = &mut self.transport;
            even::lay_terms(equation, values, [&mut stencil.own, supply], threads);
            if self.even.solve(equation, &Terms { own: &stencil.own, supply }, values, spare, threads) {
                std::mem::swap(values, spare);
                return Ok(());
            }
        }
        self.transport.lay(equation, steps, values, spare, threads);
        let Some(substeps) = substeps else { return self.step_implicitly(equation, values, threads) };
        let span = 1.0 / f64::from(substeps);
        equation.paint(&mut self.transport.stencil.own, |owner| owner.loss, threads);
        equation.paint(&mut self.spans, |owner| span / fitted(-owner.loss * span), threads);
        for _ in 0..substeps {
            self.explicit_substep(values, equation.sign, spare, threads);
            std::mem::swap(values, spare);
        }
        Ok(())
    }

    fn explicit_substep(&self, values: &[f64], sign: Sign, next: &mut Vec<f64>, threads: &dyn Threads) {
        let Transport { stencil, supply } = &self.transport;
        let shape = stencil.shape;
        shape.fill_rows(next, threads, |row, out| {
            stencil.apply(values, row, out);
            let [now, spans, supply] = [values, &self.spans, supply].map(|array| shape.row(array, row));
            for ((out, now), (span, supply)) in out.iter_mut().zip(now).zip(spans.iter().zip(supply)) {
                *out = sign.kept(now + span * (supply - *out));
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
        let Transport { stencil, supply } = &mut self.transport;
        equation.paint(&mut stencil.own, |owner| fitted(owner.loss) + owner.loss, threads);
        let weights: Vec<f64> = equation.coefficients.iter().map(|owner| fitted(owner.loss)).collect();
        shape.fill_rows(supply, threads, |row, out| {
            for ((out, value), owner) in out.iter_mut().zip(shape.row(values, row)).zip(equation.owners.row(row)) {
                *out += weights[owner] * value;
            }
        });
        let system = LinearSystem {
            stencil,
            supply,
            sign: equation.sign,
            diffusivity: equation.diffusivity(),
            highest_loss: equation.highest_loss(),
            find_regions: &|| equation.regions(),
        };
        self.implicit.solve(&system, values, threads)
    }
}

/// The fewest explicit substeps that are accurate and keep every value positive, unless those are too many.
fn explicit_substeps(outflow: f64, loss: f64) -> Option<u32> {
    let accurate = if outflow > 0.0 { ((10.0 * loss).ceil() as u32).clamp(1, MOST_SUBSTEPS) } else { 1 };
    (accurate..=MOST_SUBSTEPS).find(|&n| outflow / f64::from(n) <= MOST_OUTFLOW * fitted(loss / f64::from(n)))
}

/// `x / (e^x - 1)`.
pub fn fitted(x: f64) -> f64 {
    if x == 0.0 { 1.0 } else { x / libm::expm1(x) }
}
