//! One multigrid cycle: a rough inverse of a stencil, on ever coarser blocks of two sites a side.
//!
//! It only guides the exact solver, so it works in single precision, which halves the memory that it streams through.

use morula_base::threads::Threads;

use super::shape::Shape;
use super::stencil::Stencil;

/// The weights of Jacobi's two smoothing steps: Chebyshev's, for the errors that a coarser level cannot show.
const WEIGHTS: [f32; 2] = [0.566, 1.5];
/// Smaller numbers count as 0, to keep clear of the slow subnormal ones.
const NEGLIGIBLE: f64 = 1e-15;

/// Every axis wraps round; at a closed edge the conductance is 0.
#[derive(Default)]
struct Operator {
    shape: Shape,
    /// How many of the lattice's sites each block spans, along each axis.
    spans: [Vec<f32>; 3],
    faces: [Vec<f32>; 3],
    own: Vec<f32>,
    leak: Vec<f32>,
    diagonal: Vec<f32>,
    /// One over the diagonal.
    relaxation: Vec<f32>,
}

#[derive(Default)]
struct Level {
    operator: Operator,
    residual: Vec<f32>,
    correction: Vec<f32>,
    spare: Vec<f32>,
}

#[derive(Default)]
pub struct Multigrid(Vec<Level>);

fn narrow(shape: Shape, from: &[f64], scale: f64, to: &mut Vec<f32>, threads: &dyn Threads) {
    shape.fill_rows(to, threads, |row, out| {
        for (out, value) in out.iter_mut().zip(shape.row(from, row)) {
            *out = if (value * scale).abs() < NEGLIGIBLE { 0.0 } else { value * scale } as f32;
        }
        0.0
    });
}

impl Multigrid {
    pub fn prepare(&mut self, stencil: &Stencil, threads: &dyn Threads) {
        let shape = Shape { periodic: [true; 3], ..stencil.shape };
        let depth = shape.size.iter().max().map_or(0, |longest| longest.next_power_of_two().ilog2() as usize);
        self.0.resize_with(depth + 1, Level::default);
        let finest = &mut self.0[0].operator;
        (finest.shape, finest.spans) = (shape, shape.size.map(|n| vec![1.0; n]));
        let faces = stencil.faces.iter().zip(&mut finest.faces).take(shape.axes);
        for (from, to) in faces.chain([(&stencil.own, &mut finest.own), (&stencil.leak, &mut finest.leak)]) {
            narrow(shape, from, 1.0, to, threads);
        }
        finest.find_diagonal(threads);
        for level in 0..depth {
            let (finer, coarser) = self.0.split_at_mut(level + 1);
            finer[level].operator.coarsen(&mut coarser[0].operator, threads);
        }
    }

    /// About `c` with `A c = scale * residual`. The scale must bring the largest residual near to 1.
    pub fn invert(&mut self, residual: &[f64], scale: f64, threads: &dyn Threads) -> &[f32] {
        let finest = &mut self.0[0];
        narrow(finest.operator.shape, residual, scale, &mut finest.residual, threads);
        cycle(&mut self.0, threads);
        &self.0[0].correction
    }
}

impl Operator {
    fn find_diagonal(&mut self, threads: &dyn Threads) {
        let Operator { shape, faces, own, leak, diagonal, relaxation, .. } = self;
        shape.fill_rows(diagonal, threads, |row, out| {
            let along = shape.row(&faces[0], row);
            out[0] = along[along.len() - 1];
            out[1..].copy_from_slice(&along[..along.len() - 1]);
            let across = (1..shape.axes)
                .flat_map(|axis| [shape.beside(row, axis)[0], row].map(|row| shape.row(&faces[axis], row)));
            for part in across.chain([along, shape.row(own, row), shape.row(leak, row)]) {
                out.iter_mut().zip(part).for_each(|(sum, part)| *sum += part);
            }
            0.0
        });
        shape.fill_rows(relaxation, threads, |row, out| {
            out.iter_mut().zip(shape.row(diagonal, row)).for_each(|(out, diagonal)| *out = 1.0 / diagonal);
            0.0
        });
    }

    /// The rows that make up a row of the next coarser level, each with its place.
    fn rows_of(&self, coarse: &Shape, row: usize) -> impl Iterator<Item = (usize, [usize; 3])> {
        let ([_, y, z], size) = (coarse.place(row), self.shape.size);
        let pair = move |at: usize, axis: usize| 2 * at..size[axis].min(2 * at + 2);
        pair(z, 2).flat_map(move |z| pair(y, 1).map(move |y| (z * size[1] + y, [0, y, z])))
    }

