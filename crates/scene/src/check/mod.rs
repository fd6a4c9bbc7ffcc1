//! Validation: from the RON types to the model, with a list of (path, message) for all that is wrong.

mod adhesion;
mod chemistry;
mod constants;
mod edit;
mod equations;
mod fields;
mod kinds;
mod links;
mod mechanics;
mod named;
mod numbers;
mod outputs;
mod placements;
mod problems;
mod process;
mod reading;
mod rules;
mod running;
mod slips;
mod summary;
mod timeline;
mod triggers;

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use morula_base::limits;
use morula_base::space::{AXIS_NAMES, Point, Space};

pub use self::edit::edit;
pub use self::problems::{Problem, Problems, Remarks};
pub use self::process::{check_flow, check_reaction};
use self::reading::Reading;
pub use self::running::Running;
pub use self::summary::summary;
use super::files::Files;
use super::syntax::{self, Number, PerAxis};
use crate::files::sbml::Sbml;
use crate::memory::{self, Estimate};
use crate::model::behaviour::Dimension;
use crate::model::fates::FateMode;
use crate::model::formula::Formula;
use crate::model::group::Behaviours;
use crate::model::links::Entries;
use crate::model::names::Names;
use crate::model::parameter::Range;
use crate::model::placement::Placement;
use crate::model::uses::Uses;
use crate::model::{Model, Timeline};

/// After a problem, a check goes on with a harmless value, so that later problems are found too.
struct Checker<'a> {
    names: Names,
    files: &'a mut Files,
    problems: Problems,
    remarks: Remarks,
    uses: Uses,
    /// They come before the placements, whose tables of links rely on them.
    links: Entries,
    /// The files that were read, each by the path of its `sbml`.
    sbml: BTreeMap<String, Rc<Sbml>>,
}

pub fn check(
    scene: &syntax::Scene,
    behaviours: &Behaviours,
    files: &mut Files,
    running: Option<Running>,
) -> Result<(Model, Remarks), Problems> {
    let axes = scene.lattice.size.len().clamp(2, 3);
    let hexagonal = scene.lattice.shape == syntax::LatticeShape::Hexagonal;
    let mut checker =
        Checker::new(Names { axes, hexagonal, behaviours: behaviours.clone(), ..Names::default() }, files);
    checker.units_and_constants(scene);
    // Other numbers would be computed from stand-ins, and raise false alarms.
    if !checker.problems.is_empty() && (scene.units.is_some() || !checker.names.dimensions.is_empty()) {
        return Err(checker.problems);
    }
    let space = checker.space(scene);
    checker.declare(scene, &space);
    let within_limits = scene.kinds.len() <= limits::KINDS && scene.fields.len() <= limits::FIELDS;
    // Without an SBML model's names, each formula that uses one would raise a false alarm.
    let has_all_names = checker.sbml.len() == scene.kinds.values().filter(|kind| kind.sbml.is_some()).count();
    if !(within_limits && has_all_names && (2..=3).contains(&scene.lattice.size.len())) {
        return Err(checker.problems);
    }
    let model = checker.model(scene, space, running);
    match running {
        Some(running) => checker.same_structure(&model, running.model),
        None => {
            checker.warn_of_weaving(&model);
            checker.warn_of_slips(scene, &model);
        }
    }
    if space.sites() <= limits::SITES {
        checker.memory("lattice.size", Estimate::of(&model));
    }
    if checker.problems.is_empty() { Ok((model, checker.remarks)) } else { Err(checker.problems) }
}

