//! The Sweep stage: the energy terms, and the Metropolis copy attempts that they weigh.

mod chemotaxis;
mod physics;
pub mod push;
pub mod term;
#[cfg(test)]
mod tests;

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_ecs::system::{SystemParam, SystemState};
use morula_base::random::{Purpose, Streams, direction};
use morula_base::space::Point;
use morula_base::vector;
use morula_potts::kernel::{self, Terms, Tuning};
use morula_potts::physics::Physics;
use morula_potts::term::Term;
use morula_potts::{RARE_TERMS, layout};

use self::chemotaxis::Attraction;
use self::physics::{AnyChanged, Parts};
use self::push::{Heading, Push};
use self::term::{EnergyTerm, HasHostTerms, HostTerms, OnLattice};
use crate::cells::Cell;
use crate::cells::behaviours::{Chemotaxis, Drive, Persistence};
use crate::cells::events::EventKind;
use crate::cells::population;
use crate::error::{Error, Result};
use crate::fields::Fields;
use crate::pixels::Lattice;
use crate::schedule::setup::Workers;
use crate::schedule::setup::{self, Setup};
use crate::schedule::{Clock, Stage, Step};

/// How much the sweep has done in this process.
#[derive(Resource, Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct SweepCounts {
    /// Offers of a site to another owner, between sites that are not frozen.
    pub attempts: u64,
    /// Those that were accepted.
    pub copies: u64,
}

#[derive(SystemParam)]
struct Inputs<'w, 's> {
    lattice: ResMut<'w, Lattice>,
    counts: ResMut<'w, SweepCounts>,
    setup: Res<'w, Setup>,
    clock: Res<'w, Clock>,
    crew: Res<'w, Workers>,
    all: Query<'w, 's, Parts>,
    changed: Query<'w, 's, Parts, AnyChanged>,
}

/// What the rarer terms read. Fetching it would take a twentieth of a small scene's step.
#[derive(SystemParam)]
struct RareInputs<'w, 's> {
    fields: Res<'w, Fields>,
    host_terms: Res<'w, HostTerms>,
    driven: Query<'w, 's, (&'static Cell, &'static Drive)>,
    persistent: Query<'w, 's, (&'static Cell, &'static Persistence, &'static mut Heading)>,
    sensing: Query<'w, 's, (&'static Cell, &'static Chemotaxis)>,
}

fn has_rare_terms(
    cells: Query<(), Or<(With<Chemotaxis>, With<Persistence>, With<Drive>)>>,
    of_host: Option<Res<HasHostTerms>>,
) -> bool {
    of_host.is_some() || !cells.is_empty()
}

/// What the stage keeps between steps. None of it is state.
#[derive(Default)]
pub struct Sweeper {
    all_inputs: Option<SystemState<(Inputs<'static, 'static>, RareInputs<'static, 'static>)>>,
    physics: Option<Physics>,
    tuning: Tuning,
}

pub fn plugin(app: &mut App) {
    app.init_resource::<HostTerms>();
    let sweep = (
        Stage::Sweep.runs(sweep_with_terms).run_if(has_rare_terms),
        Stage::Sweep.runs(sweep).run_if(not(has_rare_terms)),
        Stage::Sweep.runs(remove_lost_cells).run_if(is_any_lost),
    );
    app.add_systems(Step, (sweep.chain(), Stage::ActivityDecay.runs(decay_activity)));
}

fn sweep(mut inputs: Inputs, mut physics: Local<Option<Physics>>) -> Result<()> {
    let physics = inputs.follow(&mut physics)?;
    inputs.sweep(physics, &[], &[], Tuning::default());
    Ok(())
}

fn sweep_with_terms(world: &mut World, mut sweeper: Local<Sweeper>) -> Result<()> {
    sweeper.sweep(world)
}

fn is_any_lost(lattice: If<Res<Lattice>>) -> bool {
    !lattice.packed.emptied.is_empty()
}

fn remove_lost_cells(mut commands: Commands) {
    commands.queue(Stage::Sweep.command(|world: &mut World| population::bury_emptied(world, Some(EventKind::Lost))));
}

fn decay_activity(mut lattice: ResMut<Lattice>) {
    lattice.packed.now += 1;
}

impl Inputs<'_, '_> {
    /// Brings what the sweep derives from the model and from the cells up to date.
    fn follow<'p>(&mut self, physics: &'p mut Option<Physics>) -> Result<&'p Physics> {
        let Setup { model, revision, .. } = &*self.setup;
        physics.take_if(|physics| physics.revision != *revision);
        let changed = physics.is_some().then_some(&self.changed);
        let physics = physics.get_or_insert_with(|| physics::of_model(model, *revision, &self.lattice.packed));
        physics::follow(physics, &mut self.lattice.packed, model, &self.all, changed)
            .map_err(|cause| Error::Run { step: self.clock.step, cause })?;
        Ok(physics)
    }

    fn sweep(&mut self, physics: &Physics, built_in: &[&dyn Term], of_host: &[Box<dyn EnergyTerm>], tuning: Tuning) {
        let Lattice { packed: lattice, entities, .. } = &mut *self.lattice;
        let model = &self.setup.model;
        let of_host: Vec<_> = of_host.iter().map(|term| OnLattice(term.as_ref(), entities)).collect();
        let terms: &Vec<_> = &built_in.iter().copied().chain(of_host.iter().map(|term| term as _)).collect();
        let streams = Streams { seed: model.seed, step: self.clock.step };
        layout::upkeep(lattice, physics, self.crew.threads(), model.serial, streams);
        let mut counts = morula_potts::SweepCounts::default();
        kernel::sweep(lattice, physics, terms, self.crew.threads(), streams, tuning, &mut counts);
        self.counts.attempts += counts.attempts;
        self.counts.copies += counts.copies;
    }
}

