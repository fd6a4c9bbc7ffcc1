//! Flows and reactions follow their equations at any rate, and nothing else makes or destroys anything.

use morula::prelude::*;
use morula::{CompartmentTree, Error};
use proptest::prelude::*;

use crate::support::*;

fn vessel(chemistry: &str) -> Simulation {
    start(&format!(
        r#"(lattice: (size: [4, 4]), temperature: 0, steps: 0, seed: 1, kinds: {{}}, chemistry: (species: ["a", "b", "c"], {chemistry}))"#
    ))
}

fn amounts(simulation: &Simulation) -> Vec<f64> {
    simulation
        .compartments()
        .into_iter()
        .flat_map(|entity| simulation.get::<Amounts>(entity).unwrap().to_vec())
        .collect()
}

#[test]
fn a_flow_that_feeds_a_reaction_follows_the_closed_form() {
    for (flow, reaction) in
        [0.03, 0.3, 1.5, 8.0, 100.0].into_iter().flat_map(|flow| [0.05, 2.0, 90.0].map(|reaction| (flow, reaction)))
    {
        let mut simulation = vessel(&format!(
            r#"tree: (name: "out", volume: 1, contents: {{"a": 1}}, children: [(name: "in", volume: 1, lattice: true)]),
            flows: [Passive(across: "in", species: "a", permeability: {flow})], reactions: [(inside: ["in"], reactants: {{"a": 1}}, products: {{"b": 1}}, rate: {reaction})]"#
        ));
        let [fast, slow] = [1.0, -1.0].map(|sign: f64| flow + reaction / 2.0 + sign * f64::hypot(flow, reaction / 2.0));
        for step in 1..=30 {
            simulation.step().unwrap();
            let [early, late] = [fast, slow].map(|rate| (-rate * f64::from(step)).exp() / (fast - slow));
            let (outside, inside) = ((flow - slow) * early + (fast - flow) * late, flow * (late - early));
            [(0, outside), (3, inside), (4, 1.0 - outside - inside)]
                .into_iter()
                .for_each(|(pool, wanted)| assert_near(amounts(&simulation)[pool], wanted, 1e-3));
        }
    }
}

#[test]
fn a_fast_flow_never_overshoots() {
    for permeability in [0.4, 3.0, 7.0, 50.0, 1e4, 1e30] {
        let mut simulation = vessel(&format!(
            r#"tree: (name: "out", volume: 1, contents: {{"a": 2}}, children: [(name: "in", volume: 1, lattice: true)]), flows: [Passive(across: "in", species: "a", permeability: {permeability:e})]"#
        ));
        assert!((0..40).all(|_| simulation.step().is_ok() && amounts(&simulation)[3] <= 1.0 + 1e-12));
        assert_near(amounts(&simulation)[3], 1.0, 1e-9);
    }
}

/// Robertson's problem, whose solution at t = 40 is a standard test of stiff solvers.
#[test]
fn a_stiff_nonlinear_network_follows_its_reference_solution() {
    let mut simulation = vessel(
        r#"tree: (name: "pot", volume: 1, lattice: true, contents: {"a": 1}), reactions: [(reactants: {"a": 1}, products: {"b": 1}, rate: 0.04),
        (reactants: {"b": 2}, products: {"b": 1, "c": 1}, rate: 3e7), (reactants: {"b": 1, "c": 1}, products: {"a": 1, "c": 1}, rate: 1e4)]"#,
    );
    simulation.advance(40).unwrap();
    amounts(&simulation)
        .into_iter()
        .zip([0.715_827, 9.185_53e-6, 0.284_164])
        .for_each(|(got, wanted)| assert_near(got, wanted, 1e-3 * wanted));
}

