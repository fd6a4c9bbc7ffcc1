//! CompuCell3D's XML, read as version 4.8 reads it. That is not always as its manual says.

mod chemotaxis;
mod contact;
mod edges;
mod energies;
mod expression;
mod fields;
mod initialisers;
mod lattice;
mod links;
mod potts;
mod secretion;
mod solvers;
mod types;
mod values;

use std::collections::HashSet;

use indexmap::IndexMap;
use morula_base::space::Space;

use self::types::CellType;
use crate::boxes::Clustered;
use crate::draft::Draft;
use crate::notes::Note;
use crate::xml::{Element, Xml, without_comments};

/// Modules that change no result: they keep track of things that are always known here, or write files.
const BYSTANDERS: &[&str] = &[
    "boundarymonitor",
    "boundarypixeltracker",
    "boxwatcher",
    "celltypemonitor",
    "centerofmass",
    "clustersurfacetracker",
    "foamdataoutput",
    "globalboundarypixeltracker",
    "momentofinertia",
    "neighbortracker",
    "pifdumper",
    "pixeltracker",
    "surfacetracker",
    "volumetracker",
];

struct Converter<'a> {
    root: Element<'a>,
    draft: &'a mut Draft,
    /// The plugins and steppables that CompuCell3D loads, by their names in lower case.
    modules: IndexMap<String, Element<'a>>,
    /// Which of the source's axes is our x, y and z: a flat model may lie in any plane.
    axes: [usize; 3],
    dimensions: usize,
    /// In our order of axes.
    size: [f64; 3],
    periodic: [bool; 3],
    hexagonal: bool,
    /// `Flip2DimRatio`: the copy attempts for each site in one of the model's steps.
    attempts: f64,
    /// By the model's name for it.
    types: IndexMap<String, CellType>,
    clustered: Clustered,
}

/// A `.cc3d` file names the XML, and the Python that is not imported.
pub fn convert_project(project: &Xml, draft: &mut Draft) -> Result<(), String> {
    let missing = || {
        project.root().refusal("this project has no <XMLScript>: its model is all in Python, which cannot be imported")
    };
    let script = project.root().child("XMLScript").ok_or_else(missing)?;
    script.dismiss();
    project.root().all("PIFFile").into_iter().for_each(Element::dismiss);
    leave_out_python(project.root(), draft);
    project.note_unread(draft);
    let source = project.source.beside(&script.text()).map_err(|cause| script.refusal(&cause))?;
    convert(&Xml::parse(&source, &without_comments(&source.text))?, draft)
}

fn leave_out_python(root: Element, draft: &mut Draft) {
    for python in root.all("PythonScript") {
        python.leave_out(draft, "Python is not imported; whatever it sets or does is missing");
    }
}

pub fn convert(xml: &Xml, draft: &mut Draft) -> Result<(), String> {
    let mut converter = Converter {
        root: xml.root(),
        draft,
        modules: IndexMap::new(),
        axes: [0, 1, 2],
        dimensions: 3,
        size: [1.0; 3],
        periodic: [false; 3],
        hexagonal: false,
        attempts: 1.0,
        types: IndexMap::new(),
        clustered: HashSet::new(),
    };
    converter.load_modules();
    converter.cell_types()?;
    converter.potts()?;
    converter.initialisers(xml.source)?;
    converter.constraints()?;
    converter.length()?;
    converter.contact()?;
    converter.external_potential()?;
    converter.connectivity()?;
    converter.focal_points()?;
    converter.elasticity()?;
    converter.diffusion(xml.source)?;
    converter.chemotaxis()?;
    leave_out_python(converter.root, converter.draft);
    converter.modules(BYSTANDERS).into_iter().chain(converter.root.all("Metadata")).for_each(Element::dismiss);
    xml.note_unread(draft);
    Ok(())
}

impl<'a> Converter<'a> {
    fn load_modules(&mut self) {
        for element in self.root.elements() {
            let naming = if element.tag().eq_ignore_ascii_case("plugin") { "Name" } else { "Type" };
            let Some(name) = element.attribute(naming).map(str::to_lowercase) else { continue };
            if self.modules.contains_key(&name) {
                self.ignore(element, "it loads only the first module of a name");
            } else {
                self.modules.insert(name, element);
            }
        }
    }

    /// Those with one of these lower-case names, as they are written.
    fn modules(&self, names: &[&str]) -> Vec<Element<'a>> {
        self.modules
            .iter()
            .filter(|(name, _)| names.contains(&name.as_str()))
            .map(|(_, module)| module.read())
            .collect()
    }

    fn differs(&mut self, element: Element, how: impl Into<String>) {
        self.draft.note(Note::Differs, element.place(), how);
    }

    /// For what has no effect in CompuCell3D, whatever its author meant.
    fn ignore(&mut self, element: Element, why: &str) {
        self.differs(element, format!("<{}> has no effect, in CompuCell3D or here: {why}", element.tag()));
        element.dismiss();
    }

    fn ignore_all(&mut self, parent: Element, tags: &[&str], why: &str) {
        for element in tags.iter().flat_map(|tag| parent.all(tag)) {
            self.ignore(element, why);
        }
    }

    fn leave_to_python(&mut self, element: Element, field: &str) {
        let why = format!("Python sets its values for each cell: write `{field}` in each kind yourself");
        element.leave_out(self.draft, &why);
    }

    fn vector(&self, element: Element, usual: f64) -> Result<[f64; 3], String> {
        let written = element.vector(usual)?;
        Ok(self.axes.map(|axis| written[axis]))
    }

    fn space(&self) -> Space {
        Space { hexagonal: self.hexagonal, ..Space::square(self.dimensions, self.size.map(|n| n as i32)) }
    }
}
