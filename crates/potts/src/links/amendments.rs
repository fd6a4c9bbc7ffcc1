//! The links that a slab makes and breaks in its turn. It works on its own copies of the cells' ties, and the others
//! learn of it when the round ends.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::MutexGuard;
use std::sync::atomic::Ordering::Relaxed;

use morula_base::links::Entries;
use morula_base::threads::lock;

use super::{Change, Partner, Springs, Tie, has_room};
use crate::lattice::label::Slot;

#[derive(Clone, Copy)]
pub enum Amendment {
    Make { cells: [Slot; 2], entry: u16 },
    Break { cell: Slot, to: Partner },
}

#[derive(Default)]
pub struct Amendments {
    made: Vec<Amendment>,
    /// Of the cells that those touch.
    ties: BTreeMap<Slot, Vec<Tie>>,
}

impl Amendment {
    /// Each of its cells, with what is at the other end.
    fn ends(self) -> impl Iterator<Item = (Slot, Partner)> {
        let (cell, to) = match self {
            Amendment::Make { cells: [a, b], .. } => (a, Partner::Cell(b)),
            Amendment::Break { cell, to } => (cell, to),
        };
        let back = match to {
            Partner::Cell(other) => Some((other, Partner::Cell(cell))),
            Partner::Anchor(_) => None,
        };
        [(cell, to)].into_iter().chain(back)
    }

    fn apply(self, ties: &mut Vec<Tie>, to: Partner, entries: &Entries) {
        match self {
            Amendment::Make { entry, .. } => {
                ties.push(Tie { to, spring: entries.all()[usize::from(entry)].spring, entry: Some(entry) });
            }
            Amendment::Break { .. } => ties.retain(|tie| tie.to != to),
        }
    }
}

/// A cell's ties as one slab sees them. Hold only one at a time.
pub struct SeenTies<'a> {
    slot: Slot,
    former: &'a [Tie],
    amendments: Option<MutexGuard<'a, Amendments>>,
}

impl Deref for SeenTies<'_> {
    type Target = [Tie];

    #[inline(always)]
    fn deref(&self) -> &[Tie] {
        self.amendments.as_ref().and_then(|own| own.ties.get(&self.slot)).map_or(self.former, Vec::as_slice)
    }
}

impl Springs {
    #[inline(always)]
    pub(super) fn ties(&self, slot: Slot, slab: usize) -> SeenTies<'_> {
        let amendments = self.glances[slot].is_amended.load(Relaxed).then(|| lock(&self.amendments[slab]));
        SeenTies { slot, former: &self.cells[slot].ties, amendments }
    }

    #[cold]
    pub(super) fn amend(&self, amendment: Amendment, slab: usize) {
        let mut own = lock(&self.amendments[slab]);
        own.made.push(amendment);
        for (slot, to) in amendment.ends() {
            let cell = &self.cells[slot];
            self.glances[slot].is_amended.store(true, Relaxed);
            self.glances[slot].leeway.give_up();
            amendment.apply(own.ties.entry(slot).or_insert_with(|| cell.ties.clone()), to, &self.entries);
        }
    }

    /// In the order of the slabs.
    pub(super) fn adopt_amendments(&mut self) {
        for slab in 0..self.amendments.len() {
            let own = self.amendments[slab].get_mut().unwrap_or_else(|poisoned| poisoned.into_inner());
            if !own.made.is_empty() {
                std::mem::take(own).made.into_iter().for_each(|amendment| self.adopt(amendment));
            }
        }
        self.round += 1;
    }

    fn adopt(&mut self, amendment: Amendment) {
        for (slot, _) in amendment.ends() {
            *self.glances[slot].is_amended.get_mut() = false;
        }
        let pair = |a: Slot, b: Slot| [a.min(b), a.max(b)];
        match amendment {
            Amendment::Make { cells: [a, b], entry } => {
                // A frozen or a long cell can reach into several slabs, which may each have taken its last place.
                if ![a, b].iter().all(|&slot| has_room(&self.cells[slot].ties, &self.entries, entry)) {
                    return;
                }
                self.outcomes.insert(pair(a, b), true);
            }
            Amendment::Break { cell, to: Partner::Cell(other) } => _ = self.outcomes.insert(pair(cell, other), false),
            Amendment::Break { cell, to } => self.broken_anchors.push(Change::Broken(cell, to)),
        }
        for (slot, to) in amendment.ends() {
            amendment.apply(&mut self.cells[slot].ties, to, &self.entries);
            self.note_room(slot);
        }
    }
}
