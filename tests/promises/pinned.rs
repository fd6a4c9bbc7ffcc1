//! The state of each bundled scene is pinned, so that no result changes by accident.

use morula::prelude::*;

use crate::support::in_project;

const STEPS: u32 = 40;

/// A change that is meant to alter results replaces the lines of `tests/data/state-hashes.txt` that this prints.
#[test]
fn bundled_scenes_reach_their_pinned_states() {
    let pinned = include_str!("../data/state-hashes.txt");
    let mut changed = Vec::new();
    for line in pinned.lines() {
        let (name, hash) = line.split_once(' ').unwrap();
        let mut scene = Scene::load(in_project(&format!("scenes/{name}.ron"))).unwrap();
        scene.set("seed", 1).unwrap().set("steps", STEPS).unwrap();
        let mut simulation = Simulation::with_options(&scene, Options::default().pixel_entities(false)).unwrap();
        simulation.run().unwrap();
        if simulation.state_hash() != hash {
            changed.push(format!("{name} {}", simulation.state_hash()));
        }
    }
    assert!(changed.is_empty(), "these scenes now reach other states:\n{}", changed.join("\n"));
    for name in morula::examples() {
        assert!(pinned.lines().any(|line| line.starts_with(&format!("{name} "))), "{name} is not pinned");
    }
}
