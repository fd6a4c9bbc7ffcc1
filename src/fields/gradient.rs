//! A field's slope where a cell is.

use morula_potts::PackedLattice;
use morula_potts::lattice::label::Slot;

/// The mean over the cell's sites of the central difference along an axis; at a closed edge it is one-sided.
pub fn mean_in_cell(values: &[f64], axis: usize, lattice: &PackedLattice, slot: Slot) -> f64 {
    let space = lattice.space();
    let mut sum = 0.0;
    lattice.for_each_site(slot, |site, _| {
        let here = lattice.grid().point(site);
        let sides = [-1, 1].map(|step| {
            let mut beside = here;
            beside[axis] += step;
            space.wrap(beside)
        });
        let distance = sides.iter().flatten().count().max(1);
        let [below, above] = sides.map(|side| values[space.raster(side.unwrap_or(here))]);
        sum += (above - below) / distance as f64;
    });
    sum / lattice.volume(slot).max(1.0)
}
