//! Rate laws on packed arrays. An instance is one process in one compartment; it runs at some events per step.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RateLaw {
    /// The participants are the outside and the inside.
    Passive,
    Transport {
        half_max: Option<f64>,
    },
    MassAction,
}

/// The greatest rate constant, per step, that is followed as such. Beyond it the linear algebra would lose its digits.
const FASTEST: f64 = 1e10;

/// All instances of one process.
pub struct Batch {
    kinetics: RateLaw,
    /// What an event does to each participant, and how many of each it needs.
    pub changes: Vec<f64>,
    orders: Vec<f64>,
    /// Each instance's participants.
    pub pools: Vec<u32>,
    /// Each instance's rate or permeability, times its volume or area.
    pub constants: Vec<f64>,
}

#[derive(Default)]
pub struct Kinetic {
    pub batches: Vec<Batch>,
    pub species: Vec<u16>,
    /// One over each pool's volume.
    pub dilution: Vec<f64>,
    /// Below this amount a pool cannot feed its pumps in full, and they all slow down in proportion.
    scarce: Vec<f64>,
}

fn power(concentration: f64, order: f64) -> f64 {
    match order {
        0.0 => 1.0,
        1.0 => concentration,
        2.0 => concentration * concentration,
        _ => libm::pow(concentration, order),
    }
}

impl Batch {
    pub fn new(kinetics: RateLaw, changes: Vec<f64>, orders: Vec<f64>, pools: Vec<u32>) -> Batch {
        Batch { kinetics, changes, orders, pools, constants: Vec::new() }
    }

    pub fn instances(&self) -> std::slice::ChunksExact<'_, u32> {
        self.pools.chunks_exact(self.changes.len().max(1))
    }

    /// The participants of a passive flow's instances, outside and inside.
    pub fn pairs(&self) -> Option<&[[u32; 2]]> {
        (self.kinetics == RateLaw::Passive).then(|| self.pools.as_chunks().0)
    }

    fn is_linear(&self) -> bool {
        match self.kinetics {
            RateLaw::Passive => true,
            RateLaw::MassAction => {
                self.orders.iter().all(|&n| n == 0.0 || n == 1.0) && self.orders.iter().sum::<f64>() <= 1.0
            }
            RateLaw::Transport { .. } => false,
        }
    }
}

impl Kinetic {
    pub fn new(batches: Vec<Batch>, species: Vec<u16>) -> Kinetic {
        Kinetic { batches, dilution: vec![0.0; species.len()], scarce: vec![0.0; species.len()], species }
    }

    pub fn is_linear(&self) -> bool {
        self.batches.iter().all(Batch::is_linear)
    }

    /// Readies a step: caps the fastest constants, and finds where each pool becomes scarce.
    pub fn prepare(&mut self) {
        if self.batches.iter().any(|batch| matches!(batch.kinetics, RateLaw::Transport { .. })) {
            self.scarce.fill(f64::MIN_POSITIVE);
        }
        for batch in &mut self.batches {
            let (width, is_pump) = (batch.changes.len().max(1), matches!(batch.kinetics, RateLaw::Transport { .. }));
            let is_capped = batch.is_linear() && batch.orders.iter().any(|&order| order > 0.0);
            for (pools, constant) in batch.pools.chunks_exact(width).zip(&mut batch.constants) {
                if is_pump {
                    *constant = constant.min(1e200);
                    pools
                        .iter()
                        .zip(&batch.orders)
                        .for_each(|(&pool, order)| self.scarce[pool as usize] += *constant * order / FASTEST);
                } else if is_capped && *constant > 1.0 {
                    *constant = pools
                        .iter()
                        .fold(*constant, |constant, &pool| constant.min(FASTEST / self.dilution[pool as usize]));
                }
            }
        }
    }

    /// One input's factor in the rate, and its derivative by the pool's amount.
    #[inline]
    fn factor(&self, kinetics: RateLaw, pool: u32, order: f64, amounts: &[f64]) -> (f64, f64) {
        let (amount, dilution) = (amounts[pool as usize], self.dilution[pool as usize]);
        match kinetics {
            _ if order == 0.0 => (1.0, 0.0),
            RateLaw::Transport { half_max: Some(half_max) } => {
                let half = (half_max / dilution).max(self.scarce[pool as usize]);
                (amount / (half + amount), half / (half + amount) / (half + amount))
            }
            RateLaw::Transport { .. } if amount >= self.scarce[pool as usize] => (1.0, 0.0),
            RateLaw::Transport { .. } => (amount / self.scarce[pool as usize], 1.0 / self.scarce[pool as usize]),
            _ => (
                power(amount * dilution, order),
                order * power((amount * dilution).max(1e-100), order - 1.0) * dilution,
            ),
        }
    }

