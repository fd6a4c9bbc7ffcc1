//! Populations and measures over time.

use std::collections::BTreeMap;
use std::path::Path;

use indexmap::IndexMap;
use maud::{Markup, html};
use morula_scene::model::units::brief;

use super::chart::{self, Axis, Colour, Strokes};
use super::facts::Facts;
use super::page::note;
use super::rows::Rows;

const MOST_SPANS: usize = 400;
const MOST_CURVES: usize = 120;

#[derive(Clone, Copy)]
struct Sample {
    step: u32,
    value: f64,
}

/// The lowest and highest sample of each span of steps, so that no peak is lost. The spans widen as they get too many.
#[derive(Default)]
struct Curve {
    spans: BTreeMap<u32, [Sample; 2]>,
    doublings: u32,
    last: Option<Sample>,
}

impl Curve {
    fn add(&mut self, sample: Sample) {
        self.last = self.last.filter(|last| last.step > sample.step).or(Some(sample));
        self.enter(sample);
        while self.spans.len() > MOST_SPANS {
            self.doublings += 1;
            std::mem::take(&mut self.spans).into_values().flatten().for_each(|sample| self.enter(sample));
        }
    }

    fn enter(&mut self, sample: Sample) {
        let [lowest, highest] = self.spans.entry(sample.step >> self.doublings).or_insert([sample; 2]);
        if sample.value < lowest.value {
            *lowest = sample;
        } else if sample.value > highest.value {
            *highest = sample;
        }
    }

    fn values(&self) -> impl Iterator<Item = f64> + Clone {
        self.spans.values().flatten().map(|sample| sample.value)
    }

    fn drawn(&self, x: &Axis, y: &Axis, colour: Colour) -> Markup {
        let mut samples: Vec<Sample> = self.spans.values().flatten().copied().chain(self.last).collect();
        samples.sort_by_key(|sample| sample.step);
        samples.dedup_by_key(|sample| sample.step);
        let mut strokes = Strokes::default();
        strokes.line(samples.iter().map(|sample| [x.place(sample.step.into()), y.depth(sample.value)]));
        strokes.drawn(if samples.len() == 1 { "dot" } else { "line" }, colour)
    }
}

/// By name.
#[derive(Default)]
pub struct Curves(IndexMap<String, Curve>);

impl Curves {
    /// From `populations.csv`, or else counted in `cells.csv`.
    pub fn of_populations(folder: &Path, facts: &Facts) -> Result<Curves, String> {
        let mut curves = Curves(facts.kinds.iter().map(|kind| (kind.name.clone(), Curve::default())).collect());
        if folder.join("populations.csv").exists() {
            curves.read_populations(Rows::open(folder, "populations.csv")?)?;
        } else if folder.join("cells.csv").exists() {
            curves.count_cells(Rows::open(folder, "cells.csv")?)?;
        }
        Ok(curves)
    }

    fn read_populations(&mut self, mut rows: Rows) -> Result<(), String> {
        let step = rows.column("step")?;
        let kind = rows.column("kind")?;
        let cells = rows.column("cells")?;
        while rows.advance()? {
            let sample = Sample { step: rows.whole(step)?, value: rows.whole(cells)?.into() };
            self.0.entry(rows.text(kind)).or_default().add(sample);
        }
        Ok(())
    }

    fn count_cells(&mut self, mut rows: Rows) -> Result<(), String> {
        let step = rows.column("step")?;
        let kind = rows.column("kind")?;
        let mut counts = BTreeMap::<u32, Vec<u32>>::new();
        while rows.advance()? {
            let entry = self.0.entry(rows.text(kind));
            let index = entry.index();
            entry.or_default();
            let of_step = counts.entry(rows.whole(step)?).or_default();
            of_step.resize(of_step.len().max(index + 1), 0);
            of_step[index] += 1;
        }
        for (step, counts) in counts {
            for (index, curve) in self.0.values_mut().enumerate() {
                curve.add(Sample { step, value: counts.get(index).copied().unwrap_or(0).into() });
            }
        }
        Ok(())
    }

    pub fn of_measures(folder: &Path) -> Result<Curves, String> {
        if !folder.join("measures.csv").exists() {
            return Ok(Curves::default());
        }
        let mut rows = Rows::open(folder, "measures.csv")?;
        let step = rows.column("step")?;
        let mut curves: Vec<Curve> = rows.header.iter().map(|_| Curve::default()).collect();
        while rows.advance()? {
            let at = rows.whole(step)?;
            for (column, curve) in curves.iter_mut().enumerate() {
                if let Some(value) = rows.number(column)? {
                    curve.add(Sample { step: at, value });
                }
            }
        }
        let named = rows.header.into_iter().zip(curves).enumerate();
        Ok(Curves(named.filter(|(column, (name, _))| *column != step && !name.is_empty()).map(|(_, it)| it).collect()))
    }

    pub fn last_step(&self) -> Option<u32> {
        self.0.values().filter_map(|curve| Some(curve.last?.step)).max()
    }

    fn shown(&self) -> impl Iterator<Item = (&String, &Curve)> + Clone {
        self.0.iter().take(MOST_CURVES)
    }

    fn notes(&self) -> Markup {
        html! {
            @if self.0.len() > MOST_CURVES { (note(format!("Thinned: the first {MOST_CURVES} of {}.", self.0.len()))) }
            @if let Some(doublings @ 1..) = self.0.values().map(|curve| curve.doublings).max() {
                (note(format!("Thinned to the lowest and highest value in every {} steps.", 1_u64 << doublings)))
            }
        }
    }

    /// All in one plot, in the colours of the kinds.
    pub fn together(&self, time: &Axis, facts: &Facts) -> Markup {
        let y = Axis::of_values(self.shown().flat_map(|(_, curve)| curve.values()));
        let lines = html! { @for (name, curve) in self.shown() { (curve.drawn(time, &y, facts.colour_of(name))) } };
        html! {
            figure.wide {
                figcaption { "cells" }
                (chart::plot("cells", time, Some(&y), lines))
                ul.keys { @for (name, _) in self.shown() { (chart::key(name, facts.colour_of(name))) } }
            }
            (self.notes())
        }
    }

    /// A plot for each, since they have no scale in common.
    pub fn apart(&self, time: &Axis) -> Markup {
        html! {
            .panels {
                @for (name, curve) in self.shown() {
                    @let y = Axis::of_values(curve.values());
                    figure {
                        figcaption {
                            (name)
                            @match curve.last {
                                Some(last) => small { "ends at " (brief(last.value)) },
                                None => small { "has no values" },
                            }
                        }
                        (chart::plot(name, time, Some(&y), curve.drawn(time, &y, Colour::SERIES[0])))
                    }
                }
            }
            (self.notes())
        }
    }
}
