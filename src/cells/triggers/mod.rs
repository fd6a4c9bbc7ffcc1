//! Triggers, at the start of Lifecycle. All conditions are read first, and then the cells act in the order of their ids.

mod act;

use bevy_app::App;
use bevy_ecs::prelude::*;
use morula_base::random::Purpose;
use morula_scene::model::formula::Formula;
use morula_scene::model::parameter::Digits;
use morula_scene::model::trigger::Trigger;

use self::act::Firing;
use super::columns::{self, Fault};
use super::signals::{Readings, Senses};
use crate::error::Result;
use crate::schedule::setup::{Setup, Workers};
use crate::schedule::{Stage, Step};

#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct FireTriggers;

pub fn plugin(app: &mut App) {
    let is_needed = |setup: Res<Setup>| setup.model.kinds.iter().any(|kind| !kind.triggers.is_empty());
    app.add_systems(Step, Stage::Lifecycle.runs(fire_triggers).in_set(FireTriggers).run_if(is_needed));
}

/// A bit for each of the cell's triggers that has fired, and waits for its condition to turn false.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct Spent(pub u64);

impl Spent {
    fn of(cell: EntityRef) -> Spent {
        cell.get().copied().unwrap_or_default()
    }

    fn has(self, trigger: usize) -> bool {
        self.0 >> trigger & 1 == 1
    }
}

/// Lets the triggers at these places in the kind's list fire again.
pub fn rearm(cell: &mut EntityWorldMut, triggers: impl IntoIterator<Item = usize>) {
    if let Some(mut spent) = cell.get_mut::<Spent>() {
        triggers.into_iter().for_each(|trigger| spent.0 &= !(1 << trigger));
    }
}

/// Makes all of a cell's triggers untested.
pub fn rearm_all(cell: &mut EntityWorldMut) {
    if let Some(mut spent) = cell.get_mut::<Spent>() {
        *spent = Spent::default();
    }
}

/// What the test of one cell's trigger has shown, if it is anything new.
enum Finding {
    Fires(Firing),
    TurnedFalse { cell: Entity, trigger: usize },
}

fn fire_triggers(readings: Readings, workers: Res<Workers>, mut commands: Commands) -> Result<()> {
    let around = readings.surroundings();
    let findings = columns::survey_kinds(around, &workers, &around.lattice.cells(), |kind, cells, findings, faults| {
        for (index, trigger) in kind.triggers.iter().enumerate() {
            test(trigger, index, cells, findings, faults);
        }
    });
    let findings = findings.map_err(|cause| readings.now.clock.error(cause))?;
    if !findings.is_empty() {
        commands.queue(Stage::Lifecycle.command(|world: &mut World| follow(world, findings)));
    }
    Ok(())
}

fn test(trigger: &Trigger, index: usize, cells: &[Senses], findings: &mut Vec<Finding>, faults: &mut Vec<Fault>) {
    let column = |formula: &Option<Formula>| formula.as_ref().map(|formula| columns::evaluate(formula, cells));
    let conditions = column(&trigger.when);
    let rates = column(&trigger.rate);
    for (row, senses) in cells.iter().enumerate() {
        let id = senses.cell.id();
        let mut blame = |part: &str, cause: String| {
            faults.push(Fault {
                cell: id,
                cause: format!("kinds.{}.triggers.{index}.{part} {cause}", senses.cell.kind()),
            });
        };
        let condition = conditions.as_ref().map_or(1.0, |conditions| conditions[row]);
        let holds = condition != 0.0;
        if condition.is_nan() {
            blame("when", "is not a number".into());
        }
        let fires = match rates.as_ref().map(|rates| rates[row]) {
            Some(rate) if holds && rate > 0.0 => {
                let chance = senses.around().streams().chance(Purpose::Trigger, id, 2 * index as u64);
                // The probability is below the rate, and that test is cheaper.
                chance < rate && chance < -libm::expm1(-rate)
            }
            Some(rate) if holds && rate != 0.0 => {
                blame("rate", format!("must be at least 0, not {}", Digits(rate)));
                false
            }
            Some(_) => false,
            None => {
                let is_spent = Spent::of(senses.entity).has(index);
                if is_spent && !holds {
                    findings.push(Finding::TurnedFalse { cell: senses.entity.id(), trigger: index });
                }
                holds && !is_spent
            }
        };
        if fires {
            findings.push(Finding::Fires(Firing { id, trigger: index, kind: senses.cell.identity.kind }));
        }
    }
}

fn follow(world: &mut World, findings: Vec<Finding>) -> Result<()> {
    let mut firings = Vec::new();
    for finding in findings {
        match finding {
            Finding::Fires(firing) => firings.push(firing),
            Finding::TurnedFalse { cell, trigger } => rearm(&mut world.entity_mut(cell), [trigger]),
        }
    }
    firings.sort_unstable();
    act::carry_out(world, &firings)
}
