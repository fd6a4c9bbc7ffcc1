//! A simulation, for JavaScript.

use js_sys::Map;
use morula::{Cell, Datum, Link, LinkEnd, Options, Simulation, Tissue, browser};
use morula_scene::model::names::unknown;
use serde_json::json;
use wasm_bindgen::prelude::*;

use crate::convert::{self, cell_id, whole};
use crate::errors::Result;

#[wasm_bindgen]
pub struct Run(pub(crate) Simulation);

fn options() -> Options {
    Options::default().pixel_entities(false).threads(1)
}

impl Run {
    /// In the order of their ids.
    fn living(&self) -> impl Iterator<Item = &Cell> {
        self.0.cell_ids().into_iter().filter_map(|id| self.0.get(self.0.cell(id).ok()?))
    }
}

#[wasm_bindgen]
impl Run {
    #[wasm_bindgen(constructor)]
    pub fn new(text: &str, files: &Map, paths: Vec<String>, values: Vec<String>) -> Result<Run> {
        let mut scene = browser::scene_with_files(text, convert::files(files));
        for (path, value) in paths.iter().zip(values) {
            scene.set(path, value)?;
        }
        Ok(Run(Simulation::with_options(&scene, options())?))
    }

    #[wasm_bindgen(js_name = fromCheckpoint)]
    pub fn from_checkpoint(bytes: &[u8]) -> Result<Run> {
        Ok(Run(Simulation::from_checkpoint(bytes, options())?))
    }

    pub fn step(&mut self, steps: f64) -> Result<()> {
        Ok(self.0.advance(whole("the number of steps", steps, u32::MAX)?)?)
    }

    pub fn time(&self) -> u32 {
        self.0.clock().step()
    }

    pub fn finished(&self) -> bool {
        self.0.clock().is_finished()
    }

    pub fn seed(&self) -> String {
        browser::model(&self.0).seed.to_string()
    }

    #[wasm_bindgen(js_name = stateHash)]
    pub fn state_hash(&self) -> String {
        self.0.state_hash()
    }

    #[wasm_bindgen(js_name = sceneText)]
    pub fn scene_text(&self) -> String {
        self.0.scene().text().into()
    }

    pub fn files(&self) -> JsValue {
        let files = browser::document(self.0.scene()).files();
        convert::object(files.map(|(name, bytes)| (name, convert::bytes(bytes))))
    }

    pub fn warnings(&self) -> Vec<String> {
        self.0.warnings()
    }

    pub fn lattice(&self) -> Vec<u32> {
        self.0.lattice().ids()
    }

    pub fn activity(&self) -> Vec<u32> {
        self.0.lattice().activities()
    }

    pub fn field(&self, name: &str) -> Result<Vec<f64>> {
        let fields = self.0.fields();
        Ok(fields.get(name).ok_or_else(|| unknown("field", name, fields.names()))?.to_vec())
    }

    pub fn select(&self, kind: Option<String>, when: Option<String>) -> Result<Vec<u32>> {
        Ok(self.0.select(kind.as_deref(), when.as_deref())?)
    }

    pub fn kinds(&self) -> Result<Vec<u8>> {
        let model = browser::model(&self.0);
        self.living().map(|cell| Ok(model.names.kind(cell.kind())?)).collect()
    }

    pub fn centres(&self) -> Vec<f64> {
        self.living().flat_map(|cell| cell.centre(self.0.lattice())).collect()
    }

    pub fn values(&self, name: &str) -> Result<Vec<f64>> {
        Ok(self.0.values(name)?)
    }

    pub fn links(&self) -> JsValue {
        let entry = |link: Link| {
            let to = match link.to {
                LinkEnd::Cell(other) => json!(other),
                LinkEnd::Anchor(position) => json!(position),
                _ => json!(null),
            };
            json!({
                "cell": link.cell, "to": to, "strength": link.strength, "length": link.length, "breaksAt": link.breaks_at,
            })
        };
        convert::json(&self.0.links().into_iter().map(entry).collect())
    }

    pub fn table(&self, name: &str) -> Result<JsValue> {
        Ok(convert::table(&self.0.table(name)?))
    }

    pub fn csv(&self, name: &str, with_header: bool) -> Result<String> {
        let table = self.0.table(name)?;
        let header = table.columns.iter().filter(|_| with_header).map(|name| Datum::Text(name.as_str().into()));
        let values = Vec::from_iter(header.chain(table.rows.into_iter().flatten()));
        Ok(String::from_utf8_lossy(&browser::to_csv(&values, table.columns.len())).into())
    }

    pub fn set(&mut self, path: &str, value: &str) -> Result<()> {
        Ok(self.0.set(path, value)?)
    }

    #[wasm_bindgen(js_name = setParameter)]
    pub fn set_parameter(&mut self, path: &str, cells: Vec<f64>, values: Vec<f64>) -> Result<()> {
        if cells.len() != values.len() {
            return Err(
                format!("expected one value, or one for each of {} cells, not {}", cells.len(), values.len()).into()
            );
        }
        let cells: Vec<u32> = cells.into_iter().map(cell_id).collect::<Result<_>>()?;
        Ok(self.0.set_parameter(path, cells.into_iter().zip(values))?)
    }

    pub fn checkpoint(&self) -> Result<Vec<u8>> {
        Ok(self.0.checkpoint()?)
    }
}
