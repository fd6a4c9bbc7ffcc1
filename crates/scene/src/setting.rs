//! A value for a path into a scene, and how its author said it.

use std::ops::Range;

use crate::model::units::Unit;
use crate::model::uses::section;
use crate::outline::Node;
use crate::report::{self, Severity};
use crate::syntax::quoted;

/// One change to a scene. Guards look at its path, which has one spelling however it was written.
#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    path: String,
    /// RON.
    value: String,
    wording: Wording,
}

/// How a message shows a setting.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wording {
    /// `--set PATH=VALUE`, on the command line.
    Flag,
    /// `set("PATH", VALUE)`, in Rust or Python.
    Call,
    /// `Set(path: "PATH", value: VALUE)`, in the timeline.
    Action,
    /// `PATH=VALUE`, as in a scan.
    Plain,
}

impl Setting {
    pub fn new(path: &str, value: impl std::fmt::Display, wording: Wording) -> Setting {
        let keys: Vec<&str> = path.split('.').map(str::trim).collect();
        Setting { path: keys.join("."), value: value.to_string(), wording }
    }

    /// Splits `PATH=VALUE`. Both may hold `=`, so it splits at the first one after which values follow.
    pub fn split(text: &str) -> Option<(&str, &str)> {
        let splits = || text.match_indices('=').map(|(at, _)| (text[..at].trim(), &text[at + 1..]));
        // Only a name can hold one, and no path begins with a name.
        let fits = |&(path, values): &(&str, &str)| !path.contains('.') || Node::of(&format!("[{values}\n]")).is_ok();
        splits().find(fits).or_else(|| splits().next())
    }

    pub fn path(&self) -> &str {
        &self.path
    }

    pub fn value(&self) -> &str {
        &self.value
    }

    pub fn is_number(&self) -> bool {
        self.value.trim().parse::<f64>().is_ok()
    }

    pub(crate) fn keys(&self) -> Vec<&str> {
        self.path.split('.').collect()
    }

    /// The field of the scene in which it changes something.
    pub fn section(&self) -> &str {
        section(&self.path)
    }

    /// Why the author of this setting cannot change `path` during a run, whatever the value.
    pub(crate) fn refusal_in_a_run(&self, path: &str) -> Option<&'static str> {
        match section(path) {
            "cells" => Some("the first placements cannot change during a run; use `Place`"),
            "timeline" | "outputs" | "measures" if self.wording == Wording::Action => {
                Some("the timeline cannot change itself or the outputs")
            }
            _ => None,
        }
    }

    fn said(&self) -> String {
        let Setting { path, value, wording } = self;
        match wording {
            Wording::Flag | Wording::Plain => format!("{path}={value}"),
            Wording::Call => format!("set({}, {})", quoted(path), value.trim()),
            Wording::Action => format!("Set(path: {}, value: {})", quoted(path), value.trim()),
        }
    }

    /// Shows a mistake in it.
    pub(crate) fn report(&self, message: &str) -> String {
        self.show(Severity::Error, None, message)
    }

    /// `blamed` is a string in its value, and the bytes of that string to underline.
    pub(crate) fn show(&self, severity: Severity, blamed: Option<(&str, Range<usize>)>, message: &str) -> String {
        let said = self.said();
        let within = blamed.and_then(|(string, bytes)| said.rfind(string).map(|at| at + bytes.start..at + bytes.end));
        let file = (self.wording == Wording::Flag).then_some("--set");
        report::in_text(severity, file, &said, within.unwrap_or(0..said.len()), message)
    }

    /// A shell and a spreadsheet take the quotes off `"3 hour"`. This puts them back, and leaves all else as it is.
    pub fn requoted(value: &str) -> String {
        let is_no_value = value.trim_start().starts_with(|c: char| c.is_ascii_digit()) || Node::of(value).is_err();
        let is_bare = is_no_value && !value.contains(['"', ',', '[', '{']) && !value.contains("//");
        let has_unit = value.split(|c: char| !c.is_alphabetic()).any(|word| Unit::find(word).is_some());
        if is_bare && has_unit { quoted(value.trim()) } else { value.into() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_values_may_hold_an_equals_sign() {
        assert_eq!(Setting::split(r#"stop="a==b""#), Some(("stop", r#""a==b""#)));
        assert_eq!(Setting::split(r##"kinds.n=2.colour="#000""##), Some(("kinds.n=2.colour", r##""#000""##)));
        assert_eq!(Setting::split("constants.a=b=1,2"), Some(("constants.a=b", "1,2")));
        assert_eq!(Setting::split("constants.a==1"), Some(("constants.a=", "1")));
        assert_eq!(Setting::split("steps=(a=1"), Some(("steps", "(a=1")));
        assert_eq!(Setting::split("steps"), None);
    }
}
