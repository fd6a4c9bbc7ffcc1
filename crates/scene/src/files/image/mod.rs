//! Label images: PNG, TIFF and `.npy`.
//!
//! Each format's reader gives the values as they are stored, and says what they mean. [`meaning`] makes labels of them.

mod axes;
mod meaning;
mod npy;
mod pixels;
mod png;
mod samples;
#[cfg(test)]
mod tests;
mod tiff;

use morula_base::space::Point;

use crate::model::placement::Region;

pub struct Labels {
    pub size: Point,
    /// The background has none.
    pub runs: Vec<Run>,
}

/// Sites along x that have one label.
pub struct Run {
    pub label: i64,
    pub region: Region,
}

type Reader = fn(&[u8], Point) -> Result<Labels, String>;

fn reader(bytes: &[u8]) -> Option<Reader> {
    match bytes {
        [0x89, b'P', b'N', b'G', ..] => Some(png::read),
        [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => Some(tiff::read),
        [0x93, b'N', b'U', b'M', ..] => Some(npy::read),
        _ => None,
    }
}

pub fn is_one(bytes: &[u8]) -> bool {
    reader(bytes).is_some()
}

/// An image that is larger than the lattice is refused before it is decoded.
pub fn read(bytes: &[u8], lattice: Point) -> Result<Labels, String> {
    if let Some(read) = reader(bytes) {
        return read(bytes, lattice);
    }
    match bytes {
        [0xff, 0xd8, 0xff, ..] => Err(LOSSY.into()),
        [b'P', b'K', 3, 4, ..] => {
            Err("this is a zip archive, such as .npz or a set of ROIs: save the labels alone, as TIFF or .npy".into())
        }
        _ => Err("this is not a PNG, TIFF or .npy file".into()),
    }
}

const LOSSY: &str = "JPEG compression changes the values along each cell's edge: save the labels as PNG or plain TIFF";

fn damaged(cause: impl std::fmt::Display) -> String {
    format!("the image cannot be decoded: {cause}")
}
