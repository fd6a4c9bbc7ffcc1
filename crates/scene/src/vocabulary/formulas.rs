//! The words of formulas. The check itself is asked which names it knows, and where.

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use super::spelt;
use crate::model::formula::function;
use crate::model::formula::tree::Binary;
use crate::model::formula::{Context, Gather, Scope, Variable};
use crate::model::group::Behaviours;
use crate::model::names::Names;
use crate::model::parameter::Parameter;

const SCOPES: [Scope; 5] = [Scope::Constants, Scope::Scene, Scope::Cell, Scope::Pair, Scope::Site];

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Signal {
    pub name: String,
    pub help: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dimension: Option<String>,
    /// The formulas that can read it.
    pub scopes: Vec<Scope>,
    pub is_parameter: bool,
}

#[derive(Debug, Serialize)]
pub struct Function {
    pub name: &'static str,
    pub arguments: &'static str,
    pub help: &'static str,
    pub scopes: &'static [Scope],
}

/// Those of a scene that has one of everything, named by its placeholder.
fn placeholders(behaviours: &Behaviours) -> Names {
    let one = |name: &str| IndexSet::from([name.to_string()]);
    Names {
        axes: 3,
        behaviours: behaviours.clone(),
        kinds: one("KIND"),
        fields: one("FIELD"),
        species: one("SPECIES"),
        fixed: one("COMPARTMENT"),
        organelles: one("ORGANELLE"),
        custom: one("NAME"),
        variables: one("VARIABLE"),
        ..Names::default()
    }
}

pub fn signals(behaviours: &Behaviours) -> Vec<Signal> {
    let names = placeholders(behaviours);
    let describe = |name: &str, variable: &Variable| Signal {
        name: name.into(),
        help: variable.help(),
        dimension: spelt(variable.dimension()),
        scopes: Vec::new(),
        is_parameter: Parameter::find(name, &names).is_some(),
    };
    let mut read = IndexMap::new();
    for scope in SCOPES {
        let context = Context { is_at_division: scope == Scope::Cell, ..Context::new(scope, &names, "") };
        for (name, variable) in context.variables() {
            read.entry(name).or_insert_with_key(|name| describe(name, &variable)).scopes.push(scope);
        }
    }
    let plain = |name: &str, help, scopes: &[Scope]| Signal {
        name: name.into(),
        help,
        dimension: None,
        scopes: scopes.into(),
        is_parameter: false,
    };
    let others = [
        plain("CONSTANT", "One of the scene's `constants`.", &SCOPES),
        plain("FORMULA", "One of the scene's `formulas`, read as if it stood here.", &SCOPES[1..]),
        plain("pi", "The circumference of a circle over its diameter.", &SCOPES),
    ];
    read.into_values().chain(others).collect()
}

pub fn functions() -> Vec<Function> {
    let extremes = Binary::FUNCTIONS.map(|extreme| {
        let help = if extreme == Binary::Min { "The smallest of the values." } else { "The largest of the values." };
        Function { name: extreme.name(), arguments: "a, b, ...", help, scopes: &SCOPES }
    });
    let table = function::Function::all().map(|function| {
        let scopes = if function.draws { &SCOPES[1..] } else { &SCOPES };
        Function { name: function.name, arguments: function.arguments, help: function.help, scopes }
    });
    let gatherings = Gather::ALL.map(|how| {
        let over_neighbours =
            Function { name: how.name(), arguments: "f", help: how.help(), scopes: &[Scope::Cell, Scope::Site] };
        if how.is_over_all_cells() {
            Function { arguments: "f, [condition]", scopes: &SCOPES[1..], ..over_neighbours }
        } else {
            over_neighbours
        }
    });
    extremes.into_iter().chain(table).chain(gatherings).collect()
}
