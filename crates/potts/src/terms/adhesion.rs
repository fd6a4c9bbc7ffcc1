//! Adhesion: J once for each unordered pair of contact neighbours with different owners.
//!
//! J is kept in fixed point, so that its sum over the neighbours is the same in any order and on any code path.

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
    pub by_owner: Option<Vec<[i32; OWNERS]>>,
}

fn fixed_point(owner: u32, energy: f64) -> i64 {
    let limit = morula_base::limits::ADHESION;
    (energy.clamp(-limit, limit) * 65_536.0).round() as i64 * if owner == 0 { 2 } else { 1 }
}

impl Adhesions {
    /// `kinds` has each kind's J against the medium and every kind.
    pub fn of_kinds(kinds: &[Vec<f64>], contact_neighbours: usize) -> Adhesions {
        let columns = kinds.len() + 2;
        let mut table =
            Adhesions { halves: vec![0; OWNERS * columns], columns, shift: 0, mask: OWNER_MASK, by_owner: None };
        for (kind, row) in kinds.iter().zip(table.halves.chunks_mut(columns).skip(1)) {
            (0..).zip(kind).for_each(|(owner, &energy)| row[owner as usize] = fixed_point(owner, energy));
        }
        let largest = i64::from(i32::MAX) / (2 * contact_neighbours as i64);
        let halved = |a: usize, b: usize| table.between(a as Label, b as Label) / 2;
        let fits = (0..columns).all(|a| (0..columns).all(|b| halved(a, b).abs() <= largest));
        let symmetric =
            (1..columns).all(|a| (1..a).all(|b| table.halves[a * columns + b] == table.halves[b * columns + a]));
        let rows = (0..columns - 1).map(|a| std::array::from_fn(|b| halved(a, b) as i32));
        table.by_owner = (fits && symmetric).then(|| rows.collect());
        table
    }

    pub fn is_by_cell(&self) -> bool {
        self.shift > 0
    }

    /// Whether the vector path can look an owner up within one register.
    pub fn has_few_owners(&self) -> bool {
        self.columns <= 8
    }

    /// Whether a cell's values are what its kind's row says.
    pub fn covers(&self, label: Label, energies: &[f64]) -> bool {
        let row = &self.halves[kind_number(label) * self.columns..][..self.columns];
        (0..)
            .zip(row)
            .all(|(owner, &half)| half == energies.get(owner as usize).map_or(0, |&energy| fixed_point(owner, energy)))
    }

    /// From now on each slot has its own row; every cell must then be set.
    pub fn go_by_cell(&mut self) {
        *self =
            Adhesions { halves: Vec::new(), columns: self.columns, shift: OWNER_BITS, mask: SLOT_MASK, by_owner: None };
    }

    pub fn set_cell(&mut self, slot: Slot, slots: usize, energies: &[f64]) {
        self.halves.resize(slots * self.columns, 0);
        let row = &mut self.halves[slot * self.columns..][..self.columns];
        row.fill(0);
        (0..).zip(energies).for_each(|(owner, &energy)| row[owner as usize] = fixed_point(owner, energy));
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
