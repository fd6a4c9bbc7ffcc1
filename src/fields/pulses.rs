//! Secretion and uptake that act all at once, before or after the rest of a field's equation.

use morula_potts::PackedLattice;
use morula_solve::diffusion::{self, Failure, Fault};

use super::Fields;
use super::step::Actors;
use crate::cells::value::Values;

/// Each site keeps `exp(-uptake)` of its value and then gains `secretion`, for this many steps at once.
pub fn give(
    fields: &mut Fields,
    field: usize,
    steps: u32,
    cells: &Actors,
    lattice: &PackedLattice,
) -> Result<(), Fault> {
    let over_steps = |values: Option<&Values>| {
        values.and_then(|values| values.get(field as u32)).map_or(0.0, |value| value.effective * f64::from(steps))
    };
    let mut changes = vec![[1.0, 0.0]; lattice.slots()];
    for (cell, (secretion, uptake, ..)) in cells {
        let kept = libm::exp(-over_steps(uptake.map(|uptake| &uptake.0)));
        changes[cell.slot()] = [kept, over_steps(secretion.map(|secretion| &secretion.0))];
    }
    fields.change_by_slot(field, lattice, &changes);
    if diffusion::sum_of_sizes(fields.values(field)) <= diffusion::RUNAWAY {
        Ok(())
    } else {
        Err(Fault { field, failure: Failure::RanAway })
    }
}
