//! What a random scene can hold. A new feature of Morula gets one function here, and one line in [`FEATURES`].

use super::draft::Draft;
use super::{chemistry, equations, links, mechanics, triggers};

struct Feature {
    name: &'static str,
    chance: f64,
    /// Earlier features without which it makes no sense.
    needs: &'static [&'static str],
    add: fn(&mut Draft),
}

const fn feature(name: &'static str, chance: f64, needs: &'static [&'static str], add: fn(&mut Draft)) -> Feature {
    Feature { name, chance, needs, add }
}

const FEATURES: &[Feature] = &[
    feature("basics", 1.0, &[], basics),
    feature("neighbour orders", 0.4, &[], neighbour_orders),
    feature("serial sweep", 0.1, &[], serial_sweep),
    feature("stop", 0.1, &[], stop),
    feature("placements", 1.0, &[], placements),
    feature("walls", 0.5, &[], walls),
    feature("perimeter", 0.5, &[], perimeter),
    feature("act", 0.5, &[], act),
    feature("persistence", 0.4, &[], persistence),
    feature("drive", 0.3, &[], drive),
    feature("connected", 0.3, &[], connected),
    feature("growth", 0.6, &[], growth),
    feature("division", 0.7, &[], division),
    feature("fates", 0.7, &["division"], fates),
    feature("death", 0.5, &[], death),
    feature("transitions", 0.5, &[], transitions),
    feature("distributions", 0.6, &[], distributions),
    feature("hill rule", 0.6, &[], hill_rule),
    feature("formula rule", 0.5, &[], formula_rule),
    feature("field", 0.7, &[], chemistry::field),
    feature("secretion and uptake", 0.7, &["field"], chemistry::secretion_and_uptake),
    feature("barrier", 0.7, &["field", "walls"], chemistry::barrier),
    feature("chemotaxis", 0.6, &["field"], chemistry::chemotaxis),
    feature("tree", 0.7, &[], chemistry::tree),
    feature("organelles", 0.6, &["tree"], chemistry::organelles),
    feature("flows", 0.8, &["tree"], chemistry::flows),
    feature("flows of a field", 0.7, &["tree", "field"], chemistry::flows_of_a_field),
    feature("reactions", 0.7, &["tree"], chemistry::reactions),
    feature("formula rates", 0.5, &["tree"], chemistry::formula_rates),
    feature("reacting fields", 0.4, &["field"], chemistry::reacting_fields),
    feature("reactions among fields", 0.7, &["tree", "reacting fields"], chemistry::reactions_among_fields),
    feature("dose", 0.5, &["tree"], chemistry::dose),
    feature("set", 0.5, &[], set),
    feature("relabel", 0.4, &[], relabel),
    feature("remove", 0.4, &[], remove),
    feature("place", 0.4, &[], place),
    feature("triggers", 0.6, &[], triggers::triggers),
    feature("at division", 0.6, &["division"], triggers::at_division),
    feature("measures", 0.4, &[], triggers::measures),
    feature("entry at a rate", 0.3, &[], triggers::entry_at_a_rate),
    feature("units", 0.4, &[], units),
    feature("equations", 0.6, &[], equations::equations),
    feature("variables", 0.4, &[], equations::variables),
    feature("shape", 0.4, &[], mechanics::shape),
    feature("own temperature", 0.3, &[], mechanics::own_temperature),
    feature("pair adhesion", 0.4, &[], mechanics::pair_adhesion),
    feature("parts", 0.4, &[], mechanics::parts),
    feature("links", 0.5, &[], links::links),
    feature("outputs", 1.0, &[], outputs),
];

pub fn random_scene(seed: u64) -> Draft {
    let mut draft = Draft::new(seed);
    for Feature { name, chance, needs, add } in FEATURES {
        let is_possible = needs.iter().all(|needed| draft.has(needed));
        if draft.offer(name, if is_possible { *chance } else { 0.0 }) {
            add(&mut draft);
        }
    }
    draft
}

fn basics(draft: &mut Draft) {
    let temperature = draft.one_of(&["temperature: 0", "temperature: 8", "temperature: 20", "temperature: 35"]);
    draft.parts.settings.extend([temperature.into(), r#"constants: {"beta": 0.8}"#.into()]);
    for index in 0..3 {
        let adhesion = format!(r#"adhesion: {{"medium": {}, "*": {}}}"#, draft.whole(0..=4), draft.whole(0..=6));
        let volume = format!("volume: (target: {}, strength: {})", draft.whole(16..=30), draft.number(3.0, 20.0));
        draft.moving_kinds()[index].fields.extend([adhesion, volume, r#"custom: {"x": 1, "y": 0}"#.into()]);
    }
    draft.parts.wall.fields.push(r##"frozen: true, adhesion: {"*": 6}, colour: "#808080""##.into());
}

fn neighbour_orders(draft: &mut Draft) {
    // Wide neighbourhoods make a large lattice slow.
    let highest = if draft.is_large {
        2
    } else if draft.is_hexagonal {
        4
    } else {
        6
    };
    let [copy, contact, perimeter] = [(); 3].map(|()| draft.whole(1..=highest));
    draft.parts.settings.push(format!("neighbour_order: (copy: {copy}, contact: {contact}, perimeter: {perimeter})"));
}

/// With numbers that follow a constant, which the timeline sets.
fn units(draft: &mut Draft) {
    draft.parts.settings.push(r#"units: (site: "2 um", step: "30 s")"#.into());
    let target = format!("{} um^{}", 20 << draft.size.len(), draft.size.len());
    let kind = draft.any_kind();
    kind.fields.retain(|field| !field.starts_with("volume:"));
    kind.fields.push(format!(r#"volume: (target: "(0.7 + beta) * {target}", strength: "8 + beta")"#));
    kind.distributions.push(r#"(parameter: "custom.span", law: Uniform(min: "beta * min", max: "5 min"))"#.into());
    draft.parts.columns.push("age > 2 min".into());
    draft.schedule(r#"Set(path: "constants.beta", value: "1 min / 2 min")"#);
}

fn serial_sweep(draft: &mut Draft) {
    draft.parts.settings.push("sweep: Serial".into());
}

fn stop(draft: &mut Draft) {
    draft.parts.settings.push(format!(r#"stop: "time >= {} and cells > 0""#, draft.steps - 2));
}

fn placements(draft: &mut Draft) {
    let kinds = r#"{"stem": 2, "mature": 1, "guest": 1}"#;
    let side = if draft.size.len() == 2 { 5 } else { 3 };
    if draft.is_large {
        return draft.parts.cells.push(format!("Grid(kinds: {kinds}, side: {side})"));
    }
    let two_by_axis = draft.by_axis(|_, _| 2);
    let placement = match draft.one_of(&["Grid", "Blob by count", "Blob by radius", "Scatter"]) {
        "Grid" => format!("Grid(kinds: {kinds}, side: {side}, pitch: {}, count: {two_by_axis})", side + 1),
        "Blob by count" => format!("Blob(kinds: {kinds}, side: {side}, count: 7)"),
        "Blob by radius" => format!("Blob(kinds: {kinds}, side: {side}, radius: {})", 2 * side - 1),
        _ => r#"Scatter(kind: "stem", count: 3), Scatter(kind: "mature", count: 2)"#.into(),
    };
    draft.parts.cells.push(placement);
    let guest = small_box(draft, "guest");
    draft.parts.cells.push(guest);
}

/// It may wrap over a periodic edge.
fn small_box(draft: &mut Draft, kind: &str) -> String {
    let mut periodic = draft.periodic.clone().into_iter();
    let from = draft.by_axis(|draft, length| draft.whole(0..=length - if periodic.next().unwrap() { 1 } else { 4 }));
    format!(r#"Box(kind: "{kind}", from: {from}, size: {})"#, draft.by_axis(|draft, _| draft.whole(2..=4)))
}

/// A layer across the whole lattice.
fn walls(draft: &mut Draft) {
    let mut from = vec![0; draft.size.len()];
    let mut size = draft.size.clone();
    from[0] = draft.whole(1..=size[0] - 3);
    size[0] = draft.whole(1..=2);
    draft.parts.cells.push(format!(r#"Box(kind: "wall", from: {from:?}, size: {size:?})"#));
}

fn perimeter(draft: &mut Draft) {
    let perimeter = format!("perimeter: (target: {}, strength: {})", draft.whole(40..=200), draft.number(1e-3, 0.05));
    draft.any_kind().fields.push(perimeter);
}

fn act(draft: &mut Draft) {
    let act = format!("act: (max: {}, strength: {})", draft.whole(1..=20), draft.number(5.0, 60.0));
    draft.any_kind().fields.push(act);
    let mean = draft.one_of(&["act_mean: Geometric", "act_mean: Arithmetic"]);
    draft.parts.settings.push(mean.into());
}

fn persistence(draft: &mut Draft) {
    let persistence = format!("persistence: (strength: {}, memory: {})", draft.number(1.0, 20.0), draft.whole(1..=9));
    draft.any_kind().fields.push(persistence);
}

fn drive(draft: &mut Draft) {
    let drive = format!("drive: {}", draft.by_axis(|draft, _| f64::from(draft.whole(0..=10)) - 5.0));
    draft.any_kind().fields.push(drive);
    let on = draft.one_of(&["drive_on: Copies", "drive_on: Border", "drive_on: Centroid"]);
    draft.parts.settings.push(on.into());
}

fn connected(draft: &mut Draft) {
    let rule = draft.one_of(&["connected: true", "connected: Faces"]);
    draft.any_kind().fields.push(rule.into());
}

fn growth(draft: &mut Draft) {
    let growth = format!("growth: (rate: {}, {})", draft.number(0.1, 2.0), draft.one_of(&["", "limit: 40"]));
    draft.parts.stem.fields.push(growth);
}

fn division(draft: &mut Draft) {
    let cut = match draft.one_of(&["AcrossLongAxis", "AlongLongAxis", "Random", "Normal"]) {
        "Normal" => format!("Normal({})", draft.by_axis(|draft, _| draft.whole(1..=3))),
        cut => cut.into(),
    };
    let when = draft.one_of(&["min_volume: 12, rate: 0.1", "min_volume: 8, min_age: 5"]);
    draft.parts.stem.fields.push(format!("division: ({when}, cut: {cut})"));
}

fn fates(draft: &mut Draft) {
    let mode = draft.one_of(&["fate_mode: Weights", "fate_mode: Probabilities", "fate_tolerance: 1e-9"]);
    draft.parts.settings.push(mode.into());
    let [own, mixed, others] = [(); 3].map(|()| draft.number(0.05, 0.5));
    let fates = format!(r#"fates: {{"stem/stem": {own}, "stem/mature": {mixed}, "guest/mature": {others}}}"#);
    draft.parts.stem.fields.push(fates);
}

fn death(draft: &mut Draft) {
    let death = format!("death: (rate: {})", draft.number(0.01, 0.1));
    draft.parts.mature.fields.push(death);
}

fn transitions(draft: &mut Draft) {
    let [back, on] = [(); 2].map(|()| draft.number(0.01, 0.2));
    draft.parts.mature.fields.push(format!(r#"transitions: {{"stem": {back}, "guest": {on}}}"#));
}

fn distributions(draft: &mut Draft) {
    let law = draft.one_of(&[
        "Uniform(min: 8, max: 20)",
        "LogUniform(min: 4, max: 30)",
        "Normal(mu: 15, sigma: 5, lower: 5, upper: 30)",
        "LogNormal(mu: 2.5, sigma: 0.3)",
        "Log10Normal(mu: 1, sigma: 0.2, upper: 30)",
    ]);
    let parameter = draft.one_of(&["volume.target", "volume.strength", "adhesion.medium", "custom.x"]);
    let option = draft.one_of(&["", "redraw: true", "overwrite: true", "enabled: false"]);
    draft.any_kind().distributions.push(format!(r#"(parameter: "{parameter}", law: {law}, {option})"#));
}

/// Something of a cell or of the scene, which is never negative.
fn signal(draft: &mut Draft) -> &'static str {
    draft.one_of(&[
        "time + age + generation",
        "volume / perimeter",
        "free_surface",
        "neighbours + neighbours.stem",
        "centre.x + centre.y",
        "length + width + abs(axis.x)",
        "pieces",
        "cells + cells.mature",
    ])
}

fn hill_rule(draft: &mut Draft) {
    let signal = signal(draft);
    let effect = draft.one_of(&["Increases, saturation: 40", "Decreases, saturation: 1"]);
    let shape = format!("half_max: {}, power: {}", draft.number(0.1, 10.0), draft.whole(1..=8));
    let rule = format!(r#"Hill(parameter: "volume.strength", signal: "{signal}", effect: {effect}, {shape})"#);
    draft.any_kind().rules.push(rule);
}

fn formula_rule(draft: &mut Draft) {
    let signal = signal(draft);
    let parameter = draft.one_of(&["adhesion.guest", "custom.y", "transitions.wall"]);
    let rule = format!(r#"Formula(parameter: "{parameter}", value: "0.02 * min(1, beta * ({signal}))")"#);
    draft.any_kind().rules.push(rule);
}

fn set(draft: &mut Draft) {
    let action = draft.one_of(&[
        r#"Set(path: "temperature", value: 15)"#,
        r#"Set(path: "constants.beta", value: 0.1)"#,
        r#"Set(path: "kinds.stem.volume.target", value: 12)"#,
        r#"Set(path: "kinds.mature.volume.target", value: 0)"#,
        r#"Set(path: "kinds.guest.death", value: (rate: 0.05))"#,
    ]);
    draft.schedule(action);
}

fn relabel(draft: &mut Draft) {
    draft.schedule(r#"Relabel(kind: "stem", to: {"stem": 1, "mature": 1, "guest": 1}, when: "centre.y < 9")"#);
}

fn remove(draft: &mut Draft) {
    let action = draft.one_of(&[r#"Remove(when: "centre.x < 5")"#, r#"Remove(kind: "guest")"#]);
    draft.schedule(action);
}

fn place(draft: &mut Draft) {
    let mut cells = small_box(draft, "stem");
    if !draft.is_large {
        cells += draft.one_of(&["", r#", Scatter(kind: "mature", count: 1)"#]);
    }
    draft.schedule(&format!("Place(cells: [{cells}])"));
}

fn outputs(draft: &mut Draft) {
    let interval = draft.whole(5..=30);
    draft.parts.outputs.push(format!("checkpoint: {interval}"));
    let tables = ["cells", "populations", "contacts", "touching", "compartments"];
    for output in tables.into_iter().chain(["lattice", "fields", "vtk", "frames"]) {
        if draft.offer(&format!("output of {output}"), 0.4) {
            let interval = draft.whole(3..=12);
            draft.parts.outputs.push(format!("{output}: {interval}"));
        }
    }
    for choices in [
        &["", "lineage: true"][..],
        &["", "at: [1, 5]"],
        &[
            r#"colour_by: "kind""#,
            r#"colour_by: "cell", tracks: 9"#,
            r#"colour_by: "activity", tracks: 400, follow: 2, window: 14"#,
            r#"colour_by: "volume""#,
        ],
    ] {
        let output = draft.one_of(choices);
        if !output.is_empty() {
            draft.parts.outputs.push(output.into());
        }
    }
    draft.parts.columns.extend(["volume.target", "custom.x", "age", "track", "parent_track"].map(String::from));
}
