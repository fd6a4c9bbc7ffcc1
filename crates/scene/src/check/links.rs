//! The scene's `links`, and the tables of links beside its placements.

use super::Checker;
use crate::files::links::LinkTable;
use crate::model::behaviour::Dimension;
use crate::model::links::{Entries, Entry, LENGTH, STRENGTH, Spring};
use crate::model::parameter::Range;
use crate::model::placement::Listing;
use crate::syntax;

/// Where the positions of a placement's files lie on the lattice.
pub(super) struct Frame {
    pub scale: [f64; 3],
    pub offset: [f64; 3],
}

impl Checker<'_> {
    pub(super) fn link_entries(&mut self, written: &[syntax::Link]) -> Entries {
        let mut entries = Entries::default();
        let mut paths = Vec::new();
        for (index, written) in written.iter().enumerate() {
            let path = format!("links.{index}");
            let Some(entry) = self.link_entry(&path, written) else { continue };
            match entries.add(entry) {
                Ok(()) => paths.push(path),
                Err(earlier) => {
                    let earlier = &paths[usize::from(earlier)];
                    self.flag(&format!("{path}.between"), format!("`{earlier}` is an entry for these kinds already"));
                }
            }
        }
        entries
    }

    fn link_entry(&mut self, path: &str, written: &syntax::Link) -> Option<Entry> {
        let at = |field: &str| format!("{path}.{field}");
        let spring = Spring {
            strength: self.quantity(&at("strength"), &written.strength, Dimension::ANY, STRENGTH),
            length: self.quantity(&at("length"), &written.length, Dimension::LENGTH, LENGTH),
            breaks_at: written
                .breaks_at
                .as_ref()
                .map_or(f64::INFINITY, |length| self.quantity(&at("breaks_at"), length, Dimension::LENGTH, LENGTH)),
        };
        if spring.breaks_at < spring.length {
            self.warn(&at("breaks_at"), "`breaks_at` is below `length`, so these links break before they are at rest");
        }
        let most = written.most.as_ref();
        let most = most.map_or(1, |most| self.whole(&at("most"), most, Dimension::NONE, 0, u32::MAX.into()) as u32);
        let activation = self.quantity(&at("activation"), &written.activation, Dimension::ANY, Range(-1e100, 1e100));
        let [a, b] = &written.between[..] else {
            self.flag(&at("between"), format!("`between` needs two kinds, not {}", written.between.len()));
            return None;
        };
        let a = self.look_up(&at("between.0"), |names| names.kind(a));
        let b = self.look_up(&at("between.1"), |names| names.kind(b));
        Some(Entry { kinds: [a?, b?], internal: written.internal, spring, most, activation })
    }

    /// Adds the links of the placement's table, if it names one.
    pub(super) fn with_links(
        &mut self,
        path: &str,
        name: Option<&str>,
        listing: Listing,
        Frame { scale, offset }: Frame,
    ) -> Option<Listing> {
        let Some(name) = name else { return Some(listing) };
        let (file, text) = self.text_file(path, "links", name)?;
        // In a run that is resumed, the first links are made, and the entries may have changed since the start.
        let is_resumed = self.files.first_cells_are_placed;
        if is_resumed && path.starts_with("cells.") {
            return Some(listing);
        }
        let entries = (!is_resumed).then_some(&self.links);
        let links =
            LinkTable { cells: &listing.cells, entries, axes: self.names.axes, scale, offset }.read(&file, &text);
        Some(Listing { links: self.in_file(links)?, ..listing })
    }
}
