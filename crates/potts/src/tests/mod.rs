//! The sweep's promises, tested on the lattice alone.

mod act;
mod culture;
mod long_cells;
mod misuse;
mod paths;
mod rim;
mod terms;
mod threads;
