//! The Lifecycle stage: growth, then death and changes of kind.

use bevy_ecs::prelude::*;
use morula_base::random::{Lottery, Purpose, weighted};
use morula_scene::model::parameter::{PERIMETER_TARGET, VOLUME_TARGET};
use morula_scene::model::{KindIndex, Model};

use super::events::EventKind;
use super::population;
use crate::cells::behaviours::{Death, Growth, Perimeter, Transitions, Volume};
use crate::cells::value::Value;
use crate::cells::{Cell, Roster};
use crate::error::Result;
use crate::schedule::Cached;
use crate::schedule::setup;

#[derive(Default)]
pub struct Lifecycle {
    growing: Cached<(&'static Cell, &'static Growth, &'static mut Volume, Option<&'static mut Perimeter>)>,
    mortal: Cached<(Entity, &'static Cell, AnyOf<(&'static Death, &'static Transitions)>)>,
}

/// Sets the base volume target, and scales the perimeter target with it. A ruled value waits for its rule.
pub fn resize(model: &Model, kind: usize, target: f64, volume: &mut Volume, perimeter: Option<&mut Perimeter>) {
    let set = |value: &mut Value, parameter, base: f64| {
        *value = Value { base, effective: if model.kinds[kind].is_ruled(parameter) { value.effective } else { base } };
    };
    if let Some(perimeter) = perimeter.filter(|_| volume.target.base > 0.0) {
        let ratio = target / volume.target.base;
        let scaled =
            perimeter.target.base * if model.space.axes == 2 { ratio.sqrt() } else { libm::cbrt(ratio * ratio) };
        set(&mut perimeter.target, PERIMETER_TARGET, scaled);
    }
    set(&mut volume.target, VOLUME_TARGET, target);
}

impl Lifecycle {
    pub fn step(&mut self, world: &mut World) -> Result<()> {
        let (model, streams) = (setup::model(world), setup::streams(world));
        for (cell, growth, mut volume, mut perimeter) in self.growing.get(world).iter_mut(world) {
            let target = (volume.target.base + growth.rate.effective).min(growth.limit.effective);
            if target > volume.target.base {
                resize(&model, cell.kind_index(), target, &mut volume, perimeter.as_deref_mut());
            }
        }
        let mut lottery = Lottery::new(streams, Purpose::Lifecycle, world.resource::<Roster>().living.len());
        let mut fates = Vec::new();
        for (entity, cell, (death, transitions)) in self.mortal.get(world).iter(world) {
            let changes = transitions.into_iter().flat_map(|rates| rates.0.effective());
            let dying = death.map_or(0.0, |death| death.rate.effective);
            let total = dying + changes.clone().map(|change| change.1).sum::<f64>();
            if let Some(mut stream) = lottery.happens(cell.id(), total) {
                let changes = changes.map(|(kind, rate)| (Some(kind as KindIndex), rate));
                let rates = Vec::from_iter([(None, dying)].into_iter().chain(changes));
                fates.extend(weighted(&rates, &mut stream).map(|fate| (cell.id(), entity, fate)));
            }
        }
        fates.sort_unstable_by_key(|fate| fate.0);
        for (_, entity, fate) in fates {
            match fate {
                None => population::remove(world, entity, EventKind::Death),
                Some(kind) => population::change_kind(world, entity, kind),
            }
        }
        Ok(())
    }
}
