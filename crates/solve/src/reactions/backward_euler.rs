//! Crosses a substep in equal steps of backward Euler, in `f64` or in wider numbers.

use std::borrow::Cow;

use super::events;
use super::kinetics::{Batch, Kinetic};
use super::scales::Scales;
use super::sparse::{Matrix, Pattern};
use crate::wide::Real;

const MOST_ITERATIONS: usize = 30;
/// Newton's method ends when it changes no amount by more than this share of the error that is allowed.
const SETTLED: f64 = 1e-2;

/// What all crossings of one substep share.
pub struct Substep<'a> {
    pub kinetic: &'a Kinetic,
    pub pattern: &'a Pattern,
    pub scales: Cow<'a, Scales>,
    pub start: &'a [f64],
    span: f64,
    /// The part of the step that comes after it.
    pub time_after: f64,
    /// The fastest rate constant, times the span.
    pub stiffness: f64,
    /// The rates' slopes at the start.
    slopes: Vec<f64>,
}

impl<'a> Substep<'a> {
    pub fn new(
        kinetic: &'a Kinetic,
        pattern: &'a Pattern,
        scales: &'a Scales,
        start: &'a [f64],
        span: f64,
        time_after: f64,
    ) -> Substep<'a> {
        let stiffness = span * kinetic.fastest_rate(start, &mut Vec::new());
        let mut slopes = Vec::new();
        find_slopes(kinetic, start, &mut slopes);
        let scales = scales.allowing_for_rounding(kinetic, start, &slopes, span);
        Substep { kinetic, pattern, scales, start, span, time_after, stiffness, slopes }
    }
}

/// Where a crossing ends, and by which events.
pub struct Crossing<R> {
    pub amounts: Vec<f64>,
    pub events: Vec<R>,
}

#[derive(Default)]
pub struct BackwardEuler<R> {
    matrix: Matrix<R>,
    /// The slopes in the matrix, times the length of a step.
    slopes: Vec<f64>,
    /// By instance, the events of a step at the latest amounts.
    rates: Vec<f64>,
    /// By pool, what an iteration adds.
    change: Vec<R>,
}

/// The derivative of each instance's rate by each participant's amount.
fn find_slopes(kinetic: &Kinetic, amounts: &[f64], slopes: &mut Vec<f64>) {
    slopes.clear();
    kinetic.for_each_slope(amounts, |pool, change, slope| {
        // An empty pool does not grow by itself, however fast a trace would. Left in, that would limit the substep.
        let is_dormant = amounts[pool] == 0.0 && change * slope > 0.0;
        slopes.push(if is_dormant { 0.0 } else { slope });
    });
}

impl<R: Real> BackwardEuler<R> {
    /// Smooth rates need only the first of Newton's iterations, with the slopes at the substep's start: extrapolation
    /// removes that error with the rest. Where a rate has a corner, each step is iterated to its end, which finds the
    /// corner without shorter substeps. `None` if the substep is too long.
    pub fn cross(&mut self, substep: &Substep, steps: usize) -> Option<Crossing<R>> {
        let kinetic = substep.kinetic;
        let length = substep.span / steps as f64;
        let has_corners = kinetic.batches.iter().any(Batch::has_corner);
        let instances = kinetic.batches.iter().map(|batch| batch.instances().len()).sum();
        let mut crossing = Crossing { amounts: substep.start.to_vec(), events: vec![R::default(); instances] };
        substep.slopes.clone_into(&mut self.slopes);
        self.factor(substep, length)?;
        for _ in 0..steps {
            let before = has_corners.then(|| crossing.amounts.clone());
            self.change.clear();
            self.change.resize(crossing.amounts.len(), R::default());
            self.iterate(substep, length, &mut crossing.amounts);
            if let Some(before) = before {
                self.settle(substep, length, &before, &mut crossing.amounts)?;
            }
            self.add_events(kinetic, &mut crossing.events);
        }
        Some(crossing)
    }

    /// Lets errors in the amounts fade as they would in one step of the latest crossing.
    pub fn damp(&self, pattern: &Pattern, errors: &mut [f64]) {
        let mut damped: Vec<R> = errors.iter().map(|&error| error.into()).collect();
        self.matrix.solve(pattern, &mut damped);
        for (error, damped) in errors.iter_mut().zip(damped) {
            *error = damped.rounded();
        }
    }

    /// The rest of Newton's iterations, for a step that began at `before`.
    fn settle(&mut self, substep: &Substep, length: f64, before: &[f64], amounts: &mut [f64]) -> Option<()> {
        for _ in 0..MOST_ITERATIONS {
            for ((change, amount), &before) in self.change.iter_mut().zip(amounts.iter_mut()).zip(before) {
                *amount = amount.max(0.0);
                *change = R::from(before) - R::from(*amount);
            }
            find_slopes(substep.kinetic, amounts, &mut self.slopes);
            self.factor(substep, length)?;
            self.iterate(substep, length, amounts);
            if substep.scales.worst(self.change.iter().map(|change| change.rounded()), amounts) <= SETTLED {
                return Some(());
            }
        }
        None
    }

    /// Scales the slopes to a step's length, and factors the matrix of such a step.
    fn factor(&mut self, substep: &Substep, length: f64) -> Option<()> {
        for slope in &mut self.slopes {
            *slope *= length;
        }
        self.matrix.set_identity(substep.pattern);
        for (batch, pools, slopes) in substep.kinetic.with_slopes(&self.slopes) {
            for (&column, &slope) in pools.iter().zip(slopes).filter(|&(_, &slope)| slope != 0.0) {
                for (&row, &change) in pools.iter().zip(&batch.changes) {
                    self.matrix.add(substep.pattern, row, column, R::from(-slope).times(change));
                }
            }
        }
        self.matrix.factor(substep.pattern)
    }

    /// One of Newton's iterations. `change` comes with the amounts before the step, less the present ones.
    fn iterate(&mut self, substep: &Substep, length: f64, amounts: &mut [f64]) {
        substep.kinetic.rates(amounts, &mut self.rates);
        for rate in &mut self.rates {
            *rate *= length;
        }
        events::apply(substep.kinetic, &self.rates, 1.0, &mut self.change);
        self.matrix.solve(substep.pattern, &mut self.change);
        for (amount, &change) in amounts.iter_mut().zip(&self.change) {
            *amount = (R::from(*amount) + change).rounded();
        }
    }

    /// Adds the events that make up the step which the latest iteration has ended.
    fn add_events(&self, kinetic: &Kinetic, events: &mut [R]) {
        for (((_, pools, slopes), &rate), events) in kinetic.with_slopes(&self.slopes).zip(&self.rates).zip(events) {
            let mut own = R::from(rate);
            for (&pool, &slope) in pools.iter().zip(slopes) {
                own += R::from(slope) * self.change[pool as usize];
            }
            *events += own;
        }
    }
}
