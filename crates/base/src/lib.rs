//! What all of Morula's crates share. It is no part of Morula's public interface: use the `morula` crate.

pub mod limits;
pub mod links;
pub mod random;
pub mod simd;
pub mod space;
pub mod threads;
pub mod vector;

/// A kind's place in the scene's list.
pub type KindIndex = u8;
