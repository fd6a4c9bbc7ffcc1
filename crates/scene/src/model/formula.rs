//! Formulas: compiled once, at load, to operations on a stack.

use morula_base::limits;
use smallvec::SmallVec;

use super::names::{Names, unknown};
use super::signal::Signal;

type Unary = fn(f64) -> f64;
type Binary = fn(f64, f64) -> f64;

#[derive(Clone, Copy, Debug)]
enum Operation {
    Number(f64),
    Read(Signal),
    Unary(Unary),
    Binary(Binary),
}

#[derive(Clone, Debug)]
pub struct Formula {
    pub text: String,
    operations: Vec<Operation>,
}

/// A truth value as 0 or 1. What is not a number stays so, for the caller to report.
fn truth(holds: bool, a: f64, b: f64) -> f64 {
    unless_undefined(f64::from(u8::from(holds)), a, b)
}

fn unless_undefined(value: f64, a: f64, b: f64) -> f64 {
    if a.is_nan() || b.is_nan() { f64::NAN } else { value }
}

const NOT: u8 = 3;
const COMPARISON: u8 = 4;
const SIGN: u8 = 7;
const POWER: u8 = 8;

/// Each operator with how tightly it binds. The left side of `and` and `or` can guard the right.
const OPERATORS: [(&str, u8, Binary); 13] = [
    ("or", 1, |a, b| if a != 0.0 { truth(true, a, a) } else { truth(b != 0.0, b, b) }),
    ("and", 2, |a, b| if a == 0.0 { 0.0 } else { truth(b != 0.0, a, b) }),
    ("<=", COMPARISON, |a, b| truth(a <= b, a, b)),
    (">=", COMPARISON, |a, b| truth(a >= b, a, b)),
    ("==", COMPARISON, |a, b| truth(a == b, a, b)),
    ("!=", COMPARISON, |a, b| truth(a != b, a, b)),
    ("<", COMPARISON, |a, b| truth(a < b, a, b)),
    (">", COMPARISON, |a, b| truth(a > b, a, b)),
    ("+", 5, |a, b| a + b),
    ("-", 5, |a, b| a - b),
    ("*", 6, |a, b| a * b),
    ("/", 6, |a, b| a / b),
    ("^", POWER, libm::pow),
];

const FUNCTIONS: [(&str, Operation); 6] = [
    ("min", Operation::Binary(|a, b| unless_undefined(a.min(b), a, b))),
    ("max", Operation::Binary(|a, b| unless_undefined(a.max(b), a, b))),
    ("abs", Operation::Unary(f64::abs)),
    ("sqrt", Operation::Unary(f64::sqrt)),
    ("exp", Operation::Unary(libm::exp)),
    ("ln", Operation::Unary(libm::log)),
];

impl Formula {
    pub fn compile(text: &str, names: &Names) -> Result<Formula, String> {
        // A lone name needs no backticks, whatever it holds.
        if let Some(signal) = Signal::find(text.trim(), names) {
            return Ok(Formula { text: text.into(), operations: vec![Operation::Read(signal)] });
        }
        let mut parser = Parser { rest: text.trim_start(), names, operations: Vec::new() };
        parser.expression(0, 0)?;
        if !parser.rest.is_empty() {
            return Err(parser.expected("an operator"));
        }
        Ok(Formula { text: text.into(), operations: parser.operations })
    }

    pub fn signals(&self) -> impl Iterator<Item = Signal> + '_ {
        self.operations.iter().filter_map(|operation| match operation {
            Operation::Read(signal) => Some(*signal),
            _ => None,
        })
    }

    pub fn needs_a_cell(&self) -> bool {
        self.signals().any(Signal::needs_a_cell)
    }

    pub fn evaluate(&self, read: impl Fn(Signal) -> f64) -> f64 {
        let mut below = SmallVec::<[f64; 8]>::new();
        let mut top = 0.0;
        for operation in &self.operations {
            match *operation {
                Operation::Number(number) => below.push(std::mem::replace(&mut top, number)),
                Operation::Read(signal) => below.push(std::mem::replace(&mut top, read(signal))),
                Operation::Unary(apply) => top = apply(top),
                Operation::Binary(apply) => top = apply(below.pop().unwrap_or(f64::NAN), top),
            }
        }
        top
    }
}

struct Parser<'a> {
    rest: &'a str,
    names: &'a Names,
    operations: Vec<Operation>,
}

