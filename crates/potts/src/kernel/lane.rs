//! One slab's run through a step.
//!
//! A draw picks one of the pool's places and a neighbour, and uses up `1 / places` of a step, so each ordered pair of
//! neighbours is tried 1/Z times a step. Most draws find two sites of one owner. They are screened out a batch at a
//! time, without a branch, and those that a copy touches are screened again. So the result is exactly that of taking
//! the draws one by one. From a large pool the next batch is drawn early, to prefetch its sites.

use morula_base::random::Streams;

use super::attempt::Offer;
use super::draws::{BATCH, Batch, Dice, Pool, Tile};
use super::{Arena, Instructions};
use crate::SweepCounts;
use crate::lattice::bounds::Bounds;
use crate::lattice::label::Slot;
use crate::lattice::{PackedLattice, Tally};

/// One step, in the units of a lane's time.
pub const STEP: i64 = 1 << 48;
/// With no more places than this in a border list, prefetching only costs time.
const CACHED_LIST: usize = 2048;
/// As many sites as stay in a core's own cache while a slab takes its turn.
const CACHED_TILE: usize = 100_000;

pub struct Lane {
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
    /// Accepted copies that would make a cell too wide for the layout, each with its draw, to be tried again alone.
    pub deferred: Vec<(Offer, u32)>,
    pub emptied: Vec<(Slot, [f64; 3])>,
    pub nearly_round: Vec<Slot>,
    pub journal: Vec<u32>,
    pub widest: i32,
    pub counts: SweepCounts,
    /// Stand-ins that take the medium's updates, which saves a branch.
    pub medium: (Tally, Bounds),
}

impl Lane {
    /// A lane over the whole lattice, with an empty list.
    pub fn whole(lattice: &PackedLattice, streams: Streams, slab: usize) -> Lane {
        Lane {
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
            widest: 0,
            counts: SweepCounts::default(),
            medium: (Tally::default(), Bounds::everything(lattice.space())),
        }
    }

    pub fn open(lattice: &mut PackedLattice, slab: usize, streams: Streams) -> Lane {
        let mut lane = Lane::whole(lattice, streams, slab);
        lane.thickness = lattice.border.thickness(slab, lattice.size()[lattice.grid.slab_axis()]);
        lane.widest_allowed = lattice.border.widest_allowed;
        lane.dither = lane.dice.word();
        let [width, height, _] = lattice.size();
        if lattice.border.crowded && lattice.border.slabs.len() > 1 && lattice.dimensions() == 3 {
            // Tiles take turns as slabs do, so they are no thinner, and their seams move with every step.
            let rows = ((CACHED_TILE / (width as usize * lane.thickness as usize)) as i32).max(lane.thickness);
            (lane.tiles, lane.first_row) = ((height / rows).max(1), (lane.dice.word() % height as u32) as i32);
        }
        let own = &mut lattice.border.slabs[slab];
        (lane.list, lane.first_layer, lane.time_left) = (std::mem::take(&mut own.sites), own.first, -own.overdrawn);
        lane
    }

    pub fn close(&mut self, lattice: &mut PackedLattice, slab: usize, counts: &mut SweepCounts) {
        let own = &mut lattice.border.slabs[slab];
        (own.sites, own.overdrawn) = (std::mem::take(&mut self.list), -self.time_left);
        self.report(lattice, counts);
    }

    pub fn report(&mut self, lattice: &mut PackedLattice, counts: &mut SweepCounts) {
        counts.attempts += self.counts.attempts;
        counts.copies += self.counts.copies;
        lattice.border.notice_span(self.widest);
        lattice.emptied.append(&mut self.emptied);
        lattice.journal.iter_mut().for_each(|journal| journal.append(&mut self.journal));
        self.nearly_round.sort_unstable();
        self.nearly_round.dedup();
        for slot in self.nearly_round.drain(..) {
            lattice.tighten(slot, lattice.centre(slot));
        }
    }

    fn tile(&self, index: i32, arena: &Arena) -> Tile {
        let (mut tile, axis) = (Tile { first: [0; 3], extent: arena.grid.space.size }, arena.grid.slab_axis());
        let height = tile.extent[1];
        let seam = |index: i32| (i64::from(index) * i64::from(height) / i64::from(self.tiles)) as i32;
        (tile.first[1], tile.extent[1]) = ((self.first_row + seam(index)) % height, seam(index + 1) - seam(index));
        (tile.first[axis], tile.extent[axis]) = (self.first_layer, self.thickness);
        tile
    }

