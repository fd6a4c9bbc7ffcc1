//! One slab's run through a step: drawing attempts from its border list.
//!
//! A draw picks a place in the list and a neighbour, and uses up `1 / places` of a step, so each ordered pair of
//! neighbours is tried 1/Z times a step. Most draws find two sites of one owner. They are screened out a batch at a
//! time, without a branch; a copy that touches a later draw of its batch ends the batch. So the result is exactly that
//! of taking the draws one by one. On a large lattice the next batch is drawn too, only to prefetch.

use rand::{Rng, RngExt};

use super::attempt::Offer;
use super::{Arena, Instructions, moore};
use crate::lattice::bounds::Bounds;
use crate::lattice::grid::BLANKS;
use crate::lattice::label::Slot;
use crate::lattice::{Lattice, Tally};
use crate::potts::SweepCounts;
use crate::random::{Purpose, Stream, Streams};

/// One step, in the units of a lane's time.
pub const STEP: i64 = 1 << 48;
pub const BATCH: usize = 32;
/// The generator makes this many words at a time.
const BLOCK: usize = 64;
/// A batch, the next, and room to refill.
const WORDS: usize = 2 * BATCH + 4 * BLOCK;
/// With no more places than this, prefetching only costs time.
const FITS_THE_CACHE: usize = 2048;

#[repr(align(32))]
pub struct Batch {
    pub targets: [u32; BATCH],
    pub sources: [u32; BATCH],
    pub neighbours: [u32; BATCH],
}

