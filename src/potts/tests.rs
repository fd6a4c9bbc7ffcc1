//! The sweep's invariants: counters equal a recount, the border lists are complete, and no shortcut changes a bit.

use morula_base::space::{plus, points};
use morula_potts::lattice::label::{can_trade, slot_of};
use proptest::prelude::*;

use super::*;
use crate::cells::population;
use crate::{Options, Scene, Simulation, Tissue};

fn start(text: &str) -> Simulation {
    Simulation::with_options(&Scene::from_text(text), Options::default().pixel_entities(false)).unwrap()
}

/// Steps with nothing but the sweep, run in a chosen way.
fn sweep(simulation: &mut Simulation, tuning: Tuning, steps: u32) {
    let mut sweeper = Sweeper { tuning, ..Sweeper::default() };
    for _ in 0..steps {
        simulation.resource_mut::<Clock>().step += 1;
        sweeper.sweep(simulation).unwrap();
        population::bury_emptied(simulation, None);
        simulation.resource_mut::<Lattice>().packed.now += 1;
    }
}

/// Recounts from coordinates alone, without the halo or the offsets.
fn assert_consistent(lattice: &Lattice) {
    let (space, grid) = (*lattice.packed.space(), &lattice.packed.grid);
    let label = |at| space.wrap(at).map(|at| lattice.packed.labels[grid.site(at)]);
    let mut counts = vec![(0.0, 0.0, [0_i64; 3]); lattice.packed.occupants.len()];
    for at in points([0; 3], space.size) {
        let (site, own) = (grid.site(at), label(at).unwrap());
        grid.for_each_image(at, |image| {
            assert_eq!(
                (lattice.packed.labels[image], lattice.packed.activity(image)),
                (own, lattice.packed.activity(site))
            )
        });
        let trades =
            grid.copy.steps.iter().any(|&step| label(plus(at, step)).is_some_and(|other| can_trade(own, other)));
        assert!(!trades || lattice.packed.border.crowded || lattice.packed.listed[site] == 1, "{at:?} is not listed");
        let (slot, bounds) = (slot_of(own), &lattice.packed.bounds[slot_of(own)]);
        let within = bounds.within::<3>(at, &space);
        assert!(if slot == 0 {
            lattice.packed.activity(site) == 0
        } else {
            bounds.holds::<3>(within) && lattice.packed.occupants[slot].label == own
        });
        counts[slot].0 += 1.0;
        counts[slot].1 += grid
            .perimeter
            .steps
            .iter()
            .filter(|&&step| label(plus(at, step)).is_some_and(|other| other != own))
            .count() as f64;
        (0..3).for_each(|axis| counts[slot].2[axis] += i64::from(within[axis]));
    }
    for slot in lattice.packed.occupied() {
        assert_eq!(
            (
                lattice.packed.tallies[slot].volume,
                lattice.packed.tallies[slot].perimeter,
                lattice.packed.bounds[slot].sums
            ),
            counts[slot]
        );
    }
    let mut listed = Vec::new();
    for (index, slab) in lattice.packed.border.slabs.iter().enumerate() {
        assert!(
            slab.sites
                .iter()
                .all(|&site| lattice.packed.border.slab_of(grid.point(site as usize)[grid.slab_axis()]) == index)
        );
        listed.extend(slab.sites.iter().map(|&site| site as usize));
    }
    listed.sort_unstable();
    assert!(listed.into_iter().eq((0..lattice.packed.listed.len()).filter(|&site| lattice.packed.listed[site] == 1)));
}

