//! What cells do between sweeps: they follow rules, grow, die, change kind and divide, and the timeline acts on them.

use bevy_ecs::prelude::*;

use super::events::EventKind;
use super::{division, lifecycle, population, rules, signals};
use crate::cells::Roster;
use crate::cells::behaviours::{Death, Division, Growth, Transitions};
use crate::cells::sample::{self, Pending};
use crate::error::Result;
use crate::pixels::Lattice;
use crate::schedule::setup;
use crate::schedule::{Cached, Clock, Stage, Stages, ever_had, failure};
use crate::timeline;

pub fn register(stages: &mut Stages) {
    stages.add_if(Stage::Rules, rules::are_any, rules::apply_to_all);
    let any_lost = |world: &World| !world.resource::<Lattice>().packed.emptied().is_empty();
    stages.add_occasional(
        Stage::Sweep,
        |_| true,
        any_lost,
        |world| {
            population::bury_emptied(world, Some(EventKind::Lost));
            Ok(())
        },
    );
    let (mut lifecycle, mut dividing) = (lifecycle::Lifecycle::default(), Cached::default());
    let has_lifecycle =
        |world: &World| ever_had::<Growth>(world) || ever_had::<Death>(world) || ever_had::<Transitions>(world);
    stages.add_if(Stage::Lifecycle, has_lifecycle, move |world| lifecycle.step(world));
    stages.add_if(Stage::Division, ever_had::<Division>, move |world| division::divide_those_due(world, &mut dividing));
    stages.add_if(Stage::Timeline, |world| !setup::model(world).timeline.is_empty(), timeline::act);
    stages.add_occasional(Stage::Sample, |_| true, |world| !world.resource::<Pending>().0.is_empty(), sample_pending);
    stages.add_if(Stage::Sample, |world| setup::model(world).stop.is_some(), test_stop);
}

/// Has the new and changed cells draw their values, and applies the rules to them.
pub fn sample_pending(world: &mut World) -> Result<()> {
    if world.resource::<Pending>().0.is_empty() {
        return Ok(());
    }
    let pending = std::mem::take(&mut world.resource_mut::<Pending>().0);
    let mut cells = Vec::with_capacity(pending.len());
    for (id, draws) in pending {
        if let Some(&entity) = world.resource::<Roster>().living.get(&id) {
            sample::draw(world, entity, draws, &[]);
            cells.push(entity);
        }
    }
    rules::apply(world, &cells)
}

pub fn test_stop(world: &mut World) -> Result<()> {
    let model = setup::model(world);
    let Some(stop) = &model.stop else { return Ok(()) };
    let holds = signals::Surroundings::of(world).holds(stop, None).map_err(|cause| failure(world, cause))?;
    world.resource_mut::<Clock>().stopped = holds;
    Ok(())
}
