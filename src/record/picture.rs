//! A picture as hosts get it.

use super::canvas::{Canvas, encode_png};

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

impl Picture {
    /// The bytes of a PNG file.
    pub fn to_png(&self) -> Vec<u8> {
        encode_png([self.width, self.height], None, self.pixels.as_flattened())
    }

    pub(crate) fn of(canvas: &Canvas) -> Picture {
        let pixels = canvas.pixels.iter().map(|&index| canvas.palette.colours[usize::from(index)]).collect();
        Picture { width: canvas.width, height: canvas.height, pixels }
    }
}
