//! A formula's derivative, as another formula. Terms that are plainly 0 are left out, so that one which is not
//! defined, such as the logarithm of a negative base under a fixed power, does no harm.

use super::Variable;
use super::tree::{Binary, Node, Unary};

const ZERO: Node = Node::Number(0.0);
const ONE: Node = Node::Number(1.0);

pub fn derivative(node: &Node, by: Variable) -> Node {
    match node {
        Node::Read { variable, .. } if *variable == by => ONE,
        Node::Number(_) | Node::Constant { .. } | Node::Read { .. } => ZERO,
        Node::Unary(operator, a) => product(slope(*operator, a), derivative(a, by)),
        Node::Binary(operator, a, b) => {
            let [with_a, with_b] = slopes(*operator, a, b);
            sum(product(with_a, derivative(a, by)), product(with_b, derivative(b, by)))
        }
    }
}

/// How the result changes with the operand.
fn slope(operator: Unary, a: &Node) -> Node {
    let a = || a.clone();
    match operator {
        Unary::Negate => Node::Number(-1.0),
        Unary::Not => ZERO,
        Unary::Abs => Binary::Subtract.of(Binary::Above.of(a(), ZERO), Binary::Below.of(a(), ZERO)),
        Unary::Sqrt => Binary::Divide.of(Node::Number(0.5), Unary::Sqrt.of(a())),
        Unary::Exp => Unary::Exp.of(a()),
        Unary::Ln => Binary::Divide.of(ONE, a()),
    }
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
            [product(b(), lowered), product(Power.of(a(), b()), Unary::Ln.of(a()))]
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
