//! A scene's text with its settings, and the way back from a position to what the user wrote.
//!
//! A setting takes the same time however long the text is: it is written in only when the whole text is asked for.

mod edits;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use morula_base::limits;
use morula_base::space::AXIS_NAMES;

pub use self::edits::View;
use self::edits::{Edits, Origin, Piece, Undo};
use crate::check::Problem;
use crate::model::group::Behaviours;
use crate::model::names::unknown;
use crate::outline::{Flaw, Node};
use crate::report::{self, Finding, Severity};
use crate::setting::Setting;
use crate::syntax::{holds_map, quoted};

/// A text, which is outlined once.
#[derive(Debug)]
struct Text {
    text: String,
    outline: OnceLock<Result<Node, Flaw>>,
}

impl Text {
    fn new(text: String) -> Arc<Text> {
        Arc::new(Text { text, outline: OnceLock::new() })
    }

    fn outline(&self) -> Result<&Node, &Flaw> {
        self.outline.get_or_init(|| Node::of(&self.text)).as_ref()
    }
}

#[derive(Clone, Debug)]
pub struct Source {
    pub name: String,
    pub behaviours: Behaviours,
    file: Arc<Text>,
    edits: Edits,
    /// The file with the edits, if it has been asked for since the last of them.
    edited: OnceLock<Arc<Text>>,
    /// The edited text is no longer than this.
    most_bytes: usize,
}

/// What a setting wrote, for taking it back.
pub struct Written(Vec<Undo>);

impl Source {
    pub fn new(name: &str, text: &str, behaviours: Behaviours) -> Source {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let most_bytes = text.len();
        let file = Text::new(text);
        Source { name: name.into(), behaviours, file, edits: Edits::default(), edited: OnceLock::new(), most_bytes }
    }

    fn edited(&self) -> &Text {
        if self.edits.is_empty() {
            return &self.file;
        }
        self.edited.get_or_init(|| {
            let mut text = String::with_capacity(self.file.text.len());
            self.write(&mut |stretch, _| text.push_str(stretch));
            Text::new(text)
        })
    }

    fn write<'a>(&'a self, out: &mut impl FnMut(&str, Origin<'a>)) {
        match self.file.outline() {
            Ok(root) => View::new(&self.file.text, root, &self.edits).write_range(0..self.file.text.len(), out),
            Err(_) => out(&self.file.text, Origin::File(0)),
        }
    }

    pub fn text(&self) -> &str {
        &self.edited().text
    }

    /// The outline of [`Source::text`].
    pub fn outline(&self) -> Result<&Node, Finding> {
        self.edited().outline().map_err(|flaw| self.report(flaw))
    }

