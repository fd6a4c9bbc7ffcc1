//! The shape of a field's array, and sharing its rows between threads.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, i64x8};
use morula_base::space::Space;
use morula_base::threads::Threads;
use morula_base::vectorised;

use super::hexagonal::{SLANTED, Slant};

/// Rows go to threads in groups of about this many sites. Sums are taken by group, so they do not depend on threads.
const SITES_A_TASK: usize = 32_768;

/// Smaller values are set to 0, since subnormal numbers are slow.
const NEGLIGIBLE: f64 = 1e-250;

/// The sites of an array indexed `[z, y, x]`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Shape {
    pub axes: usize,
    pub size: [usize; 3],
    pub periodic: [bool; 3],
    pub hexagonal: bool,
}

/// Where a site meets the next one along an axis.
#[derive(Clone, Copy)]
pub struct Face {
    pub site: usize,
    pub next: usize,
    pub axis: usize,
}

impl Shape {
    pub fn of(space: &Space) -> Shape {
        Shape {
            axes: space.axes,
            size: space.size.map(|n| n as usize),
            periodic: space.periodic,
            hexagonal: space.hexagonal,
        }
    }

    pub fn sites(&self) -> usize {
        self.size.iter().product()
    }

    #[inline]
    pub(super) fn width(&self) -> usize {
        self.size[0]
    }

    pub(super) fn rows(&self) -> usize {
        self.size[1] * self.size[2]
    }

    /// The position of a row's first site.
    #[inline]
    pub(super) fn place(&self, row: usize) -> [usize; 3] {
        // A division would take as long as a short row.
        if self.axes == 2 { [0, row, 0] } else { [0, row % self.size[1], row / self.size[1]] }
    }

    /// The rows before and after one, along y or z. At a closed edge the row is its own neighbour.
    #[inline]
    pub(super) fn beside(&self, row: usize, axis: usize) -> [usize; 2] {
        let at = self.place(row)[axis];
        let last = self.size[axis] - 1;
        let stride = if axis == 1 { 1 } else { self.size[1] };
        let round = if self.periodic[axis] { last * stride } else { 0 };
        [if at > 0 { row - stride } else { row + round }, if at < last { row + stride } else { row - round }]
    }

    /// The first and the last x, each between its neighbours on a row that wraps round.
    #[inline]
    pub(super) fn row_ends(&self) -> [[usize; 3]; 2] {
        let last = self.width() - 1;
        [[last, 0, last.min(1)], [last.saturating_sub(1), last, 0]]
    }

    #[inline]
    pub(super) fn row<'a, T>(&self, array: &'a [T], row: usize) -> &'a [T] {
        &array[row * self.width()..][..self.width()]
    }

    /// The sites with one coordinate along an axis.
    pub(super) fn layer(&self, axis: usize, at: usize) -> impl Iterator<Item = usize> {
        let stride: usize = self.size[..axis].iter().product();
        (at * stride..self.sites()).step_by(stride * self.size[axis]).flat_map(move |first| first..first + stride)
    }

    /// Visits each pair of neighbours once.
    pub(super) fn for_each_face(&self, mut visit: impl FnMut(Face)) {
        let width = self.width();
        for row in 0..self.rows() {
            let first = row * width;
            let last = first + width - 1;
            for site in first..last {
                visit(Face { site, next: site + 1, axis: 0 });
            }
            if self.periodic[0] {
                visit(Face { site: last, next: first, axis: 0 });
            }
            for axis in 1..self.axes {
                let [_, next_row] = self.beside(row, axis);
                if next_row != row {
                    for x in 0..width {
                        visit(Face { site: first + x, next: next_row * width + x, axis });
                    }
                }
            }
            for Slant { along, neighbour, .. } in self.slants_to(row, 1) {
                for (x, next) in along.zip(neighbour..) {
                    visit(Face { site: first + x, next, axis: SLANTED });
                }
            }
        }
    }

    /// The results of `work` on each task's range of sites.
    pub(super) fn map_tasks(&self, threads: &dyn Threads, work: impl Fn(Range<usize>) -> f64 + Sync) -> Vec<f64> {
        let firsts = (0..self.sites()).step_by(SITES_A_TASK);
        threads.map(firsts, |first| work(first..self.sites().min(first + SITES_A_TASK)))
    }

    /// Gives `out` this shape, and has `fill` write each row. A short `fill` is inlined, and so gets wide vectors.
    pub(super) fn fill_rows<T: Clone + Default + Send>(
        &self,
        out: &mut Vec<T>,
        threads: &dyn Threads,
        fill: impl Fn(usize, &mut [T]) + Sync,
    ) {
        self.fill_and_sum_rows(
            out,
            threads,
            #[inline(always)]
            |row, out| {
                fill(row, out);
                0.0
            },
        );
    }

    /// The same, and sums what `fill` returns.
    pub(super) fn fill_and_sum_rows<T: Clone + Default + Send>(
        &self,
        out: &mut Vec<T>,
        threads: &dyn Threads,
        fill: impl Fn(usize, &mut [T]) -> f64 + Sync,
    ) -> f64 {
        out.resize(self.sites(), T::default());
        let rows_a_task = SITES_A_TASK.div_ceil(self.width());
        let task = |(task, rows): (usize, &mut [T])| {
            let fill = &fill;
            vectorised!({
                let mut sum = 0.0;
                for (row, values) in (task * rows_a_task..).zip(rows.chunks_mut(self.width())) {
                    sum += fill(row, values);
                }
                sum
            })
        };
        threads.map(out.chunks_mut(rows_a_task * self.width()).enumerate(), task).into_iter().sum()
    }
}

