//! The mass balance: how each species came to its present total.

use bevy_ecs::prelude::*;
use morula_scene::model::Model;
use serde::{Deserialize, Serialize};

use super::{amounts_of, contents, nodes};
use crate::cells::signals::Surroundings;

/// An account for each species.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub struct Ledger(pub Vec<Account>);

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Account {
    pub initial: f64,
    pub dosed: f64,
    pub placed: f64,
    pub reacted: f64,
}

impl Ledger {
    pub fn empty(model: &Model) -> Ledger {
        Ledger(vec![Account::default(); model.names.species.len()])
    }
}

/// Each species' amount in all compartments and in its field.
pub fn totals(world: &World) -> Vec<f64> {
    let around = Surroundings::of(world);
    let names = &around.model.names;
    let in_field = |species: usize| names.field_of_species(species).map_or(0.0, |field| around.field_total(field));
    let mut totals: Vec<f64> = (0..names.species.len()).map(in_field).collect();
    if !totals.is_empty() {
        for node in nodes(around) {
            contents::add(&mut totals, amounts_of(world, node.entity));
        }
    }
    totals
}

/// Takes the present totals as the initial ones.
pub fn open_accounts(world: &mut World) {
    let accounts = totals(world).into_iter().map(|initial| Account { initial, ..Account::default() }).collect();
    world.insert_resource(Ledger(accounts));
}
