//! From a scene's text and input files to the checked [`model::Model`]. Nothing here knows of the ECS.
//!
//! This crate is no part of Morula's public interface: use the `morula` crate.

mod check;
mod document;
pub mod files;
pub mod memory;
pub mod model;
pub mod outline;
mod read;
pub mod report;
mod setting;
mod source;
pub mod syntax;
pub mod vocabulary;

pub use self::check::{check_flow, check_reaction};
pub use self::document::{Document, Mistake, Packed};
pub use self::setting::{Setting, Wording};
pub use self::syntax::{MAP_FIELDS, quoted};
