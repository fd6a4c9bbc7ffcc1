//! The parts of a GIF, so that a movie can be appended to, cut back and finished at any time.

use crate::canvas::Canvas;
use crate::lzw;

pub const TRAILER: &[u8] = b";";
/// In hundredths of a second.
const DELAY: u16 = 8;

/// How many bytes at the start of a movie tell its size.
pub const HEAD: usize = 10;

/// The width and height of a movie that begins with these bytes.
pub fn size(head: [u8; HEAD]) -> [usize; 2] {
    [6, 8].map(|at| u16::from_le_bytes([head[at], head[at + 1]]).into())
}

/// The bytes of one frame, after those that open the file if it is the `first`.
pub fn frame(canvas: &Canvas, first: bool) -> Result<Vec<u8>, gif::EncodingError> {
    let width = canvas.width as u16;
    let height = canvas.height as u16;
    let mut encoder = gif::Encoder::new(Vec::new(), width, height, &[])?;
    encoder.set_repeat(gif::Repeat::Infinite)?;
    if !first {
        encoder.get_mut().clear();
    }
    encoder.write_lzw_pre_encoded_frame(&gif::Frame {
        delay: DELAY,
        width,
        height,
        palette: Some(canvas.palette.colours.as_flattened().into()),
        buffer: lzw::compress(&canvas.pixels, canvas.palette.colours.len()).into(),
        ..gif::Frame::default()
    })?;
    Ok(std::mem::take(encoder.get_mut()))
}
