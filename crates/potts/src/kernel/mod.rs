//! The sweep's inner loops. The functions that leave this module are safe; within it, raw pointers let several
//! threads work on one lattice and keep bounds checks out of the loops.
//!
//! All its `unsafe` rests on three facts.
//! 1. A border list, like a tile, holds only sites inside the lattice. Every offset in use leads from those to a place
//!    within the arrays, since the halo is as wide as the furthest read.
//! 2. A label in the arrays names a slot that exists and a kind of the model.
//! 3. Slabs that run at once have a whole slab between them, which is thicker than any read and than any cell that
//!    can move. So no site, flag or cell is written by one while the other uses it.
#![allow(unsafe_code)]

mod attempt;
#[cfg(target_arch = "x86_64")]
mod avx2;
mod copy;
mod draws;
mod lane;
mod portable;

use std::marker::PhantomData;
use std::sync::{LazyLock, Mutex};

use morula_base::random::Streams;
use morula_base::space::{Point, plus};
use morula_base::threads::{Threads, lock};

pub use self::attempt::Terms;
use self::draws::{BATCH, Batch, Pool};
use self::lane::Lane;
use self::portable::Portable;
use super::physics::Physics;
use super::term::Term;
use super::terms::{act, adhesion};
use super::{RARE_TERMS, SweepCounts, turns};
use crate::lattice::bounds::Bounds;
use crate::lattice::grid::{Grid, Site};
use crate::lattice::label::Label;
use crate::lattice::{Occupant, PackedLattice, Tally};

/// Ways to run the sweep that all give the same bits.
#[derive(Clone, Copy)]
pub struct Tuning {
    pub vectors: bool,
    /// Screen draws in batches, and refuse hopeless attempts before the Act means are taken.
    pub shortcuts: bool,
}

impl Default for Tuning {
    fn default() -> Self {
        Tuning { vectors: *VECTORS, shortcuts: true }
    }
}

static VECTORS: LazyLock<bool> = LazyLock::new(|| {
    let switched_off =
        std::env::var("MORULA_SIMD").is_ok_and(|value| ["off", "0", "false"].contains(&value.to_lowercase().as_str()));
    #[cfg(target_arch = "x86_64")]
    return !switched_off && avx2::is_available();
    #[cfg(not(target_arch = "x86_64"))]
    return !switched_off && false;
});

/// The size of the Moore neighbourhood.
const fn moore(axes: usize) -> usize {
    if axes == 2 { 8 } else { 26 }
}

/// What the neighbours of a target site say about a copy.
#[derive(Clone, Copy)]
struct Census {
    /// The change in contact energy, in the adhesion's units.
    adhesion: i64,
    /// The change in the gainer's perimeter and in the loser's.
    gainer_pairs: i32,
    loser_pairs: i32,
}

impl Census {
    /// From how many perimeter neighbours lie inside the lattice, belong to the gainer, and belong to the loser.
    #[inline(always)]
    fn of(adhesion: i64, inside: i32, like_new: i32, like_old: i32) -> Census {
        Census { adhesion, gainer_pairs: inside - 2 * like_new, loser_pairs: 2 * like_old - inside }
    }
}

/// The loops over neighbours and over draws, for one instruction set. They sum only integers, so all agree exactly.
///
/// Every method needs `site` to lie inside the lattice and within the caller's reach (facts 1 and 3).
trait Instructions {
    /// Whether this variant is only for the commonest case, [`Arena::is_plain`], and can leave its tests out.
    const PLAIN: bool = false;

    /// Asks for the cache line at an address, which need not be valid.
    #[inline(always)]
    fn prefetch<T>(_address: *const T) {}

    unsafe fn census<const AXES: usize>(arena: &Arena, site: Site, new: Label, old: Label) -> Census;
    /// The sum of the activities, or of their logarithms, and their number; `None` for a geometric mean of 0.
    unsafe fn activities<const AXES: usize>(arena: &Arena, site: Site, own: Label) -> Option<(u32, u32)>;
    /// Whether any copy neighbour could trade with the site.
    unsafe fn is_border<const AXES: usize>(arena: &Arena, site: Site) -> bool;
    /// Turns random words into targets and sources. A blank draw gets the list's last site, so the list has one.
    unsafe fn draw<const AXES: usize>(
        arena: &Arena,
        pool: &Pool,
        list: &[u32],
        words: &[u32; BATCH],
        batch: &mut Batch,
    );
    /// A bit for each draw whose sites have different owners.
    unsafe fn screen(arena: &Arena, batch: &Batch) -> u32;
    /// A bit for each draw whose place is below this one.
    unsafe fn places_below(batch: &Batch, place: u32) -> u32;
    /// A bit for each draw whose source or target is this site.
    unsafe fn involving(batch: &Batch, site: u32) -> u32;
}

