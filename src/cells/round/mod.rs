//! Finding room for round cells.

mod nearest;
mod steps;

use morula_base::random::Stream;
use morula_base::space::{Point, Space, plus};
use morula_scene::model::placement::Region;
use rand::RngExt;

use self::nearest::Nearest;
use self::steps::Steps;

/// Random places that are tried before every place is.
const TRIES: usize = 2_000;

/// It serves one placement, during which no site may become free.
pub struct Rounds {
    space: Space,
    steps: Steps,
    nearest: Nearest,
}

impl Rounds {
    pub fn new(space: Space) -> Rounds {
        Rounds { space, steps: Steps::new(space), nearest: Nearest::default() }
    }

    /// The `count` free sites nearest to a point, or all that are left; `None` if none is. The caller must fill them.
    pub fn nearest_free(
        &mut self,
        is_free: &impl Fn(Point) -> bool,
        centre: [f64; 3],
        count: usize,
    ) -> Option<Vec<Point>> {
        let found = self.nearest.take(&mut self.steps, centre, count, is_free);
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
        if count > region.size.iter().map(|&n| n as usize).product() {
            return None;
        }
        self.steps.get(count - 1)?;
        let space = self.space;
        let endless = |axis: usize| space.periodic[axis] && region.size[axis] == space.size[axis];
        let allowed = |step: Point| {
            (0..3).all(|a| endless(a) || (-region.size[a] / 2..(region.size[a] + 1) / 2).contains(&step[a]))
        };
        let shape: Vec<Point> =
            (0..).map_while(|index| self.steps.get(index)).filter(|&step| allowed(step)).take(count).collect();
        if shape.len() < count {
            return None;
        }
        let mut centres = region;
        for axis in (0..3).filter(|&axis| !endless(axis)) {
            let low = shape.iter().map(|step| step[axis]).fold(0, i32::min);
            let high = shape.iter().map(|step| step[axis]).fold(0, i32::max);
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
