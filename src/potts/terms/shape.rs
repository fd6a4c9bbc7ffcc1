//! Length and width: `strength * (L - target)^2`, with L = 4 sqrt of the largest, or the smallest, second moment of a
//! cell's sites about their centroid.

use morula_base::space::{Point, Space};
use morula_potts::PackedLattice;
use morula_potts::lattice::label::Slot;
use morula_scene::model::behaviour::Behaviour;
use morula_scene::model::mechanics;

use crate::{CellTerm, CopyAttempt, Declaration, Parameters, TermCell};

/// Stands for a kind's `length`: a cell that has one has the component `Parameters<Length>`.
#[cfg_attr(feature = "reflect", derive(bevy_reflect::TypePath))]
pub struct Length;

/// Stands for a kind's `width`: a cell that has one has the component `Parameters<Width>`.
#[cfg_attr(feature = "reflect", derive(bevy_reflect::TypePath))]
pub struct Width;

impl Declaration for Length {
    const BEHAVIOUR: Behaviour = mechanics::LENGTH;
}

impl Declaration for Width {
    const BEHAVIOUR: Behaviour = mechanics::WIDTH;
}

pub struct ShapeTerm {
    /// The fine point that the sums are counted from: one beside the centroid when the sweep began.
    origin: Point,
    sums: Sums,
    /// That of the sums as they are.
    energy: f64,
    length: Constraint,
    width: Constraint,
}

#[derive(Clone, Copy, Default)]
struct Constraint {
    target: f64,
    strength: f64,
}

/// Sums over a cell's sites. They are whole numbers, so they never drift.
#[derive(Clone, Copy, Default)]
struct Sums {
    sites: f64,
    first: [f64; 3],
    /// Of xx, yy, xy, zz, xz and yz.
    second: [f64; 6],
}

const PRODUCTS: [(usize, usize); 6] = [(0, 0), (1, 1), (0, 1), (2, 2), (0, 2), (1, 2)];

impl CellTerm for ShapeTerm {
    fn of_cell(cell: &TermCell) -> Self {
        let packed = &cell.lattice().packed;
        let slot = cell.cell().slot();
        let middle = middle_of(packed, slot);
        ShapeTerm::new(cell, origin_at(middle, packed, slot), Sums::of_cell(packed, slot, middle))
    }

    fn renew(&mut self, cell: &TermCell) {
        let packed = &cell.lattice().packed;
        let slot = cell.cell().slot();
        let space = packed.space();
        // Or else a site may have been counted at another of its images.
        let is_small = |axis: usize| !space.periodic[axis] || 2 * packed.bounds(slot).extent[axis] < space.size[axis];
        if !(0..3).all(is_small) || self.sums.sites != packed.volume(slot) {
            *self = ShapeTerm::of_cell(cell);
            return;
        }
        let origin = origin_at(middle_of(packed, slot), packed, slot);
        *self = ShapeTerm::new(cell, origin, self.sums.counted_from(self.offset(origin, space)));
    }

    #[inline]
    fn change(copy: &CopyAttempt, gainer: Option<&Self>, loser: Option<&Self>) -> f64 {
        let mut change = 0.0;
        for (shape, sites) in [(gainer, 1.0), (loser, -1.0)] {
            if let Some(shape) = shape {
                change += shape.energy_with(&shape.sums_after(copy, sites), copy.space()) - shape.energy;
            }
        }
        change
    }

    /// No energy falls below 0.
    #[inline]
    fn least_change(gainer: Option<&Self>, loser: Option<&Self>) -> f64 {
        -gainer.map_or(0.0, |shape| shape.energy) - loser.map_or(0.0, |shape| shape.energy)
    }

    #[inline]
    fn copied(copy: &CopyAttempt, gainer: Option<&mut Self>, loser: Option<&mut Self>) {
        for (shape, sites) in [(gainer, 1.0), (loser, -1.0)] {
            if let Some(shape) = shape {
                shape.sums = shape.sums_after(copy, sites);
                shape.energy = shape.energy_with(&shape.sums, copy.space());
            }
        }
    }
}

/// In fine points; 0 along a closed axis.
#[inline(always)]
fn period(space: &Space) -> Point {
    std::array::from_fn(|axis| space.fine_size()[axis] * i32::from(space.periodic[axis]))
}

/// The fine point beside a cell's centroid, from the corner of its box.
fn middle_of(packed: &PackedLattice, slot: Slot) -> Point {
    let volume = packed.volume(slot).max(1.0);
    std::array::from_fn(|axis| (packed.bounds(slot).sums[axis] as f64 / volume) as i32)
}

/// The same point in the lattice.
fn origin_at(middle: Point, packed: &PackedLattice, slot: Slot) -> Point {
    let space = packed.space();
    std::array::from_fn(|axis| {
        let along = packed.bounds(slot).corner[axis] * space.fineness()[axis] + middle[axis];
        if along >= space.fine_size()[axis] { along - space.fine_size()[axis] } else { along }
    })
}

impl ShapeTerm {
    fn new(cell: &TermCell, origin: Point, sums: Sums) -> ShapeTerm {
        let length = Constraint::of::<Length>(cell);
        let width = Constraint::of::<Width>(cell);
        let shape = ShapeTerm { origin, sums, energy: 0.0, length, width };
        ShapeTerm { energy: shape.energy_with(&sums, cell.lattice().packed.space()), ..shape }
    }

