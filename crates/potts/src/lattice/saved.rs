//! The lattice's part of a checkpoint. Cells are numbered by the order of their ids, since slots are not state.

use std::rc::Rc;

use morula_base::space::points;
use serde::ser::SerializeSeq;
use serde::{Deserialize, Serialize, Serializer};

use super::PackedLattice;
use super::border::Border;
use super::bounds::Bounds;
use super::label::{FROZEN, slot_of};

/// What [`PackedLattice::save`] writes, field for field.
#[derive(Deserialize)]
pub struct SavedLattice {
    /// Runs of (cell's number or 0, length), in the order of an array indexed `[z, y, x]`.
    owners: Vec<(u32, u32)>,
    /// Runs of (activity, length).
    activities: Vec<(u32, u32)>,
    bounds: Vec<Bounds>,
    /// Its sites are stored as indices into such an array.
    border: Border,
}

fn expand(runs: &[(u32, u32)]) -> impl Iterator<Item = u32> + '_ {
    runs.iter().flat_map(|&(value, length)| std::iter::repeat_n(value, length as usize))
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
    fn runs<'a>(&'a self, array: &'a [u32], value: impl Fn(u32) -> u32 + 'a) -> impl Iterator<Item = (u32, u32)> + 'a {
        let in_rows = self.grid.rows().flat_map(move |row| array[row].chunk_by(|a, b| a == b));
        let mut parts = in_rows.map(move |same| (value(same[0]), same.len() as u32)).peekable();
        std::iter::from_fn(move || {
            let mut run = parts.next()?;
            while let Some(part) = parts.next_if(|part| part.0 == run.0) {
                run.1 += part.1;
            }
            Some(run)
        })
    }

    pub fn save(&self) -> impl Serialize + '_ {
        let (slots, mut numbers) = (self.occupied_by_id(), vec![0; self.occupants.len()]);
        (1..).zip(&slots).for_each(|(number, &slot)| numbers[slot] = number);
        let (slots, numbers): (Rc<[usize]>, Rc<[u32]>) = (slots.into(), numbers.into());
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

    /// Fills an empty lattice whose cells have been admitted in the order of their ids. `None` if the parts do not
    /// agree: the sweep relies on all that is checked here.
    pub fn restore(&mut self, saved: SavedLattice, now: u32) -> Option<()> {
        let space = *self.space();
        let covers = |runs: &[(u32, u32)]| runs.iter().map(|run| u64::from(run.1)).sum::<u64>() == space.sites() as u64;
        let inside = |b: &Bounds| {
            (0..3).all(|a| (0..space.size[a]).contains(&b.corner[a]) && (1..=space.size[a]).contains(&b.extent[a]))
        };
        let whole =
            covers(&saved.owners) && covers(&saved.activities) && saved.bounds.len() + 1 == self.occupants.len();
        self.highest_activity = saved.activities.iter().map(|run| run.0).max()?;
        (whole && saved.bounds.iter().all(inside) && self.highest_activity <= u16::MAX.into()).then_some(())?;
        self.bounds[1..].copy_from_slice(&saved.bounds);
        self.unsettled.clear();
        self.now = now;
        for ((at, slot), activity) in
            points([0; 3], space.size).zip(expand(&saved.owners)).zip(expand(&saved.activities))
        {
            if slot == 0 {
                continue;
            }
            let (label, bounds) = (self.occupants.get(slot as usize)?.label, &self.bounds[slot as usize]);
            bounds.holds::<3>(bounds.within::<3>(at, &space)).then_some(())?;
            self.tallies[slot as usize].volume += 1.0;
            self.grid.for_each_image(at, |image| {
                self.labels[image] = label;
                if activity > 0 {
                    self.expiry[image] = now + activity;
                }
            });
        }
        for slot in 1..self.occupants.len() {
            (self.volume(slot) > 0.0).then_some(())?;
            self.tallies[slot].perimeter = self.recount_perimeter(slot);
        }
        self.restore_border(saved.border)
    }

    fn restore_border(&mut self, mut border: Border) -> Option<()> {
        let (axis, count, width) = (self.grid.slab_axis(), border.slabs.len(), self.size()[0] as usize);
        let layers = self.size()[axis];
        let placed =
            border.slabs.iter().all(|slab| (0..layers).contains(&slab.first) && (0..1 << 48).contains(&slab.overdrawn));
        let thick =
            |slab: usize| border.thickness(slab, layers) - 2 * self.grid.halo[0] >= border.widest_allowed.max(4);
        let apart =
            count == 1 || (count.is_multiple_of(2) && (4..=1024).contains(&count) && placed && (0..count).all(thick));
        let unlisted = !border.crowded || border.slabs.iter().all(|slab| slab.sites.is_empty());
        (apart && placed && unlisted && (1..=1024).contains(&border.alternations)).then_some(())?;
        for slab in 0..count {
            let mut sites = std::mem::take(&mut border.slabs[slab].sites);
            for site in &mut sites {
                let raster = Some(*site as usize).filter(|&raster| raster < self.space().sites())?;
                *site = (self.grid.row(raster / width).start + raster % width) as u32;
                (border.slab_of(self.grid.point(*site as usize)[axis]) == slab).then_some(())?;
                self.listed[*site as usize] = 1;
            }
            border.slabs[slab].sites = sites;
        }
        let mobile = self.occupied().filter(|&slot| self.occupants[slot].label & FROZEN == 0);
        border.outdated |= mobile.map(|slot| self.bounds[slot].extent[axis]).any(|span| span > border.widest_allowed);
        self.border = border;
        Some(())
    }
}
