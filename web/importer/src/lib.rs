//! The native part of `importModel`. It is a module of its own, so that a page which imports nothing does not load it.

use std::collections::BTreeMap;

use morula_import::Scale;
use morula_scene::model::parameter::Range;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
#[derive(Clone, Default)]
pub struct Folder(BTreeMap<String, Vec<u8>>);

#[wasm_bindgen]
impl Folder {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Folder {
        Folder::default()
    }

    pub fn add(&mut self, name: String, bytes: Vec<u8>) {
        self.0.insert(name, bytes);
    }

    pub fn names(&self) -> Vec<String> {
        self.0.keys().cloned().collect()
    }

    pub fn take(&mut self, name: &str) -> Vec<u8> {
        self.0.remove(name).unwrap_or_default()
    }
}

#[wasm_bindgen(getter_with_clone)]
pub struct Imported {
    pub scene: String,
    pub files: Folder,
    pub notes: String,
}

/// A mistake is thrown as its message.
#[wasm_bindgen]
pub fn convert(name: &str, files: Folder, site_size: Option<f64>, step_time: Option<f64>) -> Result<Imported, String> {
    let checked = |name, value: Option<f64>| value.map(|value| Range(1e-9, 1e9).check(name, value)).transpose();
    let scale = Scale { site_size: checked("siteSize", site_size)?, step_time: checked("stepTime", step_time)? };
    let imported = morula_import::import_among(name, files.0, scale)?;
    Ok(Imported { scene: imported.scene, files: Folder(imported.files.into_iter().collect()), notes: imported.notes })
}
