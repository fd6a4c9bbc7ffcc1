//! Changes to the tree, and doses. Each keeps the tree valid, and loses nothing.

use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use morula_scene::model::names::unknown;
use morula_scene::model::parameter::Range;
use smallvec::{SmallVec, smallvec};

use super::contents::{self, Contents, Part};
use super::{
    Amounts, Compartment, Fixed, FixedTree, Inside, Ledger, Organelle, Organelles, amounts_of, fixed, name_of, nodes,
    parent_of, tree_changed,
};
use crate::cells::signals::Surroundings;
use crate::cells::{self, Cell};
use crate::error::{Error, Result};
use crate::schedule::setup;

fn refuse<T>(cause: impl Into<String>) -> Result<T> {
    Err(Error::Input(cause.into()))
}

/// The entity, its parent, and so on. It stops short of going round a cycle, which a host can make.
fn ancestry(world: &World, entity: Entity) -> SmallVec<[Entity; 8]> {
    let mut line: SmallVec<[Entity; 8]> = smallvec![entity];
    while let Some(parent) = parent_of(world, line[line.len() - 1]).filter(|parent| !line.contains(parent)) {
        line.push(parent);
    }
    line
}

/// The living cell that this is, or is in.
pub fn cell_around(world: &World, entity: Entity) -> Option<Entity> {
    let cell = ancestry(world, entity).into_iter().find(|&entity| world.get::<Cell>(entity).is_some())?;
    cells::is_living(world, cell).then_some(cell)
}

fn is_fixed(world: &World, entity: Entity) -> bool {
    world.resource::<FixedTree>().compartments.contains(&entity)
}

pub fn fixed_named(world: &World, name: &str) -> Result<Entity> {
    let fixed = &world.resource::<FixedTree>().compartments;
    let found = fixed.iter().copied().find(|&entity| name_of(world, entity) == name);
    found.ok_or_else(|| {
        Error::Input(unknown("fixed compartment", name, fixed.iter().map(|&entity| name_of(world, entity))))
    })
}

/// Adds an empty compartment: of this volume in a fixed one, or with this share in a cell or an organelle.
pub fn add(world: &mut World, parent: Entity, name: &str, size: f64) -> Result<Entity> {
    let names = &setup::model(world).names;
    let empty = vec![0.0; names.species.len()];
    Range(1e-100, 1e100).check("size", size).map_err(Error::Input)?;
    let is_taken = names.kinds.contains(name) || fixed_named(world, name).is_ok();
    if name.is_empty() || name.contains(char::is_control) || is_taken {
        return refuse(format!("{name:?} cannot name a new compartment: it is taken, empty or not plain text"));
    }
    if let Some(cell) = cell_around(world, parent) {
        let mut contents = Contents::of(world, cell);
        let is_repeated = contents.organelles.iter().any(|part| part.name == name);
        let parent = contents::layout(world, cell).iter().position(|part| part.entity == parent);
        contents.organelles.push(Part { name: name.into(), parent, share: size, amounts: empty });
        if is_repeated || !contents.is_valid(names.species.len()) {
            return refuse("a cell's organelles need different names, and shares that stay below 1");
        }
        contents.give_to(world, cell);
        return Ok(contents::layout(world, cell)[contents.organelles.len() - 1].entity);
    }
    if !is_fixed(world, parent) || names.organelles.contains(name) {
        return refuse("the parent must be a compartment, and a fixed one cannot have an organelle's name");
    }
    let entity = fixed::spawn(world, name, size, &empty);
    world.entity_mut(entity).insert(Inside(parent));
    world.resource_mut::<FixedTree>().compartments.push(entity);
    tree_changed(world);
    Ok(entity)
}

pub fn check_move(world: &World, entity: Entity, parent: Entity) -> Result<()> {
    if !is_fixed(world, entity) || !is_fixed(world, parent) {
        return refuse("only a fixed compartment can be moved, and only into another");
    }
    if ancestry(world, parent).contains(&entity) {
        return refuse(format!("`{}` cannot go inside itself: that would be a cycle", name_of(world, entity)));
    }
    Ok(())
}

