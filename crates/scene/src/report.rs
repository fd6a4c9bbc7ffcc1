//! Shows a mistake as a compiler would: file, line and column, the text, and the cause.

use std::ops::Range;

use annotate_snippets::{Annotation, AnnotationKind, Level, Renderer, Snippet};
use serde::Serialize;

/// No more mistakes than this are shown at once.
pub const MOST_SHOWN: usize = 20;

/// A line is shown up to this many bytes past the mistake.
const CONTEXT_BYTES: usize = 400;
/// A message may quote a field, and an unclosed quote makes one field of the whole file.
const MESSAGE_BYTES: usize = 2_500;

/// Text that cannot command a terminal: it has no control characters but tabs and line ends.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\t' && c != '\n', "\u{fffd}")
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

/// A mistake or a warning, with its place.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub severity: Severity,
    pub message: String,
    /// The bytes to blame in the scene's own text, whose lines end in `\n`. None if it is in a setting or another file.
    pub span: Option<Range<usize>>,
    /// Ready to show.
    pub report: String,
}

impl Finding {
    /// A mistake that has no place in the scene's text.
    pub(crate) fn elsewhere(report: String) -> Finding {
        Finding { severity: Severity::Error, message: cause(&report).into(), span: None, report }
    }
}

/// The first message of a report, without its place.
pub(crate) fn cause(report: &str) -> &str {
    report.lines().next().unwrap_or("").trim_start_matches("error: ")
}

pub(crate) fn shortened(message: &str) -> String {
    printable(&message[..message.floor_char_boundary(MESSAGE_BYTES)])
}

fn render<'a>(severity: Severity, message: &'a str, snippet: Snippet<'a, Annotation<'a>>) -> String {
    let level = match severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
    };
    Renderer::plain().render(&[level.primary_title(shortened(message)).element(snippet)])
}

pub fn at(file: &str, text: &str, span: Range<usize>, message: &str) -> String {
    in_text(Severity::Error, Some(file), text, span, message)
}

/// Something that was said in no file, such as a call, has no `file`.
pub(crate) fn in_text(severity: Severity, file: Option<&str>, text: &str, span: Range<usize>, message: &str) -> String {
    let start = text.floor_char_boundary(span.start.min(text.trim_end().len()));
    let line_start = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
    let line = text[line_start..].lines().next().unwrap_or("");
    let line = &line[..line.floor_char_boundary(start - line_start + CONTEXT_BYTES)];
    let within = |at: usize| printable(&line[..line.floor_char_boundary(at.max(start) - line_start)]).len();
    let snippet = Snippet::source(printable(line))
        .path(file.map(printable))
        .line_start(text[..line_start].matches('\n').count() + 1)
        .annotation(AnnotationKind::Primary.span(within(start)..within(span.end)));
    render(severity, message, snippet)
}

pub fn join(mut reports: Vec<String>) -> String {
    reports.dedup();
    if reports.len() > MOST_SHOWN {
        reports.truncate(MOST_SHOWN);
        reports.push("error: there are more mistakes after these".into());
    }
    reports.join("\n\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_are_not_shown_and_keep_their_columns() {
        let report = at("a\x07.csv", "x\n\x1b[2J\u{9b},bad\n", 9..12, "`\x1b[2J` is wrong");
        assert!(!report.contains(|c: char| c.is_control() && c != '\n'), "{report:?}");
        assert!(report.contains(".csv:2:7") && report.ends_with("|       ^^^"), "{report}");
    }
}
