//! Solves `A c = supply` until [`Accuracy`] vouches for every site.
//!
//! Conjugate gradients see only the largest errors. So they work in rounds: after the first, each round is given only
//! the residuals that are still harmful, and reaches values some orders of magnitude further down. Multigrid guides
//! them where it can. Where it stalls, as at a slow barrier, they start again with an elimination as their guide.

use morula_base::threads::Threads;

use super::Failure;
use super::accuracy::{Accuracy, FindRegions};
use super::basins::Basins;
use super::conjugate::{ConjugateGradients, Preconditioner, Progress, Stalled};
use super::elimination::Elimination;
use super::multigrid::Multigrid;
use super::shape::{Sign, dot, highest, sum_of_sizes};
use super::stencil::Stencil;
use super::transport::Diffusivity;
use crate::wide::Wide;

/// The share of each site's terms that may stay as its residual, if diffusion is the same everywhere.
const TOLERANCE: f64 = 1e-3;
/// A barrier makes changes slow, and the errors of many steps then add up. So the tolerance falls with the contrast
/// between the diffusion coefficients, down to this.
const TIGHTEST_TOLERANCE: f64 = 1e-8;
/// A gap in a wall slows things like a barrier of about this contrast.
const CONTRAST_OF_WALLS: f64 = 10.0;

/// A slow drift is within the tolerance from the start, so the error must also be this share of the step's change.
const SHARE_OF_CHANGE: f64 = 3e-4;
/// Near a steady state this share is enough, if the error is also `SHARE_OF_FIELD` of the values.
const SHARE_OF_SMALL_CHANGE: f64 = 3e-2;
const SHARE_OF_FIELD: f64 = 3e-5;

/// A round ends when this share of its first error is left.
const SHARE_AFTER_ROUND: f64 = 1e-9;
/// Enough to go through the whole range of an `f64` several times.
const MOST_ROUNDS: usize = 200;

/// Multigrid is sure of a field whose diffusion is below the first and varies by less than the second, and whose loss is
/// below the third share of it, so that values fall over several sites.
const MILD_DIFFUSION: f64 = 1e8;
const MILD_CONTRAST: f64 = 2.0;
pub const MILD_LOSS: f64 = 0.1;

/// The share of its first error that a first round may leave, in a field of this `size`.
pub fn enough_for_a_first_round(size: f64, first_error: f64) -> f64 {
    (SHARE_OF_FIELD * size / first_error).clamp(SHARE_OF_CHANGE, SHARE_OF_SMALL_CHANGE)
}

pub struct LinearSystem<'a> {
    pub stencil: &'a Stencil,
    pub supply: &'a [f64],
    /// That of the result.
    pub sign: Sign,
    pub diffusivity: Diffusivity,
    pub highest_loss: f64,
    pub find_regions: FindRegions<'a>,
}

impl LinearSystem<'_> {
    /// Whether the coefficients are so mild that multigrid is sure to converge quickly, at every site.
    fn is_mild(&self) -> bool {
        let Diffusivity { slowest, fastest, has_walls } = self.diffusivity;
        let has_thin_layers = self.highest_loss > MILD_LOSS * slowest;
        !has_walls && !has_thin_layers && fastest <= MILD_DIFFUSION.min(MILD_CONTRAST * slowest)
    }
}

#[derive(Default)]
pub struct Implicit {
    multigrid: Multigrid,
    iteration: ConjugateGradients,
}

impl Implicit {
    /// `values` holds the first guess.
    pub fn solve(
        &mut self,
        system: &LinearSystem,
        values: &mut Vec<f64>,
        threads: &dyn Threads,
    ) -> Result<(), Failure> {
        let LinearSystem { stencil, supply, find_regions, .. } = *system;
        let Diffusivity { slowest, fastest, has_walls } = system.diffusivity;
        let contrast = if has_walls { CONTRAST_OF_WALLS.max(fastest / slowest) } else { fastest / slowest };
        // The solution can be negative only if some supply is.
        let sign = if highest(supply, |supply| -supply) > 0.0 { Sign::Any } else { Sign::NotNegative };
        let tolerance = (TOLERANCE / contrast).max(TIGHTEST_TOLERANCE);
        let basins = Basins::new(stencil, supply, sign, has_walls);
        let accuracy = Accuracy::new(stencil, supply, sign, tolerance, &basins.trivial_sites, find_regions);
        let mut rounds = Rounds { system, basins: &basins, accuracy, iteration: &mut self.iteration, threads };

        self.multigrid.prepare(stencil, threads);
        if rounds.run(&mut self.multigrid, values).is_err() {
            // Multigrid may have spilled large values into regions of small ones.
            values.fill(0.0);
            rounds.run(&mut Elimination::new(stencil), values)?;
        }
        for value in values.iter_mut() {
            *value = sign.kept(*value);
        }
        basins.restore_balance(values);
        if sign == Sign::Any {
            values.iter_mut().for_each(|value| *value = system.sign.kept(*value));
        }
        Ok(())
    }
}

