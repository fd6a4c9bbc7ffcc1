//! What the sweep derives from the model and from the cells' components.

use morula_base::space::Point;
use morula_base::vector;

use super::metropolis::Metropolis;
use super::registers::{self, Near, Row};
use super::terms::adhesion::Adhesions;
use crate::lattice::PackedLattice;
use crate::lattice::grid::Grid;

pub struct Physics {
    pub revision: u64,
    pub metropolis: Metropolis,
    pub adhesions: Adhesions,
    pub geometric: bool,
    /// Whether any cell has had a perimeter or Act term. Without, the sweep leaves both out.
    pub shaped: bool,
    /// From source to target, for each copy neighbour as the source.
    pub directions: Vec<[f64; 3]>,
    /// How the vector path loads the contact and perimeter neighbours: as `near` if it can, or else by `rows`.
    pub near: Option<Near>,
    pub rows: Vec<Row>,
    pub copy_bits: Option<u32>,
    pub copy_offsets: Vec<[i32; 8]>,
}

impl Physics {
    pub fn new(temperature: f64, geometric: bool, adhesions: &[Vec<f64>], revision: u64, grid: &Grid) -> Physics {
        let direction = |step: &Point| vector::unit(step.map(|d| f64::from(-d))).unwrap_or_default();
        Physics {
            revision,
            metropolis: Metropolis::new(temperature),
            adhesions: Adhesions::of_kinds(adhesions, grid.contact.steps.len()),
            geometric,
            shaped: false,
            directions: grid.copy.steps.iter().map(direction).collect(),
            near: Near::of(grid),
            rows: Row::all(grid),
            copy_bits: registers::bits(&grid.copy, grid),
            copy_offsets: registers::in_eights(&grid.copy.offsets),
        }
    }

    /// Sets a cell's J against the medium and every kind. Once one differs from its kind, all cells must be set again.
    pub fn set_adhesion(&mut self, lattice: &PackedLattice, slot: usize, energies: &[f64]) {
        if !self.adhesions.is_by_cell() && !self.adhesions.covers(lattice.occupants[slot].label, energies) {
            self.adhesions.go_by_cell();
        }
        if self.adhesions.is_by_cell() {
            self.adhesions.set_cell(slot, lattice.occupants.len(), energies);
        }
    }
}