/// Placements that are given during a run. Their problems have paths as if they were the scene's `cells`.
pub fn check_placements(
    written: &[syntax::Placement],
    files: &Files,
    model: &Model,
) -> Result<Vec<Placement>, Problems> {
    let mut files = files.trial();
    let mut checker = Checker::new(model.names.clone(), &mut files);
    checker.links = model.links.clone();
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
        Checker {
            names,
            files,
            problems: Problems::default(),
            remarks: Remarks::default(),
            uses: Uses::default(),
            links: Entries::default(),
            sbml: BTreeMap::new(),
        }
    }

    fn flag(&mut self, path: &str, message: impl Into<String>) {
        self.problems.in_scene.push(Problem { path: path.into(), message: message.into(), within: None });
    }

    /// For what is valid, but almost surely not meant.
    fn warn(&mut self, path: &str, message: impl Into<String>) {
        self.remarks.warnings.push(Problem { path: path.into(), message: message.into(), within: None });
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

    fn space(&mut self, scene: &syntax::Scene) -> Space {
        let written = &scene.lattice.size;
        if !(2..=3).contains(&written.len()) {
            self.flag("lattice.size", format!("`size` needs 2 or 3 numbers, not {}", written.len()));
        }
        let axes = self.names.axes;
        let before = self.problems.in_scene.len();
        let lengths = (0..axes).map(|axis| written.get(axis).cloned().unwrap_or(Number::Literal(1.0)));
        let mut size = self.point("lattice.size", &PerAxis::Each(lengths.collect()), Dimension::LENGTH, 1, 1);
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
        let hexagonal = self.is_hexagonal(&scene.lattice, size, periodic);
        let bare = Space { periodic, hexagonal, ..Space::square(axes, size) };
        let highest = bare.highest_order() as i64;
        let orders = &scene.neighbour_order;
        let [copy_order, contact_order, perimeter_order] =
            [("copy", &orders.copy), ("contact", &orders.contact), ("perimeter", &orders.perimeter)].map(
                |(name, order)| {
                    let path = format!("neighbour_order.{name}");
                    let whole = |order| self.whole(&path, order, Dimension::NONE, 1, highest) as usize;
                    order.as_ref().map_or(bare.moore_order(), whole)
                },
            );
        let space = Space { copy_order, contact_order, perimeter_order, ..bare };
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

    fn is_hexagonal(&mut self, written: &syntax::Lattice, size: Point, periodic: [bool; 3]) -> bool {
        if written.shape == syntax::LatticeShape::Square {
            return false;
        }
        if self.names.axes == 3 {
            self.flag("lattice.shape", "the hexagonal lattice has two dimensions only, and this `size` has three");
            return false;
        }
        let rows = size[1];
        if periodic[1] && rows % 2 == 1 {
            let message = format!("a hexagonal lattice that is periodic in y needs an even size along y, not {rows}");
            self.flag("lattice.size", message);
        }
        true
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
        self.declare_variables(scene);
        self.declare_formulas(&scene.formulas);
        self.declare_chemistry(scene);
    }

    fn declare_custom(&mut self, kind: &str, name: &str) {
        // An SBML model's ids are as they are, and a compartment is often called `medium`.
        if !(name == "medium" && self.names.custom.contains(name)) {
            self.name(&format!("kinds.{kind}.custom.{name}"), name);
        }
        self.names.custom.insert(name.into());
    }

    fn declare_customs(&mut self, name: &str, kind: &syntax::Kind) {
        self.declare_sbml(name, kind.sbml.as_ref());
        for custom in kind.custom_names() {
            self.declare_custom(name, custom);
        }
        let drawn = kind.distributions.iter().map(|distribution| &distribution.parameter);
        let targets =
            drawn.chain(kind.rules.iter().map(rules::target)).chain(kind.equations.keys()).chain(kind.noise.keys());
        self.names.custom.extend(targets.filter_map(|path| path.strip_prefix("custom.")).map(String::from));
    }

    fn model(&mut self, scene: &syntax::Scene, space: Space, running: Option<Running>) -> Model {
        self.links = self.link_entries(&scene.links);
        // Files come first: their columns can bring custom values.
        let cells: Arc<[Placement]> = match running {
            Some(Running { model, .. }) => {
                self.names.custom.extend(model.names.custom.iter().cloned());
                self.uses.keep(&model.uses, "cells");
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
        let fate_mode = self.fate_mode(&scene.fate_mode, scene.fate_tolerance.as_ref());
        let variables = self.variables(scene);
        let equations = self.equations_of_scene(scene);
        let temperature = self.temperature(&scene.temperature);
        let kinds = self.kinds(scene, in_files, fate_mode, temperature);
        let steps = self.step("steps", &scene.steps, 0);
        let stop = self.stop(scene.stop.as_deref());
        let pair_adhesion = self.pair_adhesion(scene.pair_adhesion.as_ref());
        let seed = self.seed(scene.seed.as_ref());
        let fields = self.fields(scene, &space);
        Model {
            space,
            temperature,
            steps,
            stop,
            seed,
            serial: scene.sweep == syntax::Sweep::Serial,
            act_mean: scene.act_mean,
            drive_on: scene.drive_on,
            pair_adhesion,
            fate_mode,
            variables,
            equations,
            kinds,
            links: std::mem::take(&mut self.links),
            links_at_start: scene.links.iter().map(|entry| entry.at_start).collect(),
            cells,
            first_cells,
            fields,
            chemistry: self.chemistry(scene, &space),
            timeline,
            measures: self.measures(&scene.measures),
            outputs: self.outputs(scene.outputs.as_ref(), &space, steps, !scene.measures.is_empty()),
            names: self.names.clone(),
            uses: std::mem::take(&mut self.uses),
        }
    }

    fn temperature(&mut self, written: &Number) -> f64 {
        self.quantity("temperature", written, Dimension::ANY, Range(0.0, 1e100))
    }

    fn stop(&mut self, written: Option<&str>) -> Option<Formula> {
        self.scene_formula("stop", written?, "`stop`")
    }

    fn fate_mode(&mut self, written: &syntax::FateMode, tolerance: Option<&Number>) -> FateMode {
        match written {
            syntax::FateMode::Weights => {
                if tolerance.is_some() {
                    self.flag("fate_tolerance", "`fate_tolerance` has no meaning beside `fate_mode: Weights`");
                }
                FateMode::Weights
            }
            syntax::FateMode::Probabilities => FateMode::Probabilities {
                tolerance: tolerance.map_or(1e-12, |tolerance| {
                    self.quantity("fate_tolerance", tolerance, Dimension::NONE, Range::NOT_NEGATIVE)
                }),
            },
        }
    }
}
