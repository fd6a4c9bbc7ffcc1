//! What an SBML model does beside its rates: first values, assignment rules, changing compartments and events.
//!
//! Its symbols are custom values, and its formulas read only those and `time`.

use std::collections::BTreeMap;

use crate::model::formula::{Formula, Variable};
use crate::model::parameter::Parameter;
use crate::model::signal::Signal;

/// More events than this in one cell at one time are taken to set each other off for ever.
const MOST_EVENTS: usize = 10_000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Symbols {
    /// The first value of each by the file alone, or 0 if that gives it none.
    pub(crate) values: BTreeMap<Parameter, f64>,
    /// The first values that follow from others, which each cell computes. Each comes after those that it reads.
    pub(crate) starts: Vec<Definition>,
    /// Those that are needed and have no first value in the file, each with a mistake to show.
    pub(crate) lacking: Vec<(Parameter, String)>,
    /// All that a step can change.
    pub changed: Vec<Parameter>,
    /// In a compartment that changes, a species is integrated as its amount. These make the amounts, all at once.
    pub to_amounts: Vec<Definition>,
    /// These make concentrations of them again, all at once.
    pub from_amounts: Vec<Definition>,
    /// Each concentration with its compartment, if that can change.
    pub(crate) dilutions: Vec<(Parameter, Parameter)>,
    /// The assignment rules. Each comes after those that it reads.
    pub rules: Vec<Definition>,
    pub events: Vec<Event>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Definition {
    pub symbol: Parameter,
    pub value: Formula,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    pub trigger: Formula,
    /// A custom value without a name. It is 1 if the trigger held when it was last tested.
    pub memory: Parameter,
    pub(crate) priority: Option<Formula>,
    /// Whether it still happens if an earlier event makes its trigger false again.
    pub(crate) is_persistent: bool,
    /// Whether its values are computed when it is triggered, and not after the events that come before it.
    pub(crate) uses_values_from_trigger: bool,
    pub(crate) assignments: Vec<Definition>,
}

/// The symbols of one cell at one step.
pub struct State {
    pub values: BTreeMap<Parameter, f64>,
    pub step: u32,
}

impl State {
    fn get(&self, symbol: Parameter) -> f64 {
        self.values.get(&symbol).copied().unwrap_or(0.0)
    }

    fn evaluate(&self, formula: &Formula) -> f64 {
        formula.evaluate(|variable| match *variable {
            Variable::Signal(Signal::Base(symbol) | Signal::Effective(symbol)) => self.get(symbol),
            _ => self.step.into(),
        })
    }

    fn evaluate_all(&self, definitions: &[Definition]) -> Vec<f64> {
        definitions.iter().map(|definition| self.evaluate(&definition.value)).collect()
    }

    pub fn follow<'a>(&mut self, definitions: impl IntoIterator<Item = &'a Definition>) {
        for Definition { symbol, value } in definitions {
            self.values.insert(*symbol, self.evaluate(value));
        }
    }
}

impl Symbols {
    pub(super) fn formulas_of_step(&self) -> impl Iterator<Item = &Formula> {
        let assigned = self.events.iter().flat_map(|event| &event.assignments);
        let definitions = self.to_amounts.iter().chain(&self.from_amounts).chain(&self.rules).chain(assigned);
        let conditions = self.events.iter().flat_map(|event| event.priority.iter().chain([&event.trigger]));
        definitions.map(|definition| &definition.value).chain(conditions)
    }

    /// Gives a new cell its first values, but for those that it has been given, and carries out the events of its start.
    pub fn begin(&self, state: &mut State, is_given: impl Fn(Parameter) -> bool) -> Result<(), String> {
        state.follow(self.starts.iter().filter(|start| !is_given(start.symbol)));
        self.carry_out_events(state)
    }

    /// Tests the triggers, and again after each event. Of events with the same priority the first in the file is first.
    pub fn carry_out_events(&self, state: &mut State) -> Result<(), String> {
        let mut waiting: Vec<(usize, Option<Vec<f64>>)> = Vec::new();
        for _ in 0..MOST_EVENTS {
            for (index, event) in self.events.iter().enumerate() {
                let trigger = state.evaluate(&event.trigger);
                if trigger.is_nan() {
                    return Err(format!("the trigger `{}` of an SBML event is not a number", event.trigger.text));
                }
                let held = state.values.insert(event.memory, f64::from(trigger != 0.0)) == Some(1.0);
                if trigger != 0.0 && !held {
                    waiting
                        .push((index, event.uses_values_from_trigger.then(|| state.evaluate_all(&event.assignments))));
                } else if trigger == 0.0 && !event.is_persistent {
                    waiting.retain(|waiting| waiting.0 != index);
                }
            }
            let priority = |&place: &usize| {
                let priority = self.events[waiting[place].0].priority.as_ref();
                priority.map_or(f64::NEG_INFINITY, |priority| state.evaluate(priority))
            };
            let first = (0..waiting.len()).min_by(|a, b| priority(b).total_cmp(&priority(a)));
            let Some((index, values)) = first.map(|place| waiting.remove(place)) else { return Ok(()) };
            let assignments = &self.events[index].assignments;
            let values = values.unwrap_or_else(|| state.evaluate_all(assignments));
            self.assign(state, assignments, values);
        }
        Err("the events of the SBML model set each other off without end".into())
    }

    /// A compartment that changes its size keeps the amounts that it holds.
    fn assign(&self, state: &mut State, assignments: &[Definition], values: Vec<f64>) {
        let sizes: Vec<f64> = self.dilutions.iter().map(|&(_, compartment)| state.get(compartment)).collect();
        state.values.extend(assignments.iter().map(|assignment| assignment.symbol).zip(values));
        state.follow(&self.rules);
        for (&(species, compartment), before) in self.dilutions.iter().zip(sizes) {
            if state.get(compartment) != before {
                state.values.insert(species, state.get(species) * before / state.get(compartment));
            }
        }
        state.follow(&self.rules);
    }
}
