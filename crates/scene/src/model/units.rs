//! Real units of length and time, and what they come to in sites and steps.

use super::behaviour::Dimension;

/// What a site and a step stand for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Units {
    /// A site's side, in micrometres.
    pub site: f64,
    /// In seconds.
    pub step: f64,
}

#[derive(Debug, PartialEq)]
pub struct Unit {
    pub name: &'static str,
    pub dimension: Dimension,
    /// In micrometres or seconds.
    size: f64,
}

const UNITS: [Unit; 9] = [
    Unit { name: "nm", dimension: Dimension::LENGTH, size: 1e-3 },
    Unit { name: "um", dimension: Dimension::LENGTH, size: 1.0 },
    // The micro sign and the Greek letter look alike, and keyboards give either.
    Unit { name: "\u{b5}m", dimension: Dimension::LENGTH, size: 1.0 },
    Unit { name: "\u{3bc}m", dimension: Dimension::LENGTH, size: 1.0 },
    Unit { name: "mm", dimension: Dimension::LENGTH, size: 1e3 },
    Unit { name: "s", dimension: Dimension::TIME, size: 1.0 },
    Unit { name: "min", dimension: Dimension::TIME, size: 60.0 },
    Unit { name: "hour", dimension: Dimension::TIME, size: 3600.0 },
    Unit { name: "day", dimension: Dimension::TIME, size: 86_400.0 },
];

impl Unit {
    pub fn find(name: &str) -> Option<&'static Unit> {
        UNITS.iter().find(|unit| unit.name == name)
    }

    pub fn all_names() -> impl Iterator<Item = &'static str> {
        UNITS.iter().map(|unit| unit.name)
    }
}

impl Units {
    /// How many sites or steps the unit is.
    pub fn value_of(self, unit: &Unit) -> f64 {
        unit.size / if unit.dimension == Dimension::LENGTH { self.site } else { self.step }
    }
}

/// A converted value without the noise in its last bits, so that `400 um^2` is exactly 16 sites of `5 um`.
pub fn tidied(value: f64) -> f64 {
    let short: f64 = format!("{value:.11e}").parse().unwrap_or(value);
    if (short - value).abs() <= 16.0 * f64::EPSILON * value.abs() { short } else { value }
}
