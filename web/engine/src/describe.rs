//! What a scene holds.

use morula::adjustable::{self, parameters_of};
use morula::browser;
use morula_scene::model::{Colouring, Model};
use serde_json::json;
use wasm_bindgen::prelude::*;

use crate::convert;
use crate::run::Run;

#[wasm_bindgen]
impl Run {
    pub fn describe(&self) -> JsValue {
        let model = browser::model(&self.0);
        let Model { space, names, outputs, .. } = &*model;
        let kinds = names.kinds.iter().zip(&model.kinds);
        let kinds = kinds.map(|(name, kind)| json!({ "name": name, "colour": kind.colour, "frozen": kind.frozen }));
        convert::json(&json!({
            "size": space.size,
            "dimensions": space.axes,
            "periodic": space.periodic,
            "hexagonal": space.hexagonal,
            "steps": model.steps,
            "units": names.units.map(|units| json!({ "site": units.site, "step": units.step })),
            "kinds": Vec::from_iter(kinds),
            "fields": Vec::from_iter(&names.fields),
            "species": Vec::from_iter(&names.species),
            "measures": Vec::from_iter(model.measures.iter().map(|(name, _)| name)),
            "colourBy": name_of(&outputs.colour_by),
            "background": outputs.background.map(|field| &names.fields[field]),
            "colourings": colourings(&model),
            "adjustable": adjustable::all(&model),
        }))
    }
}

fn name_of(colouring: &Colouring) -> &str {
    match colouring {
        Colouring::Kind => "kind",
        Colouring::Cell => "cell",
        Colouring::Clone => "clone",
        Colouring::Cluster => "cluster",
        Colouring::Activity => "activity",
        Colouring::Value(name, _) => name,
    }
}

fn colourings(model: &Model) -> Vec<String> {
    let mut all = Vec::from(["kind", "cell", "clone", "cluster", "activity"].map(String::from));
    let parameters = model.kinds.iter().flat_map(|kind| parameters_of(model, kind));
    let paths = parameters.map(|parameter| parameter.path(&model.names));
    for name in signals(model).into_iter().chain(paths).chain([name_of(&model.outputs.colour_by).into()]) {
        if !all.contains(&name) {
            all.push(name);
        }
    }
    all
}

/// Those that say something about a cell of this scene.
pub fn signals(model: &Model) -> Vec<String> {
    let plain = [
        "volume",
        "perimeter",
        "length",
        "width",
        "age",
        "generation",
        "speed",
        "pressure",
        "neighbours",
        "free_surface",
    ];
    let mut all = Vec::from(plain.map(String::from));
    if !model.links.all().is_empty() {
        all.extend(["links", "tension"].map(String::from));
    }
    all.extend(model.names.fields.iter().map(|field| format!("field.{field}")));
    all.extend(model.names.species.iter().map(|species| format!("species.{species}")));
    all
}
