//! Solves `A c = b` by conjugate gradients, preconditioned with one multigrid cycle.

use morula_base::threads::Threads;

use super::balance;
use super::multigrid::Multigrid;
use super::shape::{dot, flushed};
use super::stencil::Stencil;

/// The error's energy falls to the first share of that of the step's whole change. It need fall only to the second if
/// it is then below `NEGLIGIBLE` of the sum of the squared values, as in a field that is near its steady state.
const REDUCTION: [f64; 2] = [1e-7, 1e-3];
const NEGLIGIBLE: f64 = 1e-9;
const MOST_ITERATIONS: usize = 500;

#[derive(Default)]
pub struct Implicit {
    multigrid: Multigrid,
    residual: Vec<f64>,
}

impl Implicit {
    /// `values` holds the first guess. `work` is two arrays to use.
    pub fn solve(
        &mut self,
        stencil: &Stencil,
        wanted: &[f64],
        values: &mut Vec<f64>,
        work: [&mut Vec<f64>; 2],
        has_walls: bool,
        threads: &dyn Threads,
    ) {
        let shape = stencil.shape;
        let squares = shape.fill_rows(&mut self.residual, threads, |row, out| {
            stencil.apply(values, row, out);
            out.iter_mut().zip(shape.row(wanted, row)).for_each(|(out, wanted)| *out = wanted - *out);
            dot(out, out)
        });
        if squares.is_normal() {
            self.multigrid.prepare(stencil, threads);
            self.iterate(stencil, values, work, squares.sqrt(), threads);
        }
        values.iter_mut().for_each(|value| *value = flushed(*value));
        balance::restore_balance(stencil, wanted, values, has_walls);
    }

    /// `size` is that of the residual. Corrections, directions and energies are in units of it.
    fn iterate(
        &mut self,
        stencil: &Stencil,
        values: &mut Vec<f64>,
        work: [&mut Vec<f64>; 2],
        size: f64,
        threads: &dyn Threads,
    ) {
        let ([direction, image], shape, residual) = (work, stencil.shape, &mut self.residual);
        let negligible = NEGLIGIBLE * dot(values, values) / size / size;
        let (mut enough, mut previous) = (0.0, f64::INFINITY);
        for iteration in 0..MOST_ITERATIONS {
            let correction = self.multigrid.invert(residual, 1.0 / size, threads);
            let energy = shape.fill_rows(image, threads, |row, out| {
                out.iter_mut().zip(shape.row(correction, row)).for_each(|(out, &value)| *out = value.into());
                dot(out, shape.row(residual, row))
            }) / size;
            if !(energy > 0.0 && energy.is_finite()) {
                break;
            }
            let add = |to: &mut Vec<f64>, kept: f64, factor: f64, from: &[f64]| {
                shape.fill_rows(to, threads, |row, out| {
                    out.iter_mut().zip(shape.row(from, row)).for_each(|(out, from)| *out = kept * *out + factor * from);
                    0.0
                })
            };
            if iteration == 0 {
                std::mem::swap(direction, image);
                enough = negligible.clamp(REDUCTION[0] * energy, REDUCTION[1] * energy);
            } else {
                add(direction, energy / previous, 1.0, image);
            }
            let curvature = shape.fill_rows(image, threads, |row, out| {
                stencil.apply(direction, row, out);
                dot(out, shape.row(direction, row))
            });
            add(values, 1.0, size * energy / curvature, direction);
            // The energy that is left is judged by its last fall, which saves the cycle that would measure it.
            if iteration > 0 && energy * (energy / previous).max(0.01) <= enough {
                break;
            }
            add(residual, 1.0, -size * energy / curvature, image);
            previous = energy;
        }
    }
}
