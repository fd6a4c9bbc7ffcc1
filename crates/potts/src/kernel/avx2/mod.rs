//! The loops in AVX2. One register holds the eight neighbours of a site within a plane. The six of the hexagonal
//! lattice are among the same eight places in memory.

mod batch;
mod lanes;

use std::arch::x86_64::*;

use self::lanes::{batch_bits, bits, load, load_batch, splat, sum};
use super::draws::{BATCH, Batch, Targets};
use super::instructions::{ActivitySum, ContactChange, Instructions, define_entry_points, moore};
use super::portable::Portable;
use super::registers::Near;
use super::shared::SharedLattice;
use super::unchecked::Unchecked;
use crate::lattice::grid::{Site, beside};
use crate::lattice::label::{FROZEN, Label, MEDIUM, OUTSIDE, OWNER_MASK, kind_number};

pub struct Avx2<const PLAIN: bool, const HEXAGONAL: bool>;

define_entry_points!(Avx2<false, HEXAGONAL>, Avx2<true, HEXAGONAL>, #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]);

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
///
/// # Safety
/// Features. The site must be a target for which Inside and Apart hold, or its source. The array must be `labels` or
/// `expiry`, and the register one of the lattice's `registers`.
#[inline(always)]
unsafe fn neighbours(lattice: &SharedLattice, array: &Unchecked<u32>, site: Site, register: usize) -> __m256i {
    let [_, row, plane] = lattice.stride;
    let reach = if register == 0 { row + 1 } else { plane + row + 1 };
    // SAFETY: Features, Inside and Apart, from the caller. The loads cover the site's Moore neighbours. Beyond them
    // they run back at most four sites from a row's middle, which is no further than to the row before, as a row with
    // its halo has at least five; and on by one, which is into the next layer at most, or the `SLACK`.
    unsafe {
        let centre = array.around(site, reach, reach + 1);
        let middle = match register {
            0 => centre,
            1 => centre.sub(plane),
            2 => centre.add(plane),
            _ => return _mm256_blend_epi32::<2>(splat(*centre.sub(plane)), splat(*centre.add(plane))),
        };
        let four = |from: *mut u32| _mm_loadu_si128(from.cast());
        let before = _mm_blend_epi32::<8>(four(middle.sub(row + 1)), four(middle.sub(4)));
        let after = _mm_blend_epi32::<8>(four(middle.add(row - 1)), four(middle.sub(2)));
        _mm256_set_m128i(after, before)
    }
}

/// The lanes in which two labels cannot trade have their top bit set.
///
/// # Safety
/// Features.
#[inline(always)]
unsafe fn barred(a: __m256i, b: __m256i) -> __m256i {
    const { assert!(FROZEN == 1 << 31) };
    // SAFETY: Features, from the caller.
    unsafe { _mm256_or_si256(_mm256_cmpeq_epi32(a, b), _mm256_or_si256(a, b)) }
}

/// The change in J with each of these labels, in units of twice the adhesion's.
///
/// # Safety
/// Features. There must be a table by owner, and `new` and `old` must come from the arrays and not be `OUTSIDE`.
#[inline(always)]
unsafe fn adhesion_change<const PLAIN: bool>(
    lattice: &SharedLattice,
    labels: __m256i,
    new: Label,
    old: Label,
) -> __m256i {
    // SAFETY: Features, from the caller. By Labels the table has a row for both owners, and a row has a column for
    // every value that `OWNER_MASK` leaves.
    unsafe {
        let mut energies = [labels; 2];
        for (energy, own) in energies.iter_mut().zip([new, old]) {
            let row = lattice.adhesion_rows.at(kind_number(own));
            let with_each = if PLAIN || lattice.tables.adhesions.has_few_owners() {
                _mm256_permutevar8x32_epi32(_mm256_loadu_si256(row.cast()), labels)
            } else {
                _mm256_i32gather_epi32::<4>(row.cast(), _mm256_and_si256(labels, splat(OWNER_MASK)))
            };
            *energy = _mm256_andnot_si256(_mm256_cmpeq_epi32(labels, splat(own)), with_each);
        }
        _mm256_sub_epi32(energies[0], energies[1])
    }
}

/// For neighbourhoods that reach past Moore's: a register for each of their rows.
///
/// # Safety
/// As for [`Instructions::contact_change`].
#[inline(never)]
#[target_feature(enable = "avx2")]
unsafe fn wide_contact_change(lattice: &SharedLattice, target: Site, new: Label, old: Label) -> ContactChange {
    let has_table = lattice.has_adhesion_rows();
    let mut energy = _mm256_setzero_si256();
    let mut counts = _mm256_setzero_si256();
    // SAFETY: Features, Inside, Labels and Apart, from the caller. A load begins at a neighbour and runs seven sites
    // on, which is into the next layer at most, or the `SLACK`.
    unsafe {
        for row in &lattice.registers.rows {
            let labels = _mm256_loadu_si256(lattice.labels.around(beside(target, row.offset), 0, 7).cast());
            if has_table {
                let change = adhesion_change::<false>(lattice, labels, new, old);
                energy = _mm256_add_epi32(energy, _mm256_and_si256(change, load(&row.contact_lanes)));
            }
            // Three counts in one sum, a byte for each.
            let mut found = _mm256_andnot_si256(_mm256_cmpeq_epi32(labels, splat(OUTSIDE)), splat(1));
            for (own, unit) in [(new, 1 << 8), (old, 1 << 16)] {
                found = _mm256_or_si256(found, _mm256_and_si256(_mm256_cmpeq_epi32(labels, splat(own)), splat(unit)));
            }
            counts = _mm256_add_epi32(counts, _mm256_and_si256(found, load(&row.perimeter_lanes)));
        }
        let adhesion =
            if has_table { 2 * i64::from(sum(energy)) } else { Portable::adhesion(lattice, target, new, old) };
        let [inside, like_new, like_old, _] = sum(counts).to_le_bytes().map(i32::from);
        ContactChange::of(adhesion, inside, like_new, like_old)
    }
}

impl<const PLAIN: bool, const HEXAGONAL: bool> Instructions for Avx2<PLAIN, HEXAGONAL> {
    const PLAIN: bool = PLAIN;

    #[inline(always)]
    fn is_hexagonal(_: &SharedLattice) -> bool {
        HEXAGONAL
    }

    #[inline(always)]
    fn prefetch<T>(address: *const T) {
        // SAFETY: every x86-64 processor has this instruction, and it never faults.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(address.cast()) }
    }

    #[inline(always)]
    unsafe fn contact_change<const AXES: usize>(
        lattice: &SharedLattice,
        target: Site,
        new: Label,
        old: Label,
    ) -> ContactChange {
        let near = if PLAIN { Some(Near::moore(AXES, HEXAGONAL)) } else { lattice.registers.near.as_ref() };
        let has_table = PLAIN || lattice.has_adhesion_rows();
        // SAFETY: Features, Inside, Labels and Apart, by the contract of `Instructions`. A plain lattice has a table by
        // owner (`is_plain`). The offsets of `near` lead to Moore neighbours.
        unsafe {
            let Some(near) = near else { return wide_contact_change(lattice, target, new, old) };
            let mut energy = _mm256_setzero_si256();
            let mut like_new = 0;
            let mut like_old = 0;
            let mut outside = 0;
            for register in 0..registers(AXES) {
                let labels = neighbours(lattice, &lattice.labels, target, register);
                like_new |= bits(_mm256_cmpeq_epi32(labels, splat(new))) << (8 * register);
                like_old |= bits(_mm256_cmpeq_epi32(labels, splat(old))) << (8 * register);
                outside |= bits(_mm256_cmpeq_epi32(labels, splat(OUTSIDE))) << (8 * register);
                if has_table {
                    let change = adhesion_change::<PLAIN>(lattice, labels, new, old);
                    energy = _mm256_add_epi32(energy, _mm256_and_si256(change, load(&near.contact_lanes[register])));
                }
            }
            let adhesion = if has_table {
                2 * i64::from(sum(energy))
            } else {
                // Few neighbours belong to neither of the two, so only those are looked up one by one.
                let adhesions = &lattice.tables.adhesions;
                let count = |found: u32| i64::from((found & near.contact).count_ones());
                let mut adhesion = adhesions.between(new, old) * (count(like_old) - count(like_new));
                let mut others = near.contact & !(like_new | like_old | outside);
                while others != 0 {
                    let other = lattice.label(beside(target, near.offsets[others.trailing_zeros() as usize]));
                    adhesion += adhesions.between(new, other) - adhesions.between(old, other);
                    others &= others - 1;
                }
                adhesion
            };
            let count = |found: u32| (found & near.perimeter).count_ones() as i32;
            ContactChange::of(adhesion, count(!outside), count(like_new), count(like_old))
        }
    }

    #[inline(always)]
    unsafe fn activities<const AXES: usize>(lattice: &SharedLattice, site: Site, own: Label) -> Option<ActivitySum> {
        let logarithms = lattice.logarithms.filter(|_| PLAIN || lattice.tables.geometric_mean);
        // SAFETY: Features, Inside and Apart, by the contract of `Instructions`. The four registers have 32 lanes, no
        // fewer than there are Moore neighbours.
        unsafe {
            let activity = lattice.activity(site);
            if activity == 0 && logarithms.is_some() {
                return None;
            }
            let zero = _mm256_setzero_si256();
            let mut activities = [zero; 4];
            let mut count = 1;
            let mut inactive = 0;
            for (register, activities) in activities.iter_mut().enumerate().take(registers(AXES)) {
                let mut same = _mm256_cmpeq_epi32(neighbours(lattice, &lattice.labels, site, register), splat(own));
                if register == 3 {
                    same = _mm256_blend_epi32::<0xfc>(same, zero);
                }
                if HEXAGONAL {
                    same = _mm256_and_si256(same, load(&Near::moore(AXES, true).contact_lanes[0]));
                }
                let left = _mm256_sub_epi32(neighbours(lattice, &lattice.expiry, site, register), splat(lattice.now));
                let active = _mm256_cmpgt_epi32(left, zero);
                *activities = _mm256_and_si256(left, _mm256_and_si256(same, active));
                count += bits(same).count_ones();
                inactive |= bits(_mm256_andnot_si256(active, same));
            }
            let Some(table) = logarithms else {
                let mut total = zero;
                for &activities in &activities[..registers(AXES)] {
                    total = _mm256_add_epi32(total, activities);
                }
                return (own != MEDIUM).then_some(ActivitySum { sum: activity + sum(total) as u32, count });
            };
            if inactive != 0 {
                return None;
            }
            // Volatile, so that these stay plain loads: with microcode against Downfall, a gather takes twice as long.
            let halves = Unchecked::reading(&*(&raw const activities).cast::<[u16; 64]>());
            let mut logarithm = table.of_activity[activity as u16 as usize];
            for lane in (0..moore(AXES, false)).filter(|lane| Near::moore(AXES, HEXAGONAL).contact >> lane & 1 == 1) {
                logarithm += table.of_activity[usize::from(halves.at(2 * lane).read_volatile())];
            }
            Some(ActivitySum { sum: logarithm as u32, count })
        }
    }

    #[inline(always)]
    unsafe fn is_border<const AXES: usize>(lattice: &SharedLattice, target: Site) -> bool {
        let wanted = if PLAIN { Some(Near::moore(AXES, HEXAGONAL).contact) } else { lattice.registers.copy_bits };
        // SAFETY: Features, Inside and Apart, by the contract of `Instructions`.
        unsafe {
            let Some(wanted) = wanted else { return Portable::is_border::<AXES>(lattice, target) };
            let own = splat(lattice.label(target));
            let mut closed = 0;
            for register in 0..registers(AXES) {
                closed |= bits(barred(neighbours(lattice, &lattice.labels, target, register), own)) << (8 * register);
            }
            !closed & wanted != 0
        }
    }

    #[inline(always)]
    unsafe fn draw<const AXES: usize>(
        lattice: &SharedLattice,
        targets: &Targets,
        list: &[u32],
        words: &[u32; BATCH],
        batch: &mut Batch,
    ) {
        // SAFETY: Features, and a list that is not empty, by the contract of `Instructions::draw`.
        unsafe { batch::draw::<AXES, HEXAGONAL>(lattice, targets, list, words, batch) }
    }

    #[inline(always)]
    unsafe fn screen(lattice: &SharedLattice, batch: &Batch) -> u32 {
        // SAFETY: Features, Inside and Apart, by the contract of `Instructions`.
        unsafe { batch::screen(lattice, batch) }
    }

    #[inline(always)]
    unsafe fn places_below(batch: &Batch, place: u32) -> u32 {
        // SAFETY: Features, by the contract of `Instructions`.
        unsafe {
            let mut found = load_batch(&batch.places);
            for found in &mut found {
                // A list has fewer than 2^31 places, so a signed comparison will do.
                *found = _mm256_cmpgt_epi32(splat(place), *found);
            }
            batch_bits(found)
        }
    }

    #[inline(always)]
    unsafe fn involving(batch: &Batch, site: u32) -> u32 {
        // SAFETY: Features, by the contract of `Instructions`.
        unsafe {
            let mut found = load_batch(&batch.targets);
            for (found, sources) in found.iter_mut().zip(load_batch(&batch.sources)) {
                let as_target = _mm256_cmpeq_epi32(*found, splat(site));
                *found = _mm256_or_si256(as_target, _mm256_cmpeq_epi32(sources, splat(site)));
            }
            batch_bits(found)
        }
    }
}
