//! Asking for a tile's sites and cells before its turn. The draws would meet them in random order, and wait for each.

use super::draws::Tile;
use super::shared::SharedLattice;
use super::unchecked::prefetch;
use crate::lattice::label::{Slot, slot_of};

const SITES_A_LINE: usize = 16;
/// Cells are looked for at every so many sites along each axis. One that is missed only comes later.
const SAMPLED: usize = 3;

impl SharedLattice<'_> {
    /// `slots` is room to work in.
    ///
    /// # Safety
    /// Apart for the tile's sites.
    #[inline(never)]
    pub unsafe fn warm_up(&self, tile: &Tile, slots: &mut Vec<Slot>) {
        let [width, height, depth] = self.grid.space.size;
        let rows = |every: usize| {
            let planes = (0..tile.extent[2]).step_by(every).map(move |z| (tile.first[2] + z) % depth);
            planes.flat_map(move |z| {
                (0..tile.extent[1]).step_by(every).map(move |y| self.grid.site([0, (tile.first[1] + y) % height, z]))
            })
        };
        rows(1).for_each(|row| {
            for site in (row..row + width as usize).step_by(SITES_A_LINE) {
                prefetch(self.labels.address(site));
                if self.logarithms.is_some() {
                    prefetch(self.expiry.address(site));
                }
            }
        });
        slots.clear();
        rows(SAMPLED).for_each(|row| {
            let mut kept = slots.len();
            let mut last = 0;
            slots.resize(kept + width as usize / SAMPLED + 1, 0);
            for site in (row..row + width as usize).step_by(SAMPLED) {
                // SAFETY: Inside, as the row has been wrapped into the lattice. Apart, from the caller.
                let slot = slot_of(unsafe { self.label(site) });
                prefetch(self.records.address(slot));
                prefetch(self.bounds.address(slot));
                slots[kept] = slot;
                kept += usize::from(slot != last);
                last = slot;
            }
            slots.truncate(kept);
        });
        for term in self.terms {
            term.warm_up(slots);
        }
    }
}
