//! Artistoo's configuration object. The first entry of each per-kind list in `conf` is the medium.

mod cells;
mod kinds;
mod reader;
mod script;

use std::ops::Range;

use morula_scene::syntax::{ActMean, Outputs};
use serde_json::Value;

use self::reader::{Object, Reader};
use self::script::{CODE, Script};
use crate::draft::Draft;
use crate::notes::Note;
use crate::source::Source;

pub fn convert(source: &Source, draft: &mut Draft) -> Result<(), String> {
    source.check_model_size()?;
    let script = &Script::of(&source.text);
    let key =
        script.key("field_size", 0).ok_or_else(|| source.refusal(0, "expected an object with the key `field_size`"))?;
    let range = script.object_around(key).ok_or_else(|| {
        source.refusal(key, "the object that holds `field_size` is not closed, or is nested too deep")
    })?;
    let reader = &Reader { source, script, start: range.start };
    let mut config: Object = json5::from_str(&script.json5(range.clone())).map_err(|error| {
        let lines = source.text[range.start..].split_inclusive('\n').take(error.position().map_or(0, |at| at.line));
        source.refusal(
            range.start + lines.map(str::len).sum::<usize>(),
            "the configuration must be an object of `key: value`",
        )
    })?;
    note_code(reader, &range, draft);
    let mut conf = reader.section(&mut config, "conf")?;
    let mut settings = reader.section(&mut config, "simsettings")?;

    lattice(reader, &mut config, &mut conf, draft)?;
    temperature(reader, &mut conf, draft)?;
    steps(reader, &mut settings, draft)?;
    // In Artistoo, seed 0 means none.
    if let Some(seed) = reader.number(&mut conf, "seed")?.filter(|&seed| seed != 0.0) {
        draft.set_seed(seed.abs().floor()).map_err(|_| reader.refusal("seed", "below 1e19"))?;
    }
    draft.scene.act_mean = act_mean(reader, &mut conf)?;
    let mut counts = reader.numbers(&mut settings, "NRCELLS")?;
    while counts.pop_if(|count| *count == 0.0).is_some() {}
    let volumes = kinds::kinds(reader, &mut conf, counts.len(), draft)?;
    kinds::colours(&mut settings, draft);
    cells::place(reader, &counts, &volumes, draft)?;
    draft.scene.outputs = Some(outputs(reader, &mut settings)?);
    for key in config.keys().chain(conf.keys()).chain(settings.keys()) {
        draft.note(Note::LeftOut, reader.place(key), format!("`{key}`"));
    }
    Ok(())
}

fn note_code(Reader { source, script, .. }: &Reader, configuration: &Range<usize>, draft: &mut Draft) {
    for call in script.calls_outside(configuration) {
        draft.note(Note::LeftOut, source.place(call), "the code around the configuration");
    }
    for (offset, mut part) in script.parts_outside(configuration) {
        if part.ends_with("`initializeGrid`") {
            part += ": it seeds the cells there, and only `NRCELLS` does here";
        }
        draft.note(Note::LeftOut, source.place(offset), part);
    }
}

fn lattice(reader: &Reader, config: &mut Object, conf: &mut Object, draft: &mut Draft) -> Result<(), String> {
    let size = reader.numbers(config, "field_size")?;
    if !(2..=3).contains(&size.len()) {
        return Err(reader.refusal("field_size", "a list of 2 or 3 numbers"));
    }
    config.shift_remove("ndim");
    let torus = match conf.shift_remove("torus") {
        Some(Value::Bool(all)) => vec![f64::from(all); 3],
        Some(list) => reader.numbers_in("torus", &list)?,
        None => Vec::new(),
    };
    let periodic = [0, 1, 2].map(|axis| torus.get(axis).is_none_or(|&periodic| periodic != 0.0));
    draft.set_lattice(&size, &periodic);
    if periodic[..size.len()].contains(&false) {
        let why = "attempts beside a closed edge are as frequent as elsewhere, and no more";
        draft.note(Note::Differs, reader.place("torus"), why);
    }
    Ok(())
}

fn temperature(reader: &Reader, conf: &mut Object, draft: &mut Draft) -> Result<(), String> {
    let temperature =
        reader.number(conf, "T")?.ok_or_else(|| reader.refusal("conf", "an object with the temperature `T`"))?;
    draft.scene.temperature = temperature.into();
    if temperature == 0.0 {
        draft.note(Note::Differs, reader.place("T"), "at temperature 0, half of the ties are accepted, not none");
    }
    Ok(())
}

fn steps(reader: &Reader, settings: &mut Object, draft: &mut Draft) -> Result<(), String> {
    if settings.get("RUNTIME").is_some_and(|time| time.is_null() || time.as_str().is_some_and(|text| text != CODE)) {
        settings.shift_remove("RUNTIME");
        draft.note(Note::LeftOut, reader.place("RUNTIME"), "a run without end");
    }
    let burn_in = reader.number(settings, "BURNIN")?.unwrap_or(0.0);
    let run_time = reader.number(settings, "RUNTIME")?;
    draft.scene.steps = (burn_in + run_time.unwrap_or(1000.0)).into();
    if burn_in > 0.0 {
        let why = format!("the burn-in is the first {burn_in} steps, and is in the outputs");
        draft.note(Note::Differs, reader.place("BURNIN"), why);
    }
    if run_time.is_none() {
        draft.note(Note::Chosen, String::new(), "1000 steps");
    }
    Ok(())
}

fn act_mean(reader: &Reader, conf: &mut Object) -> Result<ActMean, String> {
    let Some(mean) = conf.shift_remove("ACT_MEAN") else { return Ok(ActMean::Geometric) };
    match mean.as_str().map(str::to_lowercase).as_deref() {
        Some("geometric") => Ok(ActMean::Geometric),
        Some("arithmetic") => Ok(ActMean::Arithmetic),
        _ => Err(reader.refusal("ACT_MEAN", "\"geometric\" or \"arithmetic\"")),
    }
}

fn outputs(reader: &Reader, settings: &mut Object) -> Result<Outputs, String> {
    if settings.shift_remove("SAVEIMG") == Some(false.into()) {
        settings.insert("IMGFRAMERATE".into(), 0.into());
    }
    let mut interval = |key: &str| reader.number(settings, key).map(|every| every.unwrap_or(10.0).max(0.0).round());
    Ok(Outputs { cells: interval("LOGRATE")?.into(), frames: interval("IMGFRAMERATE")?.into(), ..Outputs::default() })
}
