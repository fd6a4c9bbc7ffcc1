//! Drawing: panels enlarged and outlined, with a caption below.

use font8x8::UnicodeFonts;
use morula_scene::model::units::{Units, duration, length};

use super::palette::{Colour, Palette};
use super::scenery::{Key, MEDIUM_SHADES, Panel, Scenery, along, mix};
use super::squares::Squares;

const FRAME: Colour = [34, 40, 52];
const INK: Colour = [214, 220, 230];
const MARGIN: usize = 8;
pub const LINE: usize = 16;
pub const LETTER: usize = 8;
const LEAST_WIDTH: usize = 360;

/// A picture in the colours of a palette.
pub struct Canvas {
    pub width: usize,
    pub height: usize,
    /// Row by row from the top.
    pub pixels: Vec<u8>,
    pub palette: Palette,
    /// For each of the scenery's shades: its own colour, and that of its outline.
    inks: Vec<[u8; 2]>,
}

/// `samples` has an index for each pixel if there is a palette, or else red, green and blue.
pub fn encode_png([width, height]: [usize; 2], palette: Option<&Palette>, samples: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width as u32, height as u32);
    encoder.set_color(if palette.is_some() { png::ColorType::Indexed } else { png::ColorType::Rgb });
    if let Some(palette) = palette {
        encoder.set_palette(palette.colours.as_flattened());
    }
    encoder.set_compression(png::Compression::Fast);
    encoder.set_filter(png::Filter::Up);
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(samples));
    written.expect("the pixels fit the size");
    bytes
}

/// At most three digits that matter.
pub fn brief(number: f64) -> String {
    let rounded: f64 = format!("{number:.2e}").parse().unwrap_or(number);
    if rounded == 0.0 || (1e-3..1e6).contains(&rounded.abs()) { rounded.to_string() } else { format!("{rounded:e}") }
}

impl Canvas {
    pub fn to_png(&self) -> Vec<u8> {
        encode_png([self.width, self.height], Some(&self.palette), &self.pixels)
    }

    /// With the colours for this scenery's panels, at `scale` pixels to a site.
    pub fn blank([width, height]: [usize; 2], scenery: &Scenery, scale: usize) -> Canvas {
        // At one pixel a site an outline would hide small cells, so it is fainter.
        let darkness = if scale == 1 { 0.35 } else { 0.6 };
        let pair = |shade: usize| {
            let colour = scenery.shades[shade];
            [colour, if shade < MEDIUM_SHADES { colour } else { mix(colour, [0; 3], darkness) }]
        };
        let mut is_shown = vec![false; scenery.shades.len()];
        for panel in &scenery.panels {
            panel.shades.iter().for_each(|&shade| is_shown[usize::from(shade)] = true);
        }
        let shown = (0..is_shown.len()).filter(|&shade| is_shown[shade]);
        let mut palette = Palette::fitting(shown.clone().flat_map(pair));
        let pixels = vec![palette.index(FRAME); width * height];
        palette.index(INK);
        let mut inks = vec![[0; 2]; is_shown.len()];
        for shade in shown {
            inks[shade] = pair(shade).map(|colour| palette.index(colour));
        }
        Canvas { width, height, pixels, palette, inks }
    }

    /// Every picture of one run has the same size, whatever its legend says.
    pub fn of(scenery: &Scenery) -> Canvas {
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
        let height = caption + LINE * (places.last().map_or(0, |place| place[1]) + 1);
        let mut picture = Canvas::blank([width, height], scenery, scale);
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

    pub fn fill(&mut self, [left, top]: [usize; 2], [width, height]: [usize; 2], colour: Colour) {
        let index = self.palette.index(colour);
        for y in top..top + height {
            for x in left..left + width {
                self.dot([x, y], index);
            }
        }
    }

    /// Nothing is drawn beyond the edges.
    pub fn dot(&mut self, [x, y]: [usize; 2], index: u8) {
        if x < self.width && y < self.height {
            self.pixels[y * self.width + x] = index;
        }
    }

    /// Returns where the text ends.
    pub fn text(&mut self, [mut left, top]: [usize; 2], text: &str) -> usize {
        let ink = self.palette.index(INK);
        for letter in text.chars() {
            let known = font8x8::BASIC_FONTS
                .get(letter)
                .or(font8x8::LATIN_FONTS.get(letter))
                .or(font8x8::GREEK_FONTS.get(letter));
            for (y, bits) in known.or(font8x8::BASIC_FONTS.get('?')).unwrap_or_default().into_iter().enumerate() {
                for x in (0..LETTER).filter(|x| bits >> x & 1 == 1) {
                    self.dot([left + x, top + y], ink);
                }
            }
            left += LETTER;
        }
        left
    }

    pub fn panel(&mut self, corner: [usize; 2], panel: &Panel, scale: usize) {
        let area = &mut self.pixels[corner[1] * self.width + corner[0]..];
        let inks = &self.inks;
        if let Some(honeycomb) = panel.honeycomb {
            let under = honeycomb.sites_under_pixels(scale);
            let ids = &Vec::from_iter(under.iter().map(|&site| panel.ids[site as usize]));
            let shades = &Vec::from_iter(under.iter().map(|&site| panel.shades[site as usize]));
            Squares { ids, shades, inks, columns: panel.pixels(scale)[0], scale: 1 }.draw(area, self.width);
        } else {
            Squares { ids: &panel.ids, shades: &panel.shades, inks, columns: panel.size[0], scale }
                .draw(area, self.width);
        }
        let first_site = panel.honeycomb.map_or([0.5; 2], |honeycomb| honeycomb.middle_of_first_site());
        for stroke in &panel.links {
            let ends = stroke.map(|end| [0, 1].map(|axis| (end[axis] + first_site[axis]) * scale as f64));
            self.line(corner, panel.pixels(scale), ends);
        }
    }

    pub fn key(&mut self, [left, top]: [usize; 2], key: &Key) {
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
