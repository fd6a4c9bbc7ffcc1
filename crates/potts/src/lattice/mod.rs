//! The lattice: packed arrays of sites, the counters of each cell that are kept equal to them, and the sweep's tables.

mod array;
mod audit;
pub(crate) mod border;
pub mod bounds;
mod edit;
pub mod grid;
pub mod label;
mod lists;
mod rim;
mod saved;
mod scattered;
pub mod survey;

use std::collections::BTreeMap;

use morula_base::limits;
use morula_base::space::{Point, Space};

use self::array::Array;
use self::border::Border;
use self::bounds::Bounds;
use self::grid::{Grid, SLACK, Site};
use self::label::{FROZEN, Label, OUTSIDE, Slot, slot_of};
pub use self::saved::SavedLattice;
use crate::kernel::Registers;
use crate::physics::{Physics, Tables};
use crate::terms::connected::Connected;

/// All that the sweep reads about a cell, in one cache line: its counters, and a copy of its effective parameters.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub(crate) struct CellRecord {
    pub volume: f64,
    pub perimeter: f64,
    pub volume_target: f64,
    pub perimeter_target: f64,
    pub volume_strength: f64,
    pub perimeter_strength: f64,
    /// `act.strength / act.max`, or 0 if either is.
    pub act_scale: f64,
    pub act_max: u32,
    pub connected: Connected,
    /// Whether it is among the lattice's `unsettled`, which saves a look-up for each painted site.
    pub is_unsettled: bool,
    /// Set during a sweep, for a cell that is too long to move in the slabs' turns.
    pub is_long: bool,
}

/// Who holds a slot.
#[derive(Clone, Copy, Debug)]
pub struct Occupant {
    /// 0 for the medium and for a free slot.
    pub id: u32,
    pub label: Label,
    /// The id of the cell that leads its cluster; its own, if it is alone.
    pub cluster: u32,
}

const NOBODY: Occupant = Occupant { id: 0, label: label::MEDIUM, cluster: 0 };

/// A cell that has lost its last site.
#[derive(Clone, Copy, Debug)]
pub struct Emptied {
    pub slot: Slot,
    /// Unwrapped.
    pub last_seen: [f64; 3],
}

/// The sites and their owners.
///
/// A position is `[x, y, z]`, with z = 0 in two dimensions. A method that is given a site, slot or kind that this
/// lattice does not have panics.
pub struct PackedLattice {
    pub(crate) grid: Grid,
    pub(crate) registers: Registers,
    pub(crate) tables: Tables,
    pub(crate) labels: Array<Label>,
    /// The value of `now` at which each site's activity reaches 0.
    pub(crate) expiry: Array<u32>,
    /// 1 for a site in a border list. Never set in the halo.
    pub(crate) listed: Array<u8>,
    /// How often activity has decayed.
    pub(crate) now: u32,
    /// No site's activity is higher, nor any cell's `act.max`.
    pub(crate) highest_activity: u32,
    pub(crate) border: Border,
    pub(crate) records: Vec<CellRecord>,
    pub(crate) bounds: Vec<Bounds>,
    pub(crate) occupants: Vec<Occupant>,
    free: Vec<Slot>,
    /// Cells that were painted on or over and not yet counted again, each with its centroid from before.
    unsettled: BTreeMap<Slot, Option<[f64; 3]>>,
    /// By slot, as far as it goes: how often it has been among those.
    paintings: Vec<u32>,
    pub(crate) emptied: Vec<Emptied>,
    /// The sites that changed since it was last taken; `None` if nobody asks.
    pub(crate) journal: Option<Vec<u32>>,
    /// Set during a sweep. A term's panic leaves it set, and the lattice is then never swept again.
    pub(crate) is_copying: bool,
}

