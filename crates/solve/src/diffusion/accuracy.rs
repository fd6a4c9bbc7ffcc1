//! Decides from the residual, site by site, whether a solution of `A c = supply` is accurate enough.
//!
//! The inverse of `A` has no negative entry, so a bound on each site's residual is a bound on each site's error,
//! whatever the geometry and however the values were found. Three kinds of residual are harmless:
//!
//! - a share of the site's `supply`, which changes no value by more than that share;
//! - a share of `own * c`, which is as if the site's loss were off by that share;
//! - `floor * own`, which changes no value by more than `floor`. The floor is a share of the lowest mean that any
//!   region has. Without it, the far tail of a plume would have to be followed down to the smallest number.
//!
//! That bound is strict, and costs an iteration or two. Where multigrid is sure to converge quickly, it is enough that
//! its last iteration moved no site by much.

use std::cell::LazyCell;

use morula_base::threads::Threads;

use super::partition::Partition;
use super::shape::{Sign, sum, sum_of_sizes};
use super::stencil::Stencil;

/// Errors below this do not count. It leaves room above the values that are flushed to 0.
const LOWEST_FLOOR: f64 = 1e-220;

/// The share of a site's value, plus the lowest mean, by which that iteration may move it. A few times less is left.
pub const LAST_MOVE: f64 = 2e-3;

/// Finds the regions: the connected sites with the same coefficients.
pub type FindRegions<'a> = &'a dyn Fn() -> Partition;

pub struct Accuracy<'a> {
    stencil: &'a Stencil,
    supply: &'a [f64],
    sign: Sign,
    tolerance: f64,
    floor: Floor<'a>,
}

impl<'a> Accuracy<'a> {
    pub fn new(
        stencil: &'a Stencil,
        supply: &'a [f64],
        sign: Sign,
        tolerance: f64,
        exact_sites: &'a [usize],
        find_regions: FindRegions<'a>,
    ) -> Accuracy<'a> {
        Accuracy { stencil, supply, sign, tolerance, floor: Floor::new(sign, exact_sites, find_regions) }
    }

    pub fn is_reached(&self, values: &[f64], residual: &[f64], threads: &dyn Threads) -> bool {
        let Accuracy { stencil, supply, sign, tolerance, .. } = *self;
        let shape = stencil.shape;
        let by_task = shape.map_tasks(threads, |sites| {
            let [residual, supply, own, values] =
                [residual, supply, &stencil.own, values].map(|array| &array[sites.clone()]);
            let mut most = 0.0;
            for at in 0..sites.len() {
                let size = sign.size(values[at]);
                // Few sites raise it, so this spares most of them the division.
                if residual[at].abs() > tolerance * supply[at].abs() + own[at] * (tolerance * size.max(0.0) + most) {
                    most = floor_needed(tolerance, residual[at], supply[at], own[at], size);
                }
            }
            most
        });
        self.floor.allows(by_task.into_iter().fold(0.0, f64::max), tolerance, values)
    }

    /// Whether a move of `distance` times `direction` was small at every site.
    pub fn is_small_move(&self, values: &[f64], distance: f64, direction: &[f64], threads: &dyn Threads) -> bool {
        let sign = self.sign;
        let by_task = self.stencil.shape.map_tasks(threads, |sites| {
            let mut most = 0.0;
            for (direction, value) in direction[sites.clone()].iter().zip(&values[sites]) {
                let needed = distance * direction.abs() - LAST_MOVE * sign.size(*value);
                if needed > most {
                    most = needed;
                }
            }
            most
        });
        self.floor.allows(by_task.into_iter().fold(0.0, f64::max), LAST_MOVE, values)
    }

    /// Whether any residual is harmful. If so, those that would hide it from the next round are set to 0: the ones
    /// that are mere rounding, and the harmless ones at much higher values.
    pub fn focus_on_harm(&self, values: &[f64], residual: &mut [f64]) -> bool {
        let floor = self.floor.level(self.tolerance, values);
        let traffic = self.stencil.traffic(values);
        let mut highest_harmed = None;
        for (site, residual) in residual.iter_mut().enumerate() {
            if residual.abs() <= 16.0 * f64::EPSILON * traffic[site] {
                *residual = 0.0;
            }
            let size = self.sign.size(values[site]);
            if floor_needed(self.tolerance, *residual, self.supply[site], self.stencil.own[site], size) > floor {
                highest_harmed = Some(values[site].abs().max(highest_harmed.unwrap_or(0.0)));
            }
        }
        let Some(highest_harmed) = highest_harmed else { return false };
        for (residual, &value) in residual.iter_mut().zip(values) {
            if self.sign.size(value) > 10.0 * highest_harmed {
                *residual = 0.0;
            }
        }
        true
    }
}

/// The error that does not count: a share of the lowest mean that any region has.
pub struct Floor<'a> {
    sign: Sign,
    /// Sites that are solved exactly, and so set no floor.
    exact_sites: &'a [usize],
    regions: LazyCell<Partition, FindRegions<'a>>,
}

impl<'a> Floor<'a> {
    pub fn new(sign: Sign, exact_sites: &'a [usize], find_regions: FindRegions<'a>) -> Floor<'a> {
        Floor { sign, exact_sites, regions: LazyCell::new(find_regions) }
    }

    pub fn allows(&self, needed: f64, share: f64, values: &[f64]) -> bool {
        // Most fields pass or fail before their regions have to be found.
        let total = if self.sign == Sign::Any { sum_of_sizes } else { sum };
        let mean = || total(values) / values.len() as f64;
        needed <= LOWEST_FLOOR || (needed <= share * mean() && needed <= self.level(share, values))
    }

    fn level(&self, share: f64, values: &[f64]) -> f64 {
        let mut totals = self.regions.sums(|site| self.sign.size(values[site]));
        for &site in self.exact_sites {
            totals[self.regions.part_of(site)] = f64::INFINITY;
        }
        let means = totals.iter().zip(&self.regions.sizes).map(|(total, &size)| total / size as f64);
        (share * means.fold(f64::INFINITY, f64::min)).max(LOWEST_FLOOR)
    }
}

/// The least floor with which a site's residual is harmless.
fn floor_needed(tolerance: f64, residual: f64, supply: f64, own: f64, size: f64) -> f64 {
    (residual.abs() - tolerance * supply.abs()) / own - tolerance * size.max(0.0)
}
