//! The command line. It is in the library so that the Python package can offer the same command.

mod explain;
mod import;
mod report;
mod run;
mod scan;
mod signals;

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;

use clap::{Args, Parser};
use morula_scene::model::names::unknown;
use morula_scene::{Setting, Wording};

use crate::error::{Error, Result};
use crate::host::simulation::is_checkpoint;
use crate::record::memory;
use crate::{Options, Scene, Simulation, Tissue, example, examples};

const FAILED: u8 = 1;
const BAD_INPUT: u8 = 2;
/// As a shell reports a program that Ctrl-C ended.
const INTERRUPTED: u8 = 130;

/// A fast, exactly repeatable Cellular Potts tissue simulator.
#[derive(Parser)]
#[command(name = "morula", bin_name = "morula", version)]
enum Command {
    /// Run a scene, and write its outputs into a folder
    Run(run::Run),
    /// Go on from a checkpoint
    Resume(run::Resume),
    /// Validate a scene, and say what it holds and how much memory it needs
    Check(SceneArguments),
    /// Replay copy attempts, and print each term's change in energy
    Explain {
        #[command(flatten)]
        scene: SceneArguments,
        /// A CSV with step, source_x, source_y, source_z, target_x, target_y, target_z and accepted
        copies: PathBuf,
    },
    /// Print the compartment tree of a scene or a checkpoint
    Tree {
        #[command(flatten)]
        scene: SceneArguments,
        /// Print its `parents` and `names` as JSON
        #[arg(long)]
        json: bool,
    },
    /// Run a grid, a sample or a table of settings from a scene or a checkpoint, with replicates, on all cores
    #[command(name = "sweep")]
    Scan(scan::Arguments),
    /// Write a run or a sweep as one page, report.html, that needs no network
    Report(report::Arguments),
    /// Convert a model of CompuCell3D, Morpheus, PhysiCell or Artistoo, and list all that is left out
    Import(import::Arguments),
    /// Watch a scene in a window (needs the cargo feature `viewer`)
    View(SceneArguments),
    /// List the bundled scenes, or print one
    Examples {
        /// The scene to print
        name: Option<String>,
    },
}

#[derive(Args)]
struct SceneArguments {
    /// A scene file, or the name of a bundled scene
    scene: PathBuf,
    /// Replace or add a value of the scene, as in kinds.cell.act.max=40
    #[arg(long, value_name = "PATH=VALUE", value_parser = setting)]
    set: Vec<(String, String)>,
}

fn setting(text: &str) -> Result<(String, String), String> {
    let (path, value) = Setting::split(text).ok_or("expected PATH=VALUE")?;
    Ok((path.into(), value.into()))
}

/// A step's number or a time with its unit, as a scene would have it.
fn last_step(text: &str) -> Result<String, String> {
    let time = Setting::requoted(text);
    match text.parse::<u32>() {
        Ok(step) => Ok(step.to_string()),
        Err(_) if time.starts_with('"') => Ok(time),
        Err(cause) => Err(format!("{cause}; expected a step's number, or a time such as \"2 hour\" or \"3 day\"")),
    }
}

/// The paths that take text and nothing else.
const TEXTS: [&str; 3] = ["stop", "outputs.colour_by", "outputs.background"];

/// A setting that messages show as it stands on the command line.
fn flag(path: &str, value: impl std::fmt::Display) -> Setting {
    let value = value.to_string();
    // The shell has taken the quotes off.
    let is_bare_text = TEXTS.contains(&path) && !value.contains('"') && value.trim() != "None";
    let value = if is_bare_text { morula_scene::quoted(&value) } else { Setting::requoted(&value) };
    Setting::new(path, value, Wording::Flag)
}

impl SceneArguments {
    fn load(&self) -> Result<Scene> {
        let name = self.scene.to_string_lossy();
        let is_bare = !self.scene.is_file() && !name.contains(['/', '\\', '.']);
        let mut scene = match example(&name) {
            Some(text) if is_bare => Scene::from_text(text),
            None if is_bare => {
                return Err(Error::Input(format!(
                    "there is no file `{name}`, and it is an {}",
                    unknown("bundled scene", &name, examples())
                )));
            }
            _ if is_checkpoint(&self.scene) => {
                return Err(Error::Input(format!("{name} is a checkpoint: go on from it with `morula resume`")));
            }
            _ => Scene::load(&self.scene)?,
        };
        for (path, value) in &self.set {
            scene.0.apply(&flag(path, value))?;
        }
        Ok(scene)
    }
}

/// For commands that only look at a state.
fn plain() -> Options {
    Options::default().pixel_entities(false).threads(1)
}

/// Prints a line. A reader that has gone, as `head` does, is no failure.
fn say(text: impl std::fmt::Display) -> Result<()> {
    match writeln!(std::io::stdout().lock(), "{text}") {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Error::Output { path: "standard output".into(), cause: error.to_string() })
        }
        _ => Ok(()),
    }
}

fn warn(warnings: &[String]) {
    for warning in warnings {
        let _ = writeln!(std::io::stderr(), "{warning}\n");
    }
}

/// Runs the command, whose name is the first argument, and returns its exit status.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let command = match Command::try_parse_from(arguments) {
        Ok(command) => command,
        Err(message) => {
            let _ = message.print();
            return message.exit_code() as u8;
        }
    };
    signals::survive_file_size_limit();
    execute(command).unwrap_or_else(|error| {
        let text = morula_scene::report::printable(&error.to_string());
        let _ = writeln!(std::io::stderr(), "{}{text}", if text.starts_with("error") { "" } else { "error: " });
        if matches!(error, Error::Input(_)) { BAD_INPUT } else { FAILED }
    })
}

fn execute(command: Command) -> Result<u8> {
    match command {
        Command::Run(arguments) => return run::run(&arguments),
        Command::Resume(arguments) => return run::resume(&arguments),
        Command::Scan(arguments) => return scan::scan(&arguments),
        Command::Report(arguments) => report::report(&arguments)?,
        Command::Import(arguments) => import::import(&arguments)?,
        #[cfg(feature = "viewer")]
        Command::View(arguments) => {
            crate::viewer::view(&arguments.scene.display().to_string(), move || arguments.load())?
        }
        #[cfg(not(feature = "viewer"))]
        Command::View(_) => {
            return Err(Error::Input("this build has no viewer: build it with `--features viewer`".into()));
        }
        Command::Check(arguments) => {
            let scene = arguments.load()?;
            let summary = scene.check()?;
            // Whether the cells fit, and the rules stay in range, shows only when they are placed.
            let simulation = Simulation::with_options(&scene, plain())?;
            memory::check_outputs(&simulation)?;
            say(summary)?;
            warn(&simulation.warnings());
        }
        Command::Explain { scene, copies } => say(explain::explain(&scene.load()?, &copies)?)?,
        Command::Tree { scene, json } => {
            let simulation = if is_checkpoint(&scene.scene) {
                Simulation::resume(&scene.scene, plain())
            } else {
                Simulation::with_options(&scene.load()?, plain())
            };
            let tree = simulation?.tree();
            say(if json { serde_json::json!(tree).to_string() } else { tree.to_string() })?;
        }
        Command::Examples { name: Some(name) } => {
            say(example(&name).ok_or_else(|| Error::Input(unknown("bundled scene", &name, examples())))?.trim_end())?;
        }
        Command::Examples { name: None } => {
            for name in examples() {
                let opening = example(name).and_then(|text| text.lines().next()).unwrap_or("");
                say(format!("{name:<24}{}", opening.trim_start_matches("// ")))?;
            }
        }
    }
    Ok(0)
}
