//! Adding sites to the border lists outside the sweep.

use morula_base::space::Point;

use super::PackedLattice;
use super::grid::{Site, beside};
use super::label::{Label, Slot, can_trade};

impl PackedLattice {
    /// Empties the border lists, or fills them again.
    pub(crate) fn set_crowded(&mut self, crowded: bool) {
        if self.border.crowded == crowded {
            return;
        }
        self.border.crowded = crowded;
        for slab in &mut self.border.slabs {
            for site in std::mem::take(&mut slab.sites) {
                self.listed[site as Site] = 0;
            }
        }
        for slot in self.occupied_by_id() {
            self.list_border(slot);
        }
    }

    /// Lists the sites on both sides of a cell's border.
    pub(super) fn list_border(&mut self, slot: Slot) {
        if !self.border.crowded {
            self.list_border_among(&self.sites(slot));
        }
    }

    pub(super) fn list_border_among(&mut self, sites: &[Site]) {
        if self.border.crowded {
            return;
        }
        for &site in sites {
            if self.is_on_border(site) {
                self.list_around(site, can_trade);
            }
        }
    }

    /// Whether a site could trade with any copy neighbour.
    pub(crate) fn is_on_border(&self, site: Site) -> bool {
        let own = self.labels[site];
        self.grid.copy.offsets.iter().any(|&offset| can_trade(own, self.labels[beside(site, offset)]))
    }

    pub(super) fn list_with_neighbours(&mut self, site: Site) {
        self.list_around(site, |_, _| true);
    }

    /// Lists a site, and the copy neighbours whose label is `wanted` beside its own.
    fn list_around(&mut self, site: Site, wanted: impl Fn(Label, Label) -> bool) {
        let at = self.grid.point(site);
        self.list(at);
        for index in 0..self.grid.copy.steps.len() {
            let neighbour = beside(site, self.grid.copy.offsets[index]);
            if self.listed[neighbour] == 0
                && wanted(self.labels[site], self.labels[neighbour])
                && let Some(there) = self.space().wrap(self.space().beside(at, self.grid.copy.steps[index]))
            {
                self.list(there);
            }
        }
    }

    fn list(&mut self, at: Point) {
        let site = self.grid.site(at);
        if self.listed[site] == 0 {
            self.listed[site] = 1;
            let slab = self.border.slab_of(at[self.grid.slab_axis()]);
            self.border.slabs[slab].sites.push(site as u32);
        }
    }
}
