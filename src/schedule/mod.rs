//! What a step does, and in which order.
//!
//! [`Step`] is an ordinary Bevy schedule, and each [`Stage`] a set of ordinary systems. The plugin of each subject
//! adds its own, with the condition under which they have work to do.

mod clock;
mod first;
pub(crate) mod optional;
pub(crate) mod setup;
pub(crate) mod soundness;
mod staged;

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{ScheduleLabel, SingleThreadedExecutor};

pub use self::clock::Clock;

pub(crate) use self::clock::{ThisStep, failure, halt, step, steps};
use self::first::RunsFirst;
use self::optional::Optional;
use crate::{cells, compartments, equations, fields, pixels, potts, record, timeline};

/// The schedule that computes one step, clock included. Add your systems to it, before or after a [`Stage`].
///
/// Every system in it sees the number of the step that is being computed.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Step;

/// The stages of a [`Step`], which run in this order. Give one a `run_if`, and it runs only when that holds.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Stage {
    /// Signals are read, and rules set the effective parameters.
    Rules,
    /// Metropolis copy attempts.
    Sweep,
    /// Every site's activity falls by 1.
    ActivityDecay,
    /// Secretion, uptake, diffusion and decay.
    Fields,
    /// Reactions and membrane flows.
    Chemistry,
    /// The differential equations of cells and of the scene's variables.
    Equations,
    /// Triggers, growth, death and changes of kind.
    Lifecycle,
    /// Cuts and fates.
    Division,
    /// The scene's timed actions.
    Timeline,
    /// New and changed cells draw their values.
    Sample,
    /// Pixel entities are brought up to date.
    Publish,
    /// Outputs are written.
    Record,
}

impl Stage {
    /// In the order in which they run.
    pub(crate) const ALL: [Stage; 12] = [
        Stage::Rules,
        Stage::Sweep,
        Stage::ActivityDecay,
        Stage::Fields,
        Stage::Chemistry,
        Stage::Equations,
        Stage::Lifecycle,
        Stage::Division,
        Stage::Timeline,
        Stage::Sample,
        Stage::Publish,
        Stage::Record,
    ];
}

/// The parts of [`Stage::Publish`]: what a host has written is checked, and then the pixels follow the lattice.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Publishing {
    Fields,
    Amounts,
    Pixels,
}

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(Step, clock::begin_step);
    app.edit_schedule(Step, |schedule| {
        // The stages depend on each other, so it is they that share out their work between threads.
        schedule.set_executor(SingleThreadedExecutor::new());
        schedule.add_build_pass(RunsFirst(clock::begin_step.into_system_set().intern()));
        for pair in Stage::ALL.windows(2) {
            schedule.configure_sets(pair[0].before(pair[1]));
        }
        schedule.configure_sets((Publishing::Fields, Publishing::Amounts, Publishing::Pixels).chain());
    });
    app.add_plugins((
        cells::rules::plugin,     // Rules
        potts::plugin,            // Sweep, ActivityDecay
        compartments::plugin,     // Rules: the rates of flows
        equations::plugin,        // Equations
        cells::triggers::plugin,  // Lifecycle
        cells::lifecycle::plugin, // Lifecycle
        cells::division::plugin,  // Division
        timeline::plugin,         // Timeline
        cells::sample::plugin,    // Sample
        record::recorder::plugin, // Record
    ));
    #[cfg(feature = "reflect")]
    app.add_plugins(crate::host::reflect::plugin);
}

const OPTIONAL: [Optional; 3] = [
    Optional { is_used: |setup| !setup.model.fields.is_empty(), systems: fields::systems }, // Fields
    Optional { is_used: |setup| !setup.model.names.species.is_empty(), systems: compartments::systems }, // Chemistry
    Optional { is_used: |setup| setup.options.has_pixel_entities(), systems: pixels::entities::systems }, // Publish
];