impl PackedLattice {
    /// All medium, at a temperature of 0 and without adhesion. Panics for a space that no checked scene has.
    pub fn new(space: Space, kinds: usize) -> PackedLattice {
        assert!(kinds <= limits::KINDS, "{kinds} kinds are too many");
        let grid = Grid::new(space);
        let length = grid.padded_sites() + SLACK;
        let mut labels = Array::zeroed(length);
        for stretch in grid.beyond_edges() {
            labels[stretch].fill(OUTSIDE);
        }
        let physics = Physics { temperature: 0.0, geometric_mean: true, adhesion: vec![Vec::new(); kinds] };
        PackedLattice {
            registers: Registers::of(&grid),
            tables: Tables::new(&physics, grid.contact.steps.len()),
            grid,
            labels,
            expiry: Array::zeroed(length),
            listed: Array::zeroed(length),
            now: 0,
            highest_activity: 0,
            border: Border::default(),
            records: vec![CellRecord::default()],
            bounds: vec![Bounds::default()],
            occupants: vec![NOBODY],
            free: Vec::new(),
            unsettled: BTreeMap::new(),
            paintings: Vec::new(),
            emptied: Vec::new(),
            journal: None,
            is_copying: false,
        }
    }
}

/// The sites.
impl PackedLattice {
    #[inline]
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    #[inline]
    pub fn space(&self) -> &Space {
        &self.grid.space
    }

    /// The number of sites along each axis; 1 along z in two dimensions.
    pub fn size(&self) -> [i32; 3] {
        self.grid.space.size
    }

    /// 2 or 3.
    pub fn dimensions(&self) -> usize {
        self.grid.space.axes
    }

    /// By site, the halo included.
    #[inline]
    pub fn labels(&self) -> &[Label] {
        &self.labels
    }

    /// `None` beyond a closed edge.
    #[inline]
    pub fn site_at(&self, at: Point) -> Option<Site> {
        self.space().wrap(at).map(|at| self.grid.site(at))
    }

    #[inline]
    pub fn slot_at(&self, site: Site) -> Slot {
        slot_of(self.labels[site])
    }

    /// A value for each site, in the order of an array indexed `[z, y, x]`.
    pub fn map_sites<T>(&self, value: impl Fn(Site) -> T) -> Vec<T> {
        let mut values = Vec::with_capacity(self.space().sites());
        for row in self.grid.rows() {
            values.extend(row.map(&value));
        }
        values
    }

    /// The id of each site's cell, 0 for the medium, in the same order.
    pub fn ids(&self) -> Vec<u32> {
        self.map_sites(|site| self.id(self.slot_at(site)))
    }

    /// The layers at which the sweep's slabs begin.
    pub fn seams(&self) -> Vec<i32> {
        self.border.slabs.iter().map(|slab| slab.first).collect()
    }

    /// The size along the axis of the slabs.
    pub(crate) fn layers(&self) -> i32 {
        self.size()[self.grid.slab_axis()]
    }

    /// From now on, adds each site that changes to this list.
    pub fn keep_journal(&mut self, journal: Vec<u32>) {
        self.journal = Some(journal);
    }

    pub fn journal(&self) -> &[u32] {
        self.journal.as_deref().unwrap_or_default()
    }

    /// Ends the journal.
    pub fn take_journal(&mut self) -> Vec<u32> {
        self.journal.take().unwrap_or_default()
    }
}

/// Activity.
impl PackedLattice {
    /// How many more steps a site stays active.
    #[inline]
    pub fn activity(&self, site: Site) -> u32 {
        self.expiry[site].saturating_sub(self.now)
    }

    /// 0 beyond a closed edge.
    pub fn activity_at(&self, position: Point) -> u32 {
        self.site_at(position).map_or(0, |site| self.activity(site))
    }

    /// In the order of an array indexed `[z, y, x]`.
    pub fn activities(&self) -> Vec<u32> {
        self.map_sites(|site| self.activity(site))
    }

    /// The step at which a site's activity runs out.
    #[inline]
    pub fn expiry(&self, site: Site) -> u32 {
        self.expiry[site]
    }

    /// No site's activity is higher.
    pub fn highest_activity(&self) -> u32 {
        self.highest_activity
    }

    /// How often activity has decayed.
    pub fn decays(&self) -> u32 {
        self.now
    }

    /// Lowers every site's activity by one.
    pub fn decay_activity(&mut self) {
        self.now += 1;
    }

