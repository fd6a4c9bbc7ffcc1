//! Keyed random streams. No generator outlives its use, so a checkpoint holds none and threads share none.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

pub type Stream = ChaCha8Rng;

/// What a stream is for. The numbers are part of the key.
#[derive(Clone, Copy)]
pub enum Purpose {
    Picks = 1,
    Thresholds = 2,
    Seams = 3,
    Placement = 4,
    Distribution = 5,
    Heading = 6,
    Lifecycle = 7,
    Division = 8,
    Cut = 9,
    Fate = 10,
    Relabel = 11,
}

/// The seed and the step: the part of a key that a whole stage shares.
#[derive(Clone, Copy)]
pub struct Streams {
    pub seed: u64,
    pub step: u32,
}

impl Streams {
    /// `subject` is a cell's id or a slab; `detail` tells apart several streams of one subject.
    pub fn open(self, purpose: Purpose, subject: u32, detail: u64) -> Stream {
        let words = [self.seed, (purpose as u64) << 32 | u64::from(self.step), u64::from(subject), detail];
        let mut key = [0; 32];
        for (bytes, word) in key.chunks_exact_mut(8).zip(words) {
            bytes.copy_from_slice(&word.to_le_bytes());
        }
        Stream::from_seed(key)
    }
}

/// A number for a name that is the same on every machine.
pub fn key_of(name: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(name.as_bytes())
}

/// Whether an event of this rate happens within one step.
pub fn happens(rate: f64, stream: &mut Stream) -> bool {
    stream.random::<f64>() < -libm::expm1(-rate)
}

/// Picks in proportion to the weights, with one draw. `None` if none is positive.
pub fn weighted<T: Copy>(choices: &[(T, f64)], stream: &mut Stream) -> Option<T> {
    let largest = choices.iter().fold(0.0, |largest, choice| choice.1.max(largest));
    let total: f64 = choices.iter().map(|choice| choice.1 / largest).sum();
    let mut left = stream.random::<f64>() * total;
    let mut chosen = None;
    for &(choice, weight) in choices.iter().filter(|choice| choice.1 > 0.0) {
        chosen = Some(choice);
        left -= weight / largest;
        if left < 0.0 {
            break;
        }
    }
    chosen
}

/// A unit vector, uniform over the first `axes` axes.
pub fn direction(axes: usize, stream: &mut Stream) -> [f64; 3] {
    loop {
        let vector = [0, 1, 2].map(|axis| if axis < axes { stream.sample(StandardNormal) } else { 0.0 });
        if let Some(unit) = crate::vector::unit(vector) {
            return unit;
        }
    }
}
