//! A lattice with cells, and as much of a step around the sweep as the tests need.

use morula_base::KindIndex;
use morula_base::random::Streams;
use morula_base::space::{Point, Space, points};
use morula_base::threads::{OneThread, Threads};

use super::terms::{Attractant, Faces, FacesTerm};
use crate::kernel::Tuning;
use crate::lattice::label::Slot;
use crate::{CellParameters, PackedLattice, Physics, SweepCounts, TermInUse};

/// With Moore neighbourhoods. `periodic` names the axes, as in "xz".
pub fn space(size: &[i32], periodic: &str) -> Space {
    let axes = size.len();
    Space {
        axes,
        size: [0, 1, 2].map(|axis| size.get(axis).copied().unwrap_or(1)),
        periodic: ['x', 'y', 'z'].map(|axis| periodic.contains(axis)),
        hexagonal: false,
        copy_order: axes,
        contact_order: axes,
        perimeter_order: axes,
    }
}

pub fn hexagonal(size: [i32; 2], periodic: &str) -> Space {
    Space { hexagonal: true, copy_order: 1, contact_order: 1, perimeter_order: 1, ..space(&size, periodic) }
}

pub fn held_at(volume: f64, strength: f64) -> CellParameters<'static> {
    CellParameters { volume_target: volume, volume_strength: strength, ..CellParameters::default() }
}

pub struct Culture {
    pub lattice: PackedLattice,
    pub streams: Streams,
    pub tuning: Tuning,
    /// Whether the cells follow an attractant and keep their number of faces.
    pub has_terms: bool,
    pub serial: bool,
    pub counts: SweepCounts,
    last_id: u32,
}

impl Culture {
    pub fn new(space: Space, physics: &Physics) -> Culture {
        let mut lattice = PackedLattice::new(space, physics.adhesion.len());
        lattice.set_physics(physics);
        Culture {
            lattice,
            streams: Streams { seed: 1, step: 0 },
            tuning: Tuning::default(),
            has_terms: false,
            serial: false,
            counts: SweepCounts::default(),
            last_id: 0,
        }
    }

    /// Squares or cubes of one kind of Act cell, `pitch` apart.
    pub fn sheet(space: Space, side: i32, pitch: i32) -> Culture {
        let physics = Physics { temperature: 30.0, geometric_mean: true, adhesion: vec![vec![4.0; 2]] };
        let mut culture = Culture::new(space, &physics);
        for corner in culture.corners(side, pitch) {
            culture.add(0, false, &culture.crawler(side), culture.block(corner, side));
        }
        culture.lattice.settle();
        culture
    }

    pub fn crawler(&self, side: i32) -> CellParameters<'static> {
        let volume = side.pow(self.lattice.dimensions() as u32);
        CellParameters { act_max: 5, act_strength: 20.0, adhesion: &[4.0; 2], ..held_at(volume.into(), 2.0) }
    }

    pub fn corners(&self, side: i32, pitch: i32) -> Vec<Point> {
        let counts = self.lattice.size().map(|length| (length - side).max(0) / pitch + 1);
        points([0; 3], counts).map(|place| place.map(|along| along * pitch)).collect()
    }

    pub fn block(&self, corner: Point, side: i32) -> impl Iterator<Item = Point> + use<> {
        points(corner, self.lattice.size().map(|length| length.min(side)))
    }

    /// Leaves the lattice to be settled.
    pub fn add(
        &mut self,
        kind: KindIndex,
        frozen: bool,
        parameters: &CellParameters,
        sites: impl IntoIterator<Item = Point>,
    ) -> Slot {
        self.last_id += 1;
        let slot = self.lattice.admit(self.last_id, kind, frozen);
        self.lattice.set_parameters(slot, parameters);
        for at in sites {
            self.lattice.paint(at, slot, true);
        }
        slot
    }

    pub fn positions(&self, slot: Slot) -> Vec<Point> {
        self.lattice.sites(slot).into_iter().map(|site| self.lattice.grid().point(site)).collect()
    }

    /// Gives half of a cell's sites to a new one.
    pub fn divide(&mut self, mother: Slot, parameters: &CellParameters) {
        let sites = self.positions(mother);
        let centre = self.lattice.centre(mother);
        let daughter = self.add(0, false, parameters, sites[..sites.len() / 2].iter().copied());
        self.lattice.continue_track(daughter, centre);
        self.settle();
    }

    pub fn settle(&mut self) {
        self.lattice.settle();
        for cell in self.lattice.take_emptied() {
            self.lattice.evict(cell.slot);
        }
    }

    pub fn advance(&mut self, steps: u32) {
        for _ in 0..steps {
            self.step(&OneThread);
        }
    }

    /// With terms, it also checks that their states have followed the copies.
    pub fn step(&mut self, threads: &dyn Threads) {
        self.streams.step += 1;
        let mut pulls = Vec::new();
        let mut faces = Vec::new();
        let mut terms = Vec::new();
        if self.has_terms {
            pulls.resize(self.lattice.slots(), Some(8.0));
            faces = Faces::of_all(&self.lattice);
            terms = vec![TermInUse::new(Attractant, &mut pulls), TermInUse::new(FacesTerm, &mut faces)];
        }
        let counts = self.lattice.sweep_tuned(&mut terms, threads, self.streams, self.serial, self.tuning);
        drop(terms);
        if self.has_terms {
            assert_eq!(faces, Faces::of_all(&self.lattice));
        }
        self.counts.attempts += counts.attempts;
        self.counts.copies += counts.copies;
        self.settle();
        self.lattice.decay_activity();
    }

    pub fn state(&self) -> Vec<u8> {
        postcard::to_stdvec(&self.lattice.save()).unwrap()
    }
}
