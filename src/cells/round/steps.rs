//! The steps from one site to every other, shortest first.

use morula_base::space::{Point, Space, points};

/// The list grows as it is needed.
pub struct Steps {
    pub space: Space,
    /// Every step up to `radius` long that leads to a site of its own.
    listed: Vec<Point>,
    radius: i64,
}

pub fn length(step: Point, space: &Space) -> f64 {
    (space.squared_length(step) as f64).sqrt()
}

impl Steps {
    pub fn new(space: Space) -> Steps {
        Steps { space, listed: Vec::new(), radius: 0 }
    }

    /// The site to step from in a search around a point.
    pub fn origin(&self, centre: [f64; 3]) -> Point {
        let near = self.space.site_near(centre);
        [0, 1, 2].map(|axis| near[axis].clamp(0, self.space.size[axis] - 1))
    }

    /// The `index`th shortest step; `None` once the lattice is used up.
    pub fn get(&mut self, index: usize) -> Option<Point> {
        while index >= self.listed.len() {
            if self.radius * self.radius > self.space.size.iter().map(|&n| i64::from(n).pow(2)).sum() {
                return None;
            }
            self.grow();
        }
        Some(self.listed[index])
    }

    /// How many of the steps listed so far are shorter than this.
    pub fn shorter_than(&self, limit: f64) -> usize {
        self.listed.partition_point(|&step| length(step, &self.space) < limit)
    }

    fn grow(&mut self) {
        self.radius += self.radius / 2 + 4;
        let space = self.space;
        // Hexagonal rows are closer than 1, and every second one is shifted.
        let slack = i32::from(space.hexagonal);
        let furthest = (self.radius + i64::from(slack) * (self.radius / 6 + 1)) as i32;
        let reach = |axis: usize, back: i32| {
            let size = space.size[axis];
            let shifted = if axis == 0 { slack * back } else { 0 };
            (if space.periodic[axis] { (size - 1 + back) / 2 } else { size - 1 + shifted }).min(furthest)
        };
        let from = [0, 1, 2].map(|axis| -reach(axis, 1));
        let size = [0, 1, 2].map(|axis| reach(axis, 1) + reach(axis, 0) + 1);
        // The steps from an odd row to the sites of that box.
        let steps = points(from, size).map(|[x, y, z]| [x + slack * ((y + 1) >> 1), y, z]);
        self.listed = steps.filter(|&step| space.squared_length(step) <= self.radius * self.radius).collect();
        self.listed.sort_by_key(|&step| space.squared_length(step));
    }
}
