//! A kind's `triggers`, `at_division` and `on_becoming`.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{Quantity, is_default};

/// A formula for each of some names or paths.
pub type Formulas = IndexMap<String, Quantity>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Trigger {
    #[serde(default, skip_serializing_if = "is_default")]
    pub when: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub rate: Option<Quantity>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub with: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub with_id: Option<String>,
    pub actions: Vec<CellAction>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Becoming {
    #[serde(skip_serializing_if = "is_default")]
    pub keeps: Option<Vec<String>>,
    #[serde(skip_serializing_if = "is_default")]
    pub draws: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum CellAction {
    Assign(Formulas),
    Divide,
    Become(String),
    Die {
        #[serde(default, skip_serializing_if = "is_default")]
        cause: Option<String>,
    },
    Other(Vec<CellAction>),
}
