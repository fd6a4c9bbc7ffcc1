//! A scene as text: overrides, checks and error reports.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use morula_base::limits;
use serde::{Deserialize, Serialize};

use crate::files::{self, Files};
use crate::model::group::{Added, Behaviours};
use crate::model::{Action, Model};
use crate::source::Source;
use crate::syntax::quoted;
use crate::{check, outline, read, report};

/// What is wrong with a scene, ready to show.
#[derive(Debug)]
pub struct Mistake(pub String);

type Result<T> = std::result::Result<T, Mistake>;

/// RON text, with the input files that it names.
#[derive(Clone, Debug)]
pub struct Document {
    source: Source,
    files: Files,
}

/// A scene with its files, as a checkpoint stores it.
#[derive(Serialize, Deserialize)]
pub struct Packed {
    text: String,
    files: BTreeMap<String, Vec<u8>>,
}

impl Document {
    /// A scene with closed edges and no kinds yet.
    pub fn new(size: &[u32], temperature: f64, steps: u32) -> Document {
        let fields = format!("lattice: (size: {size:?}),\n    temperature: {temperature:?},\n    steps: {steps}");
        Document::from_text(&format!("(\n    {fields},\n    kinds: {{}},\n)\n"))
    }

    /// Reads a scene file. The paths in it are relative to that file.
    pub fn load(path: impl AsRef<Path>) -> Result<Document> {
        let path = path.as_ref();
        let text = files::read_text(path, limits::SCENE_BYTES).map_err(Mistake)?;
        let source = Source::new(&path.display().to_string(), &text);
        Ok(Document { source, files: Files::in_folder(path.parent().unwrap_or(Path::new(""))) })
    }

    /// A scene from RON text. The paths in it are relative to the working directory.
    pub fn from_text(text: &str) -> Document {
        Document { source: Source::new("scene", text), files: Files::in_folder(Path::new("")) }
    }

    /// The RON text, with every change made so far.
    pub fn text(&self) -> &str {
        &self.source.text
    }

    /// Replaces or adds the value at a path such as `kinds.stem.act.max`. The value is RON.
    pub fn set(&mut self, path: &str, value: impl std::fmt::Display) -> Result<&mut Document> {
        self.splice(path, &value.to_string(), false)
    }

    /// Adds a kind, written as in the scene's `kinds`.
    pub fn add_kind(&mut self, name: &str, kind: &str) -> Result<&mut Document> {
        self.splice(&format!("kinds.{name}"), kind, true)
    }

    /// Adds a placement, written as in the scene's `cells`.
    pub fn add_cells(&mut self, placement: &str) -> Result<&mut Document> {
        match self.source.outline().map_err(Mistake)?.child("cells") {
            Some(cells) => self.splice(&format!("cells.{}", cells.children.len()), placement, true),
            None => self.splice("cells", &format!("[{placement}]"), true),
        }
    }

    /// Lets the scene's kinds have a further behaviour.
    pub fn declare(&mut self, added: &'static Added) -> Result<()> {
        self.source.behaviours.add(added).map_err(Mistake)
    }

    pub fn behaviours(&self) -> &Behaviours {
        &self.source.behaviours
    }

    fn splice(&mut self, path: &str, value: &str, creates: bool) -> Result<&mut Document> {
        let mut source = self.source.clone();
        source.set(path, value, creates).map_err(Mistake)?;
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

    /// The scene that [`Document::to_bytes`] packed.
    pub fn from_bytes(bytes: &[u8]) -> Result<Document> {
        postcard::from_bytes(bytes).map(Document::unpack).map_err(|_| Mistake("these bytes are no packed scene".into()))
    }

    pub fn pack(&self) -> Packed {
        let files = self.files.loaded().map(|(name, bytes)| (name.to_string(), bytes.to_vec())).collect();
        Packed { text: self.text().into(), files }
    }

    pub fn unpack(packed: Packed) -> Document {
        Document::with_files("scene.ron", &packed.text, packed.files)
    }

    pub fn with_files(name: &str, text: &str, files: BTreeMap<String, Vec<u8>>) -> Document {
        Document { source: Source::new(name, text), files: Files::holding(files) }
    }

    /// Another text over the same files.
    pub fn with_text(&self, text: &str) -> Document {
        let mut source = Source::new(&self.source.name, text);
        source.behaviours = self.source.behaviours.clone();
        Document { source, files: self.files.clone() }
    }

    /// The seed that the text gives, if it gives one.
    pub fn written_seed(&self) -> Option<&str> {
        Some(&self.text()[self.source.outline().ok()?.child("seed")?.value.clone()]).filter(|seed| *seed != "None")
    }

    /// Checks everything. A scene without a seed gets one, written into its text.
    pub fn compile(&mut self) -> Result<Model> {
        let mut model = self.model(None)?;
        if self.written_seed().is_none() {
            // Small enough for any JSON reader to keep every digit.
            model.seed = rand::random::<u64>() >> 16;
            self.set("seed", model.seed)?;
        }
        self.rehearse_timeline(&model)?;
        Ok(model)
    }

    /// The model for going on from a checkpoint. Its first cells have no sites from images: the checkpoint holds those,
    /// as the release that wrote it read them.
    pub fn resumed_model(&mut self) -> Result<Model> {
        self.files.first_cells_are_placed = true;
        let model = self.model(None);
        self.files.first_cells_are_placed = false;
        model
    }

    pub fn model(&mut self, running: Option<&Model>) -> Result<Model> {
        if self.text().len() as u64 > limits::SCENE_BYTES {
            return Err(Mistake(format!("the scene is past the limit of {} MiB", limits::SCENE_BYTES >> 20)));
        }
        let outline = self.source.outline().map_err(Mistake)?;
        let (mut flaws, mut in_files) = (Vec::new(), Vec::new());
        if let Some(written) = read::read(&self.source.text, &outline, &self.source.behaviours, &mut flaws) {
            match check::check(&written, &self.source.behaviours, &mut self.files, running) {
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
        Err(Mistake(report::join(shown.chain(in_files).collect())))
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
                    let text = error.0;
                    let cause = text.lines().next().unwrap_or("").trim_start_matches("error: ");
                    self.refusal(&format!("timeline.{entry}.actions.{index}"), cause)
                })?;
            }
        }
        Ok(())
    }

    /// This scene and its model after changes made during a run.
    pub fn changed(&self, running: &Model, settings: &[(&str, &str)]) -> Result<(Document, Model)> {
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
    pub fn placements(&self, running: &Model, text: &str) -> Result<Arc<[crate::model::Appointment]>> {
        let list = if text.trim_start().starts_with('[') { text.into() } else { format!("[{text}]") };
        let timeline = format!("[(at: 1, actions: [Place(cells: {list})])]");
        Ok(self.changed(running, &[("timeline", &timeline)])?.1.timeline)
    }

    /// A mistake at a path of the scene.
    pub fn refusal(&self, path: &str, message: &str) -> Mistake {
        let report =
            |outline: outline::Node| self.source.report(&(outline.nearest(path).span(self.text()), message.into()));
        Mistake(self.source.outline().map_or_else(|report| report, report))
    }

    /// The text with its paths pointing into `inputs/`, and the files to put there.
    pub fn relocated(&self) -> Result<(String, Vec<files::Named>)> {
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
