//! The numbers that a slider can change during a run, in the viewer and in a browser.

use morula_scene::model::parameter::{Group, Parameter, Range};
use morula_scene::model::units::tidied;
use morula_scene::model::{Kind, Model};
use serde::Serialize;

/// A number of the scene, with its slider.
#[derive(Serialize)]
pub struct Adjustable {
    pub(crate) path: String,
    pub(crate) kind: Option<String>,
    pub(crate) name: String,
    /// That of a constant with units. All else is in sites and steps.
    pub(crate) unit: Option<String>,
    pub(crate) value: f64,
    /// JSON has `null` for an infinite bound.
    least: f64,
    most: f64,
    pub(crate) slider: Slider,
    pub(crate) help: &'static str,
}

#[derive(Clone, Copy, Serialize)]
pub(crate) struct Slider {
    pub min: f64,
    pub max: f64,
    pub step: f64,
}

/// The constants, the temperature, and each kind's parameters.
pub fn all(model: &Model) -> Vec<Adjustable> {
    let names = &model.names;
    let mut all = Vec::new();
    for (name, &value) in names.constants.iter().filter(|(name, _)| model.can_follow(name)) {
        let unit = model.unit_of(name);
        let value = unit.as_ref().map_or(value, |unit| tidied(value / unit.size));
        let constant = Adjustable::new(name.clone(), value, Range::ANY, "A constant of the scene.");
        all.push(Adjustable { path: format!("constants.{name}"), unit: unit.map(|unit| unit.name), ..constant });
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
                    kind: Some(kind_name.clone()),
                    ..number
                });
            }
        }
    }
    all
}

/// Those that the scene gives its cells, and that they keep for life.
pub fn parameters_of<'a>(model: &Model, kind: &'a Kind) -> impl Iterator<Item = Parameter> + use<'a> {
    let axes = model.space.axes as u32;
    kind.values.keys().copied().filter(move |&parameter| match parameter.group {
        Group::FirstContents => false,
        Group::Custom => true,
        Group::Drive if parameter.key >= axes => false,
        _ => kind.writes(parameter) || kind.is_ruled(parameter) || is_drawn(kind, parameter),
    })
}

fn is_drawn(kind: &Kind, parameter: Parameter) -> bool {
    kind.distributions.iter().any(|distribution| distribution.parameter == parameter)
}

impl Adjustable {
    fn new(name: String, value: f64, range: Range, help: &'static str) -> Self {
        let Range(least, most) = range;
        Adjustable {
            path: name.clone(),
            kind: None,
            name,
            unit: None,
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
