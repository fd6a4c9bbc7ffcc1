//! A scene being put together, and the notes on how it differs from its source.

use std::fmt::Write;

use indexmap::IndexMap;
use morula_base::space::AXIS_NAMES;
use morula_scene::model::parameter::Digits;
use morula_scene::quoted;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Note {
    LeftOut,
    Differs,
    Chosen,
}

#[derive(Default)]
pub struct Kind {
    fields: IndexMap<&'static str, String>,
    maps: IndexMap<&'static str, IndexMap<String, String>>,
    lists: IndexMap<&'static str, Vec<String>>,
}

#[derive(Default)]
pub struct Draft {
    stem: String,
    pub settings: IndexMap<&'static str, String>,
    pub kinds: IndexMap<String, Kind>,
    pub cells: Vec<String>,
    pub fields: IndexMap<String, String>,
    pub timeline: Vec<String>,
    pub outputs: Option<String>,
    pub files: Vec<(String, Vec<u8>)>,
    /// Each with the places that it is about.
    notes: IndexMap<(Note, String), Vec<String>>,
}

/// A converted number, without the noise in its last digits.
pub fn number(value: f64) -> String {
    Digits(format!("{value:.11e}").parse().unwrap_or(value)).to_string()
}

pub fn list(values: impl IntoIterator<Item = f64>) -> String {
    format!("[{}]", values.into_iter().map(number).collect::<Vec<_>>().join(", "))
}

pub fn map<'a>(entries: impl IntoIterator<Item = (&'a str, String)>) -> String {
    format!(
        "{{{}}}",
        entries.into_iter().map(|(key, value)| format!("{}: {value}", quoted(key))).collect::<Vec<_>>().join(", ")
    )
}

/// A field's settings for the values at which its edges are held, given for the closed axes.
pub fn held_edges(edges: &[Option<[Option<f64>; 2]>]) -> Option<String> {
    let sides = |(axis, sides): (&'static str, [Option<f64>; 2])| [(axis, "min", sides[0]), (axis, "max", sides[1])];
    let closed: Vec<_> =
        AXIS_NAMES.into_iter().zip(edges).filter_map(|(axis, sides)| Some((axis, (*sides)?))).flat_map(sides).collect();
    let usual = closed.first()?.2;
    if closed.iter().all(|edge| edge.2 == usual) {
        return Some(format!("edge: {}", number(usual?)));
    }
    let held = closed.iter().filter_map(|&(axis, side, value)| Some(format!("{axis}_{side}: {}", number(value?))));
    Some(format!("edges: ({})", held.collect::<Vec<_>>().join(", ")))
}

/// Another tool's name as one that a scene allows.
pub fn allowed(name: &str) -> String {
    match name.trim() {
        "medium" | "*" => format!("{}_", name.trim()),
        name => name.replace(['.', '/', '`'], "_").replace(char::is_control, " "),
    }
}

impl Kind {
    pub fn set(&mut self, field: &'static str, value: impl Into<String>) {
        self.fields.insert(field, value.into());
    }

    pub fn constraint(&mut self, field: &'static str, target: f64, strength: f64) {
        self.set(field, format!("(target: {}, strength: {})", number(target), number(strength)));
    }

    pub fn put(&mut self, map: &'static str, key: &str, value: impl Into<String>) {
        self.maps.entry(map).or_default().insert(key.into(), value.into());
    }

    pub fn has(&self, map: &str, key: &str) -> bool {
        self.maps.get(map).is_some_and(|entries| entries.contains_key(key))
    }

    pub fn push(&mut self, list: &'static str, item: String) {
        self.lists.entry(list).or_default().push(item);
    }

    fn lines(&self) -> Vec<String> {
        let fields = self.fields.iter().map(|(name, value)| format!("{name}: {value}"));
        let maps = self
            .maps
            .iter()
            .map(|(name, entries)| format!("{name}: {}", map(entries.iter().map(|e| (e.0.as_str(), e.1.clone())))));
        fields
            .chain(maps)
            .chain(self.lists.iter().map(|(name, items)| format!("{name}: {}", block("[]", items.iter().cloned()))))
            .collect()
    }
}

/// Items on lines of their own, between two brackets.
fn block(brackets: &str, items: impl IntoIterator<Item = String>) -> String {
    let body: String = items.into_iter().map(|item| format!("\n    {},", item.replace('\n', "\n    "))).collect();
    format!("{}{body}{}{}", &brackets[..1], if body.is_empty() { "" } else { "\n" }, &brackets[1..])
}

impl Draft {
    pub fn new(stem: &str) -> Draft {
        Draft { stem: stem.into(), ..Draft::default() }
    }

    pub fn note(&mut self, note: Note, place: String, message: impl Into<String>) {
        let places = self.notes.entry((note, message.into())).or_default();
        places.extend((!place.is_empty() && places.last() != Some(&place)).then_some(place));
    }

    pub fn set_lattice(&mut self, size: &[f64], periodic: &[bool]) {
        let axes: Vec<_> = ["X", "Y", "Z"]
            .into_iter()
            .zip(periodic)
            .take(size.len())
            .filter(|axis| *axis.1)
            .map(|axis| axis.0)
            .collect();
        self.settings
            .insert("lattice", format!("(size: {}, periodic: [{}])", list(size.iter().copied()), axes.join(", ")));
    }

    /// Adds a file to go beside the scene, and returns its name as a RON string.
    pub fn attach(&mut self, what: &str, extension: &str, text: String) -> String {
        let number = if self.files.is_empty() { String::new() } else { format!("-{}", self.files.len() + 1) };
        let name = format!("{}-{what}{number}.{extension}", self.stem);
        self.files.push((name.clone(), text.into_bytes()));
        quoted(&name)
    }

    pub fn notes(&self) -> String {
        let mut text = String::new();
        for (note, heading) in [
            (Note::LeftOut, "Not imported:"),
            (Note::Differs, "Imported, but different here:"),
            (Note::Chosen, "Chosen by default:"),
        ] {
            for (index, ((_, message), places)) in self.notes.iter().filter(|entry| entry.0.0 == note).enumerate() {
                let separator = if places.is_empty() { "" } else { ": " };
                text += &if index == 0 { format!("{heading}\n") } else { String::new() };
                let _ = writeln!(text, "  {}{separator}{}", places.join(", "), message.replace(char::is_control, " "));
            }
        }
        if text.is_empty() { "Nothing was left out.".into() } else { text.trim_end().into() }
    }

    pub fn scene(&self, comment: &str) -> String {
        let mut parts: Vec<String> = self.settings.iter().map(|(name, value)| format!("{name}: {value}")).collect();
        if !self.fields.is_empty() {
            parts.push(format!(
                "fields: {}",
                block("{}", self.fields.iter().map(|(name, field)| format!("{}: {field}", quoted(name))))
            ));
        }
        parts.push(format!(
            "kinds: {}",
            block(
                "{}",
                self.kinds.iter().map(|(name, kind)| format!("{}: {}", quoted(name), block("()", kind.lines())))
            )
        ));
        parts.push(format!("cells: {}", block("[]", self.cells.iter().cloned())));
        parts.extend(
            (!self.timeline.is_empty()).then(|| format!("timeline: {}", block("[]", self.timeline.iter().cloned()))),
        );
        parts.extend(self.outputs.iter().map(|outputs| format!("outputs: {outputs}")));
        let comment: String =
            comment.split(['\n', '\r']).map(|line| format!("// {line}").trim_end().to_string() + "\n").collect();
        format!("{comment}{}\n", block("()", parts))
    }
}
