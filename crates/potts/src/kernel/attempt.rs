//! Weighing one copy attempt. Every instruction set shares this floating-point arithmetic.

use super::draws::{BATCH, Batch};
use super::lane::Lane;
use super::{Arena, Census, Instructions};
use crate::RARE_TERMS;
use crate::lattice::Tally;
use crate::lattice::grid::{Site, beside};
use crate::lattice::label::{FROZEN, Label, MEDIUM, can_trade, slot_of};
use crate::term::Attempt;
use crate::terms::{adhesion, connected, constraint};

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
pub(super) struct Trade {
    pub offer: Offer,
    source: Site,
    pub new: Label,
    pub old: Label,
    pub census: Census,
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
    pub(super) unsafe fn tally(&self, label: Label) -> &Tally {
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
        let copy = Attempt { grid: self.grid, occupants: self.occupants, target, step, direction, new, old, volumes };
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
}

impl Lane {
    /// Tries an open draw. If a copy is made, returns the draws of the batch that it has made stale.
    #[inline(always)]
    pub(super) unsafe fn attempt<I: Instructions, const AXES: usize, const SHAPED: bool>(
        &mut self,
        arena: &Arena,
        batch: &Batch,
        draw: usize,
        is_large: bool,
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
                if is_large {
                    arena.prefetch_around::<I, AXES, _>(arena.expiry, source);
                    arena.prefetch_around::<I, AXES, _>(arena.listed, offer.target);
                }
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
}
