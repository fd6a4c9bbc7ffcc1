//! One parameter of one cell, and lists of them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// A parameter's base value, and its effective one: the base after rules.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Debug))]
pub struct Value {
    pub(crate) base: f64,
    pub(crate) effective: f64,
}

impl Value {
    /// A value that no rule has touched.
    pub fn new(value: f64) -> Value {
        Value { base: value, effective: value }
    }

    /// What placement, draws, growth and edits have set.
    pub fn base(&self) -> f64 {
        self.base
    }

    /// What the simulation uses.
    pub fn effective(&self) -> f64 {
        self.effective
    }

    /// Sets the base value. It is also the effective one until a rule next acts on it.
    pub fn set(&mut self, value: f64) {
        *self = Value::new(value);
    }
}

/// Values by key, sorted. Cells share one list until one of them changes it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<(u32, Value)>", into = "Vec<(u32, Value)>")]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(opaque, Debug, Clone))]
pub struct Values(Arc<[(u32, Value)]>);

impl From<Vec<(u32, Value)>> for Values {
    fn from(mut entries: Vec<(u32, Value)>) -> Values {
        entries.sort_by_key(|entry| entry.0);
        Values(entries.into())
    }
}

impl From<Values> for Vec<(u32, Value)> {
    fn from(values: Values) -> Self {
        values.0.to_vec()
    }
}

impl Values {
    pub fn get(&self, key: u32) -> Option<Value> {
        self.0.binary_search_by_key(&key, |entry| entry.0).ok().map(|index| self.0[index].1)
    }

    pub fn get_mut(&mut self, key: u32) -> Option<&mut Value> {
        let index = self.0.binary_search_by_key(&key, |entry| entry.0).ok()?;
        Some(&mut Arc::make_mut(&mut self.0)[index].1)
    }

    /// Sets base values, if the list has all their keys. Each entry says whether the effective value follows.
    pub fn set_bases(&mut self, bases: impl Iterator<Item = (u32, f64, bool)>) -> Option<()> {
        let entries = Arc::make_mut(&mut self.0);
        for (key, base, is_effective) in bases {
            let value = &mut entries[entries.binary_search_by_key(&key, |entry| entry.0).ok()?].1;
            *value = Value { base, effective: if is_effective { base } else { value.effective } };
        }
        Some(())
    }

    pub fn put(&mut self, key: u32, value: Value) {
        match self.0.binary_search_by_key(&key, |entry| entry.0) {
            Ok(index) if self.0[index].1 == value => {}
            Ok(index) => Arc::make_mut(&mut self.0)[index].1 = value,
            Err(index) => self.0 = [&self.0[..index], &[(key, value)], &self.0[index..]].concat().into(),
        }
    }

    pub fn entries(&self) -> &[(u32, Value)] {
        &self.0
    }

    pub fn effective(&self) -> impl Iterator<Item = (u32, f64)> + Clone + '_ {
        self.0.iter().map(|&(key, value)| (key, value.effective))
    }
}
