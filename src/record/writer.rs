//! Encodes and writes outputs, in order, on a thread of its own while the next steps run.

use std::sync::mpsc::{SyncSender, sync_channel};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use morula_base::threads::lock;

use super::folder::Folder;
use crate::error::Result;

type Job = Box<dyn FnOnce(&mut Folder) -> Result<()> + Send>;

/// Jobs hold copies of arrays, so few may wait.
const WAITING: usize = 2;
/// With the one that is being written and the one that is being made.
pub const MOST_JOBS: u64 = WAITING as u64 + 2;

pub struct Writer {
    folder: Arc<Mutex<Folder>>,
    thread: Option<Background>,
}

struct Background {
    jobs: SyncSender<Job>,
    handle: JoinHandle<()>,
}

impl Background {
    /// `None` if the system has no thread to give.
    fn start(folder: Arc<Mutex<Folder>>) -> Option<Background> {
        let (jobs, received) = sync_channel::<Job>(WAITING);
        // The folder keeps the error.
        let work = move || _ = received.into_iter().try_for_each(|job| lock(&folder).attempt(job));
        Some(Background { jobs, handle: std::thread::Builder::new().spawn(work).ok()? })
    }
}

impl Writer {
    pub fn new(folder: Folder) -> Writer {
        Writer { folder: Arc::new(Mutex::new(folder)), thread: None }
    }

    /// Does a job now, after all earlier ones. An error may come from one of those, and ends all writing.
    pub fn now(&mut self, job: impl FnOnce(&mut Folder) -> Result<()>) -> Result<()> {
        if let Err(panic) = self.wait() {
            std::panic::resume_unwind(panic);
        }
        lock(&self.folder).attempt(job)
    }

    /// The same, but on the writer's thread if that is running or the job is `worth_a_thread`.
    pub fn soon(&mut self, worth_a_thread: bool, job: Job) -> Result<()> {
        if worth_a_thread && self.thread.is_none() {
            self.thread = Background::start(Arc::clone(&self.folder));
        }
        match &self.thread {
            Some(thread) => thread.jobs.send(job).or_else(|unsent| self.now(unsent.0)),
            None => self.now(job),
        }
    }

    fn wait(&mut self) -> std::thread::Result<()> {
        let Some(Background { jobs, handle }) = self.thread.take() else { return Ok(()) };
        drop(jobs);
        handle.join()
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        let _ = self.wait();
    }
}
