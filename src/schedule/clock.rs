//! Where a run stands, and taking one step.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use morula_base::limits;
use morula_base::random::Streams;
use morula_scene::model::Model;

use super::setup::{RunId, Setup};
use super::{Stage, Step};
use crate::Tissue;
use crate::cells::Cell;
use crate::cells::events::EventLog;
use crate::error::{Error, Result};
use crate::pixels::Lattice;

/// Where a run stands.
#[derive(Resource, Debug)]
pub struct Clock {
    pub(crate) run: RunId,
    pub(crate) step: u32,
    pub(crate) last_step: u32,
    /// The scene's `stop` formula holds.
    pub(crate) stopped: bool,
    pub(crate) failure: Option<Error>,
    pub(crate) seconds: [f64; Stage::ALL.len()],
}

impl Clock {
    pub(crate) fn new(run: RunId, last_step: u32) -> Self {
        Self { run, step: 0, last_step, stopped: false, failure: None, seconds: Default::default() }
    }

    /// Stands in for a clock that a host has removed.
    pub(crate) fn of_no_run() -> Self {
        let failure = Error::Run { step: 0, cause: "the `Clock` resource has been removed".into() };
        Self { failure: Some(failure), ..Self::new(RunId::new(), 0) }
    }

    /// The step being computed or, between steps, the last one done.
    pub fn step(&self) -> u32 {
        self.step
    }

    /// Whether the scene's `steps` are done or its `stop` formula holds.
    pub fn is_finished(&self) -> bool {
        self.stopped || self.step >= self.last_step
    }

    /// The failure that halted the run, if one did.
    pub fn failure(&self) -> Option<&Error> {
        self.failure.as_ref()
    }

    /// The wall-clock time that a stage has taken in this process; 0 on a platform without a clock.
    pub fn seconds(&self, stage: Stage) -> f64 {
        self.seconds[stage as usize]
    }

    /// A failure of the present step.
    pub(crate) fn error(&self, cause: impl Into<String>) -> Error {
        Error::Run { step: self.step, cause: cause.into() }
    }
}

/// What nearly every system needs to know.
#[derive(SystemParam)]
pub struct ThisStep<'w> {
    pub setup: Res<'w, Setup>,
    pub clock: Res<'w, Clock>,
}

impl ThisStep<'_> {
    pub fn model(&self) -> &Model {
        &self.setup.model
    }

    pub fn streams(&self) -> Streams {
        Streams { seed: self.setup.model.seed, step: self.clock.step }
    }
}

/// A failure of the present step.
pub fn failure(world: &World, cause: impl Into<String>) -> Error {
    let step = world.get_resource::<Clock>().map_or(0, Clock::step);
    Error::Run { step, cause: cause.into() }
}

/// Ends the run with this error, unless an earlier one has.
pub fn halt(world: &mut World, error: Error) {
    if let Some(mut clock) = world.get_resource_mut::<Clock>() {
        clock.failure.get_or_insert(error);
    }
}

pub fn begin_step(
    clock: Option<ResMut<Clock>>,
    lattice: Option<Res<Lattice>>,
    touched: Query<(Entity, &Cell), Changed<Cell>>,
    mut events: ResMut<EventLog>,
) {
    let Some(mut clock) = clock.filter(|clock| clock.failure.is_none()) else { return };
    if clock.step >= limits::STEPS {
        clock.failure = Some(clock.error("this is the limit of steps"));
        return;
    }
    clock.step += 1;
    events.recent.clear();
    // No hook hears of it when a host swaps the `Cell`s of two entities.
    if let Some(lattice) = lattice.filter(|lattice| lattice.run == clock.run)
        && let Some((_, cell)) = touched.iter().find(|(entity, cell)| !cell.is_at_home(*entity, &lattice))
    {
        clock.failure =
            Some(clock.error(format!("the `Cell` of cell {} was changed, or is on another entity", cell.id())));
    }
}

/// Runs [`Step`], and returns its failure. After one the state is that of a step half done, so every later call
/// returns it again.
pub fn step(world: &mut World) -> Result<()> {
    let mut is_first = true;
    steps(world, |_| std::mem::take(&mut is_first))
}

/// The same for as long as `goes_on` says. Taking the schedule out of the world only once saves a twentieth of a small step.
pub fn steps(world: &mut World, mut goes_on: impl FnMut(&mut World) -> bool) -> Result<()> {
    let ran = world.try_schedule_scope(Step, |world, schedule| {
        while world.clock().failure.is_none() && goes_on(world) {
            schedule.run(world);
        }
    });
    if ran.is_err() {
        // Bevy holds a schedule while it runs, and drops it in a panic.
        halt(world, failure(world, "a step is under way, or an earlier one was cut short by a panic"));
    }
    world.clock().failure.clone().map_or(Ok(()), Err)
}
