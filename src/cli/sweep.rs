//! `sweep`.

use std::path::PathBuf;
use std::sync::atomic::Ordering;

use clap::Args;
use morula_scene::outline::Node;

use super::run::{interruption, progress_bar};
use super::{FAILED, INTERRUPTED, SceneArguments, say, setting};
use crate::error::Result;
use crate::host::scan::{self as sweep, Sweep};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    scene: SceneArguments,
    /// Try each of these values; several --vary make a grid
    #[arg(long, value_name = "PATH=A,B,C", value_parser = values)]
    vary: Vec<(String, Vec<String>)>,
    /// A CSV file with a path in each column's header and a setting in each row
    #[arg(long, value_name = "FILE.csv")]
    table: Option<PathBuf>,
    /// Runs of each setting, with different seeds
    #[arg(long, value_name = "N", default_value_t = 1)]
    replicates: u32,
    /// The sweep's folder; run again into it, only what is missing is done [default: a new one under runs/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// End every run at this step
    #[arg(long, value_name = "N")]
    steps: Option<u32>,
    /// Runs at a time [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    threads: Option<u16>,
    /// Replace finished runs of another scene
    #[arg(long)]
    force: bool,
    /// Print nothing but errors
    #[arg(long)]
    quiet: bool,
}

/// Splits at the commas that are outside brackets and strings.
fn values(text: &str) -> Result<(String, Vec<String>), String> {
    let (path, values) = setting(text)?;
    let list = format!("[{values}\n]");
    let outline = Node::of(&list).map_err(|flaw| flaw.1)?;
    Ok((path, outline.children.iter().map(|value| list[value.start..value.value.end].into()).collect()))
}

pub fn sweep(arguments: &Arguments) -> Result<u8> {
    let mut scene = arguments.scene.load()?;
    arguments.steps.map(|steps| scene.set("steps", steps)).transpose()?;
    let rows = arguments.table.as_deref().map_or(Ok(vec![Vec::new()]), sweep::read_table)?;
    let mut sweep = Sweep::new(&scene, sweep::grid(rows, &arguments.vary)?, arguments.replicates, "".as_ref())?;
    let out = arguments.out.clone().map_or_else(sweep::new_folder, Ok)?;
    sweep.out.clone_from(&out);
    let (missing, interrupted) = (sweep.missing(arguments.force)?, interruption());
    sweep.write_table()?;
    let bar = progress_bar(missing.len() as u64, "runs", arguments.quiet);
    let outcome = sweep.run_here(&missing, arguments.threads.map_or(0, usize::from), &interrupted, || bar.inc(1));
    bar.finish_and_clear();
    let failures = sweep.write_table()?;
    outcome?;
    failures.iter().for_each(|(folder, cause)| eprintln!("run {folder} failed: {cause}"));
    if !arguments.quiet {
        say(format!(
            "{} runs were missing, and {} failed; see {}",
            missing.len(),
            failures.len(),
            out.join("runs.csv").display()
        ))?;
    }
    Ok(if interrupted.load(Ordering::Relaxed) {
        INTERRUPTED
    } else if failures.is_empty() {
        0
    } else {
        FAILED
    })
}
