//! Drawing and screening a batch, sixteen draws at a time.

use std::mem::MaybeUninit;

use fearless_simd::prelude::*;
use fearless_simd::{u32x16, u64x8};

use super::lanes::{load, look_up};
use crate::kernel::draws::{BATCH, Batch, Choice, LANES, Picks, Targets};
use crate::kernel::shared::SharedLattice;
use crate::kernel::unchecked::Unchecked;
use crate::lattice::grid::Site;

const LOW_HALF: u64 = u32::MAX as u64;

/// Sixteen fractions: the even lanes' and the odd ones', each in the low half of 64 bits.
struct Fractions<S: Simd>([u64x8<S>; 2]);

impl<S: Simd> Fractions<S> {
    #[inline(always)]
    fn of(simd: S, words: [u32; LANES]) -> Self {
        let pairs: u64x8<S> = u32x16::load_array(simd, words).bitcast();
        Fractions([pairs, pairs >> 32])
    }

    /// As [`Choice::make`].
    #[inline(always)]
    fn choose(&mut self, choice: Choice) -> u32x16<S> {
        for half in &mut self.0 {
            *half = (*half & LOW_HALF) * u64::from(choice.count) + u64::from(choice.dither);
        }
        ((self.0[0] >> 32) | (self.0[1] & !LOW_HALF)).bitcast()
    }
}

/// Two registers of a value for each draw.
#[inline(always)]
pub fn halves<S: Simd>(simd: S, values: &[u32; BATCH]) -> [u32x16<S>; 2] {
    [u32x16::from_slice(simd, &values[..LANES]), u32x16::from_slice(simd, &values[LANES..])]
}

/// A bit for each draw.
#[inline(always)]
pub fn joined<S: Simd>([first, second]: [fearless_simd::mask32x16<S>; 2]) -> u32 {
    (first.to_bitmask() | second.to_bitmask() << LANES) as u32
}

/// # Safety
/// Without a tile, the list must not be empty.
#[inline(always)]
pub unsafe fn draw<S: Simd, const AXES: usize, const HEXAGONAL: bool>(
    simd: S,
    lattice: &SharedLattice,
    targets: &Targets,
    list: &[u32],
    picks: &mut Picks,
    batch: &mut Batch,
) {
    let grid = lattice.grid;
    batch.blanks = 0;
    if let Some(tile) = &targets.tile {
        for first in [0, LANES] {
            let mut fractions = Fractions::of(simd, picks.words());
            let mut sites = fractions.choose(targets.choices[0]) + grid.site([0; 3]) as u32;
            for axis in 1..AXES {
                let unwrapped = fractions.choose(targets.choices[axis]) + tile.first[axis] as u32;
                let at = unwrapped.min(unwrapped - grid.space.size[axis] as u32);
                sites += at * grid.stride[axis] as u32;
                if HEXAGONAL {
                    sites += at >> 1;
                }
            }
            sites.store_slice(&mut batch.targets[first..][..LANES]);
            fractions.choose(targets.neighbour).store_slice(&mut batch.neighbours[first..][..LANES]);
        }
    } else {
        for first in [0, LANES] {
            let mut fractions = Fractions::of(simd, picks.words());
            let places = fractions.choose(targets.choices[0]);
            let clamped = places.min(list.len() as u32 - 1);
            batch.blanks |= (places.simd_eq(clamped).to_bitmask() as u32 ^ 0xffff) << first;
            places.store_slice(&mut batch.places[first..][..LANES]);
            clamped.store_slice(&mut batch.targets[first..][..LANES]);
            fractions.choose(targets.neighbour).store_slice(&mut batch.neighbours[first..][..LANES]);
        }
        let list = Unchecked::reading(list);
        for target in &mut batch.targets {
            // SAFETY: each place is clamped to the list, which the caller has seen is not empty. Volatile, since a
            // gather, or taking the lanes apart and together again in registers, is slower.
            unsafe { std::ptr::write_volatile(target, *list.at(std::ptr::read_volatile(target) as usize)) };
        }
    }
    find_sources(simd, lattice, batch);
}

#[inline(always)]
fn find_sources<S: Simd>(simd: S, lattice: &SharedLattice, batch: &mut Batch) {
    let [first, second] = halves(simd, &batch.neighbours);
    let neighbours = [first.split().0, first.split().1, second.split().0, second.split().1];
    let Some((first, others)) = lattice.registers.copy_offsets.split_first() else { return };
    let mut offsets = neighbours;
    for offsets in &mut offsets {
        *offsets = look_up(simd, load(simd, first), *offsets);
    }
    // Each further register of offsets serves the neighbours from its first upwards.
    for (before, eight) in (7_u32..).step_by(8).zip(others) {
        for (offsets, &neighbours) in offsets.iter_mut().zip(&neighbours) {
            *offsets = neighbours.simd_gt(before).select(look_up(simd, load(simd, eight), neighbours), *offsets);
        }
    }
    // Stored as wide as they will be loaded, which spares a stall.
    let [first, second] = halves(simd, &batch.targets);
    (first + offsets[0].combine(offsets[1])).store_slice(&mut batch.sources[..LANES]);
    (second + offsets[2].combine(offsets[3])).store_slice(&mut batch.sources[LANES..]);
}

/// Plain loads beat gathers here.
///
/// # Safety
/// Inside and Apart for the batch's targets.
#[inline(always)]
pub unsafe fn screen<S: Simd>(simd: S, lattice: &SharedLattice, batch: &Batch) -> u32 {
    let mut differences = MaybeUninit::<[u32; BATCH]>::uninit();
    let labels = lattice.labels;
    // SAFETY: Inside and Apart, from the caller; a source is its target's copy neighbour. Every difference is written
    // before any is read.
    let [first, second] = unsafe {
        for draw in 0..BATCH {
            let difference = *labels.at(batch.targets[draw] as Site) ^ *labels.at(batch.sources[draw] as Site);
            differences.as_mut_ptr().cast::<u32>().add(draw).write_volatile(difference);
        }
        halves(simd, differences.assume_init_ref())
    };
    !joined([first.simd_eq(0), second.simd_eq(0)])
}
