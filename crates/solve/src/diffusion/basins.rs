//! The parts of the lattice that walls cut off from each other, and the balance of mass in each.

use super::partition::Partition;
use super::shape::{Sign, dot, sum};
use super::stencil::Stencil;

pub struct Basins<'a> {
    stencil: &'a Stencil,
    supply: &'a [f64],
    sign: Sign,
    /// Without walls there is one basin, and no partition.
    partition: Option<Partition>,
    /// The sites that need no iteration: those that are alone in their basin, or in one with no supply.
    pub trivial_sites: Vec<usize>,
}

impl<'a> Basins<'a> {
    pub fn new(stencil: &'a Stencil, supply: &'a [f64], sign: Sign, has_walls: bool) -> Basins<'a> {
        if !has_walls {
            return Basins { stencil, supply, sign, partition: None, trivial_sites: Vec::new() };
        }
        let partition = Partition::new(stencil.shape, |face| stencil.conductance(face) > 0.0);
        let supplies = partition.sums(|site| supply[site].abs());
        let is_trivial = |basin: usize| partition.sizes[basin] == 1 || supplies[basin] == 0.0;
        let trivial_sites = (0..supply.len()).filter(|&site| is_trivial(partition.part_of(site))).collect();
        Basins { stencil, supply, sign, partition: Some(partition), trivial_sites }
    }

    pub fn solve_trivial_sites(&self, values: &mut [f64]) {
        for &site in &self.trivial_sites {
            values[site] = self.supply[site] / self.stencil.sink(site);
        }
    }

    /// Diffusion cancels in the sum of `A c = supply` over a basin. This scales each basin's values until that sum
    /// holds, so that the solver's tolerance neither makes nor loses anything. The values are already accurate, so the
    /// factor is within that tolerance of 1.
    pub fn restore_balance(&self, values: &mut [f64]) {
        if self.sign == Sign::Any {
            return self.restore_signed_balance(values);
        }
        let factor = |supplied: f64, taken: f64| if taken > 0.0 { supplied / taken } else { 1.0 };
        let Some(partition) = &self.partition else {
            let factor = factor(sum(self.supply), dot(&self.stencil.own, values) + dot(&self.stencil.leak, values));
            for value in values {
                *value *= factor;
            }
            return;
        };
        let supplied = partition.sums(|site| self.supply[site]);
        let taken = partition.sums(|site| self.stencil.sink(site) * values[site]);
        let factors: Vec<f64> = supplied.iter().zip(taken).map(|(&supplied, taken)| factor(supplied, taken)).collect();
        for (site, value) in values.iter_mut().enumerate() {
            *value *= factors[partition.part_of(site)];
        }
    }

    /// Values of both signs may sum to nothing, so each is moved in proportion to its size.
    fn restore_signed_balance(&self, values: &mut [f64]) {
        let sums = |quantity: &dyn Fn(usize) -> f64| match &self.partition {
            Some(partition) => partition.sums(quantity),
            None => vec![(0..values.len()).map(quantity).sum()],
        };
        let lacking = sums(&|site| self.supply[site] - self.stencil.sink(site) * values[site]);
        let sizes = sums(&|site| self.stencil.sink(site) * values[site].abs());
        for (site, value) in values.iter_mut().enumerate() {
            let basin = self.partition.as_ref().map_or(0, |partition| partition.part_of(site));
            if sizes[basin] > 0.0 {
                *value += value.abs() * (lacking[basin] / sizes[basin]);
            }
        }
    }
}
