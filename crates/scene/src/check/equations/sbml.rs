//! A kind's `sbml`: its file, the custom values that it brings, and whether they all have a value to start from.

use std::collections::BTreeSet;
use std::rc::Rc;

use morula_base::limits;

use super::assembly::Assembly;
use crate::check::Checker;
use crate::files::sbml::Sbml;
use crate::model::Kind;
use crate::model::behaviour::Dimension;
use crate::model::equations::Equations;
use crate::model::equations::symbols::State;
use crate::model::parameter::{Parameter, Range};
use crate::model::trigger::Assignment;
use crate::syntax;

impl Checker<'_> {
    /// Reads the file, since its symbols are names for all formulas.
    pub(in crate::check) fn declare_sbml(&mut self, kind: &str, written: Option<&syntax::Sbml>) {
        let path = format!("kinds.{kind}.sbml");
        let Some(written) = written else { return };
        let Some((file, text)) = self.text_file(&path, "path", &written.path) else { return };
        let Some(sbml) = self.in_file(Sbml::read(&file, &text)) else { return };
        self.names.custom.extend(sbml.symbols.iter().map(|symbol| symbol.id.clone()));
        self.sbml.insert(path, Rc::new(sbml));
    }

    /// The model, and how much of its time passes in a step.
    pub(super) fn sbml(&mut self, kind: &str, written: &syntax::Sbml) -> Option<(Rc<Sbml>, f64)> {
        let path = format!("{kind}.sbml");
        let pace = written.time_per_step.as_ref().map_or(1.0, |pace| {
            self.quantity(&format!("{path}.time_per_step"), pace, Dimension::RATE, Range::POSITIVE)
        });
        Some((Rc::clone(self.sbml.get(&path)?), pace))
    }

    pub(super) fn with_sbml(
        &mut self,
        kind: &str,
        assembly: Assembly,
        rates: Vec<Assignment>,
        noise: Vec<Assignment>,
    ) -> Equations {
        let path = format!("{kind}.sbml");
        let before = self.problems.in_scene.len();
        for (equation, is_rate) in rates.iter().map(|rate| (rate, true)).chain(noise.iter().map(|kick| (kick, false))) {
            self.ok(&equation.path, assembly.admits(equation.target, is_rate));
        }
        let is_admitted = self.problems.in_scene.len() == before;
        let equations = is_admitted.then(|| self.in_file(assembly.equations(&path, rates, noise))).flatten();
        let count = equations.as_ref().map_or(0, |equations| equations.rates.len());
        if count > limits::EQUATIONS {
            self.flag(&path, format!("this makes {count} equations; the limit is {}", limits::EQUATIONS));
        }
        equations.unwrap_or_default()
    }

    /// Tries the start of a cell, as far as that does not depend on what it draws.
    pub(in crate::check) fn rehearse_sbml(&mut self, index: usize, kind: &Kind, drawn: &BTreeSet<Parameter>) {
        let Some(symbols) = &kind.equations.sbml else { return };
        let lacking = symbols.lacking.iter().filter(|(symbol, _)| !kind.writes(*symbol) && !drawn.contains(symbol));
        let mistakes: Vec<String> = lacking.map(|(_, mistake)| mistake.clone()).collect();
        if !mistakes.is_empty() || drawn.iter().any(|drawn| symbols.values.contains_key(drawn)) {
            return self.problems.in_files.extend(mistakes);
        }
        let path = format!("kinds.{}.sbml", self.names.kinds[index]);
        let mut state = State { values: kind.values.clone(), step: 0 };
        let outcome = symbols.begin(&mut state, |symbol| kind.writes(symbol));
        let in_order = symbols.starts.iter().map(|start| &start.symbol).chain(symbols.values.keys());
        match in_order.map(|symbol| (symbol, state.values[symbol])).find(|(_, value)| !value.is_finite()) {
            Some((symbol, value)) => {
                let name = symbol.path(&self.names);
                self.flag(&path, format!("`{name}` starts at {value} in this model, and must be a finite number"));
            }
            None => _ = self.ok(&path, outcome),
        }
    }
}
