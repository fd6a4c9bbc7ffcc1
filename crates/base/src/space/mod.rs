//! The lattice's size, edges and neighbourhoods.
//!
//! A *step* leads from a site to another, and is the same from every site. On the square lattice it is the difference
//! of their coordinates. On the hexagonal one its y runs along the slanted line of sites down and to the left, so take
//! it with [`Space::beside`], and measure it with [`Space::displacement`].

mod geometry;

/// Whole-number coordinates; z is 0 in two dimensions.
pub type Point = [i32; 3];

pub const AXIS_NAMES: [&str; 3] = ["x", "y", "z"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Space {
    pub axes: usize,
    /// 1 along z in two dimensions.
    pub size: Point,
    pub periodic: [bool; 3],
    /// Whether even rows lie half a site to the right, and rows so close that a site has six neighbours 1 away.
    pub hexagonal: bool,
    pub copy_order: usize,
    pub contact_order: usize,
    pub perimeter_order: usize,
}

impl Space {
    /// A closed square lattice, whose neighbourhoods are all of the first order.
    pub const fn square(axes: usize, size: Point) -> Space {
        Space {
            axes,
            size,
            periodic: [false; 3],
            hexagonal: false,
            copy_order: 1,
            contact_order: 1,
            perimeter_order: 1,
        }
    }

    pub fn sites(&self) -> usize {
        self.size.iter().map(|&n| n as usize).product()
    }

    /// The order that holds the sites that touch one: 8, 26, or 6 on the hexagonal lattice.
    pub fn moore_order(&self) -> usize {
        if self.hexagonal { 1 } else { self.axes }
    }

    /// The squared distance to the furthest neighbours of each order.
    fn shells(&self) -> &'static [i64] {
        match self.axes {
            2 if self.hexagonal => &[1, 3, 4, 7],
            2 => &[1, 2, 4, 5, 8, 9],
            _ => &[1, 2, 3, 4, 5, 6],
        }
    }

    pub fn highest_order(&self) -> usize {
        self.shells().len()
    }

    /// The steps to the neighbours of orders 1 to `order`, with x changing fastest.
    pub fn neighbourhood(&self, order: usize) -> Vec<Point> {
        let squared_radius = self.shells()[order - 1];
        let depth = if self.axes == 2 { 0 } else { 3 };
        points([-3, -3, -depth], [7, 7, 2 * depth + 1])
            .filter(|&step| (1..=squared_radius).contains(&self.squared_length(step)))
            .collect()
    }

    pub fn reach(&self, order: usize) -> i32 {
        self.neighbourhood(order).iter().map(|step| step[0]).max().unwrap_or(0)
    }

    pub fn widest_reach(&self) -> i32 {
        self.reach(self.copy_order.max(self.contact_order).max(self.perimeter_order))
    }

    /// The same place inside the lattice, or `None` beyond a closed edge.
    pub fn wrap(&self, mut at: Point) -> Option<Point> {
        for ((c, size), periodic) in at.iter_mut().zip(self.size).zip(self.periodic) {
            if !(0..size).contains(c) {
                *c = periodic.then(|| c.rem_euclid(size))?;
            }
        }
        Some(at)
    }

    /// The place of a site in an array indexed `[z, y, x]`.
    pub fn raster(&self, at: Point) -> usize {
        (at[2] as usize * self.size[1] as usize + at[1] as usize) * self.size[0] as usize + at[0] as usize
    }

    /// The shape of such an array.
    pub fn shape(&self) -> Vec<usize> {
        self.size[..self.axes].iter().rev().map(|&n| n as usize).collect()
    }

    pub fn describe(&self) -> String {
        self.size[..self.axes].iter().map(i32::to_string).collect::<Vec<_>>().join(" x ")
    }
}

/// The points of a box, with x changing fastest.
pub fn points(from: Point, size: Point) -> impl Iterator<Item = Point> {
    let along = move |axis: usize| from[axis]..from[axis] + size[axis];
    along(2).flat_map(move |z| along(1).flat_map(move |y| along(0).map(move |x| [x, y, z])))
}

pub fn plus(a: Point, b: Point) -> Point {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbourhoods_are_shells_by_distance() {
        for (axes, counts) in [(2, [4, 8, 12, 20, 24, 28]), (3, [6, 18, 26, 32, 56, 80])] {
            let space = Space::square(axes, [9; 3]);
            assert_eq!([1, 2, 3, 4, 5, 6].map(|order| space.neighbourhood(order).len()), counts);
        }
    }
}
