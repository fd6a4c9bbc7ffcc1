//! Weighing one copy attempt. Every instruction set shares this floating-point arithmetic.

use super::draws::Batch;
use super::instructions::{ContactChange, Instructions};
use super::registers::as_block;
use super::shared::SharedLattice;
use super::slab::SlabSweep;
use super::term::Attempt;
use crate::EnergyChange;
use crate::lattice::grid::{Site, beside};
use crate::lattice::label::{FROZEN, Label, MEDIUM, OUTSIDE, can_trade};
use crate::terms::temperature::Judge;
use crate::terms::{adhesion, connected, constraint};

#[derive(Clone, Copy, Debug)]
pub struct Offer {
    pub target: Site,
    /// Which of the target's copy neighbours is the source.
    pub neighbour: usize,
}

/// How it is decided whether a copy is made.
#[derive(Clone, Copy)]
pub enum Verdict {
    Draw(u32),
    Given(bool),
}

/// An offer with what is known about it. Whoever makes one sees to Inside, Apart and Features, and it is used up
/// before the next copy. That is the contract of every `unsafe` function that takes one.
#[derive(Clone, Copy)]
pub struct Trade {
    pub offer: Offer,
    source: Site,
    pub new: Label,
    pub old: Label,
    pub contacts: ContactChange,
}

