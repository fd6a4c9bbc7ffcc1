//! Numbers: from a literal, or a formula of constants and units, to a value in sites and steps.

use morula_base::limits;
use morula_base::space::Point;

use super::reading::Reading;
use super::{Checker, last_name};
use crate::model::behaviour::Dimension;
use crate::model::formula::{Clash, Formula, Measure, Powers, Scope};
use crate::model::parameter::{Digits, Range};
use crate::model::units::{brief, tidied};
use crate::syntax::{Number, PerAxis, Seed};

/// The largest seed that a formula's value holds exactly.
const MOST_COMPUTED_SEED: i64 = 1 << 53;

impl Checker<'_> {
    /// A number at a place of this dimension, within a range.
    pub(super) fn quantity(&mut self, path: &str, written: &Number, dimension: Dimension, range: Range) -> f64 {
        self.evaluate(path, written, dimension).map_or(1.0, |value| self.number(path, value, range))
    }

    /// The same, for a caller that checks the range in words of its own.
    pub(super) fn evaluate(&mut self, path: &str, written: &Number, dimension: Dimension) -> Option<f64> {
        self.evaluate_then(path, written, Measure::of_place(dimension, self.names.axes), dimension, |value| value)
    }

    /// A number that is compared with the values of a formula.
    pub(super) fn quantity_like(&mut self, path: &str, written: &Number, like: Measure, range: Range) -> f64 {
        let value = self.evaluate_then(path, written, like, Dimension::ANY, |value| value);
        value.map_or(1.0, |value| self.number(path, value, range))
    }

    /// `finish` is for a formula's value only.
    fn evaluate_then(
        &mut self,
        path: &str,
        written: &Number,
        wanted: Measure,
        place: Dimension,
        finish: fn(f64) -> f64,
    ) -> Option<f64> {
        let text = match written {
            Number::Literal(value) => return Some(*value),
            Number::Formula(text) => text,
        };
        let formula = self.formula_at(path, text, Reading::new(Scope::Constants))?;
        self.fit(path, &formula, wanted)?;
        let formula = formula.counted_for(place, &self.names);
        let exact = self.computed(path, &formula)?;
        let value = finish(exact);
        if value == 0.0 && exact != 0.0 {
            self.warn(path, format!("`{text}` comes to {}, which is rounded to 0", brief(exact)));
        }
        self.tell(path, &formula, place, value);
        Some(value)
    }

    /// The value of a formula of constants, which from now on follows them.
    pub(super) fn computed(&mut self, path: &str, formula: &Formula) -> Option<f64> {
        for constant in formula.constants() {
            self.uses.add(&constant, path);
        }
        let value = formula.fixed_value()?;
        if !value.is_finite() {
            self.flag(path, format!("`{}` comes to {value}, and must be a finite number", formula.text));
            return None;
        }
        Some(if self.names.units.is_some() { tidied(value) } else { value })
    }

    /// Refuses a formula whose units are not those of its place.
    pub(super) fn fit(&mut self, path: &str, formula: &Formula, wanted: Measure) -> Option<()> {
        let Err(Clash(found, wanted)) = formula.measure.alike(wanted) else { return Some(()) };
        let name = match path.split('.').nth(2).filter(|_| path.starts_with("kinds.")) {
            Some("equations") => format!("the rate of change of `{}`", last_name(path)),
            Some("noise") => "`noise`".into(),
            _ => format!("`{}`", last_name(path)),
        };
        let text = formula.text.trim();
        let axes = self.names.axes;
        let as_volume = |axes| [Dimension::VOLUME, Dimension::VOLUME.per(Dimension::TIME)].map(|d| Powers::of(d, axes));
        let is_of_other_lattice = as_volume(axes).contains(&Some(wanted)) && as_volume(5 - axes).contains(&Some(found));
        let lattice = if is_of_other_lattice { format!(" on a lattice in {axes}D") } else { String::new() };
        self.flag(path, format!("{name} must be {wanted}{lattice}, and `{text}` is {found}"));
        None
    }

    /// Notes what a formula came to, for `check` to show.
    pub(super) fn tell(&mut self, path: &str, formula: &Formula, place: Dimension, value: f64) {
        let axes = self.names.axes;
        let powers = match formula.measure {
            Measure::Written(powers) => Some(powers),
            _ => Powers::of(place, axes),
        };
        let counted = powers.map(|powers| powers.on_lattice(place, axes, value == 1.0)).unwrap_or_default();
        let outcome = format!("{} = {} {counted}", formula.text.trim(), brief(value));
        self.remarks.quantities.insert(path.into(), outcome.trim_end().into());
    }

    /// A value within a range.
    pub(super) fn number(&mut self, path: &str, value: f64, range: Range) -> f64 {
        self.ok(path, range.check(last_name(path), value)).unwrap_or(1.0)
    }

    /// A literal has to be whole; a formula's value is rounded.
    pub(super) fn whole(&mut self, path: &str, written: &Number, dimension: Dimension, least: i64, most: i64) -> i64 {
        let harmless = 1.clamp(least, most.max(least));
        let wanted = Measure::of_place(dimension, self.names.axes);
        let Some(value) = self.evaluate_then(path, written, wanted, dimension, f64::round) else { return harmless };
        if value.fract() == 0.0 && (least as f64..=most as f64).contains(&value) {
            return value as i64;
        }
        let name = last_name(path);
        let rounded = if matches!(written, Number::Formula(_)) { ", which is what this rounds to" } else { "" };
        self.flag(
            path,
            format!("`{name}` must be a whole number from {least} to {most}, not {}{rounded}", Digits(value)),
        );
        harmless
    }

    pub(super) fn step(&mut self, path: &str, written: &Number, least: i64) -> u32 {
        self.whole(path, written, Dimension::TIME, least, limits::STEPS.into()) as u32
    }

    pub(super) fn seed(&mut self, written: Option<&Seed>) -> u64 {
        match written {
            None => 0,
            Some(Seed::Literal(seed)) => *seed,
            Some(Seed::Formula(text)) => {
                self.whole("seed", &Number::Formula(text.clone()), Dimension::NONE, 0, MOST_COMPUTED_SEED) as u64
            }
        }
    }

    /// Each axis's number with its path; none if they are too few or too many.
    fn by_axis<'n>(&mut self, path: &str, written: &'n PerAxis) -> Vec<(String, &'n Number)> {
        let axes = self.names.axes;
        match written {
            PerAxis::All(number) => vec![(path.into(), number); axes],
            PerAxis::Each(numbers) if numbers.len() == axes => {
                numbers.iter().enumerate().map(|(axis, number)| (format!("{path}.{axis}"), number)).collect()
            }
            PerAxis::Each(numbers) => {
                let name = last_name(path);
                self.flag(path, format!("`{name}` needs {axes} numbers, one for each axis, not {}", numbers.len()));
                Vec::new()
            }
        }
    }

    pub(super) fn vector(&mut self, path: &str, written: &[Number], dimension: Dimension) -> [f64; 3] {
        self.per_axis(path, &PerAxis::Each(written.into()), dimension)
    }

    pub(super) fn per_axis(&mut self, path: &str, written: &PerAxis, dimension: Dimension) -> [f64; 3] {
        let mut values = [1.0, 1.0, (self.names.axes - 2) as f64];
        for (value, (path, number)) in values.iter_mut().zip(self.by_axis(path, written)) {
            *value = self.quantity(&path, number, dimension, Range::ANY);
        }
        values
    }

    /// Whole numbers from `least`; in two dimensions the third is `flat`.
    pub(super) fn point(
        &mut self,
        path: &str,
        written: &PerAxis,
        dimension: Dimension,
        least: i64,
        flat: i32,
    ) -> Point {
        let mut point = [1, 1, if self.names.axes == 2 { flat } else { 1 }];
        for (value, (path, number)) in point.iter_mut().zip(self.by_axis(path, written)) {
            *value = self.whole(&path, number, dimension, least, limits::AXIS as i64) as i32;
        }
        point
    }
}
