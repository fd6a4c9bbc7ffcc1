//! Artistoo's models. They are scripts, so the script is followed up to its first step, and what it has set up is converted.

mod cells;
mod kinds;
mod library;
mod reader;
mod script;
mod seeding;

use morula_scene::syntax::Outputs;

use self::kinds::Kinds;
use self::library::Model;
use self::reader::{Reader, Setting};
use self::script::{Script, Value};
use crate::draft::Draft;
use crate::notes::Note;
use crate::source::Source;

/// Settings of how Artistoo draws and logs, not of the model.
const DISPLAY: &[&str] = &[
    "ACTCOLOR",
    "BORDERCOL",
    "CANVASCOLOR",
    "EXPNAME",
    "RUNTIME_BROWSER",
    "SAVEPATH",
    "SHOWBORDERS",
    "STATSOUT",
    "zoom",
];

pub fn convert(source: &Source, draft: &mut Draft) -> Result<(), String> {
    source.check_model_size()?;
    let program = script::parse(&source.text);
    let mut script = Script::follow(&source.text, &program);
    script.adopt_configuration();
    let model = script.library.model.as_ref().ok_or_else(|| no_model(source))?;
    for (at, what) in &script.omissions {
        draft.note(Note::LeftOut, source.place(*at), what);
    }
    let reader = &Reader::new(source, &script);
    let settings = reader.get(model.config, "simsettings").and_then(|settings| settings.value.object());
    lattice(reader, model, draft)?;
    temperature(reader.required(model.conf, "T")?, draft)?;
    steps(reader, settings.or(Some(model.conf)), draft)?;
    // In Artistoo, seed 0 means none.
    if let Some(seed) = reader.get(Some(model.conf), "seed").filter(|seed| seed.value.truth() == Some(true)) {
        draft.set_seed(seed.number()?.abs().floor()).map_err(|_| seed.refusal("below 1e19"))?;
    }
    tissue(reader, model, settings, draft)?;
    draft.scene.outputs = Some(outputs(reader, settings)?);
    note_the_rest(reader, model, settings, draft);
    Ok(())
}

fn no_model(source: &Source) -> String {
    let at = source.text.find("field_size").or_else(|| source.text.find("new CPM.")).unwrap_or(0);
    let wanted = "a sound object of `key: value` with `field_size` and `conf`, or a `new CPM.CPM(size, conf)`";
    source.refusal(at, &format!("this script sets up no Cellular Potts model: expected {wanted}"))
}

fn lattice<'a>(reader: &'a Reader<'a>, model: &Model<'a>, draft: &mut Draft) -> Result<(), String> {
    let setting = reader.setting("field_size", model.size);
    let size = setting.numbers()?;
    if !(2..=3).contains(&size.len()) {
        return Err(setting.refusal("a list of 2 or 3 numbers"));
    }
    draft.set_lattice(&size, &[true; 3]);
    let Some(torus) = model.torus.map(|entry| reader.setting("torus", entry)) else { return Ok(()) };
    if matches!(torus.value, Value::Number(_) | Value::Undefined) {
        if torus.value.truth() == Some(false) {
            let why = "as in Artistoo, `torus: false` leaves every axis periodic; `[false, false]` closes them";
            draft.note(Note::LeftOut, torus.place(), why);
        }
        return Ok(());
    }
    let periodic = Vec::from_iter(torus.numbers()?.into_iter().map(|flag| flag != 0.0));
    if periodic.contains(&false) {
        if periodic.len() != size.len() {
            return Err(torus.refusal("a list with an entry for each axis"));
        }
        draft.set_lattice(&size, &periodic);
        draft.note(
            Note::Differs,
            torus.place(),
            "attempts beside a closed edge are as frequent as elsewhere, and no more",
        );
    }
    Ok(())
}

fn temperature(setting: Setting, draft: &mut Draft) -> Result<(), String> {
    draft.scene.temperature = setting.number()?.into();
    if setting.number()? == 0.0 {
        draft.note(Note::Differs, setting.place(), "at temperature 0, half of the ties are accepted, not none");
    }
    Ok(())
}

