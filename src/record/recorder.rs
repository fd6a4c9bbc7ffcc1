//! The Record stage: what is written when.
//!
//! A checkpoint holds the length of each growing file as it is in a run that goes on. What only the last step adds is
//! written after it, so a resume that cuts back to those lengths leaves what an unbroken run would have.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::io::Read;
use std::path::{Path, PathBuf};

use bevy_app::App;
use bevy_ecs::prelude::*;
use morula_scene::files::safe_name;
use morula_scene::model::{Model, Product};

use super::checkpoint::Checkpoint;
use super::folder::{self, CHECKPOINT, Folder, REPORT};
use super::picture::Picture;
use super::scenery::Scenery;
use super::tables::{self, Datum, SAMPLED};
use super::writer::Writer;
use super::{arrays, lineage, movie, plot, report};
use crate::cells::events::EventLog;
use crate::cells::signals::Surroundings;
use crate::error::{Error, Result, Writing};
use crate::fields::Fields;
use crate::schedule::setup::Workers;
use crate::schedule::setup::{self, Setup};
use crate::schedule::{Clock, Stage, Step};

const EVENTS: &str = "events.csv";
const MOVIE: &str = "movie.gif";
const VALUES_A_JOB: usize = 1 << 15;

#[derive(Resource)]
pub struct Recorder {
    writer: Writer,
    path: PathBuf,
    files: Vec<String>,
    beside: bool,
    /// The step at which a branch began, where everything was written although it was not due.
    began: Option<u32>,
}

impl Drop for Recorder {
    fn drop(&mut self) {
        let _ = self.writer.folder();
    }
}

/// The folders of numbered files, each with what is written there. Kept checkpoints belong to no product.
fn series(model: &Model) -> Vec<(String, Option<Product>)> {
    let plain = [
        ("lattice/", Some(Product::Lattice)),
        ("frames/", Some(Product::Frames)),
        ("vtk/", Some(Product::Vtk)),
        ("checkpoints/", None),
    ];
    let fields = model.names.fields.iter().map(|name| (format!("fields/{}/", safe_name(name)), Some(Product::Fields)));
    plain.into_iter().map(|(name, product)| (name.into(), product)).chain(fields).collect()
}

/// Each table that is on, with its header line.
fn headers(model: &Model) -> Vec<(String, Vec<u8>)> {
    let on = SAMPLED.iter().filter(|table| model.outputs.is_on(table.product));
    let header = |columns: Vec<String>| {
        csv_rows(&Vec::from_iter(columns.iter().map(|name| Datum::Text(name.as_str().into()))), columns.len())
    };
    let sampled = on.map(|table| (format!("{}.csv", table.name), header(table.columns(model))));
    sampled.chain([(EVENTS.into(), format!("{}\n", tables::EVENT_COLUMNS).into_bytes())]).collect()
}

fn csv_rows(values: &[Datum], width: usize) -> Vec<u8> {
    let (mut writer, mut text) = (csv::Writer::from_writer(Vec::new()), String::new());
    for row in values.chunks(width) {
        for datum in row {
            text.clear();
            let _ = if let Datum::Text(name) = datum {
                text.write_str(&morula_scene::files::table::as_text(name))
            } else {
                write!(text, "{datum}")
            };
            writer.write_field(&text).expect("a vector takes any length");
        }
        writer.write_record(None::<&[u8]>).expect("the rows are equally long");
    }
    writer.into_inner().expect("a vector takes any length")
}

/// All that a run of this model may write.
fn files(model: &Model, inputs: &[morula_scene::files::Named]) -> Vec<String> {
    let outputs = &model.outputs;
    let optional = [
        (MOVIE, outputs.is_on(Product::Frames)),
        ("populations.svg", outputs.is_on(Product::Populations)),
        ("run.pvd", outputs.is_on(Product::Vtk)),
        ("lineage.nwk", outputs.lineage),
    ];
    let single = [REPORT, "scene.ron", CHECKPOINT]
        .into_iter()
        .chain(optional.into_iter().filter(|file| file.1).map(|file| file.0));
    let series = series(model)
        .into_iter()
        .filter(|(_, product)| product.map_or(!outputs.at.is_empty(), |product| outputs.is_on(product)));
    let named = headers(model).into_iter().map(|table| table.0).chain(series.map(|series| series.0));
    single.map(String::from).chain(named).chain(inputs.iter().map(|input| input.0.clone())).collect()
}

/// Starts a new folder, with everything that is on written for the present step.
pub fn begin(world: &mut World, path: &Path, force: bool) -> Result<()> {
    let (model, (text, inputs)) = (setup::model(world), world.resource::<Setup>().as_run.0.relocated()?);
    let files = files(&model, &inputs);
    folder::clear(path, &files, force)?;
    let step = world.resource::<Clock>().step;
    let mut recorder = Recorder::new(world, Folder::new(path), files, &text, &inputs)?;
    recorder.began = Some(step);
    recorder.sample(world, |_| true)?;
    recorder.checkpoint(world, model.outputs.is_on(Product::Checkpoint), model.outputs.is_listed(step))?;
    world.insert_resource(recorder);
    Ok(())
}

