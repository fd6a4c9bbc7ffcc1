//! Cells are placed, sampled, ruled and divided as the manual says.

use morula::prelude::*;

use crate::support::*;

/// Cells that keep still, on a lattice of 30 x 20.
fn still(kind: &str, cells: &str) -> String {
    format!(
        r#"(lattice: (size: [30, 20], periodic: [X]), temperature: 0, steps: 1, seed: 1, kinds: {{"a": (frozen: true, {kind}), "B b": (frozen: true)}}, cells: [{cells}])"#
    )
}

#[test]
fn signals_measure_a_cell_across_a_periodic_edge() {
    let cells = r#"Box(kind: "a", from: [26, 4], size: [9, 3]), Box(kind: "B b", from: [0, 7], size: [2, 2]), Box(kind: "a", from: [15, 15], size: [1, 1])"#;
    let mut simulation = start(&still("", cells));
    let width = |sites: f64| 4.0 * ((sites * sites - 1.0) / 12.0).sqrt();
    let wanted = [
        ("centre.x", 0.0),
        ("perimeter", 68.0),
        ("free_surface", 62.0 / 68.0),
        ("neighbours.B b", 1.0),
        ("neighbours.a", 0.0),
        ("length", width(9.0)),
        ("width", width(3.0)),
        ("axis.x", 1.0),
        ("pieces", 1.0),
        ("cells.a", 2.0),
    ];
    wanted.into_iter().for_each(|(signal, value)| assert_near(simulation.values(signal).unwrap()[0], value, 1e-12));
    simulation.paint(Some(1), [[20, 10, 0]]).unwrap();
    assert_eq!(simulation.values("pieces").unwrap()[0], 2.0);
}

