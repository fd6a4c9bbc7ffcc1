//! A field with the same coefficients everywhere and no sources. Decay and the axes then commute, so each can be
//! done by itself without an error of splitting.

use morula_base::threads::Threads;

use super::shape::{Shape, flushed};

/// Beyond this many explicit substeps, one implicit solve along each axis is cheaper.
const MOST_SUBSTEPS: f64 = 8.0;
/// The share of a site's content that may leave it in one explicit substep.
pub const MOST_OUTFLOW: f64 = 0.9;

pub fn step(
    values: &mut Vec<f64>,
    spare: &mut Vec<f64>,
    shape: Shape,
    diffusion: f64,
    decay: f64,
    threads: &dyn Threads,
) {
    if values.iter().all(|&value| value == 0.0) {
        return;
    }
    let substeps = (2.0 * shape.axes as f64 * diffusion / MOST_OUTFLOW).ceil().max(1.0);
    if substeps > MOST_SUBSTEPS {
        return (0..shape.axes).for_each(|axis| {
            solve_along(values, shape, axis, diffusion, if axis == 0 { decay } else { 0.0 }, threads)
        });
    }
    let (left, spread) = (libm::exp(-decay / substeps), diffusion / substeps);
    let weights = [left * (1.0 - 2.0 * shape.axes as f64 * spread), left * spread];
    for _ in 0..if diffusion == 0.0 && decay == 0.0 { 0 } else { substeps as usize } {
        shape.fill_rows(spare, threads, |row, out| {
            let across = |axis: usize| shape.beside(row, axis).map(|other| shape.row(values, other));
            match (across(1), shape.axes) {
                (others, 2) => blend(out, shape.row(values, row), others, shape.periodic[0], weights),
                ([a, b], _) => {
                    blend(out, shape.row(values, row), [a, b, across(2)[0], across(2)[1]], shape.periodic[0], weights)
                }
            }
            0.0
        });
        std::mem::swap(values, spare);
    }
}

fn blend<const N: usize>(out: &mut [f64], own: &[f64], others: [&[f64]; N], periodic: bool, [kept, shared]: [f64; 2]) {
    let width = out.len();
    let (own, others) = (&own[..width], others.map(|row| &row[..width]));
    let mixed =
        |x: usize, along: f64| flushed(kept * own[x] + shared * others.iter().fold(along, |sum, row| sum + row[x]));
    // Slices of one length, so that the loop has no bounds checks and vectorises.
    let inner = width.saturating_sub(2);
    let (inside, left, middle, right) =
        (&mut out[1..][..inner], &own[..inner], &own[1..][..inner], &own[width - inner..][..inner]);
    for x in 0..inner {
        let mut around = left[x] + right[x];
        for row in others {
            around += row[1..][..inner][x];
        }
        inside[x] = flushed(kept * middle[x] + shared * around);
    }
    let (first, last) = (own[0], own[width - 1]);
    let (before, after) = if periodic { (last, first) } else { (first, last) };
    out[0] = mixed(0, before + own.get(1).unwrap_or(&after));
    if width > 1 {
        out[width - 1] = mixed(width - 1, own[width - 2] + after);
    }
}

/// One backward Euler step along an axis, for many lines side by side.
fn solve_along(values: &mut [f64], shape: Shape, axis: usize, diffusion: f64, decay: f64, threads: &dyn Threads) {
    const BUNDLE: usize = 16;
    const STRIP: usize = 128;
    let length = shape.size[axis];
    let line = Line::new(length, diffusion, shape.periodic[axis]);
    if axis == 0 {
        let left = libm::exp(-decay);
        return threads.for_each(values.chunks_mut(4 * BUNDLE * length), |rows| {
            let mut columns = vec![[0.0; BUNDLE]; length];
            for bundle in rows.chunks_mut(BUNDLE * length) {
                for (lane, row) in bundle.chunks(length).enumerate() {
                    columns.iter_mut().zip(row).for_each(|(column, value)| column[lane] = value * left);
                }
                line.solve(&mut columns);
                for (lane, row) in bundle.chunks_mut(length).enumerate() {
                    columns.iter().zip(row).for_each(|(column, value)| *value = column[lane]);
                }
            }
        });
    }
    let stride: usize = shape.size[..axis].iter().product();
    let mut strips: Vec<Vec<&mut [f64]>> = Vec::new();
    for block in values.chunks_mut(stride * length) {
        let first = strips.len();
        strips.resize_with(first + stride.div_ceil(STRIP), || Vec::with_capacity(length));
        for layer in block.chunks_mut(stride) {
            strips[first..].iter_mut().zip(layer.chunks_mut(STRIP)).for_each(|(strip, part)| strip.push(part));
        }
    }
    threads.for_each(strips.into_iter(), |mut strip| line.solve(&mut strip));
}

/// Solves `x - D x'' = b` on a line by a pass forwards and one backwards, with positive weights only.
struct Line {
    /// For each place: the weights of its own value and of the one before, forwards and then backwards.
    weights: Vec<[f64; 4]>,
    /// On a ring, the share of a pass's last value that comes round to each place.
    carried: Vec<f64>,
}

impl Line {
    fn new(length: usize, diffusion: f64, periodic: bool) -> Line {
        if periodic {
            let own = 2.0 / (1.0 + (1.0 + 4.0 * diffusion).sqrt());
            let power = |n: usize| n as f64 * libm::log1p(-own);
            let carried = (1..=length).map(|n| flushed(libm::exp(power(n)) / -libm::expm1(power(length)))).collect();
            return Line { weights: vec![[own, 1.0 - own, own, 1.0 - own]; length], carried };
        }
        // Thomas's algorithm. `excess` is the pivot less D, which can be had without cancellation.
        let mut excess = 1.0;
        let weights = (0..length).map(|place| {
            let pivot = if place + 1 < length { excess + diffusion } else { excess };
            excess = 1.0 + diffusion * excess / pivot;
            [1.0 / pivot, diffusion / pivot, 1.0, diffusion / pivot]
        });
        Line { weights: weights.collect(), carried: Vec::new() }
    }

    fn solve<Row: AsMut<[f64]>>(&self, rows: &mut [Row]) {
        let length = rows.len();
        for backwards in [false, true] {
            let place = |turn: usize| if backwards { length - 1 - turn } else { turn };
            let mut previous = vec![0.0; rows[0].as_mut().len()];
            for at in (0..length).map(place) {
                let [own, before] = [0, 1].map(|k| self.weights[at][k + 2 * usize::from(backwards)]);
                for (value, previous) in rows[at].as_mut().iter_mut().zip(&mut previous) {
                    *value = flushed(own * *value + before * *previous);
                    *previous = *value;
                }
            }
            for (turn, share) in self.carried.iter().enumerate().take_while(|carried| *carried.1 > 0.0) {
                rows[place(turn)].as_mut().iter_mut().zip(&previous).for_each(|(value, last)| *value += share * last);
            }
        }
    }
}
