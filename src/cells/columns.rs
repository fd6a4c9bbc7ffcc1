//! Evaluating formulas for many cells: a column of them at a time, and the columns on all threads.

use bevy_ecs::prelude::*;
use morula_base::random::Purpose;
use morula_scene::model::formula::{Formula, Variable};
use morula_scene::model::signal::Signal;
use morula_scene::model::{Column, Kind};

use super::Identity;
use super::gather::{self, Memo};
use super::signals::{Senses, Surroundings};
use crate::schedule::setup::Workers;

/// Enough that interpreting a formula costs nothing, and few enough that the cells stay in the cache.
pub const CELLS_A_COLUMN: usize = 256;

/// Why a cell has no value.
pub struct Fault {
    pub cell: u32,
    pub cause: String,
}

/// Fills in a variable's column.
pub fn reader<'a>(cells: &'a [Senses]) -> impl Fn(&Variable, &mut [f64]) + 'a {
    move |variable, column| {
        let Some(around) = cells.first().map(Senses::around) else { return };
        let mut fill = |read: &dyn Fn(&Senses) -> f64| {
            column.iter_mut().zip(cells).for_each(|(value, cell)| *value = read(cell));
        };
        match variable {
            _ if variable.is_of_scene() => column.fill(around.read(variable)),
            Variable::Signal(signal) => fill(&|cell| cell.read(*signal)),
            Variable::Chance(key) => fill(&|cell| around.streams().chance(Purpose::CellFormula, cell.cell.id(), *key)),
            Variable::Gathered(gathering) => gather::over_neighbours(cells, gathering, column),
            // The scope of a cell has no other variables.
            _ => column.fill(f64::NAN),
        }
    }
}

pub fn evaluate(formula: &Formula, cells: &[Senses]) -> Vec<f64> {
    formula.evaluate_rows(cells.len(), &reader(cells))
}

/// An output's column. `None` where a cell has no such value: no label, no parent, no limit.
pub fn output(column: &Column, cells: &[Senses]) -> Vec<Option<f64>> {
    let of_identity = |read: fn(&Identity) -> Option<f64>| cells.iter().map(|cell| read(&cell.cell.identity)).collect();
    match column {
        Column::Effective(parameter) => {
            let values = cells.iter().map(|cell| cell.read(Signal::Effective(*parameter)));
            values.map(|value| value.is_finite().then_some(value)).collect()
        }
        Column::Formula(formula) => evaluate(formula, cells).into_iter().map(Some).collect(),
        Column::Label => of_identity(|identity| identity.label.map(|label| label as f64)),
        Column::Track => of_identity(|identity| Some(identity.track.into())),
        Column::ParentTrack => {
            of_identity(|identity| (identity.parent_track != 0).then_some(identity.parent_track.into()))
        }
    }
}

/// Hands the cells to `examine` a column at a time, and gathers what it finds. Of the faults that it returns, the
/// first of the cell with the lowest id is reported, whatever the threads.
pub fn survey<T: Send>(
    around: Surroundings,
    workers: &Workers,
    cells: &[Entity],
    examine: impl Fn(Vec<Senses>, &mut Vec<T>) -> Vec<Fault> + Sync,
) -> Result<Vec<T>, String> {
    let memo = Memo::default();
    let around = around.remembering(&memo);
    let by_column = workers.threads().map(cells.chunks(CELLS_A_COLUMN), |column| {
        let mut found = Vec::new();
        let faults = examine(column.iter().map(|&cell| around.senses(cell)).collect(), &mut found);
        (found, faults)
    });
    match by_column.iter().flat_map(|(_, faults)| faults).min_by_key(|fault| fault.cell) {
        Some(Fault { cell, cause }) => Err(format!("cell {cell}: {cause}")),
        None => Ok(by_column.into_iter().flat_map(|(found, _)| found).collect()),
    }
}

/// The same, with the cells of each column sorted into their kinds.
pub fn survey_kinds<T: Send>(
    around: Surroundings,
    workers: &Workers,
    cells: &[Entity],
    examine: impl Fn(&Kind, &[Senses], &mut Vec<T>, &mut Vec<Fault>) + Sync,
) -> Result<Vec<T>, String> {
    survey(around, workers, cells, |mut cells, found| {
        if !cells.is_sorted_by_key(|senses| senses.cell.kind_index()) {
            cells.sort_by_cached_key(|senses| senses.cell.kind_index());
        }
        let mut faults = Vec::new();
        for alike in cells.chunk_by(|a, b| a.cell.kind_index() == b.cell.kind_index()) {
            examine(&around.model.kinds[alike[0].cell.kind_index()], alike, found, &mut faults);
        }
        faults
    })
}

/// Hands the cells to `visit` a column at a time, on this thread.
pub fn for_each(around: Surroundings, cells: &[Entity], mut visit: impl FnMut(&[Senses])) {
    let memo = Memo::default();
    let around = around.remembering(&memo);
    for column in cells.chunks(CELLS_A_COLUMN) {
        visit(&Vec::from_iter(column.iter().map(|&cell| around.senses(cell))));
    }
}

/// The same, for a value of each cell.
pub fn map<T>(around: Surroundings, cells: &[Entity], of_column: impl Fn(&[Senses]) -> Vec<T>) -> Vec<T> {
    let mut values = Vec::with_capacity(cells.len());
    for_each(around, cells, |cells| values.extend(of_column(cells)));
    values
}

/// A formula's value for each of these cells, on this thread.
pub fn evaluate_all(around: Surroundings, formula: &Formula, cells: &[Entity]) -> Vec<f64> {
    map(around, cells, |cells| evaluate(formula, cells))
}

/// An output's value for each of these cells; NaN where it has none.
pub fn output_all(around: Surroundings, column: &Column, cells: &[Entity]) -> Vec<f64> {
    map(around, cells, |cells| output(column, cells).into_iter().map(|value| value.unwrap_or(f64::NAN)).collect())
}

/// A variable's value in each slot's cell, and 0 where there is none.
pub fn by_slot(around: Surroundings, variable: &Variable) -> Vec<f64> {
    let mut by_slot = vec![0.0; around.lattice.packed.slots()];
    for_each(around, &around.lattice.cells(), |cells| {
        let mut column = vec![0.0; cells.len()];
        reader(cells)(variable, &mut column);
        for (cell, value) in cells.iter().zip(column) {
            by_slot[cell.cell.slot()] = value;
        }
    });
    by_slot
}
