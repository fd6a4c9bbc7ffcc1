//! Each quantity against each varied path, with the other paths as series.

use indexmap::{IndexMap, IndexSet};
use maud::{Markup, html};

use super::table::{Setting, Sweep};
use crate::report::chart::{self, Axis, Colour, SIDE, Strokes, Tick};
use crate::report::page::{note, section};
use crate::report::rows::as_number;
use crate::report::thinning::{evenly, shortened};

const MOST_PLOTS: usize = 48;
const MOST_VALUES: usize = 100;
/// A share of the axis, which leaves room for a label on a phone.
const LEAST_TICK_GAP: f64 = 0.14;
/// Names that are more, or longer, are numbered on the axis.
const MOST_NAMES: usize = 4;
const LONGEST_NAME: usize = 12;

pub struct Spread {
    pub mean: f64,
    pub lowest: f64,
    pub highest: f64,
}

impl Spread {
    pub fn of(values: impl Iterator<Item = f64> + Clone) -> Option<Spread> {
        Some(Spread {
            mean: values.clone().sum::<f64>() / values.clone().count() as f64,
            lowest: values.clone().reduce(f64::min)?,
            highest: values.reduce(f64::max)?,
        })
    }
}

/// Where the values of one path lie.
struct Layout<'a> {
    axis: Axis,
    /// From left to right.
    positions: IndexMap<&'a str, f64>,
    is_numeric: bool,
    is_numbered: bool,
}

impl<'a> Layout<'a> {
    fn of(path: &str, values: &IndexSet<&'a str>) -> Layout<'a> {
        let numbers: Option<IndexMap<&str, f64>> =
            values.iter().map(|&value| Some((value, as_number(value)?))).collect();
        let is_numeric = numbers.is_some();
        let mut all = numbers.unwrap_or_else(|| values.iter().copied().zip((1_u32..).map(f64::from)).collect());
        all.sort_by(|_, a, _, b| a.total_cmp(b));
        let is_logarithmic = is_numeric && all.len() > 2 && all[0] > 0.0 && all[all.len() - 1] / all[0] >= 100.0;
        let kept = evenly(all.len(), MOST_VALUES).filter_map(|index| all.get_index(index));
        let positions: IndexMap<&str, f64> =
            kept.map(|(&value, &at)| (value, if is_logarithmic { at.log10() } else { at })).collect();

        let first = positions[0];
        let last = positions[positions.len() - 1];
        let width = if last > first { last - first } else { first.abs().max(1.0) };
        let margin = if is_numeric { 0.08 * width } else { 0.5 };
        let is_numbered = !is_numeric && (values.len() > MOST_NAMES || values.iter().any(|it| it.len() > LONGEST_NAME));
        let mut ticks: Vec<Tick> = Vec::new();
        for (&name, &value) in &positions {
            if ticks.last().is_none_or(|before| value - before.value >= LEAST_TICK_GAP * width) {
                let label = if is_numbered { format!("#{value}") } else { shortened(name, LONGEST_NAME).into() };
                ticks.push(Tick { value, label });
            }
        }
        let title = format!("{}{}", shortened(path, 200), if is_logarithmic { " (logarithmic)" } else { "" });
        Layout { axis: Axis { title, range: first - margin..last + margin, ticks }, positions, is_numeric, is_numbered }
    }
}

/// Settings by their value of the path on the axis.
type Series<'a> = IndexMap<&'a str, Vec<&'a Setting>>;

pub fn all(sweep: &Sweep) -> Markup {
    let quantities = sweep.quantities.len().min(MOST_PLOTS);
    let varied: Vec<usize> = (0..sweep.paths.len()).filter(|&path| values_of(sweep, path).len() > 1).collect();
    let shown = varied.len().min(MOST_PLOTS / quantities);
    let wanted = sweep.quantities.len() * varied.len();
    html! {
        @for &path in &varied[..shown] {
            (section(&format!("Against {}", sweep.paths[path]), against(sweep, path, &varied, quantities)))
        }
        @if quantities * shown < wanted { (note(format!("Thinned to {} of {wanted} plots.", quantities * shown))) }
    }
}

fn values_of(sweep: &Sweep, path: usize) -> IndexSet<&str> {
    sweep.settings.iter().map(|setting| setting.values[path].as_str()).collect()
}

fn against(sweep: &Sweep, path: usize, varied: &[usize], quantities: usize) -> Markup {
    let values = values_of(sweep, path);
    let layout = Layout::of(&sweep.paths[path], &values);
    let others = || varied.iter().copied().filter(|&other| other != path);
    let rests = sweep.settings.iter().map(|setting| Vec::from_iter(others().map(|other| &setting.values[other])));
    let rests = rests.collect::<IndexSet<_>>().len();
    // In a sample no two settings share the other values.
    let is_pooled = rests > Colour::SERIES.len() || (rests > 1 && rests == sweep.settings.len());
    let mut series = IndexMap::<String, Series>::new();
    for setting in &sweep.settings {
        let name = if is_pooled { String::new() } else { sweep.label(setting, others()) };
        series.entry(name).or_default().entry(&setting.values[path]).or_default().push(setting);
    }
    html! {
        .panels { @for quantity in 0..quantities { (panel(&sweep.quantities[quantity], quantity, &layout, &series)) } }
        @if series.len() > 1 {
            ul.keys { @for (name, colour) in series.keys().zip(Colour::SERIES) { (chart::key(name, colour)) } }
        }
        @if layout.is_numbered {
            ul.keys {
                @for (name, number) in &layout.positions { li { b { "#" (number) } " " (shortened(name, 120)) } }
            }
        }
        @if is_pooled {
            (note("The other settings differ too, and are not told apart: a dot and its bar take in all runs with that value."))
        }
        @if layout.positions.len() < values.len() {
            (note(format!("Thinned to {} of {} values.", layout.positions.len(), values.len())))
        }
    }
}

fn panel(name: &str, quantity: usize, layout: &Layout, series: &IndexMap<String, Series>) -> Markup {
    let settings = series.values().flat_map(|series| series.values().flatten());
    let y = Axis::close_around(settings.flat_map(|setting| setting.results(quantity)));
    let marks = series.values().zip(Colour::SERIES).enumerate().map(|(index, (own, colour))| {
        // Side by side, so that the bars do not hide each other.
        let shift = (index as f64 - (series.len() - 1) as f64 / 2.0) * 0.02 * SIDE;
        let mut means = Vec::new();
        let [mut line, mut bars, mut dots] = std::array::from_fn(|_| Strokes::default());
        for (value, &position) in &layout.positions {
            let results = own.get(value).into_iter().flatten().flat_map(|setting| setting.results(quantity));
            let Some(spread) = Spread::of(results) else { continue };
            let x = (layout.axis.place(position) + shift).round();
            bars.line([[x, y.depth(spread.lowest)], [x, y.depth(spread.highest)]]);
            dots.line([[x, y.depth(spread.mean)]]);
            means.push([x, y.depth(spread.mean)]);
        }
        line.line(means);
        html! {
            @if layout.is_numeric { (line.drawn("line", colour)) }
            (bars.drawn("bar", colour))
            (dots.drawn("dot", colour))
        }
    });
    let marks = html! { @for own in marks { (own) } };
    html! { figure { figcaption { (name) } (chart::plot(name, &layout.axis, Some(&y), marks)) } }
}