    /// The scene's value, to look into without writing out its text.
    pub fn root(&self) -> Result<View<'_>, String> {
        let root = self.file.outline().map_err(|flaw| self.report(flaw).report)?;
        Ok(View::new(&self.file.text, root, &self.edits))
    }

    /// The `#![enable(...)]` lines, if there are any, without which a part of the text might be read otherwise.
    pub fn attributes(&self) -> &str {
        let head = self.file.outline().map_or("", |root| &self.file.text[..root.start]);
        if head.contains("#!") { head } else { "" }
    }

    /// The constants that settings have added to the file's, and that nothing in the text names: slips of the hand.
    pub fn idle_constants(&self) -> Vec<&str> {
        let written = self.file.outline().ok().and_then(|root| root.child("constants"));
        let is_added = |name: &&str| written.is_none_or(|written| written.child(name).is_none());
        let text = self.text();
        let in_word = |c: char| c.is_alphanumeric() || c == '_';
        let is_idle = |name: &&str| {
            let is_whole = |at: usize| !text[..at].ends_with(in_word) && !text[at + name.len()..].starts_with(in_word);
            text.match_indices(name).filter(|found| is_whole(found.0)).nth(1).is_none()
        };
        let all = self.root().ok().and_then(|root| root.get(&["constants"])).into_iter().flat_map(View::keys);
        all.filter(is_added).take(report::MOST_SHOWN).filter(is_idle).collect()
    }

    /// Whether the text could be past the limit of a scene's size.
    pub fn may_be_too_long(&self) -> bool {
        self.most_bytes as u64 > limits::SCENE_BYTES
    }

    /// Shows a flaw of [`Source::text`] in the file, or in the setting that brought it.
    pub fn report(&self, (span, message): &Flaw) -> Finding {
        self.show(Severity::Error, span.clone(), None, message)
    }

    /// Shows a problem at its path in `outline`, which is that of [`Source::text`], and says where that is.
    pub fn report_problem(&self, severity: Severity, outline: &Node, problem: &Problem) -> (usize, Finding) {
        let text = self.text();
        let node = outline.nearest(&problem.path);
        let within = problem.within.clone().and_then(|bytes| node.within_string(text, bytes));
        let string = within.is_some().then(|| node.value.clone());
        let span = within.unwrap_or_else(|| node.span(text));
        (span.start, self.show(severity, span, string, &problem.message))
    }

    /// `string` is the one that holds the span, if one does.
    fn show(&self, severity: Severity, span: Range<usize>, string: Option<Range<usize>>, message: &str) -> Finding {
        let mut origins = [span.start, span.end.saturating_sub(1).max(span.start)].map(|at| (at, None));
        let mut start = 0;
        self.write(&mut |stretch, origin| {
            for (at, found) in origins.iter_mut().filter(|(at, _)| *at >= start) {
                *found = Some(match origin {
                    Origin::File(from) => Origin::File(from + *at - start),
                    setting => setting,
                });
            }
            start += stretch.len();
        });
        let finding = |span, report| Finding { severity, message: report::shortened(message), span, report };
        match origins.map(|found| found.1.expect("the first stretch starts at 0")) {
            [_, Origin::Setting(setting)] | [Origin::Setting(setting), _] => {
                let blamed =
                    string.map(|all| (&self.text()[all.clone()], span.start - all.start..span.end - all.start));
                finding(None, setting.show(severity, blamed, message))
            }
            [Origin::File(first), Origin::File(last)] => {
                let end = last + usize::from(!span.is_empty());
                let report = report::in_text(severity, Some(&self.name), &self.file.text, first..end, message);
                finding(Some(first..end), report)
            }
        }
    }

    /// Replaces or adds the value at a path. `creates` lets it add a kind, or an item at the end of a list.
    pub fn set(&mut self, setting: &Setting, creates: bool) -> Result<Written, String> {
        let value = setting.value();
        let is_bare_formula = !value.contains(['"', ',', ':']) && value.contains(['*', '/', '^', '<', '>', ' ']);
        let hint =
            if is_bare_formula { " (a formula goes in double quotes, which a shell may have taken off)" } else { "" };
        let value = &value[Node::of(value).map_err(|flaw| setting.report(&(flaw.1 + hint)))?.value];
        let writes = plan(self.root()?, setting, value, creates).map_err(|message| setting.report(&message))?;
        let mut written = Written(Vec::new());
        for (path, value) in writes {
            match self.write_at(&path, &value, creates, setting) {
                Ok(undo) => written.0.push(undo),
                Err(message) => {
                    self.undo(written);
                    return Err(setting.report(&message));
                }
            }
        }
        Ok(written)
    }

    /// Takes back the latest setting.
    pub fn undo(&mut self, written: Written) {
        self.edited.take();
        for undo in written.0.into_iter().rev() {
            self.edits.undo(undo);
        }
    }

    fn write_at(&mut self, path: &str, value: &str, creates: bool, setting: &Setting) -> Result<Undo, String> {
        let keys = keys_in_text(path);
        let mut view = self.root()?;
        let mut route = Vec::new();
        while let Some(position) = keys.get(route.len()).and_then(|key| view.position(key)) {
            view = view.child_at(position);
            route.push(position);
        }
        let (found, missing) = keys.split_at(route.len());
        let children = view.children();
        let text = match view.bracket() {
            _ if missing.is_empty() => value.into(),
            None => return Err(format!("`{}` is a single value, with nothing inside it", found.join("."))),
            Some(b'[') if creates && missing == [children.to_string()] => value.into(),
            Some(b'[') => {
                let list = found.join(".");
                return Err(format!("`{list}` has {children} items, numbered from 0, and none is `{}`", missing[0]));
            }
            Some(bracket) => nested(missing, bracket == b'{', value, &self.behaviours)?,
        };
        let outline = Node::of(&text).map_err(|flaw| flaw.1)?;
        self.edited.take();
        self.most_bytes += text.len();
        let piece = Piece { text, outline, setting: setting.clone() };
        Ok(match missing.first() {
            None => self.edits.replace(route, piece),
            Some(key) => {
                self.most_bytes += quoted(key).len() + LAYOUT_BYTES;
                self.edits.add(route, children, key, piece)
            }
        })
    }
}

/// Ample for the comma and the indentation of an added entry.
const LAYOUT_BYTES: usize = 200;

/// A path's keys. Some maps have a parameter's path as their key, dots and all.
fn keys_in_text(path: &str) -> Vec<&str> {
    let keys: Vec<&str> = path.split('.').collect();
    let before_parameter = match keys[..] {
        ["kinds", _, "equations" | "noise" | "at_division", ..] => 3,
        ["kinds", _, "triggers", _, "actions", ..] => {
            5 + keys[5..].iter().take_while(|key| key.parse::<usize>().is_ok()).count()
        }
        _ => keys.len(),
    };
    path.splitn(before_parameter + 1, '.').collect()
}

