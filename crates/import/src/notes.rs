//! The notes on how a scene differs from the model that it was converted from.

use std::fmt;

use indexmap::IndexMap;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Note {
    LeftOut,
    Differs,
    Chosen,
}

const HEADINGS: [(Note, &str); 3] = [
    (Note::LeftOut, "Not imported:"),
    (Note::Differs, "Imported, but different here:"),
    (Note::Chosen, "Chosen by default:"),
];

/// Each message, with the places that it is about.
#[derive(Default)]
pub struct Notes(IndexMap<(Note, String), Vec<String>>);

impl Notes {
    /// `place` is empty for a note on the whole model.
    pub fn add(&mut self, note: Note, place: String, message: String) {
        let places = self.0.entry((note, message)).or_default();
        if !place.is_empty() && places.last() != Some(&place) {
            places.push(place);
        }
    }
}

impl fmt::Display for Notes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = Vec::new();
        for (wanted, heading) in HEADINGS {
            let mut entries = self.0.iter().filter(|((note, _), _)| *note == wanted).peekable();
            if entries.peek().is_some() {
                lines.push(heading.to_string());
            }
            for ((_, message), places) in entries {
                let separator = if places.is_empty() { "" } else { ": " };
                lines.push(format!("  {}{separator}{message}", places.join(", ")).replace(char::is_control, " "));
            }
        }
        if lines.is_empty() { f.write_str("Nothing was left out.") } else { f.write_str(lines.join("\n").trim_end()) }
    }
}
