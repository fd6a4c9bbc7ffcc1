//! A copy of the sites that an extraction reads, without edges or wrapping.

use std::array;
use std::ops::Range;

use morula_base::space::{Point, Space, plus};
use morula_potts::PackedLattice;
use morula_potts::lattice::label::{Slot, slot_of};

use super::Cut;
use super::net::REACH;
use crate::window::{Sample, Window};

/// Marks a site that is cut away or beyond an edge. It keeps its owner, so that a cut changes no cell's shape.
pub const AWAY: u32 = 1 << 31;

/// Whether one sees through a site with this owner.
pub fn is_open(owner: u32) -> bool {
    (owner == 0) | (owner & AWAY != 0)
}

/// A box of sites, in which a step is a fixed offset. On the hexagonal lattice it is slanted to make that so.
pub struct Block {
    pub space: Space,
    /// Each site's slot, with [`AWAY`].
    pub owners: Vec<u32>,
    /// The first site, not wrapped.
    first: Point,
    pub size: Point,
}

impl Block {
    pub fn of_lattice(lattice: &PackedLattice, cut: Option<Cut>) -> Block {
        let size = lattice.size();
        Block::copy(lattice, [0; 3], size, |axis, at| Layer::new(lattice.space(), axis, at, &(0..size[axis]), cut))
    }

    /// A box of a sample of a cubic lattice. Its sites and the cut are counted as the sample's are.
    pub fn of_sample(lattice: &PackedLattice, sample: Sample, part: Window, cut: Option<Cut>) -> Block {
        let size = sample.size();
        Block::copy(lattice, part.from, part.size, |axis, at| Layer {
            source: sample.layer(lattice.space(), axis, at),
            is_beyond: !(0..size[axis]).contains(&at),
            is_cut: cut.is_some_and(|cut| cut.spans(axis, at)),
        })
    }

    /// With the cell's sites in it that are not cut away. Its margin may hold periodic images of them too.
    pub fn around_cell(lattice: &PackedLattice, slot: Slot, cut: Option<Cut>) -> (Block, Vec<usize>) {
        let space = lattice.space();
        let bounds = lattice.bounds(slot);
        let centre = lattice.centre(slot);
        let corner: Point = array::from_fn(|axis| {
            let laps = if space.periodic[axis] { (centre[axis] / space.extent()[axis]).floor() as i32 } else { 0 };
            bounds.corner[axis] + (bounds.laps[axis] - laps) * space.size[axis]
        });
        let kept: [Range<i32>; 3] = array::from_fn(|axis| match space.periodic[axis] {
            false => 0..space.size[axis],
            // It meets itself, and has to end somewhere.
            true if bounds.extent[axis] == space.size[axis] => corner[axis]..corner[axis] + space.size[axis],
            true => i32::MIN..i32::MAX,
        });
        let block =
            Block::copy(lattice, corner, bounds.extent, |axis, at| Layer::new(space, axis, at, &kept[axis], cut));
        let mut sites = Vec::new();
        lattice.for_each_site(slot, |_, within| sites.push(block.site_at(plus(corner, within))));
        sites.retain(|&site| !is_open(block.owners[site]));
        (block, sites)
    }

    /// A box with a margin. Beyond a closed edge the last layer goes on, so that cells meet the edge squarely.
    fn copy(lattice: &PackedLattice, corner: Point, extent: Point, layer: impl Fn(usize, i32) -> Layer) -> Block {
        let space = *lattice.space();
        let margin: Point = array::from_fn(|axis| if axis < space.axes { REACH } else { 0 });
        let first = space.beside(corner, margin.map(|sites| -sites));
        let mut size: Point = array::from_fn(|axis| extent[axis] + 2 * margin[axis]);
        let slant = if space.hexagonal { size[1] / 2 + 1 } else { 0 };
        size[0] += slant;

        let layers = |axis: usize, range: Range<i32>| Vec::from_iter(range.map(|at| layer(axis, at)));
        let columns = layers(0, first[0] - slant..first[0] + size[0]);
        let rows = layers(1, first[1]..first[1] + size[1]);
        let mut owners = Vec::with_capacity(size.iter().map(|&sites| sites as usize).product());
        for plane in layers(2, first[2]..first[2] + size[2]) {
            for (y, row) in (0..).zip(&rows) {
                let labels = &lattice.labels()[lattice.grid().site([0, row.source, plane.source])..];
                let skipped = space.beside(first, [0, y, 0])[0] - (first[0] - slant);
                owners.extend(columns[skipped as usize..][..size[0] as usize].iter().map(|column| {
                    let is_beyond = column.is_beyond | row.is_beyond | plane.is_beyond;
                    let is_cut = column.is_cut & row.is_cut & plane.is_cut;
                    slot_of(labels[column.source as usize]) as u32 | if is_beyond | is_cut { AWAY } else { 0 }
                }));
            }
        }
        Block { space, owners, first, size }
    }

    pub fn offset(&self, step: Point) -> isize {
        let [x, y, z] = step.map(|sites| sites as isize);
        x + self.size[0] as isize * (y + self.size[1] as isize * z)
    }

    /// Where a site's middle lies.
    pub fn position(&self, site: usize) -> [f64; 3] {
        let [width, height, _] = self.size.map(|sites| sites as usize);
        let step = [site % width, site / width % height, site / width / height].map(|sites| sites as i32);
        self.space.position(self.space.beside(self.first, step))
    }

    fn site_at(&self, [x, y, z]: Point) -> usize {
        let row = [0, y - self.first[1], z - self.first[2]];
        self.offset(plus(row, [x - self.space.beside(self.first, row)[0], 0, 0])) as usize
    }
}

/// One coordinate along one axis of a block.
struct Layer {
    /// The lattice's layer that it is a copy of.
    source: i32,
    is_beyond: bool,
    is_cut: bool,
}

impl Layer {
    fn new(space: &Space, axis: usize, at: i32, kept: &Range<i32>, cut: Option<Cut>) -> Layer {
        let size = space.size[axis];
        let source = if space.periodic[axis] { at.rem_euclid(size) } else { at.clamp(0, size - 1) };
        Layer { source, is_beyond: !kept.contains(&at), is_cut: cut.is_some_and(|cut| cut.spans(axis, source)) }
    }
}
