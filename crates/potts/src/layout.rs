//! Upkeep between sweeps: tightening the cells' boxes, pruning the border lists, and laying out the slabs.
//!
//! The layout depends on the simulated state alone, never on the number of threads. Two slabs that run at once are
//! further apart than any cell that they move is long, so they share no cell, and every counter that a copy reads is exact.
//! A few cells that are far longer than the rest may be left to turns of their own, in `long_cells`.

use std::cmp::Reverse;
use std::sync::Mutex;

use morula_base::random::{Purpose, Streams};
use morula_base::threads::{Threads, lock};
use rand::RngExt;

use crate::kernel;
use crate::lattice::PackedLattice;
use crate::lattice::border::{Border, MOST_ALTERNATIONS, MOST_PHASES, MOST_SLABS, ROOM_TO_GROW, Slab};
use crate::lattice::label::Slot;

const UPKEEP_EVERY: u32 = 16;
/// Their sites are in the cache, which makes pruning cheaper than drawing those that have left the border.
const PRUNE_SHORT_LISTS_EVERY: u32 = 4;
/// A turn of a slab must be worth its synchronisation.
const LEAST_DRAWS_A_TURN: usize = 600;
/// Where the choice is between two threads and one.
const LEAST_DRAWS_A_TURN_OF_FEW: usize = 250;
/// With more attempts a site than this, border lists cost more than the draws that they save.
const CROWDED: f64 = 0.12;
const LEAST_ALTERNATIONS: u32 = 2;
/// Long cells move on one thread, so they may have no more than this share of the attempts.
const SHARE_OF_LONG_CELLS: f64 = 1.0 / 16.0;
/// And each spans more than this many times the layers of the longest cell beyond that share.
const TIMES_AS_LONG: i32 = 2;

/// What the largest cells ask of the layout.
struct Demand {
    layers: i32,
    /// The alternations that the most demanding cell needs, when it lies on a seam.
    alternations: f64,
    /// About how many attempts a step has.
    attempts: f64,
    /// If long cells are left out of it, the most layers that any other cell may span.
    long_above: Option<i32>,
}

impl Demand {
    fn of(cells: &[Slot], lattice: &PackedLattice) -> Demand {
        let temperature = lattice.tables.metropolis.temperature();
        let layers = cells.iter().map(|&slot| lattice.span(slot)).max().unwrap_or(0);
        let neighbours = lattice.grid.perimeter.steps.len() as f64;
        // A seam lets only half of a cell move at a time, so its volume and perimeter terms hold it back unless the
        // turns are short. A stiff cell gets about two attempts a turn; a soft one, which has more slack, gets more.
        let needed = |&slot: &Slot| {
            let cell = &lattice.records[slot];
            let temperature = lattice.tables.temperatures.of_cell(slot, temperature);
            let stiffness = (cell.volume_strength + neighbours * cell.perimeter_strength) / temperature;
            cell.perimeter / neighbours * (0.4 * stiffness).min(1.0)
        };
        // The perimeters are whole numbers, so their sum is the same in any order of slots.
        let attempts = cells.iter().map(|&slot| lattice.perimeter(slot)).sum::<f64>() / neighbours;
        Demand { layers, alternations: cells.iter().map(needed).fold(0.0, f64::max), attempts, long_above: None }
    }

    /// `None` unless a few of the cells are far longer than the rest.
    fn without_long_cells(mut cells: Vec<Slot>, lattice: &PackedLattice) -> Option<Demand> {
        cells.sort_unstable_by_key(|&slot| Reverse(lattice.span(slot)));
        let mut allowance = SHARE_OF_LONG_CELLS * cells.iter().map(|&slot| lattice.perimeter(slot)).sum::<f64>();
        let longest_of_rest = cells.iter().find(|&&slot| {
            allowance -= lattice.perimeter(slot);
            allowance < 0.0
        })?;
        let limit = TIMES_AS_LONG * lattice.span(*longest_of_rest);
        let long = cells.partition_point(|&slot| lattice.span(slot) > limit);
        let demand = Demand::of(&cells[long..], lattice);
        (long > 0).then(|| Demand { long_above: Some(limit.max(demand.layers + ROOM_TO_GROW)), ..demand })
    }
}

