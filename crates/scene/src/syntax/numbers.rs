//! Places that take a number or one other form.

use serde::de::{self, Deserializer, SeqAccess, Visitor};
use serde::{Deserialize, Serialize};

/// A number, or a formula in quotes.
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

/// One number for every axis, or a list.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum PerAxis {
    All(f64),
    Each(Vec<f64>),
}

/// Reads a number or one other form. `serde(untagged)` would lose the message and the place of a mistake.
macro_rules! number_or {
    ($type:ident :: $number:ident, $expected:literal, $other:item) => {
        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                struct Either;
                impl<'de> Visitor<'de> for Either {
                    type Value = $type;
                    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                        f.write_str($expected)
                    }
                    fn visit_f64<E: de::Error>(self, number: f64) -> Result<$type, E> {
                        Ok($type::$number(number))
                    }
                    fn visit_i64<E: de::Error>(self, number: i64) -> Result<$type, E> {
                        Ok($type::$number(number as f64))
                    }
                    fn visit_u64<E: de::Error>(self, number: u64) -> Result<$type, E> {
                        Ok($type::$number(number as f64))
                    }
                    $other
                }
                deserializer.deserialize_any(Either)
            }
        }
    };
}

number_or!(
    Quantity::Number,
    "a number, or a formula in quotes",
    fn visit_str<E: de::Error>(self, text: &str) -> Result<Quantity, E> {
        Ok(Quantity::Formula(text.into()))
    }
);

number_or!(
    PerAxis::All,
    "a number, or a list with one for each axis",
    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<PerAxis, A::Error> {
        Vec::deserialize(de::value::SeqAccessDeserializer::new(list)).map(PerAxis::Each)
    }
);
