//! The Rules stage. All signals are read before any value is set, and rules read base values, so order is irrelevant.

use bevy_app::App;
use bevy_ecs::prelude::*;
use morula_scene::model::Model;
use morula_scene::model::formula::Variable;
use morula_scene::model::parameter::Parameter;
use morula_scene::model::rule::Rule;
use morula_scene::model::signal::Signal;

use super::behaviours;
use super::columns::{self, Fault};
use super::signals::{Readings, Senses, Surroundings};
use super::value::Value;
use crate::error::Result;
use crate::schedule::setup::{Setup, Workers};
use crate::schedule::{Stage, Step, failure};

#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct ApplyRules;

pub fn plugin(app: &mut App) {
    let is_needed = |setup: Res<Setup>| has_rules(&setup.model);
    app.add_systems(Step, Stage::Rules.runs(apply_rules).in_set(ApplyRules).run_if(is_needed));
}

pub fn has_rules(model: &Model) -> bool {
    model.kinds.iter().any(|kind| !kind.rules.is_empty())
}

fn apply_rules(readings: Readings, workers: Res<Workers>, mut commands: Commands) -> Result<()> {
    let around = readings.surroundings();
    let changes =
        evaluate(around, &workers, &around.lattice.cells()).map_err(|cause| readings.now.clock.error(cause))?;
    if !changes.is_empty() {
        // A command, because a rule gives a cell the behaviour if it lacks it.
        commands.queue(Stage::Rules.command(|world: &mut World| write(world, changes)));
    }
    Ok(())
}

/// The same for some cells only, at once.
pub fn apply_to(world: &mut World, cells: &[Entity]) -> Result<()> {
    let around = Surroundings::of(world);
    if has_rules(around.model) {
        let changes = evaluate(around, world.resource(), cells).map_err(|cause| failure(world, cause))?;
        write(world, changes);
    }
    Ok(())
}

struct Change {
    cell: Entity,
    parameter: Parameter,
    value: Value,
}

fn write(world: &mut World, changes: Vec<Change>) {
    for Change { cell, parameter, value } in changes {
        behaviours::write(&mut world.entity_mut(cell), parameter, value);
    }
}

fn evaluate(around: Surroundings, workers: &Workers, cells: &[Entity]) -> Result<Vec<Change>, String> {
    columns::survey_kinds(around, workers, cells, |kind, cells, changes, faults| {
        for rule in &kind.rules {
            evaluate_rule(rule, cells, around.model, changes, faults);
        }
    })
}

fn evaluate_rule(rule: &Rule, cells: &[Senses], model: &Model, changes: &mut Vec<Change>, faults: &mut Vec<Fault>) {
    let parameter = rule.parameter;
    let values: Vec<Value> = cells.iter().map(|senses| behaviours::read_or_default(senses.entity, parameter)).collect();
    let bases: Vec<f64> = values.iter().map(Value::base).collect();
    let read = |variable: &Variable, column: &mut [f64]| {
        if *variable == Variable::Signal(Signal::Base(parameter)) {
            column.copy_from_slice(&bases);
        } else {
            columns::reader(cells)(variable, column);
        }
    };
    for ((senses, value), effective) in cells.iter().zip(values).zip(rule.effective(&bases, &read)) {
        if effective == value.effective {
            continue;
        }
        match parameter.check(effective, &model.names) {
            Ok(effective) => {
                changes.push(Change { cell: senses.entity.id(), parameter, value: Value { effective, ..value } });
            }
            Err(cause) => {
                let rule = format!("kinds.{}.rules.{}", senses.cell.kind(), rule.written_at);
                faults.push(Fault {
                    cell: senses.cell.id(),
                    cause: format!("the rule {rule} leaves the range: {cause}"),
                });
            }
        }
    }
}
