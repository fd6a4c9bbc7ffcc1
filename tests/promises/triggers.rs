//! Triggers, `at_division`, and the timeline's conditions and drawn counts.

use morula::prelude::*;

use crate::support::*;

/// Frozen cells of the kind `a`, 2 sites a side, which fill a periodic lattice.
fn sheet(size: &str, kind: &str, more: &str) -> String {
    format!(
        r#"(lattice: (size: {size}, periodic: [X, Y]), neighbour_order: (perimeter: 1), temperature: 1, steps: 30, seed: 1,
            kinds: {{"a": (frozen: true, custom: {{"n": 0, "m": 5}}, {kind}), "b": (frozen: true, custom: {{"n": 0}})}},
            cells: [Grid(kinds: {{"a": 1}}, side: 2)], {more})"#
    )
}

const COUNT: &str = r#"Assign({"custom.n": "n + 1"})"#;

fn counts(simulation: &Simulation) -> Vec<f64> {
    simulation.values("custom.n").unwrap()
}

#[test]
fn a_condition_fires_each_time_it_turns_true_also_across_a_checkpoint() {
    let text = sheet("[4, 4]", &format!(r#"triggers: [(when: "mod(time, 10) < 6", actions: [{COUNT}])]"#), "");
    let mut simulation = start(&text);
    for (step, fired) in [(1, 1.0), (9, 1.0), (10, 2.0), (13, 2.0), (19, 2.0), (20, 3.0)] {
        simulation = Simulation::from_checkpoint(&simulation.checkpoint().unwrap(), Options::default()).unwrap();
        simulation.advance(step - simulation.clock().step()).unwrap();
        assert_eq!(counts(&simulation), [fired; 4], "step {step}");
    }
}

#[test]
fn only_a_changed_condition_starts_untested() {
    let triggers = format!(r#"triggers: [(when: "time > k", actions: [{COUNT}])]"#);
    let mut simulation = start(&sheet("[4, 4]", &triggers, r#"constants: {"k": 0}"#));
    for (path, value, fired) in [
        ("temperature", "2", 1.0),
        ("constants.k", "0.5", 1.0),
        ("kinds.a.triggers.0.actions.0.0.custom.n", r#""n + 10""#, 1.0),
        ("kinds.a.triggers.0.when", r#""time > 2 * k""#, 11.0),
        ("constants.k", "100", 11.0),
        ("constants.k", "0", 21.0),
    ] {
        simulation.set(path, value).unwrap();
        simulation.advance(2).unwrap();
        assert_eq!(counts(&simulation)[0], fired, "{path}");
    }
}

#[test]
fn a_rate_fires_with_its_probability_while_the_condition_holds() {
    // Outside the condition the rate may be anything.
    let triggers = format!(r#"triggers: [(when: "time <= 20", rate: "if(time <= 20, 0.3, -1)", actions: [{COUNT}])]"#);
    let counts = counts(&finished(&sheet("[40, 40]", &triggers, "")));
    let chance = 1.0 - (-0.3_f64).exp();
    let variance = 20.0 * chance * (1.0 - chance);
    assert_near(mean(counts.iter().copied()), 20.0 * chance, 4.0 * (variance / 400.0).sqrt());
    let spread = mean(counts.iter().map(|count| (count - 20.0 * chance).powi(2)));
    assert_near(spread, variance, 4.0 * variance * (2.0 / 400.0_f64).sqrt());
}

#[test]
fn an_assignment_reads_all_before_it_sets_any_and_totals_as_they_were() {
    let swap = r#"Assign({"custom.n": "m + total(n)", "custom.m": "n + 1"})"#;
    let simulation = finished(&sheet("[4, 4]", &format!(r#"triggers: [(when: "1", actions: [{swap}, {COUNT}])]"#), ""));
    assert_eq!([counts(&simulation), simulation.values("m").unwrap()], [[6.0; 4], [1.0; 4]]);
}

fn hunters(cells: &str, actions: &str, size: &str) -> String {
    format!(
        r#"(lattice: (size: {size}, periodic: [X]), neighbour_order: (perimeter: 1), temperature: 1, steps: 400, seed: 1,
            kinds: {{"prey": (frozen: true, custom: {{"n": 0}}),
                "T": (frozen: true, custom: {{"n": 0}}, triggers: [(rate: 1e9, with: "prey", actions: [{actions}])])}},
            cells: [{cells}])"#
    )
}

#[test]
fn the_partner_is_drawn_by_shared_perimeter_across_a_periodic_edge() {
    let cells = r#"Box(kind: "T", from: [0, 0, 0], size: [2, 3, 1]), Box(kind: "prey", from: [-2, 0, 0], size: [2, 3, 1]),
        Box(kind: "prey", from: [2, 0, 0], size: [2, 1, 1]), Box(kind: "prey", from: [5, 0, 0], size: [1, 1, 1])"#;
    let hits = counts(&finished(&hunters(cells, &format!("Other([{COUNT}])"), "[10, 4, 2]")));
    assert_eq!([hits[0], hits[1] + hits[2], hits[3]], [0.0, 400.0, 0.0]);
    assert_near(hits[1], 300.0, 4.0 * (400.0 * 0.75 * 0.25_f64).sqrt());
}

#[test]
fn a_prey_dies_once_by_the_hunter_with_the_lower_id_and_its_cause_stays_text() {
    let cells = r#"Box(kind: "T", from: [4, 0], size: [2, 2]), Box(kind: "prey", from: [2, 0], size: [2, 2]),
        Box(kind: "T", from: [0, 0], size: [2, 2])"#;
    let text = hunters(cells, &format!(r#"Other([Die(cause: "=bitten, \"twice\"")]), {COUNT}"#), "[10, 4]");
    assert_eq!(counts(&finished(&text)), [1.0, 0.0]);
    let desk = Desk::with(&[("s.ron", &text)]);
    desk.expect(0, "run s.ron --steps 3 --out out");
    let events = rows(&desk.read("out/events.csv"));
    assert_eq!(events.len(), 1);
    assert_eq!([&events[0]["event"], &events[0]["cell"], &events[0]["cause"]], ["death", "2", "'=bitten, \"twice\""]);
}

#[test]
fn a_cell_that_changes_kind_starts_untested_and_keeps_what_is_assigned_afterwards() {
    let text = r#"(lattice: (size: [4, 4]), temperature: 1, steps: 5, seed: 1,
        kinds: {"a": (frozen: true, custom: {"n": 0}, triggers: [(when: "1", actions: [Become("b"), Assign({"custom.m": "n + 7"})])]),
            "b": (frozen: true, custom: {"n": 0}, distributions: [(parameter: "custom.m", law: Uniform(min: 0, max: 1))],
                triggers: [(when: "1", actions: [Assign({"custom.n": "n + 1"})])])},
        cells: [Box(kind: "a", from: [0, 0], size: [2, 2])])"#;
    let simulation = finished(text);
    assert_eq!(["is.b", "n", "m"].map(|name| simulation.values(name).unwrap()), [[1.0], [1.0], [7.0]]);
}

#[test]
fn both_halves_start_untested_and_are_assigned_from_their_mother() {
    let text = r#"(lattice: (size: [16, 16]), temperature: 1, steps: 2, seed: 1,
        kinds: {"a": (frozen: true, custom: {"share": 8, "size": 0, "luck": 0}, triggers: [(when: "generation < 5", actions: [Divide, Divide])],
            distributions: [(parameter: "custom.size", law: Uniform(min: 0, max: 1), redraw: true)],
            at_division: {"custom.share": "if(half == 0, 0.75, 0.25) * share", "custom.size": "volume", "custom.luck": "uniform(0, 1)"})},
        cells: [Box(kind: "a", from: [0, 0], size: [8, 8])])"#;
    let mut simulation = finished(text);
    assert_eq!(simulation.values("share").unwrap(), [4.5, 1.5, 1.5, 0.5]);
    assert_eq!(simulation.values("size").unwrap(), [32.0; 4]);
    let luck = simulation.values("luck").unwrap();
    assert!((1..4).all(|index| !luck[..index].contains(&luck[index])));
    simulation.divide(1).unwrap();
    assert_eq!(simulation.values("share").unwrap(), [3.375, 1.5, 1.5, 0.5, 1.125]);
}

#[test]
fn a_half_of_another_kind_is_assigned_only_what_it_has() {
    let kind = r#"triggers: [(when: "time == 1", actions: [Divide])], fates: {"a/b": 1},
        at_division: {"custom.n": 3, "custom.m": 4}"#;
    let simulation = finished(&sheet("[4, 4]", kind, ""));
    assert_eq!(counts(&simulation), [3.0; 8]);
    assert_eq!(simulation.parameter(1, "custom.m").unwrap().unwrap().base(), 4.0);
    assert_eq!(simulation.parameter(5, "custom.m").unwrap(), None);
}

#[test]
fn a_value_that_cannot_be_ends_the_run_with_its_place() {
    for (trigger, cause) in [
        (r#"(when: "sqrt(-n - 1)", actions: [Divide])"#, "cell 1: kinds.a.triggers.0.when is not a number"),
        (r#"(rate: "n - 1", actions: [Divide])"#, "cell 1: kinds.a.triggers.0.rate must be at least 0, not -1"),
        (
            r#"(when: "id > 1", actions: [Assign({"death.rate": "-m"})])"#,
            "cell 2: kinds.a.triggers.0.actions.0.0.death.rate",
        ),
    ] {
        let error = start(&sheet("[4, 4]", &format!("triggers: [{trigger}]"), "")).run().unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn mistakes_in_triggers_are_shown_on_their_line() {
    for (kind, cause) in [
        ("triggers: [(actions: [Divide])]", "needs `when`, `rate` or both"),
        (r#"triggers: [(rate: -1, actions: [Divide])]"#, "must be at least 0"),
        (r#"triggers: [(rate: 1, with: "c", actions: [Divide])]"#, "unknown kind `c`"),
        (r#"triggers: [(rate: 1, actions: [Other([Divide])])]"#, "needs `with`"),
        (r#"triggers: [(rate: 1, with: "a", actions: [Other([Other([])])])]"#, "inside `Other`"),
        (r#"triggers: [(rate: 1, actions: [Die(), Divide])]"#, "put this before `Die`"),
        (r#"triggers: [(rate: 1, actions: [Become("c")])]"#, "unknown kind `c`"),
        (r#"triggers: [(rate: 1, actions: [Assign({"custom.q": 1})])]"#, "unknown custom value `q`"),
        (r#"triggers: [(rate: 1, actions: [Assign({"n": 1})])]"#, "`custom.n`"),
        (r#"triggers: [(rate: 1, actions: [Assign({"custom.n": "half"})])]"#, "only in `at_division`"),
        (r#"at_division: {"volume.target": -1}"#, "must be at least 0"),
    ] {
        let error = Scene::from_text(&sheet("[4, 4]", &format!("\n{kind}\n"), "")).check().unwrap_err().to_string();
        assert!(error.contains(cause) && error.contains(":3:"), "{error}");
    }
}

#[test]
fn an_entry_of_the_timeline_waits_for_its_condition() {
    let place = r#"actions: [Place(cells: [Scatter(kind: "a", count: 1)])]"#;
    for (entry, steps) in [
        (r#"when: "mod(time, k) > 6""#, &[7, 17, 27][..]),
        (r#"when: "mod(time, k) > 4", every: 3, until: 25"#, &[5, 8, 15, 18, 25]),
        (r#"when: "cells < 3", every: 1"#, &[0, 1, 2]),
    ] {
        let mut simulation = start(&format!(
            r#"(lattice: (size: [9, 9]), temperature: 1, steps: 30, constants: {{"k": 10}}, kinds: {{"a": (frozen: true)}},
                timeline: [({entry}, {place})])"#
        ));
        for _ in 0..30 {
            simulation = Simulation::from_checkpoint(&simulation.checkpoint().unwrap(), Options::default()).unwrap();
            simulation.advance(1).unwrap();
        }
        assert_eq!(simulation.values("time - age").unwrap(), Vec::from_iter(steps.iter().map(|&step| f64::from(step))));
    }
}

#[test]
fn cells_enter_at_a_drawn_rate_until_there_is_no_more_room() {
    let scene = |size: &str, or_fewer: bool| {
        format!(
            r#"(lattice: (size: [40, 40]), temperature: 1, steps: 300, seed: 1, kinds: {{"a": (frozen: true)}},
                timeline: [(at: 1, every: 1, actions: [Place(cells: [
                    Scatter(kind: "a", count: "poisson(0.7)", size: {size}, or_fewer: {or_fewer})])])])"#
        )
    };
    assert_near(finished(&scene("[40, 40]", false)).cell_ids().len() as f64, 210.0, 4.0 * 210.0_f64.sqrt());
    assert_eq!(finished(&scene("[3, 2]", true)).cell_ids(), [1, 2, 3, 4, 5, 6]);
    assert!(start(&scene("[3, 2]", false)).run().unwrap_err().to_string().contains("do not fit"));
}

#[test]
fn a_partner_can_be_named_by_its_id_wherever_it_is() {
    let trigger = format!(r#"triggers: [(rate: 1e9, with: "a", with_id: "2 * id - 1", actions: [Other([{COUNT}])])]"#);
    let mut simulation = start(&sheet("[6, 6]", &trigger, ""));
    simulation.change_kind(7, "b").unwrap();
    simulation.advance(2).unwrap();
    // Cell 1 names itself, cell 4 one of another kind, and those from 6 on name no cell.
    assert_eq!(counts(&simulation), [0.0, 0.0, 2.0, 0.0, 2.0, 0.0, 0.0, 0.0, 2.0]);
}

#[test]
fn a_kind_says_what_those_that_become_it_keep_and_whether_they_draw() {
    for (becoming, wanted) in [
        ("()", [4.0, 1.0, 2.0, 9.0]),
        (r#"(keeps: ["custom.m"], draws: false)"#, [0.0, 0.0, 2.0, 0.0]),
        (r#"(keeps: ["age"])"#, [4.0, 0.0, 5.0, 9.0]),
    ] {
        let kind = format!(
            r#"on_becoming: {becoming}, distributions: [(parameter: "act.max", law: Uniform(min: 9, max: 9))],
               triggers: [(when: "time == 1", actions: [Assign({{"custom.n": 1, "custom.m": 2}})])]"#
        );
        let there_and_back = r#"timeline: [(at: 4, actions: [Relabel(to: {"b": 1}), Relabel(to: {"a": 1})])]"#;
        let text = sheet("[4, 4]", &kind, there_and_back).replace(r#"{"n": 0})"#, r#"{"n": 0, "m": 0})"#);
        let mut simulation = start(&text);
        assert_eq!(simulation.values("act.max").unwrap(), [9.0; 4]);
        simulation.advance(4).unwrap();
        assert_eq!(["age", "n", "m", "act.max"].map(|name| simulation.values(name).unwrap()[0]), wanted, "{becoming}");
    }
    let slip = Scene::from_text(&sheet("[4, 4]", r#"on_becoming: (keeps: ["volume"])"#, ""));
    assert!(Simulation::new(&slip).err().unwrap().to_string().contains("but not `volume`"));
}
