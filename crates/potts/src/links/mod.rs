//! Links in the sweep: springs between cells' centroids, which form and break with the copies.
//!
//! A link may join cells that two threads move at once. So the slabs take their turns in rounds, and each sees its own
//! changes at once and the others' from the next round on. [`centre`] does that for the centroids, and [`amendments`]
//! for the links. Nothing here is `unsafe`, and nothing that is read depends on which thread is ahead.

mod amendments;
mod centre;
mod term;

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;

use morula_base::links::{Entries, Spring};
use morula_base::random::Streams;
use morula_base::space::Space;

use self::amendments::Amendments;
use self::centre::Centre;
use crate::lattice::border::MOST_SLABS;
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
    choice: Choice,
    /// By slot.
    cells: Vec<LinkedCell>,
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
    /// Whether it then had fewer than `most` links of some entry.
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
        for slot in lattice.occupied() {
            self.cells[slot].centre = Centre::at(wrapped(lattice.centre(slot), periods));
        }
    }

    pub fn entries(&self) -> &Entries {
        &self.entries
    }

    /// Set every cell's ties again after it.
    pub fn set_entries(&mut self, entries: &Entries) {
        self.entries.clone_from(entries);
    }

    /// Both cells of a link must be given it.
    pub fn set_ties(&mut self, slot: Slot, kind: usize, ties: impl Iterator<Item = Tie>) {
        let cell = &mut self.cells[slot];
        cell.kind = kind;
        cell.ties.clear();
        cell.ties.extend(ties);
        cell.note_room(&self.entries);
    }

    pub fn lend(&mut self) -> TermInUse<'_> {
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
}

impl LinkedCell {
    fn note_room(&mut self, entries: &Entries) {
        let mut own = (0..).zip(entries.all()).filter(|(_, entry)| entry.kinds.map(usize::from).contains(&self.kind));
        self.has_room = own.any(|(place, _)| has_room(&self.ties, entries, place));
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
    [0, 1, 2].map(|axis| {
        let is_inside = (0.0..periods[axis]).contains(&position[axis]) || periods[axis].is_infinite();
        if is_inside { position[axis] } else { position[axis].rem_euclid(periods[axis]) }
    })
}
