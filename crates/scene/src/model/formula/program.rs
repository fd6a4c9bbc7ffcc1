//! Formulas as one list of operations on columns. What they have in common is computed once, and so is all that does
//! not read the variables that a solver varies.

use std::collections::HashMap;

use morula_base::vectorised;

use super::function::{Apply, Function};
use super::tree::{Binary, Node, Unary};
use super::{Formula, Reader, Variable};

/// A column's number. An operation's column comes after those that it reads.
type Column = usize;
/// How many values a cache line holds.
const LINE: usize = 8;

#[derive(Debug, Default)]
pub struct Program {
    /// The varying variables have the first columns.
    columns: usize,
    numbers: Vec<(Column, f64)>,
    held_variables: Vec<(Column, Variable)>,
    held: Vec<(Column, Operation)>,
    varying: Vec<(Column, Operation)>,
    outputs: Vec<Column>,
}

#[derive(Clone, Copy, Debug)]
enum Operation {
    Unary(Unary, Column),
    Binary(Binary, Column, Column),
    /// A column times a number, or plus one. Leaving the number's own column alone keeps more in the cache.
    Scale(Column, f64),
    Shift(Column, f64),
    /// Arguments that it does not take repeat the first.
    Call(&'static Function, [Column; 3]),
}

impl Program {
    pub fn new<'a>(formulas: impl IntoIterator<Item = &'a Formula>, varying: &[Variable]) -> Program {
        let mut compiler = Compiler {
            program: Program::default(),
            varying,
            contents: vec![Contents::Varying; varying.len()],
            known: HashMap::new(),
        };
        let outputs = formulas.into_iter().map(|formula| compiler.column_of(&formula.root)).collect();
        Program { columns: compiler.contents.len(), outputs, ..compiler.program }
    }

    /// What it reads beside the varying variables.
    pub fn held_variables(&self) -> impl Iterator<Item = &Variable> {
        self.held_variables.iter().map(|(_, variable)| variable)
    }

    /// Room to evaluate up to `capacity` rows at a time.
    pub fn frame(&self, capacity: usize) -> Frame<'_> {
        // Columns begin at the start of a cache line, and not all at the same place in a page.
        let stride = if capacity < LINE { capacity } else { capacity.next_multiple_of(2 * LINE) + LINE };
        let values = vec![0.0; self.columns * stride + LINE];
        let first = values.as_ptr().align_offset(LINE * size_of::<f64>()) % LINE;
        let mut frame = Frame { program: self, first, stride, rows: capacity, values };
        for &(column, number) in &self.numbers {
            frame.column_mut(column).fill(number);
        }
        frame
    }
}

/// The columns of a [`Program`], for some rows.
pub struct Frame<'a> {
    program: &'a Program,
    /// Where in `values` the first column begins, and how far apart they are.
    first: usize,
    stride: usize,
    rows: usize,
    values: Vec<f64>,
}

impl Frame<'_> {
    /// Begins with other rows: reads the variables that do not vary, and computes all that follows from them alone.
    pub fn hold(&mut self, rows: usize, read: Reader) {
        assert!(rows <= self.stride, "a frame takes no more rows than it was made for");
        self.rows = rows;
        for (column, variable) in &self.program.held_variables {
            read(variable, self.column_mut(*column));
        }
        self.compute(&self.program.held);
    }

    /// The column of a varying variable, by its place in their list.
    pub fn varying_mut(&mut self, index: usize) -> &mut [f64] {
        self.column_mut(index)
    }

    /// Computes what follows from the varying variables.
    pub fn run(&mut self) {
        self.compute(&self.program.varying);
    }

    /// The values of a formula, by its place in their list.
    pub fn output(&self, index: usize) -> &[f64] {
        &self.values[self.first + self.program.outputs[index] * self.stride..][..self.rows]
    }

    fn column_mut(&mut self, column: Column) -> &mut [f64] {
        &mut self.values[self.first + column * self.stride..][..self.rows]
    }

    fn compute(&mut self, operations: &[(Column, Operation)]) {
        for &(column, operation) in operations {
            let (earlier, rest) = self.values[self.first..].split_at_mut(column * self.stride);
            operation.apply(&mut rest[..self.rows], |column| &earlier[column * self.stride..][..self.rows]);
        }
    }
}

impl Operation {
    /// The commonest operators get loops of their own, which the compiler turns into vectors.
    fn apply<'a>(self, results: &mut [f64], column: impl Fn(Column) -> &'a [f64]) {
        match self {
            Operation::Unary(Unary::Negate, a) => map(results, column(a), |a| -a),
            Operation::Unary(operator, a) => map(results, column(a), |a| operator.apply(a)),
            Operation::Scale(a, factor) => map(results, column(a), move |a| a * factor),
            Operation::Shift(a, term) => map(results, column(a), move |a| a + term),
            Operation::Binary(Binary::Add, a, b) => zip(results, column(a), column(b), |a, b| a + b),
            Operation::Binary(Binary::Subtract, a, b) => zip(results, column(a), column(b), |a, b| a - b),
            Operation::Binary(Binary::Multiply, a, b) => zip(results, column(a), column(b), |a, b| a * b),
            Operation::Binary(Binary::Divide, a, b) => zip(results, column(a), column(b), |a, b| a / b),
            Operation::Binary(operator, a, b) => zip(results, column(a), column(b), |a, b| operator.apply(a, b)),
            Operation::Call(function, [a, b, c]) => match function.apply {
                Apply::One(apply) => map(results, column(a), apply),
                Apply::Two(apply) => zip(results, column(a), column(b), apply),
                Apply::Three(apply) => {
                    for (((result, &a), &b), &c) in results.iter_mut().zip(column(a)).zip(column(b)).zip(column(c)) {
                        *result = apply(a, b, c);
                    }
                }
            },
        }
    }

    fn name(self) -> &'static str {
        match self {
            Operation::Unary(Unary::Negate, _) => "negate",
            Operation::Unary(operator, _) => operator.name(),
            Operation::Binary(operator, ..) => operator.name(),
            Operation::Scale(..) => "scale",
            Operation::Shift(..) => "shift",
            Operation::Call(function, _) => function.name,
        }
    }

    fn operands(self) -> [Column; 3] {
        match self {
            Operation::Unary(_, a) | Operation::Scale(a, _) | Operation::Shift(a, _) => [a; 3],
            Operation::Binary(_, a, b) => [a, b, a],
            Operation::Call(_, arguments) => arguments,
        }
    }
}

