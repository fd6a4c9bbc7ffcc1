//! What the systems of all stages have in common: none runs once the run has failed, and each one's time and error
//! go to the clock.

use std::time::Instant;

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleConfigs;
use bevy_ecs::system::{Adapt, IntoAdapterSystem, RunSystemError, ScheduleSystem, SystemParamValidationError};

use super::setup::Setup;
use super::soundness::check_resource;
use super::{Clock, Stage};
use crate::error::Result;
use crate::fields::Fields;
use crate::pixels::Lattice;

/// What a stage's system returns: nothing, or a result.
pub(crate) trait Outcome: 'static {
    fn into_result(self) -> Result<()>;
}

impl Outcome for () {
    fn into_result(self) -> Result<()> {
        Ok(())
    }
}

impl Outcome for Result<()> {
    fn into_result(self) -> Result<()> {
        self
    }
}

impl Stage {
    /// Makes a system one of this stage's.
    pub(crate) fn runs<O: Outcome, M>(self, system: impl IntoSystem<(), O, M>) -> ScheduleConfigs<ScheduleSystem> {
        let report = move |In(done): In<Done>, clock: Option<ResMut<Clock>>| done.report(self, clock);
        IntoSystem::<(), (), _>::pipe(unless_halted, IntoAdapterSystem::new(Timed, system)).pipe(report).in_set(self)
    }

    /// The same for a command, by which a system spawns, despawns or recasts the cells that it has chosen.
    pub(crate) fn command<O: Outcome>(self, work: impl FnOnce(&mut World) -> O + Send + 'static) -> impl Command {
        move |world: &mut World| {
            if world.get_resource::<Clock>().is_some_and(|clock| clock.failure.is_none()) {
                let began = now();
                let done = Done::since(began, work(world));
                done.report(self, world.get_resource_mut::<Clock>());
            }
        }
    }
}

/// Skips what is piped after it once the run has failed. A resource that is missing, or another run's, fails it.
fn unless_halted(
    clock: Option<ResMut<Clock>>,
    setup: Res<Setup>,
    lattice: Option<Res<Lattice>>,
    fields: Option<Res<Fields>>,
) -> Result<(), RunSystemError> {
    if let Some(mut clock) = clock.filter(|clock| clock.failure.is_none()) {
        let checked = check_resource("Clock", Some(clock.run), &setup)
            .and(check_resource("Lattice", lattice.map(|lattice| lattice.run), &setup))
            .and(check_resource("Fields", fields.map(|fields| fields.run), &setup));
        match checked.and(setup.damage.clone().map_or(Ok(()), Err)) {
            Ok(()) => return Ok(()),
            Err(cause) => clock.failure = Some(clock.error(cause)),
        }
    }
    Err(RunSystemError::Skipped(SystemParamValidationError::skipped::<Clock>("the run has failed")))
}

/// Bare WebAssembly has no clock, and a step does without one.
fn now() -> Option<Instant> {
    cfg!(not(all(target_family = "wasm", target_os = "unknown"))).then(Instant::now)
}

struct Done {
    outcome: Result<()>,
    seconds: f64,
}

impl Done {
    fn since(began: Option<Instant>, outcome: impl Outcome) -> Done {
        Done { outcome: outcome.into_result(), seconds: began.map_or(0.0, |began| began.elapsed().as_secs_f64()) }
    }

    fn report(self, stage: Stage, clock: Option<impl std::ops::DerefMut<Target = Clock>>) {
        let Some(mut clock) = clock else { return };
        clock.seconds[stage as usize] += self.seconds;
        if let Err(error) = self.outcome {
            clock.failure.get_or_insert(error);
        }
    }
}

struct Timed;

impl<S: System<In = (), Out: Outcome>> Adapt<S> for Timed {
    type In = ();
    type Out = Done;

    fn adapt(
        &mut self,
        (): (),
        run: impl FnOnce(()) -> Result<S::Out, RunSystemError>,
    ) -> Result<Done, RunSystemError> {
        let began = now();
        Ok(Done::since(began, run(())?))
    }
}