prop_compose! {
    fn scenes()(
        size in prop_oneof![prop::collection::vec(7..28_u32, 2), prop::collection::vec(7..12_u32, 3)],
        periodic in any::<[bool; 3]>(),
        orders in prop::option::of([1..=6_u8, 1..=6, 1..=6]),
        (arithmetic, by_cell, many_kinds, driven) in any::<(bool, bool, bool, bool)>(),
        pitch in prop::sample::select(vec![4, 7]),
        cut in prop::sample::select(vec!["AcrossLongAxis", "AlongLongAxis", "Random"]),
        seed: u32,
    ) -> String {
        let periodic: Vec<_> = (0..size.len()).filter(|&axis| periodic[axis]).map(|axis| ["X", "Y", "Z"][axis]).collect();
        let orders = orders.map_or(String::new(), |[a, b, c]| format!("copy: {a}, contact: {b}, perimeter: {c}"));
        let only = |wanted: bool, text: &str| if wanted { text.to_string() } else { String::new() };
        let spare: String = (0..if many_kinds { 6 } else { 0 }).map(|n| format!(r#""k{n}": (adhesion: {{"*": {n}}}),"#)).collect();
        format!(
            r#"(lattice: (size: {size:?}, periodic: [{}]), neighbour_order: ({orders}), temperature: 60, steps: 0, seed: {seed}, {}
            kinds: {{ {spare}
                "a": (adhesion: {{"*": 1.5}}, volume: (target: 30, strength: 2), act: (max: 9, strength: 90), division: (min_volume: 1e9, cut: {cut}), {} {}),
                "b": (adhesion: {{"*": 3}}, volume: (target: 4, strength: 1), perimeter: (target: 20, strength: 0.01), act: (max: 30, strength: 10)),
                "c": (adhesion: {{"*": 2}}, volume: (target: 20, strength: 1), connected: true),
                "wall": (frozen: true) }},
            cells: [Grid(kinds: {{"a": 3, "b": 2, "c": 2, "wall": 1}}, side: 3, pitch: {pitch})])"#,
            periodic.join(","),
            only(arithmetic, "act_mean: Arithmetic,"),
            only(by_cell, r#"distributions: [(parameter: "adhesion.b", law: Uniform(min: -2, max: 9))],"#),
            only(driven, "persistence: (strength: 30, memory: 4),"),
        )
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_code_path_gives_the_same_bits(scene in scenes()) {
        let hashes = [(true, true), (false, true), (true, false), (false, false)].map(|(vectors, shortcuts)| {
            let mut simulation = start(&scene);
            sweep(&mut simulation, Tuning { vectors, shortcuts }, 20);
            assert_consistent(simulation.lattice());
            simulation.state_hash()
        });
        prop_assert!(hashes.iter().all(|hash| *hash == hashes[0]));
    }

    #[test]
    fn cuts_and_edits_of_any_shape_keep_sites_and_counters(scene in scenes(), edits in prop::collection::vec((0..5_u8, any::<usize>(), [0..7, 0..7, 0..7]), 12)) {
        let mut simulation = start(&scene);
        for (edit, choice, [x, y, z]) in edits {
            simulation.advance(3).unwrap();
            let (ids, z) = (simulation.cell_ids(), if simulation.lattice().dimensions() == 3 { z } else { 0 });
            let Some(&id) = ids.get(choice % ids.len().max(1)) else { break };
            let sites = |simulation: &Simulation, id| simulation.get::<Cell>(simulation.cell(id).unwrap()).unwrap().sites(simulation.lattice());
            match (edit, sites(&simulation, id)) {
                (0 | 1, mut before) if before.len() > 1 => {
                    let other = simulation.divide(id).unwrap();
                    let halves = [id, other].map(|id| sites(&simulation, id));
                    let mut after = halves.concat();
                    before.sort_unstable();
                    after.sort_unstable();
                    prop_assert!(before == after && halves.iter().all(|half| !half.is_empty()));
                }
                (2, _) => simulation.paint(Some(id).filter(|_| choice % 2 == 0), [[x, y, z], [y, x, z], [0, 6, 0]]).unwrap(),
                (3, _) => simulation.change_kind(id, ["a", "wall"][choice % 2]).unwrap(),
                _ => simulation.remove_cell(id).unwrap(),
            }
            assert_consistent(simulation.lattice());
        }
    }
}

fn sheet(size: &str, periodic: &str, side: u32, pitch: u32) -> String {
    let volume = side.pow(size.matches(',').count() as u32 + 1);
    format!(
        r#"(lattice: (size: {size}, periodic: [{periodic}]), temperature: 30, steps: 0, seed: 1,
        kinds: {{"a": (adhesion: {{"*": 4}}, volume: (target: {volume}, strength: 2), act: (max: 5, strength: 20))}},
        cells: [Grid(kinds: {{"a": 1}}, side: {side}, pitch: {pitch})])"#
    )
}

#[test]
fn slabs_give_the_same_bits_on_any_number_of_threads() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(64).build().unwrap();
    for (scene, crowded) in [
        (sheet("[60, 400]", "X, Y", 5, 5), true),
        (sheet("[60, 400]", "", 5, 5), true),
        (sheet("[16, 16, 160]", "X, Z", 4, 4), true),
        (sheet("[240, 408]", "X, Y", 5, 12), false),
        (sheet("[240, 408]", "", 5, 12), false),
        (sheet("[45, 45, 162]", "X, Z", 4, 9), false),
    ] {
        let hashes = [1, 2, 5, 64].map(|threads| {
            let mut simulation = start(&scene);
            simulation.insert_resource(Workers(morula_potts::pool::ThreadPool::exactly(threads)));
            pool.install(|| simulation.advance(20).unwrap());
            let border = &simulation.lattice().packed.border;
            assert!(border.slabs.len() >= 4 && border.crowded == crowded, "{scene}");
            assert_consistent(simulation.lattice());
            simulation.state_hash()
        });
        assert!(hashes.iter().all(|hash| *hash == hashes[0]));
    }
}

#[test]
fn a_lattice_that_empties_and_fills_changes_its_way_of_drawing_also_across_a_checkpoint() {
    let mut simulation = start(&sheet("[60, 400]", "X, Y", 5, 5));
    for (fills, crowded) in [(false, false), (true, true)] {
        simulation.advance(3).unwrap();
        if fills {
            simulation.place(r#"Grid(kinds: {"a": 1}, side: 5)"#).unwrap();
        } else {
            simulation.cell_ids().into_iter().skip(99).for_each(|id| simulation.remove_cell(id).unwrap());
        }
        let mut resumed = Simulation::from_checkpoint(&simulation.checkpoint().unwrap(), Options::default()).unwrap();
        [&mut simulation, &mut resumed].into_iter().for_each(|run| run.advance(17).unwrap());
        assert_eq!(
            (simulation.lattice().packed.border.crowded, simulation.state_hash()),
            (crowded, resumed.state_hash())
        );
        assert_consistent(simulation.lattice());
    }
}

#[test]
fn a_cell_that_outgrows_its_slabs_gets_thicker_ones() {
    let mut simulation = start(&sheet("[60, 400]", "X, Y", 5, 5));
    simulation.advance(2).unwrap();
    // No room at all, so that copies are deferred.
    let lattice = simulation.resource_mut::<Lattice>().into_inner();
    lattice.packed.border.widest_allowed =
        lattice.packed.occupied().map(|slot| lattice.packed.bounds[slot].extent[1]).max().unwrap();
    simulation.step().unwrap();
    assert_consistent(simulation.lattice());
    simulation.spawn_cell("a", points([10, 20, 0], [9, 300, 1])).unwrap();
    simulation.step().unwrap();
    assert_eq!(simulation.lattice().packed.border.slabs.len(), 1);
    assert_consistent(simulation.lattice());
}

#[test]
fn each_unlike_pair_is_tried_once_in_z_steps() {
    // Slabs, one list or box, and tiles; each crowded and, but for the last, not.
    for (size, pitch, order, neighbours, steps) in [
        ("[60, 400]", 4, 2, 8.0, 30),
        ("[240, 400]", 12, 2, 8.0, 30),
        ("[12, 12]", 4, 4, 20.0, 600),
        ("[40, 40]", 12, 4, 20.0, 600),
        ("[12, 12, 12]", 4, 3, 26.0, 600),
        ("[24, 24, 24]", 12, 3, 26.0, 600),
        ("[256, 68, 64]", 4, 3, 26.0, 3),
    ] {
        let axes = size.matches(',').count() as u32 + 1;
        let mut simulation = start(&format!(
            r#"(lattice: (size: {size}), neighbour_order: (copy: {order}, perimeter: {order}), temperature: 0, steps: 0, seed: 1,
            kinds: {{"a": (volume: (target: {}, strength: 9))}}, cells: [Grid(kinds: {{"a": 1}}, side: 4, pitch: {pitch}, from: {:?})])"#,
            4_u32.pow(axes),
            vec![pitch / 3 - 1; axes as usize]
        ));
        simulation.advance(steps).unwrap();
        // A pair with the medium is in one perimeter, and is tried both ways.
        let pairs: f64 = simulation.values("perimeter * (1 + free_surface)").unwrap().iter().sum();
        let expected = pairs / neighbours * f64::from(steps);
        assert!(
            (simulation.resource::<SweepCounts>().attempts as f64 - expected).abs() < 4.0 * expected.sqrt(),
            "{size}"
        );
    }
}

/// Two 4 x 4 cells side by side, from x = 2 to 5 and 6 to 9, with activities by position. Gives the Act term.
fn act(mean: &str, activity: impl Fn([i32; 3]) -> u32, source: [i32; 2], target: [i32; 2]) -> (f64, u32) {
    let mut simulation = start(&format!(
        r#"(lattice: (size: [12, 8]), temperature: 1, steps: 0, seed: 1, act_mean: {mean},
        kinds: {{"a": (act: (max: 10.4, strength: 200)), "b": (act: (max: 40, strength: 0))}},
        cells: [Box(kind: "a", from: [2, 2], size: [4, 4]), Box(kind: "b", from: [6, 2], size: [4, 4])])"#
    ));
    let lattice = simulation.resource_mut::<Lattice>().into_inner();
    for at in points([2, 2, 0], [8, 4, 1]) {
        lattice.packed.expiry[lattice.packed.grid.site(at)] = activity(at);
    }
    let [source, target] = [source, target].map(|[x, y]| [x, y, 0]);
    let terms = Sweeper::default().explain(&mut simulation, source, target, true).unwrap().unwrap();
    ((terms.act * 1e3).round() / 1e3, simulation.lattice().activity_at(target))
}

