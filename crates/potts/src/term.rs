//! The interface of the rarer energy terms, a host's among them.

use morula_base::space::{Point, plus};

use crate::lattice::Occupant;
use crate::lattice::grid::Grid;
use crate::lattice::label::Label;

/// A term of the energy change of a copy attempt.
pub trait Term: Sync {
    fn change(&self, copy: &Attempt) -> f64;
}

/// The offer of the target site to the owner of the source site.
pub struct Attempt<'a> {
    pub grid: &'a Grid,
    pub occupants: &'a [Occupant],
    pub target: usize,
    /// From the target to the source.
    pub step: Point,
    pub direction: [f64; 3],
    pub new: Label,
    pub old: Label,
    /// The gainer's and the loser's.
    pub volumes: [f64; 2],
}

impl Attempt<'_> {
    /// The site that would change owner.
    pub fn target(&self) -> [i32; 3] {
        self.grid.point(self.target)
    }

    /// The site whose owner would gain it.
    pub fn source(&self) -> [i32; 3] {
        let source = plus(self.target(), self.step);
        self.grid.space.wrap(source).unwrap_or(source)
    }

    /// The unit vector from the source to the target.
    pub fn direction(&self) -> [f64; 3] {
        self.direction
    }
}
