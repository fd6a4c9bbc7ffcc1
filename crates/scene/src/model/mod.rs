//! The checked model: plain data, with every name resolved to an index.

pub mod behaviour;
pub mod changes;
pub mod chemistry;
pub mod equations;
pub mod fates;
pub mod field;
pub mod formula;
pub mod group;
pub mod law;
pub mod links;
pub mod mechanics;
pub mod names;
pub mod parameter;
pub mod pictures;
pub mod placement;
mod released;
pub mod rule;
pub mod signal;
pub mod timeline;
pub mod trigger;
pub mod units;
pub(crate) mod uses;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use indexmap::IndexMap;
pub use morula_base::KindIndex;
use morula_base::space::Space;

use self::behaviour::Dimension;
use self::chemistry::{Chemistry, OrganelleSpec, Rate};
use self::equations::Equations;
use self::fates::FateMode;
pub use self::field::FieldSpec;
use self::formula::{Formula, Measure, Variable};
use self::law::Distribution;
use self::mechanics::{Connected, Part};
use self::names::Names;
use self::parameter::{Group, Parameter};
use self::pictures::Pictures;
use self::placement::Placement;
use self::rule::{Response, Rule};
use self::signal::Signal;
pub use self::timeline::{Action, Appointment, Timeline};
use self::trigger::{Assignment, Trigger};
use self::units::{CompoundUnit, Unit};
use self::uses::Uses;

#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    pub space: Space,
    pub temperature: f64,
    pub steps: u32,
    pub stop: Option<Formula>,
    pub seed: u64,
    pub serial: bool,
    pub act_mean: ActMean,
    pub drive_on: mechanics::DriveOn,
    /// A formula of two cells, whose mean over both orders is added to their adhesion.
    pub pair_adhesion: Option<Formula>,
    pub fate_mode: FateMode,
    pub names: Names,
    /// The first value of each of the scene's variables.
    pub variables: Vec<f64>,
    /// Those of the variables.
    pub equations: Equations,
    pub(crate) uses: Uses,
    pub kinds: Vec<Kind>,
    pub links: links::Entries,
    /// For each of those entries, whether it links the first cells that touch.
    pub links_at_start: Vec<bool>,
    pub cells: Arc<[Placement]>,
    /// How many cells those place.
    pub first_cells: u64,
    pub fields: Vec<FieldSpec>,
    pub chemistry: Chemistry,
    pub timeline: Timeline,
    /// Formulas of the whole scene, each after its name.
    pub measures: Vec<(String, Formula)>,
    pub outputs: Outputs,
}

