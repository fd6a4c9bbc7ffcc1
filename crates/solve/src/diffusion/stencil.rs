//! The operator `A c = (own + leak) c - div(D grad c)`, with coefficients that vary from site to site.

use morula_base::threads::Threads;
use morula_base::vectorised;

use super::hexagonal::{self, SLANTED, Slant};
use super::shape::{Face, Shape};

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
    /// Sets the conductances from each site's diffusion coefficient.
    pub fn lay_faces(&mut self, shape: Shape, diffusion: &[f64], mean: Mean, threads: &dyn Threads) {
        self.shape = shape;
        let share = if shape.hexagonal { hexagonal::CONDUCTANCE } else { 1.0 };
        for (axis, faces) in self.faces.iter_mut().enumerate().take(shape.axes) {
            shape.fill_rows(faces, threads, |row, out| {
                let here = shape.row(diffusion, row);
                let last = here.len() - 1;
                let next = match axis {
                    0 => {
                        out[last] = if shape.periodic[0] { share * mean.of(here[last], here[0]) } else { 0.0 };
                        &here[1..]
                    }
                    _ if shape.beside(row, axis)[1] == row => return out.fill(0.0),
                    _ => shape.row(diffusion, shape.beside(row, axis)[1]),
                };
                for ((out, &here), &next) in out.iter_mut().zip(here).zip(next) {
                    *out = share * mean.of(here, next);
                }
            });
        }
        if shape.hexagonal {
            shape.fill_rows(&mut self.faces[SLANTED], threads, |row, out| {
                out.fill(0.0);
                for Slant { along, neighbour, face } in shape.slants_to(row, 1) {
                    for ((out, &here), &next) in
                        out[along].iter_mut().zip(&diffusion[face..]).zip(&diffusion[neighbour..])
                    {
                        *out = share * mean.of(here, next);
                    }
                }
            });
        }
    }

    pub fn conductance(&self, face: Face) -> f64 {
        self.faces[face.axis][face.site]
    }

    /// What a site loses, for each unit of its value, other than to its neighbours.
    pub fn sink(&self, site: usize) -> f64 {
        self.own[site] + self.leak[site]
    }

    /// One row of `A c`. It is summed from differences, so that fast diffusion does not drown `own`.
    pub fn apply(&self, values: &[f64], row: usize, out: &mut [f64]) {
        vectorised!({
            let shape = &self.shape;
            let width = out.len();
            let [c, own, leak, along] =
                [values, &self.own, &self.leak, &self.faces[0]].map(|array| &shape.row(array, row)[..width]);
            // Slices of one length, so that the loop has no bounds checks and vectorises.
            let inner = width.saturating_sub(2);
            let [before, left] = [c, along].map(|row| &row[..inner]);
            let [middle, right, owns, leaks] = [c, along, own, leak].map(|row| &row[1..][..inner]);
            let after = &c[width - inner..][..inner];
            let inside = &mut out[1..][..inner];
            for x in 0..inner {
                inside[x] = (owns[x] + leaks[x]) * middle[x]
                    + left[x] * (middle[x] - before[x])
                    + right[x] * (middle[x] - after[x]);
            }
            for [before, x, after] in shape.row_ends() {
                out[x] = (own[x] + leak[x]) * c[x] + along[before] * (c[x] - c[before]) + along[x] * (c[x] - c[after]);
            }
            for axis in 1..shape.axes {
                let [before, after] = shape.beside(row, axis);
                let [below, above] = [before, after].map(|row| &shape.row(values, row)[..width]);
                let [down, up] = [before, row].map(|row| &shape.row(&self.faces[axis], row)[..width]);
                let c = &c[..width];
                for x in 0..width {
                    out[x] += down[x] * (c[x] - below[x]) + up[x] * (c[x] - above[x]);
                }
            }
            shape.add_slanted(row, [&self.faces[SLANTED], values], out, |out, conductance, [own, other]| {
                *out += conductance * (own - other);
            });
        })
    }

    /// For each site, the sum of the sizes of the terms in `A c`. Their rounding is in proportion to it.
    pub fn traffic(&self, values: &[f64]) -> Vec<f64> {
        let mut traffic: Vec<f64> = values.iter().enumerate().map(|(site, c)| self.sink(site) * c.abs()).collect();
        self.shape.for_each_face(|face| {
            let flux = self.conductance(face) * (values[face.site] - values[face.next]).abs();
            traffic[face.site] += flux;
            traffic[face.next] += flux;
        });
        traffic
    }
}

/// How the diffusion coefficient between two sites follows from theirs. It is 0 if either is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Mean {
    #[default]
    Harmonic,
    Arithmetic,
}

impl Mean {
    #[inline(always)]
    pub(super) fn of(self, a: f64, b: f64) -> f64 {
        match self {
            Mean::Harmonic => harmonic_mean(a, b),
            Mean::Arithmetic if (a == 0.0) | (b == 0.0) => 0.0,
            Mean::Arithmetic => 0.5 * (a + b),
        }
    }
}

/// In a form that cannot underflow to 0.
#[inline(always)]
fn harmonic_mean(a: f64, b: f64) -> f64 {
    let (low, high) = if a < b { (a, b) } else { (b, a) };
    // Computed in any case, so that it vectorises.
    let mean = 2.0 * low * (high / (low + high));
    if a == b { a } else { mean }
}
