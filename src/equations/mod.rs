//! The Equations stage. All that the equations read is read before any value is set, so the order of cells is
//! irrelevant.

mod rates;
pub mod sbml;
mod table;

use std::sync::Arc;

use bevy_app::App;
use bevy_ecs::prelude::*;
use morula_scene::model::parameter::Group;
use morula_scene::model::trigger::Target;
use morula_scene::model::{Kind, Model};

use self::table::Table;
use crate::cells::behaviours::{self, Custom};
use crate::cells::columns::{self, Fault};
use crate::cells::gather::Memo;
use crate::cells::signals::{Readings, Surroundings};
use crate::cells::value::Value;
use crate::cells::variables::Variables;
use crate::error::Result;
use crate::schedule::setup::{Setup, Workers};
use crate::schedule::{Stage, Step};

pub fn plugin(app: &mut App) {
    let is_needed = |setup: Res<Setup>| !setup.model.equations.is_empty() || cells_have_equations(&setup.model);
    app.add_systems(Step, Stage::Equations.runs(integrate_equations).run_if(is_needed));
}

fn cells_have_equations(model: &Model) -> bool {
    model.kinds.iter().any(|kind| !kind.equations.is_empty())
}

/// Some cells of one kind, after the step.
struct Outcome {
    kind: usize,
    cells: Vec<Entity>,
    /// A column for each of the equations' targets.
    values: Vec<f64>,
}

fn integrate_equations(readings: Readings, workers: Res<Workers>, mut commands: Commands) -> Result<()> {
    let memo = Memo::default();
    let around = readings.surroundings().remembering(&memo);
    let outcomes = step_cells(around, &workers).map_err(|cause| readings.now.clock.error(cause))?;
    let variables = step_variables(around).map_err(|cause| readings.now.clock.error(cause))?;
    let model = Arc::clone(&readings.now.setup.model);
    // A command, because the system reads all of every cell.
    commands.queue(Stage::Equations.command(move |world: &mut World| {
        for Outcome { kind, cells, values } in outcomes {
            write_cells(world, &model.kinds[kind], &cells, &values);
        }
        for (target, value) in model.equations.plan().targets.iter().zip(variables) {
            if let Target::Variable(index) = *target {
                world.resource_mut::<Variables>().0[index] = value;
            }
        }
    }));
    Ok(())
}

fn step_cells(around: Surroundings, workers: &Workers) -> Result<Vec<Outcome>, String> {
    let model = around.model;
    if !cells_have_equations(model) {
        return Ok(Vec::new());
    }
    columns::survey_kinds(around, workers, &around.lattice.cells(), |kind, cells, outcomes, faults| {
        if kind.equations.is_empty() {
            return;
        }
        let mut table = Table::read(&kind.equations, cells.len(), &columns::reader(cells));
        let failed = table.step(around.step, &model.names);
        faults.extend(failed.into_iter().map(|(row, cause)| Fault { cell: cells[row].cell.id(), cause }));
        outcomes.push(Outcome {
            kind: cells[0].cell.kind_index(),
            cells: cells.iter().map(|senses| senses.entity.id()).collect(),
            values: table.into_targets(),
        });
    })
}

fn step_variables(around: Surroundings) -> Result<Vec<f64>, String> {
    let mut table = Table::read(&around.model.equations, 1, &|variable, column| column.fill(around.read(variable)));
    match table.step(around.step, &around.model.names).into_iter().next() {
        Some((_, cause)) => Err(cause),
        None => Ok(table.into_targets()),
    }
}

/// A ruled parameter's effective value waits for its rule.
fn write_cells(world: &mut World, kind: &Kind, cells: &[Entity], values: &[f64]) {
    let parameters = kind.equations.plan().targets.iter().filter_map(|target| target.parameter());
    let parameters: Vec<_> = parameters.map(|parameter| (parameter, kind.is_ruled(parameter))).collect();
    let are_all_custom = parameters.iter().all(|(parameter, _)| parameter.group == Group::Custom);
    for (row, &cell) in cells.iter().enumerate() {
        // A host's command may have come between.
        let Ok(mut cell) = world.get_entity_mut(cell) else { continue };
        let bases = parameters.iter().zip(values[row..].iter().step_by(cells.len()));
        // The usual case, in which one look at the cell does for all.
        if are_all_custom && let Some(mut custom) = cell.get_mut::<Custom>() {
            let keyed = bases.clone().map(|(&(parameter, is_ruled), &base)| (parameter.key, base, !is_ruled));
            if custom.0.set_bases(keyed).is_some() {
                continue;
            }
        }
        for (&(parameter, is_ruled), &base) in bases {
            let ruled = behaviours::read(cell.as_readonly(), parameter).filter(|_| is_ruled);
            behaviours::write(&mut cell, parameter, Value { base, effective: ruled.map_or(base, |old| old.effective) });
        }
    }
}
