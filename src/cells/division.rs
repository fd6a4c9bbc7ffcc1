//! The Division stage. The order is cut, halve, fate, draws, `at_division`.

use std::collections::BTreeSet;

use bevy_app::App;
use bevy_ecs::prelude::*;
use morula_base::random::{Lottery, Purpose, weighted};
use morula_scene::model::formula::Variable;
use morula_scene::model::parameter::{Group, pair_of};
use morula_scene::model::trigger::{Assignment, Target};
use morula_scene::model::{Cut, KindIndex, Model};
use rand::RngExt;

use super::events::{CellEvent, EventKind};
use super::{assign, behaviours, cut, lifecycle, population, triggers};
use crate::cells::behaviours::{Division, Fates, Growth, Perimeter, Volume};
use crate::cells::parameter_set::ParameterSet;
use crate::cells::sample::{Draws, Pending};
use crate::cells::{self, Cell, Identity, Roster};
use crate::compartments::contents::Contents;
use crate::error::Result;
use crate::pixels::Lattice;
use crate::schedule::setup;
use crate::schedule::{Stage, Step, ThisStep, failure};

pub fn plugin(app: &mut App) {
    // A cell that has just changed kind is judged by its drawn and ruled values, not by its kind's bare ones.
    let systems = (Stage::Division.runs(super::sample::sample_pending), Stage::Division.runs(divide_those_due));
    let is_needed =
        |cells: Query<(), With<Division>>, ordered: Res<Ordered>| !cells.is_empty() || !ordered.0.is_empty();
    app.add_systems(Step, systems.chain().run_if(is_needed));
}

/// The ids of the cells that a trigger has told to divide in this step.
#[derive(Resource, Default)]
pub struct Ordered(pub BTreeSet<u32>);

fn divide_those_due(
    now: ThisStep,
    lattice: Res<Lattice>,
    roster: Res<Roster>,
    cells: Query<(Entity, &Cell, &Division)>,
    mut ordered: ResMut<Ordered>,
    mut commands: Commands,
) {
    let mut lottery = Lottery::new(now.streams(), Purpose::Division, roster.living.len());
    let mut due = Vec::new();
    for (entity, cell, division) in &cells {
        let rate = division.rate.effective;
        let is_ready = f64::from(cell.volume(&lattice)) >= division.min_volume.effective.max(2.0)
            && f64::from(cell.age(now.clock.step)) >= division.min_age.effective;
        if is_ready && rate > 0.0 && (rate.is_infinite() || lottery.happens(cell.id(), rate).is_some()) {
            due.push((cell.id(), entity));
        }
    }
    due.extend(std::mem::take(&mut ordered.0).into_iter().filter_map(|id| Some((id, *roster.living.get(&id)?))));
    if due.is_empty() {
        return;
    }
    due.sort_unstable();
    due.dedup();
    let divide_all = move |world: &mut World| {
        due.retain(|&(_, mother)| cells::cell(world, mother).volume(world.resource()) >= 2);
        due.into_iter().try_for_each(|(_, mother)| divide(world, mother).map(drop))
    };
    commands.queue(Stage::Division.command(divide_all));
}

/// The kinds of the half that keeps the mother's id, and of the other.
fn draw_fate(world: &World, mother: Entity) -> Result<[KindIndex; 2]> {
    let model = setup::model(world);
    let Identity { id, kind, .. } = cells::cell(world, mother).identity;
    let Some(fates) = world.get::<Fates>(mother) else { return Ok([kind; 2]) };
    let blame = |cause: &str| failure(world, format!("cell {id}: {cause}"));
    if !fates.0.effective().all(|(pair, _)| Group::Fates.key(pair).fits(&model.names)) {
        return Err(blame("its `Fates` are another scene's"));
    }
    let chances = model.fate_mode.chances(kind, fates.0.effective(), &model.names).map_err(|cause| blame(&cause))?;
    let mut stream = setup::streams(world).open(Purpose::Fate, id, 0);
    let [a, b] = weighted(&chances, &mut stream).map_or([kind; 2], pair_of);
    Ok(if a != kind && (b == kind || stream.random()) { [b, a] } else { [a, b] })
}

