//! The fields' `reaction` formulas, as the solver evaluates them.

use std::ops::Range;

use morula_scene::model::FieldSpec;
use morula_scene::model::formula::{Formula, Frame, Program, Variable};
use morula_scene::model::signal::Signal;
use morula_solve::diffusion::{Columns, Reactions};

use super::sites::Sites;

/// The reactions of the fields that are solved together.
pub struct Compiled {
    pub rates: Program,
    rates_and_slopes: Program,
    pub reads_time: bool,
    can_jump: bool,
}

impl Compiled {
    /// `None` if none of the `members` has a reaction.
    pub fn of(members: &[usize], fields: &[FieldSpec]) -> Option<Compiled> {
        let written = || members.iter().map(|&member| fields[member].reaction.as_ref());
        written().flatten().next()?;
        let none = Formula::number(0.0);
        let rates: Vec<&Formula> = written().map(|reaction| reaction.unwrap_or(&none)).collect();
        let values: Vec<Variable> = members.iter().map(|&member| Variable::Field(member)).collect();
        let slopes: Vec<Formula> = rates.iter().flat_map(|rate| values.iter().map(|by| rate.derivative(by))).collect();
        let time = Variable::Signal(Signal::Time);
        let reads_time = rates.iter().any(|rate| rate.reads(&time));
        let can_jump = rates.iter().any(|rate| rate.jumps_with(&values));
        let varying: Vec<Variable> = values.into_iter().chain(reads_time.then_some(time)).collect();
        Some(Compiled {
            rates: Program::new(rates.iter().copied(), &varying),
            rates_and_slopes: Program::new(rates.iter().copied().chain(&slopes), &varying),
            reads_time,
            can_jump,
        })
    }
}

/// The same, with all else that they read in one solve.
pub struct Bound<'a> {
    pub compiled: &'a Compiled,
    pub sites: Sites<'a>,
    /// The value of `time` at the solve's start.
    pub began: f64,
}

impl Reactions for Bound<'_> {
    fn rates(&self, capacity: usize) -> Box<dyn Columns + '_> {
        Box::new(Evaluator { bound: self, frame: self.compiled.rates.frame(capacity) })
    }

    fn rates_and_slopes(&self, capacity: usize) -> Box<dyn Columns + '_> {
        Box::new(Evaluator { bound: self, frame: self.compiled.rates_and_slopes.frame(capacity) })
    }

    fn can_jump(&self) -> bool {
        self.compiled.can_jump
    }

    fn reads_time(&self) -> bool {
        self.compiled.reads_time
    }
}

struct Evaluator<'a> {
    bound: &'a Bound<'a>,
    frame: Frame<'a>,
}

impl Columns for Evaluator<'_> {
    fn evaluate(&mut self, sites: Range<usize>, time: f64, values: &[Vec<f64>]) {
        let Evaluator { bound, frame } = self;
        frame.hold(sites.len(), &|variable, column| bound.sites.read(variable, sites.start, column));
        for (index, values) in values.iter().enumerate() {
            frame.varying_mut(index).copy_from_slice(&values[sites.clone()]);
        }
        if bound.compiled.reads_time {
            frame.varying_mut(values.len()).fill(bound.began + time);
        }
        frame.run();
    }

    fn nudge(&mut self, field: usize, amount: f64) {
        self.frame.varying_mut(field).iter_mut().for_each(|value| *value += amount);
        self.frame.run();
    }

    fn column(&self, index: usize) -> &[f64] {
        self.frame.output(index)
    }
}
