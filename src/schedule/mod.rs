//! The schedule of one step, and its clock.

pub(crate) mod setup;

use std::sync::LazyLock;
use std::time::Instant;

use bevy_ecs::prelude::*;
use bevy_ecs::query::{QueryData, QueryFilter};
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleLabel, SingleThreadedExecutor};

use crate::error::{Error, Result};
use crate::schedule::setup::Setup;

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
}

impl Clock {
    pub(crate) fn new(step: u32, last_step: u32) -> Self {
        Self { step, last_step, stopped: false, failure: None, seconds: Default::default() }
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

type Test = fn(&World) -> bool;

struct Work {
    stage: Stage,
    needed: Test,
    /// Whether there is anything to do in this step, for work that seldom has: it is then not even timed.
    due: Option<Test>,
    run: Box<dyn FnMut(&mut World) -> Result<()> + Send + Sync>,
}

/// The work of all stages, in their order and within a stage in the order of registration.
#[derive(Default)]
pub(crate) struct Stages {
    works: Vec<Work>,
    /// A bit for each work that is needed.
    needed: u64,
    /// The model's revision and the number of archetypes, when it was last asked what is needed.
    asked_at: Option<(u64, usize)>,
}

/// Holds the stages between their runs.
#[derive(Resource)]
struct Agenda(Option<Box<Stages>>);

/// Whether any entity has ever had this component, or the world this resource.
pub(crate) fn ever_had<C: Component>(world: &World) -> bool {
    world.component_id::<C>().is_some_and(|id| world.archetypes().iter().any(|archetype| archetype.contains(id)))
}

impl Stages {
    pub(crate) fn add(&mut self, stage: Stage, run: impl FnMut(&mut World) -> Result<()> + Send + Sync + 'static) {
        self.add_if(stage, |_| true, run);
    }

    /// Work that costs nothing unless it is `needed`, which may depend only on the model and on [`ever_had`].
    pub(crate) fn add_if(
        &mut self,
        stage: Stage,
        needed: Test,
        run: impl FnMut(&mut World) -> Result<()> + Send + Sync + 'static,
    ) {
        self.insert(Work { stage, needed, due: None, run: Box::new(run) });
    }

    /// Work that, even if it is needed, is `due` only in some steps.
    pub(crate) fn add_occasional(&mut self, stage: Stage, needed: Test, due: Test, run: fn(&mut World) -> Result<()>) {
        self.insert(Work { stage, needed, due: Some(due), run: Box::new(run) });
    }

    fn insert(&mut self, work: Work) {
        assert!(self.works.len() < 63);
        self.works.insert(self.count_before(work.stage as usize + 1), work);
    }

    fn count_before(&self, stage: usize) -> usize {
        self.works.partition_point(|work| (work.stage as usize) < stage)
    }

    /// Makes one system of each stage.
    pub(crate) fn install(self, world: &mut World) {
        world.insert_resource(Agenda(Some(Box::new(self))));
        let schedule = world.get_resource_or_init::<Schedules>().into_inner().entry(Step);
        schedule.set_executor(SingleThreadedExecutor::new());
        for pair in Stage::ALL.windows(2) {
            schedule.configure_sets(pair[0].before(pair[1]));
        }
        for stage in Stage::ALL {
            schedule.add_systems((move |world: &mut World| run_stages(world, Some(*stage))).in_set(*stage));
        }
    }

    /// The first work that is needed, from this one on.
    fn next_needed(&mut self, from: usize, world: &World, revision: u64) -> usize {
        let now = Some((revision, world.archetypes().len()));
        if std::mem::replace(&mut self.asked_at, now) != now {
            self.needed = self.works.iter().rev().fold(0, |bits, work| 2 * bits + u64::from((work.needed)(world)));
        }
        from + (self.needed >> from).trailing_zeros() as usize
    }
}

/// Runs the schedule, for a run that has not failed. With none of a host's systems in it, its stages are simply
/// called in turn: on a small scene the executor would take a tenth of the step.
pub(crate) fn run_step(world: &mut World) {
    static STEP: LazyLock<InternedScheduleLabel> = LazyLock::new(|| Step.intern());
    if world.resource::<Schedules>().get(*STEP).is_none_or(|schedule| schedule.graph().systems.len() > Stage::ALL.len())
    {
        return world.run_schedule(Step);
    }
    world.check_change_ticks();
    run_stages(world, None);
}

/// Runs and times one stage, or all. Nothing runs once one has failed.
fn run_stages(world: &mut World, only: Option<Stage>) {
    if only.is_some() && world.resource::<Clock>().failure.is_some() {
        return;
    }
    let Some(mut all) = world.resource_mut::<Agenda>().0.take() else {
        let failure = failure(world, "an earlier step was cut short by a panic".into());
        return world.resource_mut::<Clock>().failure = Some(failure);
    };
    let (mut revision, mut mark) = (world.resource::<Setup>().revision, Instant::now());
    let (mut seconds, mut outcome) = ([0.0; Stage::ALL.len()], Ok(()));
    let [mut next, end] =
        only.map_or([0, all.works.len()], |stage| [0, 1].map(|n| all.count_before(stage as usize + n)));
    while outcome.is_ok() {
        next = all.next_needed(next, world, revision) + 1;
        let Some(Work { stage, due, run, .. }) = all.works[..end].get_mut(next - 1) else { break };
        if due.is_some_and(|due| !due(world)) {
            continue;
        }
        outcome = run(world);
        // The timeline is the one stage that can change the model, and decay is quicker than a look at the clock.
        match stage {
            Stage::Timeline => revision = world.resource::<Setup>().revision,
            Stage::ActivityDecay => continue,
            _ => {}
        }
        let began = std::mem::replace(&mut mark, Instant::now());
        seconds[*stage as usize] += (mark - began).as_secs_f64();
    }
    world.resource_mut::<Agenda>().0 = Some(all);
    let mut clock = world.resource_mut::<Clock>();
    clock.seconds.iter_mut().zip(seconds).for_each(|(total, seconds)| *total += seconds);
    clock.failure = outcome.err();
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
