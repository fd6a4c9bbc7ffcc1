//! Sums and means of a formula over a cell's neighbours, and over all cells.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use bevy_ecs::prelude::*;
use morula_potts::lattice::label::{MEDIUM, slot_of};
use morula_scene::model::formula::{Formula, Gather, Gathering, Variable};
use morula_scene::model::signal::Signal;
use smallvec::SmallVec;

use super::signals::{Senses, Surroundings};
use super::{behaviours, columns};

/// What takes a pass over all cells or sites, kept for as long as nothing changes.
#[derive(Default)]
pub struct Memo(Mutex<Vec<(Variable, Arc<OnceLock<Arc<[f64]>>>)>>);

impl Memo {
    pub fn recall(&self, variable: &Variable, compute: impl FnOnce() -> Vec<f64>) -> Arc<[f64]> {
        let mut entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let place = entries.iter().position(|entry| entry.0 == *variable).unwrap_or_else(|| {
            entries.push((variable.clone(), Arc::default()));
            entries.len() - 1
        });
        let entry = Arc::clone(&entries[place].1);
        // Computing one may need another.
        drop(entries);
        Arc::clone(entry.get_or_init(|| compute().into()))
    }
}

/// In the order of their ids, so that a sum rounds alike in every run.
pub fn over_all_cells(around: Surroundings, gathering: &Gathering) -> f64 {
    let mut cells: Vec<Entity> = around.roster.living.values().copied().collect();
    if let Some(among) = &gathering.among {
        let holds = columns::evaluate_all(around, among, &cells);
        if holds.iter().any(|value| value.is_nan()) {
            return f64::NAN;
        }
        cells = cells.into_iter().zip(holds).filter(|&(_, holds)| holds != 0.0).map(|(cell, _)| cell).collect();
    }
    gathering.how.combine(columns::evaluate_all(around, &gathering.of, &cells).into_iter().map(|value| (value, 1.0)))
}

/// Fills in a column of cells. Each takes its neighbours in an order that follows from the state alone.
pub fn over_neighbours(cells: &[Senses], gathering: &Arc<Gathering>, column: &mut [f64]) {
    let Some(around) = cells.first().map(Senses::around) else { return };
    let entities = &around.lattice.entities;
    let is_nested = gathering.of.reads_any(&|variable| matches!(variable, Variable::Gathered(_)));
    let is_few = cells.len() * 8 < around.roster.living.len().min(columns::CELLS_A_COLUMN);
    if is_few && !is_nested {
        for (value, cell) in column.iter_mut().zip(cells) {
            let (neighbours, pairs): (Vec<_>, Vec<_>) =
                contacts(cell, gathering.how).into_iter().map(|(slot, pairs)| (entities[slot], pairs)).unzip();
            *value = gathering.how.combine(in_neighbours(around, &gathering.of, &neighbours).into_iter().zip(pairs));
        }
        return;
    }
    let by_slot = around.recall(&Variable::Gathered(Arc::clone(gathering)), |around| {
        let packed = &around.lattice.packed;
        let mut by_slot = vec![0.0; packed.slots()];
        for (slot, value) in packed.occupied().zip(in_neighbours(around, &gathering.of, &around.lattice.cells())) {
            by_slot[slot] = value;
        }
        by_slot
    });
    for (value, cell) in column.iter_mut().zip(cells) {
        *value =
            gathering.how.combine(contacts(cell, gathering.how).iter().map(|&(slot, pairs)| (by_slot[slot], pairs)));
    }
}

/// The slots of the touching cells, each with its shared pairs if they matter.
fn contacts(cell: &Senses, how: Gather) -> SmallVec<[(usize, f64); 16]> {
    if how.is_by_contact() {
        let cells = cell.touching_outside().filter(|&(label, _)| label != MEDIUM);
        return cells.map(|(label, pairs)| (slot_of(label), pairs as f64)).collect();
    }
    cell.neighbouring_cells().iter().map(|&label| (slot_of(label), 1.0)).collect()
}

/// A formula's value in cells as their neighbours see them: a parameter that one lacks is 0, not its default.
fn in_neighbours(around: Surroundings, formula: &Formula, cells: &[Entity]) -> Vec<f64> {
    columns::map(around, cells, |cells| {
        formula.evaluate_rows(cells.len(), &|variable, column| {
            columns::reader(cells)(variable, column);
            if let Variable::Signal(Signal::Base(parameter) | Signal::Effective(parameter)) = *variable
                && parameter.default() != 0.0
            {
                let lacking =
                    column.iter_mut().zip(cells).filter(|(_, cell)| behaviours::read(cell.entity, parameter).is_none());
                lacking.for_each(|(value, _)| *value = 0.0);
            }
        })
    })
}
