//! The numbers of links, as the scene gives them and the sweep uses them.

use crate::KindIndex;

/// The energy `strength * (d - length)^2` of a link whose ends are `d` apart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spring {
    pub strength: f64,
    pub length: f64,
    /// Infinite for never.
    pub breaks_at: f64,
}

impl Spring {
    pub fn tension(&self, distance: f64) -> f64 {
        // Adding zero turns a negative zero into a plain one.
        2.0 * self.strength * (distance - self.length) + 0.0
    }
}

/// One entry of the scene's `links`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Entry {
    pub kinds: [KindIndex; 2],
    /// Whether it is for the parts of one cluster, and not for cells of two.
    pub internal: bool,
    pub spring: Spring,
    pub most: u32,
    pub activation: f64,
}

/// The scene's `links`, at most one entry for any two cells.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Entries {
    list: Vec<Entry>,
    /// By one kind and the other: the places of the entry between clusters, and of that within one.
    places: Vec<Vec<[Option<u16>; 2]>>,
}

impl Entries {
    /// Adds an entry, or gives the place of an earlier one for the same cells.
    pub fn add(&mut self, entry: Entry) -> Result<(), u16> {
        let [a, b] = entry.kinds.map(usize::from);
        if let Some(earlier) = self.place_for([a, b], entry.internal) {
            return Err(earlier);
        }
        let kinds = self.places.len().max(a.max(b) + 1);
        self.places.resize(kinds, Vec::new());
        for (own, other) in [(a, b), (b, a)] {
            self.places[own].resize(kinds, [None; 2]);
            self.places[own][other][usize::from(entry.internal)] = Some(self.list.len() as u16);
        }
        self.list.push(entry);
        Ok(())
    }

    /// In the order of their places.
    #[inline]
    pub fn all(&self) -> &[Entry] {
        &self.list
    }

    pub fn find(&self, kinds: [usize; 2], internal: bool) -> Option<&Entry> {
        self.place_for(kinds, internal).map(|place| &self.list[usize::from(place)])
    }

    #[inline]
    pub fn place_for(&self, [a, b]: [usize; 2], internal: bool) -> Option<u16> {
        self.places.get(a)?.get(b)?[usize::from(internal)]
    }
}
