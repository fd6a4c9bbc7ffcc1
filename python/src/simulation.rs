//! A simulation, for Python.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use morula::{CellEvent, Datum, Fields, Link, LinkEnd, Options, Table, Tissue};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use crate::{InputError, Raise, Scene};

/// How long Python goes without a chance to see Ctrl-C.
const SLICE: Duration = Duration::from_millis(50);

type Row = Vec<Py<PyAny>>;
/// A cell, the other cell or else the anchor, and `strength`, `length` and `breaks_at`.
type LinkRow = (u32, Option<u32>, Option<[f64; 3]>, [Option<f64>; 3]);
type Array<'py, T> = Bound<'py, PyArray1<T>>;
/// Positions, triangles and normals.
type Mesh<'py> = (Array<'py, f32>, Array<'py, u32>, Array<'py, f32>);

#[pyclass(module = "morula._native")]
pub struct Simulation {
    inner: morula::Simulation,
    /// The events of the last call to step, from before the step whose events `inner` still has.
    earlier_events: Vec<CellEvent>,
    /// How many of the events of `inner` are older than that call.
    stale_events: usize,
}

/// What Python gives for a link's other end.
#[derive(FromPyObject)]
enum OtherEnd {
    Anchor([f64; 3]),
    Cell(u32),
}

impl OtherEnd {
    fn of(self, cell: u32) -> Link {
        match self {
            OtherEnd::Anchor(position) => Link::anchor(cell, position),
            OtherEnd::Cell(other) => Link::between(cell, other),
        }
    }
}

fn options(threads: usize) -> Options {
    Options::default().pixel_entities(false).threads(threads)
}

impl Simulation {
    fn of(inner: morula::Simulation) -> Simulation {
        Simulation { inner, earlier_events: Vec::new(), stale_events: 0 }
    }

    /// Steps without the GIL while `goes_on`, which is given the number of steps taken.
    fn step_while(
        &mut self,
        py: Python<'_>,
        goes_on: impl Fn(&morula::Simulation, u32) -> bool + Sync,
    ) -> PyResult<()> {
        self.earlier_events = Vec::new();
        self.stale_events = self.inner.events().len();
        let mut taken = 0;
        while goes_on(&self.inner, taken) {
            let slice = || {
                let began = Instant::now();
                while goes_on(&self.inner, taken) && (taken == 0 || began.elapsed() < SLICE) {
                    self.step_once()?;
                    taken += 1;
                }
                Ok(())
            };
            py.detach(slice).raise()?;
            py.check_signals()?;
        }
        Ok(())
    }

    fn step_once(&mut self) -> Result<(), morula::Error> {
        let before = self.inner.clock().step();
        self.earlier_events.extend_from_slice(&self.inner.events()[self.stale_events..]);
        let events = self.inner.events().len();
        let outcome = self.inner.step();
        // A run that has failed begins no step, and so keeps its events.
        self.stale_events = if self.inner.clock().step() == before { events } else { 0 };
        outcome
    }

    fn events(&self) -> Table {
        Table::of_events(&[&self.earlier_events, &self.inner.events()[self.stale_events..]].concat())
    }

    fn unknown_field(&self, name: &str) -> PyErr {
        InputError::new_err(format!("unknown field `{name}`; the scene has {:?}", self.inner.fields().names()))
    }
}

#[pymethods]
impl Simulation {
    #[new]
    fn new(py: Python<'_>, scene: &Scene, threads: usize) -> PyResult<Simulation> {
        py.detach(|| morula::Simulation::with_options(&scene.0, options(threads))).map(Simulation::of).raise()
    }

    #[staticmethod]
    fn resume(path: PathBuf, threads: usize) -> PyResult<Simulation> {
        morula::Simulation::resume(path, options(threads)).map(Simulation::of).raise()
    }

    #[staticmethod]
    fn from_checkpoint(bytes: &[u8], threads: usize) -> PyResult<Simulation> {
        morula::Simulation::from_checkpoint(bytes, options(threads)).map(Simulation::of).raise()
    }

    fn step(&mut self, py: Python<'_>, steps: u32) -> PyResult<()> {
        self.step_while(py, |_, taken| taken < steps)
    }

    fn run(&mut self, py: Python<'_>) -> PyResult<()> {
        let outcome = self.step_while(py, |simulation, _| !simulation.clock().is_finished());
        outcome.and(self.finish_recording())
    }

    fn time(&self) -> u32 {
        self.inner.clock().step()
    }

    fn finished(&self) -> bool {
        self.inner.clock().is_finished()
    }

    fn scene(&self) -> Scene {
        Scene(self.inner.scene().clone())
    }

    fn shape(&self) -> Vec<i32> {
        self.inner.lattice().size()[..self.inner.lattice().dimensions()].iter().rev().copied().collect()
    }

