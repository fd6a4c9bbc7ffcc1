//! From a tree back to text.

use std::fmt::{Display, Formatter, Result};

use super::Variable;
use super::tokens::is_plain_name;
use super::tree::{Binary, Binding, Node, Unary};
use crate::model::parameter::Digits;

impl Node {
    fn binding(&self) -> Binding {
        match self {
            Node::Number(value) if *value < 0.0 => Binding::Sign,
            Node::Unary(operator, _) => operator.binding(),
            Node::Binary(operator, ..) => operator.binding(),
            _ => Binding::Whole,
        }
    }
}

/// A node, in brackets if it binds more loosely than its place allows.
struct Operand<'a>(&'a Node, Binding);

impl Display for Operand<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let Operand(node, loosest) = *self;
        if node.binding() < loosest { write!(f, "({node})") } else { node.fmt(f) }
    }
}

impl Display for Node {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Node::Number(value) => Digits(*value).fmt(f),
            Node::Unit { unit, .. } => f.write_str(unit.name),
            Node::Read { name, variable: Variable::Gathered(gathering) } => match &gathering.among {
                Some(among) => write!(f, "{name}({}, {among})", gathering.of),
                None => write!(f, "{name}({})", gathering.of),
            },
            Node::Constant { name, .. } | Node::Read { name, .. } if is_plain_name(name) => f.write_str(name),
            Node::Constant { name, .. } | Node::Read { name, .. } => write!(f, "`{name}`"),
            Node::Unary(Unary::Negate, operand) => write!(f, "-{}", Operand(operand, Binding::Sign)),
            Node::Unary(Unary::Not, operand) => write!(f, "not {}", Operand(operand, Binding::Not)),
            Node::Call(function, arguments) => {
                let written: Vec<_> = arguments[..function.written_arguments()].iter().map(Node::to_string).collect();
                write!(f, "{}({})", function.name, written.join(", "))
            }
            Node::Binary(function @ (Binary::Min | Binary::Max), left, right) => {
                write!(f, "{}({left}, {right})", function.name())
            }
            Node::Binary(operator, left, right) => {
                let loosest_on_left = match operator.binding() {
                    Binding::Comparison => Binding::Sum,
                    Binding::Power => Binding::Whole,
                    binding => binding,
                };
                let left = Operand(left, loosest_on_left);
                let right = Operand(right, operator.loosest_on_right());
                write!(f, "{left} {} {right}", operator.name())
            }
        }
    }
}
