//! What a formula is about, and so what its names mean.

use indexmap::IndexMap;
use morula_base::space::AXIS_NAMES;

use super::Variable;
use super::tree::Node;
use crate::model::names::{Names, unknown};
use crate::model::parameter::{Group, Parameter, custom_key};
use crate::model::signal::Signal;
use crate::model::units::Unit;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    /// What is known before a run: constants and units.
    Constants,
    /// The whole scene: `time`, `cells`, variables, totals, and what the fixed compartments hold.
    Scene,
    /// Also one cell's signals and parameters.
    Cell,
    /// The scene, and the signals of two cells, after `own.` and `other.`.
    Pair,
    /// The scene, the site's `x`, `y` and `z`, each field's value there, and its owner's signals.
    Site,
}

/// Which of a parameter's two values a formula reads.
#[derive(Clone, Copy, Debug)]
pub enum Parameters<'a> {
    Base,
    /// The effective one, but for these parameters of its own cell.
    EffectiveBut(&'a [Parameter]),
}

/// The place where a formula stands.
#[derive(Clone, Copy, Debug)]
pub struct Context<'a> {
    pub scope: Scope,
    pub names: &'a Names,
    pub parameters: Parameters<'a>,
    /// The path by which its draws are keyed. `None` in a rate of change, where there can be none.
    pub place: Option<&'a str>,
    /// Whether it knows `half`.
    pub is_at_division: bool,
}

pub(super) enum Meaning<'a> {
    Node(Node),
    /// One of the scene's `formulas`.
    Named {
        name: &'a str,
        text: &'a str,
    },
}

impl<'a> Context<'a> {
    /// It reads base values, as a rule does.
    pub fn new(scope: Scope, names: &'a Names, place: &'a str) -> Self {
        Context { scope, names, parameters: Parameters::Base, place: Some(place), is_at_division: false }
    }

    /// Within the brackets of a sum over cells.
    pub(super) fn in_other_cells(self) -> Self {
        let parameters = match self.parameters {
            Parameters::Base => Parameters::Base,
            Parameters::EffectiveBut(_) => Parameters::EffectiveBut(&[]),
        };
        Context { scope: Scope::Cell, parameters, is_at_division: false, ..self }
    }

