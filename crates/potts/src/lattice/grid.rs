//! Where sites lie in the packed arrays.
//!
//! The arrays have a halo. On a periodic axis it mirrors the far side and on a closed one it holds `OUTSIDE`, so a
//! neighbour is always a fixed offset away. On the hexagonal lattice every second row begins one place later, which
//! keeps that true for even and odd rows alike.

use morula_base::space::{Point, Space, points};
use morula_base::{limits, vector};

/// An index into the packed arrays.
pub type Site = usize;

/// Vector loads may run this many sites past the last one that they need.
pub(crate) const SLACK: usize = 16;

/// Which sites count as a site's neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Neighbourhood {
    /// Those that share a face with it: 4, or 6 in three dimensions and on the hexagonal lattice.
    Faces,
    /// Those that share a face, an edge or a corner: 8 or 26. On the hexagonal lattice, the same 6.
    Moore,
    /// Those of the scene's `neighbour_order.copy`.
    Copy,
    /// Those of its `neighbour_order.contact`.
    Contact,
    /// Those of its `neighbour_order.perimeter`.
    Perimeter,
}

/// The way to each neighbour of a [`Neighbourhood`].
#[derive(Clone, Debug)]
pub struct Neighbours {
    /// For [`Space::beside`].
    pub steps: Vec<Point>,
    /// In the packed arrays.
    pub offsets: Vec<i32>,
    /// In space.
    pub displacements: Vec<[f64; 3]>,
    /// The furthest step along an axis.
    pub reach: i32,
}

#[derive(Clone, Debug)]
pub struct Grid {
    pub space: Space,
    pub halo: Point,
    pub stride: [usize; 3],
    /// 2^64 over the strides of y and z, rounded up: multiplying by them divides exactly. On the hexagonal lattice the
    /// first is for the length of two rows.
    reciprocal: [u64; 2],
    pub copy: Neighbours,
    pub contact: Neighbours,
    pub perimeter: Neighbours,
    pub moore: Neighbours,
    pub faces: Neighbours,
    /// The unit vector from source to target, for each copy neighbour as the source.
    pub(crate) directions: Vec<[f64; 3]>,
    /// The way to each copy neighbour in an array without a halo, on the square lattice.
    pub(crate) raster_offsets: Vec<i32>,
}

impl Grid {
    /// Panics for a space that no checked scene has.
    pub(crate) fn new(space: Space) -> Grid {
        assert!(is_possible(&space), "there is no lattice of {space:?}");
        // The Act term reads the neighbours of the source too.
        let width = space.widest_reach().max(space.reach(space.copy_order) + 1);
        // An even halo keeps even rows even.
        let width = if space.hexagonal { width + width % 2 } else { width };
        let halo = [0, 1, 2].map(|axis| if axis < space.axes { width } else { 0 });
        let padded = [0, 1, 2].map(|axis| (space.size[axis] + 2 * halo[axis]) as usize);
        let padded_sites: u64 = padded.iter().map(|&length| length as u64).product();
        assert!(padded_sites + SLACK as u64 <= u64::from(u32::MAX), "the sites of {space:?} cannot be numbered");
        let stride = [1, padded[0], padded[0] * padded[1] + if space.hexagonal { padded[1] / 2 } else { 0 }];
        let divisors = [if space.hexagonal { 2 * stride[1] + 1 } else { stride[1] }, stride[2]];
        let neighbourhood = |order: usize| {
            let steps = space.neighbourhood(order);
            let offsets = steps.iter().map(|&step| offset_of(step, &stride[..space.axes])).collect();
            let displacements = steps.iter().map(|&step| space.displacement(step)).collect();
            Neighbours { steps, offsets, displacements, reach: space.reach(order) }
        };
        let copy = neighbourhood(space.copy_order);
        let raster_strides = [[1, 0, 0], [0, 1, 0], [0, 0, 1]].map(|step| space.raster(step));
        let direction = |step: &Point| vector::unit(space.displacement(step.map(|along| -along))).unwrap_or_default();
        Grid {
            space,
            halo,
            stride,
            reciprocal: divisors.map(|divisor| u64::MAX / divisor as u64 + 1),
            directions: copy.steps.iter().map(direction).collect(),
            raster_offsets: copy.steps.iter().map(|&step| offset_of(step, &raster_strides[..space.axes])).collect(),
            copy,
            contact: neighbourhood(space.contact_order),
            perimeter: neighbourhood(space.perimeter_order),
            moore: neighbourhood(space.moore_order()),
            faces: neighbourhood(1),
        }
    }

    #[inline]
    pub fn neighbours(&self, neighbourhood: Neighbourhood) -> &Neighbours {
        match neighbourhood {
            Neighbourhood::Faces => &self.faces,
            Neighbourhood::Moore => &self.moore,
            Neighbourhood::Copy => &self.copy,
            Neighbourhood::Contact => &self.contact,
            Neighbourhood::Perimeter => &self.perimeter,
        }
    }