impl Model {
    /// The numbers here that use a constant which is otherwise in `names`, each after that constant.
    pub(crate) fn numbers_changed_by<'a>(&'a self, names: &'a Names) -> impl Iterator<Item = (&'a str, &'a str)> {
        let differs = |name: &&String| {
            names.constants.get(*name) != self.names.constants.get(*name)
                || names.dimensions.get(*name) != self.names.dimensions.get(*name)
        };
        let changed = self.names.constants.keys().filter(differs);
        changed.flat_map(|name| self.uses.of(name).map(|path| (name.as_str(), path)))
    }

    /// A unit for a constant that has one. It suits the sites and the run's length, so it stays as the value changes.
    pub fn unit_of(&self, constant: &str) -> Option<CompoundUnit> {
        let units = self.names.units?;
        let Measure::Written(powers) = self.names.dimensions.get(constant)? else { return None };
        let length = Unit::fitting(Dimension::LENGTH, 10.0 * units.site);
        let time = Unit::fitting(Dimension::TIME, units.step * f64::from(self.steps) / 20.0);
        powers.unit_from([length, time], units)
    }

    /// Whether a run can follow a new value of a constant: nothing that is settled at its start is computed from it.
    pub fn can_follow(&self, constant: &str) -> bool {
        let mut sections = self.uses.following([constant].into_iter()).into_iter().map(uses::section);
        !sections.any(|section| matches!(section, "lattice" | "units" | "cells"))
    }

    /// The timeline's are not among them: they are compiled when they are due.
    pub(crate) fn for_each_formula(&mut self, mut visit: impl FnMut(&mut Formula)) {
        for rule in self.kinds.iter_mut().flat_map(|kind| &mut kind.rules) {
            match &mut rule.response {
                Response::Formula(formula) => visit(formula),
                Response::Hill(hills) => hills.iter_mut().for_each(|hill| visit(&mut hill.signal)),
            }
        }
        self.equations.for_each_formula(&mut visit);
        for kind in &mut self.kinds {
            kind.equations.for_each_formula(&mut visit);
            kind.triggers.iter_mut().for_each(|trigger| trigger.for_each_formula(&mut visit));
            kind.at_division.iter_mut().for_each(|assignment| visit(&mut assignment.value));
        }
        self.pair_adhesion.iter_mut().for_each(&mut visit);
        self.measures.iter_mut().for_each(|(_, formula)| visit(formula));
        self.fields.iter_mut().for_each(|field| field.for_each_formula(&mut visit));
        for process in &mut self.chemistry.processes {
            if let Rate::Formula(formula) = &mut process.rate {
                visit(formula);
            }
        }
        for (_, column) in &mut self.outputs.columns {
            if let Column::Formula(formula) = column {
                visit(formula);
            }
        }
        if let Colouring::Value(_, Column::Formula(formula)) = &mut self.outputs.colour_by {
            visit(formula);
        }
        if let Some(stop) = &mut self.stop {
            visit(stop);
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum ActMean {
    #[default]
    Geometric,
    Arithmetic,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Kind {
    pub colour: [u8; 3],
    pub frozen: bool,
    pub connected: Connected,
    /// Every parameter that the kind has, with the value that its cells start from.
    pub values: BTreeMap<Parameter, f64>,
    pub cut: Cut,
    /// What is carved out of each of its placed cells.
    pub parts: Vec<Part>,
    pub distributions: Vec<Distribution>,
    pub rules: Vec<Rule>,
    pub equations: Equations,
    pub triggers: Vec<Trigger>,
    pub at_division: Vec<Assignment>,
    pub on_becoming: trigger::Becoming,
    pub organelles: Vec<OrganelleSpec>,
    pub(crate) written: Written,
}

/// What a kind's `values` follow from, beside its distributions and rules. A change during a run edits this.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Written {
    /// Those of the behaviours that the kind writes, and its row of the table of adhesion.
    pub values: BTreeMap<Parameter, f64>,
    pub adhesion: Option<IndexMap<String, f64>>,
    /// The parameters that input files give to any of its cells.
    pub in_files: BTreeSet<Parameter>,
}

impl Kind {
    pub fn values_of(&self, group: Group) -> impl Iterator<Item = (u32, f64)> + Clone + '_ {
        self.values.range(group.key(0)..=group.key(u32::MAX)).map(|(parameter, &value)| (parameter.key, value))
    }

    pub(crate) fn values_written_of(&self, group: Group) -> impl Iterator<Item = (&Parameter, &f64)> {
        self.written.values.range(group.key(0)..=group.key(u32::MAX))
    }

    pub(crate) fn has_organelles_of(&self, other: &Kind) -> bool {
        let mut pairs = self.organelles.iter().zip(&other.organelles);
        self.organelles.len() == other.organelles.len() && pairs.all(|(a, b)| a.name == b.name && a.parent == b.parent)
    }

    /// Whether the scene gives this parameter a value in the kind.
    pub fn writes(&self, parameter: Parameter) -> bool {
        self.written.values.contains_key(&parameter)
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

/// Some of the living cells.
#[derive(Clone, Debug, PartialEq)]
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
    Links,
    Compartments,
    Measures,
    Lattice,
    Fields,
    Vtk,
    Frames,
    Checkpoint,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outputs {
    /// The interval of each product that is on.
    pub intervals: Vec<(Product, u32)>,
    /// Sorted.
    pub at: Vec<u32>,
    pub columns: Vec<(String, Column)>,
    pub colour_by: Colouring,
    /// The field behind the frames.
    pub background: Option<usize>,
    pub pictures: Pictures,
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

#[derive(Clone, Debug, PartialEq)]
pub enum Column {
    Effective(Parameter),
    Formula(Formula),
    Label,
    Track,
    ParentTrack,
}

impl Column {
    pub fn parse(name: &str, names: &Names) -> Result<Column, String> {
        Ok(match name {
            "label" => Column::Label,
            "track" => Column::Track,
            "parent_track" => Column::ParentTrack,
            _ => Column::of_formula(name, Formula::compile(name, names)?, names),
        })
    }

    /// A parameter's bare path gives its effective value; within any formula it is the base value.
    fn of_formula(name: &str, formula: Formula, names: &Names) -> Column {
        let is_bare = Parameter::find(name, names).is_some() || names.custom.contains(name);
        match formula.lone_variable() {
            Some(&Variable::Signal(Signal::Base(parameter))) if is_bare => Column::Effective(parameter),
            _ => Column::Formula(formula),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Colouring {
    #[default]
    Kind,
    Cell,
    Clone,
    Cluster,
    Activity,
    Value(String, Column),
}

impl Colouring {
    pub fn parse(name: &str, names: &Names) -> Result<Colouring, String> {
        Ok(match name {
            "kind" => Colouring::Kind,
            "cell" => Colouring::Cell,
            "activity" => Colouring::Activity,
            _ => match Column::parse(name, names)? {
                Column::Formula(formula) if formula.lone_variable() == Some(&Variable::Signal(Signal::Clone)) => {
                    Colouring::Clone
                }
                Column::Formula(formula) if formula.lone_variable() == Some(&Variable::Signal(Signal::Cluster)) => {
                    Colouring::Cluster
                }
                column => Colouring::Value(name.into(), column),
            },
        })
    }
}