impl SharedLattice<'_> {
    /// # Safety
    /// Features; Inside and Apart for the target, whose copy neighbour the source must be.
    #[inline(always)]
    unsafe fn trade<I: Instructions, const AXES: usize>(&self, offer: Offer, source: Site) -> Trade {
        // SAFETY: Inside, Apart and Features, from the caller.
        unsafe {
            let new = self.label(source);
            let old = self.label(offer.target);
            Trade { offer, source, new, old, contacts: I::contact_change::<AXES>(self, offer.target, new, old) }
        }
    }

    #[inline(always)]
    unsafe fn change_of_sizes_and_contacts<const SHAPED: bool>(&self, trade: &Trade) -> EnergyChange {
        // Adding a negative zero changes no number, so the compiler drops it.
        let mut change = EnergyChange { perimeter: -0.0, others: -0.0, act: -0.0, ..EnergyChange::default() };
        // SAFETY: Inside, Labels and Apart, from `trade`, which read these labels at its own two sites.
        unsafe {
            let gainer = self.record(trade.new);
            let loser = self.record(trade.old);
            change.adhesion = trade.contacts.adhesion as f64 * adhesion::UNIT;
            change.volume = constraint::volume_change(gainer, loser);
            if SHAPED {
                change.perimeter = constraint::perimeter_change(gainer, trade.contacts.gainer_pairs)
                    + constraint::perimeter_change(loser, trade.contacts.loser_pairs);
            }
        }
        change
    }

    /// # Safety
    /// The arguments must be those of a [`Trade`]. Passing that itself would keep it out of the registers.
    #[inline(never)]
    unsafe fn other_terms(&self, offer: Offer, new: Label, old: Label) -> f64 {
        // SAFETY: Inside and Apart, from the trade. The attempt ends here, and a term cannot make a copy.
        let copy = unsafe { Attempt::new(self, offer, new, old) };
        self.terms.iter().map(|term| term.change(&copy)).sum()
    }

    /// No more than [`SharedLattice::other_terms`] would give, and as safe.
    #[inline(never)]
    unsafe fn least_of_other_terms(&self, offer: Offer, new: Label, old: Label) -> f64 {
        // SAFETY: Inside and Apart, from the trade. The attempt ends here, and a term cannot make a copy.
        let copy = unsafe { Attempt::new(self, offer, new, old) };
        self.terms.iter().map(|term| term.least_change(&copy)).sum()
    }

    /// Tells the terms of a copy that is about to be made.
    ///
    /// # Safety
    /// As for [`SharedLattice::other_terms`].
    #[inline(never)]
    pub unsafe fn tell_terms(&self, offer: Offer, new: Label, old: Label) {
        // SAFETY: Inside and Apart, from the trade. The attempt ends here, and a term cannot make a copy.
        let copy = unsafe { Attempt::new(self, offer, new, old) };
        for term in self.terms {
            term.copied(&copy);
        }
    }

    /// # Safety
    /// The site and label must be the target's or the source's of a [`Trade`].
    #[inline(always)]
    unsafe fn mean_activity<I: Instructions, const AXES: usize>(&self, site: Site, own: Label) -> f64 {
        // SAFETY: Inside, Apart and Features, from the trade.
        let Some(activities) = (unsafe { I::activities::<AXES>(self, site, own) }) else { return 0.0 };
        match self.logarithms {
            Some(logarithms) if I::PLAIN || self.tables.geometric_mean => {
                logarithms.mean(activities.sum, activities.count)
            }
            _ => f64::from(activities.sum) / f64::from(activities.count),
        }
    }

    #[inline(always)]
    unsafe fn act<I: Instructions, const AXES: usize>(&self, trade: &Trade) -> f64 {
        // The parameters are the gainer's or, if that is the medium, the loser's.
        let mover = std::hint::select_unpredictable(trade.new == MEDIUM, trade.old, trade.new);
        // SAFETY: Inside, Labels, Apart and Features, from `trade`, whose own sites and labels these are.
        unsafe {
            let at_target = self.mean_activity::<I, AXES>(trade.offer.target, trade.old);
            let scale = self.record(mover).act_scale;
            scale * (at_target - self.mean_activity::<I, AXES>(trade.source, trade.new))
        }
    }

    /// Whether one of the two cells is `connected`, and might end up in pieces.
    #[inline(always)]
    unsafe fn might_split<I: Instructions, const AXES: usize>(&self, trade: &Trade) -> bool {
        // SAFETY: Inside, Labels, Apart and Features, from `trade`.
        unsafe {
            let rules = [self.record(trade.new).connected, self.record(trade.old).connected];
            if rules[0] as u8 | rules[1] as u8 == 0 {
                return false;
            }
            let of_gainer = as_block(I::owned_around::<AXES>(self, trade.offer.target, trade.new));
            let of_loser = as_block(I::owned_around::<AXES>(self, trade.offer.target, trade.old));
            !connected::allows::<AXES>(AXES == 2 && I::is_hexagonal(self), rules, [of_gainer, of_loser])
        }
    }

    /// Whether one of the two cells is long, which leaves the attempt to that cell's own turn.
    #[inline(always)]
    unsafe fn is_of_long_cell(&self, trade: &Trade) -> bool {
        // SAFETY: Labels and Apart, from `trade`.
        unsafe { self.record(trade.new).is_long | self.record(trade.old).is_long }
    }

    #[inline(always)]
    fn judge<I: Instructions>(&self, trade: &Trade) -> Judge<'_> {
        let usual = &self.tables.metropolis;
        if I::PLAIN { Judge::usual(usual) } else { self.tables.temperatures.judge(usual, trade.new, trade.old) }
    }
}

