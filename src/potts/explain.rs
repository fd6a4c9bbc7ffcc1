//! Weighing one attempt with the sweep's own code.

use bevy_ecs::prelude::*;
use morula_base::space::Point;
use morula_potts::Explanation;

use super::parameters::SweepParameters;
use super::terms::{self, Terms};
use crate::error::Result;
use crate::fields::Fields;
use crate::pixels::Lattice;
use crate::schedule::{ThisStep, failure};

#[derive(Clone, Copy)]
pub struct ListedCopy {
    /// The step to which activity has decayed.
    pub step: u32,
    pub source: Point,
    pub target: Point,
    /// Whether it is made.
    pub accepted: bool,
}

/// The parts by term are those of [`Terms::names`]. `None` if the sites are not copy neighbours.
pub fn explain(world: &mut World, copy: ListedCopy) -> Result<Option<Explanation>> {
    terms::prepare_all(world)?;
    world.run_system_cached_with(weigh, copy).map_err(|error| failure(world, error.to_string()))?
}

fn weigh(
    In(copy): In<ListedCopy>,
    mut lattice: ResMut<Lattice>,
    mut parameters: SweepParameters,
    mut terms: ResMut<Terms>,
    fields: Res<Fields>,
    this: ThisStep,
) -> Result<Option<Explanation>> {
    let Lattice { packed, entities, .. } = &mut *lattice;
    parameters.copy_to(packed, &this)?;
    packed.decay_activity_until(copy.step);
    let mut explanation =
        packed.explain(&mut terms.lend_all(entities, &fields), copy.source, copy.target, copy.accepted);
    if let Some(Explanation { change, by_term }) = explanation.as_mut().filter(|_| terms.contacts.is_in_use()) {
        let contacts = by_term.pop().unwrap_or(0.0);
        change.adhesion += contacts;
        change.others -= contacts;
    }
    Ok(explanation)
}
