//! One multigrid cycle: a rough inverse of a stencil, on ever coarser blocks of two sites a side.
//!
//! It only guides the exact solver, so it works in single precision, which halves the memory that it streams through.
//! Blocks take no notice of barriers, and single precision has its limits, so on some problems it is a poor guide.
//! Blocks of the hexagonal lattice make a square one.

use morula_base::threads::Threads;
use morula_base::vectorised;

use super::conjugate::Preconditioner;
use super::hexagonal::SLANTED;
use super::shape::Shape;
use super::stencil::Stencil;

/// The weights of Jacobi's two smoothing steps: Chebyshev's, for the errors that a coarser level cannot show.
pub const WEIGHTS: [f32; 2] = [0.566, 1.5];
/// Smaller numbers count as 0, to keep clear of the slow subnormal ones.
pub const NEGLIGIBLE: f64 = 1e-15;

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
pub struct Multigrid {
    /// The finest first.
    levels: Vec<Level>,
}

/// Scales an array into single precision.
fn narrow(shape: Shape, from: &[f64], scale: f64, to: &mut Vec<f32>, threads: &dyn Threads) {
    shape.fill_rows(to, threads, |row, out| {
        for (out, value) in out.iter_mut().zip(shape.row(from, row)) {
            *out = if (value * scale).abs() < NEGLIGIBLE { 0.0 } else { value * scale } as f32;
        }
    });
}

impl Multigrid {
    pub fn prepare(&mut self, stencil: &Stencil, threads: &dyn Threads) {
        let shape = Shape { periodic: [true; 3], ..stencil.shape };
        let depth = shape.size.iter().max().map_or(0, |longest| longest.next_power_of_two().ilog2() as usize);
        self.levels.resize_with(depth + 1, Level::default);
        let finest = &mut self.levels[0].operator;
        finest.shape = shape;
        finest.spans = shape.size.map(|n| vec![1.0; n]);
        for axis in 0..shape.axes + usize::from(shape.hexagonal) {
            narrow(shape, &stencil.faces[axis], 1.0, &mut finest.faces[axis], threads);
        }
        narrow(shape, &stencil.own, 1.0, &mut finest.own, threads);
        narrow(shape, &stencil.leak, 1.0, &mut finest.leak, threads);
        finest.find_diagonal(threads);
        for level in 0..depth {
            let (finer, coarser) = self.levels.split_at_mut(level + 1);
            finer[level].operator.coarsen(&mut coarser[0].operator, threads);
        }
    }
}

impl Preconditioner for Multigrid {
    /// By then an elimination would have been about as quick.
    const MOST_ITERATIONS: usize = 80;