    pub(super) fn place_of_draws(&self, function: &str) -> Result<&'a str, String> {
        if self.scope == Scope::Constants {
            return Err(format!("`{function}` draws anew at each step, and this number is fixed; see `distributions`"));
        }
        self.place.ok_or_else(|| format!("`{function}` cannot stand in a rate of change: use `noise`"))
    }

    pub(super) fn unit(&self, unit: &'static Unit) -> Result<Node, String> {
        let lacking =
            || format!("`{}` is a unit, so the scene needs `units: (site: \"5 um\", step: \"1 min\")`", unit.name);
        Ok(Node::Unit { unit, value: self.names.units.ok_or_else(lacking)?.value_of(unit) })
    }

    /// What the modeller has named comes before the newer signals, so that those take no name from a scene.
    pub(super) fn find(&self, name: &str) -> Option<Meaning<'a>> {
        let names = self.names;
        let read =
            |variable: Option<Variable>| Some(Node::Read { name: name.into(), variable: self.admit(variable?)? });
        if let Some(node) = read(Signal::find_reserved(name, names).map(Variable::Signal)) {
            return Some(Meaning::Node(node));
        }
        if let Some(&value) = names.constants.get(name) {
            return Some(Meaning::Node(Node::Constant { name: name.into(), value }));
        }
        if let Some((name, text)) = names.formulas.get_key_value(name) {
            return (self.scope != Scope::Constants).then_some(Meaning::Named { name, text });
        }
        let node = read(names.variables.get_index_of(name).map(|index| Variable::Signal(Signal::Variable(index))))
            .or_else(|| read(names.fields.get_index_of(name).map(Variable::Field)))
            .or_else(|| read(bare_custom(name, names).map(Variable::Signal)))
            .or_else(|| read(Signal::find_yielding(name, names).map(Variable::Signal)))
            .or_else(|| read(of_site_or_division(name, names)))
            .or_else(|| Some(Node::Read { name: name.into(), variable: self.of_pair(name)? }))
            .or_else(|| (name == "pi").then_some(Node::Number(std::f64::consts::PI)))
            .or_else(|| self.unit(Unit::find(name)?).ok());
        node.map(Meaning::Node)
    }

    /// The variable as it is read here, if it can be.
    fn admit(&self, variable: Variable) -> Option<Variable> {
        let fits = match &variable {
            _ if self.scope == Scope::Constants => false,
            Variable::Signal(signal) => !signal.needs_a_cell() || matches!(self.scope, Scope::Cell | Scope::Site),
            Variable::Half => self.is_at_division,
            _ => self.scope == Scope::Site,
        };
        fits.then(|| match variable {
            Variable::Signal(signal) => Variable::Signal(self.base_or_effective(signal)),
            other => other,
        })
    }

    fn base_or_effective(&self, signal: Signal) -> Signal {
        match (signal, self.parameters) {
            (Signal::Base(parameter), Parameters::EffectiveBut(own)) if !own.contains(&parameter) => {
                Signal::Effective(parameter)
            }
            _ => signal,
        }
    }

    fn of_pair(&self, name: &str) -> Option<Variable> {
        let (whose, rest) = name.split_once('.').filter(|_| self.scope == Scope::Pair)?;
        let signal = self.base_or_effective(of_cell(rest, self.names)?);
        match whose {
            "own" => Some(Variable::Signal(signal)),
            "other" => Some(Variable::OfOther(signal)),
            _ => None,
        }
    }

    /// Says why a name means nothing here.
    pub(super) fn refusal(&self, name: &str) -> String {
        let names = self.names;
        if names.formulas.contains_key(name) {
            return format!(
                "this number can only use constants and units: move `{name}` from `formulas` to `constants`"
            );
        }
        if of_cell(name, names).is_some() || names.variables.contains(name) {
            return self.out_of_scope(name);
        }
        if names.fields.contains(name) && matches!(self.scope, Scope::Cell | Scope::Scene) {
            return format!("`{name}` is a field: `field.{name}` is its mean in a cell, `field_total.{name}` its sum");
        }
        if names.kinds.contains(name) && self.scope != Scope::Constants {
            return format!("`{name}` is a kind: write `is.{name}`, `cells.{name}` or `neighbours.{name}`");
        }
        if name == "half" {
            return "`half` is known only in `at_division`".into();
        }
        if let Some(Err(message)) = Unit::find(name).map(|unit| self.unit(unit)) {
            return message;
        }
        if self.scope == Scope::Constants {
            return format!(
                "a number in quotes is a formula, with the {}",
                unknown("constant", name, self.all_names())
            );
        }
        unknown("signal", name, self.all_names())
    }

    pub(super) fn out_of_scope(&self, name: &str) -> String {
        match self.scope {
            Scope::Constants => {
                format!("`{name}` changes during a run, and this number can only use constants and units")
            }
            Scope::Pair => format!("this formula is about two cells: write `own.{name}` or `other.{name}`"),
            _ => format!(
                "`{name}` is a cell's, and this formula belongs to no cell, so it can only use `time`, `cells`, \
                 `cells.KIND`, `field_total.FIELD`, `species.NAME.COMPARTMENT` of a fixed compartment, variables, \
                 constants, and `total`, `mean`, `lowest` or `highest` of a cell's formula"
            ),
        }
    }

    /// All that can be read here, by name.
    pub(crate) fn variables(&self) -> IndexMap<String, Variable> {
        let read = |name: String| match self.find(&name)? {
            Meaning::Node(Node::Read { variable, .. }) => Some((name, variable)),
            _ => None,
        };
        self.all_names().into_iter().filter_map(read).collect()
    }

    fn all_names(&self) -> Vec<String> {
        let names = self.names;
        let mut all: Vec<String> = names.constants.keys().chain(names.formulas.keys()).cloned().collect();
        all.extend(names.variables.iter().chain(&names.fields).chain(&names.custom).cloned());
        all.extend(AXIS_NAMES.into_iter().chain(["half", "is.medium"]).map(String::from));
        all.extend(Signal::all_names(names));
        all.extend(names.owners().map(|owner| format!("touches.{owner}")));
        if self.scope == Scope::Pair {
            let of_both = all.iter().flat_map(|name| [format!("own.{name}"), format!("other.{name}")]);
            all.extend(of_both.collect::<Vec<_>>());
        }
        all.extend(Unit::all_names().chain(["pi"]).map(String::from));
        all.retain(|name| self.find(name).is_some());
        all
    }
}

fn bare_custom(name: &str, names: &Names) -> Option<Signal> {
    names.custom.contains(name).then(|| Signal::Base(Group::Custom.key(custom_key(name))))
}

fn of_cell(name: &str, names: &Names) -> Option<Signal> {
    Signal::find_reserved(name, names)
        .or_else(|| bare_custom(name, names))
        .or_else(|| Signal::find_yielding(name, names))
}

fn of_site_or_division(name: &str, names: &Names) -> Option<Variable> {
    match name.split_once('.') {
        Some(("is", "medium")) => Some(Variable::IsMedium),
        Some(("touches", owner)) => names.find_owner(owner).map(Variable::Touches),
        None if name == "half" => Some(Variable::Half),
        _ => AXIS_NAMES.iter().position(|axis| *axis == name).map(Variable::Position),
    }
}
