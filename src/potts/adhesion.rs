//! Adhesion: J once for each unordered pair of contact neighbours with different owners.
//!
//! J is kept in fixed point, so that its sum over the neighbours is the same in any order and on any code path.

use crate::cells::value::Values;
use crate::lattice::label::{Label, OWNER_BITS, OWNER_MASK, SLOT_MASK, Slot, owner_of};
use crate::model::Model;
use crate::model::parameter::Group;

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
    let limit = crate::limits::ADHESION;
    (energy.clamp(-limit, limit) * 65_536.0).round() as i64 * if owner == 0 { 2 } else { 1 }
}

impl Adhesions {
    pub fn of_kinds(model: &Model) -> Adhesions {
        let columns = model.kinds.len() + 2;
        let mut table =
            Adhesions { halves: vec![0; OWNERS * columns], columns, shift: 0, mask: OWNER_MASK, by_owner: None };
        for (kind, row) in model.kinds.iter().zip(table.halves.chunks_mut(columns).skip(1)) {
            kind.values_of(Group::Adhesion)
                .for_each(|(owner, energy)| row[owner as usize] = fixed_point(owner, energy));
        }
        let largest = i64::from(i32::MAX) / (2 * model.space.neighbourhood(model.space.contact_order).len() as i64);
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
    pub fn covers(&self, label: Label, values: Option<&Values>) -> bool {
        let row = &self.halves[owner_of(label) * self.columns..][..self.columns];
        (0..).zip(row).all(|(owner, &half)| {
            half == values.and_then(|v| v.get(owner)).map_or(0, |v| fixed_point(owner, v.effective))
        })
    }

    /// From now on each slot has its own row; every cell must then be set.
    pub fn go_by_cell(&mut self) {
        *self =
            Adhesions { halves: Vec::new(), columns: self.columns, shift: OWNER_BITS, mask: SLOT_MASK, by_owner: None };
    }

    pub fn set_cell(&mut self, slot: Slot, slots: usize, values: Option<&Values>) {
        self.halves.resize(slots * self.columns, 0);
        let row = &mut self.halves[slot * self.columns..][..self.columns];
        row.fill(0);
        values
            .into_iter()
            .flat_map(Values::effective)
            .for_each(|(owner, energy)| row[owner as usize] = fixed_point(owner, energy));
    }

    #[inline(always)]
    fn row(&self, label: Label) -> &[i64] {
        &self.halves[(label >> self.shift & self.mask) as usize * self.columns..][..self.columns]
    }

    /// J between two owners, as if they differed.
    #[inline(always)]
    pub fn between(&self, a: Label, b: Label) -> i64 {
        let column = |label: Label| owner_of(label).min(self.columns - 1);
        self.row(a)[column(b)] + self.row(b)[column(a)]
    }
}
