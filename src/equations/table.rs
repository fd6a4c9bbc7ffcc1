//! One step of a set of equations, on a table with a row for each cell. The scene's variables are one row.

use morula_scene::model::equations::{Equations, Plan};
use morula_scene::model::formula::{Formula, Reader, Variable};
use morula_scene::model::names::Names;
use morula_scene::model::trigger::Target;
use morula_solve::equations::{Cause, Failure, MOST_SUBSTEPS, integrate};

use super::rates::Rates;
use super::sbml;

pub struct Table<'a> {
    pub equations: &'a Equations,
    pub plan: &'a Plan,
    pub rows: usize,
    /// The plan's columns, one after another.
    pub values: Vec<f64>,
}

/// The rows that have failed, each with its cause.
pub type Faults = Vec<(usize, String)>;

impl<'a> Table<'a> {
    pub fn read(equations: &'a Equations, rows: usize, read: Reader) -> Table<'a> {
        let plan = equations.plan();
        let mut values = vec![0.0; plan.columns.len() * rows];
        for (variable, column) in plan.columns.iter().zip(values.chunks_exact_mut(rows)) {
            read(variable, column);
        }
        Table { equations, plan, rows, values }
    }

    pub fn into_targets(mut self) -> Vec<f64> {
        self.values.truncate(self.plan.targets.len() * self.rows);
        self.values
    }

    fn start_of(&self, variable: &Variable) -> usize {
        let column = self.plan.columns.iter().position(|known| known == variable);
        column.expect("the plan has a column for all that its formulas read") * self.rows
    }

    pub fn column(&self, variable: &Variable) -> &[f64] {
        &self.values[self.start_of(variable)..][..self.rows]
    }

    pub fn column_mut(&mut self, target: Target) -> &mut [f64] {
        let start = self.start_of(&target.variable());
        &mut self.values[start..][..self.rows]
    }

    pub fn evaluate(&self, formula: &Formula) -> Vec<f64> {
        formula.evaluate_rows(self.rows, &|variable, column| column.copy_from_slice(self.column(variable)))
    }

    /// Takes the targets from the end of the step before `step` to the end of that.
    pub fn step(&mut self, step: u32, names: &Names) -> Faults {
        let Equations { noise, sbml, .. } = self.equations;
        let kicks: Vec<Vec<f64>> = noise.iter().map(|kick| self.evaluate(&kick.value)).collect();
        if let Some(symbols) = sbml {
            sbml::define_together(self, &symbols.to_amounts);
        }
        let mut faults = self.integrate(step, names);
        if let Some(symbols) = sbml {
            sbml::define_together(self, &symbols.from_amounts);
        }
        for (equation, kicks) in noise.iter().zip(kicks) {
            let range = equation.target.range();
            for (row, (value, kick)) in self.column_mut(equation.target).iter_mut().zip(kicks).enumerate() {
                if !(*value + kick).is_finite() {
                    faults.push((row, format!("{} gives a value that is not finite", equation.path)));
                }
                *value = (*value + kick).clamp(range.0, range.1);
            }
        }
        if let Some(symbols) = sbml {
            faults.extend(sbml::finish_step(self, symbols, step, names));
        }
        faults
    }

    fn integrate(&mut self, step: u32, names: &Names) -> Faults {
        let mut unknowns = self.values[..self.plan.ranges.len() * self.rows].to_vec();
        let failures = integrate(&mut Rates::new(self, step), &self.plan.ranges, &mut unknowns);
        self.values[..unknowns.len()].copy_from_slice(&unknowns);
        let explain = |Failure { row, unknown, cause }| {
            let equation = &self.equations.rates[unknown];
            let name = equation.target.name(names);
            let path = &equation.path;
            let title = if path.ends_with(&name) { path.clone() } else { format!("of `{name}` in {path}") };
            let what = match cause {
                Cause::NotFinite => "gives a value that is not finite".into(),
                Cause::Unbounded => "runs away to a value that is not finite".into(),
                Cause::TooFast => format!("changes too fast: it needs more than {MOST_SUBSTEPS} substeps"),
            };
            let value = unknowns[unknown * self.rows + row];
            (row, format!("the equation {title} {what} (`{name}` was last {value:.6e})"))
        };
        failures.into_iter().map(explain).collect()
    }
}
