//! The Division stage. The order is cut, halve, fate, draws, `at_division`.

use std::collections::BTreeSet;

use bevy_app::App;
use bevy_ecs::prelude::*;
use morula_base::random::{Lottery, Purpose, weighted};
use morula_scene::model::formula::Variable;
use morula_scene::model::parameter::{Group, pair_of};
use morula_scene::model::trigger::Target;
use morula_scene::model::{KindIndex, Model};
use rand::RngExt;

use super::clusters::{self, PartOf};
use super::cut::Cutting;
use super::events::{CellEvent, EventKind};
use super::{assign, behaviours, cut, lifecycle, population, triggers};
use crate::cells::behaviours::{Division, Fates, Growth, Perimeter, Volume};
use crate::cells::parameter_set::ParameterSet;
use crate::cells::sample::{Draws, Pending};
use crate::cells::{self, Cell, Identity, Roster};
use crate::compartments::contents::Contents;
use crate::error::Result;
use crate::pixels::Lattice;
use crate::schedule::setup::{self, Setup};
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
        due.retain(|&(_, mother)| check_can_divide(world, mother).is_ok());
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

/// Says why a cell cannot divide now, if it cannot.
pub fn check_can_divide(world: &World, mother: Entity) -> Result<(), &'static str> {
    let is_large_enough = |part: Entity| cells::cell(world, part).volume(world.resource()) >= 2;
    if clusters::leader_of(world, mother) != mother {
        Err("is a part of a cluster, so it divides only with its leader")
    } else if !is_large_enough(mother) {
        Err("has one site, so it cannot divide")
    } else if !clusters::other_parts(world, mother).into_iter().all(is_large_enough) {
        Err("has a part of one site, so it cannot divide")
    } else {
        Ok(())
    }
}

/// Divides a cell that can, and the other parts of its cluster. Returns the id of its new half.
pub fn divide(world: &mut World, leader: Entity) -> Result<u32> {
    // All that can fail comes before anything changes.
    let mothers = clusters::all_parts(world, leader);
    let roster = world.resource::<Roster>();
    roster.check_room(mothers.len() as u32).map_err(|cause| failure(world, cause))?;
    let first_id = roster.last_id + 1;
    let plans = mothers.iter().zip(first_id..).map(|(&mother, id)| Plan::of(world, mother, id));
    let plans = plans.collect::<Result<Vec<Plan>>>()?;

    let model = setup::model(world);
    let mut cutting = Cutting::new(model.kinds[cells::cell(world, leader).kind_index()].cut);
    let daughters =
        mothers.iter().map(|&mother| split(world, mother, &mut cutting)).collect::<Result<Vec<Entity>>>()?;
    for &part in &daughters[1..] {
        world.entity_mut(part).insert(PartOf(daughters[0]));
    }
    for (plan, daughter) in plans.into_iter().zip(daughters) {
        plan.carry_out(world, daughter);
    }
    Ok(first_id)
}

/// What becomes of the two halves of one cell. It is settled while she is whole.
struct Plan {
    before: CellEvent,
    kinds: [KindIndex; 2],
    assigned: [Vec<f64>; 2],
}

impl Plan {
    fn of(world: &World, mother: Entity, new_id: u32) -> Result<Plan> {
        let ids = [cells::cell(world, mother).id(), new_id];
        Ok(Plan {
            before: CellEvent::of(world, mother, EventKind::Division),
            kinds: draw_fate(world, mother)?,
            assigned: [values_of_half(world, mother, 0, ids[0])?, values_of_half(world, mother, 1, ids[1])?],
        })
    }

    fn carry_out(self, world: &mut World, daughter: Entity) {
        let model = setup::model(world);
        let halves = [self.before.entity, daughter];
        let former = cells::cell(world, daughter).identity.kind;
        for ((entity, kind), values) in halves.into_iter().zip(self.kinds).zip(self.assigned) {
            if kind == former {
                let id = cells::cell(world, entity).id();
                world.resource_mut::<Pending>().add(id, Draws::Redrawn);
            } else {
                population::recast(world, entity, kind);
            }
            for (assignment, value) in model.kinds[usize::from(former)].at_division.iter().zip(values) {
                // A half of another kind is not given the behaviours of its mother's.
                let has_it = |parameter| behaviours::read(world.entity(entity), parameter).is_some();
                if kind == former || matches!(assignment.target, Target::Parameter(parameter) if has_it(parameter)) {
                    assign::draw_first(world, entity);
                    assign::set(world, entity, assignment.target, value);
                }
            }
        }
        let [kind, other_kind] = halves.map(|entity| cells::cell(world, entity).shared_kind_name());
        let other = Some(cells::cell(world, daughter).id());
        let former_kind = Some(self.before.kind.clone());
        CellEvent { kind, other, other_kind: Some(other_kind), former_kind, ..self.before }.announce(world);
    }
}

/// Makes two cells of one, with her kind and parameters, and returns the new one.
fn split(world: &mut World, mother: Entity, cutting: &mut Cutting) -> Result<Entity> {
    let model = setup::model(world);
    let former = cells::cell(world, mother).identity;
    let newborn = cells::newborn(world, former.kind)?;
    let track = world.resource_mut::<Roster>().next_track();
    let renewed =
        Identity { born: newborn.born, generation: former.generation + 1, track, parent_track: former.track, ..former };
    renew(&mut world.entity_mut(mother), renewed, &model);
    let parameters = ParameterSet::of_cell(world.entity(mother), &model.names);
    let identity = Identity { id: newborn.id, parent: former.id, track: newborn.track, ..renewed };
    let daughter = cells::spawn(world, identity, &parameters);

    let share = give_half(world, mother, daughter, cutting);
    let mut kept = Contents::of(world, mother);
    kept.split_off(share).give_to(world, daughter);
    kept.give_to(world, mother);
    Ok(daughter)
}

/// What `at_division` gives to one half. Its formulas read the whole mother, but each half has its own draws.
fn values_of_half(world: &World, mother: Entity, half: u8, id: u32) -> Result<Vec<f64>> {
    let assignments = &world.resource::<Setup>().model.kinds[cells::cell(world, mother).kind_index()].at_division;
    if assignments.is_empty() {
        return Ok(Vec::new());
    }
    assign::evaluate(world, mother, assignments, |variable| match *variable {
        Variable::Half => Some(half.into()),
        Variable::Chance(key) => Some(setup::streams(world).chance(Purpose::CellFormula, id, key)),
        _ => None,
    })
}

/// Cuts the mother, and gives one half of her sites to the daughter. Returns that half's share.
fn give_half(world: &mut World, mother: Entity, daughter: Entity, cutting: &mut Cutting) -> f64 {
    let mut stream = setup::streams(world).open(Purpose::Cut, cells::cell(world, mother).id(), 0);
    let [from, to] = [mother, daughter].map(|entity| cells::cell(world, entity).slot());
    let lattice = world.resource_mut::<Lattice>().into_inner();
    let half = cut::half(lattice, from, cutting, &mut stream);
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
