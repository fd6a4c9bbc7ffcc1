//! The Sweep stage: the energy terms, and the Metropolis copy attempts that they weigh.

mod act;
mod adhesion;
mod chemotaxis;
mod connected;
mod constraint;
mod kernel;
mod layout;
mod metropolis;
mod physics;
pub mod push;
pub mod term;
#[cfg(test)]
mod tests;
mod turns;

use bevy_ecs::prelude::*;
use bevy_ecs::system::{SystemParam, SystemState};

use self::chemotaxis::Attraction;
pub use self::kernel::Terms;
use self::kernel::Tuning;
use self::physics::{AnyChanged, Parts, Physics};
use self::push::{Heading, Push};
use self::term::{EnergyTerm, HostTerms};
use crate::cells::Cell;
use crate::cells::behaviours::{Chemotaxis, Drive, Persistence};
use crate::crew::Crew;
use crate::error::{Error, Result};
use crate::fields::Fields;
use crate::lattice::Lattice;
use crate::model::space::Point;
use crate::random::{Purpose, Streams, direction};
use crate::setup::{self, Setup};
use crate::stage::{Cached, Clock, Stage, Stages};
use crate::vector;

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
    crew: Res<'w, Crew>,
    fields: Res<'w, Fields>,
    host_terms: Res<'w, HostTerms>,
    all: Query<'w, 's, Parts>,
    changed: Query<'w, 's, Parts, AnyChanged>,
    driven: Query<'w, 's, (&'static Cell, &'static Drive)>,
    persistent: Query<'w, 's, (&'static Cell, &'static Persistence, &'static mut Heading)>,
    sensing: Query<'w, 's, (&'static Cell, &'static Chemotaxis)>,
}

/// The names of the built-in rare terms, in the order in which [`Sweeper::with_terms`] hands them over.
pub const RARE_TERMS: [&str; 3] = ["chemotaxis", "persistence", "drive"];

/// What the stage keeps between steps. None of it is state.
#[derive(Default)]
pub struct Sweeper {
    inputs: Option<SystemState<Inputs<'static, 'static>>>,
    without_heading: Cached<(Entity, &'static Cell), (With<Persistence>, Without<Heading>)>,
    physics: Option<Physics>,
    tuning: Tuning,
}

struct Ready<'a> {
    lattice: &'a mut Lattice,
    physics: &'a Physics,
    rare: [Option<&'a dyn EnergyTerm>; RARE_TERMS.len()],
    /// Those of `rare` that are in use, and the host's.
    terms: &'a [&'a dyn EnergyTerm],
    crew: &'a Crew,
    counts: &'a mut SweepCounts,
    serial: bool,
    streams: Streams,
}

pub fn register(stages: &mut Stages) {
    let mut sweeper = Sweeper::default();
    stages.add(Stage::Sweep, move |world| sweeper.sweep(world));
    stages.add(Stage::ActivityDecay, |world| {
        world.resource_mut::<Lattice>().now += 1;
        Ok(())
    });
}

impl Sweeper {
    fn sweep(&mut self, world: &mut World) -> Result<()> {
        let tuning = self.tuning;
        self.with_terms(world, |Ready { lattice, physics, terms, crew, counts, serial, streams, .. }| {
            let must_merge = serial && lattice.border.slabs.len() > 1;
            if lattice.border.outdated || must_merge || streams.step % layout::UPKEEP_EVERY == 0 {
                layout::upkeep(lattice, physics, crew, serial, streams);
            }
            kernel::sweep(lattice, physics, terms, crew, streams, tuning, counts);
        })
    }

    /// Weighs one attempt with the sweep's own code, and makes the copy if asked. `None` if the sites are not copy
    /// neighbours.
    pub fn explain(&mut self, world: &mut World, source: Point, target: Point, apply: bool) -> Result<Option<Terms>> {
        self.with_terms(world, |ready| kernel::explain(ready.lattice, ready.physics, ready.rare, source, target, apply))
    }

    /// Brings everything that the energy needs up to date, runs `work`, and turns the headings by how cells moved.
    fn with_terms<T>(&mut self, world: &mut World, work: impl FnOnce(Ready) -> T) -> Result<T> {
        self.give_headings(world);
        if !world.resource::<HostTerms>().0.is_empty() {
            let mut terms = std::mem::take(&mut world.resource_mut::<HostTerms>().0);
            terms.iter_mut().for_each(|term| term.prepare(world));
            world.resource_mut::<HostTerms>().0 = terms;
        }
        let state = self.inputs.get_or_insert_with(|| SystemState::new(world));
        let mut inputs = state.get_mut(world).expect("a simulation's resources are never removed");
        let (lattice, Setup { model, revision, .. }, step) = (&mut *inputs.lattice, &*inputs.setup, inputs.clock.step);
        self.physics.take_if(|physics| physics.revision != *revision);
        let changed = self.physics.is_some().then_some(&inputs.changed);
        let physics = self.physics.get_or_insert_with(|| Physics::new(model, *revision, &lattice.grid));
        physics.follow(lattice, model, &inputs.all, changed).map_err(|cause| Error::Run { step, cause })?;

        let slots = lattice.tenants.len();
        let sensing = inputs.sensing.iter().map(|(cell, senses)| (cell.slot(), senses));
        let attraction = Attraction::new(&inputs.fields, slots, model.kinds.len() + 1, sensing);
        let headed = inputs
            .persistent
            .iter()
            .map(|(cell, p, heading)| (cell.slot(), heading.direction().map(|d| d * p.strength.effective)));
        let persistence = Push::new(slots, headed);
        let drive = Push::new(
            slots,
            inputs.driven.iter().map(|(cell, d)| (cell.slot(), [d.x, d.y, d.z].map(|part| part.effective))),
        );
        let rare = [as_term(&attraction), as_term(&persistence), as_term(&drive)];
        let terms: Vec<&dyn EnergyTerm> =
            rare.into_iter().flatten().chain(inputs.host_terms.0.iter().map(Box::as_ref)).collect();

        let before: Vec<_> = inputs.persistent.iter().map(|(cell, ..)| lattice.centre(cell.slot())).collect();
        let (streams, counts) = (Streams { seed: model.seed, step }, &mut *inputs.counts);
        let result = work(Ready {
            lattice,
            physics,
            rare,
            terms: &terms,
            crew: &inputs.crew,
            counts,
            serial: model.serial,
            streams,
        });
        // Before the first step attempts are only being explained.
        for ((cell, persistence, mut heading), before) in inputs.persistent.iter_mut().zip(before).filter(|_| step > 0)
        {
            heading.turn(vector::minus(lattice.centre(cell.slot()), before), persistence.memory.effective);
        }
        Ok(result)
    }

    fn give_headings(&mut self, world: &mut World) {
        let lacking: Vec<_> =
            self.without_heading.get(world).iter(world).map(|(entity, cell)| (entity, cell.id())).collect();
        for (entity, id) in lacking {
            let mut stream = setup::streams(world).open(Purpose::Heading, id, 0);
            let heading = Heading::new(direction(world.resource::<Lattice>().dimensions(), &mut stream));
            world.entity_mut(entity).insert(heading);
        }
    }
}

fn as_term<T: EnergyTerm>(term: &Option<T>) -> Option<&dyn EnergyTerm> {
    term.as_ref().map(|term| term as _)
}
