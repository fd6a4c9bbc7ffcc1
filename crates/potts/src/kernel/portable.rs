//! The loops in plain Rust: for any processor, any neighbourhood and any adhesion.

use super::draws::{BATCH, Batch, Picks, Targets};
use super::instructions::{ActivitySum, ContactChange, Instructions};
use super::shared::SharedLattice;
use crate::lattice::grid::{Neighbours, Site, beside};
use crate::lattice::label::{Label, MEDIUM, OUTSIDE, can_trade, kind_number};

pub struct Portable;

/// The labels around a target.
///
/// # Safety
/// Inside and Apart for the target, while the iterator lives. The neighbours must be the lattice's own.
#[inline(always)]
unsafe fn around<'a>(
    lattice: &'a SharedLattice,
    target: Site,
    neighbours: &'a Neighbours,
) -> impl Iterator<Item = Label> + 'a {
    // SAFETY: Inside and Apart, from the caller.
    neighbours.offsets.iter().map(move |&offset| unsafe { lattice.label(beside(target, offset)) })
}

impl Portable {
    /// # Safety
    /// Inside and Apart for the target.
    #[inline(always)]
    pub unsafe fn adhesion(lattice: &SharedLattice, target: Site, new: Label, old: Label) -> i64 {
        let adhesions = &lattice.tables.adhesions;
        // SAFETY: Inside and Apart, from the caller.
        let others = unsafe { around(lattice, target, &lattice.grid.contact) };
        let Some(table) = &adhesions.by_owner else {
            let energy = |own: Label, other: Label| adhesions.between(own, other) * i64::from(own != other);
            return others.map(|other| energy(new, other) - energy(old, other)).sum();
        };
        let with_new = &table[kind_number(new)];
        let with_old = &table[kind_number(old)];
        let change = |other: Label| {
            i64::from(with_new[kind_number(other)] & -i32::from(other != new))
                - i64::from(with_old[kind_number(other)] & -i32::from(other != old))
        };
        2 * others.map(change).sum::<i64>()
    }
}

impl Instructions for Portable {
    #[inline(always)]
    unsafe fn contact_change<const AXES: usize>(
        lattice: &SharedLattice,
        target: Site,
        new: Label,
        old: Label,
    ) -> ContactChange {
        // SAFETY: Inside and Apart, by the contract of `Instructions`.
        let adhesion = unsafe { Self::adhesion(lattice, target, new, old) };
        let mut inside = 0;
        let mut like_new = 0;
        let mut like_old = 0;
        // SAFETY: Inside and Apart, by the contract of `Instructions`.
        for other in unsafe { around(lattice, target, &lattice.grid.perimeter) } {
            inside += i32::from(other != OUTSIDE);
            like_new += i32::from(other == new);
            like_old += i32::from(other == old);
        }
        ContactChange::of(adhesion, inside, like_new, like_old)
    }

    #[inline(always)]
    unsafe fn owned_around<const AXES: usize>(lattice: &SharedLattice, target: Site, own: Label) -> u32 {
        // SAFETY: Inside and Apart, by the contract of `Instructions`.
        let labels = unsafe { around(lattice, target, &lattice.grid.moore) };
        labels.zip(&lattice.registers.moore_lanes).map(|(label, lane)| u32::from(label == own) << lane).sum()
    }

    #[inline(always)]
    unsafe fn activities<const AXES: usize>(lattice: &SharedLattice, site: Site, own: Label) -> Option<ActivitySum> {
        let logarithms = lattice.logarithms.filter(|_| lattice.tables.geometric_mean);
        // SAFETY: Inside and Apart, by the contract of `Instructions`.
        let activity = unsafe { lattice.activity(site) };
        if own == MEDIUM || (logarithms.is_some() && activity == 0) {
            return None;
        }
        let weigh =
            |activity: u32| logarithms.map_or(activity, |table| table.of_activity[activity as u16 as usize] as u32);
        let mut sum = weigh(activity);
        let mut count = 1;
        let mut has_zero = false;
        for &offset in &lattice.grid.moore.offsets {
            let neighbour = beside(site, offset);
            // SAFETY: Inside and Apart, by the contract of `Instructions`. They cover a source's Moore neighbours.
            unsafe {
                let same = lattice.label(neighbour) == own;
                let activity = lattice.activity(neighbour);
                sum += weigh(activity) * u32::from(same);
                count += u32::from(same);
                has_zero |= same & (activity == 0);
            }
        }
        if has_zero && logarithms.is_some() { None } else { Some(ActivitySum { sum, count }) }
    }

    #[inline(always)]
    unsafe fn is_border<const AXES: usize>(lattice: &SharedLattice, target: Site) -> bool {
        // SAFETY: Inside and Apart, by the contract of `Instructions`.
        unsafe {
            let own = lattice.label(target);
            around(lattice, target, &lattice.grid.copy).fold(false, |found, other| found | can_trade(own, other))
        }
    }

    #[inline(never)]
    unsafe fn draw<const AXES: usize>(
        lattice: &SharedLattice,
        targets: &Targets,
        list: &[u32],
        picks: &mut Picks,
        batch: &mut Batch,
    ) {
        let grid = lattice.grid;
        batch.blanks = 0;
        for (draw, mut fraction) in [picks.words(), picks.words()].as_flattened().iter().copied().enumerate() {
            let target = if let Some(tile) = &targets.tile {
                let mut at = [0; 3];
                for (axis, at) in at.iter_mut().enumerate().take(AXES) {
                    let unwrapped = tile.first[axis] + targets.choices[axis].make(&mut fraction) as i32;
                    *at = unwrapped - grid.space.size[axis] * i32::from(unwrapped >= grid.space.size[axis]);
                }
                grid.site(at) as u32
            } else {
                batch.places[draw] = targets.choices[0].make(&mut fraction);
                batch.blanks |= u32::from(batch.places[draw] as usize >= list.len()) << draw;
                list[(batch.places[draw] as usize).min(list.len() - 1)]
            };
            batch.neighbours[draw] = targets.neighbour.make(&mut fraction);
            let offset = grid.copy.offsets[batch.neighbours[draw] as usize];
            batch.targets[draw] = target;
            batch.sources[draw] = target.wrapping_add_signed(offset);
        }
    }

    #[inline(never)]
    unsafe fn screen(lattice: &SharedLattice, batch: &Batch) -> u32 {
        // SAFETY: Inside and Apart, by the contract of `Instructions`; a source is its target's copy neighbour.
        let differs = |draw: usize| unsafe {
            lattice.label(batch.targets[draw] as Site) != lattice.label(batch.sources[draw] as Site)
        };
        (0..BATCH).rev().fold(0, |open, draw| 2 * open + u32::from(differs(draw)))
    }

    #[inline(always)]
    unsafe fn places_below(batch: &Batch, place: u32) -> u32 {
        batch.places.iter().rev().fold(0, |bits, &own| 2 * bits + u32::from(own < place))
    }

    #[inline(always)]
    unsafe fn involving(batch: &Batch, site: u32) -> u32 {
        let involves = |draw: usize| (batch.targets[draw] == site) | (batch.sources[draw] == site);
        // Usually only the copy's own draw does, which a plain count shows quickly.
        match (0..BATCH).map(|draw| u32::from(involves(draw))).sum() {
            0 => 0,
            1 => (0..BATCH).position(involves).map_or(0, |draw| 1 << draw),
            _ => (0..BATCH).map(|draw| u32::from(involves(draw)) << draw).sum(),
        }
    }
}
