//! Upkeep between sweeps: tightening the cells' boxes, pruning the border lists, and laying out the slabs.
//!
//! The layout depends on the simulated state alone, never on the number of threads. Slabs are thicker than any cell
//! that can move, so two that run at once share no cell, and every counter that a copy reads is exact.

use std::sync::Mutex;

use morula_base::random::{Purpose, Streams};
use morula_base::threads::{Threads, lock};
use rand::RngExt;

use super::kernel;
use super::physics::Physics;
use crate::lattice::border::{Border, Slab};
use crate::lattice::label::FROZEN;
use crate::lattice::{PackedLattice, Tally};

const UPKEEP_EVERY: u32 = 16;
/// Their sites are in the cache, which makes pruning cheaper than drawing those that have left the border.
const PRUNE_SHORT_LISTS_EVERY: u32 = 4;
/// A turn of a slab must be worth its synchronisation.
const LEAST_DRAWS_A_TURN: usize = 600;
/// With more attempts a site than this, border lists cost more than the draws that they save.
const CROWDED: f64 = 0.12;
const MOST_SLABS: usize = 256;
const LEAST_ALTERNATIONS: u32 = 2;
/// Layers by which a cell can grow before the layout is renewed.
const ROOM_TO_GROW: i32 = 4;

/// What the largest cells ask of the layout.
struct Demand {
    layers: i32,
    /// The alternations that the most demanding cell needs, when it lies on a seam.
    alternations: f64,
    /// About how many attempts a step has.
    attempts: f64,
}

fn has_short_lists(lattice: &PackedLattice) -> bool {
    lattice.border.slabs.iter().map(|slab| slab.sites.len()).sum::<usize>() < 4 * LEAST_DRAWS_A_TURN
}

/// How many draws a step makes in each layer. None if they are too few to be shared out anyway.
fn draws_by_layer(lattice: &PackedLattice, threads: &dyn Threads) -> Vec<u32> {
    let (grid, axis) = (&lattice.grid, lattice.grid.slab_axis());
    let layers = lattice.size()[axis] as usize;
    if lattice.border.crowded {
        return vec![(grid.space.sites() / layers) as u32; layers];
    }
    // The count takes time in proportion to the lattice, which one cell on a huge one cannot spare.
    if has_short_lists(lattice) {
        return Vec::new();
    }
    let totals = Mutex::new(vec![0; layers]);
    threads.for_each(lattice.border.slabs.iter(), |slab| {
        let mut counts = vec![0; layers];
        slab.sites.iter().for_each(|&site| counts[grid.point(site as usize)[axis] as usize] += 1);
        lock(&totals).iter_mut().zip(counts).for_each(|(total, count)| *total += count);
    });
    std::mem::take(&mut lock(&totals))
}

/// Before a step's sweep, if it is due.
pub fn upkeep(lattice: &mut PackedLattice, physics: &Physics, threads: &dyn Threads, serial: bool, streams: Streams) {
    let must_merge = serial && lattice.border.slabs.len() > 1;
    if !(lattice.border.outdated || must_merge || streams.step.is_multiple_of(UPKEEP_EVERY)) {
        if streams.step.is_multiple_of(PRUNE_SHORT_LISTS_EVERY) && !lattice.border.crowded && has_short_lists(lattice) {
            kernel::prune(lattice, physics, threads);
        }
        return;
    }
    let demand = tighten_boxes(lattice, physics.metropolis.temperature(), threads);
    let crowded = demand.attempts > CROWDED * lattice.space().sites() as f64;
    lattice.set_crowded(crowded);
    if !crowded {
        kernel::prune(lattice, physics, threads);
    }
    let shift = streams.open(Purpose::Seams, 0, 0).random::<f64>();
    let planned =
        if serial { None } else { plan(&draws_by_layer(lattice, threads), &demand, lattice.grid.halo[0], shift) };
    let mut border = Border { outdated: false, crowded, ..planned.unwrap_or_default() };
    let former = std::mem::take(&mut lattice.border.slabs);
    if former.len() == 1 && border.slabs.len() == 1 {
        border.slabs = former;
    } else if !crowded {
        deal_out(former, &mut border, lattice, threads);
    }
    lattice.border = border;
}

