//! Draws the letters of the pictures' typeface, so that a program carries neither a font nor its rasteriser.

use std::fmt::Write;
use std::path::PathBuf;

use ab_glyph::{Font, FontRef, ScaleFont};

/// Pixels to the em. At this size both small letters and capitals end at the edge of a pixel, and so look sharp.
const SIZE: f32 = 17.0;
/// The coverage of a pixel that is all ink.
const OPAQUE: f32 = 7.0;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let font = FontRef::try_from_slice(notosans::REGULAR_TTF)?;
    let em = font.units_per_em().ok_or("the font has no size")?;
    let font = font.as_scaled(SIZE * font.height_unscaled() / em);
    let latin = (' '..='~').chain('\u{a0}'..='\u{17f}');
    let greek_and_cyrillic = ('\u{386}'..='\u{3ce}').chain('\u{400}'..='\u{45f}');
    let letters = latin.chain(greek_and_cyrillic).chain("–—‘’“”•…′−".chars());

    let mut table = String::new();
    let mut coverage = Vec::new();
    for letter in letters.filter(|&letter| font.glyph_id(letter).0 != 0) {
        let outline = font.outline_glyph(font.scaled_glyph(letter));
        let bounds = outline.as_ref().map(|outline| outline.px_bounds()).unwrap_or_default();
        let width = bounds.width() as usize;
        let height = bounds.height() as usize;
        let start = coverage.len();
        coverage.resize(start + width * height, 0);
        if let Some(outline) = outline {
            let place = |x: u32, y: u32| start + y as usize * width + x as usize;
            outline.draw(|x, y, share| coverage[place(x, y)] = (share.min(1.0) * OPAQUE).round() as u8);
        }
        let advance = font.h_advance(font.glyph_id(letter));
        let advance = if letter == ' ' { advance.ceil() } else { advance.round() };
        let corner = [bounds.min.x as i8, bounds.min.y as i8];
        write!(table, "Glyph {{ letter: {letter:?}, advance: {advance}, corner: {corner:?}, ")?;
        writeln!(table, "size: [{width}, {height}], start: {start} }},")?;
    }

    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    std::fs::write(out.join("glyphs.rs"), format!("&[{table}]"))?;
    std::fs::write(out.join("coverage.bin"), coverage)?;
    println!("cargo::rerun-if-changed=build.rs");
    Ok(())
}
