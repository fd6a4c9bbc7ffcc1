//! The shape of a kind's cells, how they are pushed, and how they hold together: in one piece, and as a cluster's parts.

use serde::{Deserialize, Serialize};

use super::behaviour::{Behaviour, Dimension, Member};
use super::parameter::{Group, Parameter, TEMPERATURE};
use super::{Kind, KindIndex, Model};

const STRENGTH: Member = Member::new("strength", "How hard the target is held.").at_least(0.0);

/// The library adds these two to every scene. They are declared here so that an import can write them.
pub const LENGTH: Behaviour = Behaviour::new(
    "length",
    "The energy `strength * (length - target)^2`.",
    &[Member::new("target", "The length that the cell keeps to.").at_least(0.0).dimension(Dimension::LENGTH), STRENGTH],
);

pub const WIDTH: Behaviour = Behaviour::new(
    "width",
    "The energy `strength * (width - target)^2`.",
    &[Member::new("target", "The width that the cell keeps to.").at_least(0.0).dimension(Dimension::LENGTH), STRENGTH],
);

/// RON reads `true` and `false` as the names of variants here.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Connected {
    #[default]
    #[serde(rename = "false")]
    No,
    #[serde(rename(deserialize = "true"), alias = "Corners")]
    Corners,
    Faces,
}

/// What a cell's `drive` pushes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum DriveOn {
    #[default]
    Copies,
    Border,
    Centroid,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Part {
    pub kind: KindIndex,
    /// Of the sites that it is carved out of.
    pub share: f64,
}

impl Model {
    /// The kinds of the cells that one placed cell becomes, in the order of their ids: itself, then each part with its own.
    pub fn with_parts(&self, kind: KindIndex) -> Vec<KindIndex> {
        let parts = self.kinds[usize::from(kind)].parts.iter().flat_map(|part| self.with_parts(part.kind));
        [kind].into_iter().chain(parts).collect()
    }
}

/// The value of a parameter that stands in for another, in a cell that does not have it. `adhesion` gives the cell's
/// ordinary one against an owner.
pub fn ordinary_value(parameter: Parameter, temperature: f64, adhesion: impl FnOnce(Parameter) -> f64) -> Option<f64> {
    match parameter.group {
        Group::InternalAdhesion => Some(adhesion(Group::Adhesion.key(parameter.key + 1))),
        _ => (parameter == TEMPERATURE).then_some(temperature),
    }
}

impl Kind {
    /// Whether any of its values is an [`ordinary_value`], and so follows from more than the kind writes for it.
    pub(crate) fn borrows_a_value(&self) -> bool {
        let own = [Group::Temperature, Group::InternalAdhesion].map(|group| self.values_written_of(group).count());
        own != [Group::Temperature, Group::InternalAdhesion].map(|group| self.values_of(group).count())
    }
}
