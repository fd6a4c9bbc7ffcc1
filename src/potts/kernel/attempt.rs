//! Weighing one copy attempt, and making the copy. Every instruction set shares this floating-point arithmetic.

use super::draws::{BATCH, Batch};
use super::lane::Lane;
use super::{Arena, Census, Instructions, moore};
use crate::lattice::Tally;
use crate::lattice::bounds::Bounds;
use crate::lattice::grid::{Site, beside};
use crate::lattice::label::{FROZEN, Label, MEDIUM, can_trade, slot_of};
use crate::model::space::{Point, plus};
use crate::potts::term::CopyAttempt;
use crate::potts::{RARE_TERMS, adhesion, connected, constraint};

/// In a mask of touched draws: any later draw may have changed.
const ALL_DRAWS: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
pub struct Offer {
    pub target: Site,
    /// Which of the target's copy neighbours is the source.
    pub neighbour: usize,
}

#[derive(Clone, Copy)]
pub enum Verdict {
    Draw(u32),
    Given(bool),
}

/// The energy change of one attempt, by term.
#[derive(Clone, Copy, Debug, Default)]
pub struct Terms {
    pub allowed: bool,
    pub adhesion: f64,
    pub volume: f64,
    pub perimeter: f64,
    pub act: f64,
    /// The sum of the rare terms and the host's.
    pub others: f64,
    pub rare: [f64; RARE_TERMS.len()],
}

impl Terms {
    #[inline(always)]
    fn without_act(&self) -> f64 {
        (self.adhesion + self.volume) + (self.perimeter + self.others)
    }

    #[inline(always)]
    pub fn total(&self) -> f64 {
        self.without_act() + self.act
    }
}

/// An attempt with what is known about it.
#[derive(Clone, Copy)]
struct Trade {
    offer: Offer,
    source: Site,
    new: Label,
    old: Label,
    census: Census,
}

