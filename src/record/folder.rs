//! A run's folder while it is being written.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::Path;

use morula_picture::canvas::Canvas;
use morula_picture::movie;

use super::checkpoint::Checkpoint;
use super::disk::{self, BUFFER_BYTES, Durability};
use super::inventory::{Digest, Inventory, Newest};
use super::layout::{CHECKPOINT, KEPT_CHECKPOINTS, MOVIE, Numbered};
use super::lock::LockedFolder;
use super::report;
use super::superseded::Superseded;
use crate::error::{Error, Result, Writing};

pub struct Folder {
    lock: LockedFolder,
    first_step: u32,
    growing: BTreeMap<String, Growing>,
    /// By series.
    pub newest: BTreeMap<String, Newest>,
    /// What a killed run wrote after its last checkpoint, until this run has written the same again.
    pub to_reproduce: Option<Superseded>,
    /// In pixels, once this run has added a frame.
    movie_size: Option<[usize; 2]>,
    failure: Option<Error>,
}

/// Where a checkpoint goes.
#[derive(Clone, Copy)]
pub struct Destinations {
    pub latest: bool,
    /// Kept under this step.
    pub kept: Option<u32>,
}

impl Folder {
    pub fn new(lock: LockedFolder, first_step: u32) -> Folder {
        let growing = BTreeMap::new();
        Folder {
            lock,
            first_step,
            growing,
            newest: BTreeMap::new(),
            to_reproduce: None,
            movie_size: None,
            failure: None,
        }
    }

    pub fn path(&self) -> &Path {
        self.lock.path()
    }

    pub fn first_step(&self) -> u32 {
        self.first_step
    }

    /// Does a job, unless an earlier one failed. A failure ends all writing, and leaves the files readable.
    pub fn attempt(&mut self, job: impl FnOnce(&mut Folder) -> Result<()>) -> Result<()> {
        if self.failure.is_none()
            && let Err(error) = job(self)
        {
            self.failure = Some(error);
            report::mark_failed(self.path());
            let _ = self.close();
        }
        self.failure.clone().map_or(Ok(()), Err)
    }

    pub fn put(&self, name: &str, bytes: &[u8]) -> Result<()> {
        disk::replace(&self.path().join(name), Durability::Cached, |out| out.write_all(bytes))
    }

    /// Writes the next file of a series.
    pub fn extend(
        &mut self,
        series: &str,
        file: Numbered,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        let mut digest = Digest::default();
        disk::replace(&self.path().join(&file.name), Durability::Cached, |out| {
            // Arrays come a number at a time, and hashing is quicker in blocks.
            let mut buffered = BufWriter::with_capacity(BUFFER_BYTES, Tee { out, digest: &mut digest });
            write(&mut buffered)?;
            buffered.flush()
        })?;
        self.newest.insert(series.into(), Newest { step: file.step, content: digest.fingerprint() });
        Ok(())
    }

    /// Opens a growing file, cut back to the bytes that are in the digest.
    pub fn open(&mut self, name: &str, digest: Digest) -> Result<()> {
        let path = self.path().join(name);
        self.growing.insert(name.into(), Growing::open(&path, digest).writing(&path)?);
        Ok(())
    }

    pub fn is_open(&self, name: &str) -> bool {
        self.growing.contains_key(name)
    }

    /// Adds whole rows, or a whole frame.
    pub fn append(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        if !self.is_open(name) {
            self.open(name, Digest::default())?;
        }
        let file = self.growing.get_mut(name).expect("it was just opened");
        file.append(bytes).writing(&self.lock.path().join(name))
    }

    /// A movie keeps the size of its first frame, which may be that of other settings or of another release.
    pub fn extend_movie(&mut self, canvas: &Canvas) -> Result<()> {
        let path = self.path().join(MOVIE);
        let own = [canvas.width, canvas.height];
        let is_first = !self.is_open(MOVIE);
        let size = match self.movie_size {
            Some(size) => size,
            None if is_first => own,
            None => {
                let mut head = [0; movie::HEAD];
                File::open(&path).and_then(|mut file| file.read_exact(&mut head)).writing(&path)?;
                movie::size(head)
            }
        };
        self.movie_size = Some(size);
        let fitted = (size != own).then(|| canvas.fitted(size));
        self.append(MOVIE, &movie::frame(fitted.as_ref().unwrap_or(canvas), is_first).writing(&path)?)
    }

    /// Writes a checkpoint, once the files that it vouches for are on the disk.
    pub fn save(&mut self, mut checkpoint: Checkpoint, to: Destinations) -> Result<()> {
        let mut growing = BTreeMap::new();
        for (name, file) in &mut self.growing {
            file.flush().and_then(|()| file.file.sync_data()).writing(&self.lock.path().join(name))?;
            growing.insert(name.clone(), file.digest.fingerprint());
        }
        checkpoint.set_inventory(&Inventory { first_step: self.first_step, growing, newest: self.newest.clone() });
        let bytes = checkpoint.to_bytes();
        let save = |name: &str| disk::replace(&self.path().join(name), Durability::Synced, |out| out.write_all(&bytes));
        if let Some(step) = to.kept {
            save(&Numbered::new(KEPT_CHECKPOINTS, step, "bin").name)?;
        }
        if to.latest {
            save(CHECKPOINT)?;
        }
        self.drop_reproduced();
        Ok(())
    }

    /// Ends the movie, and writes out and closes every growing file that can be.
    pub fn close(&mut self) -> Result<()> {
        let mut outcome = Ok(());
        for (name, mut file) in std::mem::take(&mut self.growing) {
            let mut closed = file.flush();
            if name == MOVIE && file.digest.fingerprint().length > 0 {
                closed = closed.and(file.append(movie::TRAILER)).and(file.flush());
            }
            outcome = outcome.and(closed.writing(&self.path().join(name)));
        }
        self.drop_reproduced();
        outcome
    }

    fn drop_reproduced(&mut self) {
        if let Some(superseded) = self.to_reproduce.take_if(|superseded| superseded.is_overtaken(self.lock.path())) {
            superseded.remove_if_reproduced(self.path());
        }
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        let _ = self.close();
    }
}

/// A table or the movie. The file only ever gets whole rows or frames.
struct Growing {
    file: File,
    /// Of what the file holds.
    digest: Digest,
    waiting: Vec<u8>,
}

impl Growing {
    fn open(path: &Path, digest: Digest) -> io::Result<Growing> {
        let file = File::options().write(true).create(true).truncate(false).open(path)?;
        let mut growing = Growing { file, digest, waiting: Vec::new() };
        growing.cut_back()?;
        Ok(growing)
    }

    fn cut_back(&mut self) -> io::Result<()> {
        self.file.set_len(self.digest.fingerprint().length)?;
        self.file.seek(io::SeekFrom::End(0)).map(drop)
    }

    fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.waiting.extend_from_slice(bytes);
        if self.waiting.len() < BUFFER_BYTES { Ok(()) } else { self.flush() }
    }

    fn flush(&mut self) -> io::Result<()> {
        let written = self.file.write_all(&self.waiting);
        match written {
            Ok(()) => self.digest.add(&self.waiting),
            Err(_) => _ = self.cut_back(),
        }
        self.waiting.clear();
        written
    }
}

/// Keeps a digest of what passes through it.
struct Tee<'a> {
    out: &'a mut dyn Write,
    digest: &'a mut Digest,
}

impl Write for Tee<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.out.write(bytes)?;
        self.digest.add(&bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
