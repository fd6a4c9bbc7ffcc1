//! The steps from one site to every other, shortest first.

use morula_base::space::{Point, Space, points};

/// The list grows as it is needed.
pub struct Steps {
    space: Space,
    /// Every step up to `radius` long that leads to a site of its own.
    listed: Vec<Point>,
    radius: i64,
}

fn squared(step: Point) -> i64 {
    step.iter().map(|&d| i64::from(d) * i64::from(d)).sum()
}

pub fn length(step: Point) -> f64 {
    (squared(step) as f64).sqrt()
}

impl Steps {
    pub fn new(space: Space) -> Steps {
        Steps { space, listed: Vec::new(), radius: 0 }
    }

    /// The site to step from in a search around a point.
    pub fn origin(&self, centre: [f64; 3]) -> Point {
        [0, 1, 2].map(|axis| (centre[axis].round() as i32).clamp(0, self.space.size[axis] - 1))
    }

    /// The `index`th shortest step; `None` once the lattice is used up.
    pub fn get(&mut self, index: usize) -> Option<Point> {
        while index >= self.listed.len() {
            if self.radius * self.radius > squared(self.space.size) {
                return None;
            }
            self.grow();
        }
        Some(self.listed[index])
    }

    /// How many of the steps listed so far are shorter than this.
    pub fn shorter_than(&self, limit: f64) -> usize {
        self.listed.partition_point(|&step| length(step) < limit)
    }

    fn grow(&mut self) {
        self.radius += self.radius / 2 + 4;
        let reach = |axis: usize, back: i32| {
            let size = self.space.size[axis];
            (if self.space.periodic[axis] { (size - 1 + back) / 2 } else { size - 1 }).min(self.radius as i32)
        };
        let from = [0, 1, 2].map(|axis| -reach(axis, 1));
        let size = [0, 1, 2].map(|axis| reach(axis, 1) + reach(axis, 0) + 1);
        self.listed = points(from, size).filter(|&step| squared(step) <= self.radius * self.radius).collect();
        self.listed.sort_by_key(|&step| squared(step));
    }
}
