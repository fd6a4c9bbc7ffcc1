//! A picture in the colours of a palette, and the simple things that are drawn on it.

use crate::colour::{Colour, FRAME, INK, mix};
use crate::palette::Palette;
use crate::typeface::{CAPITAL_HEIGHT, Glyph};

/// From one line of text to the next.
pub const LINE: usize = 24;
/// The width of a digit. Few texts take more for a letter.
pub const LETTER: usize = 10;
/// The coverage of a pixel that is all ink.
pub(crate) const OPAQUE: u8 = 7;
/// A blend is not worth a place in the palette if a colour this near has one.
const NEAR_ENOUGH: u32 = 12;

pub struct Canvas {
    pub width: usize,
    pub height: usize,
    /// Row by row from the top.
    pub pixels: Vec<u8>,
    pub palette: Palette,
    /// By a pixel's colour and its coverage: what it becomes under ink, once that is known.
    inked: Vec<[Option<u8>; OPAQUE as usize + 1]>,
    /// For each of the scenery's shades: its own colour, and that of its outline.
    pub(crate) inks: Vec<[u8; 2]>,
}

/// `samples` has an index for each pixel if there is a palette, or else red, green and blue.
pub fn encode_png([width, height]: [usize; 2], palette: Option<&[Colour]>, samples: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width as u32, height as u32);
    encoder.set_color(if palette.is_some() { png::ColorType::Indexed } else { png::ColorType::Rgb });
    if let Some(palette) = palette {
        encoder.set_palette(palette.as_flattened());
    }
    encoder.set_compression(png::Compression::Fast);
    encoder.set_filter(png::Filter::Up);
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(samples));
    written.expect("the pixels fit the size");
    bytes
}

/// At most three digits that matter.
pub fn brief(number: f64) -> String {
    plain(format!("{number:.2e}").parse().unwrap_or(number))
}

/// With an exponent only where it is very small or large.
pub(crate) fn plain(number: f64) -> String {
    if number == 0.0 || (1e-3..1e6).contains(&number.abs()) { number.to_string() } else { format!("{number:e}") }
}

impl Canvas {
    /// All in the frame's colour. Text on that has its colours, however many others come.
    pub fn new([width, height]: [usize; 2]) -> Canvas {
        let mut palette = Palette::default();
        palette.append((0..=OPAQUE).map(|coverage| under_ink(FRAME, coverage)));
        let inked = vec![Default::default(); 256];
        Canvas { width, height, pixels: vec![0; width * height], palette, inked, inks: Vec::new() }
    }

    pub fn to_png(&self) -> Vec<u8> {
        encode_png([self.width, self.height], Some(&self.palette.colours), &self.pixels)
    }

    /// In the middle of a canvas of another size, and shrunk if it has to be.
    pub fn fitted(&self, [width, height]: [usize; 2]) -> Canvas {
        let shrinking = (self.width as f64 / width as f64).max(self.height as f64 / height as f64).max(1.0);
        let source = |at: usize, new: usize, old: usize| {
            let at = (at as f64 + 0.5 - new as f64 / 2.0) * shrinking + old as f64 / 2.0;
            (0.0..old as f64).contains(&at).then_some(at as usize)
        };
        let columns = Vec::from_iter((0..width).map(|x| source(x, width, self.width)));
        let mut fitted = Canvas { palette: self.palette.clone(), ..Canvas::new([width, height]) };
        for (y, row) in fitted.pixels.chunks_mut(width).enumerate() {
            let Some(y) = source(y, height, self.height) else { continue };
            for (pixel, column) in row.iter_mut().zip(&columns) {
                *pixel = column.map_or(0, |x| self.pixels[y * self.width + x]);
            }
        }
        fitted
    }

    /// Nothing is drawn beyond the edges.
    pub fn fill(&mut self, [left, top]: [usize; 2], [width, height]: [usize; 2], colour: Colour) {
        let index = self.palette.index(colour);
        let columns = left.min(self.width)..(left + width).min(self.width);
        for y in top..(top + height).min(self.height) {
            self.pixels[y * self.width..][columns.clone()].fill(index);
        }
    }

    /// Lays ink over a part of a pixel, up to [`OPAQUE`].
    pub(crate) fn ink(&mut self, [x, y]: [usize; 2], coverage: u8) {
        if x < self.width && y < self.height {
            let pixel = &mut self.pixels[y * self.width + x];
            let under = usize::from(*pixel);
            let palette = &mut self.palette;
            *pixel = *self.inked[under][usize::from(coverage)]
                .get_or_insert_with(|| palette.within(NEAR_ENOUGH, under_ink(palette.colours[under], coverage)));
        }
    }

    /// `top` is that of its capitals. Returns where the text ends.
    pub fn text(&mut self, [mut left, top]: [usize; 2], text: &str) -> usize {
        for glyph in text.chars().map(Glyph::of) {
            for ([x, y], coverage) in glyph.pixels() {
                self.ink([left.wrapping_add_signed(x), (top + CAPITAL_HEIGHT).wrapping_add_signed(y)], coverage);
            }
            left += usize::from(glyph.advance);
        }
        left
    }
}

fn under_ink(colour: Colour, coverage: u8) -> Colour {
    mix(colour, INK, f64::from(coverage) / f64::from(OPAQUE))
}
