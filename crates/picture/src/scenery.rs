//! What a picture shows: the colour and the owner of each site of some sections, cells in 3D, and the legend.

use morula_base::space::Space;
use morula_base::vector::minus;

use crate::caption::round_below;
use crate::colour::{Colour, WHITE, mix};
use crate::honeycomb::Honeycomb;
use crate::lines::{Pen, Stroke};
use crate::solid::Solid;
use crate::window::Section;

/// The first shades are the medium's, by the field behind it. Then each colour of cells has one for each level of glow.
pub const MEDIUM_SHADES: usize = 49;
pub const GLOW_SHADES: usize = 11;

pub struct Scenery {
    pub step: u32,
    /// The step and the time, in words.
    pub moment: String,
    pub ruler: Ruler,
    /// It stands to the left of the panels.
    pub solid: Option<Solid>,
    pub panels: Vec<Panel>,
    pub shades: Vec<Colour>,
    pub legend: Vec<Key>,
    /// How many pixels the tissue may take along its longer side, if the scene says so.
    pub side: Option<usize>,
}

/// What a scale bar measures in.
#[derive(Clone, Copy)]
pub struct Ruler {
    /// The length of a site of the lattice.
    pub site: f64,
    pub label: fn(f64) -> String,
}

pub struct Panel {
    pub title: String,
    pub size: [usize; 2],
    /// How many sites of the lattice one of its own stands for, along each axis.
    pub every: usize,
    /// Row by row: the cell's id or 0, and the place of its colour among the scenery's shades.
    pub ids: Vec<u32>,
    pub shades: Vec<u16>,
    pub strokes: Vec<Stroke>,
    pub honeycomb: Option<Honeycomb>,
}

impl Panel {
    /// Its width and height, at `scale` pixels to a site.
    pub fn pixels(&self, scale: usize) -> [usize; 2] {
        self.honeycomb.map_or(self.size.map(|sites| sites * scale), |honeycomb| honeycomb.pixels(scale))
    }

    /// Dots in the medium that keep their place on the lattice, and so show that a view moves.
    pub fn add_landmarks(&mut self, space: &Space, section: &Section) {
        let longest = self.size[0].max(self.size[1]) * self.every;
        let spacing = round_below(longest as f64 / 10.0).max(5.0) as i32;
        let [columns, rows] = [0, 1].map(|k| {
            let coordinate = |n: usize| section.wrapped_point(space, n, n)[section.axes[k]];
            Vec::from_iter((0..self.size[k]).filter(|&n| coordinate(n) % spacing < self.every as i32))
        });
        let origin = space.position(section.point(0, 0));
        for &row in &rows {
            for &column in columns.iter().filter(|&&column| self.ids[row * self.size[0] + column] == 0) {
                let place = minus(space.position(section.point(column, row)), origin);
                let place = section.axes.map(|axis| place[axis] / self.every as f64);
                self.strokes.push(Stroke { ends: [place; 2], pen: Pen::LANDMARK });
            }
        }
    }
}

pub enum Key {
    Swatch(String, Colour),
    Ramp { name: String, ends: [f64; 2], colours: Vec<Colour> },
}

impl Scenery {
    /// Makes a cell paler in the panels.
    pub fn highlight(&mut self, id: u32) {
        let count = self.shades.len();
        self.shades.extend_from_within(..);
        self.shades[count..].iter_mut().for_each(|colour| *colour = mix(*colour, WHITE, 0.55));
        for panel in &mut self.panels {
            for (shade, _) in panel.shades.iter_mut().zip(&panel.ids).filter(|site| *site.1 == id) {
                *shade += count as u16;
            }
        }
    }
}
