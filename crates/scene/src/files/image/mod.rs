//! Images of labels or of a field's values: PNG, TIFF and `.npy`.
//!
//! Each format's reader gives the numbers as they are stored, and says what they mean. [`meaning`] makes labels or
//! values of them.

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

use self::meaning::Meaning;
use self::pixels::{Content, Pixels};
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

type Reader = fn(&[u8], Point, Content) -> Result<(Pixels, Meaning), String>;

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

/// Also one that cannot be read, for the sake of the message.
pub fn is_meant_as_one(bytes: &[u8], name: &str) -> bool {
    let name = name.to_lowercase();
    is_one(bytes) || [".png", ".tif", ".tiff", ".npy", ".npz", ".jpg", ".jpeg"].iter().any(|end| name.ends_with(end))
}

pub fn read(bytes: &[u8], lattice: Point) -> Result<Labels, String> {
    let (pixels, meaning) = decode(bytes, lattice, Content::Labels)?;
    meaning.labels(pixels)
}

/// The image's size, and its values in the order of an array indexed `[z, y, x]`.
pub fn read_values(bytes: &[u8], lattice: Point) -> Result<(Point, Vec<f64>), String> {
    // The readers' advice holds for either content.
    let reworded = |cause: String| cause.replace("labels", "values").replace(" along each cell's edge", "");
    let (pixels, meaning) = decode(bytes, lattice, Content::Values).map_err(reworded)?;
    Ok((pixels.size, meaning.values(&pixels)?))
}

/// An image that is larger than the lattice is refused before it is decoded.
fn decode(bytes: &[u8], lattice: Point, content: Content) -> Result<(Pixels, Meaning), String> {
    if let Some(read) = reader(bytes) {
        return read(bytes, lattice, content);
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
