//! The section that says which conditions hold already: those of the cells' triggers, and the timeline's.

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;

use super::{Sink, decode};
use crate::cells::Roster;
use crate::cells::triggers::Spent;
use crate::schedule::Clock;
use crate::timeline::watches::Watches;

/// Each cell that has a spent trigger, by id, and [`Watches::holding`].
type Saved = (Vec<(u32, u64)>, BTreeMap<(usize, u64), u32>);

pub fn save(world: &World, sink: &mut Sink) {
    let living = world.resource::<Roster>().living.iter();
    let spent = living.filter_map(|(&id, &cell)| Some((id, world.get::<Spent>(cell)?.0))).filter(|cell| cell.1 != 0);
    let saved: Saved = (spent.collect(), world.resource::<Watches>().holding.clone());
    if saved != Saved::default() {
        sink.put(&saved);
    }
}

pub fn read(bytes: &[u8], world: &mut World) -> Option<()> {
    let (spent, holding): Saved = decode(bytes)?;
    for (id, bits) in spent {
        let cell = *world.resource::<Roster>().living.get(&id)?;
        world.entity_mut(cell).insert(Spent(bits));
    }
    if holding.values().any(|&since| since > world.resource::<Clock>().step) {
        return None;
    }
    world.resource_mut::<Watches>().holding = holding;
    Some(())
}
