//! The Lifecycle stage, after the triggers: growth, then death and changes of kind.

use bevy_app::App;
use bevy_ecs::prelude::*;
use morula_base::random::{Lottery, Purpose, weighted};
use morula_scene::model::parameter::{PERIMETER_TARGET, Parameter, VOLUME_TARGET};
use morula_scene::model::{KindIndex, Model};

use super::behaviours::{Death, Growth, Perimeter, Transitions, Volume};
use super::triggers::FireTriggers;
use super::value::Value;
use super::{Cell, Roster, population};
use crate::error::Result;
use crate::schedule::{Stage, Step, ThisStep};

pub fn plugin(app: &mut App) {
    app.add_observer(super::clusters::on_joining);
    let systems = (Stage::Lifecycle.runs(grow), Stage::Lifecycle.runs(die_or_change_kind)).chain();
    let is_needed = any_match_filter::<Or<(With<Growth>, With<Death>, With<Transitions>)>>;
    app.add_systems(Step, systems.after(FireTriggers).run_if(is_needed));
}

fn grow(now: ThisStep, mut cells: Query<(&Cell, &Growth, &mut Volume, Option<&mut Perimeter>)>) -> Result<()> {
    for (cell, growth, mut volume, mut perimeter) in &mut cells {
        let target = (volume.target.base + growth.rate.effective).min(growth.limit.effective);
        if target > volume.target.base {
            resize(now.model(), cell.kind_index(), target, &mut volume, perimeter.as_deref_mut());
            if !(target.is_finite() && perimeter.is_none_or(|perimeter| perimeter.target.base.is_finite())) {
                let cause = "`growth.rate` has taken its volume or perimeter target to infinity";
                return Err(now.clock.error(format!("cell {}: {cause}", cell.id())));
            }
        }
    }
    Ok(())
}

/// Sets the base volume target, and scales the perimeter target with it. A ruled value waits for its rule.
pub fn resize(model: &Model, kind: usize, target: f64, volume: &mut Volume, perimeter: Option<&mut Perimeter>) {
    let set = |value: &mut Value, parameter: Parameter, base: f64| {
        value.base = base;
        if !model.kinds.get(kind).is_some_and(|kind| kind.is_ruled(parameter)) {
            value.effective = base;
        }
    };
    if let Some(perimeter) = perimeter.filter(|_| volume.target.base > 0.0) {
        let ratio = target / volume.target.base;
        let factor = if model.space.axes == 2 { ratio.sqrt() } else { libm::cbrt(ratio * ratio) };
        let scaled = perimeter.target.base * factor;
        set(&mut perimeter.target, PERIMETER_TARGET, scaled);
    }
    set(&mut volume.target, VOLUME_TARGET, target);
}

#[derive(Clone, Copy)]
enum Outcome {
    Dies,
    Becomes(KindIndex),
}

/// Death and the changes of kind compete: at most one happens to a cell.
fn die_or_change_kind(
    now: ThisStep,
    roster: Res<Roster>,
    cells: Query<(Entity, &Cell, AnyOf<(&Death, &Transitions)>)>,
    mut commands: Commands,
) -> Result<()> {
    let mut lottery = Lottery::new(now.streams(), Purpose::Lifecycle, roster.living.len());
    let mut chosen = Vec::new();
    for (entity, cell, (death, transitions)) in &cells {
        let dying = death.map_or(0.0, |death| death.rate.effective);
        let changes = transitions.into_iter().flat_map(|rates| rates.0.effective());
        let total = dying + changes.clone().map(|(_, rate)| rate).sum::<f64>();
        let Some(mut stream) = lottery.happens(cell.id(), total) else { continue };
        let mut rates = vec![(Outcome::Dies, dying)];
        for (kind, rate) in changes {
            if kind as usize >= now.model().kinds.len() {
                return Err(now.clock.error(format!("cell {}: its `Transitions` are another scene's", cell.id())));
            }
            rates.push((Outcome::Becomes(kind as KindIndex), rate));
        }
        if let Some(outcome) = weighted(&rates, &mut stream) {
            chosen.push((cell.id(), entity, outcome));
        }
    }
    if chosen.is_empty() {
        return Ok(());
    }
    chosen.sort_unstable_by_key(|&(id, ..)| id);
    commands.queue(Stage::Lifecycle.command(move |world: &mut World| {
        for (_, entity, outcome) in chosen {
            match outcome {
                // A part has gone with its leader.
                _ if !super::is_living(world, entity) => {}
                Outcome::Dies => population::kill(world, entity, None),
                Outcome::Becomes(kind) => population::change_kind(world, entity, kind),
            }
        }
    }));
    Ok(())
}
