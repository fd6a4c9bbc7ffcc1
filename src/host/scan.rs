//! Many runs of one scene. The command line runs them here; the Python package can also hand them to a cluster.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use morula_base::limits;
use morula_base::random::key_of;
use morula_base::threads::lock;
pub use morula_scene::MAP_FIELDS;
use morula_scene::files;
use morula_scene::files::table::as_text;
use morula_scene::model::parameter::Digits;

use crate::error::{Error, Result, Writing};
use crate::record::folder;
use crate::{Options, Scene, Simulation, Tissue};

const TABLE: &str = "runs.csv";
const COLUMNS: [&str; 7] = ["run", "folder", "replicate", "seed", "status", "steps", "cells"];
/// Why a run failed, also if it never got as far as a report.
const ERROR: &str = "error.txt";

/// Values by path, as RON.
pub type Setting = Vec<(String, String)>;

/// One run of a sweep.
pub struct Run {
    /// Its folder within the sweep's. Like its seed, it depends on its own setting and replicate alone.
    pub folder: String,
    setting: usize,
    replicate: u32,
    seed: u64,
}

/// A checked sweep.
pub struct Sweep {
    scene: Scene,
    settings: Vec<Setting>,
    runs: Vec<Run>,
    /// The folder of the whole sweep.
    pub out: PathBuf,
}

/// Every combination of the values, with the last path changing fastest, within each of `rows`.
pub fn grid(rows: Vec<Setting>, varied: &[(String, Vec<String>)]) -> Result<Vec<Setting>> {
    check_count(varied.iter().map(|axis| axis.1.len() as f64).product::<f64>() * rows.len() as f64)?;
    Ok(varied.iter().fold(rows, |rows, (path, values)| {
        rows.iter()
            .flat_map(|row| {
                values.iter().map(|value| [row.clone(), vec![(path.clone(), value.trim().into())]].concat())
            })
            .collect()
    }))
}

fn check_count(runs: f64) -> Result<()> {
    if (1.0..=limits::SWEEP_RUNS as f64).contains(&runs) {
        return Ok(());
    }
    Err(Error::Input(format!("this sweep has {runs} runs; it must have from 1 to {}", limits::SWEEP_RUNS)))
}

/// The same for every way of writing and ordering one setting.
fn canonical(setting: &Setting) -> String {
    let plain = |value: &str| {
        value.trim().parse().map_or_else(|_| value.split_whitespace().collect(), |number| Digits(number).to_string())
    };
    let mut entries: Vec<String> = setting.iter().map(|(path, value)| format!("{path}={}", plain(value))).collect();
    entries.sort();
    entries.join(";")
}

impl Sweep {
    /// Checks every setting. Nothing is written yet.
    pub fn new(scene: &Scene, settings: Vec<Setting>, replicates: u32, out: &Path) -> Result<Sweep> {
        check_count(settings.len() as f64 * f64::from(replicates))?;
        let base: u64 = scene.0.written_seed().and_then(|seed| ron::from_str(seed).ok()).unwrap_or(0);
        let mut sweep = Sweep { scene: scene.clone(), settings, runs: Vec::new(), out: out.into() };
        let mut seen = HashSet::new();
        for (index, setting) in sweep.settings.iter().enumerate() {
            let (text, paths) =
                (canonical(setting), setting.iter().map(|entry| entry.0.as_str()).collect::<HashSet<_>>());
            if paths.len() < setting.len() || paths.contains("seed") || !seen.insert(text.clone()) {
                return Err(Error::Input(format!(
                    "the setting `{text}` is there twice, names a path twice, or sets `seed`, which replicates do"
                )));
            }
            for replicate in 0..replicates {
                let seed = key_of(&format!("{base};{text};{replicate}")) >> 16;
                sweep.runs.push(Run {
                    folder: format!("{:012x}-{replicate}", key_of(&text) >> 16),
                    setting: index,
                    replicate,
                    seed,
                });
            }
            sweep.scene_of(&sweep.runs[sweep.runs.len() - 1])?.check()?;
        }
        Ok(sweep)
    }

    /// A run's own scene.
    pub fn scene_of(&self, run: &Run) -> Result<Scene> {
        let mut scene = self.scene.clone();
        // By path, so that the text is the same in whatever order they were given.
        std::collections::BTreeSet::from_iter(&self.settings[run.setting])
            .into_iter()
            .try_for_each(|(path, value)| scene.set(path, value).map(drop))?;
        scene.set("seed", run.seed)?;
        Ok(scene)
    }

    fn report(&self, run: &Run) -> serde_json::Value {
        folder::earlier_run(&self.out.join(&run.folder)).unwrap_or_default()
    }

    /// The runs that are not finished yet. One that was finished with another scene is refused, unless `force` is set.
    pub fn missing(&self, force: bool) -> Result<Vec<&Run>> {
        let table = std::fs::read_to_string(self.out.join(TABLE)).ok();
        if table.is_some_and(|table| !table.starts_with(&COLUMNS.join(","))) {
            return Err(Error::Input(format!(
                "{} is in the way and no sweep wrote it",
                self.out.join(TABLE).display()
            )));
        }
        let mut missing = Vec::new();
        for run in &self.runs {
            let (folder, finished) = (self.out.join(&run.folder), self.report(run)["status"] == "finished");
            if finished && self.is_of_this_scene(run, &folder)? {
                continue;
            }
            if finished && !force {
                return Err(Error::Input(format!(
                    "{} is a run of another scene: choose another folder, or run it again with --force",
                    folder.display()
                )));
            }
            missing.push(run);
        }
        Ok(missing)
    }

