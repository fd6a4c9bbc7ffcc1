//! The native part of the Python package. `python/morula` puts the documented interface on top of it.

mod scan;
mod simulation;

use std::ffi::OsString;
use std::path::PathBuf;

use pyo3::exceptions::{PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

pyo3::create_exception!(morula, InputError, PyValueError, "A scene, file, checkpoint or argument is wrong.");
pyo3::create_exception!(morula, RunError, PyRuntimeError, "The model broke one of its own rules while it ran.");

/// Turns the library's errors into exceptions with the same message.
trait Raise<T> {
    fn raise(self) -> PyResult<T>;
}

impl<T> Raise<T> for Result<T, morula::Error> {
    fn raise(self) -> PyResult<T> {
        self.map_err(|error| match error {
            morula::Error::Input(_) => InputError::new_err(error.to_string()),
            morula::Error::Output { .. } => PyOSError::new_err(error.to_string()),
            _ => RunError::new_err(error.to_string()),
        })
    }
}

#[pyclass(module = "morula._native")]
struct Scene(morula::Scene);

#[pymethods]
impl Scene {
    #[new]
    fn new(text: &str) -> Scene {
        Scene(morula::Scene::from_text(text))
    }

    #[staticmethod]
    fn load(path: PathBuf) -> PyResult<Scene> {
        morula::Scene::load(path).map(Scene).raise()
    }

    #[staticmethod]
    fn from_bytes(bytes: &[u8]) -> PyResult<Scene> {
        morula::Scene::from_bytes(bytes).map(Scene).raise()
    }

    fn to_bytes(&self) -> PyResult<Vec<u8>> {
        self.0.to_bytes().raise()
    }

    fn copy(&self) -> Scene {
        Scene(self.0.clone())
    }

    fn text(&self) -> &str {
        self.0.text()
    }

    fn set(&mut self, path: &str, value: &str) -> PyResult<()> {
        self.0.set(path, value).map(drop).raise()
    }

    fn add_kind(&mut self, name: &str, kind: &str) -> PyResult<()> {
        self.0.add_kind(name, kind).map(drop).raise()
    }

    fn add_cells(&mut self, placement: &str) -> PyResult<()> {
        self.0.add_cells(placement).map(drop).raise()
    }

    fn measures(&self) -> PyResult<Vec<String>> {
        self.0.measures().raise()
    }

    fn check(&self) -> PyResult<String> {
        self.0.check().raise()
    }

    fn warnings(&self) -> PyResult<Vec<String>> {
        self.0.warnings().raise()
    }
}

#[pyfunction]
fn examples() -> Vec<(&'static str, Option<&'static str>)> {
    morula::examples().map(|name| (name, morula::example(name))).collect()
}

#[pyfunction]
fn map_fields() -> Vec<&'static str> {
    morula::sweep::MAP_FIELDS.to_vec()
}

#[pyfunction]
fn choice_fields() -> Vec<&'static str> {
    morula::Scene::from_text("").vocabulary().choice_fields()
}

#[pyfunction]
fn report(py: Python<'_>, folder: PathBuf) -> PyResult<PathBuf> {
    py.detach(|| morula::report(folder)).raise()
}

#[pyfunction]
fn main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| morula::cli::main(arguments))
}

#[pymodule(name = "_native")]
fn native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("InputError", module.py().get_type::<InputError>())?;
    module.add("RunError", module.py().get_type::<RunError>())?;
    module.add_class::<Scene>()?;
    module.add_class::<simulation::Simulation>()?;
    module.add_class::<scan::Scan>()?;
    module.add_function(wrap_pyfunction!(scan::run_packed, module)?)?;
    module.add_function(wrap_pyfunction!(scan::run_branch, module)?)?;
    module.add_function(wrap_pyfunction!(examples, module)?)?;
    module.add_function(wrap_pyfunction!(map_fields, module)?)?;
    module.add_function(wrap_pyfunction!(choice_fields, module)?)?;
    module.add_function(wrap_pyfunction!(report, module)?)?;
    module.add_function(wrap_pyfunction!(main, module)?)
}
