//! From MathML to a formula's tree. Functions and the rates of reactions are written out where they are used.

use std::cell::Cell;
use std::collections::HashMap;

use morula_base::limits;

use super::element::Element;
use super::operators::{self, Misuse};
use super::{TOO_LARGE, symbol};
use crate::model::formula::Variable;
use crate::model::formula::tree::Node;
use crate::model::names::unknown;
use crate::model::signal::Signal;

/// The value that SBML has fixed.
const AVOGADRO: f64 = 6.02214179e23;

/// What an id stands for.
pub enum Meaning<'a> {
    /// A compartment, species, parameter or stoichiometry, by its place among the symbols.
    Symbol {
        index: usize,
        is_read: Cell<bool>,
    },
    Reaction(Element<'a>),
    Function(Element<'a>),
}

#[derive(Default)]
pub struct Math<'a> {
    pub meanings: HashMap<&'a str, Meaning<'a>>,
    /// The nodes made so far.
    terms: Cell<usize>,
}

/// Where an expression stands.
#[derive(Clone, Copy)]
struct Within<'l> {
    /// A function's arguments, or a reaction's own parameters.
    locals: &'l [(&'l str, Node)],
    depth: usize,
}

type Read = Result<Node, String>;

impl<'a> Math<'a> {
    pub fn expression(&self, element: Element<'a>) -> Read {
        self.read(element, Within { locals: &[], depth: 0 })
    }

    /// The place among the symbols of the one that an attribute names.
    pub fn symbol_in(&self, element: Element, attribute: &str) -> Result<usize, String> {
        let id = element.required(attribute)?;
        match self.meanings.get(id) {
            Some(Meaning::Symbol { index, .. }) => Ok(*index),
            Some(_) => Err(element.refusal(&format!("`{id}` is no compartment, species or parameter"))),
            None => Err(self.unknown(element, id)),
        }
    }

    /// The value of an id.
    pub fn value_of(&self, element: Element<'a>, id: &str) -> Read {
        self.name(element, id, Within { locals: &[], depth: 0 })
    }

    /// A further copy of a tree, which counts towards the limit.
    pub fn copy(&self, element: Element, node: &Node, depth: usize) -> Read {
        let extent = node.extent();
        self.spend(element, extent.terms, depth + extent.depth).map(|()| node.clone())
    }

    fn spend(&self, element: Element, terms: usize, depth: usize) -> Result<(), String> {
        self.terms.set(self.terms.get() + terms);
        if self.terms.get() > limits::SBML_TERMS || depth > limits::SBML_DEPTH {
            return Err(element.refusal(TOO_LARGE));
        }
        Ok(())
    }

    fn unknown(&self, element: Element, id: &str) -> String {
        let mut known: Vec<&str> = self.meanings.keys().copied().collect();
        known.sort_unstable();
        element.refusal(&unknown("id", id, known))
    }

    fn read(&self, element: Element<'a>, within: Within) -> Read {
        self.spend(element, 1, within.depth)?;
        let within = Within { depth: within.depth + 1, ..within };
        Ok(Node::Number(match element.tag() {
            "apply" => return self.apply(element, within),
            "piecewise" => return self.piecewise(element, within),
            "ci" => return self.name(element, &element.texts().concat(), within),
            "csymbol" => return constant_of_sbml(element),
            "semantics" => return self.inside(element, within),
            "cn" => number(element)?,
            "true" => 1.0,
            "false" => 0.0,
            "pi" => std::f64::consts::PI,
            "exponentiale" => std::f64::consts::E,
            "infinity" => f64::INFINITY,
            "notanumber" => f64::NAN,
            _ => return Err(element.unsupported()),
        }))
    }

    /// The expression that an element wraps.
    fn inside(&self, element: Element<'a>, within: Within) -> Read {
        let empty = || element.refusal(&format!("<{}> is empty", element.tag()));
        self.read(element.children().next().ok_or_else(empty)?, within)
    }

    fn name(&self, element: Element<'a>, id: &str, within: Within) -> Read {
        if let Some((_, value)) = within.locals.iter().find(|local| local.0 == id) {
            return self.copy(element, value, within.depth);
        }
        match self.meanings.get(id) {
            Some(Meaning::Symbol { is_read, .. }) => {
                is_read.set(true);
                Ok(symbol(id))
            }
            Some(Meaning::Reaction(reaction)) => self.rate_of(*reaction, within.depth),
            Some(Meaning::Function(_)) => Err(element.refusal(&format!("the function `{id}` needs arguments"))),
            None => Err(self.unknown(element, id)),
        }
    }

    /// A reaction's kinetic law.
    pub fn rate_of(&self, reaction: Element<'a>, depth: usize) -> Read {
        let found = reaction.child("kineticLaw").and_then(|law| Some((law, law.math()?)));
        let (law, math) = found.ok_or_else(|| reaction.refusal("this <reaction> has no <kineticLaw> with <math>"))?;
        law.allow_only(&["math", "listOfParameters", "listOfLocalParameters"])?;
        let mut locals = Vec::new();
        for (list, tag) in [("listOfParameters", "parameter"), ("listOfLocalParameters", "localParameter")] {
            for local in law.list(list, &[tag])? {
                locals.push((local.required("id")?, Node::Number(local.parse(local.required("value")?)?)));
            }
        }
        self.read(math, Within { locals: &locals, depth })
    }

