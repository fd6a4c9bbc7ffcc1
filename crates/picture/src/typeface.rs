//! Noto Sans (SIL Open Font License 1.1), in the letters that `build.rs` has drawn.

/// In rising order of their letters.
static GLYPHS: &[Glyph] = include!(concat!(env!("OUT_DIR"), "/glyphs.rs"));
static COVERAGE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/coverage.bin"));

pub const CAPITAL_HEIGHT: usize = 12;

pub struct Glyph {
    letter: char,
    pub advance: u8,
    /// Its top left pixel, from the pen's place on the baseline.
    corner: [i8; 2],
    size: [u8; 2],
    start: u32,
}

impl Glyph {
    /// A letter that the typeface lacks is a question mark.
    pub fn of(letter: char) -> &'static Glyph {
        match GLYPHS.binary_search_by_key(&letter, |glyph| glyph.letter) {
            Ok(index) => &GLYPHS[index],
            Err(_) => Glyph::of('?'),
        }
    }

    /// Each pixel from the pen's place, and how much of it is ink, up to [`OPAQUE`](crate::canvas::OPAQUE).
    pub fn pixels(&self) -> impl Iterator<Item = ([isize; 2], u8)> {
        let [width, height] = self.size.map(isize::from);
        let [left, top] = self.corner.map(isize::from);
        let places = (top..top + height).flat_map(move |y| (left..left + width).map(move |x| [x, y]));
        places.zip(COVERAGE[self.start as usize..].iter().copied()).filter(|pixel| pixel.1 > 0)
    }
}

pub fn width(text: &str) -> usize {
    text.chars().map(|letter| usize::from(Glyph::of(letter).advance)).sum()
}

/// With an ellipsis for what does not fit in `room` pixels.
pub fn shortened(text: &str, room: usize) -> String {
    if width(text) <= room {
        return text.into();
    }
    let mut taken = width("…");
    let fits = |&letter: &char| {
        taken += usize::from(Glyph::of(letter).advance);
        taken <= room
    };
    text.chars().take_while(fits).chain(['…']).collect()
}
