//! Weighing one attempt with the sweep's own code.

use bevy_ecs::prelude::*;
use morula_base::space::Point;
use morula_potts::Explanation;
use morula_potts::links::Choice;

use super::parameters::SweepParameters;
use super::terms::{self, Terms};
use crate::error::Result;
use crate::fields::Fields;
use crate::links::{self, Links};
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

/// The parts by term are those of [`Terms::names`], and then the links. `None` if the sites are not copy neighbours.
pub fn explain(world: &mut World, copy: ListedCopy) -> Result<Option<Explanation>> {
    terms::prepare_all(world)?;
    let weighed = world.run_system_cached_with(weigh, copy).map_err(|error| failure(world, error.to_string()))?;
    links::sweep::follow_copies(world);
    weighed
}

fn weigh(
    In(copy): In<ListedCopy>,
    mut lattice: ResMut<Lattice>,
    mut parameters: SweepParameters,
    mut terms: ResMut<Terms>,
    mut links: ResMut<Links>,
    fields: Res<Fields>,
    this: ThisStep,
) -> Result<Option<Explanation>> {
    let Lattice { packed, entities, .. } = &mut *lattice;
    parameters.copy_to(packed, &this)?;
    packed.decay_activity_until(copy.step);
    let contacts_at = terms.contacts.is_in_use().then(|| terms.names().count());
    let mut terms = terms.lend_all(entities, &fields);
    terms.push(links.lend_anyway(packed, &this.model().links, Choice::InOrder));
    let mut explanation = packed.explain(&mut terms, copy.source, copy.target, copy.accepted);
    if let (Some(Explanation { change, by_term }), Some(index)) = (&mut explanation, contacts_at) {
        // To the modeller this term is a part of J.
        let contacts = by_term.remove(index);
        change.adhesion += contacts;
        change.others -= contacts;
    }
    Ok(explanation)
}
