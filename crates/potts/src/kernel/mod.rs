//! The sweep's inner loops and its threads: all of Morula's `unsafe`. Whatever leaves this module is safe. Within it,
//! [`Unchecked`](unchecked::Unchecked) arrays let several threads work on one lattice and keep bounds checks out of
//! the loops.
//!
//! # Invariants
//!
//! Each `unsafe` block names those that it relies on.
//!
//! **Inside.** A *target* is a site inside the lattice, not in its halo, and its number fits a `u32`. The arrays hold
//! every site within the halo's width of a target, and `SLACK` more at their end. That covers each neighbourhood of a
//! target, and the Moore neighbours of its source. `Grid::new` and `PackedLattice::new` size the arrays so. A target
//! comes from a tile, which `Instructions::draw` wraps into the lattice; from an offer, which [`weigh`] checks; or from a
//! border list, to which `PackedLattice::list`, `restore` and `SlabSweep::list_neighbours` add only such sites.
//!
//! **Labels.** A label in the arrays is `OUTSIDE`, or is the label of the occupant of a slot that exists, and then it
//! names the medium or a kind that has a row of adhesions. `admit`, `relabel`, `paint` and `restore` check the slots
//! and kinds that they are given, `evict` clears a slot's sites, and `set_physics` keeps the number of kinds.
//!
//! **Apart.** While a thread works on a target, no other writes a site within the halo's width of it (or one layer
//! more), or a cell that owns a site within that width; and none uses the target, the flags of its copy neighbours, or
//! the two cells of its copy.
//! The medium's record is never written, nor by a slab a frozen or a long cell's. With one slab, and in [`weigh`], there
//! is only one thread. With more, [`turns`] keeps whole slabs between any two that run, and together those are
//! thicker, by two halos, than `widest_allowed`. `layout::plan` and `restore` lay the slabs out so. Each cell whose box
//! is wider is marked as long before the first turn (`LongCells::mark`), and no other box grows past that width until
//! the last (`SlabSweep::stretch`). `PackedLattice::sweep` refuses a lattice that is not settled, or that a panic left
//! half swept.
//!
//! **Features.** The vector code is reached only through [`EntryPoints::choose`], with a `Level` that the processor
//! has shown to have.
#![allow(unsafe_code)]

mod attempt;
mod copy;
mod draws;
mod instructions;
pub mod pool;
mod portable;
mod registers;
mod shared;
mod slab;
mod slabs;
pub mod term;
mod turns;
mod unchecked;
mod vectors;
mod warming;

use fearless_simd::Level;
use morula_base::random::Streams;
use morula_base::simd;
use morula_base::threads::Threads;

pub use self::attempt::{Offer, Verdict};
use self::instructions::EntryPoints;
pub use self::registers::Registers;
use self::shared::SharedLattice;
use self::slab::SlabSweep;
use self::slabs::Slabs;
use self::term::TermInUse;
pub use self::unchecked::prefetch_all;
use crate::lattice::border::STEP;
use crate::long_cells::LongCells;
use crate::{EnergyChange, PackedLattice, SweepCounts};

/// Ways to run the sweep that all give the same bits.
#[derive(Clone, Copy)]
pub struct Tuning {
    pub vectors: Option<Level>,
    /// Screen draws in batches, and refuse hopeless attempts before the Act means are taken.
    pub shortcuts: bool,
}

impl Default for Tuning {
    fn default() -> Self {
        Tuning { vectors: simd::chosen(), shortcuts: true }
    }
}

