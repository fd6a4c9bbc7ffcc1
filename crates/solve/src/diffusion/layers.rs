//! One layer of a field in an explicit substep: `next = kept * c + gained + the neighbours' shares`.
//!
//! A layer is held with a margin that stands for what lies beyond its edges, so that one plain loop does all its sites.

use std::ops::Range;

use fearless_simd::f64x8;
use fearless_simd::prelude::*;

use super::shape::eights;
use super::varied::fitted;
use super::{Edge, Equation, Owners};

/// Rows begin at multiples of this many sites, and so many lie before the first and after the last.
const ALIGNMENT: usize = 8;

/// For each site of a layer, as far as they vary: `gained`, `kept`, and the share of all its neighbours, or of each.
pub type Weights<'a> = Vec<&'a mut [f64]>;

/// How much the coefficients differ between owners.
#[derive(Clone, Copy, PartialEq)]
enum Variety {
    None,
    Secretion,
    Loss,
    Diffusion,
}

#[derive(Clone, Copy)]
struct OfOwner {
    kept: f64,
    gained: f64,
    /// The substep's length, as it is fitted to the loss. If diffusion does not vary, it is multiplied by that, and
    /// `kept` is less what diffuses away.
    shared: f64,
}

pub struct Layers<'a, O> {
    equation: &'a Equation<'a, O>,
    variety: Variety,
    by_owner: Vec<OfOwner>,
    pub count: usize,
    /// Of one layer in the field, and in an array with a margin.
    pub sites: usize,
    pub length: usize,
    /// The edges before the first layer and after the last.
    pub ends: [Edge; 2],
    rows: usize,
    row_length: usize,
    /// The place of the first site.
    first: usize,
}

impl<'a, O: Owners> Layers<'a, O> {
    pub fn new(equation: &'a Equation<'a, O>, substeps: usize) -> Self {
        let shape = equation.shape;
        let all = equation.coefficients;
        let variety = if all.iter().any(|owner| owner.diffusion != all[0].diffusion) {
            Variety::Diffusion
        } else if all.iter().any(|owner| owner.loss != all[0].loss) {
            Variety::Loss
        } else if all.iter().any(|owner| owner.secretion != all[0].secretion) {
            Variety::Secretion
        } else {
            Variety::None
        };
        let length = 1.0 / substeps as f64;
        let mut by_owner: Vec<OfOwner> = Vec::with_capacity(all.len());
        for (index, owner) in all.iter().enumerate() {
            if index > 0 && *owner == all[index - 1] {
                by_owner.push(by_owner[index - 1]);
                continue;
            }
            let span = length / fitted(-owner.loss * length);
            let mut own =
                OfOwner { kept: libm::exp(-owner.loss * length), gained: span * owner.secretion, shared: span };
            if variety != Variety::Diffusion {
                own.shared *= owner.diffusion;
                own.kept -= 2.0 * shape.axes as f64 * own.shared;
            }
            by_owner.push(own);
        }
        let [rows, margin] = if shape.axes == 3 { [shape.size[1], 1] } else { [1, 0] };
        let row_length = (shape.width() + 2).next_multiple_of(ALIGNMENT);
        Layers {
            equation,
            variety,
            by_owner,
            count: shape.size[shape.axes - 1],
            sites: rows * shape.width(),
            length: (rows + 2 * margin) * row_length + 2 * ALIGNMENT,
            ends: equation.edges[shape.axes - 1],
            rows,
            row_length,
            first: ALIGNMENT + margin * row_length,
        }
    }

    pub fn arrays_of_weights(&self) -> usize {
        match self.variety {
            Variety::None => 0,
            Variety::Secretion => 1,
            Variety::Loss => 3,
            Variety::Diffusion => 2 + 2 * self.equation.shape.axes,
        }
    }

    /// Without those beyond a closed edge.
    #[inline(always)]
    pub fn existing(&self, layers: Range<isize>) -> Range<isize> {
        let shape = &self.equation.shape;
        if shape.periodic[shape.axes - 1] { layers } else { layers.start.max(0)..layers.end.min(self.count as isize) }
    }

