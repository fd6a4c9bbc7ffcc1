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

mod behaviour;
mod cells;
#[doc(hidden)]
pub mod cli;
mod commands;
mod compartments;
mod crew;
mod error;
mod examples;
mod fields;
mod import;
mod lattice;
mod limits;
mod model;
mod output;
mod plugin;
mod potts;
mod random;
mod scene;
mod setup;
mod simulation;
mod stage;
#[doc(hidden)]
pub mod sweep;
mod tissue;
mod vector;
#[cfg(feature = "viewer")]
mod viewer;
mod world;

pub use {bevy_app, bevy_ecs};

pub use self::behaviour::events::{CellEvent, EventKind};
pub use self::cells::Cell;
pub use self::cells::behaviours::{
    Act, Adhesion, Chemotaxis, Custom, Death, Decay, Diffusion, Division, Drive, Fates, Growth, Perimeter, Persistence,
    Secretion, Transitions, Uptake, Volume,
};
pub use self::cells::value::Value;
pub use self::commands::TissueCommands;
pub use self::compartments::tree::CompartmentTree;
pub use self::compartments::{Amounts, Compartment, Contains, Fixed, Flow, Inside, Organelle};
pub use self::error::Error;
pub use self::examples::{example, examples};
pub use self::fields::Fields;
pub use self::lattice::Lattice;
pub use self::lattice::pixels::{Activity, Owner, Pixels, Position};
pub use self::output::picture::Picture;
pub use self::output::tables::{Datum, Table};
pub use self::plugin::{MorulaPlugin, Pace, Playback, Stepping};
pub use self::potts::SweepCounts;
pub use self::potts::push::Heading;
pub use self::potts::term::{CopyAttempt, EnergyTerm, Party};
pub use self::scene::Scene;
pub use self::simulation::Simulation;
pub use self::stage::{Clock, Stage, Step};
pub use self::tissue::Tissue;
pub use self::world::Options;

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
#[doc = include_str!("../docs/embedding.md")]
struct Manual;
