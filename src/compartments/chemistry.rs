//! One step of all flows and reactions: from the entities and fields into the integrator's arrays, and back.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use morula_scene::model::Model;
use morula_scene::model::chemistry::{Kinetics, Process, Rate};

use super::flows::Flows;
use super::following::Compiled;
use super::network::{FieldPatches, Instance, Network, Patch};
use super::rates::FormulaRates;
use super::sites::cleared_field;
use super::{Amounts, Ledger};
use crate::error::Result;
use crate::fields::Fields;
use crate::fields::step::{Actors, coefficients_by_slot};
use crate::pixels::Lattice;
use crate::schedule::ThisStep;
use crate::schedule::setup::Workers;

/// A disabled compartment still holds its amounts.
pub type AllAmounts<'w, 's> = Query<'w, 's, (Entity, &'static mut Amounts), Allow<Disabled>>;

#[expect(clippy::too_many_arguments, reason = "a system lists what it reads and writes")]
pub fn react_and_flow(
    now: ThisStep,
    lattice: Res<Lattice>,
    cells: Actors,
    flows: Res<Flows>,
    formula_rates: Res<FormulaRates>,
    workers: Res<Workers>,
    mut compartments: AllAmounts,
    mut fields: ResMut<Fields>,
    mut ledger: ResMut<Ledger>,
    network: ResMut<Network>,
) -> Result<()> {
    let clock = &now.clock;
    let model = now.model();
    let network = network.into_inner();
    network.gather(&compartments, &fields, &lattice);
    if !network.amounts.iter().fold(true, |sound, amount| sound & (0.0..f64::INFINITY).contains(amount)) {
        return Err(clock.error("an amount has been set to something negative or not finite"));
    }
    network.set_rates(&flows, &formula_rates, &lattice, |process| walls(process, model, &cells, &lattice));
    let in_patches = |field: &FieldPatches| field.patches.iter().map(|patch| network.amounts[patch.pool]).collect();
    let before: Vec<Vec<f64>> = network.layout.fields.iter().map(in_patches).collect();

    let made = network.integrator.step(&mut network.kinetic, &mut network.amounts, ledger.0.len(), workers.threads());
    let made = made.map_err(|culprit| clock.error(too_fast(&flows.running[culprit].process)))?;

    for (account, made) in ledger.0.iter_mut().zip(made) {
        account.reacted += made;
    }
    network.scatter(&mut compartments);
    for (field, before) in network.layout.fields.iter().zip(before) {
        let surviving = network.surviving(field.field, &flows, &formula_rates, model);
        network.change_field(field, &before, surviving, &mut fields, &lattice);
    }
    Ok(())
}

pub fn too_fast(process: &Process) -> String {
    format!("{} runs away to infinity, or is too fast to follow", process.title)
}

/// By slot, whether a field that a flow brings to the lattice cannot diffuse there, though it does elsewhere.
fn walls(process: &Process, model: &Model, cells: &Actors, lattice: &Lattice) -> Vec<bool> {
    let packed = &lattice.packed;
    let mut walls = vec![false; packed.slots()];
    let inside = process.participants.iter().filter(|part| !part.outside);
    for field in inside.filter_map(|part| model.names.field_of_species(part.species)) {
        let by_slot = coefficients_by_slot(field, &model.fields[field], cells, packed.slots());
        let mut with_sites = packed.occupied().chain((packed.medium_volume() > 0.0).then_some(0));
        if with_sites.any(|slot| by_slot[slot].diffusion > 0.0) {
            walls.iter_mut().zip(by_slot).for_each(|(is_wall, owner)| *is_wall |= owner.diffusion == 0.0);
        }
    }
    walls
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
    fn set_rates(
        &mut self,
        flows: &Flows,
        formula_rates: &FormulaRates,
        lattice: &Lattice,
        find_walls: impl Fn(&Process) -> Vec<bool>,
    ) {
        let nodes = &self.layout.nodes;
        let has_patches = !self.layout.fields.is_empty();
        let medium = if has_patches { lattice.packed.medium_volume() } else { 0.0 };
        for (index, (flow, batch)) in flows.running.iter().zip(&mut self.kinetic.batches).enumerate() {
            let process = &flow.process;
            let instances = &self.layout.instances[index];
            let inputs = &self.layout.inputs[index];
            let evaluated = formula_rates.0.get(&flow.entity);
            batch.formula = match (&process.rate, flow.rate, evaluated) {
                (Rate::Formula(formula), None, Some(evaluated)) if !inputs.is_empty() => {
                    let slots: Vec<_> = instances.iter().map(|instance| nodes[instance.node as usize].slot).collect();
                    Some(
                        Compiled::cached(&mut self.compiled[index], formula, inputs).bind(&evaluated.variables, &slots),
                    )
                }
                _ => None,
            };
            let rate = if batch.formula.is_some() { Some(1.0) } else { flow.rate };

            batch.constants.clear();
            let is_flow = process.kinetics != Kinetics::MassAction;
            if let Some(rate) = rate.filter(|_| is_flow && !process.per_area && !has_patches) {
                batch.constants.resize(instances.len(), rate);
                continue;
            }
            let is_on_lattice =
                |instance: &Instance| instance.patch.is_some() && instance.node as usize == self.layout.holder;
            let walls = if is_flow && instances.iter().any(is_on_lattice) { find_walls(process) } else { Vec::new() };
            let sites_of = |patch: u32| match nodes[patch as usize].slot {
                slot if walls.get(slot) == Some(&true) => 0.0,
                0 => medium,
                slot => lattice.packed.volume(slot),
            };
            let by_slot = evaluated.map_or(&[][..], |evaluated| &evaluated.rates);
            let all_sites: f64 = instances.iter().filter_map(|instance| instance.patch).map(sites_of).sum();
            batch.constants.extend(instances.iter().map(|&Instance { node, patch }| {
                let node = &nodes[node as usize];
                let extent = match (process.kinetics, patch) {
                    (Kinetics::MassAction, Some(patch)) => sites_of(patch),
                    (Kinetics::MassAction, None) => node.volume(lattice),
                    (_, Some(patch)) => sites_of(patch) / all_sites.max(1.0),
                    _ if process.per_area => lattice.packed.perimeter(node.slot),
                    _ => 1.0,
                };
                extent * rate.or(by_slot.get(node.slot).copied()).unwrap_or(0.0)
            }));
        }
    }

    /// The share of what each site held that is left by the clearance of a field, if there is any.
    fn surviving(&self, field: usize, flows: &Flows, formula_rates: &FormulaRates, model: &Model) -> f64 {
        let mut loss = 0.0;
        for (flow, instances) in flows.running.iter().zip(&self.layout.instances) {
            if let Some(part) = cleared_field(&flow.process, model)
                && model.names.field_of_species(part.species) == Some(field)
                && instances.iter().any(|instance| instance.patch.is_some())
            {
                let evaluated = || Some(formula_rates.0.get(&flow.entity)?.rates[0]);
                loss -= part.change * flow.rate.or_else(evaluated).unwrap_or(0.0);
            }
        }
        libm::exp(-loss)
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
    fn change_field(
        &self,
        field: &FieldPatches,
        before: &[f64],
        surviving: f64,
        fields: &mut Fields,
        lattice: &Lattice,
    ) {
        let mut changes = vec![[1.0, 0.0]; lattice.packed.slots()];
        for (&Patch { pool, slot }, &before) in field.patches.iter().zip(before) {
            let now = self.amounts[pool];
            let left = surviving * before;
            changes[slot] =
                if now < left { [now / before, 0.0] } else { [surviving, (now - left) * self.kinetic.dilution[pool]] };
        }
        fields.change_by_slot(field.field, &lattice.packed, &changes);
    }
}
