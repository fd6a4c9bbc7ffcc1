//! Sites as squares of pixels, with an outline round each cell. It works on whole rows, so that it vectorises.

use std::hint::select_unpredictable;

/// The sides of a square on which an outline runs.
const LEFT: u8 = 1;
const RIGHT: u8 = 2;
const TOP: u8 = 4;
const BOTTOM: u8 = 8;

/// A narrow square is written this wide, and the next one writes over the rest.
const AT_ONCE: usize = 16;

pub struct Squares<'a> {
    /// Row by row: each site's cell or 0, and its shade.
    pub ids: &'a [u32],
    pub shades: &'a [u16],
    /// By shade: the colour, and that of an outline.
    pub inks: &'a [[u8; 2]],
    pub columns: usize,
    /// Pixels to a side.
    pub scale: usize,
}

impl Squares<'_> {
    /// `area` begins at the first square's corner, and its rows are `pitch` apart.
    pub fn draw(&self, area: &mut [u8], pitch: usize) {
        let Squares { columns, scale, .. } = *self;
        let width = columns * scale;
        let sides_at =
            |at: usize, first: u8, last: u8| (u8::from(at == 0) * first) | (u8::from(at + 1 == scale) * last);
        let sides_of_columns: Vec<u8> = (0..width).map(|x| sides_at(x % scale, LEFT, RIGHT)).collect();
        let [mut of_sites, mut outlined] = [(); 2].map(|()| vec![0; columns]);
        let [mut insides, mut outlines, mut sides] = [(); 3].map(|()| vec![0; width + AT_ONCE]);
        let mut lines = area.chunks_mut(pitch);
        for (row, shades) in self.shades.chunks(columns).enumerate() {
            // Rows of medium, and those within a large cell, are mostly like the one before.
            if row == 0 || *shades != self.shades[(row - 1) * columns..][..columns] {
                for (ink, pixels) in [&mut insides, &mut outlines].into_iter().enumerate() {
                    of_sites.iter_mut().zip(shades).for_each(|(own, &shade)| *own = self.inks[usize::from(shade)][ink]);
                    spread(&of_sites, scale, pixels);
                }
            }
            self.find_outlines(row, &mut of_sites);
            if of_sites != outlined {
                std::mem::swap(&mut of_sites, &mut outlined);
                spread(&outlined, scale, &mut sides);
            }
            for (y, line) in (0..scale).zip(&mut lines) {
                let of_line = sides_at(y, TOP, BOTTOM);
                let [insides, outlines, sides, of_columns] =
                    [&insides, &outlines, &sides, &sides_of_columns].map(|row| &row[..width]);
                for (x, pixel) in line[..width].iter_mut().enumerate() {
                    *pixel = select_unpredictable(sides[x] & (of_columns[x] | of_line) == 0, insides[x], outlines[x]);
                }
            }
        }
    }

    /// Between two cells the line is drawn once; against the medium the cell draws it.
    fn find_outlines(&self, row: usize, sides: &mut [u8]) {
        let columns = self.columns;
        let ids = |row: usize| &self.ids[row * columns..][..columns];
        let own = ids(row);
        let above = ids(row.saturating_sub(1));
        let below = ids((row + 1).min(self.ids.len() / columns - 1));
        for (((sides, &own), &above), &below) in sides.iter_mut().zip(own).zip(above).zip(below) {
            *sides = (u8::from(above == 0) * TOP) | (u8::from(below != own) * BOTTOM);
        }
        for ((sides, own), right) in sides.iter_mut().zip(own).zip(&own[1..]) {
            *sides |= u8::from(right != own) * RIGHT;
        }
        for (sides, &left) in sides[1..].iter_mut().zip(own) {
            *sides |= u8::from(left == 0) * LEFT;
        }
    }
}

/// Repeats each site's value for all its pixels.
fn spread(of_sites: &[u8], scale: usize, pixels: &mut [u8]) {
    if scale > AT_ONCE {
        return pixels.chunks_mut(scale).zip(of_sites).for_each(|(pixels, &value)| pixels.fill(value));
    }
    for (x, &value) in of_sites.iter().enumerate() {
        pixels[x * scale..][..AT_ONCE].copy_from_slice(&[value; AT_ONCE]);
    }
}
