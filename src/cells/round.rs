//! Finding room for round cells.

use morula_base::random::Stream;
use morula_base::space::{Point, Space, plus, points};
use morula_base::vector;
use morula_scene::model::placement::Region;
use rand::RngExt;

/// Random places that are tried before every place is.
const TRIES: usize = 2_000;

pub struct Rounds {
    space: Space,
    /// Every step up to `radius` long that leads to a site of its own, shortest first.
    steps: Vec<Point>,
    radius: i64,
}

fn squared(step: Point) -> i64 {
    step.iter().map(|&d| i64::from(d) * i64::from(d)).sum()
}

impl Rounds {
    pub fn new(space: Space) -> Rounds {
        Rounds { space, steps: Vec::new(), radius: 0 }
    }

    /// The `index`th shortest step; `None` once the lattice is used up.
    fn step(&mut self, index: usize) -> Option<Point> {
        while index >= self.steps.len() {
            if self.radius * self.radius > squared(self.space.size) {
                return None;
            }
            self.radius += self.radius / 2 + 4;
            let reach = |axis: usize, back: i32| {
                let size = self.space.size[axis];
                (if self.space.periodic[axis] { (size - 1 + back) / 2 } else { size - 1 }).min(self.radius as i32)
            };
            let (from, size) = ([0, 1, 2].map(|a| -reach(a, 1)), [0, 1, 2].map(|a| reach(a, 1) + reach(a, 0) + 1));
            self.steps = points(from, size).filter(|&step| squared(step) <= self.radius * self.radius).collect();
            self.steps.sort_by_key(|&step| squared(step));
        }
        Some(self.steps[index])
    }

    /// The `count` free sites nearest to a point, or all that are left; `None` if none is.
    pub fn nearest_free(
        &mut self,
        is_free: &impl Fn(Point) -> bool,
        centre: [f64; 3],
        count: usize,
    ) -> Option<Vec<Point>> {
        let origin = [0, 1, 2].map(|axis| (centre[axis].round() as i32).clamp(0, self.space.size[axis] - 1));
        let (mut found, mut furthest) = (Vec::new(), f64::INFINITY);
        for step in (0..).map_while(|index| self.step(index)) {
            let (at, length) = (plus(origin, step), (squared(step) as f64).sqrt());
            if length > furthest {
                break;
            }
            found.extend(is_free(at).then_some(at));
            if found.len() == count {
                // The point lies between sites, so some that are further from the origin are nearer to it.
                furthest = furthest.min(length + 2.0);
            }
        }
        let distance = |at: &Point| {
            let apart = vector::minus(at.map(f64::from), centre);
            vector::dot(apart, apart)
        };
        found.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        found.truncate(count);
        (!found.is_empty()).then_some(found)
    }

    /// A free round patch of `count` sites in a region. Where the region is too narrow, the patch is flattened.
    pub fn at_random(
        &mut self,
        is_free: &impl Fn(Point) -> bool,
        region: Region,
        count: usize,
        stream: &mut Stream,
    ) -> Option<Vec<Point>> {
        (count <= region.size.iter().map(|&n| n as usize).product()).then_some(())?;
        self.step(count - 1)?;
        let space = self.space;
        let endless = |axis: usize| space.periodic[axis] && region.size[axis] == space.size[axis];
        let allowed = |step: Point| {
            (0..3).all(|a| endless(a) || (-region.size[a] / 2..(region.size[a] + 1) / 2).contains(&step[a]))
        };
        let shape: Vec<Point> =
            (0..).map_while(|index| self.step(index)).filter(|&step| allowed(step)).take(count).collect();
        (shape.len() == count).then_some(())?;
        let mut centres = region;
        for axis in (0..3).filter(|&axis| !endless(axis)) {
            let (low, high) =
                shape.iter().fold((0, 0), |(low, high), step| (step[axis].min(low), step[axis].max(high)));
            centres.from[axis] -= low;
            centres.size[axis] -= high - low;
        }
        let [width, height, depth] = centres.size.map(|n| n as u64);
        let centre = |n: u64| plus(centres.from, [n % width, n / width % height, n / width / height].map(|c| c as i32));
        let places = width * height * depth;
        let start = stream.random_range(0..places);
        let tried = (0..TRIES).map(|_| stream.random_range(0..places)).chain((start..places).chain(0..start));
        let fits = |&centre: &Point| is_free(centre) && shape.iter().rev().all(|&step| is_free(plus(centre, step)));
        let centre = tried.map(centre).find(fits)?;
        Some(shape.into_iter().map(|step| plus(centre, step)).collect())
    }
}
