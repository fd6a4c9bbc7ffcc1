//! Packs the entities into arrays for the integrator, and writes its result back.
//!
//! A pool is one species in one compartment. A field's species has no pool in the lattice's compartment; it has a
//! patch under each cell and one for the medium.

use bevy_ecs::prelude::*;
use morula_potts::lattice::label::Slot;
use morula_scene::model::Model;
use morula_scene::model::chemistry::{Kinetics, Process};
use morula_scene::model::parameter::Range;
use morula_solve::reactions::integrate::Integrator;
use morula_solve::reactions::kinetics::{Batch, Kinetic, RateLaw};

use super::{Amounts, FixedTree, Flow, FormulaRates, Ledger, Node, name_of};
use crate::error::Result;
use crate::fields::Fields;
use crate::pixels::Lattice;
use crate::schedule::failure;
use crate::schedule::setup;

/// Where one instance of a process runs.
#[derive(Clone, Copy)]
struct Instance {
    node: u32,
    /// For a process of a fixed compartment that reaches a field, the patch that this instance works on.
    patch: Option<u32>,
}

#[derive(Default)]
pub struct Solver {
    packed_at: Option<u64>,
    nodes: Vec<Node>,
    /// Each node's pools start here, and end where the next node's start.
    first_pool: Vec<u32>,
    /// A pool's species; for a patch, plus the number of species.
    columns: Vec<u16>,
    /// Each field in use, with its patches as (pool, slot).
    patches: Vec<(usize, Vec<(usize, Slot)>)>,
    instances: Vec<Vec<Instance>>,
    kinetic: Kinetic,
    integrator: Integrator,
    amounts: Vec<f64>,
}

impl Solver {
    pub fn step(&mut self, world: &mut World) -> Result<()> {
        let (model, revision) = (setup::model(world), world.resource::<FixedTree>().revision);
        if self.packed_at.replace(revision) != Some(revision) {
            self.pack(world, &model);
        }
        self.gather(world, model.names.species.len()).map_err(|cause| failure(world, cause))?;
        self.set_rates(world, &model).map_err(|cause| failure(world, cause))?;
        let before: Vec<Vec<f64>> =
            self.patches.iter().map(|(_, pools)| pools.iter().map(|pool| self.amounts[pool.0]).collect()).collect();
        let events = self.integrator.step(&mut self.kinetic, &mut self.amounts).map_err(|culprit| {
            failure(
                world,
                format!("{} runs away to infinity, or is too fast to follow", model.chemistry.processes[culprit].title),
            )
        })?;
        let mut ledger = world.resource_mut::<Ledger>();
        for (process, events) in model.chemistry.processes.iter().zip(events) {
            process.participants.iter().for_each(|part| ledger.0[part.species].reacted += part.change * events);
        }
        self.scatter(world, model.names.species.len(), &before);
        Ok(())
    }

