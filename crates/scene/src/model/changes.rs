//! What a change of the model means for the state of a run.

use std::collections::{BTreeMap, BTreeSet};

use super::chemistry::{FixedSpec, Process};
use super::parameter::{Group, Parameter};
use super::trigger::Trigger;
use super::uses::section;
use super::{Kind, Model};
use crate::setting::Setting;

/// Kinds, compartments and processes are known by their places in the model.
#[derive(Debug, Default, PartialEq)]
pub struct Changes {
    /// The kinds whose living cells have to follow.
    pub kinds: BTreeMap<usize, KindChanges>,
    /// The variables that were named, or have another first value. They are set to that.
    pub variables: BTreeSet<usize>,
    /// Whether the sweep's tables are out of date: they hold `act_mean`, adhesion and `connected`.
    pub sweep: bool,
    /// The fixed compartments that have another volume.
    pub volumes: Vec<usize>,
    /// The organelles that have another share, each after its kind.
    pub shares: Vec<(usize, usize)>,
    /// The flows and reactions that have come, gone, or have another title or written rate.
    pub processes: BTreeSet<usize>,
}

#[derive(Debug, Default, PartialEq)]
pub struct KindChanges {
    /// Those whose base value was named or has changed, and those that the kind has lost.
    pub parameters: BTreeSet<Parameter>,
    /// Those on which no rule acts any more.
    pub unruled: Vec<Parameter>,
    /// The places in the list of triggers that have another condition, which starts untested.
    pub untested: Vec<usize>,
}

impl Changes {
    pub fn between(old: &Model, new: &Model) -> Changes {
        let mut changes = Changes { sweep: old.act_mean != new.act_mean, ..Changes::default() };
        for (index, (was, is)) in old.kinds.iter().zip(&new.kinds).enumerate() {
            changes.compare_kind(index, was, is);
        }
        changes
            .variables
            .extend((0..new.variables.len()).filter(|&index| old.variables[index] != new.variables[index]));
        changes.compare_tree(&old.chemistry.fixed, &new.chemistry.fixed);
        changes.compare_processes(0, &old.chemistry.processes, &new.chemistry.processes);
        changes
    }

    pub(crate) fn note_value(&mut self, kind: usize, parameter: Parameter, has_changed: bool) {
        self.sweep |= has_changed && parameter.group == Group::Adhesion;
        self.kinds.entry(kind).or_default().parameters.insert(parameter);
    }

    pub(crate) fn compare_kind(&mut self, index: usize, was: &Kind, is: &Kind) {
        for &parameter in was.values.keys().chain(is.values.keys()) {
            if was.values.get(&parameter) != is.values.get(&parameter) {
                self.note_value(index, parameter, true);
            }
        }
        for rule in was.rules.iter().filter(|rule| !is.is_ruled(rule.parameter)) {
            self.kinds.entry(index).or_default().unruled.push(rule.parameter);
        }
        for (place, trigger) in was.triggers.iter().enumerate() {
            let edge = is.triggers.get(place).and_then(Trigger::edge);
            if trigger.edge().is_some_and(|before| edge.is_none_or(|edge| edge.text != before.text)) {
                self.kinds.entry(index).or_default().untested.push(place);
            }
        }
        if was.frozen != is.frozen {
            self.kinds.entry(index).or_default();
        }
        self.sweep |= was.connected != is.connected;
        for (organelle, (was, is)) in was.organelles.iter().zip(&is.organelles).enumerate() {
            if was.share != is.share {
                self.shares.push((index, organelle));
            }
        }
    }

    pub(crate) fn compare_tree(&mut self, was: &[FixedSpec], is: &[FixedSpec]) {
        self.volumes.extend((0..is.len()).filter(|&index| was[index].volume != is[index].volume));
    }

    /// Both lists begin at the place `first`.
    pub(crate) fn compare_processes(&mut self, first: usize, was: &[Process], is: &[Process]) {
        for index in 0..was.len().max(is.len()) {
            let is_same = match (was.get(index), is.get(index)) {
                (Some(was), Some(is)) => was.title == is.title && was.rate.written() == is.rate.written(),
                _ => false,
            };
            if !is_same {
                self.processes.insert(first + index);
            }
        }
    }

    /// What a setting names is set in the living cells even if the kind had that value: they may have drawn another.
    pub(crate) fn note_named(&mut self, setting: &Setting, model: &Model) {
        self.note_path(setting.path(), model);
        if setting.section() == "constants" {
            let named = setting.path().strip_prefix("constants.");
            let constants = model.names.constants.keys().map(String::as_str);
            for path in model.uses.following(constants.filter(|name| named.is_none_or(|named| named == *name))) {
                self.note_path(path, model);
            }
        }
    }

    fn note_path(&mut self, path: &str, model: &Model) {
        let names = &model.names;
        let within_kinds = path.strip_prefix("kinds.");
        if section(path) == "variables" {
            let is_named = |name: &str| path.strip_prefix("variables.").is_none_or(|named| named == name);
            self.variables.extend((0..names.variables.len()).filter(|&index| is_named(&names.variables[index])));
        }
        // Rules that the setting may have changed act at once.
        for (index, (kind, name)) in model.kinds.iter().zip(&names.kinds).enumerate() {
            if !kind.rules.is_empty()
                && (matches!(section(path), "constants" | "variables")
                    || within_kinds.is_some_and(|path| path.starts_with(name)))
            {
                self.kinds.entry(index).or_default();
            }
        }
        let Some((name, rest)) = within_kinds.and_then(|path| path.split_once('.')) else { return };
        let Some(kind) = names.kinds.get_index_of(name) else { return };
        if let Some(parameter) = Parameter::find(rest, names) {
            self.note_value(kind, parameter, false);
            if parameter.group == Group::Adhesion && parameter.key > 0 {
                self.note_value(parameter.key as usize - 1, Group::Adhesion.key(kind as u32 + 1), false);
            }
            if parameter.group == Group::InternalAdhesion {
                self.note_value(parameter.key as usize, Group::InternalAdhesion.key(kind as u32), false);
            }
        } else if let Some(group) = rest.split('.').next().and_then(|name| names.behaviours.find(name)) {
            for (key, _) in model.kinds[kind].values_of(group) {
                let is_within = |path: String| path.strip_prefix(rest).is_some_and(|more| more.starts_with('.'));
                if rest == group.name() || is_within(group.key(key).path(names)) {
                    self.note_value(kind, group.key(key), false);
                }
            }
        }
    }
}
