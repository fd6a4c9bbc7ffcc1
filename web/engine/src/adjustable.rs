//! The numbers that a slider can change during a run.

use morula_scene::model::Model;
use morula_scene::model::parameter::Range;
use serde::Serialize;

use crate::describe::{is_drawn, parameters_of};

#[derive(Serialize)]
pub struct Adjustable<'a> {
    path: String,
    kind: Option<&'a str>,
    name: String,
    value: f64,
    /// JSON has `null` for an infinite bound.
    least: f64,
    most: f64,
    slider: Slider,
    help: &'static str,
}

#[derive(Serialize)]
struct Slider {
    min: f64,
    max: f64,
    step: f64,
}

pub fn all(model: &Model) -> Vec<Adjustable<'_>> {
    let names = &model.names;
    let mut all = Vec::new();
    for (name, &value) in names.constants.iter().filter(|(name, _)| model.can_follow(name)) {
        let constant = Adjustable::new(name.clone(), value, Range::ANY, "A constant of the scene.");
        all.push(Adjustable { path: format!("constants.{name}"), ..constant });
    }
    let help = "How readily a copy that costs energy is accepted.";
    all.push(Adjustable::new("temperature".into(), model.temperature, Range::NOT_NEGATIVE, help));
    for (kind_name, kind) in names.kinds.iter().zip(&model.kinds) {
        for parameter in parameters_of(model, kind) {
            let value = kind.values[&parameter];
            if kind.writes(parameter) && !is_drawn(kind, parameter) && value.is_finite() {
                let number = Adjustable::new(parameter.path(names), value, parameter.range(), parameter.help());
                all.push(Adjustable {
                    path: format!("kinds.{kind_name}.{}", number.name),
                    kind: Some(kind_name),
                    ..number
                });
            }
        }
    }
    all
}

impl Adjustable<'_> {
    fn new(name: String, value: f64, range: Range, help: &'static str) -> Self {
        let Range(least, most) = range;
        Adjustable {
            path: name.clone(),
            kind: None,
            name,
            value,
            least,
            most,
            slider: Slider::around(value, range),
            help,
        }
    }
}

impl Slider {
    /// From 0 to a round number of at least twice the value, in round steps.
    fn around(value: f64, Range(least, most): Range) -> Slider {
        let twice = if value == 0.0 { 1.0 } else { (2.0 * value.abs()).clamp(1e-300, 1e300) };
        let exponent = twice.log10().floor() as i32;
        // Parsing gives the nearest number to a decimal, which multiplying does not.
        let round = |digits: f64, exponent: i32| format!("{digits}e{exponent}").parse().unwrap_or(twice);
        let reach: f64 = round((twice / round(1.0, exponent)).ceil(), exponent);
        let step = round(1.0, exponent - 2);
        // A value that is whole and large may have to be whole.
        let step = if value.fract() == 0.0 && value.abs() >= 10.0 { step.max(1.0) } else { step };
        let min = if value < 0.0 { -reach } else { 0.0 };
        Slider { min: if min >= least { min } else { least.max(step.min(value)) }, max: reach.min(most), step }
    }
}
