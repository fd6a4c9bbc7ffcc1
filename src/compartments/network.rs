//! Lays the tree and the flows out as the integrator's arrays.
//!
//! A pool is one species in one compartment. A field's species has no pool in the lattice's compartment; it has a
//! patch under each cell and one for the medium.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use morula_potts::lattice::label::Slot;
use morula_scene::model::chemistry::{Kinetics, Process};
use morula_scene::model::formula::Variable;
use morula_solve::reactions::{Batch, Integrator, Kinetic, RateLaw};

use super::flows::Flows;
use super::following::Compiled;
use super::placing::{Placed, Placer};
use super::sites::SiteReactions;
use super::{Compartment, Fixed, Node, Organelle, name_of, nodes};
use crate::cells::signals::{Readings, Surroundings};

/// None of it is state: it follows from the tree and the flows.
#[derive(Resource, Default)]
pub struct Network {
    /// The revisions of the tree and of the flows that it was packed from.
    packed_at: Option<[u64; 2]>,
    pub layout: Layout,
    pub kinetic: Kinetic,
    pub integrator: Integrator,
    /// By pool.
    pub amounts: Vec<f64>,
    /// By process, its rate's formula if that follows any pool.
    pub compiled: Vec<Option<Arc<Compiled>>>,
    pub at_sites: SiteReactions,
}

#[derive(Default)]
pub struct Layout {
    pub nodes: Vec<Node>,
    /// The node that holds the lattice.
    pub holder: usize,
    /// By an entity's index. An entry that names another entity's node is left over from an earlier packing.
    node_of_entity: Vec<u32>,
    /// Each node's pools start here, and end where the next node's start.
    first_pool: Vec<u32>,
    /// A pool's species; for a patch, plus the number of species.
    columns: Vec<u16>,
    species: usize,
    pub fields: Vec<FieldPatches>,
    /// By process.
    pub instances: Vec<Vec<Instance>>,
    /// By process, the concentrations that its rate follows.
    pub inputs: Vec<Vec<Variable>>,
}

pub struct FieldPatches {
    pub field: usize,
    pub patches: Vec<Patch>,
}

#[derive(Clone, Copy)]
pub struct Patch {
    pub pool: usize,
    /// The owner of its sites.
    pub slot: Slot,
}

/// Where one instance of a process runs.
#[derive(Clone, Copy)]
pub struct Instance {
    pub node: u32,
    /// For a process of a fixed compartment that reaches a field, the node of the patch that this instance works on.
    pub patch: Option<u32>,
}

pub fn pack_network(
    readings: Readings,
    flows: Res<Flows>,
    edited_in_place: Query<(), Or<(Changed<Compartment>, Changed<Fixed>, Changed<Organelle>)>>,
    mut network: ResMut<Network>,
) {
    let around = readings.surroundings();
    let revisions = Some([around.tree.revision, flows.revision]);
    if network.packed_at != revisions || !edited_in_place.is_empty() {
        let processes: Vec<&Process> = flows.running.iter().map(|flow| &flow.process).collect();
        network.pack(around, &processes);
        network.packed_at = revisions;
    }
}

