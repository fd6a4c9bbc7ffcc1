//! Slabs: with Act, chemotaxis, a term with a state and divisions together, no number of threads changes a bit.

use morula_base::space::{Space, points};

use super::culture::{Culture, held_at, space};
use crate::pool::ThreadPool;

/// Enough to have the slabs laid out anew. The `checked` profile is not optimised, and makes do with fewer.
const STEPS: u32 = if cfg!(debug_assertions) { 2 } else { 17 };

fn assert_threads_change_nothing(space: Space, side: i32, pitch: i32, crowded: bool) {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(5).build().unwrap();
    let run = |has_terms: bool, threads: usize| {
        let mut culture = Culture::sheet(space, side, pitch);
        culture.has_terms = has_terms;
        culture.tuning.vectors = culture.tuning.vectors.filter(|_| threads != 2);
        for step in 0..STEPS as usize {
            pool.install(|| culture.step(&ThreadPool::exactly(threads)));
            let border = &culture.lattice.border;
            assert!(border.slabs.len() >= 4 && border.crowded == crowded, "step {step}: {:?}", culture.lattice.seams());
            for mother in culture.lattice.occupied_by_id().into_iter().skip(step).step_by(150) {
                culture.divide(mother, &culture.crawler(side));
            }
        }
        culture.lattice.assert_consistent();
        culture.state()
    };
    // Without terms the vector path has loops of its own.
    let plain = run(false, 1);
    assert!(run(false, 5) == plain);
    let with_terms = run(true, 1);
    assert!(with_terms != plain && run(true, 2) == with_terms && run(true, 5) == with_terms);
}

#[test]
fn a_crowded_sheet() {
    assert_threads_change_nothing(space(&[60, 300], "xy"), 5, 5, true);
}

#[test]
fn a_crowded_block() {
    assert_threads_change_nothing(space(&[16, 16, 160], "y"), 4, 4, true);
}

#[test]
fn scattered_cells_in_two_dimensions() {
    assert_threads_change_nothing(space(&[240, 300], "x"), 5, 12, false);
}

#[test]
fn scattered_cells_in_three_dimensions() {
    assert_threads_change_nothing(space(&[36, 36, 162], "xz"), 4, 9, false);
}

#[test]
fn many_cells_too_long_for_four_slabs_give_more_phases() {
    for (size, pitch, crowded) in [([120, 200], 5, true), ([500, 200], 12, false)] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
        let run = |has_terms: bool, threads: usize| {
            let mut culture = Culture::sheet(space(&size, "xy"), 5, pitch);
            culture.has_terms = has_terms;
            for x in (0..120).step_by(10) {
                culture.add(0, false, &held_at(405.0, 2.0), points([x, 20, 0], [9, 45, 1]));
            }
            culture.settle();
            for step in 0..STEPS {
                pool.install(|| culture.step(&ThreadPool::exactly(threads)));
                let border = &culture.lattice.border;
                assert!(border.phases(200, 2) > Some(2) && border.crowded == crowded, "{size:?}, step {step}");
            }
            culture.lattice.assert_consistent();
            culture.state()
        };
        assert!(run(false, 1) == run(false, 2) && run(true, 1) == run(true, 2));
    }
}

#[test]
fn a_copy_that_would_outgrow_the_slabs_is_made_alone_and_the_terms_hear_of_it() {
    let mut culture = Culture::sheet(space(&[60, 300], "xy"), 5, 5);
    culture.has_terms = true;
    culture.advance(1);
    let widest = |culture: &Culture| culture.lattice.occupied().map(|slot| culture.lattice.span(slot)).max().unwrap();
    let before = widest(&culture);
    culture.lattice.border.widest_allowed = before;
    culture.step(&ThreadPool::exactly(2));
    assert!(culture.lattice.seams().len() >= 4 && widest(&culture) > before && culture.lattice.border.outdated);
    culture.lattice.assert_consistent();
}
