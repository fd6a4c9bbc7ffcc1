//! One level of a multigrid for diffusion that is the same everywhere.
//!
//! A block's conductances then follow from its sizes along the axes, so only its loss needs an array.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8};
use morula_base::simd;
use morula_base::threads::Threads;

use crate::diffusion::Edge;
use crate::diffusion::multigrid::add_pairs;
use crate::diffusion::shape::{Shape, eights};

const LANES: usize = 8;

/// The blocks along one axis.
#[derive(Clone, Default)]
struct Axis {
    /// How many of the lattice's sites each spans.
    spans: Vec<f32>,
    /// Its conductance to the one before and the one after, for each unit of area. Beyond a held edge lies a 0.
    links: [Vec<f32>; 2],
}

impl Axis {
    fn new(spans: Vec<f32>, diffusion: f32, is_periodic: bool, edges: [Edge; 2]) -> Axis {
        let count = spans.len();
        let link = |side: usize, at: usize| {
            let other = if side == 0 { at + count - 1 } else { at + 1 } % count;
            let is_at_edge = at == side * (count - 1);
            match edges[side] {
                _ if !is_at_edge || (is_periodic && count > 1) => 2.0 * diffusion / (spans[at] + spans[other]),
                Edge::Held(_) if !is_periodic => 2.0 * diffusion / (spans[at] + 1.0),
                _ => 0.0,
            }
        };
        Axis { links: [0, 1].map(|side| (0..count).map(|at| link(side, at)).collect()), spans }
    }
}

/// `A`, on arrays whose rows have one place before their blocks, and after them are filled up to whole vectors.
#[derive(Default)]
pub struct Level {
    pub shape: Shape,
    /// That of the arrays.
    pub padded: Shape,
    axes: [Axis; 3],
    pub own: Vec<f32>,
    zeros: Vec<f32>,
}

/// What [`Level::compute`] makes of some values.
#[derive(Clone, Copy)]
pub enum Wanted {
    /// `A c`.
    Image,
    /// `residual - A c`.
    LeftOver,
    /// `c` after a step of Jacobi's method with this weight.
    Smoothed(f32),
    /// The same for `c = 0`.
    Started(f32),
}

impl Level {
    /// Sets all but `own`, for blocks with this many sites a side.
    pub fn lay(&mut self, lattice: Shape, side: usize, diffusion: f64, edges: &[[Edge; 2]; 3]) {
        let size = lattice.size.map(|sites| sites.div_ceil(side));
        let filled = size[0].next_multiple_of(LANES);
        self.shape = Shape { size, ..lattice };
        self.padded = Shape { size: [filled + 2, size[1], size[2]], ..lattice };
        self.axes = [0, 1, 2].map(|axis| {
            let spans = (0..size[axis]).map(|at| side.min(lattice.size[axis] - at * side) as f32).collect();
            Axis::new(spans, diffusion as f32, lattice.periodic[axis], edges[axis])
        });
        let Axis { spans, links: [before, after] } = &mut self.axes[0];
        for array in [spans, before, after, &mut self.zeros] {
            array.resize(filled + 2, 0.0);
        }
    }

    /// Has `fill` write the blocks of each row, and makes the rest 0.
    pub fn fill(&self, out: &mut Vec<f32>, threads: &dyn Threads, fill: impl Fn(usize, &mut [f32]) + Sync) {
        self.padded.fill_rows(out, threads, |row, out| {
            let (blocks, rest) = out[1..].split_at_mut(self.shape.width());
            fill(row, blocks);
            rest.fill(0.0);
            out[0] = 0.0;
        });
    }

    #[inline]
    pub fn blocks<'a>(&self, array: &'a [f32], row: usize) -> &'a [f32] {
        &self.padded.row(array, row)[1..][..self.shape.width()]
    }

    /// Writes what lies beyond a row's ends.
    #[inline]
    pub fn close_row(&self, row: &mut [f32]) {
        let width = self.shape.width();
        let ends = if self.shape.periodic[0] { [row[width], row[1]] } else { [0.0; 2] };
        row[0] = ends[0];
        row[width + 1] = ends[1];
    }

    /// Sums into a row of the `coarser` level what `write` puts in each of the rows that make it up.
    pub fn gather(&self, coarser: &Level, row: usize, sums: &mut [f32], mut write: impl FnMut(usize, &mut [f32])) {
        let [_, y, z] = coarser.shape.place(row);
        let pair = |at: usize, axis: usize| 2 * at..self.shape.size[axis].min(2 * at + 2);
        let mut room = smallvec::SmallVec::<[f32; 256]>::from_elem(0.0, self.padded.width());
        sums.fill(0.0);
        for z in pair(z, 2) {
            for y in pair(y, 1) {
                write(z * self.shape.size[1] + y, &mut room);
                add_pairs(&room[1..][..self.shape.width()], sums);
            }
        }
    }

    /// One row of what is `wanted`. Past the blocks, an image or what is left over is 0.
    #[inline(always)]
    pub fn compute(&self, wanted: Wanted, residual: &[f32], values: &[f32], row: usize, out: &mut [f32]) {
        dispatch!(simd::level(), simd => self.compute_with(simd, wanted, [residual, values], row, out));
    }

    #[inline(always)]
    fn compute_with(&self, simd: impl Simd, wanted: Wanted, arrays: [&[f32]; 2], row: usize, out: &mut [f32]) {
        let out = out[1..].as_chunks_mut().0;
        let row = Row::of(simd, self, arrays, row, out.len());
        let places = out.iter_mut().enumerate();
        match wanted {
            Wanted::Image => {
                for (x, out) in places {
                    *out = *row.image(x);
                }
            }
            Wanted::LeftOver => {
                for (x, out) in places {
                    *out = *(row.residual(x) - row.image(x));
                }
            }
            Wanted::Started(weight) => {
                for (x, out) in places {
                    *out = *(row.residual(x) * row.relaxation(weight, x));
                }
            }
            Wanted::Smoothed(weight) => {
                for (x, out) in places {
                    *out = *(row.value(x) + (row.residual(x) - row.image(x)) * row.relaxation(weight, x));
                }
            }
        }
    }
}