    /// Each row of a layer: its number in the field, and its sites in an array with a margin.
    #[inline(always)]
    fn rows_of(&self, layer: isize) -> impl Iterator<Item = (usize, Range<usize>)> {
        let first_row = layer.rem_euclid(self.count as isize) as usize * self.rows;
        (0..self.rows).map(move |row| {
            let first = self.first + row * self.row_length;
            (first_row + row, first..first + self.equation.shape.width())
        })
    }

    #[inline(always)]
    pub fn read(&self, layer: isize, field: &[f64], out: &mut [f64]) {
        for (row, sites) in self.rows_of(layer) {
            out[sites].copy_from_slice(self.equation.shape.row(field, row));
        }
        self.fill_margin(out, &self.equation.edges);
    }

    #[inline(always)]
    pub fn write(&self, values: &[f64], out: &mut [f64]) {
        for ((_, sites), out) in self.rows_of(0).zip(out.chunks_exact_mut(self.equation.shape.width())) {
            out.copy_from_slice(&values[sites]);
        }
    }

    /// Beyond a closed edge a site is its own neighbour.
    #[inline(always)]
    fn fill_margin(&self, values: &mut [f64], edges: &[[Edge; 2]; 3]) {
        let shape = &self.equation.shape;
        let beyond = |axis: usize, side: usize, ends: [f64; 2]| match edges[axis][side] {
            _ if shape.periodic[axis] => ends[1 - side],
            Edge::Held(value) => value,
            _ => ends[side],
        };
        for row in 0..self.rows {
            let first = self.first + row * self.row_length;
            let last = first + shape.width() - 1;
            let ends = [values[first], values[last]];
            values[first - 1] = beyond(0, 0, ends);
            values[last + 1] = beyond(0, 1, ends);
        }
        if shape.axes == 3 {
            for first in self.first..self.first + shape.width() {
                let last = first + (self.rows - 1) * self.row_length;
                let ends = [values[first], values[last]];
                values[first - self.row_length] = beyond(1, 0, ends);
                values[last + self.row_length] = beyond(1, 1, ends);
            }
        }
    }

    #[inline(always)]
    pub fn lay_diffusion(&self, layer: isize, out: &mut [f64]) {
        if self.variety != Variety::Diffusion {
            return;
        }
        for (row, sites) in self.rows_of(layer) {
            for (out, owner) in out[sites].iter_mut().zip(self.equation.owners.row(row)) {
                *out = self.equation.coefficients[owner].diffusion;
            }
        }
        self.fill_margin(out, &[[Edge::Closed; 2]; 3]);
    }

    /// `diffusion` has the coefficients of the layer before, this one and the one after.
    #[inline(always)]
    pub fn lay_weights(&self, layer: isize, diffusion: [&[f64]; 3], weights: &mut Weights) {
        if let [gained] = &mut weights[..] {
            for (row, sites) in self.rows_of(layer) {
                for (gained, owner) in gained[sites].iter_mut().zip(self.equation.owners.row(row)) {
                    *gained = self.by_owner[owner].gained;
                }
            }
        }
        let [gained, kept, shares @ ..] = &mut weights[..] else { return };
        let Some((shared, other_shares)) = shares.split_last_mut() else { return };
        for (row, sites) in self.rows_of(layer) {
            let arrays = kept[sites.clone()].iter_mut().zip(&mut gained[sites.clone()]).zip(&mut shared[sites]);
            for (((kept, gained), shared), owner) in arrays.zip(self.equation.owners.row(row)) {
                OfOwner { kept: *kept, gained: *gained, shared: *shared } = self.by_owner[owner];
            }
        }
        if self.variety != Variety::Diffusion {
            return;
        }
        // The last of the shares holds each site's span until its own turn comes.
        let sites = self.computed();
        let count = sites.len();
        let own = &diffusion[1][sites.start..][..count];
        let kept = &mut kept[sites.start..][..count];
        let spans = &mut shared[sites.start..][..count];
        let neighbours = self.neighbours(diffusion);
        let mean = self.equation.mean;
        for (shares, beside) in other_shares.iter_mut().zip(neighbours) {
            let shares = &mut shares[sites.start..][..count];
            let beside = &beside[..count];
            for x in 0..count {
                shares[x] = spans[x] * mean.of(own[x], beside[x]);
                kept[x] -= shares[x];
            }
        }
        let beside = &neighbours[other_shares.len()][..count];
        for x in 0..count {
            spans[x] *= mean.of(own[x], beside[x]);
            kept[x] -= spans[x];
        }
    }

