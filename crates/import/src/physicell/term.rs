//! Arithmetic that gives the text of a formula, and works out what is constant.

use std::fmt;
use std::ops::{Add, Div, Mul, Sub};

use super::behaviours::Behaviour;
use crate::layout::number;

#[derive(Clone)]
pub struct Term {
    text: String,
    binding: Binding,
    pub shape: Shape,
}

/// How tightly a text holds together.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Sum,
    Product,
    Whole,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Number(f64),
    /// `factor * behaviour + added`, so that what acts on the behaviour can act on a parameter in its stead.
    Linear {
        behaviour: Behaviour,
        factor: f64,
        added: f64,
    },
    Other,
}

impl Term {
    /// A signal, a parameter or a unit.
    pub fn named(name: &str) -> Term {
        let is_plain = name.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '.');
        Term::whole(if is_plain { name.into() } else { format!("`{name}`") })
    }

    /// A text that needs no brackets, such as a call.
    pub fn whole(text: String) -> Term {
        Term { text, binding: Binding::Whole, shape: Shape::Other }
    }

    pub fn standing_for(self, behaviour: Behaviour) -> Term {
        Term { shape: Shape::Linear { behaviour, factor: 1.0, added: 0.0 }, ..self }
    }

    /// The same text, of which nothing more is known.
    pub fn opaque(self) -> Term {
        if self.value().is_some() { self } else { Term { shape: Shape::Other, ..self } }
    }

    pub fn value(&self) -> Option<f64> {
        if let Shape::Number(value) = self.shape { Some(value) } else { None }
    }

    pub fn is_zero(&self) -> bool {
        self.value() == Some(0.0)
    }

    pub fn sum(terms: impl IntoIterator<Item = Term>) -> Term {
        terms.into_iter().fold(0.0.into(), Add::add)
    }

    pub fn power(self, power: f64) -> Term {
        match self.value() {
            Some(value) => value.powf(power).into(),
            None if power == 1.0 => self,
            None => {
                let text = format!("{}^{}", self.within(Binding::Whole), number(power));
                Term { text, binding: Binding::Product, shape: Shape::Other }
            }
        }
    }

    pub fn ln(self) -> Term {
        self.value().map_or_else(|| Term::whole(format!("ln({self})")), |value| value.ln().into())
    }

    pub fn at_least(self, least: f64) -> Term {
        self.value().map_or_else(|| Term::whole(format!("max({self}, {})", number(least))), |own| own.max(least).into())
    }

    pub fn at_most(self, most: f64) -> Term {
        self.value().map_or_else(|| Term::whole(format!("min({self}, {})", number(most))), |own| own.min(most).into())
    }

    fn within(&self, needed: Binding) -> String {
        if self.binding < needed { format!("({self})") } else { self.text.clone() }
    }
}

impl From<f64> for Term {
    fn from(value: f64) -> Term {
        let value = value.clamp(-1e300, 1e300);
        let binding = if value < 0.0 { Binding::Sum } else { Binding::Whole };
        Term { text: number(value), binding, shape: Shape::Number(value) }
    }
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl<T: Into<Term>> Add<T> for Term {
    type Output = Term;

    fn add(self, other: T) -> Term {
        let other = other.into();
        let shape = match (self.shape, other.shape) {
            (Shape::Number(a), Shape::Number(b)) => return (a + b).into(),
            (Shape::Number(0.0), _) => return other,
            (_, Shape::Number(0.0)) => return self,
            (Shape::Linear { behaviour, factor, added }, Shape::Number(more))
            | (Shape::Number(more), Shape::Linear { behaviour, factor, added }) => {
                Shape::Linear { behaviour, factor, added: added + more }
            }
            _ => Shape::Other,
        };
        Term { text: format!("{self} + {other}"), binding: Binding::Sum, shape }
    }
}

impl<T: Into<Term>> Sub<T> for Term {
    type Output = Term;

    fn sub(self, other: T) -> Term {
        let other = other.into();
        match (self.value(), other.value()) {
            (Some(a), Some(b)) => (a - b).into(),
            (_, Some(0.0)) => self,
            _ => {
                let text = format!("{self} - {}", other.within(Binding::Product));
                Term { text, binding: Binding::Sum, shape: Shape::Other }
            }
        }
    }
}

impl<T: Into<Term>> Mul<T> for Term {
    type Output = Term;

    fn mul(self, other: T) -> Term {
        let other = other.into();
        let shape = match (self.shape, other.shape) {
            (Shape::Number(a), Shape::Number(b)) => return (a * b).into(),
            (Shape::Number(0.0), _) | (_, Shape::Number(0.0)) => return 0.0.into(),
            (Shape::Number(1.0), _) => return other,
            (_, Shape::Number(1.0)) => return self,
            (Shape::Linear { behaviour, factor, added }, Shape::Number(by))
            | (Shape::Number(by), Shape::Linear { behaviour, factor, added }) => {
                Shape::Linear { behaviour, factor: factor * by, added: added * by }
            }
            _ => Shape::Other,
        };
        let text = format!("{} * {}", self.within(Binding::Product), other.within(Binding::Product));
        Term { text, binding: Binding::Product, shape }
    }
}

impl<T: Into<Term>> Div<T> for Term {
    type Output = Term;

    fn div(self, other: T) -> Term {
        let other = other.into();
        match (self.value(), other.value()) {
            (Some(0.0), _) | (_, Some(1.0)) => self,
            (Some(a), Some(b)) => (a / b).into(),
            _ => {
                let text = format!("{} / {}", self.within(Binding::Product), other.within(Binding::Whole));
                Term { text, binding: Binding::Product, shape: Shape::Other }
            }
        }
    }
}
