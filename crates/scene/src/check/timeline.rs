//! The timeline. A `Set` is checked later, by trying it on the finished scene.

use morula_base::space::Space;

use super::chemistry::AMOUNT;
use super::{Checker, Reading};
use crate::model::behaviour::Dimension;
use crate::model::formula::Scope;
use crate::model::names::{Names, unknown};
use crate::model::timeline::{Assigned, Choice, NewValue};
use crate::model::{Action, Appointment, Model, Timeline};
use crate::setting::{Setting, Wording};
use crate::syntax;

impl Checker<'_> {
    pub(super) fn timeline(&mut self, written: &[syntax::Appointment], space: &Space) -> Vec<Appointment> {
        self.files.forget_uses("timeline");
        written
            .iter()
            .enumerate()
            .map(|(index, entry)| self.appointment(&format!("timeline.{index}"), entry, space))
            .collect()
    }

    /// The running model's timeline. Of the names that it uses, only constants can have changed.
    pub(super) fn kept_timeline(&mut self, running: &Model) -> Timeline {
        let has_all = running.names.constants.keys().all(|name| self.names.constants.contains_key(name));
        let are_alike = has_all && running.names.dimensions == self.names.dimensions;
        if !are_alike && !running.timeline.reads_only(&self.names) {
            self.flag("constants", "the timeline uses a constant that is gone");
        }
        self.uses.keep(&running.uses, "timeline");
        running.timeline.clone()
    }

    pub(super) fn appointment(&mut self, path: &str, written: &syntax::Appointment, space: &Space) -> Appointment {
        if written.at.is_some() == written.when.is_some() {
            self.flag(path, "an entry of the timeline needs either `at`, a step, or `when`, a condition");
        }
        let at = written.at.as_ref().map_or(0, |at| self.step(&format!("{path}.at"), at, 0));
        if let Some(when) = &written.when {
            self.formula_at(&format!("{path}.when"), when, Reading::effective(Scope::Scene, &[]));
        }
        let every = written.every.as_ref().map(|every| self.step(&format!("{path}.every"), every, 1));
        let until =
            written.until.as_ref().map_or(u32::MAX, |until| self.step(&format!("{path}.until"), until, at.into()));
        if written.until.is_some() && every.is_none() && written.when.is_none() {
            self.flag(&format!("{path}.until"), "`until` ends a repetition, so it needs `every`");
        }
        let actions = written.actions.iter().enumerate();
        let actions =
            actions.filter_map(|(index, action)| self.action(&format!("{path}.actions.{index}"), action, space));
        Appointment { at, when: written.when.clone(), every, until, actions: actions.collect() }
    }

    fn selection(&mut self, path: &str, kind: Option<&String>, when: Option<&String>) -> Choice {
        let when = when.and_then(|text| self.formula(&format!("{path}.when"), text)).map(|formula| formula.text);
        Choice { kind: self.optional_kind(path, kind).flatten(), when }
    }

    fn action(&mut self, path: &str, written: &syntax::Action, space: &Space) -> Option<Action> {
        Some(match written {
            syntax::Action::Set { path: target, value } => {
                let setting = Setting::new(target, value.get_ron(), Wording::Action);
                if matches!(setting.section(), "timeline" | "outputs" | "measures") {
                    self.flag(
                        &format!("{path}.path"),
                        "the timeline cannot change itself or the outputs, measures included",
                    );
                }
                Action::Set(setting)
            }
            syntax::Action::Relabel { kind, to, when } => Action::Relabel {
                chosen: self.selection(path, kind.as_ref(), when.as_ref()),
                to: self.weighted_kinds(&format!("{path}.to"), to),
            },
            syntax::Action::Remove { kind, when } => {
                Action::Remove { chosen: self.selection(path, kind.as_ref(), when.as_ref()) }
            }
            syntax::Action::Place { cells } => {
                Action::Place { cells: self.placements(&format!("{path}.cells"), cells, space) }
            }
            syntax::Action::Dose { into, species, amount } => {
                self.look_up(&format!("{path}.into"), |names| names.compartment(into));
                let amount = self.quantity(&format!("{path}.amount"), amount, Dimension::ANY, AMOUNT);
                let species = self.ok(&format!("{path}.species"), self.names.one_species(species))?;
                Action::Dose { into: into.clone(), species, amount }
            }
            syntax::Action::Assign(values) => {
                let values =
                    values.iter().filter_map(|(name, value)| self.new_value(&format!("{path}.0"), name, value));
                Action::Assign(values.collect())
            }
        })
    }

    fn new_value(&mut self, path: &str, name: &str, value: &syntax::Quantity) -> Option<NewValue> {
        let path = format!("{path}.{name}");
        let find = |names: &Names| {
            let variable = names.variables.get_index_of(name).map(Assigned::Variable);
            let found = variable.or_else(|| names.fields.get_index_of(name).map(Assigned::Field));
            found.ok_or_else(|| unknown("variable or field", name, names.variables.iter().chain(&names.fields)))
        };
        let target = self.look_up(&path, find)?;
        let formula = self.formula_at(&path, &value.text(), Reading::effective(target.scope(), &[]))?;
        Some(NewValue { target, text: formula.text, path })
    }
}
