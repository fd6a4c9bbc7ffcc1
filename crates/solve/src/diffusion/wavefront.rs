//! Explicit substeps that pass over the lattice together, so that each layer is in the cache for all of them.
//!
//! A layer is a row, or in three dimensions a plane. When one is read in, the layer behind it takes its first substep,
//! the one behind that its second, and so on. Threads share the layers in bands, and each band computes again what it
//! needs of its neighbours'. Every site gets the same arithmetic, so neither bands nor passes change a bit.

use std::ops::Range;

use fearless_simd::{Simd, dispatch};
use morula_base::simd;
use morula_base::threads::Threads;

use super::layers::{Layers, Weights};
use super::{Edge, Equation, Owners};

/// The layers in use should fit a core's own cache.
const CACHED_BYTES: usize = 600_000;
/// With fewer substeps in a pass, laying out the coefficients costs more than the cache saves.
const LEAST_DEPTH: usize = 4;
/// A band is this many times as thick as what it computes again.
const THICKNESS: usize = 8;
const LEAST_UPDATES_A_BAND: usize = 100_000;

/// Room for each band to work in.
#[derive(Default)]
pub struct Wavefront {
    rooms: Vec<Vec<f64>>,
}

impl Wavefront {
    /// For an equation with plain faces.
    pub fn step(
        &mut self,
        equation: &Equation<impl Owners>,
        substeps: usize,
        values: &mut Vec<f64>,
        spare: &mut Vec<f64>,
        threads: &dyn Threads,
    ) {
        let layers = &Layers::new(equation, substeps);
        let cached = CACHED_BYTES / ((3 + layers.arrays_of_weights()) * layers.length * size_of::<f64>());
        let deepest = cached.max(LEAST_DEPTH).min(layers.count.div_ceil(4));
        spare.resize(values.len(), 0.0);
        let mut left = substeps;
        while left > 0 {
            let depth = left.div_ceil(left.div_ceil(deepest));
            let worthwhile = (layers.count / (THICKNESS * depth)).min(values.len() * depth / LEAST_UPDATES_A_BAND);
            let thickness = layers.count.div_ceil(worthwhile.clamp(1, threads.count()));
            self.rooms.resize_with(self.rooms.len().max(layers.count.div_ceil(thickness)), Vec::new);
            let start = &values[..];
            let bands = spare.chunks_mut(thickness * layers.sites).zip(&mut self.rooms).enumerate();
            threads.for_each(bands, |(band, (out, room))| {
                let first = (band * thickness) as isize;
                let band = first..first + (out.len() / layers.sites) as isize;
                let mut pass = Pass::new(layers, depth, room);
                dispatch!(simd::level(), simd => pass.cross(simd, band, start, out));
            });
            std::mem::swap(values, spare);
            left -= depth;
        }
    }
}

/// Some substeps of one band. A layer's number may lie beyond the lattice, which along a periodic axis is an image.
struct Pass<'a, O> {
    layers: &'a Layers<'a, O>,
    /// The latest three layers before the first substep, and after each.
    stages: Vec<[&'a mut [f64]; 3]>,
    /// Those of the latest layers, one for each substep.
    weights: Vec<Weights<'a>>,
    /// The diffusion coefficients of the latest three layers, if they vary.
    diffusion: [&'a mut [f64]; 3],
    /// Before the first layer and after the last, where the edge is held.
    held: [Option<&'a [f64]>; 2],
}

/// The place of a layer among the latest three.
#[inline(always)]
fn turn(layer: isize) -> usize {
    layer.rem_euclid(3) as usize
}

impl<'a, O: Owners> Pass<'a, O> {
    fn new(layers: &'a Layers<'a, O>, depth: usize, room: &'a mut Vec<f64>) -> Self {
        let arrays = 3 * (depth + 1) + depth * layers.arrays_of_weights() + 5;
        room.resize(room.len().max(arrays * layers.length + 8), 0.0);
        // Vectors that straddle two cache lines are slower.
        let skipped = room.as_ptr().align_offset(64).min(8);
        let mut arrays = room[skipped..].chunks_exact_mut(layers.length);
        let mut take = || arrays.next().expect("there is room for all");
        Pass {
            layers,
            stages: (0..=depth).map(|_| [take(), take(), take()]).collect(),
            weights: (0..depth).map(|_| (0..layers.arrays_of_weights()).map(|_| take()).collect()).collect(),
            diffusion: [take(), take(), take()],
            held: layers.ends.map(|edge| {
                let Edge::Held(value) = edge else { return None };
                let layer = take();
                layer.fill(value);
                Some(&*layer)
            }),
        }
    }

    #[inline(always)]
    fn cross(&mut self, simd: impl Simd, band: Range<isize>, start: &[f64], out: &mut [f64]) {
        let layers = self.layers;
        let depth = self.weights.len();
        // The layers that are needed with so many substeps still to come.
        let needed = |to_come: usize| layers.existing(band.start - to_come as isize..band.end + to_come as isize);
        // The place of the weights that were laid last.
        let mut newest = 0;
        for front in needed(depth).start..band.end + depth as isize {
            if needed(depth).contains(&front) {
                layers.read(front, start, self.stages[0][turn(front)]);
                layers.lay_diffusion(front, self.diffusion[turn(front)]);
            }
            newest = (newest + 1) % depth;
            if needed(depth - 1).contains(&(front - 1)) {
                let diffusion = around(layers, &self.diffusion, front - 1, [None; 2]);
                layers.lay_weights(front - 1, diffusion, &mut self.weights[newest]);
            }
            for stage in 1..=depth {
                let layer = front - stage as isize;
                if needed(depth - stage).contains(&layer) {
                    let (earlier, later) = self.stages.split_at_mut(stage);
                    let values = around(layers, &earlier[stage - 1], layer, self.held);
                    let laid = if stage <= newest + 1 { newest + 1 - stage } else { newest + 1 + depth - stage };
                    layers.substep(simd, values, &self.weights[laid], later[0][turn(layer)]);
                }
            }
            let done = front - depth as isize;
            if band.contains(&done) {
                let out = &mut out[(done - band.start) as usize * layers.sites..][..layers.sites];
                layers.write(self.stages[depth][turn(done)], out);
            }
        }
    }
}

/// A layer, between the one before and the one after. Beyond a closed edge it is its own neighbour.
#[inline(always)]
fn around<'a>(
    layers: &Layers<impl Owners>,
    latest: &'a [&mut [f64]; 3],
    layer: isize,
    held: [Option<&'a [f64]>; 2],
) -> [&'a [f64]; 3] {
    let own = &*latest[turn(layer)];
    let existing = layers.existing(layer - 1..layer + 2);
    let before = if existing.start < layer { &*latest[turn(layer - 1)] } else { held[0].unwrap_or(own) };
    let after = if existing.end > layer + 1 { &*latest[turn(layer + 1)] } else { held[1].unwrap_or(own) };
    [before, own, after]
}
