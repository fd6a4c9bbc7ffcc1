//! The column beside the stage: the state, the keys, the legend, the chosen cell and the sliders.

use std::ops::Range;

use bevy::prelude::*;
use morula_base::space::AXIS_NAMES;
use morula_picture::canvas::{Canvas, LINE, brief};
use morula_picture::colour::{BACKGROUND, Colour, INK};
use morula_picture::typeface;

use super::sliders::Sliders;
use super::view::View;
use super::{inspect, keys};
use crate::cells::signals::Surroundings;
use crate::host::adjustable::Adjustable;
use crate::record::scenery::{Key, Section};
use crate::{Clock, Pace, Playback};

pub const WIDTH: usize = 360;
pub const MARGIN: usize = 12;
/// The width of what stands in it.
const ROOM: usize = WIDTH - 2 * MARGIN;
const KNOB: usize = 10;
const TRACK: Colour = [70, 80, 100];
const ACCENT: Colour = [86, 180, 233];

enum Row<'a> {
    Text(String),
    /// Up to two keys, with what they do.
    Help(&'a [[&'static str; 2]]),
    Legend(Key),
    Slider(usize),
    Rule,
}

impl Row<'_> {
    fn height(&self) -> usize {
        match self {
            Row::Legend(Key::Ramp { .. }) => 2 * LINE,
            Row::Slider(_) => LINE + 14,
            Row::Rule => LINE / 2,
            _ => LINE,
        }
    }
}

/// The sliders in sight, and the lines of pixels that each takes.
#[derive(Resource, Default)]
pub struct Tracks(Vec<(usize, Range<usize>)>);

impl Tracks {
    /// The slider at a place that is counted from the sidebar's corner.
    pub fn under(&self, at: Vec2) -> Option<usize> {
        self.0.iter().find(|(_, lines)| at.x >= 0.0 && lines.contains(&(at.y as usize))).map(|&(index, _)| index)
    }
}

/// How far along a track a pixel of the sidebar lies.
pub fn share_at(x: f32) -> f64 {
    f64::from((x - (MARGIN + KNOB / 2) as f32) / (ROOM - KNOB) as f32).clamp(0.0, 1.0)
}

pub struct Drawn {
    pub canvas: Canvas,
    pub tracks: Tracks,
    /// As far as the rows allow.
    pub scroll: usize,
}

pub fn draw(world: &World, legend: Vec<Key>) -> Drawn {
    let view = world.resource::<View>();
    let sliders = world.resource::<Sliders>();
    let help = keys::help(view, &Surroundings::of(world).model.space);
    let rows = rows(world, &help, legend);
    let height = view.stage[1];
    let length = MARGIN + rows.iter().map(Row::height).sum::<usize>();
    let scroll = view.scroll.min(length.saturating_sub(height));

    let mut canvas = Canvas::new([WIDTH, height]);
    let mut tracks = Tracks::default();
    let mut next = MARGIN;
    for row in &rows {
        let top = next.checked_sub(scroll).filter(|top| (MARGIN / 2..height).contains(top));
        next += row.height();
        let Some(top) = top else { continue };
        match row {
            Row::Text(text) => _ = canvas.text([MARGIN, top], &typeface::shortened(text, ROOM)),
            Row::Help(keys) => draw_help(&mut canvas, top, keys),
            Row::Legend(key) => canvas.key([MARGIN, top], key),
            Row::Rule => canvas.fill([MARGIN, top - 1], [ROOM, 1], TRACK),
            &Row::Slider(index) => {
                draw_slider(&mut canvas, top, &sliders.all[index], sliders.value(&sliders.all[index]));
                tracks.0.push((index, top - MARGIN / 2..top - MARGIN / 2 + row.height()));
            }
        }
    }
    if length > height {
        canvas.fill([WIDTH - 5, scroll * height / length], [3, height * height / length], TRACK);
    }
    Drawn { canvas, tracks, scroll }
}

fn rows<'a>(world: &World, help: &'a [[&'static str; 2]], legend: Vec<Key>) -> Vec<Row<'a>> {
    let mut rows = vec![Row::Text(status(world)), Row::Text(sight(world))];
    rows.extend(legend.into_iter().map(Row::Legend));
    rows.push(Row::Rule);
    match world.resource::<View>().selected {
        Some(id) => rows.extend(inspect::describe(world, id).into_iter().map(Row::Text)),
        None => rows.extend(help.chunks(2).map(Row::Help)),
    }
    let mut kind = None;
    for (index, number) in world.resource::<Sliders>().all.iter().enumerate() {
        if kind.replace(&number.kind) != kind {
            rows.push(Row::Rule);
            rows.extend(number.kind.iter().map(|kind| Row::Text(format!("Kind {kind}"))));
        }
        rows.push(Row::Slider(index));
    }
    rows
}

fn status(world: &World) -> String {
    let clock = world.resource::<Clock>();
    let playback = world.resource::<Playback>();
    let state = match playback.pace {
        _ if playback.paused => "paused".into(),
        _ if clock.is_finished() => "finished".into(),
        Pace::StepsPerSecond(rate) => format!("{} steps/s", brief(rate)),
        Pace::StepsPerFrame(steps) => format!("{steps} steps a frame"),
    };
    format!("step {}, {state}", clock.step())
}

/// What the stage shows.
fn sight(world: &World) -> String {
    let around = Surroundings::of(world);
    let space = &around.model.space;
    let view = world.resource::<View>();
    let count = around.roster.living.len();
    let cells = format!("{count} cell{}", if count == 1 { "" } else { "s" });
    if space.axes == 2 {
        cells
    } else if view.is_solid(space) {
        format!("{cells}, {}", view.opening.name())
    } else {
        let section = view.section.placement(space, view.stage).section;
        format!("{cells}, section at {} = {}", AXIS_NAMES[Section::normal(section.axes)], section.depth)
    }
}

fn draw_help(canvas: &mut Canvas, top: usize, keys: &[[&str; 2]]) {
    for (column, [key, action]) in keys.iter().enumerate() {
        let left = MARGIN + column * ROOM / 2;
        canvas.fill([left, top - 4], [typeface::width(key) + 10, LINE - 3], BACKGROUND);
        let end = canvas.text([left + 5, top], key);
        canvas.text([end + 11, top], action);
    }
}

fn draw_slider(canvas: &mut Canvas, top: usize, number: &Adjustable, value: f64) {
    let figure = brief(value);
    let figure_left = (MARGIN + ROOM).saturating_sub(typeface::width(&figure));
    let name = number.unit.as_ref().map_or(number.name.clone(), |unit| format!("{} ({unit})", number.name));
    canvas.text([MARGIN, top], &typeface::shortened(&name, figure_left.saturating_sub(2 * MARGIN)));
    canvas.text([figure_left, top], &figure);
    let filled = (number.slider.share_of(value) * (ROOM - KNOB) as f64).round() as usize;
    let line = top + LINE - 3;
    canvas.fill([MARGIN, line], [ROOM, 4], TRACK);
    canvas.fill([MARGIN, line], [filled, 4], ACCENT);
    canvas.fill([MARGIN + filled, line - 3], [KNOB, KNOB], INK);
}
