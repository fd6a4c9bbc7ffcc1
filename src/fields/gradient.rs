//! A field's slope where a cell is.

use morula_base::space::{Point, Space};
use morula_potts::PackedLattice;
use morula_potts::lattice::label::Slot;

/// The mean over the cell's sites of the central difference along an axis; at a closed edge it is one-sided.
pub fn mean_in_cell(values: &[f64], axis: usize, space: &Space, lattice: &PackedLattice, slot: Slot) -> f64 {
    let mut sum = 0.0;
    lattice.for_each_site(slot, |site, _| sum += slope(values, axis, lattice.grid().point(site), space));
    sum / lattice.volume(slot).max(1.0)
}

fn slope(values: &[f64], axis: usize, here: Point, space: &Space) -> f64 {
    let is_slanted = space.hexagonal && axis == 1;
    let sides = [-1, 1].map(|step| {
        let mut beside = here;
        beside[axis] += step;
        space.wrap(beside)
    });
    let distance = sides.iter().flatten().count().max(1) as f64;
    let [below, above] = sides.map(|side| {
        let at = side.unwrap_or(here);
        if is_slanted { straight_across(values, at, here, space) } else { values[space.raster(at)] }
    });
    (above - below) / if is_slanted { distance * space.fine_spacing()[1] } else { distance }
}

/// The value in the row of `at`, at the x of `here`: between two sites, or at a closed edge extended from them.
fn straight_across(values: &[f64], at: Point, here: Point, space: &Space) -> f64 {
    let value = values[space.raster(at)];
    let aside = space.position(here)[0] - space.position(at)[0];
    match space.wrap([at[0] + (2.0 * aside) as i32, at[1], 0]) {
        Some(other) => (value + values[space.raster(other)]) / 2.0,
        None => value + aside * slope(values, 0, at, space),
    }
}
