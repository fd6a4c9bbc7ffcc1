//! Placing, removing and recasting cells. Each is one function, for the stages, the timeline and hosts alike.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use morula_potts::lattice::Emptied;
use morula_potts::lattice::label::Slot;
use morula_scene::model::KindIndex;
use morula_scene::model::placement::Placement;

use super::clusters::{self, carve};
use super::events::{CellEvent, EventKind};
use super::sample::{Draws, Pending};
use crate::cells::{self, Cell, Roster, placement};
use crate::compartments::Compartment;
use crate::compartments::contents::{self, Contents, Remains};
use crate::error::Result;
use crate::links;
use crate::pixels::Lattice;
use crate::schedule::{Clock, setup};

/// The end of a cell.
pub struct Departure {
    slot: Slot,
    event: Option<CellEvent>,
    remains: Remains,
    /// The other parts of the cluster that it leads go with it.
    parts: Vec<(Entity, Departure)>,
}

impl Departure {
    /// Reads the cell while it is whole, and strikes it off the roster. `last_seen` is for one that has no site left.
    pub fn begin(
        world: &mut DeferredWorld,
        entity: Entity,
        event: Option<EventKind>,
        last_seen: Option<[f64; 3]>,
    ) -> Departure {
        let cell = cells::cell(world, entity);
        let lattice = world.resource::<Lattice>();
        let position = last_seen.unwrap_or_else(|| cell.centre(lattice));
        let site = lattice.packed.space().site_under(position);
        let mut departure = Departure {
            slot: cell.slot(),
            event: event.map(|event| CellEvent { position, ..CellEvent::of(world, entity, event) }),
            remains: Remains::of(world, entity, site),
            parts: Vec::new(),
        };
        let identity = cell.identity;
        world.resource_mut::<Roster>().strike_off(identity);
        for part in clusters::other_parts(world, entity) {
            departure.parts.push((part, Departure::begin(world, part, event, None)));
        }
        departure
    }

    /// Frees its sites, and hands on its contents.
    pub fn finish(self, world: &mut World) {
        links::edit::remove_all(world, self.slot);
        world.resource_mut::<Lattice>().packed.evict(self.slot);
        self.remains.hand_to_parent(world);
        if let Some(event) = self.event {
            event.announce(world);
        }
        for (part, departure) in self.parts {
            departure.finish(world);
            let _ = world.try_despawn(part);
        }
    }
}

fn despawn(world: &mut World, entity: Entity, event: Option<EventKind>, last_seen: Option<[f64; 3]>) {
    Departure::begin(&mut world.into(), entity, event, last_seen).finish(world);
    world.despawn(entity);
}

pub fn remove(world: &mut World, entity: Entity, event: EventKind) {
    despawn(world, entity, Some(event), None);
}

/// A death, with the cause that a trigger names.
pub fn kill(world: &mut World, entity: Entity, cause: Option<Arc<str>>) {
    let mut departure = Departure::begin(&mut world.into(), entity, Some(EventKind::Death), None);
    let of_parts = departure.parts.iter_mut().flat_map(|(_, part)| &mut part.event);
    departure.event.iter_mut().chain(of_parts).for_each(|event| event.cause.clone_from(&cause));
    departure.finish(world);
    world.despawn(entity);
}

/// Removes the cells that have no site left. One that never had any goes without an event.
pub fn bury_emptied(world: &mut World, event: Option<EventKind>) {
    if world.resource::<Lattice>().packed.emptied().is_empty() {
        return;
    }
    let mut emptied = world.resource_mut::<Lattice>().packed.take_emptied();
    emptied.sort_by_key(|cell| world.resource::<Lattice>().packed.id(cell.slot));
    for Emptied { slot, last_seen } in emptied {
        let entity = world.resource::<Lattice>().entities[slot];
        let has_lived = world.get::<Compartment>(entity).is_some();
        clusters::hand_over(world, entity);
        despawn(world, entity, event.filter(|_| has_lived), Some(last_seen));
    }
}

/// Runs `paint`, which may add new cells to its list, then recounts, and gives those cells their contents.
/// If it fails, the new cells are taken back. Returns the ids of those that have a site.
pub fn repaint(world: &mut World, paint: impl FnOnce(&mut World, &mut Vec<Entity>) -> Result<()>) -> Result<Vec<u32>> {
    let mut placed = Vec::new();
    let outcome = paint(world, &mut placed);
    world.resource_mut::<Lattice>().packed.settle();
    bury_emptied(world, Some(EventKind::Lost));
    carve::carve_all(world, &mut placed);
    let model = setup::model(world);
    let mut ids = Vec::with_capacity(placed.len());
    for entity in placed {
        let Some(identity) = world.get::<Cell>(entity).map(|cell| cell.identity) else { continue };
        if outcome.is_err() {
            despawn(world, entity, None, None);
            continue;
        }
        contents::fill(world, entity);
        if world.resource::<Clock>().step > 0 {
            CellEvent::of(world, entity, EventKind::Placed).announce(world);
        }
        if !model.kinds[usize::from(identity.kind)].rules.is_empty() {
            world.resource_mut::<Pending>().add(identity.id, Draws::None);
        }
        ids.push(identity.id);
    }
    outcome.map(|()| ids)
}

/// Carries out placements. If they do not fit, nothing changes.
pub fn place(world: &mut World, placements: &[Placement]) -> Result<Vec<u32>> {
    let counts = placement::counts(world, placements)?;
    // Cells that enter at a rate are due in every step, and in most there are none.
    if placements.iter().all(|placement| placement.count_formula().is_some()) && counts.iter().all(|&count| count == 0)
    {
        return Ok(Vec::new());
    }
    placement::rehearse(world, placements, &counts)?;
    repaint(world, |world, placed| placement::carry_out(world, placements, &counts, placed))
}

/// The same without a rehearsal, on an empty lattice: there is nothing that a failure could spoil.
pub fn place_first(world: &mut World, placements: &[Placement]) -> Result<Vec<u32>> {
    let counts = placement::counts(world, placements)?;
    repaint(world, |world, placed| placement::carry_out(world, placements, &counts, placed))
}

/// Makes a cell one of another kind, without an event. It draws its values in the Sample stage.
pub fn recast(world: &mut World, entity: Entity, kind: KindIndex) {
    cells::recast(world, entity, kind);
    links::edit::remove_uncovered(world, cells::cell(world, entity).slot());
    Contents::of(world, entity).recast(&setup::model(world).kinds[usize::from(kind)]).give_to(world, entity);
    let id = cells::cell(world, entity).id();
    world.resource_mut::<Pending>().add(id, Draws::Changed);
    clusters::choose_leader_again(world, entity);
}

/// A transition. Nothing happens to a cell that is of the kind already.
pub fn change_kind(world: &mut World, entity: Entity, kind: KindIndex) {
    if cells::cell(world, entity).identity.kind != kind {
        let former_kind = Some(cells::cell(world, entity).shared_kind_name());
        recast(world, entity, kind);
        CellEvent { former_kind, ..CellEvent::of(world, entity, EventKind::Transition) }.announce(world);
    }
}
