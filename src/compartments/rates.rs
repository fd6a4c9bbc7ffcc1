//! Rates that are formulas. Like rules, they are evaluated for each cell in the Rules stage. The concentrations
//! that they read are then followed through the Chemistry stage.

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use morula_scene::model::chemistry::{Process, Rate};
use morula_scene::model::formula::{Formula, Variable};
use morula_scene::model::parameter::Range;

use super::flows::Flows;
use super::{contents, name_of};
use crate::cells::columns::{self, Fault};
use crate::cells::gather::Memo;
use crate::cells::signals::{Readings, Senses, Surroundings};
use crate::error::Result;
use crate::schedule::setup::Workers;

/// A rate that falls to 0 with a concentration may be left this far below it by the integrator.
const OVERSHOOT: f64 = 1e-9;

/// By flow.
#[derive(Resource, Default)]
pub struct FormulaRates(pub EntityHashMap<Evaluated>);

/// Each list is by slot, with the fixed compartments in the medium's place.
pub struct Evaluated {
    pub rates: Vec<f64>,
    /// All that the formula reads, if any of it is a concentration.
    pub variables: Vec<(Variable, Vec<f64>)>,
}

pub fn evaluate_formula_rates(
    readings: Readings,
    flows: Res<Flows>,
    workers: Res<Workers>,
    mut rates: ResMut<FormulaRates>,
) -> Result<()> {
    rates.0.clear();
    for flow in &flows.running {
        if let Rate::Formula(formula) = &flow.process.rate {
            let evaluated = evaluate(readings.surroundings(), &workers, &flow.process, formula);
            rates.0.insert(flow.entity, evaluated.map_err(|cause| readings.now.clock.error(cause))?);
        }
    }
    Ok(())
}

fn evaluate(
    around: Surroundings,
    workers: &Workers,
    process: &Process,
    formula: &Formula,
) -> Result<Evaluated, String> {
    let memo = Memo::default();
    let around = around.remembering(&memo);
    let is_followed = !process.rate.species_read().is_empty();
    let by_slot = |variable: Variable| {
        let values = if variable.is_of_scene() {
            vec![around.read(&variable); around.lattice.packed.slots()]
        } else {
            columns::by_slot(around, &variable)
        };
        (variable, values)
    };
    Ok(Evaluated {
        rates: rates_by_slot(around, workers, process, formula, if is_followed { -OVERSHOOT } else { 0.0 })?,
        variables: if is_followed { formula.variables().into_iter().map(by_slot).collect() } else { Vec::new() },
    })
}

/// Values from `lowest` to 0 count as 0.
fn rates_by_slot(
    around: Surroundings,
    workers: &Workers,
    process: &Process,
    formula: &Formula,
    lowest: f64,
) -> Result<Vec<f64>, String> {
    let checked = |rate: f64| {
        let rate = if (lowest..0.0).contains(&rate) { 0.0 } else { rate };
        Range::NOT_NEGATIVE.check(&formula.text, rate).map_err(|cause| format!("in {}, {cause}", process.title))
    };
    let slots = around.lattice.packed.slots();
    if !formula.needs_a_cell() {
        return Ok(vec![checked(around.evaluate(formula))?; slots]);
    }
    let is_place =
        |entity: Entity| process.places.iter().flatten().any(|place| place == name_of(around.entities, entity));
    let is_kind_a_place = |kind: &String| process.places.iter().flatten().any(|place| place == kind);
    let by_kind: Vec<bool> = around.model.names.kinds.iter().map(is_kind_a_place).collect();
    let runs_in = |cell: &Senses| {
        by_kind[cell.cell.kind_index()]
            || contents::layout(around.entities, cell.entity.id()).iter().any(|part| is_place(part.entity))
    };
    let found = columns::survey(around, workers, &around.lattice.cells(), |mut cells, found| {
        cells.retain(runs_in);
        let mut faults = Vec::new();
        for (cell, rate) in cells.iter().zip(columns::evaluate(formula, &cells)) {
            match checked(rate) {
                Ok(rate) => found.push((cell.cell.slot(), rate)),
                Err(cause) => faults.push(Fault { cell: cell.cell.id(), cause }),
            }
        }
        faults
    })?;
    let mut rates = vec![0.0; slots];
    for (slot, rate) in found {
        rates[slot] = rate;
    }
    Ok(rates)
}
