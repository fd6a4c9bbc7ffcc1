//! Differential equations: those of one kind's cells, or of the scene's variables.

mod plan;
pub mod symbols;

use std::sync::{Arc, OnceLock};

pub use self::plan::{Plan, Slopes};
use self::symbols::Symbols;
use super::formula::Formula;
use super::parameter::Parameter;
use super::trigger::Assignment;

#[derive(Clone, Debug, Default)]
pub struct Equations {
    /// Each target's change per step. They are integrated together.
    pub rates: Vec<Assignment>,
    /// What is then added to each target, draw included.
    pub noise: Vec<Assignment>,
    /// What an SBML model has beside its rates.
    pub sbml: Option<Arc<Symbols>>,
    /// Made when it is first needed.
    plan: OnceLock<Arc<Plan>>,
}

impl Equations {
    pub(crate) fn new(rates: Vec<Assignment>, noise: Vec<Assignment>, sbml: Option<Symbols>) -> Equations {
        Equations { rates, noise, sbml: sbml.map(Arc::new), plan: OnceLock::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.rates.is_empty() && self.noise.is_empty() && self.sbml.is_none()
    }

    pub fn plan(&self) -> &Plan {
        self.plan.get_or_init(|| Arc::new(Plan::of(self)))
    }

    /// The parameters that have a rate or noise, each with the path of that.
    pub(crate) fn parameters(&self) -> impl Iterator<Item = (Parameter, &str)> {
        self.rates.iter().chain(&self.noise).filter_map(|one| Some((one.target.parameter()?, one.path.as_str())))
    }

    /// Those that can use constants, which an SBML model cannot.
    pub(crate) fn for_each_formula(&mut self, visit: &mut dyn FnMut(&mut Formula)) {
        self.rates.iter_mut().chain(&mut self.noise).for_each(|equation| visit(&mut equation.value));
        self.plan.take();
    }
}

impl PartialEq for Equations {
    fn eq(&self, other: &Equations) -> bool {
        self.rates == other.rates && self.noise == other.noise && self.sbml == other.sbml
    }
}