struct Rounds<'a> {
    system: &'a LinearSystem<'a>,
    basins: &'a Basins<'a>,
    accuracy: Accuracy<'a>,
    iteration: &'a mut ConjugateGradients,
    threads: &'a dyn Threads,
}

impl Rounds<'_> {
    fn run(&mut self, preconditioner: &mut impl Preconditioner, values: &mut Vec<f64>) -> Result<(), Failure> {
        self.basins.solve_trivial_sites(values);
        if self.first_round(preconditioner, values)? && self.system.is_mild() {
            return Ok(());
        }
        // The iteration's own residual drifts from the true one by rounding.
        self.find_residual(values, None)?;
        if self.accuracy.is_reached(values, &self.iteration.residual, self.threads) {
            return Ok(());
        }
        // Fast diffusion turns a value's last digit into a large residual, so later rounds keep the digits beyond it.
        let mut low_digits = vec![0.0; values.len()];
        for _ in 0..MOST_ROUNDS {
            if !self.accuracy.focus_on_harm(values, &mut self.iteration.residual) {
                return Ok(());
            }
            let is_done = |progress: &Progress| progress.share_left <= SHARE_AFTER_ROUND;
            let fixed_sites = &self.basins.trivial_sites;
            self.iteration
                .improve(self.system.stencil, preconditioner, fixed_sites, &mut low_digits, is_done, self.threads)
                .map_err(|Stalled| Failure::Unsolved)?;
            for (value, low_digits) in values.iter_mut().zip(&mut low_digits) {
                let sum = Wide::sum(*value, *low_digits);
                *value = sum.high;
                *low_digits = sum.low;
            }
            self.find_residual(values, Some(&low_digits))?;
        }
        Err(Failure::Unsolved)
    }

    /// Returns whether the values seem accurate.
    fn first_round(
        &mut self,
        preconditioner: &mut impl Preconditioner,
        values: &mut Vec<f64>,
    ) -> Result<bool, Failure> {
        self.find_residual(values, None)?;
        let size = dot(values, values).sqrt();
        let mut seems_accurate = false;
        let is_done = |progress: &Progress| {
            let Progress { solution, residual, distance, direction, share_left, first_error } = *progress;
            if share_left <= enough_for_a_first_round(size, first_error) {
                seems_accurate = if self.system.is_mild() {
                    self.accuracy.is_small_move(solution, distance, direction, self.threads)
                } else {
                    self.accuracy.is_reached(solution, residual, self.threads)
                };
            }
            seems_accurate || share_left <= SHARE_AFTER_ROUND
        };
        self.iteration
            .improve(self.system.stencil, preconditioner, &self.basins.trivial_sites, values, is_done, self.threads)
            .map_err(|Stalled| Failure::Unsolved)?;
        Ok(seems_accurate)
    }

    fn find_residual(&mut self, values: &[f64], low_digits: Option<&[f64]>) -> Result<(), Failure> {
        let LinearSystem { stencil, supply, .. } = *self.system;
        let shape = stencil.shape;
        let residual = &mut self.iteration.residual;
        let size = shape.fill_and_sum_rows(residual, self.threads, |row, out| {
            stencil.apply(values, row, out);
            for (out, supply) in out.iter_mut().zip(shape.row(supply, row)) {
                *out = supply - *out;
            }
            if let Some(low_digits) = low_digits {
                let mut image = vec![0.0; out.len()];
                stencil.apply(low_digits, row, &mut image);
                for (out, image) in out.iter_mut().zip(image) {
                    *out -= image;
                }
            }
            sum_of_sizes(out)
        });
        for &site in &self.basins.trivial_sites {
            residual[site] = 0.0;
        }
        if size.is_finite() { Ok(()) } else { Err(Failure::RanAway) }
    }
}
