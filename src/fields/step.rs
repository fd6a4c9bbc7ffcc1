//! The Fields stage: gathers each owner's coefficients, and has the solver take the step.

use bevy_ecs::prelude::*;
use morula_potts::PackedLattice;
use morula_potts::lattice::label::{Slot, slot_of};
use morula_scene::model::FieldSpec;
use morula_solve::diffusion::{Coefficients, Equation, Failure, FieldSolver, Owners, Shape};

use super::Fields;
use crate::cells::Cell;
use crate::cells::behaviours::{Decay, Diffusion, Secretion, Uptake};
use crate::cells::value::Values;
use crate::error::{Error, Result};
use crate::pixels::Lattice;
use crate::schedule::Clock;
use crate::schedule::setup::{Setup, Workers};

/// The cells that act on any field.
type Actors<'w, 's> =
    Query<'w, 's, (&'static Cell, AnyOf<(&'static Secretion, &'static Uptake, &'static Diffusion, &'static Decay)>)>;

struct SlotsOfSites<'a>(&'a PackedLattice);

impl Owners for SlotsOfSites<'_> {
    fn row(&self, row: usize) -> impl Iterator<Item = Slot> {
        self.0.labels()[self.0.grid().row(row)].iter().map(|&label| slot_of(label))
    }
}

pub fn diffuse(
    mut fields: ResMut<Fields>,
    lattice: Res<Lattice>,
    cells: Actors,
    setup: Res<Setup>,
    clock: Res<Clock>,
    workers: Res<Workers>,
    mut solver: Local<FieldSolver>,
) -> Result<()> {
    let model = &setup.model;
    for (field, (name, spec)) in model.names.fields.iter().zip(&model.fields).enumerate() {
        let equation = Equation {
            shape: Shape::of(&model.space),
            owners: &SlotsOfSites(&lattice.packed),
            coefficients: &coefficients_by_slot(field, spec, &cells, lattice.packed.slots()),
            edges: spec.edges,
        };
        let is_species = model.names.species.contains(name);
        let total_before = is_species.then(|| fields.total(field));
        solver.step(&equation, &mut fields.arrays[field], workers.threads()).map_err(|failure| {
            let cause = match failure {
                Failure::RanAway => format!("the field `{name}` has run away to infinity"),
                Failure::Unsolved => format!("the field `{name}` cannot be solved to 1% with these coefficients"),
            };
            Error::Run { step: clock.step, cause }
        })?;
        if let Some(total_before) = total_before {
            fields.net_sources[field] += fields.total(field) - total_before;
        }
    }
    Ok(())
}

fn coefficients_by_slot(field: usize, spec: &FieldSpec, cells: &Actors, slots: usize) -> Vec<Coefficients> {
    let medium = Coefficients { diffusion: spec.diffusion, loss: spec.decay, secretion: 0.0 };
    let effective = |values: &Values| values.get(field as u32).map(|value| value.effective);
    let mut by_slot = vec![medium; slots];
    for (cell, (secretion, uptake, diffusion, decay)) in cells {
        let decay = decay.and_then(|decay| effective(&decay.0)).unwrap_or(spec.decay);
        let uptake = uptake.and_then(|uptake| effective(&uptake.0)).unwrap_or(0.0);
        by_slot[cell.slot()] = Coefficients {
            diffusion: diffusion.and_then(|diffusion| effective(&diffusion.0)).unwrap_or(spec.diffusion),
            loss: decay + uptake,
            secretion: secretion.and_then(|secretion| effective(&secretion.0)).unwrap_or(0.0),
        };
    }
    by_slot
}
