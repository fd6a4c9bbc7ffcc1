//! Cells and the scene's variables follow their differential equations.

use morula::prelude::*;

use crate::support::{assert_near, finished, mean, start};

/// Frozen cells of 2 x 2 sites that fill a periodic square.
pub fn still(side: u32, steps: u32, kind: &str, more: &str) -> String {
    format!(
        r#"(lattice: (size: [{side}, {side}], periodic: [X, Y]), neighbour_order: (perimeter: 1), temperature: 1, seed: 1,
            steps: {steps}, kinds: {{"c": (frozen: true, {kind})}}, cells: [Grid(kinds: {{"c": 1}}, side: 2)], {more})"#
    )
}

pub fn first(simulation: &Simulation, name: &str) -> f64 {
    simulation.values(name).unwrap()[0]
}

#[test]
fn equations_follow_their_closed_forms_with_time_running_through_the_step() {
    let kind = r#"custom: {"p": 1, "logistic": 0.01}, equations: {"custom.p": "-w * q", "custom.q": "w * p",
        "custom.square": "2 * time", "custom.logistic": "logistic * (1 - logistic)", "custom.quick": "1e7 * (sin(time) - quick)"}"#;
    let simulation = finished(&still(4, 7, kind, r#"constants: {"w": 2.5}"#));
    assert_near(first(&simulation, "p"), 17.5_f64.cos(), 7e-5);
    assert_near(first(&simulation, "q"), 17.5_f64.sin(), 7e-5);
    assert_near(first(&simulation, "square"), 49.0, 1e-9);
    assert_near(first(&simulation, "logistic"), 1.0 / (1.0 + 99.0 * (-7.0_f64).exp()), 7e-5);
    assert_near(first(&simulation, "quick"), 7.0_f64.sin(), 1e-5);
}

#[test]
fn robertsons_stiff_problem_has_its_published_values() {
    let kind = r#"custom: {"a": 1}, equations: {"custom.a": "1e4 * b * c - 0.04 * a",
        "custom.b": "0.04 * a - 1e4 * b * c - 3e7 * b^2", "custom.c": "3e7 * b^2"}"#;
    let simulation = finished(&still(4, 40, kind, ""));
    assert_near(first(&simulation, "a"), 0.715_827_1, 1e-5);
    assert_near(first(&simulation, "b"), 9.185_535e-6, 1e-10);
}

