//! Scenes: RON text, overrides, validation and error reports. Nothing here knows of the ECS.

mod check;
pub mod files;
pub mod outline;
mod read;
pub mod report;
mod source;
mod syntax;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use self::files::Files;
use self::source::Source;
pub use self::source::quoted;
pub use self::syntax::MAP_FIELDS;
use crate::error::{Error, Result};
use crate::limits;
use crate::model::{Action, Model};

/// The description of an experiment: RON text, with the input files that it names.
///
/// ```
/// let mut scene = morula::Scene::new(&[60, 60], 20.0, 100);
/// scene.add_kind("cell", "(volume: (target: 100, strength: 20))")?;
/// scene.add_cells(r#"Scatter(kind: "cell", count: 3)"#)?;
/// scene.set("kinds.cell.act", "(max: 20, strength: 200)")?;
/// assert!(scene.check()?.contains("3 cells"));
/// # Ok::<(), morula::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Scene {
    source: Source,
    files: Files,
}

/// A scene with its files, as a checkpoint stores it.
#[derive(Serialize, Deserialize)]
pub(crate) struct Packed {
    text: String,
    files: BTreeMap<String, Vec<u8>>,
}

impl Scene {
    /// A scene with closed edges and no kinds yet.
    pub fn new(size: &[u32], temperature: f64, steps: u32) -> Scene {
        let fields = format!("lattice: (size: {size:?}),\n    temperature: {temperature:?},\n    steps: {steps}");
        Scene::from_text(&format!("(\n    {fields},\n    kinds: {{}},\n)\n"))
    }

    /// Reads a scene file. The paths in it are relative to that file.
    pub fn load(path: impl AsRef<Path>) -> Result<Scene> {
        let path = path.as_ref();
        let text = files::decode(&files::read(path, limits::SCENE_BYTES).map_err(Error::Input)?);
        let source = Source::new(&path.display().to_string(), &text);
        Ok(Scene { source, files: Files::in_folder(path.parent().unwrap_or(Path::new(""))) })
    }

    /// A scene from RON text. The paths in it are relative to the working directory.
    pub fn from_text(text: &str) -> Scene {
        Scene { source: Source::new("scene", text), files: Files::in_folder(Path::new("")) }
    }

    /// The RON text, with every change made so far.
    pub fn text(&self) -> &str {
        &self.source.text
    }

    /// Replaces or adds the value at a path such as `kinds.stem.act.max`. The value is RON.
    pub fn set(&mut self, path: &str, value: impl std::fmt::Display) -> Result<&mut Scene> {
        self.splice(path, &value.to_string(), false)
    }

    /// Adds a kind, written as in the scene's `kinds`.
    pub fn add_kind(&mut self, name: &str, kind: &str) -> Result<&mut Scene> {
        self.splice(&format!("kinds.{name}"), kind, true)
    }

    /// Adds a placement, written as in the scene's `cells`.
    pub fn add_cells(&mut self, placement: &str) -> Result<&mut Scene> {
        match self.source.outline().map_err(Error::Input)?.child("cells") {
            Some(cells) => self.splice(&format!("cells.{}", cells.children.len()), placement, true),
            None => self.splice("cells", &format!("[{placement}]"), true),
        }
    }

    fn splice(&mut self, path: &str, value: &str, creates: bool) -> Result<&mut Scene> {
        let mut source = self.source.clone();
        source.set(path, value, creates).map_err(Error::Input)?;
        self.source = source;
        Ok(self)
    }

    /// Validates the scene, and says what it holds and how much memory it needs.
    pub fn check(&self) -> Result<String> {
        Ok(check::summary(&self.clone().compile()?))
    }

