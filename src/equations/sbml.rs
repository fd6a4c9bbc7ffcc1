//! What an SBML model does to a cell beside its rates: at the cell's start, and at the end of each step.

use std::collections::BTreeSet;

use bevy_ecs::prelude::*;
use morula_scene::model::Kind;
use morula_scene::model::equations::symbols::{Definition, State, Symbols};
use morula_scene::model::formula::Variable;
use morula_scene::model::names::Names;
use morula_scene::model::parameter::{Group, Parameter};
use morula_scene::model::signal::Signal;
use morula_scene::model::trigger::Target;

use super::table::{Faults, Table};
use crate::cells::behaviours;
use crate::cells::value::Value;

/// Computes the first values of a cell that has been placed or has changed its kind. `own` are those that it has
/// drawn, or has from a file.
pub fn begin(cell: &mut EntityWorldMut, kind: &Kind, own: &[(Parameter, f64)], step: u32) {
    let Some(symbols) = &kind.equations.sbml else { return };
    let base = |symbol| behaviours::read_or_default(cell.as_readonly(), symbol).base;
    let customs = kind.values_of(Group::Custom).map(|(key, _)| Group::Custom.key(key));
    let mut state = State { values: customs.map(|symbol| (symbol, base(symbol))).collect(), step };
    let is_given = |symbol| {
        let is_from_former_kind = base(symbol) != kind.values[&symbol];
        kind.writes(symbol) || own.iter().any(|own| own.0 == symbol) || is_from_former_kind
    };
    // A trigger that is no number, or a value, ends the run in the cell's first step.
    let _ = symbols.begin(&mut state, is_given);
    for (symbol, value) in state.values {
        behaviours::write(cell, symbol, Value::new(value));
    }
}

/// Brings the assignment rules up to date in a cell whose values were set from outside the model.
pub fn follow_edit(cell: &mut EntityWorldMut, kind: &Kind, step: u32) {
    let Some(symbols) = kind.equations.sbml.as_ref().filter(|symbols| !symbols.rules.is_empty()) else { return };
    let as_read = |symbol| {
        let value = behaviours::read_or_default(cell.as_readonly(), symbol);
        (symbol, if symbols.changed.contains(&symbol) { value.base } else { value.effective })
    };
    let customs = kind.values_of(Group::Custom).map(|(key, _)| Group::Custom.key(key));
    let mut state = State { values: customs.map(as_read).collect(), step };
    state.follow(&symbols.rules);
    // One that is not finite ends the run in the cell's next step.
    for rule in symbols.rules.iter().filter(|rule| state.values[&rule.symbol].is_finite()) {
        behaviours::write(cell, rule.symbol, Value::new(state.values[&rule.symbol]));
    }
}

/// Evaluates all, and then sets all.
pub(super) fn define_together(table: &mut Table, definitions: &[Definition]) {
    let values: Vec<Vec<f64>> = definitions.iter().map(|definition| table.evaluate(&definition.value)).collect();
    for (definition, values) in definitions.iter().zip(values) {
        table.column_mut(Target::Parameter(definition.symbol)).copy_from_slice(&values);
    }
}

/// Applies the assignment rules, and carries out the events.
pub(super) fn finish_step(table: &mut Table, symbols: &Symbols, step: u32, names: &Names) -> Faults {
    for rule in &symbols.rules {
        define_together(table, std::slice::from_ref(rule));
    }
    let mut turned = BTreeSet::new();
    for event in &symbols.events {
        let memory = table.column(&Target::Parameter(event.memory).variable());
        let triggers = table.evaluate(&event.trigger).into_iter().zip(memory).enumerate();
        let has_turned = |trigger: f64, memory: f64| trigger.is_nan() || f64::from(trigger != 0.0) != memory;
        turned.extend(triggers.filter(|&(_, (trigger, &memory))| has_turned(trigger, memory)).map(|(row, _)| row));
    }
    let mut faults: Faults =
        turned.into_iter().filter_map(|row| Some((row, carry_out_events(table, symbols, row, step).err()?))).collect();
    for (target, column) in table.plan.targets.iter().zip(table.values.chunks_exact(table.rows)) {
        for (row, value) in column.iter().enumerate().filter(|(_, value)| !value.is_finite()) {
            faults
                .push((row, format!("the SBML model takes `{}` to {value}, which is not finite", target.name(names))));
        }
    }
    faults
}

fn carry_out_events(table: &mut Table, symbols: &Symbols, row: usize, step: u32) -> Result<(), String> {
    let in_row = table.plan.columns.iter().zip(table.values[row..].iter().step_by(table.rows));
    let values = in_row.filter_map(|(variable, &value)| match *variable {
        Variable::Signal(Signal::Base(symbol) | Signal::Effective(symbol)) => Some((symbol, value)),
        _ => None,
    });
    let mut state = State { values: values.collect(), step };
    symbols.carry_out_events(&mut state)?;
    for &symbol in &symbols.changed {
        table.column_mut(Target::Parameter(symbol))[row] = state.values[&symbol];
    }
    Ok(())
}
