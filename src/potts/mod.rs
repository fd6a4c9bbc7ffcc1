//! The Sweep and ActivityDecay stages: the energy terms, and the Metropolis copy attempts that they weigh.

pub mod attempt;
#[cfg(feature = "cli")]
pub mod explain;
mod parameters;
pub mod term;
pub mod terms;
#[cfg(test)]
mod tests;

use bevy_app::App;
use bevy_ecs::prelude::*;
use morula_potts::links::Choice;

use self::parameters::SweepParameters;
use self::terms::{Terms, persistence};
use crate::cells::events::EventKind;
use crate::cells::population;
use crate::error::Result;
use crate::fields::Fields;
use crate::links::{self, Links};
use crate::pixels::Lattice;
use crate::schedule::setup::Workers;
use crate::schedule::{Stage, Step, ThisStep};

/// How much the sweep has done in this process.
#[derive(Resource, Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct SweepCounts {
    /// Offers of a site to another owner, between sites that are not frozen.
    pub attempts: u64,
    /// Those that were accepted.
    pub copies: u64,
}

/// The systems that only the rarer terms need. They share one condition, so that absent terms cost nothing.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct ForTerms;

pub fn plugin(app: &mut App) {
    app.init_resource::<Terms>();
    app.configure_sets(Step, ForTerms.run_if(terms::are_in_use));
    let sweep = (
        Stage::Sweep.runs(terms::prepare_all).in_set(ForTerms),
        Stage::Sweep.runs(sweep),
        Stage::Sweep.runs(persistence::turn_headings).in_set(ForTerms),
        Stage::Sweep.runs(links::sweep::follow_copies).run_if(links::sweep::were_lent),
        Stage::Sweep.runs(remove_lost_cells).run_if(is_any_lost),
    );
    app.add_systems(Step, (sweep.chain(), Stage::ActivityDecay.runs(decay_activity)));
}

fn sweep(
    mut lattice: ResMut<Lattice>,
    mut parameters: SweepParameters,
    (mut terms, mut links): (ResMut<Terms>, ResMut<Links>),
    counts: Option<ResMut<SweepCounts>>,
    fields: Res<Fields>,
    workers: Res<Workers>,
    this: ThisStep,
) -> Result<()> {
    lattice.note_centres();
    let Lattice { packed, entities, .. } = &mut *lattice;
    parameters.copy_to(packed, &this)?;
    let mut lent = terms.lend(entities, &fields);
    lent.extend(links.lend(packed, &this.model().links, Choice::ByLot(this.streams())));
    let done = packed.sweep(&mut lent, workers.threads(), this.streams(), this.model().serial);
    drop(lent);
    if let Some(mut counts) = counts {
        counts.attempts += done.attempts;
        counts.copies += done.copies;
    }
    match terms.contacts.take_fault() {
        Some([a, b]) => Err(this.clock.error(format!("`pair_adhesion` is not a finite number for cells {a} and {b}"))),
        None => Ok(()),
    }
}

fn is_any_lost(lattice: If<Res<Lattice>>) -> bool {
    !lattice.packed.emptied().is_empty()
}

fn remove_lost_cells(world: &mut World) {
    population::bury_emptied(world, Some(EventKind::Lost));
}

fn decay_activity(mut lattice: ResMut<Lattice>) {
    lattice.packed.decay_activity();
}
