//! The energy of links, `strength * (d - length)^2` for each, and their forming and breaking.

use std::hint::select_unpredictable;
use std::sync::atomic::Ordering::Relaxed;

use morula_base::random::Purpose;
use morula_base::vector::{dot, minus, plus};
use smallvec::SmallVec;

use super::amendments::Amendment;
use super::centre::Turn;
use super::{Choice, LinkedCell, Partner, Springs, Tie, has_room};
use crate::kernel::prefetch_all;
use crate::lattice::grid::{Grid, Neighbourhood};
use crate::lattice::label::Slot;
use crate::{Attempt, Owner, Term};

/// One of the two cells of a copy.
#[derive(Clone, Copy, Default)]
struct Mover {
    /// 0 for the medium.
    slot: Slot,
    centre: [f64; 3],
    /// Of its centroid, by the copy.
    shift: [f64; 3],
    /// After the copy.
    volume: f64,
}

/// A cell that the gainer could link to.
#[derive(Clone, Copy)]
struct Candidate {
    owner: Owner,
    entry: u16,
    /// From the target to its site.
    displacement: [f64; 3],
}

impl Term for &mut Springs {
    type State = ();

    const NEEDS_ROUNDS: bool = true;

    #[inline]
    fn change(&self, copy: &Attempt, _: Option<&()>, _: Option<&()>) -> f64 {
        let view = View::of(self, copy);
        if let Some(candidate) = view.candidate(copy) {
            return self.entries.all()[usize::from(candidate.entry)].activation;
        }
        let [gainer, loser] = view.movers(copy);
        view.stretching(gainer, loser) + view.stretching(loser, gainer)
    }

    fn is_bounded(&self) -> bool {
        true
    }

    #[inline]
    fn least_change(&self, copy: &Attempt, _: Option<&()>, _: Option<&()>) -> f64 {
        let [gainer, loser] = copy.slots();
        let least = -(self.glances[gainer].leeway.get() + self.glances[loser].leeway.get());
        if View::of(self, copy).might_link(copy) { least.min(self.lowest_activation) } else { least }
    }

    fn copied(&self, copy: &Attempt, _: Option<&mut ()>, _: Option<&mut ()>) {
        let view = View::of(self, copy);
        let movers = view.movers(copy);
        if let Some(Candidate { owner, entry, .. }) = view.candidate(copy) {
            self.amend(Amendment::Make { cells: [movers[0].slot, owner.slot], entry }, view.turn.slab);
        }
        let cells = || movers.iter().filter(|mover| mover.slot != 0);
        for mover in cells() {
            view.move_centre(mover, copy);
        }
        for mover in cells().filter(|mover| self.glances[mover.slot].leeway.get().is_infinite()) {
            view.break_ties(mover);
        }
    }

    fn warm_up(&self, slots: &[Slot]) {
        for &slot in slots {
            prefetch_all(&self.cells[slot], 1);
        }
        for &slot in slots {
            let ties = &self.cells[slot].ties;
            prefetch_all(ties.as_ptr(), ties.len());
        }
    }

    fn end_round(&mut self) {
        self.adopt_amendments();
    }
}

/// The links, as the slab of an attempt sees them.
#[derive(Clone, Copy)]
struct View<'a> {
    springs: &'a Springs,
    grid: &'a Grid,
    turn: Turn,
}

impl<'a> View<'a> {
    #[inline(always)]
    fn of(springs: &'a Springs, copy: &'a Attempt) -> Self {
        View { springs, grid: copy.grid(), turn: Turn { round: springs.round, slab: copy.slab() } }
    }

    #[inline(always)]
    fn nearest(self, apart: [f64; 3]) -> [f64; 3] {
        self.springs.nearest(apart, self.grid)
    }

    #[inline(always)]
    fn distance(self, apart: [f64; 3]) -> f64 {
        let apart = self.nearest(apart);
        dot(apart, apart).sqrt()
    }

    #[inline(always)]
    fn place_of(self, partner: Partner) -> [f64; 3] {
        match partner {
            Partner::Cell(slot) => self.springs.cells[slot].centre.seen_in(self.turn),
            Partner::Anchor(position) => position,
        }
    }

    /// The gainer and the loser.
    #[inline(always)]
    fn movers(self, copy: &Attempt) -> [Mover; 2] {
        let target = self.grid.space.position(copy.target());
        [self.mover(copy.gainer(), target, 1.0), self.mover(copy.loser(), target, -1.0)]
    }

    #[inline(always)]
    fn mover(self, owner: Option<Owner>, target: [f64; 3], gained: f64) -> Mover {
        let Some(Owner { slot, volume, .. }) = owner else { return Mover::default() };
        let centre = self.place_of(Partner::Cell(slot));
        // A cell that loses its last site is weighed as if its centroid stayed.
        let volume = volume + gained;
        let share = if volume == 0.0 { 0.0 } else { gained / volume };
        let [x, y, z] = self.nearest(minus(target, centre));
        Mover { slot, centre, shift: [x * share, y * share, z * share], volume }
    }

