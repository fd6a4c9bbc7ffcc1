//! The sweep within a whole step. Its own tests are in `morula-potts`; these need more threads than `Options` gives.

#[path = "../../examples/shape_term.rs"]
#[allow(dead_code)]
mod shape_term;

use morula_potts::pool::ThreadPool;

use self::shape_term::ShapeIndex;
use crate::prelude::*;
use crate::schedule::setup::Workers;
use crate::{Neighbourhood, TermStates};

fn options() -> Options {
    Options::default().pixel_entities(false)
}

/// Cells that crawl, follow a field, persist, keep their shape and divide.
fn sheet(size: &[u32], periodic: &str, side: u32, pitch: u32) -> Scene {
    let volume = side.pow(size.len() as u32);
    let drive = vec![1; size.len()];
    let mut scene = Scene::from_text(&format!(
        r#"(lattice: (size: {size:?}, periodic: [{periodic}]), temperature: 20, steps: 0, seed: 1,
        fields: {{"scent": (diffusion: 0.1, decay: 0.1)}},
        kinds: {{"a": (adhesion: {{"*": 4}}, volume: (target: {volume}, strength: 2), act: (max: 5, strength: 20),
            chemotaxis: {{"scent": (strength: 10, losing: {{"medium": 1}})}}, secretion: {{"scent": 0.1}},
            persistence: (strength: 3, memory: 4), drive: {drive:?}, shape_index: (index: 7, strength: 0.05),
            division: (rate: 0.003), distributions: [(parameter: "shape_index.index", law: Uniform(min: 6, max: 8))])}},
        cells: [Grid(kinds: {{"a": 1}}, side: {side}, pitch: {pitch})])"#
    ));
    scene.add_term::<ShapeIndex>().unwrap();
    scene
}

fn resumed(simulation: &Simulation) -> Simulation {
    let mut copy = Simulation::with_options(simulation.scene(), options()).unwrap();
    copy.restore(&simulation.checkpoint().unwrap()).unwrap();
    copy
}

fn assert_states_equal_a_recount(cells: Query<(Entity, &Cell)>, shapes: TermStates<ShapeIndex>, lattice: Res<Lattice>) {
    for (entity, cell) in &cells {
        let beside = cell.sites(&lattice).into_iter().flat_map(|site| lattice.neighbours(site, Neighbourhood::Faces));
        let faces = beside.filter(|&site| lattice.cell_at(site) != Some(entity)).count();
        assert_eq!(shapes.get(cell).unwrap().faces, faces as i32);
    }
}

fn assert_threads_and_a_resume_change_nothing(scene: &Scene) {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(5).build().unwrap();
    let advance = |simulation: &mut Simulation, threads: usize| {
        simulation.insert_resource(Workers(ThreadPool::exactly(threads)));
        for _ in 0..9 {
            pool.install(|| simulation.step().unwrap());
            assert!(simulation.lattice().seams().len() >= 4, "there are no slabs");
        }
    };
    let hashes = [1, 2, 5].map(|threads| {
        let mut simulation = Simulation::with_options(scene, options()).unwrap();
        let placed = simulation.cell_ids().len();
        advance(&mut simulation, threads);
        if threads == 2 {
            simulation = resumed(&simulation);
        }
        if threads == 5 {
            simulation.add_systems(assert_states_equal_a_recount.after(Stage::Sweep).before(Stage::ActivityDecay));
        }
        advance(&mut simulation, threads);
        assert!(simulation.cell_ids().last() > Some(&(placed as u32)), "no cell has divided");
        simulation.lattice().packed.assert_consistent();
        simulation.state_hash()
    });
    assert!(hashes.iter().all(|hash| *hash == hashes[0]));
}

#[test]
fn slabs_with_every_term_give_the_same_bits_in_two_dimensions() {
    assert_threads_and_a_resume_change_nothing(&sheet(&[60, 300], "X, Y", 5, 5));
    assert_threads_and_a_resume_change_nothing(&sheet(&[240, 300], "Y", 5, 12));
}

#[test]
fn slabs_with_every_term_give_the_same_bits_in_three_dimensions() {
    assert_threads_and_a_resume_change_nothing(&sheet(&[16, 16, 160], "X, Z", 4, 4));
}

#[test]
fn a_lattice_that_empties_and_fills_changes_its_way_of_drawing_also_across_a_checkpoint() {
    let mut simulation = Simulation::with_options(&sheet(&[60, 200], "X, Y", 5, 5), options()).unwrap();
    for fills in [false, true] {
        simulation.advance(3).unwrap();
        if fills {
            simulation.place(r#"Grid(kinds: {"a": 1}, side: 5)"#).unwrap();
        } else {
            for id in simulation.cell_ids().into_iter().skip(40) {
                simulation.remove_cell(id).unwrap();
            }
        }
        let mut copy = resumed(&simulation);
        copy.advance(17).unwrap();
        simulation.advance(17).unwrap();
        assert_eq!(simulation.state_hash(), copy.state_hash());
        assert_eq!(simulation.lattice().packed.is_crowded(), fills);
        simulation.lattice().packed.assert_consistent();
    }
}

#[test]
fn every_cut_shares_out_a_ragged_cells_sites_and_keeps_the_counters() {
    let sites = |simulation: &Simulation, id| {
        simulation.get::<Cell>(simulation.cell(id).unwrap()).unwrap().sites(simulation.lattice())
    };
    for size in [&[15, 15][..], &[8, 8, 8]] {
        for cut in ["AcrossLongAxis", "AlongLongAxis", "Random"] {
            let mut scene = sheet(size, "X, Y", 4, 4);
            scene.set("temperature", 200).unwrap().set("kinds.a.division.cut", cut).unwrap();
            let mut simulation = Simulation::with_options(&scene, options()).unwrap();
            simulation.advance(10).unwrap();
            for id in simulation.select(None, Some("volume > 1")).unwrap() {
                let mut before = sites(&simulation, id);
                let halves = [id, simulation.divide(id).unwrap()].map(|id| sites(&simulation, id));
                let mut after = halves.concat();
                before.sort_unstable();
                after.sort_unstable();
                assert!(before == after && halves.iter().all(|half| !half.is_empty()));
                simulation.lattice().packed.assert_consistent();
            }
        }
    }
}
