//! One step of a network of flows and reactions.

pub mod integrate;
pub mod kinetics;
mod sparse;
