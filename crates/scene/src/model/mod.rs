//! The checked model: plain data, with every name resolved to an index.

pub mod behaviour;
pub mod chemistry;
pub mod fates;
pub mod formula;
pub mod group;
pub mod law;
pub mod names;
pub mod parameter;
pub mod placement;
mod released;
pub mod rule;
pub mod signal;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use morula_base::KindIndex;
use morula_base::space::Space;

use self::chemistry::{Chemistry, OrganelleSpec};
use self::fates::FateMode;
use self::formula::Formula;
use self::law::Distribution;
use self::names::Names;
use self::parameter::{Group, Parameter};
use self::placement::Placement;
use self::rule::Rule;
use self::signal::Signal;

#[derive(Clone, Debug)]
pub struct Model {
    pub space: Space,
    pub temperature: f64,
    pub steps: u32,
    pub stop: Option<Formula>,
    pub seed: u64,
    pub serial: bool,
    pub act_mean: ActMean,
    pub fate_mode: FateMode,
    pub names: Names,
    pub kinds: Vec<Kind>,
    pub cells: Arc<[Placement]>,
    pub fields: Vec<FieldSpec>,
    pub chemistry: Chemistry,
    pub timeline: Arc<[Appointment]>,
    pub outputs: Outputs,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum ActMean {
    #[default]
    Geometric,
    Arithmetic,
}

#[derive(Clone, Debug, Default)]
pub struct Kind {
    pub colour: [u8; 3],
    pub frozen: bool,
    pub connected: bool,
    /// Every parameter that the kind has, with the value that its cells start from.
    pub values: BTreeMap<Parameter, f64>,
    pub cut: Cut,
    pub distributions: Vec<Distribution>,
    pub rules: Vec<Rule>,
    /// Concentrations in a placed cell, by species.
    pub contents: Vec<f64>,
    pub organelles: Vec<OrganelleSpec>,
}

impl Kind {
    pub fn values_of(&self, group: Group) -> impl Iterator<Item = (u32, f64)> + Clone + '_ {
        self.values.range(group.key(0)..=group.key(u32::MAX)).map(|(parameter, &value)| (parameter.key, value))
    }

    /// Gives the kind this parameter, and the rest of its behaviour, unless it has them.
    pub fn adopt(&mut self, parameter: Parameter) {
        let siblings = (0..parameter.group.fixed_members().len() as u32).map(|key| parameter.group.key(key));
        for parameter in siblings.chain([parameter]) {
            self.values.entry(parameter).or_insert(parameter.default());
        }
    }

    pub fn is_ruled(&self, parameter: Parameter) -> bool {
        self.rules.iter().any(|rule| rule.parameter == parameter)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Cut {
    #[default]
    AcrossLongAxis,
    AlongLongAxis,
    Random,
    Normal([f64; 3]),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct FieldSpec {
    pub diffusion: f64,
    pub decay: f64,
    pub initial: f64,
    pub gradient: [f64; 3],
    /// Sites that start otherwise, by their index in the array.
    pub listed: Vec<(usize, f64)>,
    /// The value at which each axis's low and high edge is held.
    pub edges: [[Option<f64>; 2]; 3],
}

/// One entry of the timeline.
#[derive(Clone, Debug)]
pub struct Appointment {
    pub at: u32,
    pub every: Option<u32>,
    pub until: u32,
    pub actions: Vec<Action>,
}

impl Appointment {
    pub fn is_due(&self, step: u32) -> bool {
        (self.at..=self.until).contains(&step)
            && self.every.map_or(step == self.at, |every| (step - self.at).is_multiple_of(every))
    }
}

#[derive(Clone, Debug)]
pub enum Action {
    Set { path: String, value: String },
    Relabel { chosen: Selection, to: Vec<(KindIndex, f64)> },
    Remove { chosen: Selection },
    Place { cells: Vec<Placement> },
    Dose { into: String, species: usize, amount: f64 },
}

/// The cells that an action applies to.
#[derive(Clone, Debug)]
pub struct Selection {
    pub kind: Option<KindIndex>,
    pub when: Option<Formula>,
}

/// What a run writes at intervals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Product {
    Cells,
    Populations,
    Contacts,
    Touching,
    Compartments,
    Lattice,
    Fields,
    Vtk,
    Frames,
    Checkpoint,
}

#[derive(Clone, Debug, Default)]
pub struct Outputs {
    /// The interval of each product that is on.
    pub intervals: Vec<(Product, u32)>,
    /// Sorted.
    pub at: Vec<u32>,
    pub columns: Vec<(String, Column)>,
    pub colour_by: Colouring,
    /// The field behind the frames.
    pub background: Option<usize>,
    pub lineage: bool,
}

impl Outputs {
    pub fn is_on(&self, product: Product) -> bool {
        self.intervals.iter().any(|on| on.0 == product)
    }

    pub fn is_listed(&self, step: u32) -> bool {
        self.at.binary_search(&step).is_ok()
    }

    /// Whether a run that goes on past `step` writes the product there.
    pub fn is_due(&self, product: Product, step: u32) -> bool {
        let Some(&(_, every)) = self.intervals.iter().find(|on| on.0 == product) else { return false };
        step.is_multiple_of(every)
            || self.is_listed(step)
            || (product == Product::Cells && self.is_due(Product::Lattice, step))
    }
}

#[derive(Clone, Debug)]
pub enum Column {
    Effective(Parameter),
    Formula(Formula),
    Label,
    Track,
    ParentTrack,
}

impl Column {
    pub fn parse(name: &str, names: &Names) -> Result<Column, String> {
        Ok(match (name, Signal::find(name, names)) {
            ("label", _) => Column::Label,
            ("track", _) => Column::Track,
            ("parent_track", _) => Column::ParentTrack,
            (_, Some(Signal::Base(parameter))) => Column::Effective(parameter),
            _ => Column::Formula(Formula::compile(name, names)?),
        })
    }
}

#[derive(Clone, Debug, Default)]
pub enum Colouring {
    #[default]
    Kind,
    Cell,
    Activity,
    Value(String, Column),
}

impl Colouring {
    pub fn parse(name: &str, names: &Names) -> Result<Colouring, String> {
        Ok(match name {
            "kind" => Colouring::Kind,
            "cell" => Colouring::Cell,
            "activity" => Colouring::Activity,
            _ => Colouring::Value(name.into(), Column::parse(name, names)?),
        })
    }
}