/// Goes on in the folder where a checkpoint was written, cut back to the checkpoint's step.
pub fn take_up(world: &mut World, path: &Path, lengths: &BTreeMap<String, u64>) -> Result<()> {
    let (model, step) = (setup::model(world), world.resource::<Clock>().step);
    let (text, inputs) = world.resource::<Setup>().as_run.0.relocated()?;
    let refuse = |name: &str, cause: &str| {
        Err(Error::Input(format!("{} {cause}; branch off with another --out", path.join(name).display())))
    };
    let written = folder::earlier_run(path).as_ref().map_or(Vec::new(), folder::files_of);
    for (name, &length) in lengths {
        if !written.contains(name) || std::fs::metadata(path.join(name)).map_or(0, |file| file.len()) < length {
            return refuse(name, "is shorter than when the checkpoint was written");
        }
    }
    for (name, header) in headers(&model).into_iter().filter(|table| lengths.contains_key(&table.0)) {
        let mut found = vec![0; header.len()];
        if std::fs::File::open(path.join(&name)).and_then(|mut file| file.read_exact(&mut found)).is_err()
            || found != header
        {
            return refuse(&name, "has other columns than this run writes");
        }
    }
    let mut files = files(&model, &inputs);
    folder::spare_others(path, &files, &written)?;
    let mut folder = Folder::new(path);
    lengths.iter().try_for_each(|(name, &length)| folder.open(name, length))?;
    for (name, product) in series(&model).into_iter().filter(|series| written.contains(&series.0)) {
        let only_as_last =
            product.is_some_and(|product| model.outputs.is_on(product) && !model.outputs.is_due(product, step));
        for (_, file) in folder::numbered(&path.join(name))
            .into_iter()
            .filter(|file| file.0 > step || (file.0 == step && only_as_last))
        {
            std::fs::remove_file(&file).writing(&file)?;
        }
    }
    files.extend(written.into_iter().filter(|name| !files.contains(name)).collect::<Vec<_>>());
    let recorder = Recorder::new(world, folder, files, &text, &inputs)?;
    world.insert_resource(recorder);
    Ok(())
}

pub fn plugin(app: &mut App) {
    app.add_systems(Step, Stage::Record.runs(write_outputs).run_if(is_anything_due));
}

fn is_anything_due(log: Res<EventLog>, setup: Res<Setup>, clock: If<Res<Clock>>) -> bool {
    let Some(events) = &log.unrecorded else { return false };
    let outputs = &setup.model.outputs;
    let step = clock.step;
    !events.is_empty() || outputs.is_listed(step) || outputs.intervals.iter().any(|on| step.is_multiple_of(on.1))
}

fn write_outputs(world: &mut World) -> Result<()> {
    world.resource_scope(|world, mut recorder: Mut<Recorder>| {
        let outputs = &setup::model(world).outputs;
        let step = world.resource::<Clock>().step;
        recorder.events(world)?;
        recorder.sample(world, |product| outputs.is_due(product, step))?;
        recorder.checkpoint(world, outputs.is_due(Product::Checkpoint, step), outputs.is_listed(step))
    })
}

/// Writes what the last step adds, and closes the folder. A run that has not reached its end gets a checkpoint.
pub fn finish(world: &mut World) -> Result<()> {
    let Some(mut recorder) = world.remove_resource::<Recorder>() else { return Ok(()) };
    let (model, clock) = (setup::model(world), world.resource::<Clock>());
    let (step, failed, finished) = (clock.step, clock.failure.is_some(), clock.is_finished());
    let began_here = recorder.began == Some(step);
    let closed = (|| {
        recorder.events(world)?;
        if !failed {
            recorder.checkpoint(world, !finished || model.outputs.is_on(Product::Checkpoint), false)?;
            recorder.sample(world, |product| !began_here && !model.outputs.is_due(product, step))?;
        }
        recorder.summarise(world)
    })();
    world.resource_mut::<EventLog>().unrecorded = None;
    let status = match (failed || closed.is_err(), finished) {
        (true, _) => "failed",
        (_, true) => "finished",
        _ => "interrupted",
    };
    closed.and(Folder::new(&recorder.path).put(REPORT, report::report(world, status, &recorder.files).as_bytes()))
}

impl Recorder {
    fn new(
        world: &mut World,
        mut folder: Folder,
        files: Vec<String>,
        scene: &str,
        inputs: &[morula_scene::files::Named],
    ) -> Result<Recorder> {
        folder.put(REPORT, report::report(world, "running", &files).as_bytes())?;
        folder.put("scene.ron", scene.as_bytes())?;
        inputs.iter().try_for_each(|(name, bytes)| folder.put(name, bytes))?;
        for (name, header) in headers(&setup::model(world)) {
            if !folder.is_open(&name) {
                folder.append(&name, &header)?;
            }
        }
        world.resource_mut::<EventLog>().unrecorded = Some(Vec::new());
        Ok(Recorder {
            path: folder.path.clone(),
            writer: Writer::Here(folder),
            files,
            beside: world.resource::<Workers>().threads().count() > 1,
            began: None,
        })
    }

