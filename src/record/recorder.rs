//! The Record stage, and the beginning and the end of a recording.

use std::path::{Path, PathBuf};

use bevy_app::App;
use bevy_ecs::prelude::*;
use morula_scene::files::Named;
use morula_scene::model::Product;

use super::changes::Changes;
use super::checkpoint::{Checkpoint, audit};
use super::disk::{self, Durability};
use super::folder::{Destinations, Folder};
use super::layout::{
    self, CHECKPOINT, COLLECTION, EVENTS, IMAGES, LINEAGE, LINES, LINES_COLLECTION, MEASURES_PLOT, PLOT, REPORT, SCENE,
};
use super::lock::LockedFolder;
use super::memory::{self, MemoryWatch, Share};
use super::report::{self, Status};
use super::writer::Writer;
use super::{arrays, lineage, plot, tables, tracks};
use crate::Tissue;
use crate::cells::Roster;
use crate::cells::events::EventLog;
use crate::cells::signals::Surroundings;
use crate::error::{Result, Writing};
use crate::schedule::setup::{self, Setup, Workers};
use crate::schedule::soundness::check_state;
use crate::schedule::{self, Clock, Stage, Step};

pub fn plugin(app: &mut App) {
    app.init_resource::<MemoryWatch>();
    let extend_tracks = Stage::Record.runs(tracks::extend_tracks).run_if(tracks::are_due);
    app.add_systems(Step, (extend_tracks, Stage::Record.runs(write_outputs).run_if(is_anything_due)).chain());
}

/// It is in the world while a run is being recorded.
#[derive(Resource)]
pub struct Recorder {
    writer: Writer,
    path: PathBuf,
    files: Vec<String>,
    first_step: u32,
    /// A folder that has a `checkpoint.bin` keeps it up to date, whatever the scene asks for.
    has_checkpoint: bool,
    has_threads: bool,
    /// A folder of the first release has no column `cause`.
    pub(super) event_width: usize,
    memory: Share,
}

/// What a recording starts by writing.
pub(super) struct Opening {
    scene: String,
    inputs: Vec<Named>,
    pub files: Vec<String>,
}

impl Opening {
    pub fn of(world: &World) -> Result<Opening> {
        let setup = world.resource::<Setup>();
        let (scene, mut inputs) = setup.as_run.0.relocated()?;
        if let Some(changes) = world.get_resource::<Changes>() {
            let is_former = |file: &&Named| inputs.iter().all(|input| input.0 != file.0);
            inputs.extend(Vec::from_iter(changes.files.iter().filter(is_former).cloned()));
        }
        Ok(Opening { files: layout::files(&setup.model, &inputs), scene, inputs })
    }

    /// Says that the run is under way, before any file that only this report lists is made.
    pub fn announce(&self, world: &World, folder: &Folder) -> Result<()> {
        layout::remove_page(folder.path())?;
        folder.put(REPORT, report::text(world, Status::Running, None, &self.files).as_bytes())
    }

    /// Writes the scene, its inputs, and the header of each new table.
    pub fn write(&self, world: &World, folder: &mut Folder) -> Result<()> {
        folder.put(SCENE, self.scene.as_bytes())?;
        for (name, bytes) in &self.inputs {
            folder.put(name, bytes)?;
        }
        for header in layout::headers(&setup::model(world)) {
            if !folder.is_open(&header.name) {
                folder.append(&header.name, &header.line)?;
            }
        }
        Ok(())
    }
}

/// Starts a new folder, with everything that is on written for the present step.
pub fn begin(world: &mut World, path: &Path, force: bool) -> Result<()> {
    memory::check_outputs(world)?;
    begin_in(world, LockedFolder::take(path)?, force)
}

/// The same in a folder that is locked already, for a run whose outputs are known to fit in memory.
pub fn begin_in(world: &mut World, lock: LockedFolder, force: bool) -> Result<()> {
    let opening = Opening::of(world)?;
    layout::clear(&lock, &opening.files, force)?;
    let mut folder = Folder::new(lock, world.resource::<Clock>().step);
    folder.attempt(|folder| {
        opening.announce(world, folder)?;
        opening.write(world, folder)
    })?;
    let mut recorder = Recorder::new(world, folder, opening);
    recorder.sample(world, |_| true)?;
    recorder.checkpoint(world, setup::model(world).outputs.is_on(Product::Checkpoint), true)?;
    recorder.install(world);
    Ok(())
}

fn is_anything_due(
    log: Res<EventLog>,
    setup: Res<Setup>,
    clock: If<Res<Clock>>,
    roster: Res<Roster>,
    watch: Res<MemoryWatch>,
) -> bool {
    if watch.is_due(&roster) {
        return true;
    }
    let Some(events) = &log.unrecorded else { return false };
    let outputs = &setup.model.outputs;
    let step = clock.step;
    !events.is_empty() || outputs.is_listed(step) || outputs.intervals.iter().any(|on| step.is_multiple_of(on.1))
}

fn write_outputs(world: &mut World) -> Result<()> {
    // A browser has no folders, so its build can leave the writers out.
    if cfg!(all(target_family = "wasm", target_os = "unknown")) {
        return memory::watch(world, None);
    }
    let written = world.try_resource_scope(|world, mut recorder: Mut<Recorder>| {
        let outputs = &setup::model(world).outputs;
        let step = world.resource::<Clock>().step;
        let events = world.resource_mut::<EventLog>().unrecorded.replace(Vec::new());
        recorder.events(&events.unwrap_or_default())?;
        recorder.sample(world, |product| outputs.is_due(product, step))?;
        recorder.checkpoint(world, outputs.is_due(Product::Checkpoint, step), true)?;
        memory::watch(world, Some(&mut recorder.memory))
    });
    written.unwrap_or_else(|| memory::watch(world, None))
}

