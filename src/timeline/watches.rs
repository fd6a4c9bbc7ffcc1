//! The entries of the timeline that wait for a condition.

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use morula_base::random::key_of;
use morula_scene::model::formula::Formula;

use crate::cells::signals::Surroundings;
use crate::error::{Error, Result};
use crate::schedule::failure;
use crate::schedule::setup::Setup;

#[derive(Resource, Default)]
pub struct Watches {
    /// The step since which each condition has held. It is known by its entry's place and a hash of its text, so that a
    /// changed one starts untested.
    pub holding: BTreeMap<(usize, u64), u32>,
    conditions: Vec<(usize, Formula)>,
    /// That of the model which the conditions were compiled for.
    revision: Option<u64>,
}

/// Tests the conditions, and returns the places of the entries that are due by them.
pub fn due(world: &mut World) -> Result<Vec<usize>> {
    world.resource_scope(|world, mut watches: Mut<Watches>| {
        let Setup { model, revision, .. } = world.resource();
        if watches.revision != Some(*revision) {
            watches.conditions = model.timeline.conditions(&model.names).map_err(Error::Input)?;
            watches.revision = Some(*revision);
        }
        let around = Surroundings::of(world);
        let mut holding = BTreeMap::new();
        let mut due = Vec::new();
        for (place, condition) in &watches.conditions {
            let value = around.evaluate(condition);
            if value.is_nan() {
                return Err(failure(world, format!("the timeline's condition `{}` is not a number", condition.text)));
            }
            if value != 0.0 {
                let key = (*place, key_of(&condition.text));
                let since = watches.holding.get(&key).copied().unwrap_or(around.step);
                holding.insert(key, since);
                due.extend(model.timeline[*place].is_due_since(since, around.step).then_some(*place));
            }
        }
        watches.holding = holding;
        Ok(due)
    })
}