    /// Screens the `stale` draws of a batch again, and returns those that are open.
    #[inline(never)]
    unsafe fn screen_again(&self, arena: &Arena, batch: &mut Batch, mut stale: u32) -> u32 {
        let mut open = 0;
        while stale != 0 {
            let draw = stale.trailing_zeros() as usize;
            stale &= stale - 1;
            if batch.blanks & 1 << draw != 0 {
                let Some(&target) = self.list.get(batch.places[draw] as usize) else { continue };
                let offset = arena.grid.copy.offsets[batch.neighbours[draw] as usize];
                (batch.targets[draw], batch.sources[draw]) = (target, target.wrapping_add_signed(offset));
                batch.blanks ^= 1 << draw;
            }
            // SAFETY: the target is one of this slab's sites (fact 1).
            let differ =
                unsafe { arena.label(batch.targets[draw] as usize) != arena.label(batch.sources[draw] as usize) };
            open |= u32::from(differ) << draw;
        }
        open
    }

    /// Lets `span` of time pass.
    ///
    /// # Safety
    /// No other thread may run this slab or a neighbour, and the processor must have the instructions.
    #[inline(always)]
    pub unsafe fn advance<I: Instructions, const AXES: usize, const SHAPED: bool>(&mut self, arena: &Arena, span: i64) {
        if !arena.crowded && self.list.is_empty() {
            return;
        }
        let mut batches = Default::default();
        for index in 0..self.tiles {
            let tile = arena.crowded.then(|| self.tile(index, arena));
            self.time_left += span;
            while self.time_left > 0 {
                let pool = Pool::new(tile, self.list.len(), arena.grid, self.dither);
                // Both quotients are exact, and much quicker than with integers.
                let tick = (STEP as f64 / pool.places as f64) as i64;
                let due = ((self.time_left - 1) as f64 / tick as f64) as i64 + 1;
                // SAFETY: as promised.
                let done = unsafe { self.draw_from::<I, AXES, SHAPED>(arena, &pool, due as usize, &mut batches) };
                self.time_left -= done as i64 * tick;
            }
        }
    }

    /// Takes the draws that are due, or those until the list outgrows the pool. Returns their number.
    #[inline(always)]
    unsafe fn draw_from<I: Instructions, const AXES: usize, const SHAPED: bool>(
        &mut self,
        arena: &Arena,
        pool: &Pool,
        due: usize,
        batches: &mut [Batch; 2],
    ) -> usize {
        let [mut batch, mut next] = batches.each_mut();
        let is_large = pool.places > if arena.crowded { 2 * CACHED_TILE } else { CACHED_LIST };

        for done in (0..due).step_by(BATCH) {
            let drawn = u32::MAX >> (BATCH - (due - done).min(BATCH));
            // SAFETY: the pool holds only this slab's sites, and a source is its target's neighbour (facts 1 and 3).
            unsafe {
                if is_large && done > 0 {
                    std::mem::swap(&mut batch, &mut next);
                } else {
                    I::draw::<AXES>(arena, pool, &self.list, self.dice.batch(), batch);
                }
                let mut open = I::screen(arena, batch) & !batch.blanks & drawn;
                if is_large {
                    if batch.blanks != 0 {
                        open |= self.screen_again(arena, batch, batch.blanks & drawn);
                    }
                    if due - done > BATCH {
                        I::draw::<AXES>(arena, pool, &self.list, self.dice.batch(), next);
                        arena.prefetch_labels::<I>(next);
                    }
                    arena.prefetch_attempts::<I, AXES, SHAPED>(batch, open);
                }
                while open != 0 {
                    let draw = open.trailing_zeros() as usize % BATCH;
                    open &= open - 1;
                    let Some(mut stale) = self.attempt::<I, AXES, SHAPED>(arena, batch, draw, is_large) else {
                        continue;
                    };
                    if self.list.len() > pool.places {
                        return done + draw + 1;
                    }
                    if !arena.crowded {
                        stale |= batch.blanks & I::places_below(batch, self.list.len() as u32);
                    }
                    stale = if I::PLAIN || arena.shortcuts { stale } else { u32::MAX } & drawn & u32::MAX << 1 << draw;
                    if stale != 0 {
                        open = open & !stale | self.screen_again(arena, batch, stale);
                    }
                }
            }
        }
        due
    }
}

/// # Safety
/// No label may change meanwhile, and the list must hold sites inside the lattice that no other list holds.
#[inline(always)]
pub unsafe fn prune<I: Instructions, const AXES: usize>(arena: &Arena, list: &mut Vec<u32>) {
    let (sites, listed, mut kept) = (&mut list[..], arena.listed, 0);
    for index in 0..sites.len() {
        let site = sites[index];
        // SAFETY: as promised by the caller; no more sites are kept than were read.
        unsafe {
            let keep = I::is_border::<AXES>(arena, site as usize);
            *listed.add(site as usize) = u8::from(keep);
            *sites.get_unchecked_mut(kept) = site;
            kept += usize::from(keep);
        }
    }
    list.truncate(kept);
}
