//! The product's promises, a file for each. They are one program so that it is linked once.

mod bad_input;
mod cells;
mod chemistry;
mod embedding;
mod fields;
mod imports;
mod manual;
mod outputs;
mod pinned;
mod references;
mod released;
mod repeatable;
mod scans;
mod support;
mod terms;
