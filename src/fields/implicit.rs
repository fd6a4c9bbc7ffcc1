//! Solves `A c = b` by conjugate gradients, preconditioned with one multigrid cycle.

use super::chambers;
use super::shape::{dot, flushed};
use super::stencil::Stencil;
use crate::crew::Crew;

/// The error's energy falls to this share of that of the step's whole change.
const REDUCTION: f64 = 1e-7;
const MOST_ITERATIONS: usize = 500;
/// Of Jacobi's smoother.
const DAMPING: f64 = 0.8;

/// One level's arrays.
#[derive(Default)]
struct Level {
    /// The damping over the diagonal.
    relaxation: Vec<f64>,
    residual: Vec<f64>,
    correction: Vec<f64>,
    spare: Vec<f64>,
}

#[derive(Default)]
pub struct Implicit {
    coarser: Vec<Stencil>,
    levels: Vec<Level>,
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
        crew: &Crew,
    ) {
        self.prepare(stencil, crew);
        let ([direction, image], shape) = (work, stencil.shape);
        shape.fill_rows(&mut self.levels[0].residual, crew, |row, out| {
            stencil.apply(values, row, out);
            out.iter_mut().zip(shape.row(wanted, row)).for_each(|(out, wanted)| *out = wanted - *out);
            0.0
        });
        let (mut enough, mut previous) = (1e-26 * dot(values, wanted), f64::INFINITY);
        direction.clear();
        for iteration in 0..MOST_ITERATIONS {
            let energy = cycle(stencil, &self.coarser, &mut self.levels, crew);
            if iteration == 0 {
                enough = enough.max(REDUCTION * energy);
            }
            if energy <= enough || !energy.is_finite() {
                break;
            }
            let Level { residual, correction, .. } = &mut self.levels[0];
            let add = |to: &mut Vec<f64>, kept: f64, factor: f64, from: &[f64]| {
                shape.fill_rows(to, crew, |row, out| {
                    out.iter_mut().zip(shape.row(from, row)).for_each(|(out, from)| *out = kept * *out + factor * from);
                    0.0
                })
            };
            add(direction, energy / previous, 1.0, correction);
            let curvature = shape.fill_rows(image, crew, |row, out| {
                stencil.apply(direction, row, out);
                dot(out, shape.row(direction, row))
            });
            add(values, 1.0, energy / curvature, direction);
            add(residual, 1.0, -energy / curvature, image);
            previous = energy;
        }
        values.iter_mut().for_each(|value| *value = flushed(*value));
        chambers::restore_balance(stencil, wanted, values, has_walls);
    }

    fn prepare(&mut self, finest: &Stencil, crew: &Crew) {
        let depth = finest.shape.size.iter().max().map_or(0, |longest| longest.next_power_of_two().ilog2() as usize);
        self.coarser.resize_with(depth, Stencil::default);
        self.levels.resize_with(depth + 1, Level::default);
        for level in 0..depth {
            let (finer, rest) = self.coarser.split_at_mut(level);
            finer.last().unwrap_or(finest).coarsen(level, &mut rest[0]);
        }
        for (stencil, level) in [finest].into_iter().chain(&self.coarser).zip(&mut self.levels) {
            let damping = if stencil.shape.sites() == 1 { 1.0 } else { DAMPING };
            stencil.shape.fill_rows(&mut level.relaxation, crew, |row, out| {
                stencil.conductance(row, out);
                out.iter_mut()
                    .zip(stencil.shape.row(&stencil.own, row))
                    .for_each(|(out, own)| *out = damping / (*out + own));
                0.0
            });
        }
    }
}

/// Estimates the first level's correction from its residual, and returns their product.
fn cycle(stencil: &Stencil, coarser: &[Stencil], levels: &mut [Level], crew: &Crew) -> f64 {
    let (shape, (level, below)) = (stencil.shape, levels.split_first_mut().expect("a level for each stencil"));
    let Level { relaxation, residual, correction, spare } = level;
    shape.fill_rows(correction, crew, |row, out| {
        out.iter_mut()
            .zip(shape.row(relaxation, row).iter().zip(shape.row(residual, row)))
            .for_each(|(out, (w, r))| *out = w * r);
        0.0
    });
    let Some((next, rest)) = coarser.split_first() else { return dot(correction, residual) };
    let smooth = |correction: &mut Vec<f64>, spare: &mut Vec<f64>| {
        let product = shape.fill_rows(spare, crew, |row, out| {
            stencil.apply(correction, row, out);
            let (now, weight, wanted) =
                (shape.row(correction, row), shape.row(relaxation, row), shape.row(residual, row));
            for ((out, now), (weight, wanted)) in out.iter_mut().zip(now).zip(weight.iter().zip(wanted)) {
                *out = now + weight * (wanted - *out);
            }
            dot(out, wanted)
        });
        std::mem::swap(correction, spare);
        product
    };
    smooth(correction, spare);
    next.shape.fill_rows(&mut below[0].residual, crew, |coarse_row, out| {
        let ([_, y, z], mut applied) = (next.shape.place(coarse_row), vec![0.0; shape.width()]);
        let pair = |at: usize, axis: usize| 2 * at..shape.size[axis].min(2 * at + 2);
        out.fill(0.0);
        for row in pair(z, 2).flat_map(|z| pair(y, 1).map(move |y| z * shape.size[1] + y)) {
            stencil.apply(correction, row, &mut applied);
            applied.iter_mut().zip(shape.row(residual, row)).for_each(|(left, wanted)| *left = wanted - *left);
            out.iter_mut().zip(applied.chunks(2)).for_each(|(sum, two)| *sum += two[0] + two.get(1).unwrap_or(&0.0));
        }
        0.0
    });
    cycle(next, rest, below, crew);
    shape.fill_rows(correction, crew, |row, out| {
        let blocks = &below[0].correction[stencil.first_of_coarse_row(row)..];
        out.chunks_mut(2).zip(blocks).for_each(|(two, block)| two.iter_mut().for_each(|value| *value += block));
        0.0
    });
    smooth(correction, spare);
    smooth(correction, spare)
}
