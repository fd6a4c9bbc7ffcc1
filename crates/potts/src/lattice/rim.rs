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

type Labels = SmallVec<[Label; 16]>;

/// Evaluates `$work` on a cell's window, or gives `None` for a cell that does not fit one.
macro_rules! in_window {
    ($lattice:expr, $slot:expr, $window:ident => $work:expr) => {
        Frame::around($lattice, $slot).and_then(|frame| {
            dispatch!(simd::level(), simd => match frame.pieces().div_ceil(PIECES_A_WORD) {
                ..=4 => Some({ let $window = Window::<_, 4>::new(simd, $lattice, frame); $work }),
                ..=12 => Some({ let $window = Window::<_, 12>::new(simd, $lattice, frame); $work }),
                ..=36 => Some({ let $window = Window::<_, 36>::new(simd, $lattice, frame); $work }),
                ..=96 => Some({ let $window = Window::<_, 96>::new(simd, $lattice, frame); $work }),
                _ => None,
            })
        })
    };
}

impl PackedLattice {
    /// The labels of the cells that share a perimeter pair with this one, in an order that follows from the state.
    pub fn neighbouring_cells(&self, slot: Slot) -> Labels {
        let own = self.occupants[slot].label;
        in_window!(self, slot, window => window.neighbours_of(own)).unwrap_or_else(|| {
            let labels = self.touching(slot, &self.grid.perimeter.offsets).into_iter().map(|(label, _)| label);
            labels.filter(|&label| label != MEDIUM).collect()
        })
    }

    /// The share of a cell's perimeter that faces medium.
    pub fn free_surface(&self, slot: Slot) -> f64 {
        let own = self.occupants[slot].label;
        let free = in_window!(self, slot, window => window.pairs_with_medium(own));
        free.unwrap_or_else(|| self.count_pairs(slot, |_, other| other == MEDIUM)) / self.perimeter(slot).max(1.0)
    }
}

/// A cell's box with a margin as wide as the perimeter's reach.
#[derive(Clone, Copy)]
struct Frame {
    corner: [i32; 3],
    size: [usize; 3],
}

impl Frame {
    /// Its rows must be whole and lie straight below each other, and it must not meet itself round a periodic axis.
    #[inline(always)]
    fn around(lattice: &PackedLattice, slot: Slot) -> Option<Frame> {
        let Bounds { corner, extent, .. } = lattice.bounds[slot];
        let margin = lattice.grid.halo.map(|halo| halo.min(lattice.grid.perimeter.reach));
        let size = [0, 1, 2].map(|axis| (extent[axis] + 2 * margin[axis]) as usize);
        let is_plain = !lattice.space().hexagonal
            && corner[0] + extent[0] <= lattice.size()[0]
            && (0..3).all(|axis| size[axis] <= lattice.size()[axis] as usize);
        is_plain.then(|| Frame { corner: [0, 1, 2].map(|axis| corner[axis] - margin[axis]), size })
    }

    #[inline(always)]
    fn row_bits(self) -> usize {
        self.size[0].next_multiple_of(LANES)
    }

    #[inline(always)]
    fn pieces(self) -> usize {
        self.row_bits() / LANES * self.size[1] * self.size[2]
    }
}

/// The sites of a frame, as up to `WORDS` words of bits.
struct Window<'a, S: Simd, const WORDS: usize> {
    lattice: &'a PackedLattice,
    frame: Frame,
    words: usize,
    /// Piece by piece. What lies past the frame is `OUTSIDE`.
    labels: [[u32x16<S>; PIECES_A_WORD]; WORDS],
}

impl<'a, S: Simd, const WORDS: usize> Window<'a, S, WORDS> {
    #[inline(always)]
    fn new(simd: S, lattice: &'a PackedLattice, frame: Frame) -> Self {
        let grid = &lattice.grid;
        // Beyond the halo a periodic axis begins again.
        let offset = |axis: usize, within: usize| {
            let has_wrapped = frame.corner[axis] + within as i32 >= grid.space.size[axis] + grid.halo[axis];
            (within as isize - isize::from(has_wrapped) * grid.space.size[axis] as isize) * grid.stride[axis] as isize
        };
        let [width, height, depth] = frame.size;
        let pieces_a_row = frame.row_bits() / LANES;
        let outside = u32x16::splat(simd, OUTSIDE);
        let mut labels = [[outside; PIECES_A_WORD]; WORDS];
        let all = lattice.labels();
        for column in 0..pieces_a_row {
            let x = column * LANES;
            let is_in_frame = u32x16::from_fn(simd, |lane| lane as u32).simd_lt((width - x) as u32);
            let corner = grid.site(frame.corner) + x;
            for z in 0..depth {
                for y in 0..height {
                    let first = corner.wrapping_add_signed(offset(2, z) + offset(1, y));
                    let piece = is_in_frame.select(u32x16::from_slice(simd, &all[first..first + LANES]), outside);
                    labels.as_flattened_mut()[(z * height + y) * pieces_a_row + column] = piece;
                }
            }
        }
        // The words of a small window are all taken, which costs less than a loop of unknown length.
        let words = if WORDS <= 4 { WORDS } else { frame.pieces().div_ceil(PIECES_A_WORD).min(WORDS) };
        Window { lattice, frame, words, labels }
    }

    #[inline(always)]
    fn sites_of(&self, owner: Label) -> [u64; WORDS] {
        let mut sites = [0; WORDS];
        for (sites, pieces) in sites.iter_mut().zip(&self.labels).take(self.words) {
            for (place, piece) in pieces.iter().enumerate() {
                *sites |= piece.simd_eq(owner).to_bitmask() << (place * LANES);
            }
        }
        sites
    }

    /// Visits each word of these sites as they lie after a step to each perimeter neighbour.
    #[inline(always)]
    fn for_each_moved(&self, sites: &[u64; WORDS], mut visit: impl FnMut(usize, u64)) {
        let row_bits = self.frame.row_bits() as i32;
        for &[x, y, z] in &self.lattice.grid.perimeter.steps {
            let by = x + row_bits * (y + self.frame.size[1] as i32 * z);
            let from = |word: usize| sites.get(word.wrapping_add_signed((by >> 6) as isize)).copied().unwrap_or(0);
            for word in 0..self.words {
                visit(word, from(word) >> (by & 63) | from(word + 1) << 1 << (63 - (by & 63)));
            }
        }
    }

    #[inline(always)]
    fn pairs_with_medium(&self, own: Label) -> f64 {
        let medium = self.sites_of(MEDIUM);
        let mut pairs = 0;
        // Most cells of a tissue have no medium near them.
        if medium[..self.words].iter().fold(0, |any, word| any | word) != 0 {
            self.for_each_moved(&self.sites_of(own), |word, moved| pairs += (moved & medium[word]).count_ones());
        }
        pairs.into()
    }

    #[inline(always)]
    fn neighbours_of(&self, own: Label) -> Labels {
        let inside = self.sites_of(own);
        let mut rim = [0; WORDS];
        self.for_each_moved(&inside, |word, moved| rim[word] |= moved & !inside[word]);
        let mut found = Labels::new();
        while let Some(word) = rim[..self.words].iter().position(|&bits| bits != 0) {
            let bit = rim[word].trailing_zeros() as usize;
            let label = self.labels[word][bit / LANES][bit % LANES];
            if label != MEDIUM && label != OUTSIDE {
                found.push(label);
            }
            let its_sites = self.sites_of(label);
            (0..self.words).for_each(|word| rim[word] &= !its_sites[word]);
        }
        found
    }
}
