//! The parts of an SBML model: its symbols, rules, reactions and events. Whatever else bears on its maths is refused.

use std::collections::BTreeMap;

use morula_base::limits;

use super::element::Element;
use super::math::{Math, Meaning};
use super::{Event, Law, Symbol, operators};
use crate::model::formula::tree::{Binary, Node, Unary};

/// The first three only describe the model.
const LISTS: [&str; 11] = [
    "listOfUnitDefinitions",
    "listOfCompartmentTypes",
    "listOfSpeciesTypes",
    "listOfFunctionDefinitions",
    "listOfCompartments",
    "listOfSpecies",
    "listOfParameters",
    "listOfInitialAssignments",
    "listOfRules",
    "listOfReactions",
    "listOfEvents",
];

struct Reader<'a> {
    model: Element<'a>,
    math: Math<'a>,
    symbols: Vec<Symbol>,
    /// Each symbol's.
    elements: Vec<Element<'a>>,
}

pub fn read(root: Element) -> Result<(Vec<Symbol>, Vec<Event>), String> {
    let model = model_in(root)?;
    model.allow_only(&LISTS)?;
    let mut reader = Reader { model, math: Math::default(), symbols: Vec::new(), elements: Vec::new() };
    let reactions = model.list("listOfReactions", &["reaction"])?;
    reader.declare_all(&reactions)?;
    for index in 0..reader.symbols.len() {
        reader.first_value(index)?;
    }
    reader.initial_assignments()?;
    reader.rules()?;
    reader.reactions(&reactions)?;
    let events = model.list("listOfEvents", &["event"])?.into_iter().map(|event| reader.event(event));
    let events = events.collect::<Result<Vec<_>, _>>()?;
    for meaning in reader.math.meanings.values() {
        if let Meaning::Symbol { index, is_read } = meaning {
            reader.symbols[*index].is_read = is_read.get();
        }
    }
    Ok((reader.symbols, events.into_iter().flatten().collect()))
}

fn model_in(root: Element) -> Result<Element, String> {
    if root.tag() != "sbml" {
        return Err(root.refusal(&format!("this is no SBML file: it begins with <{}>, and not <sbml>", root.tag())));
    }
    let level = root.required("level")?;
    if !["2", "3"].contains(&level) {
        return Err(root.refusal(&format!("SBML of level {level} is not supported: save the model as level 2 or 3")));
    }
    let is_required = |flag: &roxmltree::Attribute| flag.name() == "required" && ["true", "1"].contains(&flag.value());
    for namespace in root.node.attributes().filter(is_required).filter_map(|flag| flag.namespace()) {
        // Only a package that is used bears on the model.
        let is_of_package = |node: &roxmltree::Node| {
            node.tag_name().namespace() == Some(namespace)
                || node.attributes().any(|a| a.namespace() == Some(namespace))
        };
        if let Some(node) = root.node.descendants().skip(1).find(is_of_package) {
            let package = namespace.rsplit('/').nth(1).unwrap_or(namespace);
            let tag = node.tag_name().name();
            return Err(Element { node, ..root }
                .refusal(&format!("<{tag}> uses the SBML package `{package}`, which is not supported")));
        }
    }
    root.child("model").ok_or_else(|| root.refusal("<sbml> needs a <model>"))
}

/// The reactants and the products, each with whether it is used up.
fn participants(reaction: Element) -> Result<Vec<(Element, bool)>, String> {
    let reactants = reaction.list("listOfReactants", &["speciesReference"])?.into_iter().map(|one| (one, true));
    let products = reaction.list("listOfProducts", &["speciesReference"])?.into_iter().map(|one| (one, false));
    Ok(reactants.chain(products).collect())
}