    fn pack(&mut self, world: &mut World, model: &Model) {
        self.nodes = super::nodes(world);
        let (nodes, species) = (&self.nodes, model.names.species.len());
        for (index, node) in nodes.iter().enumerate() {
            world
                .get_mut::<Amounts>(node.entity)
                .into_iter()
                .for_each(|mut own| own.bypass_change_detection().node = index as u32);
        }
        let holder = world.resource::<FixedTree>().holder_of_lattice;
        let lattice = nodes.iter().position(|node| node.entity == holder).unwrap_or(0);
        let names: Vec<&str> = nodes.iter().map(|node| name_of(world, node.entity)).collect();
        let fields: Vec<_> = (0..species).map(|species| model.names.field_of_species(species)).collect();

        // Pools are first known by node and column, and numbered once it is known which are in use.
        let mut numbers = vec![0_u32; nodes.len() * 2 * species];
        let mut keys: Vec<Vec<usize>> = Vec::new();
        self.instances.clear();
        for process in &model.chemistry.processes {
            let (mut instances, mut own_keys) = (Vec::new(), Vec::new());
            let runs_in =
                |name: &str| process.places.as_ref().is_none_or(|places| places.iter().any(|place| place == name));
            for (index, node) in nodes.iter().enumerate().filter(|&(index, _)| runs_in(names[index])) {
                let Some(parent) = node.parent.or((process.kinetics == Kinetics::MassAction).then_some(index)) else {
                    continue;
                };
                let sides = || {
                    process.participants.iter().map(|part| (if part.outside { parent } else { index }, part.species))
                };
                let in_field = |(node, species): (usize, usize)| node == lattice && fields[species].is_some();
                let mut add = |patch: Option<usize>| {
                    instances.push(Instance { node: index as u32, patch: patch.map(|patch| patch as u32) });
                    let key = |side: (usize, usize)| {
                        if in_field(side) {
                            (2 * patch.unwrap_or(index) + 1) * species + side.1
                        } else {
                            2 * side.0 * species + side.1
                        }
                    };
                    own_keys.extend(sides().map(key));
                };
                if node.slot == 0 && sides().any(in_field) {
                    let works_on = |&other: &usize| match process.at {
                        Some(kind) => nodes[other].is_cell && names[other] == model.names.kind_name(kind),
                        None => nodes[other].is_cell || other == lattice,
                    };
                    (0..nodes.len()).filter(works_on).for_each(|patch| add(Some(patch)));
                } else {
                    add(None);
                }
            }
            own_keys.iter().for_each(|&key| numbers[key] = 1);
            self.instances.push(instances);
            keys.push(own_keys);
        }
        self.number_pools(&mut numbers, &fields);
        let batch = |(process, keys): (&Process, Vec<usize>)| {
            let law = match process.kinetics {
                Kinetics::Passive => RateLaw::Passive,
                Kinetics::Transport { half_max } => RateLaw::Transport { half_max },
                Kinetics::MassAction => RateLaw::MassAction,
            };
            let (changes, orders) = process.participants.iter().map(|part| (part.change, part.order)).unzip();
            Batch::new(law, changes, orders, keys.into_iter().map(|key| numbers[key]).collect())
        };
        let species_of = self.columns.iter().map(|&column| column % species as u16).collect();
        self.kinetic = Kinetic::new(model.chemistry.processes.iter().zip(keys).map(batch).collect(), species_of);
        self.integrator.forget_structure();
    }

    /// Numbers the pools in the order of the nodes, so that a child's come after its parent's.
    fn number_pools(&mut self, numbers: &mut [u32], fields: &[Option<usize>]) {
        (self.first_pool, self.columns, self.patches) = (vec![0], Vec::new(), Vec::new());
        let mut patches = vec![Vec::new(); fields.len()];
        for (node, numbers) in self.nodes.iter().zip(numbers.chunks_mut((2 * fields.len()).max(1))) {
            for (column, number) in numbers.iter_mut().enumerate().filter(|entry| *entry.1 == 1) {
                *number = self.columns.len() as u32;
                column
                    .checked_sub(fields.len())
                    .into_iter()
                    .for_each(|species| patches[species].push((self.columns.len(), node.slot)));
                self.columns.push(column as u16);
            }
            self.first_pool.push(self.columns.len() as u32);
        }
        self.patches.extend(
            fields
                .iter()
                .zip(patches)
                .filter_map(|(field, pools)| Some(((*field)?, pools)))
                .filter(|p| !p.1.is_empty()),
        );
        self.amounts.resize(self.columns.len(), 0.0);
    }

