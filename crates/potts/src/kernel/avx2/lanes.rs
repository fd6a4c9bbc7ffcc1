//! Small operations on registers of eight 32-bit lanes. Each needs Features, and nothing else.

use std::arch::x86_64::*;

use crate::kernel::draws::BATCH;

#[inline(always)]
pub unsafe fn splat(value: u32) -> __m256i {
    // SAFETY: Features, from the caller.
    unsafe { _mm256_set1_epi32(value as i32) }
}

#[inline(always)]
pub unsafe fn load(eight: &[i32; 8]) -> __m256i {
    // SAFETY: Features, from the caller. The array is as large as a register.
    unsafe { _mm256_loadu_si256(eight.as_ptr().cast()) }
}

/// A value for each draw of a batch.
#[inline(always)]
pub unsafe fn load_batch(values: &[u32; BATCH]) -> [__m256i; BATCH / 8] {
    // SAFETY: the two types have one size, and any bits are a value of either.
    unsafe { std::mem::transmute(*values) }
}

#[inline(always)]
pub unsafe fn store(to: &mut [u32; BATCH], first: usize, lanes: __m256i) {
    // SAFETY: Features, from the caller. The slice is as large as a register.
    unsafe { _mm256_storeu_si256(to[first..first + 8].as_mut_ptr().cast(), lanes) }
}

/// The top bit of each lane.
#[inline(always)]
pub unsafe fn bits(lanes: __m256i) -> u32 {
    // SAFETY: Features, from the caller.
    unsafe { _mm256_movemask_ps(_mm256_castsi256_ps(lanes)) as u32 }
}

/// The same for all the draws of a batch, whose lanes are all ones or all zeros.
#[inline(always)]
pub unsafe fn batch_bits([a, b, c, d]: [__m256i; BATCH / 8]) -> u32 {
    // SAFETY: Features, from the caller.
    unsafe {
        // Packing mixes up the order, and the permutation restores it.
        let bytes = _mm256_packs_epi16(_mm256_packs_epi32(a, b), _mm256_packs_epi32(c, d));
        _mm256_movemask_epi8(_mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7))) as u32
    }
}

#[inline(always)]
pub unsafe fn sum(lanes: __m256i) -> i32 {
    // SAFETY: Features, from the caller.
    unsafe {
        let four = _mm_add_epi32(_mm256_castsi256_si128(lanes), _mm256_extracti128_si256::<1>(lanes));
        let two = _mm_add_epi32(four, _mm_shuffle_epi32::<0b1110>(four));
        _mm_cvtsi128_si32(_mm_add_epi32(two, _mm_shuffle_epi32::<1>(two)))
    }
}
