//! Links, tracks and other lines: their images across periodic edges, and their smooth drawing.

use std::array;

use morula_base::space::Space;
use morula_base::vector::{minus, plus};

use crate::canvas::{Canvas, OPAQUE};
use crate::window::Section;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pen {
    /// In pixels.
    pub width: f64,
    pub opacity: f64,
    /// A line of fewer pixels is left out.
    pub shortest: f64,
}

impl Pen {
    /// Very short links would only hide their cells.
    pub const LINK: Pen = Pen { width: 1.2, opacity: 1.0, shortest: 5.0 };
    /// For the grid by which the eye tells that a view moves.
    pub const LANDMARK: Pen = Pen { width: 2.5, opacity: 0.3, shortest: 0.0 };

    /// A track fades with its `age`, from 0 to 1.
    pub fn track(age: f64) -> Pen {
        Pen { width: 2.2 - 0.8 * age, opacity: 1.0 - 0.7 * age, shortest: 0.0 }
    }
}

/// A line in the space of centroids. It may lie any number of laps from the lattice.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Line {
    pub ends: [[f64; 3]; 2],
    /// A section shows it if it comes this near.
    pub reach: f64,
    pub pen: Pen,
}

/// A line on a panel. Its ends are counted from the middle of the first site, in the width of a site.
pub struct Stroke {
    pub ends: [[f64; 2]; 2],
    pub pen: Pen,
}

impl Line {
    /// Its periodic images that may pass through a box, counted from the box's corner.
    pub fn images(self, space: &Space, corner: [f64; 3], size: [f64; 3]) -> impl Iterator<Item = Line> + use<> {
        let extent = space.extent();
        let ends = self.ends.map(|end| minus(end, corner));
        let [xs, ys, zs] = array::from_fn(|axis| {
            let least_shift = -ends[0][axis].max(ends[1][axis]);
            let most_shift = size[axis] - ends[0][axis].min(ends[1][axis]);
            let first = (least_shift / extent[axis]).ceil() as i64;
            let last = (most_shift / extent[axis]).floor() as i64;
            // No line that is worth drawing spans more laps.
            if space.periodic[axis] { first..=last.min(first.saturating_add(3)) } else { first.max(0)..=last.min(0) }
        });
        let planes = zs.flat_map(move |z| ys.clone().map(move |y| [y, z]));
        planes.flat_map(move |[y, z]| xs.clone().map(move |x| [x, y, z])).map(move |laps| {
            let shift = array::from_fn(|axis| laps[axis] as f64 * extent[axis]);
            Line { ends: ends.map(|end| plus(end, shift)), ..self }
        })
    }

    pub fn strokes(self, space: &Space, section: Section) -> impl Iterator<Item = Stroke> + use<> {
        let every = section.every as f64;
        let mut margin = [2.0 * every; 3];
        margin[Section::normal(section.axes)] = self.reach;
        let first = space.position(section.point(0, 0));
        let last = space.position(section.point(section.size[0], section.size[1]));
        let size = plus(minus(last, first), margin.map(|margin| 2.0 * margin));
        self.images(space, minus(first, margin), size).map(move |image| Stroke {
            ends: image.ends.map(|end| section.axes.map(|axis| (end[axis] - margin[axis]) / every)),
            pen: image.pen,
        })
    }
}

/// Lines are gathered before they are laid on a picture, so that those which meet do not add up.
pub(crate) struct Tracing {
    size: [usize; 2],
    coverage: Vec<u8>,
    covered: Vec<[usize; 2]>,
}

impl Tracing {
    pub fn new(size: [usize; 2]) -> Tracing {
        Tracing { size, coverage: Vec::new(), covered: Vec::new() }
    }

    /// Between two places in pixels. `is_seen` is asked of each pixel, with its share of the way along.
    pub fn line(&mut self, [from, to]: [[f64; 2]; 2], pen: Pen, is_seen: impl Fn([usize; 2], f64) -> bool) {
        let span = [to[0] - from[0], to[1] - from[1]];
        let squared_length = span[0] * span[0] + span[1] * span[1];
        if squared_length < pen.shortest * pen.shortest {
            return;
        }
        if self.coverage.is_empty() {
            self.coverage = vec![0; self.size[0] * self.size[1]];
        }
        let radius = pen.width / 2.0 + 0.5;
        let long = usize::from(span[1].abs() > span[0].abs());
        let short = 1 - long;
        let slope = if span[long] == 0.0 { 0.0 } else { span[short] / span[long] };
        let thickness = radius * (1.0 + slope * slope).sqrt();
        let size = self.size;
        let pixels =
            |axis: usize, low: f64, high: f64| (low + 0.5) as u32..((high + 0.5) as u32).min(size[axis] as u32);
        let to_share = 1.0 / squared_length.max(1e-9);
        for along in pixels(long, from[long].min(to[long]) - radius, from[long].max(to[long]) + radius) {
            let ahead = f64::from(along) + 0.5 - from[long];
            let middle = from[short] + ahead * slope;
            for across in pixels(short, middle - thickness, middle + thickness) {
                let aside = f64::from(across) + 0.5 - from[short];
                let share = ((ahead * span[long] + aside * span[short]) * to_share).clamp(0.0, 1.0);
                let apart = [ahead - share * span[long], aside - share * span[short]];
                let coverage = (radius - (apart[0] * apart[0] + apart[1] * apart[1]).sqrt()).min(1.0) * pen.opacity;
                let pixel = if long == 0 { [along, across] } else { [across, along] }.map(|at| at as usize);
                if is_seen(pixel, share) {
                    self.cover(pixel, (coverage * f64::from(OPAQUE) + 0.5) as u8);
                }
            }
        }
    }

    fn cover(&mut self, [x, y]: [usize; 2], coverage: u8) {
        let known = &mut self.coverage[y * self.size[0] + x];
        if *known == 0 && coverage > 0 {
            self.covered.push([x, y]);
        }
        *known = coverage.max(*known);
    }

    pub fn lay_on(&self, canvas: &mut Canvas, [left, top]: [usize; 2]) {
        for &[x, y] in &self.covered {
            canvas.ink([left + x, top + y], self.coverage[y * self.size[0] + x]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_over_a_periodic_edge_shows_on_both_sides_after_any_number_of_laps() {
        let closed = Space::square(2, [10, 10, 1]);
        let periodic = Space { periodic: [true, false, false], ..closed };
        let starts = |space: &Space, x: f64| {
            let line = Line { ends: [[x, 5.0, 0.0], [x + 2.0, 5.0, 0.0]], reach: 1.0, pen: Pen::LINK };
            Vec::from_iter(line.images(space, [0.0; 3], space.extent()).map(|image| image.ends[0][0]))
        };
        for laps in [-70.0, 0.0, 1e6] {
            assert_eq!(starts(&periodic, laps + 9.0), [-1.0, 9.0]);
            assert_eq!(starts(&periodic, laps + 4.0), [4.0]);
        }
        assert_eq!([starts(&closed, 9.0), starts(&closed, 14.0)], [vec![9.0], vec![]]);
    }
}
