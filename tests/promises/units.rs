//! A scene in real units is the scene that one would convert by hand, and a wrong dimension is refused.

use morula::prelude::*;

use crate::support::*;

/// Each `<real|plain>` is one number in both ways, for sites of 5 um and steps of 6 min. `^D` is the lattice's power.
const BOTH_WAYS: &str = r#"(UNITS lattice: (size: [<"0.15 mm"|30>, <"side"|14> Z<"side"|14>], periodic: [X]),
    constants: {"side": <"71 um"|14.2>, "cell": <"2 * half"|24>, "half": <"12 * (5 um)^D"|12>, "slow": <"0.1 / hour"|0.01>},
    temperature: <"2 * 5"|10>, steps: <"3 hour"|30>, seed: <"6 + 1"|7>, stop: <"time > 1 day"|"time > 240">,
    neighbour_order: (copy: <"1 + 1"|2>),
    fields: {"food": (diffusion: <"50 um^2 / min"|12>, decay: <"slow"|0.01>, initial: <"1 / 2"|0.5>, edge: <"1"|1>)},
    kinds: {"a": (
        adhesion: {"*": <"8 / 2"|4>}, volume: (target: <"cell"|24>, strength: 4), act: (max: <"1 hour"|10>, strength: 20),
        growth: (rate: <"cell / 2 hour"|1.2>), division: (min_volume: <"1.5 * cell"|36>, min_age: <"1800 s"|5>),
        uptake: {"food": <"1 / 2 hour"|0.05>}, custom: {"old": 0}, organelles: [(name: "core", share: <"1 / 4"|0.25>)],
        distributions: [(parameter: "death.rate", law: Uniform(min: 0, max: <"slow"|0.01>))],
        rules: [
            Hill(parameter: "act.max", signal: "age", effect: Decreases, saturation: <"12 min"|2>, half_max: <"1 hour"|10>, power: 2),
            Formula(parameter: "custom.old", value: <"age >= 42 min"|"age >= 7">),
        ],
        triggers: [(rate: <"5 * slow"|0.05>, actions: [Assign({"volume.target": <"cell"|"24">})])],
    )},
    cells: [Grid(kinds: {"a": <"1"|1>}, side: <"16 um"|3>, pitch: <"30 um"|6>, count: <"4 / 2"|2>)],
    chemistry: (species: ["s", "t"], tree: (name: "dish", volume: <"1000 * cell"|24000>, lattice: true, contents: {"s": <"2"|2>}),
        flows: [Passive(across: "a", species: "s", permeability: <"half / 6 min"|12>)],
        reactions: [(reactants: {"s": 1}, products: {"t": <"2"|2>}, rate: <"slow"|0.01>)]),
    timeline: [(at: <"20 min"|3>, every: <"1 hour"|10>, until: <"2 hour"|20>, actions: [
        Dose(into: "dish", species: "s", amount: <"cell"|24>), Set(path: "kinds.a.division.min_age", value: <"1 hour"|10>)])],
    outputs: (cells: <"1 hour"|10>, populations: <"6 min"|1>, frames: <"1 day"|240>, at: [<"30 min"|5>], columns: ["custom.old"]))"#;

