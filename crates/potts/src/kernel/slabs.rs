//! The slabs of one sweep, as the threads pass them between them.

use std::sync::{Mutex, MutexGuard};

use morula_base::random::Streams;
use morula_base::threads::lock;

use super::slab::{DeferredCopy, SlabSweep};
use crate::{PackedLattice, SweepCounts};

pub struct Slabs(Vec<SharedSlab>);

/// Alone in its cache lines.
#[repr(align(128))]
struct SharedSlab {
    sweep: Mutex<SlabSweep>,
    /// Sites that the slab below, and the one above, found for this slab's list.
    inboxes: [Mutex<Vec<u32>>; 2],
}

impl Slabs {
    /// Takes the lists out of the lattice, until [`Slabs::close`].
    pub fn open(lattice: &mut PackedLattice, streams: Streams) -> Slabs {
        let count = lattice.border.slabs.len();
        let sweeps = (0..count).map(|slab| Mutex::new(SlabSweep::open(lattice, slab, streams)));
        Slabs(sweeps.map(|sweep| SharedSlab { sweep, inboxes: Default::default() }).collect())
    }

    /// Lends a slab for a turn, and then passes on the sites that it found for its neighbours.
    pub fn with(&self, slab: usize, turn: impl FnOnce(&mut SlabSweep)) {
        let count = self.0.len();
        let mut sweep = self.take_up(slab);
        turn(&mut sweep);
        let [for_below, for_above] = &mut sweep.outboxes;
        if !for_below.is_empty() {
            lock(&self.0[(slab + count - 1) % count].inboxes[1]).append(for_below);
        }
        if !for_above.is_empty() {
            lock(&self.0[(slab + 1) % count].inboxes[0]).append(for_above);
        }
    }

    /// Adds sites that were listed between the turns to the slabs that hold them.
    pub fn deliver(&self, sites: impl Iterator<Item = u32>, lattice: &PackedLattice) {
        for site in sites {
            self.take_up(lattice.border.slab_of(lattice.grid.layer_of(site as usize))).list.push(site);
        }
    }

    /// Returns the copies that were deferred.
    pub fn close(&self, lattice: &mut PackedLattice, counts: &mut SweepCounts) -> Vec<DeferredCopy> {
        let mut deferred = Vec::new();
        for slab in 0..self.0.len() {
            let mut sweep = self.take_up(slab);
            deferred.append(&mut sweep.deferred);
            sweep.close(lattice, slab, counts);
        }
        deferred
    }

    fn take_up(&self, slab: usize) -> MutexGuard<'_, SlabSweep> {
        let mut sweep = lock(&self.0[slab].sweep);
        for inbox in &self.0[slab].inboxes {
            sweep.list.append(&mut lock(inbox));
        }
        sweep
    }
}