    /// From the origin to the nearest periodic image of a fine point.
    #[inline(always)]
    fn offset(&self, fine: Point, space: &Space) -> [f64; 3] {
        let period = period(space);
        std::array::from_fn(|axis| {
            let apart = fine[axis] - self.origin[axis];
            let laps = i32::from(2 * apart > period[axis]) - i32::from(2 * apart < -period[axis]);
            f64::from(apart - laps * period[axis])
        })
    }

    #[inline(always)]
    fn sums_after(&self, copy: &CopyAttempt, sites: f64) -> Sums {
        self.sums.with(self.offset(copy.space().fine_point(copy.target()), copy.space()), sites)
    }

    #[inline(always)]
    fn energy_with(&self, sums: &Sums, space: &Space) -> f64 {
        let spread = sums.spread(space.fine_spacing());
        let [largest, smallest] = if space.axes == 2 { extremes_in_a_plane(spread) } else { extremes(spread) };
        let scale = 4.0 / sums.sites.max(1.0);
        self.length.energy(largest, scale) + self.width.energy(smallest, scale)
    }
}

impl Constraint {
    fn of<T: Declaration>(cell: &TermCell) -> Constraint {
        let Some(parameters) = cell.get::<Parameters<T>>() else { return Constraint::default() };
        let [target, strength] = [0, 1].map(|key| cell.effective(parameters, key));
        Constraint { target, strength }
    }

    #[inline(always)]
    fn energy(self, spread: f64, scale: f64) -> f64 {
        if self.strength == 0.0 {
            return 0.0;
        }
        let excess = scale * spread.max(0.0).sqrt() - self.target;
        self.strength * excess * excess
    }
}

impl Sums {
    /// Counted from a fine point of the cell's box.
    fn of_cell(packed: &PackedLattice, slot: Slot, origin: Point) -> Sums {
        let space = packed.space();
        let own = packed.occupant(slot).label;
        let step = f64::from(space.fineness()[0]);
        let mut sums = Sums::default();
        packed.for_each_row(slot, |_, within, labels| {
            // Running sums from the row's end give its moments without a multiplication.
            let [mut count, mut sum, mut pairs] = [0_i64; 3];
            for &label in labels.iter().rev() {
                pairs += sum;
                sum += count;
                count += i64::from(label == own);
            }
            let [count, sum, squares] = [count as f64, sum as f64, (2 * pairs + sum) as f64];
            let fine = packed.bounds(slot).fine(within, space.hexagonal);
            let start = std::array::from_fn(|axis| f64::from(fine[axis] - origin[axis]));
            sums = sums.with(start, count);
            sums.first[0] += step * sum;
            sums.second[0] += step * (2.0 * start[0] * sum + step * squares);
            sums.second[2] += step * sum * start[1];
            sums.second[4] += step * sum * start[2];
        });
        sums
    }

    /// The same sites, counted from a point this far from the origin.
    fn counted_from(&self, at: [f64; 3]) -> Sums {
        let mut sums = Sums { first: std::array::from_fn(|axis| self.first[axis] - self.sites * at[axis]), ..*self };
        for (second, (a, b)) in sums.second.iter_mut().zip(PRODUCTS) {
            *second -= at[a] * self.first[b] + at[b] * sums.first[a];
        }
        sums
    }

    /// With this many more sites at one place.
    #[inline(always)]
    fn with(&self, at: [f64; 3], sites: f64) -> Sums {
        Sums {
            sites: self.sites + sites,
            first: std::array::from_fn(|axis| self.first[axis] + sites * at[axis]),
            second: std::array::from_fn(|index| {
                self.second[index] + sites * at[PRODUCTS[index].0] * at[PRODUCTS[index].1]
            }),
        }
    }

    /// The second moments about the centroid, times the square of the number of sites.
    #[inline(always)]
    fn spread(&self, spacing: [f64; 3]) -> [f64; 6] {
        std::array::from_fn(|index| {
            let (a, b) = PRODUCTS[index];
            (self.second[index] * self.sites - self.first[a] * self.first[b]) * (spacing[a] * spacing[b])
        })
    }
}

/// The largest and the smallest eigenvalue.
#[inline(always)]
fn extremes_in_a_plane([xx, yy, xy, ..]: [f64; 6]) -> [f64; 2] {
    let mean = 0.5 * (xx + yy);
    let half_gap = (0.25 * (xx - yy) * (xx - yy) + xy * xy).sqrt();
    [mean + half_gap, mean - half_gap]
}

/// The same in three dimensions, by the trigonometric solution of the cubic (Smith 1961).
fn extremes([xx, yy, xy, zz, xz, yz]: [f64; 6]) -> [f64; 2] {
    let mean = (xx + yy + zz) / 3.0;
    let [a, b, c] = [xx - mean, yy - mean, zz - mean];
    let size = ((a * a + b * b + c * c + 2.0 * (xy * xy + xz * xz + yz * yz)) / 6.0).sqrt();
    if size == 0.0 {
        return [mean; 2];
    }
    let determinant = a * (b * c - yz * yz) - xy * (xy * c - yz * xz) + xz * (xy * yz - b * xz);
    let (sine, cosine) = libm::sincos(libm::acos((determinant / (2.0 * size * size * size)).clamp(-1.0, 1.0)) / 3.0);
    [mean + 2.0 * size * cosine, mean - size * (cosine + 3.0_f64.sqrt() * sine)]
}
