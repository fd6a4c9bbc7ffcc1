//! The formulas that the scene gives names to: `formulas`, for use in others, and `measures`, for the outputs.

use super::{Checker, Reading};
use crate::model::formula::{Context, Formula, Scope};
use crate::model::signal::Signal;
use crate::syntax;

impl Checker<'_> {
    pub(super) fn declare_formulas(&mut self, written: &syntax::Formulas) {
        self.names.formulas = written.iter().map(|(name, formula)| (name.clone(), formula.text())).collect();
    }

    /// Each is read again where it is used. Here it has to make sense in one scope at least.
    pub(super) fn named_formulas(&mut self) {
        for (name, text) in self.names.formulas.clone() {
            let path = format!("formulas.{name}");
            self.name(&path, &name);
            let names = &self.names;
            let taken = [
                (Signal::find_reserved(&name, names).is_some(), "a signal"),
                (names.constants.contains_key(&name), "a constant"),
                (names.variables.contains(&name), "a variable"),
            ];
            // A mistake is told for the scope in which it reads furthest, and of equals for the last.
            let reach = |&scope: &Scope| {
                let context = Context { is_at_division: true, ..Context::new(scope, names, &path) };
                Formula::compile_at(&text, &context).map_or_else(|mistake| mistake.span.start, |_| usize::MAX)
            };
            let scope = [Scope::Pair, Scope::Site, Scope::Cell].into_iter().max_by_key(reach).unwrap_or(Scope::Cell);
            if let Some((_, what)) = taken.into_iter().find(|taken| taken.0) {
                self.flag(&path, format!("`{name}` is {what}, so it cannot name a formula"));
            }
            self.formula_at(&path, &text, Reading { is_at_division: true, ..Reading::new(scope) });
        }
    }

    pub(super) fn measures(&mut self, written: &syntax::Formulas) -> Vec<(String, Formula)> {
        let mut measures = Vec::new();
        for (name, formula) in written {
            let path = format!("measures.{name}");
            self.name(&path, name);
            if name == "step" {
                self.flag(&path, "`step` is the first column of measures.csv, so it cannot name a measure");
            }
            let formula = self.formula_at(&path, &formula.text(), Reading::effective(Scope::Scene, &[]));
            measures.extend(formula.map(|formula| (name.clone(), formula)));
        }
        measures
    }
}
