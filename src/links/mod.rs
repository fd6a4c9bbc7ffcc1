//! Links as entities: springs between two cells, or between a cell and a fixed point.
//!
//! A [`Link`] is replaced as a whole, so its hooks see every change, and [`Links`] always knows each cell's.

pub mod edit;
pub mod list;
pub mod saved;
pub mod sweep;

use bevy_ecs::prelude::*;
use morula_scene::model::links::OwnValues;
use serde::{Deserialize, Serialize};

pub use self::list::Links;

/// A spring between the centroids of two cells, or between a cell's and a fixed point. Its energy is
/// `strength * (d - length)^2`, with `d` the distance between its ends.
///
/// Spawn one to make a link, insert another on its entity to change it, and despawn it to remove it. It replaces any
/// other with the same ends, and goes when either cell does. One that has no meaning, as with a negative strength,
/// ends the run with an error; [`Tissue::link`](crate::Tissue::link) returns that error instead.
///
/// ```
/// use morula::prelude::*;
/// use morula::Link;
///
/// let mut simulation = Simulation::new(&Scene::from_text(morula::example("amoeboid").unwrap()))?;
/// let leash = simulation.spawn(Link::anchor(1, [100.0, 100.0, 0.0]).with_strength(5.0).with_length(20.0)).id();
/// simulation.advance(10)?;
/// assert_eq!(simulation.values("links")?, [1.0]);
/// simulation.despawn(leash);
/// assert_eq!(simulation.values("links")?, [0.0]);
/// # Ok::<(), morula::Error>(())
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(immutable, on_insert = edit::on_insert, on_discard = edit::on_discard)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Debug))]
#[non_exhaustive]
pub struct Link {
    /// The id of the cell at one end.
    pub cell: u32,
    /// The other end.
    pub to: LinkEnd,
    /// `None` follows the entry of the scene's `links` that covers the two cells.
    pub strength: Option<f64>,
    /// The length at rest. `None` follows the entry; for an anchor it is 0.
    pub length: Option<f64>,
    /// The length past which it breaks. `None` follows the entry; without one it never does.
    pub breaks_at: Option<f64>,
}

/// What a [`Link`] ties its cell to.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub enum LinkEnd {
    /// Another cell, by its id.
    Cell(u32),
    /// A fixed point, with z = 0 in two dimensions.
    Anchor([f64; 3]),
}

impl Link {
    /// A link between two cells, with the values of the entry that covers them.
    pub fn between(a: u32, b: u32) -> Link {
        Link::new(a, LinkEnd::Cell(b), OwnValues::default())
    }

    /// A link from a cell to a fixed point. Give it a strength.
    pub fn anchor(cell: u32, position: [f64; 3]) -> Link {
        Link::new(cell, LinkEnd::Anchor(position), OwnValues::default())
    }

    /// The same link with a strength of its own.
    pub fn with_strength(self, strength: f64) -> Link {
        Link { strength: Some(strength), ..self }
    }

    /// The same link with a length of its own.
    pub fn with_length(self, length: f64) -> Link {
        Link { length: Some(length), ..self }
    }

    /// The same link, but it breaks past this length.
    pub fn breaking_at(self, length: f64) -> Link {
        Link { breaks_at: Some(length), ..self }
    }

    fn new(cell: u32, to: LinkEnd, OwnValues { strength, length, breaks_at }: OwnValues) -> Link {
        Link { cell, to, strength, length, breaks_at }
    }

    fn own_values(&self) -> OwnValues {
        OwnValues { strength: self.strength, length: self.length, breaks_at: self.breaks_at }
    }

    /// The ids of its one or two cells.
    fn cells(&self) -> impl Iterator<Item = u32> + use<> {
        let other = match self.to {
            LinkEnd::Cell(other) => Some(other),
            LinkEnd::Anchor(_) => None,
        };
        [self.cell].into_iter().chain(other)
    }
}
