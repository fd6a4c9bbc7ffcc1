//! Trees as the scene's numbers and formulas, and the names that these use.

use std::collections::{HashMap, HashSet};

use morula_base::limits;
use morula_scene::model::parameter::Group;
use morula_scene::syntax::{Number, Quantity, Rule};

use super::Converter;
use crate::expression::{Expr, Place};

/// Words that mean something else in a formula, a column or a colouring.
const TAKEN: &str = "time cells age generation volume perimeter free_surface neighbours length width pieces id clone \
                     cluster speed pressure links tension temperature x y z pi half and or not step cell kind parent \
                     label track parent_track activity";

/// Morpheus has scopes, and a scene one list of names.
#[derive(Default)]
pub struct Namer {
    used: HashSet<String>,
    stored: HashMap<(Place, String), String>,
    /// By Morpheus's name and the formula.
    defined: HashMap<(String, String), String>,
    /// The fields that stand for formulas.
    pub fields: Vec<(Expr, String)>,
    /// The last number that a name was given.
    repeats: HashMap<String, usize>,
}

impl Namer {
    /// A plain word that is like the wanted one, and not in use.
    pub fn fresh(&mut self, wanted: &str) -> String {
        let mut stem = wanted.replace(|c: char| !c.is_alphanumeric(), "_");
        if !stem.starts_with(char::is_alphabetic) {
            stem.insert(0, '_');
        }
        stem.truncate(stem.floor_char_boundary(limits::NAME_BYTES - 10));
        if TAKEN.split(' ').any(|word| word == stem) {
            stem += "_";
        }
        let number = self.repeats.entry(stem.clone()).or_insert(1);
        let mut name = stem.clone();
        while !self.used.insert(name.clone()) {
            *number += 1;
            name = format!("{stem}_{number}");
        }
        name
    }

    /// Frees the names of all stored values but these, which named formulas can then have.
    pub fn keep_stored(&mut self, names: &HashSet<String>) {
        self.stored.retain(|_, name| names.contains(name) || !self.used.remove(name));
    }

    /// The properties of all cell types share their names, so that a value outlasts a change of type.
    pub fn stored(&mut self, place: Place, symbol: &str) -> String {
        let key = (place, symbol.to_string());
        let name = self.stored.get(&key).cloned().unwrap_or_else(|| self.fresh(symbol));
        self.stored.insert(key, name.clone());
        name
    }
}

impl Converter<'_> {
    /// The constants and named formulas that it uses are added to the scene.
    pub(super) fn text(&mut self, tree: &Expr) -> String {
        tree.print(&mut |name, inner| self.define(name, inner))
    }

    fn define(&mut self, symbol: &str, value: &Expr) -> String {
        let key = (symbol.to_string(), self.text(value));
        if let Some(name) = self.namer.defined.get(&key) {
            return name.clone();
        }
        let name = self.namer.fresh(symbol);
        if value.fixed().is_some() {
            let number = self.number(value);
            self.draft.scene.constants.insert(name.clone(), number);
        } else {
            self.draft.scene.formulas.insert(name.clone(), Quantity::Formula(key.1.clone()));
        }
        self.namer.defined.insert(key, name.clone());
        name
    }

    /// For a fixed value.
    pub(super) fn number(&mut self, tree: &Expr) -> Number {
        if let Expr::Number(value) = tree { (*value).into() } else { Number::Formula(self.text(tree)) }
    }

    pub(super) fn quantity(&mut self, tree: &Expr) -> Quantity {
        if let Expr::Number(value) = tree { (*value).into() } else { Quantity::Formula(self.text(tree)) }
    }

    /// The number to write for a kind's parameter. One that varies gets a rule, which leaves its base without effect.
    pub(super) fn parameter(&mut self, kind: usize, path: String, value: &Expr) -> Number {
        if value.fixed().is_some() {
            return self.number(value);
        }
        let value = self.quantity(value);
        self.kind(kind).rules.push(Rule::Formula { parameter: path, value });
        Number::default()
    }

    pub(super) fn set(&mut self, kind: usize, group: Group, key: &str, value: &Expr) {
        let number = self.parameter(kind, format!("{}.{key}", group.name()), value);
        self.kind(kind).behaviours.entry(group).or_default().insert(key.into(), number);
    }

    /// Adds a custom value that Morpheus keeps out of sight, and returns its name.
    pub(super) fn hidden_value(&mut self, kind: usize, wanted: &str) -> String {
        let name = self.namer.fresh(wanted);
        self.kind(kind).set(Group::Custom, &name, 0.0);
        name
    }
}
