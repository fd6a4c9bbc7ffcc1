//! From text to a tree.

use std::sync::Arc;

use morula_base::limits;
use morula_base::random::key_of;

use super::function::Function;
use super::scope::Meaning;
use super::tokens::Tokens;
use super::tree::{Binary, Binding, Node, Unary};
use super::{Context, Formula, Gather, Gathering, Measure, Mistake, Scope, Variable, areas};
use crate::model::names::unknown;
use crate::model::units::{Unit, tidied};

/// A part of a formula.
pub struct Term {
    pub node: Node,
    pub measure: Measure,
    /// How many of its factors count sites. It matters only for `areas`.
    pub volumes: f64,
}

impl Term {
    pub fn new(node: Node, measure: Measure, volumes: f64) -> Term {
        let has_dimension = matches!(measure, Measure::Implied(_) | Measure::Written(_));
        Term { node, measure, volumes: if has_dimension { volumes } else { 0.0 } }
    }
}

type Parsed = Result<Term, Mistake>;

pub fn parse(text: &str, context: &Context) -> Parsed {
    Parser { tokens: Tokens::new(text), context: *context, within: Vec::new(), terms: 0, draws: 0 }.whole(0)
}

struct Parser<'a> {
    tokens: Tokens<'a>,
    context: Context<'a>,
    /// The named formulas that are being read, outermost first.
    within: Vec<&'a str>,
    /// The nodes made so far.
    terms: usize,
    /// The draws met so far in this text.
    draws: usize,
}

impl<'a> Parser<'a> {
    fn whole(&mut self, depth: usize) -> Parsed {
        // A lone path needs no backticks, whatever it holds.
        let text = self.tokens.text.trim();
        if text.contains('.')
            && let Some(Meaning::Node(node)) = self.context.find(text)
        {
            return Ok(self.leaf(node));
        }
        let root = self.expression(Binding::Or, depth)?;
        if self.tokens.are_spent() { Ok(root) } else { Err(self.tokens.expected("an operator")) }
    }

    fn counted(&mut self, term: Term) -> Term {
        self.terms += 1;
        term
    }

    fn leaf(&mut self, node: Node) -> Term {
        let names = self.context.names;
        let measure = match &node {
            Node::Constant { name, .. } => names.dimensions.get(&**name).copied().unwrap_or(Measure::Bare),
            Node::Unit { unit, .. } => Measure::of_unit(unit.dimension),
            Node::Read { variable, .. } => Measure::of_variable(variable, names.axes),
            _ => Measure::Bare,
        };
        let volumes = match &node {
            Node::Read { variable: Variable::Signal(signal) | Variable::OfOther(signal), .. } => {
                signal.dimension().volumes()
            }
            _ => measure.usual_volumes(),
        };
        self.counted(Term::new(node, measure, volumes))
    }

    /// The left one begins at `start`.
    fn joined(&mut self, operator: Binary, left: Term, right: Term, start: usize) -> Parsed {
        let exponent = if operator == Binary::Power { right.node.fixed_value() } else { None };
        let measure = Measure::of_operator(operator, left.measure, right.measure, exponent);
        let measure = measure.map_err(|message| self.mistake(start, message))?;
        Ok(self.counted(areas::joined(operator, [left, right], measure, self.context.names)))
    }

    /// A number with its unit comes to just what the modeller would have written in sites or steps.
    fn measured(&mut self, amount: Term, unit: Term, start: usize) -> Parsed {
        let mut term = self.joined(Binary::Multiply, amount, unit, start)?;
        let is_literal = !term.node.any(&|node| matches!(node, Node::Constant { .. }));
        if let Some(value) = term.node.fixed_value().filter(|&value| is_literal && tidied(value) != value) {
            term.node = Node::Number(tidied(value));
        }
        Ok(term)
    }

    /// Blames what was read from `start` on.
    fn mistake(&self, start: usize, message: impl Into<String>) -> Mistake {
        Mistake { message: message.into(), span: self.tokens.since(start) }
    }

    fn check_size(&self, depth: usize) -> Result<(), Mistake> {
        if depth > limits::NESTING || self.terms > limits::FORMULA_TOKENS {
            let limit = format!("{} terms or {} levels", limits::FORMULA_TOKENS, limits::NESTING);
            return Err(self.tokens.mistake(format!("the formula is past the limit of {limit}")));
        }
        Ok(())
    }

