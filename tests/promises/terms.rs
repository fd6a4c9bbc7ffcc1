//! A host's energy terms can do what Morula's own can. Their threads are tested beside the sweep.

#[path = "../../examples/shape_term.rs"]
#[allow(dead_code)]
mod shape_term;

use morula::prelude::*;
use morula::{Behaviour, CellTerm, Declaration, Member, Parameters, TermCell};

use self::shape_term::ShapeIndex;
use crate::support::*;

/// One cell of 64 sites, in the corner of a periodic lattice.
fn one_cell(dimensions: usize, behaviours: &str) -> Scene {
    let lattice = if dimensions == 2 { "[40, 40], periodic: [X, Y]" } else { "[16, 16, 16], periodic: [X, Y, Z]" };
    let from = vec![0; dimensions];
    let size = if dimensions == 2 { "[8, 8]" } else { "[4, 4, 4]" };
    Scene::from_text(&format!(
        r#"(lattice: (size: {lattice}), temperature: 10, steps: 0, seed: 1,
        fields: {{"other": (initial: 1), "food": (initial: 1, diffusion: 0.1)}},
        kinds: {{"a": (adhesion: {{"*": 1}}, volume: (target: 64, strength: 4), uptake: {{"food": 0.05}}, {behaviours})}},
        cells: [Box(kind: "a", from: {from:?}, size: {size})])"#
    ))
}

fn with_term<T: CellTerm + Declaration>(mut scene: Scene) -> Simulation {
    Simulation::with_options(scene.add_term::<T>().unwrap(), Options::default().pixel_entities(false)).unwrap()
}

#[test]
fn the_manuals_page_has_the_whole_of_its_example() {
    let page = std::fs::read_to_string(in_project("docs/terms.md")).unwrap();
    let blocks: Vec<&str> = page.split("```").filter_map(|block| block.strip_prefix("rust\n")).collect();
    let example = std::fs::read_to_string(in_project("examples/shape_term.rs")).unwrap();
    assert_eq!(blocks.join("\n"), example[example.find("use ").unwrap()..]);
}

#[test]
fn the_manuals_term_holds_the_index_that_is_set() {
    for (dimensions, indices) in [(2, [6.0, 9.0]), (3, [9.0, 12.0])] {
        let mut simulation = with_term::<ShapeIndex>(one_cell(dimensions, "shape_index: (strength: 2)"));
        for index in indices {
            simulation.set("kinds.a.shape_index.index", index).unwrap();
            simulation.advance(100).unwrap();
            let faces = f64::from(simulation.term_state::<ShapeIndex>(1).unwrap().faces);
            let size = simulation.values("volume").unwrap()[0].powf(1.0 - 1.0 / dimensions as f64);
            // Four standard deviations of a spring at this temperature, sqrt(T / (2 * strength)).
            assert_near(faces, index * size, 4.0 * 2.5_f64.sqrt());
        }
    }
}

