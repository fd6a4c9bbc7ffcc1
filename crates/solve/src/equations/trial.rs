//! One attempted substep of some rows, and the size of its error.

use std::ops::RangeInclusive;

use super::Systems;
use super::pace::{Allowance, Pace};

/// Tables have a column for each unknown.
#[derive(Default)]
pub struct Trial<'a> {
    ranges: &'a [RangeInclusive<f64>],
    pub times: Vec<f64>,
    pub lengths: Vec<f64>,
    pub start: Vec<f64>,
    pub first_rates: Vec<f64>,
    pub end: Vec<f64>,
    pub error: Vec<f64>,
    /// Each row's largest error, over what is allowed. It is infinite if anything is not finite.
    pub excess: Vec<f64>,
    peaks: Vec<f64>,
    allowances: Vec<Allowance>,
    /// The size of each row's largest value.
    largest: Vec<f64>,
}

impl<'a> Trial<'a> {
    pub fn new(ranges: &'a [RangeInclusive<f64>]) -> Self {
        Trial { ranges, ..Trial::default() }
    }

    pub fn rows(&self) -> usize {
        self.times.len()
    }

    pub fn unknowns(&self) -> usize {
        self.ranges.len()
    }

    /// Takes these rows out of the whole tables.
    pub fn begin(&mut self, rows: &[usize], paces: &[Pace], values: &[f64], peaks: &[f64]) {
        refill(&mut self.times, rows.iter().map(|&row| paces[row].time));
        refill(&mut self.lengths, rows.iter().map(|&row| paces[row].length));
        refill(&mut self.allowances, rows.iter().map(|&row| paces[row].allowance()));
        for (part, whole) in [(&mut self.start, values), (&mut self.peaks, peaks)] {
            part.clear();
            for column in whole.chunks_exact(paces.len()) {
                part.extend(rows.iter().map(|&row| column[row]));
            }
        }
        for table in [&mut self.first_rates, &mut self.end, &mut self.error] {
            table.resize(self.start.len(), 0.0);
        }
    }

    pub fn in_row<'t>(&self, table: &'t [f64], row: usize) -> impl Iterator<Item = f64> + use<'t> {
        table[row..].iter().step_by(self.rows()).copied()
    }

    pub fn within_range(&self, unknown: usize, value: f64) -> f64 {
        value.clamp(*self.ranges[unknown].start(), *self.ranges[unknown].end())
    }

    /// Whether a value is at an end of its range, and does not move away from it.
    pub fn is_stopped(&self, unknown: usize, value: f64, rate: f64) -> bool {
        let range = &self.ranges[unknown];
        (value <= *range.start() && rate <= 0.0) || (value >= *range.end() && rate >= 0.0)
    }

    /// The rates at this share of each row's substep. It first brings the values into their ranges.
    pub fn rates_at(&self, systems: &mut dyn Systems, share: f64, values: &mut [f64], rates: &mut [f64]) {
        let rows = self.rows();
        let is_bounded = |unknown: &usize| self.ranges[*unknown] != (f64::NEG_INFINITY..=f64::INFINITY);
        for unknown in (0..self.unknowns()).filter(is_bounded) {
            for value in &mut values[unknown * rows..][..rows] {
                *value = self.within_range(unknown, *value);
            }
        }
        let times: Vec<f64> =
            self.times.iter().zip(&self.lengths).map(|(time, length)| time + share * length).collect();
        systems.rates(&times, values, rates);
        for unknown in (0..self.unknowns()).filter(is_bounded) {
            for (rate, &value) in rates[unknown * rows..][..rows].iter_mut().zip(&values[unknown * rows..]) {
                if rate.is_finite() && self.is_stopped(unknown, value, *rate) {
                    *rate = 0.0;
                }
            }
        }
    }

    /// Sets `excess`.
    pub fn measure(&mut self) {
        let rows = self.rows();
        refill(&mut self.largest, std::iter::repeat_n(0.0, rows));
        for column in self.peaks.chunks_exact(rows) {
            self.largest.iter_mut().zip(column).for_each(|(largest, &peak)| *largest = larger(*largest, peak));
        }
        refill(&mut self.excess, std::iter::repeat_n(0.0, rows));
        for unknown in 0..self.unknowns() {
            for row in 0..rows {
                self.excess[row] = larger(self.excess[row], self.excess_of(unknown, row));
            }
        }
    }

    pub fn is_all_zero(&self, row: usize) -> bool {
        self.largest[row] == 0.0
    }

    /// The unknown with the largest excess; the first of several.
    pub fn worst(&self, row: usize) -> usize {
        (0..self.unknowns()).find(|&unknown| self.excess_of(unknown, row) == self.excess[row]).unwrap_or(0)
    }

    /// Where a row's numbers ceased to be finite, before that spread: the first rate that has no value a substep
    /// ahead, or else the largest.
    pub fn first_to_fail(&self, systems: &mut dyn Systems, row: usize) -> usize {
        let changes = self.first_rates.iter().zip(self.lengths.iter().cycle()).map(|(rate, length)| rate * length);
        let mut ahead: Vec<f64> = self.start.iter().zip(changes).map(|(start, change)| start + change).collect();
        let mut rates = vec![0.0; ahead.len()];
        self.rates_at(systems, 1.0, &mut ahead, &mut rates);
        let sizes = self.in_row(&rates, row).map(f64::abs).enumerate();
        sizes.min_by(|a, b| b.1.total_cmp(&a.1)).map_or(0, |(unknown, _)| unknown)
    }

    /// Each value is held to its own size, so a trace of one thing is as right as plenty of another.
    #[inline]
    fn excess_of(&self, unknown: usize, row: usize) -> f64 {
        let at = unknown * self.rows() + row;
        let allowance = self.allowances[row];
        let own = larger(larger(self.start[at].abs(), self.end[at].abs()), 1e-3 * self.peaks[at]);
        let mut least = allowance.of_largest * self.largest[row];
        if allowance.of_rate > 0.0 {
            let rate = self.first_rates[at];
            // Or else a value could leap past infinity.
            let is_free = allowance.is_switching && self.start[at] * rate <= 0.0;
            let most = if is_free { f64::INFINITY } else { 1e-3 * own / allowance.share };
            least = larger(least, most.min(allowance.of_rate * rate.abs()));
        }
        let excess = self.error[at].abs() / (allowance.share * larger(own, least) + 1e-300);
        if excess.is_finite() && self.end[at].is_finite() { excess } else { f64::INFINITY }
    }
}

/// Quicker than `f64::max`, which has to look for what is not a number.
#[inline]
fn larger(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

fn refill<T>(list: &mut Vec<T>, items: impl Iterator<Item = T>) {
    list.clear();
    list.extend(items);
}

/// Adds each table, times its weight, to `sum`.
pub fn add_weighted(sum: &mut [f64], weights: &[f64], tables: &[Vec<f64>]) {
    for (&weight, table) in weights.iter().zip(tables) {
        sum.iter_mut().zip(table).for_each(|(sum, term)| *sum += weight * term);
    }
}
