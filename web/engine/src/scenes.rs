//! Where scenes come from: the bundled ones, and other tools' models.

use js_sys::Map;
use morula_import::Scale;
use morula_scene::model::names::unknown;
use morula_scene::model::parameter::Range;
use wasm_bindgen::prelude::*;

use crate::convert;
use crate::errors::Result;

#[wasm_bindgen]
pub fn examples() -> Vec<String> {
    morula::examples().map(String::from).collect()
}

#[wasm_bindgen]
pub fn example(name: &str) -> Result<String> {
    Ok(morula::example(name).ok_or_else(|| unknown("scene", name, morula::examples()))?.into())
}

#[wasm_bindgen(js_name = importModel)]
pub fn import_model(name: &str, files: &Map, site_size: Option<f64>, step_time: Option<f64>) -> Result<JsValue> {
    let checked = |name, value: Option<f64>| value.map(|value| Range(1e-9, 1e9).check(name, value)).transpose();
    let scale = Scale { site_size: checked("siteSize", site_size)?, step_time: checked("stepTime", step_time)? };
    let imported = morula_import::import_among(name, convert::files(files), scale)?;
    let files = convert::object(imported.files.iter().map(|(name, bytes)| (name.as_str(), convert::bytes(bytes))));
    Ok(convert::object([("scene", imported.scene.into()), ("files", files), ("notes", imported.notes.into())]))
}
