//! Triangles to pixels. All that is known of a pixel is one number, which is larger for what is nearer, so that
//! hiding is a maximum, the order of drawing does not matter, and rows are drawn in vectors.

use std::hint::select_unpredictable;

use morula_base::vectorised;

/// A pixel's bits, from the lowest: its level of light, its ramp, a tag of its cell, and its nearness.
const LEVEL_BITS: u32 = 5;
const RAMP_BITS: u32 = 5;
const TAG_BITS: u32 = 9;
const NEARNESS_SHIFT: u32 = LEVEL_BITS + RAMP_BITS + TAG_BITS;
/// It leaves room for the overlap.
const NEAREST: f32 = (1 << (32 - NEARNESS_SHIFT)) as f32 * 0.99;
const TAG_MASK: u32 = ((1 << TAG_BITS) - 1) << (LEVEL_BITS + RAMP_BITS);

pub const MOST_LEVELS: usize = 1 << LEVEL_BITS;
pub const MOST_RAMPS: usize = 1 << RAMP_BITS;

const LANES: usize = 8;
/// Triangles overlap by this share of their size, so that rounding opens no crack between them.
const OVERLAP: f32 = 1e-3;

#[derive(Clone, Copy)]
pub struct Vertex {
    /// As the camera projects it.
    pub at: [f32; 3],
    /// From 1, as level 0 is that of outlines.
    pub level: f32,
}

pub struct Raster {
    /// The part of the picture that it covers.
    corner: [usize; 2],
    size: [usize; 2],
    /// 0 is empty. Rows are longer than they need be, and there is one more, so that no loop has an edge to mind.
    pixels: Vec<u32>,
}

/// The whole number nearest to one from 0 to 2^22. Unlike `as`, this runs in vectors.
#[inline(always)]
fn rounded(number: f32) -> u32 {
    (number + 8_388_608.0).to_bits() & 0x3f_ffff
}

impl Raster {
    /// One that holds these vertices, within a picture of a size.
    pub fn around<'a>(vertices: impl Iterator<Item = &'a Vertex>, picture: [usize; 2]) -> Raster {
        let mut low = picture.map(|pixels| pixels as f32);
        let mut high = [0.0_f32; 2];
        for vertex in vertices {
            low = [0, 1].map(|axis| low[axis].min(vertex.at[axis]));
            high = [0, 1].map(|axis| high[axis].max(vertex.at[axis]));
        }
        let corner = low.map(|at| at as usize);
        let size = [0, 1].map(|axis| (high[axis] as usize + 1).min(picture[axis]).saturating_sub(corner[axis]));
        Raster { corner, size, pixels: vec![0; (size[0] + LANES) * (size[1] + 1)] }
    }

    fn pitch(&self) -> usize {
        self.size[0] + LANES
    }

    /// Draws those of a cell's triangles, each with its ramp, that face the eye.
    pub fn draw(&mut self, id: u32, triangles: impl Iterator<Item = ([Vertex; 3], u8)>) {
        let tag = (id << (LEVEL_BITS + RAMP_BITS)) & TAG_MASK;
        vectorised!(for (vertices, ramp) in triangles {
            self.triangle(vertices, tag | (u32::from(ramp) << LEVEL_BITS));
        });
    }

    #[inline(always)]
    fn triangle(&mut self, [a, b, c]: [Vertex; 3], bits: u32) {
        let to_b = [b.at[0] - a.at[0], b.at[1] - a.at[1]];
        let to_c = [c.at[0] - a.at[0], c.at[1] - a.at[1]];
        let area = to_b[0] * to_c[1] - to_b[1] * to_c[0];
        // Rows count downwards, so what runs anticlockwise has a negative area.
        if area > -1e-3 {
            return;
        }
        // How the weights of `b` and `c` grow along x and y.
        let of_b = [to_c[1] / area, -to_c[0] / area];
        let of_c = [-to_b[1] / area, to_b[0] / area];
        let [columns, rows] = [0, 1].map(|axis| {
            let from = self.corner[axis] as f32 - 0.5;
            let low = a.at[axis].min(b.at[axis]).min(c.at[axis]) - from;
            let high = a.at[axis].max(b.at[axis]).max(c.at[axis]) - from;
            low as u32 as usize..(high as u32 as usize).min(self.size[axis])
        });
        let [left, top] = [0, 1].map(|axis| self.corner[axis] as f32 + 0.5 - a.at[axis]);
        let nearness = [a, b, c].map(|vertex| 1.0 + vertex.at[2].clamp(0.0, 1.0) * NEAREST);
        let pitch = self.pitch();
        for first in columns.step_by(LANES) {
            let xs: [f32; LANES] = std::array::from_fn(|lane| left + first as u32 as f32 + lane as f32);
            for row in rows.clone() {
                let y = top + row as u32 as f32;
                let pixels = &mut self.pixels[row * pitch + first..][..LANES];
                for (pixel, x) in pixels.iter_mut().zip(xs) {
                    let u = of_b[0] * x + of_b[1] * y;
                    let v = of_c[0] * x + of_c[1] * y;
                    let is_inside = (u >= -OVERLAP) & (v >= -OVERLAP) & (u + v <= 1.0 + OVERLAP);
                    let near = nearness[0] + u * (nearness[1] - nearness[0]) + v * (nearness[2] - nearness[0]);
                    let level = a.level + u * (b.level - a.level) + v * (c.level - a.level);
                    let own = (rounded(near) << NEARNESS_SHIFT) | bits | rounded(level);
                    *pixel = (*pixel).max(own & u32::from(is_inside).wrapping_neg());
                }
            }
        }
    }

    /// Whether no cell lies before a place in a pixel of the picture.
    pub fn is_seen(&self, pixel: [usize; 2], nearness: f32) -> bool {
        let [x, y] = [0, 1].map(|axis| pixel[axis].wrapping_sub(self.corner[axis]));
        let is_inside = x < self.size[0] && y < self.size[1];
        !is_inside || (self.pixels[y * self.pitch() + x] >> NEARNESS_SHIFT) as f32 <= nearness.max(0.0) * NEAREST
    }

    /// Lays the cells on a picture whose rows are `pitch` apart, with an outline where two meet. The palette has the
    /// ramps one after the other from `first`, each of so many `levels`.
    pub fn lay_on(&self, picture: &mut [u8], pitch: usize, first: u8, levels: u8) {
        let width = self.size[0];
        vectorised!(for y in 0..self.size[1] {
            let row = |from: usize| &self.pixels[y * self.pitch() + from..][..width];
            let [own, right, below] = [row(0), row(1), row(self.pitch())];
            let line = &mut picture[(self.corner[1] + y) * pitch + self.corner[0]..][..width];
            for (((pixel, &own), &right), &below) in line.iter_mut().zip(own).zip(right).zip(below) {
                let differs = |other: u32| (other != 0) & ((own ^ other) & TAG_MASK != 0);
                let level = select_unpredictable(differs(right) | differs(below), 0, own % MOST_LEVELS as u32);
                let ramp = (own >> LEVEL_BITS) % MOST_RAMPS as u32;
                let index = u32::from(first) + ramp * u32::from(levels) + level;
                *pixel = select_unpredictable(own == 0, *pixel, index as u8);
            }
        });
    }
}
