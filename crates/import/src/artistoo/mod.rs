//! Artistoo's configuration object. The first entry of each per-kind list in `conf` is the medium.

mod script;

use morula_base::random::{Purpose, Streams};
use morula_scene::quoted;
use rand::seq::SliceRandom;
use serde_json::{Map, Value};

use self::script::{CODE, Script};
use super::Source;
use super::draft::{Draft, Kind, Note, number};

/// The share of the lattice above which round cells cannot be scattered.
const DENSE: f64 = 0.3;

struct Reader<'a> {
    source: &'a Source,
    script: &'a Script,
    /// Where the object starts in the file.
    start: usize,
}

impl Reader<'_> {
    /// Where a key is written.
    fn offset(&self, key: &str) -> usize {
        self.script.key(key, self.start).unwrap_or(self.start)
    }

    fn place(&self, key: &str) -> String {
        self.source.place(self.offset(key))
    }

    fn refusal(&self, key: &str, wanted: &str) -> String {
        self.source.refusal(self.offset(key), &format!("`{key}` must be {wanted}"))
    }

    fn number(&self, object: &mut Map<String, Value>, key: &str) -> Result<Option<f64>, String> {
        object
            .shift_remove(key)
            .map(|value| value.as_f64().ok_or_else(|| self.refusal(key, "a number, or arithmetic on numbers")))
            .transpose()
    }

    /// A list of numbers or truth values. Models write `NaN` where a value does not apply.
    fn numbers_in(&self, key: &str, list: &Value) -> Result<Vec<f64>, String> {
        let one = |value: &Value| value.as_f64().or(value.as_bool().map(f64::from)).or(value.as_null().map(|()| 0.0));
        list.as_array()
            .and_then(|list| list.iter().map(one).collect())
            .ok_or_else(|| self.refusal(key, "a list of numbers, or of arithmetic on numbers"))
    }

    fn numbers(&self, object: &mut Map<String, Value>, key: &str) -> Result<Vec<f64>, String> {
        object.shift_remove(key).map_or(Ok(Vec::new()), |list| self.numbers_in(key, &list))
    }

    fn section(&self, config: &mut Map<String, Value>, key: &str) -> Result<Map<String, Value>, String> {
        match config.shift_remove(key) {
            Some(Value::Object(object)) => Ok(object),
            None => Ok(Map::new()),
            Some(_) => Err(self.refusal(key, "an object")),
        }
    }
}

fn name(kind: usize) -> String {
    if kind == 0 { "medium".into() } else { format!("kind{kind}") }
}

