//! One cell's values and compartments.

use morula::{Cell, Datum, Tissue, browser};
use morula_scene::model::parameter::Parameter;
use serde_json::{Map, Value, json};
use wasm_bindgen::prelude::*;

use crate::errors::Result;
use crate::run::Run;
use crate::{convert, describe};

#[wasm_bindgen]
impl Run {
    pub fn cell(&self, id: f64) -> Result<JsValue> {
        let id = convert::cell_id(id)?;
        let model = browser::model(&self.0);
        let cell: &Cell = self.0.get(self.0.cell(id)?).expect("a living cell is a cell");
        let mut signals = Map::new();
        for name in describe::signals(&model) {
            insert_finite(&mut signals, &name, browser::value(&self.0, id, &name)?);
        }
        let mut parameters = Map::new();
        for path in Parameter::all_paths(&model.names) {
            if let Some(value) = self.0.parameter(id, &path)? {
                insert_finite(&mut parameters, &path, value.effective());
            }
        }
        let compartments = if model.names.species.is_empty() { Vec::new() } else { self.compartments(id)? };
        Ok(convert::json(&json!({
            "id": id,
            "kind": cell.kind(),
            "parent": cell.parent(),
            "signals": signals,
            "parameters": parameters,
            "compartments": compartments,
        })))
    }
}

impl Run {
    fn compartments(&self, id: u32) -> Result<Vec<Value>> {
        let species = &browser::model(&self.0).names.species;
        let tree = self.0.tree();
        let mut depth_of_cell = None;
        let mut found = Vec::new();
        for (number, row) in self.0.table("compartments")?.rows.iter().enumerate() {
            let [_step, _number, _parent, name, cell, volume, amounts @ ..] = &row[..] else { continue };
            if *cell == Datum::Whole(id.into()) {
                let depth = tree.depth(number) - *depth_of_cell.get_or_insert(tree.depth(number));
                let amounts = Map::from_iter(species.iter().cloned().zip(amounts.iter().map(number_in)));
                found.push(json!({ "name": name.to_string(), "depth": depth, "volume": number_in(volume), "amounts": amounts }));
            }
        }
        Ok(found)
    }
}

fn number_in(datum: &Datum) -> Value {
    if let Datum::Number(number) = datum { json!(number) } else { Value::Null }
}

/// A limit that is not set is infinite, and a value that the cell lacks is NaN.
fn insert_finite(values: &mut Map<String, Value>, name: &str, value: f64) {
    if value.is_finite() {
        values.insert(name.into(), value.into());
    }
}
