//! Which files in a folder are a run's.
//!
//! Names are relative to the folder. One that ends in `/` is a series: it stands for the numbered files in there.

use std::fs;
use std::io::Read;
use std::path::Path;

use morula_scene::files::{Named, safe_name};
use morula_scene::model::{Model, Product};

use super::disk;
use super::lock::LockedFolder;
use super::report::Report;
use super::tables::{self, Datum, SAMPLED};
use crate::error::{Error, Result};

pub const REPORT: &str = "run.json";
pub const SCENE: &str = "scene.ron";
pub const FIRST_SCENE: &str = "first-scene.ron";
pub const CHECKPOINT: &str = "checkpoint.bin";
pub const EVENTS: &str = "events.csv";
pub const MOVIE: &str = "movie.gif";
pub const PLOT: &str = "populations.svg";
pub const MEASURES_PLOT: &str = "measures.svg";
pub const LINEAGE: &str = "lineage.nwk";
pub const COLLECTION: &str = "run.pvd";
pub const LINES_COLLECTION: &str = "links.pvd";
pub const PAGE: &str = "report.html";
/// What a page that `morula report` wrote is known by.
pub const PAGE_OPENING: &str = "<!DOCTYPE html><!-- Written by `morula report`. -->";

pub const LATTICES: &str = "lattice/";
pub const FRAMES: &str = "frames/";
pub const IMAGES: &str = "vtk/";
pub const LINES: &str = "vtk-links/";
pub const KEPT_CHECKPOINTS: &str = "checkpoints/";

/// The checkpoint in a scan's folder from which its runs go on.
pub fn start(state_hash: &str) -> String {
    format!("start-{}.bin", &state_hash[..12])
}

pub fn field_series(field: &str) -> String {
    format!("fields/{}/", safe_name(field))
}

pub fn is_series(name: &str) -> bool {
    name.ends_with('/')
}

/// Whether a run appends to this file.
pub fn is_growing(name: &str) -> bool {
    name == MOVIE || (name.ends_with(".csv") && !name.contains('/'))
}

/// A product that is written as a file for each step.
pub struct Series {
    pub name: String,
    pub product: Product,
}

pub fn series(model: &Model) -> Vec<Series> {
    let plain = [(LATTICES, Product::Lattice), (FRAMES, Product::Frames), (IMAGES, Product::Vtk)];
    let plain = plain.map(|(name, product)| Series { name: name.into(), product });
    let fields = model.names.fields.iter().map(|name| Series { name: field_series(name), product: Product::Fields });
    plain.into_iter().chain(fields).collect()
}

/// A CSV file, with its first line.
pub struct Header {
    pub name: String,
    pub line: Vec<u8>,
}

/// Of each table that is on.
pub fn headers(model: &Model) -> Vec<Header> {
    let mut headers = Vec::new();
    for table in SAMPLED.iter().filter(|table| model.outputs.is_on(table.product)) {
        let columns: Vec<Datum> = table.columns(model).iter().map(|name| Datum::Text(name.as_str().into())).collect();
        headers.push(Header { name: table.file(), line: tables::to_csv(&columns, columns.len()) });
    }
    headers.push(Header { name: EVENTS.into(), line: format!("{}\n", tables::EVENT_COLUMNS).into_bytes() });
    headers
}

/// All that a run of this model may write.
pub fn files(model: &Model, inputs: &[Named]) -> Vec<String> {
    let outputs = &model.outputs;
    let mut files = Vec::from([REPORT, SCENE, CHECKPOINT].map(String::from));
    for (name, is_on) in [
        (MOVIE, outputs.is_on(Product::Frames)),
        (PLOT, outputs.is_on(Product::Populations)),
        (MEASURES_PLOT, outputs.is_on(Product::Measures)),
        (COLLECTION, outputs.is_on(Product::Vtk)),
        (LINEAGE, outputs.lineage),
    ] {
        if is_on {
            files.push(name.into());
        }
    }
    files.extend(headers(model).into_iter().map(|header| header.name));
    files.extend(series(model).into_iter().filter(|series| outputs.is_on(series.product)).map(|series| series.name));
    if outputs.is_on(Product::Vtk) && model.tells_of_links() {
        files.extend([LINES, LINES_COLLECTION].map(String::from));
    }
    if !outputs.at.is_empty() {
        files.push(KEPT_CHECKPOINTS.into());
    }
    files.extend(inputs.iter().map(|(name, _)| name.clone()));
    files
}

