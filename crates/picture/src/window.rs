//! The part of the lattice that a picture shows, and planes through it.

use std::array;

use morula_base::space::{Point, Space};

use crate::honeycomb::Honeycomb;

/// A box of sites. It begins inside the lattice, and may reach across periodic edges.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Window {
    pub from: Point,
    pub size: Point,
}

impl Window {
    pub fn whole(space: &Space) -> Window {
        Window { from: [0; 3], size: space.size }
    }

    /// With a site in its middle, as far as closed edges allow. It is no larger than the lattice.
    pub fn around(space: &Space, middle: Point, size: Point) -> Window {
        let size: Point = array::from_fn(|axis| size[axis].min(space.size[axis]));
        let from = array::from_fn(|axis| {
            let from = middle[axis] - size[axis] / 2;
            let side = space.size[axis];
            if space.periodic[axis] { from.rem_euclid(side) } else { from.clamp(0, side - size[axis]) }
        });
        Window { from, size }
    }
}

/// Every `every`th site of a window along each axis, counted from 0.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sample {
    pub window: Window,
    pub every: i32,
}

impl Sample {
    pub fn size(&self) -> Point {
        self.window.size.map(|sites| (sites + self.every - 1) / self.every)
    }

    /// The lattice's layer that it has at a coordinate. Beyond a closed edge the last one goes on.
    pub fn layer(&self, space: &Space, axis: usize, at: i32) -> i32 {
        let at = self.window.from[axis] + at * self.every;
        if space.periodic[axis] { at.rem_euclid(space.size[axis]) } else { at.clamp(0, space.size[axis] - 1) }
    }
}

/// A plane of the lattice, with every `every`th site of it.
#[derive(Clone, Copy)]
pub struct Section {
    /// The axes that run rightwards and downwards.
    pub axes: [usize; 2],
    /// Where it lies along the third.
    pub depth: i32,
    pub every: usize,
    /// Its first site along each of the two axes, and how many it shows. They may go on across a periodic edge.
    pub from: [usize; 2],
    pub size: [usize; 2],
}

impl Section {
    pub const PLANES: [[usize; 2]; 3] = [[0, 1], [0, 2], [1, 2]];

    pub fn normal(axes: [usize; 2]) -> usize {
        3 - axes[0] - axes[1]
    }

    /// Through a site, thinned to at most `largest` sites a side.
    pub fn of(window: Window, axes: [usize; 2], through: Point, largest: usize) -> Section {
        let every = window.size.iter().map(|&sites| (sites as usize).div_ceil(largest)).max().unwrap_or(1);
        Section {
            axes,
            depth: through[Self::normal(axes)],
            every,
            from: axes.map(|axis| window.from[axis] as usize),
            size: axes.map(|axis| (window.size[axis] as usize).div_ceil(every)),
        }
    }

    /// It is not wrapped.
    pub fn point(&self, column: usize, row: usize) -> Point {
        let mut at = [self.depth; 3];
        at[self.axes[0]] = (self.from[0] + column * self.every) as i32;
        at[self.axes[1]] = (self.from[1] + row * self.every) as i32;
        at
    }

    /// The site of the lattice that it shows there.
    pub fn wrapped_point(&self, space: &Space, column: usize, row: usize) -> Point {
        let at = self.point(column, row);
        array::from_fn(|axis| at[axis] % space.size[axis])
    }

    /// How many of its columns come before the lattice's edge.
    pub fn columns_before_edge(&self, space: &Space) -> usize {
        (space.size[self.axes[0]] as usize - self.from[0]).div_ceil(self.every).min(self.size[0])
    }

    /// How its sites are laid out, unless they are squares.
    pub fn honeycomb(&self, space: &Space) -> Option<Honeycomb> {
        let shift = |row: usize| space.position([0, self.point(0, row)[1], 0])[0] / self.every as f64;
        space.hexagonal.then(|| Honeycomb {
            size: self.size,
            shifts: [0, 1].map(shift),
            row_spacing: space.fine_spacing()[1],
        })
    }
}
