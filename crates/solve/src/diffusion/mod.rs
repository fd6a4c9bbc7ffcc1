//! One step of `dc/dt = div(D grad c) - loss c + secretion`.

mod balance;
pub mod free;
mod implicit;
mod multigrid;
pub mod shape;
mod stencil;
pub mod varied;
