//! Rules: how signals turn a parameter's base value into its effective one.

use super::formula::Formula;
use super::parameter::Parameter;
use super::signal::Signal;

/// All that acts on one parameter of a kind.
#[derive(Debug)]
pub struct Rule {
    pub parameter: Parameter,
    /// The place of its first entry in the kind's `rules`.
    pub written_at: usize,
    pub response: Response,
}

#[derive(Debug)]
pub enum Response {
    Formula(Formula),
    Hill(Vec<Hill>),
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Effect {
    Increases,
    Decreases,
}

#[derive(Debug)]
pub struct Hill {
    pub signal: Formula,
    pub effect: Effect,
    pub saturation: f64,
    pub half_max: f64,
    pub power: f64,
}

impl Rule {
    pub fn effective(&self, read: impl Fn(Signal) -> f64) -> f64 {
        let hills = match &self.response {
            Response::Formula(formula) => return formula.evaluate(read),
            Response::Hill(hills) => hills,
        };
        let base = read(Signal::Base(self.parameter));
        let (mut up, mut down, mut high, mut low) = (0.0, 0.0, None::<f64>, None::<f64>);
        for hill in hills {
            let signal = hill.signal.evaluate(&read).clamp(0.0, f64::INFINITY);
            // Past 1e300 the response is saturated to every digit, and the sums stay finite.
            let x = libm::pow(signal / hill.half_max, hill.power).clamp(0.0, 1e300);
            match hill.effect {
                Effect::Increases => (up, high) = (up + x, Some(hill.saturation.max(high.unwrap_or(f64::MIN)))),
                Effect::Decreases => (down, low) = (down + x, Some(hill.saturation.min(low.unwrap_or(f64::MAX)))),
            }
        }
        // Written as mixtures, so that rounding cannot leave the range of the ends.
        let towards = |from: f64, to: Option<f64>, x: f64| {
            to.map_or(from, |to| (from / (1.0 + x) + to * (x / (1.0 + x))).clamp(from.min(to), from.max(to)))
        };
        let raised = if base.is_nan() { base } else { towards(base, high, up) };
        if raised.is_nan() { raised } else { towards(raised, low, down) }
    }
}
