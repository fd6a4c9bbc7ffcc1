//! A box around a cell, by which its sites are found and its centroid is followed across periodic edges.

use morula_base::space::{Point, Space};
use serde::{Deserialize, Serialize};

/// The box grows as the cell gains sites, and is tightened now and then. It may wrap over periodic edges.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[repr(C, align(64))]
pub struct Bounds {
    /// The low corner, inside the lattice.
    pub corner: Point,
    pub extent: Point,
    /// The sums of the sites' fine points, counted from the corner: see [`Bounds::fine`].
    pub sums: [i64; 3],
    /// How often the corner has gone round each periodic axis.
    pub laps: Point,
    /// The sum of the extents when the box was last tight.
    pub tight: i32,
}

impl Bounds {
    pub(crate) fn everything(space: &Space) -> Bounds {
        Bounds { extent: space.size, ..Bounds::default() }
    }

    /// Whether a cell that has sites could have this box.
    pub(crate) fn is_possible(&self, space: &Space) -> bool {
        let fits = |axis: usize| {
            let size = space.size[axis];
            (0..size).contains(&self.corner[axis])
                && (1..=size).contains(&self.extent[axis])
                && (space.periodic[axis] || self.corner[axis] + self.extent[axis] <= size)
                && self.laps[axis].unsigned_abs() < 1 << 30
        };
        (0..3).all(fits) && (0..=space.size.iter().sum()).contains(&self.tight)
    }

    /// A site's coordinates counted upwards from the corner.
    #[inline(always)]
    pub(crate) fn within<const AXES: usize>(&self, at: Point, space: &Space) -> Point {
        std::array::from_fn(|axis| {
            let apart = if axis < AXES { at[axis] - self.corner[axis] } else { 0 };
            apart + (space.size[axis] & apart >> 31)
        })
    }

    /// What a site at this place in the box adds to the sums: its fine point, less the corner's coordinates in fine
    /// units. A periodic y has an even size there, so wrapping changes no row's shift.
    #[inline(always)]
    pub fn fine(&self, [x, y, z]: Point, hexagonal: bool) -> Point {
        [if hexagonal { 2 * x + (!(self.corner[1] + y) & 1) } else { x }, y, z]
    }

    #[inline(always)]
    pub(crate) fn holds<const AXES: usize>(&self, within: Point) -> bool {
        (0..AXES).fold(true, |holds, axis| holds & (within[axis] < self.extent[axis]))
    }

    /// Grows the box, on the nearer side, until it holds a site. `volume` is the number of sites in the sums.
    pub(crate) fn stretch(&mut self, at: Point, volume: i64, space: &Space) {
        if self.extent[0] == 0 {
            self.corner = at;
            self.extent = [1; 3];
        }
        let within = self.within::<3>(at, space);
        for axis in 0..3 {
            let above = within[axis] + 1 - self.extent[axis];
            let below = space.size[axis] - within[axis];
            if above <= 0 {
                continue;
            }
            let grows_upwards = if space.periodic[axis] { above <= below } else { at[axis] > self.corner[axis] };
            if grows_upwards {
                self.extent[axis] += above;
            } else {
                self.laps[axis] -= i32::from(at[axis] > self.corner[axis]);
                self.corner[axis] = at[axis];
                self.extent[axis] += below;
                self.sums[axis] += volume * i64::from(below * space.fineness()[axis]);
            }
        }
    }

    /// Whether the box comes within `gap` of meeting itself round a periodic axis.
    pub(crate) fn nearly_encircles(&self, gap: i32, space: &Space) -> bool {
        (0..3).any(|axis| space.periodic[axis] && self.extent[axis] + gap >= space.size[axis])
    }

    pub(crate) fn is_loose(&self) -> bool {
        self.extent.iter().sum::<i32>() > self.tight + 2 + self.tight / 8
    }

    /// The unwrapped centroid.
    #[inline]
    pub(crate) fn centre(&self, volume: f64, space: &Space) -> [f64; 3] {
        let sites = volume as i64;
        let mut centre = [0.0; 3];
        for (axis, along) in centre.iter_mut().enumerate().take(space.axes) {
            let corner = i64::from(self.corner[axis]) + i64::from(self.laps[axis]) * i64::from(space.size[axis]);
            let corner = corner * i64::from(space.fineness()[axis]);
            // One division of whole numbers, so that the result does not depend on where the corner lies.
            let sum = match corner.checked_mul(sites).and_then(|whole| whole.checked_add(self.sums[axis])) {
                Some(sum) => sum as f64,
                None => wide_sum(corner, sites, self.sums[axis]),
            };
            *along = sum / volume.max(1.0) * space.fine_spacing()[axis];
        }
        centre
    }

    /// Fits the box to `counts`, the cell's sites in each of its layers along each axis.
    pub(crate) fn fit(&mut self, counts: [&[u32]; 3], space: &Space) {
        let rows = (0..).zip(counts[1]);
        let shifts: i64 =
            rows.map(|(y, &count)| i64::from(self.fine([0, y, 0], space.hexagonal)[0]) * i64::from(count)).sum();
        for (axis, counts) in counts.into_iter().enumerate() {
            self.fit_axis(axis, counts, space);
        }
        self.sums[0] += shifts;
    }

    /// A periodic axis is cut at its widest gap.
    fn fit_axis(&mut self, axis: usize, counts: &[u32], space: &Space) {
        let size = space.size[axis];
        let layers = || (0_i32..).zip(counts).filter(|&(_, &count)| count > 0);
        let Some((mut first, _)) = layers().next() else { return };
        let mut last = layers().last().map_or(first, |(layer, _)| layer);
        if space.periodic[axis] {
            for ((before, _), (after, _)) in layers().zip(layers().skip(1)) {
                if after - before > (first - last - 1).rem_euclid(size) + 1 {
                    first = after;
                    last = before;
                }
            }
        }
        let from_first = |layer: i32| if layer < first { layer - first + size } else { layer - first };
        self.sums[axis] = layers().map(|(layer, &count)| i64::from(from_first(layer)) * i64::from(count)).sum();
        self.sums[axis] *= i64::from(space.fineness()[axis]);
        self.extent[axis] = from_first(last) + 1;
        self.laps[axis] += (self.corner[axis] + first) / size;
        self.corner[axis] = (self.corner[axis] + first) % size;
    }

    /// Moves the box by whole laps, to bring the centroid as near as can be to `wanted`.
    pub(crate) fn unwrap_near(&mut self, wanted: [f64; 3], volume: f64, space: &Space) {
        let centre = self.centre(volume, space);
        for axis in (0..3).filter(|&axis| space.periodic[axis]) {
            self.laps[axis] += ((wanted[axis] - centre[axis]) / space.extent()[axis] - 0.5).ceil() as i32;
        }
    }
}

#[cold]
fn wide_sum(corner: i64, sites: i64, sum: i64) -> f64 {
    (i128::from(corner) * i128::from(sites) + i128::from(sum)) as f64
}
