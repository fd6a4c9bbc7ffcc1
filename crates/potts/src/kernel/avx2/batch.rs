//! Drawing and screening a batch in AVX2. Neither is inlined, which leaves the attempts their registers.

use std::arch::x86_64::*;

use super::{bits, load, splat};
use crate::kernel::Arena;
use crate::kernel::draws::{BATCH, Batch, Choice, Pool};
use crate::lattice::grid::Site;

#[inline(always)]
unsafe fn store(to: &mut [u32; BATCH], first: usize, lanes: __m256i) {
    // SAFETY: the slice has eight values.
    unsafe { _mm256_storeu_si256(to[first..first + 8].as_mut_ptr().cast(), lanes) }
}

/// Eight fractions: the even lanes' and the odd ones', each in the low half of 64 bits.
struct Fractions([__m256i; 2]);

impl Fractions {
    #[inline(always)]
    unsafe fn of(words: &[u32]) -> Fractions {
        // SAFETY: the slice has eight values.
        unsafe {
            let words = load(words[..8].as_ptr());
            Fractions([words, _mm256_srli_epi64::<32>(words)])
        }
    }

    /// As [`Choice::make`].
    #[inline(always)]
    unsafe fn choose(&mut self, choice: Choice) -> __m256i {
        // SAFETY: the instructions are available.
        unsafe {
            for half in &mut self.0 {
                let product = _mm256_mul_epu32(*half, splat(choice.count));
                *half = _mm256_add_epi64(product, _mm256_set1_epi64x(choice.dither.into()));
            }
            _mm256_blend_epi32::<0xaa>(_mm256_srli_epi64::<32>(self.0[0]), self.0[1])
        }
    }
}

#[inline(never)]
#[target_feature(enable = "avx2")]
pub(super) unsafe fn draw<const AXES: usize>(
    arena: &Arena,
    pool: &Pool,
    list: &[u32],
    words: &[u32; BATCH],
    batch: &mut Batch,
) {
    let grid = arena.grid;
    batch.blanks = 0;
    // SAFETY: see the module; each place is clamped to the list, which is not empty.
    unsafe {
        if let Some(tile) = &pool.tile {
            for first in (0..BATCH).step_by(8) {
                let mut fractions = Fractions::of(&words[first..]);
                let mut sites = _mm256_add_epi32(splat(grid.site([0; 3]) as u32), fractions.choose(pool.choices[0]));
                for axis in 1..AXES {
                    let unwrapped =
                        _mm256_add_epi32(splat(tile.first[axis] as u32), fractions.choose(pool.choices[axis]));
                    let at =
                        _mm256_min_epu32(unwrapped, _mm256_sub_epi32(unwrapped, splat(grid.space.size[axis] as u32)));
                    sites = _mm256_add_epi32(sites, _mm256_mullo_epi32(at, splat(grid.stride[axis] as u32)));
                }
                store(&mut batch.targets, first, sites);
                store(&mut batch.neighbours, first, fractions.choose(pool.neighbour));
            }
        } else {
            for first in (0..BATCH).step_by(8) {
                let mut fractions = Fractions::of(&words[first..]);
                let places = fractions.choose(pool.choices[0]);
                let clamped = _mm256_min_epu32(places, splat(list.len() as u32 - 1));
                batch.blanks |= (bits(_mm256_cmpeq_epi32(places, clamped)) ^ 0xff) << first;
                store(&mut batch.places, first, places);
                store(&mut batch.targets, first, clamped);
                store(&mut batch.neighbours, first, fractions.choose(pool.neighbour));
            }
            for target in &mut batch.targets {
                // Volatile, since taking the lanes apart and together again in registers is slower.
                (&raw mut *target).write_volatile(*list.get_unchecked((&raw const *target).read_volatile() as usize));
            }
        }
        // Each register of offsets serves the neighbours from its first upwards.
        let neighbours: [__m256i; BATCH / 8] = std::mem::transmute(batch.neighbours);
        let mut offsets = neighbours;
        for (register, eight) in arena.physics.copy_offsets.iter().enumerate() {
            for (offset, &neighbour) in offsets.iter_mut().zip(&neighbours) {
                let found = _mm256_permutevar8x32_epi32(load(eight.as_ptr()), neighbour);
                *offset = _mm256_blendv_epi8(found, *offset, _mm256_cmpgt_epi32(splat(8 * register as u32), neighbour));
            }
        }
        for (first, offset) in (0..BATCH).step_by(8).zip(offsets) {
            store(&mut batch.sources, first, _mm256_add_epi32(load(batch.targets.as_ptr().add(first)), offset));
        }
    }
}

/// Plain loads beat gathers here.
#[inline(never)]
#[target_feature(enable = "avx2")]
pub(super) unsafe fn screen(arena: &Arena, batch: &Batch) -> u32 {
    let (mut differences, mut closed) = (std::mem::MaybeUninit::<[u32; BATCH]>::uninit(), 0);
    let (differences, labels) = (differences.as_mut_ptr().cast::<u32>(), arena.labels);
    // SAFETY: see the module; every difference is written before any is read.
    unsafe {
        for draw in 0..BATCH {
            differences
                .add(draw)
                .write_volatile(*labels.add(batch.targets[draw] as Site) ^ *labels.add(batch.sources[draw] as Site));
        }
        for first in (0..BATCH).step_by(8) {
            closed |= bits(_mm256_cmpeq_epi32(load(differences.add(first)), _mm256_setzero_si256())) << first;
        }
    }
    !closed
}
