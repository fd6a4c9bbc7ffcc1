//! `sweep`: a scan of many settings.

use std::path::PathBuf;

use clap::Args;
use morula_scene::Setting;
use morula_scene::outline::Node;

use super::run::progress_bar;
use super::signals::Interruption;
use super::{FAILED, INTERRUPTED, SceneArguments, flag, is_checkpoint, last_step, say, setting, warn};
use crate::error::Result;
use crate::host::scan::{self, Scan, Span, Trunk};
use crate::record::report::Report;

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
    /// Sample this range by Latin hypercube; `log`, `whole` and a unit may follow, as in "rate=1..100 log"
    #[arg(long, value_name = "PATH=LOW..HIGH", value_parser = span, requires = "samples")]
    sample: Vec<Span>,
    /// How many points to sample
    #[arg(long, value_name = "N", requires = "sample")]
    samples: Option<u32>,
    /// Runs of each setting, with different seeds
    #[arg(long, value_name = "N", default_value_t = 1)]
    replicates: u32,
    /// The sweep's folder; run again into it, only what is missing is done [default: a new one under runs/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// End every run at this step, or at a time such as "2 day" if the scene has units
    #[arg(long, value_name = "N", value_parser = last_step)]
    steps: Option<String>,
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
    let is_bare = !values.contains(['"', '(', '[', '{']);
    let values = if is_bare { values.split(',').map(Setting::requoted).collect::<Vec<_>>().join(",") } else { values };
    let list = format!("[{values}\n]");
    let outline = Node::of(&list).map_err(|flaw| flaw.1)?;
    Ok((path, outline.children.iter().map(|value| list[value.start..value.value.end].into()).collect()))
}

fn span(text: &str) -> Result<Span, String> {
    let (path, range) = setting(text)?;
    Span::parse(&path, &range).map_err(|error| error.to_string())
}

fn plan(arguments: &Arguments) -> Result<Scan> {
    let rows = arguments.table.as_deref().map_or(Ok(vec![Vec::new()]), scan::read_table)?;
    let settings = scan::grid(scan::latin_hypercube(rows, &arguments.sample, arguments.samples)?, &arguments.vary)?;
    let start = &arguments.scene.scene;
    // A bundled scene's name means that scene, whatever folders there are.
    let is_run_folder = Report::read(start).is_some() && crate::example(&start.to_string_lossy()).is_none();
    if is_checkpoint(start) || is_run_folder {
        let set = arguments.scene.set.iter().map(|(path, value)| (path.clone(), flag(path, value).value().into()));
        let shared = set.chain(arguments.steps.clone().map(|steps| ("steps".into(), steps)));
        return Scan::branching(Trunk::read(start, shared.collect())?, settings, arguments.replicates, "".as_ref());
    }
    let mut scene = arguments.scene.load()?;
    if let Some(steps) = &arguments.steps {
        scene.0.apply(&flag("steps", steps))?;
    }
    let scan = Scan::new(&scene, settings, arguments.replicates, "".as_ref())?;
    if !arguments.quiet {
        warn(&scan.scene_of(&scan.runs()[0])?.warnings()?);
    }
    Ok(scan)
}

pub fn scan(arguments: &Arguments) -> Result<u8> {
    let mut scan = plan(arguments)?;
    scan.out = arguments.out.clone().map_or_else(scan::new_folder, Ok)?;
    let _lock = scan.lock()?;
    let missing = scan.missing(arguments.force)?;
    let interruption = Interruption::catch(scan.bytes_a_run());
    scan.write_table()?;

    let bar = progress_bar(missing.len() as u64, "runs", arguments.quiet);
    let outcome = scan.run_here(&missing, arguments.threads.map_or(0, usize::from), interruption.flag(), || bar.inc(1));
    bar.finish_and_clear();
    let failures = scan.write_table()?;
    outcome?;
    for (folder, cause) in &failures {
        eprintln!("run {folder} failed: {cause}");
    }
    if !arguments.quiet {
        say(summary(&scan, scan.runs().len() - missing.len(), failures.len()))?;
    }
    Ok(if interruption.is_asked() {
        INTERRUPTED
    } else if failures.is_empty() {
        0
    } else {
        FAILED
    })
}

fn summary(scan: &Scan, earlier: usize, failed: usize) -> String {
    let all = scan.runs().len();
    let finished = scan.runs().iter().filter(|run| scan.is_finished(run)).count();
    let mut text = format!("finished {finished} of {all} run{}", if all == 1 { "" } else { "s" });
    if earlier > 0 {
        text += &format!(" ({earlier} done earlier)");
    }
    if failed > 0 {
        text += &format!(", {failed} failed");
    }
    if all > finished + failed {
        text += &format!(", {} left for the same command to do", all - finished - failed);
    }
    format!("{text}; see {}", scan.out.join("runs.csv").display())
}
