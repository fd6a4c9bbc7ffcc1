//! Chemistry acts where and when its species are: site by site, and through the step.

use morula::prelude::*;

use crate::field_edges::{dish, field};
use crate::support::{Desk, assert_near, finished};

fn in_dish(species: &str, processes: &str) -> String {
    format!(
        r#"chemistry: (species: [{species}], {processes},
            tree: (name: "blood", volume: 1e9, contents: {{"m": 1}}, children: [(name: "dish", volume: 8, lattice: true)]))"#
    )
}

#[test]
fn a_protease_digests_only_where_it_is() {
    for rate in [0.01, 1.0, 1e6] {
        let reaction = format!(
            r#"reactions: [(inside: ["dish"], reactants: {{"m": 1, "p": 1}}, products: {{"p": 1, "free": 2, "waste": 3}}, rate: {rate})]"#
        );
        let more = in_dish(r#""m", "p", "free", "waste""#, &reaction) + ", outputs: (compartments: 3)";
        let text = dish("[4, 2]", 3, r#""m": (initial: 1), "p": (gradient: [1, 0]), "free": ()"#, &more);
        let simulation = finished(&text);
        let matrix = field(&simulation, "m");
        for (x, (matrix, free)) in (0..4).zip(matrix.iter().zip(field(&simulation, "free"))) {
            assert_near(*matrix, (-3.0 * rate * f64::from(x)).exp(), 1e-4);
            assert_near(matrix + free / 2.0, 1.0, 1e-12);
        }
        let waste = simulation.get::<Amounts>(simulation.compartment("dish").unwrap()).unwrap()[3];
        assert_near(waste, 3.0 * (8.0 - matrix.iter().sum::<f64>()), 1e-9);
        if rate == 1.0 {
            let desk = Desk::with(&[("scene.ron", &text)]);
            desk.expect(0, "run scene.ron --out out");
            let report: serde_json::Value = serde_json::from_str(&desk.read("out/run.json")).unwrap();
            for species in ["free", "waste"] {
                assert_near(report["mass_balance"][species]["error"].as_f64().unwrap(), 0.0, 1e-9);
            }
        }
    }
}

#[test]
fn turnover_wears_a_pattern_down_with_or_without_a_flow() {
    let turnover = r#"reactions: [(inside: ["dish"], reactants: {"m": 1}, rate: 0.5), (inside: ["dish"], products: {"m": 1}, rate: 0.5)]"#;
    for flows in ["", r#", flows: [Passive(across: "dish", species: "m", permeability: 1e-9)]"#] {
        let more = in_dish(r#""m""#, &format!("{turnover}{flows}"));
        let values = field(&finished(&dish("[3, 1]", 4, r#""m": (gradient: [1, 0])"#, &more)), "m");
        (-1..).zip(values).for_each(|(x, value)| assert_near(value, 1.0 + f64::from(x) * (-2_f64).exp(), 1e-4));
    }
}

#[test]
fn a_rate_among_fields_reads_them_at_the_site() {
    let reaction = r#"reactions: [(inside: ["dish"], reactants: {"m": 1}, rate: "species.m.dish")]"#;
    let values = field(&finished(&dish("[3, 1]", 2, r#""m": (gradient: [1, 0])"#, &in_dish(r#""m""#, reaction))), "m");
    values.into_iter().zip([0.0, 1.0 / 3.0, 0.4]).for_each(|(value, wanted)| assert_near(value, wanted, 1e-4));
}

/// The last concentration of `a` in a cell of four sites, and in its core, which both start with 1.
fn in_a_cell(processes: &str, signal: &str) -> f64 {
    let more = format!(
        r#"kinds: {{"c": (frozen: true, custom: {{"k": 2}}, contents: {{"a": 1}}, organelles: [(name: "core", share: 0.5, contents: {{"a": 1}})])}},
        cells: [Box(kind: "c", from: [0, 0], size: [2, 2])],
        chemistry: (species: ["a"], tree: (name: "bath", volume: 1e12, lattice: true), {processes})"#
    );
    finished(&dish("[2, 2]", 3, "", &more)).values(signal).unwrap()[0]
}

#[test]
fn a_rate_follows_its_species_through_the_step() {
    let loss = |place: &str, rate: &str| {
        format!(r#"reactions: [(inside: ["{place}"], reactants: {{"a": 1}}, rate: "{rate}")]"#)
    };
    let made = |rate: &str| format!(r#"reactions: [(inside: ["c"], products: {{"a": 1}}, rate: "{rate}")]"#);
    for (processes, signal, wanted) in [
        (loss("c", "k * species.a"), "species.a", 1.0 / 7.0),
        (loss("c", "1e6 * species.a"), "species.a", 1.0 / 3_000_001.0),
        (loss("core", "k * species.a.core"), "species.a.core", 1.0 / 7.0),
        (loss("c", "if(species.a > 0, species.a, 0)"), "species.a", 0.25),
        (made("3 - species.a"), "species.a", 3.0 - 2.0 * (-3_f64).exp()),
        (made("1e5 * (3 - species.a)"), "species.a", 3.0),
        (
            r#"flows: [Passive(across: "c", species: "a", permeability: "4 * species.a")]"#.into(),
            "species.a",
            1.0 / 7.0,
        ),
        (
            r#"flows: [Transport(across: "c", moves: {"a": -1}, rate: "species.a")]"#.into(),
            "species.a",
            (-1.5_f64).exp(),
        ),
    ] {
        assert_near(in_a_cell(&processes, signal) / wanted, 1.0, 1e-3);
    }
    let fixed = r#"reactions: [(inside: ["blood"], reactants: {"m": 1}, rate: "2 * species.m.blood")]"#;
    let simulation = finished(&dish("[2, 2]", 3, "", &in_dish(r#""m""#, fixed)));
    assert_near(simulation.get::<Amounts>(simulation.compartment("blood").unwrap()).unwrap()[0] * 7e-9, 1.0, 1e-3);
}

#[test]
fn a_rate_with_a_threshold_holds_its_species_there() {
    let thermostat = r#"reactions: [(inside: ["c"], products: {"a": 1}, rate: "species.a < 1.5"),
        (inside: ["c"], reactants: {"a": 1}, rate: 0.2)]"#;
    assert_near(in_a_cell(thermostat, "species.a"), 1.5, 1.0 / 32.0);
}

#[test]
fn a_flow_reaches_the_sites_that_it_names_and_no_wall() {
    let cells = r#"kinds: {"wall": (frozen: true, diffusion: {"m": 0}), "cell": (frozen: true)},
        cells: [Box(kind: "wall", from: [1, 0], size: [1, 1]), Box(kind: "cell", from: [0, 0], size: [1, 1])]"#;
    for (diffusion, at, wanted) in [
        (1, "", [2.0, 0.0, 2.0]),
        (1, r#"at: "medium""#, [0.0, 0.0, 4.0]),
        (1, r#"at: "wall""#, [0.0; 3]),
        (0, "", [4.0 / 3.0; 3]),
    ] {
        let flow = format!(r#"flows: [Transport(across: "dish", moves: {{"m": 1}}, rate: 2, {at})]"#);
        let more = format!("{cells}, {}", in_dish(r#""m""#, &flow));
        let values = field(&finished(&dish("[3, 1]", 2, &format!(r#""m": (diffusion: {diffusion})"#), &more)), "m");
        values.into_iter().zip(wanted).for_each(|(value, wanted)| assert_near(value, wanted, 1e-9));
    }
}
