//! The cells' surfaces, as one mesh.

use js_sys::{Array, Float32Array, Uint32Array};
use morula::{Cut, Tissue};
use wasm_bindgen::prelude::*;

use crate::convert;
use crate::errors::Result;
use crate::run::Run;

#[wasm_bindgen]
impl Run {
    /// `cut` is the three numbers of `from`, and then those of `to`.
    pub fn surfaces(&self, cut: Option<Vec<f64>>) -> Result<JsValue> {
        let mut positions = Vec::new();
        let mut normals = Vec::new();
        let mut cells = Vec::new();
        let mut triangles = Vec::new();
        for surface in self.0.visible_surfaces(cut.as_deref().map(cut_of).transpose()?) {
            let first = cells.len() as u32;
            triangles.extend(surface.triangles.as_flattened().iter().map(|vertex| first + vertex));
            positions.extend(surface.positions);
            normals.extend(surface.normals);
            cells.resize(positions.len(), surface.cell);
        }
        Ok(convert::object([
            ("size", Array::from_iter(self.0.lattice().size().map(JsValue::from)).into()),
            ("positions", Float32Array::from(positions.as_flattened()).into()),
            ("normals", Float32Array::from(normals.as_flattened()).into()),
            ("cells", Uint32Array::from(&cells[..]).into()),
            ("triangles", Uint32Array::from(&triangles[..]).into()),
        ]))
    }
}

/// An infinity stands for as far as the lattice goes.
fn cut_of(numbers: &[f64]) -> Result<Cut> {
    match numbers.as_chunks() {
        ([from, to], []) if numbers.iter().all(|&number| number == number.trunc()) => {
            Ok(Cut::between(from.map(|at| at as i32), to.map(|at| at as i32)))
        }
        _ => Err("a cut's `from` and `to` must be three whole numbers each".to_owned().into()),
    }
}
