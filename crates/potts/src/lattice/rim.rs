//! What a cell touches, found in vectors.
//!
//! The sites of one owner in and around the cell's box become a string of bits. Shifting the cell's own string, once
//! for each neighbour of a site, shows what it touches.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u32x16};
use morula_base::simd;
use smallvec::SmallVec;

use super::PackedLattice;
use super::bounds::Bounds;
use super::label::{Label, MEDIUM, OUTSIDE, Slot};

/// Rows are read in pieces of this many sites.
const LANES: usize = 16;
const PIECES_A_WORD: usize = 64 / LANES;
/// A larger cell is gone through site by site.
const MOST_WORDS: usize = 64;

type Labels = SmallVec<[Label; 16]>;

impl PackedLattice {
    /// The labels of the cells that share a perimeter pair with this one, in an order that follows from the state.
    pub fn neighbouring_cells(&self, slot: Slot) -> Labels {
        match Window::around(self, slot) {
            Some(window) if window.words <= 4 => window.neighbours::<4>(),
            Some(window) if window.words <= 10 => window.neighbours::<10>(),
            Some(window) if window.words <= MOST_WORDS => window.neighbours::<MOST_WORDS>(),
            _ => {
                let labels = self.touching(slot, &self.grid.perimeter.offsets).into_iter().map(|(label, _)| label);
                labels.filter(|&label| label != MEDIUM).collect()
            }
        }
    }

    /// The share of a cell's perimeter that faces medium.
    pub fn free_surface(&self, slot: Slot) -> f64 {
        let free = match Window::around(self, slot) {
            Some(window) if window.words <= 10 => window.pairs_with_medium::<10>(),
            Some(window) if window.words <= MOST_WORDS => window.pairs_with_medium::<MOST_WORDS>(),
            _ => self.count_pairs(slot, |_, other| other == MEDIUM),
        };
        free / self.perimeter(slot).max(1.0)
    }
}

/// A cell's box with a margin as wide as the perimeter's reach.
struct Window<'a> {
    lattice: &'a PackedLattice,
    own: Label,
    corner: [i32; 3],
    size: [usize; 3],
    pieces_a_row: usize,
    /// How many its bits fill.
    words: usize,
}

impl<'a> Window<'a> {
    /// Its rows must be whole and lie straight below each other, and it must not meet itself round a periodic axis.
    #[inline(always)]
    fn around(lattice: &'a PackedLattice, slot: Slot) -> Option<Self> {
        let Bounds { corner, extent, .. } = lattice.bounds[slot];
        let margin = lattice.grid.halo.map(|halo| halo.min(lattice.grid.perimeter.reach));
        let size = [0, 1, 2].map(|axis| (extent[axis] + 2 * margin[axis]) as usize);
        let is_plain = !lattice.space().hexagonal
            && corner[0] + extent[0] <= lattice.size()[0]
            && (0..3).all(|axis| size[axis] <= lattice.size()[axis] as usize);
        let pieces_a_row = size[0].div_ceil(LANES);
        is_plain.then(|| Window {
            lattice,
            own: lattice.occupants[slot].label,
            corner: [0, 1, 2].map(|axis| corner[axis] - margin[axis]),
            size,
            pieces_a_row,
            words: (pieces_a_row * size[1] * size[2]).div_ceil(PIECES_A_WORD),
        })
    }

    /// Visits each piece with its number, and a bit for each of its sites that lies in the window.
    #[inline(always)]
    fn for_each_piece<S: Simd>(&self, simd: S, mut visit: impl FnMut(usize, u32x16<S>, u64)) {
        let grid = &self.lattice.grid;
        let labels = self.lattice.labels();
        // Beyond the halo a periodic axis begins again.
        let offset = |axis: usize, within: usize| {
            let has_wrapped = self.corner[axis] + within as i32 >= grid.space.size[axis] + grid.halo[axis];
            (within as isize - isize::from(has_wrapped) * grid.space.size[axis] as isize) * grid.stride[axis] as isize
        };
        let [width, height, depth] = self.size;
        for column in 0..self.pieces_a_row {
            let corner = grid.site(self.corner) + column * LANES;
            let in_window = 0xffff >> ((column + 1) * LANES).saturating_sub(width);
            for z in 0..depth {
                for y in 0..height {
                    let first = corner.wrapping_add_signed(offset(2, z) + offset(1, y));
                    let piece = u32x16::from_slice(simd, &labels[first..first + LANES]);
                    visit((z * height + y) * self.pieces_a_row + column, piece, in_window);
                }
            }
        }
    }

