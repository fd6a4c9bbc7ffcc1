//! The commonest implicit step, as for oxygen: diffusion is the same everywhere, and losses are slow beside it.
//!
//! It is the first round of `implicit`, with the same tests for its end. But it seeks only the step's change, in single
//! precision and without arrays of conductances, so most of it stays in the cache. If it cannot vouch for the result,
//! rounding included, it leaves the step to `implicit`.

mod cycle;
mod level;

use std::sync::atomic::{AtomicU64, Ordering};

use morula_base::threads::Threads;
use morula_base::vectorised;

use self::cycle::{Stage, cycle};
use self::level::Wanted;
use super::accuracy::{Floor, LAST_MOVE};
use super::implicit::{MILD_LOSS, enough_for_a_first_round};
use super::multigrid::NEGLIGIBLE;
use super::shape::{Shape, Sign, dot, highest, sum};
use super::uniform::Blend;
use super::varied::fitted;
use super::{Edge, Equation, Owners};

/// Beyond this, single precision is a poor guide.
const FASTEST_DIFFUSION: f64 = 1e6;
/// The error that single precision can leave in any value, as a share of the highest first residual.
const ROUNDING: f64 = 1e-6;
const MOST_ITERATIONS: usize = 20;
const MOST_CHECKS: usize = 4;

#[derive(Default)]
pub struct Even {
    /// The finest first.
    stages: Vec<Stage>,
    /// In units of the highest first residual, as are the stages' arrays.
    change: Vec<f32>,
    direction: Vec<f32>,
}

/// `A c = supply`, without what the held edges add to either side.
pub struct Terms<'a> {
    pub own: &'a [f64],
    pub supply: &'a [f64],
}

/// Sets `own` and `supply` for backward Euler. What each site holds now joins its supply.
pub fn lay_terms(
    equation: &Equation<impl Owners>,
    values: &[f64],
    [own, supply]: [&mut Vec<f64>; 2],
    threads: &dyn Threads,
) {
    let weights: Vec<f64> = equation.coefficients.iter().map(|owner| fitted(owner.loss)).collect();
    equation.paint(own, |owner| fitted(owner.loss) + owner.loss, threads);
    equation.shape.fill_rows(supply, threads, |row, out| {
        for ((out, value), owner) in out.iter_mut().zip(equation.shape.row(values, row)).zip(equation.owners.row(row)) {
            *out = equation.coefficients[owner].secretion + weights[owner] * value;
        }
    });
}

impl Even {
    pub fn can_try(equation: &Equation<impl Owners>) -> bool {
        let diffusion = equation.coefficients[0].diffusion;
        equation.has_plain_faces()
            && equation.sign == Sign::NotNegative
            && equation.coefficients.iter().all(|owner| owner.diffusion == diffusion)
            && equation.highest_loss() <= MILD_LOSS * diffusion
            && diffusion <= FASTEST_DIFFUSION
    }

    /// Returns whether `next` has the values after the step.
    pub fn solve(
        &mut self,
        equation: &Equation<impl Owners>,
        terms: &Terms,
        values: &[f64],
        next: &mut Vec<f64>,
        threads: &dyn Threads,
    ) -> bool {
        let shape = equation.shape;
        find_residual(equation, terms, values, next, threads);
        let unit = highest(next, f64::abs);
        if unit == 0.0 {
            next.copy_from_slice(values);
            return true;
        }
        if !(1e-200..1e200).contains(&unit) {
            return false;
        }
        self.prepare(equation, terms.own, next, unit, threads);
        let find_regions = || equation.regions();
        let floor = Floor::new(Sign::NotNegative, &[], &find_regions);
        let size = dot(values, values).sqrt();
        let mut energies = Vec::new();
        let mut checks = 0;
        while energies.len() < MOST_ITERATIONS && checks < MOST_CHECKS {
            let Some(distance) = self.iterate(&mut energies, threads) else { return false };
            let [first, latest] = [energies[0], energies[energies.len() - 1]];
            // The energy that is left is judged by its last fall, which saves the cycle that would measure it.
            let fall = energies.len().checked_sub(2).map_or(1.0, |previous| (latest / energies[previous]).max(0.01));
            if (fall * latest / first).sqrt() > enough_for_a_first_round(size, unit * first.sqrt()) {
                continue;
            }
            checks += 1;
            let needed = self.propose(shape, values, [unit, distance], next, threads);
            if floor.allows(needed, LAST_MOVE, next) {
                restore_balance(equation, terms, next);
                return true;
            }
        }
        false
    }

