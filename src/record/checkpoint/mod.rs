//! Checkpoints: named, versioned sections, compressed and checksummed.
//!
//! A file is the magic bytes, the format's number, the deflated list of sections, and a CRC-32 of all before it.
//! Each section is in postcard's format. [`state`] lists those that hold the simulated state.

mod audit;
mod clusters;
mod conditions;
mod history;
mod state;
mod tracks;

use std::collections::BTreeMap;
use std::io::{BufWriter, Read, Write};

use bevy_ecs::prelude::*;
use morula_scene::{Document, Packed};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

pub use self::audit::audit;
use super::inventory::{Inventory, SavedInventory};
use crate::Scene;
use crate::error::{Error, Result};
use crate::schedule::setup::{self, Setup};

const MAGIC: &[u8; 8] = b"MORULA\r\n";
const FORMAT: u32 = 1;

/// The two sections that are no part of the state.
const SCENE: &str = "scene";
const OUTPUTS: &str = "outputs";

/// One for each version that the section `outputs` ever had.
const INVENTORY_READERS: [fn(&[u8]) -> Option<SavedInventory>; 2] =
    [|bytes| decode(bytes).map(SavedInventory::Lengths), |bytes| decode(bytes).map(SavedInventory::Hashed)];

#[derive(Default)]
pub struct Checkpoint(BTreeMap<String, Stored>);

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    bytes: Vec<u8>,
}

/// Where a section goes: into a checkpoint, or into a hash.
enum Sink<'a> {
    Bytes(&'a mut Vec<u8>),
    Hash(&'a mut Xxh3),
}

impl Sink<'_> {
    fn put(&mut self, value: &impl Serialize) {
        let written = match self {
            Sink::Bytes(bytes) => postcard::to_extend(value, std::mem::take(*bytes)).map(|longer| **bytes = longer),
            Sink::Hash(hasher) => postcard::to_io(value, BufWriter::new(hasher)).map(drop),
        };
        written.expect("vectors and hashes take any length");
    }
}

/// The value that these bytes hold, with none left over.
fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let (value, rest) = postcard::take_from_bytes(bytes).ok()?;
    rest.is_empty().then_some(value)
}

/// The version that this release writes; `None` for a section that it does not know.
fn latest_version(name: &str) -> Option<u32> {
    match name {
        SCENE => Some(1),
        OUTPUTS => Some(INVENTORY_READERS.len() as u32),
        _ => state::all_sections().find(|section| section.name == name).map(|section| section.readers.len() as u32),
    }
}

/// A digest of the whole simulated state, and of no setting.
pub fn state_hash(world: &World) -> String {
    let mut hasher = Xxh3::new();
    for section in state::SECTIONS {
        (section.save)(world, &mut Sink::Hash(&mut hasher));
    }
    format!("{:032x}", hasher.digest128())
}

fn damaged(cause: &str) -> Error {
    Error::Input(format!("the checkpoint is damaged: {cause}"))
}

fn impossible(section: &str) -> Error {
    damaged(&format!("its section `{section}` holds what no run could have written"))
}

fn missing(section: &str) -> Error {
    damaged(&format!("it has no section `{section}`"))
}

fn newer(part: &str) -> Error {
    let version = env!("CARGO_PKG_VERSION");
    Error::Input(format!("the checkpoint's {part} is from a newer Morula than this one, {version}"))
}

impl Checkpoint {
    pub fn of(world: &World) -> Checkpoint {
        let setup = world.resource::<Setup>();
        let mut checkpoint = Checkpoint::default();
        checkpoint.store(SCENE, |sink| sink.put(&(setup.scene.0.pack(), setup.as_run.text())));
        for section in state::all_sections() {
            checkpoint.store(section.name, |sink| (section.save)(world, sink));
        }
        checkpoint
    }

    fn store(&mut self, name: &str, save: impl FnOnce(&mut Sink)) {
        let mut bytes = Vec::new();
        save(&mut Sink::Bytes(&mut bytes));
        if !bytes.is_empty() {
            let version = latest_version(name).expect("the section is listed");
            self.0.insert(name.into(), Stored { version, bytes });
        }
    }

    pub fn set_inventory(&mut self, inventory: &Inventory) {
        self.store(OUTPUTS, |sink| sink.put(inventory));
    }