    fn is_of_this_scene(&self, run: &Run, folder: &Path) -> Result<bool> {
        let mut scene = self.scene_of(run)?;
        scene.0.model(None)?;
        let (text, inputs) = scene.0.relocated()?;
        let same_files =
            inputs.iter().all(|(name, bytes)| std::fs::read(folder.join(name)).is_ok_and(|found| found == **bytes));
        let gist = |text: &str| morula_scene::outline::Node::of(text).map(|outline| outline.gist(text)).ok();
        Ok(same_files
            && std::fs::read_to_string(folder.join("scene.ron")).is_ok_and(|found| gist(&found) == gist(&text)))
    }

    /// Runs these on `threads` threads, one each, until `stop` is set. `ended` is called after each.
    pub fn run_here(&self, runs: &[&Run], threads: usize, stop: &AtomicBool, ended: impl Fn() + Sync) -> Result<()> {
        let threads = if threads == 0 { std::thread::available_parallelism().map_or(1, usize::from) } else { threads };
        let (queue, failure) = (Mutex::new(runs.iter()), Mutex::new(Ok(())));
        let next = || lock(&queue).next().filter(|_| !stop.load(Ordering::Relaxed));
        let work = || {
            for run in std::iter::from_fn(next) {
                if let Err(error) =
                    self.scene_of(run).and_then(|scene| run_one(&scene, &self.out.join(&run.folder), stop))
                {
                    *lock(&failure) = Err(error);
                }
                ended();
            }
        };
        std::thread::scope(|scope| (0..threads.min(runs.len())).for_each(|_| _ = scope.spawn(work)));
        lock(&failure).clone()
    }

    /// Writes `runs.csv` from what the folders hold, and returns the folder and cause of each failed run.
    pub fn write_table(&self) -> Result<Vec<(String, String)>> {
        let paths: indexmap::IndexSet<&str> = self.settings.iter().flatten().map(|entry| entry.0.as_str()).collect();
        let names =
            paths.iter().map(|path| if COLUMNS.contains(path) { format!("set.{path}") } else { path.to_string() });
        let (mut rows, mut failures) =
            (vec![COLUMNS.map(String::from).into_iter().chain(names).collect::<Vec<_>>()], Vec::new());
        for (number, run) in self.runs.iter().enumerate() {
            let (report, error) =
                (self.report(run), std::fs::read_to_string(self.out.join(&run.folder).join(ERROR)).ok());
            let status = match report["status"].as_str() {
                _ if error.is_some() => "failed",
                Some("finished") => "ok",
                _ => "missing",
            };
            failures.extend(error.map(|error| (run.folder.clone(), error)));
            let count = |name: &str| report[name].as_u64().map_or(String::new(), |count| count.to_string());
            let own = [
                number.to_string(),
                run.folder.clone(),
                run.replicate.to_string(),
                run.seed.to_string(),
                status.into(),
                count("steps"),
                count("cells"),
            ];
            let value = |path: &&str| {
                self.settings[run.setting].iter().find(|entry| entry.0 == *path).map_or("", |entry| &entry.1)
            };
            let safe =
                |value: &str| if value.parse::<f64>().is_ok() { value.into() } else { as_text(value).into_owned() };
            rows.push(own.into_iter().chain(paths.iter().map(value).map(safe)).collect());
        }
        folder::replace(&self.out.join(TABLE), false, |out| {
            let mut writer = csv::Writer::from_writer(out);
            rows.iter().try_for_each(|row| writer.write_record(row))?;
            writer.flush()
        })?;
        Ok(failures)
    }
}

/// Runs a scene on this thread into a folder. A failure is recorded there; the error is only for failing at that.
pub fn run_one(scene: &Scene, folder: &Path, stop: &AtomicBool) -> Result<()> {
    clear(folder)?;
    let run = || {
        let mut simulation = Simulation::with_options(scene, Options::default().pixel_entities(false).threads(1))?;
        simulation.record(folder, true)?;
        simulation.run_while(|_| !stop.load(Ordering::Relaxed))
    };
    run().or_else(|error| {
        std::fs::create_dir_all(folder)
            .and_then(|()| std::fs::write(folder.join(ERROR), error.to_string()))
            .writing(folder)
    })
}

/// Removes what an earlier try left in a run's folder.
pub fn clear(folder: &Path) -> Result<()> {
    let _ = std::fs::remove_file(folder.join(ERROR));
    folder::clear(folder, &[], true)
}

/// Makes the next numbered folder under `runs/`.
pub fn new_folder() -> Result<PathBuf> {
    folder::next_free(Path::new("runs"))
}

/// A setting for each row of a CSV file whose header holds paths. An empty field leaves the scene's value.
pub fn read_table(path: &Path) -> Result<Vec<Setting>> {
    let bytes = files::read(path, limits::SCENE_BYTES).map_err(Error::Input)?;
    files::settings::read(&path.display().to_string(), &files::decode(&bytes)).map_err(Error::Input)
}