    /// All the layer's sites, and the margin between its rows. What that gets is written over, or never read.
    #[inline(always)]
    fn computed(&self) -> Range<usize> {
        self.first..self.first + self.rows * self.row_length
    }

    /// The arrays in which each of a site's neighbours has the site's own place. In two dimensions four count.
    #[inline(always)]
    fn neighbours<'b>(&self, [before, own, after]: [&'b [f64]; 3]) -> [&'b [f64]; 6] {
        let first = self.first;
        let across = if self.equation.shape.axes == 3 { self.row_length } else { 0 };
        [
            &own[first - 1..],
            &own[first + 1..],
            &before[first..],
            &after[first..],
            &own[first - across..],
            &own[first + across..],
        ]
    }

    /// `values` has the layer before, this one and the one after.
    #[inline(always)]
    pub fn substep<S: Simd>(&self, simd: S, values: [&[f64]; 3], weights: &Weights, out: &mut [f64]) {
        if self.equation.shape.axes == 2 {
            self.substep_with::<S, 4>(simd, values, weights, &mut out[self.computed()]);
        } else {
            self.substep_with::<S, 6>(simd, values, weights, &mut out[self.computed()]);
        }
        self.fill_margin(out, &self.equation.edges);
    }

    #[inline(always)]
    fn substep_with<S: Simd, const NEIGHBOURS: usize>(
        &self,
        simd: S,
        values: [&[f64]; 3],
        weights: &Weights,
        out: &mut [f64],
    ) {
        let sign = self.equation.sign;
        let out = out.as_chunks_mut::<ALIGNMENT>().0;
        let count = out.len();
        let own = eights(&values[1][self.first..], count);
        let all = self.neighbours(values);
        let neighbours: [_; NEIGHBOURS] = std::array::from_fn(|side| eights(all[side], count));
        let weight = |index: usize| eights(&weights[index][self.first..], count);
        let load = |eight: [f64; ALIGNMENT]| f64x8::load_array(simd, eight);
        match self.variety {
            Variety::None => {
                let OfOwner { kept, gained, shared } = self.by_owner[0];
                for x in 0..count {
                    out[x] = sign.kept_of_eight((load(own[x]) * kept + gained) + sum_at(simd, &neighbours, x) * shared);
                }
            }
            Variety::Secretion => {
                let OfOwner { kept, shared, .. } = self.by_owner[0];
                let gained = weight(0);
                for x in 0..count {
                    let staying = load(own[x]) * kept + load(gained[x]);
                    out[x] = sign.kept_of_eight(staying + sum_at(simd, &neighbours, x) * shared);
                }
            }
            Variety::Loss => {
                let [gained, kept, shared] = [weight(0), weight(1), weight(2)];
                for x in 0..count {
                    let staying = load(own[x]) * load(kept[x]) + load(gained[x]);
                    out[x] = sign.kept_of_eight(staying + sum_at(simd, &neighbours, x) * load(shared[x]));
                }
            }
            Variety::Diffusion => {
                let [gained, kept] = [weight(0), weight(1)];
                let shares: [_; NEIGHBOURS] = std::array::from_fn(|side| weight(2 + side));
                for x in 0..count {
                    let mut next = load(own[x]) * load(kept[x]) + load(gained[x]);
                    for side in 0..NEIGHBOURS {
                        next += load(neighbours[side][x]) * load(shares[side][x]);
                    }
                    out[x] = sign.kept_of_eight(next);
                }
            }
        }
    }
}

#[inline(always)]
fn sum_at<S: Simd>(simd: S, arrays: &[&[[f64; ALIGNMENT]]], x: usize) -> f64x8<S> {
    let mut sum = f64x8::load_array(simd, arrays[0][x]);
    for array in &arrays[1..] {
        sum += f64x8::load_array(simd, array[x]);
    }
    sum
}
