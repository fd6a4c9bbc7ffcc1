//! Rate laws on packed arrays.
//!
//! A pool is one species in one compartment. An instance is one process in one compartment; it runs at some events per
//! step. Arrays by instance go batch after batch.

use std::ops::Range;

use morula_base::limits;
use morula_base::threads::{OneThread, Threads};
use smallvec::SmallVec;

use super::formulas::RateFormula;
use super::slowing::FASTEST;

/// A pump without `half_max` slows down only in this last share of its input.
const LAST_SHARE: f64 = 1e-10;
/// Keeps sums over many pumps from overflowing.
const FASTEST_PUMP: f64 = 1e200;
/// The rates of so many instances are worth a thread.
const INSTANCES_A_TASK: usize = 2048;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RateLaw {
    /// The participants are the outside and the inside.
    Passive,
    Transport {
        half_max: Option<f64>,
    },
    MassAction,
}

/// All instances of one process.
pub struct Batch {
    pub(super) law: RateLaw,
    /// What an event does to each participant.
    pub(super) changes: Vec<f64>,
    /// How many of each participant an event needs.
    pub(super) orders: Vec<f64>,
    /// Each instance's participants.
    pub(super) pools: Vec<u32>,
    /// Each instance's rate or permeability, times its volume or area. A step may change them: set them before each.
    pub constants: Vec<f64>,
    /// A further factor of each instance's rate.
    pub formula: Option<Box<dyn RateFormula>>,
    /// How many of each instance's pools, the last ones, only feed the formula.
    pub(super) inputs: usize,
    /// Their concentrations when the present stretch of time began.
    pub(super) earlier: Vec<Vec<f64>>,
}

/// A network of flows and reactions.
#[derive(Default)]
pub struct Kinetic {
    pub batches: Vec<Batch>,
    /// Each pool's species.
    pub(super) species: Vec<u16>,
    /// One over each pool's volume.
    pub dilution: Vec<f64>,
    /// What the pumps would take from each pool in a step.
    pub(super) demand: Vec<f64>,
    /// Below this amount a pool cannot feed its pumps in full, and they all slow down in proportion.
    pub(super) scarce: Vec<f64>,
}

/// One input's factor in a rate.
#[derive(Clone, Copy)]
struct Factor {
    value: f64,
    /// By the pool's amount.
    slope: f64,
}

/// The highest of some numbers that are not negative. Eight are kept in the running, so that it vectorises.
pub(super) fn highest(values: &[f64]) -> f64 {
    let (eights, rest) = values.as_chunks::<8>();
    let mut highest = [0.0; 8];
    for eight in eights {
        highest = std::array::from_fn(|k| if eight[k] > highest[k] { eight[k] } else { highest[k] });
    }
    highest.iter().chain(rest).copied().fold(0.0, f64::max)
}

fn power(concentration: f64, order: f64) -> f64 {
    match order {
        0.0 => 1.0,
        1.0 => concentration,
        2.0 => concentration * concentration,
        _ => libm::pow(concentration.max(0.0), order),
    }
}

impl Batch {
    pub fn new(law: RateLaw, changes: Vec<f64>, orders: Vec<f64>, pools: Vec<u32>) -> Batch {
        Batch { law, changes, orders, pools, constants: Vec::new(), formula: None, inputs: 0, earlier: Vec::new() }
    }

    /// Each instance's participants.
    pub(super) fn instances(&self) -> std::slice::ChunksExact<'_, u32> {
        self.pools.chunks_exact(self.changes.len().max(1))
    }

    /// The same for some of the instances.
    pub(super) fn some_instances(&self, rows: Range<usize>) -> std::slice::ChunksExact<'_, u32> {
        let width = self.changes.len().max(1);
        self.pools[rows.start * width..rows.end * width].chunks_exact(width)
    }

    /// Each instance's participants, if this is a passive flow without inputs.
    pub(super) fn pairs(&self) -> Option<&[[u32; 2]]> {
        (self.law == RateLaw::Passive && self.inputs == 0).then(|| self.pools.as_chunks().0)
    }

    pub(super) fn is_pump(&self) -> bool {
        matches!(self.law, RateLaw::Transport { .. })
    }

    pub(super) fn order(&self) -> f64 {
        self.orders.iter().sum()
    }

    /// Whether its rate is in proportion to one concentration, or to the difference of two.
    pub(super) fn is_first_order(&self) -> bool {
        let has_one_reactant = || self.orders.iter().filter(|&&order| order > 0.0).eq(&[1.0]);
        self.formula.is_none()
            && (self.law == RateLaw::Passive || (self.law == RateLaw::MassAction && has_one_reactant()))
    }

    /// Whether its rate turns sharply as an input runs out.
    pub(super) fn has_corner(&self) -> bool {
        self.is_pump() || self.orders.iter().any(|&order| 0.0 < order && order < 1.0)
    }
}

impl Kinetic {
    /// `species` has each pool's. A pool must come after those of the compartments that hold its own.
    pub fn new(batches: Vec<Batch>, species: Vec<u16>) -> Kinetic {
        Kinetic { batches, dilution: vec![0.0; species.len()], species, demand: Vec::new(), scarce: Vec::new() }
    }