    /// Visits some words of these sites as they lie after a step to each perimeter neighbour.
    #[inline(always)]
    fn for_each_moved(&self, sites: &[u64], words: usize, mut visit: impl FnMut(usize, u64)) {
        let row_bits = (self.pieces_a_row * LANES) as i32;
        for &[x, y, z] in &self.lattice.grid.perimeter.steps {
            let by = x + row_bits * (y + self.size[1] as i32 * z);
            let from = |word: usize| sites.get(word.wrapping_add_signed((by >> 6) as isize)).copied().unwrap_or(0);
            for word in 0..words {
                visit(word, from(word) >> (by & 63) | from(word + 1) << 1 << (63 - (by & 63)));
            }
        }
    }

    fn pairs_with_medium<const WORDS: usize>(&self) -> f64 {
        dispatch!(simd::level(), simd => self.pairs_with_medium_in::<_, WORDS>(simd))
    }

    #[inline(always)]
    fn pairs_with_medium_in<S: Simd, const WORDS: usize>(&self, simd: S) -> f64 {
        let mut medium = [[0; PIECES_A_WORD]; WORDS];
        let mut inside = medium;
        let mut any_medium = 0;
        self.for_each_piece(
            simd,
            #[inline(always)]
            |number, piece, in_window| {
                let of_medium = piece.simd_eq(MEDIUM).to_bitmask() & in_window;
                any_medium |= of_medium;
                medium.as_flattened_mut()[number] = of_medium as u16;
                inside.as_flattened_mut()[number] = (piece.simd_eq(self.own).to_bitmask() & in_window) as u16;
            },
        );
        // Most cells of a tissue have no medium near them.
        if any_medium == 0 {
            return 0.0;
        }
        let medium = as_words(&medium);
        let mut pairs = 0;
        self.for_each_moved(&as_words(&inside), self.words, |word, moved| pairs += (moved & medium[word]).count_ones());
        pairs.into()
    }

    #[inline(never)]
    fn neighbours<const WORDS: usize>(&self) -> Labels {
        dispatch!(simd::level(), simd => self.neighbours_in::<_, WORDS>(simd))
    }

    #[inline(always)]
    fn neighbours_in<S: Simd, const WORDS: usize>(&self, simd: S) -> Labels {
        let mut pieces = [[u32x16::splat(simd, OUTSIDE); PIECES_A_WORD]; WORDS];
        let mut inside = [[0; PIECES_A_WORD]; WORDS];
        self.for_each_piece(
            simd,
            #[inline(always)]
            |number, piece, in_window| {
                pieces.as_flattened_mut()[number] = piece;
                inside.as_flattened_mut()[number] = (piece.simd_eq(self.own).to_bitmask() & in_window) as u16;
            },
        );
        // The words of a small window are all taken, which costs less than a loop of unknown length.
        let words = if WORDS <= 4 { WORDS } else { self.words.min(WORDS) };
        let inside = as_words(&inside);
        let mut rim = [0; WORDS];
        self.for_each_moved(&inside, words, |word, moved| rim[word] |= moved & !inside[word]);
        let mut found = Labels::new();
        while let Some(first) = rim[..words].iter().position(|&bits| bits != 0) {
            let bit = rim[first].trailing_zeros() as usize;
            let label = pieces[first][bit / LANES][bit % LANES];
            if label != MEDIUM && label != OUTSIDE {
                found.push(label);
            }
            for (rim, pieces) in rim[..words].iter_mut().zip(&pieces) {
                for (place, piece) in pieces.iter().enumerate() {
                    *rim &= !(piece.simd_eq(label).to_bitmask() << (place * LANES));
                }
            }
        }
        found
    }
}

#[inline(always)]
fn as_words<const WORDS: usize>(pieces: &[[u16; PIECES_A_WORD]; WORDS]) -> [u64; WORDS] {
    let mut words = [0; WORDS];
    for (word, pieces) in words.iter_mut().zip(pieces) {
        *word = pieces.iter().rev().fold(0, |word, &piece| word << LANES | u64::from(piece));
    }
    words
}
