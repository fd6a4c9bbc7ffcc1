//! The dynamics agree with Artistoo, with published speeds and with statistical mechanics.

use morula::prelude::*;

use crate::support::*;

fn distance(a: &[f64; 3], b: &[f64; 3]) -> f64 {
    (0..3).map(|axis| (a[axis] - b[axis]).powi(2)).sum::<f64>().sqrt()
}

#[test]
fn every_recorded_energy_change_of_artistoo_is_matched() {
    for case in ["act-geometric", "act-arithmetic-closed", "act-3d"] {
        let folder = in_project("tests/data/artistoo").join(case);
        let output = Desk::with(&[])
            .command("explain")
            .args([folder.join("scene.ron"), folder.join("copies.csv")])
            .output()
            .unwrap();
        let (ours, theirs) = (
            rows(&String::from_utf8_lossy(&output.stdout)),
            rows(&std::fs::read_to_string(folder.join("copies.csv")).unwrap()),
        );
        assert_eq!(ours.len(), theirs.len());
        for (ours, theirs) in ours.iter().zip(&theirs) {
            for term in ["allowed", "adhesion", "volume", "perimeter", "act"] {
                assert_near(ours[term].parse().unwrap(), theirs[term].parse().unwrap(), 0.002);
            }
        }
    }
}

#[test]
fn ensembles_agree_with_artistoos() {
    let reference: serde_json::Value = serde_json::from_str(include_str!("../data/artistoo/ensembles.json")).unwrap();
    for name in ["sorting", "act-dense"] {
        let mut simulation =
            start(&std::fs::read_to_string(in_project(&format!("benches/workloads/{name}.ron"))).unwrap());
        simulation.advance(80).unwrap();
        let (mut tracks, mut perimeters) = (Vec::new(), Vec::new());
        for _ in 0..11 {
            simulation.advance(20).unwrap();
            tracks.push(centres(&simulation));
            perimeters.extend(simulation.values("perimeter").unwrap());
        }
        let stride = mean(tracks.windows(2).flat_map(|pair| pair[0].iter().zip(&pair[1]).map(|(a, b)| distance(a, b))));
        for (figure, ours) in [("stride", stride), ("perimeter", mean(perimeters))] {
            let [theirs, spread] = [0, 1].map(|index| reference[name]["figures"][figure][index].as_f64().unwrap());
            assert_near(ours, theirs, 4.0 * spread * (1.0 + 1.0 / reference[name]["runs"].as_f64().unwrap()).sqrt());
        }
    }
}

#[test]
fn speeds_are_those_of_wortel_et_al_2021() {
    for (max, strength, published) in [(30, 100, 0.0503), (50, 150, 0.1171)] {
        let mut simulation = start(&format!(
            r#"(lattice: (size: [150, 150], periodic: [X, Y]), temperature: 20, steps: 0, seed: 1,
            kinds: {{"cell": (adhesion: {{"*": 20}}, volume: (target: 500, strength: 30), perimeter: (target: 260, strength: 2), act: (max: {max}, strength: {strength}))}},
            cells: [Box(kind: "cell", from: [64, 64], size: [22, 22])])"#
        ));
        simulation.advance(500).unwrap();
        let track: Vec<_> =
            (0..12_000).map(|_| simulation.advance(5).map(|()| centres(&simulation)[0]).unwrap()).collect();
        // Runs of this length differ by about 1.2%.
        assert_near(mean(track.windows(2).map(|pair| distance(&pair[0], &pair[1]))) / 5.0, published, 0.05 * published);
    }
}

#[test]
fn drive_and_persistence_move_cells_and_tracks_do_not_jump() {
    let travelled = |behaviour: &str| {
        let mut simulation = start(&format!(
            r#"(lattice: (size: [24, 24], periodic: [X, Y]), temperature: 10, steps: 0, seed: 1,
            kinds: {{"a": (adhesion: {{"*": 10}}, volume: (target: 49, strength: 10), {behaviour})}}, cells: [Box(kind: "a", from: [20, 20], size: [7, 7])])"#
        ));
        let track: Vec<_> = (0..1500).map(|_| simulation.step().map(|()| centres(&simulation)[0]).unwrap()).collect();
        assert!(track.windows(2).all(|pair| distance(&pair[0], &pair[1]) < 2.0));
        (track[1499][0] - track[0][0], mean(track.windows(101).map(|span| distance(&span[0], &span[100]))))
    };
    assert!(travelled("drive: [-30, 0]").0 < -48.0);
    assert!(travelled("persistence: (strength: 30, memory: 30)").1 > 3.0 * travelled("").1);
}
