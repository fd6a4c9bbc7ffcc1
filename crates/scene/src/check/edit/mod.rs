//! A setting during a run: only the section of the text that it touched is read, and only that part of the model is
//! checked and replaced.
//!
//! Each edit here computes first, and writes to the model only once nothing is wrong. One that finds a mistake, or a
//! change that reaches further than it looks, gives up with `None`. The caller then checks the whole scene, which
//! decides, and words the refusal.

mod chemistry;
mod kinds;

use std::marker::PhantomData;

use indexmap::IndexMap;
use serde::de::{DeserializeOwned, DeserializeSeed};

use super::{Checker, Running};
use crate::files::Files;
use crate::memory::{self, Estimate};
use crate::model::changes::Changes;
use crate::model::parameter::Range;
use crate::model::uses::section;
use crate::model::{Kind, Model};
use crate::outline::Node;
use crate::setting::Setting;
use crate::source::{Source, View};
use crate::syntax;

/// `source` has the setting, and `model` is that of the text without it.
pub fn edit(source: &Source, files: &mut Files, model: &mut Model, setting: &Setting) -> Option<Changes> {
    let mut repeated = Vec::new();
    Node::of(setting.value()).ok()?.repeated_keys(setting.value(), &mut repeated);
    if !repeated.is_empty() || source.may_be_too_long() {
        return None;
    }
    let text = Text { root: source.root().ok()?, attributes: source.attributes() };
    let mut trial = files.trial();
    let changes = edit_section(text, &mut trial, model, &setting.keys())
        .or_else(|| edit_all_but_lists(text, &mut trial, model, setting))?;
    files.keep(trial);
    Some(changes)
}

fn edit_section(text: Text, files: &mut Files, model: &mut Model, keys: &[&str]) -> Option<Changes> {
    // Only a wider check keeps track of which numbers use which constants.
    if model.uses.any_in(keys[0]) {
        return None;
    }
    // The checker borrows the names, which are too many to copy.
    let checker = Checker::new(std::mem::take(&mut model.names), files);
    let custom_before = checker.names.custom.len();
    let mut editor = Editor { text, checker, model, changes: Changes::default() };
    let outcome = editor.section(keys);
    let Editor { checker, model, changes, .. } = editor;
    model.names = checker.names;
    if outcome.is_none() {
        model.names.custom.truncate(custom_before);
    }
    outcome.map(|()| changes)
}

/// Checks the scene without its first placements and its timeline, which may be long and are as they were.
fn edit_all_but_lists(text: Text, files: &mut Files, model: &mut Model, setting: &Setting) -> Option<Changes> {
    let is_list = |field: &str| field == "cells" || field == "timeline";
    // The timeline may use a named formula.
    if is_list(setting.section()) || setting.section() == "formulas" {
        return None;
    }
    let behaviours = &model.names.behaviours;
    let fields = text.root.keys().filter(|field| !is_list(field));
    let scene = text.read_fields("Scene", text.root, fields, syntax::SceneReader(behaviours))?;
    let (new, _) = super::check(&scene, behaviours, files, Some(Running { model, keeps_timeline: true })).ok()?;
    let may_change = |path| !is_list(section(path)) && setting.refusal_in_a_run(path).is_none();
    if !model.numbers_changed_by(&new.names).all(|(_, path)| may_change(path)) {
        return None;
    }
    let changes = Changes::between(model, &new);
    *model = new;
    Some(changes)
}

/// Reads parts of a scene's text.
#[derive(Clone, Copy)]
struct Text<'a> {
    root: View<'a>,
    attributes: &'a str,
}

impl Text<'_> {
    fn of(self, view: View) -> String {
        let mut text = String::new();
        view.write(&mut |stretch, _| text.push_str(stretch));
        text
    }

    fn parse<T>(self, text: &str, reader: impl for<'de> DeserializeSeed<'de, Value = T>) -> Option<T> {
        syntax::options().from_str_seed(&format!("{}{text}", self.attributes), reader).ok()
    }

    fn read<T: DeserializeOwned>(self, keys: &[&str]) -> Option<T> {
        self.parse(&self.of(self.root.get(keys)?), PhantomData)
    }

    fn read_or_default<T: DeserializeOwned + Default>(self, keys: &[&str]) -> Option<T> {
        if self.root.get(keys).is_some() { self.read(keys) } else { Some(T::default()) }
    }

    /// Reads a struct as if it had only these fields.
    fn read_fields<'k, T>(
        self,
        name: &str,
        view: View,
        fields: impl IntoIterator<Item = &'k str>,
        reader: impl for<'de> DeserializeSeed<'de, Value = T>,
    ) -> Option<T> {
        let mut text = format!("{name}(");
        for field in fields {
            text.extend([field, ":", &self.of(view.get(&[field])?), ","]);
        }
        self.parse(&(text + ")"), reader)
    }
}

struct Editor<'a> {
    text: Text<'a>,
    /// It has the model's names.
    checker: Checker<'a>,
    model: &'a mut Model,
    changes: Changes,
}

