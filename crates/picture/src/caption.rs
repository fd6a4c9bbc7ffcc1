//! What stands below the tissue: the time, a scale bar, and the legend.

use crate::canvas::{Canvas, LINE, brief, plain};
use crate::colour::{Colour, INK, along};
use crate::scenery::{Key, Ruler, Scenery};
use crate::typeface::{self, CAPITAL_HEIGHT};

pub const MARGIN: usize = 12;
const SWATCH: usize = CAPITAL_HEIGHT + 2;
/// Between a thing and its name, and between two keys.
const SPACE: usize = 8;
const GAP: usize = 24;
const BAR: usize = 200;
const BAR_COLOURS: usize = 25;
const TICK: usize = 4;

/// Where the keys go. That depends on their names alone, so every picture of a run has the same size.
pub struct Caption<'a> {
    scenery: &'a Scenery,
    /// From the caption's corner.
    places: Vec<[usize; 2]>,
    pub height: usize,
}

impl<'a> Caption<'a> {
    pub fn of(scenery: &'a Scenery, width: usize) -> Caption<'a> {
        let mut caption = Caption { scenery, places: Vec::new(), height: LINE };
        let mut next = [MARGIN, LINE];
        for key in &scenery.legend {
            let [wide, high] = size_of(key);
            if next[0] > MARGIN && next[0] + wide + MARGIN > width {
                next = [MARGIN, caption.height];
            }
            caption.places.push(next);
            caption.height = caption.height.max(next[1] + high);
            next[0] += wide + GAP;
        }
        caption
    }

    /// `scale` is in pixels to a site of the lattice.
    pub fn draw(&self, canvas: &mut Canvas, top: usize, scale: f64) {
        let room = canvas.scale_bar(top, self.scenery.ruler, scale).saturating_sub(MARGIN + SPACE);
        canvas.text([MARGIN, top], &typeface::shortened(&self.scenery.moment, room));
        for (key, place) in self.scenery.legend.iter().zip(&self.places) {
            canvas.key([place[0], top + place[1]], key);
        }
    }
}

fn size_of(key: &Key) -> [usize; 2] {
    match key {
        Key::Swatch(name, _) => [SWATCH + SPACE + typeface::width(name), LINE],
        Key::Ramp { name, .. } => [typeface::width(name) + SPACE + BAR, 2 * LINE - TICK],
    }
}

/// The largest of 1, 2 and 5 times a power of ten that is no more than this.
pub fn round_below(most: f64) -> f64 {
    let decade = libm::exp10(libm::log10(most).floor());
    [5.0, 2.0].map(|digit| digit * decade).into_iter().find(|&round| round <= most).unwrap_or(decade)
}

/// The round numbers that a colour bar marks, each as its share of the way along and its label.
fn ticks([low, high]: [f64; 2]) -> Vec<(f64, String)> {
    let step = round_below((high - low) / 2.0);
    if !step.is_normal() {
        return vec![(0.5, brief(low / 2.0 + high / 2.0))];
    }
    // An end that falls just short of a round number is marked with it.
    let first = (low / step - 0.01).ceil();
    let values = (0..6).map(|count| (first + f64::from(count)) * step).filter(|&value| value <= high + step / 100.0);
    let label = |value: f64| plain(format!("{value:.12e}").parse().unwrap_or(value));
    values.map(|value| (((value - low) / (high - low)).clamp(0.0, 1.0), label(value))).collect()
}

impl Canvas {
    /// At the right: the longest round length that takes no more than a sixth of the width. Returns where it begins.
    fn scale_bar(&mut self, top: usize, ruler: Ruler, scale: f64) -> usize {
        let pixel = ruler.site / scale;
        let shown = round_below(self.width as f64 / 6.0 * pixel);
        let pixels = (shown / pixel).round() as usize;
        let left = (self.width - MARGIN).saturating_sub(pixels);
        self.fill([left, top + CAPITAL_HEIGHT / 2 - 1], [pixels, 4], INK);
        let label = (ruler.label)(shown);
        let left = left.saturating_sub(typeface::width(&label) + SPACE);
        self.text([left, top], &label);
        left
    }

    /// A ramp takes two lines.
    pub fn key(&mut self, [left, top]: [usize; 2], key: &Key) {
        let room = self.width.saturating_sub(left + SPACE + MARGIN);
        match key {
            Key::Swatch(name, colour) => {
                self.fill([left, top - 1], [SWATCH; 2], *colour);
                self.text([left + SWATCH + SPACE, top], &typeface::shortened(name, room.saturating_sub(SWATCH)));
            }
            Key::Ramp { name, ends, colours } => {
                let left = self.text([left, top], &typeface::shortened(name, room.saturating_sub(BAR))) + SPACE;
                self.colour_bar([left, top - 1], colours, *ends);
            }
        }
    }

    fn colour_bar(&mut self, [left, top]: [usize; 2], colours: &[Colour], ends: [f64; 2]) {
        let piece = BAR / BAR_COLOURS;
        for number in 0..BAR_COLOURS {
            let colour = along(colours, number as f64 / (BAR_COLOURS - 1) as f64);
            self.fill([left + number * piece, top], [piece, SWATCH], colour);
        }
        let ticks = ticks(ends);
        let widest = ticks.iter().map(|tick| typeface::width(&tick.1)).max().unwrap_or(0);
        let labelled = ((widest + SPACE) * ticks.len()).div_ceil(BAR + widest).max(1);
        for (number, (share, label)) in ticks.iter().enumerate() {
            let at = left + (share * (BAR - 1) as f64).round() as usize;
            self.fill([at, top + SWATCH], [1, TICK], INK);
            if number % labelled == 0 {
                let width = typeface::width(label);
                let start = at.saturating_sub(width / 2).min(self.width.saturating_sub(width + 2));
                self.text([start, top + SWATCH + TICK + 3], label);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_colour_bar_is_marked_at_round_numbers() {
        let labels = |ends| Vec::from_iter(ticks(ends).into_iter().map(|tick| tick.1)).join(" ");
        assert_eq!(labels([0.0, 38.0]), "0 10 20 30");
        assert_eq!(labels([1e-4, 0.9999]), "0 0.2 0.4 0.6 0.8 1");
        assert_eq!(labels([-0.31, 0.3]), "-0.2 0 0.2");
        assert_eq!(labels([1000.1, 1000.35]), "1000.1 1000.2 1000.3");
        assert_eq!(labels([0.0, 2.1e-7]), "0 1e-7 2e-7");
        assert_eq!([labels([3.0; 2]), labels([f64::MIN, f64::MAX])], ["3", "0"]);
        assert_eq!(ticks([10.0, 50.0])[0].0, 0.25);
    }
}
