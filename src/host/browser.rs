//! What the build for browsers needs beyond the public interface.

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy_ecs::prelude::*;
use morula_picture::window::Window;
use morula_scene::Document;
use morula_scene::model::{Colouring, Column, Model};

use super::edits::input;
use crate::cells::columns;
use crate::cells::signals::Surroundings;
use crate::error::Result;
use crate::record::canvas::Canvas;
use crate::record::scenery::{self, Section};
pub use crate::record::scenery::{Key, Scenery};
pub use crate::record::tables::to_csv;
use crate::schedule::setup;
use crate::{Picture, Scene, Tissue};

/// A scene whose input files are in memory.
pub fn scene_with_files(text: &str, files: BTreeMap<String, Vec<u8>>) -> Scene {
    Scene::with_built_in_behaviours(Document::with_files("scene", text, files))
}

/// A scene's text and files.
pub fn document(scene: &Scene) -> &Document {
    &scene.0
}

/// The checked scene, with every change made since the start.
pub fn model(world: &World) -> Arc<Model> {
    setup::model(world)
}

/// One cell's entry in [`Tissue::values`].
pub fn value(world: &World, cell: u32, name: &str) -> Result<f64> {
    let around = Surroundings::of(world);
    let column = input(Column::parse(name, &around.model.names))?;
    Ok(columns::output_all(around, &column, &[world.cell(cell)?])[0])
}

/// The picture of [`Tissue::picture`], and its legend.
pub fn picture(world: &World, colouring: &Colouring, has_caption: bool) -> (Picture, Vec<Key>) {
    let scenery = scenery::usual(Surroundings::of(world), colouring);
    let canvas = if has_caption { Canvas::of(&scenery) } else { Canvas::without_caption(&scenery) };
    (Picture::of(&canvas), scenery.legend)
}

/// Every site of the plane at `z`, as one panel.
pub fn plane(world: &World, colouring: &Colouring, background: Option<usize>, z: i32) -> Scenery {
    let section = Section::of(Window::whole(&setup::model(world).space), [0, 1], [0, 0, z], usize::MAX);
    scenery::of_sections(Surroundings::of(world), colouring, background, &[section])
}
