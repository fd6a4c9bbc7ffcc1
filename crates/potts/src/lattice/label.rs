//! What a site stores about its owner, packed so that one load gives all that the sweep asks.

use morula_base::KindIndex;

/// From the top: a bit for frozen, 24 for the cell's slot, and 7 for its kind plus one.
pub type Label = u32;
/// A living cell's place in the lattice's arrays. Slots are recycled; 0 is the medium.
pub type Slot = usize;

pub const MEDIUM: Label = 0;
pub(crate) const FROZEN: Label = 1 << 31;
pub(crate) const OWNER_BITS: u32 = 7;
pub(crate) const OWNER_MASK: Label = (1 << OWNER_BITS) - 1;
pub(crate) const SLOT_MASK: Label = (1 << 24) - 1;
/// Beyond a closed edge: frozen, so that nothing is copied, and of a kind that has no adhesion.
pub const OUTSIDE: Label = FROZEN | OWNER_MASK;

pub(crate) fn label(slot: Slot, kind: KindIndex, frozen: bool) -> Label {
    (slot as u32) << OWNER_BITS | (u32::from(kind) + 1) | if frozen { FROZEN } else { 0 }
}

#[inline(always)]
pub fn slot_of(label: Label) -> Slot {
    (label >> OWNER_BITS & SLOT_MASK) as Slot
}

/// 0 for the medium, and one more than its kind's index for a cell.
#[inline(always)]
pub fn kind_number(label: Label) -> usize {
    (label & OWNER_MASK) as usize
}

/// Whether a copy could pass between two sites.
#[inline(always)]
pub(crate) fn can_trade(a: Label, b: Label) -> bool {
    (a != b) & ((a | b) & FROZEN == 0)
}
