//! What the viewer shows, drawn into one picture of the window's size. Nothing here needs a renderer.

use bevy_ecs::prelude::*;
use morula_base::space::{AXIS_NAMES, Point, Space};
use morula_scene::model::Colouring;
use morula_scene::model::parameter::Parameter;

use crate::cells::parameter_set::ParameterSet;
use crate::cells::signals::Surroundings;
use crate::compartments::contents::Contents;
use crate::record::canvas::{Canvas, LETTER, LINE, brief};
use crate::record::picture::Picture;
use crate::record::scenery::{Scenery, Section};
use crate::{Clock, Pace, Playback, Tissue};

const SIDEBAR: usize = 320;
const KEYS: &str = "space pause   . step   + - speed\ndrag pan   wheel zoom   F fit\nC colour   B field   R restart\nclick inspect   Q quit";
const KEYS_3D: &str = "X Y Z plane   up, down section";

#[derive(Resource, Default)]
pub struct View {
    /// Pixels to a site; `None` fits the lattice to the window.
    pub zoom: Option<f64>,
    /// How far the window's middle is from the lattice's, in sites' widths.
    pub pan: [f64; 2],
    /// Of [`Section::PLANES`].
    pub plane: usize,
    /// From the middle.
    pub depth: i32,
    pub colouring: usize,
    pub background: usize,
    pub selected: Option<u32>,
    /// Why the scene file could not be loaded.
    pub mistake: Option<String>,
}

/// Where a section lies in the window.
struct Placement {
    section: Section,
    corner: [usize; 2],
    scale: usize,
}

impl View {
    fn area(window: [usize; 2]) -> [usize; 2] {
        [window[0].saturating_sub(SIDEBAR).max(1), window[1].max(1)]
    }

    /// Pixels to a site: a whole number, or one over a whole number.
    pub fn scale(&self, space: &Space, window: [usize; 2]) -> f64 {
        let (area, axes) = (Self::area(window), Section::PLANES[self.plane]);
        let extent = space.extent();
        let fitted = (area[0] as f64 / extent[axes[0]]).min(area[1] as f64 / extent[axes[1]]);
        let wanted = self.zoom.unwrap_or(fitted).clamp(fitted.min(1.0) / 2.0, 64.0);
        if wanted >= 1.0 { wanted.floor() } else { 1.0 / (1.0 / wanted).ceil() }
    }

    fn placement(&self, space: &Space, window: [usize; 2]) -> Placement {
        let size = space.size;
        let (area, axes, scale) = (Self::area(window), Section::PLANES[self.plane], self.scale(space, window));
        let (every, pixels, layers) = ((1.0 / scale).round().max(1.0), scale.max(1.0), size[Section::normal(axes)]);
        let along = [0, 1].map(|k| {
            let length = f64::from(size[axes[k]]);
            // Hexagonal rows lie closer together than their sites, and jut out by half a site.
            let spacing = space.extent()[axes[k]] / length;
            let jut = if space.hexagonal && k == 0 { pixels / 2.0 } else { 0.0 };
            let first = (length / 2.0 + (self.pan[k] - area[k] as f64 / 2.0 / scale) / spacing).round();
            let (from, corner) =
                (first.clamp(0.0, length - 1.0), (-first * scale * spacing).clamp(0.0, area[k] as f64));
            (
                from as usize,
                ((length - from) / every).ceil().min((area[k] as f64 - corner - jut) / (pixels * spacing)) as usize,
                corner as usize,
            )
        });
        let depth = (layers / 2 + self.depth).clamp(0, layers - 1);
        let section =
            Section { axes, depth, every: every as usize, from: along.map(|a| a.0), size: along.map(|a| a.1) };
        Placement { section, corner: along.map(|a| a.2), scale: pixels as usize }
    }

    /// The site under a pixel.
    pub fn site_at(&self, space: &Space, window: [usize; 2], pixel: [usize; 2]) -> Option<Point> {
        let Placement { section, corner, scale } = self.placement(space, window);
        if let Some(honeycomb) = section.honeycomb(space) {
            let within = [pixel[0].checked_sub(corner[0])?, pixel[1].checked_sub(corner[1])?];
            return honeycomb.site_under(within, scale).map(|[column, row]| section.point(column, row));
        }
        let along = |k: usize| Some(pixel[k].checked_sub(corner[k])? / scale).filter(|&n| n < section.size[k]);
        Some(section.point(along(0)?, along(1)?))
    }

