//! Putting a simulation into a world, and stepping it there. Both front doors come through here.

use std::sync::Arc;

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use morula_scene::memory::{self, Estimate};
use morula_scene::model::Model;

use crate::Scene;
use crate::cells::events::EventLog;
use crate::cells::population;
use crate::cells::sample::Pending;
use crate::cells::{Cell, Roster};
use crate::compartments::{self, Compartment, FixedTree, Flow};
use crate::error::Error;
use crate::error::Result;
use crate::fields::Fields;
use crate::host::simulation::Simulation;
use crate::links::{Link, Links};
use crate::pixels::Lattice;
use crate::pixels::entities::{self as pixels, Pixels, Position};
use crate::potts::{SweepCounts, terms};
use crate::record::checkpoint::Checkpoint;
use crate::record::memory::MemoryWatch;
use crate::record::recorder;
use crate::record::recorder::Recorder;
use crate::schedule::Clock;
use crate::schedule::Step;
use crate::schedule::setup::Workers;
use crate::schedule::setup::{self, Setup};
use crate::timeline;

/// How a simulation is computed. Nothing here changes its results.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    pixel_entities: bool,
    threads: usize,
}

impl Default for Options {
    fn default() -> Self {
        Options { pixel_entities: true, threads: 0 }
    }
}

impl Options {
    /// Whether each site is also an entity. It is by default, at about 100 bytes a site.
    pub fn pixel_entities(self, pixel_entities: bool) -> Self {
        Options { pixel_entities, ..self }
    }

    pub(crate) fn has_pixel_entities(self) -> bool {
        self.pixel_entities
    }

    /// The most threads to use, from the current rayon pool and the caller's. 0, the default, is one for each core.
    pub fn threads(self, threads: usize) -> Self {
        Options { threads, ..self }
    }
}

/// A checked scene, and the state to start from if that is not the scene's own.
pub struct Origin {
    scene: Scene,
    as_run: Scene,
    model: Arc<Model>,
    checkpoint: Option<Checkpoint>,
}

impl Origin {
    pub fn of_scene(scene: &Scene) -> Result<Origin> {
        let mut scene = scene.clone();
        let model = Arc::new(scene.0.compile()?);
        Ok(Origin { as_run: scene.clone(), scene, model, checkpoint: None })
    }

    pub fn of_checkpoint(checkpoint: Checkpoint) -> Result<Origin> {
        Origin::of_checkpoint_declaring(checkpoint, |_| Ok(()))
    }

    /// A checkpoint holds no declarations of a host's behaviours, so `declare` gives them to its scene again.
    pub fn of_checkpoint_declaring(
        checkpoint: Checkpoint,
        declare: impl FnOnce(&mut Scene) -> Result<()>,
    ) -> Result<Origin> {
        let (mut scene, as_run) = checkpoint.scenes()?;
        declare(&mut scene)?;
        let model = Arc::new(scene.0.resumed_model()?);
        Ok(Origin { as_run: Scene(scene.0.with_text(as_run.text())), scene, model, checkpoint: Some(checkpoint) })
    }

    pub fn check_memory(&self, options: Options) -> Result<()> {
        let needed = self.memory(options, |estimate, cells| estimate.state(cells));
        if needed <= memory::available() {
            return Ok(());
        }
        let [needed, available] = [needed, memory::available()].map(memory::in_units);
        let what =
            if options.pixel_entities { "with pixel entities, which can be turned off," } else { "with its cells" };
        let message = format!("this lattice {what} needs {needed} of memory, and there is {available}");
        Err(self.scene.0.refusal("lattice.size", &message).into())
    }

    /// A part of the estimate for this origin's cells, with the pixel entities.
    fn memory(&self, options: Options, part: impl Fn(&Estimate, u64) -> u64) -> u64 {
        let estimate = Estimate::of(&self.model);
        let cells = self.checkpoint.as_ref().map_or(estimate.cells, Checkpoint::cells);
        let pixels = if options.pixel_entities { self.model.space.sites() as u64 * pixels::BYTES_EACH } else { 0 };
        part(&estimate, cells) + pixels
    }