type Eights<'a> = &'a [[f32; LANES]];

/// All that one row reads, in slices of one length, so that its loops have no bounds checks.
struct Row<'a, S> {
    simd: S,
    residual: Eights<'a>,
    own: Eights<'a>,
    values: Eights<'a>,
    spans: Eights<'a>,
    /// The values before and after each block, and its links to them.
    along: [[Eights<'a>; 2]; 2],
    /// The values of the rows beside it, and its links to each for a block of unit length.
    across: [(Eights<'a>, f32); 4],
    area: f32,
    is_flat: bool,
}

impl<'a, S: Simd> Row<'a, S> {
    #[inline(always)]
    fn of(simd: S, level: &'a Level, [residual, values]: [&'a [f32]; 2], row: usize, count: usize) -> Self {
        let Level { shape, padded, axes: [along, down, deep], .. } = level;
        let is_flat = shape.axes == 2;
        let [_, y, z] = shape.place(row);
        let first = row * padded.width();
        let [front, back] = shape.beside(row, 1);
        let [below, above] = if is_flat { [row; 2] } else { shape.beside(row, 2) };
        let beside = |other: usize| if other == row { &level.zeros } else { &values[other * padded.width() + 1..] };
        Row {
            simd,
            residual: eights(&residual[first + 1..], count),
            own: eights(&level.own[first + 1..], count),
            values: eights(&values[first + 1..], count),
            spans: eights(&along.spans, count),
            along: [
                [eights(&values[first..], count), eights(&along.links[0], count)],
                [eights(&values[first + 2..], count), eights(&along.links[1], count)],
            ],
            across: [
                (eights(beside(front), count), down.links[0][y] * deep.spans[z]),
                (eights(beside(back), count), down.links[1][y] * deep.spans[z]),
                (eights(beside(below), count), deep.links[0][z] * down.spans[y]),
                (eights(beside(above), count), deep.links[1][z] * down.spans[y]),
            ],
            area: down.spans[y] * deep.spans[z],
            is_flat,
        }
    }

    #[inline(always)]
    fn load(&self, array: Eights, x: usize) -> f32x8<S> {
        f32x8::load_array(self.simd, array[x])
    }

    #[inline(always)]
    fn value(&self, x: usize) -> f32x8<S> {
        self.load(self.values, x)
    }

    #[inline(always)]
    fn residual(&self, x: usize) -> f32x8<S> {
        self.load(self.residual, x)
    }

    /// A weight over the diagonal. Past the blocks it is still finite.
    #[inline(always)]
    fn relaxation(&self, weight: f32, x: usize) -> f32x8<S> {
        let [a, b, c, d] = self.across;
        let across = self.load(self.spans, x) * ((a.1 + b.1) + (c.1 + d.1));
        let along = (self.load(self.along[0][1], x) + self.load(self.along[1][1], x)) * self.area;
        f32x8::splat(self.simd, weight) / ((self.load(self.own, x) + 1e-10) + (across + along))
    }

    /// From differences, so that fast diffusion does not drown the loss.
    #[inline(always)]
    fn image(&self, x: usize) -> f32x8<S> {
        let c = self.value(x);
        let [front, back, below, above] = self.across;
        let mut across = (c - self.load(front.0, x)) * front.1 + (c - self.load(back.0, x)) * back.1;
        if !self.is_flat {
            across += (c - self.load(below.0, x)) * below.1 + (c - self.load(above.0, x)) * above.1;
        }
        let [[before, to_before], [after, to_after]] = self.along;
        let along =
            self.load(to_before, x) * (c - self.load(before, x)) + self.load(to_after, x) * (c - self.load(after, x));
        (self.load(self.own, x) * c + self.load(self.spans, x) * across) + along * self.area
    }
}
