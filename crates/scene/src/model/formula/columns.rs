//! Evaluating a formula for many rows at once. Each row gets the very bits that it would get alone.

use super::Variable;
use super::tree::{Binary, Node};

enum Column {
    Same(f64),
    Each(Vec<f64>),
}

pub fn evaluate(node: &Node, rows: usize, read: &dyn Fn(Variable, &mut [f64])) -> Vec<f64> {
    match column(node, rows, read) {
        Column::Same(value) => vec![value; rows],
        Column::Each(values) => values,
    }
}

fn column(node: &Node, rows: usize, read: &dyn Fn(Variable, &mut [f64])) -> Column {
    match node {
        Node::Number(value) | Node::Constant { value, .. } => Column::Same(*value),
        Node::Read { variable, .. } if variable.is_of_scene() && rows > 0 => {
            let mut value = [0.0];
            read(*variable, &mut value);
            Column::Same(value[0])
        }
        Node::Read { variable, .. } => {
            let mut values = vec![0.0; rows];
            read(*variable, &mut values);
            Column::Each(values)
        }
        Node::Unary(operator, operand) => column(operand, rows, read).map(|a| operator.apply(a)),
        Node::Binary(operator, left, right) => combine(*operator, column(left, rows, read), column(right, rows, read)),
    }
}

/// The commonest operators get loops of their own, which the compiler turns into vectors.
fn combine(operator: Binary, left: Column, right: Column) -> Column {
    match operator {
        Binary::Add => left.zip(right, |a, b| a + b),
        Binary::Subtract => left.zip(right, |a, b| a - b),
        Binary::Multiply => left.zip(right, |a, b| a * b),
        Binary::Divide => left.zip(right, |a, b| a / b),
        _ => left.zip(right, |a, b| operator.apply(a, b)),
    }
}

impl Column {
    fn map(self, apply: impl Fn(f64) -> f64) -> Column {
        match self {
            Column::Same(value) => Column::Same(apply(value)),
            Column::Each(mut values) => {
                for value in &mut values {
                    *value = apply(*value);
                }
                Column::Each(values)
            }
        }
    }

    fn zip(self, right: Column, apply: impl Fn(f64, f64) -> f64) -> Column {
        match (self, right) {
            (left, Column::Same(b)) => left.map(|a| apply(a, b)),
            (Column::Same(a), right) => right.map(|b| apply(a, b)),
            (Column::Each(mut left), Column::Each(right)) => {
                for (a, b) in left.iter_mut().zip(right) {
                    *a = apply(*a, b);
                }
                Column::Each(left)
            }
        }
    }
}