fn steps<'a>(reader: &'a Reader<'a>, settings: Option<usize>, draft: &mut Draft) -> Result<(), String> {
    let run_time = match reader.get(settings, "RUNTIME") {
        Some(endless) if matches!(endless.value, Value::Text(_) | Value::Number(f64::INFINITY)) => {
            draft.note(Note::LeftOut, endless.place(), "a run without end");
            None
        }
        given => given.map(Setting::number).transpose()?,
    };
    if run_time.is_none() {
        draft.note(Note::Chosen, String::new(), "1000 steps");
    }
    let mut steps = run_time.unwrap_or(1000.0);
    if let Some(burn_in) = reader.get(settings, "BURNIN")
        && burn_in.number()? > 0.0
    {
        steps += burn_in.number()?;
        let why = format!("the burn-in is the first {} steps, and is in the outputs", burn_in.number()?);
        draft.note(Note::Differs, burn_in.place(), why);
    }
    draft.scene.steps = steps.ceil().into();
    Ok(())
}

/// The kinds and their cells.
fn tissue<'a>(reader: &'a Reader<'a>, model: &Model, settings: Option<usize>, draft: &mut Draft) -> Result<(), String> {
    let seeds = &reader.script.library.seeds;
    let counted = reader.get(settings, "NRCELLS").filter(|_| seeds.owners.is_empty());
    let mut counts = counted.map_or(Ok(Vec::new()), Setting::numbers)?;
    while counts.pop_if(|count| *count == 0.0).is_some() {}
    let highest_kind = seeds.kinds.iter().copied().fold(counts.len(), usize::max);
    Kinds::read(reader, &model.constraints, draft)?.write(highest_kind)?;
    if let Some(colours) = reader.get(settings, "CELLCOLOR") {
        kinds::colours(colours, draft);
    }
    if !seeds.border.is_empty() {
        cells::place_border(seeds, draft);
    }
    match counted {
        Some(setting) if !counts.is_empty() => cells::place_counted(setting, &counts, draft)?,
        _ if !seeds.owners.is_empty() => cells::place_seeds(seeds, draft),
        _ => {
            let place = counted.map_or(String::new(), Setting::place);
            draft.note(Note::LeftOut, place, "no cells are seeded: add the placements that the model's code makes");
        }
    }
    Ok(())
}

fn outputs<'a>(reader: &'a Reader<'a>, settings: Option<usize>) -> Result<Outputs, String> {
    let interval = |key| reader.number(settings, key).map(|every| every.unwrap_or(10.0).max(0.0).round());
    let frames = interval("IMGFRAMERATE")?;
    let has_frames = reader.get(settings, "SAVEIMG").is_none_or(|saves| saves.value.truth() != Some(false));
    let frames = if has_frames { frames } else { 0.0 };
    Ok(Outputs { cells: interval("LOGRATE")?.into(), frames: frames.into(), ..Outputs::default() })
}

fn note_the_rest<'a>(reader: &'a Reader<'a>, model: &Model, settings: Option<usize>, draft: &mut Draft) {
    for key in ["field_size", "ndim", "conf", "constraints"] {
        reader.get(model.config, key);
    }
    if model.torus.is_some() {
        reader.get(Some(model.conf), "torus");
    }
    for key in DISPLAY {
        reader.get(settings, key);
    }
    if let Some(connected) = reader.get(Some(model.conf), "CONNECTED")
        && !model.constraints.iter().any(|constraint| constraint.class.contains("Connectivity"))
    {
        let why = "`CONNECTED`: as in Artistoo, it has no effect unless the code adds a connectivity constraint";
        draft.note(Note::LeftOut, connected.place(), why);
    }
    for object in [model.config, Some(model.conf), settings].into_iter().flatten() {
        reader.note_unread(object, draft);
    }
}