/// Every method needs its sites to lie inside the lattice and within the caller's reach (facts 1 to 3).
impl Arena<'_> {
    #[inline(always)]
    pub(super) unsafe fn label(&self, site: Site) -> Label {
        // SAFETY: fact 1.
        unsafe { *self.labels.add(site) }
    }

    #[inline(always)]
    pub(super) unsafe fn activity(&self, site: Site) -> u32 {
        // SAFETY: fact 1.
        unsafe { *self.expiry.add(site) }.saturating_sub(self.now)
    }

    #[inline(always)]
    unsafe fn tally(&self, label: Label) -> &Tally {
        // SAFETY: fact 2; the medium's tally is never written.
        unsafe { &*self.tallies.add(slot_of(label)) }
    }

    #[inline(always)]
    pub(super) fn prefetch_labels<I: Instructions>(&self, batch: &Batch) {
        let labels = self.labels;
        for (&target, &source) in batch.targets.iter().zip(&batch.sources) {
            I::prefetch(labels.wrapping_add(target as Site));
            I::prefetch(labels.wrapping_add(source as Site));
        }
    }

    /// Asks for all that the open draws of a batch will read first, so that their cache misses overlap.
    #[inline(always)]
    pub(super) unsafe fn prefetch_attempts<I: Instructions, const AXES: usize, const SHAPED: bool>(
        &self,
        batch: &Batch,
        mut open: u32,
    ) {
        while open != 0 {
            let draw = open.trailing_zeros() as usize % BATCH;
            open &= open - 1;
            let (target, source) = (batch.targets[draw] as Site, batch.sources[draw] as Site);
            self.prefetch_around::<I, AXES, _>(self.labels, target);
            for site in [target, source] {
                // SAFETY: as promised.
                I::prefetch(self.tallies.wrapping_add(slot_of(unsafe { self.label(site) })));
            }
            if SHAPED && self.logarithms.is_some() {
                I::prefetch(self.expiry.wrapping_add(source));
                I::prefetch(self.expiry.wrapping_add(target));
            }
        }
    }

    #[inline(always)]
    fn prefetch_around<I: Instructions, const AXES: usize, T>(&self, array: *const T, site: Site) {
        for z in if AXES == 2 { 0..1 } else { -1..2 } {
            for y in -1..2 {
                I::prefetch(
                    array.wrapping_add(site).wrapping_offset(z * self.stride[2] as isize + y * self.stride[1] as isize),
                );
            }
        }
    }

    #[inline(always)]
    unsafe fn write(&self, site: Site, label: Label, expiry: u32) {
        // SAFETY: facts 1 and 3.
        unsafe {
            *self.labels.add(site) = label;
            if self.logarithms.is_some() {
                *self.expiry.add(site) = expiry;
            }
        }
    }

    /// Writes the mirror images of a site near an edge. Returns how many there are, and the last.
    #[inline(never)]
    unsafe fn write_images(&self, site: Site, at: Point, label: Label, expiry: u32) -> (u32, Site) {
        let mut images = (0, site);
        self.grid.for_each_image(at, |image| {
            // SAFETY: an image is read only by the slabs that could read the site itself.
            unsafe { self.write(image, label, expiry) };
            images = if image == site { images } else { (images.0 + 1, image) };
        });
        images
    }

    #[inline(always)]
    unsafe fn trade<I: Instructions, const AXES: usize>(&self, offer: Offer, source: Site) -> Trade {
        // SAFETY: as promised.
        unsafe {
            let (new, old) = (self.label(source), self.label(offer.target));
            Trade { offer, source, new, old, census: I::census::<AXES>(self, offer.target, new, old) }
        }
    }

    #[inline(always)]
    unsafe fn terms_but_act<I: Instructions, const SHAPED: bool>(&self, trade: &Trade) -> Terms {
        // SAFETY: as promised.
        let (gainer, loser) = unsafe { (self.tally(trade.new), self.tally(trade.old)) };

        let Census { adhesion, gainer_pairs, loser_pairs } = trade.census;
        let perimeter =
            || constraint::perimeter_change(gainer, gainer_pairs) + constraint::perimeter_change(loser, loser_pairs);
        Terms {
            adhesion: adhesion as f64 * adhesion::UNIT,
            volume: constraint::volume_change(gainer, loser),
            // Adding a negative zero changes no number, so the compiler drops it.
            perimeter: if SHAPED { perimeter() } else { -0.0 },
            others: if I::PLAIN || self.terms.is_empty() {
                -0.0
            } else {
                self.other_terms(trade.offer, trade.new, trade.old, [gainer.volume, loser.volume])
            },
            act: -0.0,
            ..Terms::default()
        }
    }

    #[cold]
    fn other_terms(&self, Offer { target, neighbour }: Offer, new: Label, old: Label, volumes: [f64; 2]) -> f64 {
        let (step, direction) = (self.grid.copy.steps[neighbour], self.physics.directions[neighbour]);
        let copy = CopyAttempt { grid: self.grid, tenants: self.tenants, target, step, direction, new, old, volumes };
        self.terms.iter().map(|term| term.change(&copy)).sum()
    }

    /// `strength / max` of the source's cell or, if the source is medium, of the target's.
    #[inline(always)]
    unsafe fn act_scale(&self, trade: &Trade) -> f64 {
        // SAFETY: as promised.
        unsafe { self.tally(std::hint::select_unpredictable(trade.new == MEDIUM, trade.old, trade.new)) }.act_scale
    }

    #[inline(always)]
    unsafe fn mean_activity<I: Instructions, const AXES: usize>(&self, site: Site, own: Label) -> f64 {
        // SAFETY: as promised.
        match (unsafe { I::activities::<AXES>(self, site, own) }, self.logarithms) {
            (Some((sum, count)), Some(logarithms)) if I::PLAIN || self.physics.geometric => logarithms.mean(sum, count),
            (Some((sum, count)), _) => f64::from(sum) / f64::from(count),
            (None, _) => 0.0,
        }
    }

    #[inline(always)]
    unsafe fn act<I: Instructions, const AXES: usize>(&self, trade: &Trade) -> f64 {
        // SAFETY: as promised; the halo leaves room for the source's neighbours.
        unsafe {
            let at_target = self.mean_activity::<I, AXES>(trade.offer.target, trade.old);
            self.act_scale(trade) * (at_target - self.mean_activity::<I, AXES>(trade.source, trade.new))
        }
    }

    #[inline(never)]
    unsafe fn stays_connected(&self, target: Site, own: Label) -> bool {
        let neighbours = self.grid.moore.steps.iter().zip(&self.grid.moore.offsets);
        // SAFETY: as promised.
        let is_own = |offset: i32| u32::from(unsafe { self.label(beside(target, offset)) } == own);
        let bits = neighbours.map(|([x, y, z], &offset)| is_own(offset) << (9 * z + 3 * y + x + 13));
        connected::is_one_group(bits.sum())
    }

    #[inline(always)]
    unsafe fn neighbours_are_listed<I: Instructions, const AXES: usize>(&self, site: Site) -> bool {
        if !I::PLAIN && self.grid.copy.offsets.len() != moore(AXES) {
            // SAFETY: as promised.
            let is_listed = |offset: i32| unsafe { *self.listed.add(beside(site, offset)) };
            return self.grid.copy.offsets.iter().fold(1, |all, &offset| all & is_listed(offset)) == 1;
        }
        let three = u32::from_ne_bytes([1, 1, 1, 0]);
        let mut all = three;
        for z in if AXES == 2 { 0..1 } else { -1..2 } {
            for y in -1..2 {
                let row = site.wrapping_add_signed(z * self.stride[2] as isize + y * self.stride[1] as isize - 1);
                // SAFETY: as promised; the fourth byte is within the halo.
                all &= unsafe { self.listed.add(row).cast::<u32>().read_unaligned() };
            }
        }
        all == three
    }
}