#[test]
fn hill_rules_combine_and_survive_overflow() {
    let value = |signal: f64, [up, down]: [&str; 2]| {
        let rule = |effect, numbers| {
            format!(r#"Hill(parameter: "custom.y", signal: "custom.s", effect: {effect}, {numbers})"#)
        };
        let kind = format!(
            r#"custom: {{"s": {signal}, "y": 2}}, rules: [{}, {}]"#,
            rule("Increases", up),
            rule("Decreases", down)
        );
        finished(&still(&kind, r#"Box(kind: "a", from: [0, 0], size: [2, 2])"#)).values("custom.y").unwrap()[0]
    };
    assert_near(
        value(2.0, ["saturation: 10, half_max: 1, power: 2", "saturation: 1, half_max: 2, power: 8"]),
        4.7,
        1e-12,
    );
    assert_near(
        value(1e6, ["saturation: 10, half_max: 6, power: 256", "saturation: 0.5, half_max: 12, power: 256"]),
        0.5,
        1e-12,
    );
}

#[test]
fn a_draw_depends_on_no_other_distribution() {
    let draw = |path: &str| format!(r#"(parameter: "custom.{path}", law: Uniform(min: 0, max: 1)),"#);
    let values = |draws: String| {
        start(&still(&format!("distributions: [{draws}]"), r#"Grid(kinds: {"a": 1}, side: 5)"#))
            .values("custom.x")
            .unwrap()
    };
    assert_eq!(values(draw("x")), values(draw("other") + &draw("x")));
}

#[test]
fn files_place_cells_and_their_values_win_over_draws() {
    let kind = r#"distributions: [(parameter: "volume.target", law: Uniform(min: 13, max: 13))]"#;
    let cells = r#"Csv(path: "c.csv", scale: 2), Pif(path: "p.pif"), Image(path: "i.png", kind: "a", table: "t.csv", from: [20, 0])"#;
    let desk = Desk::with(&[
        ("s.ron", &still(kind, cells)),
        ("c.csv", "\u{feff}Day 1\r\n;X;Y;Type;Volume.Target\r\n0;2,5;3;A;5\r\n;;;;\r\n1;6;7;a;skip\r\n"),
        ("p.pif", "Include Clusters\n1 0 B b 0 3 15 16 0 0\n\n1 9 Medium 0 0 15 16 0 0"),
        ("t.csv", "label,kind\n300,B b\n"),
    ]);
    let mut encoder = png::Encoder::new(std::fs::File::create(desk.path("i.png")).unwrap(), 3, 1);
    encoder.set_depth(png::BitDepth::Sixteen);
    encoder.write_header().unwrap().write_image_data(&[1, 44, 0, 7, 0, 7]).unwrap();
    let simulation = Simulation::load(desk.path("s.ron")).unwrap();
    assert_eq!(simulation.values("volume").unwrap(), [5.0, 13.0, 6.0, 2.0, 1.0]);
    assert_eq!(simulation.values("label").unwrap()[2..], [0.0, 7.0, 300.0]);
    assert_eq!((centres(&simulation)[0], simulation.select(Some("B b"), None).unwrap()), ([5.0, 6.0, 0.0], vec![3, 5]));
}

#[test]
fn stacks_and_arrays_place_cells_in_three_dimensions() {
    let desk = Desk::with(&[(
        "s.ron",
        r#"(lattice: (size: [3, 1, 2]), temperature: 0, steps: 0, outputs: (lattice: 1), kinds: {"a": ()}, cells: [Image(path: "i.tif", kind: "a")])"#,
    )]);
    let mut stack = tiff::encoder::TiffEncoder::new(std::fs::File::create(desk.path("i.tif")).unwrap()).unwrap();
    [[0, 5, 5], [9, 0, 5]]
        .iter()
        .for_each(|page| stack.write_image::<tiff::encoder::colortype::Gray16>(3, 1, page).unwrap());
    desk.expect(0, "run s.ron --out out");
    desk.write("t.ron", desk.read("s.ron").replace("i.tif", "out/lattice/000000.npy"));
    assert_eq!(Simulation::load(desk.path("t.ron")).unwrap().lattice().ids(), [0, 1, 1, 2, 0, 1]);
}

#[test]
fn division_halves_targets_and_follows_the_cut() {
    for (cut, wanted) in [("AcrossLongAxis", [4.0, 0.0]), ("AlongLongAxis", [0.0, 2.0]), ("Normal([0, 3])", [0.0, 2.0])]
    {
        let kind = format!("volume: (target: 30), perimeter: (target: 60), growth: (rate: 2), division: (cut: {cut})");
        let simulation = finished(&still(&kind, r#"Box(kind: "a", from: [27, 4], size: [8, 4])"#));
        let [a, b] = centres(&simulation)[..] else { panic!() };
        assert_eq!(
            ([(a[0] - b[0]).abs(), (a[1] - b[1]).abs()], simulation.values("volume.target").unwrap()),
            (wanted, vec![16.0; 2])
        );
        assert_near(simulation.values("perimeter.target").unwrap()[1], 60.0 * (16.0_f64 / 30.0).sqrt(), 1e-9);
    }
}

#[test]
fn a_timer_starts_again_in_both_halves() {
    let mut simulation = start(&still("division: (min_age: 20)", r#"Box(kind: "a", from: [0, 0], size: [16, 16])"#));
    for (steps, generation) in [(19, 0), (1, 1), (19, 1), (1, 2), (20, 3)] {
        simulation.advance(steps).unwrap();
        assert_eq!(simulation.values("generation").unwrap(), vec![f64::from(generation); 1 << generation]);
    }
}

#[test]
fn death_and_transitions_compete() {
    let scene = still(r#"death: (rate: 0.2), transitions: {"B b": 0.6}"#, r#"Grid(kinds: {"a": 1}, side: 1)"#)
        .replace("[30, 20]", "[100, 100]");
    let simulation = finished(&scene);
    for (event, share) in [(EventKind::Death, 0.25), (EventKind::Transition, 0.75)] {
        let p = share * (1.0 - (-0.8_f64).exp());
        assert_near(
            simulation.events().iter().filter(|e| e.event == event).count() as f64 / 1e4,
            p,
            4.0 * (p * (1.0 - p) / 1e4).sqrt(),
        );
    }
}

#[test]
fn probabilities_and_weights_spell_one_model() {
    let desk = Desk::with(&[]);
    for name in ["probabilities", "weights"] {
        desk.expect(0, &format!("run fates-{name} --steps 2400 --set outputs.frames=0 --out {name}"));
    }
    assert!(["type1", "type3"].iter().all(|kind| desk.read("weights/events.csv").contains(kind)));
    for table in ["cells.csv", "events.csv"] {
        assert_eq!(desk.read(&format!("weights/{table}")), desk.read(&format!("probabilities/{table}")));
    }
}

#[test]
fn empty_full_and_dying_lattices_run_to_the_end() {
    for (kind, cells, left) in [
        ("", "", 0),
        ("", "Box(kind: \"a\", from: [0, 0], size: [8, 8])", 1),
        ("volume: (strength: 9)", "Scatter(kind: \"a\", count: 5)", 0),
        ("volume: (target: 1, strength: 1e6), division: ()", "Box(kind: \"a\", from: [0, 0], size: [8, 8])", 64),
    ] {
        let scene = format!(
            r#"(lattice: (size: [8, 8], periodic: [X, Y]), temperature: 1, steps: 80, seed: 1, kinds: {{"a": ({kind})}}, cells: [{cells}])"#
        );
        assert_eq!(finished(&scene).cell_ids().len(), left, "{kind}");
    }
}
