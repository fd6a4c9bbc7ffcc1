//! Links: their energy against a recount, their life with the cells, their tables, and what hosts do to them.

mod energies;
mod hosts;
mod tables;

use std::collections::{BTreeMap, BTreeSet};

use morula::prelude::*;
use morula::{Link, LinkEnd};

use crate::support::*;

/// Cells of 4 x 4 sites in a row, with their centroids at (1.5, 1.5), (11.5, 1.5) and so on.
fn row(links: &str) -> String {
    format!(
        r#"(lattice: (size: [40, 12], periodic: [X]), temperature: 10, steps: 20, seed: 1,
        kinds: {{"a": (volume: (target: 16, strength: 5)), "b": (volume: (target: 16, strength: 5)), "c": ()}},
        links: [{links}], cells: [Grid(kinds: {{"a": 1}}, side: 4, pitch: 10, from: [0, 0], count: [4, 1])])"#
    )
}

const BY_HAND: &str = r#"(between: ["a", "a"], strength: 2, length: 7, most: 0),
    (between: ["b", "a"], strength: 3, length: 9, most: 0)"#;

fn pairs(simulation: &Simulation) -> Vec<[u32; 2]> {
    let pair = |link: Link| [link.cell, if let LinkEnd::Cell(other) = link.to { other } else { 0 }];
    simulation.links().into_iter().map(pair).collect()
}

fn entities(simulation: &mut Simulation) -> usize {
    simulation.query::<&Link>().iter(simulation).count()
}

fn ring() -> Simulation {
    let mut simulation = start(&row(BY_HAND));
    for cell in 1..=4 {
        simulation.link(Link::between(cell, cell % 4 + 1)).unwrap();
    }
    simulation
}

#[test]
fn links_follow_division_death_and_a_change_of_kind() {
    let mut simulation = ring();
    assert_eq!(pairs(&simulation), [[1, 2], [1, 4], [2, 3], [3, 4]]);
    // The link from 1 to 4 goes over the periodic edge.
    assert_eq!(simulation.values("tension").unwrap(), [24.0; 4]);

    simulation.change_kind(2, "b").unwrap();
    assert_eq!(simulation.values("tension").unwrap(), [18.0, 12.0, 18.0, 24.0]);
    simulation.change_kind(3, "b").unwrap();
    assert_eq!(pairs(&simulation), [[1, 2], [1, 4], [3, 4]]);

    simulation.divide(1).unwrap();
    assert_eq!(simulation.values("links").unwrap(), [2.0, 1.0, 1.0, 2.0, 0.0]);
    simulation.remove_cell(4).unwrap();
    assert_eq!(pairs(&simulation), [[1, 2]]);
    simulation.set("kinds.b.volume", "(target: 0, strength: 100)").unwrap();
    simulation.advance(100).unwrap();
    assert_eq!(simulation.cell_ids(), [1, 5]);
    assert_eq!(entities(&mut simulation), 0);
}

#[test]
fn a_setting_reaches_the_links_that_have_no_value_of_their_own() {
    let mut simulation = ring();
    simulation.link(Link::between(2, 1).with_strength(1.0).with_length(10.0)).unwrap();
    simulation.set("links.0.strength", 5).unwrap();
    assert_eq!(simulation.values("tension").unwrap(), [30.0, 30.0, 60.0, 60.0]);
    simulation.set("links", "[]").unwrap();
    assert_eq!(pairs(&simulation), [[1, 2]]);
    let mut resumed = Simulation::from_checkpoint(&simulation.checkpoint().unwrap(), Options::default()).unwrap();
    for simulation in [&mut simulation, &mut resumed] {
        simulation.advance(2).unwrap();
        assert_eq!(entities(simulation), 1);
    }
    assert_eq!(simulation.state_hash(), resumed.state_hash());
}

