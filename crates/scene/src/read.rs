//! From text to the RON types, going on past unknown fields so that they are all reported.

use ron::error::{Error, Position};
use serde::de::DeserializeSeed;

use super::outline::{Flaw, Node};
use super::{report, syntax};
use crate::model::names::unknown;

pub fn read<T, R>(text: &str, outline: &Node, reader: R, flaws: &mut Vec<Flaw>) -> Option<T>
where
    R: for<'de> DeserializeSeed<'de, Value = T> + Copy,
{
    outline.repeated_keys(text, flaws);
    // `ron` wants a line comment to end in a newline.
    let mut patched = format!("{text}\n");
    for round in 0..=report::MOST_SHOWN {
        let error = match syntax::options().from_str_seed(&patched, reader) {
            Ok(value) => return Some(value),
            Err(error) => error,
        };
        let start = offset(&patched, error.span.start);
        let end = offset(&patched, error.span.end);
        let mut take_out_field = |message: String| {
            let entry = outline.around(end.saturating_sub(1));
            flaws.push((entry.start..entry.start + entry.key.len(), message));
            patched.replace_range(entry.start..entry.end, &" ".repeat(entry.end - entry.start));
        };
        let message = match error.code {
            Error::NoSuchStructField { expected, found, .. } => {
                take_out_field(unknown("field", &found, expected));
                continue;
            }
            Error::Message(message) if syntax::is_about_unknown_field(&message) => {
                take_out_field(message);
                continue;
            }
            // It is probably the misspelt one that was just taken out.
            Error::MissingStructField { .. } if round > 0 => return None,
            Error::MissingStructField { field, .. } => {
                let holder = outline.around(end.min(outline.value.end - 1));
                flaws.push((holder.span(text), format!("`{field}` is missing here")));
                return None;
            }
            Error::NoSuchEnumVariant { expected, found, .. } => unknown("name", &found, expected),
            Error::SuggestRawIdentifier(word) if word.starts_with(|c: char| c.is_ascii_digit()) => {
                "expected a field's name (write numbers as `1000` and `0.5`, without a comma)".into()
            }
            Error::ExpectedFloat => "expected a number".into(),
            Error::InvalidValueForType { expected, .. } => format!("expected {expected}"),
            Error::ExpectedComma => "expected `,` (a formula or a quantity goes in double quotes)".into(),
            Error::ExpectedArray => "expected a list in `[...]`".into(),
            Error::ExpectedMap => "expected a map, such as `{\"name\": 1}`".into(),
            Error::ExpectedString => "expected text in double quotes".into(),
            Error::ExpectedIdentifier => "expected a name without quotes".into(),
            Error::ExpectedNamedStructLike(_) | Error::ExpectedStructLike => {
                "expected fields in `(...)`, or `()` for none".into()
            }
            other => other.to_string(),
        };
        let here = if start < end && patched[start..end].trim().len() == end - start { start } else { end };
        flaws.push((outline.around(here).span(text), message));
        return None;
    }
    None
}

fn offset(text: &str, Position { line, col }: Position) -> usize {
    let start: usize = text.split_inclusive('\n').take(line - 1).map(str::len).sum();
    text[start..].char_indices().nth(col - 1).map_or(text.len(), |(within, _)| start + within)
}
