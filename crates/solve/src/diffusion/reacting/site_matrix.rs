//! A small linear system at each site of a block, one unknown for each field, worked on a column of sites at a time.

/// Only growth that is too fast for the substep brings a pivot below this. The error's estimate then shortens it.
const LEAST_PIVOT: f64 = 0.25;

pub struct SiteMatrix {
    /// By row, then column, then site.
    pub entries: Vec<Vec<Vec<f64>>>,
    /// By row, the right-hand side; in the end, the solution.
    pub sides: Vec<Vec<f64>>,
    multipliers: Vec<f64>,
}

/// `to -= a * b`.
fn subtract(to: &mut [f64], a: &[f64], b: &[f64]) {
    for ((to, a), b) in to.iter_mut().zip(a).zip(b) {
        *to -= a * b;
    }
}

impl SiteMatrix {
    pub fn new(fields: usize) -> SiteMatrix {
        let columns = vec![Vec::new(); fields];
        SiteMatrix { entries: vec![columns.clone(); fields], sides: columns, multipliers: Vec::new() }
    }

    /// Moves an unknown whose values are in its `sides` to the right-hand side of some rows.
    pub fn substitute(&mut self, known: usize, rows: &[usize]) {
        let values = std::mem::take(&mut self.sides[known]);
        for &row in rows {
            subtract(&mut self.sides[row], &self.entries[row][known], &values);
        }
        self.sides[known] = values;
    }

    /// Gaussian elimination among these rows and their columns, which leaves the last with its own unknown alone.
    pub fn eliminate(&mut self, order: &[usize]) {
        for (place, &pivot) in order.iter().enumerate() {
            let mut above = std::mem::take(&mut self.entries[pivot]);
            let side = std::mem::take(&mut self.sides[pivot]);
            above[pivot].iter_mut().for_each(|entry| *entry = entry.max(LEAST_PIVOT));
            let later = &order[place + 1..];
            for &row in later {
                let entries = &mut self.entries[row];
                if entries[pivot].iter().all(|&entry| entry == 0.0) {
                    continue;
                }
                self.multipliers.clear();
                self.multipliers.extend(entries[pivot].iter().zip(&above[pivot]).map(|(entry, pivot)| entry / pivot));
                for &column in later {
                    subtract(&mut entries[column], &self.multipliers, &above[column]);
                }
                subtract(&mut self.sides[row], &self.multipliers, &side);
            }
            self.entries[pivot] = above;
            self.sides[pivot] = side;
        }
    }

    /// Solves for these unknowns. The others have been substituted.
    pub fn solve(&mut self, order: &[usize]) {
        self.eliminate(order);
        for (place, &row) in order.iter().enumerate().rev() {
            for (side, pivot) in self.sides[row].iter_mut().zip(&self.entries[row][row]) {
                *side /= pivot;
            }
            self.substitute(row, &order[..place]);
        }
    }
}
