//! The attempts of cells that are too long for the layout. Such a cell could reach into two slabs that run at once, so
//! it stands still in their turns, and has turns of its own in between.
//!
//! A draw picks a site on its border, a neighbour, and which of the two is the source. So each ordered pair of
//! neighbours is tried 1/Z times a step, as in a slab.

use indexmap::IndexSet;
use morula_base::random::{Purpose, Stream, Streams};
use rand::RngExt;

use crate::PackedLattice;
use crate::kernel::Offer;
use crate::lattice::grid::{Neighbourhood, Site, beside};
use crate::lattice::label::{Label, Slot, can_trade, slot_of};

pub struct LongCells {
    slots: Vec<Slot>,
    /// Each of their sites that could trade with a neighbour, and some that could earlier in this step.
    border: IndexSet<Site>,
    stream: Stream,
    /// In steps.
    time_left: f64,
}

impl LongCells {
    /// Marks each cell that can move and is wider than the layout allows, until [`LongCells::release`].
    pub fn mark(lattice: &mut PackedLattice, streams: Streams) -> Option<LongCells> {
        let mut slots: Vec<Slot> =
            lattice.mobile().filter(|&slot| lattice.span(slot) > lattice.border.widest_allowed).collect();
        if slots.is_empty() {
            return None;
        }
        slots.sort_unstable_by_key(|&slot| lattice.id(slot));
        let mut border = IndexSet::new();
        for &slot in &slots {
            lattice.records[slot].is_long = true;
            border.extend(lattice.sites(slot).into_iter().filter(|&site| lattice.is_on_border(site)));
        }
        Some(LongCells { slots, border, stream: streams.open(Purpose::LongCells, 0, 0), time_left: 0.0 })
    }

    pub fn release(self, lattice: &mut PackedLattice) {
        for slot in self.slots {
            lattice.records[slot].is_long = false;
        }
    }

    /// Begins a turn that lasts this share of a step.
    pub fn begin_turn(&mut self, share: f64) {
        // A turn ends with a whole draw. Starting within one keeps their expected number right.
        self.time_left = share - self.stream.random::<f64>() * self.tick();
    }

    /// The turn's next attempt, with the draw for its acceptance.
    pub fn next_attempt(&mut self, lattice: &PackedLattice) -> Option<(Offer, u32)> {
        while self.time_left > 0.0 && !self.border.is_empty() {
            self.time_left -= self.tick();
            if let Some(offer) = self.draw(lattice) {
                return Some((offer, self.stream.random()));
            }
        }
        None
    }

    /// Lists what a copy into this site has brought to the border.
    pub fn notice_copy(&mut self, lattice: &PackedLattice, target: Site) {
        let grid = &lattice.grid;
        let neighbours = grid.around(grid.point(target), Neighbourhood::Copy).map(|at| grid.site(at));
        let sites = std::iter::once(target).chain(neighbours);
        self.border.extend(sites.filter(|&site| is_long(lattice, lattice.labels[site])));
    }

    /// The time of a draw. Each site has two in a step, one for each direction.
    fn tick(&self) -> f64 {
        0.5 / self.border.len() as f64
    }

    fn draw(&mut self, lattice: &PackedLattice) -> Option<Offer> {
        let offsets = &lattice.grid.copy.offsets;
        // Draws of a `usize` would differ between processors.
        let site = self.border[self.stream.random_range(0..self.border.len() as u32) as usize];
        let index = self.stream.random_range(0..offsets.len() as u32) as usize;
        let own = lattice.labels[site];
        let other = lattice.labels[beside(site, offsets[index])];
        if !can_trade(own, other) || !is_long(lattice, own) {
            return None;
        }
        let would_lose: bool = self.stream.random();
        if would_lose {
            return Some(Offer { target: site, neighbour: index });
        }
        // What one long cell gains from another is drawn as the other's loss.
        if is_long(lattice, other) {
            return None;
        }
        let back = offsets.iter().position(|&offset| offset == -offsets[index])?;
        let there = lattice.space().beside(lattice.grid.point(site), lattice.grid.copy.steps[index]);
        Some(Offer { target: lattice.site_at(there)?, neighbour: back })
    }
}

fn is_long(lattice: &PackedLattice, label: Label) -> bool {
    lattice.records[slot_of(label)].is_long
}
