//! Cells as smooth meshes of triangles, by surface nets.
//!
//! A cell's surface is made of the faces of its sites (`tiling`). The corners of all such faces form one net, which is
//! smoothed as a whole (`net`). Where a corner comes to lie depends only on the sites within a few steps (`block`), so
//! two neighbours fit exactly, even if each is extracted alone. Only sums, products, quotients and square roots are
//! used, in a fixed order, so the bytes are the same on every machine.

mod block;
mod excerpt;
mod mesh;
mod net;
#[cfg(test)]
mod tests;
mod tiling;

use morula_base::space::Point;
use morula_potts::PackedLattice;
use morula_potts::lattice::label::Slot;

use self::block::{Block, is_open};
pub(crate) use self::excerpt::Excerpt;
use self::mesh::{Mesher, Quad};
use self::net::Net;
use self::tiling::Tiling;

/// A cell's shape, in the space of centroids: the middle of a site of the square lattice is at its coordinates.
///
/// In two dimensions it is the cell's area, flat at z = 0 and facing up the z axis.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Surface {
    /// The cell's id.
    pub cell: u32,
    /// Where each vertex lies.
    pub positions: Vec<[f32; 3]>,
    /// For each vertex, a unit vector that points out of the cell.
    pub normals: Vec<[f32; 3]>,
    /// Three vertices each, anticlockwise when seen from outside.
    pub triangles: Vec<[u32; 3]>,
}

/// A block of sites to leave out, so that the inside of a tissue shows. The cells that it opens get flat faces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cut {
    from: Point,
    to: Point,
}

impl Cut {
    /// The sites from `from` up to, but not with, `to`. The block may reach past the lattice, and so take away a half
    /// or a wedge of it.
    pub fn between(from: [i32; 3], to: [i32; 3]) -> Cut {
        Cut { from, to }
    }

    fn spans(&self, axis: usize, at: i32) -> bool {
        (self.from[axis]..self.to[axis]).contains(&at)
    }
}

/// Which faces a surface has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Faces {
    /// It is closed.
    All,
    /// Those between two cells are left out. A tissue's surfaces are then closed only together.
    Exposed,
}

/// One closed cell, at a cost in proportion to its box.
///
/// It is in one piece across periodic edges, around the image of its centroid that lies inside the lattice.
pub fn of_cell(lattice: &PackedLattice, slot: Slot, cut: Option<Cut>) -> Surface {
    let (block, sites) = Block::around_cell(lattice, slot, cut);
    extract(&block, &Tiling::of(&block), [(lattice.id(slot), &sites[..])], Faces::All).remove(0)
}

/// The cells that have any such faces, in the order of their ids.
///
/// All lie inside the lattice: a cell that crosses a periodic edge has a piece on each side, closed by a flat face.
pub fn of_tissue(lattice: &PackedLattice, cut: Option<Cut>, faces: Faces) -> Vec<Surface> {
    let block = Block::of_lattice(lattice, cut);
    let tiling = Tiling::of(&block);
    let are_wanted = match faces {
        Faces::All => vec![true; block.owners.len()],
        Faces::Exposed => tiling.exposed_sites(&block),
    };
    let mut sites = vec![Vec::new(); lattice.slots()];
    for (site, (&owner, is_wanted)) in block.owners.iter().zip(are_wanted).enumerate() {
        if is_wanted & !is_open(owner) {
            sites[owner as usize].push(site);
        }
    }
    let slots = lattice.occupied_by_id().into_iter().filter(|&slot| !sites[slot].is_empty());
    extract(&block, &tiling, slots.map(|slot| (lattice.id(slot), &sites[slot][..])), faces)
}

/// `cells` gives each one's id and sites.
fn extract<'a>(
    block: &Block,
    tiling: &Tiling,
    cells: impl IntoIterator<Item = (u32, &'a [usize])>,
    faces: Faces,
) -> Vec<Surface> {
    let mut net = Net::new(block, tiling);
    let cells =
        Vec::from_iter(cells.into_iter().map(|(id, sites)| (id, quads_of(sites, block, tiling, &mut net, faces))));
    let mut mesher = Mesher::new(net.smooth());
    cells.into_iter().map(|(cell, quads)| mesher.surface(cell, &quads)).collect()
}

/// The faces of these sites that bound their cell. Those that are not drawn still round off its normals.
fn quads_of(sites: &[usize], block: &Block, tiling: &Tiling, net: &mut Net, faces: Faces) -> Vec<Quad> {
    let mut quads = Vec::new();
    for &site in sites {
        for face in tiling.faces.iter().filter(|face| face.is_boundary(block, site)) {
            quads.push(Quad {
                knots: face.corners.map(|corner| net.knot_at(corner.seen_from(site))),
                is_drawn: faces == Faces::All || face.is_exposed(block, site),
            });
        }
    }
    quads
}
