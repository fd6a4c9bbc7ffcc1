//! A copy attempt, as an energy term sees it.

use bevy_ecs::prelude::*;
use morula_potts::lattice::grid::Neighbourhood;
use morula_potts::{Attempt, Owner};

use crate::fields::Fields;

/// The offer of the target site to the owner of the source site. All that it tells is as it is before the copy.
pub struct CopyAttempt<'a> {
    attempt: &'a Attempt<'a>,
    world: WorldView<'a>,
}

/// What a term can read beyond the packed lattice.
#[derive(Clone, Copy)]
pub(crate) struct WorldView<'a> {
    /// By slot.
    pub entities: &'a [Entity],
    pub fields: &'a Fields,
}

impl<'a> WorldView<'a> {
    #[inline]
    pub fn show(self, attempt: &'a Attempt<'a>) -> CopyAttempt<'a> {
        CopyAttempt { attempt, world: self }
    }
}

/// One of the two cells of a copy attempt, or the owner of a neighbouring site.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Party {
    /// The cell's id.
    pub id: u32,
    /// Its entity.
    pub entity: Entity,
    /// Its kind's place in the scene's `kinds`, from 0.
    pub kind: usize,
    /// Its number of sites before the copy.
    pub volume: u32,
}

/// A site beside the target of a copy attempt.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Neighbour {
    /// The vector from the target to it.
    pub displacement: [f64; 3],
    /// Its cell; `None` for the medium.
    pub owner: Option<Party>,
}

impl CopyAttempt<'_> {
    /// The site that would change owner.
    #[inline]
    pub fn target(&self) -> [i32; 3] {
        self.attempt.target()
    }

    /// Where the target lies in the space of centroids, as [`Lattice::place_of`](crate::Lattice::place_of) tells.
    #[inline]
    pub fn target_place(&self) -> [f64; 3] {
        self.attempt.grid().space.position(self.target())
    }

    /// The site whose owner would gain it.
    #[inline]
    pub fn source(&self) -> [i32; 3] {
        self.attempt.source()
    }

    /// The unit vector from the source to the target.
    #[inline]
    pub fn direction(&self) -> [f64; 3] {
        self.attempt.direction()
    }

    /// The source's cell; `None` for the medium.
    #[inline]
    pub fn gainer(&self) -> Option<Party> {
        self.attempt.gainer().map(|owner| self.party(owner))
    }

    /// The target's cell; `None` for the medium.
    #[inline]
    pub fn loser(&self) -> Option<Party> {
        self.attempt.loser().map(|owner| self.party(owner))
    }

    /// The gainer's centroid, unwrapped: it does not jump at a periodic edge.
    pub fn gainer_centre(&self) -> Option<[f64; 3]> {
        self.attempt.gainer_centre()
    }

    /// The loser's centroid, unwrapped.
    pub fn loser_centre(&self) -> Option<[f64; 3]> {
        self.attempt.loser_centre()
    }

    /// The vector from one place to the nearest periodic image of another, such as from a centroid to the target.
    pub fn separation(&self, from: [f64; 3], to: [f64; 3]) -> [f64; 3] {
        self.attempt.grid().separation(from, to)
    }

    /// The target's neighbours, without those beyond a closed edge.
    #[inline]
    pub fn neighbours(&self, neighbourhood: Neighbourhood) -> impl Iterator<Item = Neighbour> + '_ {
        self.attempt.neighbours(neighbourhood).map(|neighbour| Neighbour {
            displacement: neighbour.displacement,
            owner: neighbour.owner.map(|owner| self.party(owner)),
        })
    }

    /// A field's value at the target. `field` is its place in [`Fields::names`], from 0. `None` if there is no such
    /// field.
    #[inline]
    pub fn field_at_target(&self, field: usize) -> Option<f64> {
        self.field_at(field, self.target())
    }

    /// The same at the source.
    #[inline]
    pub fn field_at_source(&self, field: usize) -> Option<f64> {
        self.field_at(field, self.source())
    }

    #[inline]
    pub(crate) fn space(&self) -> &morula_base::space::Space {
        &self.attempt.grid().space
    }

    /// For the gainer and the loser: 0 for the medium, and one more than its kind's place for a cell.
    #[inline]
    pub(crate) fn kind_numbers(&self) -> [usize; 2] {
        self.attempt.kind_numbers()
    }

    /// The places of the source and the target in a field.
    #[inline]
    pub(crate) fn rasters(&self) -> [usize; 2] {
        self.attempt.rasters()
    }

    #[inline]
    pub(crate) fn field(&self, field: usize) -> Option<&[f64]> {
        self.world.fields.arrays.get(field).map(Vec::as_slice)
    }

    #[inline]
    fn field_at(&self, field: usize, position: [i32; 3]) -> Option<f64> {
        self.field(field)?.get(self.space().raster(position)).copied()
    }

    #[inline]
    fn party(&self, owner: Owner) -> Party {
        Party { id: owner.id, entity: self.world.entities[owner.slot], kind: owner.kind, volume: owner.volume as u32 }
    }
}