fn scene(axes: usize, is_real: bool) -> String {
    let mut text = BOTH_WAYS.replace("UNITS", if is_real { r#"units: (site: "5 um", step: "0.1 hour"),"# } else { "" });
    text = text.replace("^D", &format!("^{axes}"));
    text = if axes == 2 { text.replace(r#"Z<"side"|14>"#, "") } else { text.replace(" Z<", ", <") };
    while let Some((before, rest)) = text.split_once("<\"") {
        let (real, rest) = rest.split_once('|').unwrap();
        let end = if rest.starts_with('"') { rest.find("\">").unwrap() + 1 } else { rest.find('>').unwrap() };
        let number = if is_real { format!("\"{real}") } else { rest[..end].into() };
        text = format!("{before}{number}{}", &rest[end + 1..]);
    }
    text
}

#[test]
fn a_scene_in_units_runs_to_the_bit_as_the_one_converted_by_hand() {
    for axes in [2, 3] {
        let desk = Desk::with(&[("real.ron", &scene(axes, true)), ("plain.ron", &scene(axes, false))]);
        desk.expect(0, "run real.ron --out real");
        desk.expect(0, "run plain.ron --out plain");
        for table in ["cells.csv", "events.csv", "populations.csv"] {
            assert_eq!(desk.read(&format!("real/{table}")), desk.read(&format!("plain/{table}")));
        }
        assert!(desk.read("real/events.csv").contains("division"));
        let report = |folder| serde_json::from_str::<serde_json::Value>(&desk.read(&format!("{folder}/run.json")));
        let [real, plain] = ["real", "plain"].map(|folder| report(folder).unwrap());
        assert_eq!(real["state_hash"], plain["state_hash"]);
        assert_eq!(
            real["units"].to_string(),
            r#"{"site":"5 um","step":"6 min","site_um":5.0,"step_s":360.0,"columns":{"cells":{},"measures":{}}}"#
        );
        assert!(plain.get("units").is_none());
        assert!(desk.read("real/populations.svg").contains("time (hour)"));
    }
}

#[test]
fn the_command_line_takes_the_last_step_as_a_time() {
    let desk = Desk::with(&[("real.ron", &scene(2, true)), ("plain.ron", &scene(2, false))]);
    assert!(desk.expect(0, "run real.ron --steps 30min --set outputs.checkpoint=5 --out run").contains("at step 5 "));
    assert!(desk.expect(0, "resume run --steps 1hour").contains("at step 10 "));
    for (start, out) in [("real.ron", "fresh"), ("run", "branched")] {
        desk.expect(0, &format!("sweep {start} --steps 2hour --out {out}"));
        desk.expect(0, &format!("sweep {start} --steps 20 --out {out}-plain"));
        assert_eq!(desk.read(&format!("{out}/runs.csv")), desk.read(&format!("{out}-plain/runs.csv")));
    }
    assert!(desk.expect(2, "run real.ron --steps 3um").contains("must be a time"));
    assert!(desk.expect(2, "run real.ron --steps 2.5").contains("a step's number"));
    assert!(desk.expect(2, "run plain.ron --steps 1hour").contains("units"));
}

#[test]
fn check_tells_what_each_quantity_became() {
    let summary = Scene::from_text(&scene(2, true)).check().unwrap();
    for line in [
        "units: a site is 5 um and a step 6 min, so the lattice is 150 um x 70 um and the run 3 hour",
        "constants.side: 71 um = 14.2 sites",
        "lattice.size.1: side = 14 sites",
        "steps: 3 hour = 30 steps",
        "kinds.a.growth.rate: cell / 2 hour = 1.2 sites per step",
        "fields.food.diffusion: 50 um^2 / min = 12 sites^2 per step",
        "chemistry.reactions.0.rate: slow = 0.01 per step",
    ] {
        assert!(summary.contains(line), "{line}\n{summary}");
    }
}

fn verdict(axes: usize, path: &str, formula: &str) -> Result<String, String> {
    let mut scene = Scene::from_text(&scene(axes, true));
    scene.set(path, format!("{formula:?}")).unwrap().check().map_err(|error| error.to_string())
}

#[test]
fn a_wrong_dimension_is_refused_with_both_named() {
    for (axes, path, formula, wanted) in [
        (2, "kinds.a.volume.target", "3 hour", "`target` must be an area (length^2), and `3 hour` is a time"),
        (3, "kinds.a.volume.target", "400 um^2", "a volume (length^3) on a lattice in 3D, and `400 um^2` is an area"),
        (2, "kinds.a.volume.target", "2 * slow", "is a rate (1 / time)"),
        (2, "kinds.a.volume.strength", "1 um", "must be a plain number, without units"),
        (2, "kinds.a.perimeter.target", "80 um", "is a length"),
        (2, "kinds.a.rules.0.half_max", "side", "must be a time"),
        (2, "kinds.a.distributions.0.law.max", "1 hour", "must be a rate"),
        (2, "kinds.a.triggers.0.rate", "age / 3 hour * 1 s", "must be a rate"),
        (2, "chemistry.flows.0.permeability", "slow", "must be an area per time (length^2 / time)"),
        (2, "chemistry.reactions.0.rate", "1 hour", "must be a rate"),
        (2, "fields.food.diffusion", "1 um / s", "is a speed"),
        (2, "cells.0.count", "10 um", "plain number"),
        (2, "timeline.0.at", "1 mm", "must be a time"),
        (
            2,
            "kinds.a.rules.1.value",
            "age > 3 um",
            "`>` needs values of one dimension, and here has a time and a length",
        ),
        (2, "kinds.a.rules.1.value", "min(speed, 1 um)", "a speed (length / time) and a length"),
        (2, "kinds.a.rules.1.value", "perimeter > side", "a plain number, without units and a length"),
        (2, "stop", "exp(slow) > mean(age)", "the value in `exp` must be a plain number"),
        (2, "stop", "mean(volume) > 1 hour", "an area (length^2) and a time"),
        (2, "kinds.a.equations.act.max", "1 hour", "the rate of change of `max` must be a plain number"),
        (2, "kinds.a.noise.custom.old", "1 / hour", "`noise` must be a plain number"),
        (2, "kinds.a.triggers.0.rate", "-1 / hour", "at least 0"),
        (2, "steps", "3 hours", "`hours`; the units are"),
        (2, "units.site", "5 min", "must be a length"),
        (2, "units.step", "5", "needs a unit"),
        (2, "units.step", "0 s", "above 0"),
    ] {
        let message = verdict(axes, path, formula).expect_err(formula);
        assert!(message.contains(wanted), "{message}");
    }
    let message = Scene::from_text(&scene(2, false)).set("steps", "\"1 day\"").unwrap().check().unwrap_err();
    assert!(message.to_string().contains("the scene needs `units"), "{message}");
}

#[test]
fn bare_numbers_custom_values_and_concentrations_fit_any_dimension() {
    for formula in [
        "0.01 * volume",
        "age",
        "old / hour",
        "field.food * 3 um",
        "0.1 * neighbours / hour",
        "slow * (old < 5) + 0.001",
        "volume / 400 / hour",
        "0.01 * (volume / cell)",
        "slow * hill(age, 1 hour, 2) * exp(-slow * age)",
        "if(sqrt(volume) > side, 1 / day, speed / side)",
        "((8 um^3)^(1 / 3) / 2 um) / min",
    ] {
        verdict(2, "kinds.a.triggers.0.rate", formula).unwrap();
    }
}

#[test]
fn a_log_normal_takes_the_logarithm_of_a_quantity_and_units_may_be_constants() {
    let text = r#"(units: (site: "grain", step: "1 s"), constants: {"grain": "5 um"}, temperature: 1, steps: 0,
        lattice: (size: ["0.1 mm", "0.1 mm"]), cells: [Box(kind: "a", from: [0, 0], size: [2, 2])],
        kinds: {"a": (distributions: [(parameter: "volume.target", law: LogNormal(mu: "ln(400 um^2)", sigma: 0))])})"#;
    for (grain, sites) in [("5 um", 16.0), ("2000 nm", 100.0)] {
        let simulation = start(&text.replace("\"5 um\"", &format!("{grain:?}")));
        assert_near(simulation.values("volume.target").unwrap()[0], sites, 1e-12);
    }
}

#[test]
fn a_picture_has_a_scale_bar_of_a_round_length() {
    // 30 sites of 12 pixels make a picture 420 wide, in which the bar is 20 um, which is 4 sites, or else 5 sites.
    for (is_real, sites) in [(true, 4), (false, 5)] {
        let picture = start(&scene(2, is_real)).picture(None).unwrap();
        let row = picture.pixels.chunks(picture.width).nth(12 + 14 * 12 + 12 + 6).unwrap();
        let from_right = row.iter().rev().skip(12);
        assert_eq!(from_right.take_while(|pixel| **pixel != picture.pixels[0]).count(), sites * 12);
    }
}

#[test]
fn the_command_line_and_a_table_take_a_quantity_that_has_lost_its_quotes() {
    let desk = Desk::with(&[("s.ron", &scene(2, true)), ("t.csv", "kinds.a.act.max\n12 min\n")]);
    let mut sweep = desk.command("sweep s.ron --table t.csv --out grid --set");
    sweep.0.args(["outputs.cells=2 hour", "--vary", "steps=6 min,0.5 hour"]);
    assert!(sweep.output().unwrap().status.success());
    let steps: Vec<_> = rows(&desk.read("grid/runs.csv")).iter().map(|run| run["steps"].clone()).collect();
    assert_eq!(steps, ["1", "5"]);
}
