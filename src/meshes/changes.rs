//! Where and when the lattice last changed, which tells whose shape may have.

use std::ops::Range;

use bevy_ecs::prelude::*;
use morula_base::space::{Point, Space};
use morula_picture::surface::Cut;
use morula_potts::PackedLattice;
use morula_potts::lattice::label::{Label, Slot, slot_of};

use super::Shapes;
use crate::Lattice;
use crate::schedule::setup::RunId;

/// A cell's shape depends on the sites up to this many layers around it.
const REACH: i32 = 4;
/// The side of the cubes of sites for which changes are dated.
const TILE: i32 = 8;

/// Counts the changes that have been noted.
pub type Revision = u64;

#[derive(Resource, Default)]
pub struct Changes {
    now: Revision,
    /// The last change that bears on every cell.
    of_all: Revision,
    of_slots: Vec<Revision>,
    of_tiles: Vec<Revision>,
    /// As they were last seen.
    labels: Vec<Label>,
    run: Option<RunId>,
    style: Option<(Shapes, Option<Cut>)>,
}

impl Changes {
    pub fn now(&self) -> Revision {
        self.now
    }

    fn outdate_all(&mut self) {
        self.now += 1;
        self.of_all = self.now;
    }

    pub fn note_style(&mut self, shapes: Shapes, cut: Option<Cut>) {
        if self.style.replace((shapes, cut)) != self.style {
            self.outdate_all();
        }
    }

    pub fn note_sites(&mut self, lattice: &Lattice) {
        let packed = &lattice.packed;
        let tiles = tiles_of(packed.space());
        if self.run.replace(lattice.run) != self.run {
            self.labels = packed.labels().to_vec();
            self.of_tiles = vec![0; tiles.sites()];
            self.outdate_all();
        }
        self.of_slots.resize(packed.slots(), 0);
        let next = self.now + 1;
        for row in packed.grid().rows() {
            if self.labels[row.clone()] == packed.labels()[row.clone()] {
                continue;
            }
            let [_, y, z] = packed.grid().point(row.start);
            for (x, site) in (0..).zip(row) {
                let before = slot_of(self.labels[site]);
                let after = packed.slot_at(site);
                self.labels[site] = packed.labels()[site];
                if before != after {
                    self.of_slots[before] = next;
                    self.of_slots[after] = next;
                    self.of_tiles[tiles.raster([x, y, z].map(|at| at / TILE))] = next;
                    self.now = next;
                }
            }
        }
    }

    /// Whether any change since a revision lies in or near a cell.
    pub fn bear_on(&self, lattice: &PackedLattice, slot: Slot, since: Revision) -> bool {
        if since == self.now {
            return false;
        }
        if self.of_all > since || self.of_slots[slot] > since {
            return true;
        }
        let bounds = lattice.bounds(slot);
        let [columns, rows, planes] = [0, 1, 2].map(|axis| {
            let first = bounds.corner[axis];
            tiles_along(lattice.space(), axis, first - REACH..first + bounds.extent[axis] + REACH)
        });
        let tiles = tiles_of(lattice.space());
        let has_changed = |tile: Point| self.of_tiles[tiles.raster(tile)] > since;
        planes.iter().any(|&z| rows.iter().any(|&y| columns.iter().any(|&x| has_changed([x, y, z]))))
    }
}

fn tiles_of(space: &Space) -> Space {
    Space::square(space.axes, space.size.map(|sites| (sites + TILE - 1) / TILE))
}

fn tiles_along(space: &Space, axis: usize, layers: Range<i32>) -> Vec<i32> {
    let size = space.size[axis];
    let inside = |layer: i32| if space.periodic[axis] { layer.rem_euclid(size) } else { layer.clamp(0, size - 1) };
    let mut tiles = Vec::from_iter(layers.map(|layer| inside(layer) / TILE));
    tiles.dedup();
    tiles
}
