//! The loops in AVX2. One register holds the eight neighbours of a site within a plane.
//!
//! Every block here relies on what `Instructions` asks of its callers, and on `is_available`.

mod batch;

use std::arch::x86_64::*;

use super::draws::{BATCH, Batch, Pool};
use super::{Arena, Census, Instructions, Portable, moore};
use crate::lattice::grid::{Site, beside};
use crate::lattice::label::{FROZEN, Label, MEDIUM, OUTSIDE, OWNER_MASK, kind_number};
use crate::registers::Near;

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

/// One register of the values around a site, in the order of `registers::lane_step`.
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

/// The top bit of each lane.
#[inline(always)]
unsafe fn bits(lanes: __m256i) -> u32 {
    // SAFETY: the instructions are available.
    unsafe { _mm256_movemask_ps(_mm256_castsi256_ps(lanes)) as u32 }
}

/// The same for all the draws of a batch, whose lanes are all ones or all zeros.
#[inline(always)]
unsafe fn batch_bits([a, b, c, d]: [__m256i; BATCH / 8]) -> u32 {
    // SAFETY: the instructions are available.
    unsafe {
        // Packing mixes up the order, and the permutation restores it.
        let bytes = _mm256_packs_epi16(_mm256_packs_epi32(a, b), _mm256_packs_epi32(c, d));
        _mm256_movemask_epi8(_mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7))) as u32
    }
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

/// The change in J with each of these labels, in units of twice the adhesion's. There must be a table by owner.
#[inline(always)]
unsafe fn contact_change<const PLAIN: bool>(arena: &Arena, labels: __m256i, new: Label, old: Label) -> __m256i {
    // SAFETY: see the module; by fact 2 the table has a row for each owner, and a row has all 128 columns.
    unsafe {
        let mut energies = [labels; 2];
        for (energy, own) in energies.iter_mut().zip([new, old]) {
            let row = arena.adhesion_rows.add(kind_number(own)).cast::<i32>();
            let with_each = if PLAIN || arena.physics.adhesions.has_few_owners() {
                _mm256_permutevar8x32_epi32(load(row), labels)
            } else {
                _mm256_i32gather_epi32::<4>(row, _mm256_and_si256(labels, splat(OWNER_MASK)))
            };
            *energy = _mm256_andnot_si256(_mm256_cmpeq_epi32(labels, splat(own)), with_each);
        }
        _mm256_sub_epi32(energies[0], energies[1])
    }
}

