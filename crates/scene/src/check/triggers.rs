//! A kind's `triggers`, `at_division` and `on_becoming`.

use morula_base::limits;

use super::{Checker, Reading};
use crate::model::behaviour::Dimension;
use crate::model::formula::{Formula, Scope};
use crate::model::names::{Names, unknown};
use crate::model::parameter::{Group, Parameter, Range};
use crate::model::trigger::{Assignment, Becoming, CellAction, Target, Trigger};
use crate::syntax::{self, Quantity};

/// Whether an action may be an `Other`.
#[derive(Clone, Copy)]
enum Partner {
    Absent,
    Present,
    IsActedOn,
}

/// A custom value must be declared, so that a slip of the hand does not make a new one.
fn find_target(name: &str, names: &Names) -> Result<Target, String> {
    if let Some(index) = names.variables.get_index_of(name.strip_prefix("variables.").unwrap_or(name)) {
        return Ok(Target::Variable(index));
    }
    if names.custom.contains(name) {
        return Err(format!("write the whole path here: `custom.{name}`"));
    }
    if let Some(custom) = name.strip_prefix("custom.").filter(|custom| !names.custom.contains(*custom)) {
        return Err(format!("{} (a kind's `custom` declares them)", unknown("custom value", custom, &names.custom)));
    }
    Parameter::parse_changeable(name, names).map(Target::Parameter)
}

fn find_kept(name: &str, names: &Names) -> Result<Parameter, String> {
    if !name.starts_with("custom.") && !names.custom.contains(name) {
        return Err(format!("a cell can keep its `age` and its values `custom.NAME`, but not `{name}`"));
    }
    let custom = find_target(name, names)?.parameter().filter(|parameter| parameter.group == Group::Custom);
    custom.ok_or_else(|| format!("`{name}` is the scene's variable, and no cell's value"))
}

