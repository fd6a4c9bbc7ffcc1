//! The chemistry's part of a checkpoint.

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use morula_scene::model::Model;
use morula_scene::model::parameter::Range;
use serde::{Deserialize, Serialize};

use super::contents::Contents;
use super::fixed;
use super::flows::{self, Written};
use super::ledger::Account;
use super::tree::CompartmentTree;
use super::{Fixed, FixedTree, Flow, Inside, Ledger, amounts_of, name_of, parent_of};
use crate::cells::Roster;
use crate::schedule::setup;

#[derive(Serialize, Deserialize)]
struct SavedFixed {
    name: String,
    parent: Option<usize>,
    volume: f64,
    amounts: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
pub struct SavedChemistry {
    fixed: Vec<SavedFixed>,
    /// Each flow's rate; `None` for one that was despawned.
    flows: Vec<Option<Option<f64>>>,
    /// By the order of the cells' ids.
    cells: Vec<Contents>,
    ledger: Ledger,
}

pub fn save(world: &World) -> SavedChemistry {
    let compartments = &world.resource::<FixedTree>().compartments;
    let index: EntityHashMap<usize> = compartments.iter().copied().zip(0..).collect();
    let fixed = compartments.iter().map(|&entity| SavedFixed {
        name: name_of(world, entity).into(),
        parent: parent_of(world, entity).and_then(|parent| index.get(&parent).copied()),
        volume: world.get::<Fixed>(entity).map_or(1.0, Fixed::volume),
        amounts: amounts_of(world, entity).into(),
    });
    let mut rates = vec![None; setup::model(world).chemistry.processes.len()];
    for (_, flow) in flows::all(world) {
        if let Some(rate) = flow.index().and_then(|index| rates.get_mut(index)) {
            *rate = Some(flow.rate);
        }
    }
    SavedChemistry {
        fixed: fixed.collect(),
        flows: rates,
        cells: world.resource::<Roster>().living.values().map(|&cell| Contents::of(world, cell)).collect(),
        ledger: world.resource::<Ledger>().clone(),
    }
}

/// Replaces what the model founded, once the cells are spawned. `None` if the parts do not agree.
pub fn restore(world: &mut World, saved: SavedChemistry) -> Option<()> {
    let model = setup::model(world);
    let cells: Vec<Entity> = world.resource::<Roster>().living.values().copied().collect();
    let species = model.names.species.len();
    let is_possible = saved.cells.len() == cells.len()
        && saved.cells.iter().all(|cell| cell.is_valid(species))
        && saved.ledger.0.len() == species
        && saved.ledger.0.iter().all(is_finite)
        && saved.flows.iter().flatten().flatten().all(is_amount)
        && saved.flows.len() == model.chemistry.processes.len();
    if !is_possible {
        return None;
    }
    restore_fixed(world, &model, &saved.fixed)?;
    let founded: Vec<Entity> = flows::all(world).map(|(entity, _)| entity).collect();
    for (entity, rate) in founded.into_iter().zip(saved.flows) {
        match rate {
            Some(rate) => world.get_mut::<Flow>(entity)?.rate = rate,
            None => _ = world.despawn(entity),
        }
    }
    world.insert_resource(saved.ledger);
    for (contents, cell) in saved.cells.iter().zip(cells) {
        contents.give_to(world, cell);
    }
    Some(())
}

pub fn is_amount(value: &f64) -> bool {
    (0.0..f64::INFINITY).contains(value)
}

fn is_finite(account: &Account) -> bool {
    [account.initial, account.dosed, account.placed, account.reacted].iter().all(|amount| amount.is_finite())
}

fn restore_fixed(world: &mut World, model: &Model, saved: &[SavedFixed]) -> Option<()> {
    let (parents, names) = saved.iter().map(|fixed| (fixed.parent, fixed.name.clone())).unzip();
    CompartmentTree::from_lists(parents, names).ok()?;
    let named = |name: &String| saved.iter().position(|fixed| fixed.name == *name);
    let holder = named(&model.names.fixed[model.chemistry.lattice])?;
    let is_possible = |fixed: &SavedFixed| {
        Range::POSITIVE.check("volume", fixed.volume).is_ok()
            && fixed.amounts.len() == model.names.species.len()
            && fixed.amounts.iter().all(is_amount)
    };
    if !saved.iter().all(is_possible) {
        return None;
    }

    for founded in world.remove_resource::<FixedTree>()?.compartments {
        world.despawn(founded);
    }
    let entities: Vec<Entity> =
        saved.iter().map(|saved| fixed::spawn(world, &saved.name, saved.volume, &saved.amounts)).collect();
    for (&entity, saved) in entities.iter().zip(saved) {
        if let Some(parent) = saved.parent {
            world.entity_mut(entity).insert(Inside(entities[parent]));
        }
    }
    let entity_of = |name: &String| named(name).map_or(Entity::PLACEHOLDER, |index| entities[index]);
    let declared = model.names.fixed.iter().map(entity_of).collect();
    let holder = entities[holder];
    world.insert_resource(FixedTree::new(entities, declared, holder));
    Some(())
}

/// A flow that a host spawned.
#[derive(Serialize, Deserialize)]
pub struct SavedFlow {
    written: Written,
    rate: Option<f64>,
}

/// In the order of their spawning.
pub fn save_spawned_flows(world: &World) -> Vec<SavedFlow> {
    flows::all(world)
        .filter_map(|(_, flow)| Some(SavedFlow { written: flow.written()?.clone(), rate: flow.rate }))
        .collect()
}

pub fn restore_spawned_flows(world: &mut World, saved: Vec<SavedFlow>) -> Option<()> {
    for SavedFlow { written, rate } in saved {
        world.spawn(Flow::of_host(written, rate));
    }
    flows::check(&setup::model(world), flows::all(world)).ok().map(drop)
}
