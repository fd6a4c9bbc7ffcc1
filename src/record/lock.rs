//! One writer to a folder.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::error::{Error, Result, Writing};

/// A folder that nothing else writes to while this, or a clone of it, lives.
///
/// The system holds the lock on the folder itself, so it leaves no file and ends with the process.
#[derive(Clone, Debug)]
pub struct LockedFolder {
    path: PathBuf,
    _lock: Option<Arc<Lock>>,
}

#[derive(Debug)]
struct Lock(File);

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing would not do: a process that was forked meanwhile has the file open too.
        let _ = self.0.unlock();
    }
}

impl LockedFolder {
    /// Makes the folder if it is not there. On a file system without locks it is used unlocked.
    pub(crate) fn take(path: &Path) -> Result<LockedFolder> {
        std::fs::create_dir_all(path).writing(path)?;
        let locked = File::open(path.join(".")).map_err(TryLockError::Error).and_then(|file| {
            file.try_lock()?;
            Ok(Arc::new(Lock(file)))
        });
        if let Err(TryLockError::WouldBlock) = locked {
            let path = path.display();
            return Err(Error::Input(format!(
                "{path} is in use by another run: let that one finish its recording, or choose another folder"
            )));
        }
        Ok(LockedFolder { path: path.into(), _lock: locked.ok() })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }
}
