//! A field's edges, fluxes, sign, interval and first values.

use morula::prelude::*;

use crate::support::{Desk, assert_near, finished, mean, start};

pub fn dish(size: &str, steps: u32, fields: &str, more: &str) -> String {
    let kinds = if more.contains("kinds:") { "" } else { "kinds: {}," };
    format!("(lattice: (size: {size}), temperature: 1, steps: {steps}, seed: 1, {kinds} fields: {{{fields}}}, {more})")
}

pub fn field(simulation: &Simulation, name: &str) -> Vec<f64> {
    simulation.fields().get(name).unwrap().to_vec()
}

fn last_values(size: &str, steps: u32, settings: &str) -> Vec<f64> {
    field(&finished(&dish(size, steps, &format!(r#""c": ({settings})"#), "")), "c")
}

/// Why the scene does not start, or does not run.
pub fn complaint(text: &str) -> String {
    Simulation::new(&Scene::from_text(text)).and_then(|mut simulation| simulation.run()).unwrap_err().to_string()
}

#[test]
fn a_flux_brings_its_amount_and_sets_the_steady_slope() {
    for solver in
        ["diffusion: 0", "diffusion: 2", "diffusion: 500", "diffusion: 2, every: 10", "diffusion: 2, reaction: 0"]
    {
        let values = last_values("[6, 3, 2]", 20, &format!("{solver}, initial: 3, flux: (x_min: 0.5, z_max: -0.05)"));
        assert_near(values.iter().sum(), 3.0 * 36.0 + 20.0 * (0.5 * 6.0 - 0.05 * 18.0), 1e-9);
    }
    for diffusion in [4.0, 400.0] {
        let values =
            last_values("[5, 1]", 100, &format!("diffusion: {diffusion}, flux: (x_min: 2), edges: (x_max: 0)"));
        for (value, distance) in values.into_iter().zip([5.0, 4.0, 3.0, 2.0, 1.0]) {
            assert_near(value * diffusion / 2.0, distance, 1e-3);
        }
    }
}

#[test]
fn a_flux_takes_no_more_than_a_site_has_unless_the_field_is_signed() {
    assert_eq!(last_values("[3, 1]", 1, "initial: 1, flux: (x_max: -5)"), [1.0, 1.0, 0.0]);
    assert_eq!(last_values("[3, 1]", 1, "initial: 1, flux: (x_max: -5), signed: true"), [1.0, 1.0, -4.0]);
    for solver in ["diffusion: 2", "diffusion: 500", "diffusion: 500, every: 10"] {
        let values = last_values("[6, 2]", 60, &format!("{solver}, initial: 1, flux: (x_max: -5)"));
        assert!(values.iter().all(|value| (0.0..0.01).contains(value)), "{solver}: {values:?}");
    }
}

#[test]
fn a_signed_field_is_the_same_field_shifted() {
    for diffusion in [0.2, 3.0, 300.0] {
        for is_held in [false, true] {
            let values = |shift: f64| {
                let edges = format!("edges: (x_min: {}, y_max: {})", shift - 2.0, shift + 1.0);
                let edges = if is_held { &edges } else { "" };
                let settings = format!(r#"diffusion: {diffusion}, initial: "{shift} + sin(x + y^2)", {edges}"#);
                last_values("[12, 9]", 5, &format!("signed: {}, {settings}", shift == 0.0))
            };
            let signed = values(0.0);
            assert!(signed.iter().any(|&value| value < 0.0) || !is_held);
            signed.iter().zip(values(2.0)).for_each(|(signed, shifted)| assert_near(*signed, shifted - 2.0, 2e-3));
        }
    }
    let mut simulation = finished(&dish("[4, 4]", 2, r#""c": (initial: -1, gradient: [0.5, 0], signed: true)"#, ""));
    simulation.resource_mut::<Fields>().get_mut("c").unwrap()[1] = -7.0;
    simulation.advance(1).unwrap();
    let resumed = Simulation::from_checkpoint(&simulation.checkpoint().unwrap(), Options::default()).unwrap();
    assert_eq!(field(&resumed, "c")[..4], [-1.0, -7.0, 0.0, 0.5]);
    assert!(simulation.set("fields.c", "()").unwrap_err().to_string().contains("`signed`"));
}

#[test]
fn a_field_with_an_interval_makes_up_for_the_steps_between() {
    for loss in ["decay: 0.1", r#"reaction: "-0.1 * c""#] {
        let mut simulation = start(&dish("[3, 3]", 9, &format!(r#""c": (initial: 1, every: 4, {loss})"#), ""));
        for solved_until in [0.0, 0.0, 0.0, 4.0, 4.0, 4.0, 4.0, 8.0, 8.0_f64] {
            simulation.step().unwrap();
            assert_near(field(&simulation, "c")[4], (-0.1 * solved_until).exp(), 1e-3);
        }
    }
    let spread = last_values("[201, 1]", 20, r#"diffusion: 2, every: 10, initial: "x == 100""#);
    assert_near((-100..).zip(spread).map(|(x, value)| f64::from(x * x) * value).sum(), 80.0, 1e-3);
}

#[test]
fn an_edge_follows_its_formula_and_its_constants() {
    let chemistry = r#"constants: {"share": 0.5}, chemistry: (species: ["drug"],
        tree: (name: "blood", volume: 10, contents: {"drug": 8}, children: [(name: "tissue", volume: 9, lattice: true)]))"#;
    let fields = r#""drug": (diffusion: 1e9, edge: "share * species.drug.blood + time")"#;
    let mut simulation = finished(&dish("[3, 3]", 3, fields, chemistry));
    assert_near(field(&simulation, "drug")[4], 7.0, 1e-6);
    simulation.set("constants.share", 2).unwrap();
    simulation.advance(1).unwrap();
    assert_near(field(&simulation, "drug")[4], 20.0, 1e-6);
}

#[test]
fn first_values_read_the_site_its_owner_and_other_fields() {
    let cells = r#"kinds: {"a": (frozen: true, custom: {"q": 7}), "b": (frozen: true)},
        cells: [Box(kind: "a", from: [0, 0], size: [2, 1]), Box(kind: "a", from: [2, 0], size: [1, 1]),
            Box(kind: "b", from: [3, 0], size: [1, 1])]"#;
    for (formula, wanted) in [
        ("x + 10 * y + later", [1, 3, 5, 7, 9, 11]),
        ("is.a + 2 * is.b + 4 * is.medium", [1, 1, 1, 2, 4, 4]),
        ("touches.a + 2 * touches.b + 4 * touches.medium", [0, 1, 3, 5, 2, 0]),
        ("q + volume + neighbour_sum(is.b) + cells", [12, 12, 12, 4, 3, 3]),
    ] {
        let fields = format!(r#""c": (initial: "{formula}"), "later": (initial: "x + 1")"#);
        assert_eq!(field(&start(&dish("[6, 1]", 0, &fields, cells)), "c"), wanted.map(f64::from), "{formula}");
    }
    let around = dish("[6, 1], periodic: [X]", 0, r#""c": (initial: "touches.a")"#, cells);
    assert_eq!(field(&start(&around), "c")[4..], [0.0, 1.0]);
    assert_eq!(last_values("[2, 2, 2]", 0, r#"initial: "x + 2 * y + 4 * z""#), Vec::from_iter((0..8).map(f64::from)));
    let drawn = last_values("[50, 50]", 0, r#"initial: "uniform(1, 2)""#);
    assert_near(mean(drawn.iter().copied()), 1.5, 4.0 / 50.0 / 12_f64.sqrt());
    assert_near(mean(drawn.windows(2).map(|two| (two[0] - two[1]).powi(2))), 1.0 / 6.0, 0.02);
}

#[test]
fn first_values_come_from_a_run_s_own_array() {
    let written = dish("[3, 2]", 0, r#""c": (initial: "x / 4 - y", signed: true)"#, "outputs: (fields: 1)");
    let reading = |size: &str, signed: bool| {
        dish(size, 0, &format!(r#""c": (initial_file: "out/fields/c/000000.npy", signed: {signed})"#), "")
    };
    let desk = Desk::with(&[
        ("written.ron", &written),
        ("read.ron", &reading("[3, 2]", true)),
        ("unsigned.ron", &reading("[3, 2]", false)),
        ("larger.ron", &reading("[3, 3]", true)),
    ]);
    desk.expect(0, "run written.ron --out out");
    let read = Simulation::new(&Scene::load(desk.path("read.ron")).unwrap()).unwrap();
    assert_eq!(field(&read, "c"), [0.0, 0.25, 0.5, -1.0, -0.75, -0.5]);
    assert!(desk.expect(2, "check unsigned.ron").contains("the value at [0, 1] is -1.0"));
    assert!(desk.expect(2, "check larger.ron").contains("size is 3 x 2, and must be the lattice's, 3 x 3"));
}

#[test]
fn mistakes_in_a_field_are_named() {
    for (settings, cause) in [
        ("edges: (x_min: 1), flux: (x_min: 1)", "cannot also have a `flux`"),
        ("flux: (z_min: 1)", "no closed edges along z"),
        ("every: 0", "`every` must be a whole number from 1"),
        (r#"edge: "2 - time""#, "at an edge of the field `c`, `2 - time` must be at least 0, not -1"),
        (r#"edge: "volume""#, "`volume` is a cell's"),
        (r#"initial: "x - 1""#, "come to -1 at [0, 0]"),
        (r#"initial: "1 / y""#, "come to inf at [0, 0]"),
        (r#"initial: "c + 1""#, "depend on themselves"),
        (r#"reaction: "uniform(0, 1)""#, "cannot stand in a rate of change"),
        (r#"reaction: "1 / (x - 2)""#, "`1 / (x - 2)`, is not a finite number at [2, 0]"),
        (r#"diffusion: 1e6, reaction: "ln(c)""#, "`ln(c)`, is not a finite number at [0, 0]"),
        (r#"initial: 1, reaction: "c^2""#, "`c` has run away"),
    ] {
        let complaint = complaint(&dish("[3, 1]", 5, &format!(r#""c": ({settings})"#), ""));
        assert!(complaint.contains(cause), "{settings}: {complaint}");
    }
    let species = dish("[3, 3]", 1, r#""c": (signed: true)"#, r#"chemistry: (species: ["c"])"#);
    assert!(complaint(&species).contains("cannot be `signed`"));
}

#[test]
fn a_slow_site_resists_as_its_mean_says_and_0_is_a_wall_under_both() {
    // Four faces in a row between two held edges, of which the middle two are the slow site's.
    let first_value = |mean: &str, fast: f64, slow: f64| {
        let field = format!(r#""c": (diffusion: {fast}, diffusion_mean: {mean}, edges: (x_min: 1, x_max: 0))"#);
        let more = format!(
            r#"kinds: {{"slow": (frozen: true, diffusion: {{"c": {slow}}})}}, cells: [Box(kind: "slow", from: [1, 0], size: [1, 1])]"#
        );
        self::field(&finished(&dish("[3, 1]", 100, &field, &more)), "c")[0]
    };
    for fast in [1.0, 1000.0] {
        for (mean, between) in [("Harmonic", 2.0 / 11.0), ("Arithmetic", 0.55)] {
            assert_near(first_value(mean, fast, fast / 10.0), 1.0 - 1.0 / (2.0 + 2.0 / between), 2e-3);
            assert_near(first_value(mean, fast, 0.0), 1.0, 1e-6);
        }
    }
}

#[test]
fn a_field_wraps_along_its_own_axes() {
    for solver in ["diffusion: 0.5", "diffusion: 50", r#"diffusion: 0.5, reaction: "-0.01 * other * c""#] {
        let values = |of_lattice: &str, own: &str| {
            let fields = format!(r#""other": (diffusion: 1, initial: 1), "c": ({solver}, initial: "x^2 + y", {own})"#);
            field(&finished(&dish(&format!("[7, 6], periodic: {of_lattice}"), 3, &fields, "")), "c")
        };
        assert_eq!(values("[Y]", "periodic: [X], edge: 2"), values("[X]", "edge: 2"), "{solver}");
        assert_ne!(values("[Y]", "periodic: [X]"), values("[Y]", ""), "{solver}");
    }
    for (size, settings, cause) in [
        ("[7, 6]", "periodic: [X], edges: (x_min: 1)", "this field has no closed edges along x"),
        ("[7, 2]", "periodic: [Y]", "at least 3"),
        ("[7, 6]", "periodic: [Z]", "no axis Z"),
        ("[7, 5], shape: Hexagonal", "periodic: [Y]", "even number of rows"),
    ] {
        assert!(complaint(&dish(size, 1, &format!(r#""c": ({settings})"#), "")).contains(cause), "{cause}");
    }
}

#[test]
fn sources_act_at_once_before_or_after_the_rest() {
    let value = |sources: &str, secretion: f64| {
        let more = format!(
            r#"kinds: {{"a": (frozen: true, secretion: {{"c": {secretion:e}}}, uptake: {{"c": 0.25}})}},
            cells: [Box(kind: "a", from: [0, 0], size: [2, 2])]"#
        );
        dish("[2, 2]", 2, &format!(r#""c": (initial: 8, decay: 0.5, every: 2, sources: {sources})"#), &more)
    };
    let [taken, decayed] = [(-0.5_f64).exp(), (-1_f64).exp()];
    assert_near(field(&finished(&value("Before", 3.0)), "c")[0], (8.0 * taken + 6.0) * decayed, 1e-12);
    assert_near(field(&finished(&value("After", 3.0)), "c")[0], 8.0 * decayed * taken + 6.0, 1e-12);
    assert!(complaint(&value("After", 1e308)).contains("run away"));
}
