//! The box that the cells stand in: its far walls, a grid on them, and the names of the axes.

use morula_base::space::{AXIS_NAMES, Space};

use super::Camera;
use crate::canvas::Canvas;
use crate::caption::round_below;
use crate::colour::BACKGROUND;
use crate::lines::{Pen, Tracing};
use crate::window::Sample;

const EDGE: Pen = Pen { width: 1.0, opacity: 0.27, shortest: 0.0 };
const GRID: Pen = Pen { width: 1.0, opacity: 0.12, shortest: 0.0 };

pub struct Room {
    /// Its lowest corner and its highest, in the sample's coordinates.
    low: [f32; 3],
    high: [f32; 3],
    /// Where the floor's lines cross x and y. They keep their place on the lattice, and so show that a view moves.
    grid: [Vec<f32>; 2],
}

impl Room {
    pub fn of(space: &Space, sample: Sample) -> Room {
        let size = sample.window.size;
        let spacing = round_below(f64::from(size[0].max(size[1])) / 3.0).max(1.0) as i32;
        let grid = [0, 1].map(|axis| {
            let is_marked = |at: &i32| (sample.window.from[axis] + at) % space.size[axis] % spacing == 0;
            (1..size[axis]).filter(is_marked).map(|at| at as f32 / sample.every as f32 - 0.5).collect()
        });
        Room { low: [-0.5; 3], high: sample.size().map(|sites| sites as f32 - 0.5), grid }
    }

    /// The corner that is high along the axes whose bits are set.
    fn corner(&self, bits: usize) -> [f32; 3] {
        [0, 1, 2].map(|axis| if bits >> axis & 1 == 1 { self.high[axis] } else { self.low[axis] })
    }

    pub fn draw(&self, canvas: &mut Canvas, [left, top]: [usize; 2], camera: &Camera) {
        let pixel = |at: [f32; 3]| {
            let [x, y, _] = camera.project(at);
            [f64::from(x), f64::from(y)]
        };
        // The corners that the box's outline passes, in turn.
        let outline = [0b001, 0b011, 0b010, 0b110, 0b100, 0b101].map(|bits| pixel(self.corner(bits)));
        let sides = [0, 1, 2, 3, 4, 5].map(|side| [outline[side], outline[(side + 1) % 6]]);
        let wall = canvas.palette.index(BACKGROUND);
        for y in 0..camera.size[1] {
            let middle = y as f64 + 0.5;
            let crossing = sides.iter().filter(|[from, to]| (from[1] < middle) != (to[1] < middle));
            let mut xs =
                crossing.map(|[from, to]| from[0] + (middle - from[1]) / (to[1] - from[1]) * (to[0] - from[0]));
            if let Some((one, other)) = xs.next().zip(xs.next()) {
                let [first, end] = [one.min(other), one.max(other)].map(|x| (x + 0.5) as usize);
                canvas.pixels[(top + y) * canvas.width + left..][first..end].fill(wall);
            }
        }

        let mut tracing = Tracing::new(camera.size);
        let far_edges = [0b001, 0b010, 0b100].map(|bits| [self.low, self.corner(bits)].map(pixel));
        for edge in far_edges {
            tracing.line(edge, EDGE, |_, _| true);
        }
        for (axis, marks) in self.grid.iter().enumerate() {
            for &mark in marks {
                let mut ends = [self.low, self.corner(0b011)];
                ends.iter_mut().for_each(|end| end[axis] = mark);
                tracing.line(ends.map(pixel), GRID, |_, _| true);
            }
        }
        tracing.lay_on(canvas, [left, top]);

        // Each name stands at the end of its axis, a little outside the box.
        for (axis, [right, down]) in [[-13.0, -7.0], [4.0, -9.0], [-4.0, -16.0]].into_iter().enumerate() {
            let [x, y] = pixel(self.corner(1 << axis));
            canvas.text([(left as f64 + x + right) as usize, (top as f64 + y + down) as usize], AXIS_NAMES[axis]);
        }
    }
}
