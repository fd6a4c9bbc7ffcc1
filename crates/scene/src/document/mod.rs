//! A scene as text: overrides, checks and error reports.

mod change;
mod findings;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use morula_base::limits;
use serde::de::DeserializeSeed;
use serde::{Deserialize, Serialize};

use crate::check::{self, Problem, Problems, Remarks, Running};
use crate::files::{self, Files};
use crate::model::Model;
use crate::model::group::{Added, Behaviours};
use crate::read;
use crate::report::{self, Finding, Severity};
use crate::setting::{Setting, Wording};
use crate::source::Source;
use crate::syntax::{self, quoted};

/// What is wrong with a scene, ready to show.
#[derive(Debug)]
pub struct Mistake(pub String);

impl From<Vec<Finding>> for Mistake {
    fn from(findings: Vec<Finding>) -> Mistake {
        Mistake(report::join(findings.into_iter().map(|finding| finding.report).collect()))
    }
}

type Result<T, E = Mistake> = std::result::Result<T, E>;

/// RON text, with the input files that it names.
#[derive(Clone, Debug)]
pub struct Document {
    source: Source,
    files: Files,
    /// From the latest check of the whole text.
    remarks: Arc<Remarks>,
}

/// A scene with its files, as a checkpoint stores it.
#[derive(Serialize, Deserialize)]
pub struct Packed {
    text: String,
    files: BTreeMap<String, Vec<u8>>,
}

impl Document {
    fn of(source: Source, files: Files) -> Document {
        Document { source, files, remarks: Arc::default() }
    }

