//! A rate's formula that reads concentrations, as the integrator evaluates it within a step.

use std::ops::Range;
use std::sync::Arc;

use morula_scene::model::formula::{Formula, Program, Variable};
use morula_solve::reactions::RateFormula;

use crate::cells::columns::CELLS_A_COLUMN;

/// A formula, compiled for a solver that varies its `inputs`.
pub struct Compiled {
    formula: Formula,
    inputs: Vec<Variable>,
    values: Program,
    values_and_slopes: Program,
    can_jump: bool,
}

impl Compiled {
    /// Compiles it, unless what is `kept` is still right.
    pub fn cached(kept: &mut Option<Arc<Compiled>>, formula: &Formula, inputs: &[Variable]) -> Arc<Compiled> {
        kept.take_if(|kept| kept.formula != *formula || kept.inputs != inputs);
        Arc::clone(kept.get_or_insert_with(|| Arc::new(Compiled::new(formula, inputs))))
    }

    fn new(formula: &Formula, inputs: &[Variable]) -> Compiled {
        let smooth = formula.with_jumps_held(inputs);
        let slopes: Vec<Formula> = inputs.iter().map(|input| smooth.derivative(input)).collect();
        Compiled {
            formula: formula.clone(),
            inputs: inputs.into(),
            values: Program::new([&smooth], inputs),
            values_and_slopes: Program::new([&smooth].into_iter().chain(&slopes), inputs),
            can_jump: formula.jumps_with(inputs),
        }
    }

    /// `held` has all that the formula reads, by slot, and `slots` is each instance's.
    pub fn bind(self: Arc<Self>, held: &[(Variable, Vec<f64>)], slots: &[usize]) -> Box<dyn RateFormula> {
        let by_instance =
            |by_slot: &[f64]| slots.iter().map(|&slot| by_slot.get(slot).copied().unwrap_or(0.0)).collect();
        let held = held.iter().filter(|(variable, _)| !self.inputs.contains(variable));
        let held = held.map(|(variable, by_slot)| (variable.clone(), by_instance(by_slot))).collect();
        Box::new(Bound { compiled: self, held, instances: slots.len() })
    }
}

struct Bound {
    compiled: Arc<Compiled>,
    /// By instance.
    held: Vec<(Variable, Vec<f64>)>,
    instances: usize,
}

impl Bound {
    /// `now` has only the rows of these instances.
    fn run(
        &self,
        program: &Program,
        outputs: usize,
        instances: Range<usize>,
        now: &[Vec<f64>],
        earlier: &[Vec<f64>],
    ) -> Vec<Vec<f64>> {
        let mut results = vec![Vec::with_capacity(instances.len()); outputs];
        let mut frame = program.frame(instances.len().min(CELLS_A_COLUMN));
        for first in instances.clone().step_by(CELLS_A_COLUMN) {
            let rows = first..instances.end.min(first + CELLS_A_COLUMN);
            frame.hold(rows.len(), &|variable, column| {
                let values = match variable {
                    Variable::Earlier(input) => earlier.get(*input),
                    _ => self.held.iter().find(|held| held.0 == *variable).map(|held| &held.1),
                };
                match values {
                    Some(values) => column.copy_from_slice(&values[rows.clone()]),
                    // A host has changed the formula since the Rules stage.
                    None => column.fill(0.0),
                }
            });
            for (input, values) in now.iter().enumerate() {
                frame.varying_mut(input).copy_from_slice(&values[first - instances.start..][..rows.len()]);
            }
            frame.run();
            for (output, results) in results.iter_mut().enumerate() {
                results.extend_from_slice(frame.output(output));
            }
        }
        results
    }
}

impl RateFormula for Bound {
    fn values(&self, rows: Range<usize>, now: &[Vec<f64>], earlier: &[Vec<f64>]) -> Vec<f64> {
        self.run(&self.compiled.values, 1, rows, now, earlier).swap_remove(0)
    }

    fn values_and_slopes(&self, now: &[Vec<f64>], earlier: &[Vec<f64>]) -> Vec<Vec<f64>> {
        self.run(&self.compiled.values_and_slopes, 1 + now.len(), 0..self.instances, now, earlier)
    }

    fn can_jump(&self) -> bool {
        self.compiled.can_jump
    }
}
