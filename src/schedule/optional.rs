//! The subjects that a run has from its start or never. Until a run has one, its systems are not in the schedule, so a
//! step does not even ask whether they are needed.

use std::collections::BTreeSet;

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleConfigs;
use bevy_ecs::system::ScheduleSystem;

use super::setup::Setup;
use super::{OPTIONAL, Step};

pub type Systems = ScheduleConfigs<ScheduleSystem>;

pub struct Optional {
    pub is_used: fn(&Setup) -> bool,
    pub systems: fn() -> Systems,
}

/// The places in [`OPTIONAL`] of those that have been added.
#[derive(Resource, Default)]
struct Present(BTreeSet<usize>);

/// For a run that starts. The systems stay, and are skipped in a later run that has no use for them.
pub fn add_those_used(world: &mut World) {
    for (place, &Optional { is_used, systems }) in OPTIONAL.iter().enumerate() {
        if is_used(world.resource()) && world.get_resource_or_init::<Present>().0.insert(place) {
            let systems = systems().run_if(move |setup: Res<Setup>| is_used(&setup));
            world.resource_mut::<Schedules>().add_systems(Step, systems);
        }
    }
}
