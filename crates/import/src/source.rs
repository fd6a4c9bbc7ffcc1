//! The files that are imported.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use morula_base::limits;
use morula_scene::{files, report};

/// Where files are read from.
#[derive(Clone)]
pub enum Store {
    Disk,
    Memory(Arc<BTreeMap<PathBuf, Vec<u8>>>),
}

impl Store {
    pub fn holding(files: BTreeMap<String, Vec<u8>>) -> Store {
        Store::Memory(Arc::new(files.into_iter().map(|(name, bytes)| (direct(name.as_ref()), bytes)).collect()))
    }

    fn has(&self, path: &Path) -> bool {
        match self {
            Store::Disk => path.is_file(),
            Store::Memory(held) => held.contains_key(&direct(path)),
        }
    }

    fn bytes(&self, path: &Path) -> Result<Cow<'_, [u8]>, String> {
        let Store::Memory(held) = self else { return files::read(path, limits::DATA_BYTES).map(Cow::Owned) };
        let bytes = held.get(&direct(path)).ok_or_else(|| files::not_given(path))?;
        files::check_size(path, bytes.len() as u64, limits::DATA_BYTES)?;
        Ok(Cow::Borrowed(bytes))
    }
}

/// The path without `.` and `..`.
fn direct(path: &Path) -> PathBuf {
    let mut direct = PathBuf::new();
    for component in path.components() {
        match component {
            Component::Normal(name) => direct.push(name),
            Component::ParentDir => _ = direct.pop(),
            _ => {}
        }
    }
    direct
}

pub struct Source {
    pub path: PathBuf,
    pub name: String,
    pub text: String,
    /// Where each line ends.
    line_ends: Vec<usize>,
    store: Store,
}

impl Source {
    pub fn read(store: Store, path: &Path) -> Result<Source, String> {
        let text = files::decode(&path.display().to_string(), &store.bytes(path)?)?;
        let line_ends = text.match_indices('\n').map(|found| found.0).collect();
        Ok(Source { path: path.into(), name: path.display().to_string(), text, line_ends, store })
    }

    /// A model's description has a lower limit than the data files that it names.
    pub fn check_model_size(&self) -> Result<(), String> {
        files::check_size(&self.path, self.text.len() as u64, limits::SCENE_BYTES)
    }

    /// A text file that this one names.
    pub fn beside(&self, name: &str) -> Result<Source, String> {
        Source::read(self.store.clone(), &self.locate(name)?)
    }

    pub fn bytes_beside(&self, name: &str) -> Result<Cow<'_, [u8]>, String> {
        self.store.bytes(&self.locate(name)?)
    }

    /// Tools resolve the names of files from the project's folder, which is often the one above.
    fn locate(&self, name: &str) -> Result<PathBuf, String> {
        let folder = self.path.parent().unwrap_or(Path::new(""));
        let name = PathBuf::from(name.replace('\\', "/"));
        let places = [
            folder.join(&name),
            folder.join("..").join(&name),
            folder.join(name.file_name().unwrap_or_default()),
            name.clone(),
        ];
        let missing =
            || format!("`{}` is not in this file's folder, the one above or the working directory", name.display());
        places.into_iter().find(|place| self.store.has(place)).ok_or_else(missing)
    }

    /// `file:line`.
    pub fn place(&self, offset: usize) -> String {
        let line = self.line_ends.partition_point(|&end| end < offset) + 1;
        format!("{}:{line}", self.path.file_name().unwrap_or_default().display())
    }

    pub fn refusal(&self, offset: usize, message: &str) -> String {
        report::at(&self.name, &self.text, offset..self.text.len(), message)
    }
}
