//! What a run writes: tables, arrays, pictures and checkpoints.

mod arrays;
pub mod checkpoint;
pub mod folder;
mod lineage;
mod movie;
pub mod picture;
mod plot;
pub mod recorder;
mod report;
pub mod scenery;
pub mod tables;
mod writer;