fn has_short_lists(lattice: &PackedLattice) -> bool {
    lattice.border.slabs.iter().map(|slab| slab.sites.len()).sum::<usize>() < 4 * LEAST_DRAWS_A_TURN
}

/// How many draws a step makes in each layer. None if they are too few to be shared out anyway.
fn draws_by_layer(lattice: &PackedLattice, threads: &dyn Threads) -> Vec<u32> {
    let grid = &lattice.grid;
    let layers = lattice.layers() as usize;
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
        for &site in &slab.sites {
            counts[grid.layer_of(site as usize) as usize] += 1;
        }
        for (total, count) in lock(&totals).iter_mut().zip(counts) {
            *total += count;
        }
    });
    std::mem::take(&mut lock(&totals))
}

/// Before a step's sweep, if it is due.
pub fn upkeep(lattice: &mut PackedLattice, threads: &dyn Threads, serial: bool, streams: Streams) {
    let must_merge = serial && lattice.border.slabs.len() > 1;
    if !(lattice.border.outdated || must_merge || streams.step.is_multiple_of(UPKEEP_EVERY)) {
        if streams.step.is_multiple_of(PRUNE_SHORT_LISTS_EVERY) && !lattice.border.crowded && has_short_lists(lattice) {
            kernel::prune(lattice, threads);
        }
        return;
    }
    let mobile: Vec<Slot> = lattice.mobile().collect();
    tighten_boxes(&mobile, lattice, threads);
    let demand = Demand::of(&mobile, lattice);
    let crowded = demand.attempts > CROWDED * lattice.space().sites() as f64;
    lattice.set_crowded(crowded);
    if !crowded {
        kernel::prune(lattice, threads);
    }
    let shift = streams.open(Purpose::Seams, 0, 0).random::<f64>();
    let planned =
        if serial { None } else { choose(&draws_by_layer(lattice, threads), &demand, mobile, lattice, shift) };
    let mut border = Border { outdated: false, crowded, ..planned.unwrap_or_default() };
    let former = std::mem::take(&mut lattice.border.slabs);
    if former.len() == 1 && border.slabs.len() == 1 {
        border.slabs = former;
    } else if !crowded {
        deal_out(former, &mut border, lattice, threads);
    }
    lattice.border = border;
}

fn tighten_boxes(mobile: &[Slot], lattice: &mut PackedLattice, threads: &dyn Threads) {
    let tightened = threads.map(mobile.chunks(512), |slots| {
        let mut tightened = Vec::new();
        for &slot in slots {
            let bounds = &lattice.bounds[slot];
            // In a lattice of few layers, each one that a box has to spare stands in the way of slabs.
            let is_large = 4 * lattice.span(slot) > lattice.layers();
            if is_large || bounds.is_loose() || bounds.nearly_encircles(0, lattice.space()) {
                tightened.push((slot, lattice.tightened(slot, lattice.centre(slot)).bounds));
            }
        }
        tightened
    });
    for (slot, bounds) in tightened.into_iter().flatten() {
        lattice.bounds[slot] = bounds;
    }
}

/// The plan for all cells, unless that suits no more than two threads and one without the long cells suits more.
fn choose(by_layer: &[u32], demand: &Demand, mobile: Vec<Slot>, lattice: &PackedLattice, shift: f64) -> Option<Border> {
    let halo = lattice.grid.halo[0];
    let at_once = |plan: &Option<Border>| {
        plan.as_ref().and_then(|plan| Some(plan.slabs.len() / plan.phases(lattice.layers(), halo)?)).unwrap_or(1)
    };
    let for_all = plan(by_layer, demand, halo, shift);
    if by_layer.is_empty() || at_once(&for_all) > 2 {
        return for_all;
    }
    let for_most = Demand::without_long_cells(mobile, lattice).and_then(|demand| plan(by_layer, &demand, halo, shift));
    if at_once(&for_most) > at_once(&for_all) { for_most } else { for_all }
}

