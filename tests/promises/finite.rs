//! No output holds a number that is not finite: such input is refused, and such a value ends the run with its cause.

use morula::Error;
use morula::prelude::*;

use crate::support::*;

fn scene(field: &str, kind: &str) -> String {
    format!(
        r#"(lattice: (size: [12, 12]), temperature: 10, steps: 5, seed: 1, fields: {{"f": ({field})}},
        kinds: {{"a": (volume: (target: 25, strength: 4), {kind})}}, cells: [Box(kind: "a", from: [3, 3], size: [5, 5])],
        chemistry: (species: ["salt"]))"#
    )
}

#[track_caller]
fn assert_fails(simulation: &mut Simulation, wanted: &str) {
    match simulation.run() {
        Err(Error::Run { cause, .. }) => assert!(cause.contains(wanted), "{cause}"),
        other => panic!("{other:?}, wanted a failure with {wanted:?}"),
    }
}

#[test]
fn first_values_whose_total_would_overflow_are_refused_with_their_line() {
    for (field, place) in [
        ("initial: 1e308", "s.ron:1"),
        ("initial: 1e306", "s.ron:1"),
        ("gradient: [1e306, 0]", "s.ron:1"),
        (r#"initial_file: "f.csv""#, "f.csv:3"),
    ] {
        let desk = Desk::with(&[("s.ron", &scene(field, "")), ("f.csv", "x,y,value\n1,1,9e306\n1,2,9e306\n")]);
        let printed = desk.expect(2, "check s.ron");
        assert!(printed.contains("overflow") && printed.contains(place), "{printed}");
    }
}

#[test]
fn huge_first_values_that_do_fit_keep_their_total() {
    for diffusion in [0.1, 1e3, 1e300] {
        let simulation = finished(&scene(&format!("initial: 1e304, diffusion: {diffusion:e}"), ""));
        assert_near(simulation.fields().get("f").unwrap().iter().sum(), 144e304, 1e296);
    }
}

#[test]
fn a_source_that_overflows_ends_the_run_with_every_solver() {
    for diffusion in [0.0, 0.1, 1e3] {
        let secreting = scene(&format!("diffusion: {diffusion}"), r#"secretion: {"f": 1e308}"#);
        assert_fails(&mut start(&secreting), "the field `f` has run away");
    }
    for diffusion in [3.0, 1e3] {
        let held = scene(&format!("diffusion: {diffusion}, edge: 1e308"), "");
        assert_fails(&mut start(&held), "the field `f` has run away");
    }
}

#[test]
fn growth_to_infinity_ends_the_run() {
    for kind in ["growth: (rate: 1e308)", "growth: (rate: 1e300), perimeter: (target: 1e300)"] {
        assert_fails(&mut start(&scene("", &format!("frozen: true, {kind}"))), "cell 1: `growth.rate`");
    }
}

#[test]
fn an_impossible_value_from_a_host_ends_the_run_and_reaches_no_checkpoint() {
    for value in [f64::NAN, f64::INFINITY, -1.0, 1.7e308] {
        let mut simulation = start(&scene("diffusion: 0.1", ""));
        simulation.resource_mut::<Fields>().get_mut("f").unwrap()[7] = value;
        assert!(simulation.checkpoint().is_err());
        assert_fails(&mut simulation, "the field `f` has been set");

        let mut simulation = start(&scene("", ""));
        let cell = simulation.cell(1).unwrap();
        simulation.get_mut::<Amounts>(cell).unwrap()[0] = value;
        assert!(simulation.checkpoint().is_err());
        assert_fails(&mut simulation, "the amount of `salt` in `a`");

        let mut simulation = start(&scene("", ""));
        let spoil = move |mut fields: ResMut<Fields>| fields.get_mut("f").unwrap()[7] = value;
        simulation.add_systems(spoil.after(Stage::Fields).before(Stage::Chemistry));
        assert!(simulation.step().is_err());
    }
}
