//! A formula's text, a token at a time.

use std::ops::Range;

use super::Mistake;
use super::tree::Unary;
use crate::model::units::Unit;

fn in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn in_name(c: char) -> bool {
    in_word(c) || c == '.'
}

fn starts_a_number(c: char) -> bool {
    c.is_ascii_digit() || c == '.'
}

/// Whether a name is read as one without backticks.
pub fn is_plain_name(name: &str) -> bool {
    name.chars().all(in_name) && !name.starts_with(starts_a_number) && name != Unary::Not.name()
}

pub struct Tokens<'a> {
    pub text: &'a str,
    /// From the next token on.
    rest: &'a str,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        Tokens { text, rest: text.trim_start() }
    }

    pub fn are_spent(&self) -> bool {
        self.rest.is_empty()
    }

    /// The byte at which the next one begins.
    pub fn position(&self) -> usize {
        self.text.len() - self.rest.len()
    }

    /// From `start` to the end of the last one that was taken.
    pub fn since(&self, start: usize) -> Range<usize> {
        start..self.text[..self.position()].trim_end().len().max(start)
    }

    fn skip(&mut self, bytes: usize) {
        self.rest = self.rest[bytes..].trim_start();
    }

    pub fn sees(&self, token: &str) -> bool {
        self.rest.strip_prefix(token).is_some_and(|after| !(token.ends_with(in_word) && after.starts_with(in_word)))
    }

    pub fn takes(&mut self, token: &str) -> bool {
        let seen = self.sees(token);
        if seen {
            self.skip(token.len());
        }
        seen
    }

    pub fn sees_a_number(&self) -> bool {
        self.rest.starts_with(starts_a_number)
    }

    /// The words and dots that come next.
    pub fn word(&self) -> &'a str {
        &self.rest[..self.rest.find(|c| !in_name(c)).unwrap_or(self.rest.len())]
    }

    /// `min(` is always the function.
    pub fn unit(&mut self) -> Option<&'static Unit> {
        let word = self.word();
        let unit = Unit::find(word).filter(|_| !self.rest[word.len()..].trim_start().starts_with('('))?;
        self.skip(word.len());
        Some(unit)
    }

    /// A mistake at the next token.
    pub fn mistake(&self, message: impl Into<String>) -> Mistake {
        let length = self.word().len().max(self.rest.chars().next().map_or(0, char::len_utf8));
        Mistake { message: message.into(), span: self.position()..self.position() + length }
    }

    pub fn expected(&self, what: &str) -> Mistake {
        self.mistake(match self.rest.chars().take(24).collect::<String>().as_str() {
            "" => format!("the formula ends where {what} is expected"),
            found if found.starts_with('=') => "write `==` to compare two values".into(),
            found => format!("expected {what} at `{found}` (a name that is not a plain word goes in backticks)"),
        })
    }

    /// A unit may follow it without a space.
    pub fn number(&mut self) -> Result<f64, Mistake> {
        let mut previous = ' ';
        let ends = |c: char| {
            let exponents_sign = matches!((std::mem::replace(&mut previous, c), c), ('e' | 'E', '+' | '-'));
            !(in_name(c) || exponents_sign)
        };
        let text = &self.rest[..self.rest.find(ends).unwrap_or(self.rest.len())];
        let before_letters = text.trim_end_matches(char::is_alphabetic);
        let digits = if Unit::find(&text[before_letters.len()..]).is_some() { before_letters } else { text };
        let start = self.position();
        self.skip(digits.len());
        let number = digits.parse().ok().filter(|number: &f64| number.is_finite());
        number.ok_or_else(|| Mistake { message: format!("`{text}` is not a finite number"), span: self.since(start) })
    }

    /// Words and dots; any part may be in backticks.
    pub fn name(&mut self) -> Result<String, Mistake> {
        let mut name = String::new();
        let mut quoted = false;
        let mut length = 0;
        for c in self.rest.chars() {
            match c {
                '`' => quoted = !quoted,
                _ if quoted || in_name(c) => name.push(c),
                _ => break,
            }
            length += c.len_utf8();
        }
        if quoted {
            return Err(self.mistake("a backtick is not closed"));
        }
        if name.is_empty() {
            return Err(self.expected("a number or a name"));
        }
        self.skip(length);
        Ok(name)
    }
}
