//! How much a copy could gain from a cell's links, which spares most attempts their weighing.
//!
//! The bound is worked out before a sweep. It holds while the cell keeps its links, and it and its partners stay within
//! their [`Berth`]s. Once one strays, the bound is given up. No result depends on when another thread learns of that,
//! as long as it is no later than it sees the move.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use morula_base::links::Spring;
use morula_base::vector::dot;

use crate::PackedLattice;
use crate::lattice::label::Slot;

/// How far a centroid may move within a sweep.
const DRIFT: f64 = 0.6;
/// The share of its sites that a cell must keep.
const KEPT: f64 = 0.75;
/// Far more than the rounding of a bound.
const MARGIN: f64 = 1.001;

/// Where a cell is expected to stay during a sweep.
#[derive(Clone, Copy, Default)]
pub struct Berth {
    /// Its centroid when the sweep began.
    pub origin: [f64; 3],
    /// None of its sites is further from there.
    radius: f32,
    least_volume: f32,
}

impl Berth {
    pub fn of(lattice: &PackedLattice, slot: Slot, origin: [f64; 3]) -> Berth {
        let space = lattice.space();
        let bounds = lattice.bounds(slot);
        let volume = lattice.volume(slot);
        let to_corner = std::array::from_fn(|axis| {
            let centre = bounds.sums[axis] as f64 / volume.max(1.0);
            let last = f64::from(bounds.extent[axis] * space.fineness()[axis] - 1);
            centre.max(last - centre) * space.fine_spacing()[axis]
        });
        let radius = dot(to_corner, to_corner).sqrt() + 1.0;
        Berth { origin, radius: radius as f32, least_volume: (KEPT * volume) as f32 }
    }

    /// After a copy. The centroid and the copy's target are given from the origin.
    #[inline(always)]
    pub fn holds(&self, centre: [f64; 3], target: [f64; 3], volume: f64) -> bool {
        let radius = f64::from(self.radius);
        (dot(centre, centre) <= DRIFT * DRIFT)
            & (dot(target, target) <= radius * radius)
            & (volume >= f64::from(self.least_volume))
    }

    /// `links` has each spring with the distance between its origins. A copy reaches `reach` beyond the cell's sites.
    pub fn leeway(&self, reach: f64, links: impl Iterator<Item = (Spring, f64)>) -> Leeway {
        let others = f64::from(self.least_volume) - 1.0;
        let shift = if others > 0.0 { (f64::from(self.radius) + reach + DRIFT) / others } else { f64::INFINITY };
        // The energy is convex, so it falls by no more than the tension times the shift.
        let gains = links.map(|(spring, distance)| {
            let may_break = distance + 2.0 * DRIFT * MARGIN >= spring.breaks_at || shift.is_infinite();
            let strain = (distance - spring.length).abs() + 2.0 * DRIFT;
            if may_break { f64::INFINITY } else { 2.0 * spring.strength * strain * shift }
        });
        Leeway(((MARGIN * gains.sum::<f64>()) as f32).to_bits().into())
    }
}

/// The most by which a copy can lower the energy of a cell's links. While it is finite, none of them breaks.
#[derive(Default)]
pub struct Leeway(AtomicU32);

impl Leeway {
    #[inline(always)]
    pub fn get(&self) -> f64 {
        f32::from_bits(self.0.load(Relaxed)).into()
    }

    pub fn give_up(&self) {
        self.0.store(f32::INFINITY.to_bits(), Relaxed);
    }
}
