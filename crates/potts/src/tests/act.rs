//! The Act term, against values worked out by hand.

use morula_base::space::{Point, points};

use super::culture::{Culture, space};
use crate::{CellParameters, Physics};

const GEOMETRIC: bool = true;
const ARITHMETIC: bool = false;

#[derive(Debug, PartialEq)]
struct Outcome {
    change: f64,
    /// The target's activity after the copy.
    stamped: u32,
}

/// One copy between two 4 x 4 cells side by side, from x = 2 to 5 and 6 to 9, with activities by position.
fn copy(geometric_mean: bool, activity: impl Fn(Point) -> u32, source: [i32; 2], target: [i32; 2]) -> Outcome {
    let physics = Physics { temperature: 1.0, geometric_mean, adhesion: vec![Vec::new()] };
    let mut culture = Culture::new(space(&[12, 8], ""), &physics);
    for (x, act_max, act_strength) in [(2, 10, 200.0), (6, 40, 0.0)] {
        let parameters = CellParameters { act_max, act_strength, ..CellParameters::default() };
        culture.add(0, false, &parameters, culture.block([x, 2, 0], 4));
    }
    culture.settle();
    let lattice = &mut culture.lattice;
    for at in points([2, 2, 0], [8, 4, 1]) {
        lattice.expiry[lattice.grid.site(at)] = activity(at);
    }
    let [source, target] = [source, target].map(|[x, y]| [x, y, 0]);
    let change = lattice.explain(&mut [], source, target, true).unwrap().change.act;
    Outcome { change: (change * 1e3).round() / 1e3, stamped: lattice.activity_at(target) }
}

#[test]
fn extending_from_an_active_patch_gains_the_strength_and_stamps_the_maximum() {
    assert_eq!(copy(GEOMETRIC, |_| 10, [2, 3], [1, 3]), Outcome { change: -200.0, stamped: 10 });
}

#[test]
fn retracting_uses_the_targets_parameters_and_leaves_no_activity() {
    assert_eq!(copy(GEOMETRIC, |_| 10, [1, 3], [2, 3]), Outcome { change: 200.0, stamped: 0 });
}

#[test]
fn one_inactive_neighbour_silences_only_the_geometric_mean() {
    let activity = |at| if at == [3, 4, 0] { 0 } else { 6 };
    assert_eq!(copy(GEOMETRIC, activity, [2, 3], [1, 3]).change, 0.0);
    assert_eq!(copy(ARITHMETIC, activity, [2, 3], [1, 3]).change, -100.0);
}

#[test]
fn a_mean_takes_only_its_own_cells_sites_and_may_exceed_the_maximum() {
    let activity = |[x, ..]: Point| [2, 8, 40, 40][(x as usize).clamp(4, 7) - 4];
    assert_eq!(copy(GEOMETRIC, activity, [5, 3], [6, 3]).change, 20.0 * (40.0 - 4.0));
}

#[test]
fn a_source_of_strength_zero_feels_nothing_but_still_stamps() {
    assert_eq!(copy(GEOMETRIC, |_| 7, [6, 3], [5, 3]), Outcome { change: 0.0, stamped: 40 });
}
