//! The multigrid cycle of `multigrid`, on the levels for even diffusion.

use morula_base::threads::Threads;

use super::level::{Level, Wanted};
use crate::diffusion::multigrid::{WEIGHTS, add_to_pairs};

/// A level, with the arrays that a cycle works in.
#[derive(Default)]
pub struct Stage {
    pub level: Level,
    pub residual: Vec<f32>,
    pub correction: Vec<f32>,
    pub spare: Vec<f32>,
}

/// Estimates the first stage's correction from its residual.
pub fn cycle(stages: &mut [Stage], threads: &dyn Threads) {
    let (stage, coarser) = stages.split_first_mut().expect("there is a level");
    if coarser.is_empty() {
        // One block is left, and this solves it.
        return stage.relax(Wanted::Started(1.0), threads);
    }
    stage.relax(Wanted::Started(WEIGHTS[0]), threads);
    stage.relax(Wanted::Smoothed(WEIGHTS[1]), threads);
    stage.hand_down(&mut coarser[0], threads);
    cycle(coarser, threads);
    stage.take_up(&coarser[0], threads);
    stage.relax(Wanted::Smoothed(WEIGHTS[1]), threads);
    stage.relax(Wanted::Smoothed(WEIGHTS[0]), threads);
}

impl Stage {
    fn relax(&mut self, wanted: Wanted, threads: &dyn Threads) {
        let Stage { level, residual, correction, spare } = self;
        // A start reads no values, and there may be no correction yet.
        let values = if matches!(wanted, Wanted::Started(_)) { &*residual } else { &*correction };
        level.padded.fill_rows(spare, threads, |row, out| {
            level.compute(wanted, residual, values, row, out);
            *out.last_mut().expect("a row has places") = 0.0;
            level.close_row(out);
        });
        std::mem::swap(correction, spare);
    }

    /// Makes what this stage's correction leaves over the coarser one's residual.
    fn hand_down(&self, coarser: &mut Stage, threads: &dyn Threads) {
        let left_over = |row: usize, out: &mut [f32]| {
            self.level.compute(Wanted::LeftOver, &self.residual, &self.correction, row, out);
        };
        let level = &coarser.level;
        level.fill(&mut coarser.residual, threads, |row, sums| self.level.gather(level, row, sums, left_over));
    }

    /// Adds each coarser block's correction to its parts.
    fn take_up(&mut self, coarser: &Stage, threads: &dyn Threads) {
        let level = &self.level;
        level.padded.fill_rows(&mut self.correction, threads, |row, out| {
            let [_, y, z] = level.shape.place(row);
            let blocks = coarser.level.blocks(&coarser.correction, z / 2 * coarser.level.shape.size[1] + y / 2);
            add_to_pairs(blocks, &mut out[1..][..level.shape.width()]);
            level.close_row(out);
        });
    }
}
