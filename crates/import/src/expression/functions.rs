//! The functions of muParser and of Morpheus, in terms of a scene's.

use std::f64::consts::{E, PI};

use super::{Expr, parse};

/// Operators and functions that are the same here, by how many operands they have.
const SAME: [&[&str]; 3] = [
    &["-", "not", "abs", "sqrt", "exp", "ln", "log10", "floor", "sign", "sin", "cos", "tan", "tanh"],
    &["+", "-", "*", "/", "^", "<", "<=", ">", ">=", "==", "!=", "and", "or", "atan2"],
    &["if"],
];

/// Those that take any number of operands, and the operator that stands between these.
const CHAINED: [(&str, &str); 7] =
    [("min", "min"), ("max", "max"), ("sum", "+"), ("plus", "+"), ("times", "*"), ("and_f", "and"), ("or_f", "or")];

/// The others, with how many operands they have, as formulas of these: `a` and `b`.
const SPELT_OUT: &[(&[&str], usize, &str)] = &[
    (&["pow"], 2, "a^b"),
    (&["root"], 1, "sqrt(a)"),
    (&["log"], 1, "ln(a)"),
    (&["log2"], 1, "ln(a) / ln(2)"),
    (&["ceil"], 1, "-floor(-a)"),
    (&["rint"], 1, "floor(a + 0.5)"),
    (&["mod"], 2, "sign(a) * mod(abs(a), abs(b))"),
    (&["rem"], 2, "mod(a, b)"),
    (&["quotient"], 2, "floor(a / b)"),
    (&["asin", "arcsin"], 1, "atan2(a, sqrt(1 - a^2))"),
    (&["acos", "arccos"], 1, "atan2(sqrt(1 - a^2), a)"),
    (&["atan", "arctan"], 1, "atan2(a, 1)"),
    (&["sinh"], 1, "(exp(a) - exp(-a)) / 2"),
    (&["cosh"], 1, "(exp(a) + exp(-a)) / 2"),
    (&["asinh", "arcsinh"], 1, "ln(a + sqrt(a^2 + 1))"),
    (&["acosh", "arccosh"], 1, "ln(a + sqrt(a^2 - 1))"),
    (&["atanh", "arctanh"], 1, "ln((1 + a) / (1 - a)) / 2"),
    (&["cot"], 1, "1 / tan(a)"),
    (&["sec"], 1, "1 / cos(a)"),
    (&["csc"], 1, "1 / sin(a)"),
    (&["lt"], 2, "a < b"),
    (&["leq"], 2, "a <= b"),
    (&["gt"], 2, "a > b"),
    (&["geq"], 2, "a >= b"),
    (&["eq"], 2, "a == b"),
    (&["neq"], 2, "a != b"),
    (&["not_f"], 1, "!a"),
    (&["xor", "xor_f"], 2, "(a != 0) != (b != 0)"),
    (&["implies"], 2, "!a or b"),
    (&["rand_uni"], 2, "uniform(a, b)"),
    (&["rand_norm"], 2, "normal(a, b)"),
    (&["rand_int"], 2, "floor(uniform(a, b + 1))"),
    (&["rand_bool"], 0, "uniform(0, 1) < 0.5"),
    // Wilson and Hilferty's cube for a shape of a + 1, where it is close, and from there down to a.
    (
        &["rand_gamma"],
        2,
        "b * (a + 1) * max(0, normal(1 - 1 / (9 * (a + 1)), 1 / (3 * sqrt(a + 1))))^3 * uniform(0, 1)^(1 / a)",
    ),
];

pub fn constant(name: &str) -> Option<f64> {
    match name {
        "pi" | "_pi" => Some(PI),
        "exponentiale" | "_e" => Some(E),
        "avogadro" => Some(6.022_141_79e23),
        "true" => Some(1.0),
        "false" => Some(0.0),
        _ => None,
    }
}

/// `None` if there is no such function of so many operands.
pub fn translate(name: &str, operands: Vec<Expr>) -> Option<Expr> {
    let count = operands.len();
    if count.checked_sub(1).and_then(|index| SAME.get(index)).is_some_and(|names| names.contains(&name)) {
        return Some(Expr::apply(name, operands));
    }
    if let Some((_, operator)) = CHAINED.iter().find(|(chained, _)| *chained == name) {
        return operands.into_iter().reduce(|left, right| left.with(operator, right));
    }
    match name {
        "avg" if count > 0 => return Some(Expr::sum(operands) / count as f64),
        "piecewise" => return Some(piecewise(&operands)),
        _ => {}
    }
    let (_, _, formula) = SPELT_OUT.iter().find(|(names, arity, _)| names.contains(&name) && *arity == count)?;
    let formula = parse(formula).expect("the table's formulas are sound");
    Some(formula[0].replaced(&mut |part| match part {
        Expr::Symbol(letter) => Some(operands[usize::from(letter == "b")].clone()),
        _ => None,
    }))
}

/// Pairs of a value and its condition, and last the value for when none holds.
fn piecewise(operands: &[Expr]) -> Expr {
    match operands {
        [] => 0.0.into(),
        [otherwise] => otherwise.clone(),
        [value, condition, rest @ ..] => condition.clone().choose(value.clone(), piecewise(rest)),
    }
}
