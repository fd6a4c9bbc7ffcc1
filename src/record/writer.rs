//! Encodes and writes outputs, in order, on a thread of its own while the next steps run.

use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread::JoinHandle;

use super::folder::Folder;
use crate::error::{Error, Result};

type Job = Box<dyn FnOnce(&mut Folder) -> Result<()> + Send>;

/// Jobs hold copies of arrays, so few may wait.
const WAITING: usize = 2;

pub enum Writer {
    Here(Folder),
    Beside(SyncSender<Job>, JoinHandle<Result<Folder>>),
    Failed(Error),
}

impl Writer {
    /// Does a job after all earlier ones: at once, or on the writer's thread if `beside`. An error may come from an
    /// earlier job, and ends all writing.
    pub fn write(&mut self, beside: bool, job: impl FnOnce(&mut Folder) -> Result<()> + Send + 'static) -> Result<()> {
        if beside && let Writer::Here(folder) = self {
            let (mut folder, (sender, jobs)) =
                (std::mem::replace(folder, Folder::new("".as_ref())), sync_channel::<Job>(WAITING));
            let work = move || jobs.into_iter().try_for_each(|job| job(&mut folder)).map(|()| folder);
            *self = Writer::Beside(sender, std::thread::spawn(work));
        }
        match self {
            Writer::Beside(sender, _) => sender.send(Box::new(job)).or_else(|_| self.folder().map(drop)),
            _ => job(self.folder()?).inspect_err(|error| *self = Writer::Failed(error.clone())),
        }
    }

    /// Waits until all jobs are done.
    pub fn folder(&mut self) -> Result<&mut Folder> {
        *self = match std::mem::replace(self, Writer::Here(Folder::new("".as_ref()))) {
            Writer::Beside(sender, thread) => {
                drop(sender);
                thread
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                    .map_or_else(Writer::Failed, Writer::Here)
            }
            settled => settled,
        };
        match self {
            Writer::Here(folder) => Ok(folder),
            Writer::Failed(error) => Err(error.clone()),
            Writer::Beside(..) => unreachable!("the thread was joined above"),
        }
    }
}
