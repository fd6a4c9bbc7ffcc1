//! The section that says where each cell came from: its placed ancestor, and its centroid before the last sweep.

use bevy_ecs::prelude::*;

use super::{Sink, decode};
use crate::cells::{self, Cell, Roster};
use crate::pixels::Lattice;

/// For each cell, by id.
type Saved = Vec<(u32, Option<[f64; 3]>)>;

pub fn save(world: &World, sink: &mut Sink) {
    let lattice = world.resource::<Lattice>();
    let cells = world.resource::<Roster>().living.values().map(|&entity| cells::cell(world, entity));
    sink.put(&Saved::from_iter(cells.map(|cell| (cell.clone_id(), lattice.former_centres[cell.slot()]))));
}

pub fn read(bytes: &[u8], world: &mut World) -> Option<()> {
    let saved: Saved = decode(bytes)?;
    let living = world.resource::<Roster>().living.clone();
    if saved.len() != living.len() {
        return None;
    }
    for ((id, entity), (clone_id, former_centre)) in living.into_iter().zip(saved) {
        if !(1..=id).contains(&clone_id) || !former_centre.iter().flatten().all(|part| part.abs() < 1e100) {
            return None;
        }
        let mut cell = world.get_mut::<Cell>(entity)?;
        cell.clone_id = clone_id;
        let slot = cell.slot();
        world.resource_mut::<Lattice>().former_centres[slot] = former_centre;
    }
    Some(())
}
