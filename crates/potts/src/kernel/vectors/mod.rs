//! The loops in vectors of any width. Eight lanes hold the neighbours of a site within a plane. The six of the
//! hexagonal lattice are among the same eight places in memory.

mod batch;
mod lanes;

use std::marker::PhantomData;

use fearless_simd::prelude::*;
use fearless_simd::{Level, i32x8, mask32x4, u32x8};

use self::batch::{halves, joined};
use self::lanes::{Token, bits, load, look_up, only, read_eight, read_four, sum};
use super::draws::{Batch, Picks, Targets};
use super::instructions::{ActivitySum, ContactChange, EntryPoints, Instructions, moore, with};
use super::portable::Portable;
use super::registers::Near;
use super::shared::SharedLattice;
use super::unchecked::Unchecked;
use crate::lattice::grid::{Site, beside};
use crate::lattice::label::{FROZEN, Label, MEDIUM, OUTSIDE, kind_number};

struct Vectors<S, const PLAIN: bool, const HEXAGONAL: bool>(PhantomData<S>);

/// `None` for a level that the sweep is not compiled for.
pub fn entry_points(level: Level, axes: usize, hexagonal: bool) -> Option<EntryPoints> {
    fn of<S: Token>(_: S, axes: usize, hexagonal: bool) -> Option<EntryPoints> {
        Some(match axes {
            2 if hexagonal => EntryPoints::of::<Vectors<S, false, true>, Vectors<S, true, true>, 2>(),
            2 => EntryPoints::of::<Vectors<S, false, false>, Vectors<S, true, false>, 2>(),
            _ => EntryPoints::of::<Vectors<S, false, false>, Vectors<S, true, false>, 3>(),
        })
    }
    match level {
        #[cfg(target_arch = "x86_64")]
        Level::Avx512(simd) => of(simd, axes, hexagonal),
        #[cfg(target_arch = "x86_64")]
        Level::Avx2(simd) => of(simd, axes, hexagonal),
        #[cfg(target_arch = "x86_64")]
        Level::Sse4_2(simd) => of(simd, axes, hexagonal),
        #[cfg(target_arch = "aarch64")]
        Level::Neon(simd) => of(simd, axes, hexagonal),
        #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
        Level::WasmSimd128(simd) => of(simd, axes, hexagonal),
        _ => None,
    }
}

const fn registers(axes: usize) -> usize {
    if axes == 2 { 1 } else { 4 }
}

/// One register of the values around a site, in the order of `registers::lane_step`.
///
/// # Safety
/// The site must be a target for which Inside and Apart hold, or its source. The array must be `labels` or `expiry`,
/// and the register one of the lattice's `registers`.
#[inline(always)]
unsafe fn neighbours<S: Simd>(
    simd: S,
    lattice: &SharedLattice,
    array: &Unchecked<u32>,
    site: Site,
    register: usize,
) -> u32x8<S> {
    let [_, row, plane] = lattice.stride;
    let reach = if register == 0 { row + 1 } else { plane + row + 1 };
    // SAFETY: Inside and Apart, from the caller. The loads cover the site's Moore neighbours. Beyond them they run
    // back at most four sites from a row's middle, which is no further than to the row before, as a row with its halo
    // has at least five; and on by one, which is into the next layer at most, or the `SLACK`.
    unsafe {
        let centre = array.around(site, reach, reach + 1);
        let middle = match register {
            0 => centre,
            1 => centre.sub(plane),
            2 => centre.add(plane),
            _ => {
                let mut poles = u32x8::splat(simd, *centre.sub(plane));
                poles[1] = *centre.add(plane);
                return poles;
            }
        };
        let last = mask32x4::from_bitmask(simd, 0b1000);
        let before = last.select(read_four(simd, middle.sub(4)), read_four(simd, middle.sub(row + 1)));
        let after = last.select(read_four(simd, middle.sub(2)), read_four(simd, middle.add(row - 1)));
        before.combine(after)
    }
}

