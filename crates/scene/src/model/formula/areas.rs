//! Areas with units on the hexagonal lattice, where a site is smaller than its spacing squared.
//!
//! A volume counts sites, while a length counts spacings, so `um^2` is one number beside `volume` and another beside
//! `length^2`. Each term therefore knows how many `volumes` it has as factors, and a quantity with units is rescaled to
//! suit what it meets. Where nothing tells, an area counts sites and all else spacings.

use morula_base::space::Space;

use super::parse::Term;
use super::tree::{Binary, Node};
use super::{Formula, Measure};
use crate::model::behaviour::Dimension;
use crate::model::names::Names;

/// A value with this many volumes fewer.
fn rescaled(node: Node, fewer: f64) -> Node {
    if fewer == 0.0 {
        return node;
    }
    let site = Space { hexagonal: true, ..Space::square(2, [1; 3]) }.site_volume();
    Binary::Multiply.of(node, Node::Number(libm::pow(site, fewer)))
}

impl Term {
    fn has_units(&self) -> bool {
        matches!(self.measure, Measure::Written(_))
    }

    fn recount(&mut self, volumes: f64) {
        if self.has_units() {
            self.node = rescaled(std::mem::replace(&mut self.node, Node::Number(0.0)), self.volumes - volumes);
            self.volumes = volumes;
        }
    }

    /// For a term whose use is not known.
    pub(super) fn count_as_usual(&mut self, names: &Names) {
        if names.hexagonal {
            self.recount(self.measure.usual_volumes());
        }
    }
}

/// Makes terms that are added, compared, or stand for one another count alike. Returns their volumes.
fn agree(terms: &mut [Term]) -> f64 {
    let of_signals = terms.iter().find(|term| matches!(term.measure, Measure::Implied(_))).map(|term| term.volumes);
    let usual = terms.iter().find(|term| term.has_units()).map(|term| term.measure.usual_volumes());
    let volumes = of_signals.or(usual).unwrap_or(0.0);
    terms.iter_mut().for_each(|term| term.recount(volumes));
    volumes
}

/// An operator's result, whose `measure` is known.
pub fn joined(operator: Binary, mut operands: [Term; 2], measure: Measure, names: &Names) -> Term {
    let mut volumes = 0.0;
    let mut cancelled = 0.0;
    if names.hexagonal {
        if measure == Measure::Any {
            operands.iter_mut().for_each(|operand| operand.count_as_usual(names));
        }
        volumes = match operator {
            Binary::Multiply => operands[0].volumes + operands[1].volumes,
            Binary::Divide => operands[0].volumes - operands[1].volumes,
            Binary::Power => operands[0].volumes * operands[1].node.fixed_value().unwrap_or(0.0),
            _ => agree(&mut operands),
        };
        let is_product = matches!(operator, Binary::Multiply | Binary::Divide);
        if is_product && measure == Measure::Bare && operands.iter().any(Term::has_units) {
            cancelled = volumes;
        }
    }
    let [left, right] = operands;
    Term::new(rescaled(operator.of(left.node, right.node), cancelled), measure, volumes)
}

/// Makes a function's arguments agree, and returns the volumes of its result.
pub fn of_call(name: &str, arguments: &mut [Term], names: &Names) -> f64 {
    match name {
        _ if !names.hexagonal => 0.0,
        "sqrt" => arguments[0].volumes / 2.0,
        "if" => agree(&mut arguments[1..]),
        _ => agree(arguments),
    }
}

impl Formula {
    /// The same quantity, counted as a place of this dimension counts it.
    pub(crate) fn counted_for(self, place: Dimension, names: &Names) -> Formula {
        if !names.hexagonal || !matches!(self.measure, Measure::Written(_)) || place == Dimension::ANY {
            return self;
        }
        let root = rescaled(self.root, self.measure.usual_volumes() - place.volumes());
        Formula { measure: self.measure, ..Formula::written(&self.text, root) }
    }
}
