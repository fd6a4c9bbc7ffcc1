//! Making an accepted copy: the sites, the two cells' counters and boxes, and the border list.

use std::hint::select_unpredictable;
use std::mem::MaybeUninit;

use morula_base::space::Point;

use super::attempt::Trade;
use super::draws::Batch;
use super::instructions::{Instructions, moore};
use super::shared::SharedLattice;
use super::slab::{DeferredCopy, SlabSweep};
use super::unchecked::{Unchecked, prefetch};
use crate::lattice::bounds::Bounds;
use crate::lattice::grid::{Site, beside};
use crate::lattice::label::{Label, slot_of};
use crate::lattice::{CellRecord, Emptied};

/// In a mask of stale draws: any later draw may have changed.
const ALL_DRAWS: u32 = u32::MAX;

/// A site's mirror images in the halo.
struct Images {
    count: u32,
    last: Site,
}

impl SharedLattice<'_> {
    /// # Safety
    /// The site must be a target for which Inside and Apart hold, or an image of one. The label must be its source's.
    #[inline(always)]
    unsafe fn write(&self, site: Site, label: Label, expiry: u32) {
        // SAFETY: by Inside the arrays hold the site, and by Apart nobody else uses it. Labels goes on holding, since
        // the label comes from the arrays.
        unsafe {
            *self.labels.at(site) = label;
            if self.logarithms.is_some() {
                *self.expiry.at(site) = expiry;
            }
        }
    }

    /// # Safety
    /// As for [`SharedLattice::write`], and `at` must be the target's position.
    #[inline(never)]
    unsafe fn write_images(&self, target: Site, at: Point, label: Label, expiry: u32) -> Images {
        let mut images = Images { count: 0, last: target };
        self.grid.for_each_image(at, |image| {
            // SAFETY: Inside and Apart, from the caller: an image lies in the halo, and is read only by the slabs that
            // could read the target itself.
            unsafe { self.write(image, label, expiry) };
            if image != target {
                images.count += 1;
                images.last = image;
            }
        });
        images
    }

    /// # Safety
    /// Inside and Apart for the target. The plain variant must be that of a square lattice.
    #[inline(always)]
    unsafe fn neighbours_are_listed<I: Instructions, const AXES: usize>(&self, target: Site) -> bool {
        if !I::PLAIN && self.grid.copy.offsets.len() != moore(AXES, false) {
            // SAFETY: Inside and Apart, from the caller. The offset is one of the grid's own.
            let is_listed = |offset: i32| unsafe { *self.listed.at(beside(target, offset)) };
            return self.grid.copy.offsets.iter().fold(1, |all, &offset| all & is_listed(offset)) == 1;
        }
        let [_, row, plane] = self.stride;
        let three = u32::from_ne_bytes([1, 1, 1, 0]);
        let mut all = three;
        for z in if AXES == 2 { 0..1 } else { -1..2 } {
            for y in -1..2 {
                let first = target.wrapping_add_signed(z * plane as isize + y * row as isize - 1);
                // SAFETY: Inside and Apart, from the caller. The fourth flag is two from the target, and no halo is
                // narrower than that.
                all &= unsafe { self.listed.around(first, 0, 3).cast::<u32>().read_unaligned() };
            }
        }
        all == three
    }
}

impl SlabSweep {
    /// Where an owner's counters are written.
    ///
    /// # Safety
    /// The label must come from the arrays.
    #[inline(always)]
    unsafe fn record_of(&mut self, lattice: &SharedLattice, label: Label) -> *mut CellRecord {
        // SAFETY: Labels.
        let of_cell = unsafe { lattice.records.at(slot_of(label)) };
        select_unpredictable(slot_of(label) == 0, &raw mut self.medium_record, of_cell)
    }

    /// As [`SlabSweep::record_of`], for its box.
    #[inline(always)]
    unsafe fn bounds_of(&mut self, lattice: &SharedLattice, label: Label) -> *mut Bounds {
        // SAFETY: Labels.
        let of_cell = unsafe { lattice.bounds.at(slot_of(label)) };
        select_unpredictable(slot_of(label) == 0, &raw mut self.medium_bounds, of_cell)
    }