pub fn convert(source: &Source, draft: &mut Draft) -> Result<(), String> {
    source.check_model_size()?;
    let script = &Script::of(&source.text);
    let key =
        script.key("field_size", 0).ok_or_else(|| source.refusal(0, "expected an object with the key `field_size`"))?;
    let range = script.object_around(key).ok_or_else(|| {
        source.refusal(key, "the object that holds `field_size` is not closed, or is nested too deep")
    })?;
    let (reader, json) = (Reader { source, script, start: range.start }, script.json5(range.clone()));
    let mut config: Map<String, Value> = json5::from_str(&json).map_err(|error| {
        let lines = source.text[range.start..].split_inclusive('\n').take(error.position().map_or(0, |at| at.line));
        source.refusal(
            range.start + lines.map(str::len).sum::<usize>(),
            "the configuration must be an object of `key: value`",
        )
    })?;
    for call in script.calls_outside(&range) {
        draft.note(Note::LeftOut, source.place(call), "the code around the configuration");
    }
    for (offset, part) in script.parts_outside(&range) {
        let seeds = if part.ends_with("`initializeGrid`") {
            ": it seeds the cells there, and only `NRCELLS` does here"
        } else {
            ""
        };
        draft.note(Note::LeftOut, source.place(offset), part + seeds);
    }
    let (mut conf, mut settings) = (reader.section(&mut config, "conf")?, reader.section(&mut config, "simsettings")?);
    let size = reader.numbers(&mut config, "field_size")?;
    if !(2..=3).contains(&size.len()) {
        return Err(reader.refusal("field_size", "a list of 2 or 3 numbers"));
    }
    config.shift_remove("ndim");
    let torus = match conf.get("torus").and_then(Value::as_bool) {
        Some(all) => conf.shift_remove("torus").map_or(Vec::new(), |_| vec![f64::from(all); 3]),
        None => reader.numbers(&mut conf, "torus")?,
    };
    let periodic = [0, 1, 2].map(|axis| torus.get(axis).is_none_or(|&periodic| periodic != 0.0));
    draft.set_lattice(&size, &periodic);
    if periodic[..size.len()].contains(&false) {
        draft.note(
            Note::Differs,
            reader.place("torus"),
            "attempts beside a closed edge are as frequent as elsewhere, and no more",
        );
    }
    let temperature =
        reader.number(&mut conf, "T")?.ok_or_else(|| reader.refusal("conf", "an object with the temperature `T`"))?;
    if temperature == 0.0 {
        draft.note(Note::Differs, reader.place("T"), "at temperature 0, half of the ties are accepted, not none");
    }
    if settings.get("RUNTIME").is_some_and(|time| time.is_null() || time.as_str().is_some_and(|text| text != CODE)) {
        settings.shift_remove("RUNTIME");
        draft.note(Note::LeftOut, reader.place("RUNTIME"), "a run without end");
    }
    let (burn_in, run_time) =
        (reader.number(&mut settings, "BURNIN")?.unwrap_or(0.0), reader.number(&mut settings, "RUNTIME")?);
    draft
        .settings
        .extend([("temperature", number(temperature)), ("steps", number(burn_in + run_time.unwrap_or(1000.0)))]);
    if burn_in > 0.0 {
        draft.note(
            Note::Differs,
            reader.place("BURNIN"),
            format!("the burn-in is the first {burn_in} steps, and is in the outputs"),
        );
    }
    if run_time.is_none() {
        draft.note(Note::Chosen, String::new(), "1000 steps");
    }
    // In Artistoo, seed 0 means none.
    draft.settings.extend(
        reader.number(&mut conf, "seed")?.filter(|&seed| seed != 0.0).map(|seed| ("seed", number(seed.abs().floor()))),
    );
    match conf.shift_remove("ACT_MEAN").as_ref().map(|mean| mean.as_str().map(str::to_lowercase)) {
        None => {}
        Some(Some(mean)) if mean == "geometric" => {}
        Some(Some(mean)) if mean == "arithmetic" => _ = draft.settings.insert("act_mean", "Arithmetic".into()),
        Some(_) => return Err(reader.refusal("ACT_MEAN", "\"geometric\" or \"arithmetic\"")),
    }
    let mut counts = reader.numbers(&mut settings, "NRCELLS")?;
    while counts.pop_if(|count| *count == 0.0).is_some() {}
    let volumes = kinds(&reader, &mut conf, counts.len(), draft)?;
    let colours = settings.shift_remove("CELLCOLOR");
    for (kind, colour) in
        draft.kinds.values_mut().zip(colours.iter().filter_map(Value::as_array).flatten().filter_map(Value::as_str))
    {
        let digits = colour.trim_start_matches('#');
        // Black cells would not show on the dark background.
        if digits.len() == 6 && digits != "000000" && digits.chars().all(|c| c.is_ascii_hexdigit()) {
            kind.set("colour", quoted(&format!("#{digits}")));
        }
    }
    place(&reader, &counts, &volumes, &size, draft)?;
    if settings.shift_remove("SAVEIMG") == Some(false.into()) {
        settings.insert("IMGFRAMERATE".into(), 0.into());
    }
    let mut interval =
        |key: &str| reader.number(&mut settings, key).map(|every| number(every.unwrap_or(10.0).max(0.0).round()));
    draft.outputs = Some(format!("(cells: {}, frames: {})", interval("LOGRATE")?, interval("IMGFRAMERATE")?));
    for key in config.keys().chain(conf.keys()).chain(settings.keys()) {
        draft.note(Note::LeftOut, reader.place(key), format!("`{key}`"));
    }
    Ok(())
}