impl Checker<'_> {
    pub(super) fn triggers(&mut self, kind: &str, written: &[syntax::Trigger]) -> Vec<Trigger> {
        let path = format!("{kind}.triggers");
        self.at_most(&path, written.len(), limits::TRIGGERS);
        written.iter().enumerate().map(|(index, entry)| self.trigger(&format!("{path}.{index}"), entry)).collect()
    }

    pub(super) fn at_division(&mut self, kind: &str, written: &syntax::Formulas) -> Vec<Assignment> {
        self.assignments(&format!("{kind}.at_division"), written, true)
    }

    pub(super) fn on_becoming(&mut self, kind: &str, written: &syntax::Becoming) -> Becoming {
        let draws = written.draws.unwrap_or(true);
        let Some(keeps) = &written.keeps else { return Becoming { draws, ..Becoming::default() } };
        let mut kept = Vec::new();
        for (index, name) in keeps.iter().enumerate().filter(|(_, name)| *name != "age") {
            kept.extend(self.look_up(&format!("{kind}.on_becoming.keeps.{index}"), |names| find_kept(name, names)));
        }
        Becoming { keeps_age: keeps.iter().any(|name| name == "age"), kept_custom: Some(kept), draws }
    }

    fn trigger(&mut self, path: &str, written: &syntax::Trigger) -> Trigger {
        if written.when.is_none() && written.rate.is_none() {
            self.flag(path, "a trigger needs `when`, `rate` or both");
        }
        if written.actions.is_empty() {
            self.flag(&format!("{path}.actions"), "a trigger needs at least one action");
        }
        if written.with_id.is_some() && written.with.is_none() {
            self.flag(&format!("{path}.with_id"), "`with_id` needs `with`, the kind that this cell must have");
        }
        let reading = Reading::effective(Scope::Cell, &[]);
        let partner = if written.with.is_some() { Partner::Present } else { Partner::Absent };
        Trigger {
            when: written.when.as_ref().and_then(|text| self.formula_at(&format!("{path}.when"), text, reading)),
            rate: written.rate.as_ref().and_then(|rate| self.trigger_rate(&format!("{path}.rate"), rate)),
            with: written.with.as_ref().and_then(|kind| self.ok(&format!("{path}.with"), self.names.kind(kind))),
            with_id: written.with_id.as_ref().and_then(|id| self.formula_at(&format!("{path}.with_id"), id, reading)),
            actions: self.cell_actions(&format!("{path}.actions"), &written.actions, partner),
        }
    }

    fn trigger_rate(&mut self, path: &str, written: &Quantity) -> Option<Formula> {
        match written {
            Quantity::Number(rate) => Some(Formula::number(self.number(path, *rate, Range::NOT_NEGATIVE))),
            Quantity::Formula(text) => {
                let rate = self.formula_at(path, text, Reading::effective(Scope::Cell, &[]).of(Dimension::RATE))?;
                if let Some(value) = rate.fixed_value().filter(|_| rate.constants().is_empty()) {
                    self.number(path, value, Range::NOT_NEGATIVE);
                }
                Some(rate)
            }
        }
    }

    fn cell_actions(&mut self, path: &str, written: &[syntax::CellAction], partner: Partner) -> Vec<CellAction> {
        let mut actions = Vec::new();
        let mut has_died = false;
        for (index, action) in written.iter().enumerate() {
            let path = format!("{path}.{index}");
            if has_died {
                self.flag(&path, "a cell that has died does no more, so put this before `Die`");
            }
            has_died |= matches!(action, syntax::CellAction::Die { .. });
            actions.extend(self.cell_action(&path, action, partner));
        }
        actions
    }

    fn cell_action(&mut self, path: &str, written: &syntax::CellAction, partner: Partner) -> Option<CellAction> {
        let inner = format!("{path}.0");
        Some(match written {
            syntax::CellAction::Assign(values) => CellAction::Assign(self.assignments(&inner, values, false)),
            syntax::CellAction::Divide => CellAction::Divide,
            syntax::CellAction::Become(kind) => CellAction::Become(self.ok(&inner, self.names.kind(kind))?),
            syntax::CellAction::Die { cause } => {
                let cause = cause.as_deref().filter(|cause| !cause.is_empty());
                if cause.is_some_and(|cause| cause.len() > limits::NAME_BYTES || cause.contains(char::is_control)) {
                    let message = format!("a cause is one line of at most {} bytes", limits::NAME_BYTES);
                    self.flag(&format!("{path}.cause"), message);
                }
                CellAction::Die { cause: cause.map(Into::into) }
            }
            syntax::CellAction::Other(actions) => {
                match partner {
                    Partner::Absent => self.flag(path, "`Other` acts on a touching cell, so the trigger needs `with`"),
                    Partner::IsActedOn => self.flag(path, "`Other` cannot stand inside `Other`"),
                    Partner::Present => {}
                }
                CellAction::Other(self.cell_actions(&inner, actions, Partner::IsActedOn))
            }
        })
    }

    fn assignments(&mut self, path: &str, written: &syntax::Formulas, is_at_division: bool) -> Vec<Assignment> {
        let mut targets = Vec::new();
        let mut parameters = Vec::new();
        for (name, value) in written {
            let path = format!("{path}.{name}");
            let Some(target) = self.look_up(&path, |names| find_target(name, names)) else { continue };
            match target {
                Target::Variable(_) if is_at_division => {
                    self.flag(
                        &path,
                        "`at_division` sets the parameters of the two halves, and not the scene's variables",
                    );
                }
                Target::Variable(_) => {}
                Target::Parameter(parameter) => {
                    parameters.push(parameter);
                    if let Quantity::Number(number) = value {
                        self.look_up(&path, |names| parameter.check(*number, names));
                    }
                }
            }
            if targets.iter().any(|&(earlier, _, _)| earlier == target) {
                self.flag(&path, format!("`{name}` is assigned twice, in two spellings"));
            }
            targets.push((target, path, value.text()));
        }
        let reading = Reading { is_at_division, ..Reading::effective(Scope::Cell, &parameters) };
        let assignment = |(target, path, text): (Target, String, String)| {
            let dimension =
                if let Target::Parameter(parameter) = target { parameter.dimension() } else { Dimension::ANY };
            Some(Assignment { target, value: self.formula_at(&path, &text, reading.of(dimension))?, path })
        };
        targets.into_iter().filter_map(assignment).collect()
    }
}
