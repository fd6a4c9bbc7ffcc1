//! The free sites nearest to each of many points.
//!
//! Sites fill up and none becomes free. So a search starts beyond the sites that earlier ones found taken, and a search
//! around the same point as the last goes on with its candidates.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, VecDeque};

use morula_base::space::{Point, Space};
use morula_base::vector;

use super::steps::{Steps, length};

/// A point lies between sites, so some that are further from its origin are nearer to it. They count up to this much
/// further.
const MARGIN: f64 = 2.0;
/// More than the rounding error of any length.
const ROUNDING: f64 = 1e-6;

#[derive(Default)]
pub struct Nearest {
    /// For each origin so far, a radius within which all sites are taken.
    taken_within: HashMap<Point, f64>,
    /// The origin with the largest such radius.
    deepest: Point,
    last: Option<Search>,
}

/// The sites that have been looked at around one point.
struct Search {
    space: Space,
    centre: [f64; 3],
    origin: Point,
    next_step: usize,
    /// The sites that were free when they were looked at, from the origin outwards.
    by_step: VecDeque<Point>,
    /// The same sites, with the nearest to the centre on top.
    by_distance: BinaryHeap<Reverse<Candidate>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    /// The bits of the squared distance, which are in the same order as its values.
    distance: u64,
    /// The step's place in the list, which breaks ties.
    rank: usize,
    step: Point,
}

impl Nearest {
    /// The `count` free sites nearest to a point, or all that are left. The caller must fill them.
    pub fn take(
        &mut self,
        steps: &mut Steps,
        centre: [f64; 3],
        count: usize,
        is_free: impl Fn(Point) -> bool,
    ) -> Vec<Point> {
        let space = steps.space;
        let mut search = match self.last.take() {
            Some(search) if search.centre == centre => search,
            _ => self.begin(steps, centre),
        };
        let shortest = search.shortest_free_steps(steps, count, &is_free);
        let (Some(&first), Some(&last)) = (shortest.first(), shortest.last()) else { return Vec::new() };
        self.note_taken(search.origin, length(first, &space));

        // Beyond twice the centre's offset from the origin, no site can be nearer than those that are found.
        let margin = MARGIN.min(2.0 * search.squared_distance([0; 3]).sqrt() + ROUNDING);
        let furthest = length(last, &space) + margin;
        while steps.get(search.next_step).is_some_and(|step| length(step, &space) <= furthest) {
            search.look_further(steps, &is_free);
        }
        let found = search.take_nearest(count, furthest, &is_free);
        self.last = Some(search);
        found
    }

    fn begin(&self, steps: &Steps, centre: [f64; 3]) -> Search {
        let origin = steps.origin(centre);
        let known_from = |other: Point| {
            let apart = vector::minus(steps.space.position(origin), steps.space.position(other));
            let apart = vector::dot(apart, apart).sqrt();
            self.taken_within.get(&other).map_or(0.0, |radius| radius - apart - ROUNDING)
        };
        let next_step = steps.shorter_than(known_from(origin).max(known_from(self.deepest)));
        Search {
            space: steps.space,
            centre,
            origin,
            next_step,
            by_step: VecDeque::new(),
            by_distance: BinaryHeap::new(),
        }
    }

    fn note_taken(&mut self, origin: Point, radius: f64) {
        if radius == 0.0 {
            return;
        }
        if self.taken_within.get(&self.deepest).is_none_or(|&largest| radius > largest) {
            self.deepest = origin;
        }
        self.taken_within.insert(origin, radius);
    }
}

impl Search {
    fn site(&self, step: Point) -> Point {
        self.space.beside(self.origin, step)
    }

    fn squared_distance(&self, step: Point) -> f64 {
        let apart = vector::minus(self.space.position(self.site(step)), self.centre);
        vector::dot(apart, apart)
    }

    /// Looks at one more site. `None` once the lattice is used up.
    fn look_further(&mut self, steps: &mut Steps, is_free: impl Fn(Point) -> bool) -> Option<()> {
        let step = steps.get(self.next_step)?;
        if is_free(self.site(step)) {
            let distance = self.squared_distance(step).to_bits();
            self.by_step.push_back(step);
            self.by_distance.push(Reverse(Candidate { distance, rank: self.next_step, step }));
        }
        self.next_step += 1;
        Some(())
    }

