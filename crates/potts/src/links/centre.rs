//! A centroid that one slab moves while the others read it as it was when the round began.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

use crate::lattice::border::MOST_SLABS;

/// One slab's turn in one round.
#[derive(Clone, Copy)]
pub struct Turn {
    /// From 1.
    pub round: u32,
    pub slab: usize,
}

impl Turn {
    /// The turns of one round have consecutive numbers.
    #[inline]
    fn number(self) -> u32 {
        self.round * MOST_SLABS as u32 + self.slab as u32
    }
}

/// A turn's first move goes to the spare of two places, so the other stays still for the whole round. The end of a
/// round orders all that was written in it before all that is read later, so relaxed atomics are enough.
#[derive(Default)]
pub struct Centre {
    places: [[AtomicU64; 3]; 2],
    /// Twice the number of the turn that last moved it, plus the index of the place that it moved to.
    last_move: AtomicU32,
}

impl Centre {
    pub fn at(position: [f64; 3]) -> Centre {
        Centre { places: [position.map(|along| along.to_bits().into()), Default::default()], last_move: 0.into() }
    }

    #[inline(always)]
    pub fn seen_in(&self, turn: Turn) -> [f64; 3] {
        let last_move = self.last_move.load(Relaxed);
        let mover = last_move / 2;
        let is_hidden = (mover >= Turn { slab: 0, ..turn }.number()) & (mover != turn.number());
        let place = &self.places[(last_move % 2) as usize ^ usize::from(is_hidden)];
        place.each_ref().map(|along| f64::from_bits(along.load(Relaxed)))
    }

    /// In one round, only one slab may move it.
    #[inline]
    pub fn move_to(&self, position: [f64; 3], turn: Turn) {
        let last_move = self.last_move.load(Relaxed);
        let index = (last_move % 2) ^ u32::from(last_move / 2 != turn.number());
        for (along, value) in self.places[index as usize].iter().zip(position) {
            along.store(value.to_bits(), Relaxed);
        }
        self.last_move.store(2 * turn.number() + index, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_move_shows_in_its_own_turn_and_from_the_next_round_on() {
        let centre = Centre::at([0.0; 3]);
        let seen = |round, slab| centre.seen_in(Turn { round, slab })[0];
        for round in 1..4 {
            let before = seen(round, 0);
            for x in [10.0, 20.0] {
                centre.move_to([before + x; 3], Turn { round, slab: 2 });
                assert_eq!([seen(round, 0), seen(round, 2), seen(round, 4)], [before, before + x, before]);
            }
            assert_eq!(seen(round + 1, 1), before + 20.0);
        }
    }
}