    fn coarsen(&self, coarse: &mut Operator, threads: &dyn Threads) {
        let (fine, shape) = (self.shape, Shape { size: self.shape.size.map(|n| n.div_ceil(2)), ..self.shape });
        let spans: [Vec<f32>; 3] =
            self.spans.each_ref().map(|spans| spans.chunks(2).map(|two| two.iter().sum()).collect());
        // A conductance falls as the distance rises: between two blocks' centres, or from one to a held edge.
        let to_next = [0, 1, 2].map(|axis| {
            let apart = |spans: &[f32], at: usize| spans[at] + spans[(at + 1) % spans.len()];
            let is_outer = |at: usize| shape.size[axis] > 1 && (at % 2 == 1 || at + 1 == fine.size[axis]);
            let share =
                |at: usize| if is_outer(at) { apart(&self.spans[axis], at) / apart(&spans[axis], at / 2) } else { 0.0 };
            Vec::from_iter((0..fine.size[axis]).map(share))
        });
        let to_edge = [0, 1, 2].map(|axis| {
            let share = |at: usize| (self.spans[axis][at] + 1.0) / (spans[axis][at / 2] + 1.0);
            Vec::from_iter((0..fine.size[axis]).map(|at| if axis < fine.axes { share(at) } else { 0.0 }))
        });
        let gather = |to: &mut Vec<f32>, from: &[f32], along: &[f32], across: &(dyn Fn([usize; 3]) -> f32 + Sync)| {
            shape.fill_rows(to, threads, |row, out| {
                out.fill(0.0);
                let mut shares = vec![0.0; fine.width()];
                for (row, at) in self.rows_of(&shape, row) {
                    let (across, parts) = (across(at), fine.row(from, row).iter().zip(along));
                    shares.iter_mut().zip(parts).for_each(|(share, (value, along))| *share = value * along.max(across));
                    add_pairs(&shares, out);
                }
                0.0
            });
        };
        let none = vec![0.0; fine.width()];
        gather(&mut coarse.own, &self.own, &none, &|_| 1.0);
        gather(&mut coarse.leak, &self.leak, &to_edge[0], &|[_, y, z]| to_edge[1][y].max(to_edge[2][z]));
        gather(&mut coarse.faces[0], &self.faces[0], &to_next[0], &|_| 0.0);
        for axis in 1..fine.axes {
            gather(&mut coarse.faces[axis], &self.faces[axis], &none, &|at| to_next[axis][at[axis]]);
        }
        (coarse.shape, coarse.spans) = (shape, spans);
        coarse.find_diagonal(threads);
    }

    /// One row of `residual - A c`.
    fn left_over(&self, residual: &[f32], values: &[f32], row: usize, out: &mut [f32]) {
        let (shape, width) = (&self.shape, out.len());
        let [c, wanted, diagonal, along] =
            [values, residual, &self.diagonal, &self.faces[0]].map(|array| &shape.row(array, row)[..width]);
        // Slices of one length, so that the loops have no bounds checks and vectorise.
        let inner = width.saturating_sub(2);
        let (before, after, left, right) =
            (&c[..inner], &c[width - inner..][..inner], &along[..inner], &along[1..][..inner]);
        let inside = &mut out[1..][..inner];
        for x in 0..inner {
            inside[x] = left[x] * before[x] + right[x] * after[x];
        }
        for (x, before, after) in [(0, width - 1, 1.min(width - 1)), (width - 1, inner, 0)] {
            out[x] = along[before] * c[before] + along[x] * c[after];
        }
        for axis in 1..shape.axes {
            let ([before, after], faces) = (shape.beside(row, axis), &self.faces[axis]);
            let [below, above, down, up] = [(values, before), (values, after), (faces, before), (faces, row)]
                .map(|(array, row)| &shape.row(array, row)[..width]);
            for x in 0..width {
                out[x] += down[x] * below[x] + up[x] * above[x];
            }
        }
        for x in 0..width {
            out[x] = wanted[x] + (out[x] - diagonal[x] * c[x]);
        }
    }
}

fn add_pairs(fine: &[f32], sums: &mut [f32]) {
    let (pairs, odd) = fine.as_chunks::<2>();
    sums.iter_mut().zip(pairs).for_each(|(sum, [a, b])| *sum += a + b);
    sums[pairs.len()..].iter_mut().zip(odd).for_each(|(sum, last)| *sum += last);
}

/// Estimates the first level's correction from its residual.
fn cycle(levels: &mut [Level], threads: &dyn Threads) {
    let (Level { operator, residual, correction, spare }, below) = levels.split_first_mut().expect("there is a level");
    let (operator, shape, weight) = (&*operator, operator.shape, if below.is_empty() { 1.0 } else { WEIGHTS[0] });
    shape.fill_rows(correction, threads, |row, out| {
        let parts = shape.row(&operator.relaxation, row).iter().zip(shape.row(residual, row));
        out.iter_mut().zip(parts).for_each(|(out, (relaxation, residual))| *out = weight * relaxation * residual);
        0.0
    });
    let Some(next) = below.first_mut() else { return };
    let mut smooth = |correction: &mut Vec<f32>, weight: f32| {
        shape.fill_rows(spare, threads, |row, out| {
            operator.left_over(residual, correction, row, out);
            let parts = shape.row(correction, row).iter().zip(shape.row(&operator.relaxation, row));
            out.iter_mut().zip(parts).for_each(|(out, (now, relaxation))| *out = now + weight * relaxation * *out);
            0.0
        });
        std::mem::swap(correction, spare);
    };
    smooth(correction, WEIGHTS[1]);
    let coarse = next.operator.shape;
    coarse.fill_rows(&mut next.residual, threads, |row, out| {
        let mut left = vec![0.0; shape.width()];
        out.fill(0.0);
        for (row, _) in operator.rows_of(&coarse, row) {
            operator.left_over(residual, correction, row, &mut left);
            add_pairs(&left, out);
        }
        0.0
    });
    cycle(below, threads);
    shape.fill_rows(correction, threads, |row, out| {
        let [_, y, z] = shape.place(row);
        let (blocks, (pairs, odd)) =
            (coarse.row(&below[0].correction, z / 2 * coarse.size[1] + y / 2), out.as_chunks_mut::<2>());
        odd.iter_mut().zip(&blocks[pairs.len()..]).for_each(|(value, block)| *value += block);
        pairs.iter_mut().zip(blocks).for_each(|(pair, block)| *pair = pair.map(|value| value + block));
        0.0
    });
    smooth(correction, WEIGHTS[1]);
    smooth(correction, WEIGHTS[0]);
}
