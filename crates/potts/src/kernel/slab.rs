//! One slab's part of a sweep.
//!
//! A draw picks one of the places of a tile or list, and a neighbour, and uses up `1 / places` of a step, so each
//! ordered pair of neighbours is tried 1/Z times a step. Most draws find two sites of one owner. They are screened out
//! a batch at a time, without a branch, and those that a copy touches are screened again. So the result is exactly that
//! of taking the draws one by one. With many places the next batch is drawn early, to prefetch its sites.

use morula_base::random::Streams;

use super::attempt::Offer;
use super::draws::{BATCH, Batch, Dice, Targets, Tile};
use super::instructions::Instructions;
use super::shared::SharedLattice;
use super::unchecked::Unchecked;
use crate::SweepCounts;
use crate::lattice::border::STEP;
use crate::lattice::bounds::Bounds;
use crate::lattice::grid::Site;
use crate::lattice::label::Slot;
use crate::lattice::{CellRecord, Emptied, PackedLattice};

/// With no more places than this in a border list, prefetching only costs time.
const CACHED_LIST: usize = 2048;
/// As many sites as stay in a core's own cache while a slab takes its turn.
const CACHED_TILE: usize = 100_000;

/// An accepted copy that would make a cell too wide for the layout. It is tried again once the slabs have stopped.
pub struct DeferredCopy {
    pub offer: Offer,
    pub random: u32,
}

pub struct SlabSweep {
    /// The slab's border list.
    pub list: Vec<u32>,
    pub first_layer: i32,
    pub thickness: i32,
    pub widest_allowed: i32,
    time_left: i64,
    pub dice: Dice,
    /// The same for a whole step.
    dither: u32,
    /// In a crowded lattice: into how many tiles the slab is cut along y, and where the first begins.
    tiles: i32,
    first_row: i32,
    /// Sites for the lists of the slab below and the one above.
    pub outboxes: [Vec<u32>; 2],
    pub deferred: Vec<DeferredCopy>,
    pub emptied: Vec<Emptied>,
    /// Cells whose box has nearly met itself round a periodic axis.
    pub nearly_round: Vec<Slot>,
    pub journal: Vec<u32>,
    /// The cells that a turn is expected to meet.
    expected: Vec<Slot>,
    /// The most layers that a stretched box spans.
    pub widest: i32,
    pub counts: SweepCounts,
    /// Stand-ins that take the medium's updates, which saves a branch.
    pub medium_record: CellRecord,
    pub medium_bounds: Bounds,
}

impl SlabSweep {
    /// One slab that is the whole lattice, with an empty list.
    pub fn whole(lattice: &PackedLattice, streams: Streams, slab: usize) -> SlabSweep {
        SlabSweep {
            list: Vec::new(),
            first_layer: 0,
            thickness: i32::MAX,
            widest_allowed: i32::MAX,
            time_left: 0,
            dice: Dice::new(streams, slab),
            dither: 0,
            tiles: 1,
            first_row: 0,
            outboxes: Default::default(),
            deferred: Vec::new(),
            emptied: Vec::new(),
            nearly_round: Vec::new(),
            journal: Vec::new(),
            expected: Vec::new(),
            widest: 0,
            counts: SweepCounts::default(),
            medium_record: CellRecord::default(),
            medium_bounds: Bounds::everything(lattice.space()),
        }
    }

    /// Takes a slab's list out of the lattice, until [`SlabSweep::close`].
    pub fn open(lattice: &mut PackedLattice, slab: usize, streams: Streams) -> SlabSweep {
        let mut sweep = SlabSweep::whole(lattice, streams, slab);
        sweep.thickness = lattice.border.thickness(slab, lattice.layers());
        sweep.widest_allowed = lattice.border.widest_allowed;
        sweep.dither = sweep.dice.word();
        let [width, height, _] = lattice.size();
        if lattice.border.crowded && lattice.border.slabs.len() > 1 && lattice.dimensions() == 3 {
            // Tiles take turns as slabs do, so they are no thinner, and their seams move with every step.
            let rows = ((CACHED_TILE / (width as usize * sweep.thickness as usize)) as i32).max(sweep.thickness);
            sweep.tiles = (height / rows).max(1);
            sweep.first_row = (sweep.dice.word() % height as u32) as i32;
        }
        let own = &mut lattice.border.slabs[slab];
        sweep.list = std::mem::take(&mut own.sites);
        sweep.first_layer = own.first;
        sweep.time_left = -own.overdrawn;
        sweep
    }

