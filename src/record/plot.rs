//! `populations.svg` and `measures.svg`, drawn from their tables so that they also cover what came before a resume.

use std::error::Error;
use std::path::Path;

use morula_scene::model::Model;
use morula_scene::model::parameter::Digits;
use plotters::prelude::*;

use super::arrays::fit_for_xml;
use super::time_axis::TimeAxis;

const MOST_POINTS: usize = 2_000;

pub fn populations(table: &Path, model: &Model) -> Result<String, Box<dyn Error>> {
    let mut curves = vec![Vec::<(u32, u32)>::new(); model.kinds.len()];
    for (row, kind) in
        csv::Reader::from_path(table)?.deserialize::<(u32, String, u32, u64)>().zip((0..curves.len()).cycle())
    {
        let (step, _, cells, _) = row?;
        curves[kind].push((step, cells));
    }
    let points = || curves.iter().flatten();
    let first = points().map(|&(step, _)| step).min().unwrap_or(0);
    let last = points().map(|&(step, _)| step).max().unwrap_or(0);
    let axis = TimeAxis::new(first..last.max(first + 1), model.names.units);
    let most = points().map(|&(_, cells)| cells).max().unwrap_or(0);
    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, (720, 440)).into_drawing_area();
        area.fill(&WHITE)?;
        let mut layout = ChartBuilder::on(&area);
        layout.margin(20).x_label_area_size(44).y_label_area_size(64);
        let mut chart = layout.build_cartesian_2d(axis.clone(), 0..most + most / 20 + 1)?;
        let font = ("sans-serif", 16);
        chart
            .configure_mesh()
            .x_desc(axis.title())
            .y_desc("cells")
            .label_style(font)
            .light_line_style(TRANSPARENT)
            .bold_line_style(BLACK.mix(0.08))
            .draw()?;
        for ((curve, name), kind) in curves.iter().zip(&model.names.kinds).zip(&model.kinds) {
            let style = RGBColor(kind.colour[0], kind.colour[1], kind.colour[2]).stroke_width(2);
            let thinned = curve.iter().step_by(curve.len() / MOST_POINTS + 1).chain(curve.last());
            let thinned = thinned.map(|&(step, cells)| (axis.at(step), cells));
            let key = move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style);
            chart.draw_series(LineSeries::new(thinned, style))?.label(fit_for_xml(name)).legend(key);
        }
        chart
            .configure_series_labels()
            .position(SeriesLabelPosition::UpperLeft)
            .label_font(font)
            .background_style(WHITE.mix(0.8))
            .draw()?;
        area.present()?;
    }
    Ok(svg)
}

/// A panel for each measure, since they have no scale in common.
pub fn measures(table: &Path, model: &Model) -> Result<String, Box<dyn Error>> {
    let mut curves = vec![Vec::<(u32, f64)>::new(); model.measures.len()];
    for row in csv::Reader::from_path(table)?.deserialize::<(u32, Vec<Option<f64>>)>() {
        let (step, values) = row?;
        for (curve, value) in curves.iter_mut().zip(values) {
            curve.extend(value.map(|value| (step, value.clamp(-1e300, 1e300))));
        }
    }
    let steps = || curves.iter().flatten().map(|&(step, _)| step);
    let first = steps().min().unwrap_or(0);
    let last = steps().max().unwrap_or(0).max(first + 1);
    let axis = TimeAxis::new(first..last, model.names.units);
    let columns = curves.len().min(2);
    let rows = curves.len().div_ceil(columns);
    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, (480 * columns as u32, 280 * rows as u32)).into_drawing_area();
        area.fill(&WHITE)?;
        for ((panel, curve), (name, _)) in area.split_evenly((rows, columns)).iter().zip(&curves).zip(&model.measures) {
            let font = ("sans-serif", 16);
            let mut layout = ChartBuilder::on(panel);
            layout
                .margin(16)
                .x_label_area_size(44)
                .y_label_area_size(72)
                .caption(fit_for_xml(name), ("sans-serif", 20));
            let mut chart = layout.build_cartesian_2d(axis.clone(), range_around(curve.iter().map(|point| point.1)))?;
            chart
                .configure_mesh()
                .x_desc(axis.title())
                .x_labels(6)
                .y_labels(6)
                .y_label_formatter(&tick)
                .label_style(font)
                .light_line_style(TRANSPARENT)
                .bold_line_style(BLACK.mix(0.08))
                .draw()?;
            let thinned = curve.iter().step_by(curve.len() / MOST_POINTS + 1).chain(curve.last());
            let thinned = thinned.map(|&(step, value)| (axis.at(step), value));
            chart.draw_series(LineSeries::new(thinned, RGBColor(0x3f, 0x88, 0xc5).stroke_width(2)))?;
        }
        area.present()?;
    }
    Ok(svg)
}

/// It takes in 0, and is never so narrow that its ticks could not be told apart.
pub fn range_around(values: impl Iterator<Item = f64> + Clone) -> std::ops::Range<f64> {
    let lowest = values.clone().fold(0.0, f64::min);
    let highest = values.fold(0.0, f64::max);
    if highest - lowest < 1e-100 { 0.0..1.0 } else { 1.05 * lowest..1.05 * highest }
}

/// To four digits, which drops the rounding errors of the ticks.
pub fn tick(value: &f64) -> String {
    Digits(format!("{value:.3e}").parse().unwrap_or(*value)).to_string()
}
