//! Latin hypercubes: each range is cut into as many strata as there are points, and each stratum gets one.

use morula_base::random::{Purpose, Streams, key_of};
use morula_scene::model::parameter::Digits;
use morula_scene::model::units::brief;
use morula_scene::quoted;

use super::settings::{Setting, check_count};
use crate::error::{Error, Result};

/// The values that a path may take.
#[derive(Clone, Debug)]
pub struct Span {
    path: String,
    low: f64,
    high: f64,
    is_logarithmic: bool,
    is_whole: bool,
    unit: String,
}

impl Span {
    /// From `LOW..HIGH`, which `log`, `whole` and a unit may follow.
    pub fn parse(path: &str, text: &str) -> Result<Span> {
        let wrong = |cause: &str| Error::Input(format!("the range `{text}` of `{path}` {cause}"));
        let malformed = || wrong("should be like `1..10`, `1..100 log`, `1..5 whole` or `8..12 hour`");
        let (low, rest) = text.split_once("..").ok_or_else(malformed)?;
        let mut words: Vec<&str> = rest.split_whitespace().collect();
        let is_logarithmic = words.contains(&"log");
        let is_whole = words.contains(&"whole");
        words.retain(|word| !["log", "whole"].contains(word));
        let (high, unit) = words.split_first().ok_or_else(malformed)?;
        let low: f64 = low.trim().parse().map_err(|_| malformed())?;
        let high: f64 = high.parse().map_err(|_| malformed())?;
        if !(low < high && (high - low).is_finite()) {
            return Err(wrong("must go from a finite number to a higher one"));
        }
        if is_logarithmic && low <= 0.0 {
            return Err(wrong("must be above 0 to have a `log`"));
        }
        if is_whole && (low.fract() != 0.0 || high.fract() != 0.0) {
            return Err(wrong("must have whole ends"));
        }
        Ok(Span { path: path.into(), low, high, is_logarithmic, is_whole, unit: unit.join(" ") })
    }

    /// The value at a share of the way.
    fn at(&self, share: f64) -> f64 {
        // So that the ends are as likely as the numbers between them.
        let margin = if self.is_whole { 0.5 } else { 0.0 };
        let low = self.low - margin;
        let high = self.high + margin;
        let value = if self.is_logarithmic { low * libm::pow(high / low, share) } else { low + share * (high - low) };
        if self.is_whole { value.round().clamp(self.low, self.high) + 0.0 } else { value }
    }

    /// One from each stratum, in an order that depends on the path and the count alone.
    fn sample(&self, count: u32) -> Vec<String> {
        let chance = |stratum: u32, draw: u32| {
            Streams { seed: count.into(), step: draw }.chance(Purpose::Distribution, stratum, key_of(&self.path))
        };
        let mut strata: Vec<u32> = (0..count).collect();
        strata.sort_by_cached_key(|&stratum| chance(stratum, 0).to_bits());
        let within = |stratum: u32| {
            let at = |share: f64| self.at((f64::from(stratum) + share) / f64::from(count));
            let value = at(chance(stratum, 1));
            let short = brief(value);
            let number = if (at(0.0)..at(1.0)).contains(&short.0) { short } else { Digits(value) };
            if self.unit.is_empty() { number.to_string() } else { quoted(&format!("{number} {}", self.unit)) }
        };
        strata.into_iter().map(within).collect()
    }
}

/// `count` points within each of `rows`. Points that are the same, as whole numbers can be, count once.
pub fn latin_hypercube(rows: Vec<Setting>, spans: &[Span], count: Option<u32>) -> Result<Vec<Setting>> {
    let count = match (spans, count) {
        ([], None) => return Ok(rows),
        ([], Some(_)) | (_, None) => return Err(Error::Input("`sample` and `samples` go together".into())),
        (_, Some(count)) => count,
    };
    check_count(f64::from(count) * rows.len() as f64)?;
    let columns: Vec<Vec<String>> = spans.iter().map(|span| span.sample(count)).collect();
    let point = |index: usize| -> Setting {
        spans.iter().zip(&columns).map(|(span, values)| (span.path.clone(), values[index].clone())).collect()
    };
    let points: indexmap::IndexSet<Setting> = (0..count as usize).map(point).collect();
    Ok(rows.iter().flat_map(|row| points.iter().map(move |point| [&row[..], point].concat())).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sampled(ranges: &[&str], count: u32) -> Vec<Vec<f64>> {
        let spans: Vec<Span> = ranges.iter().map(|range| Span::parse(range, range).unwrap()).collect();
        let points = latin_hypercube(vec![Vec::new()], &spans, Some(count)).unwrap();
        (0..ranges.len()).map(|axis| points.iter().map(|point| point[axis].1.parse().unwrap()).collect()).collect()
    }

    #[test]
    fn each_stratum_has_one_point_and_the_axes_are_independent() {
        let [plain, logarithmic, whole] = &sampled(&["-2..2", "1..1e4 log", "1..4 whole"], 400)[..] else { panic!() };
        let shares = [
            plain.iter().map(|x| (x + 2.0) / 4.0).collect(),
            Vec::from_iter(logarithmic.iter().map(|x| x.log10() / 4.0)),
        ];
        for shares in &shares {
            let mut strata: Vec<u32> = shares.iter().map(|share| (share * 400.0) as u32).collect();
            strata.sort_unstable();
            assert!(strata.into_iter().eq(0..400));
        }
        let correlation =
            shares[0].iter().zip(&shares[1]).map(|(a, b)| 12.0 * (a - 0.5) * (b - 0.5)).sum::<f64>() / 400.0;
        assert!(correlation.abs() < 4.0 / 20.0, "{correlation}");
        assert!((1..=4).all(|value| whole.iter().filter(|&&found| found == f64::from(value)).count() == 100));
    }

    #[test]
    fn a_range_without_a_meaning_is_refused() {
        for text in ["1", "1..", "a..2", "2..1", "0..1 log", "0.5..3 whole", "0..inf", "NaN..1"] {
            assert!(Span::parse("p", text).unwrap_err().to_string().contains("of `p`"), "{text}");
        }
    }
}
