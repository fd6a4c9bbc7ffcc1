//! CompuCell3D's XML and its cell types.

mod chemotaxis;
mod energies;
mod fields;
mod initialisers;
mod potts;
mod values;

use indexmap::IndexMap;
use morula_scene::model::names::unknown;
use morula_scene::syntax::{Kind, NeighbourOrder};

use crate::draft::{Draft, allowed};
use crate::notes::Note;
use crate::xml::{Element, Xml, without_comments};

/// Plugins that only keep track of things that are always known here.
const TRACKERS: &[&str] = &[
    "centerofmass",
    "neighbortracker",
    "pixeltracker",
    "boundarypixeltracker",
    "volumetracker",
    "surfacetracker",
    "momentofinertia",
    "boundarymonitor",
    "globalboundarypixeltracker",
];

struct Converter<'a> {
    root: Element<'a>,
    draft: &'a mut Draft,
    /// Which of the source's axes is our x, y and z: a flat model may lie in any plane.
    axes: [usize; 3],
    dimensions: usize,
    /// In our order of axes.
    size: [f64; 3],
    periodic: [bool; 3],
    /// Each type's name here, by its id.
    types: IndexMap<String, String>,
}

struct CellType<'a> {
    id: f64,
    name: &'a str,
    element: Element<'a>,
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
    let first = Some(1.0.into());
    draft.scene.neighbour_order = NeighbourOrder { copy: first.clone(), contact: first.clone(), perimeter: first };
    let mut converter = Converter {
        root: xml.root(),
        draft,
        axes: [0, 1, 2],
        dimensions: 3,
        size: [1.0; 3],
        periodic: [false; 3],
        types: IndexMap::new(),
    };
    converter.potts()?;
    converter.cell_types()?;
    converter.constraints()?;
    converter.contact()?;
    converter.external_potential()?;
    converter.connectivity()?;
    converter.diffusion(xml.source)?;
    converter.chemotaxis()?;
    converter.initialisers(xml.source)?;
    leave_out_python(converter.root, converter.draft);
    converter.plugins(TRACKERS).into_iter().for_each(Element::dismiss);
    xml.note_unread(draft);
    Ok(())
}

impl<'a> Converter<'a> {
    /// The plugins and steppables with one of these lower-case names.
    fn plugins(&self, names: &[&str]) -> Vec<Element<'a>> {
        let is_named = |element: &Element| {
            let name = element.attribute(if element.tag().eq_ignore_ascii_case("plugin") { "Name" } else { "Type" });
            name.is_some_and(|name| names.contains(&name.to_lowercase().as_str()))
        };
        self.root.elements().filter(is_named).map(Element::read).collect()
    }

    fn vector(&self, element: Element, usual: f64) -> Result<[f64; 3], String> {
        let written = element.vector(usual)?;
        Ok(self.axes.map(|axis| written[axis]))
    }

    /// A type's name here; the medium's is `medium`.
    fn owner(&self, element: Element, name: &str) -> Result<String, String> {
        self.types
            .get(name.trim())
            .cloned()
            .ok_or_else(|| element.refusal(&unknown("cell type", name, self.types.keys())))
    }

    /// The kind that an attribute names; `None` for the medium.
    fn kind(&mut self, element: Element, attribute: &str) -> Result<Option<&mut Kind>, String> {
        let name = self.owner(element, element.named(attribute)?)?;
        Ok(self.draft.scene.kinds.get_mut(&name))
    }

    /// A neighbourhood, written as a distance in one of `radii`, or else as an order.
    fn order(&self, element: Element, radii: &[&str]) -> Result<f64, String> {
        let shells: &[f64] = if self.dimensions == 2 {
            &[1.0, 2.0, 4.0, 5.0, 8.0, 9.0, 10.0]
        } else {
            &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0]
        };
        let written = element.number_in(&["NeighborOrder"])?.unwrap_or(1.0);
        let order = element
            .number_in(radii)?
            .map_or(written, |radius| shells.iter().filter(|&&shell| shell <= radius * radius + 1e-9).count() as f64);
        if !(1.0..=6.0).contains(&order) || order.fract() != 0.0 {
            return Err(
                element.refusal("only neighbour orders from 1 to 6 exist here, and another would change the model")
            );
        }
        Ok(order)
    }

    fn cell_types(&mut self) -> Result<(), String> {
        let elements = self.plugins(&["celltype"]).into_iter().flat_map(|plugin| plugin.all("CellType"));
        let mut types = Vec::new();
        for (index, element) in elements.enumerate() {
            let name = element.named("TypeName")?;
            let usual_id = if name == "Medium" { 0.0 } else { index as f64 + 1.0 };
            types.push(CellType { id: element.number_of("TypeId")?.unwrap_or(usual_id), name, element });
        }
        types.sort_by(|a, b| a.id.total_cmp(&b.id));
        for CellType { id, name, element } in types {
            // The mere presence of the attribute freezes.
            let frozen = element.attribute("Freeze").is_some();
            let is_medium = id == 0.0;
            let ours = if is_medium { "medium".into() } else { allowed(name) };
            if self.types.insert(name.into(), ours.clone()).is_some() || self.draft.scene.kinds.contains_key(&ours) {
                return Err(element.refusal(&format!("the type `{name}` is declared twice")));
            }
            if !is_medium {
                self.draft.scene.kinds.insert(ours, Kind { frozen, ..Kind::default() });
            } else if frozen {
                return Err(element.refusal("a frozen medium has no counterpart: fill it with a frozen kind"));
            }
        }
        self.types.entry("Medium".into()).or_insert("medium".into());
        if let Some(ratio) = self.root.child("Potts/Flip2DimRatio").filter(|ratio| ratio.number() == Ok(0.0)) {
            self.draft.note(Note::Differs, ratio.place(), "no copy is attempted, so every kind is frozen");
            for kind in self.draft.scene.kinds.values_mut() {
                kind.frozen = true;
            }
        }
        Ok(())
    }
}
