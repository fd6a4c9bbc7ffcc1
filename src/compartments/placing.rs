//! Finds where processes run. Until it is known which pools are in use, each goes by a key: its node and its column.

use std::cell::OnceCell;
use std::collections::HashMap;

use morula_potts::lattice::label::Slot;
use morula_scene::model::Model;
use morula_scene::model::chemistry::{Kinetics, Process};
use morula_scene::model::formula::Variable;
use morula_scene::model::signal::Signal;

use super::Node;
use super::network::Instance;

pub struct Placer<'a> {
    pub model: &'a Model,
    pub nodes: &'a [Node],
    pub names: Vec<&'a str>,
    /// The node that holds the lattice.
    pub holder: usize,
    /// The nodes of the scene's fixed compartments.
    pub declared: Vec<Option<usize>>,
    /// By species.
    pub fields: &'a [Option<usize>],
    /// The nodes within cells, by their cell and their name, which for the cell itself is none.
    pub in_cells: OnceCell<HashMap<(Slot, Option<&'a str>), usize>>,
}

#[derive(Default)]
pub struct Placed {
    pub instances: Vec<Instance>,
    /// The concentrations that its rate follows.
    pub inputs: Vec<Variable>,
    /// Those of each instance's participants, and then of its inputs.
    pub keys: Vec<usize>,
}

impl<'a> Placer<'a> {
    pub fn runs_in(&self, process: &Process, node: usize) -> bool {
        process.places.as_ref().is_none_or(|places| places.iter().any(|place| place == self.names[node]))
    }

    /// `is_at_sites` says that in the lattice's compartment it runs site by site instead.
    pub fn place(&self, process: &Process, is_at_sites: bool) -> Placed {
        let instances = self.instances(process, is_at_sites);
        let mut inputs = process.rate.species_read();
        inputs.retain(|input| instances.iter().all(|instance| self.key_of_input(input, instance).is_some()));
        let mut keys = Vec::new();
        for instance in &instances {
            let node = instance.node as usize;
            for (side, species) in self.sides(process, node) {
                let patch = instance.patch.map_or(node, |patch| patch as usize);
                let row = if self.is_in_field(side, species) { 2 * patch + 1 } else { 2 * side };
                keys.push(row * self.fields.len() + species);
            }
            keys.extend(inputs.iter().filter_map(|input| self.key_of_input(input, instance)));
        }
        Placed { instances, inputs, keys }
    }

    fn instances(&self, process: &Process, is_at_sites: bool) -> Vec<Instance> {
        let mut instances = Vec::new();
        for (index, node) in self.nodes.iter().enumerate() {
            let lacks_outside = node.parent.is_none() && process.kinetics != Kinetics::MassAction;
            if lacks_outside || !self.runs_in(process, index) || (is_at_sites && index == self.holder) {
                continue;
            }
            let at = |patch: Option<usize>| Instance { node: index as u32, patch: patch.map(|patch| patch as u32) };
            if node.slot == 0 && self.sides(process, index).any(|(side, species)| self.is_in_field(side, species)) {
                instances
                    .extend((0..self.nodes.len()).filter(|&patch| self.works_on(process, patch)).map(Some).map(at));
            } else {
                instances.push(at(None));
            }
        }
        instances
    }

    /// Each participant's node and species, for an instance in this node.
    fn sides(&self, process: &Process, node: usize) -> impl Iterator<Item = (usize, usize)> {
        let outside = self.nodes[node].parent.unwrap_or(node);
        process.participants.iter().map(move |part| (if part.outside { outside } else { node }, part.species))
    }

    fn is_in_field(&self, node: usize, species: usize) -> bool {
        node == self.holder && self.fields[species].is_some()
    }

    /// Whether a process of a fixed compartment works on the field under this node. The holder stands for the medium.
    fn works_on(&self, process: &Process, node: usize) -> bool {
        match process.at {
            Some(0) => node == self.holder,
            Some(kind) => self.nodes[node].is_cell && self.names[node] == self.model.names.owner_name(kind as usize),
            None => self.nodes[node].is_cell || node == self.holder,
        }
    }

    /// `None` for a field's mean, which no one pool holds, and for a compartment that is not there.
    fn key_of_input(&self, input: &Variable, instance: &Instance) -> Option<usize> {
        let slot = self.nodes[instance.node as usize].slot;
        let (node, species) = match *input {
            Variable::Signal(Signal::InFixed(species, fixed)) => (self.declared[fixed]?, species),
            Variable::Signal(Signal::InCell(species)) => (self.in_cell(slot, None)?, species),
            Variable::Signal(Signal::InOrganelle(species, organelle)) => {
                (self.in_cell(slot, Some(&self.model.names.organelles[organelle]))?, species)
            }
            _ => return None,
        };
        (!self.is_in_field(node, species)).then_some(2 * node * self.fields.len() + species)
    }

    fn in_cell(&self, slot: Slot, organelle: Option<&'a str>) -> Option<usize> {
        let in_cells = self.in_cells.get_or_init(|| {
            // Of two with one name, the first counts.
            let nodes = self.nodes.iter().enumerate().rev().filter(|(_, node)| node.slot != 0);
            nodes.map(|(index, node)| ((node.slot, (!node.is_cell).then_some(self.names[index])), index)).collect()
        });
        in_cells.get(&(slot, organelle)).copied()
    }
}
