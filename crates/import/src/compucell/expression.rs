//! Expressions in muParser's syntax, as Morula's formulas.

use morula_base::limits;
use morula_scene::model::formula::Formula;
use morula_scene::model::names::Names;

use crate::layout::number;

/// Of an expression, or of a function's arguments once they are translated.
const MOST_BYTES: usize = 10 * limits::FORMULA_TOKENS;

/// Gives the formula that stands for a variable.
pub type Variables<'a> = &'a dyn Fn(&str) -> Option<String>;

pub fn translate(text: &str, variables: Variables) -> Result<String, String> {
    if text.len() > MOST_BYTES {
        return Err("this expression is too long".into());
    }
    let mut translator = Translator { rest: text, variables };
    let formula = translator.choice(0)?;
    match translator.rest.chars().next() {
        None => Ok(formula),
        Some(stray) => Err(format!("this expression has a stray `{stray}`")),
    }
}

/// That of a formula without variables.
pub fn value_of(formula: &str) -> Result<f64, String> {
    let value = Formula::compile(formula, &Names::default())?.fixed_value().filter(|value| value.is_finite());
    value.ok_or_else(|| format!("`{formula}` is not a finite number"))
}

/// A name or a path as a formula has it.
pub fn quoted(path: &str) -> String {
    let is_plain = |word: &str| word.starts_with(|c: char| c.is_ascii_alphabetic()) && word.chars().all(is_in_a_word);
    let is_keyword = ["and", "or", "not"].contains(&path);
    if path.split('.').all(is_plain) && !is_keyword { path.into() } else { format!("`{path}`") }
}

pub fn times(factor: f64, formula: &str) -> String {
    match number(factor).as_str() {
        "1" => bracketed(formula),
        factor => format!("{factor} * {}", bracketed(formula)),
    }
}

/// Fit to be a factor.
fn bracketed(formula: &str) -> String {
    let mut depth = 0;
    let has_operator = formula.chars().any(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth == 0 && !is_in_a_word(c) && !".)".contains(c)
    });
    if has_operator { format!("({formula})") } else { formula.into() }
}

/// `None` without terms.
pub fn sum(terms: &[String]) -> Option<String> {
    (!terms.is_empty()).then(|| terms.join(" + ").replace(" + -", " - "))
}

fn is_in_a_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

struct Translator<'a> {
    rest: &'a str,
    variables: Variables<'a>,
}

impl<'a> Translator<'a> {
    fn skip(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: &str) -> Result<(), String> {
        if self.skip(token) { Ok(()) } else { Err(format!("this expression lacks a `{token}`")) }
    }

    fn take_while(&mut self, mut belongs: impl FnMut(char) -> bool) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.find(|c| !belongs(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    /// `a ? b : c`, or just `a`.
    fn choice(&mut self, depth: usize) -> Result<String, String> {
        if depth > limits::NESTING {
            return Err("this expression is nested too deep".into());
        }
        let first = self.chain(depth)?;
        if !self.skip("?") {
            return Ok(first);
        }
        let then = self.choice(depth + 1)?;
        self.expect(":")?;
        Ok(format!("if({first}, {then}, {})", self.choice(depth + 1)?))
    }

    /// Operands with operators between them, which bind as ours do.
    fn chain(&mut self, depth: usize) -> Result<String, String> {
        const OPERATORS: [&str; 13] = ["&&", "||", "<=", ">=", "==", "!=", "<", ">", "+", "-", "*", "/", "^"];
        let mut formula = self.operand(depth)?;
        while let Some(operator) = OPERATORS.into_iter().find(|operator| self.skip(operator)) {
            formula += &match operator {
                "&&" => " and ".into(),
                "||" => " or ".into(),
                "^" => "^".into(),
                _ => format!(" {operator} "),
            };
            formula += &self.operand(depth)?;
        }
        Ok(formula)
    }

    fn operand(&mut self, depth: usize) -> Result<String, String> {
        let sign = if !self.skip("+") && self.skip("-") { "-" } else { "" };
        let operand = if self.skip("(") {
            let inner = self.choice(depth + 1)?;
            self.expect(")")?;
            format!("({inner})")
        } else if self.rest.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
            self.number()?
        } else {
            self.named(depth)?
        };
        Ok(format!("{sign}{operand}"))
    }

    fn number(&mut self) -> Result<String, String> {
        let mut last = ' ';
        let digits = self.take_while(|c| {
            let is_in_exponent = "eE".contains(std::mem::replace(&mut last, c)) && "+-".contains(c);
            is_in_exponent || c.is_ascii_digit() || ".eE".contains(c)
        });
        digits.parse().map(number).map_err(|_| format!("`{digits}` is not a number"))
    }

    fn named(&mut self, depth: usize) -> Result<String, String> {
        let name = self.take_while(is_in_a_word);
        if name.is_empty() {
            return Err("this expression lacks a number or a name".into());
        }
        if !self.skip("(") {
            return match name {
                "_pi" => Ok("pi".into()),
                "_e" => Ok("exp(1)".into()),
                _ => (self.variables)(name).ok_or_else(|| format!("the name `{name}` is unknown here")),
            };
        }
        let mut arguments = vec![self.choice(depth + 1)?];
        while self.skip(",") {
            arguments.push(self.choice(depth + 1)?);
        }
        self.expect(")")?;
        // Some functions repeat their argument, which could double the text at each level.
        if arguments.iter().map(String::len).sum::<usize>() > MOST_BYTES {
            return Err("this expression is too long".into());
        }
        call(name, &arguments).ok_or_else(|| format!("the function `{name}` is unknown here"))
    }
}

fn call(name: &str, arguments: &[String]) -> Option<String> {
    let all = arguments.join(", ");
    let sum = || arguments.iter().map(|argument| bracketed(argument)).collect::<Vec<_>>().join(" + ");
    Some(match name {
        "abs" | "sqrt" | "exp" | "ln" | "log10" | "sign" | "sin" | "cos" | "tan" | "tanh" | "atan2" | "min" | "max" => {
            format!("{name}({all})")
        }
        "log" => format!("ln({all})"),
        "log2" => format!("(ln({all}) / ln(2))"),
        "rint" => format!("floor(({all}) + 0.5)"),
        "atan" => format!("atan2({all}, 1)"),
        "asin" => format!("atan2({all}, sqrt(1 - ({all})^2))"),
        "acos" => format!("atan2(sqrt(1 - ({all})^2), {all})"),
        "sinh" => format!("((exp({all}) - exp(-({all}))) / 2)"),
        "cosh" => format!("((exp({all}) + exp(-({all}))) / 2)"),
        "sum" => format!("({})", sum()),
        "avg" => format!("(({}) / {})", sum(), arguments.len()),
        _ => return None,
    })
}
