//! From text to a tree.

use morula_base::limits;

use super::Scope;
use super::tree::{Binary, Binding, Node, Unary};
use crate::model::names::{Names, unknown};

pub fn parse(text: &str, scope: Scope, names: &Names) -> Result<Node, String> {
    // A lone name needs no backticks, whatever it holds.
    if let Some(variable) = scope.find(text.trim(), names).filter(|_| !names.constants.contains_key(text.trim())) {
        return Ok(Node::Read { name: text.trim().into(), variable });
    }
    let mut parser = Parser { rest: text.trim_start(), scope, names, terms: 0 };
    let root = parser.expression(Binding::Or, 0)?;
    if !parser.rest.is_empty() {
        return Err(parser.expected("an operator"));
    }
    Ok(root)
}

fn in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Whether a name is read as one without backticks.
pub fn is_plain_name(name: &str) -> bool {
    name.chars().all(|c| in_word(c) || c == '.') && !name.starts_with(starts_a_number) && name != Unary::Not.name()
}

fn starts_a_number(c: char) -> bool {
    c.is_ascii_digit() || c == '.'
}

struct Parser<'a> {
    rest: &'a str,
    scope: Scope,
    names: &'a Names,
    /// The nodes made so far.
    terms: usize,
}

impl Parser<'_> {
    fn skip(&mut self, bytes: usize) {
        self.rest = self.rest[bytes..].trim_start();
    }

    fn sees(&self, token: &str) -> bool {
        self.rest.strip_prefix(token).is_some_and(|after| !(token.ends_with(in_word) && after.starts_with(in_word)))
    }

    fn takes(&mut self, token: &str) -> bool {
        let seen = self.sees(token);
        if seen {
            self.skip(token.len());
        }
        seen
    }

    fn expected(&self, what: &str) -> String {
        match self.rest.chars().take(24).collect::<String>().as_str() {
            "" => format!("the formula ends where {what} is expected"),
            found if found.starts_with('=') => "write `==` to compare two values".into(),
            found => format!("expected {what} at `{found}` (a name that is not a plain word goes in backticks)"),
        }
    }

    fn counted(&mut self, node: Node) -> Node {
        self.terms += 1;
        node
    }

    /// Reads up to the first operator that binds more loosely than `loosest`.
    fn expression(&mut self, loosest: Binding, depth: usize) -> Result<Node, String> {
        if depth > limits::NESTING || self.terms > limits::FORMULA_TOKENS {
            let limit = format!("{} terms or {} levels", limits::FORMULA_TOKENS, limits::NESTING);
            return Err(format!("the formula is past the limit of {limit}"));
        }
        let mut left = self.operand(depth + 1)?;
        let mut has_compared = false;
        while let Some(operator) = self.operator(loosest) {
            let compares = operator.binding() == Binding::Comparison;
            if compares && has_compared {
                return Err("comparisons do not chain: write `a < b and b < c`".into());
            }
            has_compared |= compares;
            let right = self.expression(operator.loosest_on_right(), depth + 1)?;
            left = self.counted(operator.of(left, right));
        }
        Ok(left)
    }

    fn operator(&mut self, loosest: Binding) -> Option<Binary> {
        Binary::OPERATORS.into_iter().find(|operator| operator.binding() >= loosest && self.takes(operator.name()))
    }

    fn operand(&mut self, depth: usize) -> Result<Node, String> {
        if self.takes("(") {
            let inner = self.expression(Binding::Or, depth)?;
            return self.closed(inner);
        }
        if self.takes("+") {
            return self.expression(Binding::Sign, depth);
        }
        let prefix = [Unary::Negate, Unary::Not].into_iter().find(|prefix| self.takes(prefix.name()));
        let node = if let Some(prefix) = prefix {
            prefix.of(self.expression(prefix.binding(), depth)?)
        } else if self.rest.starts_with(starts_a_number) {
            Node::Number(self.number()?)
        } else {
            let name = self.name()?;
            if self.takes("(") {
                return self.call(&name, depth);
            }
            self.resolve(&name)?
        };
        Ok(self.counted(node))
    }

    fn resolve(&self, name: &str) -> Result<Node, String> {
        if let Some(&value) = self.names.constants.get(name) {
            return Ok(Node::Constant { name: name.into(), value });
        }
        let variable = self.scope.find(name, self.names).ok_or_else(|| self.scope.refusal(name, self.names))?;
        Ok(Node::Read { name: name.into(), variable })
    }

    fn closed(&mut self, node: Node) -> Result<Node, String> {
        if self.takes(")") { Ok(node) } else { Err(self.expected("`)`")) }
    }

    /// Reads a function's arguments, after its opening bracket.
    fn call(&mut self, name: &str, depth: usize) -> Result<Node, String> {
        if let Some(function) = Unary::FUNCTIONS.into_iter().find(|function| function.name() == name) {
            let argument = self.expression(Binding::Or, depth)?;
            let node = self.counted(function.of(argument));
            return self.closed(node);
        }
        let Some(function) = Binary::FUNCTIONS.into_iter().find(|function| function.name() == name) else {
            let known = Binary::FUNCTIONS.map(Binary::name).into_iter().chain(Unary::FUNCTIONS.map(Unary::name));
            return Err(unknown("function", name, known));
        };
        let mut node = self.expression(Binding::Or, depth)?;
        if !self.sees(",") {
            return Err(format!("`{name}` takes two or more values"));
        }
        while self.takes(",") {
            let next = self.expression(Binding::Or, depth)?;
            node = self.counted(function.of(node, next));
        }
        self.closed(node)
    }

    fn number(&mut self) -> Result<f64, String> {
        let mut previous = ' ';
        let ends = |c: char| {
            let exponents_sign = matches!((std::mem::replace(&mut previous, c), c), ('e' | 'E', '+' | '-'));
            !(in_word(c) || c == '.' || exponents_sign)
        };
        let text = &self.rest[..self.rest.find(ends).unwrap_or(self.rest.len())];
        self.skip(text.len());
        text.parse().ok().filter(|n: &f64| n.is_finite()).ok_or_else(|| format!("`{text}` is not a finite number"))
    }

    /// Words and dots; any part may be in backticks.
    fn name(&mut self) -> Result<String, String> {
        let mut name = String::new();
        let mut quoted = false;
        let mut length = 0;
        for c in self.rest.chars() {
            match c {
                '`' => quoted = !quoted,
                _ if quoted || in_word(c) || c == '.' => name.push(c),
                _ => break,
            }
            length += c.len_utf8();
        }
        if quoted {
            return Err("a backtick is not closed".into());
        }
        if name.is_empty() {
            return Err(self.expected("a number or a name"));
        }
        self.skip(length);
        Ok(name)
    }
}
