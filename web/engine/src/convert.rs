//! Values on their way from and to JavaScript.

use std::collections::BTreeMap;

use js_sys::{Array, Map, Object, Uint8Array};
use morula::{Datum, Table};
use morula_scene::model::parameter::Digits;
use wasm_bindgen::prelude::*;

use crate::errors::Result;

/// JavaScript's own conversion would turn -1 into four billion, and NaN into 0.
pub fn whole(what: &str, number: f64, most: u32) -> Result<u32> {
    if number.fract() == 0.0 && (0.0..=f64::from(most)).contains(&number) {
        return Ok(number as u32);
    }
    Err(format!("{what} must be a whole number from 0 to {most}, not {}", Digits(number)).into())
}

pub fn cell_id(number: f64) -> Result<u32> {
    whole("a cell's id", number, u32::MAX)
}

/// A map from names to bytes.
pub fn files(map: &Map) -> BTreeMap<String, Vec<u8>> {
    let mut files = BTreeMap::new();
    map.for_each(&mut |bytes, name| {
        files.insert(name.as_string().unwrap_or_default(), Uint8Array::new(&bytes).to_vec());
    });
    files
}

pub fn object<'a>(entries: impl IntoIterator<Item = (&'a str, JsValue)>) -> JsValue {
    let pairs = Array::from_iter(entries.into_iter().map(|(key, value)| Array::of2(&key.into(), &value)));
    Object::from_entries(&pairs).expect("these are pairs").into()
}

pub fn bytes(bytes: &[u8]) -> JsValue {
    Uint8Array::from(bytes).into()
}

pub fn json(value: &serde_json::Value) -> JsValue {
    js_sys::JSON::parse(&value.to_string()).expect("this is JSON")
}

pub fn table(table: &Table) -> JsValue {
    let datum = |datum: &Datum| match datum {
        Datum::Whole(whole) => JsValue::from(*whole as f64),
        Datum::Number(number) => JsValue::from(*number),
        Datum::Text(text) => JsValue::from(&**text),
        _ => JsValue::NULL,
    };
    let columns = Array::from_iter(table.columns.iter().map(JsValue::from));
    let rows = Array::from_iter(table.rows.iter().map(|row| Array::from_iter(row.iter().map(datum))));
    object([("columns", columns.into()), ("rows", rows.into())])
}
