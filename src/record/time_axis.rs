//! The horizontal axis of a plot: steps, or real time if the scene has `units`.

use std::ops::Range;

use morula_scene::model::behaviour::Dimension;
use morula_scene::model::units::{Unit, Units, brief};
use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, ValueFormatter};
use plotters::coord::types::{RangedCoordf64, RangedCoordu32};
use plotters::prelude::Ranged;

#[derive(Clone)]
pub struct TimeAxis {
    steps: Range<u32>,
    unit: Option<&'static Unit>,
    /// In the axis's unit.
    step: f64,
}

impl TimeAxis {
    /// Its unit is the largest that fits into it three times.
    pub fn new(steps: Range<u32>, units: Option<Units>) -> TimeAxis {
        let Some(Units { step, .. }) = units else { return TimeAxis { steps, unit: None, step: 1.0 } };
        let unit = Unit::fitting(Dimension::TIME, f64::from(steps.end) * step / 3.0);
        TimeAxis { steps, unit: Some(unit), step: step / unit.size }
    }

    pub fn title(&self) -> String {
        self.unit.map_or("step".into(), |unit| format!("time ({})", unit.name))
    }

    pub fn at(&self, step: u32) -> f64 {
        f64::from(step) * self.step
    }
}

impl Ranged for TimeAxis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, limit: (i32, i32)) -> i32 {
        RangedCoordf64::from(self.range()).map(value, limit)
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        match self.unit {
            Some(_) => RangedCoordf64::from(self.range()).key_points(hint),
            None => RangedCoordu32::from(self.steps.clone()).key_points(hint).into_iter().map(f64::from).collect(),
        }
    }

    fn range(&self) -> Range<f64> {
        self.at(self.steps.start)..self.at(self.steps.end)
    }
}

impl ValueFormatter<f64> for TimeAxis {
    fn format(value: &f64) -> String {
        brief(*value).to_string()
    }
}
