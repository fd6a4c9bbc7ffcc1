//! What an instruction set supplies, and how one is chosen.

use std::sync::LazyLock;

use super::attempt::{Offer, Verdict};
use super::draws::{BATCH, Batch, Targets};
use super::shared::SharedLattice;
use super::slab::SlabSweep;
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

    /// A variant that is compiled for one shape of lattice knows this without looking.
    #[inline(always)]
    fn is_hexagonal(lattice: &SharedLattice) -> bool {
        lattice.grid.space.hexagonal
    }

    /// Asks for the cache line at an address, which need not be valid.
    #[inline(always)]
    fn prefetch<T>(_address: *const T) {}

    unsafe fn contact_change<const AXES: usize>(
        lattice: &SharedLattice,
        target: Site,
        new: Label,
        old: Label,
    ) -> ContactChange;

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
        words: &[u32; BATCH],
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
    /// Those for this lattice's dimension and shape that the processor can run.
    pub fn choose(lattice: &PackedLattice, vectors: bool) -> EntryPoints {
        match (vectors && *VECTORS, lattice.dimensions()) {
            #[cfg(target_arch = "x86_64")]
            (true, 2) if lattice.space().hexagonal => super::avx2::entry_points::<2, true>(),
            #[cfg(target_arch = "x86_64")]
            (true, 2) => super::avx2::entry_points::<2, false>(),
            #[cfg(target_arch = "x86_64")]
            (true, _) => super::avx2::entry_points::<3, false>(),
            // The portable loops look the shape up as they go.
            (_, 2) => super::portable::entry_points::<2, false>(),
            _ => super::portable::entry_points::<3, false>(),
        }
    }
}

static VECTORS: LazyLock<bool> = LazyLock::new(|| {
    #[cfg(target_arch = "x86_64")]
    let is_available = super::avx2::is_available();
    #[cfg(not(target_arch = "x86_64"))]
    let is_available = false;
    let switched_off =
        std::env::var("MORULA_SIMD").is_ok_and(|value| ["off", "0", "false"].contains(&value.to_lowercase().as_str()));
    is_available && !switched_off
});

/// Defines `entry_points` for an instruction set, compiling the shared loops with the given attributes. Its
/// two types may depend on the constant `HEXAGONAL`.
macro_rules! define_entry_points {
    ($instructions:ty, $plain:ty $(, #[$attribute:meta])?) => {
        $(#[$attribute])?
        unsafe fn advance<const AXES: usize, const HEXAGONAL: bool, const SHAPED: bool>(
            slab: &mut super::SlabSweep,
            lattice: &SharedLattice,
            span: i64,
        ) {
            // SAFETY: Apart and Features are this function's contract too. The plain variant's case is tested here.
            unsafe {
                if <$plain>::PLAIN && lattice.is_plain() {
                    slab.advance::<$plain, AXES, SHAPED>(lattice, span);
                } else {
                    slab.advance::<$instructions, AXES, SHAPED>(lattice, span);
                }
            }
        }

        $(#[$attribute])?
        unsafe fn weigh<const AXES: usize, const HEXAGONAL: bool>(
            slab: &mut super::SlabSweep,
            lattice: &SharedLattice,
            offer: super::Offer,
            verdict: super::Verdict,
        ) -> crate::EnergyChange {
            // SAFETY: Inside, Apart and Features are this function's contract too.
            unsafe { slab.weigh::<$instructions, AXES>(lattice, offer, verdict) }
        }

        $(#[$attribute])?
        unsafe fn prune<const AXES: usize, const HEXAGONAL: bool>(lattice: &SharedLattice, list: &mut Vec<u32>) {
            // SAFETY: Inside and Features are this function's contract too. The plain variant's case is tested here.
            unsafe {
                if <$plain>::PLAIN && lattice.is_plain() {
                    super::slab::prune::<$plain, AXES>(lattice, list);
                } else {
                    super::slab::prune::<$instructions, AXES>(lattice, list);
                }
            }
        }

        pub fn entry_points<const AXES: usize, const HEXAGONAL: bool>() -> super::EntryPoints {
            super::EntryPoints {
                advance: [advance::<AXES, HEXAGONAL, false>, advance::<AXES, HEXAGONAL, true>],
                weigh: weigh::<AXES, HEXAGONAL>,
                prune: prune::<AXES, HEXAGONAL>,
            }
        }
    };
}
pub(super) use define_entry_points;
