//! What a lattice looks like: the surfaces of its cells.
//!
//! This crate is no part of Morula's public interface: use the `morula` crate.

pub mod surface;
