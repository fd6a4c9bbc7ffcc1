//! Every field and variant of [`crate::syntax`] that is no parameter of a kind. A test holds the two together.

/// Declares `fn forms()`. Each form is `struct` or `enum`, and each entry `name: shape, facts;` under its help.
macro_rules! forms {
    ($($keyword:tt $form:ident { $(#[doc = $help:literal] $name:tt: $shape:expr $(, $fact:ident($($value:expr)?))*;)* })*) => {
        pub fn forms() -> Vec<(&'static str, $crate::vocabulary::Form)> {
            use $crate::vocabulary::{Entry, Form as Whole};
            vec![$((stringify!($form), Whole {
                is_choice: stringify!($keyword) == "enum",
                entries: vec![$(Entry::new(stringify!($name), $help, $shape)$(.$fact($($value)?))*),*],
            })),*]
        }
    };
}

mod chemistry;
mod kind;
mod placements;
mod scene;

use indexmap::IndexMap;

use super::Names::{Known, New};
use super::Shape::{Any, Flag, Form, Formula, Name, Nothing, Number, PerAxis, Text};
use super::{Names, list, map};
use crate::model::behaviour::Dimension;
use crate::model::formula::Scope;

const LENGTH: Dimension = Dimension::LENGTH;
const TIME: Dimension = Dimension::TIME;
const RATE: Dimension = Dimension::RATE;

const KINDS: Names = Known(&["KIND"]);
const SPECIES: Names = Known(&["SPECIES"]);
const PARAMETERS: Names = Known(&["PARAMETER"]);
const COMPARTMENTS: Names = Known(&["COMPARTMENT", "KIND", "ORGANELLE"]);

pub fn all() -> IndexMap<&'static str, super::Form> {
    [scene::forms(), kind::forms(), placements::forms(), chemistry::forms()].into_iter().flatten().collect()
}
