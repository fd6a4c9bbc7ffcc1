//! Writing single files so that a failure spoils none.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use crate::error::{Result, Writing};

pub const BUFFER_BYTES: usize = 1 << 16;

/// Whether a file must survive a power cut once it is written.
#[derive(Clone, Copy, PartialEq)]
pub enum Durability {
    Cached,
    Synced,
}

/// Where a file is until it is whole.
pub fn unfinished(path: &Path) -> PathBuf {
    path.with_added_extension("part")
}

/// Writes a file beside its place and then moves it there, so that it is either whole or as it was.
pub fn replace(
    path: &Path,
    durability: Durability,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let part = unfinished(path);
    let written = write_new(&part, durability, write).and_then(|()| fs::rename(&part, path));
    if written.is_err() {
        let _ = fs::remove_file(&part);
    }
    written.writing(path)
}

fn write_new(
    path: &Path,
    durability: Durability,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    if let Some(parent) = path.parent() {
        fs::create_dir_all(parent)?;
    }
    let mut file = BufWriter::with_capacity(BUFFER_BYTES, File::create(path)?);
    write(&mut file)?;
    file.flush()?;
    if durability == Durability::Synced {
        file.get_ref().sync_data()?;
    }
    Ok(())
}

/// Removes a file if it is there, and the folders that it leaves empty within `root`.
pub fn remove(root: &Path, name: &str) -> Result<()> {
    let path = root.join(name);
    match fs::remove_file(&path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error).writing(&path),
        _ => {}
    }
    for parent in path.ancestors().skip(1).take_while(|parent| *parent != root) {
        // This fails, as it should, for a folder with anything else in it.
        let _ = fs::remove_dir(parent);
    }
    Ok(())
}

/// 0 for a file that is not there.
pub fn length(path: &Path) -> u64 {
    fs::metadata(path).map_or(0, |file| file.len())
}

/// Makes the next numbered folder under `parent`.
pub fn next_free(parent: &Path) -> Result<PathBuf> {
    fs::create_dir_all(parent).writing(parent)?;
    let entries = fs::read_dir(parent).writing(parent)?.flatten();
    let numbers = entries.filter_map(|entry| entry.file_name().to_str()?.parse::<u32>().ok());
    let mut number = u64::from(numbers.max().unwrap_or(0));
    loop {
        number += 1;
        let path = parent.join(format!("{number:03}"));
        match fs::create_dir(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            made => return made.writing(&path).map(|()| path),
        }
    }
}
