//! Pictures, in the form that a canvas takes.

use js_sys::{Uint8ClampedArray, Uint32Array};
use morula::Tissue;
use morula::browser::{self, Key};
use morula_scene::model::Colouring;
use serde_json::json;
use wasm_bindgen::prelude::*;

use crate::convert::{self, whole};
use crate::errors::Result;
use crate::run::Run;

#[wasm_bindgen]
impl Run {
    pub fn picture(&self, colour_by: Option<String>, has_caption: bool) -> Result<JsValue> {
        let (picture, legend) = browser::picture(&self.0, &self.colouring(colour_by)?, has_caption);
        Ok(convert::object(image([picture.width, picture.height], picture.pixels.into_iter(), &legend)))
    }

    pub fn png(&self, colour_by: Option<String>) -> Result<Vec<u8>> {
        Ok(self.0.picture(colour_by.as_deref())?.to_png())
    }

    /// An empty `background` is none, and whatever is not given is the scene's.
    pub fn section(&self, colour_by: Option<String>, background: Option<String>, z: Option<f64>) -> Result<JsValue> {
        let model = browser::model(&self.0);
        let background = match background.as_deref() {
            None => model.outputs.background,
            Some("") => None,
            Some(name) => Some(model.names.field(name)?),
        };
        let depth = model.space.size[2] as u32;
        let z = z.map_or(Ok(depth / 2), |z| whole("`z`", z, depth - 1))?;
        let scenery = browser::plane(&self.0, &self.colouring(colour_by)?, background, z as i32);
        let panel = &scenery.panels[0];
        let colours = panel.shades.iter().map(|&shade| scenery.shades[usize::from(shade)]);
        let ids = ("ids", Uint32Array::from(&panel.ids[..]).into());
        Ok(convert::object(image(panel.size, colours, &scenery.legend).into_iter().chain([ids])))
    }
}

impl Run {
    fn colouring(&self, name: Option<String>) -> Result<Colouring> {
        let model = browser::model(&self.0);
        Ok(name.map_or_else(|| Ok(model.outputs.colour_by.clone()), |name| Colouring::parse(&name, &model.names))?)
    }
}

type Entry = (&'static str, JsValue);

fn image([width, height]: [usize; 2], colours: impl Iterator<Item = [u8; 3]>, legend: &[Key]) -> [Entry; 4] {
    let opaque = Vec::from_iter(colours.map(|[red, green, blue]| [red, green, blue, u8::MAX]));
    let pixels = Uint8ClampedArray::from(opaque.as_flattened());
    let legend = convert::json(&legend.iter().map(legend_entry).collect());
    [("width", width.into()), ("height", height.into()), ("pixels", pixels.into()), ("legend", legend)]
}

fn legend_entry(key: &Key) -> serde_json::Value {
    match key {
        Key::Swatch(name, colour) => json!({ "name": name, "colour": colour }),
        Key::Ramp { name, ends, colours } => json!({ "name": name, "colours": colours, "ends": ends }),
    }
}
