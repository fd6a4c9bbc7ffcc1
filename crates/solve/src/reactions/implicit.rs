//! Substeps of extrapolated backward Euler, for networks of any stiffness.
//!
//! A substep is crossed in 1, 2, 3, ... equal steps, and the results are extrapolated to steps of no length (Hairer and
//! Wanner, Solving Ordinary Differential Equations II, IV.9). Each crossing raises the order by one, and the change
//! that it makes is the estimate of the error.
//!
//! One such substep can overshoot an equilibrium by a little: it multiplies the distance from it by a small negative
//! number. So substeps go in pairs of one length and one order, and the factor of a pair is a square.

use super::backward_euler::{BackwardEuler, Substep};
use super::kinetics::Kinetic;
use super::scales::Scales;
use super::sparse::Pattern;
use super::{events, is_bounded};
use crate::wide::{Real, Wide};

/// The orders at which a substep may end.
const ORDERS: [usize; 3] = [2, 4, 7];
const MOST_PAIRS: usize = 50_000;
const SHORTEST_SUBSTEP: f64 = 1e-280;
/// If a rate constant times the substep passes this, what cancels between fast processes needs wider numbers.
const STIFFEST_IN_F64: f64 = 1e4;

#[derive(Default)]
pub struct Implicit {
    pattern: Option<Pattern>,
    narrow: BackwardEuler<f64>,
    wide: BackwardEuler<Wide>,
}

/// A substep that is accurate.
struct Taken {
    amounts: Vec<f64>,
    events: Vec<Wide>,
    estimate: Estimate,
}

#[derive(Clone, Copy)]
struct Estimate {
    order: usize,
    /// As a share of what is allowed.
    error: f64,
}

/// For a substep that broke down.
const NO_ESTIMATE: Estimate = Estimate { order: 1, error: 5.0 };

impl Estimate {
    /// The factor on the substep's length that brings its error to a little less than is allowed.
    fn stretch(self) -> f64 {
        (0.8 * libm::pow(self.error, -1.0 / self.order as f64)).clamp(0.05, 20.0)
    }
}

/// Which of a pair a substep is.
#[derive(Clone, Copy, PartialEq)]
enum Turn {
    First,
    Second,
}

impl Implicit {
    /// Goes through the part of a step that is `left`, and returns whether it reached the end.
    pub fn advance(
        &mut self,
        kinetic: &Kinetic,
        amounts: &mut Vec<f64>,
        mut left: f64,
        events_by_batch: &mut [Wide],
    ) -> bool {
        let Implicit { pattern, narrow, wide } = self;
        let groups = kinetic.instances().map(|(_, pools)| pools);
        let pattern = &*pattern.get_or_insert_with(|| Pattern::new(amounts.len(), groups));
        let scales = &Scales::new(kinetic, amounts);
        let mut attempt = |start: &[f64], span: f64, time_after: f64, orders: &[usize], turn: Turn| {
            let substep = Substep::new(kinetic, pattern, scales, start, span, time_after);
            if substep.stiffness > STIFFEST_IN_F64 {
                extrapolate(wide, &substep, orders, turn)
            } else {
                extrapolate(narrow, &substep, orders, turn)
            }
        };
        let highest = &ORDERS[ORDERS.len() - 1..];
        let mut orders = &ORDERS[..];
        let mut longest = left;
        for _ in 0..MOST_PAIRS {
            if left <= 0.0 || longest < SHORTEST_SUBSTEP || !is_bounded(amounts) {
                break;
            }
            let both = if longest >= left { left } else { longest.min(left / 2.0) };
            let span = both / 2.0;
            let first = match attempt(amounts, span, left - span, orders, Turn::First) {
                Ok(first) => first,
                Err(estimate) => {
                    longest = both * estimate.stretch();
                    continue;
                }
            };
            let order = first.estimate.order;
            let has_order_to_spare = order < highest[0];
            match attempt(&first.amounts, span, left - both, &[order], Turn::Second) {
                Ok(second) => {
                    events::tally(kinetic, &first.events, events_by_batch);
                    events::tally(kinetic, &second.events, events_by_batch);
                    *amounts = second.amounts;
                    left -= both;
                    let stretch = first.estimate.stretch().min(second.estimate.stretch());
                    // A longer substep of a higher order is the cheaper way.
                    longest = both * if has_order_to_spare { stretch.max(4.0) } else { stretch };
                    orders = &ORDERS;
                }
                Err(_) if has_order_to_spare => orders = highest,
                Err(estimate) => longest = both * estimate.stretch(),
            }
        }
        left <= 0.0
    }
}

/// Takes a substep at the first of the `orders` that is accurate.
fn extrapolate<R: Real>(
    euler: &mut BackwardEuler<R>,
    substep: &Substep,
    orders: &[usize],
    turn: Turn,
) -> Result<Taken, Estimate> {
    let mut amounts = Extrapolation::default();
    let mut events = Extrapolation::default();
    let mut estimate = NO_ESTIMATE;
    for &order in orders {
        for steps in amounts.order() + 1..=order {
            let crossing = euler.cross(substep, steps).ok_or(NO_ESTIMATE)?;
            amounts.add(crossing.amounts);
            events.add(crossing.events);
        }
        let best = amounts.best();
        let scales = substep.scales.sparing_the_fleeting(substep.kinetic, best, substep.time_after);
        let error_below = |order: usize| {
            let mut errors = amounts.change_at(order);
            if turn == Turn::First {
                // What counts is what will be left of it after the second.
                euler.damp(substep.pattern, &mut errors);
            }
            scales.worst(errors.into_iter(), best)
        };
        // One change can be 0 by chance, so the one before it has a say.
        let error = if order > 2 { error_below(order).max(0.02 * error_below(order - 1)) } else { error_below(order) };
        estimate = Estimate { order, error };
        if error <= 1.0 {
            let mut events: Vec<Wide> = events.best().iter().map(|&events| events.into()).collect();
            let amounts = events::apply_what_is_there(substep.kinetic, substep.start, &scales.rounding, &mut events)
                .ok_or(NO_ESTIMATE)?;
            // The events must lead to the amounts whose error was estimated.
            let differences = amounts.iter().zip(best).map(|(got, best)| got - best.max(0.0));
            if scales.worst(differences, best) <= 1.0 {
                return Ok(Taken { amounts, events, estimate });
            }
            estimate = NO_ESTIMATE;
        }
    }
    Err(estimate)
}

/// Neville's scheme, for results of 1, 2, 3, ... steps whose error is a power series in the steps' length.
#[derive(Default)]
struct Extrapolation<R> {
    /// From the latest result alone, from the latest two, and so on.
    columns: Vec<Vec<R>>,
}

impl<R: Real> Extrapolation<R> {
    fn add(&mut self, mut result: Vec<R>) {
        let steps = self.columns.len() + 1;
        for (index, column) in self.columns.iter_mut().enumerate() {
            let weight = R::from((steps - index - 1) as f64 / (index + 1) as f64);
            for (new, old) in result.iter_mut().zip(column) {
                let difference = *new - std::mem::replace(old, *new);
                *new += weight * difference;
            }
        }
        self.columns.push(result);
    }

    fn order(&self) -> usize {
        self.columns.len()
    }

    fn best(&self) -> &[R] {
        &self.columns[self.order() - 1]
    }

    /// The result of an order, less that of the one below.
    fn change_at(&self, order: usize) -> Vec<R> {
        self.columns[order - 1].iter().zip(&self.columns[order - 2]).map(|(&higher, &lower)| higher - lower).collect()
    }
}
