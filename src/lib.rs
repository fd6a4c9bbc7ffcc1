//! A Cellular Potts tissue simulator.
#![allow(dead_code)]
mod crew;
mod error;
mod limits;
mod model;
mod random;
mod scene;
mod stage;
mod vector;
pub use error::Error;
pub use scene::Scene;
