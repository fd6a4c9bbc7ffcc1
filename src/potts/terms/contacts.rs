//! Adhesion that depends on which two cells touch: `internal_adhesion` between the parts of a cluster, and
//! `pair_adhesion` between any others. The term is what these add to the ordinary J.

use std::cell::Cell as Changeable;
use std::sync::Mutex;

use bevy_ecs::prelude::*;
use bevy_platform::cell::SyncCell;
use morula_base::threads::lock;
use morula_base::{limits, simd};
use morula_potts::lattice::label::{Slot, kind_number};
use morula_potts::{ADHESION_UNIT, Attempt, Term, TermInUse};
use morula_scene::model::formula::{Formula, Variable};
use smallvec::SmallVec;

use super::Terms;
use crate::Neighbourhood;
use crate::cells::behaviours::{Adhesion, InternalAdhesion};
use crate::cells::clusters::{PartOf, Parts};
use crate::cells::signals::{Readings, Surroundings};
use crate::cells::{Cell, columns};

pub struct Contacts {
    energies: Energies,
    /// By slot.
    known: SyncCell<Vec<Option<Known>>>,
}

impl Default for Contacts {
    fn default() -> Self {
        Contacts { energies: Energies::default(), known: SyncCell::new(Vec::new()) }
    }
}

#[derive(Default)]
struct Energies {
    /// By slot; empty without clusters.
    internal: Vec<Internal>,
    pairs: Option<Pairs>,
    /// The lowest two ids for which the formula has given no finite number.
    fault: Mutex<Option<[u32; 2]>>,
}

#[derive(Clone, Default)]
struct Internal {
    /// 0 for a cell that is alone.
    cluster: u32,
    kind: usize,
    /// By how much its internal adhesion against a kind is above its ordinary one.
    excess: SmallVec<[(usize, f64); 2]>,
}

/// The formula, and the values of all that it reads, by slot.
#[derive(PartialEq)]
struct Pairs {
    formula: Formula,
    inputs: Vec<(Variable, Vec<f64>)>,
    ids: Vec<u32>,
}

/// The formula's values for a cell and those that it has met lately. They are only ever what evaluating would give, so
/// what is kept here changes no result.
#[derive(Default)]
struct Known {
    /// 0 for none.
    others: Changeable<[u32; KEPT]>,
    energies: [Changeable<f64>; KEPT],
    oldest: Changeable<usize>,
}

const KEPT: usize = 16;

/// As J is.
fn rounded(energy: f64) -> f64 {
    let unit = 2.0 * ADHESION_UNIT;
    (energy.clamp(-limits::ADHESION, limits::ADHESION) / unit).round() * unit
}

type InClusters<'w, 's> = Query<
    'w,
    's,
    (&'static Cell, Option<&'static InternalAdhesion>, Option<&'static Adhesion>),
    Or<(With<PartOf>, With<Parts>)>,
>;

pub fn prepare(readings: Readings, in_clusters: InClusters, mut terms: ResMut<Terms>) {
    let around = readings.surroundings();
    let packed = &around.lattice.packed;
    let Contacts { energies, known } = &mut terms.contacts;
    let known = known.get();
    energies.internal.clear();
    if in_clusters.iter().any(|(_, internal, _)| internal.is_some()) {
        energies.internal.resize(packed.slots(), Internal::default());
        for (cell, internal, adhesion) in &in_clusters {
            let ordinary =
                |kind: u32| adhesion.and_then(|adhesion| adhesion.0.get(kind + 1)).map_or(0.0, |value| value.effective);
            let entries = internal.into_iter().flat_map(|internal| internal.0.effective());
            let occupant = packed.occupant(cell.slot());
            energies.internal[cell.slot()] = Internal {
                cluster: occupant.cluster,
                kind: kind_number(occupant.label) - 1,
                excess: entries
                    .map(|(kind, energy)| (kind as usize, rounded(energy) - rounded(ordinary(kind))))
                    .collect(),
            };
        }
    }
    let pairs = around.model.pair_adhesion.as_ref().map(|formula| Pairs::read(formula, around));
    known.resize_with(if pairs.is_some() { packed.slots() } else { 0 }, || Some(Known::default()));
    if let Some(pairs) = pairs.as_ref().filter(|&pairs| energies.pairs.as_ref() != Some(pairs)) {
        pairs.refresh(known);
    }
    energies.pairs = pairs;
}

impl Contacts {
    pub fn is_in_use(&self) -> bool {
        self.energies.pairs.is_some() || !self.energies.internal.is_empty()
    }

    pub fn lend(&mut self) -> Option<TermInUse<'_>> {
        self.is_in_use().then(|| TermInUse::new(&self.energies, self.known.get()))
    }

    /// The ids of two cells whose copy was refused in the last sweep, because their adhesion was not finite.
    pub fn take_fault(&mut self) -> Option<[u32; 2]> {
        self.energies.fault.get_mut().ok()?.take()
    }
}

impl Term for &Energies {
    type State = Known;