    pub fn close(&mut self, lattice: &mut PackedLattice, slab: usize, counts: &mut SweepCounts) {
        let own = &mut lattice.border.slabs[slab];
        own.sites = std::mem::take(&mut self.list);
        own.overdrawn = -self.time_left;
        self.report(lattice, counts);
    }

    /// Hands the lattice what the copies could not write while it was shared.
    pub fn report(&mut self, lattice: &mut PackedLattice, counts: &mut SweepCounts) {
        counts.attempts += self.counts.attempts;
        counts.copies += self.counts.copies;
        lattice.border.notice_span(self.widest);
        lattice.emptied.append(&mut self.emptied);
        if let Some(journal) = &mut lattice.journal {
            journal.append(&mut self.journal);
        }
        self.nearly_round.sort_unstable();
        self.nearly_round.dedup();
        for slot in self.nearly_round.drain(..) {
            lattice.bounds[slot] = lattice.tightened(slot, lattice.centre(slot)).bounds;
        }
    }

    fn tile(&self, index: i32, lattice: &SharedLattice) -> Tile {
        let mut tile = Tile { first: [0; 3], extent: lattice.grid.space.size };
        let height = tile.extent[1];
        let seam = |index: i32| (i64::from(index) * i64::from(height) / i64::from(self.tiles)) as i32;
        tile.first[1] = (self.first_row + seam(index)) % height;
        tile.extent[1] = seam(index + 1) - seam(index);
        let axis = lattice.grid.slab_axis();
        tile.first[axis] = self.first_layer;
        tile.extent[axis] = self.thickness;
        tile
    }

    /// Screens the `stale` draws of a batch again, and returns those that are open.
    ///
    /// # Safety
    /// Apart for this slab, whose draws the batch must hold.
    #[inline(never)]
    unsafe fn screen_again(&self, lattice: &SharedLattice, batch: &mut Batch, mut stale: u32) -> u32 {
        let mut open = 0;
        while stale != 0 {
            let draw = stale.trailing_zeros() as usize;
            stale &= stale - 1;
            if batch.blanks & 1 << draw != 0 {
                let Some(&target) = self.list.get(batch.places[draw] as usize) else { continue };
                let offset = lattice.grid.copy.offsets[batch.neighbours[draw] as usize];
                batch.targets[draw] = target;
                batch.sources[draw] = target.wrapping_add_signed(offset);
                batch.blanks ^= 1 << draw;
            }
            // SAFETY: Inside, as the target was drawn from this slab's tile or list. Apart, from the caller.
            let differ =
                unsafe { lattice.label(batch.targets[draw] as usize) != lattice.label(batch.sources[draw] as usize) };
            open |= u32::from(differ) << draw;
        }
        open
    }

    /// Lets `span` of time pass.
    ///
    /// # Safety
    /// Features, and Apart for this slab's sites. It must have been opened from this lattice, whose `AXES` these are.
    #[inline(always)]
    pub unsafe fn advance<I: Instructions, const AXES: usize, const SHAPED: bool>(
        &mut self,
        lattice: &SharedLattice,
        span: i64,
    ) {
        if !lattice.crowded && self.list.is_empty() {
            return;
        }
        let mut batches = Default::default();
        for index in 0..self.tiles {
            let tile = lattice.crowded.then(|| self.tile(index, lattice));
            if let Some(tile) = tile.as_ref().filter(|tile| is_worth_warming(tile, span, lattice)) {
                // SAFETY: Apart, from the caller: the tile is this slab's.
                unsafe { lattice.warm_up(tile, &mut self.expected) };
            }
            self.time_left += span;
            while self.time_left > 0 {
                let targets = Targets::new(tile, self.list.len(), lattice.grid, self.dither);
                // Both quotients are exact, and much quicker than with integers.
                let tick = (STEP as f64 / targets.places as f64) as i64;
                let due = ((self.time_left - 1) as f64 / tick as f64) as i64 + 1;
                // SAFETY: Apart and Features, from the caller. The tile is this slab's, and its list, which was not
                // empty above, only grows.
                let done = unsafe { self.draw_from::<I, AXES, SHAPED>(lattice, &targets, due as usize, &mut batches) };
                self.time_left -= done as i64 * tick;
            }
        }
    }

