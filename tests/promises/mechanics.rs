//! Shape, staying in one piece, a kind's temperature, and adhesion between pairs, against plain recounts.

use std::collections::BTreeMap;

use morula::Neighbourhood;
use morula::prelude::*;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::support::*;

/// Two kinds of nucleated cells, some across a periodic edge.
fn tissue(size: &str, from: &str) -> String {
    format!(
        r#"(lattice: (size: {size}, periodic: [X]), temperature: 10, steps: 9, seed: 1,
            pair_adhesion: "-own.cadherin * other.cadherin + own.id / 4",
            kinds: {{
                "long": (adhesion: {{"*": 3}}, length: (target: 9, strength: 2), width: (target: 2, strength: 3),
                    parts: [(kind: "core", share: 0.3)], internal_adhesion: {{"core": -7}},
                    distributions: [(parameter: "custom.cadherin", law: Uniform(min: 0, max: 2))]),
                "thin": (adhesion: {{"*": 5}}, width: (target: 1, strength: 1), parts: [(kind: "core", share: 0.3)], custom: {{"cadherin": 3}}),
                "core": (adhesion: {{"*": 9}}),
            }},
            cells: [Grid(kinds: {{"long": 1, "thin": 1}}, side: 4, from: {from}, count: 2)])"#
    )
}

/// The energies of adhesion and of shape, from the sites and the signals.
fn recount(simulation: &Simulation) -> [f64; 2] {
    let column =
        |name: &str| BTreeMap::from_iter(simulation.cell_ids().into_iter().zip(simulation.values(name).unwrap()));
    let [cadherin, cluster, long, thin] = ["cadherin", "cluster", "is.long", "is.thin"].map(column);
    let usual = |id: u32| 9.0 - 6.0 * long[&id] - 4.0 * thin[&id];
    let lattice = simulation.lattice();
    let id_at = |at| lattice.cell_at(at).map(|entity| simulation.get::<Cell>(entity).unwrap().id());
    let mut adhesion = 0.0;
    for a in simulation.cell_ids() {
        let sites = simulation.get::<Cell>(simulation.cell(a).unwrap()).unwrap().sites(lattice);
        for other in sites.into_iter().flat_map(|at| lattice.neighbours(at, Neighbourhood::Contact)).map(id_at) {
            adhesion += match other {
                None => usual(a),
                Some(b) if b <= a => 0.0,
                Some(b) if cluster[&a] == cluster[&b] && long[&a] == 1.0 => -7.0,
                Some(b) => (usual(a) + usual(b)) / 2.0 - cadherin[&a] * cadherin[&b] + f64::from(a + b) / 8.0,
            };
        }
    }
    let shape = "is.long * (2 * (length - 9)^2 + 3 * (width - 2)^2) + is.thin * (width - 1)^2";
    [adhesion, simulation.values(shape).unwrap().iter().sum()]
}

#[test]
fn each_copy_changes_the_energies_by_what_a_recount_says() {
    for (size, from) in [("[20, 12]", "[-3, 1]"), ("[20, 10, 9]", "[-3, 1, 0]")] {
        let text = tissue(size, from);
        let mut simulation = start(&text);
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let mut copies = String::from("step,source_x,source_y,source_z,target_x,target_y,target_z,accepted\n");
        let mut energies = vec![recount(&simulation)];
        while energies.len() < 60 {
            let lattice = simulation.lattice();
            let target = lattice.size().map(|length| random.random_range(0..length));
            let sources = Vec::from_iter(lattice.neighbours(target, Neighbourhood::Copy));
            let source = sources[random.random_range(0..sources.len())];
            if lattice.cell_at(source) != lattice.cell_at(target) {
                let gainer = lattice.cell_at(source).map(|entity| simulation.get::<Cell>(entity).unwrap().id());
                simulation.paint(gainer, [target]).unwrap();
                copies += &format!(
                    "0,{},1\n",
                    [source, target].as_flattened().iter().map(i32::to_string).collect::<Vec<_>>().join(",")
                );
                energies.push(recount(&simulation));
            }
        }
        let desk = Desk::with(&[("s.ron", &text), ("copies.csv", &copies)]);
        let explained = rows(&desk.expect(0, "explain s.ron copies.csv"));
        assert_eq!(explained.len(), 59);
        for (row, pair) in explained.iter().zip(energies.windows(2)) {
            let [adhesion, shape, total] = ["adhesion", "shape", "total"].map(|name| row[name].parse::<f64>().unwrap());
            assert_near(adhesion, pair[1][0] - pair[0][0], 1e-3);
            assert_near(shape, pair[1][1] - pair[0][1], 1e-4);
            assert_near(total, adhesion + shape, 1e-9);
        }
    }
}

fn sheet(size: &str, side: u32, kind: &str, temperature: f64) -> String {
    format!(
        r#"(lattice: (size: {size}, periodic: [X, Y]), temperature: {temperature}, steps: 150, seed: 1,
            kinds: {{"c": (adhesion: {{"*": 1}}, volume: (target: 30, strength: 1), {kind})}},
            cells: [Grid(kinds: {{"c": 1}}, side: {side}, pitch: {})])"#,
        side + 1
    )
}

/// How many face-connected pieces the cells have in all.
fn pieces(simulation: &Simulation) -> usize {
    let lattice = simulation.lattice();
    let mut pieces = 0;
    for id in simulation.cell_ids() {
        let mut left = simulation.get::<Cell>(simulation.cell(id).unwrap()).unwrap().sites(lattice);
        while let Some(first) = left.pop() {
            pieces += 1;
            let mut reached = vec![first];
            while let Some(at) = reached.pop() {
                let beside = Vec::from_iter(lattice.neighbours(at, Neighbourhood::Faces));
                reached.extend(left.extract_if(.., |other| beside.contains(other)));
            }
        }
    }
    pieces
}

