//! A field with the same coefficients everywhere and no sources. Decay and the axes then commute, so each can be
//! done by itself without an error of splitting.

use morula_base::threads::Threads;
use morula_base::vectorised;

use super::shape::{Shape, flushed};
use super::{Coefficients, hexagonal};

/// Beyond this many explicit substeps, one implicit solve along each axis is cheaper.
const MOST_SUBSTEPS: f64 = 8.0;
/// The hexagonal lattice has no such axes. Beyond this many, it is cheaper to solve it as a varied field.
const MOST_HEXAGONAL_SUBSTEPS: f64 = 100.0;
/// The share of a site's content that may leave it in one explicit substep.
pub const MOST_OUTFLOW: f64 = 0.9;

/// An explicit substep's weights: of a site's own value, and of each neighbour's on the square lattice.
#[derive(Clone, Copy)]
pub struct Blend {
    pub kept: f64,
    pub shared: f64,
}

fn substeps(shape: Shape, diffusion: f64) -> f64 {
    (2.0 * shape.axes as f64 * diffusion / MOST_OUTFLOW).ceil().max(1.0)
}

pub fn can_step(shape: Shape, coefficients: Coefficients) -> bool {
    !shape.hexagonal || substeps(shape, coefficients.diffusion) <= MOST_HEXAGONAL_SUBSTEPS
}

pub fn step(
    values: &mut Vec<f64>,
    spare: &mut Vec<f64>,
    shape: Shape,
    coefficients: Coefficients,
    threads: &dyn Threads,
) {
    let Coefficients { diffusion, loss, .. } = coefficients;
    if (diffusion == 0.0 && loss == 0.0) || values.iter().all(|&value| value == 0.0) {
        return;
    }
    let neighbours = 2.0 * shape.axes as f64;
    let substeps = substeps(shape, diffusion);
    if substeps > MOST_SUBSTEPS && !shape.hexagonal {
        solve_along_rows(values, shape, diffusion, libm::exp(-loss), threads);
        for axis in 1..shape.axes {
            solve_across_rows(values, shape, axis, diffusion, threads);
        }
        return;
    }
    let surviving = libm::exp(-loss / substeps);
    let spread = diffusion / substeps;
    let blend = Blend { kept: surviving * (1.0 - neighbours * spread), shared: surviving * spread };
    for _ in 0..substeps as usize {
        shape.fill_rows(spare, threads, |row, out| blend.apply(shape, values, row, out));
        std::mem::swap(values, spare);
    }
}

impl Blend {
    pub fn apply(self, shape: Shape, values: &[f64], row: usize, out: &mut [f64]) {
        if shape.hexagonal {
            let shared = self.shared * hexagonal::CONDUCTANCE;
            return shape.blend_six(values, row, out, |own, around| flushed(self.kept * own + shared * around));
        }
        let across = |axis: usize| shape.beside(row, axis).map(|other| shape.row(values, other));
        let own = shape.row(values, row);
        let [front, back] = across(1);
        if shape.axes == 2 {
            self.row(out, own, [front, back], shape.periodic[0]);
        } else {
            let [below, above] = across(2);
            self.row(out, own, [front, back, below, above], shape.periodic[0]);
        }
    }

    fn row<const N: usize>(self, out: &mut [f64], own: &[f64], others: [&[f64]; N], periodic: bool) {
        vectorised!({
            let Blend { kept, shared } = self;
            let width = out.len();
            let own = &own[..width];
            let others = others.map(|row| &row[..width]);
            // Slices of one length, so that the loop has no bounds checks and vectorises.
            let inner = width.saturating_sub(2);
            let inside = &mut out[1..][..inner];
            let [left, middle, right] = [&own[..inner], &own[1..][..inner], &own[width - inner..][..inner]];
            for x in 0..inner {
                let mut around = left[x] + right[x];
                for row in others {
                    around += row[1..][..inner][x];
                }
                inside[x] = flushed(kept * middle[x] + shared * around);
            }
            let blended = |x: usize, along: f64| {
                flushed(kept * own[x] + shared * others.iter().fold(along, |sum, row| sum + row[x]))
            };
            let before_first = if periodic { own[width - 1] } else { own[0] };
            let after_last = if periodic { own[0] } else { own[width - 1] };
            out[0] = blended(0, before_first + own.get(1).unwrap_or(&after_last));
            if width > 1 {
                out[width - 1] = blended(width - 1, own[width - 2] + after_last);
            }
        })
    }
}

