//! MorpheusML.
//!
//! Its symbols are declared first. Each element then becomes trees of [`Expr`], in which `resolve` has put the scene's
//! signals for the symbols, and `writing` makes the scene's numbers and formulas of those.

mod cells;
mod clock;
mod contact;
mod declarations;
mod definitions;
mod domain;
mod fields;
mod lattice;
mod lifecycle;
mod motion;
mod neighbourhoods;
mod plots;
mod reporters;
mod resolve;
mod shape;
mod symbols;
mod systems;
mod updates;
mod walls;
mod writing;

use std::collections::HashSet;

use indexmap::IndexMap;
use morula_scene::model::names::unknown;
use morula_scene::syntax::Kind;

use self::clock::Clock;
use self::lattice::Lattice;
use self::symbols::{Owner, Table, Target};
use self::walls::Wall;
use self::writing::Namer;
use crate::draft::Draft;
use crate::expression::Expr;
use crate::notes::Note;
use crate::source::Source;
use crate::xml::{Element, Xml};

enum Trouble {
    /// The model is at fault, as this report says.
    Refusal(String),
    /// A scene cannot say it.
    Unsupported { place: String, why: String },
}

impl From<String> for Trouble {
    fn from(report: String) -> Trouble {
        Trouble::Refusal(report)
    }
}

type Outcome<T = ()> = Result<T, Trouble>;

fn unsupported<T>(element: Element, why: impl Into<String>) -> Outcome<T> {
    Err(Trouble::Unsupported { place: element.place(), why: why.into() })
}

fn refuse<T>(element: Element, message: &str) -> Outcome<T> {
    Err(element.refusal(message).into())
}

struct CellType<'a> {
    name: &'a str,
    /// `None` for the medium that Morpheus adds to a model without one.
    element: Option<Element<'a>>,
    /// Its name in the scene; `None` for a medium.
    kind: Option<String>,
    symbols: Table<'a>,
}

struct Converter<'a> {
    source: &'a Source,
    root: Element<'a>,
    draft: &'a mut Draft,
    globals: Table<'a>,
    /// In the order of their ids.
    types: Vec<CellType<'a>>,
    lattice: Lattice,
    clock: Clock,
    walls: Vec<Wall<'a>>,
    namer: Namer,
    /// The rates of change, per step, that have been found so far.
    rates: IndexMap<Target, Expr>,
    /// How many terms the expression that is being resolved has come to.
    terms: usize,
    noted: HashSet<(String, String)>,
}

pub fn convert<'a>(xml: &'a Xml<'a>, draft: &'a mut Draft) -> Result<(), String> {
    let mut converter = Converter {
        source: xml.source,
        root: xml.root(),
        draft,
        globals: Table::new(),
        types: Vec::new(),
        lattice: Lattice::default(),
        clock: Clock::default(),
        walls: Vec::new(),
        namer: Namer::default(),
        rates: IndexMap::new(),
        terms: 0,
        noted: HashSet::new(),
    };
    converter.model().map_err(|trouble| match trouble {
        Trouble::Refusal(report) => report,
        Trouble::Unsupported { place, why } => format!("{place}: the model cannot be imported: {why}"),
    })?;
    xml.note_unread(converter.draft);
    Ok(())
}

impl<'a> Converter<'a> {
    fn model(&mut self) -> Outcome {
        self.dismiss_remarks();
        self.declare_all()?;
        self.read_lattice()?;
        self.read_clock()?;
        self.find_walls()?;
        let updates = self.define_all()?;
        self.store_all()?;
        self.updates(updates)?;
        for owner in self.owners() {
            self.systems(owner)?;
        }
        self.sampler()?;
        self.contacts()?;
        for kind in self.kinds() {
            self.shape(kind)?;
            self.motion(kind)?;
            self.lifecycle(kind)?;
        }
        self.stop_condition()?;
        let cells = self.populations()?;
        self.plots(cells)?;
        self.write_rates();
        self.fields()?;
        self.place_walls();
        Ok(())
    }

    fn dismiss_remarks(&self) {
        for element in self.root.descendants() {
            if ["Description", "Annotation", "Disabled"].contains(&element.tag()) {
                element.dismiss();
            }
            element.attribute("name");
            element.attribute("tags");
        }
    }

    /// Converts an element, or else lists it as left out.
    fn attempt<T>(&mut self, element: Element, convert: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<Option<T>> {
        match convert(self) {
            Ok(converted) => Ok(Some(converted)),
            Err(Trouble::Unsupported { why, .. }) => {
                element.leave_out(self.draft, &why);
                Ok(None)
            }
            Err(refusal) => Err(refusal),
        }
    }

    /// Attempts each of a cell type's or `Global`'s children with this tag.
    fn each(&mut self, owner: Owner, tag: &str, mut convert: impl FnMut(&mut Self, Element<'a>) -> Outcome) -> Outcome {
        for element in self.children(owner, tag) {
            self.attempt(element, |this| convert(this, element))?;
        }
        Ok(())
    }

    fn children(&self, owner: Owner, tag: &str) -> Vec<Element<'a>> {
        self.element_of(owner).map_or(Vec::new(), |scope| scope.all(tag))
    }

    fn element_of(&self, owner: Owner) -> Option<Element<'a>> {
        match owner {
            Owner::Global => self.root.child("Global").filter(|_| !self.is_automaton()),
            Owner::Type(index) => self.types[index].element,
        }
    }

    fn differs(&mut self, element: Element, how: &str) {
        if self.noted.insert((element.place(), how.into())) {
            self.draft.note(Note::Differs, element.place(), how);
        }
    }

    fn owners(&self) -> Vec<Owner> {
        [Owner::Global].into_iter().chain((0..self.types.len()).map(Owner::Type)).collect()
    }

    /// The ids of the cell types that are no medium.
    fn kinds(&self) -> Vec<usize> {
        (0..self.types.len()).filter(|&index| self.types[index].kind.is_some()).collect()
    }

    /// The id of the type that fills the lattice.
    fn medium(&self) -> usize {
        self.types.iter().position(|cell_type| cell_type.kind.is_none()).expect("a medium is added if there is none")
    }

    fn kind_name(&self, index: usize) -> &str {
        self.types[index].kind.as_deref().unwrap_or("medium")
    }

    fn kind(&mut self, index: usize) -> &mut Kind {
        let name = self.types[index].kind.as_deref().expect("the type is no medium");
        &mut self.draft.scene.kinds[name]
    }

    /// The id of the cell type that an attribute names.
    fn cell_type(&self, element: Element, attribute: &str) -> Outcome<usize> {
        let name = element.named(attribute)?;
        let names = self.types.iter().map(|cell_type| cell_type.name);
        let index = names.clone().position(|known| known == name);
        index.map_or_else(|| refuse(element, &unknown("cell type", name, names)), Ok)
    }

    /// Whether an element with this tag stands anywhere in the model.
    fn has(&self, tag: &str) -> bool {
        self.root.descendants().any(|element| element.tag() == tag)
    }
}
