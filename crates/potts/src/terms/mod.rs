//! The terms that nearly every model has. The sweep calls them directly.

pub mod act;
pub mod adhesion;
pub mod connected;
pub mod constraint;
pub mod temperature;