    fn piecewise(&self, element: Element<'a>, within: Within) -> Read {
        element.allow_only(&["piece", "otherwise"])?;
        let pieces: Vec<Element> = element.children().filter(|child| child.tag() == "piece").collect();
        let within = Within { depth: within.depth + pieces.len(), ..within };
        let mut value = match element.child("otherwise") {
            Some(otherwise) => self.inside(otherwise, within)?,
            None => Node::Number(f64::NAN),
        };
        for piece in pieces.into_iter().rev() {
            let [then, condition] = piece.children().collect::<Vec<_>>()[..] else {
                return Err(piece.refusal("a <piece> needs a value and a condition"));
            };
            value = operators::call("if", vec![self.read(condition, within)?, self.read(then, within)?, value]);
        }
        Ok(value)
    }

    fn apply(&self, element: Element<'a>, within: Within) -> Read {
        let mut children = element.children();
        let operator = children.next().ok_or_else(|| element.refusal("<apply> is empty"))?;
        if operator.tag() == "csymbol" {
            return Err(refuse_csymbol(operator));
        }
        let mut qualifier = None;
        let mut operands = Vec::new();
        for child in children {
            match (operator.tag(), child.tag()) {
                ("root", "degree") | ("log", "logbase") => qualifier = Some(self.inside(child, within)?),
                _ => operands.push(self.read(child, within)?),
            }
        }
        if operator.tag() == "ci" {
            return self.call(operator, operands, within.depth);
        }
        let count = operands.len();
        // A chain of comparisons has its inner operands twice.
        if count > 2 && operators::is_relation(operator.tag()) {
            self.spend(element, operands.iter().map(|operand| operand.extent().terms).sum(), 0)?;
        }
        operators::apply(operator.tag(), qualifier, operands).map_err(|misuse| match misuse {
            Misuse::Unknown => operator.unsupported(),
            Misuse::Arguments => operator.refusal(&format!("<{}> cannot take {count} values", operator.tag())),
        })
    }

    fn call(&self, name: Element<'a>, arguments: Vec<Node>, depth: usize) -> Read {
        let id = name.texts().concat();
        let definition = match self.meanings.get(id.as_str()) {
            Some(Meaning::Function(definition)) => *definition,
            Some(_) => return Err(name.refusal(&format!("`{id}` is no function"))),
            None => return Err(self.unknown(name, &id)),
        };
        let lambda = definition
            .math()
            .and_then(|math| if math.tag() == "semantics" { math.child("lambda") } else { Some(math) });
        let parts = lambda.filter(|lambda| lambda.tag() == "lambda").into_iter().flat_map(Element::children);
        let (bound, body): (Vec<_>, Vec<_>) = parts.partition(|part| part.tag() == "bvar");
        let [body] = body[..] else {
            return Err(definition.refusal("this function needs a <lambda> with one expression"));
        };
        if bound.len() != arguments.len() {
            return Err(name.refusal(&format!("`{id}` takes {} values, not {}", bound.len(), arguments.len())));
        }
        let names = bound.iter().map(|bound| bound.child("ci").and_then(|name| name.texts().pop()).unwrap_or(""));
        self.read(body, Within { locals: &Vec::from_iter(names.zip(arguments)), depth })
    }
}

fn number(element: Element) -> Result<f64, String> {
    if element.attribute("base").is_some_and(|base| base != "10") {
        return Err(element.refusal("a <cn> with another `base` than 10 is not supported"));
    }
    match (element.attribute("type").unwrap_or("real"), &element.texts()[..]) {
        ("real" | "integer" | "double", [text]) => element.parse(text),
        ("e-notation", [mantissa, exponent]) => element.parse(&format!("{mantissa}e{exponent}")),
        ("rational", [above, below]) => Ok(element.parse(above)? / element.parse(below)?),
        (kind, _) => Err(element.refusal(&format!("this <cn> holds no number of the type `{kind}`"))),
    }
}

fn name_of_csymbol<'a>(element: Element<'a>) -> &'a str {
    element.attribute("definitionURL").and_then(|url| url.rsplit('/').next()).unwrap_or("")
}

fn constant_of_sbml(element: Element) -> Read {
    match name_of_csymbol(element) {
        "time" => Ok(Node::Read { name: "time".into(), variable: Variable::Signal(Signal::Time) }),
        "avogadro" => Ok(Node::Number(AVOGADRO)),
        _ => Err(refuse_csymbol(element)),
    }
}

fn refuse_csymbol(element: Element) -> String {
    element.refusal(&format!("SBML's <csymbol> `{}` is not supported", name_of_csymbol(element)))
}
