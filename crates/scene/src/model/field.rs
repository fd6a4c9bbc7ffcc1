//! A field: its equation, its edges and its first values.

use std::sync::Arc;

use morula_base::space::Space;
use serde::{Deserialize, Serialize};

use super::formula::{Formula, Variable};
use super::signal::Signal;

#[derive(Clone, Debug, PartialEq)]
pub struct FieldSpec {
    pub diffusion: f64,
    pub diffusion_mean: DiffusionMean,
    pub decay: f64,
    pub sources: Sources,
    /// A site's formula that is added to the rate of change.
    pub reaction: Option<Formula>,
    pub is_signed: bool,
    /// It is solved at the steps that are multiples of this.
    pub every: u32,
    /// In how many equal parts a solve is taken, if the reaction is split off.
    pub substeps: Option<u32>,
    /// The first values are the sum of these three.
    pub initial: f64,
    pub gradient: [f64; 3],
    pub initial_formula: Option<Formula>,
    /// Sites that start otherwise, by their index in the array.
    pub listed: Arc<[(usize, f64)]>,
    /// The axes along which it wraps round, which need not be the lattice's.
    pub periodic: [bool; 3],
    /// Each axis's low and high edge.
    pub edges: [[EdgeSpec; 2]; 3],
}

/// Of two neighbouring sites' coefficients.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum DiffusionMean {
    #[default]
    Harmonic,
    Arithmetic,
}

/// When the cells secrete and take up: along with the rest of the equation, or all at once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Sources {
    #[default]
    Throughout,
    Before,
    After,
}

/// Its formulas are of the whole scene.
#[derive(Clone, Debug, PartialEq)]
pub enum EdgeSpec {
    Closed,
    Held(Formula),
    Flux(Formula),
}

impl FieldSpec {
    /// The most that the sizes of a field's values may add up to. It leaves room for the sums that the solvers take.
    pub const HIGHEST_TOTAL: f64 = 1e307;

    /// The lattice's, with this field's periodic axes.
    pub fn space(&self, lattice: &Space) -> Space {
        Space { periodic: self.periodic, ..*lattice }
    }

    pub(super) fn for_each_formula(&mut self, visit: &mut impl FnMut(&mut Formula)) {
        for formula in self.reaction.iter_mut().chain(&mut self.initial_formula) {
            visit(formula);
        }
        for edge in self.edges.as_flattened_mut() {
            if let EdgeSpec::Held(formula) | EdgeSpec::Flux(formula) = edge {
                visit(formula);
            }
        }
    }
}

/// The fields whose first values are formulas, each after those that it reads. The error is one that waits for itself.
pub fn order_of_first_values(fields: &[FieldSpec]) -> Result<Vec<usize>, usize> {
    let mut waiting: Vec<usize> = (0..fields.len()).filter(|&field| fields[field].initial_formula.is_some()).collect();
    let mut order = Vec::new();
    while let Some(&first) = waiting.first() {
        let awaited_by = |field: usize| {
            let formula = fields[field].initial_formula.as_ref()?;
            waiting.iter().copied().find(|&other| formula.reads_anywhere(&|variable| field_of(variable) == Some(other)))
        };
        let Some(ready) = waiting.iter().position(|&field| awaited_by(field).is_none()) else {
            return Err(waiting.iter().fold(first, |field, _| awaited_by(field).unwrap_or(field)));
        };
        order.push(waiting.remove(ready));
    }
    Ok(order)
}

fn field_of(variable: &Variable) -> Option<usize> {
    match *variable {
        Variable::Field(field)
        | Variable::Signal(Signal::Field(field) | Signal::FieldTotal(field) | Signal::Gradient(field, _)) => {
            Some(field)
        }
        _ => None,
    }
}

/// The sets of fields that have to be solved together: a reaction joins its field to those that it reads at the site, if
/// they are solved as often. Every field is in one set.
pub fn groups(fields: &[FieldSpec]) -> Vec<Vec<usize>> {
    let mut first_of_group: Vec<usize> = (0..fields.len()).collect();
    for (one, spec) in fields.iter().enumerate() {
        let Some(reaction) = &spec.reaction else { continue };
        for other in (0..fields.len()).filter(|&other| fields[other].every == spec.every) {
            if reaction.reads(&Variable::Field(other)) {
                let joined = [first_of_group[one], first_of_group[other]];
                let members = first_of_group.iter_mut().filter(|first| joined.contains(first));
                members.for_each(|first| *first = joined[0].min(joined[1]));
            }
        }
    }
    let members = |first: usize| (0..fields.len()).filter(|&field| first_of_group[field] == first).collect();
    (0..fields.len()).filter(|&field| first_of_group[field] == field).map(members).collect()
}
