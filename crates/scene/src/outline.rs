//! Indexes RON text as a tree of byte ranges, since serde keeps no positions.

use std::ops::Range;

use morula_base::limits;

use crate::model::units::Unit;

#[derive(Debug, Default)]
pub struct Node {
    /// A field's name, a map's key or an item's index.
    pub key: String,
    /// Where the entry starts, its key included.
    pub start: usize,
    pub value: Range<usize>,
    /// Past the comma that follows it, if one does.
    pub end: usize,
    /// The position and the byte of its opening bracket.
    pub bracket: Option<(usize, u8)>,
    pub children: Vec<Node>,
    /// The children's positions, in the order of their keys.
    sorted: Vec<u32>,
}

pub type Flaw = (Range<usize>, String);

impl Node {
    /// The outline of a text that holds one value.
    pub fn of(text: &str) -> Result<Node, Flaw> {
        let mut scanner = Scanner { text, at: 0 };
        scanner.skip_blanks()?;
        while scanner.rest().starts_with("#!") {
            scanner.at += scanner.rest().find(']').map_or(2, |end| end + 1);
            scanner.skip_blanks()?;
        }
        let root = scanner.value(0)?;
        scanner.skip_blanks()?;
        if scanner.at < text.len() {
            return Err(scanner.flaw("there is more text after the end of the value"));
        }
        Ok(root)
    }

    /// The position of the first child with this key.
    pub fn position(&self, key: &str) -> Option<usize> {
        let key_at = |position: u32| self.children[position as usize].key.as_str();
        let first = *self.sorted.get(self.sorted.partition_point(|&position| key_at(position) < key))?;
        (key_at(first) == key).then_some(first as usize)
    }

    pub fn child(&self, key: &str) -> Option<&Node> {
        self.position(key).map(|position| &self.children[position])
    }

    /// The node at a dotted path or, if there is none, the last one on the way.
    pub fn nearest(&self, path: &str) -> &Node {
        if let Some(child) = self.child(path) {
            return child;
        }
        // A mistaken name may hold a dot itself, so the longest key wins.
        let step = |(dot, _)| Some(self.child(&path[..dot])?.nearest(&path[dot + 1..]));
        path.rmatch_indices('.').find_map(step).unwrap_or(self)
    }

    /// The innermost entry that holds a position.
    pub fn around(&self, position: usize) -> &Node {
        let holder = self.children.iter().find(|child| (child.start..child.value.end).contains(&position));
        holder.map_or(self, |child| child.around(position))
    }

    /// What to underline: the entry, or only its head if it runs over several lines.
    pub fn span(&self, text: &str) -> Range<usize> {
        let line = text[self.start..self.value.end].lines().next().unwrap_or("");
        self.start..self.start + line.trim_end().len()
    }

    /// Where some bytes of a string's contents are written. An empty range gets the character that follows it.
    pub fn within_string(&self, text: &str, bytes: Range<usize>) -> Option<Range<usize>> {
        let written = &text[self.value.clone()];
        let quote = written.find('"').filter(|_| self.bracket.is_none())?;
        let is_raw = written[..quote].trim_end_matches('#').ends_with('r');
        let mut at = quote + 1;
        let mut read = 0;
        let mut advance_to = |wanted: usize| {
            while read < wanted {
                let (length, contents) = first_character(written.get(at..)?, is_raw)?;
                at += length;
                read += contents;
            }
            Some(self.value.start + at)
        };
        Some(advance_to(bytes.start)?..advance_to(bytes.end.max(bytes.start + 1))?)
    }

    /// What the value says, without comments or layout.
    pub fn gist(&self, text: &str) -> String {
        let Some((open, _)) = self.bracket else {
            let written = &text[self.value.clone()];
            return written.parse::<f64>().map_or(written.into(), |number| number.to_string());
        };
        let inside: Vec<_> = self.children.iter().map(|child| format!("{}:{}", child.key, child.gist(text))).collect();
        format!("{}({})", text[self.value.start..open].trim(), inside.join(","))
    }

    pub fn repeated_keys(&self, text: &str, flaws: &mut Vec<Flaw>) {
        let is_map = matches!(self.bracket, Some((_, b'{')));
        for (position, child) in self.children.iter().enumerate() {
            if is_map && self.position(&child.key) != Some(position) {
                flaws.push((child.span(text), format!("the key `{}` is written twice", child.key)));
            }
            child.repeated_keys(text, flaws);
        }
    }
}

/// How many bytes the first character takes as it is written, and in the string's contents.
fn first_character(written: &str, is_raw: bool) -> Option<(usize, usize)> {
    let first = written.chars().next()?;
    if is_raw || first != '\\' {
        return Some((first.len_utf8(), first.len_utf8()));
    }
    let length = match written[1..].chars().next()? {
        'u' => written.find('}')? + 1,
        'x' => 4,
        _ => 2,
    };
    let contents = ron::from_str::<String>(&format!("\"{}\"", written.get(..length)?));
    Some((length, contents.map_or(1, |contents| contents.len())))
}

