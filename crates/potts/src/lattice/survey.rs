//! Measurements of single cells, each in time proportional to the cell's box, and of contacts.

use std::collections::{HashMap, HashSet};

use smallvec::SmallVec;

use super::PackedLattice;
use super::grid::{Neighbourhood, Site, beside};
use super::label::{Label, OUTSIDE, Slot, kind_number, slot_of};

/// A cell's second moments about its centroid, along its principal axes.
pub struct Moments {
    /// Largest first; in two dimensions the third is 0.
    pub values: [f64; 3],
    pub axes: [[f64; 3]; 3],
}

/// Rows are read this many sites at a time, which the compiler turns into vectors.
const LANES: usize = 8;

#[inline(always)]
fn lanes(labels: &[Label], first: Site) -> &[Label; LANES] {
    labels[first..first + LANES].try_into().expect("the length is right")
}

impl PackedLattice {
    /// How many pairs (own site, perimeter neighbour) `counts` accepts, given the two labels.
    pub(super) fn count_pairs(&self, slot: Slot, counts: impl Fn(Label, Label) -> bool) -> f64 {
        let own = self.occupants[slot].label;
        let labels = self.labels();
        let mut pairs = 0_u64;
        self.for_each_row(slot, |first, _, row| {
            for done in (0..row.len()).step_by(LANES) {
                let mut found = [0_u32; LANES];
                for &offset in &self.grid.perimeter.offsets {
                    let others = lanes(labels, beside(first + done, offset));
                    for (found, &other) in found.iter_mut().zip(others) {
                        *found += u32::from(counts(own, other));
                    }
                }
                let of_own = row[done..].iter().zip(found).map(|(&label, found)| found * u32::from(label == own));
                pairs += u64::from(of_own.sum::<u32>());
            }
        });
        pairs as f64
    }

    pub(crate) fn recount_perimeter(&self, slot: Slot) -> f64 {
        self.count_pairs(slot, |own, other| (other != own) & (other != OUTSIDE))
    }

    /// The labels that a cell touches through these offsets, medium included, each with its number of pairs.
    pub fn touching(&self, slot: Slot, offsets: &[i32]) -> SmallVec<[(Label, u64); 16]> {
        let own = self.occupants[slot].label;
        let mut found = SmallVec::<[(Label, u64); 16]>::new();
        let mut latest = 0;
        let mut many = HashMap::new();
        self.for_each_site(slot, |site, _| {
            for other in offsets.iter().map(|&offset| self.labels[beside(site, offset)]) {
                if other == own || other == OUTSIDE {
                    continue;
                }
                if found.get(latest).is_none_or(|entry| entry.0 != other) {
                    // A wall can touch thousands of cells: past the first few they are found by hashing.
                    let among_first = found.iter().take(16).position(|entry| entry.0 == other);
                    let next = found.len();
                    latest = among_first
                        .unwrap_or_else(|| if next < 16 { next } else { *many.entry(other).or_insert(next) });
                    if latest == next {
                        found.push((other, 0));
                    }
                }
                found[latest].1 += 1;
            }
        });
        found
    }

    /// The unordered pairs of contact neighbours with different owners, as `[a * owners + b]` with `a <= b`.
    pub fn contacts(&self, owners: usize) -> Vec<u64> {
        let mut pairs = vec![0; owners * owners];
        for slot in self.occupied() {
            let own = kind_number(self.occupants[slot].label);
            for (other, count) in self.touching(slot, &self.grid.contact.offsets) {
                // A pair of cells is seen from both sides, and counted from one.
                if slot_of(other) < slot {
                    pairs[own.min(kind_number(other)) * owners + own.max(kind_number(other))] += count;
                }
            }
        }
        pairs
    }

    /// How many Moore-connected parts a cell has.
    pub fn pieces(&self, slot: Slot) -> u32 {
        let mut unreached: HashSet<Site> = self.sites(slot).into_iter().collect();
        let mut pieces = 0;
        self.for_each_site(slot, |start, _| {
            let mut frontier = Vec::from_iter(unreached.take(&start));
            pieces += frontier.len() as u32;
            while let Some(site) = frontier.pop() {
                for neighbour in self.grid.around(self.grid.point(site), Neighbourhood::Moore) {
                    frontier.extend(unreached.take(&self.grid.site(neighbour)));
                }
            }
        });
        pieces
    }

    pub fn moments(&self, slot: Slot) -> Moments {
        let mut products = [[0_i128; 3]; 3];
        self.for_each_fine_point(slot, |_, fine| {
            for (a, b) in [(0, 0), (0, 1), (0, 2), (1, 1), (1, 2), (2, 2)] {
                products[a][b] += i128::from(i64::from(fine[a]) * i64::from(fine[b]));
            }
        });
        let volume = self.volume(slot).max(1.0);
        let sums = self.bounds[slot].sums.map(i128::from);
        // Whole numbers up to the last division, so that a symmetric cell has exactly equal moments.
        let central = |a: usize, b: usize| (products[a.min(b)][a.max(b)] * volume as i128 - sums[a] * sums[b]) as f64;
        let spacing = self.space().fine_spacing();
        let moment = |a: usize, b: usize| central(a, b) / (volume * volume) * (spacing[a] * spacing[b]);
        Moments::of([0, 1, 2].map(|a| [0, 1, 2].map(|b| moment(a, b))), self.dimensions())
    }
}

impl Moments {
    /// Jacobi's rotations: they need only square roots, and leave a diagonal matrix as it is.
    fn of(mut matrix: [[f64; 3]; 3], dimensions: usize) -> Moments {
        let mut axes = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
        for (p, q) in [(0, 1), (0, 2), (1, 2)].into_iter().cycle().take(30) {
            if matrix[p][q].abs() <= 1e-18 * (matrix[p][p] + matrix[q][q]).abs() {
                continue;
            }
            let ratio = (matrix[q][q] - matrix[p][p]) / (2.0 * matrix[p][q]);
            let tangent = ratio.signum() / (ratio.abs() + (ratio * ratio + 1.0).sqrt());
            let cosine = 1.0 / (tangent * tangent + 1.0).sqrt();
            let turn = |a: f64, b: f64| (cosine * (a - tangent * b), cosine * (tangent * a + b));
            for row in &mut matrix {
                (row[p], row[q]) = turn(row[p], row[q]);
            }
            for k in 0..3 {
                (matrix[p][k], matrix[q][k]) = turn(matrix[p][k], matrix[q][k]);
                (axes[p][k], axes[q][k]) = turn(axes[p][k], axes[q][k]);
            }
        }
        let mut order = [0, 1, 2];
        order[..dimensions].sort_by(|&a, &b| matrix[b][b].total_cmp(&matrix[a][a]));
        let pointing_up = |axis: [f64; 3]| {
            let sign = axis.iter().find(|part| part.abs() > 1e-12).map_or(1.0, |part| part.signum());
            axis.map(|part| part * sign + 0.0)
        };
        Moments { values: order.map(|k| matrix[k][k].max(0.0)), axes: order.map(|k| pointing_up(axes[k])) }
    }
}
