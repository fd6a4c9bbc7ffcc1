//! Morula simulates tissue. Cells crawl, stick and sort on a Cellular Potts lattice, differ by sampled parameters,
//! divide into weighted fates, and trade molecules through a tree of compartments.
//!
//! A [`Scene`] describes an experiment. [`Simulation`] runs it in a world of its own, and [`MorulaPlugin`] in that of a
//! Bevy app. Either way cells, pixels, compartments and flows are entities, the [`Step`] schedule computes a step, and
//! [`Tissue`] reads and edits the state. A scene and a seed fix every result, on any number of threads.
//!
//! ```
//! use morula::prelude::*;
//!
//! let mut simulation = Simulation::new(&Scene::from_text(morula::example("amoeboid").unwrap()))?;
//! // Components are the truth: this changes the next sweep.
//! simulation.add_systems(
//!     (|mut cells: Query<&mut Volume>| cells.iter_mut().for_each(|mut volume| volume.target.set(450.0)))
//!         .before(Stage::Rules),
//! );
//! simulation.advance(20)?;
//! assert!(simulation.values("volume")?[0] < 460.0);
//! # Ok::<(), morula::Error>(())
//! ```
#![warn(missing_docs)]
// Only the command line resumes a run's folder.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

// Lets the unit tests use an example as it stands.
#[cfg(test)]
extern crate self as morula;

mod cells;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod compartments;
mod equations;
mod error;
mod fields;
mod host;
mod links;
#[cfg(feature = "meshes")]
mod meshes;
mod pixels;
mod potts;
mod record;
#[cfg(feature = "cli")]
mod report;
mod schedule;
mod timeline;
#[cfg(feature = "viewer")]
mod viewer;

/// Parameter scans, for the Python package.
#[doc(hidden)]
pub mod sweep {
    pub use crate::host::scan::{Scan as Sweep, *};
}

pub use morula_picture::surface::{Cut, Surface};
pub use morula_potts::lattice::grid::Neighbourhood;
pub use morula_scene::model::behaviour::{Behaviour, Dimension, Member};
pub use {bevy_app, bevy_ecs};

pub use self::cells::Cell;
pub use self::cells::behaviours::{
    Act, Adhesion, Chemotaxis, Custom, Death, Decay, Diffusion, Division, Drive, Fates, Growth, InternalAdhesion,
    Perimeter, Persistence, Secretion, Temperature, Transitions, Uptake, Volume,
};
pub use self::cells::clusters::{PartOf, Parts};
pub use self::cells::events::{CellEvent, EventKind};
pub use self::cells::parameters::{Declaration, Parameters};
pub use self::cells::value::Value;
pub use self::compartments::tree::CompartmentTree;
pub use self::compartments::{Amounts, Compartment, Contains, Fixed, Flow, Inside, Organelle};
pub use self::error::Error;
pub use self::fields::Fields;
pub use self::host::commands::TissueCommands;
pub use self::host::examples::{example, examples};
pub use self::host::plugin::{MorulaPlugin, Pace, Playback, Stepping};
pub use self::host::scene::Scene;
pub use self::host::simulation::Simulation;
pub use self::host::start::Options;
pub use self::host::tissue::Tissue;
#[doc(hidden)]
pub use self::host::{adjustable, browser};
pub use self::links::{Link, LinkEnd};
#[cfg(feature = "meshes")]
pub use self::meshes::{CellMeshPlugin, CellMeshes, Meshing, Shapes};
pub use self::pixels::Lattice;
pub use self::pixels::entities::{Activity, Owner, Pixels, Position};
pub use self::potts::SweepCounts;
pub use self::potts::attempt::{CopyAttempt, Neighbour, Party};
pub use self::potts::term::{CellTerm, EnergyTerm, TermCell};
pub use self::potts::terms::TermStates;
pub use self::potts::terms::persistence::Heading;
pub use self::potts::terms::shape::{Length, Width};
pub use self::record::picture::Picture;
pub use self::record::tables::{Datum, Table};
#[cfg(feature = "cli")]
pub use self::report::report;
pub use self::schedule::{Clock, Stage, Step};

/// What most programs need, with the common parts of `bevy_ecs`.
pub mod prelude {
    #[doc(no_inline)]
    pub use bevy_ecs::prelude::{
        Added, Changed, Commands, Component, Entity, IntoScheduleConfigs, MessageReader, Query, Res, ResMut, Resource,
        With, Without, World,
    };

    #[doc(no_inline)]
    pub use crate::{
        Act, Amounts, Cell, CellEvent, Clock, CopyAttempt, EnergyTerm, EventKind, Fields, Lattice, MorulaPlugin,
        Options, Pace, Perimeter, Playback, Scene, Simulation, Stage, Step, Tissue, TissueCommands, Volume,
    };
}

/// Runs the manual's Rust snippets as tests.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/embedding.md")]
struct Manual;
