//! Links in the sweep: springs between cells' centroids, which form and break with the copies.
//!
//! A link may join cells that two threads move at once. So the slabs take their turns in rounds, and each sees its own
//! changes at once and the others' from the next round on. [`centre`] does that for the centroids, and [`amendments`]
//! for the links. Nothing here is `unsafe`, and nothing that is read depends on which thread is ahead.

mod amendments;
mod centre;
mod leeway;
mod term;

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;

use morula_base::links::{Entries, Spring};
use morula_base::random::Streams;
use morula_base::space::Space;
use morula_base::vector::{dot, minus};

use self::amendments::Amendments;
use self::centre::Centre;
use self::leeway::{Berth, Leeway};
use crate::lattice::border::MOST_SLABS;
use crate::lattice::grid::Grid;
use crate::lattice::label::Slot;
use crate::{PackedLattice, TermInUse};

/// A link, as one of its cells has it.
#[derive(Clone, Copy, Debug)]
pub struct Tie {
    pub to: Partner,
    pub spring: Spring,
    /// The place of the entry that covers it.
    pub entry: Option<u16>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Partner {
    Cell(Slot),
    Anchor([f64; 3]),
}

/// How a gaining cell chooses between several that it could link to.
#[derive(Clone, Copy, Default)]
pub enum Choice {
    /// The first in the order +x, -x, +y, -y, +z, -z.
    #[default]
    InOrder,
    ByLot(Streams),
}

/// What the copies have done to the link between a cell and a partner, all told.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    /// There is a new link, in place of any earlier one.
    Made(Slot, Slot),
    Broken(Slot, Partner),
}

/// The energy term of all links.
#[derive(Default)]
pub struct Springs {
    entries: Entries,
    lowest_activation: f64,
    choice: Choice,
    /// By slot.
    cells: Vec<LinkedCell>,
    /// By slot.
    glances: Vec<Glance>,
    /// By slab.
    amendments: Vec<Mutex<Amendments>>,
    round: u32,
    /// Two places nearer than the root of this are each other's nearest images.
    surely_nearest: f64,
    /// For each pair of slots, the lower first: whether its last link was made, and not broken.
    outcomes: BTreeMap<[Slot; 2], bool>,
    broken_anchors: Vec<Change>,
}

#[derive(Default)]
#[repr(align(64))]
struct LinkedCell {
    centre: Centre,
    /// As they were when the round began. Their order is that of the sum, and so part of the result.
    ties: Vec<Tie>,
    kind: usize,
    berth: Berth,
}

/// The little that every attempt reads about a cell, kept apart so that it stays in the cache.
#[derive(Default)]
struct Glance {
    leeway: Leeway,
    /// Whether it had fewer than `most` links of some entry when the round began.
    has_room: bool,
    /// Whether any slab has made or broken a link of it since. It only says where to look.
    is_amended: AtomicBool,
}

impl Springs {
    /// Readies the term for a sweep of this lattice. The cells keep their ties.
    pub fn follow(&mut self, lattice: &PackedLattice, choice: Choice) {
        self.choice = choice;
        self.round = 1;
        let periods = periods(lattice.space());
        let half_the_shortest = periods.into_iter().fold(f64::INFINITY, f64::min) / 2.0;
        self.surely_nearest = half_the_shortest * half_the_shortest;
        self.amendments.resize_with(MOST_SLABS, Mutex::default);
        self.cells.resize_with(lattice.slots(), LinkedCell::default);
        self.glances.resize_with(lattice.slots(), Glance::default);
        for slot in lattice.occupied() {
            let centre = wrapped(lattice.centre(slot), periods);
            self.cells[slot].centre = Centre::at(centre);
            self.cells[slot].berth = Berth::of(lattice, slot, centre);
        }
    }

    pub fn entries(&self) -> &Entries {
        &self.entries
    }

    /// Set every cell's ties again after it.
    pub fn set_entries(&mut self, entries: &Entries) {
        self.entries.clone_from(entries);
        self.lowest_activation = entries.all().iter().map(|entry| entry.activation).fold(0.0, f64::min);
    }

    /// Both cells of a link must be given it.
    pub fn set_ties(&mut self, slot: Slot, kind: usize, ties: impl Iterator<Item = Tie>) {
        let cell = &mut self.cells[slot];
        cell.kind = kind;
        cell.ties.clear();
        cell.ties.extend(ties);
        self.note_room(slot);
    }

    pub fn lend(&mut self, lattice: &PackedLattice) -> TermInUse<'_> {
        let grid = lattice.grid();
        let reach = grid.copy.displacements.iter().map(|&step| dot(step, step)).fold(0.0, f64::max).sqrt();
        for slot in lattice.occupied() {
            let LinkedCell { berth, ties, .. } = &self.cells[slot];
            let links = ties.iter().map(|tie| {
                let other = match tie.to {
                    Partner::Cell(other) => self.cells[other].berth.origin,
                    Partner::Anchor(position) => position,
                };
                let apart = self.nearest(minus(berth.origin, other), grid);
                (tie.spring, dot(apart, apart).sqrt())
            });
            self.glances[slot].leeway = berth.leeway(reach, links);
        }
        TermInUse::new(self, &mut [])
    }

    /// Ends a sweep.
    pub fn take_changes(&mut self) -> Vec<Change> {
        self.adopt_amendments();
        let mut changes = std::mem::take(&mut self.broken_anchors);
        for ([a, b], is_made) in std::mem::take(&mut self.outcomes) {
            changes.push(if is_made { Change::Made(a, b) } else { Change::Broken(a, Partner::Cell(b)) });
        }
        changes
    }

    /// A vector between two places, made that between their nearest images.
    #[inline(always)]
    fn nearest(&self, apart: [f64; 3], grid: &Grid) -> [f64; 3] {
        if dot(apart, apart) < self.surely_nearest { apart } else { grid.separation([0.0; 3], apart) }
    }

    fn note_room(&mut self, slot: Slot) {
        let LinkedCell { ties, kind, .. } = &self.cells[slot];
        let entries = &self.entries;
        let mut own = (0..).zip(entries.all()).filter(|(_, entry)| entry.kinds.map(usize::from).contains(kind));
        self.glances[slot].has_room = own.any(|(place, _)| has_room(ties, entries, place));
    }
}

/// Whether a cell with these ties has fewer than `most` of an entry.
fn has_room(ties: &[Tie], entries: &Entries, place: u16) -> bool {
    ties.iter().filter(|tie| tie.entry == Some(place)).count() < entries.all()[usize::from(place)].most as usize
}

/// The distance to the next image along each axis; infinite along a closed one.
fn periods(space: &Space) -> [f64; 3] {
    [0, 1, 2].map(|axis| if space.periodic[axis] { space.extent()[axis] } else { f64::INFINITY })
}

/// Cells that have gone round the lattice are brought back, so that most links need no search for the nearest image.
fn wrapped(position: [f64; 3], periods: [f64; 3]) -> [f64; 3] {
    std::array::from_fn(|axis| {
        let is_inside = (0.0..periods[axis]).contains(&position[axis]) || periods[axis].is_infinite();
        if is_inside { position[axis] } else { position[axis].rem_euclid(periods[axis]) }
    })
}
