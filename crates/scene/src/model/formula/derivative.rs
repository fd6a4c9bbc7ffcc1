//! A formula's derivative, as another formula. Terms that are plainly 0 are left out, so that one which is not
//! defined, such as the logarithm of a negative base under a fixed power, does no harm.

use super::function::Function;
use super::tree::{Binary, Node, Unary};
use super::{Formula, Scope, Variable};
use crate::model::names::Names;

const ZERO: Node = Node::Number(0.0);
const ONE: Node = Node::Number(1.0);

pub fn derivative(node: &Node, by: &Variable) -> Node {
    match node {
        Node::Read { variable, .. } if variable == by => ONE,
        Node::Number(_) | Node::Constant { .. } | Node::Unit { .. } | Node::Read { .. } => ZERO,
        Node::Unary(Unary::Not, _) => ZERO,
        Node::Unary(Unary::Negate, a) => product(Node::Number(-1.0), derivative(a, by)),
        Node::Binary(operator, a, b) => {
            let of_a = derivative(a, by);
            let of_b = derivative(b, by);
            if of_a == ZERO && of_b == ZERO {
                return ZERO;
            }
            let [with_a, with_b] = slopes(*operator, a, b);
            sum(product(with_a, of_a), product(with_b, of_b))
        }
        // The branch that is not taken may have no slope.
        Node::Call(function, arguments) if function.name == "if" => {
            match [1, 2].map(|branch| derivative(&arguments[branch], by)) {
                [Node::Number(0.0), Node::Number(0.0)] => ZERO,
                [then, otherwise] => Node::Call(function, vec![arguments[0].clone(), then, otherwise]),
            }
        }
        Node::Call(function, arguments) => {
            let inner = arguments.iter().map(|argument| derivative(argument, by));
            let changing = function.slopes.iter().zip(inner).filter(|(_, inner)| *inner != ZERO);
            changing.map(|(slope, inner)| product(with_arguments(slope, arguments), inner)).fold(ZERO, sum)
        }
    }
}

/// One of a function's slopes, at these arguments.
fn with_arguments(slope: &str, arguments: &[Node]) -> Node {
    let constants = [("a", 0.0), ("b", 1.0), ("c", 2.0)].map(|(name, place)| (name.to_string(), place));
    let names = Names { constants: constants.into(), ..Names::default() };
    let mut root = Formula::compile_in(Scope::Constants, slope, &names).expect("the table's slopes are formulas").root;
    root.change_leaves(&mut |leaf| {
        if let Node::Constant { value: place, .. } = *leaf {
            *leaf = arguments[place as usize].clone();
        }
    });
    root
}

/// How the result changes with the left operand, and with the right.
fn slopes(operator: Binary, a: &Node, b: &Node) -> [Node; 2] {
    use Binary::*;
    let a = || a.clone();
    let b = || b.clone();
    match operator {
        Add => [ONE, ONE],
        Subtract => [ONE, Node::Number(-1.0)],
        Multiply => [b(), a()],
        Divide => [Divide.of(ONE, b()), Unary::Negate.of(Divide.of(a(), Multiply.of(b(), b())))],
        Power => {
            let lowered = power(a(), sum(b(), Node::Number(-1.0)));
            [product(b(), lowered), product(Power.of(a(), b()), Node::Call(Function::named("ln"), vec![a()]))]
        }
        Min => [AtMost.of(a(), b()), Above.of(a(), b())],
        Max => [AtLeast.of(a(), b()), Below.of(a(), b())],
        Or | And | AtMost | AtLeast | Equal | Unequal | Below | Above => [ZERO, ZERO],
    }
}

fn sum(a: Node, b: Node) -> Node {
    match (a, b) {
        (Node::Number(0.0), other) | (other, Node::Number(0.0)) => other,
        (Node::Number(a), Node::Number(b)) if (a + b).is_finite() => Node::Number(a + b),
        (a, Node::Number(b)) if b < 0.0 => Binary::Subtract.of(a, Node::Number(-b)),
        (a, Node::Unary(Unary::Negate, b)) => Binary::Subtract.of(a, *b),
        (a, b) => Binary::Add.of(a, b),
    }
}

fn product(a: Node, b: Node) -> Node {
    match (a, b) {
        (Node::Number(0.0), _) | (_, Node::Number(0.0)) => ZERO,
        (Node::Number(1.0), other) | (other, Node::Number(1.0)) => other,
        (Node::Number(-1.0), other) | (other, Node::Number(-1.0)) => Unary::Negate.of(other),
        (a, b) => Binary::Multiply.of(a, b),
    }
}

fn power(base: Node, exponent: Node) -> Node {
    match exponent {
        Node::Number(0.0) => ONE,
        Node::Number(1.0) => base,
        exponent => Binary::Power.of(base, exponent),
    }
}