    fn invert(&mut self, residual: &[f64], size: f64, unit: f64, out: &mut Vec<f64>, threads: &dyn Threads) {
        let shape = self.levels[0].operator.shape;
        narrow(shape, residual, 1.0 / size, &mut self.levels[0].residual, threads);
        cycle(&mut self.levels, threads);
        let scale = size / unit;
        shape.fill_rows(out, threads, |row, out| {
            for (out, &correction) in out.iter_mut().zip(shape.row(&self.levels[0].correction, row)) {
                *out = scale * f64::from(correction);
            }
        });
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
            for terms in across.chain([along, shape.row(own, row), shape.row(leak, row)]) {
                for (sum, term) in out.iter_mut().zip(terms) {
                    *sum += term;
                }
            }
            shape.add_slanted(row, [&faces[SLANTED], own], out, |sum, conductance, _| *sum += conductance);
        });
        shape.fill_rows(relaxation, threads, |row, out| {
            for (out, diagonal) in out.iter_mut().zip(shape.row(diagonal, row)) {
                *out = 1.0 / diagonal;
            }
        });
    }

    /// The rows that make up a row of the next coarser level, each with its place.
    fn rows_of(&self, coarse: &Shape, row: usize) -> impl Iterator<Item = (usize, [usize; 3])> {
        let [_, y, z] = coarse.place(row);
        let size = self.shape.size;
        let pair = move |at: usize, axis: usize| 2 * at..size[axis].min(2 * at + 2);
        pair(z, 2).flat_map(move |z| pair(y, 1).map(move |y| (z * size[1] + y, [0, y, z])))
    }

    /// For each place along an axis, the share of its conductance to the next that the coarser level keeps. That falls
    /// as the distance between the blocks' centres rises, and is 0 within a block.
    fn shares_to_next(&self, coarse: &Operator, axis: usize) -> Vec<f32> {
        let length = self.shape.size[axis];
        let apart = |spans: &[f32], at: usize| spans[at] + spans[(at + 1) % spans.len()];
        let share = |at: usize| {
            let is_between_blocks = coarse.shape.size[axis] > 1 && (at % 2 == 1 || at + 1 == length);
            if is_between_blocks { apart(&self.spans[axis], at) / apart(&coarse.spans[axis], at / 2) } else { 0.0 }
        };
        (0..length).map(share).collect()
    }

    /// The same for the conductance to a held edge.
    fn shares_to_edge(&self, coarse: &Operator, axis: usize) -> Vec<f32> {
        let share = |at: usize| (self.spans[axis][at] + 1.0) / (coarse.spans[axis][at / 2] + 1.0);
        (0..self.shape.size[axis]).map(|at| if axis < self.shape.axes { share(at) } else { 0.0 }).collect()
    }

    fn coarsen(&self, coarse: &mut Operator, threads: &dyn Threads) {
        let fine = self.shape;
        let shape = Shape { size: fine.size.map(|n| n.div_ceil(2)), hexagonal: false, ..fine };
        let squared = fine.hexagonal.then(|| fine.squared(&self.faces));
        let faces = squared.as_ref().unwrap_or(&self.faces);
        coarse.shape = shape;
        coarse.spans = self.spans.each_ref().map(|spans| spans.chunks(2).map(|two| two.iter().sum()).collect());
        let to_next = [0, 1, 2].map(|axis| self.shares_to_next(coarse, axis));
        let to_edge = [0, 1, 2].map(|axis| self.shares_to_edge(coarse, axis));
        // Sums each block. A value counts with the larger of two shares: that of its x, and that of its row.
        let gather = |to: &mut Vec<f32>, from: &[f32], by_x: &[f32], by_row: &(dyn Fn([usize; 3]) -> f32 + Sync)| {
            shape.fill_rows(to, threads, |row, out| {
                out.fill(0.0);
                let mut terms = vec![0.0; fine.width()];
                for (row, place) in self.rows_of(&shape, row) {
                    let share_of_row = by_row(place);
                    for ((term, value), share) in terms.iter_mut().zip(fine.row(from, row)).zip(by_x) {
                        *term = value * share.max(share_of_row);
                    }
                    add_pairs(&terms, out);
                }
            });
        };
        let none = vec![0.0; fine.width()];
        gather(&mut coarse.own, &self.own, &none, &|_| 1.0);
        gather(&mut coarse.leak, &self.leak, &to_edge[0], &|[_, y, z]| to_edge[1][y].max(to_edge[2][z]));
        gather(&mut coarse.faces[0], &faces[0], &to_next[0], &|_| 0.0);
        for axis in 1..fine.axes {
            gather(&mut coarse.faces[axis], &faces[axis], &none, &|place| to_next[axis][place[axis]]);
        }
        coarse.find_diagonal(threads);
    }

    /// One row of `residual - A c`.
    fn left_over(&self, residual: &[f32], values: &[f32], row: usize, out: &mut [f32]) {
        vectorised!({
            let shape = &self.shape;
            let width = out.len();
            let [c, residual, diagonal, along] =
                [values, residual, &self.diagonal, &self.faces[0]].map(|array| &shape.row(array, row)[..width]);
            // Slices of one length, so that the loops have no bounds checks and vectorise.
            let inner = width.saturating_sub(2);
            let [before, left] = [c, along].map(|row| &row[..inner]);
            let after = &c[width - inner..][..inner];
            let right = &along[1..][..inner];
            let inside = &mut out[1..][..inner];
            for x in 0..inner {
                inside[x] = left[x] * before[x] + right[x] * after[x];
            }
            for [before, x, after] in shape.row_ends() {
                out[x] = along[before] * c[before] + along[x] * c[after];
            }
            for axis in 1..shape.axes {
                let [before, after] = shape.beside(row, axis);
                let [below, above] = [before, after].map(|row| &shape.row(values, row)[..width]);
                let [down, up] = [before, row].map(|row| &shape.row(&self.faces[axis], row)[..width]);
                for x in 0..width {
                    out[x] += down[x] * below[x] + up[x] * above[x];
                }
            }
            shape.add_slanted(row, [&self.faces[SLANTED], values], out, |out, conductance, [_, other]| {
                *out += conductance * other;
            });
            for x in 0..width {
                out[x] = residual[x] + (out[x] - diagonal[x] * c[x]);
            }
        })
    }
}

