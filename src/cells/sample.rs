//! The Sample stage: new and changed cells draw their base values, and the scene's `stop` is tested.

use std::collections::BTreeMap;

use bevy_app::App;
use bevy_ecs::prelude::*;
use morula_base::random::{Purpose, Streams};
use morula_scene::model::Kind;
use morula_scene::model::law::Distribution;
use morula_scene::model::parameter::Parameter;

use super::signals::Surroundings;
use super::value::Value;
use super::{Roster, behaviours, rules};
use crate::equations::sbml;
use crate::error::Result;
use crate::schedule::setup::{self, Setup};
use crate::schedule::{Clock, Stage, Step, failure};

pub fn plugin(app: &mut App) {
    let is_needed = |pending: Res<Pending>, setup: Res<Setup>| !pending.0.is_empty() || setup.model.stop.is_some();
    let systems = (Stage::Sample.runs(sample_pending), Stage::Sample.runs(test_stop));
    app.add_systems(Step, systems.chain().run_if(is_needed));
}

/// Which of its kind's distributions a cell draws from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Draws {
    None,
    Redrawn,
    /// All of them, unless its new kind's `on_becoming` says none.
    Changed,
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

/// A cell's own base values; of two for one parameter the later counts. `given` holds those from a file, which win
/// over a draw unless it says `overwrite`.
pub fn values(
    kind: &Kind,
    id: u32,
    streams: Streams,
    draws: Draws,
    given: &[(Parameter, f64)],
) -> impl Iterator<Item = (Parameter, f64)> {
    let is_drawn = move |distribution: &&Distribution| {
        let is_asked = match draws {
            Draws::None => false,
            Draws::Redrawn => distribution.redraw,
            Draws::Changed => kind.on_becoming.draws,
            Draws::All => true,
        };
        is_asked && (distribution.overwrite || given.iter().all(|&(parameter, _)| parameter != distribution.parameter))
    };
    let drawn = kind.distributions.iter().filter(is_drawn).map(move |distribution| {
        let mut stream = streams.open(Purpose::Distribution, id, distribution.stream);
        (distribution.parameter, distribution.law.draw(&mut stream))
    });
    given.iter().copied().chain(drawn)
}

pub fn draw(world: &mut World, entity: Entity, draws: Draws, given: &[(Parameter, f64)]) {
    let model = setup::model(world);
    let streams = setup::streams(world);
    let identity = super::cell(world, entity).identity;
    let mut cell = world.entity_mut(entity);
    let kind = &model.kinds[usize::from(identity.kind)];
    let own: Vec<_> = values(kind, identity.id, streams, draws, given).collect();
    for &(parameter, value) in &own {
        behaviours::write(&mut cell, parameter, Value::new(value));
    }
    if draws >= Draws::Changed {
        sbml::begin(&mut cell, kind, &own, streams.step);
    } else {
        sbml::follow_edit(&mut cell, kind, streams.step);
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
    rules::apply_to(world, &cells)
}

pub fn test_stop(world: &mut World) -> Result<()> {
    let stops = stop_holds(Surroundings::of(world)).map_err(|cause| failure(world, cause))?;
    world.resource_mut::<Clock>().stopped = stops;
    Ok(())
}

fn stop_holds(around: Surroundings) -> Result<bool, String> {
    let Some(stop) = &around.model.stop else { return Ok(false) };
    let value = around.evaluate(stop);
    if value.is_nan() { Err(format!("the condition `{}` is not a number", stop.text)) } else { Ok(value != 0.0) }
}