impl Lane {
    /// Tries an open draw. If a copy is made, returns the draws of the batch that it has made stale.
    #[inline(always)]
    pub(super) unsafe fn attempt<I: Instructions, const AXES: usize, const SHAPED: bool>(
        &mut self,
        arena: &Arena,
        batch: &Batch,
        draw: usize,
    ) -> Option<u32> {
        let offer = Offer { target: batch.targets[draw] as Site, neighbour: batch.neighbours[draw] as usize };
        let (source, metropolis) = (batch.sources[draw] as Site, &arena.physics.metropolis);
        // SAFETY: the caller runs this slab alone, and the target is one of its sites.
        unsafe {
            if (arena.label(source) | arena.label(offer.target)) & FROZEN != 0 {
                return None;
            }
            let (trade, bucket) = (arena.trade::<I, AXES>(offer, source), self.dice.byte());
            self.counts.attempts += 1;
            let mut terms = arena.terms_but_act::<I, SHAPED>(&trade);
            if SHAPED && arena.logarithms.is_some() {
                // The most that the Act term could give: nothing from medium, whose scale is 0, nor from a geometric
                // mean with a 0 in it. A table, because a branch here would be a coin toss.
                let active = arena.activity(source) > 0 || !(I::PLAIN || arena.physics.geometric);
                let best = arena.tally(trade.new).act_scale * arena.highest_means[usize::from(active)];
                if terms.without_act() - best >= metropolis.ceiling(bucket) && (I::PLAIN || arena.shortcuts) {
                    return None;
                }
                arena.prefetch_around::<I, AXES, _>(arena.expiry, source);
                arena.prefetch_around::<I, AXES, _>(arena.listed, offer.target);
                terms.act = arena.act::<I, AXES>(&trade);
            }
            let random = metropolis.accepting(terms.total(), bucket, || self.dice.word())?;
            if arena.tally(trade.old).connected && !arena.stays_connected(offer.target, trade.old) {
                return None;
            }
            Some(self.copy::<I, AXES>(arena, &trade, random, batch))
        }
    }

