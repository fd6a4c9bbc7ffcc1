//! The mass balance: how each species came to its present total.

use bevy_ecs::prelude::*;
use morula_scene::model::Model;
use serde::{Deserialize, Serialize};

use super::{Amounts, Compartment, amounts_of, contents, nodes};
use crate::cells::signals::Surroundings;
use crate::error::Result;
use crate::schedule::ThisStep;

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

/// Above what a scene can put into a compartment, and low enough that no total or concentration overflows.
const HIGHEST_AMOUNT: f64 = 1e205;

/// Only a host can write an amount that fails this.
pub fn check_amounts(model: &Model, compartment: &str, amounts: &[f64]) -> Result<(), String> {
    let Some(species) = amounts.iter().position(|amount| !(0.0..=HIGHEST_AMOUNT).contains(amount)) else {
        return Ok(());
    };
    let name = model.names.species.get_index(species).map_or("", String::as_str);
    Err(format!(
        "the amount of `{name}` in `{compartment}` has been set to {:e}; it must be from 0 to {HIGHEST_AMOUNT:e}",
        amounts[species]
    ))
}

/// Runs before any output is written.
pub fn check_changed_amounts(now: ThisStep, changed: Query<(&Compartment, &Amounts), Changed<Amounts>>) -> Result<()> {
    for (compartment, amounts) in &changed {
        check_amounts(now.model(), compartment.name(), amounts).map_err(|cause| now.clock.error(cause))?;
    }
    Ok(())
}
