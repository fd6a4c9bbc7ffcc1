//! The dimension of a formula, worked out from those of its parts.
//!
//! Only what has units can be wrong. A formula without any is in sites and steps, and may mix them as it likes.

use super::Variable;
use super::tree::Binary;
use crate::model::behaviour::Dimension;
use crate::model::units::{CompoundUnit, Unit, Units};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Measure {
    /// A bare number. It fits any dimension, and as a factor it leaves units as they are.
    Bare,
    /// Whatever the modeller takes it for, such as a concentration. So is any product with it.
    Any,
    /// That of signals, with no unit written.
    Implied(Powers),
    /// That of a quantity with units.
    Written(Powers),
}

/// Of length and of time. A root makes fractions of them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Powers(pub(super) [f64; 2]);

impl Powers {
    const ZERO: Powers = Powers([0.0; 2]);

    pub(crate) fn of(dimension: Dimension, axes: usize) -> Option<Powers> {
        dimension.powers(axes).map(|powers| Powers(powers.map(f64::from)))
    }

    /// Rounded, so that three cube roots make a whole.
    fn with(change: impl Fn(usize) -> f64) -> Powers {
        Powers([0, 1].map(|base| (change(base) * 720.0).round() / 720.0))
    }

    /// As in `length^2 / time`, from the words for the two bases and for dividing.
    fn spelt(self, above: [&str; 2], below: [&str; 2], divide: &str) -> String {
        let mut words = String::new();
        for (sign, bases, joint) in [(1.0, above, "*"), (-1.0, below, divide)] {
            for (base, power) in bases.into_iter().zip(self.0.map(|power| power * sign)).filter(|part| part.1 > 0.0) {
                let joint = if words.is_empty() && sign > 0.0 { "" } else { joint };
                let exponent = if power == 1.0 { String::new() } else { format!("^{}", (power * 1e3).round() / 1e3) };
                words += &format!(" {joint} {base}{exponent}");
            }
        }
        words.trim_start().into()
    }

    /// The unit that these two make, and how many sites and steps it is. `None` for a plain number.
    pub(crate) fn unit_from(self, bases: [&Unit; 2], units: Units) -> Option<CompoundUnit> {
        let names = bases.map(|unit| unit.name);
        let size = bases.iter().zip(self.0).map(|(unit, power)| libm::pow(units.value_of(unit), power)).product();
        (self != Powers::ZERO).then(|| CompoundUnit { name: self.spelt(names, names, "/"), size })
    }

    /// What a value of this dimension counts on the lattice, as in `sites per step`.
    pub(crate) fn on_lattice(self, place: Dimension, axes: usize, is_one: bool) -> String {
        let is_volume = place.counts_sites() || self.0 == [axes as f64, 0.0];
        let powers = if is_volume { Powers([1.0, self.0[1]]) } else { self };
        let single = ["site", "step"];
        powers.spelt(if is_one { single } else { ["sites", "steps"] }, single, "per")
    }
}

impl std::fmt::Display for Powers {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let bases = ["length", "time"];
        let spelt = self.spelt(bases, bases, "/");
        let spelt = if spelt.starts_with('/') { format!("1 {spelt}") } else { spelt };
        let usual = match self.0 {
            [0.0, 0.0] => return f.write_str("a plain number, without units"),
            [1.0, 0.0] | [0.0, 1.0] => return write!(f, "a {spelt}"),
            [2.0, 0.0] => "an area",
            [3.0, 0.0] => "a volume",
            [0.0, -1.0] => "a rate",
            [1.0, -1.0] => "a speed",
            [2.0, -1.0] => "an area per time",
            [3.0, -1.0] => "a volume per time",
            _ => return write!(f, "a {spelt}"),
        };
        write!(f, "{usual} ({spelt})")
    }
}

/// Two dimensions that had to be the same.
pub struct Clash(pub Powers, pub Powers);

impl Measure {
    pub(crate) fn of_place(dimension: Dimension, axes: usize) -> Measure {
        Powers::of(dimension, axes).map_or(Measure::Any, Measure::Implied)
    }

    pub(super) fn of_unit(dimension: Dimension) -> Measure {
        Powers::of(dimension, 0).map_or(Measure::Any, Measure::Written)
    }

    pub(super) fn of_variable(variable: &Variable, axes: usize) -> Measure {
        Measure::of_place(variable.dimension(), axes)
    }