    #[inline(always)]
    fn move_centre(self, mover: &Mover, copy: &Attempt) {
        let LinkedCell { centre, berth, ties, .. } = &self.springs.cells[mover.slot];
        let moved = plus(mover.centre, mover.shift);
        centre.move_to(moved, self.turn);
        let target = self.nearest(minus(self.grid.space.position(copy.target()), berth.origin));
        if berth.holds(minus(moved, berth.origin), target, mover.volume) {
            return;
        }
        self.springs.glances[mover.slot].leeway.give_up();
        for tie in ties {
            if let Partner::Cell(other) = tie.to {
                self.springs.glances[other].leeway.give_up();
            }
        }
    }

    /// The change in the energy of one mover's links. It has half of a link to the other.
    #[inline(always)]
    fn stretching(self, own: Mover, other: Mover) -> f64 {
        let against_other = minus(own.shift, other.shift);
        let mut change = 0.0;
        for &Tie { to, spring, .. } in self.springs.ties(own.slot, self.turn.slab).iter() {
            let is_shared = to == Partner::Cell(other.slot);
            let (shift, part) = select_unpredictable(is_shared, (&against_other, 0.5), (&own.shift, 1.0));
            let apart = minus(own.centre, self.place_of(to));
            let before = self.distance(apart);
            let after = self.distance(plus(apart, *shift));
            change += part * spring.strength * (after - before) * (after + before - 2.0 * spring.length);
        }
        change
    }

    /// After a copy: those that are too long, or all of a cell that is lost.
    #[inline(always)]
    fn break_ties(self, mover: &Mover) {
        let is_lost = mover.volume == 0.0;
        let centre = plus(mover.centre, mover.shift);
        let breaks = |tie: &&Tie| is_lost || self.distance(minus(centre, self.place_of(tie.to))) > tie.spring.breaks_at;
        let ties = self.springs.ties(mover.slot, self.turn.slab);
        if !ties.iter().any(|tie| breaks(&tie)) {
            return;
        }
        let broken: SmallVec<[Partner; 4]> = ties.iter().filter(breaks).map(|tie| tie.to).collect();
        drop(ties);
        for to in broken {
            self.springs.amend(Amendment::Break { cell: mover.slot, to }, self.turn.slab);
        }
    }

    /// False only for a cell that can take no link at all.
    #[inline(always)]
    fn may_have_room(self, slot: Slot) -> bool {
        let cell = &self.springs.glances[slot];
        cell.has_room | cell.is_amended.load(Relaxed)
    }

    /// Whether the gainer and a cell beside the target may both have room for a link.
    #[inline(always)]
    fn might_link(self, copy: &Attempt) -> bool {
        let [gainer, loser] = copy.slots();
        if !self.may_have_room(gainer) {
            return false;
        }
        let mut any_has_room = false;
        let [_, of_loser] = copy.sort_neighbours(Neighbourhood::Faces, |slot| any_has_room |= self.may_have_room(slot));
        any_has_room | ((of_loser > 0) & self.may_have_room(loser))
    }

    /// The cell that the gainer links to if the copy is made.
    #[inline(always)]
    fn candidate(self, copy: &Attempt) -> Option<Candidate> {
        if self.might_link(copy) { self.choose_candidate(copy, copy.gainer()?) } else { None }
    }

    #[inline(never)]
    fn choose_candidate(self, copy: &Attempt, gainer: Owner) -> Option<Candidate> {
        let candidates = copy.neighbours(Neighbourhood::Faces).filter_map(|neighbour| {
            let owner = neighbour.owner.filter(|owner| (owner.slot != gainer.slot) & self.may_have_room(owner.slot))?;
            Some(Candidate { owner, entry: self.entry_with_room(gainer, owner)?, displacement: neighbour.displacement })
        });
        let rank = |candidate: &Candidate| (candidate.owner.cluster != gainer.cluster, self.rank(copy, candidate));
        candidates.reduce(|best, next| if rank(&next) < rank(&best) { next } else { best })
    }

    /// The entry by which two cells could be linked, and are not yet.
    fn entry_with_room(self, gainer: Owner, other: Owner) -> Option<u16> {
        let entries = &self.springs.entries;
        let entry = entries.place_for([gainer.kind, other.kind], gainer.cluster == other.cluster)?;
        let is_open = |own: Owner, partner: Owner| {
            let ties = self.springs.ties(own.slot, self.turn.slab);
            ties.iter().all(|tie| tie.to != Partner::Cell(partner.slot)) && has_room(&ties, entries, entry)
        };
        (is_open(gainer, other) && is_open(other, gainer)).then_some(entry)
    }

    /// The lowest is chosen. A lot is the same when the copy is weighed and when it is made.
    fn rank(self, copy: &Attempt, candidate: &Candidate) -> f64 {
        match self.springs.choice {
            Choice::InOrder => {
                let axis = candidate.displacement.iter().rposition(|&along| along != 0.0).unwrap_or(0);
                2.0 * axis as f64 + f64::from(candidate.displacement[axis] < 0.0)
            }
            Choice::ByLot(streams) => {
                let site = self.grid.space.raster(copy.target()) as u64;
                streams.chance(Purpose::Links, candidate.owner.id, site)
            }
        }
    }
}
