//! All that a scene can say, as data, with a line of help for each word: for editors and for the manual.
//!
//! A word in capitals, as in `cells.KIND`, is a placeholder for the names that a scene declares with [`Names::New`].
//! `PARAMETER` stands for any parameter's path.

mod forms;
mod formulas;
mod kind;
#[cfg(test)]
mod tests;

use indexmap::IndexMap;
use serde::Serialize;

pub use self::formulas::{Function, Signal};
use crate::model::behaviour::Dimension;
use crate::model::formula::Scope;
use crate::model::group::Behaviours;
use crate::model::units::Unit;

#[derive(Debug, Serialize)]
pub struct Vocabulary {
    /// By name. A scene is the form `Scene`.
    pub forms: IndexMap<&'static str, Form>,
    pub signals: Vec<Signal>,
    pub functions: Vec<Function>,
    pub units: Vec<&'static str>,
}

impl Vocabulary {
    /// That of scenes whose kinds can have these behaviours.
    pub fn new(behaviours: &Behaviours) -> Vocabulary {
        let mut forms = forms::all();
        kind::add_behaviours(&mut forms, behaviours);
        Vocabulary {
            forms,
            signals: formulas::signals(behaviours),
            functions: formulas::functions(),
            units: Unit::all_names().filter(|name| name.is_ascii()).collect(),
        }
    }

    /// The fields that take a variant, such as `Weights` or `Box(...)`, or a list of variants.
    pub fn choice_fields(&self) -> Vec<&'static str> {
        self.fields().filter(|field| self.takes_variants(&field.shape)).map(|field| field.name).collect()
    }

    fn fields(&self) -> impl Iterator<Item = &Entry> {
        self.forms.values().filter(|form| !form.is_choice).flat_map(|form| &form.entries)
    }

    fn takes_variants(&self, shape: &Shape) -> bool {
        match shape {
            Shape::Form(name) => self.forms[name].is_choice,
            Shape::List(item) => self.takes_variants(item),
            _ => false,
        }
    }
}

/// Fields in round brackets, or a choice of variants.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Form {
    pub is_choice: bool,
    pub entries: Vec<Entry>,
}

/// A field or a variant.
#[derive(Debug, Serialize)]
pub struct Entry {
    pub name: &'static str,
    pub help: &'static str,
    /// The field's value, or what stands in the variant's brackets.
    pub shape: Shape,
    pub required: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dimension: Option<String>,
}

impl Entry {
    fn new(name: &'static str, help: &'static str, shape: Shape) -> Entry {
        Entry { name, help: help.trim_ascii(), shape, required: false, default: None, range: None, dimension: None }
    }

    fn required(self) -> Entry {
        Entry { required: true, ..self }
    }

    fn default(self, default: impl ToString) -> Entry {
        Entry { default: Some(default.to_string()), ..self }
    }

    fn of(self, dimension: Dimension) -> Entry {
        Entry { dimension: spelt(dimension), ..self }
    }
}

/// Nothing for a number that takes no units, or any.
fn spelt(dimension: Dimension) -> Option<String> {
    (dimension != Dimension::NONE && dimension != Dimension::ANY).then(|| dimension.to_string())
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase", tag = "is", content = "of")]
pub enum Shape {
    /// That of a variant without brackets.
    Nothing,
    Flag,
    Text,
    /// A number, or a formula of constants and units.
    Number,
    /// One number for all axes, or a list of them.
    PerAxis,
    /// Whatever a path into the scene takes.
    Any,
    Formula(Scope),
    Name(Names),
    List(Box<Shape>),
    Map(Names, Box<Shape>),
    /// One of the vocabulary's forms.
    Form(&'static str),
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Names {
    /// Any name, which this placeholder then stands for.
    New(&'static str),
    Known(&'static [&'static str]),
}

fn list(item: Shape) -> Shape {
    Shape::List(Box::new(item))
}

fn map(keys: Names, value: Shape) -> Shape {
    Shape::Map(keys, Box::new(value))
}
