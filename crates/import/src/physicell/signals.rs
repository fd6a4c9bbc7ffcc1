//! What PhysiCell's rules can sense.

use super::Model;
use super::behaviours::{Cause, Dictionary, Pattern};

/// An index is that of a substrate, a definition or a custom value.
#[derive(Clone, Copy, PartialEq)]
pub enum Signal {
    Time,
    Volume,
    Pressure,
    Substrate(usize),
    Gradient(usize),
    /// With the living and the dead of one definition.
    Contact(usize),
    LiveContact,
    DeadContact,
    Dead,
    DeadOf(Cause),
    Damage,
    DamageDelivered,
    /// For how long the cell has been attacked.
    AttackTime,
    Attacking,
    Custom(usize),
    /// One that PhysiCell names, but always reads as 0.
    Silent,
}

use Signal::*;

const PLAIN: &[(&str, Signal)] = &[
    ("time", Time),
    ("current time", Time),
    ("global time", Time),
    ("volume", Volume),
    ("pressure", Pressure),
    ("contact with live cell", LiveContact),
    ("contact with live cells", LiveContact),
    ("contact with dead cell", DeadContact),
    ("contact with dead cells", DeadContact),
    ("contact with apoptotic cell", Silent),
    ("contact with apoptotic cells", Silent),
    ("contact with necrotic cell", Silent),
    ("contact with necrotic cells", Silent),
    ("contact with other dead cell", Silent),
    ("contact with other dead cells", Silent),
    ("contact with basement membrane", Silent),
    ("contact with BM", Silent),
    ("dead", Dead),
    ("is dead", Dead),
    ("apoptotic", DeadOf(Cause::Apoptosis)),
    ("is_apoptotic", DeadOf(Cause::Apoptosis)),
    ("necrotic", DeadOf(Cause::Necrosis)),
    ("is_necrotic", DeadOf(Cause::Necrosis)),
    ("damage", Damage),
    ("damage delivered", DamageDelivered),
    ("total damage delivered", DamageDelivered),
    ("total attack time", AttackTime),
    ("attacking", Attacking),
    ("is attacking", Attacking),
];

const OF_SUBSTRATE: &[Pattern<Signal>] =
    &[("*", Substrate), ("* gradient", Gradient), ("grad(*)", Gradient), ("gradient of *", Gradient)];

pub fn dictionary(model: &Model) -> Dictionary<Signal> {
    Dictionary::of(model, PLAIN, OF_SUBSTRATE, &[("contact with *", Contact)], Custom)
}
