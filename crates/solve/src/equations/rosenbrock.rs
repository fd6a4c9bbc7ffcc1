//! RODASP, an L-stable Rosenbrock pair of orders 4 and 3 (Steinebach 1995), which keeps its order where a fast value
//! follows a slow one. Each stage solves one linear system with the derivatives at the substep's start.

use super::lu::Factors;
use super::trial::{Trial, add_weighted};
use super::{Method, Systems};

const GAMMA: f64 = 0.25;

struct Stage {
    /// Of the substep.
    share: f64,
    /// The weight of the derivative by time.
    of_time: f64,
    /// The weights of the earlier stages in this one's values.
    in_values: &'static [f64],
    /// Their weights in its right-hand side.
    in_side: &'static [f64],
}

/// The last stage's values are the result of order 3, and its solution what order 4 adds.
const STAGES: [Stage; 6] = [
    Stage { share: 0.0, of_time: 0.25, in_values: &[], in_side: &[] },
    Stage { share: 0.75, of_time: -0.5, in_values: &[3.0], in_side: &[-12.0] },
    Stage {
        share: 0.21,
        of_time: -0.023504,
        in_values: &[1.831036793486759, 0.4955183967433795],
        in_side: &[-8.791795173947035, -2.207865586973518],
    },
    Stage {
        share: 0.63,
        of_time: -0.0362,
        in_values: &[2.304376582692669, -0.05249275245743001, -1.176798761832782],
        in_side: &[10.81793056857153, 6.780270611428266, 19.5348594464241],
    },
    Stage {
        share: 1.0,
        of_time: 0.0,
        in_values: &[-7.170454962423024, -4.741636671481785, -16.31002631330971, -1.062004044111401],
        in_side: &[34.19095006749676, 15.49671153725963, 54.7476087596413, 14.16005392148534],
    },
    Stage {
        share: 1.0,
        of_time: 0.0,
        in_values: &[-7.170454962423024, -4.741636671481785, -16.31002631330971, -1.062004044111401, 1.0],
        in_side: &[34.62605830930532, 15.30084976114473, 56.99955578662667, 18.40807009793095, -5.714285714285717],
    },
];

#[derive(Default)]
pub struct Rosenbrock {
    slopes: Vec<f64>,
    /// For each row.
    factors: Vec<Factors>,
    /// For each stage.
    solutions: [Vec<f64>; 6],
    values: Vec<f64>,
    rates: Vec<f64>,
}

impl Rosenbrock {
    /// Needs the trial's first rates.
    fn linearise(&mut self, systems: &mut dyn Systems, trial: &Trial) {
        let rows = trial.rows();
        let unknowns = trial.unknowns();
        self.slopes.clear();
        self.slopes.resize(unknowns * (unknowns + 1) * rows, 0.0);
        systems.slopes(&trial.times, &trial.start, &mut self.slopes);
        for (unknown, slopes) in self.slopes.chunks_exact_mut((unknowns + 1) * rows).enumerate() {
            for column in slopes.chunks_exact_mut(rows) {
                for (at, slope) in (unknown * rows..).zip(column) {
                    // A root has no slope at 0. The control of the error makes up for a wrong one.
                    if !slope.is_finite() || trial.is_stopped(unknown, trial.start[at], trial.first_rates[at]) {
                        *slope = 0.0;
                    }
                }
            }
        }
        self.factors.resize_with(rows, Factors::default);
        for (row, factors) in self.factors.iter_mut().enumerate() {
            let diagonal = 1.0 / (GAMMA * trial.lengths[row]);
            factors.factor(unknowns, |of, by| {
                f64::from(of == by) * diagonal - self.slopes[(of * (unknowns + 1) + by) * rows + row]
            });
        }
    }
}

impl Method for Rosenbrock {
    const ORDER: f64 = 4.0;

    fn attempt(&mut self, systems: &mut dyn Systems, trial: &mut Trial) {
        let rows = trial.rows();
        let unknowns = trial.unknowns();
        let mut side = vec![0.0; unknowns];
        self.rates.resize(trial.start.len(), 0.0);
        for (index, stage) in STAGES.iter().enumerate() {
            trial.end.copy_from_slice(&trial.start);
            add_weighted(&mut trial.end, stage.in_values, &self.solutions);
            self.values.clone_from(&trial.end);
            trial.rates_at(systems, stage.share, &mut self.values, &mut self.rates);
            if index == 0 {
                trial.first_rates.copy_from_slice(&self.rates);
                self.linearise(systems, trial);
            }
            let (earlier, [solution, ..]) = self.solutions.split_at_mut(index) else { return };
            solution.clear();
            solution.resize(trial.start.len(), 0.0);
            add_weighted(solution, stage.in_side, earlier);
            for (row, (factors, length)) in self.factors.iter().zip(&trial.lengths).enumerate() {
                for (unknown, side) in side.iter_mut().enumerate() {
                    let at = unknown * rows + row;
                    let by_time = self.slopes[(unknown * (unknowns + 1) + unknowns) * rows + row];
                    *side = self.rates[at] + solution[at] / length + stage.of_time * length * by_time;
                }
                factors.solve(&mut side);
                solution[row..].iter_mut().step_by(rows).zip(&side).for_each(|(entry, solved)| *entry = *solved);
            }
        }
        trial.error.copy_from_slice(&self.solutions[5]);
        add_weighted(&mut trial.end, &[1.0], &self.solutions[5..]);
    }

    fn is_held_back(&self, _: &Trial, _: usize) -> bool {
        false
    }
}
