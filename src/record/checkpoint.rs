//! Checkpoints: named, versioned sections, compressed and checksummed.
//!
//! A file is the magic bytes, the format's number, the deflated list of sections, and a CRC-32 of all before it.
//! Each section is in postcard's format. To change one, raise its version and keep reading the older ones.

use std::collections::BTreeMap;
use std::io::{Read, Write};

use bevy_ecs::prelude::*;
use morula_scene::{Document, Packed};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Scene;
use crate::cells::behaviours::Parameters;
use crate::cells::{self, Identity, Roster};
use crate::compartments::saved;
use crate::error::{Error, Result};
use crate::fields::Fields;
use crate::pixels::Lattice;
use crate::potts::push::Heading;
use crate::schedule::Clock;
use crate::schedule::setup::{self, Setup};

const MAGIC: &[u8; 8] = b"MORULA\r\n";
const FORMAT: u32 = 1;

/// Every section, with the version that this release writes.
const SECTIONS: [(&str, u32); 7] =
    [("scene", 1), ("clock", 1), ("cells", 1), ("lattice", 1), ("fields", 1), ("chemistry", 1), ("outputs", 1)];

#[derive(Serialize, Deserialize)]
struct Section {
    version: u32,
    bytes: Vec<u8>,
}

#[derive(Default)]
pub struct Checkpoint(BTreeMap<String, Section>);

type SavedCell = (Identity, Parameters, Option<Heading>);

/// Serialises as a list of `SavedCell`, one at a time.
struct Cells<'a>(&'a World);

impl Serialize for Cells<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let saved = |&entity: &Entity| -> SavedCell {
            (
                cells::cell(self.0, entity).identity,
                Parameters::of_cell(self.0.entity(entity)),
                self.0.get(entity).copied(),
            )
        };
        serializer.collect_seq(self.0.resource::<Roster>().living.values().map(saved))
    }
}

/// Where the sections of the simulated state go: into a checkpoint, or into a hash.
trait Keeper {
    fn keep(&mut self, name: &str, value: &impl Serialize);
}

fn save_state(world: &World, keeper: &mut impl Keeper) {
    let (roster, fields) = (world.resource::<Roster>(), world.resource::<Fields>());
    keeper.keep("clock", &(world.resource::<Clock>().step, roster.last_id, roster.last_track));
    keeper.keep("cells", &Cells(world));
    keeper.keep("lattice", &world.resource::<Lattice>().packed.save());
    keeper.keep("fields", &(&fields.arrays, &fields.net_sources));
    keeper.keep("chemistry", &saved::save(world));
}

impl Keeper for Checkpoint {
    fn keep(&mut self, name: &str, value: &impl Serialize) {
        let version = SECTIONS.iter().find(|section| section.0 == name).expect("the section is listed").1;
        self.0.insert(
            name.into(),
            Section { version, bytes: postcard::to_stdvec(value).expect("a vector takes any length") },
        );
    }
}

impl Keeper for xxhash_rust::xxh3::Xxh3 {
    fn keep(&mut self, _: &str, value: &impl Serialize) {
        let mut buffered = std::io::BufWriter::new(self);
        postcard::to_io(value, &mut buffered).expect("a hash takes any length");
    }
}

/// A digest of the whole simulated state, and of no setting.
pub fn state_hash(world: &World) -> String {
    let mut hasher = xxhash_rust::xxh3::Xxh3::new();
    save_state(world, &mut hasher);
    format!("{:032x}", hasher.digest128())
}

pub fn damaged(cause: &str) -> Error {
    Error::Input(format!("the checkpoint is damaged: {cause}"))
}

impl Checkpoint {
    pub fn of(world: &World) -> Checkpoint {
        let (mut checkpoint, setup) = (Checkpoint::default(), world.resource::<Setup>());
        checkpoint.keep("scene", &(setup.scene.0.pack(), setup.as_run.text()));
        save_state(world, &mut checkpoint);
        checkpoint
    }

    /// Records how long each growing output file is, for a resume to cut back to.
    pub fn set_lengths(&mut self, lengths: &BTreeMap<String, u64>) {
        self.keep("outputs", lengths);
    }

