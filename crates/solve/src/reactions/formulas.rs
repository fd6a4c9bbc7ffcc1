//! Rates that are multiplied by a formula of the concentrations, which follows them through the step.
//!
//! No method can follow a rate through a jump, least of all one that holds an amount at its threshold. So whatever
//! decides a jump reads the concentrations at the start of a stretch of time, and a step with a jump is cut into many.

use std::ops::Range;

use super::kinetics::{Batch, Kinetic};

/// A factor of each instance's rate. Its arguments have a column for each input, and a row for each instance.
pub trait RateFormula: Send + Sync {
    /// Those of some instances. `now` has only their rows.
    fn values(&self, rows: Range<usize>, now: &[Vec<f64>], earlier: &[Vec<f64>]) -> Vec<f64>;

    /// All values, and then their derivatives by each input.
    fn values_and_slopes(&self, now: &[Vec<f64>], earlier: &[Vec<f64>]) -> Vec<Vec<f64>>;

    /// Whether it reads `earlier`.
    fn can_jump(&self) -> bool;
}

impl Batch {
    /// Makes the last `inputs` pools of each instance those whose concentrations its formula reads.
    pub fn with_inputs(mut self, inputs: usize) -> Batch {
        self.changes.extend(std::iter::repeat_n(0.0, inputs));
        self.orders.extend(std::iter::repeat_n(0.0, inputs));
        Batch { inputs, ..self }
    }

    fn all_rows(&self) -> Range<usize> {
        0..self.instances().len()
    }

    fn concentrations(&self, amounts: &[f64], dilution: &[f64]) -> Vec<Vec<f64>> {
        self.concentrations_of(self.all_rows(), amounts, dilution)
    }

    pub(super) fn concentrations_of(&self, rows: Range<usize>, amounts: &[f64], dilution: &[f64]) -> Vec<Vec<f64>> {
        let concentration = |pool: u32| amounts[pool as usize].max(0.0) * dilution[pool as usize];
        let column =
            |place: usize| self.some_instances(rows.clone()).map(|pools| concentration(pools[place])).collect();
        (self.changes.len() - self.inputs..self.changes.len()).map(column).collect()
    }

    fn jumping_formula(&self) -> Option<&dyn RateFormula> {
        self.formula.as_deref().filter(|formula| formula.can_jump())
    }
}

impl Kinetic {
    /// The slopes of a batch's rates times their formula, in the order of its pools.
    pub(super) fn slopes_with_formula(&self, batch: &Batch, formula: &dyn RateFormula, amounts: &[f64]) -> Vec<f64> {
        let mut rates = vec![0.0; batch.instances().len()];
        self.plain_rates(batch, batch.all_rows(), amounts, &mut rates);
        let mut slopes = Vec::with_capacity(batch.pools.len());
        self.for_each_plain_slope(batch, amounts, &mut |_, _, slope| slopes.push(slope));
        let columns = formula.values_and_slopes(&batch.concentrations(amounts, &self.dilution), &batch.earlier);
        let by_instance = batch.instances().zip(slopes.chunks_exact_mut(batch.changes.len()));
        for (instance, (pools, slopes)) in by_instance.enumerate() {
            slopes.iter_mut().for_each(|slope| *slope *= columns[0][instance]);
            for (&pool, by_input) in pools[pools.len() - batch.inputs..].iter().zip(&columns[1..]) {
                let slope = rates[instance] * by_input[instance] * self.dilution[pool as usize];
                // If the pool also takes part, its slope belongs there, beside what an event does to it.
                if let Some(place) = pools.iter().position(|&other| other == pool).filter(|_| slope.is_finite()) {
                    slopes[place] += slope;
                }
            }
        }
        slopes
    }

    pub(super) fn can_jump(&self) -> bool {
        self.batches.iter().any(|batch| batch.jumping_formula().is_some())
    }

    /// Begins a stretch of time at these amounts.
    pub(super) fn hold_jumps(&mut self, amounts: &[f64]) {
        for batch in self.batches.iter_mut().filter(|batch| batch.jumping_formula().is_some()) {
            batch.earlier = batch.concentrations(amounts, &self.dilution);
        }
    }

    /// Whether any rate would be another in a stretch that began at these amounts.
    pub(super) fn has_jumped(&self, amounts: &[f64]) -> bool {
        self.batches.iter().any(|batch| {
            batch.jumping_formula().is_some_and(|formula| {
                let now = batch.concentrations(amounts, &self.dilution);
                formula.values(batch.all_rows(), &now, &now) != formula.values(batch.all_rows(), &now, &batch.earlier)
            })
        })
    }
}
