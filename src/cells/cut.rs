//! Cutting a cell in two by a plane through its centroid.

use morula_base::random::{Stream, direction};
use morula_base::vector;
use morula_potts::lattice::grid::Site;
use morula_potts::lattice::label::Slot;
use morula_scene::model::Cut;
use rand::RngExt;

use crate::pixels::Lattice;

/// How the cells of one cluster are cut. The first cut settles the plane's direction and the side that is given away.
pub struct Cutting {
    cut: Cut,
    gives_lower: Option<bool>,
}

impl Cutting {
    pub fn new(cut: Cut) -> Cutting {
        Cutting { cut, gives_lower: None }
    }
}

/// The sites of one half, chosen at random, of a cell that has at least two. Neither half is empty.
pub fn half(lattice: &Lattice, slot: Slot, cutting: &mut Cutting, stream: &mut Stream) -> Vec<Site> {
    let normal = normal(lattice, slot, cutting.cut, stream);
    cutting.cut = Cut::Normal(normal);
    let (volume, sums) = (lattice.packed.volume(slot), lattice.packed.bounds(slot).sums);
    let mut sites = Vec::with_capacity(volume as usize);
    let spacing = lattice.packed.space().fine_spacing();
    let normal = [0, 1, 2].map(|axis| normal[axis] * spacing[axis]);
    lattice.packed.for_each_fine_point(slot, |site, fine| {
        // Times the volume, the offsets from the centroid are whole numbers.
        let height =
            vector::dot(normal, [0, 1, 2].map(|axis| (i64::from(fine[axis]) * volume as i64 - sums[axis]) as f64));
        sites.push((if height.abs() < 1e-9 * volume { 0.0 } else { height }, site));
    });
    sites.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (below, not_above) = (sites.partition_point(|site| site.0 < 0.0), sites.partition_point(|site| site.0 <= 0.0));
    if stream.random() {
        sites[below..not_above].reverse();
    }
    let even = (sites.len() + usize::from(stream.random::<bool>())) / 2;
    let (lower, upper) = sites.split_at(even.clamp(below, not_above).clamp(1, sites.len() - 1));
    let gives_lower = *cutting.gives_lower.get_or_insert_with(|| stream.random());
    if gives_lower { lower } else { upper }.iter().map(|site| site.1).collect()
}

fn normal(lattice: &Lattice, slot: Slot, cut: Cut, stream: &mut Stream) -> [f64; 3] {
    let dimensions = lattice.dimensions();
    let wanted = match cut {
        Cut::Normal(normal) => return normal,
        Cut::Random => return direction(dimensions, stream),
        Cut::AcrossLongAxis => 0,
        Cut::AlongLongAxis => dimensions - 1,
    };
    let moments = lattice.packed.moments(slot);
    let is_equal = |&axis: &usize| (moments.values[axis] - moments.values[wanted]).abs() <= 1e-9 * moments.values[0];
    let equal: Vec<usize> = (0..dimensions).filter(is_equal).collect();
    moments.axes[equal[stream.random_range(0..equal.len() as u32) as usize]]
}
