//! Validation: from the RON types to the model, with a list of (path, message) for all that is wrong.

mod adhesion;
mod chemistry;
mod edit;
mod fields;
mod kinds;
mod named;
mod outputs;
mod placements;
mod process;
mod reading;
mod rules;
mod running;
mod summary;
mod timeline;
mod triggers;

use std::sync::Arc;

use morula_base::limits;
use morula_base::space::{AXIS_NAMES, Point, Space};

pub use self::edit::edit;
pub use self::process::{check_flow, check_reaction};
use self::reading::Reading;
pub use self::running::Running;
pub use self::summary::summary;
use super::files::Files;
use super::syntax::{self, PerAxis};
use crate::memory::{self, Estimate};
use crate::model::fates::FateMode;
use crate::model::formula::{Context, Formula, Scope};
use crate::model::group::Behaviours;
use crate::model::names::Names;
use crate::model::parameter::{Digits, Range};
use crate::model::placement::Placement;
use crate::model::signal::Signal;
use crate::model::{Model, Timeline};
use crate::report::MOST_SHOWN;

#[derive(Default)]
pub struct Problems {
    pub in_scene: Vec<(String, String)>,
    /// Ready to show.
    pub in_files: Vec<String>,
}

impl Problems {
    /// Whether there are more than will be shown.
    fn are_enough(&self) -> bool {
        self.in_scene.len() + self.in_files.len() > MOST_SHOWN
    }

    fn is_empty(&self) -> bool {
        self.in_scene.is_empty() && self.in_files.is_empty()
    }
}

/// After a problem, a check goes on with a harmless value, so that later problems are found too.
struct Checker<'a> {
    names: Names,
    files: &'a mut Files,
    problems: Problems,
}

pub fn check(
    scene: &syntax::Scene,
    behaviours: &Behaviours,
    files: &mut Files,
    running: Option<Running>,
) -> Result<Model, Problems> {
    let names = Names { behaviours: behaviours.clone(), ..Names::default() };
    let mut checker = Checker::new(names, files);
    let space = checker.space(scene);
    checker.declare(scene, &space);
    let within_limits = scene.kinds.len() <= limits::KINDS && scene.fields.len() <= limits::FIELDS;
    if !(within_limits && (2..=3).contains(&scene.lattice.size.len())) {
        return Err(checker.problems);
    }
    let model = checker.model(scene, space, running);
    if let Some(running) = running {
        checker.same_structure(&model, running.model);
    }
    if space.sites() <= limits::SITES {
        checker.memory("lattice.size", Estimate::of(&model));
    }
    if checker.problems.is_empty() { Ok(model) } else { Err(checker.problems) }
}

/// Placements that are given during a run. Their problems have paths as if they were the scene's `cells`.
pub fn check_placements(
    written: &[syntax::Placement],
    files: &Files,
    model: &Model,
) -> Result<Vec<Placement>, Problems> {
    let mut files = files.trial();
    let mut checker = Checker::new(model.names.clone(), &mut files);
    let placements = checker.placements("cells", written, &model.space);
    let mut estimate = Estimate::of(model);
    let placed: u64 = placements.iter().map(|placement| placement.count() as u64).sum();
    estimate.cells = (model.first_cells + placed).min(model.space.sites() as u64);
    checker.memory("cells", estimate);
    if checker.problems.is_empty() { Ok(placements) } else { Err(checker.problems) }
}

fn last_name(path: &str) -> &str {
    path.rsplit('.').find(|name| name.parse::<usize>().is_err()).unwrap_or(path)
}

impl<'a> Checker<'a> {
    fn new(names: Names, files: &'a mut Files) -> Self {
        Checker { names, files, problems: Problems::default() }
    }

    fn flag(&mut self, path: &str, message: impl Into<String>) {
        self.problems.in_scene.push((path.into(), message.into()));
    }

    /// The outputs count only once a run is recorded, which a script may never do.
    fn memory(&mut self, path: &str, estimate: Estimate) {
        let needed = estimate.state(estimate.cells);
        if needed > memory::available() {
            let [needed, available] = [needed, memory::available()].map(memory::in_units);
            let cells = estimate.cells;
            let message = format!("this lattice with {cells} cells needs {needed} of memory, and there is {available}");
            self.flag(path, message);
        }
    }

    fn ok<T>(&mut self, path: &str, outcome: Result<T, String>) -> Option<T> {
        outcome.map_err(|message| self.flag(path, message)).ok()
    }

    /// Resolves names. The message for an unknown one looks at all that are known, so this gives up once there are
    /// enough problems.
    fn look_up<T>(&mut self, path: &str, find: impl FnOnce(&Names) -> Result<T, String>) -> Option<T> {
        if self.problems.are_enough() {
            return None;
        }
        self.ok(path, find(&self.names))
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
        self.formula_at(path, text, Reading::new(Scope::Cell))
    }

    fn formula_at(&mut self, path: &str, text: &str, reading: Reading) -> Option<Formula> {
        self.look_up(path, |names| {
            let Reading { scope, parameters, draws, is_at_division } = reading;
            let context = Context { scope, names, parameters, place: draws.then_some(path), is_at_division };
            Formula::compile_at(text, &context).map_err(|mistake| mistake.message)
        })
    }

