//! Whether a checkpoint belongs to the files of a folder.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use bevy_ecs::prelude::*;
use morula_scene::Document;

use super::{Position, Resumption, refusal};
use crate::error::Result;
use crate::record::disk;
use crate::record::inventory::{Digest, Fingerprint, Inventory, Newest, SavedInventory};
use crate::record::layout::{self, CHECKPOINT, KEPT_CHECKPOINTS, MOVIE, REPORT, SCENE};
use crate::record::lock::LockedFolder;
use crate::record::report::Report;
use crate::schedule::Clock;
use crate::schedule::setup::{self, Setup};

const FOREIGN: &str = "is not as it was when the checkpoint was written: it was changed, or is of another run";

/// What a checkpoint says about the folder that it was written in.
pub struct Claim {
    pub inventory: SavedInventory,
    pub state_hash: String,
    /// It is the folder's `checkpoint.bin`, and so passes for the latest.
    pub is_latest: bool,
}

/// `world` is as the checkpoint left it. `force` allows going back to a `checkpoint.bin` that is stale.
pub fn verify(world: &World, lock: LockedFolder, claim: Claim, force: bool) -> Result<Resumption> {
    let folder = lock.path();
    let report = Report::read(folder).ok_or_else(|| refusal(&folder.join(REPORT), "cannot be read"))?;
    let step = world.resource::<Clock>().step;
    let is_at_end = report.state_hash.as_ref() == Some(&claim.state_hash);
    if claim.is_latest && report.status.is_orderly() && !is_at_end {
        check_not_stale(world, folder, &report, force)?;
    }
    let inventory = match claim.inventory {
        SavedInventory::Lengths(lengths) => complete(world, folder, &report, &lengths)?,
        SavedInventory::Hashed(inventory) => inventory,
    };

    let mut digests = BTreeMap::new();
    for (name, known) in &inventory.growing {
        check_listed(folder, &report, name, known.length)?;
        let digest = Digest::of_start(&folder.join(name), known.length);
        if digest.fingerprint() != *known {
            return Err(refusal(&folder.join(name), FOREIGN));
        }
        digests.insert(name.clone(), digest);
    }
    for (series, newest) in &inventory.newest {
        check_series(folder, &report, series, newest)?;
    }

    let has_later_checkpoint = (!claim.is_latest && folder.join(CHECKPOINT).exists())
        || layout::numbered(folder, KEPT_CHECKPOINTS).iter().any(|kept| kept.step > step);
    let position = if is_at_end {
        Position::End
    } else if report.status.is_orderly() || has_later_checkpoint {
        Position::Earlier
    } else {
        Position::LastSaved
    };
    Ok(Resumption { lock, report, inventory, digests, position })
}

/// For a `checkpoint.bin` that is not of the state in which the run ended. Release 0.1.0 left such ones behind, and
/// they are sound as long as the run went on from them with the same settings.
fn check_not_stale(world: &World, folder: &Path, report: &Report, force: bool) -> Result<()> {
    let path = folder.join(CHECKPOINT);
    let step = world.resource::<Clock>().step;
    if report.steps <= step {
        return Err(refusal(&path, "is not of the run that ended in this folder"));
    }
    let settings = |text: &str| {
        let mut scene = Document::from_text(text);
        scene.set("steps", 0).ok()?;
        Some(scene.text().to_string())
    };
    let (own, _) = world.resource::<Setup>().as_run.0.relocated()?;
    let found = std::fs::read_to_string(folder.join(SCENE)).unwrap_or_default();
    if force || settings(&own) == settings(&found) {
        return Ok(());
    }
    let last = report.steps;
    let cause = format!(
        "is stale: it is of step {step}, and the run went on to step {last} with other settings. \
         --force deletes those results"
    );
    Err(refusal(&path, &cause))
}

fn check_listed(folder: &Path, report: &Report, name: &String, length: u64) -> Result<()> {
    if !report.files.contains(name) || !layout::is_growing(name) {
        return Err(refusal(&folder.join(REPORT), "is of a run with other outputs than the checkpoint's"));
    }
    if disk::length(&folder.join(name)) < length {
        return Err(refusal(&folder.join(name), "is shorter than when the checkpoint was written"));
    }
    Ok(())
}

fn check_series(folder: &Path, report: &Report, series: &String, newest: &Newest) -> Result<()> {
    if !report.files.contains(series) {
        return Err(refusal(&folder.join(REPORT), "is of a run with other outputs than the checkpoint's"));
    }
    match layout::numbered(folder, series).into_iter().rfind(|file| file.step <= newest.step) {
        // A series that was cleared away, to save space, cannot be mixed with another run's.
        None => Ok(()),
        Some(file) if Fingerprint::of_file(&folder.join(&file.name)) == newest.content && file.step == newest.step => {
            Ok(())
        }
        Some(file) if file.step == newest.step => Err(refusal(&folder.join(file.name), FOREIGN)),
        Some(_) => Err(refusal(&folder.join(series), &format!("lacks the file of step {}", newest.step))),
    }
}

/// Makes an inventory from lengths alone, after the checks that those allow.
fn complete(world: &World, folder: &Path, report: &Report, lengths: &BTreeMap<String, u64>) -> Result<Inventory> {
    let model = setup::model(world);
    let step = world.resource::<Clock>().step;
    if report.seed != model.seed {
        return Err(refusal(&folder.join(REPORT), "is of a run with another seed than the checkpoint's"));
    }
    let mut inventory = Inventory::default();
    for (name, &length) in lengths {
        check_listed(folder, report, name, length)?;
        let path = folder.join(name);
        if name != MOVIE && !is_cut_at_step(&path, length, step) {
            return Err(refusal(&path, FOREIGN));
        }
        inventory.growing.insert(name.clone(), Digest::of_start(&path, length).fingerprint());
    }
    for series in layout::series(&model).into_iter().filter(|series| report.files.contains(&series.name)) {
        let is_extra = model.outputs.is_on(series.product) && !model.outputs.is_due(series.product, step);
        let mut files = layout::numbered(folder, &series.name).into_iter();
        if let Some(file) = files.rfind(|file| file.step < step || (file.step == step && !is_extra)) {
            let content = Fingerprint::of_file(&folder.join(file.name));
            inventory.newest.insert(series.name, Newest { step: file.step, content });
        }
    }
    Ok(inventory)
}

/// Whether `length` is the end of a row, with none of a later step before it and none of an earlier step next.
fn is_cut_at_step(table: &Path, length: u64, step: u32) -> bool {
    let Ok(file) = File::open(table) else { return false };
    let mut reader = BufReader::new(file);
    let mut line = Vec::new();
    let mut position = 0;
    loop {
        line.clear();
        let Ok(read) = reader.read_until(b'\n', &mut line) else { return false };
        // The header has no step, and neither has a row that a kill cut short within its first column.
        let own = String::from_utf8_lossy(&line).split_once(',').and_then(|(first, _)| first.parse::<u32>().ok());
        if position >= length {
            return position == length && own.is_none_or(|own| own >= step);
        }
        if !line.ends_with(b"\n") || own.is_some_and(|own| own > step) {
            return false;
        }
        position += read as u64;
    }
}
