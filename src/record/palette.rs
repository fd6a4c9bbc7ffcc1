//! The at most 256 colours of a picture.

use std::collections::{HashMap, HashSet};

pub type Colour = [u8; 3];

/// Six levels of each channel always fit, and the rest are left for the caption.
const MOST_WANTED: usize = 216;

#[derive(Clone, Debug)]
pub struct Palette {
    pub colours: Vec<Colour>,
    /// Colours are one if their channels agree when divided by this.
    coarseness: u8,
    known: HashMap<Colour, u8>,
}

impl Palette {
    /// An empty one that tells these colours apart or, if they are too many, merges the most alike.
    pub fn fitting(wanted: impl Iterator<Item = Colour> + Clone) -> Palette {
        let fits = |&coarseness: &u8| {
            HashSet::<Colour>::from_iter(wanted.clone().map(|colour| coarse(colour, coarseness))).len() <= MOST_WANTED
        };
        let coarseness = [1, 6, 10, 16, 24, 32].into_iter().find(fits).unwrap_or(43);
        Palette { colours: Vec::new(), coarseness, known: HashMap::new() }
    }

    /// Adds the colour if it is new, or gives the nearest if there is no room.
    pub fn index(&mut self, colour: Colour) -> u8 {
        *self.known.entry(coarse(colour, self.coarseness)).or_insert_with(|| {
            if let Ok(index) = u8::try_from(self.colours.len()) {
                self.colours.push(colour);
                return index;
            }
            let distance = |other: Colour| (0..3).map(|k| u32::from(colour[k].abs_diff(other[k])).pow(2)).sum::<u32>();
            (0..=u8::MAX).min_by_key(|&index| distance(self.colours[usize::from(index)])).unwrap_or(0)
        })
    }
}

fn coarse(colour: Colour, coarseness: u8) -> Colour {
    colour.map(|channel| channel / coarseness)
}