    pub fn draw(&self, world: &World, window: [usize; 2]) -> Picture {
        let around = Surroundings::of(world);
        let (model, Placement { section, corner, scale }) = (around.model, self.placement(&around.model.space, window));
        let mut colourings =
            vec![model.outputs.colour_by.clone(), Colouring::Cell, Colouring::Activity, Colouring::Kind];
        colourings.truncate(if matches!(model.outputs.colour_by, Colouring::Kind) { 3 } else { 4 });
        colourings.extend(
            model
                .names
                .fields
                .iter()
                .filter_map(|field| Colouring::parse(&format!("field.{field}"), &model.names).ok()),
        );
        let background = Some(self.background % (model.fields.len() + 1)).filter(|&field| field < model.fields.len());
        let mut scenery = Scenery::of(around, &colourings[self.colouring % colourings.len()], background, &[section]);
        if let Some(id) = self.selected {
            scenery.highlight(id);
        }
        let mut picture = Canvas::blank(window.map(|pixels| pixels.max(1)), &scenery, scale);
        if section.size.iter().all(|&n| n > 0) {
            picture.panel(corner, &scenery.panels[0], scale);
        }

        let left = Self::area(window)[0] + LETTER;
        let mut lines = vec![status(world), format!("{} cells", around.roster.living.len())];
        if model.space.axes == 3 {
            lines.extend([
                format!("section at {} = {}", AXIS_NAMES[Section::normal(section.axes)], section.depth),
                KEYS_3D.into(),
            ]);
        }
        lines.extend(KEYS.lines().map(String::from));
        let keys_from = lines.len() + 1;
        lines.resize(keys_from + scenery.legend.len() + 1, String::new());
        lines.extend(self.selected.map_or(Vec::new(), |id| inspect(world, id)));
        let top = |line: usize| LINE / 2 + line * LINE;
        lines.iter().enumerate().for_each(|(line, text)| _ = picture.text([left, top(line)], text));
        scenery.legend.iter().enumerate().for_each(|(line, key)| picture.key([left, top(keys_from + line)], key));
        if let Some(mistake) = self.mistake.clone().or(world.clock().failure().map(ToString::to_string)) {
            let width = (left / LETTER).saturating_sub(3).max(1);
            let wrapped: Vec<String> = mistake
                .lines()
                .flat_map(|line| {
                    line.chars().collect::<Vec<_>>().chunks(width).map(String::from_iter).collect::<Vec<_>>()
                })
                .collect();
            picture.fill([0, 0], [left - LETTER, top(wrapped.len()) + LINE / 2], [110, 24, 34]);
            wrapped.iter().enumerate().for_each(|(line, text)| _ = picture.text([LETTER, top(line)], text));
        }
        Picture::of(&picture)
    }
}

fn status(world: &World) -> String {
    let (clock, playback) = (world.resource::<Clock>(), world.resource::<Playback>());
    let state = match playback.pace {
        _ if playback.paused => "paused".into(),
        _ if clock.is_finished() => "finished".into(),
        Pace::StepsPerSecond(rate) => format!("{} steps/s", brief(rate)),
        Pace::StepsPerFrame(steps) => format!("{steps} steps a frame"),
    };
    format!("step {}, {state}", clock.step())
}

/// A cell's measurements, parameters and contents.
fn inspect(world: &World, id: u32) -> Vec<String> {
    let Ok(entity) = world.cell(id) else { return vec![format!("cell {id} is gone")] };
    let (around, cell) = (Surroundings::of(world), crate::cells::cell(world, entity));
    let (names, lattice) = (&around.model.names, around.lattice);
    let mut lines = vec![
        format!("cell {id}: {}, age {}", cell.kind(), around.step - cell.born()),
        format!("volume {}, perimeter {}", cell.volume(lattice), cell.perimeter(lattice)),
    ];
    let parameters = ParameterSet::of_cell(world.entity(entity), names);
    for (parameter, value) in parameters
        .each()
        .filter(|(parameter, value): &(Parameter, _)| value.effective.is_finite() && parameter.fits(names))
    {
        let ruled =
            if value.base == value.effective { String::new() } else { format!(" (base {})", brief(value.base)) };
        lines.push(format!("{} {}{ruled}", parameter.path(names), brief(value.effective)));
    }
    let contents = Contents::of(world, entity);
    let parts = [("cell", &contents.amounts)]
        .into_iter()
        .chain(contents.organelles.iter().map(|part| (part.name.as_str(), &part.amounts)));
    lines.extend(parts.flat_map(|(place, amounts)| {
        names.species.iter().zip(amounts).map(move |(name, amount)| format!("{name} in {place} {}", brief(*amount)))
    }));
    lines
}