    #[inline]
    fn change(&self, copy: &Attempt, gainer: Option<&Known>, loser: Option<&Known>) -> f64 {
        let [new, old] = copy.slots();
        let mut change = 0.0;
        let [like_new, like_old] = copy.sort_neighbours(Neighbourhood::Contact, |other| {
            change += self.between(new, gainer, other) - self.between(old, loser, other);
        });
        change + f64::from(like_old - like_new) * self.between(new, gainer, old)
    }
}

impl Energies {
    #[inline(always)]
    fn between(&self, own: Slot, known: Option<&Known>, other: Slot) -> f64 {
        if own == 0 || other == 0 {
            return 0.0;
        }
        if let Some(excess) = self.within_cluster(own, other) {
            return excess;
        }
        let Some(known) = known else { return 0.0 };
        match known.find(other) {
            Some(energy) if !energy.is_nan() => energy,
            _ => self.learn(own, known, other),
        }
    }

    /// `None` unless they are parts of one cluster, and one of them has an entry for the other.
    #[inline(always)]
    fn within_cluster(&self, a: Slot, b: Slot) -> Option<f64> {
        let (a, b) = self.internal.get(a).zip(self.internal.get(b)).filter(|(a, b)| a.cluster == b.cluster)?;
        let excess = |own: &Internal, other: &Internal| {
            own.excess.iter().find(|entry| entry.0 == other.kind).map(|entry| entry.1)
        };
        let halves = [excess(a, b), excess(b, a)];
        (halves != [None; 2]).then(|| 0.5 * (halves[0].unwrap_or(0.0) + halves[1].unwrap_or(0.0)))
    }

    #[cold]
    fn learn(&self, own: Slot, known: &Known, other: Slot) -> f64 {
        let Some(pairs) = &self.pairs else { return 0.0 };
        let energy = pairs.evaluate(&[[own, other]])[0];
        if energy.is_nan() {
            let ids = [pairs.ids[own], pairs.ids[other]];
            let mut fault = lock(&self.fault);
            *fault = Some(fault.map_or(ids, |earlier| earlier.min(ids)));
        }
        known.keep(other, energy);
        energy
    }
}

impl Known {
    #[inline(always)]
    fn find(&self, other: Slot) -> Option<f64> {
        self.energies.get(simd::position(self.others.get(), other as u32)).map(Changeable::get)
    }

    fn keep(&self, other: Slot, energy: f64) {
        let place = self.oldest.replace((self.oldest.get() + 1) % KEPT);
        let mut others = self.others.get();
        others[place] = other as u32;
        self.others.set(others);
        self.energies[place].set(energy);
    }
}

impl Pairs {
    fn read(formula: &Formula, around: Surroundings) -> Pairs {
        let packed = &around.lattice.packed;
        let mut inputs: Vec<(Variable, Vec<f64>)> = Vec::new();
        for variable in formula.variables().iter().map(of_one_cell) {
            if inputs.iter().all(|input| input.0 != variable) {
                let values = columns::by_slot(around, &variable);
                inputs.push((variable, values));
            }
        }
        Pairs { formula: formula.clone(), inputs, ids: (0..packed.slots()).map(|slot| packed.id(slot)).collect() }
    }

    /// The mean over both orders, or NaN where that is not finite.
    fn evaluate(&self, pairs: &[[Slot; 2]]) -> Vec<f64> {
        let values = self.formula.evaluate_rows(2 * pairs.len(), &|variable, column| {
            let wanted = of_one_cell(variable);
            let (_, by_slot) = self.inputs.iter().find(|input| input.0 == wanted).expect("each variable was read");
            let side = usize::from(matches!(variable, Variable::OfOther(_)));
            for (both, pair) in column.as_chunks_mut().0.iter_mut().zip(pairs) {
                *both = [by_slot[pair[side]], by_slot[pair[1 - side]]];
            }
        });
        let means = values.as_chunks().0.iter().map(|[there, back]| 0.5 * (there + back));
        means.map(|mean| if mean.is_finite() { rounded(mean) } else { f64::NAN }).collect()
    }

    /// Evaluates the pairs that were met so far, a column at a time. Most of them will be met again.
    fn refresh(&self, known: &[Option<Known>]) {
        let mut pairs = Vec::new();
        let mut places = Vec::new();
        for (first, cells) in (0..).step_by(64).zip(known.chunks(64)) {
            for (own, known) in (first..).zip(cells.iter().flatten()) {
                for (other, place) in known.others.get().into_iter().zip(&known.energies).filter(|kept| kept.0 != 0) {
                    pairs.push([own, other as Slot]);
                    places.push(place);
                }
            }
            places.drain(..).zip(self.evaluate(&pairs)).for_each(|(place, energy)| place.set(energy));
            pairs.clear();
        }
    }
}

/// Both cells of a pair are read alike.
fn of_one_cell(variable: &Variable) -> Variable {
    match *variable {
        Variable::OfOther(signal) => Variable::Signal(signal),
        _ => variable.clone(),
    }
}
