//! Fields follow closed-form solutions with every solver.

use morula::prelude::*;

use crate::support::*;

fn scene(lattice: &str, field: &str, kind: &str, cells: &str) -> String {
    format!(
        r#"(lattice: ({lattice}), temperature: 0, steps: 0, seed: 1, fields: {{"c": ({field})}}, kinds: {{"a": (frozen: true, {kind})}}, cells: [{cells}])"#
    )
}

fn values(simulation: &Simulation) -> &[f64] {
    simulation.fields().get("c").unwrap()
}

#[test]
fn a_point_mass_spreads_with_variance_2dt_and_decays_exponentially() {
    // A cell with an uptake too small to matter sends the field to the general solvers.
    for cells in ["", r#"Scatter(kind: "a", count: 1)"#] {
        for (lattice, diffusion) in
            ["size: [301, 5]", "size: [301, 5], periodic: [X, Y]", "size: [3, 4, 301], periodic: [X]"]
                .into_iter()
                .flat_map(|l| [0.2, 3.0, 40.0].map(|d| (l, d)))
        {
            let mut simulation = start(&scene(
                lattice,
                &format!("diffusion: {diffusion}, decay: 0.002"),
                r#"uptake: {"c": 1e-12}"#,
                cells,
            ));
            let stride = if simulation.lattice().dimensions() == 3 { 12 } else { 1 };
            simulation.resource_mut::<Fields>().get_mut("c").unwrap()[150 * stride] = 1.0;
            simulation.advance(8).unwrap();
            let total: f64 = values(&simulation).iter().sum();
            let spread: f64 = values(&simulation)
                .iter()
                .enumerate()
                .map(|(site, c)| c * ((site / stride % 301) as f64 - 150.0).powi(2))
                .sum();
            assert!(values(&simulation).iter().all(|&c| c >= 0.0));
            assert_near(total, (-0.016_f64).exp(), 1e-9);
            assert_near(spread / total, 16.0 * diffusion, 0.01 * 16.0 * diffusion);
        }
    }
}

