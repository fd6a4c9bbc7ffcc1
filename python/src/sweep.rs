//! Sweeps, for Python. The plan and the table are the command line's own, so both give the same folder.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use morula::sweep::{self, Setting};
use pyo3::prelude::*;

use crate::{Raise, Scene};

#[pyclass(module = "morula._native")]
pub struct Sweep(sweep::Sweep);

#[pymethods]
impl Sweep {
    #[new]
    fn new(
        scene: &Scene,
        rows: Vec<Setting>,
        vary: Vec<(String, Vec<String>)>,
        replicates: u32,
        out: PathBuf,
    ) -> PyResult<Sweep> {
        sweep::grid(rows, &vary)
            .and_then(|settings| sweep::Sweep::new(&scene.0, settings, replicates, &out))
            .map(Sweep)
            .raise()
    }

    #[staticmethod]
    fn read_table(path: PathBuf) -> PyResult<Vec<Setting>> {
        sweep::read_table(&path).raise()
    }

    #[staticmethod]
    fn clear(folder: PathBuf) -> PyResult<()> {
        sweep::clear(&folder).raise()
    }

    /// Refuses a folder that holds something else.
    fn check(&self, force: bool) -> PyResult<()> {
        self.0.missing(force).map(drop).raise()
    }

    /// Each missing run's folder, and its scene with the input files.
    fn missing(&self, force: bool) -> PyResult<Vec<(String, Vec<u8>)>> {
        let packed = |run: &sweep::Run| Ok((run.folder.clone(), self.0.scene_of(run)?.to_bytes()?));
        self.0.missing(force).and_then(|runs| runs.into_iter().map(packed).collect()).raise()
    }

    fn run_here(&self, py: Python<'_>, force: bool, threads: usize) -> PyResult<()> {
        let (missing, stop) = (self.0.missing(force).raise()?, AtomicBool::new(false));
        std::thread::scope(|scope| {
            let (runs, mut interrupted) = (scope.spawn(|| self.0.run_here(&missing, threads, &stop, || {})), Ok(()));
            while !runs.is_finished() {
                py.detach(|| std::thread::sleep(Duration::from_millis(20)));
                interrupted = interrupted.and_then(|()| py.check_signals());
                stop.store(interrupted.is_err(), Ordering::Relaxed);
            }
            interrupted.and(runs.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).raise())
        })
    }

    fn write_table(&self) -> PyResult<()> {
        self.0.write_table().map(drop).raise()
    }
}

#[pyfunction]
pub fn run_packed(py: Python<'_>, scene: &[u8], folder: PathBuf) -> PyResult<()> {
    py.detach(|| sweep::run_one(&morula::Scene::from_bytes(scene)?, &folder, &AtomicBool::new(false))).raise()
}
