//! The lattice's part of a checkpoint. Cells are numbered by the order of their ids, since slots are not state.

use std::rc::Rc;

use morula_base::limits;
use morula_base::space::points;
use serde::ser::SerializeSeq;
use serde::{Deserialize, Serialize, Serializer};

use super::PackedLattice;
use super::border::Border;
use super::bounds::Bounds;
use super::grid::Site;
use super::label::{Slot, slot_of};

/// What [`PackedLattice::save`] writes, field for field.
#[derive(Deserialize)]
pub struct SavedLattice {
    /// Each site's cell's number, or 0, in the order of an array indexed `[z, y, x]`.
    pub(crate) owners: Vec<Run>,
    pub(crate) activities: Vec<Run>,
    pub(crate) bounds: Vec<Bounds>,
    /// Its sites are stored as indices into such an array.
    pub(crate) border: Border,
}

/// Sites in a row that have one value.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Run {
    pub value: u32,
    pub length: u32,
}

fn expand(runs: &[Run]) -> impl Iterator<Item = u32> + '_ {
    runs.iter().flat_map(|run| std::iter::repeat_n(run.value, run.length as usize))
}

/// A list that is made while it is written, since a large lattice has no memory to spare for a copy.
struct Streamed<F>(F);

impl<F: Fn() -> I, I: Iterator<Item: Serialize>> Serialize for Streamed<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(Some(self.0().count()))?;
        self.0().try_for_each(|item| list.serialize_element(&item))?;
        list.end()
    }
}

