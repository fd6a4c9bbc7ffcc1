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
        let allowed = |offset: Point| {
            (0..3).all(|a| endless(a) || (-region.size[a] / 2..(region.size[a] + 1) / 2).contains(&offset[a]))
        };
        let mut shape_on = |row: i32| {
            let offsets = (0..)
                .map_while(|index| self.steps.get(index))
                .map(|step| plus(space.beside([0, row, 0], step), [0, -row, 0]));
            Some(offsets.filter(|&offset| allowed(offset)).take(count).collect::<Vec<_>>())
                .filter(|shape| shape.len() == count)
        };
        // The patch around a centre in an even row and, where it differs, in an odd one.
        let shapes: Vec<Vec<Point>> = (0..=i32::from(space.hexagonal)).map(&mut shape_on).collect::<Option<_>>()?;
        let patch = |centre: Point| {
            shapes[(centre[1] & 1) as usize % shapes.len()].iter().map(move |&offset| plus(centre, offset))
        };
        let mut centres = region;
        for axis in (0..3).filter(|&axis| !endless(axis)) {
            let low = shapes.iter().flatten().map(|offset| offset[axis]).fold(0, i32::min);
            let high = shapes.iter().flatten().map(|offset| offset[axis]).fold(0, i32::max);
            centres.from[axis] -= low;
            centres.size[axis] -= high - low;
        }
        let [width, height, depth] = centres.size.map(|n| n as u64);
        let centre = |n: u64| plus(centres.from, [n % width, n / width % height, n / width / height].map(|c| c as i32));
        let places = width * height * depth;
        let start = stream.random_range(0..places);
        let tried = (0..TRIES).map(|_| stream.random_range(0..places)).chain((start..places).chain(0..start));
        let fits = |&centre: &Point| is_free(centre) && patch(centre).rev().all(is_free);
        Some(patch(tried.map(centre).find(fits)?).collect())
    }
}
