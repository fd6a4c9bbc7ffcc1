//! The hexagonal lattice: all that has a place or a direction goes by the sites' positions.

use morula::Neighbourhood;
use morula::prelude::*;

use crate::support::*;

const ROW: f64 = 0.866_025_403_784_438_6;

fn scene(size: &str, periodic: &str, rest: &str) -> String {
    format!("(lattice: (size: {size}, periodic: {periodic}, shape: Hexagonal), temperature: 8, seed: 1, {rest})")
}

/// Every site's position, row by row.
fn places(simulation: &Simulation) -> Vec<[f64; 2]> {
    let [width, height, _] = simulation.lattice().size();
    let place = |x: i32, y: i32| [f64::from(x) + if y % 2 == 0 { 0.5 } else { 0.0 }, f64::from(y) * ROW];
    (0..height).flat_map(|y| (0..width).map(move |x| place(x, y))).collect()
}

#[test]
fn counters_and_shapes_equal_a_recount_by_position() {
    let simulation = finished(&scene(
        "[40, 46]",
        "[]",
        r#"steps: 60, cells: [Scatter(kind: "c", count: 5)],
        kinds: {"c": (adhesion: {"*": 4}, volume: (target: 50, strength: 3), act: (max: 10, strength: 20),
            length: (target: 12, strength: 1), division: (min_age: 40), connected: Faces)}"#,
    ));
    let places = places(&simulation);
    let ids = simulation.lattice().ids();
    let [perimeters, lengths] = ["perimeter", "length"].map(|name| simulation.values(name).unwrap());
    assert_eq!(simulation.cell_ids().len(), 10);
    for (row, id) in simulation.cell_ids().into_iter().enumerate() {
        let sites = |own: bool| places.iter().zip(&ids).filter(move |site| (*site.1 == id) == own).map(|site| *site.0);
        let touch = |a: [f64; 2], b: [f64; 2]| (a[0] - b[0]).hypot(a[1] - b[1]) < 1.01;
        let pairs: usize = sites(true).map(|own| sites(false).filter(|&other| touch(own, other)).count()).sum();
        assert_eq!(perimeters[row], pairs as f64);
        let centre = [0, 1].map(|axis| mean(sites(true).map(|at| at[axis])));
        (0..2).for_each(|axis| assert_near(centres(&simulation)[row][axis], centre[axis], 1e-9));
        let moment = |a: usize, b: usize| mean(sites(true).map(|at| (at[a] - centre[a]) * (at[b] - centre[b])));
        let largest = (moment(0, 0) + moment(1, 1)) / 2.0 + ((moment(0, 0) - moment(1, 1)) / 2.0).hypot(moment(0, 1));
        assert_near(lengths[row], 4.0 * largest.sqrt(), 1e-9);
    }
}

#[test]
fn the_neighbours_across_periodic_edges_are_mutual() {
    let simulation = start(&scene("[9, 10]", "[X, Y]", "steps: 0, kinds: {}, neighbour_order: (contact: 4)"));
    let lattice = simulation.lattice();
    for (neighbourhood, count) in [(Neighbourhood::Moore, 6), (Neighbourhood::Faces, 6), (Neighbourhood::Contact, 30)] {
        for at in (0..90).map(|site| [site % 9, site / 9, 0]) {
            let around = Vec::from_iter(lattice.neighbours(at, neighbourhood));
            assert_eq!(around.len(), count);
            assert!(around.iter().all(|&other| lattice.neighbours(other, neighbourhood).any(|back| back == at)));
        }
    }
}

#[test]
fn a_placed_cell_is_round_and_a_driven_one_goes_the_way_of_its_drive() {
    let text = scene(
        "[300, 340]",
        "[X, Y]",
        r#"steps: 400, cells: [Scatter(kind: "c", count: 40)],
        kinds: {"c": (adhesion: {"*": 6}, volume: (target: 91, strength: 2), drive: [6, 3], connected: Faces)}"#,
    );
    let mut simulation = start(&text);
    assert!(simulation.values("length - width").unwrap().iter().all(|excess| excess.abs() < 1e-9));
    let before = centres(&simulation);
    simulation.run().unwrap();
    let moves =
        centres(&simulation).into_iter().zip(before).map(|(now, then)| (now[1] - then[1]).atan2(now[0] - then[0]));
    let angles = Vec::from_iter(moves);
    let average = mean(angles.iter().copied());
    let error = (mean(angles.iter().map(|angle| (angle - average).powi(2))) / 40.0).sqrt();
    assert!(error < 0.03, "{error}");
    assert_near(average, 0.5_f64.atan(), 4.0 * error);
}

