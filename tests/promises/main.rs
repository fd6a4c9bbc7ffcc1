//! The product's promises, a file for each. They are one program so that it is linked once.

mod bad_input;
mod cells;
mod checkpoints;
mod chemistry;
mod embedding;
mod fields;
mod finite;
mod flows;
mod folders;
mod hosts;
mod imports;
mod input_files;
mod manual;
mod memory;
mod outputs;
mod pinned;
mod process;
mod random_scenes;
mod references;
mod released;
mod repeatable;
mod scans;
mod schedule;
mod settings;
mod support;
mod terms;
