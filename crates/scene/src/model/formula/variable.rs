//! What a formula reads from outside itself.

use std::sync::Arc;

use super::Formula;
use crate::model::behaviour::Dimension;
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

    pub(crate) fn dimension(&self) -> Dimension {
        match self {
            Variable::Signal(signal) | Variable::OfOther(signal) => signal.dimension(),
            Variable::Position(_) => Dimension::LENGTH,
            Variable::Half | Variable::IsMedium | Variable::Touches(_) => Dimension::NONE,
            _ => Dimension::ANY,
        }
    }

    /// Empty for those that have no name.
    pub(crate) fn help(&self) -> &'static str {
        match self {
            Variable::Signal(signal) | Variable::OfOther(signal) => signal.help(),
            Variable::Half => "In `at_division`, 0 in the half that keeps the mother's id and 1 in the other.",
            Variable::Position(_) => "The site's coordinate along this axis.",
            Variable::Field(_) => "The field's value at the site.",
            Variable::IsMedium => "1 at a site of the medium, and else 0.",
            Variable::Touches(_) => "1 if a site that shares a face with this one has another owner, of this kind.",
            Variable::Gathered(_) | Variable::Chance(_) | Variable::Earlier(_) => "",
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

    pub(crate) fn help(self) -> &'static str {
        match self {
            Gather::NeighbourSum => "The sum of f over the cells that this one touches.",
            Gather::NeighbourMean => "The mean of f over the cells that this one touches; 0 with none.",
            Gather::ContactSum => "The sum of f over the touching cells, weighted by the perimeter that they share.",
            Gather::ContactMean => "The mean of f over the touching cells, weighted by the perimeter that they share.",
            Gather::Total => "The sum of f over all living cells, or those for which the condition holds.",
            Gather::Mean => "The mean of f over all living cells, or those for which the condition holds.",
            Gather::Lowest => "The lowest f of all living cells, or of those for which the condition holds.",
            Gather::Highest => "The highest f of all living cells, or of those for which the condition holds.",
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
