//! Making an accepted copy: the sites, the two cells' counters and boxes, and the border list.

use morula_base::space::{Point, plus};

use super::attempt::Trade;
use super::draws::Batch;
use super::lane::Lane;
use super::{Arena, Instructions, moore};
use crate::lattice::Tally;
use crate::lattice::bounds::Bounds;
use crate::lattice::grid::{Site, beside};
use crate::lattice::label::{Label, slot_of};

/// In a mask of touched draws: any later draw may have changed.
const ALL_DRAWS: u32 = u32::MAX;

/// Every method needs its sites to lie inside the lattice and within the caller's reach (facts 1 to 3).
impl Arena<'_> {
    #[inline(always)]
    unsafe fn write(&self, site: Site, label: Label, expiry: u32) {
        // SAFETY: facts 1 and 3.
        unsafe {
            *self.labels.add(site) = label;
            if self.logarithms.is_some() {
                *self.expiry.add(site) = expiry;
            }
        }
    }

    /// Writes the mirror images of a site near an edge. Returns how many there are, and the last.
    #[inline(never)]
    unsafe fn write_images(&self, site: Site, at: Point, label: Label, expiry: u32) -> (u32, Site) {
        let mut images = (0, site);
        self.grid.for_each_image(at, |image| {
            // SAFETY: an image is read only by the slabs that could read the site itself.
            unsafe { self.write(image, label, expiry) };
            images = if image == site { images } else { (images.0 + 1, image) };
        });
        images
    }

    #[inline(always)]
    unsafe fn neighbours_are_listed<I: Instructions, const AXES: usize>(&self, site: Site) -> bool {
        if !I::PLAIN && self.grid.copy.offsets.len() != moore(AXES) {
            // SAFETY: as promised.
            let is_listed = |offset: i32| unsafe { *self.listed.add(beside(site, offset)) };
            return self.grid.copy.offsets.iter().fold(1, |all, &offset| all & is_listed(offset)) == 1;
        }
        let three = u32::from_ne_bytes([1, 1, 1, 0]);
        let mut all = three;
        for z in if AXES == 2 { 0..1 } else { -1..2 } {
            for y in -1..2 {
                let row = site.wrapping_add_signed(z * self.stride[2] as isize + y * self.stride[1] as isize - 1);
                // SAFETY: as promised; the fourth byte is within the halo.
                all &= unsafe { self.listed.add(row).cast::<u32>().read_unaligned() };
            }
        }
        all == three
    }
}

impl Lane {
    /// Where a label's counters are written.
    #[inline(always)]
    fn records(&mut self, arena: &Arena, label: Label) -> (*mut Tally, *mut Bounds) {
        let slot = slot_of(label);
        let (tally, bounds) = (arena.tallies.wrapping_add(slot), arena.bounds.wrapping_add(slot));
        let choose = slot == 0;
        (
            std::hint::select_unpredictable(choose, &raw mut self.medium.0, tally),
            std::hint::select_unpredictable(choose, &raw mut self.medium.1, bounds),
        )
    }

    /// Returns the draws of the batch that the copy has made stale.
    #[inline(always)]
    pub(super) unsafe fn copy<I: Instructions, const AXES: usize>(
        &mut self,
        arena: &Arena,
        trade: &Trade,
        random: u32,
        batch: &Batch,
    ) -> u32 {
        let (site, space) = (trade.offer.target, &arena.grid.space);
        let at = arena.grid.point_in::<AXES>(site);
        // SAFETY: facts 1 to 3. Each pointer from `records` is used up before the lane is used again.
        unsafe {
            let has_few_neighbours = AXES == 2 && I::PLAIN;
            // Read early, so that these cache misses overlap with the gainer's.
            let all_listed = arena.crowded || (!has_few_neighbours && arena.neighbours_are_listed::<I, AXES>(site));
            I::prefetch(arena.bounds.wrapping_add(slot_of(trade.old)));
            let (_, bounds) = self.records(arena, trade.new);
            let mut within = (*bounds).within::<AXES>(at, space);
            if !(*bounds).holds::<AXES>(within) {
                let Some(stretched) = self.stretch(arena, trade.new, at) else {
                    self.deferred.push((trade.offer, random));
                    return 0;
                };
                within = stretched;
            }
            let (gainer, bounds) = self.records(arena, trade.new);
            (0..AXES).for_each(|axis| (*bounds).sums[axis] += i64::from(within[axis]));
            (*gainer).volume += 1.0;
            (*gainer).perimeter += f64::from(trade.census.gainer_pairs);
            let expiry = arena.now + (*gainer).act_max;

            if arena.tally(trade.old).volume == 1.0 {
                self.note_loss(arena, trade.old);
            }
            let (loser, bounds) = self.records(arena, trade.old);
            let within = (*bounds).within::<AXES>(at, space);
            (0..AXES).for_each(|axis| (*bounds).sums[axis] -= i64::from(within[axis]));
            (*loser).volume -= 1.0;
            (*loser).perimeter += f64::from(trade.census.loser_pairs);

            arena.write(site, trade.new, expiry);
            let (mut touched, near_edge) = (I::involving(batch, site as u32), arena.grid.is_near_edge::<AXES>(at));
            if near_edge {
                let (images, image) = arena.write_images(site, at, trade.new, expiry);
                touched |= match images {
                    0 => 0,
                    1 => I::involving(batch, image as u32),
                    _ => ALL_DRAWS,
                };
            }
            self.counts.copies += 1;
            if arena.keeps_journal {
                self.journal.push(site as u32);
            }
            if all_listed {
                return touched;
            }
            if has_few_neighbours && !near_edge && self.is_inner_layer(at[1], space.size[1]) {
                self.list_ring(arena, site, trade.old);
            } else {
                self.list_neighbours::<I, AXES>(arena, trade, at, near_edge);
            }
            touched
        }
    }

