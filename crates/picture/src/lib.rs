//! What a lattice looks like: the surfaces of its cells, and pictures of it.
//!
//! A [`scenery::Scenery`] is a copy of what a picture shows. [`canvas::Canvas::of`] draws it, on any thread, in at most
//! 256 colours, which is what a GIF takes and what keeps a PNG quick to write.
//!
//! This crate is no part of Morula's public interface: use the `morula` crate.

pub mod canvas;
mod caption;
pub mod colour;
mod frame;
pub mod honeycomb;
pub mod lines;
mod lzw;
pub mod movie;
mod palette;
pub mod scenery;
pub mod solid;
mod squares;
pub mod surface;
pub mod typeface;
pub mod window;
