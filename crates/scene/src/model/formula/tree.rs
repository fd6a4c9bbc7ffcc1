//! A formula's nodes, and what each operator means.

use std::sync::Arc;

use super::function::Function;
use super::{Gathering, Variable};
use crate::model::units::Unit;

#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    Number(f64),
    /// One of the scene's `constants`.
    Constant {
        name: Arc<str>,
        value: f64,
    },
    /// Its value is in sites or steps.
    Unit {
        unit: &'static Unit,
        value: f64,
    },
    Read {
        name: Arc<str>,
        variable: Variable,
    },
    Unary(Unary, Box<Node>),
    Binary(Binary, Box<Node>, Box<Node>),
    Call(&'static Function, Vec<Node>),
}

/// How many nodes a tree has, and how many levels.
#[derive(Clone, Copy)]
pub struct Extent {
    pub terms: usize,
    pub depth: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unary {
    Negate,
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Binary {
    Or,
    And,
    AtMost,
    AtLeast,
    Equal,
    Unequal,
    Below,
    Above,
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Min,
    Max,
}

/// How tightly an operator holds its operands, loosest first.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Binding {
    Or,
    And,
    Not,
    Comparison,
    Sum,
    Product,
    /// A number and its unit.
    Measure,
    Sign,
    Power,
    /// A number, a name, or a function with its brackets.
    Whole,
}

/// What is not a number stays so, for the caller to report.
fn unless_undefined(value: f64, a: f64, b: f64) -> f64 {
    if a.is_nan() || b.is_nan() { f64::NAN } else { value }
}

fn truth(holds: bool, a: f64, b: f64) -> f64 {
    unless_undefined(f64::from(holds), a, b)
}

impl Unary {
    pub fn name(self) -> &'static str {
        match self {
            Unary::Negate => "-",
            Unary::Not => "not",
        }
    }

    pub fn binding(self) -> Binding {
        match self {
            Unary::Negate => Binding::Sign,
            Unary::Not => Binding::Not,
        }
    }

    #[inline]
    pub fn apply(self, a: f64) -> f64 {
        match self {
            Unary::Negate => -a,
            Unary::Not => truth(a == 0.0, a, a),
        }
    }

    pub fn of(self, operand: Node) -> Node {
        Node::Unary(self, Box::new(operand))
    }
}

impl Binary {
    /// `<=` comes before `<`, so that it is found first.
    pub const OPERATORS: [Binary; 13] = {
        use Binary::*;
        [Or, And, AtMost, AtLeast, Equal, Unequal, Below, Above, Add, Subtract, Multiply, Divide, Power]
    };
    pub const FUNCTIONS: [Binary; 2] = [Binary::Min, Binary::Max];

    pub fn name(self) -> &'static str {
        match self {
            Binary::Or => "or",
            Binary::And => "and",
            Binary::AtMost => "<=",
            Binary::AtLeast => ">=",
            Binary::Equal => "==",
            Binary::Unequal => "!=",
            Binary::Below => "<",
            Binary::Above => ">",
            Binary::Add => "+",
            Binary::Subtract => "-",
            Binary::Multiply => "*",
            Binary::Divide => "/",
            Binary::Power => "^",
            Binary::Min => "min",
            Binary::Max => "max",
        }
    }

    pub fn binding(self) -> Binding {
        use Binary::*;
        match self {
            Or => Binding::Or,
            And => Binding::And,
            AtMost | AtLeast | Equal | Unequal | Below | Above => Binding::Comparison,
            Add | Subtract => Binding::Sum,
            Multiply | Divide => Binding::Product,
            Power => Binding::Power,
            Min | Max => Binding::Whole,
        }
    }

    /// The loosest that can stand on its right without brackets. `2^-1` and `2^3^2` are as in mathematics.
    pub fn loosest_on_right(self) -> Binding {
        match self.binding() {
            Binding::Or => Binding::And,
            Binding::And => Binding::Not,
            Binding::Comparison => Binding::Sum,
            Binding::Sum => Binding::Product,
            Binding::Product => Binding::Measure,
            _ => Binding::Sign,
        }
    }

    /// The left side of `and` and `or` can guard the right, as in `x > 0 and ln(x) > 1`.
    #[inline]
    pub fn apply(self, a: f64, b: f64) -> f64 {
        match self {
            Binary::Or if a != 0.0 => truth(true, a, a),
            Binary::And if a == 0.0 => 0.0,
            Binary::Or | Binary::And => truth(b != 0.0, a, b),
            Binary::AtMost => truth(a <= b, a, b),
            Binary::AtLeast => truth(a >= b, a, b),
            Binary::Equal => truth(a == b, a, b),
            Binary::Unequal => truth(a != b, a, b),
            Binary::Below => truth(a < b, a, b),
            Binary::Above => truth(a > b, a, b),
            Binary::Add => a + b,
            Binary::Subtract => a - b,
            Binary::Multiply => a * b,
            Binary::Divide => a / b,
            Binary::Power => libm::pow(a, b),
            Binary::Min => unless_undefined(a.min(b), a, b),
            Binary::Max => unless_undefined(a.max(b), a, b),
        }
    }

    pub fn of(self, left: Node, right: Node) -> Node {
        Node::Binary(self, Box::new(left), Box::new(right))
    }
}

