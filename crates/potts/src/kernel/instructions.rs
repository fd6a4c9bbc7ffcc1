//! What an instruction set supplies, and how one is chosen.

use fearless_simd::Level;

use super::attempt::{Offer, Verdict};
use super::draws::{Batch, Picks, Targets};
use super::portable::Portable;
use super::shared::SharedLattice;
use super::slab::{self, SlabSweep};
use super::vectors;
use crate::lattice::grid::Site;
use crate::lattice::label::Label;
use crate::{EnergyChange, PackedLattice};

/// The size of the Moore neighbourhood.
pub const fn moore(axes: usize, hexagonal: bool) -> usize {
    match axes {
        2 if hexagonal => 6,
        2 => 8,
        _ => 26,
    }
}

/// How a copy would change the pairs of its target and that site's neighbours.
#[derive(Clone, Copy)]
pub struct ContactChange {
    /// The change in contact energy, in the adhesion's units.
    pub adhesion: i64,
    /// The change in the gainer's perimeter and in the loser's.
    pub gainer_pairs: i32,
    pub loser_pairs: i32,
}

impl ContactChange {
    /// From how many perimeter neighbours lie inside the lattice, belong to the gainer, and belong to the loser.
    #[inline(always)]
    pub fn of(adhesion: i64, inside: i32, like_new: i32, like_old: i32) -> ContactChange {
        ContactChange { adhesion, gainer_pairs: inside - 2 * like_new, loser_pairs: 2 * like_old - inside }
    }
}

/// The activities of a site and its Moore neighbours of the same owner.
#[derive(Clone, Copy)]
pub struct ActivitySum {
    /// Of the activities or, for a geometric mean, of their logarithms.
    pub sum: u32,
    pub count: u32,
}

/// The loops over neighbours and over draws, for one instruction set. They sum only integers, so all agree exactly.
///
/// # Safety
/// Every `unsafe` method needs Features, and `AXES` and `is_hexagonal` to be the lattice's. Inside and Apart must hold for each target
/// that it is given, alone or in a batch or list, and its labels must come from the arrays.
pub trait Instructions {
    /// Whether this variant is only for the commonest case, [`SharedLattice::is_plain`], and can leave its tests out.
    const PLAIN: bool = false;

    /// Calls `work`, in which whatever is inlined may use these instructions.
    #[inline(always)]
    unsafe fn enable<R>(work: impl FnOnce() -> R) -> R {
        work()
    }

    /// A variant that is compiled for one shape of lattice knows this without looking.
    #[inline(always)]
    fn is_hexagonal(lattice: &SharedLattice) -> bool {
        lattice.grid.space.hexagonal
    }

    unsafe fn contact_change<const AXES: usize>(
        lattice: &SharedLattice,
        target: Site,
        new: Label,
        old: Label,
    ) -> ContactChange;

    /// A bit for each Moore neighbour that has this label, in the order of `registers::lane_step`.
    unsafe fn owned_around<const AXES: usize>(lattice: &SharedLattice, target: Site, own: Label) -> u32;

    /// About a target or its source. `None` for a mean of 0.
    unsafe fn activities<const AXES: usize>(lattice: &SharedLattice, site: Site, own: Label) -> Option<ActivitySum>;

    /// Whether any copy neighbour could trade with the site.
    unsafe fn is_border<const AXES: usize>(lattice: &SharedLattice, target: Site) -> bool;

    /// Turns random words into targets and sources. Without a tile the list must not be empty, since a blank draw gets
    /// its last site.
    unsafe fn draw<const AXES: usize>(
        lattice: &SharedLattice,
        targets: &Targets,
        list: &[u32],
        picks: &mut Picks,
        batch: &mut Batch,
    );

    /// A bit for each draw whose sites have different owners.
    unsafe fn screen(lattice: &SharedLattice, batch: &Batch) -> u32;

    /// A bit for each draw whose place is below this one.
    unsafe fn places_below(batch: &Batch, place: u32) -> u32;

    /// A bit for each draw whose source or target is this site.
    unsafe fn involving(batch: &Batch, site: u32) -> u32;
}

/// The loops of one instruction set for one dimension and shape. Each has the contract of the function that it is named after.
pub struct EntryPoints {
    /// Without and with the perimeter and Act terms.
    pub advance: [unsafe fn(&mut SlabSweep, &SharedLattice, i64); 2],
    pub weigh: unsafe fn(&mut SlabSweep, &SharedLattice, Offer, Verdict) -> EnergyChange,
    pub prune: unsafe fn(&SharedLattice, &mut Vec<u32>),
}

impl EntryPoints {
    /// Those for this lattice's dimension and shape. A level exists only if the processor has it.
    pub fn choose(lattice: &PackedLattice, vectors: Option<Level>) -> EntryPoints {
        let axes = lattice.dimensions();
        match vectors.and_then(|level| vectors::entry_points(level, axes, lattice.space().hexagonal)) {
            Some(entry_points) => entry_points,
            // The portable loops look the shape up as they go.
            None if axes == 2 => EntryPoints::of::<Portable, Portable, 2>(),
            None => EntryPoints::of::<Portable, Portable, 3>(),
        }
    }

    /// Compiles the shared loops for an instruction set, and for its variant for plain lattices.
    pub fn of<I: Instructions, Plain: Instructions, const AXES: usize>() -> EntryPoints {
        EntryPoints {
            advance: [advance::<I, Plain, AXES, false>, advance::<I, Plain, AXES, true>],
            weigh: weigh::<I, AXES>,
            prune: prune::<I, Plain, AXES>,
        }
    }
}

/// Evaluates an expression with the instructions of `$set` at hand. It is as `unsafe` as [`Instructions::enable`].
macro_rules! with {
    ($set:ty, $work:expr) => {
        <$set>::enable(
            #[inline(always)]
            move || $work,
        )
    };
}
pub(super) use with;

unsafe fn advance<I: Instructions, Plain: Instructions, const AXES: usize, const SHAPED: bool>(
    slab: &mut SlabSweep,
    lattice: &SharedLattice,
    span: i64,
) {
    // SAFETY: Apart and Features are this function's contract too. The plain variant's case is tested here.
    unsafe {
        if Plain::PLAIN && lattice.is_plain() {
            with!(Plain, slab.advance::<Plain, AXES, SHAPED>(lattice, span));
        } else {
            with!(I, slab.advance::<I, AXES, SHAPED>(lattice, span));
        }
    }
}

unsafe fn weigh<I: Instructions, const AXES: usize>(
    slab: &mut SlabSweep,
    lattice: &SharedLattice,
    offer: Offer,
    verdict: Verdict,
) -> EnergyChange {
    // SAFETY: Inside, Apart and Features are this function's contract too.
    unsafe { with!(I, slab.weigh::<I, AXES>(lattice, offer, verdict)) }
}

unsafe fn prune<I: Instructions, Plain: Instructions, const AXES: usize>(lattice: &SharedLattice, list: &mut Vec<u32>) {
    // SAFETY: Inside and Features are this function's contract too. The plain variant's case is tested here.
    unsafe {
        if Plain::PLAIN && lattice.is_plain() {
            with!(Plain, slab::prune::<Plain, AXES>(lattice, list));
        } else {
            with!(I, slab::prune::<I, AXES>(lattice, list));
        }
    }
}
