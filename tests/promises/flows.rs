//! Flows and reactions are entities in full: a host spawns, edits and despawns them, and the next step follows.

use morula::Flow;
use morula::bevy_ecs::world::EntityWorldMut;
use morula::prelude::*;

use crate::support::*;

fn scene(size: &str, processes: &str) -> String {
    format!(
        r#"(lattice: (size: {size}, periodic: [X]), temperature: 10, steps: 50, seed: 1, constants: {{"k": 0.1}},
        kinds: {{"a": (volume: (target: 30, strength: 9), contents: {{"x": 1}})}},
        cells: [Scatter(kind: "a", count: 3)],
        chemistry: (species: ["x", "y"], {processes}))"#
    )
}

fn amount_of_x(simulation: &Simulation) -> f64 {
    simulation.get::<Amounts>(simulation.cell(1).unwrap()).unwrap()[0]
}

const LEAK: &str = r#"Passive(across: "a", species: "x", permeability: "k * age")"#;
const DECAY: &str = r#"(inside: ["a"], reactants: {"x": 1}, products: {"y": 1}, rate: 0.05)"#;

#[test]
fn a_spawned_flow_does_what_the_scenes_does_also_across_a_checkpoint() {
    for size in ["[30, 30]", "[12, 12, 12]"] {
        let mut declared = start(&scene(size, &format!("flows: [{LEAK}], reactions: [{DECAY}]")));
        let mut spawned = start(&scene(size, ""));
        spawned.spawn(Flow::new(LEAK));
        spawned.spawn(Flow::reaction(DECAY));
        declared.advance(5).and(spawned.advance(5)).unwrap();
        let mut resumed = Simulation::from_checkpoint(&spawned.checkpoint().unwrap(), Options::default()).unwrap();
        for simulation in [&mut declared, &mut spawned, &mut resumed] {
            simulation.set("constants.k", 0.3).unwrap();
            simulation.advance(5).unwrap();
        }
        assert!(amount_of_x(&spawned) < 15.0);
        assert_eq!(spawned.table("compartments").unwrap(), declared.table("compartments").unwrap());
        assert_eq!(spawned.state_hash(), resumed.state_hash());
    }
}

#[test]
fn the_next_step_follows_a_flow_that_is_changed_replaced_or_despawned() {
    let mut simulation = start(&scene("[30, 30]", &format!("reactions: [{DECAY}]")));
    let entity = simulation.query_filtered::<Entity, With<Flow>>().single(&simulation).unwrap();
    let edits: [(fn(EntityWorldMut), f64); 5] = [
        (|_| {}, 0.05),
        (|mut flow| flow.get_mut::<Flow>().unwrap().rate = Some(0.2), 0.2),
        (|mut flow| flow.get_mut::<Flow>().unwrap().rate = None, 0.05),
        (|mut flow| *flow.get_mut::<Flow>().unwrap() = Flow::reaction(r#"(reactants: {"x": 1}, rate: 0.1)"#), 0.1),
        (|flow| flow.despawn(), 0.0),
    ];
    for (edit, rate) in edits {
        edit(simulation.entity_mut(entity));
        let mut resumed = Simulation::from_checkpoint(&simulation.checkpoint().unwrap(), Options::default()).unwrap();
        let before = amount_of_x(&simulation);
        simulation.step().and(resumed.step()).unwrap();
        assert_near(amount_of_x(&simulation) / before, (-rate).exp(), 1e-4);
        assert_eq!(simulation.state_hash(), resumed.state_hash());
    }
}

#[test]
fn a_wrong_flow_is_named() {
    for (flow, cause) in [
        (Flow::new(r#"Passive(across: "a", species: "z", permeability: 1)"#), "unknown species `z`"),
        (Flow::new(r#"Passive(across: "world", species: "x", permeability: 1)"#), "is the root"),
        (Flow::reaction("(rate: 1"), "(rate: 1"),
    ] {
        let mut simulation = start(&scene("[30, 30]", ""));
        simulation.spawn(flow);
        for error in [simulation.checkpoint().unwrap_err(), simulation.step().unwrap_err()] {
            assert!(error.to_string().contains(cause), "{error}");
        }
    }
}

#[test]
fn a_checkpoint_with_a_spawned_flow_keeps_opening() {
    let mut simulation =
        Simulation::resume(in_project("tests/data/checkpoint-1-flows.bin"), Options::default()).unwrap();
    let flow = simulation.query::<&Flow>().single(&simulation).unwrap();
    assert_eq!((flow.title(), flow.rate), (DECAY, Some(0.2)));
    let before = amount_of_x(&simulation);
    simulation.step().unwrap();
    assert_near(amount_of_x(&simulation) / before, (-0.2_f64).exp(), 1e-4);
}