    /// `None` for a checkpoint that belongs to no folder.
    pub fn lengths(&self) -> Result<Option<BTreeMap<String, u64>>> {
        self.0.contains_key("outputs").then(|| self.section("outputs")).transpose()
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let encoder = flate2::write::DeflateEncoder::new(
            [&MAGIC[..], &FORMAT.to_le_bytes()].concat(),
            flate2::Compression::fast(),
        );
        let mut buffered = std::io::BufWriter::with_capacity(1 << 16, encoder);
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
        if !Self::is_one(bytes) {
            return Err(Error::Input("this is not a Morula checkpoint, or its beginning is damaged".into()));
        }
        let (covered, sum) =
            bytes.split_last_chunk().filter(|parts| parts.0.len() >= 12).ok_or_else(|| damaged("it is cut short"))?;
        if crc32fast::hash(covered) != u32::from_le_bytes(*sum) {
            return Err(damaged("its checksum does not match"));
        }
        let newer = |what: &str| {
            Error::Input(format!(
                "the checkpoint's {what} is from a newer Morula than this one, {}",
                env!("CARGO_PKG_VERSION")
            ))
        };
        if covered[8..12] != FORMAT.to_le_bytes() {
            return Err(newer("format"));
        }
        let mut listed = Vec::new();
        let mut decoder = flate2::read::DeflateDecoder::new(&covered[12..]).take(morula_scene::memory::available() / 2);
        decoder.read_to_end(&mut listed).map_err(|_| damaged("it cannot be unpacked"))?;
        let sections: BTreeMap<String, Section> =
            postcard::from_bytes(&listed).map_err(|_| damaged("its sections cannot be read"))?;
        match sections.iter().find(|(name, section)| !SECTIONS.contains(&(name, section.version))) {
            Some((name, _)) => Err(newer(&format!("section `{name}`"))),
            None => Ok(Checkpoint(sections)),
        }
    }

    fn section<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        let read = self.0.get(name).and_then(|section| postcard::from_bytes(&section.bytes).ok());
        read.ok_or_else(|| damaged(&format!("its section `{name}` cannot be read")))
    }

    /// The scene as it stood at the checkpoint, and as it ran.
    pub fn scenes(&self) -> Result<(Scene, Scene)> {
        let (packed, as_run): (Packed, String) = self.section("scene")?;
        let scene = Document::unpack(packed);
        Ok((Scene(scene.clone()), Scene(scene.with_text(&as_run))))
    }

    /// Fills a world that has been founded from the checkpoint's scene, and has no cells yet.
    pub fn restore(&self, world: &mut World) -> Result<()> {
        let disagrees = |name: &str| damaged(&format!("its section `{name}` does not agree with the others"));
        let (model, (step, last_id, last_track)): (_, (u32, u32, u32)) = (setup::model(world), self.section("clock")?);
        world.resource_mut::<Clock>().step = step;
        let mut previous = 0;
        for (identity, mut parameters, heading) in self.section::<Vec<SavedCell>>("cells")? {
            let in_order = (previous + 1..=last_id).contains(&identity.id)
                && identity.born <= step
                && identity.generation < u32::MAX;
            if !(in_order
                && last_id < u32::MAX
                && usize::from(identity.kind) < model.kinds.len()
                && parameters.fit(&model.names))
            {
                return Err(disagrees("cells"));
            }
            previous = identity.id;
            parameters.share_with(world.resource::<Roster>().template(identity.kind));
            let entity = cells::spawn(world, identity, &parameters);
            heading.into_iter().for_each(|heading| _ = world.entity_mut(entity).insert(heading));
        }
        let mut roster = world.resource_mut::<Roster>();
        (roster.last_id, roster.last_track) = (last_id, last_track);
        let lattice = self.section("lattice")?;
        (step <= morula_base::limits::STEPS)
            .then_some(())
            .and_then(|()| world.resource_mut::<Lattice>().packed.restore(lattice, step))
            .ok_or_else(|| disagrees("lattice"))?;
        let (arrays, net_sources): (Vec<Vec<f64>>, Vec<f64>) = self.section("fields")?;
        if [arrays.len(), net_sources.len()] != [model.fields.len(); 2]
            || arrays.iter().any(|array| array.len() != model.space.sites())
        {
            return Err(disagrees("fields"));
        }
        let mut fields = world.resource_mut::<Fields>();
        (fields.arrays, fields.net_sources) = (arrays, net_sources);
        saved::restore(world, self.section("chemistry")?).ok_or_else(|| disagrees("chemistry"))
    }
}
