//! The whole tree as a list, in the order that outputs and the solver use.

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use morula_potts::lattice::label::Slot;

use super::tree::CompartmentTree;
use super::{Fixed, contents, name_of, parent_of};
use crate::cells::signals::Surroundings;
use crate::pixels::Lattice;

/// One compartment in the tree's order.
pub struct Node {
    pub entity: Entity,
    pub parent: Option<usize>,
    /// The cell that it is or is in; 0 for a fixed compartment.
    pub slot: Slot,
    /// A fixed compartment's volume, or else the share of the cell's that it has outside its own organelles.
    pub size: f64,
    pub is_cell: bool,
}

impl Node {
    pub fn volume(&self, lattice: &Lattice) -> f64 {
        if self.slot == 0 { self.size } else { self.size * lattice.packed.volume(self.slot) }
    }

    pub fn name(&self, around: Surroundings) -> String {
        if self.is_cell {
            format!("cell_{}", around.lattice.packed.id(self.slot))
        } else {
            name_of(around.entities, self.entity).into()
        }
    }
}

/// The fixed compartments breadth first, then the cells by id, then the organelles by cell.
pub fn nodes(around: Surroundings) -> Vec<Node> {
    let mut nodes = fixed_nodes(around);
    let holder = nodes.iter().position(|node| node.entity == around.tree.holder_of_lattice);
    let first_cell = nodes.len();
    for &entity in around.roster.living.values() {
        let slot = around.cell(entity).slot();
        nodes.push(Node { entity, parent: holder, slot, size: 1.0, is_cell: true });
    }
    for cell in first_cell..nodes.len() {
        let packed = &around.lattice.packed;
        let occupant = packed.occupant(nodes[cell].slot);
        if occupant.cluster != occupant.id {
            let leader = nodes[first_cell..].binary_search_by_key(&occupant.cluster, |node| packed.id(node.slot));
            nodes[cell].parent = leader.ok().map(|place| first_cell + place).or(holder);
        }
    }
    for cell in first_cell..nodes.len() {
        let Node { entity, slot, .. } = nodes[cell];
        let organelles = contents::layout(around.entities, entity);
        let shares = contents::own_shares(organelles.iter().map(|organelle| (organelle.parent, organelle.share)));
        nodes[cell].size = shares[0];
        let first_organelle = nodes.len();
        for (organelle, &size) in organelles.iter().zip(&shares[1..]) {
            let parent = organelle.parent.map_or(cell, |parent| first_organelle + parent);
            nodes.push(Node { entity: organelle.entity, parent: Some(parent), slot, size, is_cell: false });
        }
    }
    nodes
}

fn fixed_nodes(around: Surroundings) -> Vec<Node> {
    let node = |entity: Entity, parent: Option<usize>| {
        let size = around.entities.get::<Fixed>(entity).map_or(1.0, Fixed::volume);
        Node { entity, parent, slot: 0, size, is_cell: false }
    };
    let mut nodes = Vec::new();
    let mut children = EntityHashMap::<Vec<Entity>>::default();
    for &entity in &around.tree.compartments {
        match parent_of(around.entities, entity) {
            Some(parent) => children.entry(parent).or_default().push(entity),
            None => nodes.push(node(entity, None)),
        }
    }
    let mut next = 0;
    while let Some(parent) = nodes.get(next) {
        let inside = children.remove(&parent.entity).unwrap_or_default();
        nodes.extend(inside.into_iter().map(|child| node(child, Some(next))));
        next += 1;
    }
    nodes
}

pub fn tree(around: Surroundings) -> CompartmentTree {
    let (parents, names) = nodes(around).iter().map(|node| (node.parent, node.name(around))).unzip();
    CompartmentTree::from_lists(parents, names).expect("every edit keeps the tree valid")
}
