//! The pictures that make up the window: the section, the sidebar, and notices over the stage.

use bevy::asset::RenderAssetUsages;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};
use bevy::sprite::Anchor;
use morula_picture::canvas::{Canvas, LETTER, LINE};
use morula_picture::colour::{Colour, FRAME};

use super::section::Placement;
use super::sidebar::{self, MARGIN};
use super::sliders::Sliders;
use super::view::View;
use crate::Tissue;
use crate::cells::signals::Surroundings;
use crate::record::scenery::{self, Key};

const ALARM: Colour = [110, 24, 34];

/// From the back to the front.
#[derive(Component, Clone, Copy, PartialEq)]
pub enum Pane {
    Section,
    Sidebar,
    Mistake,
    Hint,
}

pub fn hang(mut commands: Commands, mut images: ResMut<Assets<Image>>) {
    // It draws over what the solid view's camera has drawn.
    commands.spawn((Camera2d, Camera { order: 1, clear_color: ClearColorConfig::None, ..default() }));
    for pane in [Pane::Section, Pane::Sidebar, Pane::Mistake, Pane::Hint] {
        commands.spawn((pane, Sprite::from_image(images.add(Image::default())), Anchor::TOP_LEFT));
    }
}

pub fn paint(world: &mut World) {
    let around = Surroundings::of(world);
    let view = world.resource::<View>();
    let [width, height] = view.stage;
    let (section, legend) = if view.is_solid(&around.model.space) {
        (None, scenery::cell_colours(around, &view.colouring(around.model)).1)
    } else {
        let (canvas, legend) = section(around, view);
        (Some(canvas), legend)
    };
    let drawn = sidebar::draw(world, legend);
    let mistake = view.mistake.clone().or(world.clock().failure().map(ToString::to_string));
    let mistake = mistake.map(|text| notice(&text, view.stage, ALARM));
    let hovered = view.hovered.and_then(|index| world.resource::<Sliders>().all.get(index));
    let hint = hovered.map(|number| notice(&format!("{}\n{}", number.path, number.help), view.stage, FRAME));
    let hint_top = height - hint.as_ref().map_or(0, |hint| hint.height);

    show(world, Pane::Section, [0, 0], section);
    show(world, Pane::Sidebar, [width, 0], Some(drawn.canvas));
    show(world, Pane::Mistake, [0, 0], mistake);
    show(world, Pane::Hint, [0, hint_top], hint);
    world.insert_resource(drawn.tracks);
    world.resource_mut::<View>().bypass_change_detection().scroll = drawn.scroll;
}

fn section(around: Surroundings, view: &View) -> (Canvas, Vec<Key>) {
    let model = around.model;
    let Placement { section, corner, scale } = view.section.placement(&model.space, view.stage);
    let mut scenery = scenery::of_sections(around, &view.colouring(model), view.background(model), &[section]);
    if let Some(id) = view.selected {
        scenery.highlight(id);
    }
    if view.hides_links {
        scenery.panels[0].strokes.clear();
    }
    let mut canvas = Canvas::blank(view.stage, &scenery, scale);
    if section.size.iter().all(|&sites| sites > 0) {
        canvas.panel(corner, &scenery.panels[0], scale);
    }
    (canvas, scenery.legend)
}

/// As wide as the stage.
fn notice(text: &str, [width, height]: [usize; 2], ground: Colour) -> Canvas {
    let columns = (width.saturating_sub(2 * MARGIN) / LETTER).max(1);
    let wrap = |line: &str| Vec::from_iter(Vec::from_iter(line.chars()).chunks(columns).map(String::from_iter));
    let lines = Vec::from_iter(text.lines().flat_map(wrap));
    let size = [width, (lines.len() * LINE + MARGIN).min(height)];
    let mut canvas = Canvas::new(size);
    canvas.fill([0, 0], size, ground);
    for (number, line) in lines.iter().enumerate() {
        canvas.text([MARGIN, MARGIN + number * LINE], line);
    }
    canvas
}

fn show(world: &mut World, pane: Pane, [left, top]: [usize; 2], canvas: Option<Canvas>) {
    let [width, height] = world.resource::<View>().stage;
    let mut panes = world.query::<(&Pane, &Sprite, &mut Transform, &mut Visibility)>();
    let Some((_, sprite, mut transform, mut visibility)) = panes.iter_mut(world).find(|found| *found.0 == pane) else {
        return;
    };
    let rightwards = left as f32 - (width + sidebar::WIDTH) as f32 / 2.0;
    transform.translation = Vec3::new(rightwards, height as f32 / 2.0 - top as f32, f32::from(pane as u8));
    *visibility = if canvas.is_some() { Visibility::Visible } else { Visibility::Hidden };
    let image = sprite.image.id();
    if let Some(canvas) = canvas {
        let _ = world.resource_mut::<Assets<Image>>().insert(image, image_of(&canvas));
    }
}

fn image_of(canvas: &Canvas) -> Image {
    let extent = Extent3d { width: canvas.width as u32, height: canvas.height as u32, depth_or_array_layers: 1 };
    let colours = Vec::from_iter(canvas.palette.colours.iter().map(|&[red, green, blue]| [red, green, blue, 255]));
    let bytes = Vec::from_iter(canvas.pixels.iter().map(|&index| colours[usize::from(index)])).into_flattened();
    Image::new(extent, TextureDimension::D2, bytes, TextureFormat::Rgba8UnormSrgb, RenderAssetUsages::default())
}
