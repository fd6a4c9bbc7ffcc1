//! The front door for a Bevy app.

use std::time::{Duration, Instant};

use bevy_app::{App, Plugin, Update};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleLabel};

use crate::Scene;
use crate::Tissue;
use crate::cells::events::CellEvent;
use crate::error::Result;
use crate::host::start::{self, Options, Origin};
use crate::record::checkpoint::Checkpoint;
use crate::record::recorder;
use crate::schedule::{self, halt};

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
    schedule: InternedScheduleLabel,
}

/// The system that takes a frame's steps. Order your own against it.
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

    /// The steps that are due in a frame that begins now. Only a pace by the wall clock needs to know when that is.
    fn due(&mut self, now: Option<Instant>) -> u32 {
        let elapsed = now.zip(self.last_frame).map_or(0.0, |(now, last)| (now - last).as_secs_f64());
        self.last_frame = now;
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
        MorulaPlugin { origin, options: Options::default(), pace: Pace::StepsPerFrame(1), schedule: Update.intern() }
    }

    /// Chooses threads and pixel entities.
    pub fn with_options(self, options: Options) -> MorulaPlugin {
        MorulaPlugin { options, ..self }
    }

    /// Chooses the speed to start at.
    pub fn with_pace(self, pace: Pace) -> MorulaPlugin {
        MorulaPlugin { pace, ..self }
    }

    /// Takes the steps in another schedule than `Update`, such as `FixedUpdate`. Each run of it is then a frame.
    pub fn in_schedule(self, schedule: impl ScheduleLabel) -> MorulaPlugin {
        MorulaPlugin { schedule: schedule.intern(), ..self }
    }
}

impl Plugin for MorulaPlugin {
    fn build(&self, app: &mut App) {
        app.add_message::<CellEvent>()
            .insert_resource(Playback { paused: false, pace: self.pace, asked: 0, owed: 0.0, last_frame: None })
            .add_plugins(schedule::plugin)
            .add_systems(self.schedule, take_steps.in_set(Stepping));

        // A plugin cannot return an error, so a start that fails is a failed run.
        let fits = self.origin.check_memory(self.options);
        let options = if fits.is_ok() { self.options } else { self.options.pixel_entities(false) };
        if let Err(error) = fits.and(start::start(app.world_mut(), &self.origin, options)) {
            halt(app.world_mut(), error);
        }
    }
}

fn take_steps(world: &mut World) {
    if let Some(mut playback) = world.get_resource_mut::<Playback>() {
        let asked = std::mem::take(&mut playback.asked);
        let began = matches!(playback.pace, Pace::StepsPerSecond(_)).then(Instant::now);
        let due = playback.due(began);
        for taken in 0..asked.saturating_add(due) {
            let is_over = world.clock().is_finished() || began.is_some_and(|began| began.elapsed() > LONGEST_FRAME);
            if (taken >= asked && is_over) || schedule::step(world).is_err() {
                break;
            }
        }
    }
    let has_ended = world.clock().is_finished() || world.clock().failure.is_some();
    if has_ended && let Err(error) = recorder::finish(world) {
        halt(world, error);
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
            assert_eq!(frames.map(|now| playback.due(Some(now))).sum::<u32>(), 250);
        }
    }
}
