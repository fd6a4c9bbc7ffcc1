//! The values that must be known when a model is imported: sizes, places and what the first cells start with.

use std::f64::consts::TAU;

use super::Expr;

impl Expr {
    /// Its value, if that is the same everywhere and always.
    pub fn fixed(&self) -> Option<f64> {
        let varies = |part: &Expr| {
            matches!(part, Expr::Symbol(_) | Expr::Signal(..))
                || part.is_draw()
                || part.is_over_neighbours()
                || part.is_over_all_cells()
        };
        (!self.any(&varies)).then(|| self.evaluate(&|_| f64::NAN, &mut || f64::NAN))
    }

    /// `chance` draws evenly between 0 and 1. What is gathered from other cells is not a number.
    pub fn evaluate(&self, read: &dyn Fn(&str) -> f64, chance: &mut dyn FnMut() -> f64) -> f64 {
        match self {
            Expr::Number(value) => *value,
            Expr::Symbol(name) | Expr::Signal(_, name) => read(name),
            Expr::Named(_, inner) => inner.evaluate(read, chance),
            Expr::Apply(name, operands) => {
                let values: Vec<f64> = operands.iter().map(|operand| operand.evaluate(read, chance)).collect();
                match (name.as_str(), values.as_slice()) {
                    ("uniform", &[low, high]) => low + (high - low) * chance(),
                    ("normal", &[mean, spread]) => {
                        mean + spread * (-2.0 * libm::log(1.0 - chance())).sqrt() * libm::cos(TAU * chance())
                    }
                    ("if", &[0.0, _, value] | &[_, value, _]) => value,
                    (name, &[a]) => of_one(name, a),
                    (name, &[a, b]) => of_two(name, a, b),
                    _ => f64::NAN,
                }
            }
        }
    }
}

fn of_one(function: &str, a: f64) -> f64 {
    match function {
        "-" => -a,
        "not" => f64::from(a == 0.0),
        "abs" => a.abs(),
        "sqrt" => a.sqrt(),
        "exp" => libm::exp(a),
        "ln" => libm::log(a),
        "log10" => libm::log10(a),
        "floor" => a.floor(),
        "sign" => f64::from(a > 0.0) - f64::from(a < 0.0),
        "sin" => libm::sin(a),
        "cos" => libm::cos(a),
        "tan" => libm::tan(a),
        "tanh" => libm::tanh(a),
        _ => f64::NAN,
    }
}

fn of_two(function: &str, a: f64, b: f64) -> f64 {
    match function {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "/" => a / b,
        "^" => libm::pow(a, b),
        "<" => f64::from(a < b),
        "<=" => f64::from(a <= b),
        ">" => f64::from(a > b),
        ">=" => f64::from(a >= b),
        "==" => f64::from(a == b),
        "!=" => f64::from(a != b),
        "and" => f64::from(a != 0.0 && b != 0.0),
        "or" => f64::from(a != 0.0 || b != 0.0),
        "min" => a.min(b),
        "max" => a.max(b),
        "mod" => a - b * (a / b).floor(),
        "atan2" => libm::atan2(a, b),
        _ => f64::NAN,
    }
}
