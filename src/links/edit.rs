//! Making and removing links, for the stages and for hosts alike.
//!
//! Morula's own edits change [`Links`] before they touch an entity, so the hooks pass them by.

use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use morula_base::space::AXIS_NAMES;
use morula_potts::lattice::label::{self, Slot, kind_number};
use morula_potts::links::Partner;
use morula_scene::model::Model;
use morula_scene::model::links::{COORDINATE, ListedEnd, ListedLink, OwnValues};

use super::list::Held;
use super::{Link, LinkEnd, Links};
use crate::Neighbourhood;
use crate::cells::{Cell, Roster};
use crate::pixels::Lattice;
use crate::schedule::setup::Setup;
use crate::schedule::soundness::{check_lattice, mark_damaged};

/// Where a link's ends are in the lattice's arrays.
#[derive(Clone, Copy)]
pub(super) struct Ends {
    pub slot: Slot,
    pub partner: Partner,
}

fn slot_of(world: &World, id: u32) -> Result<Slot, String> {
    let entity = world.get_resource::<Roster>().and_then(|roster| roster.living.get(&id));
    let cell = entity.and_then(|&entity| world.get::<Cell>(entity)).filter(|cell| cell.id() == id);
    cell.map(Cell::slot).ok_or_else(|| format!("no living cell has the id {id}"))
}

/// Checks all that a link can get wrong by itself.
pub(super) fn locate(world: &World, link: &Link) -> Result<Ends, String> {
    link.own_values().check()?;
    let slot = slot_of(world, link.cell)?;
    let partner = match link.to {
        LinkEnd::Cell(other) if other == link.cell => return Err("a cell cannot be linked to itself".into()),
        LinkEnd::Cell(other) => Partner::Cell(slot_of(world, other)?),
        LinkEnd::Anchor(position) => {
            AXIS_NAMES.iter().zip(position).try_for_each(|(name, along)| COORDINATE.check(name, along).map(drop))?;
            if world.resource::<Lattice>().dimensions() == 2 && position[2] != 0.0 {
                return Err("`z` must be 0 on a lattice in two dimensions".into());
            }
            Partner::Anchor(position)
        }
    };
    Ok(Ends { slot, partner })
}

fn held(entity: Entity, link: &Link, ends: Ends) -> Held {
    Held { entity, to: link.to, partner: ends.partner, values: link.own_values() }
}

/// The same, and that it has all of its values.
fn check(world: &World, link: &Link) -> Result<Ends, String> {
    let ends = locate(world, link)?;
    let entries = &world.resource::<Setup>().model.links;
    held(Entity::PLACEHOLDER, link, ends).tie(ends.slot, &world.resource::<Lattice>().packed, entries)?;
    Ok(ends)
}

/// In place of any link with these ends.
pub(super) fn spawn(world: &mut World, ends: Ends, values: OwnValues) -> Entity {
    despawn(world, ends);
    let lattice = &world.resource::<Lattice>().packed;
    let to = match ends.partner {
        Partner::Cell(other) => LinkEnd::Cell(lattice.id(other)),
        Partner::Anchor(position) => LinkEnd::Anchor(position),
    };
    let link = Link::new(lattice.id(ends.slot), to, values);
    let entity = world.spawn_empty().id();
    world.resource_mut::<Links>().add(link.cell, ends.slot, held(entity, &link, ends));
    world.entity_mut(entity).insert(link);
    entity
}

pub(super) fn despawn(world: &mut World, Ends { slot, partner }: Ends) {
    if let Some(entity) = world.resource_mut::<Links>().take(slot, partner) {
        let _ = world.try_despawn(entity);
    }
}

/// Makes a link, or gives the one that is there the values that this one has.
pub fn make_or_change(world: &mut World, link: Link) -> Result<Entity, String> {
    let ends = locate(world, &link)?;
    let Some(&Held { entity, values, .. }) = world.resource::<Links>().find(ends.slot, link.to) else {
        return check(world, &link).map(|ends| spawn(world, ends, link.own_values()));
    };
    let changed = Link {
        strength: link.strength.or(values.strength),
        length: link.length.or(values.length),
        breaks_at: link.breaks_at.or(values.breaks_at),
        ..link
    };
    check(world, &changed)?;
    world.entity_mut(entity).insert(changed);
    Ok(entity)
}

