//! One constant can drive many numbers, and setting it during a run sets each of them.

use morula::prelude::*;

use crate::support::*;

const SCENE: &str = r#"(lattice: (size: ["wide", 20]), temperature: "grip * 2", steps: 30, seed: 1,
    constants: {"size": "2 * half", "half": 10, "grip": 4, "wide": 30, "many": 3, "often": 5, "flow": 0},
    kinds: {
        "a": (adhesion: {"*": "grip"}, volume: (target: "size", strength: 5), growth: (rate: 0.5), death: (rate: "flow / 10"),
            secretion: {"f": "flow"}, custom: {"seen": 0}, rules: [Formula(parameter: "custom.seen", value: "size + flow")]),
    },
    fields: {"f": (diffusion: "grip")},
    chemistry: (species: ["s"], reactions: [(products: {"s": "grip"}, rate: "flow")]),
    cells: [Scatter(kind: "a", count: "many")],
    outputs: (cells: "often"))"#;

fn after_ten_steps() -> Simulation {
    let mut simulation = start(SCENE);
    simulation.advance(10).unwrap();
    simulation
}

#[test]
fn setting_a_constant_is_setting_each_number_that_uses_it() {
    let mut by_number = after_ten_steps();
    for (path, value) in [
        ("kinds.a.volume.target", "14"),
        ("temperature", "12"),
        ("kinds.a.adhesion.*", "6"),
        ("fields.f.diffusion", "6"),
        ("chemistry.reactions.0.products.s", "6"),
        ("chemistry.reactions.0.rate", "\"0.25\""),
        ("kinds.a.death.rate", "0.025"),
        ("kinds.a.secretion.f", "0.25"),
        ("kinds.a.rules.0.value", "14.25"),
    ] {
        by_number.set(path, value).unwrap();
    }
    by_number.run().unwrap();

    let mut by_constant = after_ten_steps();
    for (name, value) in [("half", 7.0), ("grip", 6.0), ("flow", 0.25)] {
        by_constant.set(&format!("constants.{name}"), value).unwrap();
    }
    let mut resumed = Simulation::from_checkpoint(&by_constant.checkpoint().unwrap(), Options::default()).unwrap();
    by_constant.run().unwrap();
    resumed.run().unwrap();
    assert_eq!(by_constant.state_hash(), by_number.state_hash());
    assert_eq!(resumed.state_hash(), by_number.state_hash());

    let settings = r#"Set(path: "constants.half", value: 7), Set(path: "constants.grip", value: "half - 1"),
        Set(path: "constants.flow", value: 0.25)"#;
    let mut on_timeline =
        start(&SCENE.replace("outputs:", &format!("timeline: [(at: 10, actions: [{settings}])], outputs:")));
    on_timeline.advance(12).unwrap();
    assert_eq!(on_timeline.values("custom.seen").unwrap()[0], 14.25);
    assert!(on_timeline.values("volume.target").unwrap()[0] < 16.0);
    assert!(on_timeline.values("field.f").unwrap()[0] > 0.0);
}

#[test]
fn living_cells_follow_even_the_same_value_until_the_number_no_longer_uses_the_constant() {
    let mut simulation = after_ten_steps();
    let target = |simulation: &Simulation| simulation.values("volume.target").unwrap()[0];
    simulation.set("constants.grip", 5).unwrap();
    assert_eq!(target(&simulation), 25.0);
    simulation.set("constants.half", 10).unwrap();
    assert_eq!(target(&simulation), 20.0);
    simulation.set("kinds.a.volume.target", 30).unwrap();
    simulation.advance(2).unwrap();
    simulation.set("constants.half", 4).unwrap();
    assert_eq!(target(&simulation), 31.0);
    simulation.set("kinds.a.volume.target", "\"often\"").unwrap();
    simulation.set("constants.often", 9).unwrap();
    assert_eq!(target(&simulation), 9.0);
}

#[test]
fn a_constant_is_refused_where_a_number_that_uses_it_cannot_change() {
    let first = after_ten_steps();
    let resumed = Simulation::from_checkpoint(&first.checkpoint().unwrap(), Options::default()).unwrap();
    for mut simulation in [first, resumed] {
        let before = simulation.state_hash();
        for (name, value, cause) in [
            ("wide", "40", "cannot change during a run"),
            ("many", "4", "`cells.0.count` uses `many`, and the first placements cannot change"),
            ("half", "-1", "`volume.target` must be at least 0"),
            ("half", "\"size\"", "cycle"),
        ] {
            let message = simulation.set(&format!("constants.{name}"), value).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
        assert_eq!(simulation.state_hash(), before);
    }
    let timeline = r#"timeline: [(at: 3, actions: [Set(path: "constants.often", value: 2)])], outputs:"#;
    let message = Scene::from_text(&SCENE.replace("outputs:", timeline)).check().unwrap_err().to_string();
    assert!(message.contains("`outputs.cells` uses `often`, and the timeline cannot change"), "{message}");
}

#[test]
fn a_sweep_and_a_resume_set_constants() {
    let desk = Desk::with(&[("s.ron", SCENE)]);
    desk.expect(0, "sweep s.ron --vary constants.many=1,2.4,4.6 --steps 2 --out grid");
    let cells: Vec<_> = rows(&desk.read("grid/runs.csv")).iter().map(|run| run["cells"].clone()).collect();
    assert_eq!(cells, ["1", "2", "5"]);
    desk.expect(
        0,
        r#"run s.ron --steps 10 --out run --set outputs.checkpoint=10 --set outputs.columns=["volume.target"]"#,
    );
    desk.expect(2, "resume run --steps 12 --set constants.many=4");
    desk.expect(0, "resume run --steps 12 --set constants.many=3 --set constants.half=4");
    assert_eq!(rows(&desk.read("run/cells.csv")).last().unwrap()["volume.target"], "9");
}

#[test]
fn a_cycle_is_named_and_a_long_chain_is_no_danger() {
    let with = |constants: &str| {
        let text = format!(
            r#"(lattice: (size: [9, 9]), temperature: 1, steps: "c0", kinds: {{}}, constants: {{{constants}}})"#
        );
        Scene::from_text(&text).check().map_err(|error| error.to_string())
    };
    assert!(with(r#""c0": "a", "a": "b + 1", "b": "2 * a""#).unwrap_err().contains("in a cycle: a -> b -> a"));
    assert!(with(r#""c0": "1 / 0""#).unwrap_err().contains("must be a finite number"));
    assert!(with(r#""c0": "cells""#).unwrap_err().contains("can only use constants"));
    let chain: String = (0..20_000).map(|n| format!(r#""c{n}": "c{} + 1", "#, n + 1)).collect();
    assert!(with(&(chain + r#""c20000": 0"#)).unwrap().contains("run: 20000 steps"));
}