/// Divides a cell of two or more sites, and returns the new cell's id.
pub fn divide(world: &mut World, mother: Entity) -> Result<u32> {
    // All that can fail comes before anything changes.
    let kinds = draw_fate(world, mother)?;
    let former = cells::cell(world, mother).identity;
    let model = setup::model(world);
    let assignments = &model.kinds[usize::from(former.kind)].at_division;
    let assigned = [values_of_half(world, mother, assignments, 0)?, values_of_half(world, mother, assignments, 1)?];
    let newborn = cells::newborn(world, former.kind)?;
    let before = CellEvent::of(world, mother, EventKind::Division);

    let track = world.resource_mut::<Roster>().next_track();
    let renewed =
        Identity { born: newborn.born, generation: former.generation + 1, track, parent_track: former.track, ..former };
    renew(&mut world.entity_mut(mother), renewed, &model);
    let parameters = ParameterSet::of_cell(world.entity(mother), &model.names);
    let identity = Identity { id: newborn.id, parent: former.id, track: newborn.track, ..renewed };
    let daughter = cells::spawn(world, identity, &parameters);

    let share = give_half(world, mother, daughter, model.kinds[usize::from(former.kind)].cut);
    let mut kept = Contents::of(world, mother);
    kept.split_off(share).give_to(world, daughter);
    kept.give_to(world, mother);

    for ((entity, kind), values) in [mother, daughter].into_iter().zip(kinds).zip(assigned) {
        if kind == former.kind {
            let id = cells::cell(world, entity).id();
            world.resource_mut::<Pending>().add(id, Draws::Redrawn);
        } else {
            population::recast(world, entity, kind);
        }
        for (assignment, value) in assignments.iter().zip(values) {
            // A half of another kind is not given the behaviours of its mother's.
            let has_it = |parameter| behaviours::read(world.entity(entity), parameter).is_some();
            if kind == former.kind || matches!(assignment.target, Target::Parameter(parameter) if has_it(parameter)) {
                assign::draw_first(world, entity);
                assign::set(world, entity, assignment.target, value);
            }
        }
    }
    let [kind, other_kind] = [mother, daughter].map(|entity| cells::cell(world, entity).shared_kind_name());
    let former_kind = Some(before.kind.clone());
    CellEvent { kind, other: Some(newborn.id), other_kind: Some(other_kind), former_kind, ..before }.announce(world);
    Ok(newborn.id)
}

/// What `at_division` gives to one half. Its formulas read the whole mother, but each half has its own draws.
fn values_of_half(world: &World, mother: Entity, assignments: &[Assignment], half: u8) -> Result<Vec<f64>> {
    if assignments.is_empty() {
        return Ok(Vec::new());
    }
    let id = if half == 0 { cells::cell(world, mother).id() } else { world.resource::<Roster>().last_id + 1 };
    assign::evaluate(world, mother, assignments, |variable| match *variable {
        Variable::Half => Some(half.into()),
        Variable::Chance(key) => Some(setup::streams(world).chance(Purpose::CellFormula, id, key)),
        _ => None,
    })
}

/// Cuts the mother, and gives one half of her sites to the daughter. Returns that half's share.
fn give_half(world: &mut World, mother: Entity, daughter: Entity, cut: Cut) -> f64 {
    let mut stream = setup::streams(world).open(Purpose::Cut, cells::cell(world, mother).id(), 0);
    let [from, to] = [mother, daughter].map(|entity| cells::cell(world, entity).slot());
    let lattice = world.resource_mut::<Lattice>().into_inner();
    let half = cut::half(lattice, from, cut, &mut stream);
    let velocity = lattice.velocity(from);
    let packed = &mut lattice.packed;
    let share = half.len() as f64 / packed.volume(from);
    let centre = packed.centre(from);
    for site in half {
        packed.paint(packed.grid().point(site), to, true);
    }
    packed.continue_track(to, centre);
    packed.settle();
    lattice.set_velocity(from, velocity);
    lattice.set_velocity(to, velocity);
    share
}

/// Gives the mother her new identity and, if she grows, half her target. The daughter is then a copy of her.
fn renew(mother: &mut EntityWorldMut, identity: Identity, model: &Model) {
    if let Some(mut cell) = mother.get_mut::<Cell>() {
        cell.identity = identity;
    }
    triggers::rearm_all(mother);
    if let Some(mut volume) = mother.get::<Volume>().filter(|_| mother.contains::<Growth>()).cloned() {
        let half = volume.target.base / 2.0;
        lifecycle::resize(model, identity.kind.into(), half, &mut volume, mother.get_mut::<Perimeter>().as_deref_mut());
        mother.insert(volume);
    }
}