    /// Weighs any attempt in full, and makes the copy if the verdict says so.
    #[inline(always)]
    pub(super) unsafe fn settle<I: Instructions, const AXES: usize>(
        &mut self,
        arena: &Arena,
        offer: Offer,
        verdict: Verdict,
    ) -> Terms {
        // SAFETY: the caller has the lattice to itself, and the target lies inside it.
        unsafe {
            let trade = arena.trade::<I, AXES>(offer, beside(offer.target, arena.grid.copy.offsets[offer.neighbour]));
            if trade.new == trade.old {
                return Terms::default();
            }
            let mut terms = arena.terms_but_act::<I, true>(&trade);
            terms.act = if arena.logarithms.is_some() { arena.act::<I, AXES>(&trade) } else { 0.0 };
            terms.allowed = can_trade(trade.new, trade.old)
                && (!arena.tally(trade.old).connected || arena.stays_connected(offer.target, trade.old));
            let accepted = match verdict {
                Verdict::Draw(random) => terms.allowed && arena.physics.metropolis.accepts(terms.total(), random),
                Verdict::Given(accepted) => accepted,
            };
            if accepted {
                self.copy::<I, AXES>(arena, &trade, 0, &Batch::default());
            }
            terms
        }
    }

    /// Where a label's counters are written.
    #[inline(always)]
    fn records(&mut self, arena: &Arena, label: Label) -> (*mut Tally, *mut Bounds) {
        let slot = slot_of(label);
        let (tally, bounds) = (arena.tallies.wrapping_add(slot), arena.bounds.wrapping_add(slot));
        let choose = slot == 0;
        (
            std::hint::select_unpredictable(choose, &raw mut self.medium.0, tally),
            std::hint::select_unpredictable(choose, &raw mut self.medium.1, bounds),
        )
    }

    #[inline(always)]
    unsafe fn copy<I: Instructions, const AXES: usize>(
        &mut self,
        arena: &Arena,
        trade: &Trade,
        random: u32,
        batch: &Batch,
    ) -> u32 {
        let (site, space) = (trade.offer.target, &arena.grid.space);
        let at = arena.grid.point_in::<AXES>(site);
        // SAFETY: facts 1 to 3. Each pointer from `records` is used up before the lane is used again.
        unsafe {
            // Read early, so that these cache misses overlap with the gainer's.
            let all_listed = arena.crowded || arena.neighbours_are_listed::<I, AXES>(site);
            I::prefetch(arena.bounds.wrapping_add(slot_of(trade.old)));
            let (_, bounds) = self.records(arena, trade.new);
            let mut within = (*bounds).within::<AXES>(at, space);
            if !(*bounds).holds::<AXES>(within) {
                let Some(stretched) = self.stretch(arena, trade.new, at) else {
                    self.deferred.push((trade.offer, random));
                    return 0;
                };
                within = stretched;
            }
            let (gainer, bounds) = self.records(arena, trade.new);
            (0..AXES).for_each(|axis| (*bounds).sums[axis] += i64::from(within[axis]));
            (*gainer).volume += 1.0;
            (*gainer).perimeter += f64::from(trade.census.gainer_pairs);
            let expiry = arena.now + (*gainer).act_max;

            if arena.tally(trade.old).volume == 1.0 {
                self.note_loss(arena, trade.old);
            }
            let (loser, bounds) = self.records(arena, trade.old);
            let within = (*bounds).within::<AXES>(at, space);
            (0..AXES).for_each(|axis| (*bounds).sums[axis] -= i64::from(within[axis]));
            (*loser).volume -= 1.0;
            (*loser).perimeter += f64::from(trade.census.loser_pairs);

            arena.write(site, trade.new, expiry);
            let (mut touched, near_edge) = (I::involving(batch, site as u32), arena.grid.is_near_edge::<AXES>(at));
            if near_edge {
                let (images, image) = arena.write_images(site, at, trade.new, expiry);
                touched |= match images {
                    0 => 0,
                    1 => I::involving(batch, image as u32),
                    _ => ALL_DRAWS,
                };
            }
            self.counts.copies += 1;
            if arena.keeps_journal {
                self.journal.push(site as u32);
            }
            if !all_listed {
                self.list_neighbours::<I, AXES>(arena, trade, at, near_edge);
            }
            touched
        }
    }

