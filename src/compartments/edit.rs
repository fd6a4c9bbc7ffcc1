//! Changes to the tree, and doses. Each keeps the tree valid, and loses nothing.

use bevy_ecs::prelude::*;
use morula_scene::model::names::unknown;
use morula_scene::model::parameter::Range;

use super::contents::{self, Contents, Part};
use super::{Fixed, FixedTree, Inside, Ledger, Organelle, amounts_of, name_of, parent_of, tree_changed};
use crate::cells::Cell;
use crate::error::{Error, Result};
use crate::pixels::Lattice;
use crate::schedule::setup;

fn refuse<T>(cause: impl Into<String>) -> Result<T> {
    Err(Error::Input(cause.into()))
}

fn ancestry(world: &World, entity: Entity) -> impl Iterator<Item = Entity> + '_ {
    std::iter::successors(Some(entity), |&entity| parent_of(world, entity))
}

fn cell_around(world: &World, entity: Entity) -> Option<Entity> {
    ancestry(world, entity).find(|&entity| world.get::<Cell>(entity).is_some())
}

pub fn fixed_named(world: &World, name: &str) -> Result<Entity> {
    let fixed = &world.resource::<FixedTree>().fixed;
    let found = fixed.iter().copied().find(|&entity| name_of(world, entity) == name);
    found.ok_or_else(|| {
        Error::Input(unknown("fixed compartment", name, fixed.iter().map(|&entity| name_of(world, entity))))
    })
}

/// Adds an empty compartment: of this volume in a fixed one, or with this share in a cell or an organelle.
pub fn add(world: &mut World, parent: Entity, name: &str, size: f64) -> Result<Entity> {
    let model = setup::model(world);
    let (names, empty) = (&model.names, vec![0.0; model.names.species.len()]);
    Range(1e-100, 1e100).check("size", size).map_err(Error::Input)?;
    if name.is_empty()
        || name.contains(char::is_control)
        || names.kinds.contains(name)
        || fixed_named(world, name).is_ok()
    {
        return refuse(format!("{name:?} cannot name a new compartment: it is taken, empty or not plain text"));
    }
    if let Some(cell) = cell_around(world, parent) {
        let mut contents = Contents::of(world, cell);
        let repeated = contents.organelles.iter().any(|part| part.name == name);
        let parent = contents::layout(world, cell).iter().position(|part| part.entity == parent);
        contents.organelles.push(Part { name: name.into(), parent, share: size, amounts: empty });
        if repeated || !contents.is_valid(names.species.len()) {
            return refuse("a cell's organelles need different names, and shares that stay below 1");
        }
        contents.give_to(world, cell);
        return Ok(contents::layout(world, cell)[contents.organelles.len() - 1].entity);
    }
    if world.get::<Fixed>(parent).is_none() || names.organelles.contains(name) {
        return refuse("the parent must be a compartment, and a fixed one cannot have an organelle's name");
    }
    let entity = super::spawn_fixed(world, name, size, &empty);
    world.entity_mut(entity).insert(Inside(parent));
    world.resource_mut::<FixedTree>().fixed.push(entity);
    tree_changed(world);
    Ok(entity)
}

/// Puts a fixed compartment, with all that is in it, inside another.
pub fn reparent(world: &mut World, entity: Entity, parent: Entity) -> Result<()> {
    if world.get::<Fixed>(entity).is_none() || world.get::<Fixed>(parent).is_none() {
        return refuse("only a fixed compartment can be moved, and only into another");
    }
    if ancestry(world, parent).any(|ancestor| ancestor == entity) {
        return refuse(format!("`{}` cannot go inside itself: that would be a cycle", name_of(world, entity)));
    }
    world.entity_mut(entity).insert(Inside(parent));
    tree_changed(world);
    Ok(())
}

/// Removes an organelle or a fixed compartment that has none inside it. Its amounts go to its parent.
pub fn remove(world: &mut World, entity: Entity) -> Result<()> {
    let removable = world.get::<Organelle>(entity).is_some() || world.get::<Fixed>(entity).is_some();
    let is_leaf = world.get::<super::Contains>(entity).is_none_or(|inside| inside.is_empty());
    let parent = parent_of(world, entity)
        .filter(|_| removable && is_leaf && entity != world.resource::<FixedTree>().holder_of_lattice);
    let Some(parent) = parent else {
        return refuse(
            "only an organelle or a fixed compartment with nothing inside it can be removed, and never the root or the lattice's",
        );
    };
    let amounts = amounts_of(world, entity).to_vec();
    contents::deposit(world, parent, &amounts, None);
    if let Some(mut organelles) = cell_around(world, entity).and_then(|cell| world.get_mut::<super::Organelles>(cell)) {
        organelles.0.retain(|&other| other != entity);
    }
    world.resource_mut::<FixedTree>().fixed.retain(|&other| other != entity);
    world.despawn(entity);
    tree_changed(world);
    Ok(())
}

/// Adds an amount to the compartments of a name, shared between them by volume. With none, nothing is given.
pub fn dose(world: &mut World, into: &str, species: usize, amount: f64) {
    let receivers: Vec<(Entity, f64)> = match fixed_named(world, into) {
        Ok(entity) => vec![(entity, 1.0)],
        Err(_) => {
            let named = super::nodes(world).into_iter().filter(|node| name_of(world, node.entity) == into);
            named.map(|node| (node.entity, node.volume(world.resource::<Lattice>()))).collect()
        }
    };
    let (whole, mut amounts) = (receivers.iter().map(|receiver| receiver.1).sum::<f64>(), vec![0.0; species + 1]);
    for &(entity, volume) in &receivers {
        amounts[species] = amount * (volume / whole);
        contents::deposit(world, entity, &amounts, None);
    }
    world.resource_mut::<Ledger>().0[species].dosed += if receivers.is_empty() { 0.0 } else { amount };
}
