//! Chemotaxis: `dH = -w * strength * (f(c[target]) - f(c[source]))` with `f(c) = c / (1 + saturation * |c|)`,
//! summed over the fields and both cells. w is the cell's weight for gaining from, or losing to, the other owner.

use morula_scene::model::parameter::chemotaxis::{GAINING, LOSING, PER_FIELD, SATURATION, STRENGTH};
use smallvec::SmallVec;

use crate::cells::behaviours::Chemotaxis;
use crate::{CellTerm, CopyAttempt, TermCell, Value};

/// The usual cell senses one field. That is weighed without a branch, even for the medium, as each would be a coin toss.
pub struct ChemotaxisTerm {
    first: Sense,
    others: Vec<Sense>,
}

static NUMB: ChemotaxisTerm = ChemotaxisTerm { first: Sense::numb(0), others: Vec::new() };

struct Sense {
    field: usize,
    strength: f64,
    saturation: f64,
    /// By the other owner: the medium, then each kind. Those past the end are [`Weights::USUAL`].
    weights: SmallVec<[Weights; 4]>,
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
        let mut senses = entries.chunk_by(|(a, _), (b, _)| a / PER_FIELD == b / PER_FIELD).map(Sense::of);
        ChemotaxisTerm { first: senses.next().unwrap_or(Sense::numb(0)), others: senses.collect() }
    }

    #[inline]
    fn change(copy: &CopyAttempt, gainer: Option<&Self>, loser: Option<&Self>) -> f64 {
        let [of_gainer, of_loser] = copy.kind_numbers();
        let sites = copy.rasters();
        let gain = gainer.unwrap_or(&NUMB).pull(copy, sites, |sense| sense.weights(of_loser).gaining);
        let loss = loser.unwrap_or(&NUMB).pull(copy, sites, |sense| sense.weights(of_gainer).losing);
        -(gain + loss)
    }
}

impl ChemotaxisTerm {
    #[inline(always)]
    fn pull(&self, copy: &CopyAttempt, sites: [usize; 2], weight: impl Fn(&Sense) -> f64) -> f64 {
        let mut pull = weight(&self.first) * self.first.strength * self.first.rise(copy, sites);
        for sense in &self.others {
            pull += weight(sense) * sense.strength * sense.rise(copy, sites);
        }
        pull
    }
}

impl Sense {
    const fn numb(field: usize) -> Sense {
        Sense { field, strength: 0.0, saturation: 0.0, weights: SmallVec::new_const() }
    }

    /// From the entries of one field.
    fn of(entries: &[(u32, Value)]) -> Sense {
        let mut sense = Sense::numb((entries[0].0 / PER_FIELD) as usize);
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

    #[inline(always)]
    fn weights(&self, owner: usize) -> &Weights {
        self.weights.get(owner).unwrap_or(&Weights::USUAL)
    }

    /// How much more the cell feels of the field at the second site than at the first.
    #[inline(always)]
    fn rise(&self, copy: &CopyAttempt, [source, target]: [usize; 2]) -> f64 {
        let Some(values) = copy.field(self.field) else { return 0.0 };
        if self.saturation == 0.0 {
            return values[target] - values[source];
        }
        let felt = |c: f64| c / (1.0 + self.saturation * c.abs());
        felt(values[target]) - felt(values[source])
    }
}
