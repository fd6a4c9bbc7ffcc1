//! `populations.svg`, drawn from `populations.csv` so that it also covers what came before a resume.

use std::error::Error;
use std::path::Path;

use morula_scene::model::Model;
use plotters::prelude::*;

use super::arrays::fit_for_xml;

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
    let most = points().map(|&(_, cells)| cells).max().unwrap_or(0);
    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, (720, 440)).into_drawing_area();
        area.fill(&WHITE)?;
        let mut layout = ChartBuilder::on(&area);
        layout.margin(20).x_label_area_size(44).y_label_area_size(64);
        let mut chart = layout.build_cartesian_2d(first..last.max(first + 1), 0..most + most / 20 + 1)?;
        let font = ("sans-serif", 16);
        chart
            .configure_mesh()
            .x_desc("step")
            .y_desc("cells")
            .label_style(font)
            .light_line_style(TRANSPARENT)
            .bold_line_style(BLACK.mix(0.08))
            .draw()?;
        for ((curve, name), kind) in curves.iter().zip(&model.names.kinds).zip(&model.kinds) {
            let style = RGBColor(kind.colour[0], kind.colour[1], kind.colour[2]).stroke_width(2);
            let thinned = curve.iter().step_by(curve.len() / MOST_POINTS + 1).chain(curve.last()).copied();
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
