//! Fields that react follow their whole equations, whichever method solves them.

use morula::prelude::*;

use crate::field_edges::{complaint, dish, field};
use crate::support::{assert_near, finished, start};

/// Two fields on a closed line of sites, by the classical Runge-Kutta method in small steps.
fn reference(
    start: [Vec<f64>; 2],
    diffusions: [f64; 2],
    react: fn(f64, f64) -> [f64; 2],
    time: f64,
    substeps: u32,
) -> [Vec<f64>; 2] {
    let sites = start[0].len();
    let rates = |values: &[f64]| {
        let mut rates = vec![0.0; 2 * sites];
        for x in 0..sites {
            for (index, reaction) in react(values[x], values[sites + x]).into_iter().enumerate() {
                let line = &values[index * sites..];
                let curvature = line[x.saturating_sub(1)] - 2.0 * line[x] + line[(x + 1).min(sites - 1)];
                rates[index * sites + x] = reaction + diffusions[index] * curvature;
            }
        }
        rates
    };
    let length = time / f64::from(substeps);
    let ahead = |values: &[f64], rates: &[f64], share: f64| -> Vec<f64> {
        values.iter().zip(rates).map(|(value, rate)| value + share * length * rate).collect()
    };
    let mut values = start.concat();
    for _ in 0..substeps {
        let a = rates(&values);
        let b = rates(&ahead(&values, &a, 0.5));
        let c = rates(&ahead(&values, &b, 0.5));
        let d = rates(&ahead(&values, &c, 1.0));
        for (rates, weight) in [(a, 1.0), (b, 2.0), (c, 2.0), (d, 1.0)] {
            values = ahead(&values, &rates, weight / 6.0);
        }
    }
    [values[..sites].to_vec(), values[sites..].to_vec()]
}

#[track_caller]
fn assert_within_a_percent(got: &[f64], wanted: &[f64], case: &str) {
    let size = wanted.iter().fold(0.0, |size, value| value.abs().max(size));
    let error = got.iter().zip(wanted).fold(0.0, |error, (got, wanted)| (got - wanted).abs().max(error));
    println!("{case}: {:.3}%", 100.0 * error / size);
    assert!(error <= 0.01 * size, "{case}: {got:?}, wanted {wanted:?}");
}