#[test]
fn a_state_belongs_to_the_cell_that_had_the_term_in_the_last_sweep() {
    let mut simulation = with_term::<ShapeIndex>(one_cell(2, "shape_index: (strength: 2)"));
    let has_state = |simulation: &Simulation, id| simulation.term_state::<ShapeIndex>(id).is_some();
    assert!(!has_state(&simulation, 1));
    simulation.step().unwrap();
    assert!(has_state(&simulation, 1));
    // The new cell takes the old one's place in the lattice.
    simulation.remove_cell(1).unwrap();
    simulation.place(r#"Box(kind: "a", from: [9, 9], size: [8, 8])"#).unwrap();
    assert!(!has_state(&simulation, 1) && !has_state(&simulation, 2));
    simulation.step().unwrap();
    assert!(has_state(&simulation, 2));
    let entity = simulation.cell(2).unwrap();
    simulation.entity_mut(entity).remove::<Parameters<ShapeIndex>>();
    simulation.step().unwrap();
    assert!(!has_state(&simulation, 2));
}

/// Chemotaxis, as a host would write it.
struct Appetite {
    field: usize,
    strength: f64,
}

impl Declaration for Appetite {
    const BEHAVIOUR: Behaviour = Behaviour::by_field("appetite", "Seeks food.", &Member::new("FIELD", "How much."));
}

impl CellTerm for Appetite {
    fn of_cell(cell: &TermCell) -> Self {
        let field = cell.fields().names().iter().position(|name| name == "food").unwrap();
        Appetite { field, strength: cell.parameter("food") }
    }

    fn change(copy: &CopyAttempt, gainer: Option<&Self>, _: Option<&Self>) -> f64 {
        let Some(&Appetite { field, strength }) = gainer else { return 0.0 };
        -strength * (copy.field_at_target(field).unwrap() - copy.field_at_source(field).unwrap())
    }
}

#[test]
fn a_hosts_chemotaxis_moves_a_cell_exactly_as_morulas_own_does() {
    for dimensions in [2, 3] {
        let sites = |behaviour: &str| {
            let mut simulation = with_term::<Appetite>(one_cell(dimensions, behaviour));
            simulation.advance(60).unwrap();
            simulation.lattice().ids()
        };
        let own = sites(r#"chemotaxis: {"food": (strength: 200)}"#);
        assert!(sites(r#"appetite: {"food": 200}"#) == own && sites("") != own);
    }
}

/// A spring from a cell's centroid to an anchor.
struct Tether {
    strength: f64,
}

const ANCHOR: [f64; 3] = [14.0, 2.0, 0.0];

impl Declaration for Tether {
    const BEHAVIOUR: Behaviour = Behaviour::new("tether", "A spring.", &[Member::new("strength", "").at_least(0.0)]);
}

impl Tether {
    /// `sites` is 1 for a gain and -1 for a loss.
    fn stretch(&self, copy: &CopyAttempt, centre: [f64; 3], volume: u32, sites: f64) -> f64 {
        let outwards = copy.separation(centre, copy.target().map(f64::from));
        let before = copy.separation(ANCHOR, centre);
        let after = |axis: usize| before[axis] + sites * outwards[axis] / (f64::from(volume) + sites);
        self.strength * (0..3).map(|axis| after(axis).powi(2) - before[axis].powi(2)).sum::<f64>()
    }
}

impl CellTerm for Tether {
    fn of_cell(cell: &TermCell) -> Self {
        Tether { strength: cell.parameter("strength") }
    }

    fn change(copy: &CopyAttempt, gainer: Option<&Self>, loser: Option<&Self>) -> f64 {
        let gain =
            gainer.map(|own| own.stretch(copy, copy.gainer_centre().unwrap(), copy.gainer().unwrap().volume, 1.0));
        let loss = loser.map(|own| own.stretch(copy, copy.loser_centre().unwrap(), copy.loser().unwrap().volume, -1.0));
        gain.unwrap_or(0.0) + loss.unwrap_or(0.0)
    }
}

#[test]
fn a_term_of_the_centroids_pulls_a_cell_across_a_periodic_edge() {
    let mut simulation = with_term::<Tether>(one_cell(3, "tether: (strength: 50)"));
    simulation.advance(300).unwrap();
    for (got, wanted) in centres(&simulation)[0].into_iter().zip([ANCHOR[0] - 16.0, ANCHOR[1], ANCHOR[2]]) {
        assert_near(got, wanted, 4.0 * (10.0_f64 / 100.0).sqrt());
    }
}

#[test]
fn a_parameter_that_a_term_cannot_have_ends_the_run_with_its_cause() {
    struct Misspelt;

    impl Declaration for Misspelt {
        const BEHAVIOUR: Behaviour = Tether::BEHAVIOUR;
    }

    impl CellTerm for Misspelt {
        fn of_cell(cell: &TermCell) -> Self {
            cell.parameter("strenght");
            Misspelt
        }

        fn change(_: &CopyAttempt, _: Option<&Self>, _: Option<&Self>) -> f64 {
            0.0
        }
    }

    let scene = one_cell(2, "tether: (strength: 1)");
    let failure = with_term::<Misspelt>(scene.clone()).step().unwrap_err().to_string();
    assert!(failure.contains("`tether` of cell 1") && failure.contains("did you mean `strength`?"), "{failure}");

    let mut simulation = with_term::<Tether>(scene);
    let entity = simulation.cell(1).unwrap();
    simulation.get_mut::<Parameters<Tether>>(entity).unwrap().get_mut("strength").unwrap().set(-1.0);
    let failure = simulation.step().unwrap_err().to_string();
    assert!(failure.contains("`tether.strength` must be at least 0"), "{failure}");
}
