//! What a TIFF file's description says its pages are: planes, channels or time points.

use serde::Deserialize;

/// What the description says of a stack that has only planes.
#[derive(Default)]
pub struct Stack {
    /// `None` if there is no description in a form that is known here.
    pub planes: Option<u64>,
    /// The array's first axis is stored as the samples of one page, which tifffile does by default with 3 or 4 planes.
    pub samples_are_planes: bool,
    /// The planes may follow the first page's data, without pages of their own.
    pub may_be_contiguous: bool,
    /// To add to each stored value.
    pub shift: f64,
}

/// How each page holds its samples.
#[derive(Clone, Copy, PartialEq)]
pub struct Samples {
    pub count: u64,
    /// One after the other as whole planes, and not pixel by pixel.
    pub are_separate: bool,
}

pub fn is_ome(description: &str) -> bool {
    description.contains("<OME")
}

/// Refuses a stack with channels, time points or other axes.
pub fn stack(description: &str, samples: Samples) -> Result<Stack, String> {
    if description.starts_with("ImageJ=") || description.starts_with("SCIFIO=") {
        image_j(description)
    } else if is_ome(description) {
        ome(description, samples)
    } else if let Ok(array) = serde_json::from_str(description) {
        shaped(&array, samples)
    } else {
        Ok(Stack::default())
    }
}

/// The number after `key=`, as ImageJ and XML both write it.
fn number(text: &str, key: &str) -> Option<f64> {
    let value = text.split_whitespace().find_map(|entry| entry.strip_prefix(key)?.strip_prefix('='))?;
    value.trim_matches(['"', '\'', '/', '>']).parse().ok()
}

fn count(text: &str, key: &str) -> u64 {
    number(text, key).map_or(1, |count| count as u64)
}

pub fn several_channels(channels: u64) -> String {
    format!("it has {channels} channels, and labels have one: save the channel that holds them alone")
}

fn check_only_planes(channels: u64, time_points: u64) -> Result<(), String> {
    let fault = if channels > 1 {
        several_channels(channels)
    } else if time_points > 1 {
        format!("it has {time_points} frames in time: save the one to start from alone")
    } else {
        return Ok(());
    };
    Err(format!(
        "{fault}. If they are really planes along z, say so: in Fiji under Image > Properties, in tifffile with \
         metadata={{\"axes\": \"ZYX\"}}"
    ))
}

fn image_j(description: &str) -> Result<Stack, String> {
    check_only_planes(count(description, "channels"), count(description, "frames"))?;
    // ImageJ stores signed 16-bit values as unsigned ones, with this calibration.
    let is_signed = ["cf", "c0", "c1"].map(|key| number(description, key)) == [0.0, -32768.0, 1.0].map(Some);
    Ok(Stack {
        planes: Some(count(description, "images").max(count(description, "slices"))),
        may_be_contiguous: true,
        shift: if is_signed { -32768.0 } else { 0.0 },
        ..Stack::default()
    })
}

fn ome(description: &str, samples: Samples) -> Result<Stack, String> {
    let is_pixels = |tag: &&str| {
        let name = tag.split_whitespace().next().unwrap_or("");
        !name.starts_with('/') && name.rsplit(':').next() == Some("Pixels")
    };
    let images: Vec<&str> = description.split('<').filter(is_pixels).collect();
    match images[..] {
        [] => Ok(Stack::default()),
        [image] => {
            // `SizeC` counts red, green and blue as three.
            check_only_planes(count(image, "SizeC") / samples.count, count(image, "SizeT"))?;
            Ok(Stack { planes: Some(count(image, "SizeZ")), ..Stack::default() })
        }
        _ => Err(format!("it holds {} separate images: save the one with the labels alone", images.len())),
    }
}

/// tifffile's note of the array that it was given.
#[derive(Deserialize)]
struct Array {
    shape: Vec<u64>,
    axes: Option<String>,
    #[serde(default)]
    truncated: bool,
}

fn shaped(array: &Array, samples: Samples) -> Result<Stack, String> {
    let letters = array.axes.as_deref().unwrap_or("").to_uppercase();
    let mut axes: Vec<(u64, char)> =
        array.shape.iter().copied().zip(letters.chars().chain(std::iter::repeat('Q'))).collect();
    if samples.count > 1 && !samples.are_separate {
        axes.pop();
    }
    axes.retain(|&(length, letter)| length > 1 && !(letter == 'S' && length == samples.count));
    let length_of = |wanted: char| axes.iter().find(|axis| axis.1 == wanted).map_or(1, |axis| axis.0);
    check_only_planes(length_of('C'), length_of('T'))?;

    let in_space: String = axes.iter().map(|axis| axis.1).filter(|letter| "ZYX".contains(*letter)).collect();
    if !in_space.chars().is_sorted_by(|a, b| a > b) {
        return Err(format!("its axes are {letters}: save the labels in the order ZYX"));
    }
    let planes = match axes[..] {
        [(planes, _), _, _] => planes,
        [_, _, _, _, ..] => {
            return Err(format!(
                "its shape is {:?}, so it has channels or time points: save one array indexed [y, x] or [z, y, x]",
                array.shape
            ));
        }
        _ => 1,
    };
    Ok(Stack {
        planes: Some(planes),
        samples_are_planes: samples.are_separate
            && axes.first().is_some_and(|axis| axis.0 == samples.count)
            && !letters.contains('S'),
        may_be_contiguous: array.truncated,
        shift: 0.0,
    })
}
