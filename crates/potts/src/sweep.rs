//! The two ways into the kernel: a step's copy attempts, and one attempt explained.

use morula_base::random::Streams;
use morula_base::space::Point;
use morula_base::threads::Threads;

use crate::kernel::{self, Offer, Tuning, Verdict};
use crate::{PackedLattice, TermInUse, layout};

#[derive(Clone, Copy, Debug, Default)]
pub struct SweepCounts {
    pub attempts: u64,
    pub copies: u64,
}

/// The energy change of one attempt, by term.
#[derive(Clone, Copy, Debug, Default)]
pub struct EnergyChange {
    /// Whether the copy may be made at all.
    pub allowed: bool,
    pub adhesion: f64,
    pub volume: f64,
    pub perimeter: f64,
    pub act: f64,
    /// The sum of the terms that the sweep was given, in their order.
    pub others: f64,
}

impl EnergyChange {
    #[inline(always)]
    pub(crate) fn without_act(&self) -> f64 {
        (self.adhesion + self.volume) + (self.perimeter + self.others)
    }

    #[inline(always)]
    pub fn total(&self) -> f64 {
        self.without_act() + self.act
    }
}

pub struct Explanation {
    pub change: EnergyChange,
    /// The parts of `change.others`.
    pub by_term: Vec<f64>,
}

impl PackedLattice {
    /// One step's copy attempts, on a settled lattice. With `serial` it is not cut into slabs.
    pub fn sweep(
        &mut self,
        terms: &mut [TermInUse],
        threads: &dyn Threads,
        streams: Streams,
        serial: bool,
    ) -> SweepCounts {
        self.sweep_tuned(terms, threads, streams, serial, Tuning::default())
    }

    pub(crate) fn sweep_tuned(
        &mut self,
        terms: &mut [TermInUse],
        threads: &dyn Threads,
        streams: Streams,
        serial: bool,
        tuning: Tuning,
    ) -> SweepCounts {
        self.begin_copying();
        layout::upkeep(self, threads, serial, streams);
        let counts = kernel::sweep(self, terms, threads, streams, tuning);
        self.is_copying = false;
        counts
    }

    /// Weighs one attempt, and makes the copy if asked. `None` if the sites are not copy neighbours.
    pub fn explain(
        &mut self,
        terms: &mut [TermInUse],
        source: Point,
        target: Point,
        apply: bool,
    ) -> Option<Explanation> {
        let space = *self.space();
        let source = space.wrap(source)?;
        let target = space.wrap(target)?;
        let neighbour =
            self.grid.copy.steps.iter().position(|&step| space.wrap(space.beside(target, step)) == Some(source))?;
        let offer = Offer { target: self.grid.site(target), neighbour };

        self.begin_copying();
        let mut weigh = |terms: &mut [TermInUse], apply: bool| {
            kernel::weigh_alone(self, terms, offer, Verdict::Given(apply), &mut SweepCounts::default())
        };
        let by_term = terms.chunks_mut(1).map(|term| weigh(term, false).others).collect();
        let change = weigh(terms, apply);
        self.is_copying = false;
        Some(Explanation { change, by_term })
    }

    fn begin_copying(&mut self) {
        assert!(self.is_settled(), "the lattice was painted and not settled");
        assert!(!self.is_copying, "an earlier sweep was cut short by a panic");
        self.is_copying = true;
    }
}
