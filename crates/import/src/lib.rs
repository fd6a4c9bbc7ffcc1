//! Converting other tools' models into scenes. Whatever is left out or changed is listed, with its line.

mod artistoo;
mod boxes;
mod compucell;
mod draft;
mod physicell;
mod xml;

use std::path::{Path, PathBuf};

use morula_base::limits;
use morula_scene::{Document, files, report};

use self::draft::Draft;
use self::xml::Xml;

/// Microns to a site and minutes to a step, for a model in physical units.
#[derive(Clone, Copy, Default)]
pub struct Scale {
    pub site_size: Option<f64>,
    pub step_time: Option<f64>,
}

pub struct Imported {
    pub scene: String,
    /// To be written beside the scene.
    pub files: Vec<(String, Vec<u8>)>,
    /// What was left out, changed or chosen.
    pub notes: String,
}

/// A file that is being imported.
pub struct Source {
    path: PathBuf,
    name: String,
    text: String,
    /// Where each line ends.
    line_ends: Vec<usize>,
}

impl Source {
    fn read(path: &Path) -> Result<Source, String> {
        let text = files::read_text(path, limits::DATA_BYTES)?;
        let line_ends = text.match_indices('\n').map(|found| found.0).collect();
        Ok(Source { path: path.into(), name: path.display().to_string(), text, line_ends })
    }

    /// A model's description has a lower limit than the data files that it names.
    fn check_model_size(&self) -> Result<(), String> {
        if self.text.len() as u64 > limits::SCENE_BYTES {
            return Err(format!("{} is larger than the limit of {} MiB", self.name, limits::SCENE_BYTES >> 20));
        }
        Ok(())
    }

    /// A file that this one names. Tools resolve such names from the project's folder, which is often the one above.
    fn beside(&self, name: &str) -> Result<Source, String> {
        let (folder, name) = (self.path.parent().unwrap_or(Path::new("")), PathBuf::from(name.replace('\\', "/")));
        let places = [
            folder.join(&name),
            folder.join("..").join(&name),
            folder.join(name.file_name().unwrap_or_default()),
            name.clone(),
        ];
        let missing =
            || format!("`{}` is not in this file's folder, the one above or the working directory", name.display());
        Source::read(places.iter().find(|place| place.is_file()).ok_or_else(missing)?)
    }

    /// `file:line`.
    fn place(&self, offset: usize) -> String {
        let line = self.line_ends.partition_point(|&end| end < offset) + 1;
        format!("{}:{line}", self.path.file_name().unwrap_or_default().display())
    }

    fn refusal(&self, offset: usize, message: &str) -> String {
        report::at(&self.name, &self.text, offset..self.text.len(), message)
    }
}

/// `stem` is the scene file's name without its extension; the files beside it are named after it.
pub fn import(path: &Path, stem: &str, scale: Scale) -> Result<Imported, String> {
    let source = Source::read(path)?;
    let mut draft = Draft::new(stem);
    let tool = convert(&source, scale, &mut draft)?;
    let (notes, name) = (draft.notes(), path.file_name().unwrap_or_default().display().to_string());
    let scene = draft.scene(&format!("Imported from {name}, {tool}.\n\n{notes}"));
    Document::with_files("the converted scene", &scene, draft.files.iter().cloned().collect())
        .check()
        .map_err(|error| format!("{} does not convert to a valid scene:\n{}", source.name, error.0))?;
    Ok(Imported { scene, files: draft.files, notes })
}

fn convert(source: &Source, scale: Scale, draft: &mut Draft) -> Result<&'static str, String> {
    let in_sites =
        || match scale {
            Scale { site_size: None, step_time: None } => Ok(()),
            _ => Err("--site-size and --step-time are for PhysiCell models; this one is in sites and steps already"
                .to_string()),
        };
    let extension = source.path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if source.text.contains("field_size") && !["xml", "cc3d"].contains(&extension.as_str()) {
        return in_sites().and_then(|()| artistoo::convert(source, draft)).map(|()| "an Artistoo model");
    }
    if source.text.trim_start().starts_with('<') {
        let text = xml::without_comments(&source.text);
        let xml = Xml::parse(source, &text)?;
        return match xml.root().tag().to_lowercase().as_str() {
            "compucell3d" => in_sites().and_then(|()| compucell::convert(&xml, draft)).map(|()| "a CompuCell3D model"),
            "simulation" => {
                in_sites().and_then(|()| compucell::convert_project(&xml, draft)).map(|()| "a CompuCell3D project")
            }
            "physicell_settings" => physicell::convert(&xml, scale, draft).map(|()| "a PhysiCell model"),
            _ => {
                Err(xml.root().refusal("expected the root element `CompuCell3D`, `Simulation` or `PhysiCell_settings`"))
            }
        };
    }
    if ["pif", "piff"].contains(&extension.as_str()) || boxes::looks_like_pif(&source.text) {
        return in_sites().and_then(|()| boxes::convert_alone(source, draft)).map(|()| "a PIF file");
    }
    let hint = match extension.as_str() {
        "csv" => "import a PhysiCell model by its settings XML, which names its CSV files",
        _ => {
            "expected CompuCell3D XML or a .cc3d project (unzipped), a PIF file, PhysiCell settings, or an Artistoo configuration"
        }
    };
    Err(source.refusal(0, &format!("this is no model that can be imported: {hint}")))
}