/// The change in J with each of these labels, in units of twice the adhesion's.
///
/// # Safety
/// There must be a table by owner, and `new` and `old` must come from the arrays and not be `OUTSIDE`.
#[inline(always)]
unsafe fn adhesion_change<S: Simd, const PLAIN: bool>(
    simd: S,
    lattice: &SharedLattice,
    labels: u32x8<S>,
    new: Label,
    old: Label,
) -> u32x8<S> {
    // SAFETY: by Labels the table has a row for both owners.
    let (with_new, with_old) =
        unsafe { (&*lattice.adhesion_rows.at(kind_number(new)), &*lattice.adhesion_rows.at(kind_number(old))) };
    let mut energies = [labels; 2];
    for (energies, (row, own)) in energies.iter_mut().zip([(with_new, new), (with_old, old)]) {
        if PLAIN || lattice.tables.adhesions.has_few_owners() {
            *energies = look_up(simd, i32x8::from_slice(simd, &row[..8]).bitcast(), labels);
        } else {
            energies.iter_mut().for_each(|label| *label = row[kind_number(*label)] as u32);
        }
        *energies = only(labels.simd_ne(own), *energies);
    }
    energies[0] - energies[1]
}

/// For neighbourhoods that reach past Moore's: a register for each of their rows.
///
/// # Safety
/// As for [`Instructions::contact_change`].
#[inline(always)]
unsafe fn wide_contact_change<S: Simd>(
    simd: S,
    lattice: &SharedLattice,
    target: Site,
    new: Label,
    old: Label,
) -> ContactChange {
    let has_table = lattice.has_adhesion_rows();
    let mut energy = u32x8::splat(simd, 0);
    let mut counts = energy;
    // SAFETY: Inside, Labels and Apart, from the caller. A load begins at a neighbour and runs seven sites on, which
    // is into the next layer at most, or the `SLACK`.
    unsafe {
        for row in &lattice.registers.rows {
            let labels = read_eight(simd, lattice.labels.around(beside(target, row.offset), 0, 7));
            if has_table {
                energy += adhesion_change::<S, false>(simd, lattice, labels, new, old) & load(simd, &row.contact_lanes);
            }
            // Three counts in one sum, a byte for each.
            let found = only(labels.simd_ne(OUTSIDE), u32x8::splat(simd, 1))
                | only(labels.simd_eq(new), u32x8::splat(simd, 1 << 8))
                | only(labels.simd_eq(old), u32x8::splat(simd, 1 << 16));
            counts += found & load(simd, &row.perimeter_lanes);
        }
        let adhesion =
            if has_table { 2 * i64::from(sum(energy)) } else { Portable::adhesion(lattice, target, new, old) };
        let [inside, like_new, like_old, _] = sum(counts).to_le_bytes().map(i32::from);
        ContactChange::of(adhesion, inside, like_new, like_old)
    }
}

impl<S: Token, const PLAIN: bool, const HEXAGONAL: bool> Instructions for Vectors<S, PLAIN, HEXAGONAL> {
    const PLAIN: bool = PLAIN;

    #[inline(always)]
    unsafe fn enable<R>(work: impl FnOnce() -> R) -> R {
        // SAFETY: Features, by the contract of `Instructions`.
        unsafe { S::assume() }.vectorize(work)
    }