impl Editor<'_> {
    /// Runs a check, and has its result if it found nothing wrong.
    fn checked<T>(&mut self, check: impl FnOnce(&mut Checker, &Model) -> T) -> Option<T> {
        let value = check(&mut self.checker, self.model);
        (self.checker.problems.is_empty() && self.checker.uses.is_empty()).then_some(value)
    }

    fn section(&mut self, keys: &[&str]) -> Option<()> {
        let text = self.text;
        match *keys {
            ["temperature"] if !self.model.kinds.iter().any(Kind::borrows_a_value) => {
                let written = text.read(keys)?;
                self.model.temperature = self.checked(|checker, _| checker.temperature(&written))?;
            }
            ["act_mean"] => {
                let mean = text.read(keys)?;
                self.changes.sweep = std::mem::replace(&mut self.model.act_mean, mean) != mean;
            }
            ["stop"] => {
                let written: Option<String> = text.read(keys)?;
                self.model.stop = self.checked(|checker, _| checker.stop(written.as_deref()))?;
            }
            ["seed"] => {
                let written: Option<syntax::Seed> = text.read(keys)?;
                self.model.seed = self.checked(|checker, _| checker.seed(written.as_ref()))?;
            }
            ["sweep"] => self.model.serial = text.read::<syntax::Sweep>(keys)? == syntax::Sweep::Serial,
            ["steps"] => self.steps()?,
            ["outputs", ..] => {
                let written: Option<syntax::Outputs> = text.read(&["outputs"])?;
                self.model.outputs = self.checked(|checker, model| {
                    checker.outputs(written.as_ref(), &model.space, model.steps, !model.measures.is_empty())
                })?;
            }
            ["fate_mode" | "fate_tolerance"] => self.fate_mode()?,
            ["constants", name] => self.constants(IndexMap::from([(name.into(), text.read(keys)?)]))?,
            ["constants"] => {
                let written: IndexMap<String, f64> = text.read(keys)?;
                if !self.checker.names.constants.keys().all(|name| written.contains_key(name)) {
                    return None;
                }
                self.constants(written)?;
            }
            ["variables", name] => {
                let index = self.checker.names.variables.get_index_of(name)?;
                self.model.variables[index] = Range::ANY.check(name, text.read(keys)?).ok()?;
                self.changes.variables.insert(index);
            }
            ["kinds", name, ..] => self.kind(self.checker.names.kinds.get_index_of(name)?, keys)?,
            ["fields", name, ..] => {
                let index = self.checker.names.fields.get_index_of(name)?;
                let written = text.read(&keys[..2])?;
                let new = self.checked(|checker, model| checker.field(name, &written, &model.space))?;
                let old = &mut self.model.fields[index];
                if new.is_signed != old.is_signed || new.initial_formula != old.initial_formula {
                    return None;
                }
                *old = new;
            }
            ["chemistry", "tree", ..] => self.tree()?,
            ["chemistry", "flows" | "reactions"] => self.processes()?,
            ["chemistry", "flows" | "reactions", _, ..] => self.process(&keys[..3])?,
            ["timeline", _, ..] => self.appointment(&keys[..2])?,
            _ => return None,
        }
        Some(())
    }

    fn fits_in_memory(&mut self) -> bool {
        std::mem::swap(&mut self.model.names, &mut self.checker.names);
        let estimate = Estimate::of(self.model);
        std::mem::swap(&mut self.model.names, &mut self.checker.names);
        estimate.state(estimate.cells) <= memory::available()
    }

    fn steps(&mut self) -> Option<()> {
        let written = self.text.read(&["steps"])?;
        let steps = self.checked(|checker, _| checker.step("steps", &written, 0))?;
        // A longer run may reach larger placements.
        let before = std::mem::replace(&mut self.model.steps, steps);
        if !self.fits_in_memory() {
            self.model.steps = before;
            return None;
        }
        if self.text.root.get(&["outputs"]).is_none_or(|outputs| outputs.bracket().is_none()) {
            self.model.outputs = self.checker.outputs(None, &self.model.space, steps, !self.model.measures.is_empty());
        }
        Some(())
    }

    fn fate_mode(&mut self) -> Option<()> {
        let written = self.text.read_or_default(&["fate_mode"])?;
        let tolerance: Option<syntax::Number> = self.text.read_or_default(&["fate_tolerance"])?;
        self.model.fate_mode = self.checked(|checker, model| {
            let mode = checker.fate_mode(&written, tolerance.as_ref());
            for (index, kind) in model.kinds.iter().enumerate() {
                checker.fates(index, kind, mode);
            }
            mode
        })?;
        Some(())
    }

    /// Bare numbers, which only formulas of the run use.
    fn constants(&mut self, mut constants: IndexMap<String, f64>) -> Option<()> {
        for (name, value) in &mut constants {
            if self.model.uses.of(name).next().is_some() || self.checker.names.dimensions.contains_key(name) {
                return None;
            }
            *value = self.checked(|checker, _| checker.constant(name, *value))?;
        }
        for (name, value) in constants {
            if self.checker.names.constants.insert(name.clone(), value).is_some_and(|before| before != value) {
                self.model.for_each_formula(|formula| formula.set_constant(&name, value));
            }
        }
        Some(())
    }

    fn appointment(&mut self, keys: &[&str]) -> Option<()> {
        let index: usize = keys[1].parse().ok()?;
        // A `Set` can hold any value, so only here can one nest too deep for its place.
        Node::of(&format!("[[{}]]", self.text.of(self.text.root.get(keys)?))).ok()?;
        let written = self.text.read(keys)?;
        let entry = self.checked(|checker, model| checker.appointment(&keys.join("."), &written, &model.space))?;
        // Placements bring parameters to kinds, and need memory.
        if entry.placements().chain(self.model.timeline.get(index)?.placements()).next().is_some() {
            return None;
        }
        self.model.timeline.replace(index, entry);
        Some(())
    }
}
