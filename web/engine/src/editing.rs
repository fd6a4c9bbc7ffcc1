//! What an editor needs: a scene's problems with their places, and the vocabulary of scenes.

use js_sys::Map;
use morula::Scene;
use morula::browser::scene_with_files;
use morula_scene::report::Finding;
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

use crate::convert;

#[wasm_bindgen]
pub fn diagnose(text: &str, files: &Map) -> JsValue {
    let scene = scene_with_files(text, convert::files(files));
    convert::json(&scene.findings().into_iter().map(|finding| problem(scene.text(), finding)).collect())
}

#[wasm_bindgen]
pub fn vocabulary() -> JsValue {
    convert::json(&json!(Scene::from_text("").vocabulary()))
}

fn problem(text: &str, finding: Finding) -> Value {
    let span = finding.span.unwrap_or_default();
    let before = &text[..text.floor_char_boundary(span.start)];
    let through = &text[..text.ceil_char_boundary(span.end)];
    json!({
        "severity": finding.severity,
        "message": finding.message,
        "from": before.encode_utf16().count(),
        "to": through.encode_utf16().count(),
        "line": before.matches('\n').count() + 1,
        "report": finding.report,
    })
}
