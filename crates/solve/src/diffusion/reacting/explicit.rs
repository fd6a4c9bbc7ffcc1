//! An explicit substep of second order, in as many stages as its stability needs.
//!
//! With two stages it is Heun's method. With more it is the Runge-Kutta-Legendre method of Meyer, Balsara and Aslam
//! (2014), whose longest stable substep grows with the square of their number.

use morula_base::vectorised;

use super::error::{Scales, Tally, joined};
use super::system::{System, check_finite};
use super::{Fault, Stepper, Substep};

/// The most that a rate of decay times the substep may be, with a margin that leaves the fastest modes damped.
pub fn reach(stages: usize) -> f64 {
    0.95 * (stages * stages + stages - 2) as f64 / 2.0
}

/// A stage's change from the substep's start, as a sum of the changes at three earlier stages and of the substep's
/// length times the rate at the latest.
#[derive(Clone, Copy, Default)]
struct Weights {
    latest: f64,
    older: f64,
    first: f64,
    rate: f64,
    /// The share of the substep that has passed at the latest stage.
    passed: f64,
}

impl Weights {
    /// Stages count from 1.
    fn of(stage: usize, stages: usize) -> Weights {
        match (stage, stages) {
            (1, 2) => return Weights { rate: 1.0, ..Weights::default() },
            (2, 2) => return Weights { latest: 0.5, rate: 0.5, passed: 1.0, ..Weights::default() },
            _ => {}
        }
        let triangle = |j: usize| (j * j + j - 2) as f64;
        let b = |j: usize| if j < 2 { 1.0 / 3.0 } else { triangle(j) / (2 * j * (j + 1)) as f64 };
        let w = 4.0 / triangle(stages);
        if stage == 1 {
            return Weights { rate: b(1) * w, ..Weights::default() };
        }
        let j = stage as f64;
        let latest = (2.0 * j - 1.0) / j * b(stage) / b(stage - 1);
        Weights {
            latest,
            older: -(j - 1.0) / j * b(stage) / b(stage - 2),
            first: -(1.0 - b(stage - 1)) * latest / b(1),
            rate: latest * w,
            passed: if stage == 2 { b(1) * w } else { triangle(stage - 1) / triangle(stages) },
        }
    }
}

/// All that a stage reads.
struct Stage<'a> {
    weights: Weights,
    substep: Substep,
    start: &'a [Vec<f64>],
    first: &'a [Vec<f64>],
    older: &'a [Vec<f64>],
    latest: &'a [Vec<f64>],
    /// For the last stage, which estimates the error.
    scales: Option<&'a Scales>,
}

impl Stepper<'_> {
    pub(super) fn take_explicit(
        &mut self,
        start: &[Vec<f64>],
        substep: Substep,
        stages: usize,
        scales: &Scales,
    ) -> Result<Vec<Tally>, Fault> {
        let [next, latest, older, first] = &mut self.states;
        let weights = Weights::of(1, stages);
        Stage { weights, substep, start, first: start, older: start, latest: start, scales: None }
            .compute(self.system, first)?;
        let mut tallies = Vec::new();
        for number in 2..=stages {
            if number > 2 {
                older.swap_with_slice(latest);
                latest.swap_with_slice(next);
            }
            let [older, latest]: [&[Vec<f64>]; 2] = match number {
                2 => [start, first],
                3 => [first, latest],
                _ => [older, latest],
            };
            let weights = Weights::of(number, stages);
            let scales = (number == stages).then_some(scales);
            tallies = Stage { weights, substep, start, first, older, latest, scales }.compute(self.system, next)?;
        }
        Ok(tallies)
    }
}

impl Stage<'_> {
    fn compute(&self, system: &System, next: &mut [Vec<f64>]) -> Result<Vec<Tally>, Fault> {
        let weights = self.weights;
        let span = weights.rate * self.substep.length;
        let time = self.substep.start + weights.passed * self.substep.length;
        let by_task = system.share(next, |blocks, mut parts| {
            let mut reactions = system.reactions.rates(system.capacity());
            let mut errors = vec![0.0; system.capacity()];
            let mut tallies = vec![Tally::default(); parts.len()];
            for block in blocks {
                reactions.evaluate(block.sites.clone(), time, self.latest);
                for (index, field) in system.fields.iter().enumerate() {
                    let out = &mut parts[index][block.in_task.clone()];
                    field.rates(&self.latest[index], &block, out);
                    // Slices of one length, so that the loops have no bounds checks and vectorise.
                    let count = out.len();
                    let start = &self.start[index][block.sites.start..][..count];
                    let first = &self.first[index][block.sites.start..][..count];
                    let older = &self.older[index][block.sites.start..][..count];
                    let latest = &self.latest[index][block.sites.start..][..count];
                    let reaction = &reactions.column(index)[..count];
                    let sign = field.sign;
                    // Heun's stages are the commonest, and need fewer terms.
                    let written = &mut out[..count];
                    vectorised!(if weights.first == 0.0 {
                        for x in 0..count {
                            let earlier = weights.latest * (latest[x] - start[x]);
                            written[x] = sign.kept(start[x] + (earlier + span * (written[x] + reaction[x])));
                        }
                    } else {
                        for x in 0..count {
                            let earlier = weights.latest * (latest[x] - start[x])
                                + weights.older * (older[x] - start[x])
                                + weights.first * (first[x] - start[x]);
                            written[x] = sign.kept(start[x] + (earlier + span * (written[x] + reaction[x])));
                        }
                    });
                    check_finite(index, &block, out)?;
                    if let Some(scales) = self.scales {
                        self.estimate(start, latest, out, &mut errors[..count]);
                        scales.gauge(index).note(start, out, &mut errors[..count], &mut tallies[index]);
                    }
                }
            }
            Ok(tallies)
        });
        by_task.into_iter().collect::<Result<_, _>>().map(joined)
    }

    /// From how far the end lies off the straight line through the start and the latest stage.
    fn estimate(&self, start: &[f64], latest: &[f64], end: &[f64], errors: &mut [f64]) {
        let passed = self.weights.passed;
        let stretch = 1.0 / passed;
        // Heun's first stage is itself the result of first order.
        let gain = if passed == 1.0 { 1.0 } else { 1.0 / (1.0 - passed) };
        vectorised!(for (((error, start), latest), end) in errors.iter_mut().zip(start).zip(latest).zip(end) {
            *error = gain * ((end - start) - stretch * (latest - start));
        });
    }
}