#[inline(always)]
pub fn add_pairs(fine: &[f32], sums: &mut [f32]) {
    let (pairs, odd) = fine.as_chunks::<2>();
    for (sum, [a, b]) in sums.iter_mut().zip(pairs) {
        *sum += a + b;
    }
    if let [last] = odd {
        sums[pairs.len()] += last;
    }
}

#[inline(always)]
pub fn add_to_pairs(blocks: &[f32], fine: &mut [f32]) {
    let (pairs, odd) = fine.as_chunks_mut::<2>();
    for (pair, block) in pairs.iter_mut().zip(blocks) {
        *pair = pair.map(|value| value + block);
    }
    if let [last] = odd {
        *last += blocks[pairs.len()];
    }
}

impl Level {
    /// A smoothing step from a correction of 0.
    fn start(&mut self, weight: f32, threads: &dyn Threads) {
        let Level { operator, residual, correction, .. } = self;
        let shape = operator.shape;
        shape.fill_rows(correction, threads, |row, out| {
            let relaxation = shape.row(&operator.relaxation, row);
            for ((out, relaxation), residual) in out.iter_mut().zip(relaxation).zip(shape.row(residual, row)) {
                *out = weight * relaxation * residual;
            }
        });
    }

    fn smooth(&mut self, weight: f32, threads: &dyn Threads) {
        let Level { operator, residual, correction, spare } = self;
        let shape = operator.shape;
        shape.fill_rows(spare, threads, |row, out| {
            operator.left_over(residual, correction, row, out);
            let relaxation = shape.row(&operator.relaxation, row);
            for ((out, relaxation), now) in out.iter_mut().zip(relaxation).zip(shape.row(correction, row)) {
                *out = now + weight * relaxation * *out;
            }
        });
        std::mem::swap(correction, spare);
    }

    /// Makes what this level's correction leaves over the coarser level's residual.
    fn hand_down(&self, coarser: &mut Level, threads: &dyn Threads) {
        let coarse = coarser.operator.shape;
        coarse.fill_rows(&mut coarser.residual, threads, |row, out| {
            let mut left_over = vec![0.0; self.operator.shape.width()];
            out.fill(0.0);
            for (row, _) in self.operator.rows_of(&coarse, row) {
                self.operator.left_over(&self.residual, &self.correction, row, &mut left_over);
                add_pairs(&left_over, out);
            }
        });
    }

    /// Adds each block's correction to its sites.
    fn take_up(&mut self, coarser: &Level, threads: &dyn Threads) {
        let shape = self.operator.shape;
        let coarse = coarser.operator.shape;
        shape.fill_rows(&mut self.correction, threads, |row, out| {
            let [_, y, z] = shape.place(row);
            let blocks = coarse.row(&coarser.correction, z / 2 * coarse.size[1] + y / 2);
            add_to_pairs(blocks, out);
        });
    }
}

/// Estimates the first level's correction from its residual.
fn cycle(levels: &mut [Level], threads: &dyn Threads) {
    let (level, coarser) = levels.split_first_mut().expect("there is a level");
    if coarser.is_empty() {
        // One site is left, and this solves it.
        return level.start(1.0, threads);
    }
    level.start(WEIGHTS[0], threads);
    level.smooth(WEIGHTS[1], threads);
    level.hand_down(&mut coarser[0], threads);
    cycle(coarser, threads);
    level.take_up(&coarser[0], threads);
    level.smooth(WEIGHTS[1], threads);
    level.smooth(WEIGHTS[0], threads);
}