    /// Grows the gainer's box to hold a site, and gives the site's place in it. `None` if the layout forbids that.
    #[cold]
    unsafe fn stretch(&mut self, arena: &Arena, label: Label, at: Point) -> Option<Point> {
        let (slot, space, axis) = (slot_of(label), &arena.grid.space, arena.grid.slab_axis());
        // SAFETY: facts 2 and 3. The medium's box holds every site, so this is a cell.
        let (bounds, volume) = unsafe { (&mut *arena.bounds.add(slot), arena.tally(label).volume) };
        let mut stretched = *bounds;
        stretched.stretch(at, volume as i64, space);
        if stretched.extent[axis] > self.widest_allowed {
            return None;
        }
        *bounds = stretched;
        self.widest = self.widest.max(bounds.extent[axis]);
        if bounds.nearly_encircles(4, space) {
            self.nearly_round.push(slot);
        }
        Some(bounds.within::<3>(at, space))
    }

    #[cold]
    unsafe fn note_loss(&mut self, arena: &Arena, label: Label) {
        // SAFETY: facts 2 and 3.
        let bounds = unsafe { &*arena.bounds.add(slot_of(label)) };
        self.emptied.push((slot_of(label), bounds.centre(1.0, &arena.grid.space)));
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

    /// As [`Lane::list_neighbours`], for eight neighbours that all lie in this slab. Without a branch it is quicker to
    /// go through them all than to ask whether any is missing.
    #[inline(always)]
    unsafe fn list_ring(&mut self, arena: &Arena, site: Site, loser: Label) {
        self.list.reserve(8);
        let (sites, mut length) = (self.list.as_mut_ptr(), self.list.len());
        // SAFETY: facts 1 and 3. There is room for eight more, and each place is written before it is counted.
        unsafe {
            for &offset in &arena.physics.copy_offsets[0] {
                let neighbour = beside(site, offset);
                let (was_listed, trades) = (*arena.listed.add(neighbour), u8::from(arena.label(neighbour) == loser));
                *arena.listed.add(neighbour) = was_listed | trades;
                sites.add(length).write(neighbour as u32);
                length += usize::from(trades & !was_listed);
            }
            self.list.set_len(length);
        }
    }

    #[inline(always)]
    unsafe fn list_neighbours<I: Instructions, const AXES: usize>(
        &mut self,
        arena: &Arena,
        trade: &Trade,
        at: Point,
        near_edge: bool,
    ) {
        let (grid, site) = (arena.grid, trade.offer.target);
        let count = if I::PLAIN { moore(AXES) } else { grid.copy.steps.len() };
        for (steps, offsets) in grid.copy.steps[..count].chunks(32).zip(grid.copy.offsets[..count].chunks(32)) {
            // SAFETY: facts 1 and 3.
            let is_listed = |offset: i32| u32::from(unsafe { *arena.listed.add(beside(site, offset)) });
            let listed = offsets.iter().rev().fold(0, |bits, &offset| 2 * bits + is_listed(offset));
            let mut missing = listed ^ u32::MAX >> (32 - offsets.len());
            while missing != 0 {
                let index = missing.trailing_zeros() as usize;
                missing &= missing - 1;
                let (mut there, mut neighbour) = (plus(at, steps[index]), beside(site, offsets[index]));
                // SAFETY: facts 1 and 3. A site of the loser is not beyond a closed edge.
                unsafe {
                    // Any other neighbour is frozen, or could trade with the site before and is listed.
                    if arena.label(neighbour) != trade.old {
                        continue;
                    }
                    if near_edge {
                        for (c, size) in there.iter_mut().zip(grid.space.size).take(AXES) {
                            *c += size * (i32::from(*c < 0) - i32::from(*c >= size));
                        }
                        neighbour = grid.site(there);
                    }
                    if std::mem::replace(&mut *arena.listed.add(neighbour), 1) == 1 {
                        continue;
                    }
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
