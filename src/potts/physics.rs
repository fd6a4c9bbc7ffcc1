//! What the sweep derives from the model and from the cells' components.

use bevy_ecs::prelude::*;

use super::adhesion::Adhesions;
use super::metropolis::Metropolis;
use super::registers::{self, Near, Row};
use crate::cells::Cell;
use crate::cells::behaviours::{Act, Adhesion, Perimeter, Volume};
use crate::cells::value::Value;
use crate::lattice::Lattice;
use crate::lattice::grid::Grid;
use crate::model::parameter::Group;
use crate::model::space::Point;
use crate::model::{ActMean, Model};
use crate::vector;

pub struct Physics {
    pub revision: u64,
    pub metropolis: Metropolis,
    pub adhesions: Adhesions,
    pub geometric: bool,
    /// Whether any cell has had a perimeter or Act term. Without, the sweep leaves both out.
    pub shaped: bool,
    /// From source to target, for each copy neighbour as the source.
    pub directions: Vec<[f64; 3]>,
    /// How the vector path loads the contact and perimeter neighbours: as `near` if it can, or else by `rows`.
    pub near: Option<Near>,
    pub rows: Vec<Row>,
    pub copy_bits: Option<u32>,
    pub copy_offsets: Vec<[i32; 8]>,
}

pub type Parts = (
    &'static Cell,
    Option<&'static Volume>,
    Option<&'static Perimeter>,
    Option<&'static Act>,
    Option<&'static Adhesion>,
);
pub type AnyChanged = Or<(Changed<Cell>, Changed<Volume>, Changed<Perimeter>, Changed<Act>, Changed<Adhesion>)>;

impl Physics {
    pub fn new(model: &Model, revision: u64, grid: &Grid) -> Physics {
        let direction = |step: &Point| vector::unit(step.map(|d| f64::from(-d))).unwrap_or_default();
        Physics {
            revision,
            metropolis: Metropolis::new(model.temperature),
            adhesions: Adhesions::of_kinds(model),
            geometric: model.act_mean == ActMean::Geometric,
            shaped: false,
            directions: grid.copy.steps.iter().map(direction).collect(),
            near: Near::of(grid),
            rows: Row::all(grid),
            copy_bits: registers::bits(&grid.copy, grid),
            copy_offsets: registers::in_eights(&grid.copy.offsets),
        }
    }

    /// Copies cells' effective parameters to where the sweep reads them: those of `changed`, or of `all` if need be.
    pub fn follow(
        &mut self,
        lattice: &mut Lattice,
        model: &Model,
        all: &Query<Parts>,
        changed: Option<&Query<Parts, AnyChanged>>,
    ) -> Result<(), String> {
        let was_by_cell = self.adhesions.is_by_cell();
        match changed {
            Some(changed) => changed.iter().try_for_each(|parts| self.follow_cell(lattice, model, parts))?,
            None => all.iter().try_for_each(|parts| self.follow_cell(lattice, model, parts))?,
        }
        if self.adhesions.is_by_cell() && !was_by_cell {
            all.iter().try_for_each(|parts| self.follow_cell(lattice, model, parts))?;
        }
        Ok(())
    }

    fn follow_cell(
        &mut self,
        lattice: &mut Lattice,
        model: &Model,
        (cell, volume, perimeter, act, adhesion): bevy_ecs::query::ROQueryItem<Parts>,
    ) -> Result<(), String> {
        // A host can write anything into a component.
        let checked = |group: Group, values: Option<[Value; 2]>| -> Result<[f64; 2], String> {
            let [first, second] = values.unwrap_or_default();
            let one = |key: u32, value: Value| {
                group
                    .key(key)
                    .check(value.effective, &model.names)
                    .map_err(|cause| format!("cell {}: {cause}", cell.id()))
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
        self.shaped |= tally.perimeter_strength > 0.0 || tally.act_scale > 0.0;
        lattice.highest_activity = lattice.highest_activity.max(tally.act_max);

        let adhesion = adhesion.map(|adhesion| &adhesion.0);
        if !self.adhesions.is_by_cell() && !self.adhesions.covers(lattice.tenants[cell.slot()].label, adhesion) {
            self.adhesions.go_by_cell();
        }
        if self.adhesions.is_by_cell() {
            self.adhesions.set_cell(cell.slot(), lattice.tenants.len(), adhesion);
        }
        Ok(())
    }
}
