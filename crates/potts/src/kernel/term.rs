//! The interface of the rarer energy terms, a host's among them.
//!
//! A term is safe code that runs in the middle of the sweep, on several threads. It sees only what Apart keeps still:
//! the target's neighbours, their owners, and its own states for the two cells. It cannot keep any of them, since they
//! are lent for one call.

use std::hint::select_unpredictable;

use morula_base::space::Point;

use super::attempt::Offer;
use super::shared::SharedLattice;
use super::unchecked::{Unchecked, prefetch_all};
use crate::lattice::Occupant;
use crate::lattice::grid::{Grid, Neighbourhood, beside};
use crate::lattice::label::{Label, MEDIUM, OUTSIDE, Slot, kind_number, slot_of};

/// A term of the energy change of a copy attempt.
pub trait Term: Sync {
    /// What it keeps for a cell.
    type State: Send;

    /// Whether it reads what other slabs change. The slabs then take their turns in *rounds*, one phase at a time,
    /// so that the term can show each slab the others as they were when the round began.
    const NEEDS_ROUNDS: bool = false;

    /// The change in energy if the copy is made. A state is `None` for the medium and for a cell that has none.
    fn change(&self, copy: &Attempt, gainer: Option<&Self::State>, loser: Option<&Self::State>) -> f64;

    /// Whether [`Term::least_change`] is worth asking.
    fn is_bounded(&self) -> bool {
        false
    }

    /// No more than `change`. A term that can tell this quickly spares itself the hopeless attempts.
    fn least_change(&self, _copy: &Attempt, _gainer: Option<&Self::State>, _loser: Option<&Self::State>) -> f64 {
        f64::NEG_INFINITY
    }

    /// Called once for each copy that is made, while the lattice is still as `change` saw it.
    fn copied(&self, _copy: &Attempt, _gainer: Option<&mut Self::State>, _loser: Option<&mut Self::State>) {}

    /// Called before a turn that will probably meet these cells, to bring what it reads of them into the cache.
    fn warm_up(&self, _slots: &[Slot]) {}

    /// Called between two rounds, and after a turn of the long cells, while no slab runs.
    fn end_round(&mut self) {}
}

/// A term and its cells' states, lent to a sweep.
pub struct TermInUse<'a>(Box<dyn AnyTerm + 'a>);

impl<'a> TermInUse<'a> {
    /// `states` goes by slot, and may end early.
    pub fn new<T: Term + 'a>(term: T, states: &'a mut [Option<T::State>]) -> Self {
        TermInUse(Box::new(WithStates { term, states: Unchecked::new(states) }))
    }

    #[inline(always)]
    pub(super) fn change(&self, copy: &Attempt) -> f64 {
        self.0.change(copy)
    }

    #[inline(always)]
    pub(super) fn least_change(&self, copy: &Attempt) -> f64 {
        self.0.least_change(copy)
    }

    pub(super) fn is_bounded(&self) -> bool {
        self.0.is_bounded()
    }

    #[inline(always)]
    pub(super) fn copied(&self, copy: &Attempt) {
        self.0.copied(copy);
    }

    pub(super) fn warm_up(&self, slots: &[Slot]) {
        self.0.warm_up(slots);
    }

    pub(super) fn needs_rounds(&self) -> bool {
        self.0.needs_rounds()
    }

    pub(super) fn end_round(&mut self) {
        self.0.end_round();
    }
}

/// A term, without the type of its state. Only a [`SharedLattice`] calls the first three, on terms that its own sweep
/// has borrowed mutably, and one call ends before the next begins.
trait AnyTerm: Sync {
    fn change(&self, copy: &Attempt) -> f64;
    fn copied(&self, copy: &Attempt);
    fn least_change(&self, copy: &Attempt) -> f64;
    fn is_bounded(&self) -> bool;
    fn warm_up(&self, slots: &[Slot]);
    fn needs_rounds(&self) -> bool;
    fn end_round(&mut self);
}

struct WithStates<'a, T: Term> {
    term: T,
    states: Unchecked<'a, Option<T::State>>,
}

// SAFETY: `T` is `Sync`. By Apart a cell's state is used by one thread at a time, as under a lock, which asks only
// that it is `Send`.
unsafe impl<T: Term> Sync for WithStates<'_, T> {}

