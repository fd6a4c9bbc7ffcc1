//! What a site's formula reads, some rows of the lattice at a time.

use morula_base::random::{Purpose, Streams};
use morula_potts::PackedLattice;
use morula_potts::lattice::grid::beside;
use morula_potts::lattice::label::{Label, MEDIUM, kind_number, slot_of};
use morula_scene::model::formula::{Program, Variable};
use morula_scene::model::signal::Signal;

use crate::cells::columns;
use crate::cells::gather::Memo;
use crate::cells::signals::Surroundings;

/// What a program reads of the scene and of the sites' owners, as it was when this was made.
pub struct OwnerReadings {
    streams: Streams,
    of_scene: Vec<(Variable, f64)>,
    /// By slot, with 0 for the medium.
    of_cells: Vec<(Variable, Vec<f64>)>,
}

impl OwnerReadings {
    pub fn of(around: Surroundings, program: &Program) -> OwnerReadings {
        let memo = Memo::default();
        let around = around.remembering(&memo);
        let mut readings = OwnerReadings { streams: around.streams(), of_scene: Vec::new(), of_cells: Vec::new() };
        for variable in program.held_variables() {
            match variable {
                _ if variable.is_of_scene() => readings.of_scene.push((variable.clone(), around.read(variable))),
                // The labels say that.
                Variable::Signal(Signal::Is(_)) => {}
                Variable::Signal(_) | Variable::Gathered(_) => {
                    readings.of_cells.push((variable.clone(), columns::by_slot(around, variable)));
                }
                _ => {}
            }
        }
        readings
    }
}

pub struct Sites<'a> {
    pub owners: &'a OwnerReadings,
    pub lattice: &'a PackedLattice,
    pub fields: &'a [Vec<f64>],
}

impl Sites<'_> {
    /// Fills in a variable's column for whole rows, from the `first` site of an array indexed `[z, y, x]`.
    pub fn read(&self, variable: &Variable, first: usize, column: &mut [f64]) {
        let OwnerReadings { streams, of_scene, of_cells } = self.owners;
        if let Some((_, value)) = of_scene.iter().find(|(read, _)| read == variable) {
            return column.fill(*value);
        }
        if let Some((_, by_slot)) = of_cells.iter().find(|(read, _)| read == variable) {
            return self.by_label(first, column, |label| by_slot[slot_of(label)]);
        }
        match *variable {
            Variable::Field(field) => column.copy_from_slice(&self.fields[field][first..][..column.len()]),
            Variable::IsMedium => self.by_label(first, column, |label| f64::from(label == MEDIUM)),
            Variable::Signal(Signal::Is(kind)) => {
                self.by_label(first, column, |label| f64::from(kind_number(label) == usize::from(kind) + 1));
            }
            Variable::Touches(owner) => self.touches(owner as usize, first, column),
            Variable::Position(axis) => self.position(axis, first, column),
            Variable::Chance(key) => {
                for (site, value) in (first..).zip(column) {
                    *value = streams.chance(Purpose::SiteFormula, site as u32, key);
                }
            }
            // The scope of a site has no other variables.
            _ => column.fill(f64::NAN),
        }
    }

    /// Each row's number, and its part of the column.
    fn rows<'c>(&self, first: usize, column: &'c mut [f64]) -> impl Iterator<Item = (usize, &'c mut [f64])> {
        let width = self.lattice.size()[0] as usize;
        (first / width..).zip(column.chunks_exact_mut(width))
    }

    fn by_label(&self, first: usize, column: &mut [f64], of_label: impl Fn(Label) -> f64) {
        for (row, values) in self.rows(first, column) {
            for (value, &label) in values.iter_mut().zip(&self.lattice.labels()[self.lattice.grid().row(row)]) {
                *value = of_label(label);
            }
        }
    }

    fn touches(&self, owner: usize, first: usize, column: &mut [f64]) {
        let grid = self.lattice.grid();
        let labels = self.lattice.labels();
        column.fill(0.0);
        for (row, values) in self.rows(first, column) {
            let sites = grid.row(row);
            for &offset in &grid.faces.offsets {
                let neighbours = &labels[beside(sites.start, offset)..];
                for ((value, &own), &other) in values.iter_mut().zip(&labels[sites.clone()]).zip(neighbours) {
                    *value = if (other != own) & (kind_number(other) == owner) { 1.0 } else { *value };
                }
            }
        }
    }

    fn position(&self, axis: usize, first: usize, column: &mut [f64]) {
        let height = self.lattice.size()[1] as usize;
        for (row, values) in self.rows(first, column) {
            let start = self.lattice.space().position([0, (row % height) as i32, (row / height) as i32]);
            match axis {
                0 => (0..).zip(values).for_each(|(x, value)| *value = start[0] + f64::from(x)),
                _ => values.fill(start[axis]),
            }
        }
    }
}