fn map(results: &mut [f64], a: &[f64], apply: impl Fn(f64) -> f64) {
    vectorised!(for (result, &a) in results.iter_mut().zip(a) {
        *result = apply(a);
    });
}

fn zip(results: &mut [f64], a: &[f64], b: &[f64], apply: impl Fn(f64, f64) -> f64) {
    vectorised!(for ((result, &a), &b) in results.iter_mut().zip(a).zip(b) {
        *result = apply(a, b);
    });
}

struct Compiler<'a> {
    program: Program,
    varying: &'a [Variable],
    /// By column.
    contents: Vec<Contents>,
    known: HashMap<Key, Column>,
}

#[derive(Clone, Copy, PartialEq)]
enum Contents {
    Number(f64),
    Held,
    Varying,
}

#[derive(PartialEq, Eq, Hash)]
enum Key {
    Number(u64),
    Operation(&'static str, [Column; 3]),
}

impl Compiler<'_> {
    fn column_of(&mut self, node: &Node) -> Column {
        match node {
            Node::Number(value) | Node::Constant { value, .. } | Node::Unit { value, .. } => self.number(*value),
            Node::Read { variable, .. } => self.variable(variable),
            Node::Unary(operator, a) => {
                let a = self.column_of(a);
                self.operation(Operation::Unary(*operator, a))
            }
            Node::Binary(operator, a, b) => {
                let a = self.column_of(a);
                let b = self.column_of(b);
                // A square has the same bits either way.
                let squares = *operator == Binary::Power && self.contents[b] == Contents::Number(2.0);
                self.operation(if squares {
                    Operation::Binary(Binary::Multiply, a, a)
                } else {
                    Operation::Binary(*operator, a, b)
                })
            }
            Node::Call(function, arguments) => {
                let columns: Vec<Column> = arguments.iter().map(|argument| self.column_of(argument)).collect();
                let padded = [0, 1, 2].map(|index| *columns.get(index).unwrap_or(&columns[0]));
                self.operation(Operation::Call(function, padded))
            }
        }
    }

    fn new_column(&mut self, contents: Contents) -> Column {
        self.contents.push(contents);
        self.contents.len() - 1
    }

    fn number(&mut self, value: f64) -> Column {
        let key = Key::Number(value.to_bits());
        if let Some(&column) = self.known.get(&key) {
            return column;
        }
        let column = self.new_column(Contents::Number(value));
        self.program.numbers.push((column, value));
        self.known.insert(key, column);
        column
    }

    fn variable(&mut self, variable: &Variable) -> Column {
        let held = || self.program.held_variables.iter().find(|held| held.1 == *variable).map(|held| held.0);
        self.varying.iter().position(|varying| varying == variable).or_else(held).unwrap_or_else(|| {
            let column = self.new_column(Contents::Held);
            self.program.held_variables.push((column, variable.clone()));
            column
        })
    }

    /// One that gives the same bits.
    fn quickest(&self, operation: Operation) -> Operation {
        let Operation::Binary(operator, a, b) = operation else { return operation };
        match (operator, self.contents[a], self.contents[b]) {
            (Binary::Multiply, Contents::Number(factor), _) => Operation::Scale(b, factor),
            (Binary::Multiply, _, Contents::Number(factor)) => Operation::Scale(a, factor),
            (Binary::Add, Contents::Number(term), _) => Operation::Shift(b, term),
            (Binary::Add, _, Contents::Number(term)) => Operation::Shift(a, term),
            (Binary::Subtract, _, Contents::Number(term)) => Operation::Shift(a, -term),
            _ => operation,
        }
    }

    fn operation(&mut self, operation: Operation) -> Column {
        let key = Key::Operation(operation.name(), operation.operands());
        if let Some(&column) = self.known.get(&key) {
            return column;
        }
        let operands = operation.operands().map(|column| self.contents[column]);
        if operands.iter().all(|contents| matches!(contents, Contents::Number(_))) {
            let mut result = [0.0];
            operation.apply(&mut result, |column| match &self.contents[column] {
                Contents::Number(value) => std::slice::from_ref(value),
                _ => &[],
            });
            return self.number(result[0]);
        }
        let varies = operands.contains(&Contents::Varying);
        let column = self.new_column(if varies { Contents::Varying } else { Contents::Held });
        let operation = self.quickest(operation);
        let list = if varies { &mut self.program.varying } else { &mut self.program.held };
        list.push((column, operation));
        self.known.insert(key, column);
        column
    }
}
