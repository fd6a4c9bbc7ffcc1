//! CompuCell3D's diffusion solvers and secretion.

use indexmap::IndexMap;
use morula_base::space::AXIS_NAMES;
use morula_scene::model::parameter::Group;
use morula_scene::syntax;

use super::Converter;
use crate::draft::{HeldSides, allowed, hold_edges};
use crate::notes::Note;
use crate::source::Source;
use crate::xml::Element;

const STEPPED: &[&str] = &[
    "diffusionsolverfe",
    "diffusionsolverfe_opencl",
    "flexiblediffusionsolverfe",
    "flexiblediffusionsolverade",
    "fastdiffusionsolver2dfe",
    "kerneldiffusionsolver",
    "reactiondiffusionsolverfe",
];
const STEADY: &[&str] = &["steadystatediffusionsolver", "steadystatediffusionsolver2d"];
/// A steady solver's rates are raised by this factor, so that the field settles within a step.
const SETTLING: f64 = 1e6;
/// The rate at which a held concentration is restored, over that at which it diffuses away.
const HOLDING: f64 = 1e4;

/// What is known of a field while it is read.
struct Field {
    name: String,
    /// The steps of the solver in one of the model.
    pace: f64,
    /// Without its decay, to which the medium's uptake adds.
    written: syntax::Field,
    diffusion: f64,
    decay: Coefficients,
}

/// A rate of diffusion or decay.
struct Coefficients {
    medium: f64,
    by_kind: IndexMap<String, f64>,
}

