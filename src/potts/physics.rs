//! Copies the cells' components to where the sweep reads them.

use bevy_ecs::prelude::*;
use morula_potts::PackedLattice;
use morula_potts::physics::Physics;
use morula_scene::model::parameter::Group;
use morula_scene::model::{ActMean, Kind, Model};

use crate::cells::Cell;
use crate::cells::behaviours::{Act, Adhesion, Perimeter, Volume};
use crate::cells::value::Value;

pub type Parts = (
    &'static Cell,
    Option<&'static Volume>,
    Option<&'static Perimeter>,
    Option<&'static Act>,
    Option<&'static Adhesion>,
);
pub type AnyChanged = Or<(Changed<Cell>, Changed<Volume>, Changed<Perimeter>, Changed<Act>, Changed<Adhesion>)>;

pub fn of_model(model: &Model, revision: u64, lattice: &PackedLattice) -> Physics {
    let of_kind = |kind: &Kind| by_owner(model, kind.values_of(Group::Adhesion)).to_vec();
    let adhesions: Vec<_> = model.kinds.iter().map(of_kind).collect();
    Physics::new(model.temperature, model.act_mean == ActMean::Geometric, &adhesions, revision, &lattice.grid)
}

fn by_owner(model: &Model, listed: impl Iterator<Item = (u32, f64)>) -> smallvec::SmallVec<[f64; 16]> {
    let mut energies = smallvec::smallvec![0.0; model.kinds.len() + 1];
    listed.for_each(|(owner, energy)| energies[owner as usize] = energy);
    energies
}

/// Copies cells' effective parameters to where the sweep reads them: those of `changed`, or of `all` if need be.
pub fn follow(
    physics: &mut Physics,
    lattice: &mut PackedLattice,
    model: &Model,
    all: &Query<Parts>,
    changed: Option<&Query<Parts, AnyChanged>>,
) -> Result<(), String> {
    let was_by_cell = physics.adhesions.is_by_cell();
    match changed {
        Some(changed) => changed.iter().try_for_each(|parts| follow_cell(physics, lattice, model, parts))?,
        None => all.iter().try_for_each(|parts| follow_cell(physics, lattice, model, parts))?,
    }
    if physics.adhesions.is_by_cell() && !was_by_cell {
        all.iter().try_for_each(|parts| follow_cell(physics, lattice, model, parts))?;
    }
    Ok(())
}

fn follow_cell(
    physics: &mut Physics,
    lattice: &mut PackedLattice,
    model: &Model,
    (cell, volume, perimeter, act, adhesion): bevy_ecs::query::ROQueryItem<Parts>,
) -> Result<(), String> {
    // A host can write anything into a component.
    let checked = |group: Group, values: Option<[Value; 2]>| -> Result<[f64; 2], String> {
        let [first, second] = values.unwrap_or_default();
        let one = |key: u32, value: Value| {
            group.key(key).check(value.effective, &model.names).map_err(|cause| format!("cell {}: {cause}", cell.id()))
        };
        Ok([one(0, first)?, one(1, second)?])
    };
    let tally = &mut lattice.tallies[cell.slot()];
    [tally.volume_target, tally.volume_strength] = checked(Group::Volume, volume.map(|v| [v.target, v.strength]))?;
    [tally.perimeter_target, tally.perimeter_strength] =
        checked(Group::Perimeter, perimeter.map(|p| [p.target, p.strength]))?;
    let [max, strength] = checked(Group::Act, act.map(|act| [act.max, act.strength]))?;
    tally.act_max = max.round() as u32;
    tally.act_scale = if tally.act_max == 0 { 0.0 } else { strength / f64::from(tally.act_max) };
    tally.connected = model.kinds[cell.kind_index()].connected;
    physics.shaped |= tally.perimeter_strength > 0.0 || tally.act_scale > 0.0;
    lattice.highest_activity = lattice.highest_activity.max(tally.act_max);

    let energies = by_owner(model, adhesion.into_iter().flat_map(|adhesion| adhesion.0.effective()));
    physics.set_adhesion(lattice, cell.slot(), &energies);
    Ok(())
}
