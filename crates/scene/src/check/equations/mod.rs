//! The scene's `variables`, and the `equations`, `noise` and `sbml` of the scene and of its kinds.

mod assembly;
mod sbml;

use std::collections::BTreeSet;

use morula_base::limits;

use self::assembly::Assembly;
use super::{Checker, Reading};
use crate::model::Kind;
use crate::model::behaviour::Dimension;
use crate::model::equations::Equations;
use crate::model::formula::Scope;
use crate::model::names::{Names, unknown};
use crate::model::parameter::{Parameter, Range};
use crate::model::signal::Signal;
use crate::model::trigger::{Assignment, Target};
use crate::syntax::{self, Formulas};

/// An entry of `equations` or `noise`, whose formula has yet to be read.
struct Entry {
    target: Target,
    path: String,
    text: String,
}

fn find_variable(name: &str, names: &Names) -> Result<Target, String> {
    let found = names.variables.get_index_of(name).map(Target::Variable);
    found.ok_or_else(|| format!("{} (`variables` declares them)", unknown("variable", name, &names.variables)))
}

fn find_parameter(name: &str, names: &Names) -> Result<Target, String> {
    if names.variables.contains(name) {
        return Err(format!("`{name}` is one of the scene's `variables`, so its equation stands beside them"));
    }
    if names.custom.contains(name) {
        return Err(format!("write the whole path here: `custom.{name}`"));
    }
    Parameter::parse_changeable(name, names).map(Target::Parameter)
}

impl Checker<'_> {
    pub(super) fn declare_variables(&mut self, scene: &syntax::Scene) {
        self.names.variables = scene.variables.keys().cloned().collect();
    }

    /// Their first values.
    pub(super) fn variables(&mut self, scene: &syntax::Scene) -> Vec<f64> {
        let mut values = Vec::new();
        for (name, written) in &scene.variables {
            let path = format!("variables.{name}");
            self.name(&path, name);
            if Signal::find_reserved(name, &self.names).is_some() {
                self.flag(&path, format!("`{name}` is a signal, so it cannot name a variable"));
            }
            if scene.constants.contains_key(name) {
                self.flag(&path, format!("`{name}` is a constant, so it cannot name a variable"));
            }
            values.push(self.quantity(&path, written, Dimension::ANY, Range::ANY));
        }
        values
    }

    pub(super) fn equations_of_scene(&mut self, scene: &syntax::Scene) -> Equations {
        let rates = self.entries("equations", &scene.equations, find_variable);
        let noise = self.entries("noise", &scene.noise, find_variable);
        let reading = Reading::rate_of_change(Scope::Scene, &[]);
        Equations::new(self.rates(rates, reading), self.noise(noise, reading), None)
    }

    pub(super) fn equations_of_kind(&mut self, path: &str, written: &syntax::Kind) -> Equations {
        let rates = self.entries(&format!("{path}.equations"), &written.equations, find_parameter);
        let noise = self.entries(&format!("{path}.noise"), &written.noise, find_parameter);
        let parameters =
            |entries: &[Entry]| BTreeSet::from_iter(entries.iter().filter_map(|one| one.target.parameter()));
        let sbml = written.sbml.as_ref().and_then(|written| self.sbml(path, written));
        let assembly =
            sbml.as_ref().map(|(sbml, pace)| Assembly::new(sbml, *pace, parameters(&rates), parameters(&noise)));
        let mut own = &parameters(&rates) | &parameters(&noise);
        own.extend(assembly.iter().flat_map(Assembly::changed));
        let own = Vec::from_iter(own);
        let reading = Reading::rate_of_change(Scope::Cell, &own);
        let rates = self.rates(rates, reading);
        let noise = self.noise(noise, reading);
        match assembly {
            Some(assembly) => self.with_sbml(path, assembly, rates, noise),
            None => Equations::new(rates, noise, None),
        }
    }

    /// Refuses an equation for a value that starts at infinity, which stands for "no limit".
    pub(super) fn equations_without_base(&mut self, kind: &Kind, drawn: &BTreeSet<Parameter>) {
        for (parameter, path) in kind.equations.parameters() {
            if kind.values[&parameter].is_infinite() && !drawn.contains(&parameter) {
                let name = parameter.path(&self.names);
                self.flag(path, format!("`{name}` needs a value to start from: write one in the kind, or draw one"));
            }
        }
    }

    fn entries(
        &mut self,
        path: &str,
        written: &Formulas,
        find: fn(&str, &Names) -> Result<Target, String>,
    ) -> Vec<Entry> {
        self.at_most(path, written.len(), limits::EQUATIONS);
        let mut entries: Vec<Entry> = Vec::new();
        for (name, formula) in written.iter().take(limits::EQUATIONS) {
            let path = format!("{path}.{name}");
            let Some(target) = self.look_up(&path, |names| find(name, names)) else { continue };
            if entries.iter().any(|earlier| earlier.target == target) {
                self.flag(&path, format!("`{name}` stands here twice, in two spellings"));
            }
            entries.push(Entry { target, path, text: formula.text() });
        }
        entries
    }

    fn rates(&mut self, entries: Vec<Entry>, reading: Reading) -> Vec<Assignment> {
        let rate = |Entry { target, path, text }| {
            let dimension = target.parameter().map_or(Dimension::ANY, Parameter::dimension).per(Dimension::TIME);
            Some(Assignment { target, value: self.formula_at(&path, &text, reading.of(dimension))?, path })
        };
        entries.into_iter().filter_map(rate).collect()
    }

    fn noise(&mut self, entries: Vec<Entry>, reading: Reading) -> Vec<Assignment> {
        let kick = |Entry { target, path, text }| {
            let size = self.formula_at(&path, &text, reading.of(Dimension::NONE))?;
            if let Some(size) = size.fixed_value() {
                self.ok(&path, Range::NOT_NEGATIVE.check("noise", size));
            }
            Some(Assignment { target, value: size.times_normal_draw(&path), path })
        };
        entries.into_iter().filter_map(kick).collect()
    }
}
