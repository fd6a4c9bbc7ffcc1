//! Formulas: trees whose names are resolved once, in the scope of the place where they stand.
//!
//! A formula is evaluated for many rows at a time: cells, pairs of cells or sites. It becomes a [`Program`], whose
//! operations are plain loops over columns of numbers, so that interpreting it costs next to nothing.

mod areas;
mod derivative;
mod draws;
pub(crate) mod function;
mod jumps;
mod measure;
mod parse;
mod print;
mod program;
mod scope;
#[cfg(test)]
mod tests;
mod tokens;
pub(crate) mod tree;
mod variable;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use morula_base::random::key_of;

use self::function::Function;
pub use self::measure::Measure;
pub(crate) use self::measure::{Clash, Powers};
pub use self::program::{Frame, Program};
pub use self::scope::{Context, Parameters, Scope};
use self::tree::{Binary, Node};
pub use self::variable::{Gather, Gathering, Variable};
use super::names::Names;
use super::units::Quantity;

/// Fills in a variable's column.
pub type Reader<'a> = &'a dyn Fn(&Variable, &mut [f64]);

#[derive(Clone, Debug)]
pub struct Formula {
    /// As it was written.
    pub text: String,
    root: Node,
    pub(crate) measure: Measure,
    /// On the hexagonal lattice: how many of its factors count sites.
    volumes: f64,
    /// Made when it is first needed.
    program: OnceLock<Arc<Program>>,
}

/// Why a text is no formula.
#[derive(Clone, Debug, PartialEq)]
pub struct Mistake {
    pub message: String,
    /// The bytes of the text that are to blame.
    pub span: Range<usize>,
}

impl Formula {
    /// A formula about one cell.
    pub fn compile(text: &str, names: &Names) -> Result<Formula, String> {
        Self::compile_in(Scope::Cell, text, names)
    }

    /// For a formula that has no place in the scene: its draws are keyed by its text.
    pub fn compile_in(scope: Scope, text: &str, names: &Names) -> Result<Formula, String> {
        Self::compile_at(text, &Context::new(scope, names, text)).map_err(|mistake| mistake.message)
    }

    pub fn compile_at(text: &str, context: &Context) -> Result<Formula, Mistake> {
        let mut whole = parse::parse(text, context)?;
        whole.count_as_usual(context.names);
        Ok(Formula { measure: whole.measure, volumes: whole.volumes, ..Formula::written(text, whole.node) })
    }

    pub fn number(value: f64) -> Formula {
        Formula::of(Node::Number(value))
    }

    fn written(text: &str, root: Node) -> Formula {
        Formula { text: text.into(), root, measure: Measure::Any, volumes: 0.0, program: OnceLock::new() }
    }

    pub(crate) fn of(root: Node) -> Formula {
        Formula::written(&root.to_string(), root)
    }

    pub(crate) fn root(&self) -> &Node {
        &self.root
    }

    /// Its product with a standard normal draw, which is keyed by this place in the scene.
    pub(crate) fn times_normal_draw(self, place: &str) -> Formula {
        let chance = Node::Read { name: "chance".into(), variable: Variable::Chance(key_of(place)) };
        let draw = Node::Call(Function::named("normal"), vec![Node::Number(0.0), Node::Number(1.0), chance]);
        Formula::of(Binary::Multiply.of(self.root, draw))
    }

    /// What sort of quantity it is. `None` unless its parts tell.
    pub fn sort(&self) -> Option<Quantity> {
        let (Measure::Implied(Powers([length, time])) | Measure::Written(Powers([length, time]))) = self.measure else {
            return None;
        };
        Some(Quantity { length, time, volumes: self.volumes })
    }

    /// Whether it reads anything that differs from cell to cell.
    pub fn needs_a_cell(&self) -> bool {
        self.reads_any(&|variable| !variable.is_of_scene())
    }

    pub fn reads(&self, wanted: &Variable) -> bool {
        self.reads_any(&|variable| variable == wanted)
    }

    /// Whether any variable of its own rows passes the test. What it reads in other cells does not count.
    pub fn reads_any(&self, test: &impl Fn(&Variable) -> bool) -> bool {
        self.root.any(&|node| matches!(node, Node::Read { variable, .. } if test(variable)))
    }

    /// The same, with what it reads in neighbours and for totals.
    pub fn reads_anywhere(&self, test: &impl Fn(&Variable) -> bool) -> bool {
        self.root.any_anywhere(&|node| matches!(node, Node::Read { variable, .. } if test(variable)))
    }

    /// The variables of its own rows, each once.
    pub fn variables(&self) -> Vec<Variable> {
        self.program().held_variables().cloned().collect()
    }

    fn program(&self) -> &Program {
        self.program.get_or_init(|| Arc::new(Program::new([self], &[])))
    }

    /// What it reads, if it is just one name.
    pub fn lone_variable(&self) -> Option<&Variable> {
        match &self.root {
            Node::Read { variable, .. } => Some(variable),
            _ => None,
        }
    }

    pub fn uses_constant(&self, wanted: &str) -> bool {
        self.root.any_anywhere(&|node| matches!(node, Node::Constant { name, .. } if **name == *wanted))
    }

    /// Whether it is the variable plus or minus something.
    pub(crate) fn adds_to(&self, variable: &Variable) -> bool {
        self.root.adds_to(variable)
    }

    /// The names of the constants that it uses, each as often as it does.
    pub(crate) fn constants(&self) -> Vec<Arc<str>> {
        let names = std::cell::RefCell::new(Vec::new());
        self.root.any_anywhere(&|node| {
            if let Node::Constant { name, .. } = node {
                names.borrow_mut().push(Arc::clone(name));
            }
            false
        });
        names.into_inner()
    }

    /// Its value, if it reads nothing but constants.
    pub fn fixed_value(&self) -> Option<f64> {
        self.root.fixed_value()
    }

    /// The same, if it has units.
    pub(crate) fn quantity(&self) -> Option<f64> {
        self.fixed_value().filter(|_| matches!(self.measure, Measure::Written(_)))
    }

    pub fn set_constant(&mut self, name: &str, value: f64) {
        self.root.set_constant(name, value);
        self.program.take();
    }

    /// Its value for one row.
    pub fn evaluate(&self, read: impl Fn(&Variable) -> f64) -> f64 {
        self.root.evaluate(&read)
    }

    /// Its value for each of `rows` rows. Each gets the very bits that it would get alone.
    pub fn evaluate_rows(&self, rows: usize, read: Reader) -> Vec<f64> {
        let mut frame = self.program().frame(rows);
        frame.hold(rows, read);
        frame.output(0).to_vec()
    }

    /// Its rate of change with one variable. Comparisons and logic count as constant, which they are but at a jump.
    pub fn derivative(&self, by: &Variable) -> Formula {
        Formula::of(derivative::derivative(&self.root, by))
    }
}

impl PartialEq for Formula {
    fn eq(&self, other: &Formula) -> bool {
        self.text == other.text && self.root == other.root
    }
}

/// With plain spacing, only the brackets that it needs, and named formulas written out.
impl std::fmt::Display for Formula {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.root.fmt(f)
    }
}
