//! The lattice: packed arrays of sites, and the counters of each cell that are kept equal to them.

mod array;
pub mod border;
pub mod bounds;
mod edit;
pub mod grid;
pub mod label;
mod saved;
pub mod survey;

use morula_base::space::{Point, Space};

use self::array::Array;
use self::border::Border;
use self::bounds::Bounds;
use self::grid::{Grid, Site};
use self::label::{Label, OUTSIDE, Slot, slot_of};

/// All that the sweep reads about a cell, in one cache line: its counters, and a copy of its effective parameters.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub struct Tally {
    pub volume: f64,
    pub perimeter: f64,
    pub volume_target: f64,
    pub perimeter_target: f64,
    pub volume_strength: f64,
    pub perimeter_strength: f64,
    /// `act.strength / act.max`, or 0 if either is.
    pub act_scale: f64,
    pub act_max: u32,
    pub connected: bool,
}

/// Who holds a slot.
#[derive(Clone, Copy, Debug)]
pub struct Occupant {
    /// 0 for the medium and for a free slot.
    pub id: u32,
    pub label: Label,
}

const NOBODY: Occupant = Occupant { id: 0, label: label::MEDIUM };

/// The sites and their owners.
///
/// A position is `[x, y, z]`, with z = 0 in two dimensions.
pub struct PackedLattice {
    pub grid: Grid,
    pub labels: Array<Label>,
    /// The value of `now` at which each site's activity reaches 0.
    pub expiry: Array<u32>,
    /// 1 for a site in a border list. Never set in the halo.
    pub listed: Array<u8>,
    /// How often activity has decayed.
    pub now: u32,
    /// No site's activity is higher, nor any cell's `act.max`.
    pub highest_activity: u32,
    pub border: Border,
    pub tallies: Vec<Tally>,
    pub bounds: Vec<Bounds>,
    pub occupants: Vec<Occupant>,
    free: Vec<Slot>,
    /// Cells that were painted on or over and not yet counted again, each with its centroid from before.
    unsettled: std::collections::BTreeMap<Slot, Option<[f64; 3]>>,
    /// Cells that have lost their last site, each with where it was last, unwrapped.
    pub emptied: Vec<(Slot, [f64; 3])>,
    /// The sites that changed since they were last published; `None` without pixel entities.
    pub journal: Option<Vec<u32>>,
}

impl PackedLattice {
    pub fn new(space: Space) -> PackedLattice {
        let grid = Grid::new(space);
        // Vector loads may run a little over.
        let length = grid.padded_sites() + 8;
        let mut labels = Array::zeroed(length);
        for axis in (0..space.axes).filter(|&axis| !space.periodic[axis]) {
            let (stride, halo) = (grid.stride[axis], grid.halo[axis] as usize * grid.stride[axis]);
            for line in labels[..grid.padded_sites()].chunks_exact_mut(space.size[axis] as usize * stride + 2 * halo) {
                line[..halo].fill(OUTSIDE);
                line[space.size[axis] as usize * stride + halo..].fill(OUTSIDE);
            }
        }

        PackedLattice {
            grid,
            labels,
            expiry: Array::zeroed(length),
            listed: Array::zeroed(length),
            now: 0,
            highest_activity: 0,
            border: Border::default(),
            tallies: vec![Tally::default()],
            bounds: vec![Bounds::default()],
            occupants: vec![NOBODY],
            free: Vec::new(),
            unsettled: Default::default(),
            emptied: Vec::new(),
            journal: None,
        }
    }

    /// The number of sites along each axis; 1 along z in two dimensions.
    pub fn size(&self) -> [i32; 3] {
        self.grid.space.size
    }

    /// 2 or 3.
    pub fn dimensions(&self) -> usize {
        self.grid.space.axes
    }

    /// How many more steps the site at a position stays active.
    pub fn activity_at(&self, position: [i32; 3]) -> u32 {
        self.site_at(position).map_or(0, |site| self.activity(site))
    }

    /// The id of each site's cell, 0 for the medium, in the order of an array indexed `[z, y, x]`.
    pub fn ids(&self) -> Vec<u32> {
        self.map_sites(|site| self.occupant_of(self.labels[site]).id)
    }

    /// Each site's activity, in the same order.
    pub fn activities(&self) -> Vec<u32> {
        self.map_sites(|site| self.activity(site))
    }

    /// The layers at which the sweep's slabs begin.
    pub fn seams(&self) -> Vec<i32> {
        self.border.slabs.iter().map(|slab| slab.first).collect()
    }

    pub fn map_sites<T>(&self, value: impl Fn(Site) -> T) -> Vec<T> {
        let mut values = Vec::with_capacity(self.space().sites());
        self.grid.rows().for_each(|row| values.extend(row.map(&value)));
        values
    }