    /// Makes the copy, or defers it. Returns the draws of the batch that it has made stale.
    ///
    /// # Safety
    /// That of a [`Trade`], whose labels must differ. In a slab's turn neither of its cells may be long.
    #[inline(always)]
    pub unsafe fn copy<I: Instructions, const AXES: usize>(
        &mut self,
        lattice: &SharedLattice,
        trade: &Trade,
        random: u32,
        batch: &Batch,
    ) -> u32 {
        let target = trade.offer.target;
        let space = &lattice.grid.space;
        let hexagonal = AXES == 2 && I::is_hexagonal(lattice);
        let at = lattice.grid.point_in::<AXES>(target, hexagonal);
        let has_few_neighbours = AXES == 2 && I::PLAIN;
        // SAFETY: Inside, Labels, Apart and Features, from `trade`. The terms are told while its labels are still
        // true. Apart goes on holding, since the gainer's box is stretched before the site is written. A pointer from
        // `record_of` or `bounds_of` is used up before anything else uses what it points to.
        unsafe {
            // Read early, so that these cache misses overlap with the gainer's.
            let all_listed =
                lattice.crowded || (!has_few_neighbours && lattice.neighbours_are_listed::<I, AXES>(target));
            prefetch(lattice.bounds.address(slot_of(trade.old)));
            let bounds = &*self.bounds_of(lattice, trade.new);
            let mut within = bounds.within::<AXES>(at, space);
            if !bounds.holds::<AXES>(within) {
                let Some(stretched) = self.stretch(lattice, trade.new, at) else {
                    self.deferred.push(DeferredCopy { offer: trade.offer, random });
                    return 0;
                };
                within = stretched;
            }
            if !I::PLAIN && !lattice.terms.is_empty() {
                lattice.tell_terms(trade.offer, trade.new, trade.old);
            }

            let bounds = self.bounds_of(lattice, trade.new);
            let fine = (*bounds).fine(within, hexagonal);
            for (sum, along) in (*bounds).sums.iter_mut().zip(fine).take(AXES) {
                *sum += i64::from(along);
            }
            let gainer = self.record_of(lattice, trade.new);
            (*gainer).volume += 1.0;
            (*gainer).perimeter += f64::from(trade.contacts.gainer_pairs);
            let expiry = lattice.now + (*gainer).act_max;

            if lattice.record(trade.old).volume == 1.0 {
                self.note_loss(lattice, trade.old);
            }
            let bounds = self.bounds_of(lattice, trade.old);
            let fine = (*bounds).fine((*bounds).within::<AXES>(at, space), hexagonal);
            for (sum, along) in (*bounds).sums.iter_mut().zip(fine).take(AXES) {
                *sum -= i64::from(along);
            }
            let loser = self.record_of(lattice, trade.old);
            (*loser).volume -= 1.0;
            (*loser).perimeter += f64::from(trade.contacts.loser_pairs);

            lattice.write(target, trade.new, expiry);
            let mut stale = I::involving(batch, target as u32);
            let near_edge = lattice.grid.is_near_edge::<AXES>(at);
            if near_edge {
                let images = lattice.write_images(target, at, trade.new, expiry);
                stale |= match images.count {
                    0 => 0,
                    1 => I::involving(batch, images.last as u32),
                    _ => ALL_DRAWS,
                };
            }
            self.counts.copies += 1;
            if lattice.keeps_journal {
                self.journal.push(target as u32);
            }
            if all_listed {
                return stale;
            }
            if has_few_neighbours && !near_edge && self.is_inner_layer(at[1], space.size[1]) {
                self.list_ring(lattice, target, trade.old, moore(AXES, hexagonal));
            } else {
                self.list_neighbours::<I, AXES>(lattice, trade, at, near_edge);
            }
            stale
        }
    }

    /// Grows the gainer's box to hold a site, and gives the site's place in it. `None` if the layout forbids that.
    ///
    /// # Safety
    /// The label must be that of a [`Trade`]'s gainer, and not the medium's, whose stand-in holds every site.
    #[cold]
    unsafe fn stretch(&mut self, lattice: &SharedLattice, label: Label, at: Point) -> Option<Point> {
        let space = &lattice.grid.space;
        // SAFETY: Labels and Apart, from the trade.
        let CellRecord { volume, is_long, .. } = *unsafe { lattice.record(label) };
        // SAFETY: Labels and Apart, from the trade: no other thread uses the box of a cell of its copy.
        let bounds = unsafe { &mut *lattice.bounds.at(slot_of(label)) };
        let mut stretched = *bounds;
        stretched.stretch(at, volume as i64, space);
        if !is_long {
            let span = stretched.extent[lattice.grid.slab_axis()];
            if span > self.widest_allowed {
                return None;
            }
            self.widest = self.widest.max(span);
        }
        *bounds = stretched;
        if bounds.nearly_encircles(4, space) {
            self.nearly_round.push(slot_of(label));
        }
        Some(bounds.within::<3>(at, space))
    }