    fn rows(&mut self, name: String, values: Vec<Datum>, width: usize) -> Result<()> {
        // A few rows are written sooner than another thread is woken.
        let beside = self.beside && values.len() > 2_000;
        self.writer.write(beside, move |folder| folder.append(&name, &csv_rows(&values, width)))
    }

    fn file(
        &mut self,
        name: String,
        write: impl FnOnce(&mut dyn std::io::Write) -> std::io::Result<()> + Send + 'static,
    ) -> Result<()> {
        self.writer.write(self.beside, move |folder| folder::replace(&folder.path.join(name), false, write))
    }

    fn events(&mut self, world: &mut World) -> Result<()> {
        let events = world.resource_mut::<EventLog>().unrecorded.replace(Vec::new()).unwrap_or_default();
        events
            .chunks(VALUES_A_JOB / 11)
            .try_for_each(|events| self.rows(EVENTS.into(), events.iter().flat_map(tables::event_row).collect(), 11))
    }

    /// Writes the products that are on and `wanted`, apart from the checkpoint.
    fn sample(&mut self, world: &World, wanted: impl Fn(Product) -> bool) -> Result<()> {
        let around = Surroundings::of(world);
        let (model, step) = (around.model, around.step);
        let wanted = |product| model.outputs.is_on(product) && wanted(product);
        for table in SAMPLED.iter().filter(|table| wanted(table.product)) {
            let (name, mut values, mut width, mut outcome) = (format!("{}.csv", table.name), Vec::new(), 1, Ok(()));
            (table.rows)(around, &mut |row| {
                width = row.len();
                values.extend_from_slice(row);
                if values.len() >= VALUES_A_JOB {
                    outcome = self.rows(name.clone(), std::mem::take(&mut values), width);
                }
            });
            outcome.and(self.rows(name, values, width))?;
        }
        if wanted(Product::Lattice) {
            let (shape, ids) = (model.space.shape(), around.lattice.ids());
            self.file(format!("lattice/{step:06}.npy"), move |out| arrays::write_npy(out, &shape, ids))?;
        }
        for (name, values) in
            model.names.fields.iter().zip(&world.resource::<Fields>().arrays).filter(|_| wanted(Product::Fields))
        {
            let (shape, values) = (model.space.shape(), values.clone());
            self.file(format!("fields/{}/{step:06}.npy", safe_name(name)), move |out| {
                arrays::write_npy(out, &shape, values)
            })?;
        }
        if wanted(Product::Vtk) {
            let image = arrays::Image::of(around);
            self.file(format!("vtk/{step:06}.vti"), move |out| image.write(out))?;
        }
        if wanted(Product::Frames) {
            let scenery = Scenery::usual(around, &model.outputs.colour_by);
            self.writer.write(self.beside, move |folder| {
                let picture = Picture::of(&scenery);
                folder.put(&format!("frames/{step:06}.png"), &picture.to_png())?;
                let frame = movie::frame(&picture, !folder.is_open(MOVIE)).writing(&folder.path.join(MOVIE))?;
                folder.append(MOVIE, &frame)
            })?;
        }
        Ok(())
    }

    fn checkpoint(&mut self, world: &World, as_latest: bool, as_kept: bool) -> Result<()> {
        if !(as_latest || as_kept) {
            return Ok(());
        }
        let (mut checkpoint, kept) =
            (Checkpoint::of(world), format!("checkpoints/{:06}.bin", world.resource::<Clock>().step));
        self.writer.write(self.beside, move |folder| {
            checkpoint.set_lengths(&folder.flush(true)?);
            let bytes = checkpoint.to_bytes();
            [(kept.as_str(), as_kept), (CHECKPOINT, as_latest)]
                .into_iter()
                .filter(|file| file.1)
                .try_for_each(|file| folder.put(file.0, &bytes))
        })
    }

    /// The files that are made from the others.
    fn summarise(&mut self, world: &World) -> Result<()> {
        let (around, folder) = (Surroundings::of(world), self.writer.folder()?);
        if folder.is_open(MOVIE) {
            folder.append(MOVIE, movie::TRAILER)?;
        }
        folder.flush(false)?;
        if around.model.outputs.is_on(Product::Populations) {
            let svg = plot::populations(&folder.path.join("populations.csv"), around.model)
                .writing(&folder.path.join("populations.svg"))?;
            folder.put("populations.svg", svg.as_bytes())?;
        }
        if around.model.outputs.lineage {
            let tree = lineage::newick(&folder.path.join(EVENTS), around).writing(&folder.path.join("lineage.nwk"))?;
            folder.put("lineage.nwk", tree.as_bytes())?;
        }
        if around.model.outputs.is_on(Product::Vtk) {
            folder.put(
                "run.pvd",
                arrays::collection(folder::numbered(&folder.path.join("vtk")).iter().map(|file| file.0)).as_bytes(),
            )?;
        }
        Ok(())
    }
}
