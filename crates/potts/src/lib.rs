//! The packed lattice, the energy terms, and the Metropolis sweep with its threads.
//!
//! This crate is no part of Morula's public interface: use the `morula` crate.

pub mod kernel;
pub mod lattice;
pub mod layout;
mod metropolis;
pub mod physics;
pub mod pool;
mod registers;
pub mod term;
mod terms;
mod turns;

pub use self::lattice::PackedLattice;

/// The names of the built-in rare terms, in the order in which they are explained.
pub const RARE_TERMS: [&str; 3] = ["chemotaxis", "persistence", "drive"];

#[derive(Clone, Copy, Debug, Default)]
pub struct SweepCounts {
    pub attempts: u64,
    pub copies: u64,
}
