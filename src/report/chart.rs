//! Axes and lines. The lines are SVG that stretches, and the labels are HTML, so they keep their size on a phone.

use std::fmt::{self, Write};
use std::ops::Range;

use maud::{Markup, html};
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::Ranged;

use super::thinning::shortened;
use crate::record::plot;
use crate::record::time_axis::TimeAxis;

/// A chart is drawn on a square with this side.
pub const SIDE: f64 = 1000.0;
const MOST_TICKS: usize = 7;

/// It is a number, so that no text from a file gets into a style.
#[derive(Clone, Copy)]
pub struct Colour(u32);

impl Colour {
    pub const GREY: Colour = Colour(0x8a94a3);
    pub const SERIES: [Colour; 8] = [
        Colour(0x3f88c5),
        Colour(0xe08a1e),
        Colour(0x3a9e74),
        Colour(0xd1495b),
        Colour(0x9168c9),
        Colour(0x2fb0bd),
        Colour(0xd96fb0),
        Colour(0x9a8b3c),
    ];

    pub fn parse(text: &str) -> Option<Colour> {
        u32::from_str_radix(text.strip_prefix('#')?, 16).ok().map(Colour)
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:06x}", self.0)
    }
}

pub struct Tick {
    pub value: f64,
    pub label: String,
}

pub struct Axis {
    pub title: String,
    pub range: Range<f64>,
    pub ticks: Vec<Tick>,
}

impl Axis {
    /// Its values are steps.
    pub fn of_time(time: &TimeAxis) -> Axis {
        let step = time.at(1);
        let tick =
            |value: f64| Tick { value: value / step, label: morula_scene::model::units::brief(value).to_string() };
        let ticks = time.key_points(MOST_TICKS).into_iter().map(tick).collect();
        Axis { title: time.title(), range: time.range().start / step..time.range().end / step, ticks }
    }

    /// It takes in 0.
    pub fn of_values(values: impl Iterator<Item = f64> + Clone) -> Axis {
        Axis::ticked(plot::range_around(values.clone()), values)
    }

    /// It leaves out 0 where that would hide the differences.
    pub fn close_around(values: impl Iterator<Item = f64> + Clone) -> Axis {
        let whole = plot::range_around(values.clone());
        let lowest = values.clone().fold(f64::INFINITY, f64::min);
        let highest = values.clone().fold(f64::NEG_INFINITY, f64::max);
        let share = (highest - lowest) / (whole.end - whole.start);
        // Ticks have four digits, so the range cannot be much narrower.
        let margin = (0.1 * share).max(0.005) * (whole.end - whole.start);
        Axis::ticked(if share > 1e-6 && share < 0.5 { lowest - margin..highest + margin } else { whole }, values)
    }

    fn ticked(range: Range<f64>, mut values: impl Iterator<Item = f64>) -> Axis {
        let are_whole = values.all(|value| value.fract() == 0.0);
        let ticks = RangedCoordf64::from(range.clone()).key_points(MOST_TICKS).into_iter();
        // Rounding errors would show in the tick at 0.
        let ticks = ticks.map(|value| if value.abs() < 1e-9 * (range.end - range.start) { 0.0 } else { value });
        let ticks = ticks.filter(|value| !are_whole || value.fract() == 0.0);
        let ticks = ticks.map(|value| Tick { value, label: plot::tick(&value) }).collect();
        Axis { title: String::new(), range, ticks }
    }

    /// From 0 to [`SIDE`].
    pub fn place(&self, value: f64) -> f64 {
        ((value - self.range.start) / (self.range.end - self.range.start) * SIDE).round()
    }

    /// The same from the top.
    pub fn depth(&self, value: f64) -> f64 {
        SIDE - self.place(value)
    }

    pub fn percent(&self, value: f64) -> String {
        format!("{}%", self.place(value) * 100.0 / SIDE)
    }
}

/// The data of an SVG path.
#[derive(Default)]
pub struct Strokes(String);

impl Strokes {
    /// A single point gives a dot.
    pub fn line(&mut self, points: impl IntoIterator<Item = [f64; 2]>) {
        let mut count = 0;
        for [x, y] in points {
            let _ = write!(self.0, "{}{x} {y}", if count == 0 { 'M' } else { 'L' });
            count += 1;
        }
        if count == 1 {
            self.0.push_str("h.01");
        }
    }

    pub fn drawn(&self, class: &str, colour: Colour) -> Markup {
        html! { path class=(class) stroke=(colour) d=(self.0) {} }
    }
}

pub fn plot(title: &str, x: &Axis, y: Option<&Axis>, marks: Markup) -> Markup {
    let mut grid = Strokes::default();
    match y {
        Some(y) => y.ticks.iter().for_each(|tick| grid.line([0.0, SIDE].map(|x| [x, y.depth(tick.value)]))),
        None => x.ticks.iter().for_each(|tick| grid.line([0.0, SIDE].map(|y| [x.place(tick.value), y]))),
    }
    let digits = y.iter().flat_map(|y| &y.ticks).map(|tick| tick.label.len()).max().unwrap_or(0);
    html! {
        .plot style={"--digits:" (digits)} {
            svg viewBox={"0 0 " (SIDE) " " (SIDE)} preserveAspectRatio="none" role="img"
                aria-label={(title) " against " (x.title)} {
                (grid.drawn("grid", Colour::GREY))
                (marks)
            }
            @if let Some(y) = y {
                @for tick in &y.ticks { span.y style={"bottom:" (y.percent(tick.value))} { (tick.label) } }
            }
            @for tick in &x.ticks { span.x style={"left:" (x.percent(tick.value))} { (tick.label) } }
            span.title { (x.title) }
        }
    }
}

pub fn key(name: &str, colour: Colour) -> Markup {
    html! { li { i style={"background:" (colour)} {} (shortened(name, 120)) } }
}
