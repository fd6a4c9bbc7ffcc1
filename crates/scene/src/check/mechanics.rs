//! Parts, the adhesion within clusters and between pairs, and cells that would weave.

use morula_base::limits;

use super::{Checker, Reading};
use crate::model::behaviour::Dimension;
use crate::model::formula::{Formula, Scope, Variable};
use crate::model::mechanics::{Connected, Part};
use crate::model::parameter::{Digits, Group, Range, pair_of};
use crate::model::placement::{Form, Placement};
use crate::model::trigger::CellAction;
use crate::model::{Action, Kind, KindIndex, Model};
use crate::syntax::{self, Quantity};

impl Checker<'_> {
    pub(super) fn parts(&mut self, kind: &str, written: &[syntax::Part]) -> Vec<Part> {
        let mut parts = Vec::new();
        let before = self.problems.in_scene.len();
        for (index, part) in written.iter().enumerate() {
            let path = format!("{kind}.parts.{index}");
            let share = self.quantity(&format!("{path}.share"), &part.share, Dimension::NONE, Range::POSITIVE);
            parts
                .extend(self.ok(&format!("{path}.kind"), self.names.kind(&part.kind)).map(|kind| Part { kind, share }));
        }
        let shares: f64 = parts.iter().map(|part| part.share).sum();
        if shares >= 1.0 - 1e-12 && self.problems.in_scene.len() == before {
            let message = format!("the parts' shares add up to {}; they must stay below 1", Digits(shares));
            self.flag(&format!("{kind}.parts"), message);
        }
        parts
    }

    /// Takes the parts from a kind that would be carved without end, or into too many.
    pub(super) fn nesting_of_parts(&mut self, kinds: &mut [Kind]) {
        for index in 0..kinds.len() {
            let mut all = kinds[index].parts.clone();
            let mut next = 0;
            while next < all.len().min(limits::PARTS + 1) {
                all.extend(kinds[usize::from(all[next].kind)].parts.clone());
                next += 1;
            }
            let name = &self.names.kinds[index];
            let fault = if all.iter().any(|part| usize::from(part.kind) == index) {
                format!("`{name}` has parts of its own kind, which would have parts of their own without end")
            } else if all.len() > limits::PARTS {
                format!("a cell has at most {} parts, with the parts of those", limits::PARTS)
            } else {
                continue;
            };
            self.flag(&format!("kinds.{name}.parts"), fault);
            kinds[index].parts.clear();
        }
    }

    /// Gives both kinds of a pair what one of them writes.
    pub(super) fn internal_adhesion(&mut self, kinds: &mut [Kind]) {
        for index in 0..kinds.len() {
            let written = kinds[index].values_written_of(Group::InternalAdhesion);
            for (other, ours) in Vec::from_iter(written.map(|(parameter, &energy)| (parameter.key as usize, energy))) {
                let theirs =
                    *kinds[other].written.values.entry(Group::InternalAdhesion.key(index as u32)).or_insert(ours);
                if theirs != ours && other > index {
                    let [name, other] = [index, other].map(|kind| &self.names.kinds[kind]);
                    let message =
                        format!("adhesion is symmetric, but `{name}` says {ours} and `{other}` says {theirs}");
                    self.flag(&format!("kinds.{name}.internal_adhesion.{other}"), message);
                }
            }
        }
    }

    pub(super) fn pair_adhesion(&mut self, written: Option<&Quantity>) -> Option<Formula> {
        let formula = self.formula_at("pair_adhesion", &written?.text(), Reading::effective(Scope::Pair, &[]))?;
        if formula.reads_any(&|variable| matches!(variable, Variable::Chance(_))) {
            self.flag("pair_adhesion", "a pair of cells has no random draws: draw a custom value for each cell");
        }
        Some(formula)
    }

    pub(super) fn warn_of_weaving(&mut self, model: &Model) {
        let weaves = |kind: KindIndex| {
            let kind = &model.kinds[usize::from(kind)];
            kind.connected == Connected::Corners && !kind.frozen
        };
        if let Some(first) = (0..model.kinds.len() as KindIndex).find(|&kind| weaves(kind))
            && can_be_several(model, weaves)
        {
            self.warn(
                &format!("kinds.{}.connected", self.names.kind_name(first)),
                "cells that a corner keeps connected weave into checkerboards where they touch each other; \
                 write `connected: Faces`, unless it is to reproduce Artistoo",
            );
        }
    }
}

/// Whether a run may come to have two cells of the chosen kinds.
fn can_be_several(model: &Model, is_chosen: impl Fn(KindIndex) -> bool) -> bool {
    let mut actions = model.timeline.iter().flat_map(|entry| &entry.actions);
    let is_joined = model.kinds.iter().flat_map(successors).any(&is_chosen)
        || actions.any(|action| matches!(action, Action::Relabel { to, .. } if to.iter().any(|to| is_chosen(to.0))));
    // If cells can change into these kinds, any cell may be one.
    let counts =
        |kind: KindIndex| model.with_parts(kind).into_iter().filter(|&part| is_joined || is_chosen(part)).count();
    let placed = |placement: &Placement| match &placement.form {
        Form::Boxes { kinds, corners, .. } => {
            corners.len() * kinds.iter().map(|kind| counts(kind.0)).max().unwrap_or(0)
        }
        Form::Scatter { kind, .. } if placement.count_formula().is_some() => 2 * counts(*kind),
        Form::Scatter { kind, .. } => placement.count() * counts(*kind),
        Form::Listed(listing) => listing.cells.iter().map(|cell| counts(cell.kind)).sum(),
    };
    let later = model.timeline.iter().map(|entry| {
        entry.placements().map(placed).sum::<usize>()
            * if entry.every.is_some() || entry.when.is_some() { 2 } else { 1 }
    });
    let divides = |kind: KindIndex| counts(kind) > 0 && divides(&model.kinds[usize::from(kind)]);
    match model.cells.iter().map(placed).chain(later).sum() {
        0_usize => false,
        1 => (0..model.kinds.len() as KindIndex).any(divides),
        _ => true,
    }
}

fn own_and_others_actions(kind: &Kind) -> impl Iterator<Item = &CellAction> {
    kind.triggers.iter().flat_map(|trigger| trigger.each_action())
}

fn divides(kind: &Kind) -> bool {
    kind.values_of(Group::Division).next().is_some()
        || own_and_others_actions(kind).any(|action| *action == CellAction::Divide)
}

/// The kinds that its cells can turn into, or turn others into.
fn successors(kind: &Kind) -> impl Iterator<Item = KindIndex> {
    let by_trigger = own_and_others_actions(kind).filter_map(|action| match action {
        CellAction::Become(kind) => Some(*kind),
        _ => None,
    });
    let by_fate = kind.values_of(Group::Fates).flat_map(|(pair, _)| pair_of(pair));
    kind.values_of(Group::Transitions).map(|(kind, _)| kind as KindIndex).chain(by_fate).chain(by_trigger)
}
