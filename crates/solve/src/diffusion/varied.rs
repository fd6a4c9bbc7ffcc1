//! A field whose coefficients follow the cells. Diffusion, loss and secretion are stepped together, since splitting
//! them misplaces the steady state when diffusion is fast. The loss is fitted so that alone it gives `exp(-loss t)`.

use morula_base::space::{Space, points};
use morula_base::threads::Threads;

use super::free::MOST_OUTFLOW;
use super::implicit::Implicit;
use super::shape::{Shape, flushed};
use super::stencil::Stencil;

/// Beyond this many explicit substeps, the implicit solver is cheaper.
const MOST_SUBSTEPS: u32 = 32;

/// Summed over a whole owners, this still fits the multigrid's single precision.
const FASTEST_LOSS: f64 = 1e25;

/// The coefficients on one owner's sites.
#[derive(Clone, Copy, PartialEq)]
pub struct Coefficients {
    pub diffusion: f64,
    /// Decay and uptake.
    pub loss: f64,
    pub secretion: f64,
}

/// Who owns each site, as an index into a list of [`Coefficients`].
pub trait Owners: Sync {
    fn space(&self) -> &Space;

    /// The owners along a row of an array indexed `[z, y, x]`.
    fn row(&self, row: usize) -> impl Iterator<Item = usize>;

    /// The owners one site further along an axis; `None` beyond a closed edge.
    fn row_beside(&self, row: usize, axis: usize) -> impl Iterator<Item = Option<usize>>;

    fn at(&self, position: [i32; 3]) -> usize;
}

/// Arrays that all fields use in turn. Nothing in them outlasts a step.
#[derive(Default)]
pub struct Workspace {
    pub spare: Vec<f64>,
    stencil: Stencil,
    source: Vec<f64>,
    weight: Vec<f64>,
    implicit: Implicit,
}

/// `x / (e^x - 1)`.
fn fitted(x: f64) -> f64 {
    if x == 0.0 { 1.0 } else { x / libm::expm1(x) }
}

fn harmonic_mean(a: f64, b: f64) -> f64 {
    if a == b { a } else { 2.0 * a * b / (a + b) }
}

/// Sets each site to its slot's value.
fn paint(out: &mut Vec<f64>, owners: &impl Owners, by_slot: impl Iterator<Item = f64>, threads: &dyn Threads) {
    let by_slot: Vec<f64> = by_slot.collect();
    Shape::of(owners.space()).fill_rows(out, threads, |row, out| {
        out.iter_mut().zip(owners.row(row)).for_each(|(out, owner)| *out = by_slot[owner]);
        0.0
    });
}

impl Workspace {
    pub fn step(
        &mut self,
        values: &mut Vec<f64>,
        owners: &impl Owners,
        by_owner: &[Coefficients],
        edges: [[Option<f64>; 2]; 3],
        threads: &dyn Threads,
    ) {
        let shape = Shape::of(owners.space());
        self.lay_faces(owners, by_owner, threads);
        paint(&mut self.source, owners, by_owner.iter().map(|owner| owner.secretion), threads);
        self.hold_edges(owners, by_owner, edges);
        let loss = |owner: &Coefficients| owner.loss.min(FASTEST_LOSS);
        let outflow = 2.0 * shape.axes as f64 * by_owner.iter().fold(0.0, |most, owner| owner.diffusion.max(most));
        let most_loss = by_owner.iter().fold(0.0, |most, owner| loss(owner).max(most));
        let stays_positive = |&n: &u32| outflow / f64::from(n) <= MOST_OUTFLOW * fitted(most_loss / f64::from(n));
        let accurate = if outflow > 0.0 { ((10.0 * most_loss).ceil() as u32).clamp(1, MOST_SUBSTEPS) } else { 1 };
        let Some(substeps) = (accurate..=MOST_SUBSTEPS).find(stays_positive) else {
            paint(
                &mut self.stencil.own,
                owners,
                by_owner.iter().map(|owner| fitted(loss(owner)) + loss(owner)),
                threads,
            );
            paint(&mut self.weight, owners, by_owner.iter().map(|owner| fitted(loss(owner))), threads);
            self.source
                .iter_mut()
                .zip(self.weight.iter().zip(&*values))
                .for_each(|(source, (weight, value))| *source += weight * value);
            let has_walls = by_owner.iter().any(|owner| owner.diffusion == 0.0);
            return self.implicit.solve(
                &self.stencil,
                &self.source,
                values,
                [&mut self.spare, &mut self.weight],
                has_walls,
                threads,
            );
        };
        let span = 1.0 / f64::from(substeps);
        paint(&mut self.stencil.own, owners, by_owner.iter().map(loss), threads);
        paint(&mut self.weight, owners, by_owner.iter().map(|owner| span / fitted(-loss(owner) * span)), threads);
        for _ in 0..substeps {
            shape.fill_rows(&mut self.spare, threads, |row, out| {
                self.stencil.apply(values, row, out);
                let (now, weight, source) =
                    (shape.row(values, row), shape.row(&self.weight, row), shape.row(&self.source, row));
                for ((out, now), (weight, source)) in out.iter_mut().zip(now).zip(weight.iter().zip(source)) {
                    *out = flushed(now + weight * (source - *out));
                }
                0.0
            });
            std::mem::swap(values, &mut self.spare);
        }
    }

    fn lay_faces(&mut self, owners: &impl Owners, by_owner: &[Coefficients], threads: &dyn Threads) {
        let shape = Shape::of(owners.space());
        let diffusion = |owner: usize| by_owner[owner].diffusion;
        let uniform = by_owner.iter().all(|owner| owner.diffusion == by_owner[0].diffusion);
        self.stencil.shape = shape;
        for (axis, faces) in self.stencil.faces.iter_mut().enumerate().take(shape.axes) {
            shape.fill_rows(faces, threads, |row, out| {
                let pairs = out.iter_mut().zip(owners.row(row).zip(owners.row_beside(row, axis)));
                let between = |own, next| {
                    if uniform { by_owner[0].diffusion } else { harmonic_mean(diffusion(own), diffusion(next)) }
                };
                pairs.for_each(|(face, (own, next))| *face = next.map_or(0.0, |next| between(own, next)));
                0.0
            });
        }
    }

    /// A held edge is a leak from the sites along it, and a source.
    fn hold_edges(&mut self, owners: &impl Owners, by_owner: &[Coefficients], edges: [[Option<f64>; 2]; 3]) {
        let space = owners.space();
        self.stencil.leak.clear();
        self.stencil.leak.resize(space.sites(), 0.0);
        for (axis, side) in (0..3).flat_map(|axis| [(axis, 0), (axis, 1)]) {
            let Some(value) = edges[axis][side] else { continue };
            let (mut from, mut size) = ([0; 3], space.size);
            (from[axis], size[axis]) = (side as i32 * (size[axis] - 1), 1);
            for at in points(from, size) {
                let diffusion = by_owner[owners.at(at)].diffusion;
                self.stencil.leak[space.raster(at)] += diffusion;
                self.source[space.raster(at)] += diffusion * value;
            }
        }
    }
}