/// Puts a fixed compartment, with all that is in it, inside another.
pub fn reparent(world: &mut World, entity: Entity, parent: Entity) -> Result<()> {
    check_move(world, entity, parent)?;
    world.entity_mut(entity).insert(Inside(parent));
    tree_changed(world);
    Ok(())
}

/// The list that the entity is on: its cell's organelles, or the fixed compartments.
fn peers(world: &World, entity: Entity) -> &[Entity] {
    match cell_around(world, entity) {
        Some(cell) => world.get::<Organelles>(cell).map_or(&[], |organelles| &organelles.0),
        None => &world.resource::<FixedTree>().compartments,
    }
}

/// Whether it is an organelle or a fixed compartment with none inside it, and neither the root nor the lattice's.
pub fn is_removable(world: &World, entity: Entity) -> bool {
    let peers = peers(world, entity);
    peers.contains(&entity)
        && peers.iter().all(|&other| parent_of(world, other) != Some(entity))
        && parent_of(world, entity).is_some()
        && entity != world.resource::<FixedTree>().holder_of_lattice
}

pub fn remove(world: &mut World, entity: Entity) -> Result<()> {
    if !is_removable(world, entity) {
        return refuse(
            "only an organelle or a fixed compartment with nothing inside it can be removed, and never the root or the lattice's",
        );
    }
    Departure::begin(&mut world.into(), entity).finish(world);
    world.despawn(entity);
    Ok(())
}

/// An organelle or a fixed compartment on its way out of the tree, with all that is inside it.
pub struct Departure {
    entity: Entity,
    inner: Vec<Entity>,
    parent: Option<Entity>,
    amounts: Vec<f64>,
}

impl Departure {
    /// Reads it while it is whole, and strikes it off its list.
    pub fn begin(world: &mut DeferredWorld, entity: Entity) -> Departure {
        let is_inner = |&other: &Entity| other != entity && ancestry(world, other).contains(&entity);
        let inner: Vec<Entity> = peers(world, entity).iter().copied().filter(is_inner).collect();
        let mut amounts = amounts_of(&**world, entity).to_vec();
        for &other in &inner {
            contents::add(&mut amounts, amounts_of(&**world, other));
        }
        let parent = parent_of(&**world, entity);
        let stays = |other: &Entity| *other != entity && !inner.contains(other);
        match cell_around(world, entity).and_then(|cell| world.get_mut::<Organelles>(cell)) {
            Some(mut organelles) => organelles.0.retain(stays),
            None => world.resource_mut::<FixedTree>().compartments.retain(stays),
        }
        Departure { entity, inner, parent, amounts }
    }

    /// Hands its amounts to its parent. If its entity is still there, that is no compartment any more.
    pub fn finish(self, world: &mut World) {
        if let Some(parent) = self.parent {
            contents::deposit(world, parent, &self.amounts, None);
        }
        for inner in self.inner {
            let _ = world.try_despawn(inner);
        }
        if let Ok(mut entity) = world.get_entity_mut(self.entity) {
            entity.remove::<(Compartment, Fixed, Organelle, Amounts, Inside)>();
        }
        tree_changed(world);
    }
}

/// Adds an amount to the compartments of a name, shared between them by volume. With none, nothing is given.
pub fn dose(world: &mut World, into: &str, species: usize, amount: f64) {
    let receivers: Vec<(Entity, f64)> = match fixed_named(world, into) {
        Ok(entity) => vec![(entity, 1.0)],
        Err(_) => {
            let around = Surroundings::of(world);
            let named = nodes(around).into_iter().filter(|node| name_of(world, node.entity) == into);
            named.map(|node| (node.entity, node.volume(around.lattice))).collect()
        }
    };
    if receivers.is_empty() {
        return;
    }
    let whole: f64 = receivers.iter().map(|(_, volume)| volume).sum();
    let mut amounts = vec![0.0; species + 1];
    for (entity, volume) in receivers {
        amounts[species] = amount * (volume / whole);
        contents::deposit(world, entity, &amounts, None);
    }
    world.resource_mut::<Ledger>().0[species].dosed += amount;
}
