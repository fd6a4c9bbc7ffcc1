//! The chemistry's part of a checkpoint.

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};

use super::contents::Contents;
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
    let fixed_tree = world.resource::<FixedTree>();
    let index: bevy_ecs::entity::EntityHashMap<usize> = fixed_tree.fixed.iter().copied().zip(0..).collect();
    let fixed = fixed_tree.fixed.iter().map(|&entity| SavedFixed {
        name: name_of(world, entity).into(),
        parent: parent_of(world, entity).and_then(|parent| index.get(&parent).copied()),
        volume: world.get::<Fixed>(entity).map_or(1.0, Fixed::volume),
        amounts: amounts_of(world, entity).into(),
    });
    SavedChemistry {
        fixed: fixed.collect(),
        flows: fixed_tree.flows.iter().map(|&entity| world.get::<Flow>(entity).map(|flow| flow.rate)).collect(),
        cells: world.resource::<Roster>().living.values().map(|&cell| Contents::of(world, cell)).collect(),
        ledger: world.resource::<Ledger>().clone(),
    }
}

/// Replaces what the model founded, once the cells are spawned. `None` if the parts do not agree.
pub fn restore(world: &mut World, saved: SavedChemistry) -> Option<()> {
    let (model, cells) = (setup::model(world), Vec::from_iter(world.resource::<Roster>().living.values().copied()));
    let species = model.names.species.len();
    let (parents, names) = saved.fixed.iter().map(|fixed| (fixed.parent, fixed.name.clone())).unzip();
    CompartmentTree::from_lists(parents, names).ok()?;
    let sound = saved.fixed.iter().all(|fixed| fixed.amounts.len() == species)
        && saved.cells.iter().all(|cell| cell.is_valid(species));
    let complete = [saved.cells.len(), saved.ledger.0.len(), saved.flows.len()]
        == [cells.len(), species, model.chemistry.processes.len()];
    (sound && complete).then_some(())?;

    let FixedTree { fixed: founded, flows, .. } = world.remove_resource::<FixedTree>()?;
    founded.into_iter().for_each(|entity| _ = world.despawn(entity));
    let fixed: Vec<Entity> =
        saved.fixed.iter().map(|fixed| super::spawn_fixed(world, &fixed.name, fixed.volume, &fixed.amounts)).collect();
    for (&entity, parent) in fixed.iter().zip(&saved.fixed).filter_map(|(entity, saved)| Some((entity, saved.parent?)))
    {
        world.entity_mut(entity).insert(Inside(fixed[parent]));
    }
    for (&entity, rate) in flows.iter().zip(saved.flows) {
        match rate {
            Some(rate) => world.get_mut::<Flow>(entity)?.rate = rate,
            None => _ = world.despawn(entity),
        }
    }
    let named = |name: &String| saved.fixed.iter().position(|fixed| fixed.name == *name).map(|index| fixed[index]);
    let declared = model.names.fixed.iter().map(|name| named(name).unwrap_or(Entity::PLACEHOLDER)).collect();
    let holder_of_lattice = named(&model.names.fixed[model.chemistry.lattice])?;
    world.insert_resource(FixedTree { fixed, declared, holder_of_lattice, flows, revision: setup::new_revision() });
    world.insert_resource(saved.ledger);
    saved.cells.iter().zip(cells).for_each(|(contents, cell)| contents.give_to(world, cell));
    Some(())
}
