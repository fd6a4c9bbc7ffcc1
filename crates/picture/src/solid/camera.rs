//! Where a place of a box lies in the picture. The view is from above the corner of the highest x, y and z, from far.

use morula_base::space::Point;

/// To the right, to the top and towards the eye: turned by the angle of a 3-4-5 triangle, and tilted by that of 8-15-17.
pub const AXES: [[f32; 3]; 3] =
    [[-0.6, 0.8, 0.0], [-6.4 / 17.0, -4.8 / 17.0, 15.0 / 17.0], [12.0 / 17.0, 9.0 / 17.0, 8.0 / 17.0]];
/// Round the box, in pixels, for the names of the axes.
const BORDER: f32 = 14.0;

pub fn dot(a: [f32; 3], b: [f32; 3]) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[derive(Clone, Copy)]
pub struct Camera {
    /// Of the picture, in pixels.
    pub size: [usize; 2],
    /// On the lattice, whether or not all its sites are in the box.
    pub pixels_to_a_site: f64,
    middle: [f32; 3],
    /// Pixels to a site of the box.
    scale: f32,
    /// The box's length along each of [`AXES`].
    lengths: [f32; 3],
}

impl Camera {
    /// The box, which has every `every`th site, takes `side` pixels along the picture's longer side.
    pub fn fitting(sites: Point, every: i32, side: usize) -> Camera {
        let lengths = AXES.map(|axis| dot(axis.map(f32::abs), sites.map(|sites| sites as f32)));
        let middle = sites.map(|sites| (sites - 1) as f32 / 2.0);
        let unit = Camera { size: [0; 2], pixels_to_a_site: 1.0 / f64::from(every), middle, scale: 1.0, lengths };
        let scale = (side as f32 - 2.0 * BORDER) / lengths[0].max(lengths[1]);
        unit.zoomed(f64::from(scale) / f64::from(every))
    }

    pub fn zoomed(self, pixels_to_a_site: f64) -> Camera {
        let scale = self.scale * (pixels_to_a_site / self.pixels_to_a_site) as f32;
        let size = [0, 1].map(|axis| (self.lengths[axis] * scale + 2.0 * BORDER).round() as usize);
        Camera { size, pixels_to_a_site, scale, ..self }
    }

    /// The pixel, and how near it is: from 0 at the box's furthest corner to 1 at its nearest.
    #[inline]
    pub fn project(&self, at: [f32; 3]) -> [f32; 3] {
        let at = [at[0] - self.middle[0], at[1] - self.middle[1], at[2] - self.middle[2]];
        [
            self.size[0] as f32 / 2.0 + dot(AXES[0], at) * self.scale,
            self.size[1] as f32 / 2.0 - dot(AXES[1], at) * self.scale,
            0.5 + dot(AXES[2], at) / self.lengths[2],
        ]
    }
}
