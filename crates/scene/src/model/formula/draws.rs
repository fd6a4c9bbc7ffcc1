//! Random functions. Each turns a keyed `chance` between 0 and 1 into its law, with the same bits on every machine.
//! Arguments that make no law give what is not a number.

use morula_base::random::chance_from;

/// From here on a Poisson law's skew is below 0.001, and walking to a value would take thousands of turns.
const NEARLY_NORMAL: f64 = 1e6;

pub fn uniform(low: f64, high: f64, chance: f64) -> f64 {
    if low <= high { low + (high - low) * chance } else { f64::NAN }
}

/// By the method of Box and Muller.
pub fn normal(mu: f64, sigma: f64, chance: f64) -> f64 {
    let angle = std::f64::consts::TAU * chance_from(&chance.to_le_bytes());
    if sigma >= 0.0 { mu + sigma * (-2.0 * libm::log(chance)).sqrt() * libm::cos(angle) } else { f64::NAN }
}

/// Spends the chance on the counts, outwards from the likeliest.
pub fn poisson(mean: f64, chance: f64) -> f64 {
    if mean == 0.0 {
        return 0.0;
    }
    if !(0.0..NEARLY_NORMAL).contains(&mean) {
        return normal(mean, mean.sqrt(), chance).round();
    }
    let mode = mean.floor();
    let at_mode = libm::exp(mode * libm::log(mean) - mean - libm::lgamma(mode + 1.0));
    let mut left = chance - at_mode;
    let mut above = at_mode;
    let mut below = at_mode;
    let mut distance = 0.0;
    // Rounding can leave a little of the chance unspent. It goes to the mode.
    while left > 0.0 && above > 1e-20 {
        below *= (mode - distance).max(0.0) / mean;
        distance += 1.0;
        above *= mean / (mode + distance);
        for (count, probability) in [(mode + distance, above), (mode - distance, below)] {
            left -= probability;
            if left <= 0.0 {
                return count;
            }
        }
    }
    mode
}

#[cfg(test)]
mod tests {
    use super::*;

    const DRAWS: u32 = 40_000;

    fn assert_moments(draw: impl Fn(f64) -> f64, mean: f64, variance: f64, fourth_moment: f64) {
        let values: Vec<f64> = (0..DRAWS).map(|index| draw(chance_from(&index.to_le_bytes()))).collect();
        let count = f64::from(DRAWS);
        let found_mean = values.iter().sum::<f64>() / count;
        let found_variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / count;
        assert!((found_mean - mean).abs() < 4.0 * (variance / count).sqrt(), "{found_mean} for {mean}");
        let error = ((fourth_moment - variance * variance) / count).sqrt();
        assert!((found_variance - variance).abs() < 4.0 * error, "{found_variance} for {variance}");
    }

    #[test]
    fn each_law_has_its_mean_and_variance() {
        assert_moments(|chance| uniform(2.0, 5.0, chance), 3.5, 0.75, 81.0 / 80.0);
        assert_moments(|chance| normal(-1.0, 2.0, chance), -1.0, 4.0, 48.0);
        for mean in [0.01, 0.3, 1.0, 7.5, 900.0, 1e9] {
            assert_moments(|chance| poisson(mean, chance), mean, mean, mean * (1.0 + 3.0 * mean));
        }
    }

    #[test]
    fn arguments_that_make_no_law_give_no_number() {
        for value in [uniform(1.0, 0.0, 0.5), normal(0.0, -1.0, 0.5), poisson(-1.0, 0.5), poisson(f64::NAN, 0.5)] {
            assert!(value.is_nan());
        }
    }
}
