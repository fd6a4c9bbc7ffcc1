//! The parts of a GIF, so that a movie can be appended to, cut back and finished at any time.

use std::collections::HashMap;

use super::picture::Picture;

pub const TRAILER: &[u8] = b";";
/// In hundredths of a second.
const DELAY: u16 = 8;

/// The bytes of one frame, after those that open the file if it is the `first`.
pub fn frame(picture: &Picture, first: bool) -> Result<Vec<u8>, gif::EncodingError> {
    let width = picture.width as u16;
    let height = picture.height as u16;
    let (palette, indices) = indexed(picture);
    let mut encoder = gif::Encoder::new(Vec::new(), width, height, &[])?;
    encoder.set_repeat(gif::Repeat::Infinite)?;
    if !first {
        encoder.get_mut().clear();
    }
    encoder.write_frame(&gif::Frame {
        delay: DELAY,
        ..gif::Frame::from_palette_pixels(width, height, indices, palette, None)
    })?;
    Ok(std::mem::take(encoder.get_mut()))
}

/// The picture's own colours or, if there are over 256, those left when ever more alike ones are merged.
fn indexed(picture: &Picture) -> (Vec<u8>, Vec<u8>) {
    let attempt = |coarseness: u8| {
        let mut palette = Vec::new();
        let mut known = HashMap::new();
        let mut indices = Vec::with_capacity(picture.pixels.len());
        for run in picture.pixels.chunk_by(|a, b| a == b) {
            let index = *known.entry(run[0].map(|channel| channel / coarseness)).or_insert_with(|| {
                palette.push(run[0]);
                palette.len() - 1
            });
            indices.resize(indices.len() + run.len(), u8::try_from(index).ok()?);
        }
        Some((palette.into_flattened(), indices))
    };
    [1, 6, 10, 16, 24, 32, 43].into_iter().find_map(attempt).expect("six levels of each channel make 216 colours")
}