    /// Reads up to the first operator that binds more loosely than `loosest`.
    fn expression(&mut self, loosest: Binding, depth: usize) -> Parsed {
        self.check_size(depth)?;
        let first = self.tokens.position();
        let mut left = self.operand(depth + 1)?;
        let mut has_compared = false;
        loop {
            if loosest <= Binding::Measure
                && let Some(unit) = self.unit(depth)?
            {
                left = self.measured(left, unit, first)?;
                continue;
            }
            let start = self.tokens.position();
            let Some(operator) = self.operator(loosest) else { return Ok(left) };
            let compares = operator.binding() == Binding::Comparison;
            if compares && has_compared {
                return Err(self.mistake(start, "comparisons do not chain: write `a < b and b < c`"));
            }
            has_compared |= compares;
            let right = self.expression(operator.loosest_on_right(), depth + 1)?;
            left = self.joined(operator, left, right, first)?;
        }
    }

    fn operator(&mut self, loosest: Binding) -> Option<Binary> {
        let mut tight_enough = Binary::OPERATORS.into_iter().filter(|operator| operator.binding() >= loosest);
        tight_enough.find(|operator| self.tokens.takes(operator.name()))
    }

    /// The unit after a number, with its power.
    fn unit(&mut self, depth: usize) -> Result<Option<Term>, Mistake> {
        let start = self.tokens.position();
        let Some(unit) = self.tokens.unit() else { return Ok(None) };
        self.check_size(depth)?;
        let node = self.context.unit(unit).map_err(|message| self.mistake(start, message))?;
        let unit = self.leaf(node);
        if self.tokens.takes(Binary::Power.name()) {
            let exponent = self.expression(Binding::Sign, depth + 1)?;
            return self.joined(Binary::Power, unit, exponent, start).map(Some);
        }
        Ok(Some(unit))
    }

    fn operand(&mut self, depth: usize) -> Parsed {
        if self.tokens.takes("(") {
            let inner = self.expression(Binding::Or, depth)?;
            self.close()?;
            return Ok(inner);
        }
        if self.tokens.takes("+") {
            return self.expression(Binding::Sign, depth);
        }
        let prefix = [Unary::Negate, Unary::Not].into_iter().find(|prefix| self.tokens.takes(prefix.name()));
        if let Some(prefix) = prefix {
            let Term { node, measure, volumes } = self.expression(prefix.binding(), depth)?;
            let measure = if prefix == Unary::Not { Measure::Bare } else { measure };
            return Ok(self.counted(Term::new(prefix.of(node), measure, volumes)));
        }
        if self.tokens.sees_a_number() {
            let number = self.tokens.number()?;
            self.refuse_unknown_unit()?;
            return Ok(self.leaf(Node::Number(number)));
        }
        let start = self.tokens.position();
        let name = self.tokens.name()?;
        if self.tokens.sees("(") {
            return self.call(&name, start, depth);
        }
        match self.context.find(&name) {
            Some(Meaning::Node(node)) => Ok(self.leaf(node)),
            Some(Meaning::Named { name, text }) => {
                let term = self.named(name, text, start, depth)?;
                Ok(self.counted(term))
            }
            None => Err(self.mistake(start, self.context.refusal(&name))),
        }
    }

    /// A word that follows a number, and is neither an operator nor a name, was meant as its unit.
    fn refuse_unknown_unit(&self) -> Result<(), Mistake> {
        let word = self.tokens.word();
        let is_known = Unit::find(word).is_some()
            || Binary::OPERATORS.iter().any(|operator| self.tokens.sees(operator.name()))
            || self.context.find(word).is_some();
        if is_known || !word.starts_with(char::is_alphabetic) {
            return Ok(());
        }
        let known = "`nm`, `um` (or `\u{b5}m`), `mm`, `s`, `min`, `hour` and `day`, with powers as in `um^2`";
        Err(self.tokens.mistake(format!("expected an operator or a unit at `{word}`; the units are {known}")))
    }

    fn close(&mut self) -> Result<(), Mistake> {
        if self.tokens.takes(")") { Ok(()) } else { Err(self.tokens.expected("`)`")) }
    }

