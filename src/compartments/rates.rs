//! Rates that are formulas. Like rules, they are evaluated for each cell in the Rules stage.

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use morula_scene::model::chemistry::{Process, Rate};
use morula_scene::model::formula::Formula;
use morula_scene::model::parameter::Range;

use super::flows::Flows;
use super::{contents, name_of};
use crate::cells::columns::{self, Fault};
use crate::cells::signals::{Readings, Surroundings};
use crate::error::Result;
use crate::schedule::setup::Workers;

/// The value of each flow's formula: for each slot, with that for the fixed compartments in the medium's place.
#[derive(Resource, Default)]
pub struct FormulaRates(pub EntityHashMap<Vec<f64>>);

pub fn evaluate_formula_rates(
    readings: Readings,
    flows: Res<Flows>,
    workers: Res<Workers>,
    mut rates: ResMut<FormulaRates>,
) -> Result<()> {
    rates.0.clear();
    for flow in &flows.running {
        if let Rate::Formula(formula) = &flow.process.rate {
            let by_slot = rates_by_slot(readings.surroundings(), &workers, &flow.process, formula);
            rates.0.insert(flow.entity, by_slot.map_err(|cause| readings.now.clock.error(cause))?);
        }
    }
    Ok(())
}

fn rates_by_slot(
    around: Surroundings,
    workers: &Workers,
    process: &Process,
    formula: &Formula,
) -> Result<Vec<f64>, String> {
    let checked = |rate: f64| {
        Range::NOT_NEGATIVE.check(&formula.text, rate).map_err(|cause| format!("in {}, {cause}", process.title))
    };
    let slots = around.lattice.packed.slots();
    if !formula.needs_a_cell() {
        return Ok(vec![checked(around.evaluate(formula))?; slots]);
    }
    let is_place =
        |entity: Entity| process.places.iter().flatten().any(|place| place == name_of(around.entities, entity));
    let runs_in = |cell: Entity| {
        is_place(cell) || contents::layout(around.entities, cell).iter().any(|part| is_place(part.entity))
    };
    let found = columns::survey(around, workers, &around.lattice.cells(), |mut cells, found| {
        cells.retain(|cell| runs_in(cell.entity.id()));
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
