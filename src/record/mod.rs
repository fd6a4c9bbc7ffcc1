//! What a run writes: tables, arrays, pictures and checkpoints.
//!
//! A run's folder and its checkpoint belong together. The checkpoint holds an [`inventory`] of the files as they are in
//! a run that goes on, and what only the last step adds is written after it. So [`resume`] can tell by content that
//! the files are the checkpoint's, and cutting them back leaves what an unbroken run would have.

mod arrays;
pub mod changes;
pub mod checkpoint;
pub mod disk;
mod folder;
mod inventory;
pub mod layout;
mod lineage;
mod links;
pub mod lock;
pub mod memory;
pub mod picture;
pub mod plot;
pub mod recorder;
pub mod report;
pub mod resume;
mod sample;
pub mod scenery;
mod superseded;
pub mod tables;
pub mod time_axis;
mod tracks;
mod writer;

pub use morula_picture::canvas;