    /// The threads that were asked for, or as many as `ulimit -v` leaves room for.
    fn threads(&self, options: Options) -> usize {
        let needed = self.memory(options, |estimate, cells| estimate.state(cells) + estimate.outputs(cells));
        let spare = memory::spare_threads(needed);
        if options.threads == 1 || spare == usize::MAX {
            return options.threads;
        }
        if spare < 2 {
            return 1;
        }
        if spare < std::thread::available_parallelism().map_or(1, usize::from) {
            // Rayon would start one for each core. If it has done so already, their memory is spent anyway.
            let _ = rayon::ThreadPoolBuilder::new().num_threads(spare).build_global();
        }
        options.threads
    }
}

/// Makes the state that a run starts from, in place of any that the world holds.
pub fn start(world: &mut World, origin: &Origin, options: Options) -> Result<()> {
    origin.check_memory(options)?;
    clear(world);
    let Origin { scene, as_run, model, checkpoint } = origin;
    let run = setup::RunId::new();
    world.insert_resource(Setup {
        run,
        scene: scene.clone(),
        as_run: as_run.clone(),
        model: Arc::clone(model),
        revision: setup::new_revision(),
        sweep_revision: setup::new_revision(),
        options,
        damage: None,
    });
    world.insert_resource(Clock::new(run, model.steps));
    world.insert_resource(Workers(morula_potts::pool::ThreadPool::new(origin.threads(options))));
    world.insert_resource(Lattice::new(run, model));
    world.insert_resource(Fields::new(run, model));
    world.insert_resource(Roster::new(run, model));
    world.insert_resource(Links::default());
    world.insert_resource(Pending::default());
    world.insert_resource(crate::cells::division::Ordered::default());
    world.insert_resource(timeline::watches::Watches::default());
    world.insert_resource(crate::cells::variables::Variables(model.variables.clone()));
    world.insert_resource(EventLog::default());
    world.insert_resource(SweepCounts::default());
    crate::schedule::optional::add_those_used(world);
    terms::install(world, model);
    compartments::found(world, model);
    if let Some(checkpoint) = checkpoint {
        checkpoint.restore(world)?;
    } else {
        population::place_first(world, &model.cells)?;
        crate::links::edit::link_those_that_touch(world, model);
        crate::fields::first_values::add_formulas(world)?;
        compartments::open_accounts(world);
        crate::cells::sample::sample_pending(world)?;
        timeline::act(world)?;
        crate::cells::sample::sample_pending(world)?;
    }
    crate::cells::sample::test_stop(world)?;
    if options.pixel_entities {
        pixels::spawn_pixels(world);
    }
    world.insert_resource(MemoryWatch::new(world));
    Ok(())
}

/// Despawns the entities of any earlier run.
fn clear(world: &mut World) {
    // Without these lists, a despawned cell or compartment is just an entity.
    world.remove_resource::<Roster>();
    world.remove_resource::<FixedTree>();
    world.remove_resource::<Links>();
    world.remove_resource::<Recorder>();
    world.remove_resource::<Pixels>();
    type OfARun = Or<(With<Cell>, With<Compartment>, With<Flow>, With<Link>, With<Position>)>;
    let entities: Vec<Entity> = world.query_filtered::<Entity, (OfARun, Allow<Disabled>)>().iter(world).collect();
    for entity in entities {
        let _ = world.try_despawn(entity);
    }
}

/// Starts another run in place of the world's own. If that cannot be done, the old one goes on.
pub fn restart(world: &mut World, origin: &Origin) -> Result<()> {
    if !world.resource::<Schedules>().contains(Step) {
        return Err(Error::Input("a run cannot be restarted during a step, or after a panic in one".into()));
    }
    let options = world.resource::<Setup>().options;
    origin.check_memory(options)?;
    // Whether the cells fit, and the rules stay in range, shows only when they are placed.
    Simulation::start(origin, options.pixel_entities(false))?;
    recorder::finish(world)?;
    start(world, origin, options)
}
