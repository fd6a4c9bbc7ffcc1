//! `Equation`s and reporters, which keep a symbol up to date. Here their formulas stand wherever it is read.

use std::collections::HashSet;

use super::resolve::parsed;
use super::symbols::{Owner, Report, Symbol, View, Written, components};
use super::{Converter, Outcome, unsupported};
use crate::expression::{Expr, Place};
use crate::xml::Element;

/// The reporters' tags in all versions, before the equations, which read what those give.
const DEFINERS: [&str; 9] = [
    "MotilityReporter",
    "Mapper",
    "CellReporter",
    "PopulationReporter",
    "VectorMapper",
    "NeighborhoodReporter",
    "NeighborhoodVectorReporter",
    "Equation",
    "VectorEquation",
];

/// What one scalar is kept equal to.
pub struct Definition<'a> {
    pub element: Element<'a>,
    pub symbol: String,
    /// The scope that has the symbol.
    pub owner: Owner,
    pub meaning: Symbol<'a>,
}

impl<'a> Converter<'a> {
    /// Returns those whose symbols must stay stored, because they lag or depend on their own past.
    pub(super) fn define_all(&mut self) -> Outcome<Vec<Definition<'a>>> {
        let systems = self
            .root
            .descendants()
            .filter(|element| ["System", "DiscreteSystem", "Event", "Triggers"].contains(&element.tag()));
        let rules = systems.flat_map(Element::elements);
        let assigned: HashSet<&str> = rules.filter_map(|rule| rule.peek("symbol-ref")).collect();
        let mut stored = Vec::new();
        let mut replaced = Vec::new();
        for definition in self.definitions()? {
            let Definition { element, symbol, owner, meaning } = &definition;
            let Some(Symbol::Stored { place, first, .. }) = self.table(*owner).get(symbol) else { continue };
            let name = first.element.named("symbol")?;
            if assigned.contains(name) || first.element.tag().starts_with("Delay") || reads_itself(*element, name)? {
                stored.push(definition);
                continue;
            }
            let view = View::new(*owner, *place);

            let former = self.table_mut(*owner).insert(symbol.clone(), meaning.clone());
            replaced.extend(former.map(|former| (definition, view, former)));
        }
        // One that cannot be followed keeps its first value, so that what reads it can still be imported.
        for (Definition { element, symbol, owner, meaning }, view, former) in replaced {
            self.terms = 0;
            if self.attempt(element, |this| this.meaning(&symbol, meaning, None, element, view))?.is_none() {
                self.table_mut(owner).insert(symbol, former);
            } else if let Symbol::Stored { first, .. } = former {
                first.element.dismiss();
            }
        }
        self.release_names();
        Ok(stored)
    }

    fn release_names(&mut self) {
        let tables = self.owners().into_iter().flat_map(|owner| self.table(owner).values());
        let names = tables
            .filter_map(|symbol| if let Symbol::Stored { name, .. } = symbol { Some(name.clone()) } else { None });
        let names = names.collect();
        self.namer.keep_stored(&names);
    }

    fn definitions(&mut self) -> Outcome<Vec<Definition<'a>>> {
        let mut all = Vec::new();
        for tag in DEFINERS {
            for home in self.owners() {
                self.each(home, tag, |this, element| {
                    element.attribute("time-step");
                    all.extend(this.definitions_of(element, home)?);
                    Ok(())
                })?;
            }
        }
        Ok(all)
    }

    fn definitions_of(&self, element: Element<'a>, home: Owner) -> Outcome<Vec<Definition<'a>>> {
        let is_equation = element.tag().ends_with("Equation");
        let outputs = ["Output", "Polarity", "Velocity", "Displacement"].into_iter().flat_map(|tag| element.all(tag));
        let mut definitions = Vec::new();
        for output in if is_equation { vec![element] } else { outputs.collect() } {
            let name = output.named("symbol-ref")?;
            let is_vector = element.tag().contains("Vector") || !is_equation && output.tag() != "Output";
            for (symbol, axis) in components(name, is_vector).into_iter().take(self.lattice.space.axes) {
                let meaning = if is_equation {
                    Symbol::Defined(Written { element, key: "Expression", axis })
                } else {
                    Symbol::Reported(Report { reporter: element, output, home, axis })
                };
                let sharing = self.types_with(&symbol).into_iter().map(Owner::Type);
                let mut owners: Vec<Owner> = sharing.filter(|&owner| home == Owner::Global || owner == home).collect();
                if owners.is_empty() {
                    owners.push(Owner::Global);
                }
                owners.retain(|&owner| matches!(self.table(owner).get(&symbol), Some(Symbol::Stored { .. })));
                if owners.is_empty() {
                    return unsupported(element, format!("`{name}` is no variable, property or field that can be set"));
                }
                if is_equation && home != Owner::Global && owners == [Owner::Global] {
                    return unsupported(element, format!("a cell type's equation sets `{name}`, which is global"));
                }
                let definition =
                    |owner| Definition { element, symbol: symbol.clone(), owner, meaning: meaning.clone() };
                definitions.extend(owners.into_iter().map(definition));
            }
        }
        Ok(definitions)
    }

    /// A symbol's value, from the scope that has it.
    pub(super) fn defined_value(&mut self, definition: &Definition<'a>, place: Place) -> Outcome<Expr> {
        let Definition { element, symbol, owner, meaning } = definition;
        self.terms = 0;
        let value = self.meaning(symbol, meaning.clone(), None, *element, View::new(*owner, place))?;
        let value = value.parts()[0].clone();
        Ok(if matches!(value, Expr::Apply(..)) { value.named(&format!("{symbol}_now")) } else { value })
    }
}

fn reads_itself(element: Element, name: &str) -> Outcome<bool> {
    let trees = match element.child("Input") {
        Some(input) => parsed(input, "value")?,
        None if element.tag().ends_with("Equation") => parsed(element, "Expression")?,
        None => Vec::new(),
    };
    let is_it = |read: &str| read == name || read.rsplit_once('.').is_some_and(|(vector, _)| vector == name);
    Ok(trees.iter().flat_map(Expr::symbols).any(is_it))
}
