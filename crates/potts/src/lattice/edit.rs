//! Changing owners outside the sweep: paint any number of sites, then settle once.

use morula_base::KindIndex;
use morula_base::space::{Point, plus};

use super::bounds::Bounds;
use super::grid::{Site, beside};
use super::label::{self, FROZEN, MEDIUM, Slot, can_trade, slot_of};
use super::{NOBODY, Occupant, PackedLattice, Tally};

impl PackedLattice {
    /// A slot for a new cell. It counts as emptied if it has no site when the lattice is next settled.
    pub fn admit(&mut self, id: u32, kind: KindIndex, frozen: bool) -> Slot {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.occupants.push(NOBODY);
            self.tallies.push(Tally::default());
            self.bounds.push(Bounds::default());
            self.occupants.len() - 1
        });
        self.occupants[slot] = Occupant { id, label: label::label(slot, kind, frozen) };
        self.unsettled.insert(slot, None);
        slot
    }

    /// Turns a cell's sites to medium and frees its slot. No other cell's counters change.
    pub fn evict(&mut self, slot: Slot) {
        self.rewrite(slot, MEDIUM);
        self.unsettled.remove(&slot);
        (self.occupants[slot], self.tallies[slot], self.bounds[slot]) = (NOBODY, Tally::default(), Bounds::default());
        self.free.push(slot);
    }

    pub fn relabel(&mut self, slot: Slot, kind: KindIndex, frozen: bool) {
        let label = label::label(slot, kind, frozen);
        if label != self.occupants[slot].label {
            self.rewrite(slot, label);
            self.occupants[slot].label = label;
            self.border.notice_span(if frozen { 0 } else { self.bounds[slot].extent[self.grid.slab_axis()] });
        }
    }

    fn rewrite(&mut self, slot: Slot, label: label::Label) {
        for site in self.sites(slot) {
            self.write(self.grid.point(site), label, label != MEDIUM);
        }
    }

    fn write(&mut self, at: Point, label: label::Label, keeps_activity: bool) {
        let site = self.grid.site(at);
        let (thaws, clears) = (self.labels[site] & !label & FROZEN != 0, !keeps_activity && self.highest_activity > 0);
        self.grid.for_each_image(at, |image| {
            self.labels[image] = label;
            if clears {
                self.expiry[image] = 0;
            }
        });
        self.journal.iter_mut().for_each(|journal| journal.push(site as u32));
        if thaws && !self.border.crowded {
            // Pairs with a frozen site were left out of the border lists.
            self.list_with_neighbours(site);
        }
    }

    /// Gives a site inside the lattice to a cell, or to the medium (slot 0). Follow with [`PackedLattice::settle`].
    pub fn paint(&mut self, at: Point, slot: Slot, keeps_activity: bool) {
        let former = slot_of(self.labels[self.grid.site(at)]);
        if former == slot {
            return;
        }
        self.unsettle(former);
        self.unsettle(slot);
        if slot != 0 {
            self.bounds[slot].stretch(at, 0, &self.grid.space);
        }
        self.write(at, self.occupants[slot].label, keeps_activity);
    }

    fn unsettle(&mut self, slot: Slot) {
        // A volume of 0 marks a cell that is already waiting, which saves a look-up for each site.
        if self.tallies[slot].volume > 0.0 {
            self.unsettled.insert(slot, Some(self.centre(slot)));
            self.tallies[slot].volume = 0.0;
        }
    }

    /// Has a new cell's track start near this unwrapped position, and not inside the lattice.
    pub fn continue_track(&mut self, slot: Slot, from: [f64; 3]) {
        self.unsettled.insert(slot, Some(from));
    }

    /// Counts the painted cells again and lists their borders.
    pub fn settle(&mut self) {
        let mut cells = Vec::from_iter(std::mem::take(&mut self.unsettled));
        // The order of the border lists is state, and slots are not.
        cells.sort_unstable_by_key(|cell| self.occupants[cell.0].id);
        let middle = self.size().map(|n| f64::from(n) / 2.0);

        for (slot, before) in cells {
            let volume = self.tighten(slot, before.unwrap_or(middle));
            let perimeter = self.recount_perimeter(slot);
            (self.tallies[slot].volume, self.tallies[slot].perimeter) = (volume, perimeter);
            let own = self.occupants[slot].label;
            if volume == 0.0 {
                self.emptied.push((slot, before.unwrap_or(middle)));
            } else if own & FROZEN == 0 {
                self.border.notice_span(self.bounds[slot].extent[self.grid.slab_axis()]);
                self.list_border(slot);
            }
        }
    }

    /// Lists the sites on both sides of a cell's border.
    fn list_border(&mut self, slot: Slot) {
        if self.border.crowded {
            return;
        }
        let (own, mut on_border) = (self.occupants[slot].label, Vec::new());
        let trades = |site: Site| self.grid.copy.offsets.iter().any(|&o| can_trade(own, self.labels[beside(site, o)]));
        self.for_each_site(slot, |site, _| on_border.extend(trades(site).then_some(site)));
        on_border.into_iter().for_each(|site| self.list_trading_pairs(site));
    }

    /// Empties the border lists, or fills them again.
    pub fn set_crowded(&mut self, crowded: bool) {
        if std::mem::replace(&mut self.border.crowded, crowded) == crowded {
            return;
        }
        for slab in &mut self.border.slabs {
            std::mem::take(&mut slab.sites).into_iter().for_each(|site| self.listed[site as usize] = 0);
        }
        self.occupied_by_id().into_iter().for_each(|slot| self.list_border(slot));
    }

    /// Fits a cell's box to its sites, keeping its centroid near `wanted`. Returns their number.
    pub fn tighten(&mut self, slot: Slot, wanted: [f64; 3]) -> f64 {
        let (bounds, volume) = self.tightened(slot, wanted);
        self.bounds[slot] = bounds;
        volume
    }

    pub fn tightened(&self, slot: Slot, wanted: [f64; 3]) -> (Bounds, f64) {
        let (mut bounds, own) = (self.bounds[slot], self.occupants[slot].label);
        let mut counts = bounds.extent.map(|extent| smallvec::SmallVec::<[u32; 32]>::from_elem(0, extent as usize));
        self.for_each_row(slot, |_, [x, y, z], labels| {
            let mut in_row = 0;
            for (count, &label) in counts[0][x as usize..].iter_mut().zip(labels) {
                *count += u32::from(label == own);
                in_row += u32::from(label == own);
            }
            counts[1][y as usize] += in_row;
            counts[2][z as usize] += in_row;
        });
        let volume = f64::from(counts[2].iter().sum::<u32>());
        (0..3).for_each(|axis| bounds.fit(axis, &counts[axis], self.space()));
        bounds.tight = bounds.extent.iter().sum();
        bounds.unwrap_near(wanted, volume, self.space());
        (bounds, volume)
    }

    fn list(&mut self, at: Point) {
        let site = self.grid.site(at);
        if std::mem::replace(&mut self.listed[site], 1) == 0 {
            let slab = self.border.slab_of(at[self.grid.slab_axis()]);
            self.border.slabs[slab].sites.push(site as u32);
        }
    }

    fn list_with_neighbours(&mut self, site: Site) {
        self.list_around(site, |_, _| true);
    }

    fn list_trading_pairs(&mut self, site: Site) {
        self.list_around(site, can_trade);
    }

    fn list_around(&mut self, site: Site, wanted: impl Fn(label::Label, label::Label) -> bool) {
        let at = self.grid.point(site);
        self.list(at);
        for index in 0..self.grid.copy.steps.len() {
            let neighbour = beside(site, self.grid.copy.offsets[index]);
            if self.listed[neighbour] == 0
                && wanted(self.labels[site], self.labels[neighbour])
                && let Some(there) = self.space().wrap(plus(at, self.grid.copy.steps[index]))
            {
                self.list(there);
            }
        }
    }
}
