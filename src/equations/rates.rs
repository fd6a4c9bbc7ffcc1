//! The compiled formulas of a table's equations, as the integrator wants them.

use morula_scene::model::formula::Frame;
use morula_solve::equations::Systems;

use super::table::Table;

pub struct Rates<'a> {
    table: &'a Table<'a>,
    /// The `time` at which the step begins.
    start: f64,
    chosen: Vec<usize>,
    rates: Frame<'a>,
    /// Made once a chosen row proves stiff.
    slopes: Option<Frame<'a>>,
}

impl<'a> Rates<'a> {
    pub fn new(table: &'a Table<'a>, step: u32) -> Self {
        let rates = table.plan.rates.frame(table.rows);
        Rates { table, start: f64::from(step) - 1.0, chosen: Vec::new(), rates, slopes: None }
    }
}

fn hold(frame: &mut Frame, table: &Table, rows: &[usize]) {
    frame.hold(rows.len(), &|variable, column| {
        let whole = table.column(variable);
        column.iter_mut().zip(rows).for_each(|(value, &row)| *value = whole[row]);
    });
}

fn run(frame: &mut Frame, start: f64, times: &[f64], values: &[f64]) {
    let unknowns = values.chunks_exact(times.len());
    frame.varying_mut(unknowns.len()).iter_mut().zip(times).for_each(|(time, within)| *time = start + within);
    for (index, column) in unknowns.enumerate() {
        frame.varying_mut(index).copy_from_slice(column);
    }
    frame.run();
}

impl Systems for Rates<'_> {
    fn choose(&mut self, rows: &[usize]) {
        hold(&mut self.rates, self.table, rows);
        self.chosen = rows.to_vec();
        self.slopes = None;
    }

    fn rates(&mut self, times: &[f64], values: &[f64], rates: &mut [f64]) {
        run(&mut self.rates, self.start, times, values);
        for (index, column) in rates.chunks_exact_mut(times.len()).enumerate() {
            column.copy_from_slice(self.rates.output(index));
        }
    }

    fn slopes(&mut self, times: &[f64], values: &[f64], slopes: &mut [f64]) {
        let compiled = self.table.equations.slopes();
        let frame = self.slopes.get_or_insert_with(|| {
            let mut frame = compiled.program.frame(self.chosen.len());
            hold(&mut frame, self.table, &self.chosen);
            frame
        });
        run(frame, self.start, times, values);
        for (index, place) in compiled.places.iter().enumerate() {
            slopes[place * times.len()..][..times.len()].copy_from_slice(frame.output(index));
        }
    }
}