    /// 1 for an area, which counts sites unless its use says otherwise.
    pub(super) fn usual_volumes(self) -> f64 {
        f64::from(self == Measure::Written(Powers([2.0, 0.0])))
    }

    /// Units that cancel leave a bare number.
    fn written(powers: Powers) -> Measure {
        if powers == Powers::ZERO { Measure::Bare } else { Measure::Written(powers) }
    }

    /// That of two values that are added, compared, or stand for one another.
    pub(crate) fn alike(self, other: Measure) -> Result<Measure, Clash> {
        use Measure::*;
        Ok(match (self, other) {
            (Written(a), Written(b) | Implied(b)) | (Implied(a), Written(b)) if a != b => return Err(Clash(a, b)),
            (Written(powers), _) | (_, Written(powers)) => Written(powers),
            (Bare, measure) | (measure, Bare) => measure,
            (a, b) if a == b => a,
            _ => Any,
        })
    }

    fn times(self, other: Measure) -> Measure {
        use Measure::*;
        let sum = |a: Powers, b: Powers| Powers::with(|base| a.0[base] + b.0[base]);
        match (self, other) {
            (Any, _) | (_, Any) => Any,
            (Bare, Bare) => Bare,
            // In `0.01 * volume`, the number may well be a rate.
            (Bare, Implied(powers)) | (Implied(powers), Bare) if powers != Powers::ZERO => Any,
            (Bare, Implied(_)) | (Implied(_), Bare) => Bare,
            (Bare, Written(powers)) | (Written(powers), Bare) => Written(powers),
            (Implied(a), Implied(b)) => Implied(sum(a, b)),
            (Written(a) | Implied(a), Written(b) | Implied(b)) => Measure::written(sum(a, b)),
        }
    }

    /// The exponent is `None` if it changes during the run.
    pub(super) fn raised(self, exponent: Option<f64>) -> Measure {
        let scaled = |powers: Powers, by: f64| Powers::with(|base| powers.0[base] * by);
        match (self, exponent.filter(|exponent| exponent.is_finite())) {
            (Measure::Bare, _) => Measure::Bare,
            (Measure::Implied(powers), Some(by)) => Measure::Implied(scaled(powers, by)),
            (Measure::Written(powers), Some(by)) => Measure::written(scaled(powers, by)),
            _ => Measure::Any,
        }
    }

    /// Refuses units where only a plain number has a meaning.
    fn plain(self, place: &str) -> Result<Measure, String> {
        match self {
            Measure::Written(powers) => Err(format!("{place} must be {}, and this is {powers}", Powers::ZERO)),
            _ => Ok(Measure::Bare),
        }
    }

    fn all_alike(name: &str, measures: &[Measure]) -> Result<Measure, String> {
        let common = measures.iter().try_fold(Measure::Bare, |common, &measure| common.alike(measure));
        common.map_err(|Clash(a, b)| format!("`{name}` needs values of one dimension, and here has {a} and {b}"))
    }

    pub(super) fn of_operator(operator: Binary, a: Measure, b: Measure, exponent: Option<f64>) -> Result<Self, String> {
        use Binary::*;
        match operator {
            Or | And => Ok(Measure::Bare),
            Add | Subtract | Min | Max => Measure::all_alike(operator.name(), &[a, b]),
            AtMost | AtLeast | Equal | Unequal | Below | Above => {
                Measure::all_alike(operator.name(), &[a, b]).and(Ok(Measure::Bare))
            }
            Multiply => Ok(a.times(b)),
            Divide => Ok(a.times(b.raised(Some(-1.0)))),
            Power => b.plain("an exponent").and(Ok(a.raised(exponent))),
        }
    }

    pub(super) fn of_call(name: &str, arguments: &[Measure]) -> Result<Measure, String> {
        match name {
            "abs" | "floor" | "round" | "mod" | "clamp" | "uniform" | "normal" => Measure::all_alike(name, arguments),
            "if" => Measure::all_alike(name, &arguments[1..]),
            "sqrt" => Ok(arguments[0].raised(Some(0.5))),
            "atan2" => Measure::all_alike(name, arguments).and(Ok(Measure::Bare)),
            "hill" => Measure::all_alike(name, &arguments[..2]).and(arguments[2].plain("the power of `hill`")),
            // A logarithm is of sites and steps, which is what the `mu` of a `LogNormal` needs.
            "sign" | "ln" | "log10" => Ok(Measure::Bare),
            _ => arguments[0].plain(&format!("the value in `{name}`")),
        }
    }
}
