//! From the faces of a cell to its triangles and normals.

use morula_base::vector::{dot, minus, plus, unit};

use super::Surface;
use super::net::KnotIndex;

pub struct Quad {
    pub knots: [KnotIndex; 4],
    pub is_drawn: bool,
}

/// What a knot is to the cell that is being made.
#[derive(Clone, Copy, Default)]
struct Use {
    /// The sum of the areas around it, as vectors.
    outwards: [f64; 3],
    vertex: Option<u32>,
}

pub struct Mesher {
    /// By knot.
    positions: Vec<[f32; 3]>,
    uses: Vec<Use>,
}

impl Mesher {
    pub fn new(positions: Vec<[f32; 3]>) -> Mesher {
        Mesher { uses: vec![Use::default(); positions.len()], positions }
    }

    pub fn surface(&mut self, cell: u32, quads: &[Quad]) -> Surface {
        for quad in quads {
            let area = self.area(quad);
            for knot in quad.knots {
                let outwards = &mut self.uses[knot as usize].outwards;
                *outwards = plus(*outwards, area);
            }
        }
        let mut surface = Surface {
            cell,
            positions: Vec::with_capacity(2 * quads.len()),
            normals: Vec::with_capacity(2 * quads.len()),
            triangles: Vec::with_capacity(2 * quads.len()),
        };
        for quad in quads.iter().filter(|quad| quad.is_drawn) {
            let [a, b, c, d] = quad.knots.map(|knot| self.vertex(knot, quad, &mut surface));
            let halves = if self.splits_at_first(quad) { [[a, b, c], [a, c, d]] } else { [[b, c, d], [b, d, a]] };
            surface.triangles.extend(halves);
        }
        for knot in quads.iter().flat_map(|quad| quad.knots) {
            self.uses[knot as usize] = Use::default();
        }
        surface
    }

    fn corners(&self, quad: &Quad) -> [[f64; 3]; 4] {
        quad.knots.map(|knot| self.positions[knot as usize].map(f64::from))
    }

    /// Twice its area, as a vector that points outwards.
    fn area(&self, quad: &Quad) -> [f64; 3] {
        let [a, b, c, d] = self.corners(quad);
        cross(minus(c, a), minus(d, b))
    }

    /// Whether the diagonal from its first corner folds it less. The cell on its other side finds the same.
    fn splits_at_first(&self, quad: &Quad) -> bool {
        let [a, b, c, d] = self.corners(quad);
        let turn = |before, at, after| cross(minus(after, at), minus(before, at));
        dot(turn(a, b, c), turn(c, d, a)) >= dot(turn(d, a, b), turn(b, c, d))
    }

    fn vertex(&mut self, knot: KnotIndex, quad: &Quad, surface: &mut Surface) -> u32 {
        let Use { outwards, vertex } = self.uses[knot as usize];
        if let Some(vertex) = vertex {
            return vertex;
        }
        // Where two sites of a cell touch by a corner only, their faces can cancel.
        let normal = unit(outwards).or_else(|| unit(self.area(quad)));
        let vertex = surface.positions.len() as u32;
        surface.positions.push(self.positions[knot as usize]);
        surface.normals.push(normal.unwrap_or([0.0, 0.0, 1.0]).map(|part| part as f32));
        self.uses[knot as usize].vertex = Some(vertex);
        vertex
    }
}

pub fn cross(a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}
