//! The library's front door.

use std::io::Read;
use std::ops::{Deref, DerefMut};
use std::path::Path;

use bevy_ecs::prelude::*;
use bevy_ecs::system::ScheduleSystem;
use morula_scene::files;

use crate::Scene;
use crate::Tissue;
use crate::cells::events::CellEvent;
use crate::error::{Error, Result};
use crate::host::start::{self, Options, Origin};
use crate::record::checkpoint::Checkpoint;
use crate::record::recorder;
use crate::schedule::setup::Setup;
use crate::schedule::{Clock, Step};

/// A world of its own, and the schedule that steps it.
///
/// It dereferences to its [`World`], so it can be queried like any other, and it has every method of
/// [`Tissue`](crate::Tissue).
///
/// ```
/// use morula::prelude::*;
///
/// let mut scene = Scene::from_text(morula::example("amoeboid").unwrap());
/// scene.set("steps", 50)?;
/// let mut simulation = Simulation::new(&scene)?;
/// simulation.run()?;
/// let cell = simulation.get::<Cell>(simulation.cell(1)?).unwrap();
/// assert!(cell.volume(simulation.lattice()).abs_diff(500) < 10);
/// # Ok::<(), morula::Error>(())
/// ```
pub struct Simulation {
    world: World,
}

impl Simulation {
    /// Checks a scene and places its cells.
    pub fn new(scene: &Scene) -> Result<Simulation> {
        Self::with_options(scene, Options::default())
    }

    /// The same, with a choice of threads and pixel entities.
    pub fn with_options(scene: &Scene, options: Options) -> Result<Simulation> {
        Self::start(&Origin::of_scene(scene)?, options)
    }

    /// Reads a scene file and places its cells.
    pub fn load(path: impl AsRef<Path>) -> Result<Simulation> {
        Self::new(&Scene::load(path)?)
    }

    /// Goes on from a checkpoint file.
    pub fn resume(path: impl AsRef<Path>, options: Options) -> Result<Simulation> {
        Self::start(&Origin::of_checkpoint(read_checkpoint(path.as_ref())?)?, options)
    }

    /// Goes on from the bytes of a checkpoint.
    pub fn from_checkpoint(bytes: &[u8], options: Options) -> Result<Simulation> {
        Self::start(&Origin::of_checkpoint(Checkpoint::from_bytes(bytes)?)?, options)
    }

    pub(crate) fn start(origin: &Origin, options: Options) -> Result<Simulation> {
        let mut app = bevy_app::App::empty();
        app.add_plugins(crate::schedule::plugin);
        let mut world = std::mem::take(app.world_mut());
        world.init_resource::<Messages<CellEvent>>();
        start::start(&mut world, origin, options)?;
        Ok(Simulation { world })
    }

    /// The scene's [warnings](Scene::warnings), as they were found at the start.
    pub fn warnings(&self) -> Vec<String> {
        self.world.get_resource::<Setup>().map_or(Vec::new(), |setup| setup.scene.0.warnings())
    }

    /// Computes one step, also past the scene's last. After a failure it returns that failure again.
    pub fn step(&mut self) -> Result<()> {
        self.advance(1)
    }

    /// Computes this many steps, also past the scene's last.
    pub fn advance(&mut self, steps: u32) -> Result<()> {
        let mut left = 0..steps;
        if steps == 0 { Ok(()) } else { self.step_while(|_| left.next().is_some()) }
    }

    fn step_while(&mut self, mut goes_on: impl FnMut(&Clock) -> bool) -> Result<()> {
        crate::schedule::steps(&mut self.world, |world| {
            let goes_on = goes_on(world.clock());
            if goes_on {
                begin_frame(world);
            }
            goes_on
        })
    }

    /// Steps until the scene's `steps` are done or its `stop` holds, and closes any recording.
    pub fn run(&mut self) -> Result<()> {
        self.run_unless(|_| false)
    }

    /// Like [`Simulation::run_while`], and a little faster, for a caller that needs only the clock.
    pub(crate) fn run_unless(&mut self, mut is_interrupted: impl FnMut(&Clock) -> bool) -> Result<()> {
        let mut outcome = crate::schedule::soundness::check_lattice(self);
        if outcome.is_ok() && !self.world.clock().is_finished() {
            outcome = self.step_while(|clock| !clock.is_finished() && !is_interrupted(clock));
        }
        outcome.and(recorder::finish(&mut self.world))
    }

    /// The same, but it asks before each step. A recording that ends early gets a checkpoint.
    pub fn run_while(&mut self, mut goes_on: impl FnMut(&mut Simulation) -> bool) -> Result<()> {
        let mut outcome = crate::schedule::soundness::check_lattice(self);
        while outcome.is_ok() && !self.world.clock().is_finished() && goes_on(self) {
            outcome = self.step();
        }
        outcome.and(recorder::finish(&mut self.world))
    }

    /// Adds systems to the [`Step`] schedule. Order them against the [`Stage`](crate::Stage)s.
    pub fn add_systems<M>(&mut self, systems: impl IntoScheduleConfigs<ScheduleSystem, M>) -> &mut Simulation {
        self.world.resource_mut::<Schedules>().add_systems(Step, systems);
        self
    }
}

/// A step is the frame of a simulation's world.
fn begin_frame(world: &mut World) {
    if let Some(mut events) = world.get_resource_mut::<Messages<CellEvent>>() {
        events.update();
    }
    world.clear_trackers();
}

/// Whether a file begins as a checkpoint does.
pub fn is_checkpoint(path: &Path) -> bool {
    let mut start = [0; 8];
    path.is_file()
        && std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && Checkpoint::is_one(&start)
}

pub fn read_checkpoint(path: &Path) -> Result<Checkpoint> {
    let bytes = files::read(path, morula_scene::memory::available() / 2).map_err(Error::Input)?;
    Checkpoint::from_bytes(&bytes).map_err(|error| Error::Input(format!("{}: {error}", path.display())))
}

impl Deref for Simulation {
    type Target = World;

    fn deref(&self) -> &World {
        &self.world
    }
}

impl DerefMut for Simulation {
    fn deref_mut(&mut self) -> &mut World {
        &mut self.world
    }
}

impl std::fmt::Debug for Simulation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Simulation").field("step", &self.world.clock().step).finish_non_exhaustive()
    }
}
