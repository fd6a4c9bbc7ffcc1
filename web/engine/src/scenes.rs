//! The bundled scenes.

use morula_scene::model::names::unknown;
use wasm_bindgen::prelude::*;

use crate::errors::Result;

#[wasm_bindgen]
pub fn examples() -> Vec<String> {
    morula::examples().map(String::from).collect()
}

#[wasm_bindgen]
pub fn example(name: &str) -> Result<String> {
    Ok(morula::example(name).ok_or_else(|| unknown("scene", name, morula::examples()))?.into())
}
