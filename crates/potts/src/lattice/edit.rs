//! Changing owners outside the sweep: paint any number of sites, then settle once.

use std::collections::HashMap;

use morula_base::KindIndex;
use morula_base::space::Point;
use smallvec::SmallVec;

use super::bounds::Bounds;
use super::grid::Site;
use super::label::{self, FROZEN, Label, MEDIUM, SLOT_MASK, Slot};
use super::{CellRecord, Emptied, NOBODY, Occupant, PackedLattice};

type LayerCounts = [SmallVec<[u32; 32]>; 3];

/// A box that fits a cell's sites, and their number.
pub(crate) struct TightBox {
    pub bounds: Bounds,
    pub volume: f64,
}

impl PackedLattice {
    /// A slot for a new cell. It counts as emptied if it has no site when the lattice is next settled.
    pub fn admit(&mut self, id: u32, kind: KindIndex, frozen: bool) -> Slot {
        assert!(id != 0, "a cell's id is not 0");
        self.assert_kind(kind);
        let slot = self.free.pop().unwrap_or_else(|| self.add_slot());
        self.occupants[slot] = Occupant { id, label: label::label(slot, kind, frozen), cluster: id };
        self.await_settling(slot, None);
        slot
    }

    fn add_slot(&mut self) -> Slot {
        let slot = self.slots();
        assert!(slot <= SLOT_MASK as Slot, "a label has no room for more cells");
        self.occupants.push(NOBODY);
        self.records.push(CellRecord::default());
        self.bounds.push(Bounds::default());
        self.tables.adhesions.grow_to(slot + 1);
        slot
    }

    #[track_caller]
    fn assert_kind(&self, kind: KindIndex) {
        assert!(usize::from(kind) < self.kinds(), "there is no kind {kind}");
    }

    /// Turns a cell's sites to medium and frees its slot. No other cell's counters change.
    pub fn evict(&mut self, slot: Slot) {
        self.assert_cell(slot);
        self.rewrite(slot, MEDIUM);
        self.unsettled.remove(&slot);
        self.occupants[slot] = NOBODY;
        self.records[slot] = CellRecord::default();
        self.bounds[slot] = Bounds::default();
        self.free.push(slot);
    }

    pub fn relabel(&mut self, slot: Slot, kind: KindIndex, frozen: bool) {
        self.assert_cell(slot);
        self.assert_kind(kind);
        let label = label::label(slot, kind, frozen);
        if label == self.occupants[slot].label {
            return;
        }
        self.rewrite(slot, label);
        self.occupants[slot].label = label;
        if !frozen {
            self.border.notice_span(self.span(slot));
        }
    }

    pub fn set_cluster(&mut self, slot: Slot, cluster: u32) {
        self.assert_cell(slot);
        self.occupants[slot].cluster = cluster;
    }

    fn rewrite(&mut self, slot: Slot, label: Label) {
        for site in self.sites(slot) {
            self.write(self.grid.point(site), label, label != MEDIUM);
        }
    }

    fn write(&mut self, at: Point, label: Label, keeps_activity: bool) {
        let site = self.grid.site(at);
        let thaws = self.labels[site] & !label & FROZEN != 0;
        let clears_activity = !keeps_activity && self.highest_activity > 0;
        self.grid.for_each_image(at, |image| {
            self.labels[image] = label;
            if clears_activity {
                self.expiry[image] = 0;
            }
        });
        if let Some(journal) = &mut self.journal {
            journal.push(site as u32);
        }
        if thaws && !self.border.crowded {
            // Pairs with a frozen site were left out of the border lists.
            self.list_with_neighbours(site);
        }
    }

    /// Gives a site inside the lattice to a cell, or to the medium (slot 0). Follow with [`PackedLattice::settle`].
    pub fn paint(&mut self, at: Point, slot: Slot, keeps_activity: bool) {
        assert!(self.grid.contains(at), "{at:?} is outside the lattice");
        let former = self.slot_at(self.grid.site(at));
        if former == slot {
            return;
        }
        if slot != 0 {
            self.assert_cell(slot);
            self.unsettle(slot);
            self.bounds[slot].stretch(at, 0, &self.grid.space);
        }
        if former != 0 {
            self.unsettle(former);
        }
        self.write(at, self.occupants[slot].label, keeps_activity);
    }

