//! Numbers of about 32 digits, each the sum of two `f64` (Dekker 1971), for where fast processes cancel.

use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub, SubAssign};

#[derive(Clone, Copy, Debug, Default)]
pub struct Wide {
    /// The nearest `f64`.
    pub high: f64,
    pub low: f64,
}

impl Wide {
    /// Without rounding.
    #[inline]
    pub fn sum(a: f64, b: f64) -> Wide {
        let high = a + b;
        let part_of_b = high - a;
        Wide { high, low: (a - (high - part_of_b)) + (b - part_of_b) }
    }

    /// The same, for a `small` number that is no larger than the other.
    #[inline]
    fn ordered_sum(large: f64, small: f64) -> Wide {
        let high = large + small;
        Wide { high, low: small - (high - large) }
    }

    /// Without rounding. Halves are multiplied, since not every processor has a fused multiply-add.
    #[inline]
    fn product(a: f64, b: f64) -> Wide {
        let halves = |x: f64| {
            let shifted = x * 134_217_729.0;
            let upper = shifted - (shifted - x);
            [upper, x - upper]
        };
        let [a_upper, a_lower] = halves(a);
        let [b_upper, b_lower] = halves(b);
        let high = a * b;
        Wide { high, low: ((a_upper * b_upper - high) + a_upper * b_lower + a_lower * b_upper) + a_lower * b_lower }
    }
}

impl From<f64> for Wide {
    #[inline]
    fn from(high: f64) -> Wide {
        Wide { high, low: 0.0 }
    }
}

impl Add for Wide {
    type Output = Wide;

    #[inline]
    fn add(self, other: Wide) -> Wide {
        let highs = Wide::sum(self.high, other.high);
        Wide::sum(highs.high, highs.low + (self.low + other.low))
    }
}

impl Neg for Wide {
    type Output = Wide;

    #[inline]
    fn neg(self) -> Wide {
        Wide { high: -self.high, low: -self.low }
    }
}

impl Sub for Wide {
    type Output = Wide;

    #[inline]
    fn sub(self, other: Wide) -> Wide {
        self + -other
    }
}

impl AddAssign for Wide {
    #[inline]
    fn add_assign(&mut self, other: Wide) {
        *self = *self + other;
    }
}

impl SubAssign for Wide {
    #[inline]
    fn sub_assign(&mut self, other: Wide) {
        *self = *self - other;
    }
}

impl Mul for Wide {
    type Output = Wide;

    #[inline]
    fn mul(self, other: Wide) -> Wide {
        let highs = Wide::product(self.high, other.high);
        Wide::ordered_sum(highs.high, highs.low + (self.high * other.low + self.low * other.high))
    }
}

impl Div for Wide {
    type Output = Wide;

    #[inline]
    fn div(self, other: Wide) -> Wide {
        let rough = self.high / other.high;
        let rest = self - other * Wide::from(rough);
        Wide::ordered_sum(rough, rest.high / other.high)
    }
}

/// An `f64` or a [`Wide`].
pub trait Real:
    Copy
    + Default
    + From<f64>
    + Into<Wide>
    + Add<Output = Self>
    + Sub<Output = Self>
    + AddAssign
    + SubAssign
    + Mul<Output = Self>
    + Div<Output = Self>
{
    /// The nearest `f64`.
    #[inline]
    fn rounded(self) -> f64 {
        self.into().high
    }

    /// The product with a number that is mostly 1 or -1.
    #[inline]
    fn times(self, factor: f64) -> Self {
        self * factor.into()
    }
}

impl Real for f64 {}

impl Real for Wide {
    #[inline]
    fn times(self, factor: f64) -> Wide {
        match factor {
            1.0 => self,
            -1.0 => -self,
            _ => self * factor.into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digits_beyond_those_of_an_f64_are_kept() {
        let large = Wide::from(1e20);
        let third = Wide::from(1.0) / Wide::from(3.0);
        assert_eq!((large + Wide::from(1.0) - large).high, 1.0);
        assert!((third * Wide::from(3.0) - Wide::from(1.0)).high.abs() < 1e-31);
        assert_eq!((Wide::sum(1e10, 1.0) * Wide::sum(1e10, -1.0) - large).high, -1.0);
    }
}
