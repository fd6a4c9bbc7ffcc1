//! Shows a mistake as a compiler would: file, line and column, the text, and the cause.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

/// No more mistakes than this are shown at once.
pub const MOST_SHOWN: usize = 20;

pub fn at(file: &str, text: &str, span: Range<usize>, message: &str) -> String {
    let start = text.floor_char_boundary(span.start.min(text.trim_end().len()));
    let line_start = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
    let line = text[line_start..].lines().next().unwrap_or("");
    let line = &line[..line.floor_char_boundary(start - line_start + 400)];
    let within = |at: usize| line.floor_char_boundary(at.max(start) - line_start);
    let snippet = Snippet::source(line)
        .path(file)
        .line_start(text[..line_start].matches('\n').count() + 1)
        .annotation(AnnotationKind::Primary.span(within(start)..within(span.end)));
    Renderer::plain().render(&[Level::ERROR.primary_title(message).element(snippet)])
}

pub fn join(mut reports: Vec<String>) -> String {
    reports.dedup();
    if reports.len() > MOST_SHOWN {
        reports.truncate(MOST_SHOWN);
        reports.push("error: there are more mistakes after these".into());
    }
    reports.join("\n\n")
}