/// For neighbourhoods that reach past Moore's: a register for each of their rows.
#[inline(never)]
#[target_feature(enable = "avx2")]
unsafe fn wide_census(arena: &Arena, site: Site, new: Label, old: Label) -> Census {
    // SAFETY: see the module; a load runs at most seven sites past a neighbour.
    unsafe {
        let (mut energy, mut counts, has_table) =
            (_mm256_setzero_si256(), _mm256_setzero_si256(), !arena.adhesion_rows.is_null());
        for row in &arena.physics.rows {
            let labels = load(arena.labels.add(beside(site, row.offset)));
            if has_table {
                let change = contact_change::<false>(arena, labels, new, old);
                energy = _mm256_add_epi32(energy, _mm256_and_si256(change, load(row.contact_lanes.as_ptr())));
            }
            // Three counts in one sum, a byte for each.
            let mut found = _mm256_andnot_si256(_mm256_cmpeq_epi32(labels, splat(OUTSIDE)), splat(1));
            for (own, unit) in [(new, 1 << 8), (old, 1 << 16)] {
                found = _mm256_or_si256(found, _mm256_and_si256(_mm256_cmpeq_epi32(labels, splat(own)), splat(unit)));
            }
            counts = _mm256_add_epi32(counts, _mm256_and_si256(found, load(row.perimeter_lanes.as_ptr())));
        }
        let adhesion = if has_table { 2 * i64::from(sum(energy)) } else { Portable::adhesion(arena, site, new, old) };
        let [inside, like_new, like_old, _] = sum(counts).to_le_bytes().map(i32::from);
        Census::of(adhesion, inside, like_new, like_old)
    }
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
        // SAFETY: see the module.
        unsafe {
            let Some(near) = (if PLAIN { Some(&Near::ALL[AXES - 2]) } else { arena.physics.near.as_ref() }) else {
                return wide_census(arena, site, new, old);
            };
            let has_table = PLAIN || !arena.adhesion_rows.is_null();
            let (mut energy, mut like_new, mut like_old, mut outside) = (_mm256_setzero_si256(), 0, 0, 0);
            for register in 0..registers(AXES) {
                let labels = neighbours(arena, arena.labels.add(site), register);
                let (is_new, is_old) = (_mm256_cmpeq_epi32(labels, splat(new)), _mm256_cmpeq_epi32(labels, splat(old)));
                like_new |= bits(is_new) << (8 * register);
                like_old |= bits(is_old) << (8 * register);
                outside |= bits(_mm256_cmpeq_epi32(labels, splat(OUTSIDE))) << (8 * register);
                if has_table {
                    let change = contact_change::<PLAIN>(arena, labels, new, old);
                    energy =
                        _mm256_add_epi32(energy, _mm256_and_si256(change, load(near.contact_lanes[register].as_ptr())));
                }
            }
            let adhesion = if has_table {
                2 * i64::from(sum(energy))
            } else {
                // Few neighbours belong to neither of the two, so only those are looked up one by one.
                let (adhesions, count) =
                    (&arena.physics.adhesions, |found: u32| i64::from((found & near.contact).count_ones()));
                let mut adhesion = adhesions.between(new, old) * (count(like_old) - count(like_new));
                let mut others = near.contact & !(like_new | like_old | outside);
                while others != 0 {
                    let other = arena.label(beside(site, near.offsets[others.trailing_zeros() as usize]));
                    adhesion += adhesions.between(new, other) - adhesions.between(old, other);
                    others &= others - 1;
                }
                adhesion
            };
            let count = |found: u32| (found & near.perimeter).count_ones() as i32;
            Census::of(adhesion, count(!outside), count(like_new), count(like_old))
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
            // Volatile, so that these stay plain loads: with microcode against Downfall, a gather takes twice as long.
            let lanes = activities.as_ptr().cast::<u16>();
            let mut logarithm = table.of_activity[activity as u16 as usize];
            for lane in 0..moore(AXES) {
                logarithm += table.of_activity[usize::from(lanes.add(2 * lane).read_volatile())];
            }
            Some((logarithm as u32, count))
        }
    }

    #[inline(always)]
    unsafe fn is_border<const AXES: usize>(arena: &Arena, site: Site) -> bool {
        // SAFETY: see the module.
        unsafe {
            let Some(wanted) = (if PLAIN { Some(Near::ALL[AXES - 2].contact) } else { arena.physics.copy_bits }) else {
                return Portable::is_border::<AXES>(arena, site);
            };
            let (own, mut closed) = (splat(arena.label(site)), 0);
            for register in 0..registers(AXES) {
                closed |= bits(barred(neighbours(arena, arena.labels.add(site), register), own)) << (8 * register);
            }
            !closed & wanted != 0
        }
    }

    #[inline(always)]
    unsafe fn draw<const AXES: usize>(
        arena: &Arena,
        pool: &Pool,
        list: &[u32],
        words: &[u32; BATCH],
        batch: &mut Batch,
    ) {
        // SAFETY: see the module.
        unsafe { batch::draw::<AXES>(arena, pool, list, words, batch) }
    }

    #[inline(always)]
    unsafe fn screen(arena: &Arena, batch: &Batch) -> u32 {
        // SAFETY: see the module.
        unsafe { batch::screen(arena, batch) }
    }

    #[inline(always)]
    unsafe fn places_below(batch: &Batch, place: u32) -> u32 {
        // SAFETY: see the module; a list has fewer than 2^31 places.
        unsafe {
            let mut found: [__m256i; BATCH / 8] = std::mem::transmute(batch.places);
            for found in &mut found {
                *found = _mm256_cmpgt_epi32(splat(place), *found);
            }
            batch_bits(found)
        }
    }

    #[inline(always)]
    unsafe fn involving(batch: &Batch, site: u32) -> u32 {
        // SAFETY: see the module.
        unsafe {
            let mut found = [splat(site); BATCH / 8];
            for (first, found) in (0..BATCH).step_by(8).zip(&mut found) {
                let as_target = _mm256_cmpeq_epi32(load(batch.targets.as_ptr().add(first)), *found);
                *found =
                    _mm256_or_si256(as_target, _mm256_cmpeq_epi32(load(batch.sources.as_ptr().add(first)), *found));
            }
            batch_bits(found)
        }
    }
}
