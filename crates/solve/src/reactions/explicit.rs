//! Substeps of the classical Runge-Kutta method, for as long as they are the cheaper way to be accurate.

use morula_base::threads::Threads;

use super::kinetics::{Kinetic, highest};
use super::{NEGLIGIBLE, events};
use crate::wide::Wide;

/// The most that a rate constant times a substep may be. Within it no equilibrium is overshot.
const REACH: f64 = 0.5;
/// If a step needs more substeps than this, implicit ones are cheaper.
const MOST_SUBSTEPS: f64 = 32.0;
/// The estimated error that a substep may make, as a share of a pool's amount. The true one is far smaller.
const TOLERANCE: f64 = 1e-5;

#[derive(Default)]
pub struct Explicit {
    /// By instance.
    rates: Vec<f64>,
    events: Vec<f64>,
    /// By pool, the amounts at the middle of a substep, a first guess at its end, and its end.
    middle: Vec<f64>,
    guess: Vec<f64>,
    end: Vec<f64>,
}

impl Explicit {
    /// Returns the part of the step that is left.
    pub fn advance(
        &mut self,
        kinetic: &Kinetic,
        amounts: &mut Vec<f64>,
        events_by_batch: &mut [Wide],
        threads: &dyn Threads,
    ) -> f64 {
        let mut longest = REACH / kinetic.fastest_rate(amounts, &mut self.middle);
        let mut left = 1.0;
        while left > 0.0 && longest >= 1.0 / MOST_SUBSTEPS {
            let span = left / (left / longest).ceil().max(1.0);
            let Some(error) = self.try_substep(kinetic, amounts, span, threads) else { break };
            if error <= 1.0 {
                events::tally(kinetic, &self.events, events_by_batch);
                std::mem::swap(amounts, &mut self.end);
                left -= span;
            } else {
                longest = 0.9 * span / error.sqrt().sqrt();
            }
        }
        left
    }

    /// Sets `events` and `end`, and returns the error as a share of what is allowed. `None` if an amount would be
    /// negative or not finite.
    fn try_substep(&mut self, kinetic: &Kinetic, amounts: &[f64], span: f64, threads: &dyn Threads) -> Option<f64> {
        let Explicit { rates, events, middle, guess, end } = self;
        let advance = |rates: &[f64], time: f64, stage: &mut Vec<f64>| {
            amounts.clone_into(stage);
            events::apply(kinetic, rates, time, stage);
        };
        let add = |events: &mut [f64], rates: &[f64], time: f64| {
            for (events, rate) in events.iter_mut().zip(rates) {
                *events += time * rate;
            }
        };
        kinetic.rates_on(threads, amounts, rates);
        events.clear();
        events.extend(rates.iter().map(|rate| span / 6.0 * rate));
        advance(rates, span / 2.0, middle);
        kinetic.rates_on(threads, middle, rates);
        add(events, rates, span / 3.0);
        advance(rates, span / 2.0, middle);
        kinetic.rates_on(threads, middle, rates);
        add(events, rates, span / 3.0);
        advance(rates, span, guess);
        kinetic.rates_on(threads, guess, rates);
        add(events, rates, span / 6.0);
        advance(events, 1.0, end);

        // The estimate is against a result of lower order from the same stages. It is written over one of them.
        let mut is_sound = true;
        for (((&start, &end), middle), guess) in amounts.iter().zip(&*end).zip(&*middle).zip(&mut *guess) {
            let error = (end - start) - 2.0 / 3.0 * ((middle - start) + (*guess - start));
            is_sound &= (0.0..f64::INFINITY).contains(&end);
            *guess = error.abs() / (TOLERANCE * end + NEGLIGIBLE);
        }
        if is_sound { Some(highest(guess)) } else { None }
    }
}
