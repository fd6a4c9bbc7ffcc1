//! The operator `A c = (own + leak) c - div(D grad c)`, with coefficients that vary from site to site.

use super::shape::Shape;

#[derive(Default)]
pub struct Stencil {
    pub shape: Shape,
    /// The conductance to the next site along each axis; 0 at a closed edge.
    pub faces: [Vec<f64>; 3],
    pub own: Vec<f64>,
    /// The conductance to a held edge.
    pub leak: Vec<f64>,
}

impl Stencil {
    /// One row of `A c`.
    pub fn apply(&self, values: &[f64], row: usize, out: &mut [f64]) {
        let (shape, width) = (&self.shape, out.len());
        let [c, own, leak, along] =
            [values, &self.own, &self.leak, &self.faces[0]].map(|array| &shape.row(array, row)[..width]);
        // Slices of one length, so that the loop has no bounds checks and vectorises.
        let inner = width.saturating_sub(2);
        let (before, middle, after) = (&c[..inner], &c[1..][..inner], &c[width - inner..][..inner]);
        let (owns, leaks, left, right) =
            (&own[1..][..inner], &leak[1..][..inner], &along[..inner], &along[1..][..inner]);
        let inside = &mut out[1..][..inner];
        for x in 0..inner {
            inside[x] = (owns[x] + leaks[x]) * middle[x]
                + left[x] * (middle[x] - before[x])
                + right[x] * (middle[x] - after[x]);
        }
        for (x, before, after) in [(0, width - 1, 1.min(width - 1)), (width - 1, inner, 0)] {
            out[x] = (own[x] + leak[x]) * c[x] + along[before] * (c[x] - c[before]) + along[x] * (c[x] - c[after]);
        }
        for axis in 1..shape.axes {
            let ([before, after], faces) = (shape.beside(row, axis), &self.faces[axis]);
            let (below, above) = (&shape.row(values, before)[..width], &shape.row(values, after)[..width]);
            let (down, up, c) = (&shape.row(faces, before)[..width], &shape.row(faces, row)[..width], &c[..width]);
            for x in 0..width {
                out[x] += down[x] * (c[x] - below[x]) + up[x] * (c[x] - above[x]);
            }
        }
    }
}