    fn shortest_free_steps(&mut self, steps: &mut Steps, count: usize, is_free: impl Fn(Point) -> bool) -> Vec<Point> {
        let mut shortest = Vec::new();
        while shortest.len() < count {
            match self.by_step.pop_front() {
                Some(step) if is_free(self.site(step)) => shortest.push(step),
                Some(_) => {}
                None if self.look_further(steps, &is_free).is_some() => {}
                None => break,
            }
        }
        for &step in shortest.iter().rev() {
            self.by_step.push_front(step);
        }
        shortest
    }

    fn take_nearest(&mut self, count: usize, furthest: f64, is_free: impl Fn(Point) -> bool) -> Vec<Point> {
        let mut found = Vec::new();
        let mut too_far = Vec::new();
        while found.len() < count
            && let Some(Reverse(candidate)) = self.by_distance.pop()
        {
            let at = self.site(candidate.step);
            if length(candidate.step, &self.space) > furthest {
                too_far.push(Reverse(candidate));
            } else if is_free(at) {
                found.push(at);
            }
        }
        self.by_distance.extend(too_far);
        found
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;
    use std::collections::HashSet;

    use morula_base::random::{Purpose, Streams};
    use rand::RngExt;

    use super::*;

    fn space(size: Point, periodic: [bool; 3]) -> Space {
        let axes = if size[2] == 1 { 2 } else { 3 };
        Space { periodic, ..Space::square(axes, size) }
    }

    /// The rule itself, with nothing remembered.
    fn afresh(steps: &mut Steps, centre: [f64; 3], count: usize, is_free: impl Fn(Point) -> bool) -> Vec<Point> {
        let space = steps.space;
        let origin = steps.origin(centre);
        let mut free: Vec<_> =
            (0..).map_while(|index| steps.get(index)).filter(|&step| is_free(space.beside(origin, step))).collect();
        let furthest = free.get(count - 1).map_or(f64::INFINITY, |&step| length(step, &space) + MARGIN);
        free.retain(|&step| length(step, &space) <= furthest);
        let distance = |step: Point| {
            let apart = vector::minus(space.position(space.beside(origin, step)), centre);
            vector::dot(apart, apart)
        };
        free.sort_by(|&a, &b| distance(a).total_cmp(&distance(b)));
        free.into_iter().take(count).map(|step| space.beside(origin, step)).collect()
    }

    #[test]
    fn remembering_changes_no_site() {
        let mut random = Streams { seed: 1, step: 0 }.open(Purpose::Placement, 0, 0);
        for case in 0..60 {
            let space = space(if case % 2 == 0 { [23, 18, 1] } else { [9, 8, 6] }, random.random());
            let space = Space { hexagonal: case % 4 == 0, ..space };
            let mut steps = Steps::new(space);
            let mut nearest = Nearest::default();
            let mut taken = HashSet::new();
            let mut centre = [0.0; 3];
            while taken.len() < space.sites() {
                if random.random_bool(0.3) {
                    // Quarters give ties, and the lattice's far edge gives the largest offsets.
                    for (at, size) in centre.iter_mut().zip(space.size).take(space.axes) {
                        *at = f64::from(random.random_range(-2..6 * size).min(4 * size)) / 4.0;
                    }
                    centre[1] *= space.fine_spacing()[1];
                }
                let count = random.random_range(1..12);
                let is_free = |at| space.wrap(at).is_some_and(|at| !taken.contains(&at));
                let found = nearest.take(&mut steps, centre, count, is_free);
                assert_eq!(found, afresh(&mut Steps::new(space), centre, count, is_free), "case {case}");
                taken.extend(found.into_iter().filter_map(|at| space.wrap(at)));
            }
        }
    }

    #[test]
    fn the_work_for_a_cell_does_not_grow_with_the_cells_on_its_spot() {
        let looks_per_site = |spots: &[[f64; 3]], cells: usize| {
            let space = space([1000, 1000, 1], [false; 3]);
            let mut steps = Steps::new(space);
            let mut nearest = Nearest::default();
            let mut taken = HashSet::new();
            let looks = Cell::new(0);
            for &centre in spots.iter().cycle().take(cells) {
                let found = nearest.take(&mut steps, centre, 10, |at| {
                    looks.set(looks.get() + 1);
                    !taken.contains(&at)
                });
                taken.extend(found);
            }
            f64::from(looks.get()) / taken.len() as f64
        };
        for spots in [&[[500.4, 500.5, 0.0]][..], &[[300.0, 300.0, 0.0], [700.0, 700.0, 0.0]]] {
            assert!(looks_per_site(spots, 4000) < 1.5 * looks_per_site(spots, 250));
        }
    }
}