impl<'a> Reader<'a> {
    fn declare_all(&mut self, reactions: &[Element<'a>]) -> Result<(), String> {
        for function in self.model.list("listOfFunctionDefinitions", &["functionDefinition"])? {
            self.declare(function, Meaning::Function(function))?;
        }
        for (list, tag) in
            [("listOfCompartments", "compartment"), ("listOfSpecies", "species"), ("listOfParameters", "parameter")]
        {
            self.model.list(list, &[tag])?.into_iter().try_for_each(|element| self.declare_symbol(element))?;
        }
        for &reaction in reactions {
            self.declare(reaction, Meaning::Reaction(reaction))?;
            for (participant, _) in participants(reaction)? {
                if participant.attribute("id").is_some() && participant.child("stoichiometryMath").is_none() {
                    self.declare_symbol(participant)?;
                }
            }
        }
        Ok(())
    }

    fn declare(&mut self, element: Element<'a>, meaning: Meaning<'a>) -> Result<&'a str, String> {
        let id = element.required("id")?;
        if id.is_empty() || !id.chars().all(|c| c.is_alphanumeric() || c == '_') {
            return Err(element.refusal(&format!("an id is made of letters, digits and `_`, and `{id}` is not")));
        }
        match self.math.meanings.insert(id, meaning) {
            Some(_) => Err(element.refusal(&format!("the id `{id}` is used twice"))),
            None => Ok(id),
        }
    }

    fn declare_symbol(&mut self, element: Element<'a>) -> Result<(), String> {
        if self.symbols.len() == limits::SBML_SYMBOLS {
            return Err(element.refusal(&format!("the limit is {} symbols in a model", limits::SBML_SYMBOLS)));
        }
        element.allow_only(&[])?;
        let id = self.declare(element, Meaning::Symbol { index: self.symbols.len(), is_read: false.into() })?;
        let position = element.position();
        self.symbols.push(Symbol {
            id: id.into(),
            position,
            start: None,
            law: Law::Fixed,
            compartment: None,
            is_read: false,
        });
        self.elements.push(element);
        Ok(())
    }

    /// The symbol that an attribute names, which must be of this sort.
    fn named(&self, element: Element, sort: &str) -> Result<usize, String> {
        let index = self.math.symbol_in(element, sort)?;
        if self.elements[index].tag() != sort {
            return Err(element.refusal(&format!("`{}` is no {sort}", self.symbols[index].id)));
        }
        Ok(index)
    }

    fn first_value(&mut self, index: usize) -> Result<(), String> {
        let element = self.elements[index];
        self.symbols[index].start = match element.tag() {
            "compartment" => Some(Node::Number(element.number("size")?.unwrap_or(1.0))),
            "speciesReference" => Some(Node::Number(element.number("stoichiometry")?.unwrap_or(1.0))),
            "parameter" => element.number("value")?.map(Node::Number),
            _ => self.species(index)?,
        };
        Ok(())
    }

    /// Settles whether its symbol is an amount or a concentration, and returns its first value as that.
    fn species(&mut self, index: usize) -> Result<Option<Node>, String> {
        let element = self.elements[index];
        let compartment = self.named(element, "compartment")?;
        let holder = self.elements[compartment];
        let is_point = holder.number("spatialDimensions")? == Some(0.0) && holder.number("size")?.is_none();
        let is_amount = is_point || element.flag("hasOnlySubstanceUnits", false)?;
        self.symbols[index].compartment = (!is_amount).then_some(compartment);
        let size = self.math.value_of(element, &self.symbols[compartment].id)?;
        let amount = element.number("initialAmount")?.map(Node::Number);
        let concentration = element.number("initialConcentration")?.map(Node::Number);
        Ok(if is_amount {
            amount.or(concentration.map(|concentration| Binary::Multiply.of(concentration, size)))
        } else {
            concentration.or(amount.map(|amount| Binary::Divide.of(amount, size)))
        })
    }

    fn initial_assignments(&mut self) -> Result<(), String> {
        for assignment in self.model.list("listOfInitialAssignments", &["initialAssignment"])? {
            let index = self.math.symbol_in(assignment, "symbol")?;
            if let Some(math) = assignment.math() {
                self.symbols[index].start = Some(self.math.expression(math)?);
            }
        }
        Ok(())
    }

