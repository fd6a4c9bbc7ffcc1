//! What a checkpoint knows of its folder.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

/// The files of a run that goes on past the checkpoint's step, as they are at that step.
#[derive(Default, Serialize, Deserialize)]
pub struct Inventory {
    /// Where the folder began. Everything was written there, whether or not it was due.
    pub first_step: u32,
    /// The tables and the movie.
    pub growing: BTreeMap<String, Fingerprint>,
    /// The last file of each series. It follows from the history before it, so the others need not be read again.
    pub newest: BTreeMap<String, Newest>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Newest {
    pub step: u32,
    pub content: Fingerprint,
}

/// An inventory, in one of the versions that checkpoints have had.
pub enum SavedInventory {
    /// Version 1 has only the length of each growing file.
    Lengths(BTreeMap<String, u64>),
    Hashed(Inventory),
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint {
    pub length: u64,
    hash: u64,
}

/// The running fingerprint of all that is written to it.
#[derive(Clone, Default)]
pub struct Digest {
    length: u64,
    hasher: Xxh3,
}

impl Digest {
    /// Of a file's first `length` bytes, or of as many as can be read.
    pub fn of_start(path: &Path, length: u64) -> Digest {
        let mut digest = Digest::default();
        // A file that cannot be read shows in the digest's length.
        let _ = File::open(path).and_then(|file| io::copy(&mut file.take(length), &mut digest));
        digest
    }

    pub fn add(&mut self, bytes: &[u8]) {
        self.length += bytes.len() as u64;
        self.hasher.update(bytes);
    }

    pub fn fingerprint(&self) -> Fingerprint {
        Fingerprint { length: self.length, hash: self.hasher.digest() }
    }
}

impl Write for Digest {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.add(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Fingerprint {
    pub fn of_file(path: &Path) -> Fingerprint {
        Digest::of_start(path, u64::MAX).fingerprint()
    }
}
