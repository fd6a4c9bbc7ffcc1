//! Expressions as trees: read in muParser's syntax, and printed in a scene's once their symbols are resolved.

mod evaluate;
pub mod functions;
mod parse;
mod print;

use std::ops::{Add, Div, Mul, Neg, Sub};
use std::rc::Rc;

pub use self::parse::parse;

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Number(f64),
    /// A name as the other tool has it.
    Symbol(String),
    /// A name as a scene has it.
    Signal(Place, String),
    /// A part that keeps its name, as one of the scene's `constants` or `formulas`.
    Named(String, Rc<Expr>),
    /// An operator or a function, with its operands.
    Apply(String, Vec<Expr>),
}

/// What a value belongs to, and so what a formula is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Scene,
    Cell,
    Site,
}

const DRAWS: [&str; 2] = ["uniform", "normal"];
const OVER_NEIGHBOURS: [&str; 4] = ["neighbour_sum", "neighbour_mean", "contact_sum", "contact_mean"];
const OVER_ALL_CELLS: [&str; 4] = ["total", "mean", "lowest", "highest"];
const CONDITIONS: [&str; 9] = ["<", "<=", ">", ">=", "==", "!=", "and", "or", "not"];

impl Expr {
    pub fn of_cell(name: impl Into<String>) -> Expr {
        Expr::Signal(Place::Cell, name.into())
    }

    pub fn is_kind(kind: &str) -> Expr {
        Expr::of_cell(format!("is.{kind}"))
    }

    /// The number of the step.
    pub fn step() -> Expr {
        Expr::Signal(Place::Scene, "time".into())
    }

    /// What is plain from the operands' numbers is worked out, but named constants stay.
    pub fn apply(name: &str, operands: impl Into<Vec<Expr>>) -> Expr {
        use Expr::Number;
        let operands = operands.into();
        match (name, operands.as_slice()) {
            ("+", [Number(0.0), other] | [other, Number(0.0)])
            | ("*", [Number(1.0), other] | [other, Number(1.0)])
            | ("-", [other, Number(0.0)])
            | ("/" | "^", [other, Number(1.0)])
            | ("if", [Number(0.0), _, other])
            | ("if", [Number(_), other, _]) => return other.clone(),
            ("if", [_, then, otherwise]) if then == otherwise => return then.clone(),
            ("if", [condition, Number(1.0), Number(0.0)]) if condition.is_condition() => return condition.clone(),
            ("-", [Number(0.0), other]) => return -other.clone(),
            ("*", [Number(0.0), _] | [_, Number(0.0)]) => return Number(0.0),
            ("/", [Number(0.0), divisor]) if *divisor != Number(0.0) => return Number(0.0),
            _ => {}
        }
        let are_numbers = operands.iter().all(|operand| matches!(operand, Number(_)));
        let whole = Expr::Apply(name.into(), operands);
        let value = are_numbers.then(|| whole.fixed()).flatten();
        value.filter(|value| value.is_finite()).map_or(whole, Number)
    }

    pub fn with(self, operator: &str, other: impl Into<Expr>) -> Expr {
        Expr::apply(operator, [self, other.into()])
    }

    pub fn inside(self, function: &str) -> Expr {
        Expr::apply(function, [self])
    }

    pub fn choose(self, then: impl Into<Expr>, otherwise: impl Into<Expr>) -> Expr {
        Expr::apply("if", [self, then.into(), otherwise.into()])
    }

    pub fn named(self, name: &str) -> Expr {
        Expr::Named(name.into(), Rc::new(self))
    }

    pub fn length(vector: &[Expr; 3]) -> Expr {
        Expr::sum(vector.iter().map(|part| part.clone().with("^", 2.0))).inside("sqrt")
    }

    pub fn sum(terms: impl IntoIterator<Item = Expr>) -> Expr {
        terms.into_iter().fold(0.0.into(), Add::add)
    }

    /// For a parameter that cannot be negative. A fixed one is left to the scene's check.
    pub fn not_negative(self) -> Expr {
        if self.fixed().is_some() { self } else { self.with("max", 0.0) }
    }

    /// Some of Morpheus's conditions hold from 1 on, and not at any number but 0.
    pub fn reaches_one(self) -> Expr {
        if self.is_condition() { self } else { self.with(">=", 1.0) }
    }

    fn is_condition(&self) -> bool {
        self.calls(&CONDITIONS) || matches!(self, Expr::Signal(_, name) if name.starts_with("is."))
    }

    fn calls(&self, functions: &[&str]) -> bool {
        matches!(self, Expr::Apply(name, _) if functions.contains(&name.as_str()))
    }

    pub fn is_draw(&self) -> bool {
        self.calls(&DRAWS)
    }

    pub fn is_over_neighbours(&self) -> bool {
        self.calls(&OVER_NEIGHBOURS)
    }

    pub fn is_over_all_cells(&self) -> bool {
        self.calls(&OVER_ALL_CELLS)
    }

    pub fn parts(&self) -> &[Expr] {
        match self {
            Expr::Named(_, inner) => std::slice::from_ref(inner),
            Expr::Apply(_, operands) => operands,
            _ => &[],
        }
    }

    pub fn symbols(&self) -> Vec<&str> {
        if let Expr::Symbol(name) = self { vec![name] } else { self.parts().iter().flat_map(Expr::symbols).collect() }
    }

    /// Whether it, or a part at any depth, passes the test.
    pub fn any(&self, test: &impl Fn(&Expr) -> bool) -> bool {
        test(self) || self.parts().iter().any(|part| part.any(test))
    }

    /// Whether it differs between cells, or between sites.
    pub fn reads(&self, place: Place) -> bool {
        matches!(self, Expr::Signal(of, _) if *of == place)
            || !self.is_over_all_cells() && self.parts().iter().any(|part| part.reads(place))
    }

    pub fn reads_a_mean_of_a_field(&self) -> bool {
        self.any(&|part| matches!(part, Expr::Signal(Place::Cell, name) if name.starts_with("field.")))
    }

    /// Without the names around it.
    pub fn bare(&self) -> &Expr {
        if let Expr::Named(_, inner) = self { inner.bare() } else { self }
    }

    /// With the outermost parts that have a replacement replaced.
    pub fn replaced(&self, replacement: &mut impl FnMut(&Expr) -> Option<Expr>) -> Expr {
        replacement(self).unwrap_or_else(|| match self {
            Expr::Named(name, inner) => inner.replaced(replacement).named(name),
            Expr::Apply(name, operands) => {
                Expr::apply(name, Vec::from_iter(operands.iter().map(|operand| operand.replaced(replacement))))
            }
            _ => self.clone(),
        })
    }
}

impl From<f64> for Expr {
    fn from(value: f64) -> Expr {
        Expr::Number(value)
    }
}

macro_rules! arithmetic {
    ($($trait:ident $method:ident $symbol:literal),*) => { $(
        impl<T: Into<Expr>> $trait<T> for Expr {
            type Output = Expr;

            fn $method(self, other: T) -> Expr {
                self.with($symbol, other)
            }
        }
    )* };
}

arithmetic!(Add add "+", Sub sub "-", Mul mul "*", Div div "/");

impl Neg for Expr {
    type Output = Expr;

    fn neg(self) -> Expr {
        self.inside("-")
    }
}
