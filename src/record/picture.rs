//! Drawing: panels enlarged and outlined, with a caption below.

use font8x8::UnicodeFonts;
use morula_scene::model::units::{Units, duration, length};

use super::scenery::{Colour, Key, Panel, Scenery, along, mix};

const FRAME: Colour = [34, 40, 52];
const INK: Colour = [214, 220, 230];
const MARGIN: usize = 8;
pub const LINE: usize = 16;
pub const LETTER: usize = 8;
const LEAST_WIDTH: usize = 360;

/// A picture of the tissue, as in a run's `frames`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Picture {
    /// In pixels.
    pub width: usize,
    /// In pixels.
    pub height: usize,
    /// Red, green and blue, row by row from the top.
    pub pixels: Vec<[u8; 3]>,
}

/// At most three digits that matter.
pub fn brief(number: f64) -> String {
    let rounded: f64 = format!("{number:.2e}").parse().unwrap_or(number);
    if rounded == 0.0 || (1e-3..1e6).contains(&rounded.abs()) { rounded.to_string() } else { format!("{rounded:e}") }
}

impl Picture {
    /// The bytes of a PNG file.
    pub fn to_png(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.width as u32, self.height as u32);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(png::Compression::Fast);
        encoder.set_filter(png::Filter::Up);
        let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(self.pixels.as_flattened()));
        written.expect("the pixels fit the size");
        bytes
    }

    pub(crate) fn blank(width: usize, height: usize) -> Picture {
        Picture { width, height, pixels: vec![FRAME; width * height] }
    }

    /// Every picture of one run has the same size, whatever its legend says.
    pub(crate) fn of(scenery: &Scenery) -> Picture {
        let panels = &scenery.panels;
        let across: usize = panels.iter().map(|panel| panel.size[0]).sum();
        let down = panels.iter().map(|panel| panel.size[1]).max().unwrap_or(1);
        let scale = ((if panels.len() > 1 || across > 3 * down { 1200 } else { 800 }) / across.max(down)).clamp(1, 12);
        let top = MARGIN + if panels.len() > 1 { LINE } else { 0 };
        let across: usize = panels.iter().map(|panel| panel.pixels(scale)[0]).sum();
        let down = panels.iter().map(|panel| panel.pixels(scale)[1]).max().unwrap_or(scale);
        let width = (across + MARGIN * (panels.len() + 1)).max(LEAST_WIDTH);
        let places = flow(&scenery.legend, width);
        let below = top + down + MARGIN;
        let caption = below + if scenery.units.is_some() { LINE } else { 0 };
        let mut picture = Picture::blank(width, caption + LINE * (places.last().map_or(0, |place| place[1]) + 1));
        let mut left = (width - across - MARGIN * (panels.len() - 1)) / 2;
        for panel in panels {
            picture.text([left, MARGIN], &panel.title);
            picture.panel([left, top], panel, scale);
            left += panel.pixels(scale)[0] + MARGIN;
        }
        if let Some(Units { site, step }) = scenery.units {
            picture.text([MARGIN, below], &duration(f64::from(scenery.step) * step));
            picture.scale_bar(below, site / scale as f64);
        }
        picture.text([MARGIN, caption], &format!("step {}", scenery.step));
        for (key, [x, line]) in scenery.legend.iter().zip(places) {
            picture.key([x, caption + line * LINE], key);
        }
        picture
    }

    /// At the right: the longest round length that takes no more than a fifth of the width. A `pixel` is in micrometres.
    fn scale_bar(&mut self, top: usize, pixel: f64) {
        let most = self.width as f64 / 5.0 * pixel;
        let decade = libm::exp10(libm::log10(most).floor());
        let shown = [5.0, 2.0].map(|digit| digit * decade).into_iter().find(|&shown| shown <= most).unwrap_or(decade);
        let pixels = (shown / pixel).round() as usize;
        let left = self.width - MARGIN - pixels;
        self.fill([left, top + 2], [pixels, 4], INK);
        let label = length(shown).replace('u', "\u{b5}");
        self.text([left.saturating_sub((label.chars().count() + 1) * LETTER), top], &label);
    }

    pub(crate) fn fill(&mut self, [left, top]: [usize; 2], [width, height]: [usize; 2], colour: Colour) {
        for row in self.pixels.chunks_mut(self.width).skip(top).take(height) {
            for pixel in row.iter_mut().skip(left).take(width) {
                *pixel = colour;
            }
        }
    }

    /// Returns where the text ends.
    pub(crate) fn text(&mut self, [mut left, top]: [usize; 2], text: &str) -> usize {
        for letter in text.chars() {
            let known = font8x8::BASIC_FONTS
                .get(letter)
                .or(font8x8::LATIN_FONTS.get(letter))
                .or(font8x8::GREEK_FONTS.get(letter));
            for (y, bits) in known.or(font8x8::BASIC_FONTS.get('?')).unwrap_or_default().into_iter().enumerate() {
                for x in (0..LETTER).filter(|x| bits >> x & 1 == 1) {
                    self.fill([left + x, top + y], [1, 1], INK);
                }
            }
            left += LETTER;
        }
        left
    }

    pub(crate) fn panel(&mut self, corner: [usize; 2], panel: &Panel, scale: usize) {
        // At one pixel a site an outline would hide small cells, so it is fainter.
        let darkness = if scale == 1 { 0.35 } else { 0.6 };
        match panel.honeycomb {
            Some(honeycomb) => {
                self.squares(corner, &honeycomb.spread(&panel.sites, scale), panel.pixels(scale), 1, darkness)
            }
            None => self.squares(corner, &panel.sites, panel.size, scale, darkness),
        }
        let first_site = panel.honeycomb.map_or([0.5; 2], |honeycomb| honeycomb.middle_of_first_site());
        for stroke in &panel.links {
            let ends = stroke.map(|end| [0, 1].map(|axis| (end[axis] + first_site[axis]) * scale as f64));
            self.line(corner, panel.pixels(scale), ends);
        }
    }

    /// Squares of `scale` pixels, with an outline round those of each id.
    fn squares(
        &mut self,
        [left, top]: [usize; 2],
        sites: &[(u32, Colour)],
        [width, height]: [usize; 2],
        scale: usize,
        darkness: f64,
    ) {
        for (y, row) in sites.chunks(width).enumerate() {
            for (x, &(id, colour)) in row.iter().enumerate() {
                let other = |x: usize, y: usize| if x < width && y < height { sites[y * width + x].0 } else { id };
                // Between two cells the line is drawn once; against the medium the cell draws it.
                let ends = [other(x + 1, y) != id, other(x, y + 1) != id];
                let starts = [other(x.wrapping_sub(1), y) == 0, other(x, y.wrapping_sub(1)) == 0];
                let outline = if id != 0 && (ends != [false; 2] || starts != [false; 2]) {
                    mix(colour, [0; 3], darkness)
                } else {
                    colour
                };
                for down in 0..scale {
                    let row = &mut self.pixels[(top + y * scale + down) * self.width + left + x * scale..][..scale];
                    row.fill(if (ends[1] && down + 1 == scale) || (starts[1] && down == 0) { outline } else { colour });
                    if starts[0] {
                        row[0] = outline;
                    }
                    if ends[0] {
                        row[scale - 1] = outline;
                    }
                }
            }
        }
    }

    pub(crate) fn key(&mut self, [left, top]: [usize; 2], key: &Key) {
        match key {
            Key::Swatch(name, colour) => {
                self.fill([left, top - 1], [10, 10], *colour);
                self.text([left + 14, top], name);
            }
            Key::Ramp { name, ends, colours } => {
                let start = self.text([left, top], &format!("{name}: {}", brief(ends[0]))) + 4;
                for n in 0..16 {
                    self.fill([start + 4 * n, top - 1], [4, 10], along(colours, n as f64 / 15.0));
                }
                self.text([start + 68, top], &brief(ends[1]));
            }
        }
    }
}

/// Each key's left edge and line. The first line starts after the step.
fn flow(legend: &[Key], width: usize) -> Vec<[usize; 2]> {
    let mut next = [MARGIN + 14 * LETTER, 0];
    let place = |key: &Key| {
        let needed = match key {
            Key::Swatch(name, _) => (name.chars().count() + 4) * LETTER,
            Key::Ramp { name, .. } => (name.chars().count() + 26) * LETTER,
        };
        let place = if next[0] + needed > width + LETTER { [MARGIN, next[1] + 1] } else { next };
        next = [place[0] + needed, place[1]];
        place
    };
    legend.iter().map(place).collect()
}
