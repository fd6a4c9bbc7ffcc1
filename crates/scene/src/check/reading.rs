//! How the formula at a place in the scene is read.

use crate::model::formula::{Parameters, Scope};
use crate::model::parameter::Parameter;

#[derive(Clone, Copy)]
pub(super) struct Reading<'a> {
    pub scope: Scope,
    pub parameters: Parameters<'a>,
    /// Whether `uniform` and its like may stand in it.
    pub draws: bool,
    pub is_at_division: bool,
}

impl<'a> Reading<'a> {
    /// It reads base values, as a rule does.
    pub fn new(scope: Scope) -> Self {
        Reading { scope, parameters: Parameters::Base, draws: true, is_at_division: false }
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
