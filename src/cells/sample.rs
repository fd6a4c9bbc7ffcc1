//! Drawing cells' base values from their kind's distributions.

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use morula_base::random::Purpose;
use morula_scene::model::parameter::Parameter;

use super::behaviours;
use super::value::Value;
use crate::schedule::setup;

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
