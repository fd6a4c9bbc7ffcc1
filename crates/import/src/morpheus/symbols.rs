//! What Morpheus's symbols stand for, and the places from which they are read.

use std::rc::Rc;

use indexmap::IndexMap;
use morula_base::space::AXIS_NAMES;

use super::Converter;
use crate::expression::{Expr, Place};
use crate::xml::Element;

pub type Table<'a> = IndexMap<String, Symbol<'a>>;

/// One of Morpheus's scopes.
#[derive(Clone, Copy, PartialEq)]
pub enum Owner {
    Global,
    /// A cell type, by its id.
    Type(usize),
}

#[derive(Clone)]
pub enum Symbol<'a> {
    Known(Expr),
    Time,
    /// Of the site, or of the cell's centre.
    Position(usize),
    Centre(usize),
    Surface,
    Constant(Written<'a>),
    /// A variable, a property or a field, with its name in the scene and its first value.
    Stored {
        place: Place,
        name: String,
        first: Written<'a>,
    },
    /// What an `Equation` or an `Intermediate` says.
    Defined(Written<'a>),
    Function(Element<'a>),
    Reported(Report<'a>),
    Unsupported(&'static str),
}

/// Where an expression stands: in an attribute or, if the key is capitalised, in a child.
#[derive(Clone, Copy)]
pub struct Written<'a> {
    pub element: Element<'a>,
    pub key: &'static str,
    /// Which component is meant, if it is a vector.
    pub axis: Option<usize>,
}

/// One output of a reporter.
#[derive(Clone, Copy)]
pub struct Report<'a> {
    pub reporter: Element<'a>,
    pub output: Element<'a>,
    /// The scope that the reporter stands in.
    pub home: Owner,
    pub axis: Option<usize>,
}

/// What an equation or a rule changes, by its name in the scene.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Target {
    Custom { kind: usize, name: String },
    Variable(String),
    Field(String),
}

impl Target {
    pub fn place(&self) -> Place {
        match self {
            Target::Custom { .. } => Place::Cell,
            Target::Variable(_) => Place::Scene,
            Target::Field(_) => Place::Site,
        }
    }

    pub fn name(&self) -> &str {
        let (Target::Custom { name, .. } | Target::Variable(name) | Target::Field(name)) = self;
        name
    }

    pub fn path(&self) -> String {
        if self.place() == Place::Cell { format!("custom.{}", self.name()) } else { self.name().into() }
    }

    pub fn value(&self) -> Expr {
        Expr::Signal(self.place(), self.name().into())
    }
}

/// The place from which an expression is read.
#[derive(Clone)]
pub struct View<'a> {
    pub owner: Owner,
    pub place: Place,
    /// Whether variables stand for their first values.
    pub at_start: bool,
    /// Those of a `System` or an `Event`.
    pub locals: Rc<Table<'a>>,
    /// Those of the `Function` that is being read.
    pub arguments: IndexMap<String, Expr>,
    /// Which component a vector's name stands for.
    pub axis: Option<usize>,
    /// How many definitions have led here.
    pub depth: usize,
}

impl<'a> View<'a> {
    pub fn new(owner: Owner, place: Place) -> View<'a> {
        View { owner, place, at_start: false, locals: Rc::default(), arguments: IndexMap::new(), axis: None, depth: 0 }
    }

    pub fn of_cell(kind: usize) -> View<'a> {
        View::new(Owner::Type(kind), Place::Cell)
    }

    pub fn at_start(self) -> View<'a> {
        View { at_start: true, ..self }
    }

    pub fn at(&self, place: Place) -> View<'a> {
        View { place, ..self.clone() }
    }

    /// For a definition that stands directly in another scope.
    pub fn of(&self, owner: Owner) -> View<'a> {
        View { at_start: self.at_start, depth: self.depth, ..View::new(owner, self.place) }
    }

    pub fn knowing(mut self, name: &str, value: Expr) -> View<'a> {
        Rc::make_mut(&mut self.locals).insert(name.into(), Symbol::Known(value));
        self
    }
}

/// A scalar's name, or those of a vector's components, each with its axis.
pub fn components(name: &str, is_vector: bool) -> Vec<(String, Option<usize>)> {
    if !is_vector {
        return vec![(name.into(), None)];
    }
    (0..3).map(|axis| (format!("{name}.{}", AXIS_NAMES[axis]), Some(axis))).collect()
}

impl<'a> Converter<'a> {
    pub(super) fn table(&self, owner: Owner) -> &Table<'a> {
        match owner {
            Owner::Global => &self.globals,
            Owner::Type(index) => &self.types[index].symbols,
        }
    }

    pub(super) fn table_mut(&mut self, owner: Owner) -> &mut Table<'a> {
        match owner {
            Owner::Global => &mut self.globals,
            Owner::Type(index) => &mut self.types[index].symbols,
        }
    }

    /// The ids of the cell types that have a symbol of their own by this name.
    pub(super) fn types_with(&self, name: &str) -> Vec<usize> {
        (0..self.types.len()).filter(|&index| self.types[index].symbols.contains_key(name)).collect()
    }

    /// The stored value that a symbol names in a scope.
    pub(super) fn stored(&self, symbol: &str, owner: Owner) -> Option<Target> {
        let found = self.table(owner).get(symbol).or_else(|| self.globals.get(symbol))?;
        let Symbol::Stored { place, name, .. } = found else { return None };
        let name = name.clone();
        match (place, owner) {
            (Place::Cell, Owner::Type(kind)) => Some(Target::Custom { kind, name }),
            (Place::Site, _) => Some(Target::Field(name)),
            _ => Some(Target::Variable(name)),
        }
    }
}
