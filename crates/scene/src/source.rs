//! A scene's text with its overrides spliced in, and the way back from a position to what the user wrote.

use std::ops::Range;
use std::sync::Arc;

use morula_base::space::AXIS_NAMES;

use super::outline::{Flaw, Node};
use super::report;
use super::syntax::{holds_map, quoted};
use crate::model::group::Behaviours;
use crate::model::names::unknown;

#[derive(Clone, Debug)]
struct Splice {
    inserted: Range<usize>,
    removed: usize,
    /// `PATH=VALUE`.
    argument: String,
}

#[derive(Clone, Debug)]
pub struct Source {
    pub name: String,
    pub text: String,
    original: Arc<str>,
    splices: Vec<Splice>,
    pub behaviours: Behaviours,
}

impl Source {
    pub fn new(name: &str, text: &str) -> Source {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        Source {
            name: name.into(),
            original: text.as_str().into(),
            text,
            splices: Vec::new(),
            behaviours: Behaviours::default(),
        }
    }

    pub fn outline(&self) -> Result<Node, String> {
        Node::of(&self.text).map_err(|flaw| self.report(&flaw))
    }

    /// Shows a flaw in the file, or in the override that brought it.
    pub fn report(&self, (span, message): &Flaw) -> String {
        let mut span = span.clone();
        for Splice { inserted, removed, argument } in self.splices.iter().rev() {
            if inserted.contains(&span.start) || inserted.contains(&span.end.saturating_sub(1)) {
                return report::at("--set", argument, 0..argument.len(), message);
            }
            let before =
                |at: usize| if at >= inserted.end { at + removed - inserted.len() } else { at.min(inserted.start) };
            span = before(span.start)..before(span.end);
        }
        report::at(&self.name, &self.original, span, message)
    }

    /// Replaces or adds the value at a path. `creates` lets it add a kind, or an item at the end of a list.
    pub fn set(&mut self, path: &str, value: &str, creates: bool) -> Result<(), String> {
        let argument = format!("{path}={value}");
        let refuse = |message: String| report::at("--set", &argument, 0..argument.len(), &message);
        let value = &value[Node::of(value).map_err(|flaw| refuse(flaw.1))?.value];
        let root = self.outline()?;
        let mut keys: Vec<String> = path.split('.').map(|key| key.trim().to_string()).collect();
        if keys.len() > morula_base::limits::NESTING || keys.iter().any(String::is_empty) {
            return Err(refuse("a path is names with dots between them".into()));
        }
        let kinds = root.child("kinds");
        let written = |path: [&str; 3]| path.iter().try_fold(kinds?, |node, key| node.child(key));
        let mut mirror = None;
        match keys.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["kinds", kind, ..] if !creates && kinds.and_then(|kinds| kinds.child(kind)).is_none() => {
                let known = kinds.iter().flat_map(|kinds| &kinds.children).map(|kind| &kind.key);
                return Err(refuse(unknown("kind", kind, known)));
            }
            // A pair is one number, whichever way it is written.
            ["kinds", a, "adhesion", b] if a != b && written([b, "adhesion", a]).is_some() => {
                mirror = Some(["kinds", b, "adhesion", a].map(String::from));
            }
            ["kinds", kind, "fates", pair] => {
                let reversed = pair.rsplit('/').collect::<Vec<_>>().join("/");
                if written([kind, "fates", &reversed]).is_some() {
                    keys[3] = reversed;
                }
            }
            ["kinds", kind, "drive", axis] => {
                if kinds.and_then(|kinds| kinds.child(kind)?.child("drive")).is_none() {
                    let zeros = vec!["0"; root.nearest("lattice.size").children.len()].join(", ");
                    self.write(&keys[..3], &format!("[{zeros}]"), false, &argument).map_err(refuse)?;
                }
                keys[3] = AXIS_NAMES.iter().position(|name| *name == axis).map_or(axis.into(), |axis| axis.to_string());
            }
            _ => {}
        }
        if let Some(mirror) = mirror {
            self.write(&mirror, value, false, &argument).map_err(refuse)?;
        }
        self.write(&keys, value, creates, &argument).map_err(refuse)
    }

    fn write(&mut self, keys: &[String], value: &str, creates: bool, argument: &str) -> Result<(), String> {
        let root = Node::of(&self.text).map_err(|flaw| flaw.1)?;
        let (mut node, mut found) = (&root, 0);
        while let Some(child) = keys.get(found).and_then(|key| node.child(key)) {
            (node, found) = (child, found + 1);
        }
        let in_map = matches!(node.bracket, Some((_, b'{')));
        let (range, text) = match node.bracket {
            _ if found == keys.len() => (node.value.clone(), value.to_string()),
            None => return Err(format!("`{}` is a single value, with nothing inside it", keys[..found].join("."))),
            Some((_, b'[')) if !(creates && keys[found] == node.children.len().to_string()) => {
                let (list, items) = (keys[..found].join("."), node.children.len());
                return Err(format!("`{list}` has {items} items, numbered from 0, and none is `{}`", keys[found]));
            }
            Some((open, bracket)) => {
                let entry = if bracket == b'[' {
                    value.into()
                } else {
                    entry(&keys[found..], in_map, value, &self.behaviours)?
                };
                match node.children.last() {
                    None => (open + 1..open + 1, entry),
                    Some(last) if last.end == last.value.end => (last.end..last.end, format!(", {entry}")),
                    Some(last) => {
                        let lead = self.text[..last.start].rsplit('\n').next().unwrap_or("");
                        let gap = if lead.trim().is_empty() { format!("\n{lead}") } else { " ".into() };
                        (last.end..last.end, format!("{gap}{entry},"))
                    }
                }
            }
        };
        let inserted = range.start..range.start + text.len();
        self.splices.push(Splice { inserted, removed: range.len(), argument: argument.into() });
        self.text.replace_range(range, &text);
        Ok(())
    }
}

