//! Programs and scripts written for release 0.1.0 keep working. These tests are such programs: add to them, and do not
//! change what they ask for.

mod command;
mod components;
mod front_doors;
mod scans;
mod signatures;
mod tissue;

use morula::prelude::*;

/// Two square cells of 16 sites, at x = 2..6 and x = 12..16, that keep their shape. The first has every behaviour.
const SCENE: &str = r#"(lattice: (size: [24, 12], periodic: [X]), temperature: 1, steps: 4, seed: 5,
    fields: {"food": (diffusion: 0.1, initial: 2)},
    kinds: {
        "a": (adhesion: {"*": 4}, volume: (target: 16, strength: 90), perimeter: (target: 44, strength: 2),
            act: (max: 3, strength: 4), persistence: (strength: 5, memory: 6), drive: [0.5, 0.25],
            growth: (rate: 0.001, limit: 17), division: (min_volume: 100, min_age: 7, rate: 0.5), death: (rate: 1e-12),
            fates: {"a/b": 1}, transitions: {"b": 1e-12}, custom: {"mark": 8}, chemotaxis: {"food": (strength: 1)},
            secretion: {"food": 0.1}, uptake: {"food": 0.1}, diffusion: {"food": 0.2}, decay: {"food": 0.1},
            contents: {"salt": 6}, organelles: [(name: "core", share: 0.25)],
            rules: [Formula(parameter: "custom.mark", value: "9")]),
        "b": (adhesion: {"*": 4}, volume: (target: 16, strength: 90)),
    },
    cells: [Box(kind: "a", from: [2, 2], size: [4, 4]), Box(kind: "b", from: [12, 2], size: [4, 4])],
    chemistry: (species: ["salt"],
        tree: (name: "body", volume: 5000, children: [(name: "dish", volume: 1000, lattice: true)]),
        flows: [Passive(across: "core", species: "salt", permeability: 0.5)]),
    outputs: (cells: 2, populations: 2, contacts: 2, touching: 2, compartments: 2, lattice: 4, fields: 4, vtk: 4,
        frames: 4, checkpoint: 2, at: [2], lineage: true, columns: ["age"]))"#;

fn simulation() -> Simulation {
    Simulation::new(&Scene::from_text(SCENE)).unwrap()
}

/// The state that [`SCENE`] ends in.
fn last_hash() -> String {
    let mut simulation = simulation();
    simulation.run().unwrap();
    simulation.state_hash()
}