/// One file of a series.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Numbered {
    pub step: u32,
    pub name: String,
}

impl Numbered {
    pub fn new(series: &str, step: u32, extension: &str) -> Numbered {
        Numbered { step, name: format!("{series}{step:06}.{extension}") }
    }
}

/// The files of a series that a folder holds, by step.
pub fn numbered(folder: &Path, series: &str) -> Vec<Numbered> {
    let found = |leaf: String| Some(Numbered { step: step_of(&leaf)?, name: format!("{series}{leaf}") });
    let mut files: Vec<Numbered> = leaves(&folder.join(series)).filter_map(found).collect();
    files.sort();
    files
}

fn leaves(folder: &Path) -> impl Iterator<Item = String> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().filter_map(|entry| entry.file_name().into_string().ok())
}

fn step_of(leaf: &str) -> Option<u32> {
    let (digits, extension) = leaf.split_once('.')?;
    let is_ours = digits.len() >= 6
        && digits.bytes().all(|byte| byte.is_ascii_digit())
        && ["npy", "png", "vti", "vtp", "bin"].contains(&extension);
    digits.parse().ok().filter(|_| is_ours)
}

/// The files that a name stands for, of those that are there.
fn existing(folder: &Path, name: &str) -> Vec<String> {
    if is_series(name) {
        numbered(folder, name).into_iter().map(|file| file.name).collect()
    } else if folder.join(name).symlink_metadata().is_ok() {
        vec![name.into()]
    } else {
        Vec::new()
    }
}

/// Refuses to go on if a file that the run will write is there and is not among those that a run wrote.
pub fn spare_others(folder: &Path, files: &[String], written: &[String]) -> Result<()> {
    match files.iter().filter(|name| !written.contains(name)).flat_map(|name| existing(folder, name)).next() {
        Some(name) => Err(Error::Input(format!(
            "{} is in the way and no run here wrote it: move it, or choose another folder",
            folder.join(name).display()
        ))),
        None => Ok(()),
    }
}

/// Removes what a killed run was in the middle of writing.
pub fn remove_unfinished(folder: &Path, written: &[String]) {
    for name in written {
        let path = folder.join(name);
        if !is_series(name) {
            let _ = fs::remove_file(disk::unfinished(&path));
            continue;
        }
        for leaf in leaves(&path).filter(|leaf| leaf.strip_suffix(".part").and_then(step_of).is_some()) {
            let _ = fs::remove_file(path.join(leaf));
        }
    }
}

pub fn begins_with(path: &Path, start: &[u8]) -> bool {
    let mut found = vec![0; start.len()];
    fs::File::open(path).and_then(|mut file| file.read_exact(&mut found)).is_ok() && found == start
}

/// Whether the folder has a page that `morula report` wrote.
pub fn has_page(folder: &Path) -> bool {
    begins_with(&folder.join(PAGE), PAGE_OPENING.as_bytes())
}

/// For when the results that it tells of change.
pub fn remove_page(folder: &Path) -> Result<()> {
    if has_page(folder) { disk::remove(folder, PAGE) } else { Ok(()) }
}

/// Makes room for a new run that will write `files`.
pub fn clear(folder: &LockedFolder, files: &[String], force: bool) -> Result<()> {
    let folder = folder.path();
    let Some(earlier) = Report::read(folder) else { return spare_others(folder, files, &[]) };
    if !force {
        return Err(Error::Input(format!(
            "{} holds an earlier run: choose another folder, or replace it with --force",
            folder.display()
        )));
    }
    spare_others(folder, files, &earlier.files)?;
    remove_unfinished(folder, &earlier.files);
    // Checkpoints go first, so that none outlives its files. The report stays until it is replaced, so that what is
    // left after a kill is still known to be a run's.
    let mut written: Vec<&str> = earlier.files.iter().map(String::as_str).filter(|&name| name != REPORT).collect();
    written.sort_by_key(|name| ![CHECKPOINT, KEPT_CHECKPOINTS].contains(name));
    for name in written.into_iter().flat_map(|name| existing(folder, name)) {
        disk::remove(folder, &name)?;
    }
    Ok(())
}
