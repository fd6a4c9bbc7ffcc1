//! What makes an entity a compartment. [`hooks`] says what it means when a host takes one of these away.

use std::sync::Arc;

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use smallvec::SmallVec;

use super::hooks;
use crate::cells::signals::Entities;

/// Marks a fixed compartment, a cell or an organelle.
#[derive(Component, Debug)]
#[component(on_remove = hooks::leave_tree)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Debug))]
pub struct Compartment {
    pub(super) name: Arc<str>,
}

impl Compartment {
    /// The name by which flows and reactions find it. A cell's is that of its kind.
    pub fn name(&self) -> &str {
        &self.name
    }
}

/// The compartment that holds this one.
#[derive(Component, Debug)]
#[relationship(relationship_target = Contains)]
#[component(on_remove = hooks::lose_parent)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Debug))]
pub struct Inside(pub(super) Entity);

impl Inside {
    /// The parent's entity.
    pub fn parent(&self) -> Entity {
        self.0
    }
}

/// The compartments directly inside this one, in no particular order.
#[derive(Component, Debug)]
#[relationship_target(relationship = Inside)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Debug))]
pub struct Contains(EntityHashSet);

/// A compartment that is neither a cell nor in one.
#[derive(Component, Debug)]
#[component(on_remove = hooks::leave_tree)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Debug))]
pub struct Fixed {
    pub(super) volume: f64,
}

impl Fixed {
    /// Its declared volume.
    pub fn volume(&self) -> f64 {
        self.volume
    }
}

/// A compartment within a cell. Despawn it, and what it holds passes to its parent.
#[derive(Component, Debug)]
#[component(on_remove = hooks::leave_tree)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Debug))]
pub struct Organelle {
    pub(super) share: f64,
}

impl Organelle {
    /// Its share of its parent's whole volume.
    pub fn share(&self) -> f64 {
        self.share
    }
}

/// A cell's organelles, each after its parent.
#[derive(Component, Debug)]
pub(super) struct Organelles(pub Vec<Entity>);

/// A compartment's amount of each species, in the order of the scene's `species`. It acts as a slice.
///
/// A system of yours that moves amounts between compartments is a flow like any other. Keep them finite and not
/// negative. Removing the component empties the compartment.
#[derive(Component, Debug)]
#[component(on_insert = hooks::check_new_amounts, on_remove = hooks::become_empty)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Debug))]
pub struct Amounts(SmallVec<[f64; 4]>);

impl Amounts {
    pub(super) fn new(values: &[f64]) -> Amounts {
        Amounts(values.into())
    }
}

impl std::ops::Deref for Amounts {
    type Target = [f64];

    fn deref(&self) -> &[f64] {
        &self.0
    }
}

impl std::ops::DerefMut for Amounts {
    fn deref_mut(&mut self) -> &mut [f64] {
        &mut self.0
    }
}

pub fn name_of(entities: &dyn Entities, entity: Entity) -> &str {
    entities.get::<Compartment>(entity).map_or("", Compartment::name)
}

pub fn parent_of(entities: &dyn Entities, entity: Entity) -> Option<Entity> {
    entities.get::<Inside>(entity).map(Inside::parent)
}

pub fn amounts_of(entities: &dyn Entities, entity: Entity) -> &[f64] {
    entities.get::<Amounts>(entity).map_or(&[], |amounts| amounts)
}