/// Writes what the last step adds, and closes the folder. A run that has not reached its end gets a checkpoint.
pub fn finish(world: &mut World) -> Result<()> {
    let Some(mut recorder) = world.remove_resource::<Recorder>() else { return Ok(()) };
    let events = world.resource_mut::<EventLog>().unrecorded.take();
    let closed = recorder.events(&events.unwrap_or_default()).and_then(|()| recorder.close(world));
    let clock = world.clock();
    let error = clock.failure().or(closed.as_ref().err());
    let status = match error {
        Some(_) => Status::Failed,
        None if clock.is_finished() => Status::Finished,
        None => Status::Interrupted,
    };
    let text = report::text(world, status, error, &recorder.files);
    let reported = disk::replace(&recorder.path.join(REPORT), Durability::Cached, |out| out.write_all(text.as_bytes()));
    if reported.is_err() {
        report::mark_failed(&recorder.path);
    }
    closed.and(reported)
}

impl Recorder {
    pub(super) fn new(world: &World, folder: Folder, opening: Opening) -> Recorder {
        Recorder {
            path: folder.path().into(),
            files: opening.files,
            first_step: folder.first_step(),
            has_checkpoint: folder.path().join(CHECKPOINT).exists(),
            has_threads: world.resource::<Workers>().threads().count() > 1,
            event_width: tables::EVENT_WIDTH,
            memory: Share::new(world),
            writer: Writer::new(folder),
        }
    }

    pub(super) fn install(mut self, world: &mut World) {
        world.resource_mut::<EventLog>().unrecorded = Some(Vec::new());
        world.resource_mut::<MemoryWatch>().look_again();
        if let Err(error) = memory::watch(world, Some(&mut self.memory)) {
            schedule::halt(world, error);
        }
        world.insert_resource(self);
    }

    /// Whether a file or series is among the run's.
    pub(super) fn lists(&self, name: &str) -> bool {
        self.files.iter().any(|file| file == name)
    }

    /// Has a job done after all earlier ones. A large one runs beside the next steps, if there is room for its copies.
    pub(super) fn write(
        &mut self,
        is_large: bool,
        job: impl FnOnce(&mut Folder) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        if self.has_threads && self.memory.is_ample() {
            self.writer.soon(is_large, Box::new(job))
        } else {
            self.writer.now(job)
        }
    }

    /// Writes the latest checkpoint if it `is_due`, and, if it `may_keep` one, that which the scene lists for this step.
    fn checkpoint(&mut self, world: &World, is_due: bool, may_keep: bool) -> Result<()> {
        let step = world.resource::<Clock>().step;
        let kept = Some(step).filter(|&step| may_keep && world.resource::<Setup>().model.outputs.is_listed(step));
        if !is_due && kept.is_none() {
            return Ok(());
        }
        self.has_checkpoint |= is_due;
        let to = Destinations { latest: self.has_checkpoint, kept };
        audit(world)?;
        let checkpoint = Checkpoint::of(world);
        self.write(true, move |folder| folder.save(checkpoint, to))
    }

    fn close(&mut self, world: &World) -> Result<()> {
        if let Err(error) = check_state(world) {
            return self.writer.now(Folder::close).and(Err(error));
        }
        let outputs = &setup::model(world).outputs;
        let clock = world.resource::<Clock>();
        if memory::is_between_steps(world) {
            let is_due = self.has_checkpoint || outputs.is_on(Product::Checkpoint) || !clock.is_finished();
            self.checkpoint(world, is_due, false)?;
            if clock.step != self.first_step {
                self.sample(world, |product| !outputs.is_due(product, clock.step))?;
            }
        }
        let has_lines = self.lists(LINES);
        self.writer.now(|folder| {
            folder.close()?;
            if has_lines {
                folder.put(LINES_COLLECTION, arrays::collection(&layout::numbered(folder.path(), LINES)).as_bytes())?;
            }
            summarise(folder, Surroundings::of(world))
        })
    }
}

/// Writes the files that are made from the others.
fn summarise(folder: &Folder, around: Surroundings) -> Result<()> {
    let outputs = &around.model.outputs;
    let path = folder.path();
    if outputs.is_on(Product::Populations) {
        let svg = plot::populations(&path.join("populations.csv"), around.model).writing(&path.join(PLOT))?;
        folder.put(PLOT, svg.as_bytes())?;
    }
    if outputs.is_on(Product::Measures) {
        let svg = plot::measures(&path.join("measures.csv"), around.model).writing(&path.join(MEASURES_PLOT))?;
        folder.put(MEASURES_PLOT, svg.as_bytes())?;
    }
    if outputs.lineage {
        let tree = lineage::newick(&path.join(EVENTS), around).writing(&path.join(LINEAGE))?;
        folder.put(LINEAGE, tree.as_bytes())?;
    }
    if outputs.is_on(Product::Vtk) {
        folder.put(COLLECTION, arrays::collection(&layout::numbered(path, IMAGES)).as_bytes())?;
    }
    Ok(())
}
