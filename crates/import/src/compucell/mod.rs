//! CompuCell3D's XML: the Potts block, the cell types and the energy plugins.

mod chemotaxis;
mod fields;
mod initialisers;
mod values;

use indexmap::IndexMap;
use morula_scene::model::names::unknown;

use super::draft::{Draft, Kind, Note, allowed, list, number};
use super::xml::{Element, Xml, without_comments};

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
    /// Copy, contact and perimeter.
    orders: [usize; 3],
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
        axes: [0, 1, 2],
        dimensions: 3,
        size: [1.0; 3],
        periodic: [false; 3],
        types: IndexMap::new(),
        orders: [1; 3],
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
    let [copy, contact, perimeter] = converter.orders;
    draft.settings.shift_insert(
        1,
        "neighbour_order",
        format!("(copy: {copy}, contact: {contact}, perimeter: {perimeter})"),
    );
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
        Ok(self.draft.kinds.get_mut(&name))
    }

    /// A neighbourhood, written as a distance in one of `radii`, or else as an order.
    fn order(&self, element: Element, radii: &[&str]) -> Result<usize, String> {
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
        Ok(order as usize)
    }

    fn potts(&mut self) -> Result<(), String> {
        let potts = self.root.required("Potts")?;
        if let Some(lattice) = potts
            .child("LatticeType")
            .filter(|lattice| !["square", "cartesian"].contains(&lattice.text().to_lowercase().as_str()))
        {
            return Err(lattice.refusal(&format!(
                "a {} lattice has no counterpart, and a square one would change the model",
                lattice.text().to_lowercase()
            )));
        }
        if let Some(form) = potts.child("DimensionType").filter(|form| form.text().starts_with("2.5")) {
            return Err(
                form.refusal("copies that keep to their plane have no counterpart, and others would change the model")
            );
        }
        let size = potts.required("Dimensions")?.vector(1.0)?;
        if let Some(flat) = (0..3).rfind(|&axis| size[axis] == 1.0) {
            (self.dimensions, self.axes) = (2, [[1, 2, 0], [0, 2, 1], [0, 1, 2]][flat]);
            if flat != 2 {
                self.draft.note(Note::Differs, potts.place(), "the model's plane becomes the x-y plane");
            }
        }
        self.size = self.axes.map(|axis| size[axis]);
        for (axis, tag) in
            self.axes.map(|axis| ["Boundary_x", "Boundary_y", "Boundary_z"][axis]).into_iter().enumerate()
        {
            let Some(boundary) = potts.child(tag) else { continue };
            self.periodic[axis] = match boundary.text().to_lowercase().as_str() {
                "periodic" => self.size[axis] > 1.0,
                "noflux" | "" => false,
                _ => return Err(boundary.refusal("expected `Periodic` or `NoFlux`")),
            };
        }
        self.draft.set_lattice(&self.size[..self.dimensions], &self.periodic);
        self.orders[0] = self.order(potts, &["FlipNeighborMaxDistance"])?;
        let temperature = self.temperature(potts)? * potts.number_in(&["KBoltzman"])?.unwrap_or(1.0);
        let steps = potts.number_in(&["Steps"])?.unwrap_or_else(|| {
            self.draft.note(Note::Chosen, potts.place(), "1000 steps");
            1000.0
        });
        self.draft.settings.extend([("temperature", number(temperature)), ("steps", number(steps))]);
        self.draft.settings.extend(potts.number_in(&["RandomSeed"])?.map(|seed| ("seed", number(seed))));
        for (tag, usual, why) in [
            ("Anneal", 0.0, "there are no extra steps at the end"),
            ("Offset", 0.0, "acceptance has no offset"),
            ("Flip2DimRatio", 1.0, "a step is always one attempt for each site, so time runs at another pace"),
        ] {
            if let Some(element) = potts.child(tag)
                && ![usual, 0.0].contains(&element.number()?)
            {
                element.leave_out(self.draft, why);
            }
        }
        Ok(())
    }

    fn temperature(&mut self, potts: Element) -> Result<f64, String> {
        let by_type = ["FluctuationAmplitude", "CellMotility"]
            .into_iter()
            .filter_map(|tag| potts.child(tag))
            .find(|e| e.elements().next().is_some());
        let Some(by_type) = by_type else {
            return potts
                .number_in(&["Temperature", "FluctuationAmplitude"])?
                .ok_or_else(|| potts.refusal("<Potts> needs <Temperature>"));
        };
        let each = by_type
            .elements()
            .map(|e| Ok(e.number_of("FluctuationAmplitude")?.or(e.number_of("Motility")?)))
            .collect::<Result<Vec<_>, String>>()?;
        by_type.dismiss();
        let lowest = each.into_iter().flatten().chain(potts.number_in(&["Temperature"])?).fold(f64::INFINITY, f64::min);
        self.draft.note(
            Note::Differs,
            by_type.place(),
            format!("a scene has one temperature: the lowest, {lowest}, is used for every type"),
        );
        Ok(lowest)
    }

    fn cell_types(&mut self) -> Result<(), String> {
        let mut types = Vec::new();
        for (index, element) in
            self.plugins(&["celltype"]).into_iter().flat_map(|plugin| plugin.all("CellType")).enumerate()
        {
            let name = element.named("TypeName")?;
            types.push((
                element.number_of("TypeId")?.unwrap_or(if name == "Medium" { 0.0 } else { index as f64 + 1.0 }),
                name,
                element,
            ));
        }
        types.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (id, name, element) in types {
            // The mere presence of the attribute freezes.
            let (frozen, ours) =
                (element.attribute("Freeze").is_some(), if id == 0.0 { "medium".into() } else { allowed(name) });
            if self.types.insert(name.into(), ours.clone()).is_some() || self.draft.kinds.contains_key(&ours) {
                return Err(element.refusal(&format!("the type `{name}` is declared twice")));
            }
            match (id == 0.0, frozen) {
                (true, true) => {
                    return Err(element.refusal("a frozen medium has no counterpart: fill it with a frozen kind"));
                }
                (true, false) => {}
                (false, false) => _ = self.draft.kinds.insert(ours, Kind::default()),
                (false, true) => self.draft.kinds.entry(ours).or_default().set("frozen", "true"),
            }
        }
        self.types.entry("Medium".into()).or_insert("medium".into());
        if let Some(ratio) = self.root.child("Potts/Flip2DimRatio").filter(|ratio| ratio.number() == Ok(0.0)) {
            self.draft.note(Note::Differs, ratio.place(), "no copy is attempted, so every kind is frozen");
            self.draft.kinds.values_mut().for_each(|kind| kind.set("frozen", "true"));
        }
        Ok(())
    }

    fn constraints(&mut self) -> Result<(), String> {
        for (field, word) in [("volume", "Volume"), ("perimeter", "Surface")] {
            let names = ["", "flex", "localflex"].map(|ending| word.to_lowercase() + ending);
            for plugin in self.plugins(&names.each_ref().map(String::as_str)) {
                let (target, strength) = (format!("Target{word}"), format!("Lambda{word}"));
                let scale = plugin.number_in(&["ScaleSurface"])?.unwrap_or(1.0);
                if field == "perimeter" {
                    self.orders[2] = self.order(plugin, &["MaxNeighborDistance"])?;
                }
                let (for_all, by_type) =
                    (plugin.number_in(&[&target])?, plugin.all(&format!("{word}EnergyParameters")));
                if let Some(target) = for_all {
                    let strength = plugin.required(&strength)?.number()?;
                    self.draft
                        .kinds
                        .values_mut()
                        .for_each(|kind| kind.constraint(field, target / scale, strength * scale * scale));
                } else if by_type.is_empty() {
                    plugin.leave_out(
                        self.draft,
                        &format!("Python sets its values for each cell: write `{field}` in each kind yourself"),
                    );
                }
                for element in by_type {
                    let [target, strength] =
                        [&target, &strength].map(|name| element.named(name).and_then(|_| element.number_of(name)));
                    let (target, strength) = (target?.unwrap_or(0.0), strength?.unwrap_or(0.0));
                    self.kind(element, "CellType")?
                        .into_iter()
                        .for_each(|kind| kind.constraint(field, target / scale, strength * scale * scale));
                }
            }
        }
        Ok(())
    }

    fn contact(&mut self) -> Result<(), String> {
        let plugins = self.plugins(&["contact", "contactflex", "contactlocalflex"]);
        let mut energies = IndexMap::new();
        for plugin in &plugins {
            self.orders[1] = self.order(*plugin, &["Depth"])?;
            for energy in plugin.all("Energy") {
                let mut pair =
                    [self.owner(energy, energy.named("Type1")?)?, self.owner(energy, energy.named("Type2")?)?];
                pair.sort_by_key(|owner| self.draft.kinds.get_index_of(owner));
                let value = energy.number()?;
                if energies.insert(pair, value).is_some_and(|earlier| earlier != value) {
                    return Err(energy.refusal("this pair of types has two different energies"));
                }
            }
        }
        let owners: Vec<String> = ["medium".into()].into_iter().chain(self.draft.kinds.keys().cloned()).collect();
        for (index, (name, kind)) in self.draft.kinds.iter_mut().enumerate().filter(|_| !plugins.is_empty()) {
            for other in &owners[..index + 2] {
                kind.put(
                    "adhesion",
                    other,
                    number(energies.get(&[other.clone(), name.clone()]).copied().unwrap_or(0.0)),
                );
            }
        }
        Ok(())
    }

    fn external_potential(&mut self) -> Result<(), String> {
        for plugin in self.plugins(&["externalpotential", "externalpotentiallocalflex"]) {
            let (for_all, by_type) = (plugin.child("Lambda"), plugin.all("ExternalPotentialParameters"));
            if for_all.is_none() && by_type.is_empty() {
                plugin
                    .leave_out(self.draft, "Python sets its values for each cell: write `drive` in each kind yourself");
                continue;
            }
            plugin.child("Algorithm").into_iter().for_each(Element::dismiss);
            let why = "the external potential becomes `drive`, with the opposite sign: the direction is the same, the speed is not";
            self.draft.note(Note::Differs, plugin.place(), why);
            let drive = |converter: &Self, element| {
                Ok::<_, String>(list(converter.vector(element, 0.0)?[..converter.dimensions].iter().map(|part| -part)))
            };
            if let Some(drive) = for_all.map(|lambda| drive(self, lambda)).transpose()? {
                self.draft.kinds.values_mut().for_each(|kind| kind.set("drive", drive.clone()));
            }
            for element in by_type {
                let drive = drive(self, element)?;
                self.kind(element, "CellType")?.into_iter().for_each(|kind| kind.set("drive", drive.clone()));
            }
        }
        Ok(())
    }

    fn connectivity(&mut self) -> Result<(), String> {
        for plugin in self.plugins(&["connectivity", "connectivityglobal", "connectivityfast"]) {
            let by_type: Vec<_> = plugin.elements().filter(|element| element.attribute("Type").is_some()).collect();
            if plugin.attribute("Name").is_some_and(|name| name.eq_ignore_ascii_case("connectivity")) {
                self.draft.kinds.values_mut().for_each(|kind| kind.set("connected", "true"));
            } else if by_type.is_empty() {
                plugin.leave_out(
                    self.draft,
                    "Python switches it on for each cell: write `connected: true` in a kind yourself",
                );
                continue;
            }
            for element in by_type.into_iter().filter(|element| element.number() != Ok(0.0)) {
                self.kind(element, "Type")?.into_iter().for_each(|kind| kind.set("connected", "true"));
            }
            plugin.dismiss();
            self.draft.note(
                Note::Differs,
                plugin.place(),
                "connectivity is a local rule that forbids the copy, with no penalty, and diagonals join",
            );
        }
        Ok(())
    }
}
