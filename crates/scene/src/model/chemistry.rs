//! The declared compartments, flows and reactions.

use super::formula::{Formula, Variable};
use super::signal::Signal;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Chemistry {
    /// Breadth first, as in [`super::names::Names::fixed`].
    pub fixed: Vec<FixedSpec>,
    /// The fixed compartment that holds the lattice.
    pub lattice: usize,
    /// The flows, then the reactions.
    pub processes: Vec<Process>,
}

impl Chemistry {
    pub(crate) fn has_shape_of(&self, other: &Chemistry) -> bool {
        let parent = |fixed: &FixedSpec| fixed.parent;
        self.lattice == other.lattice && self.fixed.iter().map(parent).eq(other.fixed.iter().map(parent))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct FixedSpec {
    pub parent: Option<usize>,
    pub volume: f64,
    /// Concentrations, by species.
    pub contents: Vec<f64>,
}

/// One of a kind's organelles. In their list, a parent comes before its children.
#[derive(Clone, Debug, PartialEq)]
pub struct OrganelleSpec {
    pub name: String,
    pub parent: Option<usize>,
    pub share: f64,
    pub contents: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Rate {
    Constant(f64),
    Formula(Formula),
}

impl Rate {
    /// The concentrations that it reads.
    pub fn species_read(&self) -> Vec<Variable> {
        let Rate::Formula(formula) = self else { return Vec::new() };
        let is_species = |variable: &Variable| {
            matches!(variable, Variable::Signal(Signal::InCell(_) | Signal::InOrganelle(..) | Signal::InFixed(..)))
        };
        formula.variables().into_iter().filter(is_species).collect()
    }

    pub fn written(&self) -> String {
        match self {
            Rate::Constant(rate) => rate.to_string(),
            Rate::Formula(formula) => formula.text.clone(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kinetics {
    /// The participants are the outside and the inside.
    Passive,
    Transport {
        half_max: Option<f64>,
    },
    MassAction,
}

/// A flow or a reaction.
#[derive(Clone, Debug, PartialEq)]
pub struct Process {
    /// How messages refer to it.
    pub title: String,
    /// The names of the compartments where it runs; `None` for all.
    pub places: Option<Vec<String>>,
    pub kinetics: Kinetics,
    pub participants: Vec<Participant>,
    pub rate: Rate,
    pub per_area: bool,
    /// Whose sites a flow across the lattice's compartment works on: 0 is the medium, and a kind its index + 1.
    pub at: Option<u32>,
}

impl Process {
    /// Whether it links the same amounts in the same way, at whatever rate.
    pub fn differs_at_most_in_rate(&self, other: &Process) -> bool {
        let Process { title: _, rate, places, kinetics, participants, per_area, at } = self;
        (places, kinetics, participants, per_area, at)
            == (&other.places, &other.kinetics, &other.participants, &other.per_area, &other.at)
            && rate.species_read() == other.rate.species_read()
    }
}

/// A species on one side of the membrane, and what one event does to it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Participant {
    pub species: usize,
    pub outside: bool,
    pub change: f64,
    /// How many an event needs.
    pub order: f64,
}
