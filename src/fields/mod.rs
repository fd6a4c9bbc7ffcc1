//! Diffusing fields: `dc/dt = div(D grad c) - (decay + uptake) c + secretion` on the lattice's sites.

pub(crate) mod gradient;
mod step;

use bevy_ecs::prelude::*;
use morula_base::space::{Space, points};
use morula_base::vector;
use morula_potts::PackedLattice;
use morula_potts::lattice::label::{Slot, slot_of};
use morula_scene::model::{FieldSpec, Model};
use morula_solve::diffusion;

use crate::error::Result;
use crate::schedule::optional::Systems;
use crate::schedule::setup::RunId;
use crate::schedule::{Clock, Publishing, Stage};

pub(crate) fn systems() -> Systems {
    // A host's edits are checked before the solver reads them, and before any output does.
    let is_edited = |fields: Option<Res<Fields>>| fields.is_some_and(|fields| fields.is_edited);
    let diffuse = (Stage::Fields.runs(accept_edits).run_if(is_edited), Stage::Fields.runs(step::diffuse)).chain();
    (diffuse, Stage::Publish.runs(accept_edits).in_set(Publishing::Fields).run_if(is_edited)).into_configs()
}

fn accept_edits(mut fields: ResMut<Fields>, clock: Res<Clock>) -> Result<()> {
    fields.check_edits().map_err(|cause| clock.error(cause))?;
    fields.is_edited = false;
    Ok(())
}

/// The concentrations of the scene's fields, each in the order of an array indexed `[z, y, x]`.
#[derive(Resource)]
pub struct Fields {
    pub(crate) run: RunId,
    names: Vec<String>,
    pub(crate) arrays: Vec<Vec<f64>>,
    /// What secretion, uptake, decay and held edges have added to each field that is also a species.
    pub(crate) net_sources: Vec<f64>,
    /// Whether a host may have changed values since they were last checked.
    is_edited: bool,
}

impl Fields {
    pub(crate) fn new(run: RunId, model: &Model) -> Fields {
        let names = model.names.fields.iter().cloned().collect();
        Fields {
            run,
            names,
            arrays: model.fields.iter().map(|spec| first_values(spec, &model.space)).collect(),
            net_sources: vec![0.0; model.fields.len()],
            is_edited: false,
        }
    }

    /// Stands in for fields that a host has removed.
    pub(crate) fn of_no_run() -> Fields {
        Fields { run: RunId::new(), names: Vec::new(), arrays: Vec::new(), net_sources: Vec::new(), is_edited: false }
    }

    /// The fields' names, as the scene lists them.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// A field's concentrations.
    pub fn get(&self, name: &str) -> Option<&[f64]> {
        Some(&self.arrays[self.names.iter().position(|own| own == name)?])
    }

    /// The same, to change. A value that is negative or not finite ends the run.
    pub fn get_mut(&mut self, name: &str) -> Option<&mut [f64]> {
        self.is_edited = true;
        Some(&mut self.arrays[self.names.iter().position(|own| own == name)?])
    }

    pub(crate) fn check_edits(&self) -> Result<(), String> {
        if !self.is_edited {
            return Ok(());
        }
        for (name, values) in self.names.iter().zip(&self.arrays) {
            if let Some(value) = values.iter().find(|&&value| !(value >= 0.0 && value.is_finite())) {
                return Err(format!("the field `{name}` has been set to {value}; it must be finite and not negative"));
            }
            if diffusion::sum(values) > FieldSpec::HIGHEST_TOTAL {
                return Err(format!("the field `{name}` has been set so high that its total would overflow"));
            }
        }
        Ok(())
    }

    pub(crate) fn values(&self, field: usize) -> &[f64] {
        &self.arrays[field]
    }

    pub(crate) fn total(&self, field: usize) -> f64 {
        diffusion::sum(&self.arrays[field])
    }

    pub(crate) fn mean_in_cell(&self, field: usize, lattice: &PackedLattice, slot: Slot) -> f64 {
        let own = lattice.occupant(slot).label;
        let mut sum = 0.0;
        lattice.for_each_row(slot, |first, _, labels| {
            let values = &self.arrays[field][lattice.space().raster(lattice.grid().point(first))..];
            for (_, value) in labels.iter().zip(values).filter(|&(&label, _)| label == own) {
                sum += value;
            }
        });
        sum / lattice.volume(slot).max(1.0)
    }

    /// The field's amount on the sites of each slot, the medium's included.
    pub(crate) fn amounts_by_slot(&self, field: usize, lattice: &PackedLattice) -> Vec<f64> {
        let mut amounts = vec![0.0; lattice.slots()];
        for (row, values) in lattice.grid().rows().zip(self.arrays[field].chunks(lattice.size()[0] as usize)) {
            for (&label, value) in lattice.labels()[row].iter().zip(values) {
                amounts[slot_of(label)] += value;
            }
        }
        amounts
    }

    /// Multiplies each site by its slot's first number and adds the second.
    pub(crate) fn change_by_slot(&mut self, field: usize, lattice: &PackedLattice, changes: &[[f64; 2]]) {
        for (row, values) in lattice.grid().rows().zip(self.arrays[field].chunks_mut(lattice.size()[0] as usize)) {
            for (&label, value) in lattice.labels()[row].iter().zip(values) {
                let [factor, added] = changes[slot_of(label)];
                *value = *value * factor + added;
            }
        }
    }
}

fn first_values(spec: &FieldSpec, space: &Space) -> Vec<f64> {
    let linear = |at: [i32; 3]| (spec.initial + vector::dot(spec.gradient, at.map(f64::from))).max(0.0);
    let mut values: Vec<f64> = points([0; 3], space.size).map(linear).collect();
    for &(site, value) in spec.listed.iter() {
        values[site] = value;
    }
    values
}