fn tighten_boxes(lattice: &mut PackedLattice, temperature: f64, threads: &dyn Threads) -> Demand {
    let mobile: Vec<_> = lattice.occupied().filter(|&slot| lattice.occupants[slot].label & FROZEN == 0).collect();
    let is_due = |slot: &&usize| {
        lattice.bounds[**slot].is_loose() || lattice.bounds[**slot].nearly_encircles(0, lattice.space())
    };
    let tightened = threads.map(mobile.chunks(512), |slots| {
        Vec::from_iter(slots.iter().filter(is_due).map(|&slot| (slot, lattice.tightened(slot, lattice.centre(slot)).0)))
    });
    tightened.into_iter().flatten().for_each(|(slot, bounds)| lattice.bounds[slot] = bounds);
    let layers = mobile.iter().map(|&slot| lattice.bounds[slot].extent[lattice.grid.slab_axis()]).max().unwrap_or(0);
    let neighbours = lattice.grid.perimeter.steps.len() as f64;
    // A seam lets only half of a cell move at a time, so its volume and perimeter terms hold it back unless the turns
    // are short. A stiff cell gets about two attempts a turn; a soft one, which has more slack, gets more.
    let needed = |cell: &Tally| {
        let stiffness = (cell.volume_strength + neighbours * cell.perimeter_strength) / temperature;
        cell.perimeter / neighbours * (0.4 * stiffness).min(1.0)
    };
    let cells = || mobile.iter().map(|&slot| &lattice.tallies[slot]);
    // The perimeters are whole numbers, so their sum is the same in any order of slots.
    let attempts = cells().map(|cell| cell.perimeter).sum::<f64>() / neighbours;
    Demand { layers, alternations: cells().map(needed).fold(0.0, f64::max), attempts }
}

/// As many slabs of equal work as are worth having, with the seams moved on by `shift` of a slab. `None` for one.
fn plan(by_layer: &[u32], demand: &Demand, halo: i32, shift: f64) -> Option<Border> {
    let (layers, total) = (by_layer.len() as i32, by_layer.iter().map(|&n| n as usize).sum::<usize>());
    let least_thickness = demand.layers + ROOM_TO_GROW + 2 * halo;
    let most = MOST_SLABS
        .min((layers / least_thickness) as usize)
        .min(total / LEAST_DRAWS_A_TURN / LEAST_ALTERNATIONS as usize);
    if most < 4 {
        return None;
    }
    let below: Vec<usize> =
        by_layer.iter().scan(0, |sum, &n| Some(std::mem::replace(sum, *sum + n as usize))).collect();
    (2..=most / 2).rev().find_map(|pairs| {
        let count = 2 * pairs;
        let first = |slab: usize| {
            below.partition_point(|&sum| sum as f64 <= (slab as f64 + shift) / count as f64 * total as f64) - 1
        };
        let slabs = (0..count).map(|slab| Slab { first: first(slab) as i32, ..Slab::default() }).collect();
        let mut border = Border { slabs, ..Border::default() };
        let thinnest = (0..count).map(|slab| border.thickness(slab, layers)).min()?;
        // The fewer cells lie on seams, the less they weigh.
        let on_seams = (f64::from(demand.layers) / f64::from(thinnest.max(1))).min(1.0);
        border.alternations =
            ((demand.alternations * (2.0 * on_seams).min(1.0)).ceil() as u32).clamp(LEAST_ALTERNATIONS, 1024);
        border.widest_allowed = thinnest - 2 * halo;
        (thinnest >= least_thickness && total / count / border.alternations as usize >= LEAST_DRAWS_A_TURN)
            .then_some(border)
    })
}

fn deal_out(former: Vec<Slab>, border: &mut Border, lattice: &PackedLattice, threads: &dyn Threads) {
    let (grid, axis, count) = (&lattice.grid, lattice.grid.slab_axis(), border.slabs.len());
    let slab_of_layer: Vec<u16> = (0..lattice.size()[axis]).map(|layer| border.slab_of(layer) as u16).collect();
    let mut dealt = threads.map(former.into_iter(), |slab| {
        let mut piles = vec![Vec::new(); count];
        slab.sites
            .iter()
            .for_each(|&site| piles[usize::from(slab_of_layer[grid.point(site as usize)[axis] as usize])].push(site));
        piles
    });
    for (index, slab) in border.slabs.iter_mut().enumerate() {
        let length: usize = dealt.iter().map(|piles| piles[index].len()).sum();
        slab.sites.reserve(length + length / 8);
        dealt.iter_mut().for_each(|piles| slab.sites.extend(std::mem::take(&mut piles[index])));
    }
}