    /// A formula of the whole scene. `place` says why it is about no cell.
    fn scene_formula(&mut self, path: &str, text: &str, place: &str) -> Option<Formula> {
        self.look_up(path, |names| {
            Formula::compile_at(text, &Context::new(Scope::Scene, names, path))
                .map_err(|mistake| format!("in {place}, {}", mistake.message))
        })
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
        for name in scene.fields.keys() {
            self.name(&format!("fields.{name}"), name);
        }
        for (name, kind) in &scene.kinds {
            self.name(&format!("kinds.{name}"), name);
            self.declare_customs(name, kind);
        }
        self.declare_formulas(&scene.formulas);
        for (name, &value) in &scene.constants {
            let value = self.constant(name, value);
            self.names.constants.insert(name.clone(), value);
        }
        self.declare_chemistry(scene);
    }

    fn declare_custom(&mut self, kind: &str, name: &str) {
        self.name(&format!("kinds.{kind}.custom.{name}"), name);
        self.names.custom.insert(name.into());
    }

    fn declare_customs(&mut self, name: &str, kind: &syntax::Kind) {
        for custom in kind.custom_names() {
            self.declare_custom(name, custom);
        }
        let drawn = kind.distributions.iter().map(|distribution| &distribution.parameter);
        let targets = drawn.chain(kind.rules.iter().map(rules::target));
        self.names.custom.extend(targets.filter_map(|path| path.strip_prefix("custom.")).map(String::from));
    }

    fn constant(&mut self, name: &str, value: f64) -> f64 {
        let path = format!("constants.{name}");
        self.name(&path, name);
        if Signal::find_reserved(name, &self.names).is_some() {
            self.flag(&path, format!("`{name}` is a signal, so it cannot name a constant"));
        }
        if self.names.formulas.contains_key(name) {
            self.flag(&path, format!("`{name}` is one of the `formulas`, so it cannot name a constant"));
        }
        self.number(&path, value, Range::ANY)
    }

    fn model(&mut self, scene: &syntax::Scene, space: Space, running: Option<Running>) -> Model {
        // Files come first: their columns can bring custom values.
        let cells: Arc<[Placement]> = match running {
            Some(Running { model, .. }) => {
                self.names.custom.extend(model.names.custom.iter().cloned());
                Arc::clone(&model.cells)
            }
            None => self.placements("cells", &scene.cells, &space).into(),
        };
        let kept = running.filter(|running| running.keeps_timeline).map(|running| running.model);
        let timeline = match kept {
            Some(model) => self.kept_timeline(model),
            None => Timeline::new(self.timeline(&scene.timeline, &space)),
        };
        let in_files = match kept {
            Some(model) => model.kinds.iter().map(|kind| kind.written.in_files.clone()).enumerate().collect(),
            None => kinds::in_files(cells.iter().chain(timeline.iter().flat_map(|entry| entry.placements()))),
        };
        let first_cells = match running {
            Some(running) => running.model.first_cells,
            None => cells.iter().map(|placement| placement.count() as u64).sum(),
        };
        self.named_formulas();
        let fate_mode = self.fate_mode(&scene.fate_mode, scene.fate_tolerance);
        let kinds = self.kinds(scene, in_files, fate_mode);
        let steps = self.step("steps", scene.steps, 0);
        let stop = self.stop(scene.stop.as_deref());
        let temperature = self.temperature(scene.temperature);
        let fields = scene.fields.iter().map(|(name, field)| self.field(&format!("fields.{name}"), field, &space));
        Model {
            space,
            temperature,
            steps,
            stop,
            seed: scene.seed.unwrap_or(0),
            serial: scene.sweep == syntax::Sweep::Serial,
            act_mean: scene.act_mean,
            fate_mode,
            kinds,
            cells,
            first_cells,
            fields: fields.collect(),
            chemistry: self.chemistry(scene, &space),
            timeline,
            measures: self.measures(&scene.measures),
            outputs: self.outputs(scene.outputs.as_ref(), steps, !scene.measures.is_empty()),
            names: self.names.clone(),
        }
    }

    fn temperature(&mut self, written: f64) -> f64 {
        self.number("temperature", written, Range(0.0, 1e100))
    }

    fn stop(&mut self, written: Option<&str>) -> Option<Formula> {
        self.scene_formula("stop", written?, "`stop`")
    }

    fn fate_mode(&mut self, written: &syntax::FateMode, tolerance: Option<f64>) -> FateMode {
        match written {
            syntax::FateMode::Weights => {
                if tolerance.is_some() {
                    self.flag("fate_tolerance", "`fate_tolerance` has no meaning beside `fate_mode: Weights`");
                }
                FateMode::Weights
            }
            syntax::FateMode::Probabilities => FateMode::Probabilities {
                tolerance: self.number("fate_tolerance", tolerance.unwrap_or(1e-12), Range::NOT_NEGATIVE),
            },
        }
    }
}
