//! The schedule of one step, and its clock.

use std::time::Instant;

use bevy_ecs::prelude::*;
use bevy_ecs::query::{QueryData, QueryFilter};
use bevy_ecs::schedule::{ScheduleLabel, SingleThreadedExecutor};

use crate::error::{Error, Result};

/// The schedule that computes one step. Add your systems to it, before or after a [`Stage`].
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Step;

macro_rules! stages {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// The stages of a [`Step`], which run in this order.
        #[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Stage { $($(#[$doc])* $name,)* }

        impl Stage {
            pub(crate) const ALL: &[Stage] = &[$(Stage::$name),*];
        }
    };
}

stages! {
    /// Signals are read, and rules set the effective parameters.
    Rules,
    /// Metropolis copy attempts.
    Sweep,
    /// Every site's activity falls by 1.
    ActivityDecay,
    /// Secretion, uptake, diffusion and decay.
    Fields,
    /// Reactions and membrane flows.
    Chemistry,
    /// Growth, death and changes of kind.
    Lifecycle,
    /// Cuts and fates.
    Division,
    /// The scene's timed actions.
    Timeline,
    /// New and changed cells draw their values.
    Sample,
    /// Pixel entities are brought up to date.
    Publish,
    /// Outputs are written.
    Record,
}

/// Where a run stands.
#[derive(Resource, Debug)]
pub struct Clock {
    pub(crate) step: u32,
    pub(crate) last_step: u32,
    /// The scene's `stop` formula holds.
    pub(crate) stopped: bool,
    pub(crate) failure: Option<Error>,
    pub(crate) seconds: [f64; Stage::ALL.len()],
    pub(crate) mark: Instant,
}

impl Clock {
    pub(crate) fn new(step: u32, last_step: u32) -> Self {
        Self { step, last_step, stopped: false, failure: None, seconds: Default::default(), mark: Instant::now() }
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

    /// The wall-clock time that a stage has taken in this process.
    pub fn seconds(&self, stage: Stage) -> f64 {
        self.seconds[stage as usize]
    }
}

/// A failure of the current step.
pub(crate) fn failure(world: &World, cause: String) -> Error {
    Error::Run { step: world.resource::<Clock>().step, cause }
}

type Work = Box<dyn FnMut(&mut World) -> Result<()> + Send + Sync>;

/// Gathers the work of each stage. Within a stage it runs in the order of registration.
#[derive(Default)]
pub(crate) struct Stages([Vec<Work>; Stage::ALL.len()]);

impl Stages {
    pub(crate) fn add(&mut self, stage: Stage, work: impl FnMut(&mut World) -> Result<()> + Send + Sync + 'static) {
        self.0[stage as usize].push(Box::new(work));
    }

    /// Makes one system of each stage. It is timed, and it is skipped once a stage has failed.
    pub(crate) fn install(self, schedule: &mut Schedule) {
        schedule.set_executor(SingleThreadedExecutor::new());
        for pair in Stage::ALL.windows(2) {
            schedule.configure_sets(pair[0].before(pair[1]));
        }
        for (&stage, mut works) in Stage::ALL.iter().zip(self.0) {
            let system = move |world: &mut World| {
                if world.resource::<Clock>().failure.is_some() {
                    return;
                }
                let outcome = works.iter_mut().try_for_each(|work| work(world));
                let (clock, now) = (world.resource_mut::<Clock>().into_inner(), Instant::now());
                clock.seconds[stage as usize] += (now - clock.mark).as_secs_f64();
                (clock.mark, clock.failure) = (now, outcome.err());
            };
            schedule.add_systems(system.in_set(stage));
        }
    }
}

/// A query that is built on first use, for a stage to keep between steps.
pub(crate) struct Cached<D: QueryData, F: QueryFilter = ()>(Option<QueryState<D, F>>);

impl<D: QueryData, F: QueryFilter> Default for Cached<D, F> {
    fn default() -> Self {
        Self(None)
    }
}

impl<D: QueryData, F: QueryFilter> Cached<D, F> {
    pub(crate) fn get(&mut self, world: &mut World) -> &mut QueryState<D, F> {
        self.0.get_or_insert_with(|| world.query_filtered())
    }
}