    /// The positions of a site's neighbours, without those beyond a closed edge.
    pub fn around(&self, at: Point, neighbourhood: Neighbourhood) -> impl Iterator<Item = Point> + '_ {
        let centre = self.space.wrap(at);
        self.neighbours(neighbourhood)
            .steps
            .iter()
            .filter_map(move |&step| self.space.wrap(self.space.beside(centre?, step)))
    }

    /// The vector from one place to the nearest periodic image of another.
    pub fn separation(&self, from: [f64; 3], to: [f64; 3]) -> [f64; 3] {
        self.space.separation(from, to)
    }

    #[inline]
    pub(crate) fn contains(&self, at: Point) -> bool {
        // A negative coordinate becomes a huge one.
        (0..3).all(|axis| (at[axis] as u32) < self.space.size[axis] as u32)
    }

    /// The coordinate of a site along the axis of the slabs.
    pub(crate) fn layer_of(&self, site: Site) -> i32 {
        self.point(site)[self.slab_axis()]
    }

    /// The number of sites, with the halo.
    pub fn padded_sites(&self) -> usize {
        self.stride[2] * (self.space.size[2] + 2 * self.halo[2]) as usize
    }

    pub(crate) fn offset(&self, step: Point) -> i32 {
        offset_of(step, &self.stride[..self.space.axes])
    }

    /// The axis that slabs are stacked along: the one whose layers are contiguous.
    pub(crate) fn slab_axis(&self) -> usize {
        self.space.axes - 1
    }

    #[inline(always)]
    pub fn site(&self, at: Point) -> Site {
        let padded = [0, 1, 2].map(|axis| (at[axis] + self.halo[axis]) as usize);
        let shift = if self.space.hexagonal { padded[1] / 2 } else { 0 };
        padded[0] + padded[1] * self.stride[1] + padded[2] * self.stride[2] + shift
    }

    /// [`Grid::point`], for a caller that knows the lattice's dimension and shape beforehand.
    #[inline(always)]
    pub(crate) fn point_in<const AXES: usize>(&self, site: Site, hexagonal: bool) -> Point {
        let divide = |n: usize, axis: usize| ((n as u128 * u128::from(self.reciprocal[axis - 1])) >> 64) as usize;
        let z = if AXES == 3 { divide(site, 2) } else { 0 };
        let in_plane = site - z * self.stride[2];
        let y = divide(if hexagonal { 2 * in_plane + 1 } else { in_plane }, 1);
        let x = in_plane - y * self.stride[1] - if hexagonal { y / 2 } else { 0 };
        let halo = self.halo[0];
        [x as i32 - halo, y as i32 - halo, if AXES == 3 { z as i32 - halo } else { 0 }]
    }

    #[inline]
    pub fn point(&self, site: Site) -> Point {
        if self.space.axes == 3 {
            self.point_in::<3>(site, false)
        } else {
            self.point_in::<2>(site, self.space.hexagonal)
        }
    }

    /// Whether the halo is within reach, so that the site may have mirror images.
    #[inline(always)]
    pub(crate) fn is_near_edge<const AXES: usize>(&self, at: Point) -> bool {
        let halo = self.halo[0];
        (0..AXES).any(|axis| (at[axis] - halo) | (self.space.size[axis] - halo - 1 - at[axis]) < 0)
    }

    /// Visits a site and its mirror images.
    #[inline]
    pub(crate) fn for_each_image(&self, at: Point, mut visit: impl FnMut(Site)) {
        let laps = |axis: usize| {
            let periodic = self.space.periodic[axis];
            let has_image_below = periodic & (at[axis] >= self.space.size[axis] - self.halo[axis]);
            let has_image_above = periodic & (at[axis] < self.halo[axis]);
            -i32::from(has_image_below)..1 + i32::from(has_image_above)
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

    /// The stretches of the halo that lie beyond a closed edge.
    pub(crate) fn beyond_edges(&self) -> impl Iterator<Item = std::ops::Range<Site>> + '_ {
        let Space { size, periodic, .. } = self.space;
        let [margin, ..] = self.halo;
        let rows = [1, size[1] + 2 * self.halo[1], size[2] + 2 * self.halo[2]];
        points(self.halo.map(|halo| -halo), rows).flat_map(move |first| {
            let is_beyond = |axis: usize| !periodic[axis] && !(0..size[axis]).contains(&first[axis]);
            let start = self.site(first);
            let end = start + (size[0] + 2 * margin) as usize;
            let closed = if periodic[0] { 0 } else { margin as usize };
            if is_beyond(1) || is_beyond(2) {
                [start..end, end..end]
            } else {
                [start..start + closed, end - closed..end]
            }
        })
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

fn is_possible(space: &Space) -> bool {
    let orders = [space.copy_order, space.contact_order, space.perimeter_order];
    if !(2..=3).contains(&space.axes) || !orders.iter().all(|order| (1..=space.highest_order()).contains(order)) {
        return false;
    }
    if space.hexagonal && (space.axes == 3 || (space.periodic[1] && space.size[1] % 2 == 1)) {
        return false;
    }
    let has_room = |axis: usize| {
        if axis >= space.axes {
            return space.size[axis] == 1 && !space.periodic[axis];
        }
        // No site is its own neighbour, or another's twice.
        let least = if space.periodic[axis] { 2 * space.widest_reach() + 1 } else { 1 };
        (least..=limits::AXIS as i32).contains(&space.size[axis])
    };
    (0..3).all(has_room) && space.size.iter().map(|&length| length as u64).product::<u64>() <= limits::SITES as u64
}

fn offset_of(step: Point, strides: &[usize]) -> i32 {
    step.iter().zip(strides).map(|(along, &stride)| along * stride as i32).sum()
}

#[inline(always)]
pub fn beside(site: Site, offset: i32) -> Site {
    site.wrapping_add_signed(offset as isize)
}
