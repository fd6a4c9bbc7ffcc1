//! One run of a scan, in its own folder.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use super::settings::{Setting, as_changes};
use crate::error::Result;
use crate::record::changes::note_branch;
use crate::record::disk::{self, Durability};
use crate::record::layout::{self, REPORT};
use crate::record::lock::LockedFolder;
use crate::record::{memory, recorder};
use crate::timeline::settings::set_on_resuming;
use crate::{Options, Scene, Simulation, Tissue};

/// Why a run failed, also if it never got as far as a report.
pub(crate) const ERROR: &str = "error.txt";

pub(super) fn options() -> Options {
    Options::default().pixel_entities(false).threads(1)
}

/// Runs a scene on this thread into a folder. A failure is recorded there; the error is only for failing at that.
pub fn run_one(scene: &Scene, folder: &Path, stop: &AtomicBool) -> Result<()> {
    run_from(|| Simulation::with_options(scene, options()), folder, stop)
}

/// The same from a checkpoint, with these changes.
pub fn run_branch(checkpoint: &[u8], changes: &Setting, folder: &Path, stop: &AtomicBool) -> Result<()> {
    let start = || {
        let mut simulation = Simulation::from_checkpoint(checkpoint, options())?;
        let file = layout::start(&simulation.state_hash());
        note_branch(&mut simulation, file, changes);
        set_on_resuming(&mut simulation, &as_changes(changes))?;
        Ok(simulation)
    };
    run_from(start, folder, stop)
}

fn run_from(start: impl FnOnce() -> Result<Simulation>, folder: &Path, stop: &AtomicBool) -> Result<()> {
    let folder = emptied(folder)?;
    let run = || {
        let mut simulation = start()?;
        memory::check_outputs(&simulation)?;
        recorder::begin_in(&mut simulation, folder.clone(), true)?;
        simulation.run_unless(|_| stop.load(Ordering::Relaxed))
    };
    run().or_else(|error| put(&folder, ERROR, error.to_string().as_bytes()))
}

/// Fills a run's folder with the files that another machine made, by their names.
pub fn store(folder: &Path, files: &[(&str, &[u8])]) -> Result<()> {
    let folder = emptied(folder)?;
    // The report goes last: a run counts as done once it is there.
    let (report, others): (Vec<_>, Vec<_>) = files.iter().partition(|(name, _)| *name == REPORT);
    others.into_iter().chain(report).try_for_each(|&(name, bytes)| put(&folder, name, bytes))
}

/// Removes what an earlier try left in a run's folder.
pub fn clear(folder: &Path) -> Result<()> {
    emptied(folder).map(drop)
}

fn emptied(folder: &Path) -> Result<LockedFolder> {
    let folder = LockedFolder::take(folder)?;
    layout::clear(&folder, &[], true)?;
    layout::remove_page(folder.path())?;
    for name in [REPORT, ERROR] {
        disk::remove(folder.path(), name)?;
    }
    Ok(folder)
}

fn put(folder: &LockedFolder, name: &str, bytes: &[u8]) -> Result<()> {
    disk::replace(&folder.path().join(name), Durability::Cached, |out| out.write_all(bytes))
}
