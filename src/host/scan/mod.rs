//! Many runs of one scene. The command line runs them here; the Python package can also hand them to a cluster.

mod branch;
mod run;
mod sampling;
mod settings;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use indexmap::IndexSet;
use morula_base::random::key_of;
use morula_base::threads::lock;
pub use morula_scene::MAP_FIELDS;
use morula_scene::files::table::as_text;
use morula_scene::memory::{self, Estimate};
use morula_scene::model::parameter::Digits;

pub use self::branch::Trunk;
#[cfg(feature = "cli")]
pub(crate) use self::run::ERROR;
pub use self::run::{clear, run_branch, run_one, store};
pub use self::sampling::{Span, latin_hypercube};
pub use self::settings::{Setting, grid, read_table};
use crate::Scene;
use crate::error::{Error, Result};
pub use crate::host::simulation::is_checkpoint;
use crate::record::disk::{self, Durability};
use crate::record::layout::{self, SCENE};
pub use crate::record::lock::LockedFolder;
use crate::record::report::{Report, Status};

pub(crate) const TABLE: &str = "runs.csv";
const COLUMNS: [&str; 7] = ["run", "folder", "replicate", "seed", "status", "steps", "cells"];

/// One run of a scan.
pub struct Run {
    /// Its folder within the scan's. Like its seed, it depends on its own setting and replicate alone.
    pub folder: String,
    setting: usize,
    replicate: u32,
    seed: u64,
}

/// A checked scan.
pub struct Scan {
    scene: Scene,
    /// Where the runs start, if not with the scene's own cells.
    trunk: Option<Trunk>,
    settings: Vec<Setting>,
    runs: Vec<Run>,
    bytes_a_run: u64,
    /// The names of the measures of all settings.
    measures: IndexSet<String>,
    /// The folder of the whole scan.
    pub out: PathBuf,
}

impl Scan {
    /// Checks every setting. Nothing is written yet.
    pub fn new(scene: &Scene, settings: Vec<Setting>, replicates: u32, out: &Path) -> Result<Scan> {
        let base: u64 = match scene.0.written_seed() {
            Some(formula) if formula.contains('"') => scene.0.clone().model()?.seed,
            written => written.and_then(|seed| ron::from_str(seed).ok()).unwrap_or(0),
        };
        Scan::plan(scene.clone(), None, &base.to_string(), settings, replicates, out)
    }

    /// The same for runs that go on from a checkpoint, each with its own seed from there.
    pub fn branching(trunk: Trunk, settings: Vec<Setting>, replicates: u32, out: &Path) -> Result<Scan> {
        let seed = trunk.shared.iter().rfind(|(path, _)| path == "seed");
        let base = seed.map_or(trunk.state_hash.clone(), |(_, seed)| format!("{};{seed}", trunk.state_hash));
        Scan::plan(trunk.as_run.clone(), Some(trunk), &base, settings, replicates, out)
    }

    /// The seeds follow from `base`.
    fn plan(
        scene: Scene,
        trunk: Option<Trunk>,
        base: &str,
        settings: Vec<Setting>,
        replicates: u32,
        out: &Path,
    ) -> Result<Scan> {
        settings::check_count(settings.len() as f64 * f64::from(replicates))?;
        let mut scan = Scan {
            scene,
            trunk,
            settings,
            runs: Vec::new(),
            bytes_a_run: 0,
            measures: IndexSet::new(),
            out: out.into(),
        };
        let mut seen = HashSet::new();
        for (index, setting) in scan.settings.iter().enumerate() {
            let text = settings::canonical(setting);
            let changes = settings::as_changes(setting);
            let paths: HashSet<&str> = changes.iter().map(|change| change.path()).collect();
            let refuse = |fault: &str| Err(Error::Input(format!("the setting `{text}` {fault}")));
            if paths.len() < setting.len() {
                return refuse("names a path twice");
            } else if paths.contains("seed") {
                return refuse("sets `seed`, which replicates do");
            } else if !seen.insert(text.clone()) {
                return refuse("is there twice");
            }
            for replicate in 0..replicates {
                let folder = format!("{:012x}-{replicate}", key_of(&text) >> 16);
                let seed = key_of(&format!("{base};{text};{replicate}")) >> 16;
                scan.runs.push(Run { folder, setting: index, replicate, seed });
            }
            let run = &scan.runs[scan.runs.len() - 1];
            let model = match &scan.trunk {
                Some(trunk) => trunk.model_after(&scan.changes_of(run))?,
                None => scan.scene_of(run)?.0.compile()?,
            };
            scan.bytes_a_run = scan.bytes_a_run.max(Estimate::of(&model).total());
            scan.measures.extend(model.measures.into_iter().map(|(name, _)| name));
        }
        Ok(scan)
    }

