//! An image's stored values, gathered into runs along x.

use std::collections::BTreeMap;

use morula_base::space::Point;

use super::{Labels, Run};
use crate::model::placement::Region;

/// Larger labels would lose digits in tables, whose numbers are `f64`.
const LARGEST_LABEL: f64 = 9e15;

/// What an image is read for.
#[derive(Clone, Copy, PartialEq)]
pub enum Content {
    Labels,
    /// Any numbers. Each is stored as its bits.
    Values,
}

pub struct Pixels {
    pub size: Point,
    content: Content,
    /// Where the next value goes.
    next: Point,
    runs: Vec<StoredRun>,
}

struct StoredRun {
    value: u64,
    from: Point,
    length: i32,
}

/// How many pixels have one value.
#[derive(Clone, Copy, Default)]
pub struct Extent {
    pub area: u64,
    /// Those on the four edges of a plane.
    pub rim: u64,
}

/// Refuses an image that the lattice cannot hold.
pub fn fitted(size: [u64; 3], lattice: Point) -> Result<Point, String> {
    if (0..3).all(|axis| (1..=lattice[axis] as u64).contains(&size[axis])) {
        return Ok(size.map(|length| length as i32));
    }
    let [x, y, z] = size;
    let [width, height, depth] = lattice;
    Err(format!("the image's size, {x} x {y} x {z}, does not fit the lattice's, {width} x {height} x {depth}"))
}

impl Pixels {
    pub fn new(size: Point, content: Content) -> Pixels {
        Pixels { size, content, next: [0; 3], runs: Vec::new() }
    }

    /// Adds the next pixel, with x changing fastest.
    pub fn push(&mut self, value: u64) {
        match self.runs.last_mut() {
            Some(run) if run.value == value && self.next[0] > 0 => run.length += 1,
            _ => self.runs.push(StoredRun { value, from: self.next, length: 1 }),
        }
        let [x, y, z] = self.next;
        self.next = if x + 1 < self.size[0] {
            [x + 1, y, z]
        } else if y + 1 < self.size[1] {
            [0, y + 1, z]
        } else {
            [0, 0, z + 1]
        };
    }

    /// Adds the next pixel, if its number suits the content.
    pub fn push_number(&mut self, number: f64) -> Result<(), String> {
        if self.content == Content::Values {
            self.push(number.to_bits());
            return Ok(());
        }
        if number.fract() == 0.0 && (0.0..LARGEST_LABEL).contains(&number) {
            self.push(number as u64);
            return Ok(());
        }
        Err(format!(
            "the value {number:?} at {:?} is no label: labels are whole numbers below {LARGEST_LABEL:e}, with 0 for the \
             background",
            self.next
        ))
    }

    /// What each pixel holds, in the order in which they were added.
    pub fn stored(&self) -> impl Iterator<Item = u64> {
        self.runs.iter().flat_map(|run| std::iter::repeat_n(run.value, run.length as usize))
    }

    pub fn extents(&self) -> BTreeMap<u64, Extent> {
        let [width, height, _] = self.size;
        let mut extents = BTreeMap::<u64, Extent>::new();
        for &StoredRun { value, from: [x, y, _], length } in &self.runs {
            let extent = extents.entry(value).or_default();
            extent.area += length as u64;
            extent.rim += if y == 0 || y == height - 1 {
                length as u64
            } else {
                u64::from(x == 0) + u64::from(x + length == width)
            };
        }
        extents
    }

    /// `label_of` gives `None` for the background.
    pub fn labelled(self, label_of: impl Fn(u64) -> Option<u64>) -> Labels {
        let labelled = |run: StoredRun| {
            let region = Region { from: run.from, size: [run.length, 1, 1] };
            Some(Run { label: label_of(run.value)? as i64, region })
        };
        Labels { size: self.size, runs: self.runs.into_iter().filter_map(labelled).collect() }
    }
}
