//! The lattice, as the slabs share it during a sweep.

use std::panic::RefUnwindSafe;

use super::draws::{BATCH, Batch};
use super::registers::Registers;
use super::term::TermInUse;
use super::unchecked::{Unchecked, prefetch};
use crate::lattice::bounds::Bounds;
use crate::lattice::grid::{Grid, Site};
use crate::lattice::label::{Label, slot_of};
use crate::lattice::{CellRecord, Occupant, PackedLattice};
use crate::physics::Tables;
use crate::terms::{act, adhesion};

pub struct SharedLattice<'a> {
    pub labels: Unchecked<'a, Label>,
    pub expiry: Unchecked<'a, u32>,
    pub listed: Unchecked<'a, u8>,
    pub records: Unchecked<'a, CellRecord>,
    pub bounds: Unchecked<'a, Bounds>,
    pub occupants: &'a [Occupant],
    pub grid: &'a Grid,
    pub registers: &'a Registers,
    pub tables: &'a Tables,
    pub terms: &'a [TermInUse<'a>],
    /// Whether each of them can tell the least that it would add.
    pub are_terms_bounded: bool,
    /// `None` while no site has been active.
    pub logarithms: Option<&'a act::Logarithms>,
    /// A copy of the grid's, one load nearer.
    pub stride: [usize; 3],
    /// The same for the adhesions by owner. Empty if there is no such table.
    pub adhesion_rows: Unchecked<'a, [i32; adhesion::OWNERS]>,
    pub now: u32,
    /// The highest mean activity: 0 about an inactive site, and about an active one.
    pub highest_means: [f64; 2],
    pub keeps_journal: bool,
    pub crowded: bool,
    pub shortcuts: bool,
    /// Whose turn it is, in a sweep by rounds.
    pub slab: usize,
}

// SAFETY: the arrays hold plain numbers, and are reached only by `unsafe` functions that ask for Apart. `take_turns`
// orders each slab's turns after those of its neighbours, by release and acquire, and so does the end of a round.
unsafe impl Sync for SharedLattice<'_> {}

/// A lattice that a panic left half swept refuses to be swept again.
impl RefUnwindSafe for SharedLattice<'_> {}

impl<'a> SharedLattice<'a> {
    pub fn new<'t: 'a>(lattice: &'a mut PackedLattice, terms: &'a mut [TermInUse<'t>], shortcuts: bool) -> Self {
        SharedLattice {
            labels: Unchecked::new(&mut lattice.labels),
            expiry: Unchecked::new(&mut lattice.expiry),
            listed: Unchecked::new(&mut lattice.listed),
            records: Unchecked::new(&mut lattice.records),
            bounds: Unchecked::new(&mut lattice.bounds),
            occupants: &lattice.occupants,
            grid: &lattice.grid,
            registers: &lattice.registers,
            tables: &lattice.tables,
            are_terms_bounded: terms.iter().all(TermInUse::is_bounded),
            terms,
            logarithms: (lattice.highest_activity > 0).then(|| &*act::LOGARITHMS),
            stride: lattice.grid.stride,
            adhesion_rows: Unchecked::reading(lattice.tables.adhesions.by_owner.as_deref().unwrap_or_default()),
            now: lattice.now,
            highest_means: [0.0, f64::from(lattice.highest_activity) * act::ROUNDING_ALLOWANCE],
            keeps_journal: lattice.journal.is_some(),
            crowded: lattice.border.crowded,
            shortcuts,
            slab: 0,
        }
    }

    pub fn for_slab(&self, slab: usize) -> Self {
        SharedLattice { slab, ..*self }
    }

    #[inline(always)]
    pub fn has_adhesion_rows(&self) -> bool {
        self.adhesion_rows.len() > 0
    }

    /// Moore neighbourhoods throughout, at most six kinds with their own adhesion, the geometric mean, one
    /// temperature, and no other term.
    pub fn is_plain(&self) -> bool {
        let space = &self.grid.space;
        [space.copy_order, space.contact_order, space.perimeter_order] == [space.moore_order(); 3]
            && self.has_adhesion_rows()
            && self.tables.adhesions.has_few_owners()
            && self.tables.geometric_mean
            && self.tables.temperatures.is_empty()
            && self.terms.is_empty()
            && self.shortcuts
    }

    /// # Safety
    /// The site must be within the halo's width of a target for which Inside and Apart hold.
    #[inline(always)]
    pub unsafe fn label(&self, site: Site) -> Label {
        // SAFETY: by Inside the array holds the site, and by Apart nobody writes it.
        unsafe { *self.labels.at(site) }
    }

    /// # Safety
    /// As for [`SharedLattice::label`].
    #[inline(always)]
    pub unsafe fn activity(&self, site: Site) -> u32 {
        // SAFETY: by Inside the array holds the site, and by Apart nobody writes it.
        unsafe { *self.expiry.at(site) }.saturating_sub(self.now)
    }

    /// # Safety
    /// The label must be one that [`SharedLattice::label`] gave, and the reference must end before the next copy.
    #[inline(always)]
    pub unsafe fn record(&self, label: Label) -> &CellRecord {
        // SAFETY: by Labels the slot exists, and by Apart no other thread writes its record.
        unsafe { &*self.records.at(slot_of(label)) }
    }

    /// # Safety
    /// As for [`SharedLattice::record`].
    #[inline(always)]
    pub unsafe fn bounds_of(&self, label: Label) -> &Bounds {
        // SAFETY: by Labels the slot exists, and by Apart no other thread writes its box.
        unsafe { &*self.bounds.at(slot_of(label)) }
    }

    #[inline(always)]
    pub fn prefetch_labels(&self, batch: &Batch) {
        let labels = self.labels;
        for (&target, &source) in batch.targets.iter().zip(&batch.sources) {
            prefetch(labels.address(target as Site));
            prefetch(labels.address(source as Site));
        }
    }

    /// Asks for all that the open draws of a batch will read first, so that their cache misses overlap.
    ///
    /// # Safety
    /// Inside and Apart must hold for the batch's targets.
    #[inline(always)]
    pub unsafe fn prefetch_attempts<const AXES: usize, const SHAPED: bool>(&self, batch: &Batch, mut open: u32) {
        while open != 0 {
            let draw = open.trailing_zeros() as usize % BATCH;
            open &= open - 1;
            let target = batch.targets[draw] as Site;
            let source = batch.sources[draw] as Site;
            self.prefetch_around::<AXES, _>(&self.labels, target);
            for site in [target, source] {
                // SAFETY: Inside and Apart, from the caller; a source is its target's copy neighbour.
                let label = unsafe { self.label(site) };
                prefetch(self.records.address(slot_of(label)));
            }
            if SHAPED && self.logarithms.is_some() {
                prefetch(self.expiry.address(source));
                prefetch(self.expiry.address(target));
            }
        }
    }

    #[inline(always)]
    pub fn prefetch_around<const AXES: usize, T>(&self, array: &Unchecked<T>, site: Site) {
        let [_, row, plane] = self.stride;
        for z in if AXES == 2 { 0..1 } else { -1..2 } {
            for y in -1..2 {
                prefetch(array.address(site).wrapping_offset(z * plane as isize + y * row as isize));
            }
        }
    }
}
