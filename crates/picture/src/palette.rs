//! The at most 256 colours of a picture.

use crate::colour::{Colour, squared_distance};

const MOST: usize = 256;

#[derive(Clone, Debug, Default)]
pub struct Palette {
    pub colours: Vec<Colour>,
}

impl Palette {
    pub fn room(&self) -> usize {
        MOST - self.colours.len()
    }

    /// Adds the colour if it is new, or gives the nearest if there is no room.
    pub fn index(&mut self, colour: Colour) -> u8 {
        self.within(0, colour)
    }

    /// The same, but a colour that is no further than `tolerance` will do.
    pub fn within(&mut self, tolerance: u32, colour: Colour) -> u8 {
        let distances = self.colours.iter().map(|&other| squared_distance(colour, other));
        match distances.zip(0..=u8::MAX).min() {
            Some((distance, index)) if distance <= tolerance * tolerance || self.room() == 0 => index,
            _ => self.append([colour]),
        }
    }

    /// Adds colours for which there is room, and gives the place of the first.
    pub fn append(&mut self, colours: impl IntoIterator<Item = Colour>) -> u8 {
        let first = self.colours.len() as u8;
        self.colours.extend(colours);
        first
    }
}

/// A few colours that stand in for many.
pub struct Choice {
    pub kept: Vec<Colour>,
    /// For each of the many, the place of the nearest that is kept.
    pub places: Vec<u8>,
}

impl Choice {
    /// Keeps, in turn, the colour that is least like those that are kept, until all are or `most` are.
    pub fn among(colours: &[Colour], most: usize) -> Choice {
        let mut choice = Choice { kept: Vec::new(), places: vec![0; colours.len()] };
        let mut distances = vec![u32::MAX; colours.len()];
        while choice.kept.len() < most {
            let furthest = (0..colours.len()).rev().max_by_key(|&index| distances[index]);
            let Some(furthest) = furthest.filter(|&index| distances[index] > 0) else { break };
            for ((&colour, distance), place) in colours.iter().zip(&mut distances).zip(&mut choice.places) {
                let apart = squared_distance(colour, colours[furthest]);
                if apart < *distance {
                    *distance = apart;
                    *place = choice.kept.len() as u8;
                }
            }
            choice.kept.push(colours[furthest]);
        }
        choice
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_are_kept_while_they_fit_and_then_the_most_alike_are_merged() {
        let greys = Vec::from_iter((0..200).chain(0..200).map(|level| [level; 3]));
        for (most, kept, worst) in [(250, 200, 0), (50, 50, 4)] {
            let choice = Choice::among(&greys, most);
            let errors = greys.iter().zip(&choice.places);
            let errors = errors.map(|(grey, &place)| grey[0].abs_diff(choice.kept[usize::from(place)][0]));
            assert!(choice.kept.len() == kept && errors.max() <= Some(worst));
        }
    }
}