/// One step's copy attempts. The terms are borrowed mutably since their states are written.
pub fn sweep(
    lattice: &mut PackedLattice,
    terms: &mut [TermInUse],
    threads: &dyn Threads,
    streams: Streams,
    tuning: Tuning,
) -> SweepCounts {
    assert!(!lattice.border.outdated && lattice.is_settled());
    let advance = EntryPoints::choose(lattice, tuning.vectors).advance[usize::from(lattice.tables.shaped)];
    let mut counts = SweepCounts::default();
    if lattice.border.slabs.len() == 1 {
        let mut only = SlabSweep::open(lattice, 0, streams);
        // SAFETY: Apart, as this thread has borrowed the lattice and the terms alone. Features, by `choose`.
        unsafe { advance(&mut only, &SharedLattice::new(lattice, terms, tuning.shortcuts), STEP) };
        only.close(lattice, 0, &mut counts);
        return counts;
    }

    let mut long_cells = LongCells::mark(lattice, streams);
    let slabs = Slabs::open(lattice, streams);
    let count = lattice.border.slabs.len();
    let alternations = lattice.border.alternations;
    let phases = lattice.border.phases(lattice.layers(), lattice.grid.halo[0]).expect("the layout keeps cells apart");
    let take_turn = |shared: &SharedLattice, slab: usize| {
        // SAFETY: Apart, as neither `take_turns` nor `take_round` runs this slab or a neighbour meanwhile, and the
        // long cells are marked. Features, by `choose`.
        slabs.with(slab, |sweep| unsafe { advance(sweep, shared, STEP / i64::from(alternations)) });
    };
    let alternate = |lattice: &mut PackedLattice, terms: &mut [TermInUse], turns: u32| {
        if !terms.iter().any(TermInUse::needs_rounds) {
            let shared = SharedLattice::new(lattice, terms, tuning.shortcuts);
            return turns::take_turns(threads, count, phases, turns, |slab| take_turn(&shared, slab));
        }
        for round in 0..phases * turns as usize {
            let shared = SharedLattice::new(lattice, terms, tuning.shortcuts);
            turns::take_round(threads, count, phases, round, |slab| take_turn(&shared.for_slab(slab), slab));
            terms.iter_mut().for_each(TermInUse::end_round);
        }
    };

    let mut deferred = Vec::new();
    if let Some(long_cells) = &mut long_cells {
        let mut alone = SlabSweep::whole(lattice, streams, 0);
        alone.widest_allowed = lattice.border.widest_allowed;
        for _ in 0..alternations {
            alternate(lattice, terms, 1);
            move_long_cells(long_cells, &mut alone, lattice, terms, tuning.vectors);
            slabs.deliver(alone.list.drain(..), lattice);
        }
        deferred.append(&mut alone.deferred);
        alone.report(lattice, &mut counts);
    } else {
        alternate(lattice, terms, alternations);
    }
    deferred.extend(slabs.close(lattice, &mut counts));
    for copy in deferred {
        weigh_alone(lattice, terms, copy.offer, Verdict::Draw(copy.random), &mut counts);
    }
    if let Some(long_cells) = long_cells {
        long_cells.release(lattice);
    }
    counts
}

/// One turn of the long cells, while the slabs wait. Those have counted these attempts, as they refused them.
fn move_long_cells(
    cells: &mut LongCells,
    alone: &mut SlabSweep,
    lattice: &mut PackedLattice,
    terms: &mut [TermInUse],
    vectors: Option<Level>,
) {
    cells.begin_turn(1.0 / f64::from(lattice.border.alternations));
    while let Some((offer, random)) = cells.next_attempt(lattice) {
        let copies = alone.counts.copies;
        weigh(alone, lattice, terms, offer, Verdict::Draw(random), vectors);
        if alone.counts.copies > copies {
            cells.notice_copy(lattice, offer.target);
        }
    }
    terms.iter_mut().for_each(TermInUse::end_round);
}

/// Weighs one attempt while no slab is open, and makes the copy if the verdict says so.
pub fn weigh_alone(
    lattice: &mut PackedLattice,
    terms: &mut [TermInUse],
    offer: Offer,
    verdict: Verdict,
    counts: &mut SweepCounts,
) -> EnergyChange {
    let mut whole = SlabSweep::whole(lattice, Streams { seed: 0, step: 0 }, 0);
    let change = weigh(&mut whole, lattice, terms, offer, verdict, simd::chosen());
    for site in std::mem::take(&mut whole.list) {
        let slab = lattice.border.slab_of(lattice.grid.layer_of(site as usize));
        lattice.border.slabs[slab].sites.push(site);
    }
    whole.report(lattice, counts);
    change
}

/// The same, with what the copy leaves to be done kept in a slab that is the whole lattice.
fn weigh(
    whole: &mut SlabSweep,
    lattice: &mut PackedLattice,
    terms: &mut [TermInUse],
    offer: Offer,
    verdict: Verdict,
    vectors: Option<Level>,
) -> EnergyChange {
    assert!(offer.target < lattice.grid.padded_sites() && lattice.grid.contains(lattice.grid.point(offer.target)));
    let weigh = EntryPoints::choose(lattice, vectors).weigh;
    // SAFETY: Inside, as asserted above. Apart, as this thread has borrowed the lattice and the terms alone.
    // Features, by `choose`.
    unsafe { weigh(whole, &SharedLattice::new(lattice, terms, false), offer, verdict) }
}

/// Drops the listed sites that can trade with no neighbour.
pub fn prune(lattice: &mut PackedLattice, threads: &dyn Threads) {
    let prune = EntryPoints::choose(lattice, simd::chosen()).prune;
    let mut slabs = std::mem::take(&mut lattice.border.slabs);
    let shared = &SharedLattice::new(lattice, &mut [], true);
    // SAFETY: Inside, as these are the border lists; a site is in the list of the slab that holds it, and in no other.
    // The lattice is borrowed, so no label changes. Features, by `choose`.
    threads.for_each(slabs.iter_mut(), |slab| unsafe { prune(shared, &mut slab.sites) });
    lattice.border.slabs = slabs;
}

/// Advice that the system is free to ignore.
#[cfg(target_os = "linux")]
pub fn ask_for_huge_pages<T>(memory: &mut [T]) {
    // SAFETY: the range is exactly that of a borrowed slice, and this advice changes neither contents nor mapping.
    unsafe { libc::madvise(memory.as_mut_ptr().cast(), size_of_val(memory), libc::MADV_HUGEPAGE) };
}
