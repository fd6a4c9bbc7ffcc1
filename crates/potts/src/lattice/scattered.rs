//! Settling cells whose sites lie far apart, as when many are placed in rings around one spot. Reading each one's box
//! would take time that grows with the square of their number, so one pass over the lattice finds them all.

use std::collections::HashMap;

use super::PackedLattice;
use super::grid::{Site, beside};
use super::label::{OUTSIDE, Slot, slot_of};

/// One pass is quicker once the painted cells' boxes cover the lattice this often.
const OVERLAP: usize = 16;

impl PackedLattice {
    /// The sites of the painted cells, or nothing if it is quicker to read their boxes.
    pub(super) fn scattered_cells(&self) -> HashMap<Slot, Vec<Site>> {
        let in_box = |&slot: &Slot| self.bounds[slot].extent.iter().map(|&extent| extent as usize).product::<usize>();
        let in_boxes: usize = self.unsettled.keys().map(in_box).sum();
        if in_boxes > OVERLAP * self.space().sites() { self.sites_of_unsettled() } else { HashMap::new() }
    }

    fn sites_of_unsettled(&self) -> HashMap<Slot, Vec<Site>> {
        let mut sites = HashMap::<Slot, Vec<Site>>::new();
        for site in self.grid.rows().flatten() {
            let slot = slot_of(self.labels[site]);
            if self.records[slot].is_unsettled {
                sites.entry(slot).or_default().push(site);
            }
        }
        sites
    }

    /// The perimeter of the cell that has these sites.
    pub(super) fn perimeter_of(&self, sites: &[Site]) -> f64 {
        let pairs = |&site: &Site| {
            let others = self.grid.perimeter.offsets.iter().map(|&offset| self.labels[beside(site, offset)]);
            others.filter(|&other| other != self.labels[site] && other != OUTSIDE).count()
        };
        sites.iter().map(pairs).sum::<usize>() as f64
    }

    /// A cell's sites in the order in which its box is read.
    pub(super) fn in_box_order(&self, slot: Slot, sites: &[Site]) -> Vec<Site> {
        let mut sites = sites.to_vec();
        sites.sort_by_cached_key(|&site| {
            let [x, y, z] = self.bounds[slot].within::<3>(self.grid.point(site), self.space());
            [z, y, x]
        });
        sites
    }
}

#[cfg(test)]
mod tests {
    use morula_base::space::{Point, Space, points};

    use super::*;

    /// Fifty cells, each sprinkled over the lattice from its middle on, so that boxes wrap over periodic edges.
    fn sprinkled(size: Point, periodic: [bool; 3]) -> PackedLattice {
        let axes = if size[2] == 1 { 2 } else { 3 };
        let space =
            Space { periodic, copy_order: 2, contact_order: 2, perimeter_order: 2, ..Space::square(axes, size) };
        let mut lattice = PackedLattice::new(space, 1);
        lattice.border.crowded = false;
        let slots: Vec<_> = (1..=50).map(|id| lattice.admit(id, 0, id % 7 == 0)).collect();
        for (index, at) in points(size.map(|length| length / 2), size).enumerate() {
            let at = [0, 1, 2].map(|axis| at[axis] % size[axis]);
            if let Some(&slot) = slots.get(index % 53) {
                lattice.paint(at, slot, false);
            }
        }
        lattice
    }

    #[test]
    fn one_pass_settles_cells_as_their_boxes_do() {
        for (size, periodic) in [([30, 25, 1], [true, false, false]), ([9, 10, 11], [false, true, true])] {
            let mut by_pass = sprinkled(size, periodic);
            let mut by_boxes = sprinkled(size, periodic);
            assert_eq!(by_pass.scattered_cells().len(), 50);
            by_pass.settle();
            by_boxes.settle_with(&HashMap::new());
            assert_eq!(by_pass.bounds, by_boxes.bounds);
            assert_eq!(by_pass.border.slabs[0].sites, by_boxes.border.slabs[0].sites);
            assert!(!by_pass.border.slabs[0].sites.is_empty());
            for slot in 1..=50 {
                assert_eq!(by_pass.volume(slot), by_boxes.volume(slot));
                assert_eq!(by_pass.perimeter(slot), by_boxes.perimeter(slot));
            }
        }
    }
}
