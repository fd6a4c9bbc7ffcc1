//! Takes typed values out of the configuration, so that what is left can be listed as left out.

use serde_json::{Map, Value};

use super::script::Script;
use crate::source::Source;

pub type Object = Map<String, Value>;

pub struct Reader<'a> {
    pub source: &'a Source,
    pub script: &'a Script,
    /// Where the object starts in the file.
    pub start: usize,
}

impl Reader<'_> {
    /// Where a key is written.
    fn offset(&self, key: &str) -> usize {
        self.script.key(key, self.start).unwrap_or(self.start)
    }

    pub fn place(&self, key: &str) -> String {
        self.source.place(self.offset(key))
    }

    pub fn refusal(&self, key: &str, wanted: &str) -> String {
        self.source.refusal(self.offset(key), &format!("`{key}` must be {wanted}"))
    }

    pub fn number(&self, object: &mut Object, key: &str) -> Result<Option<f64>, String> {
        object
            .shift_remove(key)
            .map(|value| value.as_f64().ok_or_else(|| self.refusal(key, "a number, or arithmetic on numbers")))
            .transpose()
    }

    /// A list of numbers or truth values. Models write `NaN` where a value does not apply.
    pub fn numbers_in(&self, key: &str, list: &Value) -> Result<Vec<f64>, String> {
        let one = |value: &Value| value.as_f64().or(value.as_bool().map(f64::from)).or(value.as_null().map(|()| 0.0));
        list.as_array()
            .and_then(|list| list.iter().map(one).collect())
            .ok_or_else(|| self.refusal(key, "a list of numbers, or of arithmetic on numbers"))
    }

    pub fn numbers(&self, object: &mut Object, key: &str) -> Result<Vec<f64>, String> {
        object.shift_remove(key).map_or(Ok(Vec::new()), |list| self.numbers_in(key, &list))
    }

    pub fn section(&self, config: &mut Object, key: &str) -> Result<Object, String> {
        match config.shift_remove(key) {
            Some(Value::Object(object)) => Ok(object),
            None => Ok(Map::new()),
            Some(_) => Err(self.refusal(key, "an object")),
        }
    }
}
