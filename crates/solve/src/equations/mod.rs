//! Many small systems of the same differential equations, each integrated over one step.
//!
//! A system is a row, and an unknown a column, so that the rates of all rows come from one pass over their formulas.
//! The rows take their substeps side by side, but each has its own time and length of substep: its result has the same
//! bits in any company. All begin with an explicit method, and those that prove stiff go on with an implicit one.

mod dormand_prince;
mod lu;
mod pace;
mod rosenbrock;
mod trial;

use std::ops::RangeInclusive;

use self::dormand_prince::DormandPrince;
use self::pace::{Pace, State};
use self::rosenbrock::Rosenbrock;
use self::trial::Trial;

/// The stiff rows that are taken together have matrices of about this many entries in all.
const MATRIX_ENTRIES: usize = 1 << 16;

/// The right-hand sides. Tables hold one column after another, and `times` run from 0 to 1 within the step.
pub trait Systems {
    /// The calls that follow are about these rows only, in this order.
    fn choose(&mut self, rows: &[usize]);

    /// A column for each unknown.
    fn rates(&mut self, times: &[f64], values: &[f64], rates: &mut [f64]);

    /// For each rate, a column for its derivative by each unknown and then one by time. They come filled with 0.
    fn slopes(&mut self, times: &[f64], values: &[f64], slopes: &mut [f64]);
}

/// A row that has not reached the end of the step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Failure {
    pub row: usize,
    /// The one that is most to blame.
    pub unknown: usize,
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    /// A rate or a value is not finite.
    NotFinite,
    /// No substep is short enough, as where a value goes to infinity.
    Unbounded,
    /// The step takes more than [`MOST_SUBSTEPS`].
    TooFast,
}

pub const MOST_SUBSTEPS: u32 = 1_000_000;

/// A way to take one substep in every row of a trial.
trait Method {
    /// The power of the substep's length with which its error grows.
    const ORDER: f64;

    /// Fills in the trial's `first_rates`, `end` and `error`.
    fn attempt(&mut self, systems: &mut dyn Systems, trial: &mut Trial);

    /// Whether stability, and not accuracy, has kept the last attempt short.
    fn is_held_back(&self, trial: &Trial, row: usize) -> bool;
}

/// Takes `values`, which has a column for each of the `ranges`, to the end of the step. A value stops at its range.
pub fn integrate(systems: &mut dyn Systems, ranges: &[RangeInclusive<f64>], values: &mut [f64]) -> Vec<Failure> {
    if values.is_empty() {
        return Vec::new();
    }
    let rows = values.len() / ranges.len();
    let peaks = first_sizes(values, rows);
    let mut run = Run { systems, trial: Trial::new(ranges), values, peaks, paces: vec![Pace::new(); rows] };
    run.finish(DormandPrince::default(), (0..rows).collect());

    let stiff: Vec<usize> = (0..rows).filter(|&row| run.paces[row].state == State::Stiff).collect();
    for some in stiff.chunks((MATRIX_ENTRIES / ranges.len().pow(2)).max(1)) {
        some.iter().for_each(|&row| run.paces[row].begin_stiff());
        run.finish(Rosenbrock::default(), some.to_vec());
    }
    let failure = |(row, pace): (usize, &Pace)| match pace.state {
        State::Failed { unknown, cause } => Some(Failure { row, unknown, cause }),
        _ => None,
    };
    run.paces.iter().enumerate().filter_map(failure).collect()
}

/// A value of 0 has no size of its own yet. Holding it to the first traces that reach it would take long.
fn first_sizes(values: &[f64], rows: usize) -> Vec<f64> {
    let mut largest = vec![0.0_f64; rows];
    for column in values.chunks_exact(rows) {
        largest.iter_mut().zip(column).for_each(|(largest, value)| *largest = largest.max(value.abs()));
    }
    let size = |(&value, largest): (&f64, &f64)| if value == 0.0 { 1e-9 * largest } else { value.abs() };
    values.iter().zip(largest.iter().cycle()).map(size).collect()
}

struct Run<'a> {
    systems: &'a mut dyn Systems,
    trial: Trial<'a>,
    values: &'a mut [f64],
    /// The largest size that each value has had in this step.
    peaks: Vec<f64>,
    paces: Vec<Pace>,
}

impl Run<'_> {
    /// Goes on with these rows until each is done, has failed, or needs the other method.
    fn finish<M: Method>(&mut self, mut method: M, mut rows: Vec<usize>) {
        let mut chosen = 0;
        while !rows.is_empty() {
            if rows.len() != chosen {
                self.systems.choose(&rows);
                chosen = rows.len();
            }
            self.trial.begin(&rows, &self.paces, self.values, &self.peaks);
            method.attempt(self.systems, &mut self.trial);
            self.trial.measure();
            for (place, &row) in rows.iter().enumerate() {
                self.judge(&method, place, row);
            }
            rows.retain(|&row| self.paces[row].state == State::Going);
        }
    }

    /// Accepts or rejects the attempt of a row, which has this place in the trial.
    fn judge<M: Method>(&mut self, method: &M, place: usize, row: usize) {
        let trial = &self.trial;
        let rows = self.paces.len();
        let pace = &mut self.paces[row];
        let excess = trial.excess[place];
        // A row of zeros has nothing by which to measure an error, so it sets out with any short and stable substep.
        let sets_out =
            || trial.is_all_zero(place) && trial.lengths[place] < 1e-12 && !method.is_held_back(trial, place);
        if excess <= 1.0 || (excess.is_finite() && (pace.must_accept() || sets_out())) {
            for (unknown, end) in trial.in_row(&trial.end, place).enumerate() {
                let at = unknown * rows + row;
                self.values[at] = trial.within_range(unknown, end);
                self.peaks[at] = self.peaks[at].max(self.values[at].abs());
            }
            return pace.accept(excess, M::ORDER, || method.is_held_back(trial, place), || trial.worst(place));
        }
        if let Some(unknown) = trial.in_row(&trial.first_rates, place).position(|rate| !rate.is_finite()) {
            pace.state = State::Failed { unknown, cause: Cause::NotFinite };
            return;
        }
        if !pace.is_at_shortest() {
            pace.reject(excess, M::ORDER, || trial.worst(place));
        } else if excess.is_finite() {
            pace.state = State::Failed { unknown: trial.worst(place), cause: Cause::Unbounded };
        } else if !self.round_to_zero(row) {
            let unknown = self.trial.first_to_fail(self.systems, place);
            self.paces[row].state = State::Failed { unknown, cause: Cause::NotFinite };
        }
    }

    /// Sets to 0 what has all but vanished, and says whether there was any. A value can reach 0 in a finite time under
    /// a rate that has no meaning beyond it, such as `-sqrt(y)`.
    fn round_to_zero(&mut self, row: usize) -> bool {
        let mut found = false;
        for at in (row..self.values.len()).step_by(self.paces.len()) {
            if self.values[at] != 0.0 && self.values[at].abs() < 1e-9 * self.peaks[at] {
                self.values[at] = 0.0;
                found = true;
            }
        }
        found
    }
}
