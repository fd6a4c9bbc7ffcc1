//! PhysiCell's substrates.

use morula_scene::syntax::{Field, Number};

use super::Model;
use super::units::Units;
use crate::draft::{Draft, HeldSides, allowed, hold_edges};
use crate::layout::number;
use crate::notes::Note;
use crate::xml::Element;

const FACES: [&str; 6] = ["xmin", "xmax", "ymin", "ymax", "zmin", "zmax"];

pub fn read(root: Element, model: &mut Model, draft: &mut Draft) -> Result<(), String> {
    let Some(setup) = root.child("microenvironment_setup") else { return Ok(()) };
    let variables = setup.all("variable");
    let main_values = variables.iter().map(|&variable| main_value(variable)).collect::<Result<Vec<_>, _>>()?;
    // One substrate's main switch lets the single faces of all of them count.
    let faces_count = main_values.iter().any(Option::is_some);
    for (variable, main_value) in variables.into_iter().zip(main_values) {
        let mut field = coefficients(variable, &model.units)?;
        let held = &held_faces(variable, main_value)?.map(Some)[..model.units.dimensions];
        if faces_count {
            hold_edges(&mut field, held)?;
        } else if held.iter().flatten().flatten().any(Option::is_some) {
            let why = "the faces in <Dirichlet_options> are not held: as in PhysiCell, they have no effect unless \
                       some substrate's <Dirichlet_boundary_condition> is enabled";
            draft.note(Note::LeftOut, variable.required("Dirichlet_options")?.place(), why);
        }
        let name = variable.named("name")?;
        if draft.scene.fields.insert(allowed(name), field).is_some() {
            return Err(variable.refusal(&format!("the substrate `{name}` is there twice")));
        }
        model.substrates.insert(name.into());
    }
    if let Some(file) = setup.enabled_child("options/dirichlet_nodes", false)? {
        file.leave_out(draft, "PhysiCell 1.14.2 does not read it either");
    }
    Ok(())
}

fn coefficients(variable: Element, units: &Units) -> Result<Field, String> {
    let value = |path: &str| variable.number_in(&[path]).map(|value| value.unwrap_or(0.0));
    let diffusion = number(value("physical_parameter_set/diffusion_coefficient")?);
    Ok(Field {
        diffusion: Number::Formula(format!("{diffusion} {}^2 / {}", units.length, units.time)),
        decay: units.rate(value("physical_parameter_set/decay_rate")?),
        initial: value("initial_condition")?.into(),
        ..Field::default()
    })
}

fn main_value(variable: Element) -> Result<Option<f64>, String> {
    variable.enabled_child("Dirichlet_boundary_condition", false)?.map(Element::number).transpose()
}

fn held_faces(variable: Element, main_value: Option<f64>) -> Result<[HeldSides; 3], String> {
    let mut held = [[main_value; 2]; 3];
    for face in variable.all_in("Dirichlet_options", "boundary_value") {
        let id = face.named("ID")?;
        let value = face.if_enabled(false)?.map(Element::number).transpose()?;
        // An ID such as `xmin xmax` names both.
        for (index, _) in FACES.iter().enumerate().filter(|(_, name)| id.contains(*name)) {
            held[index / 2][index % 2] = value;
        }
    }
    Ok(held)
}
