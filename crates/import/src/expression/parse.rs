//! The syntax of muParser, which Morpheus and CompuCell3D share.

use morula_base::limits;

use super::Expr;

/// The operators as they are written and as a tree has them, from those that bind most loosely.
const LEVELS: [&[(&str, &str)]; 5] = [
    &[("||", "or"), ("or", "or"), ("xor", "xor")],
    &[("&&", "and"), ("and", "and")],
    &[("<=", "<="), (">=", ">="), ("==", "=="), ("!=", "!="), ("<", "<"), (">", ">")],
    &[("+", "+"), ("-", "-")],
    &[("*", "*"), ("/", "/")],
];

/// One expression, or the components of a vector.
pub fn parse(text: &str) -> Result<Vec<Expr>, String> {
    // Older files put only spaces between a vector's numbers.
    let numbers: Option<Vec<f64>> = text.split_whitespace().map(finite).collect();
    if let Some(numbers) = numbers.filter(|numbers| numbers.len() == 3) {
        return Ok(numbers.into_iter().map(Expr::Number).collect());
    }
    let mut parser = Parser { rest: text.trim(), terms: 0 };
    let list = parser.list(0)?;
    if parser.rest.is_empty() { Ok(list) } else { Err(parser.expected("an operator")) }
}

fn finite(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}

fn in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '.' || !(c.is_ascii() || c.is_whitespace())
}

fn node(name: &str, operands: impl Into<Vec<Expr>>) -> Expr {
    Expr::Apply(name.into(), operands.into())
}

struct Parser<'a> {
    rest: &'a str,
    terms: usize,
}

impl<'a> Parser<'a> {
    fn skip(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.rest = rest.trim_start();
        taken
    }

    fn takes(&mut self, token: &str) -> bool {
        let is_part_of_a_name = |after: &str| token.ends_with(in_name) && after.starts_with(in_name);
        let is_next = self.rest.strip_prefix(token).is_some_and(|after| !is_part_of_a_name(after));
        if is_next {
            self.skip(token.len());
        }
        is_next
    }

    fn needs(&mut self, token: &str) -> Result<(), String> {
        if self.takes(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    fn expected(&self, what: &str) -> String {
        match self.rest.chars().take(24).collect::<String>().as_str() {
            "" => format!("the expression ends where {what} is expected"),
            found => format!("expected {what} at `{found}`"),
        }
    }

    fn list(&mut self, depth: usize) -> Result<Vec<Expr>, String> {
        let mut list = vec![self.choice(depth)?];
        while self.takes(",") {
            list.push(self.choice(depth)?);
        }
        Ok(list)
    }

    fn choice(&mut self, depth: usize) -> Result<Expr, String> {
        let condition = self.chain(0, depth)?;
        if !self.takes("?") {
            return Ok(condition);
        }
        let then = self.choice(depth + 1)?;
        self.needs(":")?;
        Ok(node("if", [condition, then, self.choice(depth + 1)?]))
    }

    fn chain(&mut self, level: usize, depth: usize) -> Result<Expr, String> {
        let Some(operators) = LEVELS.get(level) else { return self.signed(depth) };
        let mut left = self.chain(level + 1, depth)?;
        while let Some((_, name)) = operators.iter().find(|(written, _)| self.takes(written)) {
            left = node(name, [left, self.chain(level + 1, depth)?]);
        }
        Ok(left)
    }

    fn signed(&mut self, depth: usize) -> Result<Expr, String> {
        self.terms += 1;
        if depth > limits::NESTING || 2 * self.terms > limits::FORMULA_TOKENS {
            let limit = format!("{} terms or {} levels", limits::FORMULA_TOKENS, limits::NESTING);
            return Err(format!("the expression is past the limit of {limit}"));
        }
        if self.takes("+") {
            return self.signed(depth + 1);
        }
        if let Some((_, name)) = [("-", "-"), ("!", "not")].iter().find(|(written, _)| self.takes(written)) {
            return Ok(node(name, [self.signed(depth + 1)?]));
        }
        let base = self.operand(depth + 1)?;
        if self.takes("^") { Ok(node("^", [base, self.signed(depth + 1)?])) } else { Ok(base) }
    }

    fn operand(&mut self, depth: usize) -> Result<Expr, String> {
        if self.takes("(") {
            let inner = self.choice(depth)?;
            self.needs(")")?;
            return Ok(inner);
        }
        if self.rest.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
            return self.number();
        }
        let name = self.skip(self.rest.find(|c| !in_name(c)).unwrap_or(self.rest.len()));
        if name.is_empty() {
            return Err(self.expected("a number or a symbol"));
        }
        if !self.takes("(") {
            return Ok(Expr::Symbol(name.into()));
        }
        let arguments = if self.rest.starts_with(')') { Vec::new() } else { self.list(depth)? };
        self.needs(")")?;
        Ok(node(name, arguments))
    }

    fn number(&mut self) -> Result<Expr, String> {
        let mut previous = ' ';
        let ends = |c: char| {
            let is_exponents_sign = matches!((std::mem::replace(&mut previous, c), c), ('e' | 'E', '+' | '-'));
            !(c.is_ascii_digit() || ".eE".contains(c) || is_exponents_sign)
        };
        let text = self.skip(self.rest.find(ends).unwrap_or(self.rest.len()));
        finite(text).map(Expr::Number).ok_or_else(|| format!("`{text}` is not a finite number"))
    }
}
