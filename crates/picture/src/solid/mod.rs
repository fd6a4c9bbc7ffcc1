//! A picture of a 3D lattice: shaded cells in a box, with a wedge cut away.

mod camera;
mod raster;
mod room;

use std::array;

use morula_base::space::{Point, points};
use morula_potts::PackedLattice;

pub use self::camera::Camera;
use self::camera::{AXES, dot};
use self::raster::{MOST_LEVELS, MOST_RAMPS, Raster, Vertex};
use self::room::Room;
use crate::canvas::Canvas;
use crate::colour::{BLACK, Colour, WHITE, along, mix};
use crate::lines::{Line, Tracing};
use crate::palette::Choice;
use crate::scenery::GLOW_SHADES;
use crate::surface::{Cut, Excerpt, Surface};
use crate::window::{Sample, Window};

/// A larger window is thinned: a picture could not show its sites, and the copy would take long.
const MOST_SITES: i64 = 160 * 160 * 160;
const LONGEST_SIDE: i32 = 400;
/// Towards the lamp: to the right, to the top and towards the eye.
const LAMP: [f32; 3] = [-0.2, 0.47, 0.86];
/// How far normals lean away from the middle of what shows of a cell. That makes each look round. A cut stays flat.
const BULGE: f32 = 1.5;
/// The levels of light in a ramp, with that of outlines. Finer steps are not seen, and take longer to compress.
const LEAST_LEVELS: usize = 10;
const USUAL_LEVELS: usize = MOST_LEVELS / 2;
/// Kept free for lines.
const SPARE_COLOURS: usize = 12;
/// One in so many of the levels of glow is used.
const GLOW_STEP: u8 = 2;

/// A cell's id, and its shade where it does not glow.
#[derive(Clone, Copy, Default)]
pub struct Look {
    pub id: u32,
    pub shade: u16,
}

pub struct Solid {
    sample: Sample,
    /// The box of the sample that holds its cells.
    part: Window,
    excerpt: Excerpt,
    room: Room,
    by_slot: Vec<Look>,
    /// For each site of the part, what is added to its cell's shade. It is empty if nothing glows.
    glow: Vec<u8>,
    /// In the sample's coordinates.
    lines: Vec<Line>,
}

impl Solid {
    /// What is cut away lies between the `wedge`, a site counted from the window's corner, and the eye.
    pub fn of(lattice: &PackedLattice, window: Window, wedge: Option<Point>, by_slot: Vec<Look>) -> Solid {
        let is_small = |sample: &Sample| {
            let size = sample.size();
            size.map(i64::from).iter().product::<i64>() <= MOST_SITES && size.iter().all(|&side| side <= LONGEST_SIDE)
        };
        let sample = (1..).map(|every| Sample { window, every }).find(is_small).expect("one site is few enough");
        let part = occupied(lattice, sample);
        let cut = wedge.map(|from| Cut::between(from.map(|at| at / sample.every), [i32::MAX; 3]));
        let excerpt = Excerpt::of(lattice, sample, part, cut);
        let room = Room::of(lattice.space(), sample);
        Solid { sample, part, excerpt, room, by_slot, glow: Vec::new(), lines: Vec::new() }
    }

    /// `level` gives the glow of a site that has any activity.
    pub fn add_glow(&mut self, lattice: &PackedLattice, level: impl Fn(usize) -> u16) {
        let layer = |axis: usize, at: i32| self.sample.layer(lattice.space(), axis, at);
        let Window { from, size } = self.part;
        let columns = Vec::from_iter((from[0]..from[0] + size[0]).map(|x| layer(0, x) as usize));
        for [_, y, z] in points(from, [1, size[1], size[2]]) {
            let start = lattice.grid().site([0, layer(1, y), layer(2, z)]);
            let sites = columns.iter().map(|x| start + x);
            self.glow.extend(sites.map(|site| if lattice.activity(site) > 0 { level(site) as u8 } else { 0 }));
        }
    }

    pub fn add_lines(&mut self, lattice: &PackedLattice, lines: &[Line]) {
        let Sample { window, every } = self.sample;
        let corner = window.from.map(|at| f64::from(at) - 0.5);
        let images = lines.iter().flat_map(|line| line.images(lattice.space(), corner, window.size.map(f64::from)));
        let in_sample = |end: [f64; 3]| end.map(|at| at / f64::from(every) - 0.5);
        self.lines.extend(images.map(|line| Line { ends: line.ends.map(in_sample), ..line }));
    }

    pub(crate) fn camera(&self, side: usize) -> Camera {
        Camera::fitting(self.sample.size(), self.sample.every, side)
    }

    pub(crate) fn draw(&self, canvas: &mut Canvas, corner: [usize; 2], camera: &Camera, shades: &[Colour]) {
        self.room.draw(canvas, corner, camera);
        let surfaces = self.excerpt.seen(AXES);
        let ramps = Ramps::add_to(canvas, &self.shown_shades(), shades);
        let vertices = Vec::from_iter(surfaces.iter().map(|surface| lit(surface, camera, ramps.levels)));
        let mut raster = Raster::around(vertices.iter().flatten(), camera.size);
        for (surface, vertices) in surfaces.iter().zip(&vertices) {
            let Look { id, shade } = self.by_slot[surface.cell as usize];
            let glows = self.glows_of(surface);
            let triangles = surface.triangles.iter().map(|corners| {
                let corners = corners.map(|corner| corner as usize);
                let glow = if glows.is_empty() { 0 } else { corners.iter().map(|&at| glows[at]).sum::<u8>() / 3 };
                let ramp = ramps.by_shade[usize::from(shade) + usize::from(glow - glow % GLOW_STEP)];
                (corners.map(|corner| vertices[corner]), ramp)
            });
            raster.draw(id, triangles);
        }
        let width = canvas.width;
        raster.lay_on(&mut canvas.pixels[corner[1] * width + corner[0]..], width, ramps.first, ramps.levels);

        let mut tracing = Tracing::new(camera.size);
        for line in &self.lines {
            let [from, to] = line.ends.map(|end| camera.project(end.map(|at| at as f32)));
            let is_seen = |pixel, share: f64| raster.is_seen(pixel, from[2] + share as f32 * (to[2] - from[2]));
            tracing.line([from, to].map(|[x, y, _]| [x.into(), y.into()]), line.pen, is_seen);
        }
        tracing.lay_on(canvas, corner);
    }

