//! The front door for a Bevy app.

use std::time::{Duration, Instant};

use bevy_app::{App, Plugin, Update};
use bevy_ecs::prelude::*;

use crate::Scene;
use crate::cells::events::CellEvent;
use crate::error::Result;
use crate::host::start::{self, Options, Origin};
use crate::record::checkpoint::Checkpoint;
use crate::record::recorder;
use crate::schedule::Clock;

/// A frame that is behind by more than this does not try to catch up.
const LONGEST_FRAME: Duration = Duration::from_millis(100);

/// Runs a simulation in the app's own world, in `Update`, with the same results as [`Simulation`](crate::Simulation).
///
/// ```
/// use morula::bevy_app::App;
/// use morula::prelude::*;
///
/// let scene = Scene::from_text(morula::example("sorting").unwrap());
/// let mut app = App::new();
/// app.add_plugins(MorulaPlugin::new(&scene)?.with_pace(Pace::StepsPerFrame(5)));
/// app.update();
/// assert_eq!(app.world().clock().step(), 5);
/// # Ok::<(), morula::Error>(())
/// ```
pub struct MorulaPlugin {
    origin: Origin,
    options: Options,
    pace: Pace,
}

/// The system in `Update` that takes a frame's steps. Order your own against it.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stepping;

/// How fast the plugin steps.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Pace {
    /// By the wall clock, whatever the frame rate, or as near to it as the machine can.
    StepsPerSecond(f64),
    /// This many in every frame.
    StepsPerFrame(u32),
}

/// Pause, single step and speed. Stepping ends by itself when the scene does, or fails: see [`Clock`].
#[derive(Resource, Debug)]
pub struct Playback {
    /// While it is set, only the steps asked for by [`Playback::step_once`] are taken.
    pub paused: bool,
    /// The speed when not paused.
    pub pace: Pace,
    asked: u32,
    owed: f64,
    last_frame: Option<Instant>,
}

impl Playback {
    /// Asks for one more step in the next frame, also when paused or past the scene's last step.
    pub fn step_once(&mut self) {
        self.asked += 1;
    }

    /// The steps that are due in a frame that begins now.
    fn due(&mut self, now: Instant) -> u32 {
        let elapsed = self.last_frame.replace(now).map_or(0.0, |last| (now - last).as_secs_f64());
        match self.pace {
            _ if self.paused => 0,
            Pace::StepsPerFrame(steps) => steps,
            Pace::StepsPerSecond(rate) => {
                let owed = self.owed + (rate * elapsed).max(0.0).min(f64::from(u32::MAX));
                self.owed = owed.fract();
                owed as u32
            }
        }
    }
}

impl MorulaPlugin {
    /// Checks the scene. It is then run at one step a frame, with pixel entities.
    pub fn new(scene: &Scene) -> Result<MorulaPlugin> {
        Ok(Self::of(Origin::of_scene(scene)?))
    }

    /// Goes on from the bytes of a checkpoint.
    pub fn from_checkpoint(bytes: &[u8]) -> Result<MorulaPlugin> {
        Ok(Self::of(Origin::of_checkpoint(Checkpoint::from_bytes(bytes)?)?))
    }

    fn of(origin: Origin) -> MorulaPlugin {
        MorulaPlugin { origin, options: Options::default(), pace: Pace::StepsPerFrame(1) }
    }

    /// Chooses threads and pixel entities.
    pub fn with_options(self, options: Options) -> MorulaPlugin {
        MorulaPlugin { options, ..self }
    }

    /// Chooses the speed to start at.
    pub fn with_pace(self, pace: Pace) -> MorulaPlugin {
        MorulaPlugin { pace, ..self }
    }
}

impl Plugin for MorulaPlugin {
    fn build(&self, app: &mut App) {
        app.add_message::<CellEvent>()
            .insert_resource(Playback { paused: false, pace: self.pace, asked: 0, owed: 0.0, last_frame: None })
            .add_systems(Update, take_steps.in_set(Stepping));
        start::install(app);
        restart(app.world_mut(), &self.origin, self.options);
    }
}

/// Starts a run in a host's world. A start that fails is a failed run, since a plugin cannot return an error.
pub fn restart(world: &mut World, origin: &Origin, options: Options) {
    let fitting = origin.check_memory(options);
    let started = start::start(world, origin, if fitting.is_ok() { options } else { options.pixel_entities(false) });
    world.resource_mut::<Clock>().failure = fitting.and(started).err();
}

fn take_steps(world: &mut World) {
    let (began, mut playback) = (Instant::now(), world.resource_mut::<Playback>());
    let (due, asked, by_clock) =
        (playback.due(began), std::mem::take(&mut playback.asked), matches!(playback.pace, Pace::StepsPerSecond(_)));
    for taken in 0..asked.saturating_add(due) {
        let is_over = world.resource::<Clock>().is_finished() || (by_clock && began.elapsed() > LONGEST_FRAME);
        if (taken >= asked && is_over) || crate::schedule::step(world).is_err() {
            break;
        }
    }
    let clock = world.resource::<Clock>();
    if (clock.is_finished() || clock.failure.is_some())
        && let Err(error) = recorder::finish(world)
    {
        crate::schedule::halt(world, error);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_per_second_do_not_depend_on_the_frame_rate() {
        for frame_rate in [7, 60, 144] {
            let mut playback =
                Playback { paused: false, pace: Pace::StepsPerSecond(25.05), asked: 0, owed: 0.0, last_frame: None };
            let start = Instant::now();
            let frames = (0..=10 * frame_rate).map(|frame| start + Duration::from_secs(frame) / frame_rate as u32);
            assert_eq!(frames.map(|now| playback.due(now)).sum::<u32>(), 250);
        }
    }
}