    /// Reads one of the scene's `formulas` as if it stood here.
    fn named(&mut self, name: &'a str, text: &'a str, start: usize, depth: usize) -> Parsed {
        if self.within.contains(&name) {
            return Err(self.mistake(start, format!("`{name}` is defined by itself")));
        }
        let within = [&self.within[..], &[name]].concat();
        let mut inner =
            Parser { tokens: Tokens::new(text), context: self.context, within, terms: self.terms, draws: 0 };
        let parsed = inner.whole(depth);
        self.terms = inner.terms;
        parsed.map_err(|mistake| self.mistake(start, format!("in the formula `{name}`, {}", mistake.message)))
    }

    /// Reads a function's brackets. Its name begins at `start`.
    fn call(&mut self, name: &str, start: usize, depth: usize) -> Parsed {
        if let Some(how) = Gather::ALL.into_iter().find(|how| how.name() == name) {
            return self.gathering(how, start, depth);
        }
        if let Some(extreme) = Binary::FUNCTIONS.into_iter().find(|function| function.name() == name) {
            let mut arguments = self.arguments(depth)?.into_iter();
            let (Some(first), 1..) = (arguments.next(), arguments.len()) else {
                return Err(self.mistake(start, format!("`{name}` takes two or more values")));
            };
            return arguments.try_fold(first, |so_far, next| self.joined(extreme, so_far, next, start));
        }
        let Some(function) = Function::find(name) else {
            let known = Binary::FUNCTIONS.map(Binary::name).into_iter().chain(Function::all().map(|one| one.name));
            return Err(self.mistake(start, unknown("function", name, known.chain(Gather::ALL.map(Gather::name)))));
        };
        let chance = function.draws.then(|| self.chance(name, start)).transpose()?;
        let mut arguments = self.arguments(depth)?;
        if arguments.len() != function.written_arguments() {
            let wanted = ["one value", "two values", "three values"][function.written_arguments() - 1];
            return Err(self.mistake(start, format!("`{name}` takes {wanted}, not {}", arguments.len())));
        }
        let measures: Vec<Measure> = arguments.iter().map(|argument| argument.measure).collect();
        let measure = Measure::of_call(name, &measures).map_err(|message| self.mistake(start, message))?;
        let volumes = areas::of_call(name, &mut arguments, self.context.names);
        let nodes = arguments.into_iter().map(|argument| argument.node).chain(chance).collect();
        Ok(self.counted(Term::new(Node::Call(function, nodes), measure, volumes)))
    }

    fn arguments(&mut self, depth: usize) -> Result<Vec<Term>, Mistake> {
        self.tokens.takes("(");
        let mut arguments = vec![self.expression(Binding::Or, depth)?];
        while self.tokens.takes(",") {
            arguments.push(self.expression(Binding::Or, depth)?);
        }
        self.close()?;
        Ok(arguments)
    }

    /// A named formula is a place of its own, so it draws the same wherever it is used.
    fn chance(&mut self, function: &str, start: usize) -> Result<Node, Mistake> {
        let place = self.context.place_of_draws(function).map_err(|message| self.mistake(start, message))?;
        self.draws += 1;
        let key = match self.within.last() {
            Some(name) => key_of(&format!("formulas.{name}/{}", self.draws)),
            None => key_of(&format!("{place}/{}", self.draws)),
        };
        Ok(Node::Read { name: "chance".into(), variable: Variable::Chance(key) })
    }

    fn gathering(&mut self, how: Gather, start: usize, depth: usize) -> Parsed {
        let name = how.name();
        let fits = match self.context.scope {
            Scope::Cell | Scope::Site => true,
            Scope::Scene | Scope::Pair => how.is_over_all_cells(),
            Scope::Constants => false,
        };
        if !fits {
            return Err(self.mistake(start, self.context.out_of_scope(name)));
        }
        let outer = self.context;
        self.context = outer.in_other_cells();
        let arguments = self.arguments(depth)?;
        let Term { measure, volumes, .. } = arguments[0];
        let mut arguments = arguments.into_iter().map(|argument| Formula::of(argument.node));
        self.context = outer;
        let among_allowed = usize::from(how.is_over_all_cells());
        let (Some(of), true) = (arguments.next(), arguments.len() <= among_allowed) else {
            let wanted = ["one value", "one value, and perhaps a condition"][among_allowed];
            return Err(self.mistake(start, format!("`{name}` takes {wanted}")));
        };
        let variable = Variable::Gathered(Arc::new(Gathering { how, of, among: arguments.next() }));
        Ok(self.counted(Term::new(Node::Read { name: name.into(), variable }, measure, volumes)))
    }
}