#[test]
fn a_point_mass_spreads_alike_in_every_direction_with_each_solver() {
    let other_decay =
        r#""wall": (frozen: true, decay: {"c": 1e-9})}, cells: [Box(kind: "wall", from: [0, 0], size: [1, 1])]"#;
    for (diffusion, steps, kinds, reaction) in [
        (1.0, 10, "}", ""),
        (1.0, 10, other_decay, ""),
        (10.0, 1, other_decay, ""),
        (1.0, 10, "}", r#"reaction: "1e-12 * c""#),
    ] {
        let first = "abs(x - 50.5) < 0.3 and abs(y - 58 * sqrt(3) / 2) < 0.3";
        let field = format!(r#"fields: {{"c": (diffusion: {diffusion}, initial: "{first}", {reaction})}}"#);
        let simulation = finished(&scene("[101, 116]", "[]", &format!("steps: {steps}, {field}, kinds: {{{kinds}")));
        let values = simulation.resource::<morula::Fields>().get("c").unwrap();
        assert_near(values.iter().sum(), 1.0, 1e-4);
        for angle in [0.0_f64, 0.4, 1.0, 1.6] {
            let along = |[x, y]: [f64; 2]| (x - 50.5) * angle.cos() + (y - 58.0 * ROW) * angle.sin();
            let variance =
                places(&simulation).into_iter().zip(values).map(|(at, value)| value * along(at).powi(2)).sum();
            assert_near(variance, 20.0, 0.2);
        }
    }
}

#[test]
fn gradients_go_by_position() {
    let simulation = start(&scene(
        "[12, 12]",
        "[]",
        r#"steps: 0, fields: {"c": (initial: 1, gradient: [2, 3])}, kinds: {"c": ()}, cells: [Grid(kinds: {"c": 1}, side: 4)]"#,
    ));
    for (formula, wanted) in
        [("gradient.c.x", 2.0), ("gradient.c.y", 3.0), ("field.c - 2 * centre.x - 3 * centre.y", 1.0)]
    {
        simulation.values(formula).unwrap().into_iter().for_each(|value| assert_near(value, wanted, 1e-9));
    }
}

#[test]
fn an_area_with_units_counts_sites_as_a_volume_and_spacings_as_a_squared_length() {
    let simulation = start(&scene(
        "[12, 12]",
        "[]",
        r#"units: (site: "2 um", step: "1 s"), steps: 0, cells: [Box(kind: "c", from: [2, 2], size: [5, 4])],
        kinds: {"c": (volume: (target: "400 um^2"), diffusion: {"f": "400 um^2 / s"})}, fields: {"f": ()}"#,
    ));
    let value = |formula: &str| simulation.values(formula).unwrap()[0];
    assert_near(value("volume.target"), 100.0 / ROW, 1e-9);
    assert_near(value("diffusion.f"), 100.0, 1e-9);
    assert_near(value("volume / 1 um^2"), 20.0 * 4.0 * ROW, 1e-9);
    assert_near(value("length^2 / 1 um^2"), 4.0 * value("length^2"), 1e-9);
}

#[test]
fn pictures_have_true_proportions() {
    let text = scene(
        "[100, 100]",
        "[]",
        r##"steps: 0, kinds: {"c": (colour: "#ff0000")}, cells: [Box(kind: "c", from: [10, 10], size: [60, 60])]"##,
    );
    let picture = start(&text).picture(None).unwrap();
    let is_red = |&&[red, green, _]: &&[u8; 3]| red > 200 && green == 0;
    let in_rows = picture.pixels.chunks(picture.width).map(|row| row.iter().filter(is_red).count());
    let wide = Vec::from_iter(in_rows.filter(|&red| red > 100));
    assert_near(wide.len() as f64 / wide[wide.len() / 2] as f64, ROW, 0.01);
}

#[test]
fn a_lattice_that_cannot_be_hexagonal_is_refused_with_the_reason() {
    for (size, periodic, rest, cause) in [
        ("[9, 9, 9]", "[]", "", "two dimensions only"),
        ("[10, 9]", "[Y]", "", "even size along y"),
        ("[20, 20]", "[]", "neighbour_order: (copy: 5)", "4"),
    ] {
        let text = scene(size, periodic, &format!("steps: 1, kinds: {{}}, {rest}"));
        assert!(Desk::with(&[("s.ron", &text)]).expect(2, "check s.ron").contains(cause), "{text}");
    }
}