    /// # Safety
    /// The label must be that of a [`Trade`]'s loser.
    #[cold]
    unsafe fn note_loss(&mut self, lattice: &SharedLattice, label: Label) {
        // SAFETY: Labels and Apart, from the trade.
        let last_seen = unsafe { lattice.bounds_of(label) }.centre(1.0, &lattice.grid.space);
        self.emptied.push(Emptied { slot: slot_of(label), last_seen });
    }

    /// How many layers one lies above the slab's first, round the lattice.
    #[inline(always)]
    fn height_of(&self, layer: i32, layers: i32) -> i32 {
        let above_first = layer - self.first_layer;
        above_first + (layers & above_first >> 31)
    }

    #[inline(always)]
    fn is_inner_layer(&self, layer: i32, layers: i32) -> bool {
        (1..self.thickness - 1).contains(&self.height_of(layer, layers))
    }

    /// As [`SlabSweep::list_neighbours`], but without a branch: it is quicker to go through all than to ask whether any
    /// is missing.
    ///
    /// # Safety
    /// Inside and Apart for the target. It must have `count` copy neighbours, eight at most and all in this slab.
    #[inline(always)]
    unsafe fn list_ring(&mut self, lattice: &SharedLattice, target: Site, loser: Label, count: usize) {
        self.list.reserve(8);
        let length = self.list.len();
        let room = Unchecked::new(self.list.spare_capacity_mut());
        let mut added = 0;
        // SAFETY: Inside and Apart, from the caller, for the neighbours too. There is room for eight more, as
        // reserved above, and each place is written before it is counted.
        unsafe {
            for &offset in &lattice.registers.copy_offsets[0][..count] {
                let neighbour = beside(target, offset);
                let was_listed = *lattice.listed.at(neighbour);
                let trades = u8::from(lattice.label(neighbour) == loser);
                *lattice.listed.at(neighbour) = was_listed | trades;
                *room.at(added) = MaybeUninit::new(neighbour as u32);
                added += usize::from(trades & !was_listed);
            }
            self.list.set_len(length + added);
        }
    }

    /// Lists the loser's sites beside the target. Any other neighbour is frozen, or could trade with the target before
    /// and is listed already.
    ///
    /// # Safety
    /// Inside and Apart for the trade's target, whose position `at` must be.
    #[inline(always)]
    unsafe fn list_neighbours<I: Instructions, const AXES: usize>(
        &mut self,
        lattice: &SharedLattice,
        trade: &Trade,
        at: Point,
        near_edge: bool,
    ) {
        let grid = lattice.grid;
        let target = trade.offer.target;
        let count = if I::PLAIN { moore(AXES, I::is_hexagonal(lattice)) } else { grid.copy.steps.len() };
        for (steps, offsets) in grid.copy.steps[..count].chunks(32).zip(grid.copy.offsets[..count].chunks(32)) {
            // SAFETY: Inside and Apart, from the caller. The offset is one of the grid's own.
            let is_listed = |offset: i32| u32::from(unsafe { *lattice.listed.at(beside(target, offset)) });
            let listed = offsets.iter().rev().fold(0, |bits, &offset| 2 * bits + is_listed(offset));
            let mut missing = listed ^ u32::MAX >> (32 - offsets.len());
            while missing != 0 {
                let index = missing.trailing_zeros() as usize;
                missing &= missing - 1;
                let mut there = grid.space.beside(at, steps[index]);
                let mut neighbour = beside(target, offsets[index]);
                // SAFETY: Inside and Apart, from the caller. The offset is one of the grid's own.
                if unsafe { lattice.label(neighbour) } != trade.old {
                    continue;
                }
                if near_edge {
                    for (along, size) in there.iter_mut().zip(grid.space.size).take(AXES) {
                        *along += size * (i32::from(*along < 0) - i32::from(*along >= size));
                    }
                    neighbour = grid.site(there);
                }
                // SAFETY: Apart, from the caller. Inside holds for the neighbour too: a site of the loser is not
                // beyond a closed edge, and one beyond a periodic edge has just been wrapped.
                if unsafe { lattice.listed.at(neighbour).replace(1) } == 1 {
                    continue;
                }
                if self.height_of(there[AXES - 1], grid.space.size[AXES - 1]) >= self.thickness {
                    self.outboxes[usize::from(steps[index][AXES - 1] > 0)].push(neighbour as u32);
                } else {
                    self.list.push(neighbour as u32);
                }
            }
        }
    }
}
