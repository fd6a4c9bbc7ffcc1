//! Chemotaxis: `dH = -w * strength * (f(c[target]) - f(c[source]))` with `f(c) = c / (1 + saturation * |c|)`,
//! summed over the fields and both cells. w is the cell's weight for gaining from, or losing to, the other owner.

use morula_scene::model::parameter::chemotaxis::{GAINING, LOSING, PER_FIELD, SATURATION, STRENGTH};
use smallvec::SmallVec;

use crate::cells::behaviours::Chemotaxis;
use crate::{CellTerm, CopyAttempt, Party, TermCell, Value};

/// The usual cell senses one field and tells few kinds apart, and so needs no allocation.
pub struct ChemotaxisTerm {
    senses: SmallVec<[Sense; 1]>,
}

struct Sense {
    field: usize,
    strength: f64,
    saturation: f64,
    /// By the other owner: the medium, then each kind. Those past the end are [`Weights::USUAL`].
    weights: SmallVec<[Weights; 3]>,
}

#[derive(Clone, Copy)]
struct Weights {
    gaining: f64,
    losing: f64,
}

impl Weights {
    const USUAL: Weights = Weights { gaining: 1.0, losing: 0.0 };
}

impl CellTerm for ChemotaxisTerm {
    fn of_cell(cell: &TermCell) -> Self {
        let entries = cell.get::<Chemotaxis>().map(|chemotaxis| chemotaxis.0.entries()).unwrap_or_default();
        let mut senses = SmallVec::new();
        for of_field in entries.chunk_by(|(a, _), (b, _)| a / PER_FIELD == b / PER_FIELD) {
            senses.push(Sense::of(of_field));
        }
        ChemotaxisTerm { senses }
    }

    #[inline]
    fn change(copy: &CopyAttempt, gainer: Option<&Self>, loser: Option<&Self>) -> f64 {
        let gain = gainer.map_or(0.0, |gainer| gainer.pull(copy, copy.loser(), |weights| weights.gaining));
        let loss = loser.map_or(0.0, |loser| loser.pull(copy, copy.gainer(), |weights| weights.losing));
        -(gain + loss)
    }
}

impl ChemotaxisTerm {
    #[inline(always)]
    fn pull(&self, copy: &CopyAttempt, other: Option<Party>, side: impl Fn(&Weights) -> f64) -> f64 {
        let other = other.map_or(0, |other| other.kind + 1);
        let mut pull = 0.0;
        for sense in &self.senses {
            let weight = side(sense.weights.get(other).unwrap_or(&Weights::USUAL));
            if weight != 0.0 {
                pull += weight * sense.strength * sense.rise(copy);
            }
        }
        pull
    }
}

impl Sense {
    /// From the entries of one field.
    fn of(entries: &[(u32, Value)]) -> Sense {
        let field = (entries[0].0 / PER_FIELD) as usize;
        let mut sense = Sense { field, strength: 0.0, saturation: 0.0, weights: SmallVec::new() };
        for &(key, value) in entries {
            match key % PER_FIELD {
                STRENGTH => sense.strength = value.effective,
                SATURATION => sense.saturation = value.effective,
                key @ GAINING..LOSING => sense.weights_against(key - GAINING).gaining = value.effective,
                key => sense.weights_against(key - LOSING).losing = value.effective,
            }
        }
        sense
    }

    fn weights_against(&mut self, owner: u32) -> &mut Weights {
        while self.weights.len() <= owner as usize {
            self.weights.push(Weights::USUAL);
        }
        &mut self.weights[owner as usize]
    }

    /// How much more the cell feels of the field at the target than at the source.
    #[inline(always)]
    fn rise(&self, copy: &CopyAttempt) -> f64 {
        let felt = |concentration: Option<f64>| concentration.map_or(0.0, |c| c / (1.0 + self.saturation * c.abs()));
        felt(copy.field_at_target(self.field)) - felt(copy.field_at_source(self.field))
    }
}
