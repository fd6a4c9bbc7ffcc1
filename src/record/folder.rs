//! A run's folder: which files in it are the run's, and writing them so that a failure spoils none.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use crate::error::{Error, Result, Writing};

pub const REPORT: &str = "run.json";
pub const CHECKPOINT: &str = "checkpoint.bin";

pub struct Folder {
    pub path: PathBuf,
    /// The files that grow during the run.
    growing: BTreeMap<String, BufWriter<File>>,
}

/// The steps and paths of the numbered files in a folder, by step.
pub fn numbered(folder: &Path) -> Vec<(u32, PathBuf)> {
    let step_of = |path: &Path| {
        let name = path.file_name()?.to_str()?;
        let (digits, extension) = name.trim_end_matches(".part").split_once('.')?;
        let ours = digits.len() >= 6
            && digits.bytes().all(|b| b.is_ascii_digit())
            && ["npy", "png", "vti", "bin"].contains(&extension);
        digits.parse().ok().filter(|_| ours)
    };
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut found: Vec<_> = paths.filter_map(|path| Some((step_of(&path)?, path))).collect();
    found.sort();
    found
}

/// The report of the run in a folder, if it holds one.
pub fn earlier_run(folder: &Path) -> Option<serde_json::Value> {
    let report: serde_json::Value = serde_json::from_slice(&fs::read(folder.join(REPORT)).ok()?).ok()?;
    (report["program"] == "morula").then_some(report)
}

/// The files that a report lists. A name that ends in `/` stands for the numbered files in that folder.
pub fn files_of(report: &serde_json::Value) -> Vec<String> {
    let inside = |name: &&str| Path::new(name).components().all(|part| matches!(part, std::path::Component::Normal(_)));
    report["files"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|name| name.as_str())
        .filter(inside)
        .map(String::from)
        .collect()
}

fn existing(folder: &Path, name: &str) -> Vec<PathBuf> {
    if name.ends_with('/') {
        return numbered(&folder.join(name)).into_iter().map(|file| file.1).collect();
    }
    Vec::from_iter(Some(folder.join(name)).filter(|path| path.symlink_metadata().is_ok()))
}

/// Refuses to go on if a file that the run will write is there and is not among those that a run wrote.
pub fn spare_others(folder: &Path, files: &[String], written: &[String]) -> Result<()> {
    match files.iter().filter(|name| !written.contains(name)).flat_map(|name| existing(folder, name)).next() {
        Some(path) => Err(Error::Input(format!(
            "{} is in the way and no run here wrote it: move it, or choose another folder",
            path.display()
        ))),
        None => Ok(()),
    }
}

/// Makes room for a new run that will write `files`.
pub fn clear(folder: &Path, files: &[String], force: bool) -> Result<()> {
    let earlier = earlier_run(folder);
    if earlier.is_some() && !force {
        return Err(Error::Input(format!(
            "{} holds an earlier run: choose another folder, or replace it with --force",
            folder.display()
        )));
    }
    let written = earlier.as_ref().map_or(Vec::new(), files_of);
    spare_others(folder, files, &written)?;
    // The report goes last, so that what is left after a failure is still known to be a run's.
    for name in written.iter().filter(|name| *name != REPORT) {
        for path in existing(folder, name) {
            fs::remove_file(&path).writing(&path)?;
            // This fails, as it should, for a folder with anything else in it.
            path.ancestors()
                .skip(1)
                .take_while(|parent| *parent != folder)
                .for_each(|parent| _ = fs::remove_dir(parent));
        }
    }
    fs::create_dir_all(folder).writing(folder)
}

/// Makes the next numbered folder under `parent`.
pub fn next_free(parent: &Path) -> Result<PathBuf> {
    fs::create_dir_all(parent).writing(parent)?;
    let numbers = fs::read_dir(parent)
        .writing(parent)?
        .flatten()
        .filter_map(|entry| entry.file_name().to_str()?.parse::<u32>().ok());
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

/// Writes a file beside its place and then moves it there, so that it is either whole or as it was.
pub fn replace(path: &Path, durable: bool, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let part = path.with_added_extension("part");
    let written = (|| {
        path.parent().filter(|parent| !parent.as_os_str().is_empty()).map_or(Ok(()), fs::create_dir_all)?;
        let mut file = BufWriter::with_capacity(1 << 16, File::create(&part)?);
        write(&mut file)?;
        file.flush()?;
        if durable {
            file.get_ref().sync_data()?;
        }
        fs::rename(&part, path)
    })();
    written.inspect_err(|_| _ = fs::remove_file(&part)).writing(path)
}

impl Folder {
    pub fn new(path: &Path) -> Folder {
        Folder { path: path.into(), growing: BTreeMap::new() }
    }

    pub fn put(&self, name: &str, bytes: &[u8]) -> Result<()> {
        replace(&self.path.join(name), name.ends_with(".bin"), |out| out.write_all(bytes))
    }

    /// Opens a growing file, cut to `length`.
    pub fn open(&mut self, name: &str, length: u64) -> Result<()> {
        let path = self.path.join(name);
        let mut file = File::options().write(true).create(true).truncate(false).open(&path).writing(&path)?;
        file.set_len(length).and_then(|()| file.seek(io::SeekFrom::End(0))).writing(&path)?;
        self.growing.insert(name.into(), BufWriter::with_capacity(1 << 16, file));
        Ok(())
    }

    pub fn is_open(&self, name: &str) -> bool {
        self.growing.contains_key(name)
    }

    pub fn append(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        if !self.is_open(name) {
            self.open(name, 0)?;
        }
        self.growing.get_mut(name).map_or(Ok(()), |file| file.write_all(bytes)).writing(&self.path.join(name))
    }

    /// Flushes the growing files, to the disk itself if `durable`, and returns their lengths.
    pub fn flush(&mut self, durable: bool) -> Result<BTreeMap<String, u64>> {
        let flush = |(name, file): (&String, &mut BufWriter<File>)| {
            let length = file
                .stream_position()
                .and_then(|length| if durable { file.get_ref().sync_data().map(|()| length) } else { Ok(length) });
            Ok((name.clone(), length.writing(&self.path.join(name))?))
        };
        self.growing.iter_mut().map(flush).collect()
    }
}
