//! The hexagonal lattice's faces. A site has the four of the square lattice, and a *slanted* one to each row beside it:
//! one place to the right from an even row, and to the left from an odd one. Arrays of faces keep the slanted ones
//! to the next row in the place of z.

use std::ops::Range;

use super::shape::Shape;

pub const SLANTED: usize = 2;
/// A face's conductance for each unit of diffusion. Six such spread a point as four of 1 do on the square lattice.
pub const CONDUCTANCE: f64 = 2.0 / 3.0;

/// Sites of a row that have their slanted neighbours side by side in one other row.
pub struct Slant {
    pub along: Range<usize>,
    /// The first one's neighbour, and the place of the face between them, in the whole arrays.
    pub neighbour: usize,
    pub face: usize,
}

impl Shape {
    /// The x of a site's slanted neighbours, unless they lie beyond a closed edge.
    pub(super) fn slanted_x(&self, row: usize, x: usize) -> Option<usize> {
        let width = self.width();
        let other = if row.is_multiple_of(2) { x + 1 } else { x.wrapping_sub(1) };
        if other < width { Some(other) } else { self.periodic[0].then_some(width - 1 - x) }
    }

    /// A row's slanted faces to the row before (side 0) or after (side 1). The square lattice has none.
    pub(super) fn slants_to(&self, row: usize, side: usize) -> impl Iterator<Item = Slant> {
        let width = self.width();
        let other_row = self.beside(row, 1)[side];
        let cut = if row.is_multiple_of(2) { width - 1 } else { 1 };
        let runs = if self.hexagonal && other_row != row { [0..cut, cut..width] } else { [0..0, 0..0] };
        runs.into_iter().filter(|along| !along.is_empty()).filter_map(move |along| {
            let neighbour = other_row * width + self.slanted_x(row, along.start)?;
            Some(Slant { face: if side == 0 { neighbour } else { row * width + along.start }, along, neighbour })
        })
    }

    /// For each slanted face of a row, calls `add` with its site's sum, its conductance, and the values on its two sides.
    #[inline(always)]
    pub(super) fn add_slanted<T: Copy>(
        &self,
        row: usize,
        [conductances, values]: [&[T]; 2],
        sums: &mut [T],
        add: impl Fn(&mut T, T, [T; 2]),
    ) {
        if !self.hexagonal {
            return;
        }
        for Slant { along, neighbour, face } in self.slants_to(row, 0).chain(self.slants_to(row, 1)) {
            let pairs = self.row(values, row)[along.clone()].iter().zip(&values[neighbour..]);
            for ((sum, &conductance), (&own, &other)) in sums[along].iter_mut().zip(&conductances[face..]).zip(pairs) {
                add(sum, conductance, [own, other]);
            }
        }
    }

    /// A site's conductance, for each unit of diffusion, to the sites beyond one side of the lattice, at which it lies.
    pub(super) fn opening(&self, site: usize, axis: usize, side: usize) -> f64 {
        if !self.hexagonal {
            return 1.0;
        }
        let row = site / self.width();
        let slanted = match axis {
            0 if row % 2 == side => 0,
            0 => self.beside(row, 1).into_iter().filter(|&other| other != row).count(),
            _ => usize::from(self.slanted_x(row, site % self.width()).is_some()),
        };
        CONDUCTANCE * (1 + slanted) as f64
    }

    /// Sets each site of a row to `blend` of its value and the sum of its six neighbours'. Beyond a closed edge a site
    /// is its own neighbour.
    pub(super) fn blend_six(&self, values: &[f64], row: usize, out: &mut [f64], blend: impl Fn(f64, f64) -> f64) {
        let width = out.len();
        let own = self.row(values, row);
        let others = self.beside(row, 1);
        if let Some(inner) = width.checked_sub(2) {
            // Slices of one length, so that the loop has no bounds checks and vectorises.
            let from = |row: usize, x: usize| &self.row(values, row)[x..][..inner];
            let [left, middle, right] = [0, 1, 2].map(|x| from(row, x));
            let [front, back] = others.map(|other| from(other, 1));
            let slanted_x = |other: usize| if other == row { 1 } else { 2 - 2 * (row % 2) };
            let [slanted_front, slanted_back] = others.map(|other| from(other, slanted_x(other)));
            let inside = &mut out[1..][..inner];
            for x in 0..inner {
                let around = (left[x] + right[x]) + (front[x] + back[x]) + (slanted_front[x] + slanted_back[x]);
                inside[x] = blend(middle[x], around);
            }
        }
        for [before, x, after] in self.row_ends() {
            let in_row = |other: usize, is_inside: bool| own[if is_inside || self.periodic[0] { other } else { x }];
            let along = in_row(before, x > 0) + in_row(after, x + 1 < width);
            let across = others.map(|other| {
                let slanted = self.slanted_x(row, x).filter(|_| other != row);
                self.row(values, other)[x] + slanted.map_or(own[x], |x| self.row(values, other)[x])
            });
            out[x] = blend(own[x], along + across[0] + across[1]);
        }
    }

    /// The faces along x and y of a square lattice that conducts a smooth field as these faces do.
    pub(super) fn squared(&self, faces: &[Vec<f32>; 3]) -> [Vec<f32>; 3] {
        let [mut along, mut across] = [faces[0].clone(), faces[1].clone()];
        for row in 0..self.rows() {
            let first = row * self.width();
            for (x, conductance) in self.row(&faces[SLANTED], row).iter().enumerate() {
                // It crosses from one column to the next, as does the face along x of the left one.
                let left = if row.is_multiple_of(2) { x } else { x.checked_sub(1).unwrap_or(self.width() - 1) };
                along[first + left] += 0.5 * conductance;
                across[first + x] += conductance;
            }
        }
        [along, across, Vec::new()]
    }
}
