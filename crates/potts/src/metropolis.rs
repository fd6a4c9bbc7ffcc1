//! Acceptance. A copy is made if `dH < -T ln u`; drawing u first lets most attempts be settled from a table.

const BUCKETS: usize = 256;

pub struct Metropolis {
    temperature: f64,
    /// The threshold at the low end of each bucket of u, and 0 at the end.
    bounds: [f64; BUCKETS + 1],
}

fn threshold(temperature: f64, random: u32) -> f64 {
    if temperature > 0.0 {
        return -temperature * libm::log((f64::from(random) + 0.5) / 4_294_967_296.0);
    }
    // A tie is accepted half of the time.
    if random < 1 << 31 { f64::MIN_POSITIVE } else { 0.0 }
}

impl Metropolis {
    pub fn new(temperature: f64) -> Metropolis {
        let bound = |bucket: usize| {
            if bucket < BUCKETS { threshold(temperature, (bucket as u32) << 24) } else { 0.0 }
        };
        Metropolis { temperature, bounds: std::array::from_fn(bound) }
    }

    pub fn temperature(&self) -> f64 {
        self.temperature
    }

    /// No change from this up is accepted with a draw that begins with this byte.
    #[inline(always)]
    pub fn ceiling(&self, bucket: u8) -> f64 {
        self.bounds[usize::from(bucket)]
    }

    /// The draw, if it accepts the change. Its lower bits are asked for only if its first byte leaves that open.
    #[inline(always)]
    pub fn accepting(&self, change: f64, bucket: u8, rest: impl FnOnce() -> u32) -> Option<u32> {
        let random = u32::from(bucket) << 24;
        let has_a_chance = change < self.ceiling(bucket);
        if !has_a_chance {
            return None;
        }
        if change < self.bounds[usize::from(bucket) + 1] {
            return Some(random | 1 << 23);
        }
        let random = random | rest() & 0xff_ffff;
        (change < threshold(self.temperature, random)).then_some(random)
    }

    pub fn accepts(&self, change: f64, random: u32) -> bool {
        self.accepting(change, (random >> 24) as u8, || random).is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn share_accepted(temperature: f64, change: f64) -> f64 {
        let metropolis = Metropolis::new(temperature);
        (0..1 << 16).filter(|n| metropolis.accepts(change, n << 16 | 1 << 15)).count() as f64 / 65_536.0
    }

    #[test]
    fn acceptance_is_boltzmanns_factor() {
        for change in [-5.0, 0.0, 0.01, 7.0, 60.0, 150.0] {
            assert!((share_accepted(20.0, change) - (-change / 20.0).exp().min(1.0)).abs() < 2e-5);
        }
        assert_eq!([-1e-9, 0.0, 1e-9, f64::NAN].map(|change| share_accepted(0.0, change)), [1.0, 0.5, 0.0, 0.0]);
    }
}
