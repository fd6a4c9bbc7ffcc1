//! What would break an invariant of the kernel is refused where it comes in.

use std::panic::{AssertUnwindSafe, catch_unwind};

use morula_base::space::Space;
use morula_base::threads::OneThread;

use super::culture::{Culture, hexagonal, space};
use crate::lattice::SavedLattice;
use crate::lattice::border::Slab;
use crate::pool::ThreadPool;
use crate::{Attempt, CellParameters, PackedLattice, Physics, Term, TermInUse};

#[track_caller]
fn assert_panics(cause: &str, work: impl FnOnce()) {
    let panic = catch_unwind(AssertUnwindSafe(work)).expect_err(cause);
    let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    assert!(message.is_some_and(|message| message.contains(cause)), "{message:?}");
}

#[test]
fn a_space_whose_sites_or_neighbours_cannot_be_numbered_is_refused() {
    let square = space(&[9, 9], "");
    for impossible in [
        Space { axes: 1, ..square },
        Space { size: [9, 0, 1], ..square },
        Space { size: [9, 9, 2], ..square },
        Space { copy_order: 7, ..square },
        Space { copy_order: 5, ..hexagonal([9, 9], "") },
        Space { hexagonal: true, ..space(&[9; 3], "") },
        hexagonal([9, 9], "y"),
        space(&[2, 9], "x"),
        space(&[1 << 20; 3], ""),
    ] {
        assert_panics("no lattice", || _ = PackedLattice::new(impossible, 1));
    }
    assert_panics("cannot be numbered", || _ = PackedLattice::new(space(&[1 << 15, 1 << 15, 1], ""), 1));
    assert_panics("too many", || _ = PackedLattice::new(square, 127));
}

#[test]
fn a_kind_slot_or_site_that_the_lattice_lacks_is_refused_and_changes_nothing() {
    let mut culture = Culture::sheet(space(&[12, 12], ""), 3, 6);
    culture.lattice.evict(2);
    let before = culture.state();
    let misuses: [(&str, fn(&mut PackedLattice)); 11] = [
        ("no kind 1", |lattice| _ = lattice.admit(9, 1, false)),
        ("is not 0", |lattice| _ = lattice.admit(0, 0, false)),
        ("no kind 200", |lattice| lattice.relabel(1, 200, false)),
        ("no cell", |lattice| lattice.relabel(0, 0, false)),
        ("no cell", |lattice| lattice.evict(2)),
        ("no cell", |lattice| lattice.paint([1, 1, 0], 2, false)),
        ("outside", |lattice| lattice.paint([-1, 1, 0], 1, false)),
        ("outside", |lattice| lattice.paint([1, 1, 1], 1, false)),
        ("no cell", |lattice| lattice.set_parameters(0, &CellParameters::default())),
        ("too high", |lattice| lattice.set_parameters(1, &CellParameters { act_max: 65_536, ..Default::default() })),
        ("kinds is fixed", |lattice| {
            lattice.set_physics(&Physics { temperature: 1.0, geometric_mean: true, adhesion: Vec::new() })
        }),
    ];
    for (cause, misuse) in misuses {
        assert_panics(cause, || misuse(&mut culture.lattice));
        assert!(culture.state() == before, "{cause}");
    }
    culture.advance(2);
    culture.lattice.assert_consistent();
}

#[test]
fn a_lattice_that_is_not_settled_is_not_swept() {
    let mut culture = Culture::sheet(space(&[12, 12], ""), 3, 6);
    culture.lattice.paint([5, 11, 0], 1, false);
    assert_panics("not settled", || culture.advance(1));
    assert_panics("not settled", || _ = culture.lattice.explain(&mut [], [0, 0, 0], [0, 1, 0], true));
}

#[test]
fn a_terms_panic_is_passed_on_and_the_lattice_is_not_swept_again() {
    struct Broken;

    impl Term for Broken {
        type State = ();

        fn change(&self, _: &Attempt, _: Option<&()>, _: Option<&()>) -> f64 {
            0.0
        }

        fn copied(&self, copy: &Attempt, _: Option<&mut ()>, _: Option<&mut ()>) {
            assert!(copy.target()[1] != 200, "a broken term");
        }
    }

    let Culture { mut lattice, streams, .. } = Culture::sheet(space(&[60, 300], "xy"), 5, 5);
    let terms = &mut [TermInUse::new(Broken, &mut [])];
    assert_panics("a broken term", || _ = lattice.sweep(terms, &ThreadPool::exactly(2), streams, false));
    assert!(lattice.seams().len() >= 4);
    assert_panics("cut short", || _ = lattice.sweep(&mut [], &OneThread, streams, false));
}

#[test]
fn a_saved_lattice_that_the_sweep_could_not_rely_on_is_refused() {
    let mut culture = Culture::sheet(space(&[240, 300], "x"), 5, 12);
    culture.advance(1);
    assert!(culture.lattice.seams().len() >= 4 && !culture.lattice.border.crowded);
    let bytes = culture.state();
    let mut lattice = PackedLattice::new(*culture.lattice.space(), 1);
    for slot in culture.lattice.occupied_by_id() {
        lattice.admit(culture.lattice.id(slot), 0, false);
    }
    let damages: [fn(&mut SavedLattice); 16] = [
        |saved| saved.owners[0].length += 1,
        |saved| saved.owners[0].value = 1 << 20,
        |saved| saved.owners[0].value = 300,
        |saved| saved.activities[0].value = 65_536,
        |saved| _ = saved.bounds.pop(),
        |saved| saved.bounds[0].extent[1] = 1,
        |saved| saved.bounds[0].corner[0] = -1,
        |saved| saved.bounds[0].sums[0] = i64::MAX,
        |saved| saved.bounds[0].laps[0] = i32::MIN,
        |saved| saved.border.slabs.truncate(3),
        |saved| saved.border.slabs.clear(),
        |saved| saved.border.slabs = vec![Slab::default()],
        |saved| saved.border.widest_allowed += 150,
        |saved| saved.border.slabs[0].sites[0] = 240 * 300,
        |saved| saved.border.slabs[0].sites[0] = saved.border.slabs[1].sites[0],
        |saved| saved.border.slabs[0].sites[0] = saved.border.slabs[0].sites[1],
    ];
    for (index, damage) in damages.into_iter().enumerate() {
        let mut saved = postcard::from_bytes(&bytes).unwrap();
        damage(&mut saved);
        assert!(lattice.restore(saved, 1).is_none(), "damage {index}");
    }
    lattice.restore(postcard::from_bytes(&bytes).unwrap(), 1).unwrap();
    assert!(postcard::to_stdvec(&lattice.save()).unwrap() == bytes);
}
