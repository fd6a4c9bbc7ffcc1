//! Whether the world still holds a run. Safe code can remove or swap any resource or component; what has no obvious
//! meaning is found here, and is an error.

use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;

use super::setup::{RunId, Setup};
use super::{Clock, failure};
use crate::cells::{Cell, Roster};
use crate::compartments::{Amounts, Compartment, check_amounts};
use crate::error::Result;
use crate::fields::Fields;
use crate::pixels::Lattice;

/// Checks that a public resource is there, and is this run's.
#[inline]
pub fn check_resource(name: &str, found: Option<RunId>, setup: &Setup) -> Result<(), String> {
    match found {
        Some(run) if run == setup.run => Ok(()),
        Some(_) => Err(format!("the `{name}` resource belongs to another run")),
        None => Err(format!("the `{name}` resource has been removed")),
    }
}

/// What any reading or editing of cells needs. It does not need the fields, which a host may have taken out to
/// change them.
pub fn check_lattice(world: &World) -> Result<()> {
    let check = || {
        let setup = world.get_resource::<Setup>().ok_or("this world holds no simulation")?;
        if let Some(damage) = &setup.damage {
            return Err(damage.clone());
        }
        check_resource("Clock", world.get_resource::<Clock>().map(|clock| clock.run), setup)?;
        check_resource("Lattice", world.get_resource::<Lattice>().map(|lattice| lattice.run), setup)
    };
    check().map_err(|cause| failure(world, cause))
}

/// What reading all cells needs.
pub fn check_cells(world: &World) -> Result<()> {
    check_lattice(world)?;
    let lattice = world.resource::<Lattice>();
    for (&id, &entity) in &world.resource::<Roster>().living {
        if !world.get::<Cell>(entity).is_some_and(|cell| cell.is_at_home(entity, lattice)) {
            return Err(failure(world, format!("the `Cell` of cell {id} was changed, or is another's")));
        }
    }
    Ok(())
}

/// What reading the whole state needs.
pub fn check_state(world: &World) -> Result<()> {
    check_cells(world)?;
    let fields = world.get_resource::<Fields>().map(|fields| fields.run);
    check_resource("Fields", fields, world.resource())
        .and_then(|()| check_values(world))
        .map_err(|cause| failure(world, cause))
}

/// A host may have written what no output or checkpoint can hold.
fn check_values(world: &World) -> Result<(), String> {
    world.resource::<Fields>().check_edits()?;
    if let Some(mut compartments) = world.try_query::<(&Compartment, &Amounts)>() {
        for (compartment, amounts) in compartments.iter(world) {
            check_amounts(&world.resource::<Setup>().model, compartment.name(), amounts)?;
        }
    }
    Ok(())
}

/// Halts the run for good. From now on its state is neither read nor edited, until it is restarted.
pub fn mark_damaged(world: &mut DeferredWorld, cause: String) {
    if let Some(mut setup) = world.get_resource_mut::<Setup>() {
        setup.damage.get_or_insert(cause.clone());
    }
    if let Some(mut clock) = world.get_resource_mut::<Clock>() {
        let error = clock.error(cause);
        clock.failure.get_or_insert(error);
    }
}
