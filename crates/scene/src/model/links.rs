//! Links that are made by a table or a host, and not by the sweep.

pub use morula_base::links::{Entries, Entry, Spring};

use super::parameter::Range;
use super::placement::Placement;
use super::{Action, Model, Product};

/// The ranges keep every energy and tension finite.
pub const STRENGTH: Range = Range(0.0, 1e100);
pub const LENGTH: Range = Range(0.0, 1e9);
pub const COORDINATE: Range = Range(-1e9, 1e9);

/// The values that a link has of its own. It takes the others from the entry that covers it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct OwnValues {
    pub strength: Option<f64>,
    pub length: Option<f64>,
    pub breaks_at: Option<f64>,
}

impl OwnValues {
    pub fn check(self) -> Result<(), String> {
        let breaks_at = self.breaks_at.filter(|&length| length != f64::INFINITY);
        [("strength", self.strength, STRENGTH), ("length", self.length, LENGTH), ("breaks_at", breaks_at, LENGTH)]
            .into_iter()
            .try_for_each(|(name, value, range)| value.map_or(Ok(()), |value| range.check(name, value).map(drop)))
    }

    /// For a link between two cells.
    pub fn spring(self, entry: Option<&Entry>) -> Result<Spring, &'static str> {
        const UNCOVERED: &str = "no entry of `links` covers these two cells, so their link needs a `strength` and a \
            `length` of its own. An entry with `most: 0` gives its values and forms no links";
        let usual = entry.map(|entry| entry.spring);
        Ok(Spring {
            strength: self.strength.or(usual.map(|usual| usual.strength)).ok_or(UNCOVERED)?,
            length: self.length.or(usual.map(|usual| usual.length)).ok_or(UNCOVERED)?,
            breaks_at: self.breaks_at.or(usual.map(|usual| usual.breaks_at)).unwrap_or(f64::INFINITY),
        })
    }

    pub fn spring_of_anchor(self) -> Result<Spring, &'static str> {
        let own = OwnValues { length: self.length.or(Some(0.0)), ..self };
        own.spring(None).map_err(|_| "an anchor needs a `strength`: no entry of `links` covers it")
    }
}

/// A row of a `links` table. Cells are known by their places in the listing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ListedLink {
    pub cell: usize,
    pub to: ListedEnd,
    pub values: OwnValues,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ListedEnd {
    Cell(usize),
    Anchor([f64; 3]),
}

impl Model {
    /// Whether the scene has links at some time, or asks for those that a host may make.
    pub fn tells_of_links(&self) -> bool {
        let lists_links = |placement: &Placement| !placement.listed_links().is_empty();
        let brings_links = |action: &Action| match action {
            Action::Set(setting) => setting.section() == "links",
            Action::Place { cells } => cells.iter().any(lists_links),
            _ => false,
        };
        !self.links.all().is_empty()
            || self.outputs.is_on(Product::Links)
            || self.cells.iter().any(lists_links)
            || self.timeline.iter().flat_map(|entry| &entry.actions).any(brings_links)
    }
}