#[test]
fn neighbours_variables_and_totals_are_held_as_the_stage_found_them() {
    let kind = r#"custom: {"a": 1}, equations: {"custom.a": "neighbour_mean(a)", "custom.b": "sum"}"#;
    let simulation = finished(&still(6, 5, kind, r#"variables: {"sum": 0}, equations: {"sum": "total(a)"}"#));
    assert_eq!(first(&simulation, "a"), 32.0);
    assert_eq!(simulation.variable("sum").unwrap(), 9.0 * 31.0);
    assert_eq!(first(&simulation, "b"), 9.0 * (1.0 + 3.0 + 7.0 + 15.0));
}

#[test]
fn an_equation_reads_its_own_base_values_and_the_effective_values_of_others() {
    let kind = r#"custom: {"a": 1, "k": 1}, equations: {"custom.a": "k - a"},
        rules: [Formula(parameter: "custom.k", value: "3 * k"), Formula(parameter: "custom.a", value: "100 * a")]"#;
    let simulation = finished(&still(4, 2, kind, ""));
    assert_near(simulation.base_values("custom.a").unwrap()[0], 3.0 - 2.0 * (-2.0_f64).exp(), 3e-5);
    // The rule acted before the second step's equations.
    assert_near(first(&simulation, "custom.a"), 100.0 * (3.0 - 2.0 * (-1.0_f64).exp()), 3e-3);
}

#[test]
fn any_parameter_can_have_an_equation_and_stops_at_its_range() {
    let scene = |size: &str, place: &str| {
        format!(
            r#"(lattice: (size: {size}), temperature: 5, steps: 60, seed: 1, cells: [Box(kind: "c", {place})],
            kinds: {{"c": (volume: (target: 25, strength: 20), act: (max: 3),
                equations: {{"volume.target": "0.2 * (90 - volume.target)", "act.max": "-1", "custom.spent": "act.max"}})}})"#
        )
    };
    for scene in
        [scene("[30, 30]", "from: [9, 9], size: [5, 5]"), scene("[12, 12, 12]", "from: [4, 4, 4], size: [3, 3, 3]")]
    {
        let simulation = finished(&scene);
        assert_near(first(&simulation, "volume"), 90.0, 2.0);
        assert_eq!(first(&simulation, "act.max"), 0.0);
        assert_near(first(&simulation, "spent"), 4.5, 1e-4);
    }
}

#[test]
fn noise_gives_the_variance_of_its_process() {
    // After the decay over a step, a draw is added: the variance tends to 0.25 / (1 - exp(-1)).
    let kind = r#"equations: {"custom.a": "-0.5 * a"}, noise: {"custom.a": 0.5, "custom.b": "2 * size", "act.max": 1}"#;
    let simulation = finished(&still(80, 12, kind, r#"constants: {"size": 1}"#));
    let [a, b, bounded] = ["a", "b", "act.max"].map(|name| simulation.values(name).unwrap());
    for (values, variance) in [(&a, 0.25 / (1.0 - (-1.0_f64).exp())), (&b, 48.0)] {
        assert_near(
            mean(values.iter().map(|value| value * value)),
            variance,
            4.0 * variance * (2.0 / 1600.0_f64).sqrt(),
        );
    }
    assert_near(mean(a.iter().zip(&b).map(|(a, b)| a * b)), 0.0, 4.0 * (0.4 * 48.0 / 1600.0_f64).sqrt());
    assert_eq!(bounded.into_iter().fold(1.0, f64::min), 0.0);

    let mut simulation = start(&still(4, 0, "", r#"variables: {"walk": 0}, noise: {"walk": 3}"#));
    let mut squared_step = || {
        let before = simulation.variable("walk").unwrap();
        simulation.step().unwrap();
        (simulation.variable("walk").unwrap() - before).powi(2)
    };
    assert_near(mean((0..800).map(|_| squared_step())), 9.0, 4.0 * 9.0 * 0.05);
}

#[test]
fn a_cell_has_the_same_bits_whatever_the_others_do() {
    let kind = r#"custom: {"k": 1}, equations: {"custom.a": "k * (cos(time) - a)"}"#;
    let alone = |k: f64| {
        let mut simulation = start(&still(4, 3, kind, ""));
        simulation.set("kinds.c.custom.k", k).unwrap();
        simulation.run().unwrap();
        first(&simulation, "a")
    };
    let stiffness = |id: u32| 10_f64.powi(id as i32 % 9 - 2);
    let mut mixed = start(&still(40, 3, kind, ""));
    mixed.set_parameter("custom.k", (1..=400).map(|id| (id, stiffness(id)))).unwrap();
    mixed.run().unwrap();
    let values = mixed.values("a").unwrap();
    for id in 251..=260 {
        assert_eq!(values[id as usize - 1], alone(stiffness(id)));
    }
}

#[test]
fn variables_equations_and_their_constants_can_be_set_and_are_in_a_checkpoint() {
    let more = r#"constants: {"k": 1, "start": 5}, variables: {"v": "start"}, equations: {"v": "k"},
        timeline: [(at: 2, every: 100, actions: [Set(path: "variables.v", value: "start")])]"#;
    let mut simulation = start(&still(4, 0, r#"equations: {"custom.a": "k"}"#, more));
    let mut after_a_step = |path: &str, value: &str| {
        simulation.set(path, value).unwrap();
        simulation.step().unwrap();
        simulation = Simulation::from_checkpoint(&simulation.checkpoint().unwrap(), Options::default()).unwrap();
        [simulation.variable("v").unwrap(), first(&simulation, "a")]
    };
    assert_eq!(after_a_step("temperature", "2"), [6.0, 1.0]);
    assert_eq!(after_a_step("constants.k", "2"), [5.0, 3.0]);
    assert_eq!(after_a_step("kinds.c.equations.custom.a", r#""10 * k""#), [7.0, 23.0]);
    assert_eq!(after_a_step("equations.v", "-1"), [6.0, 43.0]);
    assert_eq!(after_a_step("constants.start", "50"), [49.0, 63.0]);
    assert_eq!(after_a_step("variables.v", "0"), [-1.0, 83.0]);
    assert_eq!(after_a_step("variables.v", "0"), [-1.0, 103.0]);
    assert!(simulation.set("variables.w", 1).unwrap_err().to_string().contains("list of variables cannot change"));
    assert!(simulation.variable("w").unwrap_err().to_string().contains("unknown variable `w`"));
}

#[test]
fn a_value_that_is_not_finite_ends_the_run_with_its_step_cell_and_equation() {
    for (kind, more, wanted) in [
        (
            r#"equations: {"custom.a": "b", "custom.b": "sqrt(4.5 - time - (id > 2))"}"#,
            "",
            "cell 3: the equation kinds.c.equations.custom.b",
        ),
        (
            r#"custom: {"a": 0.3}, equations: {"custom.a": "a^2"}"#,
            "",
            "cell 1: the equation kinds.c.equations.custom.a",
        ),
        (r#"noise: {"custom.a": "1 / (time - 4)^2"}"#, "", "cell 1: kinds.c.noise.custom.a"),
        ("", r#"variables: {"v": 1}, equations: {"v": "ln(3.5 - time)"}"#, "the equation equations.v"),
    ] {
        let message = start(&still(4, 9, kind, more)).run().unwrap_err().to_string();
        assert!(["step 4", wanted, "not finite"].iter().all(|part| message.contains(part)), "{message}");
    }
}

#[test]
fn mistakes_in_equations_are_explained() {
    for (kind, more, wanted) in [
        (r#"custom: {"a": 1}, equations: {"a": "1"}"#, "", "write the whole path here: `custom.a`"),
        (r#"equations: {"volume.targt": "1"}"#, "", "did you mean `volume.target`?"),
        (r#"equations: {"custom.a": "normal(0, 1)"}"#, "", "use `noise`"),
        (r#"equations: {"growth.limit": "1"}"#, "", "needs a value to start from"),
        (r#"equations: {"drive.x": "1", "drive.0": "1"}"#, "", "two spellings"),
        (r#"equations: {"v": "1"}"#, r#"variables: {"v": 0}"#, "one of the scene's `variables`"),
        (r#"noise: {"custom.a": -1}"#, "", "`noise` must be at least 0"),
        (r#"equations: {"volume.target": "3 um^2"}"#, r#"units: (site: "1 um", step: "1 s")"#, "must be"),
        ("", r#"variables: {"drug": 0}, equations: {"durg": "1"}"#, "did you mean `drug`?"),
        ("", r#"variables: {"v": 0}, equations: {"v": "volume"}"#, "`volume` is a cell's"),
        ("", r#"variables: {"time": 0}"#, "cannot name a variable"),
        ("", r#"constants: {"v": 1}, variables: {"v": 0}"#, "cannot name a variable"),
    ] {
        let mistake = Scene::from_text(&still(4, 1, kind, more)).check().unwrap_err().to_string();
        assert!(mistake.contains(wanted), "{mistake}");
    }
}