    fn lattice<'py>(&self, py: Python<'py>) -> Array<'py, u32> {
        self.inner.lattice().ids().into_pyarray(py)
    }

    fn activity<'py>(&self, py: Python<'py>) -> Array<'py, u32> {
        self.inner.lattice().activities().into_pyarray(py)
    }

    fn field<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Array<'py, f64>> {
        self.inner
            .fields()
            .get(name)
            .map(|values| PyArray1::from_slice(py, values))
            .ok_or_else(|| self.unknown_field(name))
    }

    fn set_field(&mut self, name: &str, values: PyReadonlyArray1<'_, f64>) -> PyResult<()> {
        let values = values.as_slice()?;
        let unknown = self.unknown_field(name);
        let lowest = if self.inner.fields().is_signed(name) { -1e100 } else { 0.0 };
        let field = self.inner.resource_mut::<Fields>().into_inner().get_mut(name).ok_or(unknown)?;
        if values.len() != field.len() || !values.iter().all(|value| (lowest..=1e100).contains(value)) {
            return Err(InputError::new_err(
                "a field needs a finite number for each site, not negative unless it is `signed`",
            ));
        }
        field.copy_from_slice(values);
        Ok(())
    }

    fn values<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Array<'py, f64>> {
        Ok(self.inner.values(name).raise()?.into_pyarray(py))
    }

    fn base_values<'py>(&self, py: Python<'py>, path: &str) -> PyResult<Array<'py, f64>> {
        Ok(self.inner.base_values(path).raise()?.into_pyarray(py))
    }

    fn variable(&self, name: &str) -> PyResult<f64> {
        self.inner.variable(name).raise()
    }

    fn select<'py>(&self, py: Python<'py>, kind: Option<&str>, when: Option<&str>) -> PyResult<Array<'py, u32>> {
        Ok(self.inner.select(kind, when).raise()?.into_pyarray(py))
    }

    fn table(&self, py: Python<'_>, name: &str) -> PyResult<(Vec<String>, Vec<Row>)> {
        let convert = |datum: &Datum| match datum {
            Datum::Whole(whole) => whole.into_py_any(py),
            Datum::Number(number) => number.into_py_any(py),
            Datum::Text(text) => (**text).into_py_any(py),
            _ => Ok(py.None()),
        };
        let table = if name == "events" { self.events() } else { self.inner.table(name).raise()? };
        Ok((table.columns, table.rows.iter().map(|row| row.iter().map(convert).collect()).collect::<PyResult<_>>()?))
    }

    fn tree(&self) -> String {
        self.inner.tree().to_string()
    }

    fn png(&self, colour_by: Option<&str>) -> PyResult<Vec<u8>> {
        Ok(self.inner.picture(colour_by).raise()?.to_png())
    }

    fn surface<'py>(&self, py: Python<'py>, cell: u32) -> PyResult<Mesh<'py>> {
        let surface = self.inner.surface(cell).raise()?;
        Ok((
            surface.positions.into_flattened().into_pyarray(py),
            surface.triangles.into_flattened().into_pyarray(py),
            surface.normals.into_flattened().into_pyarray(py),
        ))
    }

    fn warnings(&self) -> Vec<String> {
        self.inner.warnings()
    }

    fn state_hash(&self) -> String {
        self.inner.state_hash()
    }

    fn checkpoint(&self) -> PyResult<Vec<u8>> {
        self.inner.checkpoint().raise()
    }

    fn save_checkpoint(&self, path: PathBuf) -> PyResult<()> {
        self.inner.save_checkpoint(path).raise()
    }

    fn record(&mut self, folder: PathBuf, force: bool) -> PyResult<()> {
        self.inner.record(folder, force).raise()
    }

    fn finish_recording(&mut self) -> PyResult<()> {
        self.inner.finish_recording().raise()
    }

    fn set(&mut self, path: &str, value: &str) -> PyResult<()> {
        self.inner.set(path, value).raise()
    }

    fn set_parameter(&mut self, path: &str, cells: Vec<u32>, values: Vec<f64>) -> PyResult<()> {
        self.inner.set_parameter(path, cells.into_iter().zip(values)).raise()
    }

    fn set_cluster(&mut self, leaders: Vec<(u32, u32)>) -> PyResult<()> {
        self.inner.set_cluster(leaders).raise()
    }

    fn relabel(&mut self, kind: Option<&str>, when: Option<&str>, to: Vec<(String, f64)>) -> PyResult<usize> {
        self.inner
            .relabel(kind, when, &Vec::from_iter(to.iter().map(|(name, weight)| (name.as_str(), *weight))))
            .raise()
    }

    fn remove(&mut self, cells: Vec<u32>) -> PyResult<()> {
        cells.iter().try_for_each(|&cell| self.inner.cell(cell).map(drop)).raise()?;
        cells.into_iter().try_for_each(|cell| self.inner.remove_cell(cell)).raise()
    }

    fn divide(&mut self, cell: u32) -> PyResult<u32> {
        self.inner.divide(cell).raise()
    }

    fn place(&mut self, placements: &str) -> PyResult<Vec<u32>> {
        self.inner.place(placements).raise()
    }

    fn links(&self) -> Vec<LinkRow> {
        let row = |link: Link| {
            let other = if let LinkEnd::Cell(other) = link.to { Some(other) } else { None };
            let anchor = if let LinkEnd::Anchor(position) = link.to { Some(position) } else { None };
            (link.cell, other, anchor, [link.strength, link.length, link.breaks_at])
        };
        self.inner.links().into_iter().map(row).collect()
    }

    fn link(&mut self, cell: u32, to: OtherEnd, values: [Option<f64>; 3]) -> PyResult<()> {
        let mut link = to.of(cell);
        [link.strength, link.length, link.breaks_at] = values;
        self.inner.link(link).map(drop).raise()
    }

    fn unlink(&mut self, cell: u32, to: OtherEnd) -> PyResult<()> {
        self.inner.unlink(cell, to.of(cell).to).raise()
    }

    fn dose(&mut self, into: &str, species: &str, amount: f64) -> PyResult<()> {
        self.inner.dose(into, species, amount).raise()
    }
}
