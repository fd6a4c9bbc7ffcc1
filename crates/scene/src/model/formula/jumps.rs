//! Where a formula's value jumps, which no solver can follow smoothly.

use super::tree::{Binary, Binding, Node, Unary};
use super::{Formula, Variable};

impl Formula {
    /// Whether its value can jump while these variables change smoothly.
    pub fn jumps_with(&self, varying: &[Variable]) -> bool {
        let varies = |node: &Node| matches!(node, Node::Read { variable, .. } if varying.contains(variable));
        self.root.any(&|node| match node {
            Node::Call(function, arguments) if function.name == "if" => arguments[0].any(&varies),
            _ => is_stepped(node) && node.any(&varies),
        })
    }

    /// The same formula, in which all that decides a jump reads the [`Variable::Earlier`] values of these variables.
    pub fn with_jumps_held(&self, varying: &[Variable]) -> Formula {
        let mut root = self.root.clone();
        hold_jumps(&mut root, varying);
        Formula::written(&self.text, root)
    }
}

fn is_stepped(node: &Node) -> bool {
    match node {
        Node::Unary(operator, _) => *operator == Unary::Not,
        Node::Binary(operator, ..) => Binary::binding(*operator) <= Binding::Comparison,
        Node::Call(function, _) => ["floor", "round", "sign", "mod", "poisson"].contains(&function.name),
        _ => false,
    }
}

fn hold_jumps(node: &mut Node, varying: &[Variable]) {
    let hold = |node: &mut Node| {
        node.change_leaves(&mut |leaf| {
            if let Node::Read { variable, .. } = leaf
                && let Some(place) = varying.iter().position(|varying| varying == variable)
            {
                *variable = Variable::Earlier(place);
            }
        });
    };
    if is_stepped(node) {
        return hold(node);
    }
    match node {
        Node::Unary(_, operand) => hold_jumps(operand, varying),
        Node::Binary(_, left, right) => [left, right].into_iter().for_each(|operand| hold_jumps(operand, varying)),
        Node::Call(function, arguments) => {
            if function.name == "if" {
                hold(&mut arguments[0]);
            }
            arguments.iter_mut().for_each(|argument| hold_jumps(argument, varying));
        }
        _ => {}
    }
}