    fn prepare(
        &mut self,
        equation: &Equation<impl Owners>,
        own: &[f64],
        residual: &[f64],
        unit: f64,
        threads: &dyn Threads,
    ) {
        let shape = equation.shape;
        let depth = shape.size.iter().max().map_or(0, |longest| longest.next_power_of_two().ilog2() as usize);
        self.stages.resize_with(depth + 1, Stage::default);
        for (halvings, stage) in self.stages.iter_mut().enumerate() {
            stage.level.lay(shape, 1 << halvings, equation.coefficients[0].diffusion, &equation.edges);
        }
        let narrow = |from: &[f64], scale: f64, row: usize, out: &mut [f32]| {
            let sites = out.iter_mut().zip(shape.row(from, row));
            vectorised!(for (out, value) in sites {
                *out = if (value * scale).abs() < NEGLIGIBLE { 0.0 } else { value * scale } as f32;
            });
        };
        let Stage { level, residual: narrowed, .. } = &mut self.stages[0];
        level.fill(narrowed, threads, |row, out| narrow(residual, 1.0 / unit, row, out));
        for halvings in 0..=depth {
            let mut array = std::mem::take(&mut self.stages[halvings].level.own);
            let level = &self.stages[halvings].level;
            match halvings.checked_sub(1).map(|finer| &self.stages[finer].level) {
                None => level.fill(&mut array, threads, |row, out| narrow(own, 1.0, row, out)),
                Some(finer) => level.fill(&mut array, threads, |row, sums| {
                    finer.gather(level, row, sums, |row, out| out.copy_from_slice(finer.padded.row(&finer.own, row)));
                }),
            }
            self.stages[halvings].level.own = array;
        }
        for array in [&mut self.change, &mut self.direction] {
            array.clear();
            array.resize(self.stages[0].level.padded.sites(), 0.0);
        }
    }

    /// One iteration of conjugate gradients. Returns how far it went along its direction, unless it broke down.
    fn iterate(&mut self, energies: &mut Vec<f64>, threads: &dyn Threads) -> Option<f64> {
        cycle(&mut self.stages, threads);
        let Even { stages, change, direction } = self;
        let Stage { level, residual, correction, spare: image } = &mut stages[0];
        let padded = level.padded;
        let by_task = padded.map_tasks(threads, |sites| narrow_dot(&residual[sites.clone()], &correction[sites]));
        let energy: f64 = by_task.into_iter().sum();
        let kept = energies.last().map_or(0.0, |previous| energy / previous) as f32;
        energies.push(energy);
        combine(padded, direction, kept, 1.0, correction, threads);
        let curvature = padded.fill_and_sum_rows(image, threads, |row, out| {
            level.compute(Wanted::Image, residual, direction, row, out);
            out[0] = 0.0;
            *out.last_mut().expect("a row has places") = 0.0;
            narrow_dot(out, padded.row(direction, row))
        });
        let distance = Some(energy / curvature).filter(|distance| *distance > 0.0 && distance.is_finite())?;
        combine(padded, change, 1.0, distance as f32, direction, threads);
        combine(padded, residual, 1.0, -distance as f32, image, threads);
        Some(distance)
    }

