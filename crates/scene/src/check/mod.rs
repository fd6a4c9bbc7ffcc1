//! Validation: from the RON types to the model, with a list of (path, message) for all that is wrong.

mod adhesion;
mod chemistry;
mod fields;
mod kinds;
mod outputs;
mod placements;
mod process;
mod rules;
mod summary;
mod timeline;

use std::sync::Arc;

use morula_base::limits;
use morula_base::space::{AXIS_NAMES, Point, Space};

pub use self::process::{check_flow, check_reaction};
pub use self::summary::summary;
use super::files::Files;
use super::syntax::{self, PerAxis};
use crate::memory::{self, Estimate};
use crate::model::Model;
use crate::model::fates::FateMode;
use crate::model::formula::Formula;
use crate::model::group::Behaviours;
use crate::model::names::Names;
use crate::model::parameter::{Digits, Range};
use crate::model::signal::Signal;

#[derive(Default)]
pub struct Problems {
    pub in_scene: Vec<(String, String)>,
    /// Ready to show.
    pub in_files: Vec<String>,
}

/// After a problem, a check goes on with a harmless value, so that later problems are found too.
struct Checker<'a> {
    names: Names,
    files: &'a mut Files,
    problems: Problems,
}

/// `running` is the model in use, if the scene is being changed during a run.
pub fn check(
    scene: &syntax::Scene,
    behaviours: &Behaviours,
    files: &mut Files,
    running: Option<&Model>,
) -> Result<Model, Problems> {
    let names = Names { behaviours: behaviours.clone(), ..Names::default() };
    let mut checker = Checker { names, files, problems: Problems::default() };
    let space = checker.space(scene);
    checker.declare(scene, &space);
    let within_limits = scene.kinds.len() <= limits::KINDS && scene.fields.len() <= limits::FIELDS;
    if !(within_limits && (2..=3).contains(&scene.lattice.size.len())) {
        return Err(checker.problems);
    }
    let model = checker.model(scene, space, running);
    if let Some(running) = running {
        checker.same_structure(&model, running);
    }
    if space.sites() <= limits::SITES {
        checker.memory(&model);
    }
    if checker.problems.in_scene.is_empty() && checker.problems.in_files.is_empty() {
        Ok(model)
    } else {
        Err(checker.problems)
    }
}

fn last_name(path: &str) -> &str {
    path.rsplit('.').find(|name| name.parse::<usize>().is_err()).unwrap_or(path)
}

