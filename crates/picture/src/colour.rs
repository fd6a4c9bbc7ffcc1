//! Colours, and the ramps that stand for numbers.

pub type Colour = [u8; 3];

pub const BLACK: Colour = [0; 3];
pub const WHITE: Colour = [255; 3];
/// The medium.
pub const BACKGROUND: Colour = [16, 20, 28];
/// Round the tissue, and behind the caption.
pub const FRAME: Colour = [34, 40, 52];
pub const INK: Colour = [226, 231, 239];
/// A site of the highest activity.
pub const GLOW: Colour = [255, 238, 150];

/// Both ramps grow lighter all along, so that they can be read without seeing hues.
pub const VALUE_RAMP: &[Colour] = &[[62, 58, 150], [44, 122, 190], [42, 180, 160], [150, 210, 90], [253, 231, 90]];
pub const FIELD_RAMP: &[Colour] = &[BACKGROUND, [36, 35, 72], [70, 52, 106], [110, 74, 126], [152, 110, 146]];
/// For telling cells or clones apart. It runs between blue and yellow, and between dark and light, not red and green.
pub const WHEEL: &[Colour] = &[
    [60, 70, 170],
    [0, 114, 178],
    [86, 180, 233],
    [214, 232, 226],
    [240, 228, 66],
    [230, 159, 0],
    [200, 84, 10],
    [150, 50, 110],
];

pub fn mix(from: Colour, to: Colour, share: f64) -> Colour {
    [0, 1, 2].map(|k| (f64::from(from[k]) + (f64::from(to[k]) - f64::from(from[k])) * share + 0.5) as u8)
}

pub fn along(ramp: &[Colour], share: f64) -> Colour {
    let place = share.clamp(0.0, 1.0) * (ramp.len() - 1) as f64;
    let below = (place as usize).min(ramp.len() - 2);
    mix(ramp[below], ramp[below + 1], place - below as f64)
}

pub(crate) fn squared_distance(one: Colour, other: Colour) -> u32 {
    (0..3).map(|k| u32::from(one[k].abs_diff(other[k])).pow(2)).sum()
}
