//! The lists from which the sweep draws its targets: every site that could change owner, and some that lately could.

use serde::Deserialize;

/// One step, in the units of a slab's time.
pub const STEP: i64 = 1 << 48;
pub const MOST_SLABS: usize = 256;
pub const MOST_PHASES: usize = 8;
pub const MOST_ALTERNATIONS: u32 = 1024;
/// Layers by which a cell can grow before the layout is renewed.
pub const ROOM_TO_GROW: i32 = 4;

/// Whole layers of the lattice, from `first` up to the next slab's. The last slab goes on round to the first.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Slab {
    pub first: i32,
    pub sites: Vec<u32>,
    /// The part of the next step that the last draw already used, in units of `1 / STEP`.
    pub overdrawn: i64,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Border {
    /// One, or at least two for each of their [phases](Border::phases); in the order of their first layers.
    pub slabs: Vec<Slab>,
    /// How many turns each slab has within a step.
    pub alternations: u32,
    /// A cell that spans more layers than this could be within reach of two slabs that run at once, so they leave it be.
    pub widest_allowed: i32,
    /// The slabs must be laid out again before the next sweep.
    pub outdated: bool,
    /// So many sites lie on a border that the lists are left empty, and targets are drawn from all sites.
    pub crowded: bool,
}

impl Default for Border {
    fn default() -> Self {
        Border {
            slabs: vec![Slab::default()],
            alternations: 1,
            widest_allowed: i32::MAX,
            outdated: true,
            crowded: true,
        }
    }
}

impl Border {
    pub fn slab_of(&self, layer: i32) -> usize {
        self.slabs.partition_point(|slab| slab.first <= layer).checked_sub(1).unwrap_or(self.slabs.len() - 1)
    }

    pub fn thickness(&self, slab: usize, layers: i32) -> i32 {
        let end = self.slabs.get(slab + 1).map_or(self.slabs[0].first + layers, |next| next.first);
        end - self.slabs[slab].first
    }

    /// The fewest layers between two slabs that are this many apart.
    pub fn narrowest_gap(&self, apart: usize, layers: i32) -> i32 {
        let count = self.slabs.len();
        let gap = |slab: usize| (1..apart).map(|next| self.thickness((slab + next) % count, layers)).sum();
        (0..count).map(gap).min().unwrap_or(0)
    }

    /// How far apart two slabs that run at once are: usually 2, and more where cells are large beside the lattice.
    /// `None` if no number keeps the cells apart.
    pub fn phases(&self, layers: i32, halo: i32) -> Option<usize> {
        let count = self.slabs.len();
        let mut divisors = (2..=MOST_PHASES.min(count / 2)).filter(|&phases| count.is_multiple_of(phases));
        divisors.find(|&phases| self.narrowest_gap(phases, layers) - 2 * halo >= self.widest_allowed)
    }

    /// Whether a lattice of this many layers could be laid out so.
    pub fn is_possible(&self, layers: i32, halo: i32) -> bool {
        let is_possible = |slab: &Slab| {
            (0..layers).contains(&slab.first)
                && (0..STEP).contains(&slab.overdrawn)
                && (!self.crowded || slab.sites.is_empty())
        };
        if !self.slabs.iter().all(is_possible) || !(1..=MOST_ALTERNATIONS).contains(&self.alternations) {
            return false;
        }
        let count = self.slabs.len();
        if count == 1 {
            return self.slabs[0].first == 0 && self.widest_allowed == i32::MAX;
        }
        count <= MOST_SLABS
            && self.widest_allowed >= ROOM_TO_GROW
            && (0..count).all(|slab| self.thickness(slab, layers) >= 2 * halo)
            && self.phases(layers, halo).is_some()
    }

    /// Notes how many layers a cell spans. The layout is renewed while the cell still has room to grow.
    pub fn notice_span(&mut self, layers: i32) {
        self.outdated |= layers > self.widest_allowed - 2;
    }
}
