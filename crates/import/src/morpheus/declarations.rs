//! Cell types, and the symbols that each scope declares.

use std::collections::HashSet;

use morula_base::limits;
use morula_scene::model::parameter::Group;
use morula_scene::syntax::{Field, Kind};

use super::symbols::{Owner, Symbol, Table, View, Written, components};
use super::{CellType, Converter, Outcome, refuse};
use crate::draft::allowed;
use crate::expression::{Expr, Place};
use crate::xml::Element;

/// The kind that stands for the sites of a cellular automaton.
const SITE: &str = "site";

/// What an element's tag declares, whether for a scalar or a vector.
fn class_of(element: Element) -> String {
    element.tag().replace("Vector", "").replace("Delay", "").replace("Membrane", "")
}

/// The constants, functions and intermediates that stand directly in a `System`, an `Event` or `Triggers`.
pub fn locals_of(container: Element) -> Outcome<Table> {
    let mut locals = Table::new();
    for element in container.elements() {
        let class = class_of(element);
        if !["Constant", "Variable", "Intermediate", "Function"].contains(&class.as_str()) {
            continue;
        }
        for (name, written) in declared_by(element)? {
            let symbol = match class.as_str() {
                "Intermediate" => Symbol::Defined(written),
                "Function" => function(written),
                _ => Symbol::Constant(written),
            };
            locals.insert(name, symbol);
        }
    }
    Ok(locals)
}

fn function(written: Written) -> Symbol {
    written.element.dismiss();
    match written.axis {
        Some(_) => Symbol::Defined(Written { key: "Expression", ..written }),
        None => Symbol::Function(written.element),
    }
}

fn declared_by(element: Element) -> Outcome<Vec<(String, Written)>> {
    // An expression that nothing uses is never read, and is not missed either.
    element.read().attribute("value");
    element.attribute("notation");
    let names = components(element.named("symbol")?, element.tag().contains("Vector"));
    Ok(names.into_iter().map(|(name, axis)| (name, Written { element, key: "value", axis })).collect())
}

impl<'a> Converter<'a> {
    /// Whether the model is a cellular automaton on fields, whose sites are made cells here, so that they have neighbours.
    pub(super) fn is_automaton(&self) -> bool {
        self.types.first().and_then(|first| first.element).is_some_and(|element| element.tag() == "Global")
    }

    pub(super) fn declare_all(&mut self) -> Outcome {
        self.cell_types()?;
        let processes = self.root.elements().filter(|section| section.tag() != "Analysis");
        let changed =
            processes.flat_map(Element::descendants).filter_map(|element| element.peek("symbol-ref")).collect();
        // A global variable may only be the default of a cell type's property.
        for owner in self.owners().into_iter().rev() {
            for element in self.element_of(owner).into_iter().flat_map(Element::elements) {
                self.declare(element, owner, &changed)?;
            }
        }
        // Such symbols are no slip of the hand, so they leave out only what reads them.
        for element in self.root.descendants() {
            let is_new = |name: &&str| !element.is_read() && self.types_with(name).is_empty();
            let Some(name) = element.peek("symbol").filter(is_new) else { continue };
            self.globals.entry(name.into()).or_insert(Symbol::Unsupported("is declared by what is not imported"));
        }
        Ok(())
    }

    fn cell_types(&mut self) -> Outcome {
        for element in self.root.all_in("CellTypes", "CellType") {
            let name = element.named("name")?;
            let class = element.attribute("class").unwrap_or("biological");
            if !["biological", "medium"].contains(&class) {
                self.differs(element, &format!("cells of the class `{class}` are ordinary cells"));
            }
            let kind = (class != "medium").then(|| allowed(name));
            if self.types.iter().any(|known| known.name == name || kind.is_some() && known.kind == kind) {
                return refuse(element, &format!("the cell type `{name}` is declared twice"));
            }
            if self.types.len() >= limits::KINDS {
                return refuse(element, &format!("there are more cell types than the limit of {}", limits::KINDS));
            }
            self.add_type(name, Some(element), kind);
        }
        if let Some(global) = self.root.child("Global").filter(|&global| self.types.is_empty() && is_discrete(global)) {
            let how = "this is a cellular automaton, so each site is a frozen cell, and each field one of its values";
            self.differs(global, how);
            self.add_type(SITE, Some(global), Some(SITE.into()));
        }
        if self.types.iter().all(|cell_type| cell_type.kind.is_some()) {
            self.add_type("Medium", None, None);
        }
        Ok(())
    }