impl Network {
    fn pack(&mut self, around: Surroundings, processes: &[&Process]) {
        let layout = &mut self.layout;
        layout.set_nodes(nodes(around));
        let names = &around.model.names;
        let fields: Vec<_> = (0..names.species.len()).map(|species| names.field_of_species(species)).collect();
        layout.holder = layout.node_of(around.tree.holder_of_lattice).unwrap_or(0);
        let placer = Placer {
            model: around.model,
            nodes: &layout.nodes,
            names: layout.nodes.iter().map(|node| name_of(around.entities, node.entity)).collect(),
            holder: layout.holder,
            declared: around.tree.declared.iter().map(|&entity| layout.node_of(entity)).collect(),
            fields: &fields,
            in_cells: Default::default(),
        };
        self.at_sites.choose(processes, &placer);
        let place = |(index, process): (usize, &&Process)| placer.place(process, self.at_sites.has(index));
        let placed: Vec<Placed> = processes.iter().enumerate().map(place).collect();
        let pool_of_key = layout.number_pools(placed.iter().flat_map(|placed| &placed.keys), &fields);

        let mut batches = Vec::new();
        layout.instances.clear();
        layout.inputs.clear();
        for (process, Placed { instances, inputs, keys }) in processes.iter().zip(placed) {
            let pools = keys.into_iter().map(|key| pool_of_key[key]).collect();
            batches.push(batch(process, pools).with_inputs(inputs.len()));
            layout.instances.push(instances);
            layout.inputs.push(inputs);
        }
        self.compiled.resize(processes.len(), None);
        let species_of_pool = layout.columns.iter().map(|&column| column % fields.len() as u16).collect();
        self.amounts.resize(layout.columns.len(), 0.0);
        self.kinetic = Kinetic::new(batches, species_of_pool);
        self.integrator.forget_structure();
    }
}

pub fn batch(process: &Process, pools: Vec<u32>) -> Batch {
    let law = match process.kinetics {
        Kinetics::Passive => RateLaw::Passive,
        Kinetics::Transport { half_max } => RateLaw::Transport { half_max },
        Kinetics::MassAction => RateLaw::MassAction,
    };
    let (changes, orders) = process.participants.iter().map(|part| (part.change, part.order)).unzip();
    Batch::new(law, changes, orders, pools)
}

impl Layout {
    fn set_nodes(&mut self, nodes: Vec<Node>) {
        for (number, node) in (0..).zip(&nodes) {
            let index = node.entity.index_u32() as usize;
            if index >= self.node_of_entity.len() {
                self.node_of_entity.resize(index + 1, 0);
            }
            self.node_of_entity[index] = number;
        }
        self.nodes = nodes;
    }

    /// Numbers the pools that are used in the order of the nodes, so that a child's come after its parent's.
    /// Returns the number of each key.
    fn number_pools<'a>(&mut self, used: impl Iterator<Item = &'a usize>, fields: &[Option<usize>]) -> Vec<u32> {
        const UNUSED: u32 = u32::MAX;
        self.species = fields.len();
        let mut numbers = vec![UNUSED; self.nodes.len() * 2 * self.species];
        for &key in used {
            numbers[key] = 0;
        }
        self.first_pool = vec![0];
        self.columns.clear();
        let mut patches = vec![Vec::new(); self.species];
        for (node, numbers) in self.nodes.iter().zip(numbers.chunks_mut((2 * self.species).max(1))) {
            for (column, number) in numbers.iter_mut().enumerate().filter(|(_, number)| **number != UNUSED) {
                let pool = self.columns.len();
                *number = pool as u32;
                self.columns.push(column as u16);
                if let Some(species) = column.checked_sub(self.species) {
                    patches[species].push(Patch { pool, slot: node.slot });
                }
            }
            self.first_pool.push(self.columns.len() as u32);
        }
        let in_use = fields.iter().zip(patches).filter(|(_, patches)| !patches.is_empty());
        self.fields = in_use.filter_map(|(field, patches)| Some(FieldPatches { field: (*field)?, patches })).collect();
        numbers
    }

    #[inline]
    pub fn node_of(&self, entity: Entity) -> Option<usize> {
        let node = *self.node_of_entity.get(entity.index_u32() as usize)? as usize;
        (self.nodes.get(node)?.entity == entity).then_some(node)
    }

    /// A node's pools that are no patches, each with its species.
    #[inline]
    pub fn pools_of(&self, node: usize) -> impl Iterator<Item = (usize, usize)> {
        let pools = self.first_pool.get(node..node + 2).map_or(0..0, |ends| ends[0] as usize..ends[1] as usize);
        pools.map(|pool| (pool, usize::from(self.columns[pool]))).take_while(|&(_, column)| column < self.species)
    }
}
