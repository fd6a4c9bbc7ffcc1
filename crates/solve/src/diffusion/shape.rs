//! The shape of a field's array, and sharing its rows between threads.

use morula_base::space::Space;
use morula_base::threads::Threads;

/// Rows go to threads in groups of about this many sites. Sums are taken by group, so they do not depend on threads.
const SITES_A_TASK: usize = 32_768;

/// Smaller values are set to 0, since subnormal numbers are slow.
pub const NEGLIGIBLE: f64 = 1e-250;

#[derive(Clone, Copy, Default)]
pub struct Shape {
    pub axes: usize,
    pub size: [usize; 3],
    pub periodic: [bool; 3],
}

impl Shape {
    pub fn of(space: &Space) -> Shape {
        Shape { axes: space.axes, size: space.size.map(|n| n as usize), periodic: space.periodic }
    }

    pub fn sites(&self) -> usize {
        self.size.iter().product()
    }

    pub fn width(&self) -> usize {
        self.size[0]
    }

    /// A row's y and z.
    pub fn place(&self, row: usize) -> [usize; 3] {
        [0, row % self.size[1], row / self.size[1]]
    }

    /// The rows before and after one, along y or z. At a closed edge the row is its own neighbour.
    pub fn beside(&self, row: usize, axis: usize) -> [usize; 2] {
        let (at, last, stride) = (self.place(row)[axis], self.size[axis] - 1, if axis == 1 { 1 } else { self.size[1] });
        let round = if self.periodic[axis] { last * stride } else { 0 };
        [if at > 0 { row - stride } else { row + round }, if at < last { row + stride } else { row - round }]
    }

    #[inline]
    pub fn row<'a, T>(&self, array: &'a [T], row: usize) -> &'a [T] {
        &array[row * self.width()..][..self.width()]
    }

    /// Fills each row of `out`, and sums what `fill` returns.
    pub fn fill_rows<T: Clone + Default + Send>(
        &self,
        out: &mut Vec<T>,
        threads: &dyn Threads,
        fill: impl Fn(usize, &mut [T]) -> f64 + Sync,
    ) -> f64 {
        out.resize(self.sites(), T::default());
        let rows_a_task = SITES_A_TASK.div_ceil(self.width());
        let task = |(task, rows): (usize, &mut [T])| {
            rows.chunks_mut(self.width())
                .enumerate()
                .map(|(row, values)| fill(task * rows_a_task + row, values))
                .sum::<f64>()
        };
        threads.map(out.chunks_mut(rows_a_task * self.width()).enumerate(), task).into_iter().sum()
    }
}

/// In four running sums, which the compiler can vectorise without changing the result.
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a_fours, a_rest), (b_fours, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let sums =
        a_fours.iter().zip(b_fours).fold([0.0; 4], |sums, (a, b)| std::array::from_fn(|k| sums[k] + a[k] * b[k]));
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}

/// In runs, which keeps the rounding small.
pub fn sum(values: &[f64]) -> f64 {
    values.chunks(1024).map(|run| dot(run, &[1.0; 1024][..run.len()])).sum()
}

#[inline(always)]
pub fn flushed(value: f64) -> f64 {
    if value < NEGLIGIBLE { 0.0 } else { value }
}