/// One backward Euler step along x, of the share that is `surviving`. Rows are turned to lie side by side in bundles.
fn solve_along_rows(values: &mut [f64], shape: Shape, diffusion: f64, surviving: f64, threads: &dyn Threads) {
    const BUNDLE: usize = 16;
    let width = shape.width();
    let line = Line::new(width, diffusion, shape.periodic[0]);
    threads.for_each(values.chunks_mut(4 * BUNDLE * width), |rows| {
        let mut columns = vec![[0.0; BUNDLE]; width];
        for bundle in rows.chunks_mut(BUNDLE * width) {
            for (index, row) in bundle.chunks(width).enumerate() {
                for (column, value) in columns.iter_mut().zip(row) {
                    column[index] = value * surviving;
                }
            }
            line.solve(&mut columns);
            for (index, row) in bundle.chunks_mut(width).enumerate() {
                for (column, value) in columns.iter().zip(row) {
                    *value = column[index];
                }
            }
        }
    });
}

/// One backward Euler step along y or z, for strips of lines that lie side by side.
fn solve_across_rows(values: &mut [f64], shape: Shape, axis: usize, diffusion: f64, threads: &dyn Threads) {
    const STRIP: usize = 128;
    let length = shape.size[axis];
    let line = Line::new(length, diffusion, shape.periodic[axis]);
    let stride: usize = shape.size[..axis].iter().product();
    let mut strips: Vec<Vec<&mut [f64]>> = Vec::new();
    for block in values.chunks_mut(stride * length) {
        let first = strips.len();
        strips.resize_with(first + stride.div_ceil(STRIP), || Vec::with_capacity(length));
        for layer in block.chunks_mut(stride) {
            for (strip, part) in strips[first..].iter_mut().zip(layer.chunks_mut(STRIP)) {
                strip.push(part);
            }
        }
    }
    threads.for_each(strips.into_iter(), |mut strip| line.solve(&mut strip));
}

/// The weights of a place's own value, and of the one that the pass has just left.
#[derive(Clone, Copy)]
struct Weights {
    own: f64,
    previous: f64,
}

/// Solves `x - D x'' = b` on a line by a pass forwards and one backwards, with positive weights only.
struct Line {
    forwards: Vec<Weights>,
    backwards: Vec<Weights>,
    /// On a ring, the share of a pass's last value that comes round to each place.
    carried: Vec<f64>,
}

impl Line {
    fn new(length: usize, diffusion: f64, periodic: bool) -> Line {
        if periodic {
            let own = 2.0 / (1.0 + (1.0 + 4.0 * diffusion).sqrt());
            let power = |n: usize| n as f64 * libm::log1p(-own);
            let carried = (1..=length).map(|n| flushed(libm::exp(power(n)) / -libm::expm1(power(length)))).collect();
            let weights = vec![Weights { own, previous: 1.0 - own }; length];
            return Line { forwards: weights.clone(), backwards: weights, carried };
        }
        // Thomas's algorithm. `excess` is the pivot less D, which can be had without cancellation.
        let mut line = Line { forwards: Vec::new(), backwards: Vec::new(), carried: Vec::new() };
        let mut excess = 1.0;
        for place in 0..length {
            let pivot = if place + 1 < length { excess + diffusion } else { excess };
            excess = 1.0 + diffusion * excess / pivot;
            line.forwards.push(Weights { own: 1.0 / pivot, previous: diffusion / pivot });
            line.backwards.push(Weights { own: 1.0, previous: diffusion / pivot });
        }
        line
    }

    /// Each of `places` holds one value of every line.
    fn solve(&self, places: &mut [impl AsMut<[f64]>]) {
        self.pass(places, &self.forwards, 0..self.forwards.len());
        self.pass(places, &self.backwards, (0..self.backwards.len()).rev());
    }

    fn pass(&self, places: &mut [impl AsMut<[f64]>], weights: &[Weights], order: impl Iterator<Item = usize> + Clone) {
        let mut latest = vec![0.0; places[0].as_mut().len()];
        for place in order.clone() {
            let Weights { own, previous } = weights[place];
            for (value, latest) in places[place].as_mut().iter_mut().zip(&mut latest) {
                *value = flushed(own * *value + previous * *latest);
                *latest = *value;
            }
        }
        for (place, share) in order.zip(self.carried.iter().take_while(|&&share| share > 0.0)) {
            for (value, last) in places[place].as_mut().iter_mut().zip(&latest) {
                *value += share * last;
            }
        }
    }
}