    /// A node's pools that are no patches, each with its species.
    fn pools_of<'a>(
        first_pool: &[u32],
        columns: &'a [u16],
        node: u32,
        species: usize,
    ) -> impl Iterator<Item = (usize, usize)> + use<'a> {
        let range =
            first_pool.get(node as usize..node as usize + 2).map_or(0..0, |ends| ends[0] as usize..ends[1] as usize);
        range.map(|pool| (pool, usize::from(columns[pool]))).take_while(move |pool| pool.1 < species)
    }

    fn gather(&mut self, world: &mut World, species: usize) -> Result<(), String> {
        let (mut query, dilution) = (world.query::<&mut Amounts>(), &mut self.kinetic.dilution);
        let (lattice, fields) = (world.resource::<Lattice>(), world.resource::<Fields>());
        for own in query.iter(world) {
            let Some(node) = self.nodes.get(own.node as usize) else { continue };
            let per_volume = 1.0 / node.volume(lattice);
            for (pool, species) in Self::pools_of(&self.first_pool, &self.columns, own.node, species) {
                (self.amounts[pool], dilution[pool]) = (own[species], per_volume);
            }
        }
        for (field, pools) in &self.patches {
            let (by_slot, free) = (fields.amounts_by_slot(*field, &lattice.packed), medium_sites(lattice));
            for &(pool, slot) in pools {
                (self.amounts[pool], dilution[pool]) =
                    (by_slot[slot], 1.0 / if slot == 0 { free.max(1.0) } else { lattice.packed.volume(slot) });
            }
        }
        match self.amounts.iter().fold(true, |sound, amount| sound & (0.0..f64::INFINITY).contains(amount)) {
            true => Ok(()),
            false => Err("an amount has been set to something negative or not finite".into()),
        }
    }

    fn set_rates(&mut self, world: &World, model: &Model) -> Result<(), String> {
        let (lattice, formulas, flows) =
            (world.resource::<Lattice>(), world.resource::<FormulaRates>(), &world.resource::<FixedTree>().flows);
        let free = if self.patches.is_empty() { 0.0 } else { medium_sites(lattice) };
        let sites = |patch: u32| {
            Some(self.nodes[patch as usize].slot)
                .filter(|&slot| slot != 0)
                .map_or(free, |slot| lattice.packed.volume(slot))
        };
        for (index, (process, instances)) in model.chemistry.processes.iter().zip(&self.instances).enumerate() {
            let rate = world.get::<Flow>(flows[index]).map_or(Some(0.0), |flow| flow.rate);
            rate.map(|rate| Range::NOT_NEGATIVE.check("rate", rate))
                .transpose()
                .map_err(|cause| format!("{}: {cause}", process.title))?;
            let constants = &mut self.kinetic.batches[index].constants;
            constants.clear();
            if let Some(rate) = rate
                .filter(|_| process.kinetics != Kinetics::MassAction && !process.per_area && self.patches.is_empty())
            {
                constants.resize(instances.len(), rate);
                continue;
            }
            let by_slot = formulas.0.get(index).map_or(&[][..], Vec::as_slice);
            let all_sites: f64 = instances.iter().filter_map(|instance| instance.patch).map(sites).sum();
            constants.extend(instances.iter().map(|instance| {
                let node = &self.nodes[instance.node as usize];
                let extent = match (process.kinetics, instance.patch) {
                    (Kinetics::MassAction, Some(patch)) => sites(patch),
                    (Kinetics::MassAction, None) => node.volume(lattice),
                    (_, Some(patch)) => sites(patch) / all_sites,
                    _ if process.per_area => lattice.packed.perimeter(node.slot),
                    _ => 1.0,
                };
                extent * rate.or(by_slot.get(node.slot).copied()).unwrap_or(0.0)
            }));
        }
        Ok(())
    }

    fn scatter(&mut self, world: &mut World, species: usize, before: &[Vec<f64>]) {
        for mut own in world.query::<&mut Amounts>().iter_mut(world) {
            Self::pools_of(&self.first_pool, &self.columns, own.node, species)
                .for_each(|(pool, species)| own[species] = self.amounts[pool]);
        }
        for ((field, pools), before) in self.patches.iter().zip(before) {
            // What left a patch is taken in proportion to each site's value; what came is spread evenly.
            let mut changes = vec![[1.0, 0.0]; world.resource::<Lattice>().packed.slots()];
            for (&(pool, slot), &before) in pools.iter().zip(before) {
                let now = self.amounts[pool];
                changes[slot] = if now < before {
                    [now / before, 0.0]
                } else {
                    [1.0, (now - before) * self.kinetic.dilution[pool]]
                };
            }
            world.resource_scope(|world, mut fields: Mut<Fields>| {
                fields.change_by_slot(*field, &world.resource::<Lattice>().packed, &changes)
            });
        }
    }
}

fn medium_sites(lattice: &Lattice) -> f64 {
    lattice.packed.medium_volume()
}