impl Node {
    pub fn evaluate(&self, read: &impl Fn(&Variable) -> f64) -> f64 {
        match self {
            Node::Number(value) | Node::Constant { value, .. } | Node::Unit { value, .. } => *value,
            Node::Read { variable, .. } => read(variable),
            Node::Unary(operator, operand) => operator.apply(operand.evaluate(read)),
            Node::Binary(operator, left, right) => operator.apply(left.evaluate(read), right.evaluate(read)),
            Node::Call(function, arguments) => function.of_values(|index| arguments[index].evaluate(read)),
        }
    }

    pub fn extent(&self) -> Extent {
        let above = |operands: &mut dyn Iterator<Item = &Node>| {
            operands.map(Node::extent).fold(Extent { terms: 1, depth: 1 }, |whole, part| Extent {
                terms: whole.terms + part.terms,
                depth: whole.depth.max(part.depth + 1),
            })
        };
        match self {
            Node::Unary(_, operand) => above(&mut [&**operand].into_iter()),
            Node::Binary(_, left, right) => above(&mut [&**left, &**right].into_iter()),
            Node::Call(_, arguments) => above(&mut arguments.iter()),
            _ => Extent { terms: 1, depth: 1 },
        }
    }

    /// Its value, if it reads nothing but constants.
    pub fn fixed_value(&self) -> Option<f64> {
        let reads = self.any(&|node| matches!(node, Node::Read { .. }));
        (!reads).then(|| self.evaluate(&|_| f64::NAN))
    }

    /// Whether it is the variable plus or minus something, perhaps within bounds or under a condition.
    pub fn adds_to(&self, wanted: &Variable) -> bool {
        let holds =
            |term: &Node| matches!(term, Node::Read { variable, .. } if variable == wanted) || term.adds_to(wanted);
        match self {
            Node::Binary(Binary::Add, left, right) => holds(left) || holds(right),
            Node::Binary(Binary::Subtract, left, _) => holds(left),
            Node::Binary(Binary::Min | Binary::Max, left, right) => left.adds_to(wanted) || right.adds_to(wanted),
            Node::Call(function, arguments) if function.name == "clamp" => arguments[0].adds_to(wanted),
            Node::Call(function, arguments) if function.name == "if" => {
                arguments[1..].iter().any(|branch| branch.adds_to(wanted))
            }
            _ => false,
        }
    }

    /// Whether this node, or any below it, passes the test.
    pub fn any(&self, test: &dyn Fn(&Node) -> bool) -> bool {
        test(self)
            || match self {
                Node::Unary(_, operand) => operand.any(test),
                Node::Binary(_, left, right) => left.any(test) || right.any(test),
                Node::Call(_, arguments) => arguments.iter().any(|argument| argument.any(test)),
                _ => false,
            }
    }

    /// The same, with the formulas that it gathers from other cells.
    pub fn any_anywhere(&self, test: &dyn Fn(&Node) -> bool) -> bool {
        self.any(&|node| match node {
            Node::Read { variable: Variable::Gathered(gathering), .. } => {
                let mut inner = gathering.among.iter().chain([&gathering.of]);
                test(node) || inner.any(|formula| formula.root.any_anywhere(test))
            }
            _ => test(node),
        })
    }

    /// Calls `change` on each number and name.
    pub fn change_leaves(&mut self, change: &mut dyn FnMut(&mut Node)) {
        match self {
            Node::Unary(_, operand) => operand.change_leaves(change),
            Node::Binary(_, left, right) => {
                left.change_leaves(change);
                right.change_leaves(change);
            }
            Node::Call(_, arguments) => arguments.iter_mut().for_each(|argument| argument.change_leaves(change)),
            leaf => change(leaf),
        }
    }

    pub fn set_constant(&mut self, wanted: &str, to: f64) {
        self.change_leaves(&mut |leaf| match leaf {
            Node::Constant { name, value } if **name == *wanted => *value = to,
            Node::Read { variable: Variable::Gathered(gathering), .. } => {
                let Gathering { of, among, .. } = Arc::make_mut(gathering);
                among.iter_mut().chain([of]).for_each(|formula| formula.set_constant(wanted, to));
            }
            _ => {}
        });
    }
}
