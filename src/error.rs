//! The crate's error type.

use std::path::{Path, PathBuf};

/// Why something could not be done. The text is ready to show to a user.
#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A scene, file, checkpoint or argument is wrong. Nothing was changed.
    #[error("{0}")]
    Input(String),
    /// The model broke one of its own rules while it ran.
    #[error("step {step}: {cause}")]
    #[non_exhaustive]
    Run {
        /// The step that failed.
        step: u32,
        /// What went wrong, with the cell and the values.
        cause: String,
    },
    /// An output could not be written.
    #[error("cannot write {}: {cause}", path.display())]
    #[non_exhaustive]
    Output {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        cause: String,
    },
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl From<morula_scene::Mistake> for Error {
    fn from(mistake: morula_scene::Mistake) -> Error {
        Error::Input(mistake.0)
    }
}

/// Attaches the path to a failed write.
pub(crate) trait Writing<T> {
    fn writing(self, path: &Path) -> Result<T>;
}

impl<T, E: std::fmt::Display> Writing<T> for Result<T, E> {
    fn writing(self, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::Output { path: path.into(), cause: cause.to_string() })
    }
}
