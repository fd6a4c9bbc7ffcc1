//! Reads the field names of a struct whose fields serde cannot know when it is compiled.

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, Visitor};

use crate::model::names::unknown;

pub struct FieldNames<I> {
    valid: I,
    seen: Vec<&'static str>,
}

impl<I: Iterator<Item = &'static str> + Clone> FieldNames<I> {
    pub fn new(valid: I) -> Self {
        FieldNames { valid, seen: Vec::new() }
    }

    /// Refuses a name that is unknown or repeated.
    pub fn next<'de, A: MapAccess<'de>>(&mut self, map: &mut A) -> Result<Option<&'static str>, A::Error> {
        let Some(name) = map.next_key_seed(OneOf(self.valid.clone()))? else { return Ok(None) };
        if self.has_seen(name) {
            return Err(de::Error::duplicate_field(name));
        }
        self.seen.push(name);
        Ok(Some(name))
    }

    pub fn has_seen(&self, name: &str) -> bool {
        self.seen.contains(&name)
    }
}

/// Serde's own error for an unknown field needs a `'static` list of names, so ours is a message.
pub fn is_about_unknown_field(message: &str) -> bool {
    message.starts_with("unknown field ")
}

struct OneOf<I>(I);

impl<'de, I: Iterator<Item = &'static str> + Clone> DeserializeSeed<'de> for OneOf<I> {
    type Value = &'static str;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<&'static str, D::Error> {
        deserializer.deserialize_identifier(self)
    }
}

impl<I: Iterator<Item = &'static str> + Clone> Visitor<'_> for OneOf<I> {
    type Value = &'static str;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a field's name")
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<&'static str, E> {
        self.0.clone().find(|valid| *valid == name).ok_or_else(|| E::custom(unknown("field", name, self.0)))
    }
}
