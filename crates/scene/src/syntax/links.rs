//! The scene's `links`.

use serde::{Deserialize, Serialize};

use super::{Number, is_default};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Link {
    pub between: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub internal: bool,
    pub strength: Number,
    pub length: Number,
    #[serde(default, skip_serializing_if = "is_default")]
    pub breaks_at: Option<Number>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub most: Option<Number>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub activation: Number,
    #[serde(default, skip_serializing_if = "is_default")]
    pub at_start: bool,
}