    /// Grows the gainer's box to hold a site, and gives the site's place in it. `None` if the layout forbids that.
    #[cold]
    unsafe fn stretch(&mut self, arena: &Arena, label: Label, at: Point) -> Option<Point> {
        let (slot, space, axis) = (slot_of(label), &arena.grid.space, arena.grid.slab_axis());
        // SAFETY: facts 2 and 3. The medium's box holds every site, so this is a cell.
        let (bounds, volume) = unsafe { (&mut *arena.bounds.add(slot), arena.tally(label).volume) };
        let mut stretched = *bounds;
        stretched.stretch(at, volume as i64, space);
        if stretched.extent[axis] > self.widest_allowed {
            return None;
        }
        *bounds = stretched;
        self.widest = self.widest.max(bounds.extent[axis]);
        if bounds.nearly_encircles(4, space) {
            self.nearly_round.push(slot);
        }
        Some(bounds.within::<3>(at, space))
    }

    #[cold]
    unsafe fn note_loss(&mut self, arena: &Arena, label: Label) {
        // SAFETY: facts 2 and 3.
        let bounds = unsafe { &*arena.bounds.add(slot_of(label)) };
        self.emptied.push((slot_of(label), bounds.centre(1.0, &arena.grid.space)));
    }

    #[inline(always)]
    unsafe fn list_neighbours<I: Instructions, const AXES: usize>(
        &mut self,
        arena: &Arena,
        trade: &Trade,
        at: Point,
        near_edge: bool,
    ) {
        let (grid, site) = (arena.grid, trade.offer.target);
        let count = if I::PLAIN { moore(AXES) } else { grid.copy.steps.len() };
        for (steps, offsets) in grid.copy.steps[..count].chunks(32).zip(grid.copy.offsets[..count].chunks(32)) {
            // SAFETY: facts 1 and 3.
            let is_listed = |offset: i32| u32::from(unsafe { *arena.listed.add(beside(site, offset)) });
            let listed = offsets.iter().rev().fold(0, |bits, &offset| 2 * bits + is_listed(offset));
            let mut missing = listed ^ u32::MAX >> (32 - offsets.len());
            while missing != 0 {
                let index = missing.trailing_zeros() as usize;
                missing &= missing - 1;
                let (mut there, mut neighbour) = (plus(at, steps[index]), beside(site, offsets[index]));
                // SAFETY: facts 1 and 3. A site of the loser is not beyond a closed edge.
                unsafe {
                    // Any other neighbour is frozen, or could trade with the site before and is listed.
                    if arena.label(neighbour) != trade.old {
                        continue;
                    }
                    if near_edge {
                        for (c, size) in there.iter_mut().zip(grid.space.size).take(AXES) {
                            *c += size * (i32::from(*c < 0) - i32::from(*c >= size));
                        }
                        neighbour = grid.site(there);
                    }
                    if std::mem::replace(&mut *arena.listed.add(neighbour), 1) == 1 {
                        continue;
                    }
                }
                let above_first = there[AXES - 1] - self.first_layer;
                if above_first + (grid.space.size[AXES - 1] & above_first >> 31) >= self.thickness {
                    self.outboxes[usize::from(steps[index][AXES - 1] > 0)].push(neighbour as u32);
                } else {
                    self.list.push(neighbour as u32);
                }
            }
        }
    }
}
