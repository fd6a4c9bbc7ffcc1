//! Scans, for Python. The plan and the table are the command line's own, so both give the same folder.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use morula::sweep::{self as scan, LockedFolder, Setting, Span, Trunk};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::{Raise, Scene};

#[pyclass(module = "morula._native")]
pub struct Scan {
    plan: scan::Scan,
    lock: Option<LockedFolder>,
}

/// What Python gives for the runs to start from.
#[derive(FromPyObject)]
enum Start<'py> {
    Scene(PyRef<'py, Scene>),
    Checkpoint(PyBackedBytes),
    /// A checkpoint's, or a run's folder.
    File(PathBuf),
}

#[pymethods]
impl Scan {
    #[new]
    fn new(start: Start, steps: Option<u32>, settings: Vec<Setting>, replicates: u32, out: PathBuf) -> PyResult<Scan> {
        let shared = Vec::from_iter(steps.map(|steps| ("steps".to_string(), steps.to_string())));
        let branching = |trunk| scan::Scan::branching(trunk, settings.clone(), replicates, &out);
        let plan = match start {
            Start::Checkpoint(bytes) => Trunk::new(bytes.to_vec(), shared).and_then(branching),
            Start::File(path) => Trunk::read(&path, shared).and_then(branching),
            Start::Scene(scene) => {
                let mut scene = scene.0.clone();
                if let Some(steps) = steps {
                    scene.set("steps", steps).raise()?;
                }
                scan::Scan::new(&scene, settings, replicates, &out)
            }
        };
        Ok(Scan { plan: plan.raise()?, lock: None })
    }

    /// The grid of `vary`, within each sampled point, within each row.
    #[staticmethod]
    fn settings(
        rows: Vec<Setting>,
        sample: Vec<(String, String)>,
        samples: Option<u32>,
        vary: Vec<(String, Vec<String>)>,
    ) -> PyResult<Vec<Setting>> {
        let spans: Result<Vec<Span>, _> = sample.iter().map(|(path, range)| Span::parse(path, range)).collect();
        scan::grid(scan::latin_hypercube(rows, &spans.raise()?, samples).raise()?, &vary).raise()
    }

    #[staticmethod]
    fn is_checkpoint(path: PathBuf) -> bool {
        scan::is_checkpoint(&path)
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

    fn checkpoint(&self) -> Option<&[u8]> {
        self.plan.checkpoint()
    }

    /// The same as `missing` for runs from a checkpoint, each with its changes.
    fn missing_branches(&self, force: bool) -> PyResult<Vec<(String, Setting)>> {
        let missing = self.plan.missing(force).raise()?;
        Ok(missing.into_iter().map(|run| (run.folder.clone(), self.plan.changes_of(run))).collect())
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

#[pyfunction]
pub fn run_branch(py: Python<'_>, checkpoint: &[u8], changes: Setting, folder: PathBuf) -> PyResult<()> {
    py.detach(|| scan::run_branch(checkpoint, &changes, &folder, &AtomicBool::new(false))).raise()
}
