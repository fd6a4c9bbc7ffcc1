//! PhysiCell's settings, with its files of rules and cells. All of it is read into a [`Model`] first, in PhysiCell's own
//! terms, because how a behaviour is written depends on what else acts on it.

mod behaviours;
mod cells;
mod cycle;
mod definitions;
mod distributions;
mod first_values;
mod kinds;
mod phenotype;
mod rules;
mod signals;
mod substrates;
mod term;
mod units;

use indexmap::IndexSet;
use morula_scene::syntax::FateMode;

use self::behaviours::{Behaviour, Cause};
use self::cycle::Phase;
use self::definitions::Definition;
use self::signals::Signal;
use self::units::Units;
use crate::Scale;
use crate::draft::{Draft, allowed};
use crate::notes::Note;
use crate::source::Source;
use crate::xml::{Element, Xml};

/// Settings of how PhysiCell computes or draws, not of the model.
const NUMERICS: &[&str] = &[
    "parallel",
    "save",
    "overall/dt_diffusion",
    "overall/dt_intracellular",
    "options/legacy_random_points_on_sphere_in_divide",
    "options/disable_automated_spring_adhesions",
    "cell_rules/settings",
    "microenvironment_setup/options/calculate_gradients",
    "microenvironment_setup/options/track_internalized_substrates_in_each_agent",
];

struct Model {
    units: Units,
    substrates: IndexSet<String>,
    /// Those of the definitions.
    names: IndexSet<String>,
    definitions: Vec<Definition>,
    /// The names of all definitions' custom data.
    custom: IndexSet<String>,
    /// How a dead cell waits to be cleared, by [`Cause`]. All definitions share it.
    clearance: [Phase; 2],
}

impl Model {
    fn kind_name(&self, definition: usize) -> String {
        allowed(&self.names[definition])
    }

    fn field_name(&self, substrate: usize) -> String {
        allowed(&self.substrates[substrate])
    }

    fn senses(&self, signal: Signal) -> bool {
        self.definitions.iter().any(|definition| definition.senses(signal))
    }

    fn any_does(&self, is_wanted: impl Fn(Behaviour) -> bool) -> bool {
        self.definitions.iter().flat_map(Definition::active).any(is_wanted)
    }
}

pub fn convert(xml: &Xml, scale: Scale, draft: &mut Draft) -> Result<(), String> {
    let root = xml.root();
    let mut model = Model {
        units: Units::read(root, scale, draft)?,
        substrates: IndexSet::new(),
        names: IndexSet::new(),
        definitions: Vec::new(),
        custom: IndexSet::new(),
        clearance: Cause::ALL.map(Cause::usual_clearance),
    };
    options(root, draft)?;
    substrates::read(root, &mut model, draft)?;
    first_values::convert(xml, &model, draft)?;
    definitions::read(root, &mut model, draft)?;
    let behaviours = behaviours::dictionary(&model);
    distributions::read(root, &behaviours, &mut model, draft)?;
    rules::read(xml, &behaviours, &mut model, draft)?;
    let listed = cells::read(xml, &behaviours, &mut model, draft)?;
    model.definitions.iter_mut().for_each(|definition| definition.let_rules_win(&behaviours, draft));
    note_stale_gradients(root, &model, draft)?;

    let homes = kinds::write(&model, &behaviours, draft);
    distributions::write(&model, &homes, draft);
    cells::write(root, listed, &model, &homes, draft)?;
    draft.note(Note::LeftOut, String::new(), "anything that the model's C++ (custom_modules) does");
    NUMERICS.iter().filter_map(|path| root.child(path)).for_each(Element::dismiss);
    xml.note_unread(draft);
    Ok(())
}

fn options(root: Element, draft: &mut Draft) -> Result<(), String> {
    let seeds = ["options/random_seed", "user_parameters/random_seed"].map(|path| root.child(path));
    seeds.into_iter().flatten().for_each(Element::dismiss);
    if let Some(seed) = seeds.into_iter().flatten().next()
        && !["system_clock", "random", ""].contains(&seed.text().as_str())
    {
        draft.set_seed(seed.number()?).map_err(|cause| seed.refusal(cause))?;
    }
    let wall = root.child("options/virtual_wall_at_domain_edge");
    if !is_on(wall)? {
        draft.note(Note::Differs, wall.map_or(String::new(), Element::place), "cells cannot leave the lattice");
    }
    if let Some(mode) = root.child("options/asymmetric_division_mode") {
        draft.scene.fate_mode = match mode.text().to_lowercase().as_str() {
            "probabilities" => FateMode::Probabilities,
            "weights" => FateMode::Weights,
            _ => return Err(mode.refusal("the mode must be `probabilities` or `weights`")),
        };
    }
    if let Some(tolerance) = root.child("options/asymmetric_division_probability_tolerance") {
        if draft.scene.fate_mode == FateMode::Weights {
            return Err(tolerance.refusal("a tolerance has no meaning beside the mode `weights`"));
        }
        draft.scene.fate_tolerance = Some(tolerance.number()?.into());
    }
    Ok(())
}

fn note_stale_gradients(root: Element, model: &Model, draft: &mut Draft) -> Result<(), String> {
    let setting = root.child("microenvironment_setup/options/calculate_gradients");
    let are_read = model.definitions.iter().any(Definition::is_steered)
        || (0..model.substrates.len()).any(|substrate| model.senses(Signal::Gradient(substrate)));
    if are_read && !is_on(setting)? {
        let why = "gradients are always up to date here; without `calculate_gradients` PhysiCell does not renew them";
        draft.note(Note::Differs, setting.map_or(String::new(), Element::place), why);
    }
    Ok(())
}

/// A switch that is left out is off.
fn is_on(switch: Option<Element>) -> Result<bool, String> {
    switch.map_or(Ok(false), Element::is_true)
}

/// The CSV file that an element names by its `folder` and `filename`.
fn file_named(xml: &Xml, element: Element) -> Result<Source, String> {
    let folder = element.child("folder").map_or(".".into(), Element::text);
    let name = element.required("filename")?.text();
    let format = element.attribute("format").or(element.attribute("type"));
    if format.is_some_and(|format| !format.eq_ignore_ascii_case("csv")) {
        return Err(element.refusal("only CSV files can be imported here"));
    }
    element.dismiss();
    xml.source.beside(&format!("{folder}/{name}")).map_err(|cause| element.refusal(&cause))
}