/// The lattice, as the slabs share it during a sweep.
#[derive(Clone, Copy)]
struct Arena<'a> {
    labels: *mut Label,
    expiry: *mut u32,
    listed: *mut u8,
    tallies: *mut Tally,
    bounds: *mut Bounds,
    occupants: &'a [Occupant],
    grid: &'a Grid,
    physics: &'a Physics,
    terms: &'a [&'a dyn Term],
    logarithms: Option<&'a act::Logarithms>,
    /// Copies of what `grid` and `physics` hold, one load nearer.
    stride: [usize; 3],
    adhesion_rows: *const [i32; adhesion::OWNERS],
    now: u32,
    /// The highest mean activity: 0 about an inactive site, and about an active one.
    highest_means: [f64; 2],

    keeps_journal: bool,
    crowded: bool,
    shortcuts: bool,
    exclusive: PhantomData<&'a mut PackedLattice>,
}

// SAFETY: fact 3. `turns` orders each slab's turns after those of its neighbours.
unsafe impl Sync for Arena<'_> {}

impl<'a> Arena<'a> {
    fn new(lattice: &'a mut PackedLattice, physics: &'a Physics, terms: &'a [&'a dyn Term], shortcuts: bool) -> Self {
        Arena {
            labels: lattice.labels.as_mut_ptr(),
            expiry: lattice.expiry.as_mut_ptr(),
            listed: lattice.listed.as_mut_ptr(),
            tallies: lattice.tallies.as_mut_ptr(),
            bounds: lattice.bounds.as_mut_ptr(),
            occupants: &lattice.occupants,
            grid: &lattice.grid,
            physics,
            terms,
            logarithms: (lattice.highest_activity > 0).then(|| &*act::LOGARITHMS),
            stride: lattice.grid.stride,
            adhesion_rows: physics.adhesions.by_owner.as_ref().map_or(std::ptr::null(), Vec::as_ptr),
            now: lattice.now,
            highest_means: [0.0, f64::from(lattice.highest_activity) * act::ROUNDING_ALLOWANCE],
            keeps_journal: lattice.journal.is_some(),
            crowded: lattice.border.crowded,
            shortcuts,
            exclusive: PhantomData,
        }
    }

    /// Moore neighbourhoods throughout, at most six kinds with their own adhesion, the geometric mean, no rare term.
    fn is_plain(&self) -> bool {
        let (space, adhesions) = (&self.grid.space, &self.physics.adhesions);
        [space.copy_order, space.contact_order, space.perimeter_order] == [space.moore_order(); 3]
            && adhesions.by_owner.is_some()
            && adhesions.has_few_owners()
            && self.physics.geometric
            && self.terms.is_empty()
            && self.shortcuts
    }
}

/// The entry points of one instruction set in one dimension.
struct Code {
    /// Without and with the perimeter and Act terms.
    advance: [unsafe fn(&mut Lane, &Arena, i64); 2],
    settle: unsafe fn(&mut Lane, &Arena, attempt::Offer, attempt::Verdict) -> Terms,
    prune: unsafe fn(&Arena, &mut Vec<u32>),
}

