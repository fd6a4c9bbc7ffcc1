//! Small dense linear systems, by Gauss's elimination with partial pivoting.

/// Those of a singular matrix give solutions that are not finite.
#[derive(Default)]
pub struct Factors {
    /// Row after row: the multipliers below the diagonal, and the upper triangle.
    entries: Vec<f64>,
    /// The row with which each one changed places.
    pivots: Vec<usize>,
}

impl Factors {
    pub fn factor(&mut self, size: usize, entry: impl Fn(usize, usize) -> f64) {
        self.entries.clear();
        for row in 0..size {
            self.entries.extend((0..size).map(|column| entry(row, column)));
        }
        self.pivots.clear();
        for step in 0..size {
            let magnitude = |row: usize| self.entries[row * size + step].abs();
            let pivot = (step..size).fold(step, |best, row| if magnitude(row) > magnitude(best) { row } else { best });
            self.pivots.push(pivot);
            if pivot != step {
                (0..size).for_each(|column| self.entries.swap(step * size + column, pivot * size + column));
            }
            let (done, below) = self.entries.split_at_mut((step + 1) * size);
            let leading = &done[step * size + step..];
            for row in below.chunks_exact_mut(size).filter(|row| row[step] != 0.0) {
                let multiplier = row[step] / leading[0];
                row[step] = multiplier;
                row[step + 1..].iter_mut().zip(&leading[1..]).for_each(|(entry, above)| *entry -= multiplier * above);
            }
        }
    }

    /// Turns a right-hand side into its solution.
    pub fn solve(&self, side: &mut [f64]) {
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        for (step, &pivot) in self.pivots.iter().enumerate() {
            side.swap(step, pivot);
        }
        let rows = self.entries.chunks_exact(side.len()).enumerate();
        for (index, row) in rows.clone() {
            side[index] -= dot(&row[..index], side);
        }
        for (index, row) in rows.rev() {
            side[index] = (side[index] - dot(&row[index + 1..], &side[index + 1..])) / row[index];
        }
    }
}