    fn add_type(&mut self, name: &'a str, element: Option<Element<'a>>, kind: Option<String>) {
        let id = Expr::Number(self.types.len() as f64);
        let mut symbols = Table::from([("cell.type".into(), Symbol::Known(id.clone()))]);
        let mut size = Expr::Number(1.0);
        if let Some(kind) = &kind {
            let signals = [("id", "id"), ("volume", "volume"), ("length", "length")].into_iter();
            let axes = [("orientation.x", "axis.x"), ("orientation.y", "axis.y"), ("orientation.z", "axis.z")];
            for (theirs, ours) in signals.chain(axes) {
                symbols.insert(format!("cell.{theirs}"), Symbol::Known(Expr::of_cell(ours)));
            }
            symbols.insert("cell.surface".into(), Symbol::Surface);
            for (axis, (component, _)) in components("cell.center", true).into_iter().enumerate() {
                symbols.insert(component, Symbol::Centre(axis));
            }
            size = Expr::Signal(Place::Scene, format!("cells.{kind}"));
            self.draft.scene.kinds.insert(kind.clone(), Kind::default());
        }
        self.globals.insert(format!("celltype.{name}.id"), Symbol::Known(id));
        self.globals.insert(format!("celltype.{name}.size"), Symbol::Known(size));
        self.types.push(CellType { name, element, kind, symbols });
    }

    fn declare(&mut self, element: Element<'a>, owner: Owner, changed: &HashSet<&str>) -> Outcome {
        let class = class_of(element);
        if !["Constant", "Variable", "Property", "Field", "Function"].contains(&class.as_str()) {
            return Ok(());
        }
        let is_shared = self.is_automaton() && ["Constant", "Variable"].contains(&class.as_str());
        let owner = if is_shared { Owner::Global } else { owner };
        let is_in_cells = matches!(owner, Owner::Type(index) if self.types[index].kind.is_some());
        if element.tag() == "MembraneProperty" {
            self.differs(element, "a `MembraneProperty` has one value for the whole cell, so it gives no polarity");
            element.dismiss();
        }
        if self.is_automaton() {
            element.all("Diffusion").into_iter().for_each(Element::dismiss);
        }
        for (name, first) in declared_by(element)? {
            let symbol = element.named("symbol")?;
            let place = match class.as_str() {
                "Property" | "Field" if is_in_cells => Some(Place::Cell),
                "Field" => Some(Place::Site),
                "Variable" if changed.contains(symbol) && self.types_with(&name).is_empty() => Some(Place::Scene),
                _ => None,
            };
            let meaning = match place {
                _ if class == "Function" => function(first),
                Some(Place::Site) if self.holds_activity(symbol) => {
                    element.dismiss();
                    Symbol::Unsupported("holds the activity of protrusions, which formulas cannot read")
                }
                Some(place) => Symbol::Stored { place, name: self.namer.stored(place, &name), first },
                None => Symbol::Constant(first),
            };
            if self.table_mut(owner).insert(name, meaning).is_some() {
                return refuse(element, &format!("the symbol `{symbol}` is declared twice"));
            }
        }
        Ok(())
    }

    pub(super) fn holds_activity(&self, field: &str) -> bool {
        let mut protrusions = self.kinds().into_iter().flat_map(|kind| self.children(Owner::Type(kind), "Protrusion"));
        protrusions.any(|protrusion| protrusion.attribute("field") == Some(field))
    }

    /// A vector has no z in two dimensions.
    pub(super) fn flatten_vectors(&mut self) {
        for owner in self.owners() {
            for symbol in self.table_mut(owner).values_mut() {
                if matches!(symbol, Symbol::Stored { first: Written { axis: Some(2), .. }, .. }) {
                    *symbol = Symbol::Known(0.0.into());
                }
            }
        }
    }

    /// Gives the scene its variables, custom values and fields. The last two get their first values later.
    pub(super) fn store_all(&mut self) -> Outcome {
        for owner in self.owners() {
            for (symbol, meaning) in self.table(owner).clone() {
                let Symbol::Stored { place, name, first } = meaning else { continue };
                match (place, owner) {
                    (Place::Cell, Owner::Type(kind)) => self.kind(kind).set(Group::Custom, &name, 0.0),
                    (Place::Site, _) => _ = self.draft.scene.fields.insert(name, Field::default()),
                    _ => {
                        let view = View::new(owner, Place::Scene).at_start();
                        let value = self.attempt(first.element, |this| this.constant(&symbol, first, &view))?;
                        let value = self.number(value.as_ref().map_or(&Expr::Number(0.0), |named| &named.parts()[0]));
                        self.draft.scene.variables.insert(name, value);
                    }
                }
            }
        }
        Ok(())
    }
}

/// Whether its fields pass values between sites by reporters, and not by diffusion.
fn is_discrete(global: Element) -> bool {
    let diffuses =
        |element: Element| element.tag() == "Diffusion" && element.peek("rate").map(str::parse) != Some(Ok(0.0));
    global.elements().any(|element| element.tag() == "NeighborhoodReporter") && !global.descendants().any(diffuses)
}
