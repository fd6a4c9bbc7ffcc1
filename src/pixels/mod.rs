//! The lattice as a resource, and the pixel entities that mirror it.

pub mod entities;

use bevy_ecs::prelude::*;
use morula_base::space::Space;
use morula_base::vector;
use morula_potts::PackedLattice;
use morula_potts::lattice::grid::Neighbourhood;
use morula_potts::lattice::label::Slot;
use morula_scene::model::Model;

use crate::schedule::setup::RunId;

/// The sites and their owners. Read it as a resource; change it through [`Tissue`](crate::Tissue).
///
/// A position is `[x, y, z]`, with z = 0 in two dimensions.
#[derive(Resource)]
pub struct Lattice {
    pub(crate) run: RunId,
    pub(crate) packed: PackedLattice,
    /// The entity that last held each slot.
    pub(crate) entities: Vec<Entity>,
    /// Each slot's centroid before the last sweep, if its cell has been through one.
    pub(crate) former_centres: Vec<Option<[f64; 3]>>,
}

impl Lattice {
    pub(crate) fn new(run: RunId, model: &Model) -> Lattice {
        Lattice::of_medium(run, PackedLattice::new(model.space, model.kinds.len()))
    }

    fn of_medium(run: RunId, packed: PackedLattice) -> Lattice {
        Lattice { run, packed, entities: vec![Entity::PLACEHOLDER], former_centres: vec![None] }
    }

    /// Stands in for a lattice that a host has removed: one site of medium.
    pub(crate) fn of_no_run() -> Lattice {
        Lattice::of_medium(RunId::new(), PackedLattice::new(Space::square(2, [1; 3]), 0))
    }

    /// The number of sites along each axis; 1 along z in two dimensions.
    pub fn size(&self) -> [i32; 3] {
        self.packed.size()
    }

    /// 2 or 3.
    pub fn dimensions(&self) -> usize {
        self.packed.dimensions()
    }

    /// Whether the lattice is hexagonal, and not square.
    pub fn is_hexagonal(&self) -> bool {
        self.packed.space().hexagonal
    }

    /// Where a site lies in the space of centroids, lengths and directions. On the square lattice that is its own
    /// coordinates; on the hexagonal one, `[x + 0.5 if y is even, y * sqrt(3) / 2, 0]`.
    pub fn place_of(&self, position: [i32; 3]) -> [f64; 3] {
        self.packed.space().position(position)
    }

    /// The entity of the cell at a position; `None` in the medium and beyond a closed edge.
    pub fn cell_at(&self, position: [i32; 3]) -> Option<Entity> {
        self.entity(self.packed.slot_at(self.packed.site_at(position)?))
    }

    /// The positions of a site's neighbours, without those beyond a closed edge.
    pub fn neighbours(&self, position: [i32; 3], neighbourhood: Neighbourhood) -> impl Iterator<Item = [i32; 3]> + '_ {
        self.packed.grid().around(position, neighbourhood)
    }

    /// The vector from one place to the nearest periodic image of another.
    pub fn separation(&self, from: [f64; 3], to: [f64; 3]) -> [f64; 3] {
        self.packed.grid().separation(from, to)
    }

    /// How many more steps the site at a position stays active.
    pub fn activity_at(&self, position: [i32; 3]) -> u32 {
        self.packed.activity_at(position)
    }

    /// The id of each site's cell, 0 for the medium, in the order of an array indexed `[z, y, x]`.
    pub fn ids(&self) -> Vec<u32> {
        self.packed.ids()
    }

    /// Each site's activity, in the same order.
    pub fn activities(&self) -> Vec<u32> {
        self.packed.activities()
    }

    /// The layers at which the sweep's slabs begin. Only for the benchmarks: no part of the API.
    #[doc(hidden)]
    pub fn seams(&self) -> Vec<i32> {
        self.packed.seams()
    }

    /// The cell in a slot; `None` for the medium and a free slot.
    pub(crate) fn entity(&self, slot: Slot) -> Option<Entity> {
        (self.packed.id(slot) != 0).then(|| self.entities[slot])
    }

    /// The living cells, in the order of their slots.
    pub(crate) fn cells(&self) -> Vec<Entity> {
        self.packed.occupied().map(|slot| self.entities[slot]).collect()
    }

    /// A slot for a new cell.
    pub(crate) fn admit(&mut self, id: u32, entity: Entity, kind: morula_base::KindIndex, frozen: bool) -> Slot {
        let slot = self.packed.admit(id, kind, frozen);
        self.entities.resize(self.packed.slots(), Entity::PLACEHOLDER);
        self.entities[slot] = entity;
        self.former_centres.resize(self.packed.slots(), None);
        self.former_centres[slot] = None;
        slot
    }

    /// Notes where the cells are, before a sweep moves them.
    pub(crate) fn note_centres(&mut self) {
        for slot in self.packed.occupied() {
            self.former_centres[slot] = Some(self.packed.centre(slot));
        }
    }

    /// A cell's move in the last step.
    pub(crate) fn velocity(&self, slot: Slot) -> [f64; 3] {
        self.former_centres[slot].map_or([0.0; 3], |former| vector::minus(self.packed.centre(slot), former))
    }

    /// For a cell whose centroid has jumped, as the halves of a division do.
    pub(crate) fn set_velocity(&mut self, slot: Slot, velocity: [f64; 3]) {
        self.former_centres[slot] = Some(vector::minus(self.packed.centre(slot), velocity));
    }
}
