//! The interface of the rarer energy terms, a host's among them.

use bevy_ecs::prelude::*;
use morula_potts::lattice::label::{Label, kind_number, slot_of};
use morula_potts::term::{Attempt, Term};

/// A term of the energy change of a copy attempt. Add yours with [`Tissue::add_term`](crate::Tissue::add_term).
///
/// ```
/// use morula::{CopyAttempt, EnergyTerm};
///
/// /// Every site of a cell weighs the same.
/// struct Gravity(f64);
///
/// impl EnergyTerm for Gravity {
///     fn change(&self, copy: &CopyAttempt) -> f64 {
///         let gained = f64::from(copy.gainer().is_some()) - f64::from(copy.loser().is_some());
///         -self.0 * gained * f64::from(copy.target()[1])
///     }
/// }
/// ```
pub trait EnergyTerm: Send + Sync {
    /// Called before each sweep, to read what the term needs from the world.
    fn prepare(&mut self, _world: &World) {}

    /// The change in energy if the copy is made. It is called from several threads; for a repeatable run it must
    /// depend only on the attempt and on what `prepare` read. A result that is not a number refuses the copy.
    fn change(&self, copy: &CopyAttempt) -> f64;
}

/// The offer of the target site to the owner of the source site.
pub struct CopyAttempt<'a> {
    pub(crate) attempt: &'a Attempt<'a>,
    pub(crate) entities: &'a [Entity],
}

/// A term as the sweep sees it.
pub struct OnLattice<'a>(pub &'a dyn EnergyTerm, pub &'a [Entity]);

impl Term for OnLattice<'_> {
    fn change(&self, attempt: &Attempt) -> f64 {
        self.0.change(&CopyAttempt { attempt, entities: self.1 })
    }
}

/// One of the two cells of a copy attempt.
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

impl CopyAttempt<'_> {
    /// The site that would change owner.
    pub fn target(&self) -> [i32; 3] {
        self.attempt.target()
    }

    /// The site whose owner would gain it.
    pub fn source(&self) -> [i32; 3] {
        self.attempt.source()
    }

    /// The unit vector from the source to the target.
    pub fn direction(&self) -> [f64; 3] {
        self.attempt.direction
    }

    /// The source's cell; `None` for the medium.
    pub fn gainer(&self) -> Option<Party> {
        self.party(self.attempt.new, self.attempt.volumes[0])
    }

    /// The target's cell; `None` for the medium.
    pub fn loser(&self) -> Option<Party> {
        self.party(self.attempt.old, self.attempt.volumes[1])
    }

    fn party(&self, label: Label, volume: f64) -> Option<Party> {
        let id = self.attempt.occupants[slot_of(label)].id;
        let entity = self.entities[slot_of(label)];
        Some(Party { id, entity, kind: kind_number(label).checked_sub(1)?, volume: volume as u32 })
    }
}

/// The terms that the host has added.
#[derive(Resource, Default)]
pub struct HostTerms(pub Vec<Box<dyn EnergyTerm>>);

/// Present once there are any.
#[derive(Resource)]
pub struct HasHostTerms;
