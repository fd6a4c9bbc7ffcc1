//! Two terms that between them read all that a term can, and what an attempt shows them.

use std::sync::Mutex;

use morula_base::space::points;
use morula_base::vector;

use super::culture::{Culture, space};
use crate::lattice::grid::Neighbourhood;
use crate::{Attempt, Owner, PackedLattice, Term, TermInUse};

/// Chemotaxis up a field of stripes, and a dislike of large neighbours. A cell's state is its strength.
pub struct Attractant;

impl Term for Attractant {
    type State = f64;

    fn change(&self, copy: &Attempt, gainer: Option<&f64>, _: Option<&f64>) -> f64 {
        let field = |[x, y, z]: [i32; 3]| f64::from((x + y + z) % 16) / 16.0;
        let crowd: f64 = copy.neighbours(Neighbourhood::Contact).filter_map(|n| Some(n.owner?.volume)).sum();
        gainer.map_or(0.0, |strength| crowd / 1000.0 - strength * (field(copy.target()) - field(copy.source())))
    }
}

/// A cell's sites, and those of their faces that border on another owner.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Faces {
    sites: i32,
    faces: i32,
}

impl Faces {
    pub fn of_all(lattice: &PackedLattice) -> Vec<Option<Faces>> {
        let grid = lattice.grid();
        let mut all = vec![None; lattice.slots()];
        for slot in lattice.occupied() {
            let counted = all[slot].insert(Faces::default());
            lattice.for_each_site(slot, |site, _| {
                let beside = grid.around(grid.point(site), Neighbourhood::Faces);
                counted.sites += 1;
                counted.faces += beside.filter(|&at| lattice.slot_at(grid.site(at)) != slot).count() as i32;
            });
        }
        all
    }

    fn gained(copy: &Attempt, cell: Owner) -> i32 {
        let is_own = |owner: Option<Owner>| owner.is_some_and(|owner| owner.id == cell.id);
        copy.neighbours(Neighbourhood::Faces).map(|neighbour| if is_own(neighbour.owner) { -1 } else { 1 }).sum()
    }
}

/// Cells with many faces, and sites far from a centroid, are the harder to add to.
pub struct FacesTerm;

impl Term for FacesTerm {
    type State = Faces;

    fn change(&self, copy: &Attempt, gainer: Option<&Faces>, _: Option<&Faces>) -> f64 {
        let Some(centre) = copy.gainer_centre() else { return 0.0 };
        let outwards = copy.grid().separation(centre, copy.grid().space.position(copy.target()));
        0.01 * f64::from(gainer.unwrap().faces) + 0.1 * vector::dot(outwards, outwards)
    }

    fn copied(&self, copy: &Attempt, gainer: Option<&mut Faces>, loser: Option<&mut Faces>) {
        for (state, cell, sign) in [(gainer, copy.gainer(), 1), (loser, copy.loser(), -1)] {
            assert_eq!(state.as_ref().map(|state| f64::from(state.sites)), cell.map(|cell| cell.volume));
            if let Some((state, cell)) = state.zip(cell) {
                state.sites += sign;
                state.faces += sign * Faces::gained(copy, cell);
            }
        }
    }
}

/// Writes down each copy that it hears of.
struct Witness<'a>(&'a Mutex<Vec<String>>);

impl Term for Witness<'_> {
    type State = u8;

    fn change(&self, _: &Attempt, gainer: Option<&u8>, loser: Option<&u8>) -> f64 {
        f64::from(10 * gainer.unwrap_or(&0) + loser.unwrap_or(&0))
    }

    fn copied(&self, copy: &Attempt, _: Option<&mut u8>, _: Option<&mut u8>) {
        let neighbours = copy.neighbours(Neighbourhood::Faces).map(|n| (n.displacement, n.owner.map(|cell| cell.id)));
        let centres = [copy.gainer_centre(), copy.loser_centre()];
        let seen = format!("{:?} {:?} {centres:?} {:?}", copy.source(), copy.direction(), Vec::from_iter(neighbours));
        self.0.lock().unwrap().push(seen);
    }
}

#[test]
fn an_explained_copy_shows_a_term_both_cells_and_the_neighbours_across_a_periodic_edge() {
    let mut culture = Culture::sheet(space(&[10, 6], "x"), 2, 20);
    culture.add(0, false, &culture.crawler(2), points([7, 0, 0], [3, 2, 1]));
    culture.settle();
    let heard = Mutex::default();
    // A state in the medium's slot is never handed out.
    let mut states = [Some(9), Some(1), Some(2)];
    let mut explain = |source, target, apply| {
        let terms = &mut [TermInUse::new(Witness(&heard), &mut states)];
        culture.lattice.explain(terms, source, target, apply).map(|explained| explained.by_term[0])
    };
    assert_eq!(explain([0, 1, 0], [0, 2, 0], false), Some(10.0));
    assert_eq!(explain([0, 0, 0], [5, 5, 0], true), None);
    assert_eq!(explain([9, 0, 0], [0, 0, 0], true), Some(21.0));
    let centres = "[Some([8.0, 0.5, 0.0]), Some([0.5, 0.5, 0.0])]";
    let neighbours = "[([-1.0, 0.0, 0.0], Some(2)), ([1.0, 0.0, 0.0], Some(1)), ([0.0, 1.0, 0.0], Some(1))]";
    assert_eq!(*heard.lock().unwrap(), [format!("[9, 0, 0] [1.0, 0.0, 0.0] {centres} {neighbours}")]);
    culture.lattice.assert_consistent();
}