struct Case {
    name: &'static str,
    diffusions: [f64; 2],
    initials: [&'static str; 2],
    reactions: [&'static str; 2],
    react: fn(f64, f64) -> [f64; 2],
    steps: u32,
    /// Enough to keep the reference stable.
    substeps: u32,
}

impl Case {
    fn check(&self) {
        let Case { diffusions, initials, reactions, .. } = self;
        let one = |index: usize| {
            format!(
                r#"(diffusion: {}, initial: "{}", reaction: "{}")"#,
                diffusions[index], initials[index], reactions[index]
            )
        };
        let mut simulation = start(&dish("[24, 1]", self.steps, &format!(r#""u": {}, "v": {}"#, one(0), one(1)), ""));
        let first = ["u", "v"].map(|name| field(&simulation, name));
        let wanted = reference(first, self.diffusions, self.react, self.steps.into(), self.substeps);
        simulation.run().unwrap();
        for (name, wanted) in ["u", "v"].into_iter().zip(wanted) {
            assert_within_a_percent(
                &field(&simulation, name),
                &wanted,
                &format!("{}, {diffusions:?}, {name}", self.name),
            );
        }
    }
}

#[test]
fn a_growing_pattern_is_that_of_the_unsplit_equations() {
    for (diffusions, steps, substeps) in [([0.1, 2.0], 120, 600), ([0.5, 20.0], 40, 1600), ([1.0, 200.0], 24, 7500)] {
        Case {
            name: "Schnakenberg",
            diffusions,
            initials: ["1 + 0.02 * cos(x / 2) + 0.01 * cos(x)", "0.9"],
            reactions: ["0.2 * (0.1 - u + u^2 * v)", "0.2 * (0.9 - u^2 * v)"],
            react: |u, v| [0.2 * (0.1 - u + u * u * v), 0.2 * (0.9 - u * u * v)],
            steps,
            substeps,
        }
        .check();
    }
}

#[test]
fn fronts_and_waves_keep_their_pace() {
    Case {
        name: "Fisher",
        diffusions: [0.5, 0.0],
        initials: ["x < 2", "0"],
        reactions: ["2 * u * (1 - u)", "u"],
        react: |u, _| [2.0 * u * (1.0 - u), u],
        steps: 8,
        substeps: 200,
    }
    .check();
    Case {
        name: "Lotka-Volterra",
        diffusions: [0.05, 0.3],
        initials: ["1 + x / 12", "1"],
        reactions: ["u * (1 - v)", "v * (u - 1)"],
        react: |u, v| [u * (1.0 - v), v * (u - 1.0)],
        steps: 15,
        substeps: 300,
    }
    .check();
}

#[test]
fn stiff_binding_slows_diffusion_as_it_should() {
    for diffusions in [[2.0, 0.0], [2.0, 0.5], [60.0, 0.0], [60.0, 10.0]] {
        Case {
            name: "a buffer",
            diffusions,
            initials: ["2 * (x < 6)", "0"],
            reactions: ["200 * v - 400 * u * (1 - v)", "400 * u * (1 - v) - 200 * v"],
            react: |u, v| [200.0 * v - 400.0 * u * (1.0 - v), 400.0 * u * (1.0 - v) - 200.0 * v],
            steps: 2,
            substeps: 1500,
        }
        .check();
    }
}

#[test]
fn a_very_stiff_pair_diffuses_as_one_and_keeps_its_total() {
    for diffusion in [3.0, 300.0] {
        let fields = format!(
            r#""u": (diffusion: {diffusion}, initial: "x == 200", reaction: "1e9 * (v - 2 * u)"),
            "v": (reaction: "1e9 * (2 * u - v)")"#
        );
        let simulation = finished(&dish("[401, 1]", 4, &fields, ""));
        let both: Vec<f64> = field(&simulation, "u").iter().zip(field(&simulation, "v")).map(|(u, v)| u + v).collect();
        assert_near(both.iter().sum(), 1.0, 1e-3);
        let variance: f64 = (-200..).zip(both).map(|(x, value)| f64::from(x * x) * value).sum();
        assert_near(variance / (2.0 * diffusion / 3.0 * 4.0), 1.0, 0.01);
    }
}

#[test]
fn a_linear_reaction_agrees_with_decay_and_uptake() {
    let cells = |more: &str| {
        format!(
            r#"kinds: {{"gland": (frozen: true, secretion: {{"c": 1}}, {more}), "wall": (frozen: true, diffusion: {{"c": 0}})}},
            cells: [Box(kind: "gland", from: [1, 1, 0], size: [2, 2, 2]), Box(kind: "wall", from: [5, 0, 0], size: [1, 3, 3])]"#
        )
    };
    for diffusion in [0.0, 0.1, 3.0, 1e3, 1e8] {
        for rate in [0.5, 1e4] {
            let values = |settings: String, more: String| {
                let fields = format!(r#""c": (diffusion: {diffusion}, {settings})"#);
                field(&finished(&dish("[8, 5, 3], periodic: [Y]", 14, &fields, &cells(&more))), "c")
            };
            let wanted = values(format!("decay: {rate}"), format!(r#"uptake: {{"c": {rate}}}"#));
            let got = values(format!(r#"reaction: "-{rate} * (1 + is.gland) * c""#), String::new());
            assert_within_a_percent(&got, &wanted, &format!("diffusion {diffusion}, rate {rate}"));
        }
    }
}

#[test]
fn a_sink_that_does_not_saturate_leaves_an_empty_core() {
    // The profile is a parabola that touches 0 at a depth of sqrt(2 D c / k), here 20 sites.
    let wanted: Vec<f64> = (1..=30).map(|depth| (1.0 - f64::from(depth) / 20.0).max(0.0).powi(2)).collect();
    for (diffusion, steps) in [(20.0, 40), (1e5, 3)] {
        for sink in ["1", "(c > 0)", "c / (1e-5 + c)"] {
            let settings =
                format!(r#""c": (diffusion: {diffusion}, edges: (x_min: 1), reaction: "-{diffusion} / 200 * {sink}")"#);
            let got = field(&finished(&dish("[30, 1]", steps, &settings, "")), "c");
            assert!(got.iter().all(|&value| value >= 0.0));
            assert_within_a_percent(&got, &wanted, &format!("diffusion {diffusion}, sink {sink}"));
        }
    }
}

#[test]
fn a_reaction_follows_time_thresholds_and_fields_that_have_none() {
    for (settings, wanted) in [
        (r#"signed: true, reaction: "cos(time / 2)""#, 2.0 * 5_f64.sin()),
        (r#"signed: true, every: 5, reaction: "cos(time / 2)""#, 2.0 * 5_f64.sin()),
        (r#"initial: 1, reaction: "-0.3 * p * c""#, (-0.6 * (1.0 - (-5_f64).exp())).exp()),
        (r#"initial: 1, diffusion: 1, reaction: "-0.2 * (c > 0.45)""#, 0.45),
        (r#"initial: 1e-9, reaction: "0.8 * c""#, 1e-9 * 8_f64.exp()),
    ] {
        let fields = format!(r#""c": ({settings}), "p": (initial: 1, decay: 0.5)"#);
        assert_within_a_percent(&field(&finished(&dish("[2, 2]", 10, &fields, "")), "c"), &[wanted], settings);
    }
}

#[test]
fn a_reaction_reads_effective_values_and_follows_a_setting() {
    let cells = r#"constants: {"k": 1}, cells: [Box(kind: "a", from: [0, 0], size: [1, 1])],
        kinds: {"a": (frozen: true, custom: {"q": 1}, rules: [Formula(parameter: "custom.q", value: "3")])}"#;
    let mut simulation = finished(&dish("[3, 1]", 2, r#""c": (reaction: "k * (q + touches.a)")"#, cells));
    simulation.set("constants.k", 10).unwrap();
    simulation.advance(1).unwrap();
    field(&simulation, "c").into_iter().zip([36.0, 12.0, 0.0]).for_each(|(got, wanted)| assert_near(got, wanted, 1e-9));
}

#[test]
fn reactions_give_the_same_bits_on_any_threads() {
    for diffusion in [1.0, 1e4] {
        let fields = format!(
            r#""u": (initial: "1 + x / 130", reaction: "0.01 * (v - u)"), "v": (diffusion: {diffusion}, initial: 1, reaction: "-0.01 * u * v")"#
        );
        let scene = Scene::from_text(&dish("[130, 130]", 1, &fields, ""));
        let [one, three] = [1, 3].map(|threads| {
            let options = Options::default().pixel_entities(false).threads(threads);
            let mut simulation = Simulation::with_options(&scene, options).unwrap();
            simulation.run().unwrap();
            simulation.state_hash()
        });
        assert_eq!(one, three);
    }
}

#[test]
fn what_the_time_does_within_a_solve_is_not_missed() {
    for (every, reaction, wanted) in [
        (10, "time > 21 and time < 29", 8.0),
        (10, "1 - cos(2 * pi * time / 10)", 40.0),
        (1, "time > 20 and time < 21", 1.0),
        (1, "sin(2 * pi * time)^2", 20.0),
    ] {
        let text = dish("[2, 2]", 40, &format!(r#""c": (every: {every}, reaction: "{reaction}")"#), "");
        assert_near(field(&finished(&text), "c")[0], wanted, 0.01 * wanted);
    }
}

#[test]
fn substeps_of_a_set_length_approach_the_whole_equations() {
    let react = |u: f64, v: f64| [u * (1.0 - u) - v, 0.3 * u - v];
    let first = [Vec::from_iter((0..12).map(|x| f64::from(x) / 12.0)), vec![0.0; 12]];
    let wanted = reference(first, [0.2, 0.0], react, 4.0, 400);
    for (substeps, tolerance) in [(5, 1e-2), (50, 1e-3)] {
        let fields = format!(
            r#""u": (diffusion: 0.2, initial: "x / 12", reaction: "u * (1 - u) - v", substeps: {substeps}),
               "v": (reaction: "0.3 * u - v"), "clock": (reaction: "time^2", substeps: 1, every: 2)"#
        );
        let simulation = finished(&dish("[12, 400]", 4, &fields, ""));
        for (got, wanted) in field(&simulation, "u").into_iter().zip(wanted[0].iter().cycle()) {
            assert_near(got, *wanted, tolerance);
        }
        assert_near(field(&simulation, "clock")[0], 64.0 / 3.0, 1e-9);
    }
}

#[test]
fn the_timeline_assigns_to_variables_and_fields_from_their_former_values() {
    let scene = |value: &str| {
        let assign = format!(r#"Assign({{"a": "b", "b": "a + b", "u": "{value}"}})"#);
        let more = format!(r#"variables: {{"a": 1, "b": 2}}, timeline: [(at: 1, every: 1, actions: [{assign}])]"#);
        dish("[3, 1]", 4, r#""u": ()"#, &more)
    };
    assert_eq!(field(&finished(&scene("u + a * x")), "u"), [0.0, 11.0, 22.0]);
    let said = complaint(&scene("1 - x"));
    assert!(said.contains("timeline.0.actions.0") && said.contains("-1 at [2, 0]"), "{said}");
}
