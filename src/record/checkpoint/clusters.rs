//! The section that says which cells are parts of others.

use bevy_ecs::prelude::*;

use super::{Sink, decode};
use crate::cells::Roster;
use crate::pixels::Lattice;
use crate::{PartOf, Parts};

/// The id of each part that does not lead, with its leader's.
type Saved = Vec<(u32, u32)>;

pub fn save(world: &World, sink: &mut Sink) {
    let packed = &world.resource::<Lattice>().packed;
    let cells = packed.occupied().map(|slot| packed.occupant(slot));
    let mut saved: Saved = cells.filter(|cell| cell.cluster != cell.id).map(|cell| (cell.id, cell.cluster)).collect();
    saved.sort_unstable();
    if !saved.is_empty() {
        sink.put(&saved);
    }
}

pub fn read(bytes: &[u8], world: &mut World) -> Option<()> {
    for (part, leader) in decode::<Saved>(bytes)? {
        let living = &world.resource::<Roster>().living;
        let [part, leader] = [*living.get(&part)?, *living.get(&leader)?];
        let is_taken = [part, leader].iter().any(|&cell| world.get::<PartOf>(cell).is_some());
        if part == leader || is_taken || world.get::<Parts>(part).is_some() {
            return None;
        }
        world.entity_mut(part).insert(PartOf(leader));
    }
    Some(())
}
