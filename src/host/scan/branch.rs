//! Scans that start from a checkpoint.

use std::path::Path;
use std::sync::Arc;

use morula_scene::model::Model;

use super::run::options;
use super::settings::{self, Setting};
use crate::error::{Error, Result};
use crate::host::simulation::read_checkpoint;
use crate::record::disk::{self, Durability};
use crate::record::layout::{self, CHECKPOINT};
use crate::schedule::setup::Setup;
use crate::{Scene, Simulation, Tissue};

/// The state that all runs of a scan go on from.
pub struct Trunk {
    pub(super) checkpoint: Vec<u8>,
    pub(super) state_hash: String,
    /// The scene that a run's folder gets, but for the settings.
    pub(super) as_run: Scene,
    /// Those that all runs have.
    pub(super) shared: Setting,
    scene: Scene,
    model: Arc<Model>,
    step: u32,
}

impl Trunk {
    /// From a checkpoint file, or the folder of a run.
    pub fn read(path: &Path, shared: Setting) -> Result<Trunk> {
        let file = if path.is_dir() { path.join(CHECKPOINT) } else { path.into() };
        Trunk::new(read_checkpoint(&file)?.to_bytes(), shared)
    }

    /// From the bytes of a checkpoint.
    pub fn new(checkpoint: Vec<u8>, shared: Setting) -> Result<Trunk> {
        let simulation = Simulation::from_checkpoint(&checkpoint, options())?;
        let Setup { scene, as_run, model, .. } = simulation.resource();
        Ok(Trunk {
            checkpoint,
            state_hash: simulation.state_hash(),
            as_run: as_run.clone(),
            shared,
            scene: scene.clone(),
            model: Arc::clone(model),
            step: simulation.clock().step(),
        })
    }

    /// Puts a copy into the scan's folder, since no run can be repeated without it.
    pub(super) fn keep_in(&self, folder: &Path) -> Result<()> {
        let file = folder.join(layout::start(&self.state_hash));
        if file.exists() {
            return Ok(());
        }
        disk::replace(&file, Durability::Cached, |out| out.write_all(&self.checkpoint))
    }

    /// Refuses changes that cannot be made during a run, or that leave no step to take.
    pub(super) fn model_after(&self, changes: &Setting) -> Result<Model> {
        let mut model = Arc::clone(&self.model);
        self.scene.clone().0.change(&mut model, &settings::as_changes(changes))?;
        if model.steps <= self.step {
            return Err(Error::Input(format!(
                "the checkpoint is at step {}, and the runs would end at step {}: give later `steps`",
                self.step, model.steps
            )));
        }
        Ok(Arc::unwrap_or_clone(model))
    }
}
