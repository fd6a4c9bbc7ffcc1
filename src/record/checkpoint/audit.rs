//! The values that a checkpoint can hold. A host can write others, which are refused when it saves, not when it opens.

use bevy_ecs::prelude::*;
use morula_scene::model::parameter::{Group, Parameter, Range};

use crate::cells::Identity;
use crate::cells::parameter_set::ParameterSet;
use crate::cells::signals::Surroundings;
use crate::cells::value::Value;
use crate::compartments::contents::Contents;
use crate::compartments::saved::is_amount;
use crate::compartments::{amounts_of, flows, name_of};
use crate::error::Result;
use crate::schedule::failure;
use crate::schedule::soundness::check_state;
use crate::{Fixed, Heading};

/// A state that passes can be saved, and its checkpoint opens.
pub fn audit(world: &World) -> Result<()> {
    check_state(world)?;
    let around = Surroundings::of(world);
    audit_cells(world, around)
        .and_then(|()| audit_fixed_compartments(around))
        .and_then(|()| audit_fields(around))
        .and_then(|()| flows::check(around.model, flows::all(world)).map(drop))
        .map_err(|cause| failure(world, cause))
}

fn audit_cells(world: &World, around: Surroundings) -> Result<(), String> {
    let names = &around.model.names;
    for (id, &entity) in &around.roster.living {
        if !is_possible_cell(&around.cell(entity).identity, world.get(entity), around.step, around.roster.last_id) {
            return Err(format!("cell {id}: its `Cell` or its `Heading` has been given impossible values"));
        }
        for (parameter, value) in ParameterSet::of_cell(world.entity(entity), names).each() {
            if !parameter.fits(names) {
                return Err(format!("cell {id}: its `{}` is another scene's", parameter.group.name()));
            }
            if !is_possible_value(parameter, value) {
                let cause = parameter.check(value.base(), names).and(parameter.check(value.effective(), names)).err();
                return Err(format!("cell {id}: {}", cause.unwrap_or_default()));
            }
        }
        if !Contents::of(world, entity).is_valid(names.species.len()) {
            return Err(format!(
                "cell {id}: an amount is negative or not finite, or its organelles do not fit into it"
            ));
        }
    }
    Ok(())
}

fn audit_fixed_compartments(around: Surroundings) -> Result<(), String> {
    let names = &around.model.names;
    for &entity in &around.tree.compartments {
        let amounts = amounts_of(around.entities, entity);
        let volume = around.entities.get::<Fixed>(entity).map_or(0.0, Fixed::volume);
        Range::POSITIVE.check("volume", volume)?;
        if amounts.len() != names.species.len() || !amounts.iter().all(is_amount) {
            return Err(format!("an amount in `{}` is negative or not finite", name_of(around.entities, entity)));
        }
    }
    let holder = &names.fixed[around.model.chemistry.lattice];
    if name_of(around.entities, around.tree.holder_of_lattice) != holder {
        return Err(format!("`{holder}` has been given another's `Compartment`"));
    }
    Ok(())
}

fn audit_fields(around: Surroundings) -> Result<(), String> {
    let Some(fields) = around.fields else { return Ok(()) };
    match fields
        .names()
        .iter()
        .zip(&fields.arrays)
        .find(|(name, values)| !are_concentrations(values, fields.is_signed(name)))
    {
        Some((name, _)) => Err(format!("the field `{name}` has a value that is negative or not finite")),
        None => Ok(()),
    }
}

pub fn is_possible_cell(identity: &Identity, heading: Option<&Heading>, step: u32, last_id: u32) -> bool {
    identity.id <= last_id
        && identity.born <= step
        && identity.generation < last_id
        && identity.parent < identity.id
        && heading.is_none_or(Heading::is_possible)
}

pub fn is_possible_value(parameter: Parameter, value: Value) -> bool {
    [value.base(), value.effective()].into_iter().all(|number| match parameter.group {
        Group::Custom => true,
        // A host can write any number into such a component, and a stage that cannot work with it says so.
        group if !group.fixed_members().is_empty() => !number.is_nan(),
        _ => parameter.range().check("", number).is_ok(),
    })
}

/// Finite, and unless the field is signed, below zero by no more than a solver's rounding.
pub fn are_concentrations(values: &[f64], is_signed: bool) -> bool {
    let highest = values.iter().copied().fold(0.0, f64::max);
    values.iter().all(|&value| value.is_finite() && (is_signed || value >= -1e-9 * highest))
}