    /// In rising order, which does not depend on the slots.
    fn shown_shades(&self) -> Vec<usize> {
        let glows = (0..if self.glow.is_empty() { 1 } else { GLOW_SHADES }).step_by(GLOW_STEP.into());
        let mut plain = Vec::from_iter(self.by_slot.iter().filter(|look| look.id != 0).map(|look| look.shade));
        plain.sort_unstable();
        plain.dedup();
        plain.into_iter().flat_map(|shade| glows.clone().map(move |glow| usize::from(shade) + glow)).collect()
    }

    /// That of the site under each vertex; none if nothing glows.
    fn glows_of(&self, surface: &Surface) -> Vec<u8> {
        let Window { from, size } = self.part;
        let under = |(position, normal): (&[f32; 3], &[f32; 3])| {
            let [x, y, z] = array::from_fn(|axis| {
                let within = position[axis] - 0.7 * normal[axis] - from[axis] as f32;
                ((within + 0.5) as i32).clamp(0, size[axis] - 1)
            });
            self.glow[((z * size[1] + y) * size[0] + x) as usize]
        };
        if self.glow.is_empty() {
            Vec::new()
        } else {
            surface.positions.iter().zip(&surface.normals).map(under).collect()
        }
    }
}

/// A box of the sample outside which no cell lies.
fn occupied(lattice: &PackedLattice, sample: Sample) -> Window {
    let size = lattice.size();
    let mut low = sample.window.size;
    let mut high = [0; 3];
    for bounds in lattice.occupied().map(|slot| lattice.bounds(slot)) {
        for axis in 0..3 {
            let first = (bounds.corner[axis] - sample.window.from[axis]).rem_euclid(size[axis]);
            let end = first + bounds.extent[axis];
            low[axis] = low[axis].min(if end > size[axis] { 0 } else { first });
            high[axis] = high[axis].max(end);
        }
    }
    let from = low.map(|at| at / sample.every);
    let end: Point = array::from_fn(|axis| (high[axis] / sample.every + 1).min(sample.size()[axis]));
    Window { from, size: array::from_fn(|axis| (end[axis] - from[axis]).max(0)) }
}

/// A surface's vertices in the picture, each with its light. What is further away is darker.
fn lit(surface: &Surface, camera: &Camera, levels: u8) -> Vec<Vertex> {
    let lamp: [f32; 3] = array::from_fn(|axis| dot(LAMP, AXES.map(|direction| direction[axis])));
    let count = surface.positions.len() as f32;
    let middle = [0, 1, 2].map(|axis| surface.positions.iter().map(|at| at[axis]).sum::<f32>() / count);
    let bulge = BULGE / count.sqrt();
    let vertex = |(&position, &normal): (&[f32; 3], &[f32; 3])| {
        let at = camera.project(position);
        let is_flat = normal.iter().any(|part| part.abs() > 0.9999);
        let bulge = if is_flat { 0.0 } else { bulge };
        let normal: [f32; 3] = array::from_fn(|axis| normal[axis] + bulge * (position[axis] - middle[axis]));
        let light = (0.24 + 0.76 * dot(normal, lamp) / dot(normal, normal).sqrt().max(0.01)) * (0.8 + 0.35 * at[2]);
        Vertex { at, level: 1.0 + light.clamp(0.0, 1.0) * f32::from(levels - 2) }
    };
    surface.positions.iter().zip(&surface.normals).map(vertex).collect()
}

/// The palette's runs of colours from dark to light, one for each colour of cells.
struct Ramps {
    first: u8,
    levels: u8,
    by_shade: Vec<u8>,
}

impl Ramps {
    /// If there is no room for all that are `shown`, the most alike share one.
    fn add_to(canvas: &mut Canvas, shown: &[usize], shades: &[Colour]) -> Ramps {
        let palette = &mut canvas.palette;
        let room = palette.room().saturating_sub(SPARE_COLOURS);
        let colours = Vec::from_iter(shown.iter().map(|&shade| shades[shade]));
        let choice = Choice::among(&colours, (room / LEAST_LEVELS).clamp(1, MOST_RAMPS));
        let levels = (room / choice.kept.len().max(1)).clamp(LEAST_LEVELS, USUAL_LEVELS);
        let ramp = |colour: Colour| {
            let dark = |darkness| mix(colour, BLACK, darkness);
            let lights = [dark(0.62), dark(0.43), dark(0.22), colour, mix(colour, WHITE, 0.22)];
            let lit = (0..levels - 1).map(move |level| along(&lights, level as f64 / (levels - 2) as f64));
            [mix(colour, BLACK, 0.66)].into_iter().chain(lit)
        };
        let first = palette.append(choice.kept.into_iter().flat_map(ramp));
        let mut by_shade = vec![0; shades.len()];
        shown.iter().zip(choice.places).for_each(|(&shade, ramp)| by_shade[shade] = ramp);
        Ramps { first, levels: levels as u8, by_shade }
    }
}
