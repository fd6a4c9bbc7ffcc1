//! What it means when a host despawns a cell, or takes its [`Cell`] away.

use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;

use super::events::EventKind;
use super::population::Departure;
use super::{Cell, is_living};
use crate::compartments::contents;
use crate::schedule::soundness::{check_lattice, mark_damaged};

/// The cell is removed, as by `Tissue::remove_cell`. An entity that is left over is no compartment either.
pub fn leave_tissue(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    if !is_living(&world, entity) {
        return;
    }
    if check_lattice(&world).is_err() {
        return mark_damaged(&mut world, "a cell was removed while the `Lattice` or the `Clock` was away".into());
    }
    let departure = Departure::begin(&mut world, entity, Some(EventKind::Removed), None);
    world.commands().queue(move |world: &mut World| {
        departure.finish(world);
        contents::strip(world, entity);
    });
}

/// A `Cell` that a host has taken stands for a cell that is gone, wherever it is put.
pub fn check_new_cell(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    if !is_living(&world, entity) {
        let id = world.get::<Cell>(entity).map_or(0, Cell::id);
        mark_damaged(&mut world, format!("the `Cell` of cell {id} was inserted by hand: make cells with `spawn_cell`"));
    }
}
