//! The loops in plain Rust: for any processor, any neighbourhood and any adhesion.

use super::lane::{BATCH, Batch};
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
        let owner = crate::lattice::label::owner_of;
        let (with_new, with_old) = (&table[owner(new)], &table[owner(old)]);
        let change = |other: Label| {
            i64::from(with_new[owner(other)] & -i32::from(other != new))
                - i64::from(with_old[owner(other)] & -i32::from(other != old))
        };
        2 * others.map(change).sum::<i64>()
    }

    /// The change in the gainer's perimeter and in the loser's.
    #[inline(always)]
    pub(super) unsafe fn pairs(arena: &Arena, site: Site, new: Label, old: Label) -> (i32, i32) {
        // SAFETY: as promised to `Instructions`.
        unsafe { around(arena, site, &arena.grid.perimeter.offsets) }.fold((0, 0), |(gainer, loser), other| {
            let inside = i32::from(other != OUTSIDE);
            (gainer + inside - 2 * i32::from(other == new), loser - inside + 2 * i32::from(other == old))
        })
    }
}

impl Instructions for Portable {
    #[inline(always)]
    unsafe fn census<const AXES: usize>(arena: &Arena, site: Site, new: Label, old: Label) -> Census {
        // SAFETY: as promised.
        let (adhesion, (gainer_pairs, loser_pairs)) =
            unsafe { (Self::adhesion(arena, site, new, old), Self::pairs(arena, site, new, old)) };
        Census { adhesion, gainer_pairs, loser_pairs }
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

    #[inline(always)]
    unsafe fn draw(words: &[u32; BATCH], places: u32, dither: u32, neighbours: u32, batch: &mut Batch) {
        for (draw, &word) in words.iter().enumerate() {
            // The high half picks a place and the low half, which is what is left of the word, a neighbour.
            let pick = u64::from(word) * u64::from(places) + u64::from(dither);
            batch.targets[draw] = (pick >> 32) as u32;
            batch.neighbours[draw] = ((u64::from(pick as u32) * u64::from(neighbours)) >> 32) as u32;
        }
    }

    #[inline(always)]
    unsafe fn involving(batch: &Batch, site: u32) -> u64 {
        let involves = |draw: usize| (batch.targets[draw] == site) | (batch.sources[draw] == site);
        // Usually only the copy's own draw does, which a plain count shows quickly.
        match (0..BATCH).map(|draw| u32::from(involves(draw))).sum() {
            0 => 0,
            1 => (0..BATCH).position(involves).map_or(0, |draw| 1 << draw),
            _ => (0..BATCH).map(|draw| u64::from(involves(draw)) << draw).sum(),
        }
    }
}
