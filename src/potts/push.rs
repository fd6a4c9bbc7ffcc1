//! Drive and persistence. Both are `dH = -(d . v)` for the gaining cell, with d the copy's direction.

use bevy_ecs::prelude::*;
use morula_base::vector;
use morula_potts::lattice::label::{Slot, slot_of};
use morula_potts::term::{Attempt, Term};
use serde::{Deserialize, Serialize};

/// A vector for each slot.
pub struct Push(Vec<[f64; 3]>);

impl Push {
    /// `None` if no cell is pushed.
    pub fn new(slots: usize, pushed: impl Iterator<Item = (Slot, [f64; 3])>) -> Option<Push> {
        let mut vectors = Vec::new();
        for (slot, vector) in pushed {
            vectors.resize(slots, [0.0; 3]);
            vectors[slot] = vector;
        }
        (!vectors.is_empty()).then_some(Push(vectors))
    }
}

impl Term for Push {
    fn change(&self, copy: &Attempt) -> f64 {
        -vector::dot(copy.direction, self.0[slot_of(copy.new)])
    }
}

/// Where a cell with `Persistence` is going. It gets one, at random, before its first sweep.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Heading {
    direction: [f64; 3],
    average_move: [f64; 3],
}

impl Heading {
    pub(crate) fn new(direction: [f64; 3]) -> Heading {
        Heading { direction, average_move: [0.0; 3] }
    }

    /// A unit vector.
    pub fn direction(&self) -> [f64; 3] {
        self.direction
    }

    pub(crate) fn turn(&mut self, moved: [f64; 3], memory: f64) {
        let kept = libm::exp(-1.0 / memory);
        self.average_move = [0, 1, 2].map(|axis| kept * self.average_move[axis] + (1.0 - kept) * moved[axis]);
        self.direction = vector::unit(self.average_move).unwrap_or(self.direction);
    }
}
