//! Formulas: trees whose names are resolved once, in the scope of the place where they stand.
//!
//! A formula is evaluated for many rows at a time: cells, pairs of cells or sites. Each node then runs a plain loop
//! over a column of numbers, and walking the tree costs next to nothing.

mod columns;
mod derivative;
mod parse;
mod print;
mod scope;
#[cfg(test)]
mod tests;
mod tree;

pub use self::scope::{Scope, Variable};
use self::tree::Node;
use super::names::Names;

#[derive(Clone, Debug, PartialEq)]
pub struct Formula {
    /// As it was written.
    pub text: String,
    root: Node,
}

impl Formula {
    /// A formula about one cell.
    pub fn compile(text: &str, names: &Names) -> Result<Formula, String> {
        Self::compile_in(Scope::Cell, text, names)
    }

    pub fn compile_in(scope: Scope, text: &str, names: &Names) -> Result<Formula, String> {
        Ok(Formula { text: text.into(), root: parse::parse(text, scope, names)? })
    }

    /// Whether it reads anything that differs from cell to cell.
    pub fn needs_a_cell(&self) -> bool {
        self.root.any(&|node| matches!(node, Node::Read { variable, .. } if !variable.is_of_scene()))
    }

    pub fn reads(&self, wanted: Variable) -> bool {
        self.root.any(&|node| matches!(node, Node::Read { variable, .. } if *variable == wanted))
    }

    pub fn uses_constant(&self, wanted: &str) -> bool {
        self.root.any(&|node| matches!(node, Node::Constant { name, .. } if **name == *wanted))
    }

    pub fn set_constant(&mut self, name: &str, value: f64) {
        self.root.set_constant(name, value);
    }

    /// Its value for one row.
    pub fn evaluate(&self, read: impl Fn(Variable) -> f64) -> f64 {
        self.root.evaluate(&read)
    }

    /// Its value for each of `rows` rows. `read` fills in a variable's column.
    pub fn evaluate_rows(&self, rows: usize, read: &dyn Fn(Variable, &mut [f64])) -> Vec<f64> {
        columns::evaluate(&self.root, rows, read)
    }

    /// Its rate of change with one variable. Comparisons and logic count as constant, which they are but at a jump.
    pub fn derivative(&self, by: Variable) -> Formula {
        let root = derivative::derivative(&self.root, by);
        Formula { text: root.to_string(), root }
    }
}

/// With plain spacing, and only the brackets that it needs. The text reads back as the same tree.
impl std::fmt::Display for Formula {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.root.fmt(f)
    }
}
