//! `units` and `constants`, from which every other number may be computed.

use std::collections::HashSet;

use super::Checker;
use super::reading::Reading;
use crate::model::behaviour::Dimension;
use crate::model::formula::{Context, Formula, Measure, Scope};
use crate::model::names::Names;
use crate::model::parameter::Range;
use crate::model::signal::Signal;
use crate::model::units::{Unit, Units};
use crate::syntax::{self, Number, Numbers};

/// In micrometres or seconds. Their ratios and powers stay far from overflow.
const UNIT_SIZE: Range = Range(1e-9, 1e12);
/// A message names no more constants of a cycle than this.
const MOST_LISTED: usize = 12;

impl Checker<'_> {
    pub(super) fn units_and_constants(&mut self, scene: &syntax::Scene) {
        if let Some(written) = &scene.units {
            self.names.units = Some(self.units(written, &scene.constants));
        }
        self.constants(&scene.constants);
    }

    /// They may use constants, which for this are read as if a site were a micrometre and a step a second.
    fn units(&mut self, written: &syntax::Units, constants: &Numbers) -> Units {
        let names = Names { units: Some(Units { site: 1.0, step: 1.0 }), ..self.names.clone() };
        let mut plain = Checker::new(names, self.files);
        plain.constants(constants);
        // Those of the constants are found again.
        plain.problems.in_scene.clear();
        let site = plain.unit_size("units.site", &written.site, Dimension::LENGTH, "5 um");
        let step = plain.unit_size("units.step", &written.step, Dimension::TIME, "1 min");
        self.uses.keep(&plain.uses, "units");
        self.problems.in_scene.extend(plain.problems.in_scene);
        Units { site: site.unwrap_or(1.0), step: step.unwrap_or(1.0) }
    }

    fn unit_size(&mut self, path: &str, written: &Number, dimension: Dimension, example: &str) -> Option<f64> {
        let reading = Reading::new(Scope::Constants).of(dimension);
        let formula = self.formula_at(path, &written.to_string(), reading)?;
        let size = self.computed(path, &formula)?;
        if formula.measure == Measure::Bare {
            self.flag(path, format!("this needs a unit: write it in quotes, as \"{example}\""));
            return None;
        }
        Some(self.number(path, size, if size > 0.0 { UNIT_SIZE } else { Range::POSITIVE }))
    }

    fn constants(&mut self, written: &Numbers) {
        for (name, number) in written {
            let value = self.constant(name, number.literal().unwrap_or(1.0));
            self.names.constants.insert(name.clone(), value);
            if number.literal().is_none() {
                // Until it is computed, and if it cannot be, nothing clashes with it.
                self.names.dimensions.insert(name.clone(), Measure::Any);
            }
        }
        for index in self.order_of_constants(written) {
            let Some((name, Number::Formula(text))) = written.get_index(index) else { continue };
            let path = format!("constants.{name}");
            let Some(formula) = self.formula_at(&path, text, Reading::new(Scope::Constants)) else { continue };
            let Some(value) = self.computed(&path, &formula) else { continue };
            self.tell(&path, &formula, Dimension::ANY, value);
            self.names.constants[index] = value;
            match formula.measure {
                Measure::Bare => self.names.dimensions.swap_remove(name),
                measure => self.names.dimensions.insert(name.clone(), measure),
            };
        }
    }

    pub(super) fn constant(&mut self, name: &str, value: f64) -> f64 {
        let path = format!("constants.{name}");
        self.name(&path, name);
        if Signal::find_reserved(name, &self.names).is_some() {
            self.flag(&path, format!("`{name}` is a signal, so it cannot name a constant"));
        }
        if self.names.units.is_some() && Unit::find(name).is_some() {
            self.warn(
                &path,
                format!("`{name}` is also a unit: `2 {name}` is the unit, and `2 * {name}` this constant"),
            );
        }
        self.number(&path, value, Range::ANY)
    }

    /// The places of the constants that one uses. A mistake in its formula is reported when it is computed.
    fn needs(&self, number: &Number) -> Vec<usize> {
        let Number::Formula(text) = number else { return Vec::new() };
        let formula = Formula::compile_at(text, &Context::new(Scope::Constants, &self.names, ""));
        let names = formula.map(|formula| formula.constants()).unwrap_or_default();
        names.iter().filter_map(|name| self.names.constants.get_index_of(&**name)).collect()
    }

    /// The constants' places, each after those that it uses. It ends early at a cycle.
    fn order_of_constants(&mut self, written: &Numbers) -> Vec<usize> {
        let mut needs: Vec<Vec<usize>> = written.values().map(|number| self.needs(number)).collect();
        let mut order = indexmap::IndexSet::new();
        for first in 0..written.len() {
            let mut trail = vec![first];
            let mut on_trail = HashSet::from([first]);
            while let Some(&last) = trail.last() {
                match needs[last].pop() {
                    Some(next) if order.contains(&next) => {}
                    Some(next) if on_trail.insert(next) => trail.push(next),
                    Some(next) => {
                        let cycle = trail.iter().copied().skip_while(|&index| index != next);
                        self.cycle(cycle.filter_map(|index| Some(written.get_index(index)?.0.as_str())).collect());
                        return order.into_iter().collect();
                    }
                    None => {
                        order.insert(last);
                        trail.pop();
                    }
                }
            }
        }
        order.into_iter().collect()
    }

    fn cycle(&mut self, mut names: Vec<&str>) {
        let first = names[0];
        if names.len() > MOST_LISTED {
            names.splice(MOST_LISTED.., ["..."]);
        }
        let chain = names.join(" -> ");
        self.flag(
            &format!("constants.{first}"),
            format!("`{first}` is defined by itself, in a cycle: {chain} -> {first}"),
        );
    }
}
