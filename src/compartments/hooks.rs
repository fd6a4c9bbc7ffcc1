//! What it means when a host despawns a compartment, or changes the components that make it one.
//!
//! Morula's own edits strike a compartment off its list before they take it apart, so these hooks pass them by.

use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;

use super::contents::{self, Contents};
use super::edit::{self, Departure};
use super::{Amounts, FixedTree, Inside, Organelles, amounts_of, name_of, parent_of, tree_changed};
use crate::cells;
use crate::schedule::setup::Setup;
use crate::schedule::soundness::{check_lattice, mark_damaged};

enum Role {
    Fixed,
    Cell,
    Organelle { cell: Entity },
}

/// `None` for an entity that is not, or no longer, part of the tree.
fn role_of(world: &World, entity: Entity) -> Option<Role> {
    let tree = world.get_resource::<FixedTree>()?;
    world.get_entity(entity).ok()?;
    if cells::is_living(world, entity) {
        return Some(Role::Cell);
    }
    match edit::cell_around(world, entity) {
        Some(cell) => world.get::<Organelles>(cell)?.0.contains(&entity).then_some(Role::Organelle { cell }),
        None => tree.compartments.contains(&entity).then_some(Role::Fixed),
    }
}

/// For when its parent cannot tell whose organelle it is. It looks at every cell.
fn is_in_tree(world: &mut World, entity: Entity) -> bool {
    role_of(world, entity).is_some()
        || (world.get::<super::Organelle>(entity).is_some()
            && world.query::<&Organelles>().iter(world).any(|organelles| organelles.0.contains(&entity)))
}

fn refuse(world: &mut DeferredWorld, entity: Entity, cause: &str) {
    let cause = format!("the compartment `{}` {cause}", name_of(&**world, entity));
    mark_damaged(world, cause);
}

/// What an organelle or an empty fixed compartment held passes to its parent.
pub fn leave_tree(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let Some(role) = role_of(&world, entity) else { return };
    if matches!(role, Role::Cell) {
        return refuse(&mut world, entity, "is a cell, which cannot do without its `Compartment`");
    }
    if check_lattice(&world).is_err() || (matches!(role, Role::Fixed) && !edit::is_removable(&world, entity)) {
        return refuse(&mut world, entity, "was removed, though the root, the lattice or another one depends on it");
    }
    let departure = Departure::begin(&mut world, entity);
    world.commands().queue(move |world: &mut World| departure.finish(world));
}

pub fn lose_parent(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    if role_of(&world, entity).is_none() {
        return;
    }
    // If the entity is being despawned, it will have left the tree by then.
    world.commands().queue(move |world: &mut World| {
        if parent_of(world, entity).is_none() && is_in_tree(world, entity) {
            refuse(&mut world.into(), entity, "has lost its `Inside`, so it is nowhere");
        }
    });
}

/// A host can insert an `Inside` through Bevy's methods for relationships.
pub fn check_new_parent(inserted: On<Insert, Inside>, mut commands: Commands, tree: Option<Res<FixedTree>>) {
    if tree.is_none_or(|tree| tree.is_being_edited) {
        return;
    }
    let entity = inserted.entity;
    commands.queue(move |world: &mut World| {
        if !is_in_tree(world, entity) {
            return;
        }
        let Some(parent) = parent_of(world, entity) else { return };
        let fits = match role_of(world, entity) {
            Some(Role::Fixed) => edit::check_move(world, entity, parent).is_ok(),
            Some(Role::Cell) => parent == contents::container_of(world, entity),
            Some(Role::Organelle { cell }) => {
                let is_of_cell =
                    parent == cell || contents::layout(world, cell).iter().any(|part| part.entity == parent);
                is_of_cell && Contents::of(world, cell).is_valid(species(world))
            }
            None => false,
        };
        if fits {
            tree_changed(world);
        } else {
            refuse(&mut world.into(), entity, "was put inside an entity that cannot hold it");
        }
    });
}

fn species(world: &World) -> usize {
    world.get_resource::<Setup>().map_or(0, |setup| setup.model.names.species.len())
}

pub fn check_new_amounts(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    if amounts_of(&*world, entity).len() != species(&world) && role_of(&world, entity).is_some() {
        refuse(&mut world, entity, "was given the `Amounts` of a scene with other species");
    }
}

pub fn become_empty(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    if role_of(&world, entity).is_none() {
        return;
    }
    world.commands().queue(move |world: &mut World| {
        if role_of(world, entity).is_some() {
            let empty = Amounts::new(&vec![0.0; species(world)]);
            world.entity_mut(entity).insert_if_new(empty);
        }
    });
}
