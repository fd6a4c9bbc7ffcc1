//! MathML's operators and functions, in terms of those of formulas.

use crate::model::formula::function::{Apply, Function, pure};
use crate::model::formula::tree::{Binary, Node, Unary};

/// Those that formulas do not have.
static FUNCTIONS: &[Function] = &[
    pure("arcsin", Apply::One(libm::asin), &["1 / sqrt(1 - a^2)"]),
    pure("arccos", Apply::One(libm::acos), &["-1 / sqrt(1 - a^2)"]),
    pure("arctan", Apply::One(libm::atan), &["1 / (1 + a^2)"]),
    pure("sinh", Apply::One(libm::sinh), &["(exp(a) + exp(-a)) / 2"]),
    pure("cosh", Apply::One(libm::cosh), &["(exp(a) - exp(-a)) / 2"]),
    pure("arcsinh", Apply::One(libm::asinh), &["1 / sqrt(a^2 + 1)"]),
    pure("arccosh", Apply::One(libm::acosh), &["1 / sqrt(a^2 - 1)"]),
    pure("arctanh", Apply::One(libm::atanh), &["1 / (1 - a^2)"]),
    pure("ceiling", Apply::One(f64::ceil), &[]),
    pure("truncate", Apply::One(f64::trunc), &[]),
    pure("factorial", Apply::One(|n| libm::tgamma(n + 1.0)), &[]),
    pure("rem", Apply::Two(libm::fmod), &["1", "-sign(a / b) * floor(abs(a / b))"]),
];

/// Functions that are one over another. Their inverses are the other's, of one over the argument.
const RECIPROCALS: [(&str, &str); 6] =
    [("sec", "cos"), ("csc", "sin"), ("cot", "tan"), ("sech", "cosh"), ("csch", "sinh"), ("coth", "tanh")];

const RELATIONS: [(&str, Binary); 6] = [
    ("eq", Binary::Equal),
    ("neq", Binary::Unequal),
    ("lt", Binary::Below),
    ("gt", Binary::Above),
    ("leq", Binary::AtMost),
    ("geq", Binary::AtLeast),
];

pub enum Misuse {
    Unknown,
    Arguments,
}

pub fn call(name: &str, arguments: Vec<Node>) -> Node {
    let function = FUNCTIONS.iter().find(|function| function.name == name).unwrap_or_else(|| Function::named(name));
    Node::Call(function, arguments)
}

/// Joins them by halves, so that a long sum is no deep tree. `None` if there are none.
pub fn join(operator: Binary, mut operands: Vec<Node>) -> Option<Node> {
    if operands.len() < 2 {
        return operands.pop();
    }
    let later = operands.split_off(operands.len().div_ceil(2));
    Some(operator.of(join(operator, operands)?, join(operator, later)?))
}

/// `qualifier` is the degree of a root, or the base of a logarithm.
pub fn apply(name: &str, qualifier: Option<Node>, operands: Vec<Node>) -> Result<Node, Misuse> {
    let join_or = |operator, operands, none: f64| Ok(join(operator, operands).unwrap_or(Node::Number(none)));
    if let Some(&(_, relation)) = RELATIONS.iter().find(|relation| relation.0 == name) {
        let pairs = operands.windows(2).map(|pair| relation.of(pair[0].clone(), pair[1].clone()));
        return join(Binary::And, pairs.collect()).ok_or(Misuse::Arguments);
    }
    match name {
        "plus" => join_or(Binary::Add, operands, 0.0),
        "times" => join_or(Binary::Multiply, operands, 1.0),
        "and" => join_or(Binary::And, operands, 1.0),
        "or" => join_or(Binary::Or, operands, 0.0),
        "xor" => {
            let truths = operands.into_iter().map(|operand| Binary::Unequal.of(operand, Node::Number(0.0)));
            join_or(Binary::Unequal, truths.collect(), 0.0)
        }
        "min" => join(Binary::Min, operands).ok_or(Misuse::Arguments),
        "max" => join(Binary::Max, operands).ok_or(Misuse::Arguments),
        "minus" if operands.len() == 1 => only(operands).map(|[a]| Unary::Negate.of(a)),
        "minus" => only(operands).map(|[a, b]| Binary::Subtract.of(a, b)),
        "divide" => only(operands).map(|[a, b]| Binary::Divide.of(a, b)),
        "power" => only(operands).map(|[a, b]| Binary::Power.of(a, b)),
        "implies" => only(operands).map(|[a, b]| Binary::Or.of(Unary::Not.of(a), b)),
        "quotient" => only(operands).map(|[a, b]| call("truncate", vec![Binary::Divide.of(a, b)])),
        "rem" => only(operands).map(|[a, b]| call("rem", vec![a, b])),
        "not" => only(operands).map(|[a]| Unary::Not.of(a)),
        "root" => only(operands).map(|[a]| match qualifier {
            None | Some(Node::Number(2.0)) => call("sqrt", vec![a]),
            Some(degree) => Binary::Power.of(a, reciprocal(degree)),
        }),
        "log" => only(operands).map(|[a]| match qualifier {
            None | Some(Node::Number(10.0)) => call("log10", vec![a]),
            Some(base) => Binary::Divide.of(call("ln", vec![a]), call("ln", vec![base])),
        }),
        "abs" | "exp" | "ln" | "floor" | "ceiling" | "factorial" => only(operands).map(|[a]| call(name, vec![a])),
        _ => trigonometric(name, operands),
    }
}

fn trigonometric(name: &str, operands: Vec<Node>) -> Result<Node, Misuse> {
    let plain = name.strip_prefix("arc").unwrap_or(name);
    let &(_, other) = RECIPROCALS.iter().find(|pair| pair.0 == plain || pair.1 == plain).ok_or(Misuse::Unknown)?;
    let [a] = only(operands)?;
    Ok(if plain == other {
        call(name, vec![a])
    } else if plain == name {
        reciprocal(call(other, vec![a]))
    } else {
        call(&format!("arc{other}"), vec![reciprocal(a)])
    })
}

fn reciprocal(node: Node) -> Node {
    Binary::Divide.of(Node::Number(1.0), node)
}

fn only<const N: usize>(operands: Vec<Node>) -> Result<[Node; N], Misuse> {
    operands.try_into().map_err(|_| Misuse::Arguments)
}

pub fn is_relation(name: &str) -> bool {
    RELATIONS.iter().any(|relation| relation.0 == name)
}