    /// Writes the values as they are now. Returns the least floor with which the last move, and rounding, are small.
    fn propose(
        &self,
        shape: Shape,
        values: &[f64],
        [unit, distance]: [f64; 2],
        next: &mut Vec<f64>,
        threads: &dyn Threads,
    ) -> f64 {
        let level = &self.stages[0].level;
        let highest_needed = AtomicU64::new(0);
        shape.fill_rows(next, threads, |row, out| {
            let width = out.len();
            let values = &shape.row(values, row)[..width];
            let [change, direction] = [&self.change, &self.direction].map(|array| &level.blocks(array, row)[..width]);
            let needed = vectorised!({
                // The bits order numbers from 0 up as their sizes do, and whole numbers can be compared in any order.
                let mut most = 0;
                for x in 0..width {
                    out[x] = Sign::NotNegative.kept(values[x] + unit * f64::from(change[x]));
                    let doubt = unit * (distance * f64::from(direction[x].abs()) + ROUNDING);
                    most = most.max((doubt - LAST_MOVE * out[x]).to_bits() as i64);
                }
                most
            });
            if needed > 0 {
                highest_needed.fetch_max(needed as u64, Ordering::Relaxed);
            }
        });
        f64::from_bits(highest_needed.into_inner())
    }
}

/// Visits the sites at each held edge, with its value.
fn for_each_held(equation: &Equation<impl Owners>, mut visit: impl FnMut(usize, f64)) {
    let shape = equation.shape;
    for (axis, sides) in equation.edges.into_iter().enumerate() {
        for (side, edge) in sides.into_iter().enumerate() {
            if let Edge::Held(held) = edge {
                shape.layer(axis, side * (shape.size[axis] - 1)).for_each(|site| visit(site, held));
            }
        }
    }
}

fn find_residual(
    equation: &Equation<impl Owners>,
    terms: &Terms,
    values: &[f64],
    out: &mut Vec<f64>,
    threads: &dyn Threads,
) {
    let shape = equation.shape;
    let diffusion = equation.coefficients[0].diffusion;
    let spreading = Blend { kept: -equation.outflow(), shared: diffusion };
    shape.fill_rows(out, threads, |row, out| {
        spreading.apply(shape, values, row, out);
        let width = out.len();
        let [values, own, supply] = [values, terms.own, terms.supply].map(|array| &shape.row(array, row)[..width]);
        vectorised!(for x in 0..width {
            out[x] += supply[x] - own[x] * values[x];
        });
    });
    for_each_held(equation, |site, held| out[site] += diffusion * (held - values[site]));
}

/// As [`Basins::restore_balance`](super::basins::Basins::restore_balance).
fn restore_balance(equation: &Equation<impl Owners>, terms: &Terms, values: &mut [f64]) {
    let diffusion = equation.coefficients[0].diffusion;
    let mut supplied = sum(terms.supply);
    let mut taken = dot(terms.own, values);
    for_each_held(equation, |site, held| {
        supplied += diffusion * held;
        taken += diffusion * values[site];
    });
    if taken > 0.0 {
        values.iter_mut().for_each(|value| *value *= supplied / taken);
    }
}

/// `to = kept * to + added * from`.
fn combine(shape: Shape, to: &mut Vec<f32>, kept: f32, added: f32, from: &[f32], threads: &dyn Threads) {
    shape.fill_rows(to, threads, |row, out| {
        for (out, from) in out.iter_mut().zip(shape.row(from, row)) {
            *out = kept * *out + added * from;
        }
    });
}

/// In sixteen running sums, which the compiler can vectorise without changing the result.
fn narrow_dot(a: &[f32], b: &[f32]) -> f64 {
    vectorised!({
        let (a_groups, a_rest) = a.as_chunks::<16>();
        let (b_groups, b_rest) = b.as_chunks::<16>();
        let mut sums = [0.0; 16];
        for (a, b) in a_groups.iter().zip(b_groups) {
            sums = std::array::from_fn(|k| sums[k] + a[k] * b[k]);
        }
        let fours: [f32; 4] = std::array::from_fn(|k| (sums[k] + sums[k + 8]) + (sums[k + 4] + sums[k + 12]));
        f64::from(fours.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>())
    })
}
