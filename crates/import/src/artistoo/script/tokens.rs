//! A script's text as tokens.

use std::ops::Range;

#[derive(Clone, Copy, PartialEq)]
pub enum Token<'a> {
    Number(f64),
    /// With its escapes as they are written.
    Text(&'a str),
    Word(&'a str),
    Mark(&'a str),
    /// A regular expression, or a template with code in it.
    Opaque,
    End,
}

#[derive(Clone, Copy)]
pub struct Placed<'a> {
    pub token: Token<'a>,
    /// Its offset in the file.
    pub at: usize,
    pub starts_line: bool,
}

/// Those of several letters, each before any that it begins with.
const MARKS: &[&str] = &[
    "===", "!==", "**=", "...", "==", "!=", "<=", ">=", "=>", "&&", "||", "??", "?.", "++", "--", "+=", "-=", "*=",
    "/=", "%=", "**", "<<", ">>",
];

fn in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

/// The parts of a web page that are scripts, or else the whole file.
fn scripts(file: &str) -> Vec<Range<usize>> {
    let lower = file.to_ascii_lowercase();
    let body = |(tag, _): (usize, &str)| {
        let start = tag + lower[tag..].find('>')? + 1;
        Some(start..lower[start..].find("</script").map_or(file.len(), |end| start + end))
    };
    if !file.trim_start().starts_with('<') {
        return Vec::from_iter(Some(0..file.len()));
    }
    let mut scripts: Vec<Range<usize>> = Vec::new();
    for tag in lower.match_indices("<script") {
        if scripts.last().is_none_or(|last| last.end <= tag.0) {
            let Some(script) = body(tag) else { break };
            scripts.push(script);
        }
    }
    scripts
}

pub fn of(file: &str) -> Vec<Placed<'_>> {
    let mut tokens: Vec<Placed> = Vec::new();
    for Range { start: mut at, end } in scripts(file) {
        let mut starts_line = true;
        while at < end {
            let follows_a_value = tokens.last().is_some_and(|last| match last.token {
                Token::Mark(mark) => [")", "]", "}", "++", "--"].contains(&mark),
                token => token != Token::Word("return"),
            });
            let (token, length) = first(&file[at..end], follows_a_value);
            match token {
                Some(token) => tokens.push(Placed { token, at, starts_line: std::mem::take(&mut starts_line) }),
                None => starts_line |= file[at..at + length].contains('\n'),
            }
            at += length;
        }
    }
    tokens.push(Placed { token: Token::End, at: file.len(), starts_line: true });
    tokens
}

/// The token that a text begins with, or none for a space or a comment; and its length.
fn first(text: &str, follows_a_value: bool) -> (Option<Token<'_>>, usize) {
    let through = |end: &str| text[2..].find(end).map_or(text.len(), |found| 2 + found + end.len());
    let letter = text.chars().next().expect("the text is not empty");
    let (token, length) = match text.as_bytes() {
        _ if letter.is_whitespace() => return (None, letter.len_utf8()),
        [b'/', b'/', ..] | [b'#', b'!', ..] => return (None, through("\n")),
        [b'/', b'*', ..] => return (None, through("*/")),
        [b'/', ..] if !follows_a_value => (Token::Opaque, quoted_length(text, letter)),
        [b'"' | b'\'' | b'`', ..] => {
            let length = quoted_length(text, letter);
            let inner = text[1..length].strip_suffix(letter).filter(|inner| letter != '`' || !inner.contains("${"));
            (inner.map_or(Token::Opaque, Token::Text), length)
        }
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => number(text),
        _ if in_word(letter) => {
            let length = text.find(|c| !in_word(c)).unwrap_or(text.len());
            (Token::Word(&text[..length]), length)
        }
        _ => {
            let length =
                MARKS.iter().find(|mark| text.starts_with(**mark)).map_or(letter.len_utf8(), |mark| mark.len());
            (Token::Mark(&text[..length]), length)
        }
    };
    (Some(token), length)
}

/// Up to the closing quote. Only a template goes past the end of its line.
fn quoted_length(text: &str, quote: char) -> usize {
    let mut is_escaped = true;
    let ends = |c: char| {
        let was_escaped = std::mem::replace(&mut is_escaped, false);
        is_escaped = c == '\\' && !was_escaped;
        !was_escaped && (c == quote || (c == '\n' && quote != '`'))
    };
    text.find(ends).map_or(text.len(), |end| end + 1)
}

fn number(text: &str) -> (Token<'_>, usize) {
    let mut previous = ' ';
    let ends = |c: char| {
        let is_exponents_sign = matches!((std::mem::replace(&mut previous, c), c), ('e' | 'E', '+' | '-'));
        !(in_word(c) || c == '.' || is_exponents_sign)
    };
    let length = text.find(ends).unwrap_or(text.len());
    let digits = text[..length].replace('_', "");
    let value = match digits.strip_prefix("0x") {
        Some(hexadecimal) => u32::from_str_radix(hexadecimal, 16).ok().map(f64::from),
        None => digits.parse().ok(),
    };
    (value.map_or(Token::Opaque, Token::Number), length)
}