/// Across a stiff spring the distance is nearly normal, with the variance `T / (2 * strength)`.
#[test]
fn a_link_fluctuates_about_its_length_as_the_temperature_says() {
    let mut simulation = start(
        r#"(lattice: (size: [60, 60], periodic: [X, Y]), temperature: 10, steps: 0, seed: 1,
        kinds: {"a": (adhesion: {"*": 2}, volume: (target: 25, strength: 2))},
        links: [(between: ["a", "a"], strength: 20, length: 15, most: 0)],
        cells: [Grid(kinds: {"a": 1}, side: 5, pitch: 20, count: [2, 1])])"#,
    );
    simulation.link(Link::between(1, 2)).unwrap();
    simulation.advance(300).unwrap();
    let stretches = Vec::from_iter((0..500).map(|_| {
        simulation.advance(20).unwrap();
        simulation.values("tension").unwrap()[0] / 40.0
    }));
    assert_near(mean(stretches.iter().copied()), 0.0, 0.12);
    // Copies do not keep detailed balance, so the law holds only roughly.
    assert_near(mean(stretches.iter().map(|stretch| stretch * stretch)), 0.25, 0.1);
}

/// A sheet that is cut into slabs, with a frozen wall through all of them, and links that come and go.
fn busy_sheet(size: &str, side: u32, wall: &str) -> Scene {
    let volume = side.pow(size.matches(',').count() as u32 + 1);
    Scene::from_text(&format!(
        r#"(lattice: (size: [{size}], periodic: [X, Y]), temperature: 20, steps: 12, seed: 2,
        kinds: {{"a": (adhesion: {{"*": 3}}, volume: (target: {volume}, strength: 4), death: (rate: 0.01)), "wall": (frozen: true)}},
        links: [(between: ["a", "a"], strength: 3, length: {side}, breaks_at: {side}.8, most: 3, activation: -10),
            (between: ["a", "wall"], strength: 0.001, length: 30, most: 9, activation: -30)],
        cells: [Grid(kinds: {{"a": 1}}, side: {side}), Box(kind: "wall", {wall})])"#
    ))
}

#[test]
fn neither_threads_nor_a_checkpoint_change_a_bit() {
    for scene in [
        busy_sheet("60, 300", 5, "from: [0, 0], size: [2, 300]"),
        busy_sheet("12, 12, 160", 3, "from: [0, 0, 0], size: [1, 12, 160]"),
    ] {
        let options = |threads| Options::default().pixel_entities(false).threads(threads);
        let mut whole = Simulation::with_options(&scene, options(1)).unwrap();
        let mut parts = Simulation::with_options(&scene, options(4)).unwrap();
        // It ties cells that run at the same time.
        let tether = Link::between(20, *whole.cell_ids().last().unwrap() / 2).with_strength(0.1).with_length(40.0);
        whole.link(tether).and(parts.link(tether)).unwrap();
        let mut seen = BTreeSet::new();
        for _ in 0..4 {
            whole.advance(3).and(parts.advance(3)).unwrap();
            assert!(whole.lattice().seams().len() >= 4);
            assert_eq!(whole.state_hash(), parts.state_hash());
            parts = Simulation::from_checkpoint(&parts.checkpoint().unwrap(), options(3)).unwrap();
            seen.extend(pairs(&whole));
        }
        let links = pairs(&whole);
        assert!(links.len() > 500 && seen.len() > links.len() + 100, "{} of {}", links.len(), seen.len());
        assert_eq!(entities(&mut whole), links.len());

        let wall = whole.select(Some("wall"), None).unwrap()[0];
        assert_eq!(links.iter().filter(|pair| pair.contains(&wall)).count(), 9);
        let mut formed = BTreeMap::<u32, u32>::new();
        for link in whole.links().into_iter().filter(|link| link.strength == Some(3.0)) {
            let LinkEnd::Cell(other) = link.to else { panic!("{link:?}") };
            [link.cell, other].into_iter().for_each(|cell| *formed.entry(cell).or_default() += 1);
        }
        assert_eq!(formed.into_values().max(), Some(3));
    }
}

