//! The volume and perimeter terms: `strength * (value - target)^2` for each cell.

use crate::lattice::CellRecord;

#[inline(always)]
pub fn volume_change(gainer: &CellRecord, loser: &CellRecord) -> f64 {
    gainer.volume_strength * (1.0 + 2.0 * (gainer.volume - gainer.volume_target))
        + loser.volume_strength * (1.0 - 2.0 * (loser.volume - loser.volume_target))
}

/// For a cell whose perimeter would change by `pairs`.
#[inline(always)]
pub fn perimeter_change(cell: &CellRecord, pairs: i32) -> f64 {
    let pairs = f64::from(pairs);
    cell.perimeter_strength * pairs * (pairs + 2.0 * (cell.perimeter - cell.perimeter_target))
}