    fn rules(&mut self) -> Result<(), String> {
        for rule in self.model.list("listOfRules", &["assignmentRule", "rateRule"])? {
            let symbol = &mut self.symbols[self.math.symbol_in(rule, "variable")?];
            let Some(math) = rule.math() else { continue };
            if !matches!(symbol.law, Law::Fixed) {
                return Err(rule.refusal(&format!("`{}` has two rules", symbol.id)));
            }
            let value = self.math.expression(math)?;
            symbol.law = if rule.tag() == "rateRule" {
                Law::Rate(value)
            } else {
                symbol.start = Some(value.clone());
                Law::Value(value)
            };
        }
        Ok(())
    }

    fn reactions(&mut self, reactions: &[Element<'a>]) -> Result<(), String> {
        let mut changes: BTreeMap<usize, Vec<Node>> = BTreeMap::new();
        for &reaction in reactions {
            reaction.allow_only(&["listOfReactants", "listOfProducts", "listOfModifiers", "kineticLaw"])?;
            if reaction.flag("fast", false)? {
                return Err(reaction.refusal("a <reaction> that is `fast` is not supported"));
            }
            let rate = self.math.rate_of(reaction, 0)?;
            for (participant, is_used_up) in participants(reaction)? {
                let species = self.named(participant, "species")?;
                if self.elements[species].flag("boundaryCondition", false)? {
                    continue;
                }
                let Symbol { id, law, .. } = &self.symbols[species];
                if !matches!(law, Law::Fixed) || self.elements[species].flag("constant", false)? {
                    let message =
                        format!("`{id}` is constant or has a rule, so in a reaction it needs `boundaryCondition`");
                    return Err(participant.refusal(&message));
                }
                let change = match (self.stoichiometry(participant)?, self.math.copy(participant, &rate, 0)?) {
                    (Node::Number(1.0), rate) => rate,
                    (count, rate) => Binary::Multiply.of(count, rate),
                };
                changes.entry(species).or_default().push(if is_used_up { Unary::Negate.of(change) } else { change });
            }
        }
        for (species, changes) in changes {
            let mut change = operators::join(Binary::Add, changes).unwrap_or(Node::Number(0.0));
            let factor = |element: Element<'a>| Some((element, element.attribute("conversionFactor")?));
            if let Some((element, id)) = factor(self.elements[species]).or(factor(self.model)) {
                change = Binary::Multiply.of(change, self.math.value_of(element, id)?);
            }
            self.symbols[species].law = Law::Reactions(change);
        }
        Ok(())
    }

    fn stoichiometry(&self, participant: Element<'a>) -> Result<Node, String> {
        participant.allow_only(&["stoichiometryMath"])?;
        if let Some(math) = participant.child("stoichiometryMath").and_then(Element::math) {
            return self.math.expression(math);
        }
        match participant.attribute("id") {
            Some(id) => self.math.value_of(participant, id),
            None => Ok(Node::Number(participant.number("stoichiometry")?.unwrap_or(1.0))),
        }
    }

    /// `None` for one that has no trigger, and so never happens.
    fn event(&self, event: Element<'a>) -> Result<Option<Event>, String> {
        event.allow_only(&["trigger", "priority", "delay", "listOfEventAssignments"])?;
        let math_of = |tag| event.child(tag).and_then(Element::math).map(|math| self.math.expression(math)).transpose();
        if let Some(delay) = event.child("delay")
            && math_of("delay")?.is_some_and(|delay| delay != Node::Number(0.0))
        {
            return Err(delay.refusal("an SBML event with a <delay> is not supported"));
        }
        let Some((element, trigger)) = event.child("trigger").zip(math_of("trigger")?) else { return Ok(None) };
        let mut assignments = Vec::new();
        for assignment in event.list("listOfEventAssignments", &["eventAssignment"])? {
            let index = self.math.symbol_in(assignment, "variable")?;
            if let Symbol { id, law: Law::Value(_), .. } = &self.symbols[index] {
                return Err(assignment.refusal(&format!("`{id}` has an assignment rule, so no event can set it")));
            }
            if let Some(math) = assignment.math() {
                assignments.push((index, self.math.expression(math)?));
            }
        }
        Ok(Some(Event {
            trigger,
            has_held: element.flag("initialValue", true)?,
            priority: math_of("priority")?,
            is_persistent: element.flag("persistent", true)?,
            uses_values_from_trigger: event.flag("useValuesFromTriggerTime", true)?,
            assignments,
        }))
    }
}
