//! The front doors: a simulation of its own, a plugin for an app, and reading and editing either.

pub mod adjustable;
pub mod browser;
pub mod commands;
mod edits;
pub mod examples;
pub mod plugin;
#[cfg(feature = "reflect")]
pub mod reflect;
pub mod scan;
pub mod scene;
pub mod simulation;
pub mod start;
pub mod tissue;