impl PackedLattice {
    fn runs<'a>(&'a self, array: &'a [u32], value: impl Fn(u32) -> u32 + 'a) -> impl Iterator<Item = Run> + 'a {
        let in_rows = self.grid.rows().flat_map(move |row| array[row].chunk_by(|a, b| a == b));
        let mut parts = in_rows.map(move |same| Run { value: value(same[0]), length: same.len() as u32 }).peekable();
        std::iter::from_fn(move || {
            let mut run = parts.next()?;
            while let Some(part) = parts.next_if(|part| part.value == run.value) {
                run.length += part.length;
            }
            Some(run)
        })
    }

    pub fn save(&self) -> impl Serialize + '_ {
        let slots: Rc<[Slot]> = self.occupied_by_id().into();
        let mut numbers = vec![0; self.slots()];
        for (number, &slot) in (1..).zip(slots.iter()) {
            numbers[slot] = number;
        }
        let numbers: Rc<[u32]> = numbers.into();
        let owners = Streamed(move || {
            let numbers = Rc::clone(&numbers);
            self.runs(&self.labels, move |label| numbers[slot_of(label)])
        });
        let activities = Streamed(move || self.runs(&self.expiry, move |expiry| expiry.saturating_sub(self.now)));
        let bounds = Streamed(move || {
            let slots = Rc::clone(&slots);
            (0..slots.len()).map(move |index| self.bounds[slots[index]])
        });
        let Border { slabs, alternations, widest_allowed, outdated, crowded } = &self.border;
        let raster = move |&site: &u32| self.space().raster(self.grid.point(site as usize)) as u32;
        let slabs =
            slabs.iter().map(move |slab| (slab.first, Streamed(move || slab.sites.iter().map(raster)), slab.overdrawn));
        (owners, activities, bounds, (slabs.collect::<Vec<_>>(), alternations, widest_allowed, outdated, crowded))
    }

    /// Fills a new lattice whose cells have been admitted in the order of their ids, and not painted. `None`, with
    /// nothing changed, unless the saved lattice is one that these cells can have.
    pub fn restore(&mut self, mut saved: SavedLattice, now: u32) -> Option<()> {
        let is_new = self.free.is_empty() && self.bounds.iter().all(|bounds| *bounds == Bounds::default());
        assert!(is_new, "only a new lattice is restored");
        if now > limits::STEPS || !self.admits_sites(&saved) || !self.admits_border(&saved.border) {
            return None;
        }
        let volumes = self.count_within_boxes(&saved)?;

        self.now = now;
        self.bounds[1..].copy_from_slice(&saved.bounds);
        self.restore_sites(&saved);
        self.unsettled.clear();
        for (slot, volume) in (1..).zip(volumes) {
            self.records[slot].volume = f64::from(volume);
            self.records[slot].perimeter = self.recount_perimeter(slot);
            self.records[slot].is_unsettled = false;
        }
        for site in saved.border.slabs.iter_mut().flat_map(|slab| &mut slab.sites) {
            *site = self.site_of_raster(*site) as u32;
            self.listed[*site as Site] = 1;
        }
        self.border = saved.border;
        // Whole lists gain nothing by this. A site that was left out would never be drawn.
        for slot in 1..self.slots() {
            self.list_border(slot);
        }
        Some(())
    }

    fn restore_sites(&mut self, saved: &SavedLattice) {
        let sites = points([0; 3], self.size()).zip(expand(&saved.owners)).zip(expand(&saved.activities));
        for ((at, slot), activity) in sites {
            if slot == 0 {
                continue;
            }
            let label = self.occupants[slot as Slot].label;
            self.highest_activity = self.highest_activity.max(activity);
            self.grid.for_each_image(at, |image| {
                self.labels[image] = label;
                if activity > 0 {
                    self.expiry[image] = self.now + activity;
                }
            });
        }
    }

    fn site_of_raster(&self, raster: u32) -> Site {
        let width = self.size()[0] as usize;
        self.grid.row(raster as usize / width).start + raster as usize % width
    }

    fn admits_sites(&self, saved: &SavedLattice) -> bool {
        let covers_lattice =
            |runs: &[Run]| runs.iter().map(|run| u64::from(run.length)).sum::<u64>() == self.space().sites() as u64;
        covers_lattice(&saved.owners)
            && covers_lattice(&saved.activities)
            && saved.owners.iter().all(|run| (run.value as Slot) < self.slots())
            && saved.activities.iter().all(|run| f64::from(run.value) <= limits::ACTIVITY)
            && saved.bounds.len() + 1 == self.slots()
            && saved.bounds.iter().all(|bounds| bounds.is_possible(self.space()))
    }

    /// Each cell's volume. `None` unless every cell has sites, which lie in its box and add up to its sums.
    fn count_within_boxes(&self, saved: &SavedLattice) -> Option<Vec<u32>> {
        let mut volumes = vec![0; saved.bounds.len()];
        let mut sums = vec![[0; 3]; saved.bounds.len()];
        for (at, number) in points([0; 3], self.size()).zip(expand(&saved.owners)) {
            let Some(cell) = (number as usize).checked_sub(1) else { continue };
            let within = saved.bounds[cell].within::<3>(at, self.space());
            if !saved.bounds[cell].holds::<3>(within) {
                return None;
            }
            volumes[cell] += 1;
            for (sum, along) in sums[cell].iter_mut().zip(saved.bounds[cell].fine(within, self.space().hexagonal)) {
                *sum += i64::from(along);
            }
        }
        let sums_agree = saved.bounds.iter().map(|bounds| bounds.sums).eq(sums);
        (sums_agree && !volumes.contains(&0)).then_some(volumes)
    }

    /// Whether the slabs keep each other apart, and list only sites of their own, each once.
    fn admits_border(&self, border: &Border) -> bool {
        if !border.is_possible(self.layers(), self.grid.halo[0]) {
            return false;
        }
        border.slabs.iter().enumerate().all(|(index, slab)| {
            let is_own = |&raster: &u32| {
                (raster as usize) < self.space().sites()
                    && border.slab_of(self.grid.layer_of(self.site_of_raster(raster))) == index
            };
            let mut sites = slab.sites.clone();
            sites.sort_unstable();
            sites.is_sorted_by(|a, b| a < b) && sites.iter().all(is_own)
        })
    }
}
