//! The files that are imported.

use std::path::{Path, PathBuf};

use morula_base::limits;
use morula_scene::{files, report};

pub struct Source {
    pub path: PathBuf,
    pub name: String,
    pub text: String,
    /// Where each line ends.
    line_ends: Vec<usize>,
}

impl Source {
    pub fn read(path: &Path) -> Result<Source, String> {
        let text = files::read_text(path, limits::DATA_BYTES)?;
        let line_ends = text.match_indices('\n').map(|found| found.0).collect();
        Ok(Source { path: path.into(), name: path.display().to_string(), text, line_ends })
    }

    /// A model's description has a lower limit than the data files that it names.
    pub fn check_model_size(&self) -> Result<(), String> {
        if self.text.len() as u64 > limits::SCENE_BYTES {
            return Err(format!("{} is larger than the limit of {} MiB", self.name, limits::SCENE_BYTES >> 20));
        }
        Ok(())
    }

    /// A file that this one names. Tools resolve such names from the project's folder, which is often the one above.
    pub fn beside(&self, name: &str) -> Result<Source, String> {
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
        Source::read(places.iter().find(|place| place.is_file()).ok_or_else(missing)?)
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
