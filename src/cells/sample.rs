//! The Sample stage: new and changed cells draw their base values, and the scene's `stop` is tested.

use std::collections::BTreeMap;

use bevy_app::App;
use bevy_ecs::prelude::*;
use morula_base::random::Purpose;
use morula_scene::model::parameter::Parameter;

use super::value::Value;
use super::{Roster, behaviours, rules, signals};
use crate::error::Result;
use crate::schedule::setup::{self, Setup};
use crate::schedule::{Clock, Stage, Step, failure};

pub fn plugin(app: &mut App) {
    let any_pending = |pending: Res<Pending>| !pending.0.is_empty();
    let has_stop = |setup: Res<Setup>| setup.model.stop.is_some();
    let systems =
        (Stage::Sample.runs(sample_pending).run_if(any_pending), Stage::Sample.runs(test_stop).run_if(has_stop));
    app.add_systems(Step, systems.chain());
}

/// Which of its kind's distributions a cell draws from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Draws {
    None,
    Redrawn,
    All,
}

/// The cells, by id, that the Sample stage has to see to.
#[derive(Resource, Default)]
pub struct Pending(pub BTreeMap<u32, Draws>);

impl Pending {
    pub fn add(&mut self, id: u32, draws: Draws) {
        let entry = self.0.entry(id).or_insert(draws);
        *entry = draws.max(*entry);
    }
}

/// `given` holds the values from a file, which win over a draw unless it says `overwrite`.
pub fn draw(world: &mut World, entity: Entity, draws: Draws, given: &[(Parameter, f64)]) {
    let (model, streams, identity) = (setup::model(world), setup::streams(world), super::cell(world, entity).identity);
    let mut cell = world.entity_mut(entity);
    given.iter().for_each(|&(parameter, value)| behaviours::write(&mut cell, parameter, Value::new(value)));
    for distribution in &model.kinds[usize::from(identity.kind)].distributions {
        let asked = draws == Draws::All || (draws == Draws::Redrawn && distribution.redraw);
        if asked && (distribution.overwrite || given.iter().all(|value| value.0 != distribution.parameter)) {
            let value =
                distribution.law.draw(&mut streams.open(Purpose::Distribution, identity.id, distribution.stream));
            behaviours::write(&mut cell, distribution.parameter, Value::new(value));
        }
    }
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
            draw(world, entity, draws, &[]);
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
