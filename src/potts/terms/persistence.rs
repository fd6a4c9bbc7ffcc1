//! Persistence: `dH = -strength * (d . heading)` for the gaining cell, with d the copy's direction. After each sweep the
//! heading turns towards the cell's recent motion.

use bevy_ecs::prelude::*;
use morula_base::random::{Purpose, direction};
use morula_base::vector;
use serde::{Deserialize, Serialize};

use super::TermStates;
use crate::cells::Cell;
use crate::cells::behaviours::Persistence;
use crate::pixels::Lattice;
use crate::schedule::ThisStep;
use crate::{CellTerm, CopyAttempt, TermCell};

pub struct PersistenceTerm {
    push: [f64; 3],
    centre_before: [f64; 3],
}

impl CellTerm for PersistenceTerm {
    fn of_cell(cell: &TermCell) -> Self {
        let strength = cell.get::<Persistence>().map_or(0.0, |persistence| persistence.strength.effective);
        let heading = cell.get::<Heading>().map_or([0.0; 3], Heading::direction);
        PersistenceTerm { push: heading.map(|part| part * strength), centre_before: cell.centre() }
    }

    #[inline]
    fn change(copy: &CopyAttempt, gainer: Option<&Self>, _: Option<&Self>) -> f64 {
        gainer.map_or(0.0, |gainer| -vector::dot(copy.direction(), gainer.push))
    }
}

/// Where a cell with `Persistence` is going. It gets one, at random, before its first sweep.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Debug))]
pub struct Heading {
    direction: [f64; 3],
    average_move: [f64; 3],
}

impl Heading {
    /// A unit vector.
    pub fn direction(&self) -> [f64; 3] {
        self.direction
    }

    /// Whether a run could have come to it.
    pub(crate) fn is_possible(&self) -> bool {
        let is_unit = (vector::dot(self.direction, self.direction) - 1.0).abs() < 1e-3;
        is_unit && self.average_move.iter().all(|part| part.is_finite())
    }

    fn turn(&mut self, moved: [f64; 3], memory: f64) {
        let kept = libm::exp(-1.0 / memory);
        self.average_move = [0, 1, 2].map(|axis| kept * self.average_move[axis] + (1.0 - kept) * moved[axis]);
        self.direction = vector::unit(self.average_move).unwrap_or(self.direction);
    }
}

pub fn give_headings(
    mut commands: Commands,
    cells: Query<(Entity, &Cell), (With<Persistence>, Without<Heading>)>,
    this: ThisStep,
) {
    for (entity, cell) in &cells {
        let mut stream = this.streams().open(Purpose::Heading, cell.id(), 0);
        let direction = direction(this.model().space.axes, &mut stream);
        commands.entity(entity).insert(Heading { direction, average_move: [0.0; 3] });
    }
}

pub fn turn_headings(
    mut cells: Query<(&Cell, &Persistence, &mut Heading)>,
    states: TermStates<PersistenceTerm>,
    lattice: Res<Lattice>,
) {
    for (cell, persistence, mut heading) in &mut cells {
        if let Some(state) = states.get(cell) {
            heading.turn(vector::minus(cell.centre(&lattice), state.centre_before), persistence.memory.effective);
        }
    }
}