/// Each free cell of one site has four neighbours that it could link to, and room for one.
#[test]
fn the_sweep_favours_no_direction_among_candidates() {
    let mut simulation = start(
        r#"(lattice: (size: [200, 200]), neighbour_order: (copy: 2), temperature: 0, steps: 0, seed: 1,
        kinds: {"a": (adhesion: {"*": 0}, volume: (target: 1, strength: 100)), "post": (frozen: true), "wall": (frozen: true)},
        links: [(between: ["a", "post"], strength: 0, length: 1, activation: -1000)],
        cells: [Box(kind: "wall", from: [0, 0], size: [200, 200])])"#,
    );
    const WAYS: [[i32; 2]; 4] = [[1, 0], [-1, 0], [0, 1], [0, -1]];
    let mut way_of_post = BTreeMap::new();
    for [x, y] in (0..400).map(|index| [index % 20 * 10 + 5, index / 20 * 10 + 5]) {
        simulation.paint(None, [[x, y, 0]]).unwrap();
        simulation.spawn_cell("a", [[x + 1, y + 1, 0]]).unwrap();
        for (way, [dx, dy]) in WAYS.into_iter().enumerate() {
            way_of_post.insert(simulation.spawn_cell("post", [[x + dx, y + dy, 0]]).unwrap(), way);
        }
    }
    simulation.set("kinds.a.volume.target", 2).unwrap();
    simulation.advance(60).unwrap();
    let mut counts = [0.0; 4];
    pairs(&simulation).into_iter().for_each(|[_, post]| counts[way_of_post[&post]] += 1.0);
    assert!(counts.iter().sum::<f64>() > 380.0, "{counts:?}");
    for count in counts {
        assert_near(count, 100.0, 4.0 * (400.0_f64 * 0.25 * 0.75).sqrt());
    }
}

#[test]
fn wrong_entries_are_refused_with_their_place() {
    for (entry, cause) in [
        (r#"(between: ["a", "bb"], strength: 1, length: 1)"#, "unknown kind `bb`"),
        (r#"(between: ["a", "medium"], strength: 1, length: 1)"#, "medium"),
        (r#"(between: ["a"], strength: 1, length: 1)"#, "two kinds"),
        (r#"(between: ["a", "b"], strength: -1, length: 1)"#, "`strength` must be at least 0"),
        (r#"(between: ["a", "b"], strength: 1, length: 1, most: 1.5)"#, "whole number"),
        (r#"(between: ["a", "b"], strength: 1)"#, "length"),
        (r#"(between: ["a", "b"], strength: 1, length: 1), (between: ["b", "a"], strength: 2, length: 1)"#, "links.0"),
    ] {
        let said = Desk::with(&[("s.ron", &row(entry))]).expect(2, "check s.ron");
        assert!(said.contains(cause) && said.contains("s.ron:3:"), "{said}");
    }
    let brittle = start(&row(r#"(between: ["a", "b"], strength: 1, length: 7, breaks_at: 5)"#));
    assert!(brittle.warnings().concat().contains("below `length`"));
}

#[test]
fn at_start_links_the_cells_that_share_a_face_and_no_others_later() {
    for (lattice, count, wanted) in [
        ("[12, 12]", "[3, 3]", 12),
        ("[12, 12], periodic: [X]", "[3, 3]", 15),
        ("[12, 8], shape: Hexagonal", "[3, 1]", 2),
        ("[8, 8, 8]", "[2, 2, 2]", 12),
    ] {
        let mut simulation = start(&format!(
            r#"(lattice: (size: {lattice}), temperature: 10, steps: 10, seed: 1, kinds: {{"a": (volume: (target: 30, strength: 5))}},
            links: [(between: ["a", "a"], strength: 1, length: 4, most: 0, at_start: true)],
            cells: [Grid(kinds: {{"a": 1}}, side: 4, count: {count})])"#
        ));
        let first = pairs(&simulation);
        assert_eq!(first.len(), wanted, "{lattice}");
        simulation.run().unwrap();
        assert_eq!(pairs(&simulation), first);
    }
}
