//! One level of a multigrid for diffusion that is the same everywhere.
//!
//! A block's conductances then follow from its sizes along the axes, so only its loss needs an array.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8};
use morula_base::simd;
use morula_base::threads::Threads;

use crate::diffusion::Edge;
use crate::diffusion::multigrid::add_pairs;
use crate::diffusion::shape::Shape;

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
        dispatch!(simd::level(), simd => self.compute_with(simd, wanted, residual, values, row, out));
    }

    #[inline(always)]
    fn compute_with<S: Simd>(
        &self,
        simd: S,
        wanted: Wanted,
        residual: &[f32],
        values: &[f32],
        row: usize,
        out: &mut [f32],
    ) {
        let [along, down, deep] = &self.axes;
        let [_, y, z] = if self.shape.axes == 2 { [0, row, 0] } else { self.shape.place(row) };
        let area = down.spans[y] * deep.spans[z];
        let links = [0, 1].map(|side| [down.links[side][y] * deep.spans[z], deep.links[side][z] * down.spans[y]]);
        let all_links = (links[0][0] + links[1][0]) + (links[0][1] + links[1][1]);

        // Slices of one length, so that the loop has no bounds checks.
        let out = out[1..].as_chunks_mut::<LANES>().0;
        let count = out.len();
        let own_row = self.padded.row(values, row);
        let [before, middle, after] = [0, 1, 2].map(|shift| eights(&own_row[shift..], count));
        let [own, residual] = [&self.own, residual].map(|array| eights(&self.padded.row(array, row)[1..], count));
        let [spans, to_before, to_after] =
            [&along.spans, &along.links[0], &along.links[1]].map(|array| eights(array, count));
        let beside = |axis: usize| {
            let rows = if axis < self.shape.axes { self.shape.beside(row, axis) } else { [row; 2] };
            rows.map(|other| {
                eights(if other == row { &self.zeros } else { &self.padded.row(values, other)[1..] }, count)
            })
        };
        let [[front, back], [below, above]] = [beside(1), beside(2)];
        let load = |eight: [f32; LANES]| f32x8::load_array(simd, eight);
        for x in 0..count {
            let [own, span, to_before, to_after] =
                [load(own[x]), load(spans[x]), load(to_before[x]), load(to_after[x])];
            // Past the blocks all else is 0.
            let diagonal = (own + span * all_links) + ((to_before + to_after) * area + f32::MIN_POSITIVE);
            if let Wanted::Started(weight) = wanted {
                out[x] = *(load(residual[x]) * weight / diagonal);
                continue;
            }
            // From differences, so that fast diffusion does not drown the loss.
            let c = load(middle[x]);
            let mut across = (c - load(front[x])) * links[0][0] + (c - load(back[x])) * links[1][0];
            if self.shape.axes == 3 {
                across += (c - load(below[x])) * links[0][1] + (c - load(above[x])) * links[1][1];
            }
            let image = (own * c + span * across)
                + (to_before * (c - load(before[x])) + to_after * (c - load(after[x]))) * area;
            out[x] = *match wanted {
                Wanted::Smoothed(weight) => c + (load(residual[x]) - image) * weight / diagonal,
                Wanted::LeftOver => load(residual[x]) - image,
                _ => image,
            };
        }
    }
}

#[inline(always)]
fn eights(values: &[f32], count: usize) -> &[[f32; LANES]] {
    &values.as_chunks().0[..count]
}