/// So many sums are kept running, which the compiler can vectorise without changing the result.
const LANES: usize = 16;

#[inline(always)]
fn total(sums: [f64; LANES]) -> f64 {
    let fours: [f64; 4] = std::array::from_fn(|k| (sums[k] + sums[k + 8]) + (sums[k + 4] + sums[k + 12]));
    (fours[0] + fours[2]) + (fours[1] + fours[3])
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    vectorised!({
        let (a_groups, a_rest) = a.as_chunks::<LANES>();
        let (b_groups, b_rest) = b.as_chunks::<LANES>();
        let mut sums = [0.0; LANES];
        for (a, b) in a_groups.iter().zip(b_groups) {
            sums = std::array::from_fn(|k| sums[k] + a[k] * b[k]);
        }
        total(sums) + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
    })
}

/// A field's total. It is summed in runs, which keeps the rounding small.
pub fn sum(values: &[f64]) -> f64 {
    values.chunks(1024).map(|run| dot(run, &[1.0; 1024][..run.len()])).sum()
}

/// The sum of the absolute values.
pub fn sum_of_sizes(values: &[f64]) -> f64 {
    vectorised!({
        let (groups, rest) = values.as_chunks::<LANES>();
        let mut sums = [0.0; LANES];
        for group in groups {
            sums = std::array::from_fn(|k| sums[k] + group[k].abs());
        }
        total(sums) + rest.iter().map(|value| value.abs()).sum::<f64>()
    })
}

/// The highest of some numbers, or 0.
pub fn highest(values: &[f64], quantity: impl Fn(f64) -> f64) -> f64 {
    vectorised!({
        let (groups, rest) = values.as_chunks::<LANES>();
        let mut highest = [0.0; LANES];
        for group in groups {
            highest = std::array::from_fn(|k| larger(quantity(group[k]), highest[k]));
        }
        rest.iter().map(|&value| quantity(value)).chain(highest).fold(0.0, |highest, value| larger(value, highest))
    })
}

/// One instruction, which `f64::max` is not. If either is not a number, it is the second.
#[inline(always)]
pub fn larger(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

#[inline(always)]
pub fn flushed(value: f64) -> f64 {
    if value.abs() < NEGLIGIBLE { 0.0 } else { value }
}

/// Which values a field can have.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sign {
    NotNegative,
    Any,
}

impl Sign {
    /// The value, or 0 if it is negligible or has the wrong sign. What is not finite stays so.
    #[inline(always)]
    pub(super) fn kept(self, value: f64) -> f64 {
        if (value < NEGLIGIBLE) & (value > self.lowest_dropped()) { 0.0 } else { value }
    }

    #[inline(always)]
    pub(super) fn kept_of_eight<S: Simd>(self, values: f64x8<S>) -> [f64; 8] {
        let is_dropped = values.simd_lt(NEGLIGIBLE) & values.simd_gt(self.lowest_dropped());
        *(values.bitcast::<i64x8<S>>() & !is_dropped.to_vector()).bitcast::<f64x8<S>>()
    }

    #[inline(always)]
    fn lowest_dropped(self) -> f64 {
        if self == Sign::Any { -NEGLIGIBLE } else { f64::NEG_INFINITY }
    }

    /// How large a value counts as, while an iteration may still leave it with the wrong sign.
    #[inline(always)]
    pub(super) fn size(self, value: f64) -> f64 {
        if self == Sign::Any { value.abs() } else { value }
    }
}

/// The first `count` groups of eight. A loop over slices of one length has no bounds checks.
#[inline(always)]
pub(super) fn eights<T>(values: &[T], count: usize) -> &[[T; 8]] {
    &values.as_chunks().0[..count]
}