    /// The scene and its input files as one block of bytes, to send to another machine.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut scene = self.clone();
        scene.model(None)?;
        Ok(postcard::to_stdvec(&scene.pack()).expect("a vector takes any length"))
    }

    /// The scene that [`Scene::to_bytes`] packed.
    pub fn from_bytes(bytes: &[u8]) -> Result<Scene> {
        postcard::from_bytes(bytes)
            .map(Scene::unpack)
            .map_err(|_| Error::Input("these bytes are no packed scene".into()))
    }

    pub(crate) fn pack(&self) -> Packed {
        let files = self.files.loaded().map(|(name, bytes)| (name.to_string(), bytes.to_vec())).collect();
        Packed { text: self.text().into(), files }
    }

    pub(crate) fn unpack(packed: Packed) -> Scene {
        Scene::with_files("scene.ron", &packed.text, packed.files)
    }

    pub(crate) fn with_files(name: &str, text: &str, files: BTreeMap<String, Vec<u8>>) -> Scene {
        Scene { source: Source::new(name, text), files: Files::holding(files) }
    }

    /// Another text over the same files.
    pub(crate) fn with_text(&self, text: &str) -> Scene {
        Scene { source: Source::new(&self.source.name, text), files: self.files.clone() }
    }

    /// The seed that the text gives, if it gives one.
    pub(crate) fn written_seed(&self) -> Option<&str> {
        Some(&self.text()[self.source.outline().ok()?.child("seed")?.value.clone()]).filter(|seed| *seed != "None")
    }

    /// Checks everything. A scene without a seed gets one, written into its text.
    pub(crate) fn compile(&mut self) -> Result<Model> {
        let mut model = self.model(None)?;
        if self.written_seed().is_none() {
            // Small enough for any JSON reader to keep every digit.
            model.seed = rand::random::<u64>() >> 16;
            self.set("seed", model.seed)?;
        }
        self.rehearse_timeline(&model)?;
        Ok(model)
    }

    pub(crate) fn model(&mut self, running: Option<&Model>) -> Result<Model> {
        if self.text().len() as u64 > limits::SCENE_BYTES {
            return Err(Error::Input(format!("the scene is past the limit of {} MiB", limits::SCENE_BYTES >> 20)));
        }
        let outline = self.source.outline().map_err(Error::Input)?;
        let (mut flaws, mut in_files) = (Vec::new(), Vec::new());
        if let Some(written) = read::read(&self.source.text, &outline, &mut flaws) {
            match check::check(&written, &mut self.files, running) {
                Ok(model) if flaws.is_empty() => return Ok(model),
                Ok(_) => {}
                Err(problems) => {
                    let placed = problems.in_scene.into_iter().take(report::MOST_SHOWN + 1);
                    flaws.extend(placed.map(|(path, message)| (outline.nearest(&path).span(self.text()), message)));
                    in_files = problems.in_files;
                }
            }
        }
        flaws.sort_by_key(|flaw| flaw.0.start);
        let shown = flaws.iter().take(report::MOST_SHOWN + 1).map(|flaw| self.source.report(flaw));
        Err(Error::Input(report::join(shown.chain(in_files).collect())))
    }

    /// Tries the timeline's `Set` actions in the order of their first turns.
    fn rehearse_timeline(&self, model: &Model) -> Result<()> {
        let mut appointments: Vec<_> = model.timeline.iter().enumerate().collect();
        appointments.sort_by_key(|(_, appointment)| appointment.at);
        let mut scene = self.clone();
        for (entry, appointment) in appointments {
            for (index, action) in appointment.actions.iter().enumerate() {
                let Action::Set { path, value } = action else { continue };
                (scene, _) = scene.changed(model, &[(path, value)]).map_err(|error| {
                    let text = error.to_string();
                    let cause = text.lines().next().unwrap_or("").trim_start_matches("error: ");
                    self.refusal(&format!("timeline.{entry}.actions.{index}"), cause)
                })?;
            }
        }
        Ok(())
    }

    /// This scene and its model after changes made during a run.
    pub(crate) fn changed(&self, running: &Model, settings: &[(&str, &str)]) -> Result<(Scene, Model)> {
        let mut scene = self.with_text(self.text());
        for (path, value) in settings {
            scene.set(path, value)?;
            if path.split('.').next() == Some("cells") {
                return Err(scene.refusal(path, "the first placements cannot change during a run; use `Place`"));
            }
        }
        let model = scene.model(Some(running))?;
        Ok((scene, model))
    }

    /// Reads placements written as in the scene's `cells`, for use during a run.
    pub(crate) fn placements(&self, running: &Model, text: &str) -> Result<Arc<[crate::model::Appointment]>> {
        let list = if text.trim_start().starts_with('[') { text.into() } else { format!("[{text}]") };
        let timeline = format!("[(at: 1, actions: [Place(cells: {list})])]");
        Ok(self.changed(running, &[("timeline", &timeline)])?.1.timeline)
    }

    /// A mistake at a path of the scene.
    pub(crate) fn refusal(&self, path: &str, message: &str) -> Error {
        let report =
            |outline: outline::Node| self.source.report(&(outline.nearest(path).span(self.text()), message.into()));
        Error::Input(self.source.outline().map_or_else(|report| report, report))
    }

    /// The text with its paths pointing into `inputs/`, and the files to put there.
    pub(crate) fn relocated(&self) -> Result<(String, Vec<files::Named>)> {
        let (mut scene, mut copies) = (self.clone(), Vec::new());
        for (number, (name, bytes)) in self.files.loaded().enumerate() {
            let leaf = name.rsplit(['/', '\\']).next().unwrap_or(name);
            let copy = format!("inputs/{}-{}", number + 1, files::safe_name(leaf));
            for path in self.files.paths_naming(name) {
                scene.set(path, quoted(&copy))?;
            }
            copies.push((copy, Arc::clone(bytes)));
        }
        Ok((scene.source.text, copies))
    }
}