pub fn remove(world: &mut World, cell: u32, to: LinkEnd) -> Result<(), String> {
    let slot = slot_of(world, cell)?;
    let Some(&Held { partner, .. }) = world.resource::<Links>().find(slot, to) else {
        return Err(match to {
            LinkEnd::Cell(other) => format!("cell {cell} has no link to cell {other}"),
            LinkEnd::Anchor(position) => format!("cell {cell} has no anchor at {position:?}"),
        });
    };
    despawn(world, Ends { slot, partner });
    Ok(())
}

/// Makes the links of a table. `slots` are those of its cells.
pub fn place(world: &mut World, listed: &[ListedLink], slots: &[Slot]) {
    for &ListedLink { cell, to, values } in listed {
        let partner = match to {
            ListedEnd::Cell(other) => Partner::Cell(slots[other]),
            ListedEnd::Anchor(position) => Partner::Anchor(position),
        };
        spawn(world, Ends { slot: slots[cell], partner }, values);
    }
}

/// Links the cells that share a face, where their entry is one with `at_start`. A link from a table stays as it is.
pub fn link_those_that_touch(world: &mut World, model: &Model) {
    if !model.links_at_start.contains(&true) {
        return;
    }
    let lattice = &world.resource::<Lattice>().packed;
    let links = world.resource::<Links>();
    let mut wanted = Vec::new();
    for slot in lattice.occupied_by_id() {
        let touching = lattice.touching(slot, &lattice.grid().neighbours(Neighbourhood::Faces).offsets);
        for other in touching.into_iter().map(|(label, _)| label::slot_of(label)) {
            if other == 0 || lattice.id(other) < lattice.id(slot) {
                continue;
            }
            let cells = [slot, other].map(|slot| lattice.occupant(slot));
            let kinds = cells.map(|cell| kind_number(cell.label) - 1);
            let entry = model.links.place_for(kinds, cells[0].cluster == cells[1].cluster);
            let is_linked = links.find(slot, LinkEnd::Cell(lattice.id(other))).is_some();
            if !is_linked && entry.is_some_and(|entry| model.links_at_start[usize::from(entry)]) {
                wanted.push(Ends { slot, partner: Partner::Cell(other) });
            }
        }
    }
    for ends in wanted {
        spawn(world, ends, OwnValues::default());
    }
}

/// For a cell that is leaving.
pub fn remove_all(world: &mut World, slot: Slot) {
    while let Some(&Held { partner, .. }) = world.resource::<Links>().of(slot).last() {
        despawn(world, Ends { slot, partner });
    }
}

/// For a cell that has changed kind.
pub fn remove_uncovered(world: &mut World, slot: Slot) {
    let lattice = &world.resource::<Lattice>().packed;
    let entries = &world.resource::<Setup>().model.links;
    let is_uncovered = |held: &&Held| !held.tie(slot, lattice, entries).is_ok_and(|tie| tie.entry.is_some());
    let uncovered = world.resource::<Links>().of(slot).iter().filter(is_uncovered);
    for partner in Vec::from_iter(uncovered.map(|held| held.partner)) {
        despawn(world, Ends { slot, partner });
    }
}

/// The link on an entity, with its ends if [`Links`] has it there.
fn listed(world: &World, entity: Entity) -> Option<(Link, Option<Ends>)> {
    let links = world.get_resource::<Links>()?;
    let link = *world.get::<Link>(entity)?;
    let ends = slot_of(world, link.cell).ok().and_then(|slot| {
        let held = links.find(slot, link.to).filter(|held| held.entity == entity)?;
        Some(Ends { slot, partner: held.partner })
    });
    Some((link, ends))
}

pub(super) fn on_insert(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let Some((link, None)) = listed(&world, entity) else { return };
    if check_lattice(&world).is_err() {
        return mark_damaged(&mut world, "a link was made while the `Lattice` or the `Clock` was away".into());
    }
    // A cell may die between a system's decision and its commands.
    let roster = world.resource::<Roster>();
    if link.cells().any(|id| (1..=roster.last_id).contains(&id) && !roster.living.contains_key(&id)) {
        return world.commands().entity(entity).try_despawn();
    }
    let ends = match check(&world, &link) {
        Ok(ends) => ends,
        Err(cause) => return mark_damaged(&mut world, format!("a `Link` of cell {}: {cause}", link.cell)),
    };
    let mut links = world.resource_mut::<Links>();
    let replaced = links.take(ends.slot, ends.partner);
    links.add(link.cell, ends.slot, held(entity, &link, ends));
    if let Some(replaced) = replaced {
        world.commands().entity(replaced).try_despawn();
    }
}

pub(super) fn on_discard(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    if let Some((_, Some(Ends { slot, partner }))) = listed(&world, entity) {
        world.resource_mut::<Links>().take(slot, partner);
    }
}
