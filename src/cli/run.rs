//! `run` and `resume`.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use morula_scene::memory::Estimate;

use super::signals::Interruption;
use super::{INTERRUPTED, SceneArguments, flag, last_step, say, setting, warn};
use crate::error::{Error, Result};
use crate::host::simulation::read_checkpoint;
use crate::host::start::Origin;
use crate::record::layout::{CHECKPOINT, KEPT_CHECKPOINTS};
use crate::record::lock::LockedFolder;
use crate::record::report::Report;
use crate::record::resume::{self, Claim, SetAside};
use crate::record::{changes, disk, memory};
use crate::schedule::setup;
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
    /// End at this step, or at a time such as "2 day" if the scene has units
    #[arg(long, value_name = "N", value_parser = last_step)]
    steps: Option<String>,
    /// Use at most this many threads; the results are the same [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    threads: Option<u16>,
    /// Keep an entity for each site, as the library does; the results are the same
    #[arg(long)]
    pixel_entities: bool,
    /// Replace an earlier run in the output folder; on a resume there, delete the results after the checkpoint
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

    /// Starts to record into a folder that is not the run's own yet.
    fn record_anew(&self, simulation: &mut Simulation) -> Result<PathBuf> {
        // So that a refused run leaves no numbered folder.
        memory::check_outputs(simulation)?;
        let folder = self.out.clone().map_or_else(|| disk::next_free(Path::new("runs")), Ok)?;
        simulation.record(&folder, self.force)?;
        Ok(folder)
    }

    fn say(&self, text: String) -> Result<()> {
        if self.quiet { Ok(()) } else { say(text) }
    }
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
    if let Some(seed) = seed {
        scene.0.apply(&flag("seed", seed))?;
    }
    if let Some(steps) = &shared.steps {
        scene.0.apply(&flag("steps", steps))?;
    }
    let mut simulation = Simulation::with_options(&scene, shared.options())?;
    if !shared.quiet {
        warn(&simulation.warnings());
    }
    let interruption = catch_signals(&simulation);
    let folder = shared.record_anew(&mut simulation)?;
    drive(simulation, &folder, &interruption, shared)
}

pub fn resume(arguments: &Resume) -> Result<u8> {
    let Resume { checkpoint: given, shared, .. } = arguments;
    let path = if given.is_dir() { given.join(CHECKPOINT) } else { given.clone() };
    let is_the_output = |own: &PathBuf| shared.out.as_ref().is_none_or(|out| is_same_folder(out, own));
    let own = own_folder(&path).filter(is_the_output);
    // Before the checkpoint is read, so that no run replaces it in between.
    let lock = own.as_deref().map(LockedFolder::take);
    // A run that is still under way may have none yet.
    let checkpoint = read_checkpoint(&path).map_err(|error| lock.clone().and_then(Result::err).unwrap_or(error))?;
    let in_place = match lock.zip(checkpoint.inventory()?) {
        Some((lock, inventory)) => {
            let is_latest = path.ends_with(CHECKPOINT);
            Some((lock?, Claim { inventory, state_hash: checkpoint.state_hash(), is_latest }))
        }
        None => None,
    };
    let mut simulation = Simulation::start(&Origin::of_checkpoint(checkpoint)?, shared.options())?;
    let verified = in_place.map(|(lock, claim)| resume::verify(&simulation, lock, claim, shared.force)).transpose()?;
    changes::note(&mut simulation, own_folder(&path).as_deref(), &arguments.set)?;
    change_settings(&mut simulation, arguments)?;

    let interruption = catch_signals(&simulation);
    let Some((folder, verified)) = own.zip(verified) else {
        let folder = shared.record_anew(&mut simulation)?;
        return drive(simulation, &folder, &interruption, shared);
    };
    let step = simulation.clock().step();
    let tell = |path: &Path| shared.say(format!("the former results after step {step} are in {}", path.display()));
    match verified.take_up(&mut simulation, shared.force)? {
        None => drive(simulation, &folder, &interruption, shared),
        Some(SetAside { path, is_provisional: false }) => {
            tell(&path)?;
            drive(simulation, &folder, &interruption, shared)
        }
        Some(SetAside { path, is_provisional: true }) => {
            let outcome = drive(simulation, &folder, &interruption, shared);
            if path.exists() {
                tell(&path)?;
            }
            outcome
        }
    }
}

/// The run's folder that a checkpoint lies in, as the latest or as a kept one.
fn own_folder(checkpoint: &Path) -> Option<PathBuf> {
    let parent = checkpoint.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    if Report::read(parent).is_some() {
        return Some(parent.into());
    }
    let whole = parent.canonicalize().ok().filter(|whole| whole.ends_with(KEPT_CHECKPOINTS))?;
    whole.parent().filter(|folder| Report::read(folder).is_some()).map(Path::to_path_buf)
}

fn is_same_folder(a: &Path, b: &Path) -> bool {
    a.canonicalize().ok() == b.canonicalize().ok()
}

fn change_settings(simulation: &mut Simulation, Resume { set, shared, .. }: &Resume) -> Result<()> {
    let steps = shared.steps.as_ref().map(|steps| flag("steps", steps));
    let changes: Vec<_> = set.iter().map(|(path, value)| flag(path, value)).chain(steps).collect();
    settings::set_on_resuming(simulation, &changes)?;
    let step = simulation.clock().step();
    let last = setup::model(simulation).steps;
    if last < step {
        return Err(Error::Input(format!(
            "the checkpoint is at step {step}, past the last step, {last}: give a later one with --steps"
        )));
    }
    Ok(())
}

fn catch_signals(simulation: &Simulation) -> Interruption {
    Interruption::catch(Estimate::of(&setup::model(simulation)).total())
}

fn drive(mut simulation: Simulation, folder: &Path, interruption: &Interruption, shared: &Shared) -> Result<u8> {
    let bar = progress_bar(setup::model(&simulation).steps.into(), "steps", shared.quiet);
    let is_shown = !bar.is_hidden();
    let began = Instant::now();
    let outcome = simulation.run_unless(|clock| {
        if is_shown {
            bar.set_position(clock.step().into());
        }
        interruption.is_asked()
    });
    bar.finish_and_clear();
    let hint = format!("go on with: morula resume {}", folder.join(CHECKPOINT).display());
    if let Err(error) = outcome {
        if matches!(error, Error::Run { .. }) && memory::is_between_steps(&simulation) {
            shared.say(hint)?;
        }
        return Err(error);
    }

    let step = simulation.clock().step();
    let is_finished = simulation.clock().is_finished();
    let took = Duration::from_millis(began.elapsed().as_millis() as u64);
    let ended = if is_finished { "finished" } else { "interrupted" };
    let cells = simulation.cell_ids().len();
    let plural = if cells == 1 { "" } else { "s" };
    let seed = setup::model(&simulation).seed;
    shared.say(format!("{ended} at step {step} after {took:.1?}, with {cells} cell{plural} (seed {seed})"))?;
    shared.say(if is_finished { format!("outputs are in {}", folder.display()) } else { hint })?;
    Ok(if is_finished { 0 } else { INTERRUPTED })
}