    /// Each instance's events per step, batch after batch.
    pub fn rates(&self, amounts: &[f64], rates: &mut Vec<f64>) {
        rates.clear();
        for batch in &self.batches {
            if let Some(pairs) = batch.pairs() {
                let concentration = |pool: u32| amounts[pool as usize] * self.dilution[pool as usize];
                rates.extend(
                    pairs
                        .iter()
                        .zip(&batch.constants)
                        .map(|(&[outside, inside], k)| k * (concentration(outside) - concentration(inside))),
                );
                continue;
            }
            let by_scarcest = batch.kinetics == RateLaw::Transport { half_max: None };
            rates.extend(batch.instances().zip(&batch.constants).map(|(pools, constant)| {
                let factors = pools
                    .iter()
                    .zip(&batch.orders)
                    .map(|(&pool, &order)| self.factor(batch.kinetics, pool, order, amounts).0);
                constant * if by_scarcest { factors.fold(1.0, f64::min) } else { factors.product() }
            }));
        }
    }

    /// Visits each derivative of an instance's rate by a pool's amount, as (instance, its batch, its pools, pool, slope).
    #[inline]
    pub fn for_each_slope(&self, amounts: &[f64], mut visit: impl FnMut(usize, &Batch, &[u32], usize, f64)) {
        let (mut index, mut factors) = (0, Vec::new());
        for batch in &self.batches {
            for (pools, &constant) in batch.instances().zip(&batch.constants) {
                let mut slope = |at: usize, slope: f64| visit(index, batch, pools, at, constant * slope);
                if batch.kinetics == RateLaw::Passive {
                    slope(0, self.dilution[pools[0] as usize]);
                    slope(1, -self.dilution[pools[1] as usize]);
                } else {
                    factors.clear();
                    factors.extend(
                        pools
                            .iter()
                            .zip(&batch.orders)
                            .map(|(&pool, &order)| self.factor(batch.kinetics, pool, order, amounts)),
                    );
                    let scarcest = (0..factors.len()).min_by(|&a, &b| factors[a].0.total_cmp(&factors[b].0));
                    for at in (0..factors.len()).filter(|&at| factors[at].1 != 0.0) {
                        let others = match batch.kinetics {
                            RateLaw::Transport { half_max: None } => f64::from(u8::from(scarcest == Some(at))),
                            _ => factors[..at].iter().chain(&factors[at + 1..]).map(|factor| factor.0).product(),
                        };
                        slope(at, others * factors[at].1);
                    }
                }
                index += 1;
            }
        }
    }

    /// Visits each change that `events` make, as (instance, pool, count per event).
    #[inline]
    pub fn for_each_change(&self, mut visit: impl FnMut(usize, usize, f64)) {
        let mut index = 0;
        for batch in &self.batches {
            for pools in batch.instances() {
                pools.iter().zip(&batch.changes).for_each(|(&pool, &change)| visit(index, pool as usize, change));
                index += 1;
            }
        }
    }

    /// Applies `scale` times the events to the amounts.
    pub fn apply(&self, mut events: &[f64], scale: f64, amounts: &mut [f64]) {
        for batch in &self.batches {
            let own = events.split_off(..batch.instances().len()).unwrap_or(&[]);
            let Some(pairs) = batch.pairs() else {
                for (pools, events) in batch.instances().zip(own) {
                    pools
                        .iter()
                        .zip(&batch.changes)
                        .for_each(|(&pool, change)| amounts[pool as usize] += change * (scale * events));
                }
                continue;
            };
            // Many cells share one outside; summing their flows first keeps it out of the loop's critical path.
            let (mut shared, mut taken) = (0, 0.0);
            for (&[outside, inside], events) in pairs.iter().zip(own) {
                if outside != shared {
                    amounts[std::mem::replace(&mut shared, outside) as usize] -= std::mem::take(&mut taken);
                }
                taken += scale * events;
                amounts[inside as usize] += scale * events;
            }
            amounts.get_mut(shared as usize).into_iter().for_each(|amount| *amount -= taken);
        }
    }

    /// Adds up each batch's events.
    pub fn tally(&self, mut events: &[f64], totals: &mut [f64]) {
        for (batch, total) in self.batches.iter().zip(totals) {
            let own = events.split_off(..batch.instances().len()).unwrap_or(&[]);
            *total += if batch.pairs().is_some() { 0.0 } else { own.iter().sum() };
        }
    }
}
