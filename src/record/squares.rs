//! Sites as squares of pixels, with an outline round each cell. It works on whole rows, so that it vectorises.

use morula_base::vectorised;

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
        let sides_at = |at: usize, first: u8, last: u8| u8::from(at == 0) * first | u8::from(at + 1 == scale) * last;
        let sides_of_columns: Vec<u8> = (0..width).map(|x| sides_at(x % scale, LEFT, RIGHT)).collect();
        let mut outlined = vec![0; columns];
        let [mut insides, mut outlines, mut sides] = [(); 3].map(|()| vec![0; width + AT_ONCE]);
        let mut lines = area.chunks_mut(pitch);
        for (row, shades) in self.shades.chunks(columns).enumerate() {
            self.find_outlines(row, &mut outlined);
            for (x, (&shade, &outlined)) in (0..).step_by(scale).zip(shades.iter().zip(&outlined)) {
                let [inside, outline] = self.inks[usize::from(shade)];
                self.spread(inside, &mut insides[x..]);
                self.spread(outline, &mut outlines[x..]);
                self.spread(outlined, &mut sides[x..]);
            }
            for (y, line) in (0..scale).zip(&mut lines) {
                let of_line = sides_at(y, TOP, BOTTOM);
                let inks = insides.iter().zip(&outlines);
                let pixels = line[..width].iter_mut().zip(inks).zip(sides.iter().zip(&sides_of_columns));
                vectorised!(for ((pixel, (&inside, &outline)), (sides, of_column)) in pixels {
                    *pixel = if sides & (of_column | of_line) == 0 { inside } else { outline };
                });
            }
        }
    }

    #[inline(always)]
    fn spread(&self, value: u8, to: &mut [u8]) {
        match to.first_chunk_mut() {
            Some(some) if self.scale <= AT_ONCE => *some = [value; AT_ONCE],
            _ => to[..self.scale].fill(value),
        }
    }

    /// Between two cells the line is drawn once; against the medium the cell draws it.
    fn find_outlines(&self, row: usize, sides: &mut [u8]) {
        let columns = self.columns;
        let ids = |row: usize| &self.ids[row * columns..][..columns];
        let own = ids(row);
        let above = ids(row.saturating_sub(1));
        let below = ids((row + 1).min(self.ids.len() / columns - 1));
        vectorised!({
            for (((sides, &own), &above), &below) in sides.iter_mut().zip(own).zip(above).zip(below) {
                *sides = u8::from(above == 0) * TOP | u8::from(below != own) * BOTTOM;
            }
            for ((sides, own), right) in sides.iter_mut().zip(own).zip(&own[1..]) {
                *sides |= u8::from(right != own) * RIGHT;
            }
            for (sides, &left) in sides[1..].iter_mut().zip(own) {
                *sides |= u8::from(left == 0) * LEFT;
            }
        });
    }
}
