//! Reading users' files. Each is read once and kept, so that it travels with its scene.

pub(crate) mod cells;
pub mod image;
pub(crate) mod links;
pub mod pif;
pub mod sbml;
pub mod settings;
pub mod table;
pub(crate) mod values;
pub mod xml;

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use morula_base::limits;
use morula_base::space::Space;

pub type Named = (String, Arc<[u8]>);

#[derive(Clone, Debug, Default)]
pub struct Files {
    folder: PathBuf,
    contents: Arc<BTreeMap<String, Arc<[u8]>>>,
    /// What was read from each file of a field's first values, and for which lattice.
    first_values: Arc<BTreeMap<String, (Space, Arc<[(usize, f64)]>)>>,
    /// For each path in the scene that names a file, that name.
    uses: BTreeMap<String, String>,
    /// While it is set, the images of the scene's first placements are not decoded.
    pub(crate) first_cells_are_placed: bool,
}

impl Files {
    pub fn in_folder(folder: &Path) -> Files {
        Files { folder: folder.into(), ..Files::default() }
    }

    pub fn holding(contents: BTreeMap<String, Vec<u8>>) -> Files {
        let contents = contents.into_iter().map(|(name, bytes)| (name, bytes.into())).collect();
        Files { contents: Arc::new(contents), ..Files::default() }
    }

    /// A copy that costs nothing, for a change that may be refused.
    pub(crate) fn trial(&self) -> Files {
        let contents = Arc::clone(&self.contents);
        let first_values = Arc::clone(&self.first_values);
        Files { folder: self.folder.clone(), contents, first_values, ..Files::default() }
    }

    /// Takes over what a trial has read.
    pub(crate) fn keep(&mut self, trial: Files) {
        self.contents = trial.contents;
        self.first_values = trial.first_values;
        self.uses.extend(trial.uses);
    }

    /// A field's first values, if this file has been parsed for such a lattice.
    pub(crate) fn first_values(&self, name: &str, space: &Space) -> Option<Arc<[(usize, f64)]>> {
        self.first_values.get(name).filter(|(read_for, _)| read_for == space).map(|(_, values)| Arc::clone(values))
    }

    pub(crate) fn keep_first_values(&mut self, name: &str, space: &Space, values: Arc<[(usize, f64)]>) {
        Arc::make_mut(&mut self.first_values).insert(name.into(), (*space, values));
    }

    /// The file that the scene names at `path`: how to call it in messages, and its bytes.
    pub fn get(&mut self, path: &str, name: &str) -> Result<Named, String> {
        let place = self.folder.join(name);
        if !self.contents.contains_key(name) {
            let bytes = read(&place, limits::DATA_BYTES)?;
            Arc::make_mut(&mut self.contents).insert(name.into(), bytes.into());
        }
        self.uses.insert(path.into(), name.into());
        Ok((place.display().to_string(), Arc::clone(&self.contents[name])))
    }

    /// Forgets the uses at and below a path that is about to be checked again.
    pub fn forget_uses(&mut self, root: &str) {
        let from_root = self.uses.range(root.to_string()..).map(|(path, _)| path);
        for path in from_root.take_while(|path| path.starts_with(root)).cloned().collect::<Vec<_>>() {
            self.uses.remove(&path);
        }
    }

    pub fn loaded(&self) -> impl Iterator<Item = (&str, &Arc<[u8]>)> {
        self.contents.iter().map(|(name, bytes)| (name.as_str(), bytes))
    }

    pub fn paths_naming<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.uses.iter().filter(move |(_, used)| *used == name).map(|(path, _)| path.as_str())
    }
}

pub fn read(path: &Path, limit: u64) -> Result<Vec<u8>, String> {
    if cfg!(all(target_family = "wasm", target_os = "unknown")) {
        return Err(not_given(path));
    }
    let failed = |cause: std::io::Error| format!("cannot read {}: {cause}", path.display());
    let file = std::fs::File::open(path).map_err(failed)?;
    let stated = file.metadata().map_err(failed)?.len();
    let mut bytes = Vec::new();
    check_size(path, stated, limit)?;
    check_size(path, file.take(limit + 1).read_to_end(&mut bytes).map_err(failed)? as u64, limit)?;
    Ok(bytes)
}

pub fn check_size(path: &Path, bytes: u64, limit: u64) -> Result<(), String> {
    if bytes > limit {
        return Err(format!("{} is larger than the limit of {} MiB", path.display(), limit >> 20));
    }
    Ok(())
}

/// The message for a missing file, where files are handed over and not read from a disk.
pub fn not_given(path: &Path) -> String {
    format!("{} is not among the files that were given", path.display())
}

/// Reads a file as [`decode`] does.
pub fn read_text(path: &Path, limit: u64) -> Result<String, String> {
    decode(&path.display().to_string(), &read(path, limit)?)
}

/// UTF-8, or UTF-16 with a byte-order mark, with every line end as `\n`.
pub fn decode(file: &str, bytes: &[u8]) -> Result<String, String> {
    let utf16 = |pairs: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&Vec::from_iter(pairs.as_chunks().0.iter().copied().map(unit))).into()
    };
    let text = match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => String::from_utf8_lossy(rest),
    };
    if text.contains('\0') {
        return Err(format!("{file} is not text, but {}", binary_kind(bytes)));
    }
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into_owned() })
}

fn binary_kind(bytes: &[u8]) -> &'static str {
    match bytes {
        [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => {
            "a spreadsheet or an archive: save a table as CSV, and unpack an archive"
        }
        [b'M', b'O', b'R', b'U', b'L', b'A', ..] => "a checkpoint: go on from it with `morula resume`",
        _ if image::is_one(bytes) => "an image or an array: place its labels with `Image`",
        _ => "binary data: save it as plain text in UTF-8",
    }
}

/// A user's name as one file name on any system. Different names stay different.
pub fn safe_name(name: &str) -> String {
    let last = name.chars().count().saturating_sub(1);
    let escape = |(at, c): (usize, char)| match c {
        '.' | ' ' if at == 0 || at == last => format!("%{:02X}", c as u32),
        _ if c.is_control() || "/\\:*?\"<>|%".contains(c) => format!("%{:02X}", c as u32),
        _ => c.to_string(),
    };
    name.chars().enumerate().map(escape).collect()
}
