//! What a formula is about, and so what its names mean.

use morula_base::space::AXIS_NAMES;

use crate::model::names::{Names, unknown};
use crate::model::signal::Signal;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scope {
    /// The whole scene: `time`, `cells`, and what the fixed compartments hold.
    Scene,
    /// Also one cell's signals and parameters.
    Cell,
    /// The scene, and the signals of two cells, after `own.` and `other.`.
    Pair,
    /// The scene, the site's `x`, `y` and `z`, each field's value there, and its owner's signals.
    Site,
}

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Variable {
    /// Of the scene, the cell, a pair's `own` cell, or a site's owner.
    Signal(Signal),
    /// Of a pair's `other` cell.
    OfOther(Signal),
    /// A site's coordinate along an axis.
    Position(usize),
    /// A field's value at a site.
    Field(usize),
}

impl Variable {
    pub fn is_of_scene(self) -> bool {
        matches!(self, Variable::Signal(signal) if !signal.needs_a_cell())
    }
}

impl Scope {
    pub(super) fn find(self, name: &str, names: &Names) -> Option<Variable> {
        let signal = Signal::find(name, names).map(Variable::Signal);
        match self {
            Scope::Cell => signal,
            Scope::Scene => signal.filter(|variable| variable.is_of_scene()),
            Scope::Pair => match name.split_once('.') {
                Some(("own", rest)) => Signal::find(rest, names).map(Variable::Signal),
                Some(("other", rest)) => Signal::find(rest, names).map(Variable::OfOther),
                _ => Scope::Scene.find(name, names),
            },
            Scope::Site => signal
                .or_else(|| names.fields.get_index_of(name).map(Variable::Field))
                .or_else(|| AXIS_NAMES.iter().position(|axis| *axis == name).map(Variable::Position)),
        }
    }

    /// Says why a name means nothing here.
    pub(super) fn refusal(self, name: &str, names: &Names) -> String {
        match (self, Signal::find(name, names)) {
            (Scope::Scene, Some(_)) => format!(
                "`{name}` is a cell's, and this formula belongs to no cell, so it can only use `time`, `cells`, \
                 `cells.KIND`, `species.NAME.COMPARTMENT` of a fixed compartment, and constants"
            ),
            (Scope::Pair, Some(_)) => format!("this formula is about two cells: write `own.{name}` or `other.{name}`"),
            _ => unknown("signal", name, self.names(names)),
        }
    }

    fn names(self, names: &Names) -> Vec<String> {
        let mut all = Signal::all_names(names);
        match self {
            Scope::Scene | Scope::Cell => {}
            Scope::Pair => {
                let of_both = all.iter().flat_map(|name| [format!("own.{name}"), format!("other.{name}")]);
                all.extend(of_both.collect::<Vec<_>>());
            }
            Scope::Site => all.extend(names.fields.iter().cloned().chain(AXIS_NAMES.map(String::from))),
        }
        if matches!(self, Scope::Scene | Scope::Pair) {
            all.retain(|name| self.find(name, names).is_some());
        }
        all.extend(names.constants.keys().cloned());
        all
    }
}
