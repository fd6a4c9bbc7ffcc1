//! Drawing and screening a batch in AVX2. Neither is inlined, which leaves the attempts their registers.

use std::arch::x86_64::*;
use std::mem::MaybeUninit;

use super::lanes::{bits, load, load_batch, splat, store};
use crate::kernel::draws::{BATCH, Batch, Choice, Targets};
use crate::kernel::shared::SharedLattice;
use crate::kernel::unchecked::Unchecked;
use crate::lattice::grid::Site;

/// Eight fractions: the even lanes' and the odd ones', each in the low half of 64 bits.
struct Fractions([__m256i; 2]);

/// Both methods need Features.
impl Fractions {
    #[inline(always)]
    unsafe fn of(words: &[u32]) -> Fractions {
        // SAFETY: Features, from the caller. The slice is as large as a register.
        unsafe {
            let words = _mm256_loadu_si256(words[..8].as_ptr().cast());
            Fractions([words, _mm256_srli_epi64::<32>(words)])
        }
    }

    /// As [`Choice::make`].
    #[inline(always)]
    unsafe fn choose(&mut self, choice: Choice) -> __m256i {
        // SAFETY: Features, from the caller.
        unsafe {
            for half in &mut self.0 {
                let product = _mm256_mul_epu32(*half, splat(choice.count));
                *half = _mm256_add_epi64(product, _mm256_set1_epi64x(choice.dither.into()));
            }
            _mm256_blend_epi32::<0xaa>(_mm256_srli_epi64::<32>(self.0[0]), self.0[1])
        }
    }
}

/// # Safety
/// Features. Without a tile, the list must not be empty.
#[inline(never)]
#[target_feature(enable = "avx2")]
pub unsafe fn draw<const AXES: usize, const HEXAGONAL: bool>(
    lattice: &SharedLattice,
    targets: &Targets,
    list: &[u32],
    words: &[u32; BATCH],
    batch: &mut Batch,
) {
    let grid = lattice.grid;
    batch.blanks = 0;
    // SAFETY: Features, from the caller. Each place is clamped to the list, which the caller has seen is not empty.
    unsafe {
        if let Some(tile) = &targets.tile {
            for first in (0..BATCH).step_by(8) {
                let mut fractions = Fractions::of(&words[first..]);
                let mut sites = _mm256_add_epi32(splat(grid.site([0; 3]) as u32), fractions.choose(targets.choices[0]));
                for axis in 1..AXES {
                    let unwrapped =
                        _mm256_add_epi32(splat(tile.first[axis] as u32), fractions.choose(targets.choices[axis]));
                    let at =
                        _mm256_min_epu32(unwrapped, _mm256_sub_epi32(unwrapped, splat(grid.space.size[axis] as u32)));
                    sites = _mm256_add_epi32(sites, _mm256_mullo_epi32(at, splat(grid.stride[axis] as u32)));
                    if HEXAGONAL {
                        sites = _mm256_add_epi32(sites, _mm256_srli_epi32::<1>(at));
                    }
                }
                store(&mut batch.targets, first, sites);
                store(&mut batch.neighbours, first, fractions.choose(targets.neighbour));
            }
        } else {
            for first in (0..BATCH).step_by(8) {
                let mut fractions = Fractions::of(&words[first..]);
                let places = fractions.choose(targets.choices[0]);
                let clamped = _mm256_min_epu32(places, splat(list.len() as u32 - 1));
                batch.blanks |= (bits(_mm256_cmpeq_epi32(places, clamped)) ^ 0xff) << first;
                store(&mut batch.places, first, places);
                store(&mut batch.targets, first, clamped);
                store(&mut batch.neighbours, first, fractions.choose(targets.neighbour));
            }
            let list = Unchecked::reading(list);
            for target in &mut batch.targets {
                // Volatile, since taking the lanes apart and together again in registers is slower.
                let place = std::ptr::read_volatile(target);
                std::ptr::write_volatile(target, *list.at(place as usize));
            }
        }
        // Each register of offsets serves the neighbours from its first upwards.
        let neighbours = load_batch(&batch.neighbours);
        let mut offsets = neighbours;
        for (register, eight) in lattice.registers.copy_offsets.iter().enumerate() {
            for (offset, &neighbour) in offsets.iter_mut().zip(&neighbours) {
                let found = _mm256_permutevar8x32_epi32(load(eight), neighbour);
                *offset = _mm256_blendv_epi8(found, *offset, _mm256_cmpgt_epi32(splat(8 * register as u32), neighbour));
            }
        }
        let drawn = load_batch(&batch.targets);
        for register in 0..BATCH / 8 {
            store(&mut batch.sources, 8 * register, _mm256_add_epi32(drawn[register], offsets[register]));
        }
    }
}

/// Plain loads beat gathers here.
///
/// # Safety
/// Features; Inside and Apart for the batch's targets.
#[inline(never)]
#[target_feature(enable = "avx2")]
pub unsafe fn screen(lattice: &SharedLattice, batch: &Batch) -> u32 {
    let mut differences = [MaybeUninit::<u32>::uninit(); BATCH];
    let differences = Unchecked::new(&mut differences);
    let labels = lattice.labels;
    let mut closed = 0;
    // SAFETY: Features, Inside and Apart, from the caller; a source is its target's copy neighbour. Every difference
    // is written before any is read.
    unsafe {
        for draw in 0..BATCH {
            let difference = *labels.at(batch.targets[draw] as Site) ^ *labels.at(batch.sources[draw] as Site);
            differences.at(draw).write_volatile(MaybeUninit::new(difference));
        }
        for first in (0..BATCH).step_by(8) {
            let eight = _mm256_loadu_si256(differences.around(first, 0, 7).cast());
            closed |= bits(_mm256_cmpeq_epi32(eight, _mm256_setzero_si256())) << first;
        }
    }
    !closed
}