/// `key: value`, within the structs and maps that the rest of the path needs.
fn entry(keys: &[String], in_map: bool, value: &str, behaviours: &Behaviours) -> Result<String, String> {
    let key = &keys[0];
    let is_word = key.starts_with(char::is_alphabetic) && key.chars().all(|c| c.is_alphanumeric() || c == '_');
    if !in_map && !is_word {
        return Err(format!("the scene has nothing here that holds `{key}`"));
    }
    let holds_map = !in_map && holds_map(key, behaviours);
    let inner = match &keys[1..] {
        [] => value.into(),
        rest if holds_map => format!("{{{}}}", entry(rest, true, value, behaviours)?),
        rest => format!("({})", entry(rest, false, value, behaviours)?),
    };
    Ok(format!("{}: {inner}", if in_map { quoted(key) } else { key.clone() }))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(path: &str, value: &str) -> Result<String, String> {
        let text = r#"(lattice: (size: [4, 4]), kinds: {"a": (fates: {"a/b": 1}), "b": (adhesion: {"a": 2},)})"#;
        let mut source = Source::new("s.ron", text);
        source.set(path, value, false).map(|()| source.text)
    }

    #[test]
    fn overrides_replace_or_create() {
        assert!(after("lattice.size.1", "9 // tall").unwrap().contains("[4, 9]"));
        assert!(after("outputs.cells", "5").unwrap().ends_with(", outputs: (cells: 5))"));
        assert!(after("kinds.a.fates.b/a", "3").unwrap().contains(r#"{"a/b": 3}"#));
        assert!(after("kinds.a.drive.y", "3").unwrap().contains("drive: [0, 3]"));
        assert!(after("kinds.b.chemotaxis.o2.gaining.*", "0").unwrap().contains(r#"{"o2": (gaining: {"*": 0})}"#));
        assert!(after("kinds.a.adhesion.b", "7").unwrap().contains(r#"adhesion: {"a": 7}"#));
    }

    #[test]
    fn an_override_is_one_value_at_a_place_that_can_exist() {
        for (path, value) in
            [("steps", "1, seed: 2"), ("kinds.c.frozen", "true"), ("lattice.size.2", "1"), ("a b", "1")]
        {
            assert!(after(path, value).unwrap_err().contains("--set"), "{path}");
        }
    }
}
