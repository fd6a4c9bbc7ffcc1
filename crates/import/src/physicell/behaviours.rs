//! PhysiCell's names for signals and behaviours.

use super::Converter;
use super::definitions::Exchange;
use crate::draft::allowed;
use crate::notes::Note;

/// Our name for a quantity, and its value as `factor * theirs^power + added`.
pub struct Target {
    pub path: String,
    pub factor: f64,
    pub power: f64,
    pub added: f64,
}

impl Target {
    pub fn scaled(path: impl Into<String>, factor: f64) -> Target {
        Target { path: path.into(), factor, power: 1.0, added: 0.0 }
    }

    pub fn convert(&self, value: f64) -> f64 {
        self.factor * if self.power == 1.0 { value } else { value.max(0.0).powf(self.power) } + self.added
    }
}

impl Converter<'_> {
    /// A definition's name, from that name or from `cell type ID`.
    fn definition_named(&self, text: &str) -> Option<&str> {
        let id = text.strip_prefix("cell type ").and_then(|id| id.trim().parse::<f64>().ok());
        self.definitions
            .iter()
            .find(|(name, definition)| *name == text || (id.is_some() && definition.id == id))
            .map(|entry| entry.0.as_str())
    }

    fn custom(&self, text: &str) -> Option<Target> {
        let declared = || self.definitions.values().flat_map(|definition| &definition.custom);
        let name = match text.strip_prefix("custom:") {
            Some(name) => declared().find(|declared| *declared == name.trim())?,
            None => declared().nth(text.strip_prefix("custom ")?.parse().ok()?)?,
        };
        Some(Target::scaled(format!("custom.{}", allowed(name)), 1.0))
    }

    pub(super) fn signal(&self, text: &str) -> Option<Target> {
        Some(match text {
            "time" | "current time" | "global time" => Target::scaled("time", 1.0 / self.units.step),
            "volume" => self.units.in_sites("volume"),
            "contact with live cell" | "contact with live cells" => Target::scaled("neighbours", 1.0),
            _ if self.substrates.iter().any(|name| name == text) => {
                Target::scaled(format!("field.{}", allowed(text)), 1.0)
            }
            _ => match text.strip_prefix("contact with ") {
                Some(kind) => Target::scaled(format!("neighbours.{}", allowed(self.definition_named(kind)?)), 1.0),
                None => self.custom(text)?,
            },
        })
    }

    /// The parameter for a behaviour of a definition. If there is none, that is noted.
    pub(super) fn behaviour(&mut self, index: usize, text: &str, allows_volume: bool, place: &str) -> Option<Target> {
        let target = if allows_volume && text.eq_ignore_ascii_case("volume") {
            Some(self.units.in_sites("volume.target"))
        } else {
            self.parameter(index, text, place)
        };
        if target.is_none() {
            self.draft.note(
                Note::LeftOut,
                place.into(),
                format!("the behaviour `{text}` has no counterpart, or is not declared"),
            );
        }
        target
    }

    fn parameter(&mut self, index: usize, text: &str, place: &str) -> Option<Target> {
        let step = self.units.step;
        let definition = &mut self.definitions[index];
        let phase = if text == "cycle entry" {
            Some(0)
        } else {
            text.strip_prefix("exit from cycle phase ").and_then(|phase| phase.parse().ok())
        };
        if let Some(phase) = phase.filter(|&phase: &usize| phase < definition.phases.len()) {
            // Only one phase can be the random one.
            if *definition.acted_on.get_or_insert(phase) != phase {
                return None;
            }
            definition.rate_phase = Some(phase);
            return Some(Target::scaled("division.rate", step));
        }
        if let Some(cause) = ["apoptosis", "necrosis"].iter().position(|name| *name == text) {
            if *definition.cause_acted_on.get_or_insert(cause) != cause {
                self.draft.note(
                    Note::Differs,
                    place.into(),
                    "apoptosis and necrosis are one rate here, so what acts on each combines instead of adding up",
                );
            }
            return Some(Target { added: definition.death[1 - cause] * step, ..Target::scaled("death.rate", step) });
        }
        let scale = step * self.units.filling(definition.volume);
        for substrate in &self.substrates {
            let field = allowed(substrate);
            let Exchange { secretion, target, .. } = definition.exchanges.get(substrate).copied().unwrap_or_default();
            match text.strip_prefix(substrate.as_str()) {
                Some(" uptake") => {
                    return Some(Target {
                        added: secretion * scale,
                        ..Target::scaled(format!("uptake.{field}"), scale)
                    });
                }
                Some(" export") => {
                    return Some(Target {
                        added: secretion * target * scale,
                        ..Target::scaled(format!("secretion.{field}"), scale / definition.volume)
                    });
                }
                Some(" secretion target" | " secretion saturation density") => {
                    return Some(Target::scaled(format!("secretion.{field}"), secretion * scale));
                }
                Some(" secretion") => {
                    self.draft.note(
                        Note::Differs,
                        place.into(),
                        "a changed secretion rate changes the source, but not how it saturates towards its target",
                    );
                    return Some(Target::scaled(format!("secretion.{field}"), target * scale));
                }
                _ => {}
            }
        }
        if let Some(kind) = text.strip_prefix("transition to ").or(text.strip_prefix("transform to ")) {
            return Some(Target::scaled(format!("transitions.{}", allowed(self.definition_named(kind)?)), step));
        }
        let pair =
            match (text.strip_prefix("asymmetric division to "), text.strip_prefix("extended asymmetric division to "))
            {
                (Some(other), _) => self.pair(self.definitions.get_index(index)?.0, self.definition_named(other)?),
                // A name may itself hold " and ".
                (_, Some(both)) => both.match_indices(" and ").find_map(|(at, _)| {
                    Some(self.pair(self.definition_named(&both[..at])?, self.definition_named(&both[at + 5..])?))
                })?,
                _ => return self.custom(text),
            };
        Some(Target::scaled(format!("fates.{pair}"), 1.0))
    }
}