/// As many slabs of equal work as are worth having, with the seams moved on by `shift` of a slab. `None` for one.
fn plan(by_layer: &[u32], demand: &Demand, halo: i32, shift: f64) -> Option<Border> {
    let layers = by_layer.len() as i32;
    let mut draws_below = Vec::with_capacity(by_layer.len());
    let mut total = 0;
    for &draws in by_layer {
        draws_below.push(total);
        total += draws as usize;
    }
    let least_gap = demand.layers + ROOM_TO_GROW + 2 * halo;
    let most =
        MOST_SLABS.min((layers / least_gap) as usize).min(total / LEAST_DRAWS_A_TURN / LEAST_ALTERNATIONS as usize);
    if total < 4 * LEAST_DRAWS_A_TURN * LEAST_ALTERNATIONS as usize {
        return None;
    }
    let in_two_phases = (2..=most / 2).rev().map(|at_once| [at_once, 2]);
    let two_at_once = (3..=MOST_PHASES).map(|phases| [2, phases]);
    in_two_phases.chain(two_at_once).find_map(|[at_once, phases]| {
        let count = at_once * phases;
        let first = |slab: usize| {
            draws_below.partition_point(|&sum| sum as f64 <= (slab as f64 + shift) / count as f64 * total as f64) - 1
        };
        let slabs = (0..count).map(|slab| Slab { first: first(slab) as i32, ..Slab::default() }).collect();
        let mut border = Border { slabs, ..Border::default() };
        let thinnest = border.narrowest_gap(2, layers);
        let gap = border.narrowest_gap(phases, layers);
        // The fewer cells lie on seams, the less they weigh. One that lies on several needs shorter turns still.
        let seams_a_cell = f64::from(demand.layers) / f64::from(thinnest.max(1));
        // A long cell's whole border is a seam.
        let on_a_seam = if demand.long_above.is_some() { 1.0 } else { (2.0 * seams_a_cell).min(1.0) };
        let weight = on_a_seam.max(seams_a_cell);
        border.alternations =
            ((demand.alternations * weight).ceil() as u32).clamp(LEAST_ALTERNATIONS, MOST_ALTERNATIONS);
        // A long cell that fitted would move in turns that are too long for it.
        border.widest_allowed = (gap - 2 * halo).min(demand.long_above.unwrap_or(i32::MAX));
        let least_draws = if at_once == 2 { LEAST_DRAWS_A_TURN_OF_FEW } else { LEAST_DRAWS_A_TURN };
        let is_worthwhile = total / count / border.alternations as usize >= least_draws;
        (gap >= least_gap && thinnest >= 2 * halo && is_worthwhile).then_some(border)
    })
}

/// Moves each listed site to the list of the slab that now holds it.
fn deal_out(former: Vec<Slab>, border: &mut Border, lattice: &PackedLattice, threads: &dyn Threads) {
    let count = border.slabs.len();
    let slab_of_layer: Vec<u16> = (0..lattice.layers()).map(|layer| border.slab_of(layer) as u16).collect();
    let mut dealt = threads.map(former.into_iter(), |slab| {
        let mut piles = vec![Vec::new(); count];
        for site in slab.sites {
            let layer = lattice.grid.layer_of(site as usize);
            piles[usize::from(slab_of_layer[layer as usize])].push(site);
        }
        piles
    });
    for (index, slab) in border.slabs.iter_mut().enumerate() {
        let length: usize = dealt.iter().map(|piles| piles[index].len()).sum();
        slab.sites.reserve(length + length / 8);
        for piles in &mut dealt {
            slab.sites.extend(std::mem::take(&mut piles[index]));
        }
    }
}
