//! One step of all flows and reactions: from the entities and fields into the integrator's arrays, and back.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use morula_scene::model::chemistry::Kinetics;

use super::flows::Flows;
use super::network::{FieldPatches, Instance, Network, Patch};
use super::rates::FormulaRates;
use super::{Amounts, Ledger};
use crate::error::Result;
use crate::fields::Fields;
use crate::pixels::Lattice;
use crate::schedule::Clock;

/// A disabled compartment still holds its amounts.
type AllAmounts<'w, 's> = Query<'w, 's, (Entity, &'static mut Amounts), Allow<Disabled>>;

#[expect(clippy::too_many_arguments, reason = "a system lists what it reads and writes")]
pub fn react_and_flow(
    clock: Res<Clock>,
    lattice: Res<Lattice>,
    flows: Res<Flows>,
    formula_rates: Res<FormulaRates>,
    mut compartments: AllAmounts,
    mut fields: ResMut<Fields>,
    mut ledger: ResMut<Ledger>,
    network: ResMut<Network>,
) -> Result<()> {
    let network = network.into_inner();
    network.gather(&compartments, &fields, &lattice);
    if !network.amounts.iter().fold(true, |sound, amount| sound & (0.0..f64::INFINITY).contains(amount)) {
        return Err(clock.error("an amount has been set to something negative or not finite"));
    }
    network.set_rates(&flows, &formula_rates, &lattice);
    let in_patches = |field: &FieldPatches| field.patches.iter().map(|patch| network.amounts[patch.pool]).collect();
    let before: Vec<Vec<f64>> = network.layout.fields.iter().map(in_patches).collect();

    let made =
        network.integrator.step(&mut network.kinetic, &mut network.amounts, ledger.0.len()).map_err(|culprit| {
            clock.error(format!(
                "{} runs away to infinity, or is too fast to follow",
                flows.running[culprit].process.title
            ))
        })?;

    for (account, made) in ledger.0.iter_mut().zip(made) {
        account.reacted += made;
    }
    network.scatter(&mut compartments);
    for (field, before) in network.layout.fields.iter().zip(before) {
        network.change_field(field, &before, &mut fields, &lattice);
    }
    Ok(())
}

impl Network {
    fn gather(&mut self, compartments: &AllAmounts, fields: &Fields, lattice: &Lattice) {
        for (entity, amounts) in compartments {
            let Some(node) = self.layout.node_of(entity) else { continue };
            let dilution = 1.0 / self.layout.nodes[node].volume(lattice);
            for (pool, species) in self.layout.pools_of(node) {
                self.amounts[pool] = amounts.get(species).copied().unwrap_or(f64::NAN);
                self.kinetic.dilution[pool] = dilution;
            }
        }
        for FieldPatches { field, patches } in &self.layout.fields {
            let by_slot = fields.amounts_by_slot(*field, &lattice.packed);
            let medium = lattice.packed.medium_volume().max(1.0);
            for &Patch { pool, slot } in patches {
                self.amounts[pool] = by_slot[slot];
                self.kinetic.dilution[pool] = 1.0 / if slot == 0 { medium } else { lattice.packed.volume(slot) };
            }
        }
    }

    /// Gives each instance its rate, times its volume or area.
    fn set_rates(&mut self, flows: &Flows, formula_rates: &FormulaRates, lattice: &Lattice) {
        let nodes = &self.layout.nodes;
        let has_patches = !self.layout.fields.is_empty();
        let medium = if has_patches { lattice.packed.medium_volume() } else { 0.0 };
        let sites_of = |patch: u32| match nodes[patch as usize].slot {
            0 => medium,
            slot => lattice.packed.volume(slot),
        };
        for ((flow, instances), batch) in
            flows.running.iter().zip(&self.layout.instances).zip(&mut self.kinetic.batches)
        {
            let process = &flow.process;
            batch.constants.clear();
            let is_alike_everywhere = process.kinetics != Kinetics::MassAction && !process.per_area && !has_patches;
            if is_alike_everywhere && let Some(rate) = flow.rate {
                batch.constants.resize(instances.len(), rate);
                continue;
            }
            let by_slot = formula_rates.0.get(&flow.entity).map_or(&[][..], Vec::as_slice);
            let all_sites: f64 = instances.iter().filter_map(|instance| instance.patch).map(sites_of).sum();
            batch.constants.extend(instances.iter().map(|&Instance { node, patch }| {
                let node = &nodes[node as usize];
                let extent = match (process.kinetics, patch) {
                    (Kinetics::MassAction, Some(patch)) => sites_of(patch),
                    (Kinetics::MassAction, None) => node.volume(lattice),
                    (_, Some(patch)) => sites_of(patch) / all_sites,
                    _ if process.per_area => lattice.packed.perimeter(node.slot),
                    _ => 1.0,
                };
                extent * flow.rate.or(by_slot.get(node.slot).copied()).unwrap_or(0.0)
            }));
        }
    }

    fn scatter(&self, compartments: &mut AllAmounts) {
        for (entity, mut amounts) in compartments {
            let Some(node) = self.layout.node_of(entity) else { continue };
            for (pool, species) in self.layout.pools_of(node) {
                amounts[species] = self.amounts[pool];
            }
        }
    }

    /// What left a patch is taken in proportion to each site's value; what came is spread evenly.
    fn change_field(&self, field: &FieldPatches, before: &[f64], fields: &mut Fields, lattice: &Lattice) {
        let mut changes = vec![[1.0, 0.0]; lattice.packed.slots()];
        for (&Patch { pool, slot }, &before) in field.patches.iter().zip(before) {
            let now = self.amounts[pool];
            changes[slot] =
                if now < before { [now / before, 0.0] } else { [1.0, (now - before) * self.kinetic.dilution[pool]] };
        }
        fields.change_by_slot(field.field, &lattice.packed, &changes);
    }
}