/// Defines `code(axes)` for an instruction set, compiling the shared loops with the given attributes.
macro_rules! entry_points {
    ($instructions:ty, $plain:ty $(, #[$attribute:meta])?) => {
        $(#[$attribute])?
        unsafe fn advance<const AXES: usize, const SHAPED: bool>(lane: &mut super::Lane, arena: &Arena, span: i64) {
            // SAFETY: the caller's promises are passed on.
            unsafe {
                if <$plain>::PLAIN && arena.is_plain() {
                    lane.advance::<$plain, AXES, SHAPED>(arena, span);
                } else {
                    lane.advance::<$instructions, AXES, SHAPED>(arena, span);
                }
            }
        }

        $(#[$attribute])?
        unsafe fn settle<const AXES: usize>(
            lane: &mut super::Lane,
            arena: &Arena,
            offer: super::attempt::Offer,
            verdict: super::attempt::Verdict,
        ) -> super::Terms {
            // SAFETY: as above.
            unsafe { lane.settle::<$instructions, AXES>(arena, offer, verdict) }
        }

        $(#[$attribute])?
        unsafe fn prune<const AXES: usize>(arena: &Arena, list: &mut Vec<u32>) {
            // SAFETY: as above.
            unsafe {
                if <$plain>::PLAIN && arena.is_plain() {
                    super::lane::prune::<$plain, AXES>(arena, list);
                } else {
                    super::lane::prune::<$instructions, AXES>(arena, list);
                }
            }
        }

        pub(super) fn code<const AXES: usize>() -> super::Code {
            super::Code { advance: [advance::<AXES, false>, advance::<AXES, true>], settle: settle::<AXES>, prune: prune::<AXES> }
        }
    };
}
use entry_points;

fn code(lattice: &PackedLattice, vectors: bool) -> Code {
    match (vectors && *VECTORS, lattice.dimensions()) {
        #[cfg(target_arch = "x86_64")]
        (true, 2) => avx2::code::<2>(),
        #[cfg(target_arch = "x86_64")]
        (true, _) => avx2::code::<3>(),
        (_, 2) => portable::code::<2>(),
        _ => portable::code::<3>(),
    }
}

#[repr(align(128))]
struct Station {
    lane: Mutex<Lane>,
    /// Sites that the slab below, and the one above, found for this slab's list.
    inboxes: [Mutex<Vec<u32>>; 2],
}

/// One step's copy attempts. The layout must not be outdated.
pub fn sweep(
    lattice: &mut PackedLattice,
    physics: &Physics,
    terms: &[&dyn Term],
    threads: &dyn Threads,
    streams: Streams,
    tuning: Tuning,
    counts: &mut SweepCounts,
) {
    assert!(!lattice.border.outdated);
    let code = code(lattice, tuning.vectors);
    let (advance, count, turns) =
        (code.advance[usize::from(physics.shaped)], lattice.border.slabs.len(), lattice.border.alternations);
    if count == 1 {
        let mut lane = Lane::open(lattice, 0, streams);
        // SAFETY: there is one slab and one thread.
        unsafe { advance(&mut lane, &Arena::new(lattice, physics, terms, tuning.shortcuts), lane::STEP) };
        return lane.close(lattice, 0, counts);
    }
    let station = |slab| Station { lane: Mutex::new(Lane::open(lattice, slab, streams)), inboxes: Default::default() };
    let stations: Vec<Station> = (0..count).map(station).collect();
    let arena = Arena::new(lattice, physics, terms, tuning.shortcuts);
    turns::take_turns(threads, count, turns, |slab| {
        let mut lane = lock(&stations[slab].lane);
        stations[slab].inboxes.iter().for_each(|inbox| lane.list.append(&mut lock(inbox)));
        // SAFETY: `take_turns` runs neither this slab nor a neighbour meanwhile, and the layout is up to date.
        unsafe { advance(&mut lane, &arena, lane::STEP / i64::from(turns)) };
        for (side, outbox) in lane.outboxes.iter_mut().enumerate().filter(|outbox| !outbox.1.is_empty()) {
            lock(&stations[(slab + count - 1 + 2 * side) % count].inboxes[1 - side]).append(outbox);
        }
    });
    let mut deferred = Vec::new();
    for (slab, station) in stations.iter().enumerate() {
        let mut lane = lock(&station.lane);
        station.inboxes.iter().for_each(|inbox| lane.list.append(&mut lock(inbox)));
        deferred.append(&mut lane.deferred);
        lane.close(lattice, slab, counts);
    }
    for (offer, random) in deferred {
        settle_alone(lattice, physics, terms, offer, attempt::Verdict::Draw(random), counts);
    }
}

/// Weighs one attempt while no slab runs.
fn settle_alone(
    lattice: &mut PackedLattice,
    physics: &Physics,
    terms: &[&dyn Term],
    offer: attempt::Offer,
    verdict: attempt::Verdict,
    counts: &mut SweepCounts,
) -> Terms {
    let (settle, mut lane) = (code(lattice, true).settle, Lane::whole(lattice, Streams { seed: 0, step: 0 }, 0));
    // SAFETY: the lattice is borrowed by this thread alone, and an offer's target lies inside it.
    let terms = unsafe { settle(&mut lane, &Arena::new(lattice, physics, terms, false), offer, verdict) };
    for site in std::mem::take(&mut lane.list) {
        let slab = lattice.border.slab_of(lattice.grid.point(site as usize)[lattice.grid.slab_axis()]);
        lattice.border.slabs[slab].sites.push(site);
    }
    lane.report(lattice, counts);
    terms
}

/// Each term's change for one attempt, which is applied if asked. `None` if the sites are not copy neighbours.
pub fn explain(
    lattice: &mut PackedLattice,
    physics: &Physics,
    rare: [Option<&dyn Term>; RARE_TERMS.len()],
    source: Point,
    target: Point,
    apply: bool,
) -> Option<Terms> {
    let (space, steps) = (*lattice.space(), &lattice.grid.copy.steps);
    let (source, target) = (space.wrap(source)?, space.wrap(target)?);
    let neighbour = steps.iter().position(|&step| space.wrap(plus(target, step)) == Some(source))?;
    let offer = attempt::Offer { target: lattice.grid.site(target), neighbour };
    let mut weigh = |terms: &[&dyn Term], apply: bool| {
        settle_alone(lattice, physics, terms, offer, attempt::Verdict::Given(apply), &mut SweepCounts::default())
    };
    let rare = rare.map(|term| term.map_or(0.0, |term| weigh(&[term], false).others));
    Some(Terms { rare, others: rare.iter().sum(), ..weigh(&[], apply) })
}

/// Drops the listed sites that can trade with no neighbour.
pub fn prune(lattice: &mut PackedLattice, physics: &Physics, threads: &dyn Threads) {
    let (prune, mut slabs) = (code(lattice, true).prune, std::mem::take(&mut lattice.border.slabs));
    let arena = &Arena::new(lattice, physics, &[], true);
    // SAFETY: labels are only read, and a site's flag is written by the one slab that lists it.
    threads.for_each(slabs.iter_mut(), |slab| unsafe { prune(arena, &mut slab.sites) });
    lattice.border.slabs = slabs;
}
