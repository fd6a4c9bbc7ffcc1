//! A set of equations, compiled for a table with a column for all that they write and read.

use std::ops::RangeInclusive;
use std::sync::OnceLock;

use super::Equations;
use crate::model::formula::{Formula, Program, Variable};
use crate::model::signal::Signal;
use crate::model::trigger::Target;

const TIME: Variable = Variable::Signal(Signal::Time);

#[derive(Debug)]
pub struct Plan {
    /// What is written. Those with a rate come first.
    pub targets: Vec<Target>,
    /// The table's columns: the targets, `time`, and all else that is read.
    pub columns: Vec<Variable>,
    /// Of the targets that have a rate.
    pub ranges: Vec<RangeInclusive<f64>>,
    /// It varies those targets, and then `time`.
    pub rates: Program,
    slopes: OnceLock<Slopes>,
}

/// The derivatives of the rates that are not plainly 0.
#[derive(Debug)]
pub struct Slopes {
    /// It varies what [`Plan::rates`] does.
    pub program: Program,
    /// Each output's place among all derivatives, which are counted by rate and then by what varies.
    pub places: Vec<usize>,
}

impl Plan {
    pub(super) fn of(equations: &Equations) -> Plan {
        let of_sbml = equations.sbml.as_deref();
        let written = || equations.rates.iter().chain(&equations.noise);
        let more_targets =
            of_sbml.into_iter().flat_map(|symbols| symbols.changed.iter().copied().map(Target::Parameter));
        let targets = distinct(written().map(|equation| equation.target).chain(more_targets));
        let formulas = written().map(|equation| &equation.value);
        let formulas = formulas.chain(of_sbml.into_iter().flat_map(|symbols| symbols.formulas_of_step()));
        let columns = targets.iter().map(|target| target.variable()).chain([TIME]);
        Plan {
            columns: distinct(columns.chain(formulas.flat_map(Formula::variables))),
            targets,
            ranges: equations.rates.iter().map(|rate| rate.target.range()).map(|range| range.0..=range.1).collect(),
            rates: Program::new(equations.rates.iter().map(|rate| &rate.value), &varying(equations)),
            slopes: OnceLock::new(),
        }
    }
}

impl Equations {
    /// Only stiff equations need them.
    pub fn slopes(&self) -> &Slopes {
        self.plan().slopes.get_or_init(|| {
            let varying = varying(self);
            let mut places = Vec::new();
            let mut formulas = Vec::new();
            for (of, rate) in self.rates.iter().enumerate() {
                let read = distinct(rate.value.variables().into_iter());
                for (by, variable) in varying.iter().enumerate().filter(|(_, variable)| read.contains(variable)) {
                    places.push(of * varying.len() + by);
                    formulas.push(rate.value.derivative(variable));
                }
            }
            Slopes { program: Program::new(&formulas, &varying), places }
        })
    }
}

fn varying(equations: &Equations) -> Vec<Variable> {
    equations.rates.iter().map(|rate| rate.target.variable()).chain([TIME]).collect()
}

fn distinct<T: PartialEq>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut found = Vec::new();
    for item in items {
        if !found.contains(&item) {
            found.push(item);
        }
    }
    found
}
