//! The net of the corners and edges that lie between different owners, and its smoothing.

use std::array;

use super::block::{AWAY, Block};
use super::tiling::{AROUND_EDGES, Corner, Tiling};

/// In each round, a knot moves this share of the way to the mean of its neighbours. The last round undoes the
/// shrinking that the others cause, as in Taubin's smoothing.
const ROUNDS: [f32; 4] = [0.6, 0.8, 1.0, -2.3];

/// No site that is more steps than this from a cell has a bearing on its surface.
pub const REACH: i32 = ROUNDS.len() as i32;

/// A knot's number. Knot 0 stands for none, and never moves.
pub type KnotIndex = u32;

struct Knot {
    corner: Corner,
    /// A bit for each of its edges that is in the net.
    edges: u8,
    /// A bit for each axis along which it may not move, because it lies in a cut or an edge of the lattice.
    pinned: u8,
    /// One over its number of neighbours, or 0.
    weight: f32,
    /// From its corner to the mean of its neighbours' corners.
    pull: [f32; 3],
}

/// Only the knots that are asked for are made, and those that bear on them.
pub struct Net<'a> {
    block: &'a Block,
    tiling: &'a Tiling,
    knots: Vec<Knot>,
    by_corner: Vec<KnotIndex>,
}

impl<'a> Net<'a> {
    pub fn new(block: &'a Block, tiling: &'a Tiling) -> Net<'a> {
        let none = Knot { corner: Corner { site: 0, sort: 0 }, edges: 0, pinned: 0, weight: 0.0, pull: [0.0; 3] };
        Net { block, tiling, knots: vec![none], by_corner: vec![0; block.owners.len() * tiling.sorts.len()] }
    }

    fn key(&self, corner: Corner) -> usize {
        corner.site * self.tiling.sorts.len() + corner.sort
    }

    #[inline]
    pub fn knot_at(&mut self, corner: Corner) -> KnotIndex {
        let key = self.key(corner);
        if self.by_corner[key] == 0 {
            self.by_corner[key] = self.knots.len() as KnotIndex;
            self.add_knot(corner);
        }
        self.by_corner[key]
    }

    fn add_knot(&mut self, corner: Corner) {
        let sort = &self.tiling.sorts[corner.sort];
        let owners = sort.sites.map(|offset| self.block.owners[corner.site.wrapping_add_signed(offset)]);
        let mut edges = 0_u8;
        let mut sum = [0.0; 3];
        for (number, (edge, [a, b, c, d])) in sort.edges.iter().zip(AROUND_EDGES).enumerate() {
            let differences = (owners[a] ^ owners[b]) | (owners[a] ^ owners[c]) | (owners[a] ^ owners[d]);
            let is_in_net = u8::from(differences & !AWAY != 0);
            edges |= is_in_net << number;
            sum = array::from_fn(|axis| sum[axis] + edge.vector[axis] * f32::from(is_in_net));
        }
        let mut pinned = 0;
        for axis in 0..3 {
            let across = |differences, low: &usize| differences | (owners[*low] ^ owners[low + (1 << axis)]);
            pinned |= u8::from(AROUND_EDGES[2 * axis].iter().fold(0, across) & AWAY != 0) << axis;
        }
        let weight = if edges == 0 { 0.0 } else { 1.0 / edges.count_ones() as f32 };
        self.knots.push(Knot { corner, edges, pinned, weight, pull: sum.map(|part| part * weight) });
    }

    /// Where each knot that has been asked for comes to lie.
    pub fn smooth(mut self) -> Vec<[f32; 3]> {
        // A round needs one more ring of neighbours than the next. `within[n]` knots are at most n edges away.
        let mut within = vec![self.knots.len()];
        let mut neighbours = Vec::new();
        for ring in 1..ROUNDS.len() {
            neighbours.extend((neighbours.len()..within[ring - 1]).map(|knot| self.neighbours_of(knot)));
            within.push(self.knots.len());
        }
        self.relax(&neighbours, &within)
    }

    /// The same, but all other knots stay at their corners. That is much quicker, and rougher where the two meet.
    pub fn smooth_alone(self) -> Vec<[f32; 3]> {
        let neighbours_of = |knot: &Knot| {
            let mut neighbours = [0; 6];
            for (number, edge) in self.tiling.sorts[knot.corner.sort].edges.iter().enumerate() {
                let known = self.by_corner[self.key(edge.end.seen_from(knot.corner.site))];
                neighbours[number] = known * KnotIndex::from(knot.edges >> number & 1);
            }
            neighbours
        };
        let neighbours = Vec::from_iter([[0; 6]].into_iter().chain(self.knots[1..].iter().map(neighbours_of)));
        self.relax(&neighbours, &[self.knots.len(); ROUNDS.len()])
    }

    /// `within` has how many knots each round moves, from the last round to the first.
    fn relax(&self, neighbours: &[[KnotIndex; 6]], within: &[usize]) -> Vec<[f32; 3]> {
        let mut shifts: Vec<[f32; 3]> = self.knots.iter().map(|knot| knot.pull.map(|part| part * ROUNDS[0])).collect();
        for (&share, &count) in ROUNDS.iter().zip(within.iter().rev()).skip(1) {
            let moved = |((knot, neighbours), shift): ((&Knot, &[KnotIndex; 6]), &[f32; 3])| {
                let mut sum = [0.0; 3];
                for &neighbour in neighbours {
                    let theirs = shifts[neighbour as usize];
                    sum = array::from_fn(|axis| sum[axis] + theirs[axis]);
                }
                array::from_fn(|axis| shift[axis] + share * (knot.pull[axis] + knot.weight * sum[axis] - shift[axis]))
            };
            shifts = self.knots[..count].iter().zip(neighbours).zip(&shifts).map(moved).collect();
        }
        self.knots.iter().zip(shifts).map(|(knot, shift)| self.position(knot, shift)).collect()
    }

    fn neighbours_of(&mut self, knot: usize) -> [KnotIndex; 6] {
        let Knot { corner, mut edges, .. } = self.knots[knot];
        let mut neighbours = [0; 6];
        while edges != 0 {
            let number = edges.trailing_zeros() as usize;
            neighbours[number] = self.knot_at(self.tiling.sorts[corner.sort].edges[number].end.seen_from(corner.site));
            edges &= edges - 1;
        }
        neighbours
    }

    fn position(&self, knot: &Knot, shift: [f32; 3]) -> [f32; 3] {
        let site = self.block.position(knot.corner.site);
        let place = self.tiling.sorts[knot.corner.sort].place;
        array::from_fn(|axis| {
            let leeway = if knot.pinned >> axis & 1 == 1 { 0.0 } else { self.tiling.leeway };
            (site[axis] + place[axis]) as f32 + shift[axis].clamp(-leeway, leeway)
        })
    }
}
