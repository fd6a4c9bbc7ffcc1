//! The settings that resumes changed. `scene.ron` has them as if from step 0, so it alone would not repeat such a run.

use std::path::Path;

use bevy_ecs::prelude::*;
use morula_base::random::key_of;
use morula_scene::files::Named;
use serde::{Deserialize, Serialize};

use super::layout::FIRST_SCENE;
use super::report::Report;
use crate::error::Result;
use crate::schedule::Clock;
use crate::schedule::setup::Setup;

#[derive(Clone, Serialize, Deserialize)]
pub struct Change {
    pub step: u32,
    /// Each as `PATH=VALUE`.
    pub set: Vec<String>,
    /// A hash of the scene before it. It tells whether a checkpoint of this very step has the change.
    before: String,
    /// The checkpoint beside the run's folder that it was made to, if the run is one of a scan from there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub start: Option<String>,
}

/// It is in the world of a run that has been resumed with other settings.
#[derive(Resource)]
pub struct Changes {
    pub list: Vec<Change>,
    /// The scene before the first change, and its input files.
    pub files: Vec<Named>,
}

/// Takes over the changes that led to the checkpoint from the `folder` that it lay in, and adds those about to be `set`.
pub fn note(world: &mut World, folder: Option<&Path>, set: &[(String, String)]) -> Result<()> {
    let step = world.resource::<Clock>().step;
    let scene = &world.resource::<Setup>().as_run.0;
    let before = hash_of_scene(world);
    let is_past = |change: &Change| change.step < step || (change.step == step && change.before != before);
    let earlier = folder.and_then(|folder| Changes::read(folder, is_past));
    let leaves_the_state = |path: &str| matches!(path.split('.').next(), Some("steps" | "outputs"));
    let mut changes = match earlier {
        Some(changes) => changes,
        None if set.iter().all(|(path, _)| leaves_the_state(path)) => return Ok(()),
        None => {
            let (text, mut files) = scene.relocated()?;
            files.push((FIRST_SCENE.into(), text.as_bytes().into()));
            Changes { list: Vec::new(), files }
        }
    };
    if !set.is_empty() {
        changes.list.push(Change::now(world, set));
    }
    world.insert_resource(changes);
    Ok(())
}

/// Notes that a run begins at the checkpoint `start`, with the changes about to be `set`.
pub fn note_branch(world: &mut World, start: String, set: &[(String, String)]) {
    let first = Change { start: Some(start), ..Change::now(world, set) };
    world.insert_resource(Changes { list: vec![first], files: Vec::new() });
}

fn hash_of_scene(world: &World) -> String {
    format!("{:016x}", key_of(world.resource::<Setup>().as_run.0.text()))
}

impl Change {
    fn now(world: &World, set: &[(String, String)]) -> Change {
        Change {
            step: world.resource::<Clock>().step,
            set: set.iter().map(|(path, value)| format!("{path}={value}")).collect(),
            before: hash_of_scene(world),
            start: None,
        }
    }
}

impl Changes {
    fn read(folder: &Path, is_past: impl Fn(&Change) -> bool) -> Option<Changes> {
        let report = Report::read(folder)?;
        let list: Vec<Change> = report.changes.into_iter().take_while(is_past).collect();
        let names = report.files.into_iter().filter(|name| name == FIRST_SCENE || name.starts_with("inputs/"));
        let files = names.filter_map(|name| Some((name.clone(), std::fs::read(folder.join(name)).ok()?.into())));
        (!list.is_empty()).then(|| Changes { list, files: files.collect() })
    }
}