impl SlabSweep {
    /// Tries an open draw. If a copy is made, returns the draws of the batch that it has made stale.
    ///
    /// # Safety
    /// Features; Inside and Apart for the draw's target. Its two sites must have different labels.
    #[inline(always)]
    pub unsafe fn attempt<I: Instructions, const AXES: usize, const SHAPED: bool>(
        &mut self,
        lattice: &SharedLattice,
        batch: &Batch,
        draw: usize,
        is_large: bool,
    ) -> Option<u32> {
        let offer = Offer { target: batch.targets[draw] as Site, neighbour: batch.neighbours[draw] as usize };
        let source = batch.sources[draw] as Site;
        // SAFETY: Inside, Apart and Features, from the caller; a draw's source is its target's copy neighbour. Frozen
        // labels, `OUTSIDE` among them, go no further than the first line. The copy is the trade's last use.
        unsafe {
            if (lattice.label(source) | lattice.label(offer.target)) & FROZEN != 0 {
                return None;
            }
            let trade = lattice.trade::<I, AXES>(offer, source);
            let judge = lattice.judge::<I>(&trade);
            let bucket = self.dice.byte();
            self.counts.attempts += 1;
            let mut change = lattice.change_of_sizes_and_contacts::<SHAPED>(&trade);
            let has_act = SHAPED && lattice.logarithms.is_some();
            let mut best_of_act = 0.0;
            if has_act {
                // The most that the Act term could give: nothing from medium, whose scale is 0, nor from a geometric
                // mean with a 0 in it. A table, because a branch here would be a coin toss.
                let active = lattice.activity(source) > 0 || !(I::PLAIN || lattice.tables.geometric_mean);
                best_of_act = lattice.record(trade.new).act_scale * lattice.highest_means[usize::from(active)];
            }
            let is_hopeless = |change: &EnergyChange| {
                (I::PLAIN || lattice.shortcuts)
                    && judge.scaled(change.without_act() - best_of_act) >= judge.metropolis.ceiling(bucket)
            };
            if !I::PLAIN && !lattice.terms.is_empty() {
                // A term's state is for one thread at a time.
                if lattice.is_of_long_cell(&trade) {
                    return None;
                }
                if lattice.are_terms_bounded {
                    change.others = lattice.least_of_other_terms(offer, trade.new, trade.old);
                    if is_hopeless(&change) {
                        return None;
                    }
                }
                change.others = lattice.other_terms(offer, trade.new, trade.old);
            }
            if has_act {
                if is_hopeless(&change) {
                    return None;
                }
                if is_large {
                    lattice.prefetch_around::<AXES, _>(&lattice.expiry, source);
                    lattice.prefetch_around::<AXES, _>(&lattice.listed, offer.target);
                }
                change.act = lattice.act::<I, AXES>(&trade);
            }
            let random = judge.metropolis.accepting(judge.scaled(change.total()), bucket, || self.dice.word())?;
            if lattice.is_of_long_cell(&trade) || lattice.might_split::<I, AXES>(&trade) {
                return None;
            }
            Some(self.copy::<I, AXES>(lattice, &trade, random, batch))
        }
    }

    /// Weighs any attempt in full, and makes the copy if the verdict says so.
    ///
    /// # Safety
    /// Features; Inside for the target. No other thread may use the lattice.
    #[inline(always)]
    pub unsafe fn weigh<I: Instructions, const AXES: usize>(
        &mut self,
        lattice: &SharedLattice,
        offer: Offer,
        verdict: Verdict,
    ) -> EnergyChange {
        let source = beside(offer.target, lattice.grid.copy.offsets[offer.neighbour]);
        // SAFETY: Inside, Apart and Features, from the caller. The source is not beyond a closed edge, as asserted, so
        // only labels of owners are weighed and copied. The copy is the trade's last use.
        unsafe {
            assert!(lattice.label(source) != OUTSIDE);
            let trade = lattice.trade::<I, AXES>(offer, source);
            if trade.new == trade.old {
                return EnergyChange::default();
            }
            let mut change = lattice.change_of_sizes_and_contacts::<true>(&trade);
            change.others = lattice.other_terms(offer, trade.new, trade.old);
            change.act = if lattice.logarithms.is_some() { lattice.act::<I, AXES>(&trade) } else { 0.0 };
            change.allowed = can_trade(trade.new, trade.old) && !lattice.might_split::<I, AXES>(&trade);
            let judge = lattice.judge::<I>(&trade);
            let (accepted, random) = match verdict {
                Verdict::Draw(random) => {
                    (change.allowed && judge.metropolis.accepts(judge.scaled(change.total()), random), random)
                }
                Verdict::Given(accepted) => (accepted, 0),
            };
            if accepted {
                self.copy::<I, AXES>(lattice, &trade, random, &Batch::default());
            }
            change
        }
    }
}
