//! The actions of the triggers that have fired.

use std::collections::BTreeSet;

use bevy_ecs::prelude::*;
use morula_base::random::{Purpose, weighted};
use morula_potts::lattice::label::kind_number;
use morula_scene::model::formula::{Formula, Variable};
use morula_scene::model::signal::Signal;
use morula_scene::model::trigger::{Assignment, CellAction};
use morula_scene::model::{KindIndex, Model};

use super::Spent;
use crate::cells::division::Ordered;
use crate::cells::signals::Surroundings;
use crate::cells::{self, Roster, assign, columns, population};
use crate::error::Result;
use crate::schedule::setup;

/// They sort in the order in which they act.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Firing {
    pub id: u32,
    /// Its place in the list of this kind, which the cell may have left by the time it acts.
    pub trigger: usize,
    pub kind: KindIndex,
}

pub fn carry_out(world: &mut World, firings: &[Firing]) -> Result<()> {
    let model = setup::model(world);
    let mut actors = Actors { totals: totals(world, &model, firings), recast: BTreeSet::new(), world };
    for &Firing { id, trigger: index, kind } in firings {
        let trigger = &model.kinds[usize::from(kind)].triggers[index];
        let Some(cell) = actors.living(id) else { continue };
        let partner = trigger.with.and_then(|kind| match &trigger.with_id {
            Some(id) => named_partner(actors.world, cell, kind, id),
            None => draw_partner(actors.world, cell, kind, index),
        });
        if trigger.with.is_some() && partner.is_none() {
            continue;
        }
        if trigger.edge().is_some() && !actors.recast.contains(&id) {
            actors.world.entity_mut(cell).entry::<Spent>().or_default().get_mut().0 |= 1 << index;
        }
        actors.perform(&trigger.actions, id, partner)?;
    }
    Ok(())
}

/// What the assignments read of all cells or sites. It is held as it was before any cell acted.
fn totals(world: &World, model: &Model, firings: &[Firing]) -> Vec<(Variable, f64)> {
    let fired: BTreeSet<_> = firings.iter().map(|firing| (firing.kind, firing.trigger)).collect();
    let assignments =
        fired.into_iter().flat_map(|(kind, index)| model.kinds[usize::from(kind)].triggers[index].assignments());
    // A scene variable is read as it is, so that cells can count in one.
    let is_held =
        |variable: &Variable| variable.is_of_scene() && !matches!(variable, Variable::Signal(Signal::Variable(_)));
    let held = assignments.flat_map(|assignment| assignment.value.variables()).filter(is_held);
    let around = Surroundings::of(world);
    held.map(|variable| (variable.clone(), around.read(&variable))).collect()
}

/// The id that the formula gives, if another living cell has it and is of this kind.
fn named_partner(world: &World, cell: Entity, kind: KindIndex, id: &Formula) -> Option<u32> {
    let around = Surroundings::of(world);
    let wanted = columns::evaluate(id, &[around.senses(cell)])[0];
    let id = Some(wanted as u32).filter(|&id| f64::from(id) == wanted)?;
    let partner = *around.roster.living.get(&id)?;
    (partner != cell && around.cell(partner).identity.kind == kind).then_some(id)
}

/// The id of a touching cell of this kind, drawn by shared perimeter.
fn draw_partner(world: &World, cell: Entity, kind: KindIndex, trigger: usize) -> Option<u32> {
    let around = Surroundings::of(world);
    let senses = around.senses(cell);
    let of_kind = senses.touching().iter().filter(|&&(label, _)| kind_number(label) == usize::from(kind) + 1);
    let mut candidates: Vec<(u32, f64)> =
        of_kind.map(|&(label, pairs)| (around.lattice.packed.occupant_of(label).id, pairs as f64)).collect();
    if candidates.is_empty() {
        return None;
    }
    candidates.sort_unstable_by_key(|&(id, _)| id);
    weighted(&candidates, &mut around.streams().open(Purpose::Trigger, senses.cell.id(), 2 * trigger as u64 + 1))
}

struct Actors<'w> {
    world: &'w mut World,
    totals: Vec<(Variable, f64)>,
    /// The ids of those that have changed kind, and so start untested.
    recast: BTreeSet<u32>,
}

impl Actors<'_> {
    fn living(&self, id: u32) -> Option<Entity> {
        self.world.resource::<Roster>().living.get(&id).copied()
    }

    fn perform(&mut self, actions: &[CellAction], id: u32, partner: Option<u32>) -> Result<()> {
        for action in actions {
            let Some(cell) = self.living(id) else { break };
            match action {
                CellAction::Assign(assignments) => self.assign(cell, assignments)?,
                CellAction::Divide => _ = self.world.resource_mut::<Ordered>().0.insert(id),
                &CellAction::Become(kind) => {
                    if cells::cell(self.world, cell).identity.kind != kind {
                        self.recast.insert(id);
                    }
                    population::change_kind(self.world, cell, kind);
                }
                CellAction::Die { cause } => population::kill(self.world, cell, cause.clone()),
                CellAction::Other(actions) => self.perform(actions, partner.expect("`Other` needs `with`"), None)?,
            }
        }
        Ok(())
    }

    fn assign(&mut self, cell: Entity, assignments: &[Assignment]) -> Result<()> {
        assign::draw_first(self.world, cell);
        let held = |variable: &Variable| self.totals.iter().find(|total| total.0 == *variable).map(|total| total.1);
        let values = assign::evaluate(self.world, cell, assignments, held)?;
        for (assignment, value) in assignments.iter().zip(values) {
            assign::set(self.world, cell, assignment.target, value);
        }
        Ok(())
    }
}
