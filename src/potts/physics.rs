//! What the sweep derives from the model and from the cells' components.

use bevy_ecs::prelude::*;

use super::adhesion::Adhesions;
use super::metropolis::Metropolis;
use crate::cells::Cell;
use crate::cells::behaviours::{Act, Adhesion, Perimeter, Volume};
use crate::cells::value::Value;
use crate::lattice::Lattice;
use crate::lattice::grid::{Grid, Neighbourhood};
use crate::model::parameter::Group;
use crate::model::space::Point;
use crate::model::{ActMean, Model};
use crate::vector;

/// The Moore neighbours in the order in which the vector path loads them: a ring of eight in each plane (own, below,
/// above), then the two poles.
pub fn lane_step(register: usize, lane: usize) -> Option<Point> {
    const RING: [[i32; 2]; 8] = [[-1, -1], [0, -1], [1, -1], [-1, 0], [-1, 1], [0, 1], [1, 1], [1, 0]];
    match register {
        0..3 => Some([RING[lane][0], RING[lane][1], [0, -1, 1][register]]),
        _ => [-1, 1].get(lane).map(|&z| [0, 0, z]),
    }
}

/// All ones in the lanes that belong to a neighbourhood; `None` if it reaches past Moore's.
fn lanes(neighbourhood: &Neighbourhood, grid: &Grid) -> Option<[[i32; 8]; 4]> {
    let holds = |register, lane| lane_step(register, lane).is_some_and(|step| neighbourhood.steps.contains(&step));
    (neighbourhood.steps.len() <= grid.moore.steps.len())
        .then(|| std::array::from_fn(|register| std::array::from_fn(|lane| -i32::from(holds(register, lane)))))
}

fn as_bits(lanes: [[i32; 8]; 4]) -> u32 {
    lanes.as_flattened().iter().enumerate().map(|(bit, &lane)| (lane as u32 & 1) << bit).sum()
}

pub struct Physics {
    pub revision: u64,
    pub metropolis: Metropolis,
    pub adhesions: Adhesions,
    pub geometric: bool,
    /// Whether any cell has had a perimeter or Act term. Without, the sweep leaves both out.
    pub shaped: bool,
    /// From source to target, for each copy neighbour as the source.
    pub directions: Vec<[f64; 3]>,
    pub contact_lanes: Option<[[i32; 8]; 4]>,
    pub perimeter_bits: Option<u32>,
    pub copy_bits: Option<u32>,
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
            contact_lanes: lanes(&grid.contact, grid),
            perimeter_bits: lanes(&grid.perimeter, grid).map(as_bits),
            copy_bits: lanes(&grid.copy, grid).map(as_bits),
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