impl<T: Term> WithStates<'_, T> {
    /// `None` for the medium, which all slabs share.
    #[inline(always)]
    fn place_of(&self, label: Label) -> Option<*mut Option<T::State>> {
        let slot = slot_of(label);
        // SAFETY: the slot has just been compared with the length.
        (slot != 0 && slot < self.states.len()).then(|| unsafe { self.states.at(slot) })
    }

    /// Without a branch on the medium, which would be a coin toss.
    ///
    /// # Safety
    /// Apart must hold for the label's cell while the reference lives.
    #[inline(always)]
    unsafe fn state_of(&self, label: Label) -> Option<&T::State> {
        let slot = slot_of(label);
        if slot >= self.states.len() {
            return None;
        }
        // SAFETY: the slot has just been compared with the length. By Apart no other thread uses a cell's state, and
        // the medium's is neither written nor handed out.
        select_unpredictable(slot == 0, None, unsafe { (*self.states.at(slot)).as_ref() })
    }
}

impl<T: Term> AnyTerm for WithStates<'_, T> {
    fn change(&self, copy: &Attempt) -> f64 {
        // SAFETY: Apart holds while an `Attempt` lives, so no other thread uses the states of its two cells.
        unsafe { self.term.change(copy, self.state_of(copy.new), self.state_of(copy.old)) }
    }

    fn least_change(&self, copy: &Attempt) -> f64 {
        // SAFETY: Apart holds while an `Attempt` lives, so no other thread uses the states of its two cells.
        unsafe { self.term.least_change(copy, self.state_of(copy.new), self.state_of(copy.old)) }
    }

    fn is_bounded(&self) -> bool {
        self.term.is_bounded()
    }

    fn copied(&self, copy: &Attempt) {
        assert!(slot_of(copy.new) != slot_of(copy.old));
        // SAFETY: Apart holds while an `Attempt` lives, so no other thread uses the states of its two cells. They are
        // in two slots, as asserted, so the two references do not overlap.
        let state = |label: Label| self.place_of(label).and_then(|place| unsafe { (*place).as_mut() });
        self.term.copied(copy, state(copy.new), state(copy.old));
    }

    fn warm_up(&self, slots: &[Slot]) {
        for &slot in slots.iter().filter(|&&slot| slot < self.states.len()) {
            prefetch_all(self.states.address(slot), 1);
        }
        self.term.warm_up(slots);
    }

    fn needs_rounds(&self) -> bool {
        T::NEEDS_ROUNDS
    }

    fn end_round(&mut self) {
        self.term.end_round();
    }
}

/// The offer of the target site to the owner of the source site.
pub struct Attempt<'a> {
    lattice: &'a SharedLattice<'a>,
    offer: Offer,
    new: Label,
    old: Label,
}

/// A cell that owns a site.
#[derive(Clone, Copy, Debug)]
pub struct Owner {
    pub slot: Slot,
    pub id: u32,
    pub kind: usize,
    /// The same in all parts of one cluster.
    pub cluster: u32,
    pub volume: f64,
}

/// A neighbour of the target, inside the lattice.
#[derive(Clone, Copy, Debug)]
pub struct Neighbour {
    /// From the target.
    pub displacement: [f64; 3],
    /// `None` for the medium.
    pub owner: Option<Owner>,
}

impl<'a> Attempt<'a> {
    /// # Safety
    /// Inside and Apart must hold for the target, and no copy may be made, for as long as the attempt lives. The
    /// labels must be those of the source and the target.
    #[inline(always)]
    pub(super) unsafe fn new(lattice: &'a SharedLattice<'a>, offer: Offer, new: Label, old: Label) -> Self {
        Attempt { lattice, offer, new, old }
    }

    #[inline]
    pub fn grid(&self) -> &Grid {
        self.lattice.grid
    }

    /// The slab whose turn it is, if the slabs take rounds. Otherwise 0.
    #[inline]
    pub fn slab(&self) -> usize {
        self.lattice.slab
    }

    /// The site that would change owner.
    #[inline]
    pub fn target(&self) -> Point {
        self.grid().point(self.offer.target)
    }

    /// The site whose owner would gain it.
    #[inline]
    pub fn source(&self) -> Point {
        let source = self.grid().space.beside(self.target(), self.grid().copy.steps[self.offer.neighbour]);
        if self.grid().contains(source) { source } else { self.wrapped(source) }
    }

    #[cold]
    fn wrapped(&self, position: Point) -> Point {
        self.grid().space.wrap(position).unwrap_or(position)
    }

