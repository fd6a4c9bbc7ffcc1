//! What is behind [`Tissue`](crate::Tissue)'s edits: checking their arguments, and finishing them as a step would.

use bevy_ecs::prelude::*;
use morula_base::random::key_of;
use morula_base::space::Point;
use morula_scene::model::formula::Formula;
use morula_scene::model::names::unknown;
use morula_scene::model::parameter::{Parameter, Range};
use morula_scene::model::placement::ListedCell;
use morula_scene::model::{KindIndex, Selection};

use crate::cells::clusters::PartOf;
use crate::cells::parameter_set::FormerParameters;
use crate::cells::sample::{Draws, Pending, sample_pending};
use crate::cells::value::Value;
use crate::cells::{self, Roster, behaviours, placement, population, rules};
use crate::error::{Error, Result};
use crate::pixels::{Lattice, entities as pixels};
use crate::schedule::soundness::{check_cells, check_lattice};
use crate::schedule::{failure, setup};
use crate::timeline;

pub fn input<T>(outcome: Result<T, String>) -> Result<T> {
    outcome.map_err(Error::Input)
}

/// Makes an edit, and then does for it what the end of a step would.
pub fn edited<T>(world: &mut World, edit: impl FnOnce(&mut World) -> Result<T>) -> Result<T> {
    check_lattice(world)?;
    let value = edit(world)?;
    let sampled = sample_pending(world);
    pixels::publish(world);
    sampled.map(|()| value)
}

pub fn living_cell(world: &World, id: u32) -> Result<Entity> {
    let found = world.resource::<Roster>().living.get(&id).copied();
    let entity = found.ok_or_else(|| Error::Input(format!("no living cell has the id {id}")))?;
    if !cells::is_living(world, entity) {
        return Err(failure(world, format!("cell {id} has lost its own `Cell`")));
    }
    Ok(entity)
}

pub fn kind_named(world: &World, name: &str) -> Result<KindIndex> {
    input(setup::model(world).names.kind(name))
}

pub fn selection(world: &World, kind: Option<&str>, when: Option<&str>) -> Result<Selection> {
    check_cells(world)?;
    let names = &setup::model(world).names;
    let when = input(when.map(|when| Formula::compile(when, names)).transpose())?;
    Ok(Selection { kind: kind.map(|kind| kind_named(world, kind)).transpose()?, when })
}

fn on_lattice(world: &World, sites: impl IntoIterator<Item = Point>) -> Result<Vec<Point>> {
    check_lattice(world)?;
    let space = world.resource::<Lattice>().packed.space();
    let outside = |at| Error::Input(format!("{at:?} lies beyond a closed edge of the lattice, {}", space.describe()));
    sites.into_iter().map(|at| space.wrap(at).ok_or_else(|| outside(at))).collect()
}

pub fn set_parameter(world: &mut World, path: &str, values: impl IntoIterator<Item = (u32, f64)>) -> Result<()> {
    let model = setup::model(world);
    let names = &model.names;
    let parameter = input(Parameter::parse(path, names))?;
    if let Some(name) = path.strip_prefix("custom.").filter(|name| !names.custom.contains(*name)) {
        return Err(Error::Input(unknown("custom value", name, &names.custom)));
    }
    let checked = |(id, value)| Ok((id, living_cell(world, id)?, input(parameter.check(value, names))?));
    let values = values.into_iter().map(checked).collect::<Result<Vec<_>>>()?;
    let cells = values.iter().map(|&(_, entity, _)| entity);
    let former = rules::has_rules(&model).then(|| FormerParameters::of(world, cells));
    let outcome = edited(world, |world| {
        for (id, entity, value) in values {
            behaviours::write(&mut world.entity_mut(entity), parameter, Value::new(value));
            world.resource_mut::<Pending>().add(id, Draws::None);
        }
        Ok(())
    });
    if outcome.is_err()
        && let Some(former) = former
    {
        former.put_back(world);
    }
    outcome
}

pub fn set_cluster(world: &mut World, leaders: impl IntoIterator<Item = (u32, u32)>) -> Result<()> {
    let living = |(part, leader)| Ok((living_cell(world, part)?, living_cell(world, leader)?));
    let leaders = leaders.into_iter().map(living).collect::<Result<Vec<_>>>()?;
    edited(world, |world| {
        for (part, leader) in leaders {
            if part == leader {
                world.entity_mut(part).remove::<PartOf>();
            } else {
                world.entity_mut(part).insert(PartOf(leader));
            }
        }
        Ok(())
    })
}

pub fn paint(world: &mut World, cell: Option<u32>, sites: impl IntoIterator<Item = Point>) -> Result<()> {
    let slot = match cell {
        Some(id) => cells::cell(world, living_cell(world, id)?).slot(),
        None => 0,
    };
    let sites = on_lattice(world, sites)?;
    let paint = |world: &mut World, _: &mut Vec<Entity>| {
        placement::paint(world, slot, sites);
        Ok(())
    };
    edited(world, |world| population::repaint(world, paint).map(drop))
}

pub fn spawn_cell(world: &mut World, kind: &str, sites: impl IntoIterator<Item = Point>) -> Result<u32> {
    let kind = kind_named(world, kind)?;
    let sites = on_lattice(world, sites)?;
    if sites.is_empty() {
        return Err(Error::Input("a cell needs at least one site".into()));
    }
    let place = |world: &mut World, placed: &mut Vec<Entity>| {
        let parts = placement::parts_of(&setup::model(world), kind);
        let slot = placement::new_cell(world, &ListedCell { kind, ..ListedCell::default() }, parts, placed)?;
        placement::paint(world, slot, sites);
        Ok(())
    };
    edited(world, |world| Ok(population::repaint(world, place)?[0]))
}

pub fn relabel(world: &mut World, kind: Option<&str>, when: Option<&str>, to: &[(&str, f64)]) -> Result<usize> {
    let chosen = selection(world, kind, when)?;
    let weighted =
        |&(name, weight): &(&str, f64)| Ok((kind_named(world, name)?, input(Range::NOT_NEGATIVE.check(name, weight))?));
    let mut to = to.iter().map(weighted).collect::<Result<Vec<_>>>()?;
    input(Range::POSITIVE.check("the sum of the weights", to.iter().map(|&(_, weight)| weight).sum()))?;
    to.sort_by_key(|&(kind, _)| kind);
    // Relabellings between the same two steps differ in what they are asked, or in what they find.
    let turn = key_of(&format!("{kind:?} {when:?} {to:?} {:?}", world.resource::<Roster>().by_kind));
    edited(world, |world| timeline::relabel(world, &chosen, &to, turn))
}
