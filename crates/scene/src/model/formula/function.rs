//! The functions of formulas, each with its value and its slopes. What is not a number stays so.

use super::draws;

#[derive(Debug)]
pub struct Function {
    pub name: &'static str,
    pub apply: Apply,
    /// How the result changes with each argument, as formulas of the arguments `a`, `b` and `c`. None means 0.
    pub slopes: &'static [&'static str],
    /// Whether its last argument is a chance, which is not written.
    pub draws: bool,
    /// What its help calls those that are written. Both are empty for a function that no scene can name.
    pub arguments: &'static str,
    pub help: &'static str,
}

#[derive(Clone, Copy, Debug)]
pub enum Apply {
    One(fn(f64) -> f64),
    Two(fn(f64, f64) -> f64),
    Three(fn(f64, f64, f64) -> f64),
}

pub const fn pure(name: &'static str, apply: Apply, slopes: &'static [&'static str]) -> Function {
    Function { name, apply, slopes, draws: false, arguments: "", help: "" }
}

const fn random(name: &'static str, apply: Apply) -> Function {
    Function { draws: true, ..pure(name, apply, &[]) }
}

static FUNCTIONS: &[Function] = &[
    pure("abs", Apply::One(f64::abs), &["sign(a)"]).told("x", "The size of x, without its sign."),
    pure("sqrt", Apply::One(f64::sqrt), &["0.5 / sqrt(a)"]).told("x", "The square root."),
    pure("exp", Apply::One(libm::exp), &["exp(a)"]).told("x", "e to the power of x."),
    pure("ln", Apply::One(libm::log), &["1 / a"]).told("x", "The natural logarithm."),
    pure("log10", Apply::One(libm::log10), &["1 / (a * ln(10))"]).told("x", "The logarithm to base 10."),
    pure("floor", Apply::One(f64::floor), &[]).told("x", "The nearest whole number that is not above x."),
    pure("round", Apply::One(f64::round), &[]).told("x", "The nearest whole number."),
    pure("sign", Apply::One(sign), &[]).told("x", "-1, 0 or 1."),
    pure("sin", Apply::One(libm::sin), &["cos(a)"]).told("x", "The sine of x radians."),
    pure("cos", Apply::One(libm::cos), &["-sin(a)"]).told("x", "The cosine of x radians."),
    pure("tan", Apply::One(libm::tan), &["1 + tan(a)^2"]).told("x", "The tangent of x radians."),
    pure("tanh", Apply::One(libm::tanh), &["1 - tanh(a)^2"]).told("x", "The hyperbolic tangent."),
    pure("atan2", Apply::Two(libm::atan2), &["b / (a^2 + b^2)", "-a / (a^2 + b^2)"])
        .told("y, x", "The angle of the point (x, y), in radians."),
    pure("mod", Apply::Two(modulo), &["1", "-floor(a / b)"])
        .told("a, b", "The remainder of a / b, with the sign of b."),
    pure("clamp", Apply::Three(clamp), &["a >= b and a <= c", "a < b", "a > c"])
        .told("x, low, high", "x, held between two bounds."),
    pure(
        "hill",
        Apply::Three(hill),
        &[
            "if(a < 0, 0, c * (a / b)^(c - 1) / (b * (1 + (a / b)^c)^2))",
            "-c / b * hill(a, b, c) * (1 - hill(a, b, c))",
            "if(a > 0, ln(a / b), 0) * hill(a, b, c) * (1 - hill(a, b, c))",
        ],
    )
    .told("x, half_max, power", "An S-shaped curve from 0 to 1: `x^power / (half_max^power + x^power)`."),
    // Its derivative is taken branch by branch.
    pure("if", Apply::Three(choose), &[]).told("condition, a, b", "a if the condition holds, and else b."),
    random("uniform", Apply::Three(draws::uniform)).told("a, b", "A new draw in each step, evenly between a and b."),
    random("normal", Apply::Three(draws::normal)).told("mu, sigma", "A new draw in each step, from a bell curve."),
    random("poisson", Apply::Two(draws::poisson)).told("mean", "A new count of random events in each step."),
];

impl Function {
    const fn told(self, arguments: &'static str, help: &'static str) -> Function {
        Function { arguments, help, ..self }
    }

    pub fn find(name: &str) -> Option<&'static Function> {
        FUNCTIONS.iter().find(|function| function.name == name)
    }

    /// One that is known to be in the table.
    pub fn named(name: &str) -> &'static Function {
        Function::find(name).expect("the function is in the table")
    }

    pub fn all() -> impl Iterator<Item = &'static Function> {
        FUNCTIONS.iter()
    }

    pub fn written_arguments(&self) -> usize {
        let all = match self.apply {
            Apply::One(_) => 1,
            Apply::Two(_) => 2,
            Apply::Three(_) => 3,
        };
        all - usize::from(self.draws)
    }

    pub fn of_values(&self, argument: impl Fn(usize) -> f64) -> f64 {
        match self.apply {
            Apply::One(apply) => apply(argument(0)),
            Apply::Two(apply) => apply(argument(0), argument(1)),
            Apply::Three(apply) => apply(argument(0), argument(1), argument(2)),
        }
    }
}

impl PartialEq for Function {
    fn eq(&self, other: &Function) -> bool {
        self.name == other.name
    }
}

fn sign(a: f64) -> f64 {
    if a == 0.0 { 0.0 } else { a.signum() }
}

/// With the sign of the divisor, so that a cycle goes on evenly through 0.
fn modulo(a: f64, divisor: f64) -> f64 {
    let rest = libm::fmod(a, divisor);
    if rest != 0.0 && (rest < 0.0) != (divisor < 0.0) { rest + divisor } else { rest + 0.0 }
}

fn clamp(a: f64, low: f64, high: f64) -> f64 {
    if low <= high { a.clamp(low, high) } else { f64::NAN }
}

/// `(signal / half_max)^power`, where a negative signal counts as 0. The usual powers are quicker to multiply out.
pub(crate) fn hill_drive(signal: f64, half_max: f64, power: f64) -> f64 {
    let ratio = signal.clamp(0.0, f64::INFINITY) / half_max;
    match power {
        1.0 => ratio,
        2.0 => ratio * ratio,
        3.0 => ratio * ratio * ratio,
        4.0 => (ratio * ratio) * (ratio * ratio),
        _ => libm::pow(ratio, power),
    }
}

fn hill(signal: f64, half_max: f64, power: f64) -> f64 {
    let drive = hill_drive(signal, half_max, power);
    if drive == f64::INFINITY { 1.0 } else { drive / (1.0 + drive) }
}

fn choose(condition: f64, then: f64, otherwise: f64) -> f64 {
    match condition {
        0.0 => otherwise,
        _ if condition.is_nan() => f64::NAN,
        _ => then,
    }
}
