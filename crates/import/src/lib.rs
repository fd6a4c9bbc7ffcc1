//! Converting other tools' models into scenes. Whatever is left out or changed is listed, with its line.

mod artistoo;
mod blame;
mod boxes;
mod compucell;
mod draft;
mod expression;
mod frames;
mod layout;
mod morpheus;
mod notes;
mod physicell;
mod sbml;
mod source;
mod xml;

use std::collections::BTreeMap;
use std::path::Path;

use morula_scene::report::Severity;

use self::draft::Draft;
use self::source::{Source, Store};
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

/// `stem` is the scene file's name without its extension; the files beside it are named after it.
pub fn import(path: &Path, stem: &str, scale: Scale) -> Result<Imported, String> {
    import_from(Store::Disk, path, stem, scale)
}

/// The same for files in memory, of which `name` is the model's own.
pub fn import_among(name: &str, files: BTreeMap<String, Vec<u8>>, scale: Scale) -> Result<Imported, String> {
    let path = Path::new(name);
    import_from(Store::holding(files), path, &path.file_stem().unwrap_or_default().to_string_lossy(), scale)
}

fn import_from(store: Store, path: &Path, stem: &str, scale: Scale) -> Result<Imported, String> {
    let source = Source::read(store, path)?;
    let mut draft = Draft::new(stem);
    let tool = convert(&source, scale, &mut draft)?;
    frames::thin(&mut draft);
    let notes = draft.notes.to_string();
    let name = path.file_name().unwrap_or_default().display();
    let scene = layout::scene_text(&draft.scene, &format!("Imported from {name}, {tool}.\n\n{notes}"));
    let findings = draft.document(&scene).findings();
    if let Some(mistake) = findings.iter().find(|finding| finding.severity == Severity::Error) {
        return Err(blame::refusal(&source, &scene, mistake));
    }
    Ok(Imported { scene, files: draft.files, notes })
}

impl Scale {
    fn check_unused(self) -> Result<(), String> {
        if self.site_size.is_some() || self.step_time.is_some() {
            return Err(
                "--site-size and --step-time are for PhysiCell models; this one is in sites and steps already".into()
            );
        }
        Ok(())
    }
}

/// Returns what kind of file it was.
fn convert(source: &Source, scale: Scale, draft: &mut Draft) -> Result<&'static str, String> {
    let extension = source.path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_script = ["field_size", "new CPM."].iter().any(|word| source.text.contains(word));
    if is_script && !["xml", "sbml", "cc3d"].contains(&extension.as_str()) {
        scale.check_unused()?;
        artistoo::convert(source, draft)?;
        return Ok("an Artistoo model");
    }
    if source.text.trim_start().starts_with('<') {
        return convert_xml(&Xml::parse(source, &xml::without_comments(&source.text))?, scale, draft);
    }
    if ["pif", "piff"].contains(&extension.as_str()) || boxes::looks_like_pif(&source.text) {
        scale.check_unused()?;
        boxes::convert_alone(source, draft)?;
        return Ok("a PIF file");
    }
    let hint = match extension.as_str() {
        "csv" => "import a PhysiCell model by its settings XML, which names its CSV files",
        _ => {
            "expected CompuCell3D XML or a .cc3d project (unzipped), a PIF file, MorpheusML, PhysiCell settings, an Artistoo configuration, or SBML"
        }
    };
    Err(source.refusal(0, &format!("this is no model that can be imported: {hint}")))
}

fn convert_xml(xml: &Xml, scale: Scale, draft: &mut Draft) -> Result<&'static str, String> {
    match xml.root().tag().to_lowercase().as_str() {
        "compucell3d" => {
            scale.check_unused()?;
            compucell::convert(xml, draft)?;
            Ok("a CompuCell3D model")
        }
        "simulation" => {
            scale.check_unused()?;
            compucell::convert_project(xml, draft)?;
            Ok("a CompuCell3D project")
        }
        "physicell_settings" => {
            physicell::convert(xml, scale, draft)?;
            Ok("a PhysiCell model")
        }
        "morpheusmodel" => {
            scale.check_unused()?;
            morpheus::convert(xml, draft)?;
            Ok("a Morpheus model")
        }
        "sbml" => {
            sbml::convert(xml.source, scale, draft)?;
            Ok("an SBML model")
        }
        _ => Err(xml.root().refusal(
            "expected the root element `CompuCell3D`, `Simulation`, `MorpheusModel`, `PhysiCell_settings` or `sbml`",
        )),
    }
}
