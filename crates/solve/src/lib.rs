//! Diffusion, reaction networks and differential equations, on plain arrays.
//!
//! This crate is no part of Morula's public interface: use the `morula` crate.

pub mod diffusion;
pub mod equations;
pub mod reactions;
mod wide;