fn in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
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

    fn expression(&mut self, weakest: u8, depth: usize) -> Result<(), String> {
        if depth > limits::NESTING || self.operations.len() > limits::FORMULA_TOKENS {
            let (terms, levels) = (limits::FORMULA_TOKENS, limits::NESTING);
            return Err(format!("the formula is past the limit of {terms} terms or {levels} levels"));
        }
        self.operand(depth + 1)?;
        let mut compared = false;
        while let Some(&(token, binding, apply)) = OPERATORS.iter().find(|o| self.sees(o.0) && o.1 >= weakest) {
            if binding == COMPARISON && std::mem::replace(&mut compared, true) {
                return Err("comparisons do not chain: write `a < b and b < c`".into());
            }
            self.skip(token.len());
            self.expression(if binding == POWER { SIGN } else { binding + 1 }, depth + 1)?;
            self.operations.push(Operation::Binary(apply));
        }
        Ok(())
    }

    fn operand(&mut self, depth: usize) -> Result<(), String> {
        let operation = if self.takes("(") {
            self.expression(0, depth)?;
            return self.close();
        } else if self.takes("+") {
            return self.expression(SIGN, depth);
        } else if self.takes("-") {
            self.expression(SIGN, depth)?;
            Operation::Unary(|a| -a)
        } else if self.takes("not") {
            self.expression(NOT, depth)?;
            Operation::Unary(|a| truth(a == 0.0, a, a))
        } else if self.rest.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
            Operation::Number(self.number()?)
        } else {
            let name = self.name()?;
            if self.takes("(") {
                return self.call(&name, depth);
            }
            match self.names.constants.get(&name) {
                Some(&value) => Operation::Number(value),
                None => Operation::Read(Signal::parse(&name, self.names)?),
            }
        };
        self.operations.push(operation);
        Ok(())
    }

    fn close(&mut self) -> Result<(), String> {
        if self.takes(")") { Ok(()) } else { Err(self.expected("`)`")) }
    }

    fn call(&mut self, name: &str, depth: usize) -> Result<(), String> {
        let Some(&(_, function)) = FUNCTIONS.iter().find(|function| function.0 == name) else {
            return Err(unknown("function", name, FUNCTIONS.map(|function| function.0)));
        };
        self.expression(0, depth)?;
        if matches!(function, Operation::Unary(_)) {
            self.operations.push(function);
            return self.close();
        }
        if !self.sees(",") {
            return Err(format!("`{name}` takes two or more values"));
        }
        while self.takes(",") {
            self.expression(0, depth)?;
            self.operations.push(function);
        }
        self.close()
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
        let (mut quoted, mut name, mut length) = (false, String::new(), 0);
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

#[cfg(test)]
mod tests {
    use super::*;

    fn value(text: &str) -> Result<f64, String> {
        let names = Names {
            kinds: ["T cell".to_string()].into(),
            constants: [("notch".to_string(), 0.5)].into(),
            ..Names::default()
        };
        Ok(Formula::compile(text, &names)?.evaluate(|_| 3.0))
    }

    #[test]
    fn operators_bind_as_in_mathematics() {
        for (text, wanted) in [
            ("1 + 2 * 3", 7.0),
            ("-2^2", -4.0),
            ("2^3^2", 512.0),
            ("2^-1 * 4", 2.0),
            ("8 / 4 / 2", 1.0),
            ("1 - 2 - 3", -4.0),
            ("1e-1*10", 1.0),
            ("not 1 > 2 and 2 >= 2", 1.0),
            ("1 or 0 and 0", 1.0),
            ("1 < 2 and 3 < 2", 0.0),
            ("0 and ln(-1) > 0", 0.0),
            ("min(4, age, 5) + max(1, 2) + abs(-1) + sqrt(4) + ln(exp(0))", 8.0),
            ("notch * `cells.T cell` + neighbours.`T cell`", 4.5),
            ("neighbours.T cell", 3.0),
        ] {
            assert_eq!(value(text), Ok(wanted), "{text}");
        }
        assert!(value("0 / 0 > 1").unwrap().is_nan());
    }

    #[test]
    fn mistakes_name_their_cause() {
        let (deep, long) = ("(".repeat(9999), "1+".repeat(9999) + "1");
        for (text, word) in [
            ("agee > 1", "`age`"),
            ("1 < age < 3", "chain"),
            ("age = 1", "=="),
            ("sqr(2)", "`sqrt`"),
            ("(1", "`)`"),
            ("", "ends"),
            ("2x", "2x"),
            (&deep, "limit"),
            (&long, "limit"),
        ] {
            assert!(value(text).unwrap_err().contains(word), "{text}");
        }
    }
}
