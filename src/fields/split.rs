//! Reactions that are taken apart from the rest of their fields' equations, in substeps of a set length.

use morula_base::threads::Threads;
use morula_scene::model::formula::Frame;
use morula_solve::diffusion::{Equation, Failure, Fault, FieldSolver, Owners, Sign};

use super::reactions::Bound;

/// About this many sites are worked on at a time.
const BATCH: usize = 2048;
/// For each stage of the classical Runge-Kutta method: how far into the substep it looks, and its weight.
const STAGES: [(f64, f64); 4] = [(0.0, 1.0 / 6.0), (0.5, 1.0 / 3.0), (0.5, 1.0 / 3.0), (1.0, 1.0 / 6.0)];

pub struct Split<'a> {
    pub reactions: &'a Bound<'a>,
    pub substeps: u32,
    pub threads: &'a dyn Threads,
}

impl Split<'_> {
    /// In each substep the fields react, and then take the rest of their equations.
    pub fn step(
        &self,
        equations: &[Equation<impl Owners>],
        steps: f64,
        values: &mut [Vec<f64>],
        solver: &mut FieldSolver,
    ) -> Result<(), Fault> {
        let length = steps / f64::from(self.substeps);
        for substep in 0..self.substeps {
            self.react(self.reactions.began + f64::from(substep) * length, length, values);
            for (field, (equation, values)) in equations.iter().zip(&mut *values).enumerate() {
                if let Some(site) = values.iter().position(|value| !value.is_finite()) {
                    return Err(Fault { field, failure: Failure::NotFinite(site) });
                }
                if equation.sign == Sign::NotNegative {
                    values.iter_mut().for_each(|value| *value = value.max(0.0));
                }
                solver.step(equation, length, values, self.threads).map_err(|failure| Fault { field, failure })?;
            }
        }
        Ok(())
    }

    fn react(&self, from: f64, length: f64, values: &mut [Vec<f64>]) {
        let Bound { compiled, sites, .. } = self.reactions;
        let batch = BATCH.next_multiple_of(sites.lattice.size()[0] as usize);
        let mut chunks: Vec<_> = values.iter_mut().map(|field| field.chunks_mut(batch)).collect();
        let batches = std::iter::from_fn(|| chunks.iter_mut().map(Iterator::next).collect::<Option<Vec<_>>>());
        let batches: Vec<_> = batches.collect();
        self.threads.for_each(batches.into_iter().enumerate(), |(index, mut fields)| {
            let mut frame = compiled.rates.frame(fields[0].len());
            frame.hold(fields[0].len(), &|variable, column| sites.read(variable, index * batch, column));
            runge_kutta(&mut frame, &mut fields, compiled.reads_time.then_some(from), length);
        });
    }
}

/// `from` is the time at the start, if the rates read it.
fn runge_kutta(frame: &mut Frame, fields: &mut [&mut [f64]], from: Option<f64>, length: f64) {
    let first: Vec<Vec<f64>> = fields.iter().map(|values| values.to_vec()).collect();
    let mut rates = vec![vec![0.0; first[0].len()]; first.len()];
    for (ahead, weight) in STAGES {
        for (field, (first, rates)) in first.iter().zip(&rates).enumerate() {
            let trial = frame.varying_mut(field);
            trial.copy_from_slice(first);
            add_times(trial, rates, ahead * length);
        }
        if let Some(from) = from {
            frame.varying_mut(first.len()).fill(from + ahead * length);
        }
        frame.run();
        for (field, (values, rates)) in fields.iter_mut().zip(&mut rates).enumerate() {
            rates.copy_from_slice(frame.output(field));
            add_times(values, rates, weight * length);
        }
    }
}

fn add_times(values: &mut [f64], rates: &[f64], time: f64) {
    for (value, rate) in values.iter_mut().zip(rates) {
        *value += time * rate;
    }
}