#[test]
fn extending_from_an_active_patch_gains_the_strength_and_stamps_the_rounded_maximum() {
    assert_eq!(act("Geometric", |_| 10, [2, 3], [1, 3]), (-200.0, 10));
}

#[test]
fn retracting_uses_the_targets_parameters_and_leaves_no_activity() {
    assert_eq!(act("Geometric", |_| 10, [1, 3], [2, 3]), (200.0, 0));
}

#[test]
fn one_inactive_neighbour_silences_only_the_geometric_mean() {
    let activity = |at| if at == [3, 4, 0] { 0 } else { 6 };
    assert_eq!(
        [act("Geometric", activity, [2, 3], [1, 3]).0, act("Arithmetic", activity, [2, 3], [1, 3]).0],
        [0.0, -100.0]
    );
}

#[test]
fn a_mean_takes_only_its_own_cells_sites_and_may_exceed_the_maximum() {
    assert_eq!(
        act("Geometric", |[x, ..]| [2, 8, 40, 40][(x as usize).clamp(4, 7) - 4], [5, 3], [6, 3]).0,
        20.0 * (40.0 - 4.0)
    );
}

#[test]
fn a_source_of_strength_zero_feels_nothing_but_still_stamps() {
    assert_eq!(act("Geometric", |_| 7, [6, 3], [5, 3]), (0.0, 40));
}