    /// A scene with closed edges and no kinds yet.
    pub fn new(size: &[u32], temperature: f64, steps: u32) -> Document {
        // Not the syntax's own types, in which counts are fractions.
        #[derive(Serialize)]
        struct Lattice<'a> {
            size: &'a [u32],
        }
        #[derive(Serialize)]
        struct Empty<'a> {
            lattice: Lattice<'a>,
            temperature: f64,
            steps: u32,
            kinds: BTreeMap<String, ()>,
        }
        let scene = Empty { lattice: Lattice { size }, temperature, steps, kinds: BTreeMap::new() };
        Document::from_text(&(syntax::to_ron(&scene, 1) + "\n"))
    }

    /// Reads a scene file. The paths in it are relative to that file.
    pub fn load(path: impl AsRef<Path>) -> Result<Document> {
        let path = path.as_ref();
        let text = files::read_text(path, limits::SCENE_BYTES).map_err(Mistake)?;
        let source = Source::new(&path.display().to_string(), &text, Behaviours::default());
        Ok(Document::of(source, Files::in_folder(path.parent().unwrap_or(Path::new("")))))
    }

    /// A scene from RON text. The paths in it are relative to the working directory.
    pub fn from_text(text: &str) -> Document {
        Document::of(Source::new("scene", text, Behaviours::default()), Files::in_folder(Path::new("")))
    }

    /// The RON text, with every change made so far.
    pub fn text(&self) -> &str {
        self.source.text()
    }

    /// Replaces or adds the value at a path such as `kinds.stem.act.max`. The value is RON.
    pub fn set(&mut self, path: &str, value: impl std::fmt::Display) -> Result<()> {
        self.apply(&Setting::new(path, value, Wording::Call))
    }

    /// The same, for a setting in any wording.
    pub fn apply(&mut self, setting: &Setting) -> Result<()> {
        self.source.set(setting, false).map(drop).map_err(Mistake)
    }

    /// Adds a kind, written as in the scene's `kinds`.
    pub fn add_kind(&mut self, name: &str, kind: &str) -> Result<()> {
        self.create(&format!("kinds.{name}"), kind)
    }

    /// Adds a placement, written as in the scene's `cells`.
    pub fn add_cells(&mut self, placement: &str) -> Result<()> {
        match self.source.root().map_err(Mistake)?.get(&["cells"]) {
            Some(cells) => self.create(&format!("cells.{}", cells.children()), placement),
            None => self.create("cells", &format!("[{placement}]")),
        }
    }

    fn create(&mut self, path: &str, value: &str) -> Result<()> {
        self.source.set(&Setting::new(path, value, Wording::Plain), true).map(drop).map_err(Mistake)
    }

    /// Lets the scene's kinds have a further behaviour.
    pub fn declare(&mut self, added: &'static Added) -> Result<()> {
        self.source.behaviours.add(added).map_err(Mistake)
    }

    pub fn behaviours(&self) -> &Behaviours {
        &self.source.behaviours
    }

    /// Validates the scene, and says what it holds and how much memory it needs.
    pub fn check(&self) -> Result<String> {
        let mut scene = self.clone();
        Ok(check::summary(&scene.compile()?, &scene.remarks))
    }

    /// The scene and its input files as one block of bytes, to send to another machine.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut scene = self.clone();
        scene.model()?;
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
        Document::of(Source::new(name, text, Behaviours::default()), Files::holding(files))
    }

    /// The input files that it holds, by the names that the text gives them.
    pub fn files(&self) -> impl Iterator<Item = (&str, &Arc<[u8]>)> {
        self.files.loaded()
    }

    /// Another text over the same files.
    pub fn with_text(&self, text: &str) -> Document {
        let source = Source::new(&self.source.name, text, self.source.behaviours.clone());
        Document::of(source, self.files.clone())
    }

    /// The seed that the text gives, if it gives one.
    pub fn written_seed(&self) -> Option<&str> {
        Some(self.source.root().ok()?.get(&["seed"])?.unedited()).filter(|seed| *seed != "None")
    }

    /// Checks everything. A scene without a seed gets one, written into its text.
    pub fn compile(&mut self) -> Result<Model> {
        let mut model = self.model()?;
        if self.written_seed().is_none() {
            // Small enough for any JSON reader to keep every digit.
            model.seed = rand::random::<u64>() >> 16;
            self.set("seed", model.seed)?;
        }
        self.rehearse_timeline(&model).map_err(|finding| Mistake(finding.report))?;
        Ok(model)
    }

    /// The model for going on from a checkpoint. Its first cells have no sites from images: the checkpoint holds those,
    /// as the release that wrote it read them.
    pub fn resumed_model(&mut self) -> Result<Model> {
        self.files.first_cells_are_placed = true;
        let model = self.model();
        self.files.first_cells_are_placed = false;
        model
    }

    /// Checks all but the timeline's `Set` actions.
    pub fn model(&mut self) -> Result<Model> {
        Ok(self.check_whole(None)?)
    }

    fn check_whole(&mut self, running: Option<&Model>) -> Result<Model, Vec<Finding>> {
        if self.text().len() as u64 > limits::SCENE_BYTES {
            let message = format!("the scene is past the limit of {} MiB", limits::SCENE_BYTES >> 20);
            return Err(vec![Finding::elsewhere(message)]);
        }
        let behaviours = &self.source.behaviours;
        let running = running.map(|model| Running { model, keeps_timeline: false });
        let (model, remarks) = read_and_check(&self.source, "", syntax::SceneReader(behaviours), |written| {
            check::check(&written, behaviours, &mut self.files, running)
        })?;
        self.remarks = Arc::new(remarks);
        Ok(model)
    }

    /// A mistake at a path of the scene. An empty path is that of something that the scene does not hold.
    pub fn refusal(&self, path: &str, message: &str) -> Mistake {
        if path.is_empty() {
            return Mistake(format!("error: {message}"));
        }
        match self.source.outline() {
            Ok(outline) => {
                Mistake(self.source.report(&(outline.nearest(path).span(self.text()), message.into())).report)
            }
            Err(finding) => Mistake(finding.report),
        }
    }

    /// The text with its paths pointing into `inputs/`, and the files to put there.
    pub fn relocated(&self) -> Result<(String, Vec<files::Named>)> {
        let mut scene = self.clone();
        let mut copies = Vec::new();
        for (number, (name, bytes)) in self.files.loaded().enumerate() {
            let leaf = name.rsplit(['/', '\\']).next().unwrap_or(name);
            let copy = format!("inputs/{}-{}", number + 1, files::safe_name(leaf));
            for path in self.files.paths_naming(name) {
                scene.set(path, quoted(&copy))?;
            }
            copies.push((copy, Arc::clone(bytes)));
        }
        Ok((scene.text().into(), copies))
    }
}

/// Reads a text and checks what it says. The paths of the check's problems have `root` before those in the text.
fn read_and_check<W, T>(
    source: &Source,
    root: &str,
    reader: impl for<'de> DeserializeSeed<'de, Value = W> + Copy,
    check: impl FnOnce(W) -> std::result::Result<T, Problems>,
) -> Result<T, Vec<Finding>> {
    let text = source.text();
    let outline = source.outline().map_err(|finding| vec![finding])?;
    let mut flaws = Vec::new();
    let problems = match read::read(text, outline, reader, &mut flaws).map(check) {
        Some(Ok(checked)) if flaws.is_empty() => return Ok(checked),
        Some(Err(problems)) => problems,
        _ => Problems::default(),
    };
    let mut reports: Vec<_> =
        flaws.iter().take(report::MOST_SHOWN + 1).map(|flaw| (flaw.0.start, source.report(flaw))).collect();
    for problem in problems.in_scene.into_iter().take(report::MOST_SHOWN + 1) {
        let path = problem.path.strip_prefix(root).unwrap_or("").into();
        reports.push(source.report_problem(Severity::Error, outline, &Problem { path, ..problem }));
    }
    reports.sort_by_key(|report| report.0);
    let shown = reports.into_iter().map(|report| report.1);
    Err(shown.chain(problems.in_files.into_iter().map(Finding::elsewhere)).collect())
}
