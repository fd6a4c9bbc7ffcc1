//! The laws from which cells draw their parameters.

use morula_base::random::Stream;
use rand::RngExt;
use rand_distr::{Exp1, StandardNormal};

use super::parameter::{Parameter, Range};

#[derive(Clone, Debug, PartialEq)]
pub struct Distribution {
    pub parameter: Parameter,
    /// The key of the parameter's path, so that each distribution has its own stream.
    pub stream: u64,
    pub law: Law,
    pub overwrite: bool,
    pub redraw: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Law<N = f64> {
    Uniform(Interval<N>),
    LogUniform(Interval<N>),
    Normal(Bell<N>),
    LogNormal(Bell<N>),
    Log10Normal(Bell<N>),
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Interval<N = f64> {
    pub min: N,
    pub max: N,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bell<N = f64> {
    pub mu: N,
    pub sigma: N,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lower: Option<N>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub upper: Option<N>,
}

impl<N> Law<N> {
    /// The same law with each number converted. `convert` is told the number's name.
    pub fn map<M>(&self, mut convert: impl FnMut(&'static str, &N) -> M) -> Law<M> {
        match self {
            Law::Uniform(interval) => Law::Uniform(interval.map(&mut convert)),
            Law::LogUniform(interval) => Law::LogUniform(interval.map(&mut convert)),
            Law::Normal(bell) => Law::Normal(bell.map(&mut convert)),
            Law::LogNormal(bell) => Law::LogNormal(bell.map(&mut convert)),
            Law::Log10Normal(bell) => Law::Log10Normal(bell.map(&mut convert)),
        }
    }

    /// Whether the number of this name is about the value's logarithm.
    pub(crate) fn is_logarithm(&self, name: &str) -> bool {
        matches!(self, Law::LogNormal(_) | Law::Log10Normal(_)) && matches!(name, "mu" | "sigma")
    }
}

impl<N> Interval<N> {
    fn map<M>(&self, mut convert: impl FnMut(&'static str, &N) -> M) -> Interval<M> {
        Interval { min: convert("min", &self.min), max: convert("max", &self.max) }
    }
}

impl<N> Bell<N> {
    fn map<M>(&self, mut convert: impl FnMut(&'static str, &N) -> M) -> Bell<M> {
        Bell {
            mu: convert("mu", &self.mu),
            sigma: convert("sigma", &self.sigma),
            lower: self.lower.as_ref().map(|lower| convert("lower", lower)),
            upper: self.upper.as_ref().map(|upper| convert("upper", upper)),
        }
    }
}

/// No draw of an unbounded normal goes further, in standard deviations.
const FURTHEST_DRAW: f64 = 40.0;

impl Law {
    /// The value that a normal variate stands for.
    fn value_of(self, x: f64) -> f64 {
        match self {
            Law::LogNormal(_) => libm::exp(x),
            Law::Log10Normal(_) => libm::exp10(x),
            _ => x,
        }
    }

    fn variate_of(self, value: f64) -> f64 {
        match self {
            Law::LogNormal(_) => libm::log(value.max(0.0)),
            Law::Log10Normal(_) => libm::log10(value.max(0.0)),
            _ => value,
        }
    }

    /// Checks that the law is well formed and cannot leave the range of the parameter at `path`.
    pub fn check(self, path: &str, range: Range) -> Result<(), String> {
        match self {
            Law::Uniform(Interval { min, max }) | Law::LogUniform(Interval { min, max }) => {
                if matches!(self, Law::LogUniform(_)) {
                    Range::POSITIVE.check("min", min)?;
                }
                for (name, bound) in [("min", min), ("max", max)] {
                    range.check(name, bound).map_err(|cause| format!("for `{path}`, {cause}"))?;
                }
                if min > max {
                    return Err(format!("`min` ({min}) is above `max` ({max})"));
                }
                Ok(())
            }
            Law::Normal(bell) | Law::LogNormal(bell) | Law::Log10Normal(bell) => self.check_bell(bell, path, range),
        }
    }

    fn check_bell(self, bell: Bell, path: &str, Range(low, high): Range) -> Result<(), String> {
        Range::ANY.check("mu", bell.mu)?;
        Range::NOT_NEGATIVE.check("sigma", bell.sigma)?;
        for (name, bound) in [("lower", bell.lower), ("upper", bell.upper)] {
            bound.map(|bound| Range::ANY.check(name, bound)).transpose()?;
        }
        let (lower, upper) = self.window(bell);
        let middle = self.value_of(bell.mu);
        if if bell.sigma == 0.0 { !(lower..=upper).contains(&middle) } else { lower >= upper } {
            return Err(format!("no value of this law lies between `lower` ({lower}) and `upper` ({upper})"));
        }
        // A limit of the engine, unlike a bound of the model, only has to be out of a draw's reach.
        let reached = |sign: f64, bound: f64| {
            let unbounded = bell.sigma > 0.0 && bound.abs() <= morula_base::limits::ACTIVITY;
            self.value_of(bell.mu + sign * if unbounded { f64::INFINITY } else { FURTHEST_DRAW * bell.sigma })
        };
        if reached(-1.0, low).clamp(lower, upper) < low.max(f64::MIN) {
            return Err(format!("this law can put `{path}` below {low}: add `lower: {}`", low.max(-1e100)));
        }
        if reached(1.0, high).clamp(lower, upper) > high.min(f64::MAX) {
            let bound = if high.is_finite() { format!("`upper: {high}`") } else { "an `upper` bound".into() };
            return Err(format!("this law can put `{path}` above {high}: add {bound}"));
        }
        Ok(())
    }

    fn window(self, bell: Bell) -> (f64, f64) {
        let least = self.value_of(f64::NEG_INFINITY);
        (bell.lower.map_or(least, |lower| lower.max(least)), bell.upper.unwrap_or(f64::INFINITY))
    }

    pub fn draw(self, stream: &mut Stream) -> f64 {
        let mut between = |min: f64, max: f64| {
            let u = stream.random::<f64>();
            (1.0 - u) * min + u * max
        };
        match self {
            Law::Uniform(Interval { min, max }) => between(min, max).clamp(min, max),
            Law::LogUniform(Interval { min, max }) => {
                libm::exp(between(libm::log(min), libm::log(max))).clamp(min, max)
            }
            Law::Normal(bell) | Law::LogNormal(bell) | Law::Log10Normal(bell) => {
                let (lower, upper) = self.window(bell);
                let score = |value: f64| (self.variate_of(value) - bell.mu) / bell.sigma;
                let z = if bell.sigma == 0.0 { 0.0 } else { truncated_normal(score(lower), score(upper), stream) };
                // The clamp only undoes rounding.
                self.value_of(bell.mu + bell.sigma * z).clamp(lower, upper)
            }
        }
    }
}

/// A standard normal within `a..b`, by rejection from a proposal that suits the window (Robert 1995).
fn truncated_normal(a: f64, b: f64, stream: &mut Stream) -> f64 {
    if b <= 0.0 && a < b {
        return -truncated_normal(-b, -a, stream);
    }
    if a >= b || a > 1e100 {
        return a;
    }
    let peak = a.max(0.0);
    loop {
        let (z, log_chance) = if (b - a) * peak.max(1.0) < 2.0 {
            let z = a + stream.random::<f64>() * (b - a);
            (z, (peak - z) * (peak + z) / 2.0)
        } else if a < 0.0 {
            (stream.sample(StandardNormal), 0.0)
        } else {
            let rate = (a + (a * a + 4.0).sqrt()) / 2.0;
            let z = a + stream.sample::<f64, _>(Exp1) / rate;
            (z, -(z - rate) * (z - rate) / 2.0)
        };
        if (a..=b).contains(&z) && stream.random::<f64>() < libm::exp(log_chance) {
            return z;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use morula_base::random::{Purpose, Streams};

    fn bell(mu: f64, sigma: f64, lower: Option<f64>, upper: Option<f64>) -> Bell {
        Bell { mu, sigma, lower, upper }
    }

    fn assert_follows(law: Law, cdf: impl Fn(f64) -> f64) {
        let mut stream = Streams { seed: 1, step: 0 }.open(Purpose::Distribution, 0, 0);
        let mut draws: Vec<f64> = (0..100_000).map(|_| law.draw(&mut stream)).collect();
        draws.sort_by(f64::total_cmp);
        let n = draws.len() as f64;
        let distance =
            draws.iter().enumerate().map(|(i, &x)| (cdf(x) - (i as f64 + 0.5) / n).abs()).fold(0.0, f64::max);
        // Kolmogorov's distance exceeds 2.2 / sqrt(n) once in 8,000 samples.
        assert!(distance < 2.2 / n.sqrt(), "{law:?}: {distance}");
    }

    fn normal_within(a: f64, b: f64, z: f64) -> f64 {
        let tail = |z: f64| libm::erfc(z / 2f64.sqrt());
        (tail(a) - tail(z)) / (tail(a) - tail(b))
    }

    #[test]
    fn each_law_follows_its_distribution_function() {
        let inf = f64::INFINITY;
        assert_follows(Law::Uniform(Interval { min: 2.0, max: 5.0 }), |x| (x - 2.0) / 3.0);
        assert_follows(Law::LogUniform(Interval { min: 1e-6, max: 1e-2 }), |x| (x.log10() + 6.0) / 4.0);
        assert_follows(Law::Normal(bell(1.0, 2.0, None, None)), |x| normal_within(-inf, inf, (x - 1.0) / 2.0));
        assert_follows(Law::LogNormal(bell(1.0, 0.5, None, None)), |x| normal_within(-inf, inf, (x.ln() - 1.0) / 0.5));
        let bounded = Law::Log10Normal(bell(4.0, 2.0, None, Some(1e5)));
        assert_follows(bounded, |x| normal_within(-inf, 0.5, (x.log10() - 4.0) / 2.0));
    }

    #[test]
    fn bounds_truncate_in_every_kind_of_window() {
        for (a, b) in [(8.0, 9.0), (0.0, 30.0), (-0.5, 0.7), (-0.1, 5.0), (3.0, 3.1), (20.0, 20.01)] {
            assert_follows(Law::Normal(bell(0.0, 1.0, Some(a), Some(b))), |x| normal_within(a, b, x));
            assert_follows(Law::Normal(bell(0.0, 1.0, Some(-b), Some(-a))), |x| 1.0 - normal_within(a, b, -x));
        }
    }

    #[test]
    fn a_law_that_can_leave_the_range_names_the_bound_to_add() {
        let normal = Law::Normal(bell(100.0, 0.1, None, None));
        assert!(normal.check("p", Range::NOT_NEGATIVE).unwrap_err().contains("lower: 0"));
        assert_eq!(normal.check("p", Range::ANY), Ok(()));
        assert_eq!(normal.check("p", Range(-1e11, 1e11)), Ok(()));
        let log = Law::LogNormal(bell(1.0, 0.1, None, None));
        assert_eq!(log.check("p", Range::NOT_NEGATIVE), Ok(()));
        assert!(log.check("p", Range(0.0, 65_535.0)).unwrap_err().contains("upper: 65535"));
        assert!(Law::LogNormal(bell(1.0, 1.0, None, Some(0.0))).check("p", Range::ANY).is_err());
    }
}
