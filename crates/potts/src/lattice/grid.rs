//! Where sites lie in the packed arrays.
//!
//! The arrays have a halo. On a periodic axis it mirrors the far side and on a closed one it holds `OUTSIDE`, so a
//! neighbour is always a fixed offset away.

use morula_base::space::{Point, Space};

/// An index into the packed arrays.
pub type Site = usize;

#[derive(Clone, Debug)]
pub struct Neighbourhood {
    pub steps: Vec<Point>,
    pub offsets: Vec<i32>,
    /// The furthest step along an axis.
    pub reach: i32,
}

#[derive(Clone, Debug)]
pub struct Grid {
    pub space: Space,
    pub halo: Point,
    pub stride: [usize; 3],
    /// 2^64 over the strides of y and z, rounded up: multiplying by them divides exactly.
    reciprocal: [u64; 2],
    pub copy: Neighbourhood,
    pub contact: Neighbourhood,
    pub perimeter: Neighbourhood,
    pub moore: Neighbourhood,
}

impl Grid {
    pub fn new(space: Space) -> Grid {
        // The Act term reads the neighbours of the source too.
        let width = space.widest_reach().max(space.reach(space.copy_order) + 1);
        let halo = [0, 1, 2].map(|axis| if axis < space.axes { width } else { 0 });
        let padded = [0, 1, 2].map(|axis| (space.size[axis] + 2 * halo[axis]) as usize);
        let stride = [1, padded[0], padded[0] * padded[1]];
        let neighbourhood = |order: usize| {
            let steps = space.neighbourhood(order);
            let offsets = steps.iter().map(|&step| offset_of(step, &stride[..space.axes])).collect();
            Neighbourhood { offsets, steps, reach: space.reach(order) }
        };
        Grid {
            space,
            halo,
            stride,
            reciprocal: [1, 2].map(|axis| u64::MAX / stride[axis] as u64 + 1),
            copy: neighbourhood(space.copy_order),
            contact: neighbourhood(space.contact_order),
            perimeter: neighbourhood(space.perimeter_order),
            moore: neighbourhood(space.moore_order()),
        }
    }

    /// The number of sites, with the halo.
    pub fn padded_sites(&self) -> usize {
        self.stride[2] * (self.space.size[2] + 2 * self.halo[2]) as usize
    }

    pub fn offset(&self, step: Point) -> i32 {
        offset_of(step, &self.stride[..self.space.axes])
    }

    /// The axis that slabs are stacked along: the one whose layers are contiguous.
    pub fn slab_axis(&self) -> usize {
        self.space.axes - 1
    }

    #[inline(always)]
    pub fn site(&self, at: Point) -> Site {
        (0..3).map(|axis| (at[axis] + self.halo[axis]) as usize * self.stride[axis]).sum()
    }

    #[inline(always)]
    pub fn point_in<const AXES: usize>(&self, site: Site) -> Point {
        let divide = |n: usize, axis: usize| ((n as u128 * u128::from(self.reciprocal[axis - 1])) >> 64) as usize;
        let z = if AXES == 3 { divide(site, 2) } else { 0 };
        let in_plane = site - z * self.stride[2];
        let y = divide(in_plane, 1);
        let halo = self.halo[0];
        [(in_plane - y * self.stride[1]) as i32 - halo, y as i32 - halo, if AXES == 3 { z as i32 - halo } else { 0 }]
    }

    #[inline]
    pub fn point(&self, site: Site) -> Point {
        if self.space.axes == 3 { self.point_in::<3>(site) } else { self.point_in::<2>(site) }
    }

    /// Whether the halo is within reach, so that the site may have mirror images.
    #[inline(always)]
    pub fn is_near_edge<const AXES: usize>(&self, at: Point) -> bool {
        let halo = self.halo[0];
        (0..AXES).any(|axis| (at[axis] - halo) | (self.space.size[axis] - halo - 1 - at[axis]) < 0)
    }

    /// Visits a site and its mirror images.
    #[inline]
    pub fn for_each_image(&self, at: Point, mut visit: impl FnMut(Site)) {
        let laps = |axis: usize| {
            let (size, halo, periodic) = (self.space.size[axis], self.halo[axis], self.space.periodic[axis]);
            -i32::from(periodic & (at[axis] >= size - halo))..1 + i32::from(periodic & (at[axis] < halo))
        };
        let [width, height, depth] = self.space.size;
        for z in laps(2) {
            for y in laps(1) {
                for x in laps(0) {
                    visit(self.site([at[0] + x * width, at[1] + y * height, at[2] + z * depth]));
                }
            }
        }
    }

    /// The sites of each row along x, in the order of an array indexed `[z, y, x]`.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = std::ops::Range<Site>> + Send + '_ {
        (0..self.space.size[1] as usize * self.space.size[2] as usize).map(|row| self.row(row))
    }

    pub fn row(&self, row: usize) -> std::ops::Range<Site> {
        let height = self.space.size[1] as usize;
        let first = self.site([0, (row % height) as i32, (row / height) as i32]);
        first..first + self.space.size[0] as usize
    }
}

fn offset_of(step: Point, strides: &[usize]) -> i32 {
    step.iter().zip(strides).map(|(along, &stride)| along * stride as i32).sum()
}

#[inline(always)]
pub fn beside(site: Site, offset: i32) -> Site {
    site.wrapping_add_signed(offset as isize)
}