    #[inline(always)]
    fn is_hexagonal(_: &SharedLattice) -> bool {
        HEXAGONAL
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
            let simd = S::assume();
            let Some(near) = near else { return wide_contact_change(simd, lattice, target, new, old) };
            let mut energy = u32x8::splat(simd, 0);
            let mut like_new = 0;
            let mut like_old = 0;
            let mut outside = 0;
            for register in 0..registers(AXES) {
                let labels = neighbours(simd, lattice, &lattice.labels, target, register);
                like_new |= bits(labels.simd_eq(new)) << (8 * register);
                like_old |= bits(labels.simd_eq(old)) << (8 * register);
                outside |= bits(labels.simd_eq(OUTSIDE)) << (8 * register);
                if has_table {
                    let change = adhesion_change::<S, PLAIN>(simd, lattice, labels, new, old);
                    energy += change & load(simd, &near.contact_lanes[register]);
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
    unsafe fn owned_around<const AXES: usize>(lattice: &SharedLattice, target: Site, own: Label) -> u32 {
        let mut owned = 0;
        for register in 0..registers(AXES) {
            // SAFETY: Features, Inside and Apart, by the contract of `Instructions`.
            let labels = unsafe { neighbours(S::assume(), lattice, &lattice.labels, target, register) };
            owned |= bits(labels.simd_eq(own)) << (8 * register);
        }
        owned & Near::moore(AXES, HEXAGONAL).contact
    }

    #[inline(always)]
    unsafe fn activities<const AXES: usize>(lattice: &SharedLattice, site: Site, own: Label) -> Option<ActivitySum> {
        let logarithms = lattice.logarithms.filter(|_| PLAIN || lattice.tables.geometric_mean);
        let around = Near::moore(AXES, HEXAGONAL);
        // SAFETY: Features, Inside and Apart, by the contract of `Instructions`. The four registers have 32 lanes, no
        // fewer than there are Moore neighbours.
        unsafe {
            let activity = lattice.activity(site);
            if activity == 0 && logarithms.is_some() {
                return None;
            }
            let simd = S::assume();
            let mut activities = [u32x8::splat(simd, 0); 4];
            let mut owned = 0;
            let mut active = 0;
            for (register, activities) in activities.iter_mut().enumerate().take(registers(AXES)) {
                let same = neighbours(simd, lattice, &lattice.labels, site, register).simd_eq(own);
                let left = neighbours(simd, lattice, &lattice.expiry, site, register) - lattice.now;
                let counts = same & left.bitcast::<i32x8<S>>().simd_gt(0);
                *activities = only(counts, left) & load(simd, &around.contact_lanes[register]);
                owned |= bits(same) << (8 * register);
                active |= bits(counts) << (8 * register);
            }
            let count = 1 + (owned & around.contact).count_ones();
            let Some(table) = logarithms else {
                let total = (activities[0] + activities[1]) + (activities[2] + activities[3]);
                return (own != MEDIUM).then_some(ActivitySum { sum: activity + sum(total) as u32, count });
            };
            if (owned ^ active) & around.contact != 0 {
                return None;
            }
            // Volatile, so that these stay plain loads: with microcode against Downfall, a gather takes twice as long.
            let low_halves = activities.as_ptr().cast::<u16>();
            let mut logarithm = table.of_activity[activity as u16 as usize];
            for lane in (0..moore(AXES, false)).filter(|lane| around.contact >> lane & 1 == 1) {
                logarithm += table.of_activity[usize::from(low_halves.add(2 * lane).read_volatile())];
            }
            Some(ActivitySum { sum: logarithm as u32, count })
        }
    }

    #[inline(always)]
    unsafe fn is_border<const AXES: usize>(lattice: &SharedLattice, target: Site) -> bool {
        const { assert!(FROZEN == 1 << 31) };
        let wanted = if PLAIN { Some(Near::moore(AXES, HEXAGONAL).contact) } else { lattice.registers.copy_bits };
        // SAFETY: Features, Inside and Apart, by the contract of `Instructions`.
        unsafe {
            let Some(wanted) = wanted else { return Portable::is_border::<AXES>(lattice, target) };
            let own = lattice.label(target);
            let mut closed = 0;
            for register in 0..registers(AXES) {
                let labels = neighbours(S::assume(), lattice, &lattice.labels, target, register);
                let is_frozen = (labels | own).bitcast::<i32x8<S>>().simd_lt(0);
                closed |= bits(labels.simd_eq(own) | is_frozen) << (8 * register);
            }
            !closed & wanted != 0
        }
    }

    /// Not inlined, which leaves the attempts their registers.
    #[inline(never)]
    unsafe fn draw<const AXES: usize>(
        lattice: &SharedLattice,
        targets: &Targets,
        list: &[u32],
        picks: &mut Picks,
        batch: &mut Batch,
    ) {
        // SAFETY: Features, and a list that is not empty, by the contract of `Instructions::draw`.
        unsafe { with!(Self, batch::draw::<S, AXES, HEXAGONAL>(S::assume(), lattice, targets, list, picks, batch)) }
    }

    #[inline(always)]
    unsafe fn screen(lattice: &SharedLattice, batch: &Batch) -> u32 {
        // SAFETY: Features, Inside and Apart, by the contract of `Instructions`.
        unsafe { batch::screen(S::assume(), lattice, batch) }
    }

    #[inline(always)]
    unsafe fn places_below(batch: &Batch, place: u32) -> u32 {
        // SAFETY: Features, by the contract of `Instructions`.
        let [first, second] = halves(unsafe { S::assume() }, &batch.places);
        joined([first.simd_lt(place), second.simd_lt(place)])
    }

    #[inline(always)]
    unsafe fn involving(batch: &Batch, site: u32) -> u32 {
        // SAFETY: Features, by the contract of `Instructions`.
        let simd = unsafe { S::assume() };
        let targets = halves(simd, &batch.targets);
        let sources = halves(simd, &batch.sources);
        joined([
            targets[0].simd_eq(site) | sources[0].simd_eq(site),
            targets[1].simd_eq(site) | sources[1].simd_eq(site),
        ])
    }
}
