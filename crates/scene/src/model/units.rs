//! Real units of length and time, and what they come to in sites and steps.

use super::behaviour::Dimension;
use super::parameter::Digits;

/// What a site and a step stand for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Units {
    /// A site's side, in micrometres.
    pub site: f64,
    /// In seconds.
    pub step: f64,
}

/// What a number in sites and steps stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quantity {
    /// Its powers of length and of time.
    pub length: f64,
    pub time: f64,
    /// How many of its factors count sites, which on the hexagonal lattice are smaller than their spacing squared.
    pub volumes: f64,
}

impl Quantity {
    pub fn of(dimension: Dimension, axes: usize) -> Option<Quantity> {
        let [length, time] = dimension.powers(axes)?.map(f64::from);
        Some(Quantity { length, time, volumes: dimension.volumes() })
    }
}

#[derive(Debug, PartialEq)]
pub struct Unit {
    pub name: &'static str,
    pub dimension: Dimension,
    /// In micrometres or seconds.
    pub size: f64,
}

/// Such as `um^2 / hour`, or `/ min`: what follows the number in a quantity.
pub struct CompoundUnit {
    pub name: String,
    /// In sites and steps.
    pub size: f64,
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

    /// The largest of which `amount` is at least one, or else the smallest.
    pub fn fitting(dimension: Dimension, amount: f64) -> &'static Unit {
        let mut units = UNITS.iter().filter(|unit| unit.dimension == dimension && unit.name.is_ascii());
        let smallest = units.next().expect("there are units of length and of time");
        units.rfind(|unit| unit.size <= amount).unwrap_or(smallest)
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

/// A value for people to read: to six digits, unless it is whole.
pub fn brief(value: f64) -> Digits {
    Digits(format!("{value:.5e}").parse().ok().filter(|_| value.fract() != 0.0).unwrap_or(value))
}

/// As in `1.5 mm`.
pub fn length(micrometres: f64) -> String {
    let unit = Unit::fitting(Dimension::LENGTH, micrometres);
    format!("{} {}", brief(micrometres / unit.size), unit.name)
}

/// As in `2 day 6 hour 30 min`. The seconds keep their fraction.
pub fn duration(seconds: f64) -> String {
    let mut parts = Vec::new();
    let mut rest = tidied(seconds);
    while rest > 1e-12 * seconds || parts.is_empty() {
        let unit = Unit::fitting(Dimension::TIME, rest);
        let amount = if unit.size > 1.0 { (rest / unit.size).floor() } else { rest };
        parts.push(format!("{} {}", brief(amount), unit.name));
        rest -= amount * unit.size;
    }
    parts.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lengths_and_times_are_told_in_fitting_units() {
        assert_eq!([0.25, 5.0, 1500.0].map(length), ["250 nm", "5 um", "1.5 mm"]);
        let times = [0.0, 0.1 * 600.0, 90.5, 1e-4, 196_200.0].map(duration);
        assert_eq!(times, ["0 s", "1 min", "1 min 30.5 s", "0.0001 s", "2 day 6 hour 30 min"]);
    }
}
