//! The scene file, which starts again when it is saved.

use std::time::{Duration, Instant};

use bevy::prelude::*;

use super::sliders::Sliders;
use super::view::View;
use crate::error::Result;
use crate::schedule::setup;
use crate::{Scene, Tissue};

const LOOK_FOR_CHANGES_EVERY: Duration = Duration::from_millis(300);

#[derive(Resource)]
pub struct Source {
    load: Box<dyn Fn() -> Result<Scene> + Send + Sync>,
    /// The text, or the error, that was last seen.
    seen: String,
    looked: Instant,
    pub wants_restart: bool,
}

impl Source {
    pub fn new(load: impl Fn() -> Result<Scene> + Send + Sync + 'static, loaded: &Scene) -> Source {
        Source { load: Box::new(load), seen: loaded.text().into(), looked: Instant::now(), wants_restart: false }
    }
}

/// A changed file starts with its own values, and a restart with those of the sliders. A mistake is shown, and the
/// old run goes on.
pub fn reload(world: &mut World) {
    let mut source = world.resource_mut::<Source>();
    if source.looked.elapsed() < LOOK_FOR_CHANGES_EVERY && !source.wants_restart {
        return;
    }
    let scene = (source.load)();
    let now_seen = scene.as_ref().map_or_else(ToString::to_string, |scene| scene.text().into());
    let has_changed = source.seen != now_seen;
    source.looked = Instant::now();
    source.seen = now_seen;
    if !std::mem::take(&mut source.wants_restart) && !has_changed {
        return;
    }
    let restarted = scene.and_then(|mut scene| {
        if has_changed {
            world.restart(&scene)?;
            world.insert_resource(Sliders::of(&setup::model(world)));
            return Ok(());
        }
        for (path, value) in &world.resource::<Sliders>().moved {
            scene.set(path, value)?;
        }
        world.restart(&scene)
    });
    let is_flat = world.lattice().dimensions() == 2;
    let selected = world.resource::<View>().selected.filter(|&id| world.cell(id).is_ok());
    let mut view = world.resource_mut::<View>();
    view.selected = selected;
    view.mistake = restarted.err().map(|error| error.to_string());
    if is_flat {
        view.section.plane = 0;
    }
}
