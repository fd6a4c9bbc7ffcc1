//! Placing, removing and recasting cells. Each is one function, for the stages, the timeline and hosts alike.

use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use morula_potts::lattice::Emptied;
use morula_potts::lattice::label::Slot;
use morula_scene::model::KindIndex;
use morula_scene::model::placement::Placement;

use super::events::{CellEvent, EventKind};
use crate::cells::sample::{Draws, Pending};
use crate::cells::{self, Cell, Identity, Roster, placement};
use crate::compartments::contents::{self, Contents, Remains};
use crate::error::Result;
use crate::pixels::Lattice;
use crate::schedule::Clock;
use crate::schedule::setup;

/// The end of a cell, read while it is whole.
struct Departure {
    identity: Identity,
    slot: Slot,
    event: Option<CellEvent>,
    remains: Remains,
}

impl Departure {
    fn of(world: &World, entity: Entity, event: Option<EventKind>, last_seen: Option<[f64; 3]>) -> Departure {
        let (cell, lattice) = (cells::cell(world, entity), world.resource::<Lattice>());
        let position = last_seen.unwrap_or_else(|| cell.centre(lattice));
        let site = [0, 1, 2].map(|axis| (position[axis].floor() as i64).rem_euclid(lattice.size()[axis].into()) as i32);
        let event = event.map(|event| CellEvent { position, ..CellEvent::of(world, entity, event) });
        Departure { identity: cell.identity, slot: cell.slot(), event, remains: Remains::of(world, entity, site) }
    }

    fn carry_out(self, world: &mut World) {
        cells::strike_off(world, self.identity, self.slot);
        self.remains.hand_to_parent(world);
        self.event.into_iter().for_each(|event| event.announce(world));
    }
}

pub fn remove(world: &mut World, entity: Entity, event: EventKind) {
    Departure::of(world, entity, Some(event), None).carry_out(world);
    world.despawn(entity);
}

/// A host that despawns a cell's entity has removed the cell.
pub fn on_despawn(mut world: DeferredWorld, context: HookContext) {
    let id = world.get::<Cell>(context.entity).map_or(0, Cell::id);
    if world.get_resource::<Roster>().is_some_and(|roster| roster.living.contains_key(&id)) {
        let departure = Departure::of(&world, context.entity, Some(EventKind::Removed), None);
        world.commands().queue(|world: &mut World| departure.carry_out(world));
    }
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
        let has_lived = world.get::<crate::compartments::Compartment>(entity).is_some();
        Departure::of(world, entity, event.filter(|_| has_lived), Some(last_seen)).carry_out(world);
        world.despawn(entity);
    }
}

/// Runs `paint`, which may add new cells to its list, then recounts, and gives those cells their contents.
/// If it fails, the new cells are taken back. Returns the ids of those that have a site.
pub fn repaint(world: &mut World, paint: impl FnOnce(&mut World, &mut Vec<Entity>) -> Result<()>) -> Result<Vec<u32>> {
    let mut placed = Vec::new();
    let outcome = paint(world, &mut placed);
    world.resource_mut::<Lattice>().packed.settle();
    bury_emptied(world, Some(EventKind::Lost));
    let mut ids = Vec::with_capacity(placed.len());
    for entity in placed {
        let Some(id) = world.get::<Cell>(entity).map(Cell::id) else { continue };
        if outcome.is_err() {
            Departure::of(world, entity, None, None).carry_out(world);
            world.despawn(entity);
            continue;
        }
        contents::fill(world, entity);
        if world.resource::<Clock>().step > 0 {
            CellEvent::of(world, entity, EventKind::Placed).announce(world);
        }
        if !setup::model(world).kinds[cells::cell(world, entity).kind_index()].rules.is_empty() {
            world.resource_mut::<Pending>().add(id, Draws::None);
        }
        ids.push(id);
    }
    outcome.map(|()| ids)
}

pub fn place(world: &mut World, placements: &[Placement]) -> Result<Vec<u32>> {
    repaint(world, |world, placed| {
        placements.iter().try_for_each(|placement| placement::place(world, placement, placed))
    })
}

/// Makes a cell one of another kind, without an event. It draws its values in the Sample stage.
pub fn recast(world: &mut World, entity: Entity, kind: KindIndex) {
    cells::recast(world, entity, kind);
    Contents::of(world, entity).recast(&setup::model(world).kinds[usize::from(kind)]).give_to(world, entity);
    let id = cells::cell(world, entity).id();
    world.resource_mut::<Pending>().add(id, Draws::All);
}

/// A transition. Nothing happens to a cell that is of the kind already.
pub fn change_kind(world: &mut World, entity: Entity, kind: KindIndex) {
    if cells::cell(world, entity).identity.kind != kind {
        let former_kind = Some(cells::cell(world, entity).shared_kind_name());
        recast(world, entity, kind);
        CellEvent { former_kind, ..CellEvent::of(world, entity, EventKind::Transition) }.announce(world);
    }
}