impl Sweeper {
    fn sweep(&mut self, world: &mut World) -> Result<()> {
        let tuning = self.tuning;
        self.with_terms(world, |inputs, physics, built_in, of_host| {
            let terms: Vec<&dyn Term> = built_in.into_iter().flatten().collect();
            inputs.sweep(physics, &terms, of_host, tuning);
        })
    }

    /// Weighs one attempt with the sweep's own code, and makes the copy if asked. `None` if the sites are not copy
    /// neighbours.
    pub fn explain(&mut self, world: &mut World, source: Point, target: Point, apply: bool) -> Result<Option<Terms>> {
        self.with_terms(world, |inputs, physics, rare, _| {
            kernel::explain(&mut inputs.lattice.packed, physics, rare, source, target, apply)
        })
    }

    /// Brings everything that the energy needs up to date, runs `work`, and turns the headings by how cells moved.
    fn with_terms<T>(
        &mut self,
        world: &mut World,
        work: impl FnOnce(&mut Inputs, &Physics, [Option<&dyn Term>; RARE_TERMS.len()], &[Box<dyn EnergyTerm>]) -> T,
    ) -> Result<T> {
        self.give_headings(world);
        let mut terms = std::mem::take(&mut world.resource_mut::<HostTerms>().0);
        terms.iter_mut().for_each(|term| term.prepare(world));
        world.resource_mut::<HostTerms>().0 = terms;
        let state = self.all_inputs.get_or_insert_with(|| SystemState::new(world));
        let (mut inputs, mut rare) = state.get_mut(world).expect("a simulation's resources are never removed");
        let physics = inputs.follow(&mut self.physics)?;

        let slots = inputs.lattice.packed.occupants.len();
        let sensing = rare.sensing.iter().map(|(cell, senses)| (cell.slot(), senses));
        let attraction = Attraction::new(&rare.fields, slots, inputs.setup.model.kinds.len() + 1, sensing);
        let headed = rare
            .persistent
            .iter()
            .map(|(cell, p, heading)| (cell.slot(), heading.direction().map(|d| d * p.strength.effective)));
        let persistence = Push::new(slots, headed);
        let drive = Push::new(
            slots,
            rare.driven.iter().map(|(cell, d)| (cell.slot(), [d.x, d.y, d.z].map(|part| part.effective))),
        );

        let before: Vec<_> =
            rare.persistent.iter().map(|(cell, ..)| inputs.lattice.packed.centre(cell.slot())).collect();
        let result = work(
            &mut inputs,
            physics,
            [as_term(&attraction), as_term(&persistence), as_term(&drive)],
            &rare.host_terms.0,
        );
        // Before the first step attempts are only being explained.
        for ((cell, persistence, mut heading), before) in
            rare.persistent.iter_mut().zip(before).filter(|_| inputs.clock.step > 0)
        {
            heading
                .turn(vector::minus(inputs.lattice.packed.centre(cell.slot()), before), persistence.memory.effective);
        }
        Ok(result)
    }

    fn give_headings(&mut self, world: &mut World) {
        let lacking: Vec<_> = world
            .query_filtered::<(Entity, &Cell), (With<Persistence>, Without<Heading>)>()
            .iter(world)
            .map(|(entity, cell)| (entity, cell.id()))
            .collect();
        for (entity, id) in lacking {
            let mut stream = setup::streams(world).open(Purpose::Heading, id, 0);
            let heading = Heading::new(direction(world.resource::<Lattice>().dimensions(), &mut stream));
            world.entity_mut(entity).insert(heading);
        }
    }
}

fn as_term<T: Term>(term: &Option<T>) -> Option<&dyn Term> {
    term.as_ref().map(|term| term as _)
}
