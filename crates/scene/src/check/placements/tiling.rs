//! The boxes of `Grid` and `Blob`.

use morula_base::limits;
use morula_base::space::{Point, Space, points};
use morula_base::vector;

use super::too_many;
use crate::check::Checker;
use crate::model::behaviour::Dimension;
use crate::syntax::{Number, PerAxis};

/// Equal boxes at a regular pitch.
#[derive(Clone, Copy)]
pub struct Tiling {
    pub side: Point,
    pitch: Point,
    from: Point,
    count: Point,
}

/// A box, as seen from a blob's centre.
struct NearBox {
    corner: Point,
    squared_distance: f64,
}

impl Tiling {
    fn total(&self) -> u64 {
        self.count.iter().map(|&n| n as u64).product()
    }

    fn corner(&self, index: Point) -> Point {
        [0, 1, 2].map(|axis| self.from[axis] + index[axis] * self.pitch[axis])
    }

    /// The boxes whose centres are within `radius` of `centre`.
    fn near(&self, centre: [f64; 3], radius: f64, space: &Space) -> Result<Vec<NearBox>, String> {
        let apart = |corner: Point| space.separation(centre, space.middle_of(corner, self.side));
        // On the hexagonal lattice a box's x depends a little on its row.
        let reach = radius + if space.hexagonal { 0.5 } else { 0.0 };
        let layers = [0, 1, 2].map(|axis| {
            let all = (0..self.count[axis]).map(|index| self.from[axis] + index * self.pitch[axis]);
            all.filter(|&layer| apart([layer; 3])[axis].abs() <= reach).collect::<Vec<_>>()
        });
        if layers.iter().map(Vec::len).product::<usize>() > 2 * limits::LIVING_CELLS {
            return Err(too_many());
        }
        let boxes = points([0; 3], layers.each_ref().map(|layers| layers.len() as i32)).map(|index| {
            let corner = [0, 1, 2].map(|axis| layers[axis][index[axis] as usize]);
            let apart = apart(corner);
            NearBox { corner, squared_distance: vector::dot(apart, apart) }
        });
        Ok(boxes.filter(|near| near.squared_distance <= radius * radius).collect())
    }

    /// The corners of the boxes within `radius`, or of the `count` nearest.
    pub fn blob(
        &self,
        centre: [f64; 3],
        radius: Option<f64>,
        count: Option<usize>,
        space: &Space,
    ) -> Result<Vec<Point>, String> {
        let found = match (radius, count) {
            (Some(radius), None) => self.near(centre, radius, space)?,
            (None, Some(count)) => self.nearest(centre, count, space)?,
            _ => return Err("a `Blob` takes either `radius` or `count`".into()),
        };
        if found.is_empty() {
            return Err("no box has its centre within this `radius`".into());
        }
        Ok(found.into_iter().map(|near| near.corner).collect())
    }

    fn nearest(&self, centre: [f64; 3], count: usize, space: &Space) -> Result<Vec<NearBox>, String> {
        if count as u64 > self.total() {
            return Err(format!("only {} such boxes fit on the lattice, not {count}", self.total()));
        }
        let mut radius = 1.0;
        let mut found = Vec::new();
        while found.len() < count {
            found = self.near(centre, radius, space)?;
            radius *= 1.25;
        }
        found.sort_by(|a, b| a.squared_distance.total_cmp(&b.squared_distance));
        found.truncate(count);
        found.sort_by_key(|&NearBox { corner: [x, y, z], .. }| [z, y, x]);
        Ok(found)
    }
}

impl Checker<'_> {
    /// As many boxes as fit without wrapping.
    pub(super) fn tiling(
        &mut self,
        path: &str,
        side: &PerAxis,
        pitch: Option<&PerAxis>,
        from: Option<&Vec<Number>>,
        space: &Space,
    ) -> Option<Tiling> {
        let side = self.lengths(&format!("{path}.side"), side);
        let pitch = pitch.map_or(side, |pitch| self.lengths(&format!("{path}.pitch"), pitch));
        let from = self.corner(path, from);
        let count = [0, 1, 2].map(|axis| (space.size[axis] - from[axis].max(0) - side[axis]).max(0) / pitch[axis] + 1);
        self.check_fit(path, from, side.map(i64::from), space)?;
        (space.sites() <= limits::SITES).then_some(Tiling { side, pitch, from, count })
    }

    /// The corners of a grid's boxes.
    pub(super) fn grid(
        &mut self,
        path: &str,
        mut tiling: Tiling,
        count: Option<&PerAxis>,
        space: &Space,
    ) -> Option<Vec<Point>> {
        if let Some(count) = count {
            tiling.count = self.point(&format!("{path}.count"), count, Dimension::NONE, 1, 1);
        }
        let Tiling { side, pitch, from, count } = tiling;
        let whole = [0, 1, 2].map(|axis| i64::from(count[axis] - 1) * i64::from(pitch[axis]) + i64::from(side[axis]));
        self.check_fit(path, from, whole, space)?;
        if tiling.total() > limits::LIVING_CELLS as u64 {
            self.flag(path, too_many());
            return None;
        }
        Some(points([0; 3], count).map(|index| tiling.corner(index)).collect())
    }
}
