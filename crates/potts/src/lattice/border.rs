//! The lists from which the sweep draws its targets: every site that could change owner, and some that lately could.

use serde::Deserialize;

/// Whole layers of the lattice, from `first` up to the next slab's. The last slab goes on round to the first.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Slab {
    pub first: i32,
    pub sites: Vec<u32>,
    /// The part of the next step that the last draw already used, in the sweep's units of time.
    pub overdrawn: i64,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Border {
    /// One, or an even number from four; in the order of their first layers.
    pub slabs: Vec<Slab>,
    /// How often even and odd slabs take turns within a step.
    pub alternations: u32,
    /// No cell that can move spans more layers than this, so none is within reach of two slabs that run at once.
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
        self.slabs.get(slab + 1).map_or(self.slabs[0].first + layers, |next| next.first) - self.slabs[slab].first
    }

    /// Notes how many layers a cell spans. The layout is renewed while the cell still has room to grow.
    pub fn notice_span(&mut self, layers: i32) {
        self.outdated |= layers > self.widest_allowed - 2;
    }
}
