//! Which stored values are the background, and which label each of the others has.

use std::collections::{BTreeMap, BTreeSet};

use super::Labels;
use super::pixels::{Extent, Pixels};

const SAVE_AS_NUMBERS: &str = "save the labels as a greyscale image, with 0 for the background";

pub enum Meaning {
    /// The values are the labels, and 0 is the background.
    Numbers,
    /// The same, but the largest value is shown as black, and the writer may have inverted the labels to that end.
    WhiteIsZero { black: u64 },
    /// The values are indices into these colours, and are also the labels.
    Palette(Vec<Colour>),
    /// The values are packed colours. Each channel has 8 or 16 bits.
    Colours { bits: u32 },
}

#[derive(Clone, Copy, PartialEq)]
pub struct Colour {
    pub rgb: [u16; 3],
    pub alpha: u16,
}

impl Colour {
    pub const OPAQUE: u16 = u16::MAX;

    /// From a grey or from red, green and blue, each with or without alpha.
    pub fn of_channels(channels: &[u16]) -> Colour {
        let rgb = if channels.len() < 3 { [channels[0]; 3] } else { [channels[0], channels[1], channels[2]] };
        let has_alpha = channels.len().is_multiple_of(2);
        Colour { rgb, alpha: if has_alpha { channels[channels.len() - 1] } else { Colour::OPAQUE } }
    }

    pub fn packed(self) -> u64 {
        self.joined(16) << 16 | u64::from(self.alpha)
    }

    fn unpacked(value: u64) -> Colour {
        Colour { rgb: [48, 32, 16].map(|shift| (value >> shift) as u16), alpha: value as u16 }
    }

    /// Red, green and blue as one number, such as 0xRRGGBB.
    fn joined(self, bits: u32) -> u64 {
        self.rgb.iter().fold(0, |number, &channel| number << bits | u64::from(channel))
    }

    fn is_grey(self) -> bool {
        self.rgb == [self.rgb[0]; 3]
    }

    fn is_black(self) -> bool {
        self.rgb == [0; 3]
    }

    fn is_transparent(self) -> bool {
        self.alpha == 0
    }

    fn is_blank(self) -> bool {
        self.is_black() || self.is_transparent()
    }
}

impl Meaning {
    /// A field's values are the stored numbers, however they are to be shown.
    pub fn values(&self, pixels: &Pixels) -> Result<Vec<f64>, String> {
        let value = |stored: u64| match (self, Colour::unpacked(stored)) {
            (Meaning::Colours { .. }, colour) if colour.is_transparent() => Ok(0.0),
            (Meaning::Colours { .. }, colour) if colour.is_grey() => Ok(colour.rgb[0].into()),
            (Meaning::Colours { .. }, _) => {
                Err("it is in colour, and a field has one value at each site: save it as a greyscale image".into())
            }
            _ => Ok(f64::from_bits(stored)),
        };
        pixels.stored().map(value).collect()
    }

    pub fn labels(self, pixels: Pixels) -> Result<Labels, String> {
        let as_stored = |value| (value != 0).then_some(value);
        Ok(match self {
            Meaning::Numbers => pixels.labelled(as_stored),
            Meaning::WhiteIsZero { black } => {
                let widest = widest(&pixels.extents());
                match (widest.contains(&0), widest.contains(&black)) {
                    (true, true) => return Err(two_backgrounds("the value 0, shown as white,")),
                    (false, true) => pixels.labelled(|value| as_stored(black.abs_diff(value))),
                    (_, false) => pixels.labelled(as_stored),
                }
            }
            Meaning::Palette(palette) => {
                let background = palette_background(&palette, &pixels.extents())?;
                pixels.labelled(|index| (!background.contains(&index)).then_some(index))
            }
            Meaning::Colours { bits } => {
                let colours: Vec<_> = pixels.extents().into_keys().map(Colour::unpacked).collect();
                let labels = colour_labels(&colours, bits)?;
                pixels.labelled(|packed| labels.get(&packed).copied())
            }
        })
    }
}

/// The values that look like a background: those with the most pixels, in all or on the rim.
fn widest(extents: &BTreeMap<u64, Extent>) -> BTreeSet<u64> {
    let most_area = extents.values().map(|extent| extent.area).max();
    let most_rim = extents.values().map(|extent| extent.rim).max();
    let leads = |extent: &Extent| Some(extent.area) == most_area || Some(extent.rim) == most_rim;
    extents.iter().filter(|(_, extent)| leads(extent)).map(|(&value, _)| value).collect()
}

fn two_backgrounds(zero: &str) -> String {
    format!("the background is ambiguous, since both {zero} and black cover much of the image: {SAVE_AS_NUMBERS}")
}

/// A palette either colours labels, whose background is index 0 whatever its colour, or was made for a picture, whose
/// black or transparent background may have any index.
fn palette_background(palette: &[Colour], extents: &BTreeMap<u64, Extent>) -> Result<BTreeSet<u64>, String> {
    let used = |test: fn(Colour) -> bool| -> BTreeSet<u64> {
        let passes = |&index: &u64| palette.get(index as usize).copied().is_some_and(test);
        extents.keys().copied().filter(passes).collect()
    };
    let widest = widest(extents);
    let zero_is_blank = palette.first().is_none_or(|colour| colour.is_blank());

    let mut transparent = used(Colour::is_transparent);
    if !transparent.is_empty() {
        if zero_is_blank || (widest.contains(&0) && widest.is_disjoint(&transparent)) {
            transparent.insert(0);
        }
        return Ok(transparent);
    }

    // A picture's palette holds black once; several blacks only fill up a short one.
    let black = used(Colour::is_black);
    if zero_is_blank || black.len() != 1 || is_inverted_grey(palette) {
        return Ok([0].into());
    }
    if !widest.contains(&0) {
        Ok(black)
    } else if widest.is_disjoint(&black) {
        Ok([0].into())
    } else {
        Err(two_backgrounds("the palette's index 0"))
    }
}

/// ImageJ's "inverting LUT", in which its masks are black on white.
fn is_inverted_grey(palette: &[Colour]) -> bool {
    palette.len() == 256 && palette.is_sorted_by(|a, b| a.is_grey() && a.rgb > b.rgb)
}

/// The label of each packed colour but the background's. It is a grey's level, and any other colour's 0xRRGGBB.
fn colour_labels(colours: &[Colour], bits: u32) -> Result<BTreeMap<u64, u64>, String> {
    let visible: Vec<_> = colours.iter().copied().filter(|colour| !colour.is_blank()).collect();
    if visible.is_empty() && colours.iter().any(|c| c.is_transparent()) && !colours.iter().all(|c| c.is_transparent()) {
        return Err(format!("it is black on transparent, and both are the background: {SAVE_AS_NUMBERS}"));
    }
    let mut taken = BTreeSet::new();
    if let Some(colour) = visible.iter().find(|colour| !taken.insert(colour.joined(bits))) {
        return Err(format!(
            "the colour {:?} has several degrees of transparency, so it may be one cell or several: {SAVE_AS_NUMBERS}",
            colour.rgb
        ));
    }
    let label = |colour: Colour| {
        // A pure blue has the same number as the grey of its level.
        let level = u64::from(colour.rgb[0]);
        if colour.is_grey() && !taken.contains(&level) { level } else { colour.joined(bits) }
    };
    Ok(visible.iter().map(|&colour| (colour.packed(), label(colour))).collect())
}