/// The paths to write, each with its value. A parameter has one path, but may be written in the text in other ways.
fn plan(root: View, setting: &Setting, value: &str, creates: bool) -> Result<Vec<(String, String)>, String> {
    let keys = setting.keys();
    if keys.len() > limits::NESTING || keys.contains(&"") {
        return Err("a path is names with dots between them".into());
    }
    let has = |keys: &[&str]| root.get(keys).is_some();
    let mut writes = Vec::new();
    let mut path = setting.path().to_string();
    match keys[..] {
        ["kinds", kind, ..] if !creates && !has(&["kinds", kind]) => {
            return Err(unknown("kind", kind, root.get(&["kinds"]).into_iter().flat_map(View::keys)));
        }
        // A pair is one number, whichever way it is written.
        ["kinds", a, field @ ("adhesion" | "internal_adhesion"), b] if a != b && has(&["kinds", b, field, a]) => {
            writes.push((format!("kinds.{b}.{field}.{a}"), value.into()));
        }
        ["kinds", kind, "fates", pair] => {
            let reversed = pair.rsplit('/').collect::<Vec<_>>().join("/");
            if has(&["kinds", kind, "fates", &reversed]) {
                path = format!("kinds.{kind}.fates.{reversed}");
            }
        }
        ["kinds", kind, "drive", axis] => {
            if !has(&["kinds", kind, "drive"]) {
                let axes = root.get(&["lattice", "size"]).map_or(0, View::children);
                writes.push((format!("kinds.{kind}.drive"), format!("[{}]", vec!["0"; axes].join(", "))));
            }
            if let Some(axis) = AXIS_NAMES.iter().position(|name| *name == axis) {
                path = format!("kinds.{kind}.drive.{axis}");
            }
        }
        _ => {}
    }
    writes.push((path, value.into()));
    Ok(writes)
}

/// The value for the first key: `value`, within the structs and maps that the other keys need.
fn nested(keys: &[&str], in_map: bool, value: &str, behaviours: &Behaviours) -> Result<String, String> {
    let key = keys[0];
    let is_word = key.starts_with(char::is_alphabetic) && key.chars().all(|c| c.is_alphanumeric() || c == '_');
    if !in_map && !is_word {
        return Err(format!("the scene has nothing here that holds `{key}`"));
    }
    let rest = &keys[1..];
    Ok(match rest.first() {
        None => value.into(),
        Some(next) if !in_map && holds_map(key, behaviours) => {
            format!("{{{}: {}}}", quoted(next), nested(rest, true, value, behaviours)?)
        }
        Some(next) => format!("({next}: {})", nested(rest, false, value, behaviours)?),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::setting::Wording;

    const TEXT: &str = r#"(lattice: (size: [4, 4]), kinds: {"a": (fates: {"a/b": 1}), "b": (adhesion: {"a": 2},)})"#;

    fn source_after(text: &str, settings: &[(&str, &str)]) -> Result<Source, String> {
        let mut source = Source::new("s.ron", text, Behaviours::default());
        for (path, value) in settings {
            source.set(&Setting::new(path, value, Wording::Flag), false)?;
        }
        Ok(source)
    }

    fn after(path: &str, value: &str) -> Result<String, String> {
        source_after(TEXT, &[(path, value)]).map(|source| source.text().into())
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
            [("steps", "1, seed: 2"), ("kinds.c.frozen", "true"), ("lattice.size.2", "1"), ("a b", "1"), (" ", "()")]
        {
            assert!(after(path, value).unwrap_err().contains("--set"), "{path}");
        }
    }

    #[test]
    fn the_last_setting_of_a_path_stands_in_the_layout_around_it() {
        let settings = [("a", "(x: 1)"), ("b.y", "2"), ("a.z", "3"), ("c", "4"), ("b.y", "5"), ("b.w", "6")];
        let source = source_after("// Head\n(\n  a: 0, // Tail\n)\n", &settings).unwrap();
        assert_eq!(source.text(), "// Head\n(\n  a: (x: 1, z: 3),\n  b: (y: 5, w: 6),\n  c: 4, // Tail\n)\n");
    }

    #[test]
    fn a_flaw_is_shown_where_it_was_written() {
        let source = source_after("(\n  a: 0,\n  b: 1,\n)", &[("a", "[\n1,\n2]"), ("c.d", "7"), ("c.e", "8")]).unwrap();
        let report =
            |path| source.report(&(source.outline().unwrap().nearest(path).span(source.text()), "bad".into())).report;
        for (path, shown) in [("b", "s.ron:3:3"), ("a.1", "a=["), ("c.d", "c.d=7"), ("c.e", "c.e=8")] {
            assert!(report(path).contains(shown), "{}", report(path));
        }
    }
}
