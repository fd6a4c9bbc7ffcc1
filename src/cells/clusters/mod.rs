//! Clusters: one biological cell that is made of several lattice cells, its parts.
//!
//! The relationship [`PartOf`] is the truth. The lattice's record of each cell's cluster, and the tree of compartments,
//! follow it through the hooks here, whether Morula or a host has changed it.

pub mod carve;

use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use morula_scene::model::parameter::Group;

use super::{Cell, cell, is_living};
use crate::compartments::contents;
use crate::pixels::Lattice;
use crate::schedule::setup;
use crate::schedule::soundness::{check_lattice, mark_damaged};

/// Makes a cell a part of the cluster that another one leads. Remove it, and the cell is alone again.
///
/// A cluster has one level. If the other cell is a part itself, this one joins its leader, and if this one has parts,
/// they come along.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[relationship(relationship_target = Parts)]
#[component(on_remove = on_leaving)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Debug))]
pub struct PartOf(pub Entity);

/// The other parts of the cluster that this cell leads, in no particular order.
#[derive(Component, Debug)]
#[relationship_target(relationship = PartOf)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Debug))]
pub struct Parts(Vec<Entity>);

pub fn on_joining(inserted: On<Insert, PartOf>, mut commands: Commands) {
    let entity = inserted.entity;
    commands.queue(move |world: &mut World| follow(world, entity));
}

fn on_leaving(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    world.commands().queue(move |world: &mut World| follow(world, entity));
}

fn follow(world: &mut World, entity: Entity) {
    if !is_living(world, entity) {
        return;
    }
    let named = leader_of(world, entity);
    if check_lattice(world).is_err() || !is_living(world, named) {
        let id = cell(world, entity).id();
        let cause = format!("cell {id} was made `PartOf` an entity that is no cell, or the `Lattice` was away");
        return mark_damaged(&mut world.into(), cause);
    }
    if named != entity && leader_of(world, named) == entity {
        world.entity_mut(named).remove::<PartOf>();
    }
    let leader = leader_of(world, named);
    if leader != entity {
        for part in other_parts(world, entity) {
            world.entity_mut(part).insert(PartOf(leader));
        }
    }
    if leader != named {
        world.entity_mut(entity).insert(PartOf(leader));
    }
    let slot = cell(world, entity).slot();
    let cluster = cell(world, leader).id();
    world.resource_mut::<Lattice>().packed.set_cluster(slot, cluster);
    contents::move_into_container(world, entity);
}

/// The cell itself, if it is alone.
pub fn leader_of(world: &World, entity: Entity) -> Entity {
    world.get::<PartOf>(entity).map_or(entity, |part| part.0)
}

/// The living cells that one leads, by id.
pub fn other_parts(world: &World, leader: Entity) -> Vec<Entity> {
    let Some(parts) = world.get::<Parts>(leader) else { return Vec::new() };
    let mut parts: Vec<Entity> = parts.iter().filter(|&part| is_living(world, part)).collect();
    parts.sort_by_key(|&part| cell(world, part).id());
    parts
}

/// The leader first.
pub fn all_parts(world: &World, leader: Entity) -> Vec<Entity> {
    [leader].into_iter().chain(other_parts(world, leader)).collect()
}

/// Makes these cells one cluster. It is led by the one whose kind has `parts`, or else `division`, or else the lowest id.
pub fn join(world: &mut World, cells: &[Entity]) {
    let model = setup::model(world);
    let rank = |cell: &Cell| {
        let kind = &model.kinds[cell.kind_index()];
        (kind.parts.is_empty(), kind.values_of(Group::Division).next().is_none(), cell.id())
    };
    let Some(&leader) = cells.iter().min_by_key(|&&entity| rank(cell(world, entity))) else { return };
    world.entity_mut(leader).remove::<PartOf>();
    for &part in cells {
        if leader_of(world, part) != leader {
            world.entity_mut(part).insert(PartOf(leader));
        }
    }
}

/// For a cell that has changed kind.
pub fn choose_leader_again(world: &mut World, entity: Entity) {
    let parts = all_parts(world, leader_of(world, entity));
    if parts.len() > 1 {
        join(world, &parts);
    }
}

/// Has the other parts go on without the cell that has led them.
pub fn hand_over(world: &mut World, leader: Entity) {
    join(world, &other_parts(world, leader));
}
