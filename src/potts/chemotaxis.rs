//! Chemotaxis: `dH = -w * strength * (f(c[target]) - f(c[source]))` with `f(c) = c / (1 + saturation * c)`,
//! summed over the fields and both cells. w is the cell's weight for gaining from, or losing to, the other owner.

use morula_potts::lattice::label::{Label, Slot, kind_number, slot_of};
use morula_potts::term::{Attempt, Term};
use morula_scene::model::parameter::chemotaxis::{GAINING, LOSING, PER_FIELD, SATURATION, STRENGTH};

use crate::cells::behaviours::Chemotaxis;
use crate::fields::Fields;

struct Sense<'a> {
    field: &'a [f64],
    strength: f64,
    saturation: f64,
    /// For gaining and for losing, by the other owner.
    weights: Vec<[f64; 2]>,
}

pub struct Attraction<'a> {
    senses: Vec<Sense<'a>>,
    /// Each slot's part of `senses`.
    of_slot: Vec<std::ops::Range<usize>>,
}

impl<'a> Attraction<'a> {
    /// `None` if no cell senses anything.
    pub fn new<'c>(
        fields: &'a Fields,
        slots: usize,
        owners: usize,
        cells: impl Iterator<Item = (Slot, &'c Chemotaxis)>,
    ) -> Option<Self> {
        let mut attraction = Attraction { senses: Vec::new(), of_slot: Vec::new() };
        let mut unpacked = std::collections::HashMap::new();
        for (slot, Chemotaxis(values)) in cells {
            attraction.of_slot.resize(slots, 0..0);
            // Cells that share their kind's list share its senses too.
            let senses = unpacked.entry(values.entries().as_ptr()).or_insert_with(|| {
                let first = attraction.senses.len();
                for entries in values.entries().chunk_by(|a, b| a.0 / PER_FIELD == b.0 / PER_FIELD) {
                    let field = fields.values((entries[0].0 / PER_FIELD) as usize);
                    let mut sense = Sense { field, strength: 0.0, saturation: 0.0, weights: vec![[1.0, 0.0]; owners] };
                    for &(key, value) in entries {
                        *match key % PER_FIELD {
                            STRENGTH => &mut sense.strength,
                            SATURATION => &mut sense.saturation,
                            key @ GAINING..LOSING => &mut sense.weights[(key - GAINING) as usize][0],
                            key => &mut sense.weights[(key - LOSING) as usize][1],
                        } = value.effective;
                    }
                    attraction.senses.push(sense);
                }
                first..attraction.senses.len()
            });
            attraction.of_slot[slot] = senses.clone();
        }
        (!attraction.senses.is_empty()).then_some(attraction)
    }
}

impl Term for Attraction<'_> {
    fn change(&self, copy: &Attempt) -> f64 {
        let [source, target] = [copy.source(), copy.target()].map(|at| copy.grid.space.raster(at));
        let pull = |own: Label, other: Label, side: usize| -> f64 {
            let felt = |sense: &Sense| {
                let saturated = |site: usize| sense.field[site] / (1.0 + sense.saturation * sense.field[site]);
                sense.weights[kind_number(other)][side] * sense.strength * (saturated(target) - saturated(source))
            };
            self.senses[self.of_slot[slot_of(own)].clone()].iter().map(felt).sum()
        };
        -(pull(copy.new, copy.old, 0) + pull(copy.old, copy.new, 1))
    }
}
