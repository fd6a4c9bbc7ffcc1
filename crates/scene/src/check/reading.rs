//! How the formula at a place in the scene is read.

use super::{Checker, Problem};
use crate::model::behaviour::Dimension;
use crate::model::formula::{Context, Formula, Measure, Mistake, Parameters, Scope};
use crate::model::parameter::Parameter;

#[derive(Clone, Copy)]
pub(super) struct Reading<'a> {
    pub scope: Scope,
    pub parameters: Parameters<'a>,
    /// Whether `uniform` and its like may stand in it.
    pub draws: bool,
    pub is_at_division: bool,
    /// The one that its value must have, if it has units.
    pub dimension: Dimension,
}

impl<'a> Reading<'a> {
    /// It reads base values, as a rule does.
    pub fn new(scope: Scope) -> Self {
        Reading { scope, parameters: Parameters::Base, draws: true, is_at_division: false, dimension: Dimension::ANY }
    }

    pub fn of(self, dimension: Dimension) -> Self {
        Reading { dimension, ..self }
    }

    /// It reads effective values, but the base values of those that it changes.
    pub fn effective(scope: Scope, changed: &'a [Parameter]) -> Self {
        Reading { parameters: Parameters::EffectiveBut(changed), ..Reading::new(scope) }
    }

    /// For an equation or a reaction.
    pub fn rate_of_change(scope: Scope, changed: &'a [Parameter]) -> Self {
        Reading { draws: false, ..Reading::effective(scope, changed) }
    }
}

impl Checker<'_> {
    /// A formula about one cell, of any dimension.
    pub(super) fn formula(&mut self, path: &str, text: &str) -> Option<Formula> {
        self.formula_at(path, text, Reading::new(Scope::Cell))
    }

    pub(super) fn formula_at(&mut self, path: &str, text: &str, reading: Reading) -> Option<Formula> {
        // The message for an unknown name looks at all that are known.
        if self.problems.are_enough() {
            return None;
        }
        let Reading { scope, parameters, draws, is_at_division, dimension } = reading;
        let context = Context { scope, names: &self.names, parameters, place: draws.then_some(path), is_at_division };
        let formula = Formula::compile_at(text, &context).map_err(|mistake| self.flag_within(path, mistake)).ok()?;
        self.fit(path, &formula, Measure::of_place(dimension, self.names.axes))?;
        let formula = formula.counted_for(dimension, &self.names);
        if let Some(value) = formula.quantity().filter(|_| scope != Scope::Constants) {
            self.tell(path, &formula, dimension, value);
        }
        Some(formula)
    }

    /// A formula of the whole scene. `place` says why it is about no cell.
    pub(super) fn scene_formula(&mut self, path: &str, text: &str, place: &str) -> Option<Formula> {
        let before = self.problems.in_scene.len();
        let formula = self.formula_at(path, text, Reading::new(Scope::Scene));
        for problem in &mut self.problems.in_scene[before..] {
            problem.message = format!("in {place}, {}", problem.message);
        }
        formula
    }

    pub(super) fn flag_within(&mut self, path: &str, Mistake { message, span }: Mistake) {
        self.problems.in_scene.push(Problem { path: path.into(), message, within: Some(span) });
    }
}