    pub fn space(&self) -> &Space {
        &self.grid.space
    }

    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// By site, the halo included.
    pub fn labels(&self) -> &[Label] {
        &self.labels
    }

    pub fn slot_at(&self, site: Site) -> Slot {
        slot_of(self.labels[site])
    }

    /// How many slots there are, with the medium's and the free ones.
    pub fn slots(&self) -> usize {
        self.occupants.len()
    }

    pub fn occupant(&self, slot: Slot) -> Occupant {
        self.occupants[slot]
    }

    /// 0 for the medium and for a free slot.
    pub fn id(&self, slot: Slot) -> u32 {
        self.occupants[slot].id
    }

    pub fn perimeter(&self, slot: Slot) -> f64 {
        self.tallies[slot].perimeter
    }

    pub fn act_max(&self, slot: Slot) -> u32 {
        self.tallies[slot].act_max
    }

    pub fn bounds(&self, slot: Slot) -> &Bounds {
        &self.bounds[slot]
    }

    pub fn medium_volume(&self) -> f64 {
        self.space().sites() as f64 - self.tallies.iter().map(|tally| tally.volume).sum::<f64>()
    }

    pub fn expiry(&self, site: Site) -> u32 {
        self.expiry[site]
    }

    pub fn highest_activity(&self) -> u32 {
        self.highest_activity
    }

    pub fn decay_activity(&mut self) {
        self.now += 1;
    }

    pub fn set_now(&mut self, now: u32) {
        self.now = now;
    }

    pub fn emptied(&self) -> &[(Slot, [f64; 3])] {
        &self.emptied
    }

    pub fn take_emptied(&mut self) -> Vec<(Slot, [f64; 3])> {
        std::mem::take(&mut self.emptied)
    }

    pub fn journal(&self) -> &[u32] {
        self.journal.as_deref().unwrap_or_default()
    }

    pub fn keep_journal(&mut self, journal: Vec<u32>) {
        self.journal = Some(journal);
    }

    pub fn take_journal(&mut self) -> Vec<u32> {
        self.journal.take().unwrap_or_default()
    }

    pub fn site_at(&self, at: Point) -> Option<Site> {
        self.space().wrap(at).map(|at| self.grid.site(at))
    }

    pub fn occupant_of(&self, label: Label) -> &Occupant {
        &self.occupants[slot_of(label)]
    }

    pub fn activity(&self, site: Site) -> u32 {
        self.expiry[site].saturating_sub(self.now)
    }

    pub fn volume(&self, slot: Slot) -> f64 {
        self.tallies[slot].volume
    }

    /// A cell's unwrapped centroid.
    pub fn centre(&self, slot: Slot) -> [f64; 3] {
        self.bounds[slot].centre(self.volume(slot), self.space())
    }

    /// The slots of the living cells.
    pub fn occupied(&self) -> impl Iterator<Item = Slot> + '_ {
        (0..self.occupants.len()).filter(|&slot| self.occupants[slot].id != 0)
    }

    /// The same, in the order of their ids.
    pub fn occupied_by_id(&self) -> Vec<Slot> {
        let mut slots: Vec<Slot> = self.occupied().collect();
        slots.sort_unstable_by_key(|&slot| self.occupants[slot].id);
        slots
    }

    /// Visits the rows of a cell's box, each as its first site, that site's place in the box, and its labels.
    #[inline]
    pub fn for_each_row(&self, slot: Slot, mut visit: impl FnMut(Site, Point, &[Label])) {
        let (Bounds { corner, extent, .. }, size) = (self.bounds[slot], self.size());
        let wrapped = |axis: usize, within: i32| {
            let at = corner[axis] + within;
            if at >= size[axis] { at - size[axis] } else { at }
        };
        let before_edge = extent[0].min(size[0] - corner[0]);
        for z in 0..extent[2] {
            for y in 0..extent[1] {
                for (x, length) in [(0, before_edge), (before_edge, extent[0] - before_edge)] {
                    if length > 0 {
                        let first = self.grid.site([wrapped(0, x), wrapped(1, y), wrapped(2, z)]);
                        visit(first, [x, y, z], &self.labels[first..first + length as usize]);
                    }
                }
            }
        }
    }

    /// Visits a cell's sites, each with its place in the cell's box.
    #[inline]
    pub fn for_each_site(&self, slot: Slot, mut visit: impl FnMut(Site, Point)) {
        let own = self.occupants[slot].label;
        self.for_each_row(slot, |first, [x, y, z], labels| {
            for (along, _) in labels.iter().enumerate().filter(|site| *site.1 == own) {
                visit(first + along, [x + along as i32, y, z]);
            }
        });
    }

    pub fn sites(&self, slot: Slot) -> Vec<Site> {
        let mut sites = Vec::with_capacity(self.volume(slot) as usize);
        self.for_each_site(slot, |site, _| sites.push(site));
        sites
    }
}