#[test]
fn an_absorbing_slab_has_the_cosh_profile() {
    for (diffusion, uptake, steps) in [(1000.0, 1.0, 20), (2.0, 0.01, 1500)] {
        let slab = r#"Box(kind: "a", from: [0, 0], size: [119, 3])"#;
        let mut simulation = start(&scene(
            "size: [119, 3], periodic: [Y]",
            &format!("diffusion: {diffusion}, edge: 1"),
            &format!(r#"uptake: {{"c": {uptake}}}"#),
            slab,
        ));
        simulation.advance(steps).unwrap();
        let depth = f64::sqrt(diffusion / uptake);
        for (x, &c) in values(&simulation)[..119].iter().enumerate() {
            assert_near(c / (((x as f64 - 59.0) / depth).cosh() / (60.0 / depth).cosh()), 1.0, 0.005);
        }
    }
}

#[test]
fn an_absorbing_disc_has_the_bessel_profile() {
    let disc = r#"Blob(kinds: {"a": 1}, side: 1, radius: 60)"#;
    let mut simulation =
        start(&scene("size: [201, 201]", "diffusion: 1000, initial: 1, edge: 1", r#"uptake: {"c": 1}"#, disc));
    simulation.advance(40).unwrap();
    let bessel = |x: f64| {
        (1..30)
            .scan(1.0, |term, k| Some(std::mem::replace(term, *term * (x / 2.0 / f64::from(k)).powi(2))))
            .sum::<f64>()
    };
    let middle = &values(&simulation)[100 * 201 + 100..];
    (0..58).for_each(|r| assert_near(middle[r] / middle[0] / bessel(r as f64 / 1000_f64.sqrt()), 1.0, 0.03));
}

#[test]
fn nothing_passes_a_wall() {
    for diffusion in [0.2, 1000.0] {
        let wall = r#"Box(kind: "a", from: [15, 0], size: [1, 9])"#;
        let mut simulation =
            start(&scene("size: [31, 9]", &format!("diffusion: {diffusion}"), r#"diffusion: {"c": 0}"#, wall));
        simulation.resource_mut::<Fields>().get_mut("c").unwrap()[14] = 1.0;
        simulation.advance(30).unwrap();
        assert!(values(&simulation).chunks(31).all(|row| row[0] > 0.0 && row[15..].iter().all(|&c| c == 0.0)));
        assert_near(values(&simulation).iter().sum(), 1.0, 1e-12);
    }
}

#[test]
fn threads_change_no_bit_of_a_large_field() {
    let text = scene(
        "size: [300, 280]",
        "diffusion: 500, gradient: [1, 2]",
        r#"uptake: {"c": 2}"#,
        r#"Scatter(kind: "a", count: 40)"#,
    );
    let [one, many] = [1, 0].map(|threads| {
        let mut simulation = Simulation::with_options(
            &Scene::from_text(&text),
            Options::default().pixel_entities(false).threads(threads),
        )
        .unwrap();
        simulation.advance(2).map(|()| simulation.state_hash()).unwrap()
    });
    assert_eq!(one, many);
}

#[test]
fn cells_climb_a_gradient() {
    let text = scene(
        "size: [80, 20]",
        "gradient: [1, 0]",
        r#"adhesion: {"*": 8}, volume: (target: 36, strength: 8), chemotaxis: {"c": (strength: 20)}"#,
        r#"Box(kind: "a", from: [10, 7], size: [6, 6])"#,
    );
    let mut simulation = start(&text.replace("frozen: true,", "").replace("temperature: 0", "temperature: 10"));
    simulation.advance(800).unwrap();
    assert!(centres(&simulation)[0][0] > 50.0);
}

#[test]
fn between_two_held_edges_the_profile_is_a_line_and_the_others_stay_closed() {
    for (lattice, edges, stride) in
        [("size: [19, 4]", "x_min: 1, x_max: 3", 1), ("size: [3, 4, 19], periodic: [X]", "z_min: 1, z_max: 3", 12)]
    {
        for (diffusion, steps) in [(2, 400), (1000, 10)] {
            let mut simulation = start(&scene(lattice, &format!("diffusion: {diffusion}, edges: ({edges})"), "", ""));
            simulation.advance(steps).unwrap();
            for (site, &c) in values(&simulation).iter().enumerate() {
                assert_near(c, 1.0 + 0.1 * (site / stride % 19 + 1) as f64, 1e-4);
            }
        }
    }
    let periodic = Scene::from_text(&scene("size: [9, 9], periodic: [X]", "edges: (x_min: 1)", "", ""));
    assert!(periodic.check().unwrap_err().to_string().contains("no closed edges along x"));
}

#[test]
fn a_file_gives_first_values_and_travels_with_the_run() {
    let text = scene("size: [3, 2]", r#"initial: 1, initial_file: "c.csv""#, "", "");
    let desk = Desk::with(&[("s.ron", &text), ("c.csv", "Day 1\r\nY;X;Value\r\n1;0;2,5\r\n\r\n0;2;0\r\n")]);
    desk.expect(0, "run s.ron --out o");
    for (rows, cause) in [("3,0,1", "x must be from 0 to 2"), ("0,0,-1", "negative"), ("0,0,1\n0,0,2", "twice")] {
        desk.write("c.csv", format!("x,y,value\n{rows}"));
        assert!(desk.expect(2, "check s.ron").contains(cause));
    }
    assert_eq!(values(&Simulation::load(desk.path("o/scene.ron")).unwrap()), [1.0, 1.0, 0.0, 2.5, 1.0, 1.0]);
}

#[test]
fn extreme_coefficients_on_odd_lattices_reach_the_steady_state() {
    for lattice in ["size: [33, 7]", "size: [33, 1]", "size: [33, 5, 3], periodic: [Y]"] {
        let wall = if lattice.contains("5, 3") {
            "from: [32, 0, 0], size: [1, 5, 3]"
        } else {
            &format!("from: [32, 0], size: [1, {}]", &lattice[11..12])
        };
        for (diffusion, uptake, value) in [(1e12, 1e30, 1.0), (1e6, 1e15, 1e-100), (1e6, 1e15, 1e90)] {
            let field = format!("diffusion: {diffusion:e}, edges: (x_min: {value:e})");
            let mut simulation = start(&scene(
                lattice,
                &field,
                &format!(r#"uptake: {{"c": {uptake:e}}}"#),
                &format!(r#"Box(kind: "a", {wall})"#),
            ));
            simulation.advance(6).unwrap();
            for (site, &c) in values(&simulation).iter().enumerate() {
                assert_near(c / value, 1.0 - (site % 33 + 1) as f64 / 33.0, 1e-4);
            }
        }
    }
}
