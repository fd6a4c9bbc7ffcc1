//! One parameter of one cell, and lists of them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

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

/// Values by key, sorted.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "Vec<(u32, Value)>", into = "Vec<(u32, Value)>")]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(opaque, Debug, Clone))]
pub struct Values(Entries);

#[derive(Clone, Debug)]
enum Entries {
    /// In the component itself, which spares a cache miss at each reading.
    Few(SmallVec<[(u32, Value); FEW]>),
    /// Cells share one list until one of them changes it.
    Many(Arc<[(u32, Value)]>),
}

const FEW: usize = 3;

impl Default for Values {
    fn default() -> Values {
        Values(Entries::Few(SmallVec::new()))
    }
}

impl PartialEq for Values {
    fn eq(&self, other: &Values) -> bool {
        self.entries() == other.entries()
    }
}

impl From<Vec<(u32, Value)>> for Values {
    fn from(mut entries: Vec<(u32, Value)>) -> Values {
        entries.sort_by_key(|entry| entry.0);
        Values(if entries.len() <= FEW { Entries::Few(entries[..].into()) } else { Entries::Many(entries.into()) })
    }
}

impl From<Values> for Vec<(u32, Value)> {
    fn from(values: Values) -> Self {
        values.entries().to_vec()
    }
}

impl Values {
    #[inline]
    fn place_of(&self, key: u32) -> Option<usize> {
        self.entries().binary_search_by_key(&key, |entry| entry.0).ok()
    }

    #[inline]
    pub fn get(&self, key: u32) -> Option<Value> {
        Some(self.entries()[self.place_of(key)?].1)
    }

    #[inline]
    pub fn get_mut(&mut self, key: u32) -> Option<&mut Value> {
        let place = self.place_of(key)?;
        let entries = match &mut self.0 {
            Entries::Few(entries) => &mut entries[..],
            Entries::Many(entries) => Arc::make_mut(entries),
        };
        Some(&mut entries[place].1)
    }

    /// Sets base values, if the list has all their keys. Each entry says whether the effective value follows.
    pub fn set_bases(&mut self, bases: impl Iterator<Item = (u32, f64, bool)>) -> Option<()> {
        for (key, base, is_effective) in bases {
            let value = self.get_mut(key)?;
            *value = Value { base, effective: if is_effective { base } else { value.effective } };
        }
        Some(())
    }

    pub fn put(&mut self, key: u32, value: Value) {
        if self.get(key) == Some(value) {
            return;
        }
        match self.get_mut(key) {
            Some(former) => *former = value,
            None => *self = [self.entries(), &[(key, value)]].concat().into(),
        }
    }

    #[inline]
    pub fn entries(&self) -> &[(u32, Value)] {
        match &self.0 {
            Entries::Few(entries) => entries,
            Entries::Many(entries) => entries,
        }
    }

    pub fn effective(&self) -> impl Iterator<Item = (u32, f64)> + Clone + '_ {
        self.entries().iter().map(|&(key, value)| (key, value.effective))
    }
}