    /// Each batch, with its part of an array by instance.
    pub(super) fn by_batch<'a, T>(&'a self, mut values: &'a [T]) -> impl Iterator<Item = (&'a Batch, &'a [T])> {
        self.batches.iter().map(move |batch| {
            let (own, rest) = values.split_at(batch.instances().len());
            values = rest;
            (batch, own)
        })
    }

    /// Each instance's batch and participants.
    pub(super) fn instances(&self) -> impl Iterator<Item = (&Batch, &[u32])> {
        self.batches.iter().flat_map(|batch| batch.instances().map(move |pools| (batch, pools)))
    }

    /// The same, with the instance's slopes out of all that [`Kinetic::for_each_slope`] visits.
    pub(super) fn with_slopes<'a>(
        &'a self,
        mut slopes: &'a [f64],
    ) -> impl Iterator<Item = (&'a Batch, &'a [u32], &'a [f64])> {
        self.instances().map(move |(batch, pools)| {
            let (own, rest) = slopes.split_at(pools.len());
            slopes = rest;
            (batch, pools, own)
        })
    }

    /// For each species, the most that any pool holds.
    pub(super) fn largest_amounts(&self, amounts: &[f64]) -> [f64; limits::SPECIES] {
        let mut largest = [0.0; limits::SPECIES];
        for (&species, &amount) in self.species.iter().zip(amounts) {
            if amount > largest[usize::from(species)] {
                largest[usize::from(species)] = amount;
            }
        }
        largest
    }

    /// Finds where each pool becomes too scarce for its pumps.
    pub(super) fn find_scarcity(&mut self, amounts: &[f64]) {
        self.demand.clear();
        self.scarce.clear();
        if !self.batches.iter().any(Batch::is_pump) {
            return;
        }
        self.demand.resize(amounts.len(), 0.0);
        for batch in self.batches.iter_mut().filter(|batch| batch.is_pump()) {
            for (pools, constant) in batch.pools.chunks_exact(batch.changes.len().max(1)).zip(&mut batch.constants) {
                *constant = constant.min(FASTEST_PUMP);
                for (&pool, order) in pools.iter().zip(&batch.orders) {
                    self.demand[pool as usize] += *constant * order;
                }
            }
        }
        if self.batches.iter().any(|batch| batch.law == RateLaw::Transport { half_max: None }) {
            let largest = self.largest_amounts(amounts);
            self.scarce.extend(self.demand.iter().zip(&self.species).map(|(&demand, &species)| {
                let last = LAST_SHARE * demand.min(largest[usize::from(species)]);
                last.max(demand / FASTEST).max(f64::MIN_POSITIVE)
            }));
        }
    }

    #[inline]
    fn factor(&self, law: RateLaw, pool: u32, order: f64, amounts: &[f64]) -> Factor {
        const FULL: Factor = Factor { value: 1.0, slope: 0.0 };
        let pool = pool as usize;
        let amount = amounts[pool];
        let dilution = self.dilution[pool];
        match law {
            _ if order == 0.0 => FULL,
            RateLaw::Transport { half_max: Some(half_max) } => {
                let half = (half_max / dilution).max(self.demand[pool] * (1.0 / FASTEST));
                Factor { value: amount / (half + amount), slope: half / (half + amount) / (half + amount) }
            }
            RateLaw::Transport { half_max: None } if amount >= self.scarce[pool] => FULL,
            RateLaw::Transport { half_max: None } => {
                Factor { value: amount / self.scarce[pool], slope: 1.0 / self.scarce[pool] }
            }
            RateLaw::Passive | RateLaw::MassAction => {
                let concentration = amount * dilution;
                // Below the first order, the slope at 0 is infinite.
                let lowest = if order < 1.0 { 1e-100 } else { 0.0 };
                let slope = order * power(concentration.max(lowest), order - 1.0) * dilution;
                Factor { value: power(concentration, order), slope }
            }
        }
    }

    /// Each instance's events per step.
    pub(super) fn rates(&self, amounts: &[f64], rates: &mut Vec<f64>) {
        self.rates_on(&OneThread, amounts, rates);
    }

    /// The same, shared between threads if there are many.
    pub(super) fn rates_on(&self, threads: &dyn Threads, amounts: &[f64], rates: &mut Vec<f64>) {
        rates.resize(self.batches.iter().map(|batch| batch.instances().len()).sum(), 0.0);
        let threads = if rates.len() < 4 * INSTANCES_A_TASK { &OneThread } else { threads };
        let mut rest = &mut rates[..];
        let tasks = self.batches.iter().flat_map(|batch| {
            let own = rest.split_off_mut(..batch.instances().len()).expect("each instance has a place");
            (0..).step_by(INSTANCES_A_TASK).zip(own.chunks_mut(INSTANCES_A_TASK)).map(move |task| (batch, task))
        });
        threads.for_each(tasks, |(batch, (first, rates))| {
            let rows = first..first + rates.len();
            self.plain_rates(batch, rows.clone(), amounts, rates);
            if let Some(formula) = &batch.formula {
                let now = batch.concentrations_of(rows.clone(), amounts, &self.dilution);
                let factors = formula.values(rows, &now, &batch.earlier);
                rates.iter_mut().zip(factors).for_each(|(rate, factor)| *rate *= factor);
            }
        });
    }

    /// The rates of some of a batch's instances, without its formula.
    pub(super) fn plain_rates(&self, batch: &Batch, rows: Range<usize>, amounts: &[f64], rates: &mut [f64]) {
        let concentration = |pool: u32| amounts[pool as usize] * self.dilution[pool as usize];
        let constants = &batch.constants[rows.clone()];
        let instances = || batch.some_instances(rows.clone());
        if batch.law == RateLaw::Passive {
            for ((rate, pools), constant) in rates.iter_mut().zip(instances()).zip(constants) {
                *rate = constant * (concentration(pools[0]) - concentration(pools[1]));
            }
            return;
        }
        // An input at a time, so that its law and order are looked at once for all instances.
        rates.fill(1.0);
        for (place, &order) in batch.orders.iter().enumerate().filter(|&(_, &order)| order != 0.0) {
            let inputs = rates.iter_mut().zip(instances().map(|pools| pools[place]));
            let factor = |pool: u32| self.factor(batch.law, pool, order, amounts).value;
            match batch.law {
                RateLaw::MassAction if order == 1.0 => inputs.for_each(|(rate, pool)| *rate *= concentration(pool)),
                RateLaw::Transport { half_max: None } => inputs.for_each(|(rate, pool)| *rate = rate.min(factor(pool))),
                _ => inputs.for_each(|(rate, pool)| *rate *= factor(pool)),
            }
        }
        rates.iter_mut().zip(constants).for_each(|(rate, constant)| *rate *= constant);
    }

    /// The greatest rate constant with which any pool's amount changes itself. `by_pool` is an array to work in.
    pub(super) fn fastest_rate(&self, amounts: &[f64], by_pool: &mut Vec<f64>) -> f64 {
        by_pool.clear();
        by_pool.resize(amounts.len(), 0.0);
        self.for_each_slope(amounts, |pool, change, slope| by_pool[pool] += (change * slope).abs());
        highest(by_pool)
    }

    /// Visits the derivative of each instance's rate by each participant's amount, in the order of the batches' pools.
    /// `visit` gets the participant's pool, what an event does to it, and the derivative.
    #[inline]
    pub(super) fn for_each_slope(&self, amounts: &[f64], mut visit: impl FnMut(usize, f64, f64)) {
        for batch in &self.batches {
            let Some(formula) = &batch.formula else {
                self.for_each_plain_slope(batch, amounts, &mut visit);
                continue;
            };
            let participants = batch.pools.iter().zip(batch.changes.iter().cycle());
            for ((&pool, &change), slope) in participants.zip(self.slopes_with_formula(batch, &**formula, amounts)) {
                visit(pool as usize, change, slope);
            }
        }
    }

    /// The same for one batch, without its formula.
    #[inline]
    pub(super) fn for_each_plain_slope(&self, batch: &Batch, amounts: &[f64], visit: &mut impl FnMut(usize, f64, f64)) {
        let mut passive = |pools: &[u32], constant: &f64| {
            visit(pools[0] as usize, -1.0, constant * self.dilution[pools[0] as usize]);
            visit(pools[1] as usize, 1.0, -constant * self.dilution[pools[1] as usize]);
            pools[2..].iter().for_each(|&input| visit(input as usize, 0.0, 0.0));
        };
        if let Some(pairs) = batch.pairs() {
            return pairs.iter().zip(&batch.constants).for_each(|(pair, constant)| passive(pair, constant));
        }
        let instances = batch.instances().zip(&batch.constants);
        if batch.law == RateLaw::Passive {
            return instances.for_each(|(pools, constant)| passive(pools, constant));
        }
        let mut factors = SmallVec::<[Factor; 8]>::new();
        for (pools, &constant) in instances {
            let inputs = pools.iter().zip(&batch.orders);
            factors.clear();
            factors.extend(inputs.map(|(&pool, &order)| self.factor(batch.law, pool, order, amounts)));
            for (at, (&pool, &change)) in pools.iter().zip(&batch.changes).enumerate() {
                visit(pool as usize, change, constant * slope_by(at, batch.law, &factors));
            }
        }
    }
}

/// The derivative of the factors' combination by the amount of one participant.
#[inline]
fn slope_by(at: usize, law: RateLaw, factors: &[Factor]) -> f64 {
    let slope = factors[at].slope;
    if slope == 0.0 {
        return 0.0;
    }
    if law == (RateLaw::Transport { half_max: None }) {
        let scarcest = (0..factors.len()).min_by(|&a, &b| factors[a].value.total_cmp(&factors[b].value));
        return if scarcest == Some(at) { slope } else { 0.0 };
    }
    slope * factors[..at].iter().chain(&factors[at + 1..]).map(|factor| factor.value).product::<f64>()
}
