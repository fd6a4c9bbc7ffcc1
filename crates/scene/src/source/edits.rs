//! Changes that lie over a text without being written into it. A later one at a place takes the earlier one's room.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;

use crate::outline::Node;
use crate::setting::Setting;
use crate::syntax::quoted;

/// The text that a setting brought.
#[derive(Debug)]
pub struct Piece {
    pub text: String,
    pub outline: Node,
    pub setting: Setting,
}

/// What has changed at one node of an outline, and below it.
#[derive(Clone, Debug, Default)]
pub struct Edits {
    /// It stands in the node's place, and the other edits are edits of it.
    replacement: Option<Arc<Piece>>,
    /// The keys that follow the node's own, each with the piece that first brought it.
    added: IndexMap<String, Arc<Piece>>,
    /// By the child's position. Those of the added keys come after the node's own.
    inside: BTreeMap<usize, Edits>,
}

/// How to take one write back.
pub enum Undo {
    Replaced { route: Vec<usize>, before: Edits },
    Added { route: Vec<usize> },
}

impl Edits {
    pub fn is_empty(&self) -> bool {
        self.replacement.is_none() && self.inside.is_empty()
    }

    fn of(piece: Arc<Piece>) -> Edits {
        Edits { replacement: Some(piece), ..Edits::default() }
    }

    /// A route is the position of each child on the way down.
    fn at(&mut self, route: &[usize]) -> &mut Edits {
        route.iter().fold(self, |edits, &position| edits.inside.entry(position).or_default())
    }

    pub fn replace(&mut self, route: Vec<usize>, piece: Piece) -> Undo {
        let before = std::mem::replace(self.at(&route), Edits::of(Arc::new(piece)));
        Undo::Replaced { route, before }
    }

    /// Gives the node at `route` a child at `position`, which must be the one after its last.
    pub fn add(&mut self, route: Vec<usize>, position: usize, key: &str, piece: Piece) -> Undo {
        let piece = Arc::new(piece);
        let parent = self.at(&route);
        parent.added.insert(key.into(), Arc::clone(&piece));
        parent.inside.insert(position, Edits::of(piece));
        Undo::Added { route }
    }

    pub fn undo(&mut self, undo: Undo) {
        match undo {
            Undo::Replaced { route, before } => *self.at(&route) = before,
            Undo::Added { route } => {
                let parent = self.at(&route);
                parent.added.pop();
                parent.inside.pop_last();
            }
        }
    }
}

/// A value of the text as it is after the edits.
#[derive(Clone, Copy)]
pub struct View<'a> {
    text: &'a str,
    node: &'a Node,
    /// What brought `text`; `None` for the file.
    setting: Option<&'a Setting>,
    edits: Option<&'a Edits>,
}

/// Where a stretch of the edited text came from.
#[derive(Clone, Copy)]
pub enum Origin<'a> {
    /// From this position in the file.
    File(usize),
    Setting(&'a Setting),
}

impl<'a> View<'a> {
    pub fn new(text: &'a str, node: &'a Node, edits: &'a Edits) -> View<'a> {
        View { text, node, setting: None, edits: Some(edits) }
    }

    /// The byte of its opening bracket.
    pub fn bracket(self) -> Option<u8> {
        self.node.bracket.map(|bracket| bracket.1)
    }

    fn added(self) -> impl Iterator<Item = (&'a String, &'a Arc<Piece>)> {
        self.edits.into_iter().flat_map(|edits| &edits.added)
    }

    pub fn children(self) -> usize {
        self.node.children.len() + self.edits.map_or(0, |edits| edits.added.len())
    }

    pub fn keys(self) -> impl Iterator<Item = &'a str> {
        self.node.children.iter().map(|child| &child.key).chain(self.added().map(|added| added.0)).map(String::as_str)
    }

    pub fn position(self, key: &str) -> Option<usize> {
        self.node.position(key).or_else(|| Some(self.node.children.len() + self.edits?.added.get_index_of(key)?))
    }

    pub fn child_at(self, position: usize) -> View<'a> {
        let edits = self.edits.and_then(|edits| edits.inside.get(&position));
        match edits.and_then(|edits| edits.replacement.as_deref()) {
            Some(piece) => View { text: &piece.text, node: &piece.outline, setting: Some(&piece.setting), edits },
            None => View { node: &self.node.children[position], edits, ..self },
        }
    }

    pub fn get(self, keys: &[&str]) -> Option<View<'a>> {
        keys.iter().try_fold(self, |view, key| Some(view.child_at(view.position(key)?)))
    }

    /// Its text without the edits inside it, which is all of it if it has no bracket.
    pub fn unedited(self) -> &'a str {
        &self.text[self.node.value.clone()]
    }

    /// Hands out its text, one stretch after another.
    pub fn write(self, out: &mut impl FnMut(&str, Origin<'a>)) {
        self.write_range(self.node.value.clone(), out);
    }

    /// The same, with more of the text that lies around it.
    pub fn write_range(self, range: Range<usize>, out: &mut impl FnMut(&str, Origin<'a>)) {
        let origin = |at: usize| self.setting.map_or(Origin::File(at), Origin::Setting);
        let own = self.node.children.len();
        let mut at = range.start;
        for (&position, _) in self.edits.into_iter().flat_map(|edits| edits.inside.range(..own)) {
            let old = &self.node.children[position].value;
            out(&self.text[at..old.start], origin(at));
            self.child_at(position).write(out);
            at = old.end;
        }
        if let Some((open, bracket)) = self.node.bracket.filter(|_| self.children() > own) {
            let end = self.node.children.last().map_or(open + 1, |last| last.end);
            out(&self.text[at..end], origin(at));
            at = end;
            let (gap, comma) = self.layout();
            for (position, (key, piece)) in (own..).zip(self.added()) {
                let origin = Origin::Setting(&piece.setting);
                out(if position == 0 { "" } else { &gap }, origin);
                match bracket {
                    b'(' => out(&format!("{key}: "), origin),
                    b'{' => out(&format!("{}: ", quoted(key)), origin),
                    _ => {}
                }
                self.child_at(position).write(out);
                out(comma, origin);
            }
        }
        out(&self.text[at..range.end], origin(at));
    }

    /// What goes before and after an added entry, for it to look like the last one written.
    fn layout(self) -> (String, &'static str) {
        let Some(last) = self.node.children.last().filter(|last| last.end > last.value.end) else {
            return (", ".into(), "");
        };
        let before = &self.text[..last.start];
        let line_start = before.trim_end_matches(|c: char| c != '\n' && c.is_whitespace());
        let gap = if line_start.ends_with('\n') { &before[line_start.len() - 1..] } else { " " };
        (gap.into(), ",")
    }
}
