//! Adhesion: J once for each unordered pair of contact neighbours with different owners.
//!
//! J is kept in fixed point, so that its sum over the neighbours is the same in any order and on any code path.

use morula_base::limits;

use crate::lattice::Occupant;
use crate::lattice::label::{Label, OWNER_BITS, OWNER_MASK, SLOT_MASK, Slot, kind_number};

/// The energy of one unit of [`Adhesions::between`].
pub const UNIT: f64 = 1.0 / 131_072.0;
pub const OWNERS: usize = OWNER_MASK as usize + 1;

pub struct Adhesions {
    /// A row for each owner, or for each slot once cells differ from their kinds. J is the sum of each side's entry
    /// for the other; the medium's row is 0, so an entry for the medium is doubled. The last column is for `OUTSIDE`.
    halves: Vec<i64>,
    columns: usize,
    /// How a label gives its row.
    shift: u32,
    mask: Label,
    /// J by the two owners in units of `2 * UNIT`, if cells are like their kinds and a site's differences fit an `i32`.
    /// There is a row for the medium and for each kind.
    pub by_owner: Option<Vec<[i32; OWNERS]>>,
}

/// A cell's half of its J against an owner.
fn half(energies: &[f64], owner: usize) -> i64 {
    let energy = energies.get(owner).map_or(0.0, |energy| energy.clamp(-limits::ADHESION, limits::ADHESION));
    (energy * 65_536.0).round() as i64 * if owner == 0 { 2 } else { 1 }
}

impl Adhesions {
    /// `kinds` has each kind's J against the medium and every kind.
    pub fn of_kinds(kinds: &[Vec<f64>], contact_neighbours: usize) -> Adhesions {
        let columns = kinds.len() + 2;
        let mut table =
            Adhesions { halves: vec![0; OWNERS * columns], columns, shift: 0, mask: OWNER_MASK, by_owner: None };
        for (kind, energies) in kinds.iter().enumerate() {
            table.set_row(kind + 1, energies);
        }
        let largest = i64::from(i32::MAX) / (2 * contact_neighbours as i64);
        let halved = |a: usize, b: usize| table.between(a as Label, b as Label) / 2;
        let fits = (0..columns).all(|a| (0..columns).all(|b| halved(a, b).abs() <= largest));
        let symmetric =
            (1..columns).all(|a| (1..a).all(|b| table.halves[a * columns + b] == table.halves[b * columns + a]));
        if fits && symmetric {
            let rows = (0..=kinds.len()).map(|a| std::array::from_fn(|b| halved(a, b) as i32));
            table.by_owner = Some(rows.collect());
        }
        table
    }

    pub fn kinds(&self) -> usize {
        self.columns - 2
    }

    /// Whether the vector path can look an owner up within one register.
    pub fn has_few_owners(&self) -> bool {
        self.columns <= 8
    }

    /// Sets one cell's J. From the first that differs from its kind's, each slot has a row of its own.
    pub fn set_cell(&mut self, slot: Slot, occupants: &[Occupant], energies: &[f64]) {
        if !self.is_by_cell() {
            let of_kind = &self.row(occupants[slot].label)[..=self.kinds()];
            if of_kind.iter().enumerate().all(|(owner, &entry)| entry == half(energies, owner)) {
                return;
            }
            self.halves = occupants.iter().flat_map(|occupant| self.row(occupant.label)).copied().collect();
            self.shift = OWNER_BITS;
            self.mask = SLOT_MASK;
            self.by_owner = None;
        }
        self.set_row(slot, energies);
    }

    /// Makes room for this many slots.
    pub fn grow_to(&mut self, slots: usize) {
        if self.is_by_cell() {
            self.halves.resize(slots * self.columns, 0);
        }
    }

    fn is_by_cell(&self) -> bool {
        self.shift > 0
    }

    fn set_row(&mut self, row: usize, energies: &[f64]) {
        for owner in 0..=self.kinds() {
            self.halves[row * self.columns + owner] = half(energies, owner);
        }
    }

    #[inline(always)]
    fn row(&self, label: Label) -> &[i64] {
        &self.halves[(label >> self.shift & self.mask) as usize * self.columns..][..self.columns]
    }

    /// J between two owners, as if they differed.
    #[inline(always)]
    pub fn between(&self, a: Label, b: Label) -> i64 {
        let column = |label: Label| kind_number(label).min(self.columns - 1);
        self.row(a)[column(b)] + self.row(b)[column(a)]
    }
}
