//! Warnings about kinds, equations and fields that are valid, but almost surely not what was meant.

use super::Checker;
use crate::model::formula::Variable;
use crate::model::names::nearest;
use crate::model::parameter::{Group, Parameter};
use crate::model::trigger::{CellAction, Target};
use crate::model::{Kind, Model};
use crate::syntax;

/// From this coefficient on, a threshold in a field's reaction takes thousands of substeps.
const TOO_FAST_FOR_A_THRESHOLD: f64 = 1000.0;

/// A cell's volume hardly ever strays further above its target than by this factor.
const MOST_SWELLING: f64 = 1.5;

/// Whether nothing in the kind gives its cells other numbers than the written ones.
fn keeps_its_numbers(kind: &syntax::Kind) -> bool {
    kind.rules.is_empty()
        && kind.distributions.is_empty()
        && kind.equations.is_empty()
        && kind.triggers.is_empty()
        && kind.parts.is_empty()
}

impl Checker<'_> {
    pub(super) fn warn_of_slips(&mut self, scene: &syntax::Scene, model: &Model) {
        for ((name, written), kind) in scene.kinds.iter().zip(&model.kinds) {
            self.warn_of_misspelt_targets(name, written);
            self.warn_of_vain_assignments(kind, model);
            if scene.timeline.is_empty() && keeps_its_numbers(written) {
                self.warn_of_vain_sizes(name, written, kind);
            }
        }
        for (index, ((name, written), field)) in scene.fields.iter().zip(&model.fields).enumerate() {
            if written.edge.is_some() && model.space.periodic[..model.space.axes].iter().all(|&periodic| periodic) {
                self.warn(&format!("fields.{name}.edge"), "the lattice is periodic all round, so no edge is held");
            }
            let Some(reaction) = &field.reaction else { continue };
            let path = format!("fields.{name}.reaction");
            if scene.constants.contains_key(name) || scene.variables.contains_key(name) {
                self.warn(
                    &path,
                    format!("a constant or a variable is also called `{name}`, and in formulas it hides the field"),
                );
            }
            if field.substeps.is_none()
                && field.diffusion * f64::from(field.every) >= TOO_FAST_FOR_A_THRESHOLD
                && reaction.jumps_with(&[Variable::Field(index)])
            {
                let message = format!(
                    "beside such fast diffusion a threshold on `{name}` is very slow to follow; \
                     write a smooth one, such as `hill({name}, THRESHOLD, 4)`"
                );
                self.warn(&path, message);
            }
        }
    }

    fn warn_of_vain_sizes(&mut self, name: &str, written: &syntax::Kind, kind: &Kind) {
        let value = |path: &str| {
            let parameter = Parameter::parse(path, &self.names).ok().filter(|&parameter| kind.writes(parameter))?;
            kind.values.get(&parameter).copied()
        };
        let Some(target) = value("volume.target").filter(|_| !kind.frozen) else { return };
        let grows = value("growth.rate").is_some_and(|rate| rate > 0.0);
        let highest = if grows { value("growth.limit").unwrap_or(f64::INFINITY).max(target) } else { target };
        // A strength that is written as 0 is meant.
        if written.behaviours.get(&Group::Volume).is_some_and(|numbers| !numbers.contains_key("strength")) {
            self.warn(
                &format!("kinds.{name}.volume"),
                "without a `strength`, such as 5, nothing holds a cell to its `target`",
            );
        } else if value("division.min_volume").is_some_and(|least| least > MOST_SWELLING * highest)
            && (grows || value("growth.rate").is_none())
        {
            let cause = if grows { "`growth.limit` is far below it" } else { "they have no `growth`" };
            self.warn(
                &format!("kinds.{name}.division.min_volume"),
                format!("the cells will not reach this volume: {cause}"),
            );
        }
    }

    /// An equation declares its custom value, so a slip of the hand makes a new one.
    fn warn_of_misspelt_targets(&mut self, name: &str, kind: &syntax::Kind) {
        let drawn = kind.distributions.iter().filter_map(|entry| entry.parameter.strip_prefix("custom."));
        let declared = Vec::from_iter(kind.custom_names().map(String::as_str).chain(drawn));
        for (section, entries) in [("equations", &kind.equations), ("noise", &kind.noise)] {
            let unchanged = declared.iter().filter(|custom| !entries.contains_key(&format!("custom.{custom}")));
            for target in entries.keys().filter_map(|path| path.strip_prefix("custom.")) {
                if !declared.contains(&target)
                    && let Some(meant) = nearest(target, unchanged.clone().copied())
                {
                    let message = format!(
                        "this makes a new value, `{target}`; did you mean `{meant}`? If not, list it in the kind's `custom`"
                    );
                    self.warn(&format!("kinds.{name}.{section}.custom.{target}"), message);
                }
            }
        }
    }

    fn warn_of_vain_assignments(&mut self, kind: &Kind, model: &Model) {
        let Some(symbols) = &kind.equations.sbml else { return };
        let of_triggers = kind.triggers.iter().flat_map(|trigger| &trigger.actions).flat_map(|action| match action {
            CellAction::Assign(assignments) => assignments.as_slice(),
            _ => &[],
        });
        for assignment in of_triggers.chain(&kind.at_division) {
            if symbols.rules.iter().any(|rule| Target::Parameter(rule.symbol) == assignment.target) {
                let name = assignment.target.name(&model.names);
                self.warn(
                    &assignment.path,
                    format!("an assignment rule of the SBML model sets `{name}` again at once"),
                );
            }
        }
    }
}