struct Scanner<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Scanner<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn flaw(&self, message: &str) -> Flaw {
        (self.at..self.at + self.rest().chars().next().map_or(0, char::len_utf8), message.into())
    }

    fn skip_blanks(&mut self) -> Result<(), Flaw> {
        loop {
            self.at = self.text.len() - self.rest().trim_start().len();
            if self.rest().starts_with("//") {
                self.at += self.rest().find('\n').unwrap_or(self.rest().len());
            } else if self.rest().starts_with("/*") {
                self.skip_block_comment()?;
            } else {
                return Ok(());
            }
        }
    }

    fn skip_block_comment(&mut self) -> Result<(), Flaw> {
        let bytes = self.rest().as_bytes();
        let mut length = 2;
        let mut depth = 1;
        while depth > 0 {
            let pair = bytes.get(length..length + 2).ok_or_else(|| self.flaw("this comment is not closed"))?;
            let change = match pair {
                b"/*" => 1,
                b"*/" => -1,
                _ => 0,
            };
            depth += change;
            length += if change == 0 { 1 } else { 2 };
        }
        self.at += length;
        Ok(())
    }

    /// The length of the string that starts here, if one does.
    fn string(&self) -> Option<Result<usize, Flaw>> {
        let rest = self.rest();
        let length = if let Some(body) = rest.strip_prefix('"') {
            let mut escaped = false;
            let closes = |c: char| {
                let was_escaped = escaped;
                escaped = !was_escaped && c == '\\';
                !was_escaped && c == '"'
            };
            body.find(closes).map(|end| end + 2)
        } else {
            let after = rest.strip_prefix('r')?.trim_start_matches('#');
            let head = rest.len() - after.len() + 1;
            after.strip_prefix('"')?.find(&format!("\"{}", "#".repeat(head - 2))).map(|end| end + 2 * head - 1)
        };
        Some(length.ok_or_else(|| self.flaw("this string is not closed")))
    }

    fn value(&mut self, depth: usize) -> Result<Node, Flaw> {
        // The outline is made before RON reads the text, so RON's own limit cannot guard this recursion.
        if depth > limits::NESTING {
            let nesting = limits::NESTING;
            let tree = limits::TREE_DEPTH;
            return Err(
                self.flaw(&format!("nested too deep: the limit is {nesting} brackets, and a tree's depth {tree}"))
            );
        }
        let start = self.at;
        let mut node = Node { start, ..Node::default() };
        if let Some(length) = self.string() {
            self.at += length?;
        } else {
            let rest = self.rest();
            let word = &rest[..rest.find(|c: char| !(c.is_alphanumeric() || "_+-.".contains(c))).unwrap_or(rest.len())];
            self.at += word.len();
            let after_word = self.at;
            self.skip_blanks()?;
            match self.rest().bytes().next() {
                Some(open @ (b'(' | b'[' | b'{')) if word.is_empty() || open == b'(' => {
                    self.entries(&mut node, open, depth)?
                }
                None if word.is_empty() => return Err(self.flaw("the text ends where a value is expected")),
                Some(b'#') if word.is_empty() => return Err(self.flaw("expected a value (a comment begins with `//`)")),
                _ if word.is_empty() => return Err(self.flaw("expected a value (text goes in straight double quotes)")),
                _ => self.at = after_word,
            }
            if word == "Some" && matches!(&node.children[..], [only] if only.start == only.value.start) {
                node = Node { key: String::new(), start, ..node.children.remove(0) };
            }
        }
        node.value = start..self.at;
        node.end = self.at;
        Ok(node)
    }

    fn entries(&mut self, node: &mut Node, open: u8, depth: usize) -> Result<(), Flaw> {
        let close = match open {
            b'(' => ')',
            b'[' => ']',
            _ => '}',
        };
        let opened = self.at;
        node.bracket = Some((opened, open));
        self.at += 1;
        let mut separated = true;
        loop {
            self.skip_blanks()?;
            if self.takes(close) {
                node.sorted = (0..node.children.len() as u32).collect();
                node.sorted.sort_by_key(|&position| &node.children[position as usize].key);
                return Ok(());
            } else if self.rest().is_empty() {
                return Err((opened..opened + 1, format!("this bracket has no closing `{close}`")));
            } else if !separated {
                return Err(self.flaw(&format!("expected `,` or `{close}` before this{}", self.hint())));
            }
            let mut child = self.value(depth + 1)?;
            self.skip_blanks()?;
            if self.takes(':') {
                let written = &self.text[child.value.clone()];
                let key = if written.ends_with(['"', '#']) { ron::from_str(written).ok() } else { None };
                let key = key.unwrap_or_else(|| written.to_string());
                self.skip_blanks()?;
                child = Node { key, start: child.start, ..self.value(depth + 1)? };
                self.skip_blanks()?;
            } else {
                child.key = node.children.len().to_string();
            }
            separated = self.takes(',');
            if separated {
                child.end = self.at;
            }
            node.children.push(child);
        }
    }

    /// What was probably meant where an entry goes on unexpectedly.
    fn hint(&self) -> &'static str {
        match self.rest().bytes().next() {
            Some(b'=') => " (a name is followed by `:`, as in `steps: 100`)",
            Some(b'#') => " (a comment begins with `//`)",
            _ if self.sees_a_formula_go_on() => " (a formula or a quantity goes in double quotes)",
            _ => "",
        }
    }

    fn sees_a_formula_go_on(&self) -> bool {
        let word = self.rest().split(|c: char| !c.is_alphabetic()).next();
        self.rest().starts_with(['+', '-', '*', '/', '^', '<', '>']) || word.and_then(Unit::find).is_some()
    }

    fn takes(&mut self, c: char) -> bool {
        let seen = self.rest().starts_with(c);
        self.at += usize::from(seen);
        seen
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_lead_to_their_text() {
        let text = r##"/* ( /* " */ */ (a: {"x\"y": [1, Box(k: r#"a")"#)], "b": Some((c: 2))}) // )"##;
        let root = Node::of(text).unwrap();
        assert_eq!(&text[root.nearest("a.x\"y.1.k").value.clone()], r##"r#"a")"#"##);
        assert_eq!(&text[root.nearest("a.b.c").value.clone()], "2");
        assert_eq!(root.nearest("a.b.missing").key, "b");
    }
}
