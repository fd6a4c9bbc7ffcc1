//! Which cells touch a cell, without counting by how much.
//!
//! The cell's box becomes a string of bits, which is shifted once for each neighbour of a site to give the cell's rim.
//! A site of the rim is then left out if the next one along or down has the same owner, so few are looked at singly.

use smallvec::SmallVec;

use super::PackedLattice;
use super::bounds::Bounds;
use super::grid::Site;
use super::label::{Label, MEDIUM, OUTSIDE, Slot};

/// Rows are read this many sites at a time, which the compiler turns into vectors.
const LANES: usize = 16;

type Labels = SmallVec<[Label; 16]>;

/// A cell's box with a margin as wide as the perimeter's reach.
struct Window {
    corner: [i32; 3],
    size: [usize; 3],
    /// The bits of a row: 16, 32 or 64, so that none straddles two words.
    row_bits: usize,
}

impl PackedLattice {
    /// The labels of the cells that share a perimeter pair with this one, in an order that follows from the state.
    pub fn neighbouring_cells(&self, slot: Slot) -> Labels {
        let Bounds { corner, extent, .. } = self.bounds[slot];
        let margin = self.grid.halo.map(|halo| halo.min(self.grid.perimeter.reach));
        let size = [0, 1, 2].map(|axis| (extent[axis] + 2 * margin[axis]) as usize);
        let row_bits = size[0].next_power_of_two().max(LANES);
        let window = Window { corner: [0, 1, 2].map(|axis| corner[axis] - margin[axis]), size, row_bits };
        // Its rows must be whole and lie straight below each other, and it must not meet itself round a periodic axis.
        let is_plain = row_bits <= 64
            && !self.space().hexagonal
            && corner[0] + extent[0] <= self.size()[0]
            && (0..3).all(|axis| size[axis] <= self.size()[axis] as usize);
        let mut found = Labels::new();
        let searched = match (row_bits * size[1] * size[2]).div_ceil(64) {
            _ if !is_plain => None,
            ..=4 => self.search_rim::<4>(slot, &window, &mut found),
            ..=16 => self.search_rim::<16>(slot, &window, &mut found),
            ..=96 => self.search_rim::<96>(slot, &window, &mut found),
            _ => None,
        };
        if searched.is_none() {
            let labels = self.touching(slot, &self.grid.perimeter.offsets).into_iter().map(|(label, _)| label);
            found.extend(labels.filter(|&label| label != MEDIUM));
        }
        found
    }

    /// `None` at the very end of the labels, past which whole rows would reach.
    fn search_rim<const WORDS: usize>(&self, slot: Slot, window: &Window, found: &mut Labels) -> Option<()> {
        let labels = self.labels();
        let own = self.occupants[slot].label;
        let row_bits = window.row_bits;
        let mut firsts = [[0; 64 / LANES]; WORDS];
        let firsts = self.first_sites(window, firsts.as_flattened_mut());

        let mut inside = [0; WORDS];
        let mut like_next = [0; WORDS];
        let mut like_below = [0; WORDS];
        let in_window = u64::MAX >> (64 - window.size[0]);
        for (row, &first) in firsts.iter().enumerate() {
            let below = firsts.get(row + 1).copied().unwrap_or(first);
            for x in (0..row_bits).step_by(LANES) {
                let lanes = |first: Site| labels.get(first + x..)?.first_chunk::<LANES>();
                let at = row * row_bits + x;
                let here = lanes(first)?;
                inside[at / 64] |= (alike(here, &[own; LANES]) & in_window >> x) << (at % 64);
                like_next[at / 64] |= (alike(here, lanes(first + 1)?) & in_window >> 1 >> x) << (at % 64);
                like_below[at / 64] |= alike(here, lanes(below)?) << (at % 64);
            }
        }

        let mut rim = [0; WORDS];
        for &[x, y, z] in &self.grid.perimeter.steps {
            let moved = shifted(&inside, x + row_bits as i32 * (y + window.size[1] as i32 * z));
            rim = std::array::from_fn(|word| rim[word] | moved[word] & !inside[word]);
        }
        let rim_next = shifted(&rim, 1);
        let rim_below = shifted(&rim, row_bits as i32);
        for word in 0..WORDS {
            let mut bits = rim[word] & !(rim_next[word] & like_next[word]) & !(rim_below[word] & like_below[word]);
            while bits != 0 {
                let at = 64 * word + bits.trailing_zeros() as usize;
                bits &= bits - 1;
                let label = labels[firsts[at >> row_bits.trailing_zeros()] + (at & (row_bits - 1))];
                if label != MEDIUM && label != OUTSIDE && !found.contains(&label) {
                    found.push(label);
                }
            }
        }
        Some(())
    }

    /// The first site of each of a window's rows.
    fn first_sites<'a>(&self, window: &Window, room: &'a mut [Site]) -> &'a [Site] {
        let size = self.size();
        // Beyond the halo a periodic axis begins again.
        let wrapped = |axis: usize, within: usize| {
            let at = window.corner[axis] + within as i32;
            if at >= size[axis] + self.grid.halo[axis] { at - size[axis] } else { at }
        };
        let [_, height, depth] = window.size;
        for z in 0..depth {
            for (y, first) in room[z * height..][..height].iter_mut().enumerate() {
                *first = self.grid.site([window.corner[0], wrapped(1, y), wrapped(2, z)]);
            }
        }
        &room[..height * depth]
    }
}

/// A bit for each lane in which the two agree.
#[inline(always)]
fn alike(a: &[Label; LANES], b: &[Label; LANES]) -> u64 {
    (0..LANES).fold(0_u16, |bits, lane| bits | u16::from(a[lane] == b[lane]) << lane).into()
}

/// In each place, the bit from this many places on.
#[inline(always)]
fn shifted<const WORDS: usize>(bits: &[u64; WORDS], by: i32) -> [u64; WORDS] {
    let word = |index: usize| bits.get(index.wrapping_add_signed((by >> 6) as isize)).copied().unwrap_or(0);
    std::array::from_fn(|index| word(index) >> (by & 63) | word(index + 1) << 1 << (63 - (by & 63)))
}
