//! The Rules stage. All signals are read before any value is set, and rules read base values, so order is irrelevant.

use bevy_app::App;
use bevy_ecs::prelude::*;
use morula_scene::model::Model;
use morula_scene::model::chemistry::{Process, Rate};
use morula_scene::model::parameter::{Parameter, Range};
use morula_scene::model::signal::Signal;

use super::signals::{Senses, Surroundings};
use crate::cells::behaviours;
use crate::cells::value::Value;
use crate::compartments::{self, FormulaRates, contents};
use crate::error::Result;
use crate::pixels::Lattice;
use crate::schedule::failure;
use crate::schedule::setup::Setup;
use crate::schedule::setup::Workers;
use crate::schedule::{Stage, Step};

const CELLS_A_TASK: usize = 256;

/// A cell's id, by which the first fault is found whatever the threads, and the cause.
type Fault = (u32, String);

fn has_formula_rates(model: &Model) -> bool {
    model.chemistry.processes.iter().any(|process| matches!(process.rate, Rate::Formula(_)))
}

pub fn plugin(app: &mut App) {
    app.add_systems(Step, Stage::Rules.runs(apply_to_all).run_if(are_any));
}

fn are_any(setup: Res<Setup>) -> bool {
    let model = &setup.model;
    has_formula_rates(model) || model.kinds.iter().any(|kind| !kind.rules.is_empty())
}

pub fn apply_to_all(world: &mut World) -> Result<()> {
    let model = &world.resource::<Setup>().model;
    let lattice = world.resource::<Lattice>();
    let cells: Vec<Entity> = lattice.packed.occupied().map(|slot| lattice.entities[slot]).collect();
    if has_formula_rates(model) {
        let rates = model
            .chemistry
            .processes
            .iter()
            .map(|process| formula_rates(world, process, &cells))
            .collect::<Result<_>>()?;
        world.resource_mut::<FormulaRates>().0 = rates;
    }
    apply(world, &cells)
}

/// Reads the cells in parallel, and gathers what `read` finds.
fn survey<T: Send>(
    world: &World,
    cells: &[Entity],
    read: impl Fn(&Senses, &mut Vec<T>) -> Result<(), String> + Sync,
) -> Result<Vec<T>> {
    let around = Surroundings::of(world);
    let parts = world.resource::<Workers>().threads().map(cells.chunks(CELLS_A_TASK), |cells| {
        let (mut found, mut faults) = (Vec::new(), Vec::<Fault>::new());
        for senses in cells.iter().map(|&cell| around.senses(cell)) {
            faults.extend(read(&senses, &mut found).err().map(|cause| (senses.cell.id(), cause)));
        }
        (found, faults.into_iter().min())
    });
    match parts.iter().filter_map(|part| part.1.as_ref()).min() {
        Some((id, cause)) => Err(failure(world, format!("cell {id}: {cause}"))),
        None => Ok(parts.into_iter().flat_map(|part| part.0).collect()),
    }
}

pub fn apply(world: &mut World, cells: &[Entity]) -> Result<()> {
    let model = &world.resource::<Setup>().model;
    if model.kinds.iter().all(|kind| kind.rules.is_empty()) {
        return Ok(());
    }
    let changes: Vec<(Entity, Parameter, Value)> = survey(world, cells, |senses, changes| {
        for rule in &model.kinds[senses.cell.kind_index()].rules {
            let now = behaviours::read_or_default(senses.entity, rule.parameter);
            let effective =
                rule.effective(
                    |signal| if signal == Signal::Base(rule.parameter) { now.base } else { senses.read(signal) },
                );

            if effective != now.effective {
                let blame = |cause| {
                    format!("the rule kinds.{}.rules.{} leaves the range: {cause}", senses.cell.kind(), rule.written_at)
                };
                let effective = rule.parameter.check(effective, &model.names).map_err(blame)?;
                changes.push((senses.entity.id(), rule.parameter, Value { effective, ..now }));
            }
        }
        Ok(())
    })?;
    changes
        .into_iter()
        .for_each(|(cell, parameter, value)| behaviours::write(&mut world.entity_mut(cell), parameter, value));
    Ok(())
}

/// A process's rate for each slot, if it is a formula.
fn formula_rates(world: &World, process: &Process, cells: &[Entity]) -> Result<Vec<f64>> {
    let Rate::Formula(formula) = &process.rate else { return Ok(Vec::new()) };
    let around = Surroundings::of(world);
    let checked = |rate: f64| {
        Range::NOT_NEGATIVE.check(&formula.text, rate).map_err(|cause| format!("in {}, {cause}", process.title))
    };
    if !formula.needs_a_cell() {
        let rate = checked(formula.evaluate(|signal| around.read(signal))).map_err(|cause| failure(world, cause))?;
        return Ok(vec![rate; around.lattice.packed.slots()]);
    }
    let runs_in =
        |entity: Entity| process.places.iter().flatten().any(|place| place == compartments::name_of(world, entity));
    let found = survey(world, cells, |senses, found| {
        let cell = senses.entity.id();
        if runs_in(cell) || contents::layout(world, cell).iter().any(|part| runs_in(part.entity)) {
            found.push((senses.cell.slot(), checked(formula.evaluate(|signal| senses.read(signal)))?));
        }
        Ok(())
    })?;
    let mut rates = vec![0.0; around.lattice.packed.slots()];
    found.into_iter().for_each(|(slot, rate)| rates[slot] = rate);
    Ok(rates)
}
