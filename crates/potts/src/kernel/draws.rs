//! The sweep's random numbers, and how a word becomes a target and a source.
//!
//! A word is a fraction. Multiplying it by the number of choices gives a choice, and leaves a fraction for the next.

use morula_base::random::{Purpose, Streams};
use morula_base::space::Point;
use rand::SeedableRng;
use rand_chacha::ChaCha8Core;
use rand_chacha::rand_core::block::Generator;

use crate::lattice::grid::Grid;

pub const BATCH: usize = 32;
pub const LANES: usize = BATCH / 2;
/// A keyed stream makes this many words at a time.
const BLOCK: usize = 4 * LANES;

#[derive(Default)]
#[repr(C, align(64))]
pub struct Batch {
    pub targets: [u32; BATCH],
    pub sources: [u32; BATCH],
    pub neighbours: [u32; BATCH],
    /// Where in the border list each target was drawn.
    pub places: [u32; BATCH],
    /// A bit for each draw whose place lies past the end of the list.
    pub blanks: u32,
}

/// The words for one slab's draws in one step, from xoshiro128++ (Blackman and Vigna 2021). There is a generator in
/// each lane, and a keyed stream seeds them all.
#[repr(align(64))]
pub struct Picks([[u32; LANES]; 4]);

impl Picks {
    /// A loop that the compiler turns into vectors.
    #[inline(always)]
    pub fn words(&mut self) -> [u32; LANES] {
        let [a, b, c, d] = &mut self.0;
        let mut words = [0; LANES];
        for lane in 0..LANES {
            words[lane] = a[lane].wrapping_add(d[lane]).rotate_left(7).wrapping_add(a[lane]);
            let shifted = b[lane] << 9;
            c[lane] ^= a[lane];
            d[lane] ^= b[lane];
            b[lane] ^= c[lane];
            a[lane] ^= d[lane];
            c[lane] ^= shifted;
            d[lane] = d[lane].rotate_left(11);
        }
        words
    }
}

/// One slab's random numbers for one step: words for its draws, and bytes for their acceptance.
pub struct Dice {
    pub picks: Picks,
    thresholds: ChaCha8Core,
    bytes: [u8; 4 * BLOCK],
    next_byte: u8,
}

impl Dice {
    pub fn new(streams: Streams, slab: usize) -> Dice {
        let open = |purpose| ChaCha8Core::from_seed(streams.key(purpose, slab as u32, 0));
        let mut seeds = [0; BLOCK];
        open(Purpose::Picks).generate(&mut seeds);
        Dice {
            picks: Picks(std::array::from_fn(|part| seeds.as_chunks().0[part])),
            thresholds: open(Purpose::Thresholds),
            bytes: [0; 4 * BLOCK],
            next_byte: 0,
        }
    }

    #[inline(always)]
    pub fn byte(&mut self) -> u8 {
        if self.next_byte == 0 {
            self.make_bytes();
        }
        let byte = self.bytes[usize::from(self.next_byte)];
        self.next_byte = self.next_byte.wrapping_add(1);
        byte
    }

    #[inline(never)]
    pub fn word(&mut self) -> u32 {
        u32::from_le_bytes(std::array::from_fn(|_| self.byte()))
    }

    #[cold]
    fn make_bytes(&mut self) {
        let mut words = [0; BLOCK];
        self.thresholds.generate(&mut words);
        for (bytes, word) in self.bytes.as_chunks_mut().0.iter_mut().zip(words) {
            *bytes = word.to_le_bytes();
        }
    }
}

/// A box of sites. It is whole along x, and may wrap round the other axes whether or not they are periodic.
#[derive(Clone, Copy)]
pub struct Tile {
    pub first: Point,
    pub extent: Point,
}

/// One choice among `count`. The dither continues a word below its 32 bits, which makes all equally likely.
#[derive(Clone, Copy, Default)]
pub struct Choice {
    pub count: u32,
    pub dither: u32,
}

impl Choice {
    #[inline(always)]
    pub fn make(self, fraction: &mut u32) -> u32 {
        let product = u64::from(*fraction) * u64::from(self.count) + u64::from(self.dither);
        *fraction = product as u32;
        (product >> 32) as u32
    }
}

/// What draws choose from: the sites of a tile, or else the places of a border list.
pub struct Targets {
    pub tile: Option<Tile>,
    /// Along each axis of the tile; for a list, the first is its place.
    pub choices: [Choice; 3],
    pub neighbour: Choice,
    pub places: usize,
}

impl Targets {
    #[inline(always)]
    pub fn new(tile: Option<Tile>, listed: usize, grid: &Grid, mut dither: u32) -> Targets {
        // Blank places follow a list, so that a new site seldom changes what the draws mean.
        let counts = tile.map_or([(listed + listed / 64 + 16) as u32, 1, 1], |tile| tile.extent.map(|n| n as u32));
        let mut choice = |count: u32| Choice { count, dither: Choice { count, dither: 0 }.make(&mut dither) };
        Targets {
            tile,
            choices: counts.map(&mut choice),
            neighbour: choice(grid.copy.offsets.len() as u32),
            places: counts.iter().map(|&count| count as usize).product(),
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;

    #[test]
    fn each_lane_is_the_published_generator() {
        let mut picks = Dice::new(Streams { seed: 1, step: 2 }, 3).picks;
        let seed = |lane: usize| picks.0.map(|part| part[lane].to_le_bytes()).as_flattened().try_into().unwrap();
        let mut references: [_; LANES] =
            std::array::from_fn(|lane| rand::rngs::Xoshiro128PlusPlus::from_seed(seed(lane)));
        for _ in 0..100 {
            assert_eq!(picks.words(), references.each_mut().map(Rng::next_u32));
        }
    }
}
