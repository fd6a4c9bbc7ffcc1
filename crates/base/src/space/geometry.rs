//! Where sites lie. On the hexagonal lattice, site (x, y) is at (x + 1/2 if y is even, y * sqrt(3) / 2).

use super::{Point, Space, plus};
use crate::vector;

/// The distance between two rows of the hexagonal lattice: sqrt(3) / 2.
const ROW_SPACING: f64 = 0.866_025_403_784_438_6;

impl Space {
    /// A site's position in whole multiples of [`Space::fine_spacing`], in which sums over sites are exact.
    #[inline(always)]
    pub fn fine_point(&self, at: Point) -> Point {
        if self.hexagonal { [2 * at[0] + (!at[1] & 1), at[1], 0] } else { at }
    }

    /// How many fine units the coordinate of each axis counts for.
    #[inline(always)]
    pub fn fineness(&self) -> Point {
        [1 + i32::from(self.hexagonal), 1, 1]
    }

    /// The lattice's size in fine units, which is its period along a periodic axis.
    #[inline]
    pub fn fine_size(&self) -> Point {
        [self.size[0] * self.fineness()[0], self.size[1], self.size[2]]
    }

    #[inline]
    pub fn fine_spacing(&self) -> [f64; 3] {
        if self.hexagonal { [0.5, ROW_SPACING, 1.0] } else { [1.0; 3] }
    }

    #[inline]
    fn measured(&self, fine: Point) -> [f64; 3] {
        let spacing = self.fine_spacing();
        [0, 1, 2].map(|axis| f64::from(fine[axis]) * spacing[axis])
    }

    /// Where a site lies. Centroids, lengths and directions go by this.
    #[inline]
    pub fn position(&self, at: Point) -> [f64; 3] {
        self.measured(self.fine_point(at))
    }

    /// The lattice's length along each axis.
    #[inline]
    pub fn extent(&self) -> [f64; 3] {
        self.measured(self.fine_size())
    }

    /// The room that a site takes, where neighbours are 1 apart.
    pub fn site_volume(&self) -> f64 {
        self.fine_spacing()[1]
    }

    /// The centroid of a box of sites.
    pub fn middle_of(&self, from: Point, size: Point) -> [f64; 3] {
        let [x, y, z] = [0, 1, 2].map(|axis| f64::from(from[axis]) + f64::from(size[axis] - 1) / 2.0);
        if !self.hexagonal {
            return [x, y, z];
        }
        let even_rows = (size[1] + (!from[1] & 1)) / 2;
        [x + 0.5 * f64::from(even_rows) / f64::from(size[1]), y * ROW_SPACING, z]
    }

    /// A site of the nearest row, and the nearest in that row. It may lie outside the lattice.
    pub fn site_near(&self, position: [f64; 3]) -> Point {
        let y = (position[1] / self.fine_spacing()[1]).round() as i32;
        [(position[0] - self.position([0, y, 0])[0]).round() as i32, y, position[2].round() as i32]
    }

    /// The site of the lattice that stands for an unwrapped centroid.
    pub fn site_under(&self, position: [f64; 3]) -> Point {
        let inside = |axis: usize, at: f64| (at as i64).rem_euclid(self.size[axis].into()) as i32;
        if !self.hexagonal {
            return [0, 1, 2].map(|axis| inside(axis, position[axis].floor()));
        }
        // Dividing by the rows' spacing is not exact, so the nearest is the safer choice here.
        let y = inside(1, (position[1] / ROW_SPACING).round());
        let x = (position[0] - self.position([0, y, 0])[0]).round();
        [inside(0, if self.periodic[0] { x } else { x.clamp(0.0, f64::from(self.size[0] - 1)) }), y, 0]
    }

    /// The vector from one position to the nearest periodic image of another.
    #[inline]
    pub fn separation(&self, from: [f64; 3], to: [f64; 3]) -> [f64; 3] {
        let extent = self.extent();
        let mut separation = vector::minus(to, from);
        for axis in (0..3).filter(|&axis| self.periodic[axis]) {
            separation[axis] -= extent[axis] * (separation[axis] / extent[axis]).round();
        }
        separation
    }

    /// The site that a step leads to, not wrapped.
    #[inline(always)]
    pub fn beside(&self, at: Point, step: Point) -> Point {
        let [x, y, z] = plus(at, step);
        [if self.hexagonal { x + (at[1] >> 1) - (y >> 1) } else { x }, y, z]
    }

    /// The vector that a step stands for.
    pub fn displacement(&self, [x, y, z]: Point) -> [f64; 3] {
        self.measured(if self.hexagonal { [2 * x - y, y, z] } else { [x, y, z] })
    }

    pub fn squared_length(&self, step: Point) -> i64 {
        let [x, y, z] = step.map(i64::from);
        x * x + y * y + z * z - if self.hexagonal { x * y } else { 0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::space::points;

    const HEXAGONAL: Space = Space { hexagonal: true, ..Space::square(2, [20, 20, 1]) };

    #[test]
    fn hexagonal_neighbours_are_the_nearest_sites_from_any_row() {
        assert_eq!(ROW_SPACING, 3_f64.sqrt() / 2.0);
        for (order, count) in (1..).zip([6, 12, 18, 30]) {
            let steps = HEXAGONAL.neighbourhood(order);
            assert_eq!(steps.len(), count);
            for at in [[4, 4, 0], [4, 5, 0], [0, -1, 0]] {
                let towards = |there| vector::minus(HEXAGONAL.position(there), HEXAGONAL.position(at));
                let squared = |there| vector::dot(towards(there), towards(there));
                let mut nearest: Vec<Point> = points(plus(at, [-5, -5, 0]), [11, 11, 1]).collect();
                nearest.sort_by(|&a, &b| squared(a).total_cmp(&squared(b)));
                for &step in &steps {
                    let there = HEXAGONAL.beside(at, step);
                    assert!(nearest[1..=count].contains(&there));
                    assert!((there[0] - at[0]).abs().max(step[1].abs()) <= HEXAGONAL.reach(order));
                    assert!((squared(there) - HEXAGONAL.squared_length(step) as f64).abs() < 1e-12);
                    let error = vector::minus(towards(there), HEXAGONAL.displacement(step));
                    assert!(vector::dot(error, error) < 1e-24);
                }
            }
        }
    }

    #[test]
    fn the_middle_of_a_hexagonal_box_is_the_mean_of_its_sites() {
        for (from, size) in [([2, 2, 0], [3, 3, 1]), ([2, -3, 0], [2, 3, 1]), ([0, 1, 0], [1, 4, 1])] {
            for axis in 0..2 {
                let sum: f64 = points(from, size).map(|at| HEXAGONAL.position(at)[axis]).sum();
                assert!((sum / f64::from(size[0] * size[1]) - HEXAGONAL.middle_of(from, size)[axis]).abs() < 1e-12);
            }
            assert_eq!(HEXAGONAL.site_near(HEXAGONAL.position(from)), from);
        }
    }
}