    /// Makes the scan's folder, and keeps every other writer out of it for as long as the result lives.
    pub fn lock(&self) -> Result<LockedFolder> {
        LockedFolder::take(&self.out)
    }

    /// A run's own scene.
    pub fn scene_of(&self, run: &Run) -> Result<Scene> {
        let mut scene = self.scene.clone();
        for change in settings::as_changes(&self.changes_of(run)) {
            scene.0.apply(&change)?;
        }
        Ok(scene)
    }

    /// All that a run changes in the scene or the checkpoint, in order.
    pub fn changes_of(&self, run: &Run) -> Setting {
        let mut changes = self.trunk.as_ref().map_or(Vec::new(), |trunk| trunk.shared.clone());
        changes.extend(settings::in_order(&self.settings[run.setting]));
        changes.push(("seed".into(), run.seed.to_string()));
        changes
    }

    /// The checkpoint that the runs go on from, if they do.
    pub fn checkpoint(&self) -> Option<&[u8]> {
        self.trunk.as_ref().map(|trunk| &trunk.checkpoint[..])
    }

    /// The memory that the largest run needs.
    pub fn bytes_a_run(&self) -> u64 {
        self.bytes_a_run
    }

    /// All of its runs.
    pub fn runs(&self) -> &[Run] {
        &self.runs
    }

    /// Whether a run's folder holds a finished run, of whichever scene.
    pub fn is_finished(&self, run: &Run) -> bool {
        Report::read(&self.out.join(&run.folder)).is_some_and(|report| report.status == Status::Finished)
    }