#[test]
fn cells_that_are_connected_by_faces_stay_in_one_piece_however_hot() {
    for (size, side) in [("[24, 24]", 5), ("[12, 12, 8]", 3)] {
        let whole = finished(&sheet(size, side, "connected: Faces", 60.0));
        assert_eq!(pieces(&whole), start(&sheet(size, side, "", 60.0)).cell_ids().len());
        let woven = finished(&sheet(size, side, "connected: Corners", 60.0));
        assert!(pieces(&woven) > 3 * woven.cell_ids().len());
        assert_eq!(woven.state_hash(), finished(&sheet(size, side, "connected: true", 60.0)).state_hash());
    }
}

#[test]
fn corners_get_a_warning_only_where_two_such_cells_can_meet() {
    let one = |kind: &str| sheet("[6, 6]", 5, kind, 1.0);
    for (text, is_warned) in [
        (sheet("[24, 24]", 5, "connected: true", 1.0), true),
        (sheet("[24, 24]", 5, "connected: Faces", 1.0), false),
        (one("connected: true"), false),
        (one("connected: true, division: (min_age: 9)"), true),
    ] {
        assert_eq!(Desk::with(&[("s.ron", &text)]).expect(0, "check s.ron").contains("Faces"), is_warned, "{text}");
    }
}

/// The mean perimeter, and its standard error.
fn roughness(text: &str) -> (f64, f64) {
    let perimeters = finished(text).values("perimeter").unwrap();
    let average = mean(perimeters.iter().copied());
    (average, (mean(perimeters.iter().map(|own| (own - average).powi(2))) / perimeters.len() as f64).sqrt())
}

#[test]
fn a_kinds_temperature_replaces_the_scenes() {
    for (own, other) in [(6.0, 0.0), (0.0, 6.0), (2.0, 6.0)] {
        let (wanted, error) = roughness(&sheet("[72, 72]", 5, "", own));
        let (found, own_error) = roughness(&sheet("[72, 72]", 5, &format!("temperature: {own}"), other));
        assert_near(found, wanted, 4.0 * error.hypot(own_error));
        assert!((roughness(&sheet("[72, 72]", 5, "", other)).0 - wanted).abs() > 8.0 * error);
    }
}

#[test]
fn two_cells_trade_at_the_lower_of_their_temperatures() {
    let scene = |cold: f64| {
        format!(
            r#"(lattice: (size: [8, 8]), temperature: 50, steps: 20, seed: 1,
                kinds: {{"hot": (adhesion: {{"*": 5}}), "cold": (adhesion: {{"*": 5}}, temperature: {cold})}},
                cells: [Box(kind: "hot", from: [0, 0], size: [4, 8]), Box(kind: "cold", from: [4, 0], size: [4, 8])])"#
        )
    };
    let is_still = |text: &str| finished(text).lattice().ids() == start(text).lattice().ids();
    assert!(is_still(&scene(0.0)) && !is_still(&scene(99.0)));
}

#[test]
fn under_a_rule_an_unwritten_value_starts_from_the_ordinary_one_and_follows_it() {
    let rules = r#"rules: [Formula(parameter: "temperature", value: "2 * temperature"),
        Formula(parameter: "internal_adhesion.c", value: "internal_adhesion.c - 5")]"#;
    let mut simulation = start(&sheet("[6, 6]", 5, rules, 3.0));
    let both = |simulation: &Simulation| {
        ["temperature", "internal_adhesion.c"].map(|name| simulation.values(name).unwrap()[0])
    };
    assert_eq!(both(&simulation), [6.0, -4.0]);
    simulation.set("temperature", 4).unwrap();
    simulation.set("kinds.c.adhesion.c", 7).unwrap();
    assert_eq!(both(&simulation), [8.0, 2.0]);
    simulation.set("kinds.c.temperature", 1).unwrap();
    assert_eq!(both(&simulation), [2.0, 2.0]);
    assert_eq!(both(&start(&sheet("[6, 6]", 5, "", 3.0))), [3.0, 1.0]);
}

#[test]
fn a_cell_across_a_corner_reaches_its_length_and_width() {
    for (size, from, side, volume) in
        [("[50, 50]", "[46, 46]", "[9, 9]", 80), ("[30, 30, 30]", "[28, 28, 28]", "[5, 5, 5]", 125)]
    {
        let simulation = finished(&format!(
            r#"(lattice: (size: {size}, periodic: {}), temperature: 10, steps: 400, seed: 1,
                kinds: {{"c": (adhesion: {{"*": 1}}, volume: (target: {volume}, strength: 5), connected: Faces,
                    length: (target: 20, strength: 50), width: (target: 4, strength: 50))}},
                cells: [Box(kind: "c", from: {from}, size: {side})])"#,
            if volume == 80 { "[X, Y]" } else { "[X, Y, Z]" }
        ));
        assert_near(simulation.values("length").unwrap()[0], 20.0, 2.0);
        assert_near(simulation.values("width").unwrap()[0], 4.0, 2.0);
    }
}

#[test]
fn a_pair_adhesion_that_is_not_finite_ends_the_run() {
    let mut simulation = start(&tissue("[20, 12]", "[0, 0]"));
    simulation.advance(1).unwrap();
    simulation.set("pair_adhesion", r#""1 / (own.id + other.id - 4)""#).unwrap();
    assert!(simulation.advance(5).unwrap_err().to_string().contains("not a finite number for cells 1 and 3"));
}