impl Converter<'_> {
    pub(super) fn diffusion(&mut self, source: &Source) -> Result<(), String> {
        let mut fields = IndexMap::new();
        for solver in self.plugins(&[STEPPED, STEADY].concat()) {
            let pace = self.pace(solver)?;
            for element in solver.all("DiffusionField") {
                let Some(field) = self.field(element, pace, source)? else { continue };
                self.draft.scene.fields.insert(field.name.clone(), field.written.clone());
                if let Some(field) = fields.insert(field.name.clone(), field) {
                    return Err(element.refusal(&format!("the field `{}` is declared twice", field.name)));
                }
            }
        }
        for element in self.plugins(&["secretion"]).into_iter().flat_map(|plugin| plugin.all("Field")) {
            if let Some(name) = self.known_field(element) {
                let pace = 1.0 + element.number_of("ExtraTimesPerMC")?.unwrap_or(0.0);
                self.secretion(&mut fields[&name], element, pace)?;
            }
        }
        for Field { name, written, decay, .. } in fields.into_values() {
            self.set_differing(Group::Decay, &name, &decay);
            self.draft.scene.fields[&name] = syntax::Field { decay: decay.medium.into(), ..written };
        }
        Ok(())
    }

    /// Gives each kind its coefficient for a field, unless that is the medium's.
    fn set_differing(&mut self, group: Group, field: &str, coefficients: &Coefficients) {
        for (kind, &rate) in &coefficients.by_kind {
            if rate != coefficients.medium {
                self.draft.scene.kinds[kind].set(group, field, rate);
            }
        }
    }

    fn pace(&mut self, solver: Element) -> Result<f64, String> {
        let name = solver.named("Type")?;
        if STEADY.contains(&name.to_lowercase().as_str()) {
            let why = format!("the steady state is reached within a step, by rates that are {SETTLING} times as high");
            self.draft.note(Note::Differs, solver.place(), why);
            return Ok(SETTLING);
        }
        let why = "secretion, diffusion and decay act together and all through a step, not in turn";
        self.draft.note(Note::Differs, solver.place(), why);
        let calls = self.plugins(&["pdesolvercaller"]).into_iter().flat_map(Element::elements);
        let mut calls = calls.filter(|call| call.attribute("PDESolverName") == Some(name));
        calls.try_fold(1.0, |pace, call| Ok(pace + call.read().number_of("ExtraTimesPerMC")?.unwrap_or(0.0)))
    }

    fn field(&mut self, element: Element, pace: f64, source: &Source) -> Result<Option<Field>, String> {
        let data = element.required("DiffusionData")?;
        if data.child("AdditionalTerm").is_some_and(|term| !term.text().is_empty() && term.number() != Ok(0.0)) {
            element.leave_out(self.draft, "its reaction term has no counterpart");
            return Ok(None);
        }
        let name = data.child("FieldName").map(Element::text).or(element.attribute("Name").map(String::from));
        let name = allowed(&name.ok_or_else(|| element.refusal("this field has no name"))?);
        let pace = pace * (1.0 + data.number_in(&["ExtraTimesPerMCS"])?.unwrap_or(0.0));
        let span = pace * data.number_in(&["DeltaT"])?.unwrap_or(1.0);
        let spacing = data.number_in(&["DeltaX"])?.unwrap_or(1.0);
        let diffusion = self.coefficients(data, "Diffusion", "DoNotDiffuseTo", span / (spacing * spacing))?;
        self.set_differing(Group::Diffusion, &name, &diffusion);
        let decay = self.coefficients(data, "Decay", "DoNotDecayIn", span)?;
        let mut written = syntax::Field { diffusion: diffusion.medium.into(), ..self.first_values(data, source)? };
        for conditions in element.all("BoundaryConditions") {
            hold_edges(&mut written, &self.edges(conditions)?).map_err(|cause| conditions.refusal(cause))?;
        }
        let mut field = Field { name, pace, written, diffusion: diffusion.medium, decay };
        for data in element.all("SecretionData") {
            self.secretion(&mut field, data, pace)?;
        }
        Ok(Some(field))
    }

    pub(super) fn known_field(&mut self, element: Element) -> Option<String> {
        let name = element.attribute("Name").map_or_else(|| element.text(), String::from);
        let name = Some(allowed(&name)).filter(|name| self.draft.scene.fields.contains_key(name));
        if name.is_none() {
            element.leave_out(self.draft, "its field is not an imported one");
        }
        name
    }

    /// The scene's axis for one of the model's letters.
    pub(super) fn axis_named(&self, letter: &str) -> Option<usize> {
        self.axes.iter().position(|&axis| AXIS_NAMES[axis] == letter)
    }

    fn coefficients(&self, data: Element, word: &str, barred: &str, scale: f64) -> Result<Coefficients, String> {
        let usual = data.number_in(&[&format!("Global{word}Constant"), &format!("{word}Constant")])?.unwrap_or(0.0);
        let mut own: IndexMap<_, _> = self.types.values().map(|owner| (owner.clone(), usual * scale)).collect();
        for element in data.all(&format!("{word}Coefficient")) {
            own.insert(self.owner(element, element.named("CellType")?)?, element.number()? * scale);
        }
        for element in data.all(barred) {
            own.insert(self.owner(element, &element.text())?, 0.0);
        }
        Ok(Coefficients { medium: own.shift_remove("medium").unwrap_or_default(), by_kind: own })
    }

    fn edges(&mut self, conditions: Element) -> Result<Vec<Option<HeldSides>>, String> {
        let mut edges =
            Vec::from_iter(self.periodic[..self.dimensions].iter().map(|periodic| (!periodic).then_some([None; 2])));
        for plane in conditions.all("Plane") {
            let letter = plane.named("Axis")?.to_lowercase();
            let Some(axis) = self.axis_named(&letter).filter(|&axis| axis < self.dimensions) else {
                plane.dismiss();
                continue;
            };
            if plane.child("Periodic").is_some() != self.periodic[axis] {
                plane.leave_out(self.draft, "a field is periodic just where the lattice is");
                continue;
            }
            for element in plane.all("ConstantValue") {
                let side = usize::from(element.named("PlanePosition")?.eq_ignore_ascii_case("max"));
                match (element.number_of("Value")?.unwrap_or(0.0), &mut edges[axis]) {
                    (value @ 0.0.., Some(sides)) => sides[side] = Some(value),
                    _ => element.leave_out(self.draft, "only a closed edge can be held, and not below 0"),
                }
            }
            for element in plane.all("ConstantDerivative") {
                if element.number_of("Value")?.unwrap_or(0.0) != 0.0 {
                    element.leave_out(self.draft, "nothing flows through an edge that is not held");
                }
                element.dismiss();
            }
        }
        Ok(edges)
    }

    fn secretion(&mut self, field: &mut Field, data: Element, pace: f64) -> Result<(), String> {
        for element in data.all("Secretion") {
            let rate = element.number()?;
            match self.kind(element, "Type")? {
                Some(kind) if rate >= 0.0 => kind.set(Group::Secretion, &field.name, rate * pace),
                _ => element.leave_out(self.draft, "only cells secrete, and never a negative amount"),
            }
        }
        for element in data.all("Uptake") {
            let rate = element.number_of("RelativeUptakeRate")?.unwrap_or(0.0) * pace;
            match self.kind(element, "Type")? {
                Some(kind) => kind.set(Group::Uptake, &field.name, rate),
                None => field.decay.medium += rate,
            }
        }
        for element in data.all("ConstantConcentration") {
            let value = element.number()?;
            let rate = HOLDING * field.diffusion.max(field.pace);
            let Some(kind) = self.kind(element, "Type")?.filter(|_| value >= 0.0) else {
                element.leave_out(self.draft, "only cells hold a concentration, and not below 0");
                continue;
            };
            kind.set(Group::Secretion, &field.name, rate * value);
            kind.set(Group::Uptake, &field.name, rate);
            self.draft.note(Note::Differs, element.place(), "the concentration is held by fast secretion and uptake");
        }
        Ok(())
    }
}
