//! The surfaces that can be seen from one side, of a copy of the lattice's sites.

use morula_base::space::points;
use morula_potts::PackedLattice;

use super::block::{Block, is_open};
use super::mesh::{Mesher, Quad};
use super::net::{Net, REACH};
use super::tiling::Tiling;
use super::{Cut, Surface};
use crate::window::{Sample, Window};

/// A site may show between others, or once they are smoothed, if it lies no further than this behind them.
const SLACK: f32 = 5.0;

pub struct Excerpt(Block);

impl Excerpt {
    /// The `part` of the sample must hold all its cells.
    pub fn of(lattice: &PackedLattice, sample: Sample, part: Window, cut: Option<Cut>) -> Excerpt {
        Excerpt(Block::of_sample(lattice, sample, part, cut))
    }

    /// For an eye far away. `axes` point to its right, to its top and towards it, which must be towards higher x, y
    /// and z. Each surface has its cell's slot in place of the id.
    pub fn seen(&self, axes: [[f32; 3]; 3]) -> Vec<Surface> {
        let block = &self.0;
        let tiling = Tiling::of(block);
        let mut net = Net::new(block, &tiling);
        let mut by_slot: Vec<Vec<Quad>> = Vec::new();
        for site in self.foremost(axes) {
            let slot = block.owners[site] as usize;
            by_slot.resize_with(by_slot.len().max(slot + 1), Vec::new);
            for face in tiling.faces.iter().filter(|face| face.is_exposed(block, site)) {
                let knots = face.corners.map(|corner| net.knot_at(corner.seen_from(site)));
                by_slot[slot].push(Quad { knots, is_drawn: true });
            }
        }
        let mut mesher = Mesher::new(net.smooth_alone());
        let cells = (0..).zip(by_slot).filter(|cell| !cell.1.is_empty());
        cells.map(|(slot, quads)| mesher.surface(slot, &quads)).collect()
    }

    /// The sites with an open side towards the eye that no others hide. Most of a tissue's surface is not among them.
    fn foremost(&self, axes: [[f32; 3]; 3]) -> Vec<usize> {
        let block = &self.0;
        let size = block.size.map(|sites| sites as f32);
        let least = axes.map(|axis| (0..3).map(|k| (axis[k] * size[k]).min(0.0)).sum::<f32>() - 2.0);
        let [width, height, _] = axes.map(|axis| (0..3).map(|k| axis[k].abs() * size[k]).sum::<f32>() as usize + 6);
        let mut nearest = vec![f32::MIN; width * height];
        let mut facing = Vec::new();
        self.for_each_facing(|site, at| {
            let [right, up, near] = [0, 1, 2].map(|k| (0..3).map(|j| axes[k][j] * at[j]).sum::<f32>() - least[k]);
            let square = up as usize * width + right as usize;
            // A site is wider than a square, and the squares between two sites must not be taken for holes.
            for covered in [square, square + 1, square + width, square + width + 1] {
                nearest[covered] = nearest[covered].max(near);
            }
            facing.push((site, square, near));
        });
        let is_seen = |&(_, square, near): &(usize, usize, f32)| {
            let rows = [square - width, square, square + width, square + 2 * width];
            let around = rows.iter().flat_map(|middle| &nearest[middle - 1..middle + 3]);
            around.fold(false, |is_seen, &nearest| is_seen | (nearest <= near + SLACK))
        };
        facing.into_iter().filter(is_seen).map(|facing| facing.0).collect()
    }

    /// Visits the cells' sites that are open towards higher x, y or z, each with its coordinates in the block.
    fn for_each_facing(&self, mut visit: impl FnMut(usize, [f32; 3])) {
        let block = &self.0;
        let [columns, rows, planes] = block.size.map(|sites| sites - 2 * REACH);
        let mut are_facing = vec![false; columns as usize];
        for first in points([REACH; 3], [1, rows, planes]) {
            let start = block.offset(first) as usize;
            let row = |step| &block.owners[start + block.offset(step) as usize..][..are_facing.len()];
            let [own, after, behind, above] = [[0; 3], [1, 0, 0], [0, 1, 0], [0, 0, 1]].map(row);
            for (x, is_facing) in are_facing.iter_mut().enumerate() {
                *is_facing = !is_open(own[x]) & (is_open(after[x]) | is_open(behind[x]) | is_open(above[x]));
            }
            for x in (0..are_facing.len()).filter(|&x| are_facing[x]) {
                visit(start + x, [(first[0] + x as i32) as f32, first[1] as f32, first[2] as f32]);
            }
        }
    }
}
