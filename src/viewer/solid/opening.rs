//! The block that is cut out of the tissue, on the side that faced the eye when it was chosen.

use std::ops::Range;

use bevy::math::Vec3;
use morula_base::space::{Point, Space};

use crate::Cut;

/// By the number of axes across which they cut.
const SHAPES: [&str; 4] = ["whole", "half cut away", "wedge cut away", "corner cut away"];

#[derive(Default)]
pub struct Opening {
    /// For each axis, 1 if its upper end is cut away, -1 for its lower end, or 0.
    sides: [i32; 3],
    /// In layers past the middle.
    depth: i32,
}

impl Opening {
    pub fn wedge(towards_eye: Vec3) -> Opening {
        Opening::across([true, true, false], towards_eye)
    }

    fn across(axes: [bool; 3], towards_eye: Vec3) -> Opening {
        Opening { sides: [0, 1, 2].map(|axis| i32::from(axes[axis]) * towards_eye[axis].signum() as i32), depth: 0 }
    }

    fn shape(&self) -> usize {
        self.sides.iter().filter(|&&side| side != 0).count()
    }

    pub fn name(&self) -> &'static str {
        SHAPES[self.shape()]
    }

    pub fn next_shape(&mut self, towards_eye: Vec3) {
        *self = match self.shape() {
            0 => Opening::across([0, 1, 2].map(|axis| axis == towards_eye.abs().max_position()), towards_eye),
            1 => Opening::wedge(towards_eye),
            2 => Opening::across([true; 3], towards_eye),
            _ => Opening::default(),
        };
    }

    /// A whole tissue is first cut in half.
    pub fn deepen(&mut self, space: &Space, towards_eye: Vec3, by: i32) {
        if self.shape() == 0 {
            return self.next_shape(towards_eye);
        }
        let most = (0..3).map(|axis| self.sides[axis].abs() * space.size[axis] / 2).fold(0, i32::max);
        self.depth = (self.depth + by).clamp(-most, most);
    }

    fn layers(&self, space: &Space, axis: usize) -> Range<i32> {
        let middle = space.size[axis] / 2;
        match self.sides[axis] {
            0 => i32::MIN..i32::MAX,
            1 => middle - self.depth..i32::MAX,
            _ => i32::MIN..middle + self.depth,
        }
    }

    pub fn cut(&self, space: &Space) -> Option<Cut> {
        let layers = [0, 1, 2].map(|axis| self.layers(space, axis));
        let from = layers.each_ref().map(|layers| layers.start);
        (self.shape() > 0).then(|| Cut::between(from, layers.map(|layers| layers.end)))
    }

    pub fn holds(&self, space: &Space, site: Point) -> bool {
        self.shape() > 0 && (0..3).all(|axis| self.layers(space, axis).contains(&site[axis]))
    }
}
