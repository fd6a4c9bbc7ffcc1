//! `run` and `resume`.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};

use super::{INTERRUPTED, SceneArguments, say, setting};
use crate::error::{Error, Result};
use crate::host::simulation::read_checkpoint;
use crate::host::start::Origin;
use crate::record::{folder, recorder};
use crate::schedule::setup::{self, Setup};
use crate::timeline::settings;
use crate::{Options, Simulation, Tissue};

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    scene: SceneArguments,
    /// Use this seed instead of the scene's
    #[arg(long)]
    seed: Option<u64>,
    #[command(flatten)]
    shared: Shared,
}

#[derive(Args)]
pub struct Resume {
    /// A checkpoint file, or the folder of a run
    checkpoint: PathBuf,
    /// Change a value of the scene from the checkpoint on
    #[arg(long, value_name = "PATH=VALUE", value_parser = setting)]
    set: Vec<(String, String)>,
    #[command(flatten)]
    shared: Shared,
}

#[derive(Args)]
struct Shared {
    /// The output folder [default: a new one under runs/; for `resume`, the run's own]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// End at this step
    #[arg(long, value_name = "N")]
    steps: Option<u32>,
    /// Use at most this many threads; the results are the same [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    threads: Option<u16>,
    /// Keep an entity for each site, as the library does; the results are the same
    #[arg(long)]
    pixel_entities: bool,
    /// Replace an earlier run in the output folder
    #[arg(long)]
    force: bool,
    /// Print nothing but errors
    #[arg(long)]
    quiet: bool,
}

impl Shared {
    fn options(&self) -> Options {
        Options::default().pixel_entities(self.pixel_entities).threads(self.threads.map_or(0, usize::from))
    }

    fn new_folder(&self) -> Result<PathBuf> {
        self.out.clone().map_or_else(|| folder::next_free(Path::new("runs")), Ok)
    }
}

/// A flag that Ctrl-C, or a batch system's request to end, sets. A second one ends the process at once.
pub fn interruption() -> Arc<AtomicBool> {
    let flag = Arc::new(AtomicBool::new(false));
    for signal in [signal_hook::consts::SIGINT, signal_hook::consts::SIGTERM] {
        // Where handlers cannot be set, the signal just ends the process, and the last checkpoint stays whole.
        let _ = signal_hook::flag::register_conditional_shutdown(signal, INTERRUPTED.into(), Arc::clone(&flag));
        let _ = signal_hook::flag::register(signal, Arc::clone(&flag));
    }
    flag
}

/// It is drawn only on a terminal.
pub fn progress_bar(length: u64, unit: &str, quiet: bool) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!("{{wide_bar}} {{pos}}/{{len}} {unit}, {{eta}} left"));
    if quiet {
        ProgressBar::hidden()
    } else {
        ProgressBar::new(length).with_style(style.unwrap_or(ProgressStyle::default_bar()))
    }
}

pub fn run(Run { scene, seed, shared }: &Run) -> Result<u8> {
    let mut scene = scene.load()?;
    for (path, value) in [("seed", *seed), ("steps", shared.steps.map(u64::from))] {
        value.map(|value| scene.set(path, value)).transpose()?;
    }
    let mut simulation = Simulation::with_options(&scene, shared.options())?;
    let (interrupted, folder) = (interruption(), shared.new_folder()?);
    simulation.record(&folder, shared.force)?;
    drive(simulation, &folder, &interrupted, shared.quiet)
}

pub fn resume(Resume { checkpoint: path, set, shared }: &Resume) -> Result<u8> {
    let path = if path.is_dir() { path.join(folder::CHECKPOINT) } else { path.clone() };
    let checkpoint = read_checkpoint(&path)?;
    let lengths = checkpoint.lengths()?;
    let mut simulation = Simulation::start(&Origin::of_checkpoint(checkpoint)?, shared.options())?;
    let own = own_folder(&path)
        .filter(|own| shared.out.as_ref().is_none_or(|out| out.canonicalize().ok() == own.canonicalize().ok()));
    let own = own.filter(|own| folder::earlier_run(own).is_some()).zip(lengths);

    let steps = shared.steps.map(|steps| ("steps".to_string(), steps.to_string()));
    let changes: Vec<(&str, &str)> =
        set.iter().chain(&steps).map(|(path, value)| (path.as_str(), value.as_str())).collect();
    settings::set(&mut simulation, &changes)?;
    crate::cells::sample::sample_pending(&mut simulation)
        .and_then(|()| crate::cells::sample::test_stop(&mut simulation))?;
    changes
        .iter()
        .try_for_each(|(path, value)| simulation.resource_mut::<Setup>().as_run.set(path, value).map(drop))?;
    let (step, last) = (simulation.clock().step(), setup::model(&simulation).steps);
    if last < step {
        return Err(Error::Input(format!(
            "the checkpoint is at step {step}, past the last step, {last}: give a later one with --steps"
        )));
    }

    let interrupted = interruption();
    let folder = match own {
        Some((own, lengths)) => recorder::take_up(&mut simulation, &own, &lengths).map(|()| own)?,
        None => shared.new_folder().and_then(|folder| simulation.record(&folder, shared.force).map(|()| folder))?,
    };
    drive(simulation, &folder, &interrupted, shared.quiet)
}

fn own_folder(checkpoint: &Path) -> Option<PathBuf> {
    let parent = checkpoint.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let whole = parent.canonicalize().ok()?;
    if whole.ends_with("checkpoints") && folder::earlier_run(parent).is_none() {
        whole.parent().map(Path::to_path_buf)
    } else {
        Some(parent.into())
    }
}

fn drive(mut simulation: Simulation, folder: &Path, interrupted: &AtomicBool, quiet: bool) -> Result<u8> {
    let bar = progress_bar(setup::model(&simulation).steps.into(), "steps", quiet);
    let (began, shown) = (Instant::now(), !bar.is_hidden());
    let outcome = simulation.run_while(|simulation| {
        if shown {
            bar.set_position(simulation.clock().step().into());
        }
        !interrupted.load(Ordering::Relaxed)
    });
    bar.finish_and_clear();
    outcome?;
    let (step, finished) = (simulation.clock().step(), simulation.clock().is_finished());
    if !quiet {
        let took = Duration::from_millis(began.elapsed().as_millis() as u64);
        let ended = if finished { "finished" } else { "interrupted" };
        let (cells, seed) = (simulation.cell_ids().len(), setup::model(&simulation).seed);
        say(format!(
            "{ended} at step {step} after {took:.1?}, with {cells} cell{} (seed {seed})",
            if cells == 1 { "" } else { "s" }
        ))?;
        say(if finished {
            format!("outputs are in {}", folder.display())
        } else {
            format!("go on with: morula resume {}", folder.join(folder::CHECKPOINT).display())
        })?;
    }
    Ok(if finished { 0 } else { INTERRUPTED })
}