impl Checker<'_> {
    fn flag(&mut self, path: &str, message: impl Into<String>) {
        self.problems.in_scene.push((path.into(), message.into()));
    }

    /// The outputs count only once a run is recorded, which a script may never do.
    fn memory(&mut self, model: &Model) {
        let estimate = Estimate::of(model);
        let needed = estimate.state(estimate.cells);
        if needed > memory::available() {
            let [needed, available] = [needed, memory::available()].map(memory::in_units);
            let cells = estimate.cells;
            let message = format!("this lattice with {cells} cells needs {needed} of memory, and there is {available}");
            self.flag("lattice.size", message);
        }
    }

    fn ok<T>(&mut self, path: &str, outcome: Result<T, String>) -> Option<T> {
        outcome.map_err(|message| self.flag(path, message)).ok()
    }

    fn number(&mut self, path: &str, value: f64, range: Range) -> f64 {
        self.ok(path, range.check(last_name(path), value)).unwrap_or(1.0)
    }

    fn whole(&mut self, path: &str, value: f64, least: i64, most: i64) -> i64 {
        if value.fract() == 0.0 && (least as f64..=most as f64).contains(&value) {
            return value as i64;
        }
        self.flag(
            path,
            format!("`{}` must be a whole number from {least} to {most}, not {}", last_name(path), Digits(value)),
        );
        1.clamp(least, most.max(least))
    }

    fn step(&mut self, path: &str, value: f64, least: i64) -> u32 {
        self.whole(path, value, least, limits::STEPS.into()) as u32
    }

    fn vector(&mut self, path: &str, values: &[f64]) -> [f64; 3] {
        let axes = self.names.axes;
        if values.len() != axes {
            self.flag(
                path,
                format!("`{}` needs {axes} numbers, one for each axis, not {}", last_name(path), values.len()),
            );
            return [1.0, 1.0, (axes - 2) as f64];
        }
        [0, 1, 2].map(|axis| values.get(axis).map_or(0.0, |&value| self.number(path, value, Range::ANY)))
    }

    fn per_axis(&mut self, path: &str, values: &PerAxis) -> [f64; 3] {
        match values {
            PerAxis::All(value) => self.vector(path, &vec![*value; self.names.axes]),
            PerAxis::Each(values) => self.vector(path, values),
        }
    }

    /// Whole numbers from `least`; in two dimensions the third is `flat`.
    fn point(&mut self, path: &str, values: [f64; 3], least: i64, flat: i32) -> Point {
        let axes = self.names.axes;
        [0, 1, 2].map(|axis| {
            if axis < axes { self.whole(path, values[axis], least, limits::AXIS as i64) as i32 } else { flat }
        })
    }

    fn formula(&mut self, path: &str, text: &str) -> Option<Formula> {
        self.ok(path, Formula::compile(text, &self.names))
    }

    /// Refuses a formula that reads a cell's signals where there is no cell.
    fn needs_no_cell(&mut self, path: &str, formula: &Formula, place: &str) {
        if formula.needs_a_cell() {
            let allowed =
                "`time`, `cells`, `cells.KIND`, `species.NAME.COMPARTMENT` of a fixed compartment, and constants";
            self.flag(path, format!("{place} belongs to no cell, so it can only use {allowed}"));
        }
    }

    fn space(&mut self, scene: &syntax::Scene) -> Space {
        let written = &scene.lattice.size;
        if !(2..=3).contains(&written.len()) {
            self.flag("lattice.size", format!("`size` needs 2 or 3 numbers, not {}", written.len()));
        }
        let axes = written.len().clamp(2, 3);
        self.names.axes = axes;
        let before = self.problems.in_scene.len();
        let mut size =
            self.point("lattice.size", [0, 1, 2].map(|axis| written.get(axis).copied().unwrap_or(1.0)), 1, 1);
        let sites: f64 = size.iter().map(|&n| f64::from(n)).product();
        // The halo counts too, which matters on a very thin lattice.
        let padded: f64 = size[..axes].iter().map(|&n| f64::from(n + 8)).product();
        if sites > limits::SITES as f64 || padded > 2.0 * limits::SITES as f64 {
            self.flag("lattice.size", format!("this `size` has {sites} sites; the limit is {}", limits::SITES));
        }
        if self.problems.in_scene.len() > before {
            // Large enough that placements raise no false alarms.
            size = [0, 1, 2].map(|axis| if axis < axes { limits::AXIS as i32 } else { 1 });
        }
        let mut periodic = [false; 3];
        for &axis in &scene.lattice.periodic {
            if axis as usize >= axes {
                self.flag("lattice.periodic", "a lattice in two dimensions has no axis Z");
            } else {
                periodic[axis as usize] = true;
            }
        }
        let orders = &scene.neighbour_order;
        let [copy_order, contact_order, perimeter_order] =
            [("copy", orders.copy), ("contact", orders.contact), ("perimeter", orders.perimeter)].map(
                |(name, order)| {
                    order.map_or(axes, |order| self.whole(&format!("neighbour_order.{name}"), order, 1, 6) as usize)
                },
            );
        let space = Space { axes, size, periodic, copy_order, contact_order, perimeter_order };
        let least = 2 * space.widest_reach() + 1;
        for axis in (0..axes).filter(|&axis| periodic[axis] && size[axis] < least) {
            let name = AXIS_NAMES[axis];
            self.flag(
                "lattice.size",
                format!("the periodic axis {name} needs a size of at least {least} for this neighbourhood"),
            );
        }
        space
    }

    fn name(&mut self, path: &str, name: &str) {
        let fault = match name {
            "" => "a name cannot be empty".into(),
            "medium" | "*" => format!("the name `{name}` is reserved"),
            _ if name.contains(['.', '/', '`']) => format!("the name `{name}` may not hold `.`, `/` or a backtick"),
            _ if name.contains(char::REPLACEMENT_CHARACTER) => {
                "this name is not valid text: save the file as UTF-8".into()
            }
            _ if name.trim() != name || name.contains(char::is_control) => {
                format!("the name {name:?} may not hold control characters, or start or end with a space")
            }
            _ if name.len() > limits::NAME_BYTES => format!("a name has at most {} bytes", limits::NAME_BYTES),
            _ => return,
        };
        self.flag(path, fault);
    }

    fn at_most(&mut self, path: &str, count: usize, limit: usize) {
        if count > limit {
            self.flag(path, format!("there are {count} {}; the limit is {limit}", last_name(path)));
        }
    }

    /// Gathers every name, so that anything can refer to anything.
    fn declare(&mut self, scene: &syntax::Scene, space: &Space) {
        self.names.axes = space.axes;
        self.at_most("kinds", scene.kinds.len(), limits::KINDS);
        self.at_most("fields", scene.fields.len(), limits::FIELDS);
        self.names.kinds = scene.kinds.keys().cloned().collect();
        self.names.fields = scene.fields.keys().cloned().collect();
        scene.fields.keys().for_each(|name| self.name(&format!("fields.{name}"), name));
        for (name, kind) in &scene.kinds {
            self.name(&format!("kinds.{name}"), name);
            for custom in kind.custom_names() {
                self.name(&format!("kinds.{name}.custom.{custom}"), custom);
            }
            let targets = kind.distributions.iter().map(|d| &d.parameter).chain(kind.rules.iter().map(rules::target));
            let named = targets.filter_map(|path| path.strip_prefix("custom."));
            self.names.custom.extend(kind.custom_names().cloned().chain(named.map(String::from)));
        }
        for (name, &value) in &scene.constants {
            let path = format!("constants.{name}");
            self.name(&path, name);
            if Signal::find(name, &self.names).is_some() {
                self.flag(&path, format!("`{name}` is a signal, so it cannot name a constant"));
            }
            let value = self.number(&path, value, Range::ANY);
            self.names.constants.insert(name.clone(), value);
        }
        self.declare_chemistry(scene);
    }

    fn model(&mut self, scene: &syntax::Scene, space: Space, running: Option<&Model>) -> Model {
        // Files come first: their columns can bring custom values.
        let cells = match running {
            Some(running) => {
                self.names.custom.extend(running.names.custom.iter().cloned());
                Arc::clone(&running.cells)
            }
            None => self.placements("cells", &scene.cells, &space).into(),
        };
        let timeline = self.timeline(&scene.timeline, &space);
        let fate_mode = self.fate_mode(scene);
        let kinds = self.kinds(scene, &cells, &timeline, fate_mode);
        let steps = self.step("steps", scene.steps, 0);
        let stop = scene.stop.as_ref().and_then(|text| self.formula("stop", text));
        stop.iter().for_each(|stop| self.needs_no_cell("stop", stop, "`stop`"));
        Model {
            space,
            temperature: self.number("temperature", scene.temperature, Range(0.0, 1e100)),
            steps,
            stop,
            seed: scene.seed.unwrap_or(0),
            serial: scene.sweep == syntax::Sweep::Serial,
            act_mean: scene.act_mean,
            fate_mode,
            kinds,
            cells,
            fields: scene
                .fields
                .iter()
                .map(|(name, field)| self.field(&format!("fields.{name}"), field, &space))
                .collect(),
            chemistry: self.chemistry(scene, &space),
            timeline: timeline.into(),
            outputs: self.outputs(scene.outputs.as_ref(), steps),
            names: self.names.clone(),
        }
    }

    fn fate_mode(&mut self, scene: &syntax::Scene) -> FateMode {
        match (&scene.fate_mode, scene.fate_tolerance) {
            (syntax::FateMode::Weights, tolerance) => {
                if tolerance.is_some() {
                    self.flag("fate_tolerance", "`fate_tolerance` has no meaning beside `fate_mode: Weights`");
                }
                FateMode::Weights
            }
            (_, tolerance) => FateMode::Probabilities {
                tolerance: self.number("fate_tolerance", tolerance.unwrap_or(1e-12), Range::NOT_NEGATIVE),
            },
        }
    }

    /// The state of a run is laid out by these, so they cannot change during it.
    fn same_structure(&mut self, model: &Model, running: &Model) {
        let (new, old) = (&model.names, &running.names);
        let tree = |model: &Model| {
            (model.chemistry.lattice, model.chemistry.fixed.iter().map(|f| f.parent).collect::<Vec<_>>())
        };
        let organelles = |model: &Model| -> Vec<Vec<_>> {
            model
                .kinds
                .iter()
                .map(|kind| kind.organelles.iter().map(|o| (o.name.clone(), o.parent)).collect())
                .collect()
        };
        for (path, what, same) in [
            ("lattice", "the lattice and its neighbourhoods", model.space == running.space),
            ("kinds", "the list of kinds", new.kinds.iter().eq(&old.kinds)),
            ("kinds", "the lists of organelles", organelles(model) == organelles(running) || new.kinds != old.kinds),
            ("fields", "the list of fields", new.fields.iter().eq(&old.fields)),
            ("chemistry.species", "the list of species", new.species.iter().eq(&old.species)),
            ("chemistry.tree", "the tree's shape", new.fixed.iter().eq(&old.fixed) && tree(model) == tree(running)),
        ] {
            if !same {
                self.flag(path, format!("{what} cannot change during a run"));
            }
        }
    }
}
