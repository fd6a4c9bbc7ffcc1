//! An SBML model, wrapped in a scene of one cell.

use morula_scene::files::sbml::Sbml;
use morula_scene::syntax::{self, Kind, Number, Outputs, Placement};

use crate::Scale;
use crate::draft::Draft;
use crate::notes::Note;
use crate::source::Source;

const KIND: &str = "cell";
const SIDE: f64 = 4.0;
const STEPS: f64 = 1000.0;
const USUAL_TIME_PER_STEP: f64 = 0.1;

pub fn convert(source: &Source, scale: Scale, draft: &mut Draft) -> Result<(), String> {
    if scale.site_size.is_some() {
        return Err("--site-size is for PhysiCell models; an SBML model has no space".into());
    }
    let model = Sbml::read(&source.name, &source.text)?;
    let time_per_step = scale.step_time.unwrap_or(USUAL_TIME_PER_STEP);
    let chosen = format!("one frozen cell, for {STEPS} steps of {time_per_step} in the model's time (--step-time)");
    draft.note(Note::Chosen, String::new(), chosen);
    if model.has_events() {
        draft.note(Note::Differs, String::new(), "events are tested at the end of each step");
    }

    let path = draft.attach("model", "xml", source.text.as_str());
    let sbml = Some(syntax::Sbml { path, time_per_step: Some(time_per_step.into()) });
    let columns = model.changing_ids().map(|id| format!("custom.{id}")).collect();
    draft.set_lattice(&[SIDE; 2], &[false; 2]);
    let scene = &mut draft.scene;
    scene.steps = STEPS.into();
    scene.kinds.insert(KIND.into(), Kind { frozen: true, sbml, ..Kind::default() });
    scene.cells.push(Placement::Box {
        kind: KIND.into(),
        from: Number::list(&[0.0; 2]),
        size: Number::list(&[SIDE; 2]),
    });
    scene.outputs = Some(Outputs { cells: 1.0.into(), columns, ..Outputs::default() });
    Ok(())
}
