//! Cells that are made of parts.

use morula::bevy_ecs::relationship::RelationshipTarget;
use morula::prelude::*;
use morula::{Inside, PartOf, Parts};

use crate::support::*;

fn nucleated(size: &str, cells: &str, body: &str, more: &str) -> String {
    format!(
        r#"(lattice: (size: {size}, periodic: [X]), temperature: 0, steps: 3, seed: 1,
            kinds: {{"body": (frozen: true, volume: (target: 60), parts: [(kind: "nucleus", share: 0.25)], {body}),
                "nucleus": (frozen: true, volume: (target: 20)), "other": (frozen: true)}},
            cells: [{cells}], {more})"#
    )
}

const TWO: &str = r#"Box(kind: "body", from: [-4, 1], size: [10, 8]), Box(kind: "body", from: [6, 1], size: [10, 8])"#;

fn column(simulation: &Simulation, name: &str) -> Vec<f64> {
    simulation.values(name).unwrap()
}

fn reopened(simulation: &Simulation) -> Simulation {
    let again = Simulation::from_checkpoint(&simulation.checkpoint().unwrap(), Options::default()).unwrap();
    assert_eq!(
        (again.state_hash(), column(&again, "cluster")),
        (simulation.state_hash(), column(simulation, "cluster"))
    );
    assert_eq!(again.tree().to_string(), simulation.tree().to_string());
    again
}

