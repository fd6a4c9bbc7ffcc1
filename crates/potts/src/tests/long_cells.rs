//! A few cells that span the slabs: they keep the slabs, the bits and the kinetics.

use std::collections::BTreeSet;

use morula_base::space::{Point, Space, points};

use super::culture::{Culture, held_at, hexagonal, space};
use crate::lattice::label::Slot;
use crate::pool::ThreadPool;

/// The `checked` profile is not optimised, and makes do with less.
const IS_SLOW: bool = cfg!(debug_assertions);

/// A sheet with two rods side by side, which pass the lattice's first layer if that is periodic.
fn with_rods(space: Space, pitch: i32) -> (Culture, [Slot; 2]) {
    let mut culture = Culture::sheet(space, 4, pitch);
    let layers = space.size[space.axes - 1];
    let rods = [0, 3].map(|x| {
        let (corner, extent) = match space.axes {
            2 => ([x, -20, 0], [3, layers / 2, 1]),
            _ => ([x, 2, -20], [3, 3, layers / 2]),
        };
        let sites: Vec<Point> = points(corner, extent).filter_map(|at| space.wrap(at)).collect();
        culture.add(0, false, &held_at(sites.len() as f64, 0.5), sites)
    });
    culture.settle();
    (culture, rods)
}

fn is_long(culture: &Culture, slot: Slot) -> bool {
    culture.lattice.span(slot) > culture.lattice.border.widest_allowed
}

#[test]
fn no_number_of_threads_changes_a_bit() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(5).build().unwrap();
    let cases = [
        (space(&[80, 300], "xy"), 4),
        (space(&[360, 300], ""), 12),
        (hexagonal([120, 300], "xy"), 4),
        (space(&[20, 20, 160], "yz"), 4),
    ];
    for (space, pitch) in cases {
        let run = |has_terms: bool, threads: usize| {
            let (mut culture, rods) = with_rods(space, pitch);
            culture.has_terms = has_terms;
            culture.tuning.vectors = culture.tuning.vectors.filter(|_| threads != 2);
            let before = culture.positions(rods[0]);
            for step in 0..if IS_SLOW { 1 } else { 17 } {
                pool.install(|| culture.step(&ThreadPool::exactly(threads)));
                assert!(is_long(&culture, rods[0]), "{:?}, step {step}: {:?}", space.size, culture.lattice.seams());
            }
            assert!(culture.positions(rods[0]) != before);
            culture.lattice.assert_consistent();
            culture.state()
        };
        assert!(run(false, 1) == run(false, 2) && run(true, 1) == run(true, 5));
    }
}

#[test]
fn they_gain_and_lose_sites_as_in_a_serial_sweep() {
    let seeds = if IS_SLOW { 8 } else { 100 };
    // What the first rod takes from the second, takes from the others, and loses, in one step.
    let trade = |serial: bool, seed: u64| {
        let (mut culture, rods) = with_rods(space(&[80, 300], "xy"), 4);
        culture.serial = serial;
        culture.streams.seed = seed;
        let [own, others] = rods.map(|slot| BTreeSet::from_iter(culture.positions(slot)));
        culture.advance(1);
        assert_eq!(is_long(&culture, rods[0]), !serial);
        let now = BTreeSet::from_iter(culture.positions(rods[0]));
        let from_second = now.intersection(&others).count();
        [from_second, now.difference(&own).count() - from_second, own.difference(&now).count()].map(|n| n as f64)
    };
    let pairs: Vec<_> = (0..seeds).map(|seed| [trade(true, seed), trade(false, seed)]).collect();
    for figure in 0..3 {
        let excess: Vec<f64> = pairs.iter().map(|[serial, in_turns]| in_turns[figure] - serial[figure]).collect();
        let count = excess.len() as f64;
        let mean = excess.iter().sum::<f64>() / count;
        let error = (excess.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0) / count).sqrt();
        assert!(pairs[0][0][figure] > 0.0 && mean.abs() < 4.0 * error, "figure {figure}: {mean} ± {error}");
    }
}

#[test]
fn a_cell_is_found_to_be_long_however_it_came_to_be() {
    let ways: [fn(&mut Culture, Vec<Point>) -> Slot; 3] = [
        |culture, sites| culture.add(0, false, &culture.crawler(40), sites),
        |culture, sites| {
            let slot = culture.add(0, true, &culture.crawler(40), sites);
            culture.settle();
            culture.lattice.relabel(slot, 0, false);
            slot
        },
        |culture, sites| {
            // A cell without a site, which nobody has evicted.
            let slot = culture.add(0, false, &culture.crawler(40), []);
            culture.lattice.settle();
            culture.lattice.take_emptied();
            for at in sites {
                culture.lattice.paint(at, slot, false);
            }
            slot
        },
    ];
    for way in ways {
        let mut culture = Culture::sheet(space(&[60, 300], "xy"), 5, 5);
        culture.advance(1);
        let slot = way(&mut culture, points([10, 20, 0], [7, 250, 1]).collect());
        culture.settle();
        let before = culture.positions(slot);
        culture.advance(1);
        assert!(is_long(&culture, slot) && culture.positions(slot) != before);
        culture.lattice.assert_consistent();
    }
}

#[test]
fn one_that_needs_shorter_turns_than_the_rest_stays_out_of_slabs_that_it_would_fit() {
    let mut culture = Culture::sheet(space(&[20, 1000], "xy"), 4, 4);
    let slot = culture.add(0, false, &held_at(200.0, 100.0), points([4, 20, 0], [4, 50, 1]));
    culture.settle();
    culture.advance(1);
    assert!(culture.lattice.border.narrowest_gap(2, 1000) > 56 && is_long(&culture, slot));
}

#[test]
fn too_many_of_them_leave_one_slab() {
    let mut culture = Culture::sheet(space(&[60, 300], "xy"), 5, 5);
    for x in [10, 20, 30, 40] {
        culture.add(0, false, &held_at(750.0, 2.0), points([x, 20, 0], [3, 250, 1]));
    }
    culture.settle();
    culture.advance(1);
    assert_eq!(culture.lattice.seams().len(), 1);
}