pub struct Lane {
    /// During a turn, blanks follow the `listed` sites up to a round number of places, so that a new site seldom
    /// changes what the draws mean.
    pub list: Vec<u32>,
    pub listed: usize,
    pub first_layer: i32,
    pub thickness: i32,
    pub widest_allowed: i32,
    time_left: i64,
    picks: Stream,
    words: [u32; WORDS],
    /// Those of the words that are made and not yet used.
    unused: std::ops::Range<usize>,
    /// The same for a whole step. It fills in below a word's 32 bits, which makes every place equally likely.
    dither: u32,
    pub thresholds: Stream,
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
    pub fn whole(lattice: &Lattice, streams: Streams, slab: usize) -> Lane {
        let mut thresholds = streams.open(Purpose::Thresholds, slab as u32, 0);
        Lane {
            list: Vec::new(),
            listed: 0,
            first_layer: 0,
            thickness: i32::MAX,
            widest_allowed: i32::MAX,
            time_left: 0,
            picks: streams.open(Purpose::Picks, slab as u32, 0),
            words: [0; WORDS],
            unused: 0..0,
            dither: thresholds.next_u32(),
            thresholds,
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

    pub fn open(lattice: &mut Lattice, slab: usize, streams: Streams) -> Lane {
        let mut lane = Lane::whole(lattice, streams, slab);
        lane.thickness = lattice.border.thickness(slab, lattice.size()[lattice.grid.slab_axis()]);
        lane.widest_allowed = lattice.border.widest_allowed;
        let own = &mut lattice.border.slabs[slab];
        (lane.list, lane.first_layer, lane.time_left) = (std::mem::take(&mut own.sites), own.first, -own.overdrawn);
        lane
    }

    pub fn close(&mut self, lattice: &mut Lattice, slab: usize, counts: &mut SweepCounts) {
        let own = &mut lattice.border.slabs[slab];
        (own.sites, own.overdrawn) = (std::mem::take(&mut self.list), -self.time_left);
        self.report(lattice, counts);
    }

    pub fn report(&mut self, lattice: &mut Lattice, counts: &mut SweepCounts) {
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

    #[inline(never)]
    fn refill(&mut self) {
        if self.unused.end + BLOCK > WORDS {
            self.words.copy_within(self.unused.clone(), 0);
            self.unused = 0..self.unused.len();
        }
        self.picks.fill(&mut self.words[self.unused.end..][..BLOCK]);
        self.unused.end += BLOCK;
    }

    /// The words of the batch that comes `ahead` after the next.
    #[inline(always)]
    fn words(&self, ahead: usize) -> &[u32; BATCH] {
        self.words[self.unused.start + ahead * BATCH..].first_chunk().expect("the words were made")
    }

    #[inline(always)]
    unsafe fn draw<I: Instructions, const AXES: usize>(
        &self,
        arena: &Arena,
        ahead: usize,
        dither: u32,
        batch: &mut Batch,
    ) {
        let neighbours = if I::PLAIN { moore(AXES) } else { arena.grid.copy.offsets.len() };
        // SAFETY: the caller has the instructions.
        unsafe { I::draw(self.words(ahead), self.list.len() as u32, dither, neighbours as u32, batch) }
    }

    /// The target and the source of a fresh draw.
    #[inline(always)]
    unsafe fn sites(&self, arena: &Arena, batch: &Batch, draw: usize) -> (u32, u32) {
        // SAFETY: the dither is below the list's length, so a draw's place and neighbour are both in range.
        let (target, offset) = unsafe {
            (
                *self.list.get_unchecked(batch.targets[draw] as usize),
                *arena.grid.copy.offsets.get_unchecked(batch.neighbours[draw] as usize),
            )
        };
        (target, target.wrapping_add_signed(offset))
    }

    /// Fills the batch, and sets a bit for each draw whose sites have different owners. Plain loads beat gathers here.
    #[inline(always)]
    unsafe fn screen<I: Instructions, const AXES: usize>(&self, arena: &Arena, dither: u32, batch: &mut Batch) -> u64 {
        let mut open = 0_u64;
        // SAFETY: the list holds sites inside the lattice and blanks (fact 1).
        unsafe {
            self.draw::<I, AXES>(arena, 0, dither, batch);
            for draw in (0..BATCH).rev() {
                let (target, source) = self.sites(arena, batch, draw);
                (batch.targets[draw], batch.sources[draw]) = (target, source);
                open = 2 * open + u64::from(arena.label(target as usize) != arena.label(source as usize));
            }
        }
        open
    }

    /// Lets `span` of time pass.
    ///
    /// # Safety
    /// No other thread may run this slab or a neighbour, and the processor must have the instructions.
    #[inline(always)]
    pub unsafe fn advance<I: Instructions, const AXES: usize, const SHAPED: bool>(&mut self, arena: &Arena, span: i64) {
        if self.list.is_empty() {
            return;
        }

        let mut batch = Batch { targets: [0; BATCH], sources: [0; BATCH], neighbours: [0; BATCH] };
        self.listed = self.list.len();
        self.time_left += span;
        while self.time_left > 0 {
            let places = (self.listed / BLANKS + 1) * BLANKS;
            let blanks = (self.list.len()..places).map(|place| (arena.grid.blank + place % BLANKS) as u32);
            self.list.extend(blanks);
            let (tick, dither) = (STEP / places as i64, ((u64::from(self.dither) * places as u64) >> 32) as u32);
            let due = (self.time_left as u64).div_ceil(tick as u64) as usize;
            let (mut done, looks_ahead) = (0, places > FITS_THE_CACHE);
            while done < due && self.listed <= places {
                while self.unused.len() < if looks_ahead { 2 * BATCH } else { BATCH } {
                    self.refill();
                }
                let mut draws = (due - done).min(if I::PLAIN || arena.shortcuts { BATCH } else { 1 });
                let drawn = u64::MAX >> (64 - draws);
                // SAFETY: the list holds sites inside the lattice and blanks (fact 1).
                let mut open = unsafe {
                    if looks_ahead {
                        self.draw::<I, AXES>(arena, 1, dither, &mut batch);
                        for draw in 0..BATCH {
                            let (target, source) = self.sites(arena, &batch, draw);
                            I::prefetch(arena.labels.wrapping_add(target as usize));
                            I::prefetch(arena.labels.wrapping_add(source as usize));
                        }
                    }
                    let open = drawn & self.screen::<I, AXES>(arena, dither, &mut batch);
                    if looks_ahead {
                        arena.prefetch_attempts::<I, AXES, SHAPED>(&batch, open);
                    }
                    open
                };
                self.counts.attempts += u64::from(open.count_ones());
                while open != 0 {
                    let draw = open.trailing_zeros() as usize % BATCH;
                    open &= open - 1;
                    let offer =
                        Offer { target: batch.targets[draw] as usize, neighbour: batch.neighbours[draw] as usize };
                    // SAFETY: the target is one of this slab's sites, and the source is its neighbour.
                    let touched =
                        unsafe { self.attempt::<I, AXES, SHAPED>(arena, offer, batch.sources[draw] as usize, &batch) };
                    if touched > 1 << draw && touched & (drawn | 1 << 63) & u64::MAX << 1 << draw != 0 {
                        self.counts.attempts -= u64::from(open.count_ones());
                        draws = draw + 1;
                        break;
                    }
                }
                self.unused.start += draws;
                done += draws;
            }
            self.time_left -= done as i64 * tick;
        }
        self.list.truncate(self.listed);
    }
}

/// # Safety
/// No label may change meanwhile, and the list must hold sites inside the lattice that no other list holds.
#[inline(always)]
pub unsafe fn prune<I: Instructions, const AXES: usize>(arena: &Arena, list: &mut Vec<u32>) {
    let mut kept = 0;
    for index in 0..list.len() {
        let site = list[index];
        // SAFETY: as promised by the caller.
        let keep = unsafe { I::is_border::<AXES>(arena, site as usize) };
        // SAFETY: the same.
        unsafe { *arena.listed.add(site as usize) = u8::from(keep) };
        list[kept] = site;
        kept += usize::from(keep);
    }
    list.truncate(kept);
}
