//! Reads typed values from the script's objects, and remembers which, so that the rest can be listed as left out.

use std::cell::RefCell;
use std::collections::BTreeSet;

use super::script::{Entry, Script, Value};
use crate::draft::Draft;
use crate::notes::Note;
use crate::source::Source;

const NUMBERS: &str = "a list of numbers that are known before the model runs";

pub struct Reader<'a> {
    pub source: &'a Source,
    pub script: &'a Script<'a>,
    read: RefCell<BTreeSet<(usize, &'static str)>>,
}

/// An entry of an object.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    reader: &'a Reader<'a>,
    key: &'static str,
    pub value: Value<'a>,
    at: usize,
}

impl<'a> Reader<'a> {
    pub fn new(source: &'a Source, script: &'a Script<'a>) -> Reader<'a> {
        Reader { source, script, read: RefCell::default() }
    }

    pub fn setting(&'a self, key: &'static str, Entry { value, at }: Entry<'a>) -> Setting<'a> {
        Setting { reader: self, key, value, at }
    }

    /// Counts as read, whether it is there or not.
    pub fn get(&'a self, object: Option<usize>, key: &'static str) -> Option<Setting<'a>> {
        self.read.borrow_mut().insert((object?, key));
        let entry = self.script.heap.objects[object?].entries.get(key)?;
        Some(self.setting(key, *entry)).filter(|setting| !matches!(setting.value, Value::Undefined))
    }

    pub fn number(&'a self, object: Option<usize>, key: &'static str) -> Result<Option<f64>, String> {
        self.get(object, key).map(Setting::number).transpose()
    }

    pub fn required(&'a self, object: usize, key: &'static str) -> Result<Setting<'a>, String> {
        let at = self.script.heap.objects[object].at;
        self.get(Some(object), key)
            .ok_or_else(|| self.source.refusal(at, &format!("`{key}` is missing from the `conf` here")))
    }

    pub fn note_unread(&self, object: usize, draft: &mut Draft) {
        let read = self.read.borrow();
        for (key, entry) in &self.script.heap.objects[object].entries {
            if !read.contains(&(object, key.as_str())) {
                draft.note(Note::LeftOut, self.source.place(entry.at), format!("`{key}`"));
            }
        }
    }
}

impl<'a> Setting<'a> {
    pub fn place(self) -> String {
        self.reader.source.place(self.at)
    }

    pub fn refusal(self, wanted: &str) -> String {
        self.reader.source.refusal(self.at, &format!("`{}` must be {wanted}", self.key))
    }

    pub fn number(self) -> Result<f64, String> {
        let number = self.value.number().filter(|number| number.is_finite());
        number.ok_or_else(|| self.refusal("a number that is known before the model runs"))
    }

    pub fn items(self) -> Result<Vec<Setting<'a>>, String> {
        let items = self.reader.script.heap.items(self.value).ok_or_else(|| self.refusal(NUMBERS))?;
        Ok(items.iter().map(|&value| Setting { value, ..self }).collect())
    }

    /// Models write `NaN` where a value does not apply, and that is 0 here.
    pub fn numbers(self) -> Result<Vec<f64>, String> {
        let one = |item: Setting| match item.value {
            Value::Undefined => Ok(0.0),
            Value::Number(number) if number.is_nan() => Ok(0.0),
            _ => item.number().map_err(|_| self.refusal(NUMBERS)),
        };
        self.items()?.into_iter().map(one).collect()
    }
}