    fn unsettle(&mut self, slot: Slot) {
        if !self.records[slot].is_unsettled {
            self.await_settling(slot, Some(self.centre(slot)));
            self.records[slot].volume = 0.0;
        }
    }

    fn await_settling(&mut self, slot: Slot, centre: Option<[f64; 3]>) {
        self.unsettled.insert(slot, centre);
        self.records[slot].is_unsettled = true;
        self.paintings.resize(self.slots(), 0);
        self.paintings[slot] = self.paintings[slot].wrapping_add(1);
    }

    /// A count that stays the same for as long as a slot's sites change by copies alone.
    pub fn paintings(&self, slot: Slot) -> u32 {
        self.paintings.get(slot).copied().unwrap_or(0)
    }

    /// Has a new cell's track start near this unwrapped position, and not inside the lattice.
    pub fn continue_track(&mut self, slot: Slot, from: [f64; 3]) {
        self.assert_cell(slot);
        self.await_settling(slot, Some(from));
    }

    pub(crate) fn is_settled(&self) -> bool {
        self.unsettled.is_empty()
    }

    /// Counts the painted cells again and lists their borders.
    pub fn settle(&mut self) {
        self.settle_with(&self.scattered_cells());
    }

    /// A cell is looked for in its box, unless `sites` lists where it is.
    pub(super) fn settle_with(&mut self, sites: &HashMap<Slot, Vec<Site>>) {
        let mut cells: Vec<_> = self.unsettled.iter().map(|(&slot, &before)| (slot, before)).collect();
        // The order of the border lists is state, and slots are not.
        cells.sort_unstable_by_key(|&(slot, _)| self.id(slot));
        let middle = self.space().extent().map(|length| length / 2.0);

        for (slot, before) in cells {
            let last_seen = before.unwrap_or(middle);
            let sites = sites.get(&slot);
            let TightBox { bounds, volume } = match sites {
                Some(sites) => self.fitted(slot, self.layer_counts(slot, sites), last_seen),
                None => self.tightened(slot, last_seen),
            };
            self.bounds[slot] = bounds;
            self.records[slot].volume = volume;
            self.records[slot].perimeter = match sites {
                Some(sites) => self.perimeter_of(sites),
                None => self.recount_perimeter(slot),
            };
            self.records[slot].is_unsettled = false;
            if volume == 0.0 {
                self.emptied.push(Emptied { slot, last_seen });
            } else if self.occupants[slot].label & FROZEN == 0 {
                self.border.notice_span(self.span(slot));
                match sites {
                    Some(sites) => self.list_border_among(&self.in_box_order(slot, sites)),
                    None => self.list_border(slot),
                }
            }
        }
        self.unsettled.clear();
    }

    /// A cell's box, fitted to its sites, with its centroid as near as can be to `wanted`.
    pub(crate) fn tightened(&self, slot: Slot, wanted: [f64; 3]) -> TightBox {
        let own = self.occupants[slot].label;
        let mut counts = self.layer_counts(slot, &[]);
        self.for_each_row(slot, |_, [x, y, z], labels| {
            let mut in_row = 0;
            for (count, &label) in counts[0][x as usize..].iter_mut().zip(labels) {
                *count += u32::from(label == own);
                in_row += u32::from(label == own);
            }
            counts[1][y as usize] += in_row;
            counts[2][z as usize] += in_row;
        });
        self.fitted(slot, counts, wanted)
    }

    /// How many of these sites lie in each layer of a cell's box, along each axis.
    fn layer_counts(&self, slot: Slot, sites: &[Site]) -> LayerCounts {
        let bounds = &self.bounds[slot];
        let mut counts = bounds.extent.map(|extent| SmallVec::from_elem(0, extent as usize));
        for &site in sites {
            for (axis, layer) in bounds.within::<3>(self.grid.point(site), self.space()).into_iter().enumerate() {
                counts[axis][layer as usize] += 1;
            }
        }
        counts
    }

    fn fitted(&self, slot: Slot, counts: LayerCounts, wanted: [f64; 3]) -> TightBox {
        let mut bounds = self.bounds[slot];
        let volume = f64::from(counts[2].iter().sum::<u32>());
        bounds.fit(counts.each_ref().map(|counts| &counts[..]), self.space());
        bounds.tight = bounds.extent.iter().sum();
        bounds.unwrap_near(wanted, volume, self.space());
        TightBox { bounds, volume }
    }
}
