//! What a cell does when a condition turns true, at a rate, or as it divides or changes kind.

use std::sync::Arc;

use super::KindIndex;
use super::formula::{Formula, Variable};
use super::names::Names;
use super::parameter::{Parameter, Range};
use super::signal::Signal;

/// It has a `when`, a `rate`, or both.
#[derive(Clone, Debug, PartialEq)]
pub struct Trigger {
    pub when: Option<Formula>,
    pub rate: Option<Formula>,
    /// The kind of the touching cell that it needs.
    pub with: Option<KindIndex>,
    /// The id of that cell, which then need not touch.
    pub with_id: Option<Formula>,
    pub actions: Vec<CellAction>,
}

/// How a cell that changes into a kind begins there.
#[derive(Clone, Debug, PartialEq)]
pub struct Becoming {
    pub keeps_age: bool,
    /// `None` for all that both kinds have.
    pub kept_custom: Option<Vec<Parameter>>,
    /// Whether it draws from the kind's distributions.
    pub draws: bool,
}

impl Default for Becoming {
    fn default() -> Becoming {
        Becoming { keeps_age: true, kept_custom: None, draws: true }
    }
}

impl Becoming {
    pub fn keeps(&self, custom: Parameter) -> bool {
        self.kept_custom.as_ref().is_none_or(|kept| kept.contains(&custom))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum CellAction {
    Assign(Vec<Assignment>),
    Divide,
    Become(KindIndex),
    Die {
        cause: Option<Arc<str>>,
    },
    /// For the touching cell. It holds no further `Other`.
    Other(Vec<CellAction>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Assignment {
    pub target: Target,
    pub value: Formula,
    /// Its path in the scene.
    pub path: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    /// Its base value.
    Parameter(Parameter),
    /// One of the scene's `variables`.
    Variable(usize),
}

impl Target {
    pub fn parameter(self) -> Option<Parameter> {
        match self {
            Target::Parameter(parameter) => Some(parameter),
            Target::Variable(_) => None,
        }
    }

    /// How a formula reads it.
    pub fn variable(self) -> Variable {
        Variable::Signal(match self {
            Target::Parameter(parameter) => Signal::Base(parameter),
            Target::Variable(index) => Signal::Variable(index),
        })
    }

    pub fn range(self) -> Range {
        self.parameter().map_or(Range::ANY, Parameter::range)
    }

    pub fn name(self, names: &Names) -> String {
        match self {
            Target::Parameter(parameter) => parameter.path(names),
            Target::Variable(index) => names.variables[index].clone(),
        }
    }
}

impl Trigger {
    /// The condition whose turning true fires it. One with a rate has none, since it fires for as long as that holds.
    pub fn edge(&self) -> Option<&Formula> {
        self.when.as_ref().filter(|_| self.rate.is_none())
    }

    /// With the actions on the other cell in place of each `Other`.
    pub fn each_action(&self) -> impl Iterator<Item = &CellAction> {
        self.actions.iter().flat_map(|action| match action {
            CellAction::Other(actions) => actions,
            own => std::slice::from_ref(own),
        })
    }

    pub fn assignments(&self) -> impl Iterator<Item = &Assignment> {
        self.each_action().flat_map(|action| match action {
            CellAction::Assign(assignments) => assignments.as_slice(),
            _ => &[],
        })
    }

    pub fn names_a_cause(&self) -> bool {
        self.each_action().any(|action| matches!(action, CellAction::Die { cause: Some(_) }))
    }

    pub(crate) fn for_each_formula(&mut self, visit: &mut dyn FnMut(&mut Formula)) {
        self.when.iter_mut().chain(&mut self.rate).chain(&mut self.with_id).for_each(&mut *visit);
        self.actions.iter_mut().for_each(|action| action.for_each_formula(visit));
    }
}

impl CellAction {
    fn for_each_formula(&mut self, visit: &mut dyn FnMut(&mut Formula)) {
        match self {
            CellAction::Assign(assignments) => assignments.iter_mut().for_each(|one| visit(&mut one.value)),
            CellAction::Other(actions) => actions.iter_mut().for_each(|action| action.for_each_formula(visit)),
            _ => {}
        }
    }
}
