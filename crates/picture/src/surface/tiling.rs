//! How sites meet at their corners and faces, on each of the three lattices.
//!
//! All are told as cubes. Eight sites meet at a corner, numbered by the bits of (z, y, x), and an edge leaves it
//! between each four on one side. A flat lattice names its sites twice; the hexagonal one lets one stand for two.

use std::array;

use morula_base::space::Point;
use morula_base::vector;

use super::block::{AWAY, Block, is_open};

/// The sites around each edge that leaves a corner: towards lower x, higher x, lower y, and so on.
pub const AROUND_EDGES: [[usize; 4]; 6] =
    [[0, 2, 4, 6], [1, 3, 5, 7], [0, 1, 4, 5], [2, 3, 6, 7], [0, 1, 2, 3], [4, 5, 6, 7]];

/// A site of the hexagonal lattice has two corners of its own, and any other has one.
#[derive(Clone, Copy)]
pub struct Corner {
    pub site: usize,
    pub sort: usize,
}

/// The way from a site to a corner.
#[derive(Clone, Copy)]
pub struct WayToCorner {
    offset: isize,
    sort: usize,
}

impl WayToCorner {
    pub fn seen_from(self, site: usize) -> Corner {
        Corner { site: site.wrapping_add_signed(self.offset), sort: self.sort }
    }
}

/// What the corners of one sort have in common. All is counted from their own site.
pub struct Sort {
    pub place: [f64; 3],
    pub sites: [isize; 8],
    /// In the order of [`AROUND_EDGES`].
    pub edges: Vec<Edge>,
}

pub struct Edge {
    pub end: WayToCorner,
    pub vector: [f32; 3],
}

/// A side of a cube, or a piece of a flat site.
pub struct Face {
    /// The offset to the site on its other side, if there is one.
    beyond: Option<isize>,
    /// Anticlockwise from outside. Seen from either side, a face begins at the same corner.
    pub corners: [WayToCorner; 4],
}

impl Face {
    fn owner_beyond(&self, block: &Block, site: usize) -> u32 {
        self.beyond.map_or(AWAY, |offset| block.owners[site.wrapping_add_signed(offset)])
    }

    pub fn is_boundary(&self, block: &Block, site: usize) -> bool {
        self.owner_beyond(block, site) != block.owners[site]
    }

    /// Whether no cell covers it.
    pub fn is_exposed(&self, block: &Block, site: usize) -> bool {
        is_open(self.owner_beyond(block, site))
    }
}

pub struct Tiling {
    pub sorts: Vec<Sort>,
    pub faces: Vec<Face>,
    /// How far a corner may move along an axis: not so far that it passes another, or a lone site vanishes.
    pub leeway: f32,
}

impl Tiling {
    pub fn of(block: &Block) -> Tiling {
        if block.space.hexagonal { Tiling::hexagonal(block) } else { Tiling::square(block) }
    }

    /// For each site, whether any of its faces is exposed. A pass for each face runs in vectors.
    pub fn exposed_sites(&self, block: &Block) -> Vec<bool> {
        let mut are_exposed = vec![block.space.axes == 2; block.owners.len()];
        for offset in self.faces.iter().filter_map(|face| face.beyond) {
            let sites = &mut are_exposed[(-offset).max(0) as usize..];
            for (is_exposed, &beyond) in sites.iter_mut().zip(&block.owners[offset.max(0) as usize..]) {
                *is_exposed |= is_open(beyond);
            }
        }
        are_exposed
    }

    /// A site's own corner is its highest.
    fn square(block: &Block) -> Tiling {
        let axes = block.space.axes;
        let way = |step: Point| WayToCorner { offset: block.offset(step), sort: 0 };
        let steps = || (0..axes).flat_map(|axis| [-1, 1].map(|sign| (axis, sign)));
        let along = |axis: usize, sign: i32| -> Point { array::from_fn(|other| if other == axis { sign } else { 0 }) };
        let edge = |step: Point| Edge { end: way(step), vector: step.map(|sites| sites as f32) };
        let bit = |number: usize, axis: usize| i32::from(axis < axes && number >> axis & 1 == 1);
        let sort = Sort {
            place: array::from_fn(|axis| if axis < axes { 0.5 } else { 0.0 }),
            sites: array::from_fn(|number| block.offset(array::from_fn(|axis| bit(number, axis)))),
            edges: steps().map(|(axis, sign)| edge(along(axis, sign))).collect(),
        };
        let corners = |axis: usize, sign: i32| {
            let round =
                if sign > 0 { [[-1, -1], [0, -1], [0, 0], [-1, 0]] } else { [[-1, -1], [-1, 0], [0, 0], [0, -1]] };
            round.map(|[u, v]| {
                let mut step = [sign.min(0), u, v];
                step.rotate_right(axis);
                way(step)
            })
        };
        let side = |(axis, sign)| Face { beyond: Some(block.offset(along(axis, sign))), corners: corners(axis, sign) };
        let faces =
            if axes == 2 { vec![Face { beyond: None, corners: corners(2, 1) }] } else { steps().map(side).collect() };
        Tiling { sorts: vec![sort], faces, leeway: 0.35 }
    }

    /// A site's own corners are the two that it shares with the next site of its row.
    fn hexagonal(block: &Block) -> Tiling {
        /// The step to the third site at a corner of each sort.
        const THIRD: [Point; 2] = [[1, 1, 0], [0, -1, 0]];
        /// The steps to the sites that own the ends of its three edges. They are of the other sort.
        const ENDS: [[Point; 3]; 2] = [[[0, 1, 0], [1, 1, 0], [0; 3]], [[-1, -1, 0], [0, -1, 0], [0; 3]]];

        let space = &block.space;
        let way = |step: Point, sort: usize| WayToCorner { offset: block.offset(step), sort };
        let place = |sort: usize| [0.5, space.displacement(THIRD[sort])[1] / 3.0, 0.0];
        let sort = |sort: usize| {
            let edge = |step: Point| {
                let end = vector::plus(space.displacement(step), place(1 - sort));
                Edge { end: way(step, 1 - sort), vector: vector::minus(end, place(sort)).map(|part| part as f32) }
            };
            let sites = [[0; 3], [1, 0, 0], THIRD[sort], THIRD[sort]];
            Sort {
                place: place(sort),
                sites: array::from_fn(|number| block.offset(sites[number % 4])),
                edges: ENDS[sort].map(edge).into(),
            }
        };
        let hexagon = [
            way([0; 3], 1),
            way([0; 3], 0),
            way([0, 1, 0], 1),
            way([-1, 0, 0], 0),
            way([-1, 0, 0], 1),
            way([-1, -1, 0], 0),
        ];
        let half = |first: usize| Face { beyond: None, corners: array::from_fn(|next| hexagon[(first + next) % 6]) };
        Tiling { sorts: vec![sort(0), sort(1)], faces: vec![half(0), half(3)], leeway: 0.25 }
    }
}
