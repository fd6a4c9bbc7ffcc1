//! Placements, reduced to three forms.

use morula_base::space::Point;

use super::KindIndex;
use super::links::ListedLink;
use super::parameter::Parameter;

#[derive(Clone, Debug, PartialEq)]
pub struct Placement {
    /// Its path in the scene, for a fault that shows only when it is carried out.
    pub path: String,
    pub form: Form,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    /// Equal boxes, each a cell of a kind drawn by weight.
    Boxes {
        kinds: Vec<(KindIndex, f64)>,
        side: Point,
        corners: Vec<Point>,
    },
    Scatter {
        kind: KindIndex,
        count: Count,
        region: Region,
        /// Whether it ends, and does not fail, when there is no more room.
        or_fewer: bool,
    },
    Listed(Listing),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Count {
    Fixed(usize),
    /// Of the whole scene. It stays text until it is due, so that it follows the constants.
    Formula(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Region {
    pub from: Point,
    pub size: Point,
}

/// The cells of a file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Listing {
    pub cells: Vec<ListedCell>,
    /// Painted in order, each for the cell of that index or for the medium.
    pub boxes: Vec<(Option<u32>, Region)>,
    pub links: Vec<ListedLink>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ListedCell {
    pub kind: KindIndex,
    pub label: Option<i64>,
    /// The number that the file gives to its cluster.
    pub cluster: Option<i64>,
    pub values: Vec<(Parameter, f64)>,
    /// Where a cell without boxes is painted as a round one.
    pub centre: Option<[f64; 3]>,
}

impl Listing {
    /// The places of the cells of each cluster that has several.
    pub fn clusters(&self) -> Vec<Vec<usize>> {
        let mut clusters = std::collections::BTreeMap::<i64, Vec<usize>>::new();
        for (place, cell) in self.cells.iter().enumerate() {
            if let Some(cluster) = cell.cluster {
                clusters.entry(cluster).or_default().push(place);
            }
        }
        clusters.into_values().filter(|members| members.len() > 1).collect()
    }
}

impl Placement {
    /// How many cells it is known to place: none if a formula decides.
    pub fn count(&self) -> usize {
        match &self.form {
            Form::Boxes { corners, .. } => corners.len(),
            Form::Scatter { count: Count::Fixed(count), .. } => *count,
            Form::Scatter { .. } => 0,
            Form::Listed(listing) => listing.cells.len(),
        }
    }

    pub fn count_formula(&self) -> Option<&String> {
        match &self.form {
            Form::Scatter { count: Count::Formula(text), .. } => Some(text),
            _ => None,
        }
    }

    pub fn listed_links(&self) -> &[ListedLink] {
        match &self.form {
            Form::Listed(listing) => &listing.links,
            _ => &[],
        }
    }

    pub fn listed(&self) -> &[ListedCell] {
        match &self.form {
            Form::Listed(listing) => &listing.cells,
            _ => &[],
        }
    }
}