    /// Lets activity decay until it has done so this often in all.
    pub fn decay_activity_until(&mut self, step: u32) {
        self.now = self.now.max(step);
    }
}

/// The cells.
impl PackedLattice {
    pub fn kinds(&self) -> usize {
        self.tables.adhesions.kinds()
    }

    /// How many slots there are, with the medium's and the free ones.
    pub fn slots(&self) -> usize {
        self.occupants.len()
    }

    /// The slots of the living cells.
    pub fn occupied(&self) -> impl Iterator<Item = Slot> + '_ {
        (0..self.slots()).filter(|&slot| self.id(slot) != 0)
    }

    /// The slots of those that are not frozen.
    pub(crate) fn mobile(&self) -> impl Iterator<Item = Slot> + '_ {
        self.occupied().filter(|&slot| self.occupants[slot].label & FROZEN == 0)
    }

    /// The slots of the living cells, in the order of their ids.
    pub fn occupied_by_id(&self) -> Vec<Slot> {
        let mut slots: Vec<Slot> = self.occupied().collect();
        slots.sort_unstable_by_key(|&slot| self.id(slot));
        slots
    }

    #[inline]
    pub fn occupant(&self, slot: Slot) -> Occupant {
        self.occupants[slot]
    }

    #[inline]
    pub fn occupant_of(&self, label: Label) -> &Occupant {
        &self.occupants[slot_of(label)]
    }

    /// 0 for the medium and for a free slot.
    #[inline]
    pub fn id(&self, slot: Slot) -> u32 {
        self.occupants[slot].id
    }

    #[inline]
    pub fn volume(&self, slot: Slot) -> f64 {
        self.records[slot].volume
    }

    pub fn medium_volume(&self) -> f64 {
        self.space().sites() as f64 - self.records.iter().map(|record| record.volume).sum::<f64>()
    }

    #[inline]
    pub fn perimeter(&self, slot: Slot) -> f64 {
        self.records[slot].perimeter
    }

    #[inline]
    pub fn act_max(&self, slot: Slot) -> u32 {
        self.records[slot].act_max
    }

    pub fn bounds(&self, slot: Slot) -> &Bounds {
        &self.bounds[slot]
    }

    /// How many layers a cell's box spans.
    pub(crate) fn span(&self, slot: Slot) -> i32 {
        self.bounds[slot].extent[self.grid.slab_axis()]
    }

    /// A cell's unwrapped centroid.
    pub fn centre(&self, slot: Slot) -> [f64; 3] {
        self.bounds[slot].centre(self.volume(slot), self.space())
    }

    /// The cells that have lost their last site since they were last taken.
    pub fn emptied(&self) -> &[Emptied] {
        &self.emptied
    }

    pub fn take_emptied(&mut self) -> Vec<Emptied> {
        std::mem::take(&mut self.emptied)
    }

    /// Visits the rows of a cell's box, each as its first site, that site's place in the box, and its labels.
    #[inline]
    pub fn for_each_row(&self, slot: Slot, mut visit: impl FnMut(Site, Point, &[Label])) {
        let Bounds { corner, extent, .. } = self.bounds[slot];
        let size = self.size();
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
            for (along, &label) in labels.iter().enumerate() {
                if label == own {
                    visit(first + along, [x + along as i32, y, z]);
                }
            }
        });
    }

    /// Visits a cell's sites, each with its fine point as the box's sums count it.
    #[inline]
    pub fn for_each_fine_point(&self, slot: Slot, mut visit: impl FnMut(Site, Point)) {
        let bounds = &self.bounds[slot];
        self.for_each_site(slot, |site, within| visit(site, bounds.fine(within, self.space().hexagonal)));
    }

    pub fn sites(&self, slot: Slot) -> Vec<Site> {
        let mut sites = Vec::with_capacity(self.volume(slot) as usize);
        self.for_each_site(slot, |site, _| sites.push(site));
        sites
    }

    #[track_caller]
    pub(crate) fn assert_cell(&self, slot: Slot) {
        assert!(self.id(slot) != 0, "slot {slot} holds no cell");
    }
}
