//! Rules: how signals turn a parameter's base value into its effective one.

use super::formula::function::hill_drive;
use super::formula::{Formula, Reader};
use super::parameter::Parameter;

/// All that acts on one parameter of a kind.
#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    pub parameter: Parameter,
    /// The place of its first entry in the kind's `rules`.
    pub written_at: usize,
    pub response: Response,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Response {
    Formula(Formula),
    Hill(Vec<Hill>),
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Effect {
    Increases,
    Decreases,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Hill {
    /// Its place in the kind's `rules`.
    pub written_at: usize,
    pub signal: Formula,
    pub effect: Effect,
    pub saturation: f64,
    pub half_max: f64,
    pub power: f64,
}

impl Rule {
    /// Sums round by their order, and the written order must not matter.
    pub(crate) fn sort_hills(&mut self) {
        fn key(hill: &Hill) -> (&str, u64, u64, usize) {
            (&hill.signal.text, hill.half_max.to_bits(), hill.power.to_bits(), hill.written_at)
        }
        if let Response::Hill(hills) = &mut self.response {
            hills.sort_by(|a, b| key(a).cmp(&key(b)));
        }
    }

    /// The effective value for each of these base values.
    pub fn effective(&self, bases: &[f64], read: Reader) -> Vec<f64> {
        let hills = match &self.response {
            Response::Formula(formula) => return formula.evaluate_rows(bases.len(), read),
            Response::Hill(hills) => hills,
        };
        let mut values = bases.to_vec();
        for effect in [Effect::Increases, Effect::Decreases] {
            let hills = hills.iter().filter(|hill| hill.effect == effect);
            let furthest = if effect == Effect::Increases { f64::max } else { f64::min };
            let Some(saturation) = hills.clone().map(|hill| hill.saturation).reduce(furthest) else { continue };
            let mut drives = vec![0.0; bases.len()];
            for hill in hills {
                for (drive, signal) in drives.iter_mut().zip(hill.signal.evaluate_rows(bases.len(), read)) {
                    *drive += hill.drive(signal);
                }
            }
            for (value, drive) in values.iter_mut().zip(drives) {
                *value = towards(*value, saturation, drive);
            }
        }
        values
    }
}

impl Hill {
    fn drive(&self, signal: f64) -> f64 {
        // Past 1e300 the response is saturated to every digit, and the sums stay finite.
        hill_drive(signal, self.half_max, self.power).clamp(0.0, 1e300)
    }
}

/// Written as a mixture, so that rounding cannot leave the range of the ends.
fn towards(from: f64, to: f64, drive: f64) -> f64 {
    (from / (1.0 + drive) + to * (drive / (1.0 + drive))).clamp(from.min(to), from.max(to))
}
