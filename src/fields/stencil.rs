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

    /// One row of each site's summed conductances, its leak included.
    pub fn conductance(&self, row: usize, out: &mut [f64]) {
        let (shape, width) = (&self.shape, out.len());
        let (along, leak) = (shape.row(&self.faces[0], row), shape.row(&self.leak, row));
        (0..width).for_each(|x| out[x] = leak[x] + along[x] + along[if x == 0 { width - 1 } else { x - 1 }]);
        for axis in 1..shape.axes {
            for other in [shape.beside(row, axis)[0]].into_iter().filter(|&before| before != row).chain([row]) {
                out.iter_mut().zip(shape.row(&self.faces[axis], other)).for_each(|(sum, face)| *sum += face);
            }
        }
    }

    /// The same problem on blocks of two sites a side.
    pub fn coarsen(&self, level: usize, coarse: &mut Stencil) {
        let fine = self.shape;
        coarse.shape = Shape { size: fine.size.map(|n| n.div_ceil(2)), ..fine };
        let Stencil { shape, faces, own, leak } = coarse;
        for array in faces[..fine.axes].iter_mut().chain([&mut *own, &mut *leak]) {
            array.clear();
            array.resize(shape.sites(), 0.0);
        }
        // A block's centre is further from its neighbour's, and from a held edge, than a site's is.
        let to_edge = (f64::from(1 << level) + 1.0) / (f64::from(2 << level) + 1.0);
        for row in 0..fine.size[1] * fine.size[2] {
            let (at, first) = (fine.place(row), self.first_of_coarse_row(row));
            let gather = |from: &[f64], into: &mut [f64], factor: f64| {
                into[first..]
                    .iter_mut()
                    .zip(fine.row(from, row).chunks(2))
                    .for_each(|(sum, pair)| *sum += factor * pair.iter().sum::<f64>());
            };
            gather(&self.own, own, 1.0);
            gather(&self.leak, leak, to_edge);
            for axis in (0..fine.axes).filter(|&axis| shape.size[axis] > 1) {
                if axis == 0 {
                    let pairs = fine.row(&self.faces[0], row).chunks(2);
                    faces[0][first..].iter_mut().zip(pairs).for_each(|(sum, pair)| *sum += 0.5 * pair[pair.len() - 1]);
                } else if at[axis] % 2 == 1 || at[axis] + 1 == fine.size[axis] {
                    gather(&self.faces[axis], &mut faces[axis], 0.5);
                }
            }
        }
    }

    /// Where the blocks that hold a row's sites begin, on the next coarser level.
    pub fn first_of_coarse_row(&self, row: usize) -> usize {
        let ([_, y, z], [width, height, _]) = (self.shape.place(row), self.shape.size.map(|n| n.div_ceil(2)));
        (z / 2 * height + y / 2) * width
    }
}
