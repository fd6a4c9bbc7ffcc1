//! Scans, for Python. The plan and the table are the command line's own, so both give the same folder.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use morula::sweep::{self as scan, LockedFolder, Setting};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::{Raise, Scene};

#[pyclass(module = "morula._native")]
pub struct Scan {
    plan: scan::Scan,
    lock: Option<LockedFolder>,
}

#[pymethods]
impl Scan {
    #[new]
    fn new(
        scene: &Scene,
        rows: Vec<Setting>,
        vary: Vec<(String, Vec<String>)>,
        replicates: u32,
        out: PathBuf,
    ) -> PyResult<Scan> {
        let settings = scan::grid(rows, &vary).raise()?;
        Ok(Scan { plan: scan::Scan::new(&scene.0, settings, replicates, &out).raise()?, lock: None })
    }

    #[staticmethod]
    fn read_table(path: PathBuf) -> PyResult<Vec<Setting>> {
        scan::read_table(&path).raise()
    }

    #[staticmethod]
    fn store(folder: PathBuf, files: Vec<(String, PyBackedBytes)>) -> PyResult<()> {
        let files: Vec<(&str, &[u8])> = files.iter().map(|(name, bytes)| (name.as_str(), &**bytes)).collect();
        scan::store(&folder, &files).raise()
    }

    /// Locks the folder until `close`. One that is in use, or holds something else, is refused.
    fn open(&mut self, force: bool) -> PyResult<()> {
        let lock = self.plan.lock().raise()?;
        self.plan.missing(force).raise()?;
        self.lock = Some(lock);
        Ok(())
    }

    /// Writes the table, and unlocks the folder.
    fn close(&mut self) -> PyResult<()> {
        let written = self.plan.write_table();
        self.lock = None;
        written.map(drop).raise()
    }

    /// Each missing run's folder, and its scene with the input files.
    fn missing(&self, force: bool) -> PyResult<Vec<(String, Vec<u8>)>> {
        let packed = |run: &scan::Run| Ok((run.folder.clone(), self.plan.scene_of(run)?.to_bytes()?));
        self.plan.missing(force).and_then(|runs| runs.into_iter().map(packed).collect()).raise()
    }

    fn run_here(&self, py: Python<'_>, force: bool, threads: usize) -> PyResult<()> {
        let missing = self.plan.missing(force).raise()?;
        let stop = AtomicBool::new(false);
        std::thread::scope(|scope| {
            let runs = scope.spawn(|| self.plan.run_here(&missing, threads, &stop, || {}));
            let mut interrupted = Ok(());
            while !runs.is_finished() {
                py.detach(|| std::thread::sleep(Duration::from_millis(20)));
                interrupted = interrupted.and_then(|()| py.check_signals());
                stop.store(interrupted.is_err(), Ordering::Relaxed);
            }
            interrupted.and(runs.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).raise())
        })
    }
}

#[pyfunction]
pub fn run_packed(py: Python<'_>, scene: &[u8], folder: PathBuf) -> PyResult<()> {
    py.detach(|| scan::run_one(&morula::Scene::from_bytes(scene)?, &folder, &AtomicBool::new(false))).raise()
}