    /// Takes the draws that are due, or those until the list outgrows its places. Returns their number.
    ///
    /// # Safety
    /// As for [`SlabSweep::advance`]. The targets must be a tile of this slab, or else its list, which is not empty.
    #[inline(always)]
    unsafe fn draw_from<I: Instructions, const AXES: usize, const SHAPED: bool>(
        &mut self,
        lattice: &SharedLattice,
        targets: &Targets,
        due: usize,
        batches: &mut [Batch; 2],
    ) -> usize {
        let [mut batch, mut next] = batches.each_mut();
        let is_large = targets.places > if lattice.crowded { 2 * CACHED_TILE } else { CACHED_LIST };

        for done in (0..due).step_by(BATCH) {
            let drawn = u32::MAX >> (BATCH - (due - done).min(BATCH));
            // SAFETY: Apart and Features, from the caller. Inside, as each batch is drawn from this slab's tile or list
            // before it is read. An open draw's labels differ, since what a copy makes stale is screened again.
            unsafe {
                if is_large && done > 0 {
                    std::mem::swap(&mut batch, &mut next);
                } else {
                    I::draw::<AXES>(lattice, targets, &self.list, &mut self.dice.picks, batch);
                }
                let mut open = I::screen(lattice, batch) & !batch.blanks & drawn;
                if is_large {
                    if batch.blanks != 0 {
                        open |= self.screen_again(lattice, batch, batch.blanks & drawn);
                    }
                    if due - done > BATCH {
                        I::draw::<AXES>(lattice, targets, &self.list, &mut self.dice.picks, next);
                        lattice.prefetch_labels(next);
                    }
                    lattice.prefetch_attempts::<AXES, SHAPED>(batch, open);
                }
                while open != 0 {
                    let draw = open.trailing_zeros() as usize % BATCH;
                    open &= open - 1;
                    let Some(mut stale) = self.attempt::<I, AXES, SHAPED>(lattice, batch, draw, is_large) else {
                        continue;
                    };
                    if self.list.len() > targets.places {
                        return done + draw + 1;
                    }
                    if !lattice.crowded {
                        stale |= batch.blanks & I::places_below(batch, self.list.len() as u32);
                    }
                    if !I::PLAIN && !lattice.shortcuts {
                        stale = u32::MAX;
                    }
                    let later = u32::MAX << 1 << draw;
                    stale &= drawn & later;
                    if stale != 0 {
                        open = open & !stale | self.screen_again(lattice, batch, stale);
                    }
                }
            }
        }
        due
    }
}

/// Whether a tile has left the cache since its last turn, fits there, and gets enough draws to meet most of its lines.
fn is_worth_warming(tile: &Tile, span: i64, lattice: &SharedLattice) -> bool {
    let sites: usize = tile.extent.iter().map(|&extent| extent as usize).product();
    cfg!(target_arch = "x86_64") && lattice.grid.space.sites() > CACHED_TILE && sites <= CACHED_TILE && span >= STEP / 8
}

/// Keeps the sites of a border list that could trade with a neighbour.
///
/// # Safety
/// Features, and Inside for the list's sites, which no other list may hold. No label may change meanwhile.
#[inline(always)]
pub unsafe fn prune<I: Instructions, const AXES: usize>(lattice: &SharedLattice, list: &mut Vec<u32>) {
    let sites = Unchecked::new(list);
    let mut kept = 0;
    for index in 0..sites.len() {
        // SAFETY: Inside and Features, from the caller. Labels are only read, and a site's flag is written for this
        // list alone. `kept` is never above `index`.
        unsafe {
            let site = *sites.at(index);
            let keep = I::is_border::<AXES>(lattice, site as Site);
            *lattice.listed.at(site as Site) = u8::from(keep);
            *sites.at(kept) = site;
            kept += usize::from(keep);
        }
    }
    list.truncate(kept);
}
