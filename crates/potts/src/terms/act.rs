//! The Act term (Niculescu, Textor and de Boer 2015): `dH = strength * (A(target) - A(source)) / max`.
//!
//! A is the mean activity of a site and its Moore neighbours of the same owner. The geometric mean is taken from a
//! sum of fixed-point logarithms, which is the same in any order and cannot overflow.

use std::sync::LazyLock;

const FRACTION_BITS: u32 = 22;
/// Stands for the logarithm of 0. A sum that holds it is never read.
const NONE: i32 = 0;

pub struct Logarithms {
    /// `log2(activity)` in fixed point.
    pub of_activity: Box<[i32; 65_536]>,
    /// `2^(n / 256)`, up to the largest activity.
    powers: Box<[f64; 4_097]>,
    /// `2^36 / n`, rounded up.
    reciprocals: [u64; 28],
}

pub static LOGARITHMS: LazyLock<Logarithms> = LazyLock::new(|| {
    let logarithm =
        |n: usize| if n == 0 { NONE } else { (libm::log2(n as f64) * f64::from(1 << FRACTION_BITS)).round() as i32 };
    Logarithms {
        of_activity: (0..65_536).map(logarithm).collect::<Vec<_>>().try_into().expect("the length fits"),
        powers: Box::new(std::array::from_fn(|n| libm::exp2(n as f64 / 256.0))),
        reciprocals: std::array::from_fn(|n| (1_u64 << 36).div_ceil(n.max(1) as u64)),
    }
});

/// No mean exceeds the highest activity times this, rounding included.
pub const ROUNDING_ALLOWANCE: f64 = 1.0 + 1e-6;

impl Logarithms {
    /// The geometric mean of `count` activities, from the sum of their logarithms. It is within 3e-7 of the true one.
    #[inline(always)]
    pub fn mean(&self, sum: u32, count: u32) -> f64 {
        let mean = (u64::from(sum) * self.reciprocals[count as usize]) >> 36;
        let rest = (mean & 0x3fff) as f64 * (std::f64::consts::LN_2 / f64::from(1 << FRACTION_BITS));
        self.powers[(mean >> 14) as usize] * (1.0 + rest * (1.0 + 0.5 * rest))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mean_of_equal_activities_is_that_activity_whatever_their_number() {
        for activity in (1..65_536).step_by(7).chain([65_535]) {
            let mean = |count: u32| LOGARITHMS.mean(LOGARITHMS.of_activity[activity] as u32 * count, count);
            assert!((mean(1) / activity as f64 - 1.0).abs() < 3e-7);
            assert!((2..=27).all(|count| mean(count) == mean(1)), "{activity}");
        }
    }
}
