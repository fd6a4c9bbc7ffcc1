//! What a formula reads from outside itself.

use std::sync::Arc;

use super::Formula;
use crate::model::signal::Signal;

#[derive(Clone, Debug, PartialEq)]
pub enum Variable {
    /// Of the scene, the cell, a pair's `own` cell, or a site's owner.
    Signal(Signal),
    /// Of a pair's `other` cell.
    OfOther(Signal),
    /// From the cell's neighbours, or from all cells.
    Gathered(Arc<Gathering>),
    /// A uniform draw between 0 and 1. This number stands for its place in the scene, and is part of its key.
    Chance(u64),
    /// 0 or 1 in the two halves of a division.
    Half,
    /// A site's coordinate along an axis.
    Position(usize),
    /// A field's value at a site.
    Field(usize),
    /// Whether a site is the medium's.
    IsMedium,
    /// Whether a site has a face neighbour with another owner of this kind; 0 is the medium, and a kind its index + 1.
    Touches(u32),
    /// One that a solver varies, by its place in their list, as it was when the solver's stretch of time began.
    Earlier(usize),
}

impl Variable {
    /// Whether it is the same in every row.
    pub fn is_of_scene(&self) -> bool {
        match self {
            Variable::Signal(signal) => !signal.needs_a_cell(),
            Variable::Gathered(gathering) => gathering.how.is_over_all_cells(),
            _ => false,
        }
    }
}

/// One number from a formula's values in many cells.
#[derive(Clone, Debug, PartialEq)]
pub struct Gathering {
    pub how: Gather,
    pub of: Formula,
    /// Which cells count, if not all.
    pub among: Option<Formula>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gather {
    NeighbourSum,
    NeighbourMean,
    ContactSum,
    ContactMean,
    Total,
    Mean,
    Lowest,
    Highest,
}

impl Gather {
    pub const ALL: [Gather; 8] = {
        use Gather::*;
        [NeighbourSum, NeighbourMean, ContactSum, ContactMean, Total, Mean, Lowest, Highest]
    };

    pub fn name(self) -> &'static str {
        match self {
            Gather::NeighbourSum => "neighbour_sum",
            Gather::NeighbourMean => "neighbour_mean",
            Gather::ContactSum => "contact_sum",
            Gather::ContactMean => "contact_mean",
            Gather::Total => "total",
            Gather::Mean => "mean",
            Gather::Lowest => "lowest",
            Gather::Highest => "highest",
        }
    }

    pub fn is_over_all_cells(self) -> bool {
        matches!(self, Gather::Total | Gather::Mean | Gather::Lowest | Gather::Highest)
    }

    pub fn is_by_contact(self) -> bool {
        matches!(self, Gather::ContactSum | Gather::ContactMean)
    }

    /// Combines values that each come with their shared perimeter, in the order given. It is 0 with none.
    pub fn combine(self, values: impl Iterator<Item = (f64, f64)>) -> f64 {
        use super::tree::Binary;
        let operator = match self {
            Gather::Lowest => Binary::Min,
            Gather::Highest => Binary::Max,
            _ => Binary::Add,
        };
        let mut combined = None;
        let mut weights = 0.0;
        for (value, contact) in values {
            let weight = if self.is_by_contact() { contact } else { 1.0 };
            combined = Some(combined.map_or(value * weight, |so_far| operator.apply(so_far, value * weight)));
            weights += weight;
        }
        let is_mean = matches!(self, Gather::NeighbourMean | Gather::ContactMean | Gather::Mean);
        combined.map_or(0.0, |combined| if is_mean { combined / weights } else { combined })
    }
}