    /// The runs that are not finished yet. One that was finished with another scene is refused, unless `force` is set.
    pub fn missing(&self, force: bool) -> Result<Vec<&Run>> {
        let table = self.out.join(TABLE);
        if std::fs::read_to_string(&table).is_ok_and(|text| !text.starts_with(&COLUMNS.join(","))) {
            return Err(Error::Input(format!("{} is in the way and no sweep wrote it", table.display())));
        }
        let mut missing = Vec::new();
        for run in &self.runs {
            let folder = self.out.join(&run.folder);
            let is_finished = self.is_finished(run);
            if is_finished && self.is_of_this_scene(run, &folder)? {
                continue;
            }
            if is_finished && !force {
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
        if self.trunk.is_some() { scene.0.resumed_model() } else { scene.0.model() }?;
        let (text, inputs) = scene.0.relocated()?;
        let same_files =
            inputs.iter().all(|(name, bytes)| std::fs::read(folder.join(name)).is_ok_and(|found| found == **bytes));
        let gist = |text: &str| morula_scene::outline::Node::of(text).map(|outline| outline.gist(text)).ok();
        Ok(same_files && std::fs::read_to_string(folder.join(SCENE)).is_ok_and(|found| gist(&found) == gist(&text)))
    }

    /// Runs these on up to `threads` threads, one each, until `stop` is set. `ended` is called after each.
    pub fn run_here(&self, runs: &[&Run], threads: usize, stop: &AtomicBool, ended: impl Fn() + Sync) -> Result<()> {
        let queue = Mutex::new(runs.iter());
        let outcome = Mutex::new(Ok(()));
        let next = || lock(&queue).next().filter(|_| !stop.load(Ordering::Relaxed));
        let work = || {
            while let Some(run) = next() {
                let folder = self.out.join(&run.folder);
                let done = match self.checkpoint() {
                    Some(checkpoint) => run_branch(checkpoint, &self.changes_of(run), &folder, stop),
                    None => self.scene_of(run).and_then(|scene| run_one(&scene, &folder, stop)),
                };
                if done.is_err() {
                    *lock(&outcome) = done;
                }
                ended();
            }
        };
        std::thread::scope(|scope| {
            for _ in 1..self.runs_at_once(threads).min(runs.len()) {
                // If the system has no more threads, the others do the work.
                let _ = std::thread::Builder::new().spawn_scoped(scope, work);
            }
            work();
        });
        lock(&outcome).clone()
    }

    /// As many as there are threads, and as fit in memory together.
    fn runs_at_once(&self, threads: usize) -> usize {
        let threads = if threads == 0 { std::thread::available_parallelism().map_or(1, usize::from) } else { threads };
        let room = memory::room().unwrap_or_else(memory::available);
        let fit = |&runs: &usize| {
            let needed = self.bytes_a_run.saturating_mul(runs as u64);
            needed <= room && runs - 1 <= memory::spare_threads(needed)
        };
        (2..=threads).take_while(fit).last().unwrap_or(1)
    }

    /// Writes `runs.csv` from what the folders hold, and returns the folder and cause of each failed run.
    pub fn write_table(&self) -> Result<Vec<(String, String)>> {
        if let Some(trunk) = &self.trunk {
            trunk.keep_in(&self.out)?;
        }
        let paths: IndexSet<&str> = self.settings.iter().flatten().map(|(path, _)| path.as_str()).collect();
        let column = |path: &&str| if COLUMNS.contains(path) { format!("set.{path}") } else { path.to_string() };
        let mut header = Vec::from_iter(COLUMNS.map(String::from).into_iter().chain(paths.iter().map(column)));
        for name in &self.measures {
            header.push(if header.contains(name) { format!("measures.{name}") } else { as_text(name).into_owned() });
        }
        let mut rows = vec![header];
        let mut failures = Vec::new();
        for (number, run) in self.runs.iter().enumerate() {
            let folder = self.out.join(&run.folder);
            let report = Report::read(&folder);
            let error = std::fs::read_to_string(folder.join(run::ERROR)).ok();
            let status = match report.as_ref().map(|report| report.status) {
                _ if error.is_some() => "failed",
                Some(Status::Finished) => "ok",
                _ => "missing",
            };
            failures.extend(error.map(|error| (run.folder.clone(), error)));
            let mut row = vec![
                number.to_string(),
                run.folder.clone(),
                run.replicate.to_string(),
                run.seed.to_string(),
                status.into(),
                report.as_ref().map_or(String::new(), |report| report.steps.to_string()),
                report.as_ref().map_or(String::new(), |report| report.cells.to_string()),
            ];
            row.extend(paths.iter().map(|path| self.value_for_table(run, path)));
            let measured = |name| report.as_ref()?.measures.get(name).copied()?;
            row.extend(
                self.measures
                    .iter()
                    .map(|name| measured(name).map_or(String::new(), |value| Digits(value).to_string())),
            );
            rows.push(row);
        }
        layout::remove_page(&self.out)?;
        disk::replace(&self.out.join(TABLE), Durability::Cached, |out| {
            let mut writer = csv::Writer::from_writer(out);
            rows.iter().try_for_each(|row| writer.write_record(row))?;
            writer.flush()
        })?;
        Ok(failures)
    }

    fn value_for_table(&self, run: &Run, path: &str) -> String {
        match self.settings[run.setting].iter().find(|(own, _)| own == path) {
            None => String::new(),
            Some((_, value)) if value.parse::<f64>().is_ok() => value.clone(),
            Some((_, value)) => as_text(value).into_owned(),
        }
    }
}

/// Makes the next numbered folder under `runs/`.
pub fn new_folder() -> Result<PathBuf> {
    disk::next_free(Path::new("runs"))
}