    /// The places of the source and the target in an array indexed `[z, y, x]`.
    #[inline]
    pub fn rasters(&self) -> [usize; 2] {
        let Grid { space, halo, .. } = self.grid();
        let at = self.target();
        let target = space.raster(at);
        let may_wrap =
            |axis: usize| space.periodic[axis] && !(halo[axis]..space.size[axis] - halo[axis]).contains(&at[axis]);
        if space.hexagonal || may_wrap(0) || may_wrap(1) || may_wrap(2) {
            return [space.raster(self.source()), target];
        }
        [beside(target, self.grid().raster_offsets[self.offer.neighbour]), target]
    }

    /// The unit vector from the source to the target.
    #[inline]
    pub fn direction(&self) -> [f64; 3] {
        self.grid().directions[self.offer.neighbour]
    }

    /// The source's cell; `None` for the medium.
    #[inline]
    pub fn gainer(&self) -> Option<Owner> {
        self.owner(self.new)
    }

    /// The target's cell; `None` for the medium.
    #[inline]
    pub fn loser(&self) -> Option<Owner> {
        self.owner(self.old)
    }

    /// The slots of the gainer and the loser; 0 for the medium.
    #[inline]
    pub fn slots(&self) -> [Slot; 2] {
        [slot_of(self.new), slot_of(self.old)]
    }

    /// For the gainer and the loser: 0 for the medium, and one more than its kind's index for a cell.
    #[inline]
    pub fn kind_numbers(&self) -> [usize; 2] {
        [kind_number(self.new), kind_number(self.old)]
    }

    /// Visits the slot of each neighbour that belongs to a third cell, and counts those of the gainer and the loser.
    #[inline]
    pub fn sort_neighbours(&self, neighbourhood: Neighbourhood, mut visit_third: impl FnMut(Slot)) -> [i32; 2] {
        // SAFETY: Inside and Apart, from `Attempt::new`. The offset is one of the grid's own.
        let label_at = |offset: i32| unsafe { self.lattice.label(beside(self.offer.target, offset)) };
        let mut counts = [0; 2];
        for offsets in self.grid().neighbours(neighbourhood).offsets.chunks(32) {
            // Gathered first, so that there is one branch for all and not one for each.
            let mut thirds = 0_u32;
            for label in offsets.iter().rev().map(|&offset| label_at(offset)) {
                counts[0] += i32::from(label == self.new);
                counts[1] += i32::from(label == self.old);
                thirds = 2 * thirds + u32::from((label != self.new) & (label != self.old) & (slot_of(label) != 0));
            }
            while thirds != 0 {
                visit_third(slot_of(label_at(offsets[thirds.trailing_zeros() as usize])));
                thirds &= thirds - 1;
            }
        }
        counts
    }

    /// The gainer's unwrapped centroid.
    pub fn gainer_centre(&self) -> Option<[f64; 3]> {
        self.centre(self.new)
    }

    /// The loser's unwrapped centroid.
    pub fn loser_centre(&self) -> Option<[f64; 3]> {
        self.centre(self.old)
    }

    /// The target's neighbours, without those beyond a closed edge.
    #[inline]
    pub fn neighbours(&self, neighbourhood: Neighbourhood) -> impl Iterator<Item = Neighbour> + '_ {
        let neighbours = self.grid().neighbours(neighbourhood);
        neighbours.offsets.iter().zip(&neighbours.displacements).filter_map(|(&offset, &displacement)| {
            // SAFETY: Inside and Apart, from `Attempt::new`. The offset is one of the grid's own.
            let label = unsafe { self.lattice.label(beside(self.offer.target, offset)) };
            (label != OUTSIDE).then(|| Neighbour { displacement, owner: self.owner(label) })
        })
    }

    /// For the label of the target or of a neighbour.
    #[inline]
    fn owner(&self, label: Label) -> Option<Owner> {
        if label == MEDIUM {
            return None;
        }
        let slot = slot_of(label);
        // SAFETY: Labels and Apart, from `Attempt::new`: the cell owns a site within the halo's width of the target.
        let volume = unsafe { self.lattice.record(label) }.volume;
        let Occupant { id, cluster, .. } = self.lattice.occupants[slot];
        Some(Owner { slot, id, kind: kind_number(label) - 1, cluster, volume })
    }

    fn centre(&self, label: Label) -> Option<[f64; 3]> {
        let volume = self.owner(label)?.volume;
        // SAFETY: Labels and Apart, from `Attempt::new`: the cell is the gainer or the loser.
        Some(unsafe { self.lattice.bounds_of(label) }.centre(volume, &self.grid().space))
    }
}
