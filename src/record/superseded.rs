//! Results that a resume goes back past. They are moved into a subfolder, so that none is lost.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use morula_picture::movie;

use super::disk::{self, Durability};
use super::inventory::{Digest, Fingerprint};
use super::layout::{self, MOVIE};
use crate::error::{Result, Writing};

const PARENT: &str = "superseded";

pub struct Superseded {
    pub path: PathBuf,
    /// The files in which the run had gone on past the checkpoint.
    later: Vec<String>,
    /// Every file in the subfolder.
    held: Vec<String>,
}

impl Superseded {
    /// Makes the subfolder, with a whole copy of each of the `written` files that is in no series.
    pub fn copy_from(folder: &Path, written: &[String], later: Vec<String>) -> Result<Superseded> {
        let path = disk::next_free(&folder.join(PARENT))?;
        let mut superseded = Superseded { path, later, held: Vec::new() };
        for name in written.iter().filter(|name| !layout::is_series(name) && folder.join(name).exists()) {
            let copy = |out: &mut dyn std::io::Write| std::io::copy(&mut File::open(folder.join(name))?, out).map(drop);
            if let Err(error) = disk::replace(&superseded.path.join(name), Durability::Synced, copy) {
                superseded.remove(folder);
                return Err(error);
            }
            superseded.held.push(name.clone());
        }
        Ok(superseded)
    }

    /// Moves a file here.
    pub fn take(&mut self, folder: &Path, name: &str) -> Result<()> {
        let path = self.path.join(name);
        fs::create_dir_all(path.parent().unwrap_or(&self.path)).writing(&path)?;
        fs::rename(folder.join(name), &path).writing(&path)?;
        self.held.push(name.into());
        Ok(())
    }

    /// Whether the run in `folder` has come as far as the one whose results these are.
    pub fn is_overtaken(&self, folder: &Path) -> bool {
        let has_reached = |name: &String| {
            let path = folder.join(name);
            path.exists() && (!layout::is_growing(name) || disk::length(&path) >= self.length(name))
        };
        self.later.iter().all(has_reached)
    }

    pub fn remove_if_reproduced(self, folder: &Path) {
        let is_reproduced = |name: &String| {
            if !layout::is_growing(name) {
                return Fingerprint::of_file(&self.path.join(name)) == Fingerprint::of_file(&folder.join(name));
            }
            let start = |root: &Path| Digest::of_start(&root.join(name), self.length(name)).fingerprint();
            start(&self.path) == start(folder)
        };
        if self.later.iter().all(is_reproduced) {
            self.remove(folder);
        }
    }

    /// Of a growing file, without the end that a movie may have been given.
    fn length(&self, name: &str) -> u64 {
        let trailer = if name == MOVIE { movie::TRAILER.len() as u64 } else { 0 };
        disk::length(&self.path.join(name)).saturating_sub(trailer)
    }

    /// What cannot be removed does no harm.
    fn remove(&self, folder: &Path) {
        for name in &self.held {
            let _ = disk::remove(&self.path, name);
        }
        let _ = fs::remove_dir(&self.path);
        let _ = fs::remove_dir(folder.join(PARENT));
    }
}
