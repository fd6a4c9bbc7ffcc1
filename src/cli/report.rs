//! `report`: a run or a sweep as one page.

use std::path::PathBuf;

use clap::Args;

use super::say;
use crate::error::Result;

#[derive(Args)]
pub struct Arguments {
    /// The folder of a run or a sweep
    folder: PathBuf,
}

pub fn report(arguments: &Arguments) -> Result<()> {
    say(format!("wrote {}", crate::report(&arguments.folder)?.display()))
}
