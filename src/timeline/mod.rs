//! The Timeline stage.

mod assign;
pub mod settings;
pub mod watches;

use bevy_app::App;
use bevy_ecs::prelude::*;
use morula_base::random::{Purpose, weighted};
use morula_scene::model::timeline::{Agenda, Choice};
use morula_scene::model::{Action, KindIndex, Selection};

use crate::cells::events::EventKind;
use crate::cells::population;
use crate::cells::signals::Surroundings;
use crate::cells::{self, columns};
use crate::compartments::edit;
use crate::error::{Error, Result};
use crate::schedule::setup::{self, Setup};
use crate::schedule::{Clock, Stage, Step, failure};

pub fn plugin(app: &mut App) {
    let has_timeline = |setup: Res<Setup>| !setup.model.timeline.is_empty();
    app.add_systems(Step, Stage::Timeline.runs(act).run_if(has_timeline));
}

/// What is due when.
#[derive(Resource, Default)]
struct Turns(Agenda);

pub fn act(world: &mut World) -> Result<()> {
    let step = world.resource::<Clock>().step;
    let model = setup::model(world);
    let mut due = world.get_resource_or_init::<Turns>().0.due(&model.timeline, step);
    due.extend(watches::due(world)?);
    due.sort_unstable();
    let entries = model.timeline.shared();
    // A `Set` edits the model in place only if nothing else holds it.
    drop(model);
    for (turn, action) in (1..).zip(due.into_iter().flat_map(|entry| &entries[entry].actions)) {
        perform(world, action, turn).map_err(|error| match error {
            Error::Input(cause) if step > 0 => Error::Run { step, cause: format!("the timeline failed\n{cause}") },
            other => other,
        })?;
    }
    Ok(())
}

fn perform(world: &mut World, action: &Action, turn: u64) -> Result<()> {
    let selection = |chosen: &Choice| chosen.selection(&setup::model(world).names).map_err(Error::Input);
    match action {
        Action::Set(setting) => {
            // Cells that have yet to draw would otherwise draw over what is set.
            crate::cells::sample::sample_pending(world)?;
            settings::set(world, std::slice::from_ref(setting))?;
        }
        Action::Relabel { chosen, to } => _ = relabel(world, &selection(chosen)?, to, turn)?,
        Action::Remove { chosen } => remove(world, &selection(chosen)?)?,
        Action::Place { cells } => _ = population::place(world, cells)?,
        Action::Dose { into, species, amount } => edit::dose(world, into, *species, *amount),
        Action::Assign(values) => assign::assign(world, values)?,
    }
    Ok(())
}

/// The chosen cells, by id.
pub fn select(world: &World, chosen: &Selection) -> Result<Vec<Entity>> {
    let around = Surroundings::of(world);
    let is_of_kind = |&cell: &Entity| chosen.kind.is_none_or(|kind| kind == around.cell(cell).identity.kind);
    let of_kind: Vec<Entity> = around.roster.living.values().copied().filter(is_of_kind).collect();
    let Some(when) = &chosen.when else { return Ok(of_kind) };
    let mut selected = Vec::new();
    for (&cell, value) in of_kind.iter().zip(columns::evaluate_all(around, when, &of_kind)) {
        if value.is_nan() {
            let id = around.cell(cell).id();
            return Err(failure(world, format!("for cell {id}, the condition `{}` is not a number", when.text)));
        }
        if value != 0.0 {
            selected.push(cell);
        }
    }
    Ok(selected)
}

/// `turn` tells apart the relabellings of one step. Returns how many cells were chosen.
pub fn relabel(world: &mut World, chosen: &Selection, to: &[(KindIndex, f64)], turn: u64) -> Result<usize> {
    let selected = select(world, chosen)?;
    let streams = setup::streams(world);
    for &entity in &selected {
        let kind = weighted(to, &mut streams.open(Purpose::Relabel, cells::cell(world, entity).id(), turn));
        if let Some(kind) = kind {
            population::change_kind(world, entity, kind);
        }
    }
    Ok(selected.len())
}

fn remove(world: &mut World, chosen: &Selection) -> Result<()> {
    for entity in select(world, chosen)? {
        // A part may have gone with its leader.
        if cells::is_living(world, entity) {
            population::remove(world, entity, EventKind::Removed);
        }
    }
    Ok(())
}
