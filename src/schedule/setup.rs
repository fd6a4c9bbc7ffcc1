//! The scene and the model that a world runs.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use bevy_ecs::prelude::*;
use morula_base::random::Streams;
use morula_scene::model::Model;

use crate::schedule::Clock;
use crate::{Options, Scene};

#[derive(Resource)]
pub struct Setup {
    pub run: RunId,
    /// With every change made during the run.
    pub scene: Scene,
    /// As the run began, with the overrides of each resume.
    pub as_run: Scene,
    pub model: Arc<Model>,
    /// Changes with the model, so that what was derived from it is derived again.
    pub revision: u64,
    /// Changes only with what the sweep's tables hold.
    pub sweep_revision: u64,
    pub options: Options,
    /// What a host has done to the world that has no meaning.
    pub damage: Option<String>,
}

/// The threads that the simulation may use.
#[derive(Resource)]
pub struct Workers(pub morula_potts::pool::ThreadPool);

impl Workers {
    pub fn threads(&self) -> &dyn morula_base::threads::Threads {
        &self.0
    }
}

/// A number that was never given before. It is no part of the state.
pub fn new_revision() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(0);
    LAST.fetch_add(1, Ordering::Relaxed)
}

pub fn model(world: &World) -> Arc<Model> {
    Arc::clone(&world.resource::<Setup>().model)
}

pub fn streams(world: &World) -> Streams {
    Streams { seed: world.resource::<Setup>().model.seed, step: world.resource::<Clock>().step }
}

/// Tells the resources of one run from those of another, which a host can put in their place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RunId(u64);

impl RunId {
    pub fn new() -> RunId {
        RunId(new_revision())
    }
}
