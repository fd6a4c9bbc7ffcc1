//! Evaluating formulas for many cells: a column of them at a time, and the columns on all threads.

use bevy_ecs::prelude::*;
use morula_scene::model::formula::{Formula, Variable};

use super::signals::{Senses, Surroundings};
use crate::schedule::setup::Workers;

/// Enough that walking a formula's tree costs nothing, and few enough that the cells stay in the cache.
const CELLS_A_COLUMN: usize = 256;

/// Why a cell has no value.
pub struct Fault {
    pub cell: u32,
    pub cause: String,
}

/// Fills in a variable's column.
pub fn reader<'a>(cells: &'a [Senses]) -> impl Fn(Variable, &mut [f64]) + 'a {
    move |variable, column| {
        for (value, cell) in column.iter_mut().zip(cells) {
            *value = cell.read(variable);
        }
    }
}

pub fn evaluate(formula: &Formula, cells: &[Senses]) -> Vec<f64> {
    formula.evaluate_rows(cells.len(), &reader(cells))
}

/// Hands the cells to `examine` a column at a time, and gathers what it finds. Of the faults that it returns, the
/// first of the cell with the lowest id is reported, whatever the threads.
pub fn survey<'w, T: Send>(
    around: Surroundings<'w>,
    workers: &Workers,
    cells: &[Entity],
    examine: impl Fn(Vec<Senses<'w>>, &mut Vec<T>) -> Vec<Fault> + Sync,
) -> Result<Vec<T>, String> {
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

/// A formula's value for each of these cells, on this thread.
pub fn evaluate_all(around: Surroundings, formula: &Formula, cells: &[Entity]) -> Vec<f64> {
    let of_column =
        |column: &[Entity]| evaluate(formula, &Vec::from_iter(column.iter().map(|&cell| around.senses(cell))));
    cells.chunks(CELLS_A_COLUMN).flat_map(of_column).collect()
}
