//! Places that take a number or one other form.

use serde::de::{self, Deserializer, SeqAccess, Visitor};
use serde::{Deserialize, Serialize};

/// A number that is known before a run: it may be a formula of constants and units, in quotes.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Number {
    Literal(f64),
    Formula(String),
}

impl Number {
    pub fn literal(&self) -> Option<f64> {
        match self {
            Number::Literal(value) => Some(*value),
            Number::Formula(_) => None,
        }
    }

    pub fn list(values: &[f64]) -> Vec<Number> {
        values.iter().copied().map(Number::Literal).collect()
    }
}

impl Default for Number {
    fn default() -> Number {
        Number::Literal(0.0)
    }
}

impl From<f64> for Number {
    fn from(value: f64) -> Number {
        Number::Literal(value)
    }
}

impl std::fmt::Display for Number {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Number::Literal(value) => value.fmt(f),
            Number::Formula(text) => text.fmt(f),
        }
    }
}

/// A number, or a formula in quotes that is evaluated during the run.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Quantity {
    Number(f64),
    Formula(String),
}

impl Quantity {
    /// A number is a formula too.
    pub(crate) fn text(&self) -> String {
        match self {
            Quantity::Number(number) => crate::model::parameter::Digits(*number).to_string(),
            Quantity::Formula(text) => text.clone(),
        }
    }
}

impl Default for Quantity {
    fn default() -> Quantity {
        Quantity::Number(0.0)
    }
}

impl From<f64> for Quantity {
    fn from(value: f64) -> Quantity {
        Quantity::Number(value)
    }
}

/// One number for every axis, or a list.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum PerAxis {
    All(Number),
    Each(Vec<Number>),
}

/// Like a [`Number`], but a literal keeps all its 64 bits.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Seed {
    Literal(u64),
    Formula(String),
}

/// Reads whichever form is written. `serde(untagged)` would lose the message and the place of a mistake.
macro_rules! one_of {
    ($type:ident, $expected:literal, $($form:item)*) => {
        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                struct Forms;
                impl<'de> Visitor<'de> for Forms {
                    type Value = $type;
                    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                        f.write_str($expected)
                    }
                    $($form)*
                }
                deserializer.deserialize_any(Forms)
            }
        }
    };
}

/// The same, where one form is any number.
macro_rules! number_or {
    ($type:ident :: $number:ident, $expected:literal, $($other:item)*) => {
        one_of!($type, $expected,
            fn visit_f64<E: de::Error>(self, number: f64) -> Result<$type, E> {
                Ok($type::$number(number.into()))
            }
            fn visit_i64<E: de::Error>(self, number: i64) -> Result<$type, E> {
                self.visit_f64(number as f64)
            }
            fn visit_u64<E: de::Error>(self, number: u64) -> Result<$type, E> {
                self.visit_f64(number as f64)
            }
            fn visit_i128<E: de::Error>(self, number: i128) -> Result<$type, E> {
                self.visit_f64(number as f64)
            }
            fn visit_u128<E: de::Error>(self, number: u128) -> Result<$type, E> {
                self.visit_f64(number as f64)
            }
            $($other)*
        );
    };
}

number_or! {
    Number::Literal,
    "a number, or a formula in quotes",
    fn visit_str<E: de::Error>(self, text: &str) -> Result<Number, E> {
        Ok(Number::Formula(text.into()))
    }
}

number_or! {
    Quantity::Number,
    "a number, or a formula in quotes",
    fn visit_str<E: de::Error>(self, text: &str) -> Result<Quantity, E> {
        Ok(Quantity::Formula(text.into()))
    }
}

number_or! {
    PerAxis::All,
    "a number, or a list with one for each axis",
    fn visit_str<E: de::Error>(self, text: &str) -> Result<PerAxis, E> {
        Ok(PerAxis::All(Number::Formula(text.into())))
    }
    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<PerAxis, A::Error> {
        Vec::deserialize(de::value::SeqAccessDeserializer::new(list)).map(PerAxis::Each)
    }
}

one_of! {
    Seed,
    "a whole number from 0, or a formula in quotes",
    fn visit_u64<E: de::Error>(self, seed: u64) -> Result<Seed, E> {
        Ok(Seed::Literal(seed))
    }
    fn visit_str<E: de::Error>(self, text: &str) -> Result<Seed, E> {
        Ok(Seed::Formula(text.into()))
    }
}
