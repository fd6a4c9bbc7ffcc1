//! SBML files of levels 2 and 3, read into the formulas of their symbols, in the model's own time.

mod element;
mod math;
mod operators;
mod reader;

use morula_base::limits;

use self::element::{Element, File};
use super::xml;
use crate::model::formula::Variable;
use crate::model::formula::tree::Node;
use crate::model::parameter::{Group, Parameter, custom_key};
use crate::model::signal::Signal;
use crate::report;

pub(crate) const TOO_LARGE: &str = "this is defined by itself, or is past the limit of an SBML model's size once its \
                                    functions, reactions and rules are written out";

pub struct Sbml {
    file: String,
    text: String,
    pub(crate) symbols: Vec<Symbol>,
    pub(crate) events: Vec<Event>,
}

/// A compartment, a species, a global parameter, or a stoichiometry that has an id.
pub(crate) struct Symbol {
    pub id: String,
    /// The first byte of its element.
    position: usize,
    /// Its first value, which may read those of others.
    pub start: Option<Node>,
    pub law: Law,
    /// That of a species whose symbol is its concentration.
    pub compartment: Option<usize>,
    pub is_read: bool,
}

/// How a symbol changes between events.
pub(crate) enum Law {
    Fixed,
    /// An assignment rule.
    Value(Node),
    /// A rate rule.
    Rate(Node),
    /// The amount that reactions add in a unit of time.
    Reactions(Node),
}

pub(crate) struct Event {
    pub trigger: Node,
    /// Whether its trigger counts as having held before the start.
    pub has_held: bool,
    pub priority: Option<Node>,
    pub is_persistent: bool,
    pub uses_values_from_trigger: bool,
    /// Each after its symbol's place.
    pub assignments: Vec<(usize, Node)>,
}

impl Sbml {
    /// `file` is what to call it in messages.
    pub fn read(file: &str, text: &str) -> Result<Sbml, String> {
        if text.len() as u64 > limits::SCENE_BYTES {
            return Err(format!("error: {file} is larger than the limit of {} MiB", limits::SCENE_BYTES >> 20));
        }
        if let Some(at) = xml::too_deep(text) {
            return Err(report::at(file, text, at..text.len(), "the elements are nested too deep"));
        }
        let trimmed = text.trim_start();
        let source = File { name: file, text, skipped: text.len() - trimmed.len() };
        let document = roxmltree::Document::parse(trimmed).map_err(|error| {
            let before: usize = trimmed.split_inclusive('\n').take(error.pos().row as usize - 1).map(str::len).sum();
            report::at(
                file,
                text,
                source.skipped + before..text.len(),
                &format!("this is not well-formed XML: {error}"),
            )
        })?;
        let (symbols, events) = reader::read(Element { file: &source, node: document.root_element() })?;
        Ok(Sbml { file: file.into(), text: text.into(), symbols, events })
    }

    /// The ids of the symbols that have a rule, take part in a reaction, or are set by an event.
    pub fn changing_ids(&self) -> impl Iterator<Item = &str> {
        (0..self.symbols.len()).filter(|&index| self.changes(index)).map(|index| self.symbols[index].id.as_str())
    }

    pub fn has_events(&self) -> bool {
        !self.events.is_empty()
    }

    pub(crate) fn changes(&self, index: usize) -> bool {
        let mut assigned = self.events.iter().flat_map(|event| &event.assignments);
        !matches!(self.symbols[index].law, Law::Fixed) || assigned.any(|assignment| assignment.0 == index)
    }

    /// Shows a mistake at a symbol's element.
    pub(crate) fn refusal(&self, index: usize, message: &str) -> String {
        report::at(&self.file, &self.text, self.symbols[index].position..self.text.len(), message)
    }
}

impl Symbol {
    pub fn parameter(&self) -> Parameter {
        Group::Custom.key(custom_key(&self.id))
    }
}

/// Reads the symbol of this id.
pub(crate) fn symbol(id: &str) -> Node {
    Node::Read { name: id.into(), variable: Variable::Signal(Signal::Base(Group::Custom.key(custom_key(id)))) }
}
