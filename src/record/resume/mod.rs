//! Going on in the folder where a checkpoint was written.
//!
//! [`verify`] changes nothing. [`Resumption::take_up`] then works in an order that a kill at any point leaves a
//! checkpoint that belongs to the files, and every result either in its place or in the subfolder.

mod verify;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use bevy_ecs::prelude::*;
use morula_scene::model::trigger::Trigger;

pub use self::verify::{Claim, verify};
use super::checkpoint::Checkpoint;
use super::disk::{self, Durability};
use super::folder::Folder;
use super::inventory::{Digest, Inventory};
use super::layout::{
    self, CHECKPOINT, COLLECTION, EVENTS, KEPT_CHECKPOINTS, LINEAGE, LINES_COLLECTION, MEASURES_PLOT, PLOT,
};
use super::lock::LockedFolder;
use super::memory;
use super::recorder::{Opening, Recorder};
use super::report::Report;
use super::superseded::Superseded;
use super::tables::{EVENT_COLUMNS, EVENT_WIDTH};
use crate::error::{Error, Result};
use crate::schedule::{Clock, setup};

/// A folder whose files are known to be those of a checkpoint.
pub struct Resumption {
    lock: LockedFolder,
    report: Report,
    inventory: Inventory,
    /// Of each growing file up to the checkpoint, to go on from.
    digests: BTreeMap<String, Digest>,
    position: Position,
}

/// Where the checkpoint lies in the folder's history.
#[derive(Clone, Copy, PartialEq)]
enum Position {
    /// The run ended in this very state. Only the last step's extra samples follow it.
    End,
    /// It is the last one of a run that was killed or failed. What follows will most likely be written again.
    LastSaved,
    Earlier,
}

/// A subfolder with the results that came after the checkpoint.
pub struct SetAside {
    pub path: PathBuf,
    /// It is removed again if the run reproduces all that is in it.
    pub is_provisional: bool,
}

/// What the folder holds from after the checkpoint.
struct Later {
    /// Growing files that are cut back.
    longer: Vec<String>,
    /// Files that go altogether, kept checkpoints first.
    added: Vec<String>,
}

impl Resumption {
    /// Cuts the folder back, and records into it. With `force` the later results are deleted, not set aside.
    pub fn take_up(self, world: &mut World, force: bool) -> Result<Option<SetAside>> {
        let path = self.lock.path().to_path_buf();
        let written = &self.report.files;
        let mut opening = Opening::of(world)?;
        let event_width = self.check_columns(world)?;
        layout::spare_others(&path, &opening.files, written)?;
        memory::check_outputs(world)?;
        let former: Vec<String> = written.iter().filter(|name| !opening.files.contains(name)).cloned().collect();
        opening.files.extend(former);

        layout::remove_unfinished(&path, written);
        let later = self.later(world.resource::<Clock>().step);
        let results: Vec<String> = later.longer.iter().chain(&later.added).cloned().collect();
        let has_results = match self.position {
            Position::End => false,
            Position::LastSaved => !results.is_empty(),
            Position::Earlier => true,
        };
        let mut superseded = None;
        if has_results && !force {
            superseded = Some(Superseded::copy_from(&path, written, results)?);
        }

        let mut folder = Folder::new(self.lock, self.inventory.first_step);
        folder.attempt(|folder| {
            opening.announce(world, folder)?;
            renew_checkpoint(world, &path, &self.inventory)?;
            for name in &later.added {
                if let Some(superseded) = &mut superseded {
                    superseded.take(&path, name)?;
                }
                disk::remove(&path, name)?;
            }
            // They tell of the later results, and are made again at the end.
            for name in [PLOT, MEASURES_PLOT, LINEAGE, COLLECTION, LINES_COLLECTION] {
                if has_results && written.iter().any(|written| written == name) {
                    disk::remove(&path, name)?;
                }
            }
            for (name, digest) in self.digests {
                folder.open(&name, digest)?;
            }
            opening.write(world, folder)
        })?;

        let is_provisional = self.position == Position::LastSaved;
        let set_aside = superseded.as_ref().map(|moved| SetAside { path: moved.path.clone(), is_provisional });
        folder.newest = self.inventory.newest;
        folder.to_reproduce = superseded.filter(|_| is_provisional);
        let mut recorder = Recorder::new(world, folder, opening);
        recorder.event_width = event_width;
        recorder.install(world);
        Ok(set_aside)
    }

    /// Returns how many columns `events.csv` has. The first release wrote it without its last, `cause`.
    fn check_columns(&self, world: &World) -> Result<usize> {
        let model = setup::model(world);
        let names_causes = model.kinds.iter().flat_map(|kind| &kind.triggers).any(Trigger::names_a_cause);
        let mut event_width = EVENT_WIDTH;
        for header in layout::headers(&model).into_iter().filter(|header| self.digests.contains_key(&header.name)) {
            let path = self.lock.path().join(&header.name);
            if layout::begins_with(&path, &header.line) {
                continue;
            }
            let without_cause = EVENT_COLUMNS.replace(",cause", "\n");
            if header.name != EVENTS || names_causes || !layout::begins_with(&path, without_cause.as_bytes()) {
                return Err(refusal(&path, "has other columns than this run writes"));
            }
            event_width -= 1;
        }
        Ok(event_width)
    }

    fn later(&self, step: u32) -> Later {
        let folder = self.lock.path();
        let mut later = Later { longer: Vec::new(), added: Vec::new() };
        for name in &self.report.files {
            if layout::is_series(name) {
                let newest = self.inventory.newest.get(name).map(|newest| newest.step);
                let last = if name == KEPT_CHECKPOINTS { Some(step) } else { newest };
                let files = layout::numbered(folder, name).into_iter();
                later.added.extend(files.filter(|file| Some(file.step) > last).map(|file| file.name));
            } else if let Some(known) = self.inventory.growing.get(name) {
                if disk::length(&folder.join(name)) > known.length {
                    later.longer.push(name.clone());
                }
            } else if layout::is_growing(name) && folder.join(name).exists() {
                later.added.push(name.clone());
            }
        }
        later.added.sort_by_key(|name| !name.starts_with(KEPT_CHECKPOINTS));
        later
    }
}

/// Makes the folder's latest checkpoint, if it has one, that of the history which starts here, with its settings.
fn renew_checkpoint(world: &World, folder: &Path, inventory: &Inventory) -> Result<()> {
    let path = folder.join(CHECKPOINT);
    if !path.exists() {
        return Ok(());
    }
    let mut checkpoint = Checkpoint::of(world);
    checkpoint.set_inventory(inventory);
    disk::replace(&path, Durability::Synced, |out| out.write_all(&checkpoint.to_bytes()))
}

fn refusal(path: &Path, cause: &str) -> Error {
    Error::Input(format!("{} {cause}; branch off with another --out", path.display()))
}