    /// `None` for a checkpoint that belongs to no folder.
    pub fn inventory(&self) -> Result<Option<SavedInventory>> {
        let Some(stored) = self.0.get(OUTPUTS) else { return Ok(None) };
        let read = INVENTORY_READERS[stored.version as usize - 1];
        read(&stored.bytes).map(Some).ok_or_else(|| impossible(OUTPUTS))
    }

    /// The [`state_hash`] that the release which wrote it gave this state.
    pub fn state_hash(&self) -> String {
        let mut hasher = Xxh3::new();
        for stored in state::SECTIONS.iter().filter_map(|section| self.0.get(section.name)) {
            hasher.update(&stored.bytes);
        }
        format!("{:032x}", hasher.digest128())
    }

    /// How many cells it says that it holds.
    pub fn cells(&self) -> u64 {
        // The section is a list, which starts with its length. No cell takes less than a byte.
        let Some(stored) = self.0.get("cells") else { return 0 };
        postcard::from_bytes::<u64>(&stored.bytes).unwrap_or(0).min(stored.bytes.len() as u64)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let header = [&MAGIC[..], &FORMAT.to_le_bytes()].concat();
        let encoder = flate2::write::DeflateEncoder::new(header, flate2::Compression::fast());
        let mut buffered = BufWriter::with_capacity(1 << 16, encoder);
        postcard::to_io(&self.0, &mut buffered).expect("a vector takes any length");
        let mut bytes =
            buffered.flush().and_then(|()| buffered.into_parts().0.finish()).expect("a vector takes any length");
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    pub fn is_one(bytes: &[u8]) -> bool {
        bytes.starts_with(MAGIC)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Checkpoint> {
        let Some(after_magic) = bytes.strip_prefix(MAGIC) else {
            return Err(Error::Input("this is not a Morula checkpoint, or its beginning is damaged".into()));
        };
        let (format, rest) = after_magic.split_first_chunk().ok_or_else(|| damaged("it is cut short"))?;
        let (deflated, sum) = rest.split_last_chunk().ok_or_else(|| damaged("it is cut short"))?;
        if crc32fast::hash(&bytes[..bytes.len() - sum.len()]) != u32::from_le_bytes(*sum) {
            return Err(damaged("its checksum does not match"));
        }
        if u32::from_le_bytes(*format) != FORMAT {
            return Err(newer("format"));
        }
        let mut listed = Vec::new();
        let mut decoder = flate2::read::DeflateDecoder::new(deflated).take(morula_scene::memory::available() / 2);
        decoder.read_to_end(&mut listed).map_err(|_| damaged("it cannot be unpacked"))?;
        let sections: BTreeMap<String, Stored> =
            decode(&listed).ok_or_else(|| damaged("its sections cannot be read"))?;
        for (name, stored) in &sections {
            if stored.version == 0 {
                return Err(impossible(name));
            }
            if latest_version(name).is_none_or(|latest| stored.version > latest) {
                return Err(newer(&format!("section `{name}`")));
            }
        }
        Ok(Checkpoint(sections))
    }

    /// The scene as it stood at the checkpoint, and as it ran.
    pub fn scenes(&self) -> Result<(Scene, Scene)> {
        let stored = self.0.get(SCENE).ok_or_else(|| missing(SCENE))?;
        let (packed, as_run): (Packed, String) = decode(&stored.bytes).ok_or_else(|| impossible(SCENE))?;
        let scene = Scene::with_built_in_behaviours(Document::unpack(packed));
        let as_run = Scene(scene.0.with_text(&as_run));
        Ok((scene, as_run))
    }

    /// Fills a world that has been founded from the checkpoint's scene, and has no cells yet.
    pub fn restore(&self, world: &mut World) -> Result<()> {
        let model = setup::model(world);
        for section in state::all_sections() {
            match self.0.get(section.name) {
                Some(stored) => {
                    let read = section.readers[stored.version as usize - 1];
                    read(&stored.bytes, world).ok_or_else(|| impossible(section.name))?;
                }
                None if (section.is_needed)(&model) => return Err(missing(section.name)),
                None => {}
            }
        }
        Ok(())
    }
}
