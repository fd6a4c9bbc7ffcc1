//! One run of a scan, in its own folder.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::error::Result;
use crate::record::disk::{self, Durability};
use crate::record::layout::{self, REPORT};
use crate::record::lock::LockedFolder;
use crate::record::{memory, recorder};
use crate::{Options, Scene, Simulation};

/// Why a run failed, also if it never got as far as a report.
pub(crate) const ERROR: &str = "error.txt";

/// Runs a scene on this thread into a folder. A failure is recorded there; the error is only for failing at that.
pub fn run_one(scene: &Scene, folder: &Path, stop: &AtomicBool) -> Result<()> {
    let folder = emptied(folder)?;
    let run = || {
        let mut simulation = Simulation::with_options(scene, Options::default().pixel_entities(false).threads(1))?;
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
