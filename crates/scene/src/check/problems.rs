//! What a check has to say about a scene.

use std::ops::Range;

use indexmap::IndexMap;

use crate::report::MOST_SHOWN;

/// Something to say about a place in the scene.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub path: String,
    pub message: String,
    /// The bytes to blame, if the place is a formula.
    pub within: Option<Range<usize>>,
}

#[derive(Default)]
pub struct Problems {
    pub in_scene: Vec<Problem>,
    /// Ready to show.
    pub in_files: Vec<String>,
}

impl Problems {
    /// Whether there are more than will be shown.
    pub(super) fn are_enough(&self) -> bool {
        self.in_scene.len() + self.in_files.len() > MOST_SHOWN
    }

    pub(super) fn is_empty(&self) -> bool {
        self.in_scene.is_empty() && self.in_files.is_empty()
    }
}

/// What there is to say about a scene that is valid.
#[derive(Clone, Debug, Default)]
pub struct Remarks {
    /// What is almost surely not meant.
    pub warnings: Vec<Problem>,
    /// By path, what each formula of constants came to.
    pub quantities: IndexMap<String, String>,
}