#[test]
fn parts_are_carved_from_the_inside_and_take_the_next_ids() {
    let simulation = reopened(&start(&nucleated("[30, 10]", TWO, "", "")));
    assert_eq!(column(&simulation, "volume"), [60.0, 20.0, 60.0, 20.0]);
    assert_eq!(column(&simulation, "cluster"), [1.0, 1.0, 3.0, 3.0]);
    assert_eq!(column(&simulation, "contact.body")[1], 1.0);
    assert_eq!(column(&simulation, "neighbours + neighbour_sum(id) / 10"), [1.3, 0.0, 1.1, 0.0]);
    // Of the outer 104 pairs, 22 face the other body.
    assert_near(column(&simulation, "free_surface")[0], 82.0 / 104.0, 1e-12);
    let centres = centres(&simulation);
    assert_near(centres[1][0], centres[0][0], 0.5);

    let round = start(&nucleated("[20, 20, 20]", r#"Scatter(kind: "body", count: 2)"#, "", ""));
    assert_eq!(column(&round, "volume"), [60.0, 20.0, 60.0, 20.0]);
}

#[test]
fn a_part_can_have_parts_of_another_kind() {
    let mut scene = Scene::from_text(&nucleated("[30, 10]", TWO, "", ""));
    let simulation =
        Simulation::new(scene.set("kinds.nucleus.parts", r#"[(kind: "other", share: 0.2)]"#).unwrap()).unwrap();
    assert_eq!(column(&simulation, "volume")[..3], [60.0, 16.0, 4.0]);
    assert_eq!(column(&simulation, "cluster"), [1.0, 1.0, 1.0, 4.0, 4.0, 4.0]);
}

#[test]
fn all_parts_divide_with_their_leader_and_keep_their_ids_on_its_side() {
    for seed in 0..8 {
        let mut scene = Scene::from_text(&nucleated("[30, 10]", TWO, "division: (min_age: 2, cut: Random)", ""));
        scene.set("seed", seed).unwrap().set("kinds.nucleus.division", "()").unwrap();
        let mut simulation = Simulation::new(&scene).unwrap();
        assert!(simulation.divide(2).unwrap_err().to_string().contains("only with its leader"));
        simulation.run().unwrap();
        assert_eq!(column(&reopened(&simulation), "cluster"), [1.0, 1.0, 3.0, 3.0, 5.0, 5.0, 7.0, 7.0]);
        let centres = centres(&simulation);
        let apart = |kept: usize| [0, 1].map(|axis| centres[kept][axis] - centres[kept + 4][axis]);
        let [body, nucleus] = [apart(0), apart(1)];
        let cosine =
            (body[0] * nucleus[0] + body[1] * nucleus[1]) / body[0].hypot(body[1]) / nucleus[0].hypot(nucleus[1]);
        // The halves of a small part lie only roughly across the plane.
        assert!(cosine > 0.8, "{cosine}");
    }
}

#[test]
fn a_division_waits_for_a_part_of_one_site() {
    let cells = r#"Box(kind: "body", from: [0, 0], size: [2, 2])"#;
    assert_eq!(finished(&nucleated("[30, 10]", cells, "division: ()", "")).cell_ids(), [1, 2]);
}

#[test]
fn parts_go_with_a_leader_that_dies_and_go_on_without_one_that_is_lost() {
    let dying = r#"triggers: [(when: "id == 1", actions: [Die(cause: "age")])]"#;
    let mut simulation = start(&nucleated("[30, 10]", TWO, dying, ""));
    simulation.step().unwrap();
    let events = Vec::from_iter(simulation.events().iter().map(|event| (event.cell, event.cause.as_deref())));
    assert_eq!(events, [(1, Some("age")), (2, Some("age"))]);
    let sites = simulation.get::<Cell>(simulation.cell(3).unwrap()).unwrap().sites(simulation.lattice());
    simulation.paint(None, sites).unwrap();
    assert_eq!(column(&reopened(&simulation), "cluster"), [4.0]);

    let removals: [fn(&mut World, Entity); 2] =
        [|world, cell| _ = world.despawn(cell), |world, cell| _ = world.entity_mut(cell).remove::<Cell>()];
    for remove in removals {
        let mut simulation = start(&nucleated("[30, 10]", TWO, "", ""));
        for (id, left) in [(1, &[3, 4][..]), (4, &[3])] {
            let cell = simulation.cell(id).unwrap();
            remove(&mut simulation, cell);
            simulation.step().unwrap();
            assert_eq!(reopened(&simulation).cell_ids(), left);
        }
    }
}

#[test]
fn a_host_joins_and_parts_cells_by_the_relationship() {
    let mut simulation = start(&nucleated("[30, 10]", TWO, "", ""));
    let cells = [1, 2, 3, 4].map(|id| simulation.cell(id).unwrap());
    simulation.entity_mut(cells[2]).insert(PartOf(cells[1]));
    assert_eq!(column(&reopened(&simulation), "cluster"), [1.0; 4]);
    simulation.entity_mut(cells[0]).insert(PartOf(cells[3]));
    assert_eq!(column(&reopened(&simulation), "cluster"), [4.0; 4]);
    assert_eq!(simulation.get::<Parts>(cells[3]).unwrap().iter().count(), 3);
    assert_eq!(simulation.get::<Inside>(cells[0]).unwrap().parent(), cells[3]);
    simulation.entity_mut(cells[1]).remove::<PartOf>();
    simulation.set_cluster([(3, 2)]).unwrap();
    assert_eq!(column(&reopened(&simulation), "cluster"), [4.0, 2.0, 2.0, 4.0]);
    let stranger = simulation.spawn_empty().id();
    simulation.entity_mut(cells[1]).insert(PartOf(stranger));
    assert!(simulation.step().unwrap_err().to_string().contains("no cell"));
}

#[test]
fn files_bring_their_clusters_and_a_flow_runs_between_the_parts_at_their_volumes() {
    let pif = "Include Clusters\n7 1 nucleus 0 1 0 1 0 0\n7 2 body 2 5 0 2 0 0\n8 3 other 8 9 0 0 0 0\n";
    let desk = Desk::with(&[("c.pif", pif), ("c.csv", "x,y,kind,Cluster\n15,5,other,1\n18,5,other,\n21,5,other,1\n")]);
    let cells = format!("Pif(path: {:?}, clusters: true), Csv(path: {:?})", desk.path("c.pif"), desk.path("c.csv"));
    for rate in [1.0, 1e6] {
        let chemistry = format!(
            r#"chemistry: (species: ["s"], flows: [Passive(across: "nucleus", species: "s", permeability: {rate})])"#
        );
        let mut simulation = reopened(&finished(&nucleated("[30, 10]", &cells, r#"contents: {"s": 4}"#, &chemistry)));
        assert_eq!(column(&simulation, "cluster"), [2.0, 2.0, 3.0, 4.0, 5.0, 4.0]);
        let wanted = 3.0 * (1.0 - (-3.0 * rate * (1.0 / 4.0 + 1.0 / 12.0_f64)).exp());
        assert_near(column(&simulation, "species.s")[0], wanted, 3e-3);
        simulation.remove_cell(1).unwrap();
        assert_near(column(&simulation, "species.s")[0], 4.0, 1e-9);
    }
}

#[test]
fn mistakes_in_clusters_are_explained() {
    for (path, value, cause) in [
        ("kinds.body.parts.0.kind", r#""body""#, "parts of its own kind"),
        ("kinds.nucleus.parts", r#"[(kind: "body", share: 0.1)]"#, "parts of its own kind"),
        ("kinds.body.parts.0.kind", r#""nucleos""#, "did you mean `nucleus`"),
        ("kinds.body.parts", r#"[(kind: "other", share: 0.6), (kind: "other", share: 0.5)]"#, "add up to 1.1"),
        ("kinds.body.parts.0.share", "0", "above 0"),
        ("kinds.nucleus.internal_adhesion", r#"{"body": 3}"#, "symmetric"),
        ("kinds.body.connected", "Edges", "Faces"),
        ("pair_adhesion", r#""volume""#, "own.volume"),
        ("pair_adhesion", r#""uniform(0, 1)""#, "no random draws"),
    ] {
        let mut scene = Scene::from_text(&nucleated("[30, 10]", TWO, r#"internal_adhesion: {"nucleus": 2}"#, ""));
        let mistake = scene.set(path, value).unwrap().check().unwrap_err().to_string();
        assert!(mistake.contains(cause), "{mistake}");
    }
}
