//! The loops in AVX2. One register holds the eight neighbours of a site within a plane.
//!
//! Every block here relies on what `Instructions` asks of its callers, and on `is_available`.

use std::arch::x86_64::*;

use super::lane::{BATCH, Batch};
use super::{Arena, Census, Instructions, Portable, moore};
use crate::lattice::grid::Site;
use crate::lattice::label::{FROZEN, Label, MEDIUM, OUTSIDE, OWNER_MASK, owner_of};

pub struct Avx2<const PLAIN: bool>;

super::entry_points!(Avx2<false>, Avx2<true>, #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]);

pub fn is_available() -> bool {
    is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("popcnt")
}

const fn registers(axes: usize) -> usize {
    if axes == 2 { 1 } else { 4 }
}

/// One register of the values around a site, in the order of `physics::lane_step`.
#[inline(always)]
unsafe fn neighbours(arena: &Arena, centre: *const u32, register: usize) -> __m256i {
    let [_, row, plane] = arena.stride;
    // SAFETY: each load lies within the neighbouring rows, or a few sites along them.
    unsafe {
        let middle = match register {
            0 => centre,
            1 => centre.sub(plane),
            2 => centre.add(plane),
            _ => return _mm256_blend_epi32::<2>(splat(*centre.sub(plane)), splat(*centre.add(plane))),
        };
        let load = |from: *const u32| _mm_loadu_si128(from.cast());
        let before = _mm_blend_epi32::<8>(load(middle.sub(row + 1)), load(middle.sub(4)));
        let after = _mm_blend_epi32::<8>(load(middle.add(row - 1)), load(middle.sub(2)));
        _mm256_set_m128i(after, before)
    }
}

#[inline(always)]
unsafe fn splat(value: u32) -> __m256i {
    // SAFETY: the instructions are available.
    unsafe { _mm256_set1_epi32(value as i32) }
}

#[inline(always)]
unsafe fn load<T>(from: *const T) -> __m256i {
    // SAFETY: the callers pass eight values.
    unsafe { _mm256_loadu_si256(from.cast()) }
}

/// The high halves of the 64-bit products of the even lanes and of the odd ones, back in their lanes.
#[inline(always)]
unsafe fn high_halves(even: __m256i, odd: __m256i) -> __m256i {
    // SAFETY: the instructions are available.
    unsafe { _mm256_blend_epi32::<0xaa>(_mm256_srli_epi64::<32>(even), odd) }
}

/// The top bit of each lane.
#[inline(always)]
unsafe fn bits(lanes: __m256i) -> u32 {
    // SAFETY: the instructions are available.
    unsafe { _mm256_movemask_ps(_mm256_castsi256_ps(lanes)) as u32 }
}

#[inline(always)]
unsafe fn sum(lanes: __m256i) -> i32 {
    // SAFETY: the instructions are available.
    unsafe {
        let four = _mm_add_epi32(_mm256_castsi256_si128(lanes), _mm256_extracti128_si256::<1>(lanes));
        let two = _mm_add_epi32(four, _mm_shuffle_epi32::<0b1110>(four));
        _mm_cvtsi128_si32(_mm_add_epi32(two, _mm_shuffle_epi32::<1>(two)))
    }
}

/// The lanes in which two labels cannot trade have their top bit set.
#[inline(always)]
unsafe fn barred(a: __m256i, b: __m256i) -> __m256i {
    const { assert!(FROZEN == 1 << 31) };
    // SAFETY: the instructions are available.
    unsafe { _mm256_or_si256(_mm256_cmpeq_epi32(a, b), _mm256_or_si256(a, b)) }
}

impl<const PLAIN: bool> Instructions for Avx2<PLAIN> {
    const PLAIN: bool = PLAIN;

    #[inline(always)]
    fn prefetch<T>(address: *const T) {
        // SAFETY: a prefetch never faults.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(address.cast()) }
    }

    #[inline(always)]
    unsafe fn census<const AXES: usize>(arena: &Arena, site: Site, new: Label, old: Label) -> Census {
        let physics = arena.physics;
        // SAFETY: see the module; by fact 2 the table has a row for each owner, and a row has all 128 columns.
        unsafe {
            let has_table = PLAIN || !(arena.adhesion_rows.is_null() || physics.contact_lanes.is_none());
            let (mut energy, mut like_new, mut like_old, mut outside) = (_mm256_setzero_si256(), 0, 0, 0);
            for register in 0..registers(AXES) {
                let labels = neighbours(arena, arena.labels.add(site), register);
                let (is_new, is_old) = (_mm256_cmpeq_epi32(labels, splat(new)), _mm256_cmpeq_epi32(labels, splat(old)));
                like_new |= bits(is_new) << (8 * register);
                like_old |= bits(is_old) << (8 * register);
                outside |= bits(_mm256_cmpeq_epi32(labels, splat(OUTSIDE))) << (8 * register);
                if !has_table {
                    continue;
                }
                let (new_row, old_row) = (
                    arena.adhesion_rows.add(owner_of(new)).cast::<i32>(),
                    arena.adhesion_rows.add(owner_of(old)).cast::<i32>(),
                );
                let (with_new, with_old) = if PLAIN || physics.adhesions.has_few_owners() {
                    (
                        _mm256_permutevar8x32_epi32(load(new_row), labels),
                        _mm256_permutevar8x32_epi32(load(old_row), labels),
                    )
                } else {
                    let owners = _mm256_and_si256(labels, splat(OWNER_MASK));
                    (_mm256_i32gather_epi32::<4>(new_row, owners), _mm256_i32gather_epi32::<4>(old_row, owners))
                };
                let change =
                    _mm256_sub_epi32(_mm256_andnot_si256(is_new, with_new), _mm256_andnot_si256(is_old, with_old));
                let in_contact = match &physics.contact_lanes {
                    Some(lanes) if !PLAIN => _mm256_and_si256(change, load(lanes[register].as_ptr())),
                    _ if register == 3 => _mm256_blend_epi32::<0xfc>(change, _mm256_setzero_si256()),
                    _ => change,
                };
                energy = _mm256_add_epi32(energy, in_contact);
            }
            let adhesion =
                if has_table { 2 * i64::from(sum(energy)) } else { Portable::adhesion(arena, site, new, old) };
            let (gainer_pairs, loser_pairs) =
                match if PLAIN { Some((1 << moore(AXES)) - 1) } else { physics.perimeter_bits } {
                    Some(wanted) => {
                        let count = |found: u32| (found & wanted).count_ones() as i32;
                        (count(!outside) - 2 * count(like_new), 2 * count(like_old) - count(!outside))
                    }
                    None => Portable::pairs(arena, site, new, old),
                };
            Census { adhesion, gainer_pairs, loser_pairs }
        }
    }

    #[inline(always)]
    unsafe fn activities<const AXES: usize>(arena: &Arena, site: Site, own: Label) -> Option<(u32, u32)> {
        let logarithms = arena.logarithms.filter(|_| PLAIN || arena.physics.geometric);
        // SAFETY: see the module; no activity exceeds 65,535, the table's last index.
        unsafe {
            let (activity, zero) = (arena.activity(site), _mm256_setzero_si256());
            if activity == 0 && logarithms.is_some() {
                return None;
            }
            let (mut activities, mut count, mut inactive) = ([zero; 4], 1, 0);
            for (register, activities) in activities.iter_mut().enumerate().take(registers(AXES)) {
                let mut same = _mm256_cmpeq_epi32(neighbours(arena, arena.labels.add(site), register), splat(own));
                if register == 3 {
                    same = _mm256_blend_epi32::<0xfc>(same, zero);
                }
                let left = _mm256_sub_epi32(neighbours(arena, arena.expiry.add(site), register), splat(arena.now));
                let active = _mm256_cmpgt_epi32(left, zero);
                *activities = _mm256_and_si256(left, _mm256_and_si256(same, active));
                count += bits(same).count_ones();
                inactive |= bits(_mm256_andnot_si256(active, same));
            }
            let mut total = zero;
            let Some(table) = logarithms else {
                for &activities in &activities[..registers(AXES)] {
                    total = _mm256_add_epi32(total, activities);
                }
                return (own != MEDIUM).then_some((activity + sum(total) as u32, count));
            };
            if inactive != 0 {
                return None;
            }
            // Plain loads: on processors with microcode against Downfall, a gather takes twice as long.
            let lanes = std::mem::transmute::<[__m256i; 4], [u32; 32]>(activities);
            let mut logarithm = table.of_activity[activity as u16 as usize];
            for &activity in &std::hint::black_box(&lanes[..8 * registers(AXES)])[..moore(AXES)] {
                logarithm += table.of_activity[activity as u16 as usize];
            }
            Some((logarithm as u32, count))
        }
    }

    #[inline(always)]
    unsafe fn is_border<const AXES: usize>(arena: &Arena, site: Site) -> bool {
        // SAFETY: see the module.
        unsafe {
            let Some(wanted) = arena.physics.copy_bits else { return Portable::is_border::<AXES>(arena, site) };
            let (own, mut closed) = (splat(arena.label(site)), 0);
            for register in 0..registers(AXES) {
                closed |= bits(barred(neighbours(arena, arena.labels.add(site), register), own)) << (8 * register);
            }
            !closed & wanted != 0
        }
    }

    #[inline(always)]
    unsafe fn draw(words: &[u32; BATCH], places: u32, dither: u32, neighbours: u32, batch: &mut Batch) {
        // SAFETY: see the module.
        unsafe {
            let dither = _mm256_set1_epi64x(dither.into());
            for first in (0..BATCH).step_by(8) {
                // As in the portable path, on the even and the odd lanes in turn.
                let words = load(words.as_ptr().add(first));
                let even = _mm256_add_epi64(_mm256_mul_epu32(words, splat(places)), dither);
                let odd = _mm256_add_epi64(_mm256_mul_epu32(_mm256_srli_epi64::<32>(words), splat(places)), dither);
                let neighbour =
                    high_halves(_mm256_mul_epu32(even, splat(neighbours)), _mm256_mul_epu32(odd, splat(neighbours)));
                _mm256_store_si256(batch.targets.as_mut_ptr().add(first).cast(), high_halves(even, odd));
                _mm256_store_si256(batch.neighbours.as_mut_ptr().add(first).cast(), neighbour);
            }
        }
    }

    #[inline(always)]
    unsafe fn involving(batch: &Batch, site: u32) -> u64 {
        let mut draws = 0;
        for first in (0..BATCH).step_by(8) {
            // SAFETY: see the module.
            unsafe {
                let as_target = _mm256_cmpeq_epi32(load(batch.targets.as_ptr().add(first)), splat(site));
                let as_source = _mm256_cmpeq_epi32(load(batch.sources.as_ptr().add(first)), splat(site));
                draws |= u64::from(bits(_mm256_or_si256(as_target, as_source))) << first;
            }
        }
        draws
    }
}
