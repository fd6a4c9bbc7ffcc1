//! Compartments, flows and reactions as entities, and the Chemistry stage.

pub mod contents;
pub mod edit;
mod network;
pub mod saved;
pub mod tree;

use std::sync::Arc;

use bevy_app::App;
use bevy_ecs::entity::{EntityHashMap, EntityHashSet};
use bevy_ecs::prelude::*;
use morula_potts::lattice::label::Slot;
use morula_scene::model::Model;
use morula_scene::model::chemistry::Rate;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use self::network::Solver;
use self::tree::CompartmentTree;
use crate::cells::{self, Roster};
use crate::fields::Fields;
use crate::pixels::Lattice;
use crate::schedule::setup;
use crate::schedule::{Stage, Step};

/// Marks a fixed compartment, a cell or an organelle.
#[derive(Component, Debug)]
pub struct Compartment {
    name: Arc<str>,
}

impl Compartment {
    /// The name by which flows and reactions find it. A cell's is that of its kind.
    pub fn name(&self) -> &str {
        &self.name
    }
}

/// The compartment that holds this one.
#[derive(Component, Debug)]
#[relationship(relationship_target = Contains)]
pub struct Inside(Entity);

impl Inside {
    /// The parent's entity.
    pub fn parent(&self) -> Entity {
        self.0
    }
}

/// The compartments directly inside this one, in no particular order.
#[derive(Component, Debug)]
#[relationship_target(relationship = Inside)]
pub struct Contains(EntityHashSet);

/// A compartment that is neither a cell nor in one.
#[derive(Component, Debug)]
pub struct Fixed {
    volume: f64,
}

impl Fixed {
    /// Its declared volume.
    pub fn volume(&self) -> f64 {
        self.volume
    }
}

/// A compartment within a cell.
#[derive(Component, Debug)]
pub struct Organelle {
    share: f64,
}

impl Organelle {
    /// Its share of its parent's whole volume.
    pub fn share(&self) -> f64 {
        self.share
    }
}

/// A cell's organelles, each after its parent.
#[derive(Component, Debug)]
struct Organelles(Vec<Entity>);

/// A compartment's amount of each species, in the order of the scene's `species`. It acts as a slice.
///
/// A system of yours that moves amounts between compartments is a flow like any other. Keep them finite and not
/// negative.
#[derive(Component, Debug)]
pub struct Amounts {
    values: SmallVec<[f64; 4]>,
    /// Its place in the solver's arrays.
    node: u32,
}

impl Amounts {
    fn new(values: &[f64]) -> Amounts {
        Amounts { values: values.into(), node: u32::MAX }
    }
}

impl std::ops::Deref for Amounts {
    type Target = [f64];

    fn deref(&self) -> &[f64] {
        &self.values
    }
}

impl std::ops::DerefMut for Amounts {
    fn deref_mut(&mut self) -> &mut [f64] {
        &mut self.values
    }
}

/// One of the scene's flows or reactions. Despawn its entity to stop it.
#[derive(Component, Debug)]
pub struct Flow {
    title: String,
    /// Its rate or permeability, which you may change; `None` follows the scene's formula.
    pub rate: Option<f64>,
}

impl Flow {
    /// What it is, and where the scene declares it.
    pub fn title(&self) -> &str {
        &self.title
    }
}

/// The fixed part of the tree, and the flows.
#[derive(Resource)]
pub struct FixedTree {
    /// In the order of their making.
    pub fixed: Vec<Entity>,
    /// By their index in the model; one that a host removed is no entity any more.
    pub declared: Vec<Entity>,
    pub holder_of_lattice: Entity,
    pub flows: Vec<Entity>,
    /// Changes whenever the tree changes.
    pub revision: u64,
}

/// How each species came to its present total.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub struct Ledger(pub Vec<Account>);

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Account {
    pub initial: f64,
    pub dosed: f64,
    pub placed: f64,
    pub reacted: f64,
}

/// The value of each flow's formula: for each slot, with that for the fixed compartments in the medium's place.
#[derive(Resource, Default)]
pub struct FormulaRates(pub Vec<Vec<f64>>);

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

    pub fn name(&self, world: &World) -> String {
        if self.is_cell {
            format!("cell_{}", cells::cell(world, self.entity).id())
        } else {
            name_of(world, self.entity).into()
        }
    }
}

pub fn name_of(world: &World, entity: Entity) -> &str {
    world.get::<Compartment>(entity).map_or("", Compartment::name)
}

pub fn parent_of(world: &World, entity: Entity) -> Option<Entity> {
    world.get::<Inside>(entity).map(Inside::parent)
}

pub fn amounts_of(world: &World, entity: Entity) -> &[f64] {
    world.get::<Amounts>(entity).map_or(&[], |amounts| amounts)
}

fn tree_changed(world: &mut World) {
    world.resource_mut::<FixedTree>().revision = setup::new_revision();
}

