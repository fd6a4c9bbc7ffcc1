//! Preconditioned conjugate gradients.

use morula_base::threads::Threads;

use super::shape::{Shape, dot, sum_of_sizes};
use super::stencil::Stencil;

/// A rough inverse of a stencil.
pub trait Preconditioner {
    /// With more iterations than this in one round, it does not suit the problem.
    const MOST_ITERATIONS: usize;

    /// Sets `out` to about `c` with `A c = residual / unit`. `size` is the sum of the residual's absolute values.
    fn invert(&mut self, residual: &[f64], size: f64, unit: f64, out: &mut Vec<f64>, threads: &dyn Threads);
}

/// How far a round of iterations has come.
pub struct Progress<'a> {
    pub solution: &'a [f64],
    pub residual: &'a [f64],
    /// The last iteration added `distance` times `direction`.
    pub distance: f64,
    pub direction: &'a [f64],
    /// The error, as a share of the first one. Both are in the norm that the equation weights.
    pub share_left: f64,
    pub first_error: f64,
}

/// The iteration broke down, or was too slow.
pub struct Stalled;

#[derive(Default)]
pub struct ConjugateGradients {
    /// What `A` times the solution still lacks. The caller sets it before a round.
    pub residual: Vec<f64>,
    direction: Vec<f64>,
    /// First the preconditioned residual, and then `A` times the direction.
    image: Vec<f64>,
}

impl ConjugateGradients {
    /// Adds to `solution` until `is_done`. The `fixed_sites` have no residual and stay as they are.
    pub fn improve<P: Preconditioner>(
        &mut self,
        stencil: &Stencil,
        preconditioner: &mut P,
        fixed_sites: &[usize],
        solution: &mut Vec<f64>,
        mut is_done: impl FnMut(&Progress) -> bool,
        threads: &dyn Threads,
    ) -> Result<(), Stalled> {
        let ConjugateGradients { residual, direction, image } = self;
        let shape = stencil.shape;
        // Directions and energies are in this unit, so that their products neither overflow nor vanish.
        let unit = sum_of_sizes(residual);
        let mut size = unit;
        let mut first_energy = 0.0;
        let mut previous_energy = 0.0;
        for iteration in 0..P::MOST_ITERATIONS {
            if size < f64::MIN_POSITIVE {
                return Ok(());
            }
            preconditioner.invert(residual, size, unit, image, threads);
            for &site in fixed_sites {
                image[site] = 0.0;
            }
            let by_task = shape.map_tasks(threads, |sites| dot(&image[sites.clone()], &residual[sites]));
            let energy = by_task.into_iter().sum::<f64>() / unit;
            if iteration == 0 {
                std::mem::swap(direction, image);
                first_energy = energy;
            } else {
                combine(shape, direction, energy / previous_energy, 1.0, image, threads);
            }
            let curvature = shape.fill_and_sum_rows(image, threads, |row, out| {
                stencil.apply(direction, row, out);
                dot(out, shape.row(direction, row))
            });
            let distance = unit * (energy / curvature);
            if !(distance > 0.0 && distance.is_finite()) {
                return Err(Stalled);
            }
            combine(shape, solution, 1.0, distance, direction, threads);
            size = shape.fill_and_sum_rows(residual, threads, |row, out| {
                for (out, image) in out.iter_mut().zip(shape.row(image, row)) {
                    *out -= distance * image;
                }
                sum_of_sizes(out)
            });
            // The energy that is left is judged by its last fall, which saves the inversion that would measure it.
            let fall = if iteration == 0 { 1.0 } else { (energy / previous_energy).max(0.01) };
            let share_left = (fall * energy / first_energy).sqrt();
            let first_error = unit * first_energy.sqrt();
            if is_done(&Progress { solution, residual, distance, direction, share_left, first_error }) {
                return Ok(());
            }
            previous_energy = energy;
        }
        Err(Stalled)
    }
}

/// `to = kept * to + added * from`.
fn combine(shape: Shape, to: &mut Vec<f64>, kept: f64, added: f64, from: &[f64], threads: &dyn Threads) {
    shape.fill_rows(to, threads, |row, out| {
        for (out, from) in out.iter_mut().zip(shape.row(from, row)) {
            *out = kept * *out + added * from;
        }
    });
}
