//! A tree as a scene's formula.

use super::Expr;
use crate::layout::number;

/// How tightly a part holds together, from loose to tight.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Or,
    And,
    Comparison,
    Sum,
    Product,
    Power,
    Whole,
}

impl Expr {
    /// `name_of` gives the scene's name for a named part.
    pub fn print(&self, name_of: &mut dyn FnMut(&str, &Expr) -> String) -> String {
        let (name, operands) = match self {
            Expr::Number(value) => return number(*value + 0.0),
            Expr::Symbol(name) | Expr::Signal(_, name) => return quoted_if_needed(name),
            Expr::Named(name, inner) => return name_of(name, inner),
            Expr::Apply(name, operands) => (name.as_str(), operands.as_slice()),
        };
        let mut part = |operand: &Expr, stands_alone: bool| {
            let text = operand.print(name_of);
            if stands_alone { text } else { format!("({text})") }
        };
        let own = self.binding();
        match (name, operands) {
            _ if own == Binding::Whole => {
                let arguments: Vec<String> = operands.iter().map(|operand| part(operand, true)).collect();
                format!("{name}({})", arguments.join(", "))
            }
            ("-", [operand]) => {
                format!("-{}", part(operand, operand.binding() > Binding::Sum && !operand.begins_with_minus()))
            }
            ("not", [operand]) => format!("not {}", part(operand, operand.binding() == Binding::Whole)),
            (_, [left, right]) => {
                let chains = !matches!(own, Binding::Comparison | Binding::Power);
                let left = part(left, left.binding() > own || chains && left.binding() == own);
                let right =
                    part(right, right.binding() > own && (own <= Binding::Comparison || !right.begins_with_minus()));
                if own == Binding::Power { format!("{left}^{right}") } else { format!("{left} {name} {right}") }
            }
            _ => unreachable!("an operator has one or two operands"),
        }
    }

    fn begins_with_minus(&self) -> bool {
        match (self, self.parts()) {
            (Expr::Number(value), _) => *value < 0.0,
            (Expr::Apply(name, _), [_]) => name == "-",
            (_, [left, _]) => self.binding() == Binding::Product && left.begins_with_minus(),
            _ => false,
        }
    }

    fn binding(&self) -> Binding {
        match self {
            Expr::Number(value) if *value < 0.0 => Binding::Product,
            Expr::Apply(name, operands) if name == "-" && operands.len() == 1 => Binding::Product,
            Expr::Apply(name, _) => match name.as_str() {
                "or" => Binding::Or,
                "and" | "not" => Binding::And,
                "<" | "<=" | ">" | ">=" | "==" | "!=" => Binding::Comparison,
                "+" | "-" => Binding::Sum,
                "*" | "/" => Binding::Product,
                "^" => Binding::Power,
                _ => Binding::Whole,
            },
            _ => Binding::Whole,
        }
    }
}

fn quoted_if_needed(name: &str) -> String {
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '.');
    if is_plain { name.into() } else { format!("`{name}`") }
}
