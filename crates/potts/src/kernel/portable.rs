//! The loops in plain Rust: for any processor, any neighbourhood and any adhesion.

use super::draws::{BATCH, Batch, Pool};
use super::{Arena, Census, Instructions};
use crate::lattice::grid::{Site, beside};
use crate::lattice::label::{Label, MEDIUM, OUTSIDE, can_trade};

pub struct Portable;

super::entry_points!(Portable, Portable);

/// The labels around a site.
///
/// # Safety
/// The site must lie inside the lattice and within the caller's reach.
#[inline(always)]
unsafe fn around<'a>(arena: &'a Arena, site: Site, offsets: &'a [i32]) -> impl Iterator<Item = Label> + 'a {
    // SAFETY: as promised.
    offsets.iter().map(move |&offset| unsafe { arena.label(beside(site, offset)) })
}

impl Portable {
    #[inline(always)]
    pub(super) unsafe fn adhesion(arena: &Arena, site: Site, new: Label, old: Label) -> i64 {
        let energy = |own: Label, other: Label| arena.physics.adhesions.between(own, other) * i64::from(own != other);
        // SAFETY: as promised to `Instructions`.
        let others = unsafe { around(arena, site, &arena.grid.contact.offsets) };
        let Some(table) = &arena.physics.adhesions.by_owner else {
            return others.map(|other| energy(new, other) - energy(old, other)).sum();
        };
        let owner = crate::lattice::label::kind_number;
        let (with_new, with_old) = (&table[owner(new)], &table[owner(old)]);
        let change = |other: Label| {
            i64::from(with_new[owner(other)] & -i32::from(other != new))
                - i64::from(with_old[owner(other)] & -i32::from(other != old))
        };
        2 * others.map(change).sum::<i64>()
    }
}

impl Instructions for Portable {
    #[inline(always)]
    unsafe fn census<const AXES: usize>(arena: &Arena, site: Site, new: Label, old: Label) -> Census {
        // SAFETY: as promised.
        let (adhesion, others) =
            unsafe { (Self::adhesion(arena, site, new, old), around(arena, site, &arena.grid.perimeter.offsets)) };
        let (inside, like_new, like_old) = others.fold((0, 0, 0), |(inside, like_new, like_old), other| {
            (
                inside + i32::from(other != OUTSIDE),
                like_new + i32::from(other == new),
                like_old + i32::from(other == old),
            )
        });
        Census::of(adhesion, inside, like_new, like_old)
    }

    #[inline(always)]
    unsafe fn activities<const AXES: usize>(arena: &Arena, site: Site, own: Label) -> Option<(u32, u32)> {
        let logarithms = arena.logarithms.filter(|_| arena.physics.geometric);
        // SAFETY: as promised.
        let activity = unsafe { arena.activity(site) };
        if own == MEDIUM || (logarithms.is_some() && activity == 0) {
            return None;
        }
        let weigh =
            |activity: u32| logarithms.map_or(activity, |table| table.of_activity[activity as u16 as usize] as u32);
        let (mut sum, mut count, mut has_zero) = (weigh(activity), 1, false);
        for &offset in &arena.grid.moore.offsets {
            // SAFETY: as promised.
            let (same, activity) =
                unsafe { (arena.label(beside(site, offset)) == own, arena.activity(beside(site, offset))) };
            (sum, count, has_zero) =
                (sum + weigh(activity) * u32::from(same), count + u32::from(same), has_zero | (same & (activity == 0)));
        }
        (!(has_zero && logarithms.is_some())).then_some((sum, count))
    }

    #[inline(always)]
    unsafe fn is_border<const AXES: usize>(arena: &Arena, site: Site) -> bool {
        // SAFETY: as promised.
        let (own, others) = unsafe { (arena.label(site), around(arena, site, &arena.grid.copy.offsets)) };
        others.fold(false, |found, other| found | can_trade(own, other))
    }

    #[inline(never)]
    unsafe fn draw<const AXES: usize>(
        arena: &Arena,
        pool: &Pool,
        list: &[u32],
        words: &[u32; BATCH],
        batch: &mut Batch,
    ) {
        let grid = arena.grid;
        batch.blanks = 0;
        for (draw, mut fraction) in words.iter().copied().enumerate() {
            let target = if let Some(tile) = &pool.tile {
                let mut at = [0; 3];
                for (axis, at) in at.iter_mut().enumerate().take(AXES) {
                    let unwrapped = tile.first[axis] + pool.choices[axis].make(&mut fraction) as i32;
                    *at = unwrapped - grid.space.size[axis] * i32::from(unwrapped >= grid.space.size[axis]);
                }
                grid.site(at) as u32
            } else {
                batch.places[draw] = pool.choices[0].make(&mut fraction);
                batch.blanks |= u32::from(batch.places[draw] as usize >= list.len()) << draw;
                list[(batch.places[draw] as usize).min(list.len() - 1)]
            };
            batch.neighbours[draw] = pool.neighbour.make(&mut fraction);
            let offset = grid.copy.offsets[batch.neighbours[draw] as usize];
            (batch.targets[draw], batch.sources[draw]) = (target, target.wrapping_add_signed(offset));
        }
    }

    #[inline(never)]
    unsafe fn screen(arena: &Arena, batch: &Batch) -> u32 {
        // SAFETY: as promised.
        let differs = |draw: usize| unsafe {
            arena.label(batch.targets[draw] as Site) != arena.label(batch.sources[draw] as Site)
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
