//! Named formulas, and the measures of a whole scene.

use morula::prelude::*;

use crate::support::*;

const SCENE: &str = r#"(lattice: (size: [30, 30]), temperature: 10, steps: 10, seed: 1, constants: {"k": 2},
    formulas: {"large": "volume > 10 * k", "twice": "2 * large"},
    measures: {"cells": "cells.a", "=large": "total(twice)", "none": "cells.b / cells.b", "target": "mean(volume.target)"},
    kinds: {"a": (volume: (target: 1, strength: 9), rules: [Formula(parameter: "volume.target", value: "30")]), "b": ()},
    cells: [Grid(kinds: {"a": 1}, side: 5, pitch: 9, count: 2)],
    outputs: (populations: 4))"#;

#[test]
fn measures_go_into_a_table_a_plot_and_the_report() {
    let desk = Desk::with(&[("s.ron", SCENE)]);
    desk.expect(0, "run s.ron --out whole");
    let lines = ["0", "4", "8", "10"].map(|step| format!("{step},4,8,,30\n")).concat();
    assert_eq!(desk.read("whole/measures.csv"), format!("step,cells,'=large,none,target\n{lines}"));
    let report: serde_json::Value = serde_json::from_str(&desk.read("whole/run.json")).unwrap();
    assert_eq!(report["measures"], serde_json::json!({"cells": 4.0, "=large": 8.0, "none": null, "target": 30.0}));
    let plot = desk.read("whole/measures.svg");
    assert_eq!(
        roxmltree::Document::parse(&plot)
            .unwrap()
            .root()
            .descendants()
            .filter(|node| node.is_text() && node.text().unwrap().contains("=large"))
            .count(),
        1
    );

    desk.expect(0, "run s.ron --out halves --steps 5 --set outputs.checkpoint=99");
    assert!(desk.expect(2, "resume halves --steps 10 --set measures.more=1").contains("other columns"));
    desk.expect(0, "resume halves --steps 10");
    assert_eq!(desk.read("halves/measures.csv"), desk.read("whole/measures.csv"));
}

#[test]
fn a_sweep_lists_each_runs_last_measures() {
    let desk = Desk::with(&[("s.ron", SCENE)]);
    desk.expect(0, "sweep s.ron --vary constants.k=2,9 --out grid");
    let runs = rows(&desk.read("grid/runs.csv"));
    let column = |name: &str| Vec::from_iter(runs.iter().map(|run| run[name].as_str()));
    assert_eq!([column("measures.cells"), column("'=large"), column("none")], [["4", "4"], ["8", "0"], ["", ""]]);
}

#[test]
fn a_named_formula_can_change_during_a_run() {
    let mut simulation = start(SCENE);
    assert_eq!(simulation.values("twice").unwrap(), [2.0; 4]);
    simulation.set("formulas.large", r#""id * k""#).unwrap();
    simulation.set("constants.k", 3).unwrap();
    assert_eq!(simulation.table("measures").unwrap().rows[0][2].to_string(), "60");
}

#[test]
fn mistakes_in_names_are_explained() {
    for (path, value, cause) in [
        ("formulas.large", r#""twice""#, "defined by itself"),
        ("formulas.unused", r#""volum""#, "did you mean `volume`"),
        ("formulas.age", "1", "is a signal"),
        ("formulas.k", "1", "cannot name a formula"),
        ("measures.step", "1", "first column"),
        ("measures.size", r#""large""#, "belongs to no cell"),
        ("timeline", r#"[(at: 1, when: "1", actions: [])]"#, "either `at`"),
        ("timeline", r#"[(at: 1, actions: [Set(path: "measures.x", value: 1)])]"#, "cannot change"),
    ] {
        let mistake = Scene::from_text(SCENE).set(path, value).unwrap().check().unwrap_err().to_string();
        assert!(mistake.contains(cause), "{mistake}");
    }
}
