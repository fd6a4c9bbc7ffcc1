//! The native part of `morula.js`. `web/src/engine` puts the documented interface on top of it.

mod cell;
mod convert;
mod describe;
mod editing;
mod errors;
mod pictures;
mod run;
mod scenes;
mod surfaces;
