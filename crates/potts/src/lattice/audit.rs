//! A slow recount of all that the lattice keeps up to date, for the tests of this crate and of those above it.

use morula_base::space::{Point, points};

use super::PackedLattice;
use super::grid::{Neighbourhood, Site};
use super::label::{Label, can_trade, slot_of};

#[derive(Clone, Debug, Default, PartialEq)]
struct Counters {
    volume: f64,
    perimeter: f64,
    sums: [i64; 3],
}

impl PackedLattice {
    /// Panics unless the counters, boxes, halo, lists and slabs agree with the sites. It goes by coordinates alone,
    /// without the offsets that the sweep uses.
    pub fn assert_consistent(&self) {
        let mut counted = vec![Counters::default(); self.slots()];
        for at in points([0; 3], self.size()) {
            self.audit_site(at);
            let own = self.label_at(at);
            let counters = &mut counted[slot_of(own)];
            let neighbours = self.grid.around(at, Neighbourhood::Perimeter);
            counters.volume += 1.0;
            counters.perimeter += neighbours.filter(|&there| self.label_at(there) != own).count() as f64;
            let bounds = &self.bounds[slot_of(own)];
            let fine = bounds.fine(bounds.within::<3>(at, self.space()), self.space().hexagonal);
            for (sum, along) in counters.sums.iter_mut().zip(fine) {
                *sum += i64::from(along);
            }
        }
        for slot in self.occupied() {
            let kept =
                Counters { volume: self.volume(slot), perimeter: self.perimeter(slot), sums: self.bounds[slot].sums };
            assert_eq!(kept, counted[slot], "cell {}", self.id(slot));
        }
        self.audit_lists();
        assert!(self.records.iter().all(|record| !record.is_long));
    }

    /// Whether targets are drawn from all sites, and not from border lists.
    pub fn is_crowded(&self) -> bool {
        self.border.crowded
    }

    fn label_at(&self, at: Point) -> Label {
        self.labels[self.grid.site(at)]
    }

    fn audit_site(&self, at: Point) {
        let site = self.grid.site(at);
        let own = self.labels[site];
        self.grid.for_each_image(at, |image| {
            assert!(self.labels[image] == own && self.activity(image) == self.activity(site), "an image of {at:?}");
        });
        assert_eq!(self.occupant_of(own).label, own, "{at:?}");
        let bounds = &self.bounds[slot_of(own)];
        if slot_of(own) == 0 {
            assert_eq!(self.activity(site), 0, "the medium at {at:?}");
        } else {
            assert!(bounds.holds::<3>(bounds.within::<3>(at, self.space())), "{at:?} is outside its cell's box");
        }
        if !self.border.crowded && self.listed[site] == 0 {
            let mut neighbours = self.grid.around(at, Neighbourhood::Copy);
            assert!(!neighbours.any(|there| can_trade(own, self.label_at(there))), "{at:?} is not listed");
        }
    }

    fn audit_lists(&self) {
        let mut in_lists = Vec::new();
        for (index, slab) in self.border.slabs.iter().enumerate() {
            for &site in &slab.sites {
                let site = site as Site;
                assert!(self.grid.contains(self.grid.point(site)));
                assert_eq!(self.border.slab_of(self.grid.layer_of(site)), index);
                in_lists.push(site);
            }
        }
        in_lists.sort_unstable();
        let flagged = (0..self.listed.len()).filter(|&site| self.listed[site] == 1);
        assert!(flagged.eq(in_lists), "the flags are not those of the lists");
    }
}