#[test]
fn a_pump_stops_when_its_scarcest_input_does() {
    let mut simulation = vessel(
        r#"tree: (name: "out", volume: 1, contents: {"a": 100}, children: [(name: "in", volume: 1, lattice: true, contents: {"b": 5})]),
        flows: [Transport(across: "in", moves: {"a": 3}, converts: {"b": -1, "c": 1}, rate: 2)]"#,
    );
    for events in [2.0, 4.0, 5.0, 5.0] {
        simulation.step().unwrap();
        let wanted = [100.0 - 3.0 * events, 0.0, 0.0, 3.0 * events, 5.0 - events, events];
        amounts(&simulation).into_iter().zip(wanted).for_each(|(got, wanted)| assert_near(got, wanted, 1e-3));
    }
}

#[test]
fn a_runaway_stops_the_run_with_its_name() {
    for order in [1, 2] {
        let reaction = format!(r#"(name: "boom", reactants: {{"a": {order}}}, products: {{"a": 3}}, rate: 9)"#);
        let mut simulation = vessel(&format!(
            r#"tree: (name: "pot", volume: 1, lattice: true, contents: {{"a": 1}}), reactions: [{reaction}]"#
        ));
        assert!(matches!(simulation.advance(100), Err(Error::Run { cause, .. }) if cause.contains("boom")));
    }
}

#[test]
fn edits_of_the_tree_keep_it_valid_and_outlast_a_checkpoint() {
    let mut simulation = start(&busy("[30, 30]"));
    let (body, organ, cell) = (
        simulation.compartment("body").unwrap(),
        simulation.compartment("organ").unwrap(),
        simulation.cell(1).unwrap(),
    );
    let (gut, vesicle) = (
        simulation.add_compartment(body, "gut", 5.0).unwrap(),
        simulation.add_compartment(cell, "vesicle", 0.1).unwrap(),
    );
    simulation.move_compartment(organ, gut).unwrap();
    assert!(
        simulation.move_compartment(gut, organ).is_err()
            && simulation.remove_compartment(gut).is_err()
            && simulation.add_compartment(cell, "big", 0.7).is_err()
    );
    simulation.dose("vesicle", "fuel", 2.0).unwrap();
    let mut resumed = Simulation::from_checkpoint(&simulation.checkpoint().unwrap(), Options::default()).unwrap();
    assert_eq!((resumed.tree(), simulation.tree().depth(3)), (simulation.tree(), 3));
    resumed.advance(3).unwrap();
    simulation.advance(3).unwrap();
    assert_eq!(resumed.state_hash(), simulation.state_hash());
    simulation.remove_compartment(vesicle).unwrap();
    assert_near(simulation.get::<Amounts>(cell).unwrap()[1], 2.0, 1e-12);
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn random_trees_flows_and_lives_conserve_every_species(
        flows in prop::collection::vec((0..6_usize, 0..3_usize, 0..3_u8, -3.0..4.0_f64), 1..7), nested: bool, deep: bool, seed: u32,
    ) {
        let flow = |&(across, species, law, power): &(usize, usize, u8, f64)| {
            let (across, [one, other], rate) = (["organ", "store", "x", "y", "core", "speck"][across], [0, 1].map(|n| ["a", "b", "c"][(species + n) % 3]), 10_f64.powf(power));
            match law {
                0 => format!(r#"Passive(across: "{across}", species: "{one}", permeability: {rate}),"#),
                1 => format!(r#"Transport(across: "{across}", moves: {{"{one}": 2, "{other}": -1}}, rate: {rate}),"#),
                _ => format!(r#"Transport(across: "{across}", moves: {{"{one}": -1}}, rate: {rate}, half_max: 0.3),"#),
            }
        };
        let store = r#"(name: "store", volume: 7, contents: {"b": 3})"#;
        let mut simulation = start(&format!(
            r#"(lattice: (size: {}, periodic: [X]), temperature: 10, steps: 0, seed: {seed}, fields: {{"c": (diffusion: 20, initial: 1)}},
            kinds: {{"x": (volume: (target: 12, strength: 5), division: (min_volume: 8, rate: 0.15), fates: {{"x/y": 0.5}}, contents: {{"a": 1, "c": 2}},
                    organelles: [(name: "core", share: 0.3, contents: {{"b": 1}}, organelles: [(name: "speck", share: 0.5)])]),
                "y": (volume: (target: 2, strength: 1), death: (rate: 0.1), transitions: {{"x": 0.1}}, organelles: [(name: "speck", share: 0.1)])}},
            cells: [Scatter(kind: "x", count: 4)],
            chemistry: (species: ["a", "b", "c"], flows: [{}], tree: (name: "body", volume: 900, contents: {{"a": 2, "c": 1}},
                children: [(name: "organ", volume: 300, lattice: true, contents: {{"b": 1}}, children: [{}]), {}])))"#,
            if deep { "[8, 7, 6]" } else { "[20, 16]" }, flows.iter().map(flow).collect::<String>(), if nested { store } else { "" }, if nested { "" } else { store },
        ));
        let totals = |simulation: &Simulation| {
            let (amounts, field) = (amounts(simulation), simulation.fields().get("c").unwrap());
            assert!(amounts.iter().chain(field).all(|&amount| amount >= 0.0));
            [0, 1, 2].map(|species| amounts.iter().skip(species).step_by(3).chain(field.iter().filter(|_| species == 2)).sum::<f64>())
        };
        let before = totals(&simulation);
        for _ in 0..20 {
            simulation.step().unwrap();
            totals(&simulation).into_iter().zip(before).for_each(|(now, before)| assert_near(now, before, 1e-9 * before));
            prop_assert_eq!(serde_json::from_value::<CompartmentTree>(serde_json::json!(simulation.tree())).unwrap(), simulation.tree());
        }
    }
}

#[test]
fn what_a_cell_is_placed_with_can_be_drawn_or_listed() {
    let desk = Desk::with(&[("cells.csv", "x,y,contents.s\n3,3,7\n9,9,\n")]);
    let mut simulation = start(&format!(
        r#"(lattice: (size: [20, 20]), temperature: 1, steps: 1, seed: 1, chemistry: (species: ["s", "t"]),
            kinds: {{"a": (frozen: true, volume: (target: 9), contents: {{"s": 2, "t": 3}},
                distributions: [(parameter: "contents.t", law: Uniform(min: 4, max: 5))])}},
            cells: [Csv(path: {:?}, kind: "a")])"#,
        desk.path("cells.csv")
    ));
    simulation = Simulation::from_checkpoint(&simulation.checkpoint().unwrap(), Options::default()).unwrap();
    assert_eq!(simulation.values("species.s").unwrap(), [7.0, 2.0]);
    let drawn = simulation.values("contents.t").unwrap();
    assert!(drawn[0] != drawn[1] && drawn.iter().all(|value| (4.0..5.0).contains(value)));
    assert_near(simulation.values("species.t").unwrap()[1], drawn[1], 1e-12);
    let rule = r#"[Formula(parameter: "contents.s", value: 1)]"#;
    assert!(simulation.set("kinds.a.rules", rule).unwrap_err().to_string().contains("only what a cell is placed with"));
}

#[test]
fn a_network_that_threads_share_gives_each_cell_its_own_rate() {
    // The rate jumps as a cell passes 0.9, and differs from cell to cell.
    let scene = Scene::from_text(
        r#"(lattice: (size: [100, 90]), temperature: 0, steps: 2, seed: 1,
        kinds: {"c": (frozen: true, contents: {"a": 1}, distributions: [(parameter: "custom.k", law: Uniform(min: 0, max: 0.1))])},
        cells: [Grid(kinds: {"c": 1}, side: 1)],
        chemistry: (species: ["a"], reactions: [(name: "loss", inside: ["c"], reactants: {"a": 1}, rate: "custom.k * (species.a > 0.9)")]))"#,
    );
    let [one, three] = [1, 3].map(|threads| {
        let options = Options::default().pixel_entities(false).threads(threads);
        let mut simulation = Simulation::with_options(&scene, options).unwrap();
        simulation.run().unwrap();
        simulation
    });
    assert_eq!(one.state_hash(), three.state_hash());
    for (rate, left) in three.values("custom.k").unwrap().into_iter().zip(three.values("species.a").unwrap()) {
        assert_near(left, (-2.0 * rate).exp().max(0.9), 0.003);
    }
}
