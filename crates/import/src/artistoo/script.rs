//! As much of JavaScript as it takes to find a configuration object and turn it into JSON5.

use std::ops::Range;

use indexmap::IndexMap;
use morula_base::limits;
use morula_scene::model::formula::Formula;
use morula_scene::model::names::Names;

/// Stands for a value that only running the script could give.
pub const CODE: &str = "code";

/// The text with its comments, and the insides of its strings if asked, as spaces. Lines and offsets are kept.
fn blanked(text: &str, strings_too: bool) -> String {
    let mut out = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let until =
            |from: usize, end: &str| rest[from..].find(end).map_or(rest.len(), |found| from + found + end.len());
        let (length, blanks) = match rest.as_bytes() {
            [b'/', b'/', ..] => (until(2, "\n"), true),
            [b'/', b'*', ..] => (until(2, "*/"), true),
            [b'"' | b'\'' | b'`', ..] => {
                let mut escaped = true;
                let ends = |c: char| {
                    let was_escaped = std::mem::replace(&mut escaped, false);
                    escaped = c == '\\' && !was_escaped;
                    !was_escaped && (c == first || (c == '\n' && first != '`'))
                };
                (rest.find(ends).map_or(rest.len(), |end| end + 1), strings_too)
            }
            _ => (first.len_utf8(), false),
        };
        let (part, after) = rest.split_at(length);
        if blanks {
            out.extend(part.bytes().map(|byte| {
                if b"\n\"".contains(&byte) && (byte == b'\n' || first != '/') { byte as char } else { ' ' }
            }));
        } else {
            out += part;
        }
        rest = after;
    }
    out
}

fn in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

pub struct Script {
    /// Without comments, and without the page around it.
    text: String,
    /// The same without strings.
    bare: String,
}

impl Script {
    pub fn of(file: &str) -> Script {
        let mut script = String::new();
        for (index, part) in file.split("<script").enumerate().filter(|_| file.trim_start().starts_with('<')) {
            let code = if index == 0 {
                0..0
            } else {
                part.find('>').map_or(0, |end| end + 1)..part.find("</script").unwrap_or(part.len())
            };
            script += if index == 0 { "" } else { "       " };
            for (at, c) in part.char_indices() {
                if code.contains(&at) || c == '\n' {
                    script.push(c)
                } else {
                    script.extend(std::iter::repeat_n(' ', c.len_utf8()))
                }
            }
        }
        let script = if script.is_empty() { file } else { &script };
        Script { text: blanked(script, false), bare: blanked(script, true) }
    }

    /// Where a key is first written, from an offset on.
    pub fn key(&self, key: &str, from: usize) -> Option<usize> {
        let is_key = |&at: &usize| {
            !self.text[..at].ends_with(in_name)
                && self.text[at + key.len()..].trim_start_matches(['"', '\'', ' ', '\t']).starts_with(':')
        };
        self.text[from..].match_indices(key).map(|found| from + found.0).find(is_key)
    }

    /// The innermost braces around an offset, if they close and are not nested past the limit.
    pub fn object_around(&self, offset: usize) -> Option<Range<usize>> {
        let mut open = Vec::new();
        for (at, bracket) in self.bare.match_indices(['{', '[', '(', ')', ']', '}']) {
            if "{[(".contains(bracket) {
                open.push(at);
                if open.len() > limits::NESTING {
                    return None;
                }
            } else if let Some(start) = open.pop().filter(|&start| start < offset && offset < at) {
                return Some(start..at + 1);
            }
        }
        None
    }

    /// What the code outside a range defines or constructs, each with its offset.
    pub fn parts_outside(&self, range: &Range<usize>) -> Vec<(usize, String)> {
        let mut parts = Vec::new();
        for (word, what) in [("function ", "the function"), ("class ", "the class"), ("new CPM.", "the code's")] {
            for (at, _) in self.bare.match_indices(word).filter(|found| !range.contains(&found.0)) {
                let name = self.bare[at + word.len()..].trim_start().split(|c| !in_name(c)).next().unwrap_or("");
                if !name.is_empty() && name != "Simulation" && !self.bare[..at].ends_with(in_name) {
                    parts.push((at, format!("{what} `{name}`")));
                }
            }
        }
        parts.sort();
        parts
    }

    /// Where the code outside a range first calls or defines anything, before it and after it.
    pub fn calls_outside(&self, range: &Range<usize>) -> impl Iterator<Item = usize> {
        [self.bare[..range.start].find('('), self.bare[range.end..].find('(').map(|at| range.end + at)]
            .into_iter()
            .flatten()
    }

    /// The variables that are given one number before an offset.
    fn constants(&self, before: usize) -> Names {
        let mut names = Names::default();
        let mut given = IndexMap::<&str, u32>::new();
        for statement in self.bare[..before].split([',', ';', '\n']) {
            let Some((left, value)) = statement.split_once('=') else { continue };
            let target = left.trim_end_matches([' ', '\t', '+', '-', '*', '/']);
            let name = target.rsplit(|c| !in_name(c) && c != '.').next().unwrap_or("");
            let times = given.entry(name).or_default();
            *times += 1;
            match evaluate(value, &names).filter(|_| *times == 1 && target == left.trim_end()) {
                Some(value) => _ = names.constants.insert(name.into(), value),
                None => _ = names.constants.swap_remove(name),
            }
        }
        names
    }

    /// An object, line for line, with its arithmetic worked out and [`CODE`] for any other expression.
    pub fn json5(&self, object: Range<usize>) -> String {
        let constants = self.constants(object.start);
        let mut json = String::new();
        let mut open = Vec::new();
        let mut at = object.start;
        let mut expects_value = false;
        while let Some(c) = self.text[at..object.end].chars().next() {
            let mut length = c.len_utf8();
            if expects_value && !c.is_whitespace() && !"{[]},".contains(c) {
                let mut depth = 0;
                let ends = |c: char| {
                    depth += i32::from("{[(".contains(c)) - i32::from(")]}".contains(c));
                    depth < 0 || (depth == 0 && c == ',')
                };
                length = self.bare[at..object.end].find(ends).unwrap_or(0).max(length);
                let value = &self.text[at..at + length];
                let is_plain = !value.contains(['{', '[']) || value.starts_with(['"', '\'']);
                json += &if is_plain && json5::from_str::<serde_json::Value>(value).is_ok() {
                    value.into()
                } else {
                    let worked_out =
                        evaluate(value, &constants).map_or(format!("{CODE:?}"), |number| format!("{number:?}"));
                    worked_out + &"\n".repeat(value.matches('\n').count())
                };
                expects_value = false;
            } else {
                json.push(c);
                match self.bare.as_bytes()[at] {
                    bracket @ (b'{' | b'[') => open.push(bracket),
                    b'}' | b']' => _ = open.pop(),
                    _ => {}
                }
                expects_value = match self.bare.as_bytes()[at] {
                    b':' | b'[' => true,
                    b',' => open.last() == Some(&b'['),
                    b'{' | b'}' | b']' => false,
                    _ => expects_value,
                };
            }
            at += length;
        }
        json
    }
}

fn evaluate(expression: &str, constants: &Names) -> Option<f64> {
    // In JavaScript `^` is no power.
    if expression.contains('^') {
        return None;
    }
    let formula = expression.replace("Math.PI", "3.141592653589793").replace("Math.", "").replace("**", "^");
    Some(Formula::compile(&formula, constants).ok()?.evaluate(|_| f64::NAN)).filter(|value| value.is_finite())
}
