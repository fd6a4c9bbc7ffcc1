//! The part of the tree that is neither a cell nor in one.

use bevy_ecs::prelude::*;
use morula_scene::model::Model;
use morula_scene::model::changes::Changes;

use super::{Amounts, Compartment, Fixed, Inside, Ledger, contents, flows};
use crate::schedule::setup;

#[derive(Resource)]
pub struct FixedTree {
    /// In the order of their making.
    pub compartments: Vec<Entity>,
    /// By their index in the model; one that a host removed is no entity any more.
    pub declared: Vec<Entity>,
    pub holder_of_lattice: Entity,
    /// Changes whenever the whole tree does, cells and organelles included.
    pub revision: u64,
    /// Set while a cell gets its contents, which need no checking as a host's changes do.
    pub is_being_edited: bool,
}

impl FixedTree {
    pub fn new(compartments: Vec<Entity>, declared: Vec<Entity>, holder_of_lattice: Entity) -> FixedTree {
        FixedTree { compartments, declared, holder_of_lattice, revision: setup::new_revision(), is_being_edited: false }
    }
}

pub fn tree_changed(world: &mut World) {
    world.resource_mut::<FixedTree>().revision = setup::new_revision();
}

pub fn spawn(world: &mut World, name: &str, volume: f64, amounts: &[f64]) -> Entity {
    world.spawn((Compartment { name: name.into() }, Fixed { volume }, Amounts::new(amounts))).id()
}

/// Spawns the fixed compartments and the flows that the model declares.
pub fn found(world: &mut World, model: &Model) {
    let mut compartments: Vec<Entity> = Vec::new();
    for (name, declared) in model.names.fixed.iter().zip(&model.chemistry.fixed) {
        let amounts: Vec<f64> = declared.contents.iter().map(|concentration| concentration * declared.volume).collect();
        let entity = spawn(world, name, declared.volume, &amounts);
        if let Some(parent) = declared.parent {
            world.entity_mut(entity).insert(Inside(compartments[parent]));
        }
        compartments.push(entity);
    }
    let holder_of_lattice = compartments[model.chemistry.lattice];
    world.insert_resource(FixedTree::new(compartments.clone(), compartments, holder_of_lattice));
    world.insert_resource(Ledger::empty(model));
    flows::found(world, model);
}

/// Carries a change of the model over to the entities. What did not change keeps any edit that a host made.
pub fn follow_model(world: &mut World, model: &Model, changes: &Changes) {
    for &index in &changes.volumes {
        let entity = world.resource::<FixedTree>().declared[index];
        if let Some(mut fixed) = world.get_mut::<Fixed>(entity) {
            fixed.volume = model.chemistry.fixed[index].volume;
        }
    }
    for &(kind, organelle) in &changes.shares {
        contents::follow_share(world, kind, &model.kinds[kind].organelles[organelle]);
    }
    if !(changes.volumes.is_empty() && changes.shares.is_empty()) {
        tree_changed(world);
    }
    if !changes.processes.is_empty() {
        flows::follow_model(world, model, &changes.processes);
    }
}
