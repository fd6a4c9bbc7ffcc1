//! The packed lattice, the energy terms, and the Metropolis sweep with its threads.
//!
//! A [`PackedLattice`] owns all that the sweep reads, and checks what it is given. So no use of this crate from safe
//! code is undefined behaviour: a call that breaks a documented rule panics. All `unsafe` is in `kernel`, whose first
//! page lists the invariants that the other modules keep for it.
//!
//! This crate is no part of Morula's public interface: use the `morula` crate.

mod kernel;
pub mod lattice;
mod layout;
pub mod links;
mod long_cells;
mod metropolis;
mod physics;
mod sweep;
mod terms;
#[cfg(test)]
mod tests;

pub use self::kernel::pool;
pub use self::kernel::term::{Attempt, Neighbour, Owner, Term, TermInUse};
pub use self::lattice::PackedLattice;
pub use self::physics::{CellParameters, Physics};
pub use self::sweep::{EnergyChange, Explanation, SweepCounts};
pub use self::terms::adhesion::UNIT as ADHESION_UNIT;
pub use self::terms::connected::Connected;
