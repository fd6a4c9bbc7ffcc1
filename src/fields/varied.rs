//! A field whose coefficients follow the cells. Diffusion, loss and secretion are stepped together, since splitting
//! them misplaces the steady state when diffusion is fast. The loss is fitted so that alone it gives `exp(-loss t)`.

use super::free::MOST_OUTFLOW;
use super::implicit::Implicit;
use super::shape::{Shape, flushed};
use super::stencil::Stencil;
use crate::crew::Crew;
use crate::lattice::Lattice;
use crate::lattice::grid::beside;
use crate::lattice::label::{OUTSIDE, slot_of};
use crate::model::space::points;

/// Beyond this many explicit substeps, the implicit solver is cheaper.
const MOST_SUBSTEPS: u32 = 32;

/// Summed over a whole lattice, this still fits the multigrid's single precision.
const FASTEST_LOSS: f64 = 1e25;

/// The coefficients on one owner's sites.
#[derive(Clone, Copy, PartialEq)]
pub struct Ground {
    pub diffusion: f64,
    /// Decay and uptake.
    pub loss: f64,
    pub secretion: f64,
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
fn paint(out: &mut Vec<f64>, lattice: &Lattice, by_slot: impl Iterator<Item = f64>, crew: &Crew) {
    let by_slot: Vec<f64> = by_slot.collect();
    Shape::of(lattice.space()).fill_rows(out, crew, |row, out| {
        out.iter_mut()
            .zip(&lattice.labels[lattice.grid.row(row)])
            .for_each(|(out, &label)| *out = by_slot[slot_of(label)]);
        0.0
    });
}

impl Workspace {
    pub fn step(
        &mut self,
        values: &mut Vec<f64>,
        lattice: &Lattice,
        grounds: &[Ground],
        edges: [[Option<f64>; 2]; 3],
        crew: &Crew,
    ) {
        let shape = Shape::of(lattice.space());
        self.lay_faces(lattice, grounds, crew);
        paint(&mut self.source, lattice, grounds.iter().map(|ground| ground.secretion), crew);
        self.hold_edges(lattice, grounds, edges);
        let loss = |ground: &Ground| ground.loss.min(FASTEST_LOSS);
        let outflow = 2.0 * shape.axes as f64 * grounds.iter().fold(0.0, |most, ground| ground.diffusion.max(most));
        let most_loss = grounds.iter().fold(0.0, |most, ground| loss(ground).max(most));
        let stays_positive = |&n: &u32| outflow / f64::from(n) <= MOST_OUTFLOW * fitted(most_loss / f64::from(n));
        let accurate = if outflow > 0.0 { ((10.0 * most_loss).ceil() as u32).clamp(1, MOST_SUBSTEPS) } else { 1 };
        let Some(substeps) = (accurate..=MOST_SUBSTEPS).find(stays_positive) else {
            paint(
                &mut self.stencil.own,
                lattice,
                grounds.iter().map(|ground| fitted(loss(ground)) + loss(ground)),
                crew,
            );
            paint(&mut self.weight, lattice, grounds.iter().map(|ground| fitted(loss(ground))), crew);
            self.source
                .iter_mut()
                .zip(self.weight.iter().zip(&*values))
                .for_each(|(source, (weight, value))| *source += weight * value);
            let has_walls = grounds.iter().any(|ground| ground.diffusion == 0.0);
            return self.implicit.solve(
                &self.stencil,
                &self.source,
                values,
                [&mut self.spare, &mut self.weight],
                has_walls,
                crew,
            );
        };
        let span = 1.0 / f64::from(substeps);
        paint(&mut self.stencil.own, lattice, grounds.iter().map(loss), crew);
        paint(&mut self.weight, lattice, grounds.iter().map(|ground| span / fitted(-loss(ground) * span)), crew);
        for _ in 0..substeps {
            shape.fill_rows(&mut self.spare, crew, |row, out| {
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

    fn lay_faces(&mut self, lattice: &Lattice, grounds: &[Ground], crew: &Crew) {
        let (shape, grid) = (Shape::of(lattice.space()), &lattice.grid);
        let diffusion = |label| grounds[slot_of(label)].diffusion;
        let shifted = |row: usize, offset: i32| &lattice.labels[beside(grid.row(row).start, offset)..][..shape.width()];
        let uniform = grounds.iter().all(|ground| ground.diffusion == grounds[0].diffusion);
        self.stencil.shape = shape;
        for (faces, &stride) in self.stencil.faces.iter_mut().zip(&grid.stride).take(shape.axes) {
            shape.fill_rows(faces, crew, |row, out| {
                let pairs = out.iter_mut().zip(shifted(row, 0).iter().zip(shifted(row, stride as i32)));
                let between = |own, next| {
                    if uniform { grounds[0].diffusion } else { harmonic_mean(diffusion(own), diffusion(next)) }
                };
                pairs.for_each(|(face, (&own, &next))| *face = if next == OUTSIDE { 0.0 } else { between(own, next) });
                0.0
            });
        }
    }

    /// A held edge is a leak from the sites along it, and a source.
    fn hold_edges(&mut self, lattice: &Lattice, grounds: &[Ground], edges: [[Option<f64>; 2]; 3]) {
        let space = lattice.space();
        self.stencil.leak.clear();
        self.stencil.leak.resize(space.sites(), 0.0);
        for (axis, side) in (0..3).flat_map(|axis| [(axis, 0), (axis, 1)]) {
            let Some(value) = edges[axis][side] else { continue };
            let (mut from, mut size) = ([0; 3], space.size);
            (from[axis], size[axis]) = (side as i32 * (size[axis] - 1), 1);
            for at in points(from, size) {
                let diffusion = grounds[slot_of(lattice.labels[lattice.grid.site(at)])].diffusion;
                self.stencil.leak[space.raster(at)] += diffusion;
                self.source[space.raster(at)] += diffusion * value;
            }
        }
    }
}
