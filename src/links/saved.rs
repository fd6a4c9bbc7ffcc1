//! Links in a checkpoint.

use bevy_ecs::prelude::*;

use super::{Link, Links, edit};
use crate::pixels::Lattice;

pub fn save(world: &World) -> Vec<Link> {
    world.resource::<Links>().all(&world.resource::<Lattice>().packed)
}

/// `None` if no run could have had them.
pub fn restore(world: &mut World, saved: Vec<Link>) -> Option<()> {
    for link in saved {
        let ends = edit::locate(world, &link).ok()?;
        if world.resource::<Links>().find(ends.slot, link.to).is_some() {
            return None;
        }
        edit::spawn(world, ends, link.own_values());
    }
    Some(())
}
