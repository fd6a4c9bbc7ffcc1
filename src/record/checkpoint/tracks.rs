//! The section with the tracks that pictures show.

use bevy_ecs::prelude::*;

use super::{Sink, decode};
use crate::cells::Roster;
use crate::record::tracks::{Track, Visit};
use crate::schedule::Clock;

pub fn save(world: &World, sink: &mut Sink) {
    let cells = world.resource::<Roster>().living.iter();
    let saved = Vec::from_iter(cells.filter_map(|(id, &entity)| Some((id, world.get::<Track>(entity)?))));
    if !saved.is_empty() {
        sink.put(&saved);
    }
}

pub fn read(bytes: &[u8], world: &mut World) -> Option<()> {
    let step = world.resource::<Clock>().step;
    let is_possible = |visit: &Visit| visit.step <= step && visit.centre.iter().all(|at| at.is_finite());
    for (id, track) in decode::<Vec<(u32, Track)>>(bytes)? {
        let entity = *world.resource::<Roster>().living.get(&id).filter(|_| track.0.iter().all(is_possible))?;
        world.entity_mut(entity).insert(track);
    }
    Some(())
}
