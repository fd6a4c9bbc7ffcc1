//! A scene and a seed fix every output byte, however the run is computed or interrupted.

use morula::prelude::*;

use crate::support::*;

#[test]
fn threads_instructions_pixels_and_a_resume_change_no_byte() {
    for size in ["[40, 36]", "[14, 13, 12]"] {
        let desk = Desk::with(&[("s.ron", &busy(size))]);
        desk.expect(0, "run s.ron --out base --threads 1");
        assert!(
            ["division", "death", "transition", "placed"]
                .iter()
                .all(|event| desk.read("base/events.csv").contains(event))
        );
        desk.expect(0, "run s.ron --out threads --threads 5 --pixel-entities");
        assert!(desk.command("run s.ron --out portable").env("MORULA_SIMD", "off").output().unwrap().status.success());
        desk.expect(0, "run s.ron --out resumed --steps 33");
        desk.expect(0, "resume resumed/checkpoint.bin --steps 60");
        desk.expect(0, "resume resumed");
        desk.expect(0, "run base/scene.ron --out again");
        ["threads", "portable", "resumed", "again"].into_iter().for_each(|other| desk.assert_same("base", other));
        desk.expect(0, "run s.ron --out other --seed 4");
        assert_ne!(desk.read("base/cells.csv"), desk.read("other/cells.csv"));
    }
}

/// The scenes above are too small to be cut into slabs.
#[test]
fn nor_do_they_in_slabs_with_act_chemotaxis_persistence_and_division() {
    for (size, volume, side) in [("[60, 300]", 25, 5), ("[16, 16, 160]", 64, 4)] {
        let scene = format!(
            r#"(lattice: (size: {size}, periodic: [X, Y]), temperature: 20, steps: 20, seed: 1,
            fields: {{"scent": (diffusion: 0.1, decay: 0.1)}},
            kinds: {{"a": (adhesion: {{"*": 4}}, volume: (target: {volume}, strength: 2), act: (max: 5, strength: 20),
                chemotaxis: {{"scent": (strength: 10)}}, secretion: {{"scent": 0.1}}, persistence: (strength: 3, memory: 4),
                division: (rate: 0.003))}},
            cells: [Grid(kinds: {{"a": 1}}, side: {side})], outputs: (cells: 5, lattice: 20, checkpoint: 1000))"#
        );
        let desk = Desk::with(&[("s.ron", &scene)]);
        let assert_slabs = |folder: &str| {
            let simulation = Simulation::resume(desk.path(folder).join("checkpoint.bin"), Options::default()).unwrap();
            assert!(simulation.lattice().seams().len() >= 4, "{size}");
        };
        desk.expect(0, "run s.ron --out base --threads 1");
        assert_slabs("base");
        assert!(desk.read("base/events.csv").contains("division"));
        let mut threads = desk.command("run s.ron --out threads --threads 5 --pixel-entities");
        assert!(threads.env("MORULA_SIMD", "off").output().unwrap().status.success());
        desk.expect(0, "run s.ron --out resumed --steps 7");
        assert_slabs("resumed");
        desk.expect(0, "resume resumed/checkpoint.bin --steps 20");
        desk.assert_same("base", "threads");
        desk.assert_same("base", "resumed");
    }
}

#[test]
fn nor_do_they_with_a_linked_cell_that_spans_the_slabs() {
    let scene = r#"(lattice: (size: [80, 300], periodic: [X, Y]), temperature: 20, steps: 20, seed: 1,
        kinds: {"a": (adhesion: {"*": 4}, volume: (target: 25, strength: 2), death: (rate: 0.003)),
            "fibre": (adhesion: {"*": 4}, volume: (target: 800, strength: 2), length: (target: 230, strength: 1), connected: Faces)},
        links: [(between: ["a", "fibre"], strength: 0.01, length: 30, most: 9, activation: -10)],
        cells: [Grid(kinds: {"a": 1}, side: 5), Box(kind: "fibre", from: [0, 20], size: [4, 200])],
        outputs: (cells: 5, lattice: 20, checkpoint: 1000))"#;
    let desk = Desk::with(&[("s.ron", scene)]);
    desk.expect(0, "run s.ron --out base --threads 1");
    let end = Simulation::resume(desk.path("base/checkpoint.bin"), Options::default()).unwrap();
    assert!(end.lattice().seams().len() >= 4 && !end.links().is_empty());
    desk.expect(0, "run s.ron --out threads --threads 5 --pixel-entities");
    desk.expect(0, "run s.ron --out resumed --steps 7");
    desk.expect(0, "resume resumed/checkpoint.bin --steps 20");
    desk.assert_same("base", "threads");
    desk.assert_same("base", "resumed");
}

#[test]
fn an_unseeded_run_records_its_seed() {
    let mut first = finished(
        &busy("[30, 30]").replace("seed: 3,", "").replace("count: 5", "count: 2").replace("steps: 60", "steps: 9"),
    );
    assert_eq!(finished(first.scene().text()).state_hash(), first.state_hash());
    let before = first.state_hash();
    first.step().unwrap();
    assert_ne!(first.state_hash(), before);
}

#[cfg(unix)]
#[test]
fn after_ctrl_c_or_a_kill_a_resume_leaves_what_an_unbroken_run_does() {
    let scene = morula::example("amoeboid")
        .unwrap()
        .replace("cells: 30, frames: 30,", "cells: 7, frames: 9000, checkpoint: 500,");
    let desk = Desk::with(&[("s.ron", &scene)]);
    for (signal, status) in [("INT", Some(130)), ("KILL", None)] {
        let mut run = desk.command(&format!("run s.ron --steps 2000000000 --quiet --out {signal}")).spawn().unwrap();
        let table = desk.path(signal).join("cells.csv");
        wait_until("some rows", || std::fs::metadata(&table).is_ok_and(|file| file.len() > 5_000));
        run.signal(&[signal]);
        assert_eq!(run.wait().unwrap().code(), status);
        let steps =
            Simulation::resume(desk.path(signal).join("checkpoint.bin"), Options::default()).unwrap().clock().step()
                + 600;
        desk.expect(0, &format!("resume {signal}/checkpoint.bin --steps {steps}"));
        desk.expect(0, &format!("run s.ron --out whole --force --steps {steps}"));
        desk.assert_same("whole", signal);
    }
}