/// The fixed compartments breadth first, then the cells by id, then the organelles by cell.
pub fn nodes(world: &World) -> Vec<Node> {
    let fixed_tree = world.resource::<FixedTree>();
    let fixed = |entity: Entity, parent| Node {
        entity,
        parent,
        slot: 0,
        size: world.get::<Fixed>(entity).map_or(1.0, Fixed::volume),
        is_cell: false,
    };
    let (mut nodes, mut children) = (Vec::new(), EntityHashMap::<Vec<Entity>>::default());
    for &entity in &fixed_tree.fixed {
        match parent_of(world, entity) {
            Some(parent) => children.entry(parent).or_default().push(entity),
            None => nodes.push(fixed(entity, None)),
        }
    }
    let mut next = 0;
    while let Some(node) = nodes.get(next) {
        nodes.extend(children.remove(&node.entity).into_iter().flatten().map(|child| fixed(child, Some(next))));
        next += 1;
    }
    let (parent, first_cell) = (nodes.iter().position(|node| node.entity == fixed_tree.holder_of_lattice), nodes.len());
    let living = world.resource::<Roster>().living.values();
    nodes.extend(living.map(|&entity| Node {
        entity,
        parent,
        slot: cells::cell(world, entity).slot(),
        size: 1.0,
        is_cell: true,
    }));
    for cell in first_cell..nodes.len() {
        let (layout, first, slot) = (contents::layout(world, nodes[cell].entity), nodes.len(), nodes[cell].slot);
        let shares = contents::own_shares(layout.iter().map(|part| (part.parent, part.share)));
        nodes[cell].size = shares[0];
        for (part, &size) in layout.iter().zip(&shares[1..]) {
            nodes.push(Node {
                entity: part.entity,
                parent: Some(part.parent.map_or(cell, |parent| first + parent)),
                slot,
                size,
                is_cell: false,
            });
        }
    }
    nodes
}

pub fn tree(world: &World) -> CompartmentTree {
    let (parents, names) = nodes(world).iter().map(|node| (node.parent, node.name(world))).unzip();
    CompartmentTree::from_lists(parents, names).expect("every edit keeps the tree valid")
}

/// Each species' amount in all compartments and in its field.
pub fn totals(world: &World) -> Vec<f64> {
    let (names, fields) = (&setup::model(world).names, world.resource::<Fields>());
    let mut totals: Vec<f64> =
        (0..names.species.len()).map(|s| names.field_of_species(s).map_or(0.0, |field| fields.total(field))).collect();
    for node in if totals.is_empty() { Vec::new() } else { nodes(world) } {
        totals.iter_mut().zip(amounts_of(world, node.entity)).for_each(|(total, amount)| *total += amount);
    }
    totals
}

fn spawn_fixed(world: &mut World, name: &str, volume: f64, amounts: &[f64]) -> Entity {
    world.spawn((Compartment { name: name.into() }, Fixed { volume }, Amounts::new(amounts))).id()
}

fn spawn_flow(world: &mut World, process: &morula_scene::model::chemistry::Process) -> Entity {
    let rate = if let Rate::Constant(rate) = process.rate { Some(rate) } else { None };
    world.spawn(Flow { title: process.title.clone(), rate }).id()
}

/// Spawns the fixed compartments and the flows that the model declares.
pub fn found(world: &mut World, model: &Model) {
    let mut fixed: Vec<Entity> = Vec::new();
    for (name, spec) in model.names.fixed.iter().zip(&model.chemistry.fixed) {
        let amounts: Vec<f64> = spec.contents.iter().map(|concentration| concentration * spec.volume).collect();
        let entity = spawn_fixed(world, name, spec.volume, &amounts);
        spec.parent.into_iter().for_each(|parent| _ = world.entity_mut(entity).insert(Inside(fixed[parent])));
        fixed.push(entity);
    }
    let flows = model.chemistry.processes.iter().map(|process| spawn_flow(world, process)).collect();
    world.insert_resource(FixedTree {
        holder_of_lattice: fixed[model.chemistry.lattice],
        declared: fixed.clone(),
        fixed,
        flows,
        revision: setup::new_revision(),
    });
    world.insert_resource(Ledger(vec![Account::default(); model.names.species.len()]));
    world.init_resource::<FormulaRates>();
}

/// Takes the present totals as the initial ones.
pub fn open_accounts(world: &mut World) {
    let accounts = totals(world).into_iter().map(|initial| Account { initial, ..Account::default() }).collect();
    world.insert_resource(Ledger(accounts));
}

/// Carries a change of the model over to the entities. What did not change keeps any edit that a host made.
pub fn follow_model(world: &mut World, old: &Model, new: &Model) {
    let fixed_tree = world.resource::<FixedTree>();
    let (declared, mut flows) = (fixed_tree.declared.clone(), fixed_tree.flows.clone());
    for ((entity, was), is) in declared.into_iter().zip(&old.chemistry.fixed).zip(&new.chemistry.fixed) {
        if let Some(mut fixed) = world.get_mut::<Fixed>(entity).filter(|_| was.volume != is.volume) {
            fixed.volume = is.volume;
        }
    }
    let said = |model: &Model, index: usize| {
        model.chemistry.processes.get(index).map(|p| format!("{} {}", p.title, p.rate.written()))
    };
    for index in 0..flows.len().max(new.chemistry.processes.len()) {
        if said(old, index) != said(new, index) {
            flows.get(index).into_iter().for_each(|&entity| _ = world.try_despawn(entity));
            flows.resize(flows.len().max(index + 1), Entity::PLACEHOLDER);
            flows[index] =
                new.chemistry.processes.get(index).map_or(Entity::PLACEHOLDER, |process| spawn_flow(world, process));
        }
    }
    flows.truncate(new.chemistry.processes.len());
    world.resource_mut::<FixedTree>().flows = flows;
    contents::follow_shares(world, old, new);
    tree_changed(world);
}

pub fn plugin(app: &mut App) {
    let has_processes = |setup: Res<setup::Setup>| !setup.model.chemistry.processes.is_empty();
    let react = |world: &mut World, mut solver: Local<Solver>| solver.step(world);
    app.add_systems(Step, Stage::Chemistry.runs(react).run_if(has_processes));
}