/// Returns the volume targets, the medium's first.
fn kinds(reader: &Reader, conf: &mut Map<String, Value>, seeded: usize, draft: &mut Draft) -> Result<Vec<f64>, String> {
    let rows = conf
        .shift_remove("J")
        .map_or(Some(Vec::new()), |rows| rows.as_array().cloned())
        .ok_or_else(|| reader.refusal("J", "a list of lists"))?;
    let adhesion = rows.iter().map(|row| reader.numbers_in("J", row)).collect::<Result<Vec<_>, _>>()?;
    if adhesion.iter().any(|row| row.len() != adhesion.len()) {
        return Err(reader.refusal("J", "a square matrix"));
    }
    let keys = ["V", "LAMBDA_V", "P", "LAMBDA_P", "MAX_ACT", "LAMBDA_ACT", "IS_BARRIER", "CONNECTED"];
    let lists = keys.iter().map(|key| reader.numbers(conf, key)).collect::<Result<Vec<_>, _>>()?;
    let owners = lists.iter().map(Vec::len).chain([adhesion.len(), seeded + 1]).max().unwrap_or(1);
    let lengths = keys.into_iter().zip(lists.iter().map(Vec::len)).chain([("J", adhesion.len())]);
    if let Some((key, _)) = lengths.into_iter().find(|&(_, length)| length != 0 && length != owners) {
        return Err(reader.refusal(key, &format!("{owners} entries long: the medium's, then one for each kind")));
    }
    for index in 1..owners {
        let ([volume, volume_strength, perimeter, perimeter_strength, max, strength, barrier, connected], mut kind) =
            (std::array::from_fn(|key| lists[key].get(index).copied().unwrap_or(0.0)), Kind::default());
        for other in (0..=index).filter(|_| !adhesion.is_empty()) {
            let (ours, theirs) = (adhesion[index][other], adhesion[other][index]);
            if ours != theirs {
                draft.note(
                    Note::Differs,
                    reader.place("J"),
                    format!("J is not symmetric for {index} and {other}: their mean is used"),
                );
            }
            kind.put("adhesion", &name(other), number((ours + theirs) / 2.0));
        }
        kind.constraint("volume", volume, volume_strength);
        if perimeter_strength != 0.0 {
            kind.constraint("perimeter", perimeter, perimeter_strength);
        }
        if max != 0.0 {
            kind.set("act", format!("(max: {}, strength: {})", number(max), number(strength)));
        }
        if connected != 0.0 {
            draft.note(
                Note::Differs,
                reader.place("CONNECTED"),
                "connectivity is a local rule, whichever constraint the code adds",
            );
        }
        [("frozen", barrier), ("connected", connected)]
            .into_iter()
            .filter(|flag| flag.1 != 0.0)
            .for_each(|flag| kind.set(flag.0, "true"));
        draft.kinds.insert(name(index), kind);
    }
    Ok(lists.into_iter().next().unwrap_or_default())
}

fn place(reader: &Reader, counts: &[f64], volumes: &[f64], size: &[f64], draft: &mut Draft) -> Result<(), String> {
    let (total, sites) = (counts.iter().sum::<f64>(), size.iter().product::<f64>());
    if counts.iter().any(|count| count.fract() != 0.0 || *count < 0.0)
        || total > sites.min(morula_base::limits::LIVING_CELLS as f64)
    {
        return Err(reader.refusal("NRCELLS", "whole numbers of cells that fit on the lattice"));
    }
    if total == 0.0 {
        draft.note(
            Note::LeftOut,
            reader.place("NRCELLS"),
            "no cells are seeded by `NRCELLS`: add the placements that the model's code makes",
        );
        return Ok(());
    }
    let covered: f64 = counts.iter().zip(volumes.iter().skip(1)).map(|(count, volume)| count * volume).sum();
    draft.note(Note::Differs, reader.place("NRCELLS"), "cells start at about their full size, not as single sites");
    if covered <= DENSE * sites {
        let seeded = (1..).zip(counts).filter(|kind| *kind.1 > 0.0);
        draft
            .cells
            .extend(seeded.map(|(kind, count)| format!("Scatter(kind: {}, count: {count})", quoted(&name(kind)))));
        return Ok(());
    }
    let along =
        |pitch: f64| [0, 1, 2].map(|axis| size.get(axis).map_or(1, |length| (length / pitch).floor().max(1.0) as i32));
    let widest = (covered / total).powf(1.0 / size.len() as f64).ceil().min(1e6) as u32;
    let pitch = (1..=widest)
        .rev()
        .map(f64::from)
        .find(|&pitch| along(pitch).iter().map(|&n| f64::from(n)).product::<f64>() >= total)
        .unwrap_or(1.0);
    let mut places: Vec<_> =
        morula_base::space::points([0; 3], along(pitch)).take(4 * morula_base::limits::LIVING_CELLS).collect();
    places.shuffle(&mut Streams { seed: 0, step: 0 }.open(Purpose::Placement, 0, 0));
    let kinds = (1..).zip(counts).flat_map(|(kind, &count)| std::iter::repeat_n(kind, count as usize));
    let line = |(id, (kind, place)): (usize, (usize, [i32; 3]))| {
        let ends = |axis: usize| {
            let length = size.get(axis).copied().unwrap_or(1.0);
            let low = (f64::from(place[axis]) * length / f64::from(along(pitch)[axis])).floor();
            format!("{low} {}", (low + pitch).min(length) - 1.0)
        };
        format!("{} {} {}\n", id + 1, name(kind), [0, 1, 2].map(ends).join(" "))
    };
    let file = draft.attach("cells", "pif", kinds.zip(places).enumerate().map(line).collect());
    draft.cells.push(format!("Pif(path: {file})"));
    Ok(())
}
