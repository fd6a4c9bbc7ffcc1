//! Diffusing fields: `dc/dt = div(D grad c) - (decay + uptake) c + secretion + reaction` on the lattice's sites.

pub(crate) mod first_values;
pub(crate) mod gradient;
mod pulses;
mod reactions;
mod sites;
mod split;
pub(crate) mod step;

use bevy_ecs::prelude::*;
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
    let diffuse = (Stage::Fields.runs(accept_edits).run_if(is_edited), Stage::Fields.runs(step::solve_fields)).chain();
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
    are_signed: Vec<bool>,
    pub(crate) arrays: Vec<Vec<f64>>,
    /// What secretion, uptake, decay, its `reaction` and the edges have added to each field that is also a species.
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
            are_signed: model.fields.iter().map(|spec| spec.is_signed).collect(),
            arrays: model.fields.iter().map(|spec| first_values::plain(spec, &model.space)).collect(),
            net_sources: vec![0.0; model.fields.len()],
            is_edited: false,
        }
    }

    /// Stands in for fields that a host has removed.
    pub(crate) fn of_no_run() -> Fields {
        Fields {
            run: RunId::new(),
            names: Vec::new(),
            are_signed: Vec::new(),
            arrays: Vec::new(),
            net_sources: Vec::new(),
            is_edited: false,
        }
    }

    /// The fields' names, as the scene lists them.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// A field's concentrations.
    pub fn get(&self, name: &str) -> Option<&[f64]> {
        Some(&self.arrays[self.names.iter().position(|own| own == name)?])
    }

    /// Whether there is such a field, and the scene lets its values be negative.
    pub fn is_signed(&self, name: &str) -> bool {
        self.names.iter().zip(&self.are_signed).any(|(own, &is_signed)| own == name && is_signed)
    }

    /// A field's concentrations, to change. A value that is not finite ends the run, and so does a negative one unless
    /// the field is `signed`.
    pub fn get_mut(&mut self, name: &str) -> Option<&mut [f64]> {
        self.is_edited = true;
        Some(&mut self.arrays[self.names.iter().position(|own| own == name)?])
    }

    pub(crate) fn check_edits(&self) -> Result<(), String> {
        if !self.is_edited {
            return Ok(());
        }
        for ((name, values), &is_signed) in self.names.iter().zip(&self.arrays).zip(&self.are_signed) {
            if let Some(value) = values.iter().find(|&&value| !((is_signed || value >= 0.0) && value.is_finite())) {
                let wanted = if is_signed { "finite" } else { "finite and not negative" };
                return Err(format!("the field `{name}` has been set to {value}; it must be {wanted}"));
            }
            if diffusion::sum_of_sizes(values) > FieldSpec::HIGHEST_TOTAL {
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
            for (&label, &value) in labels.iter().zip(values) {
                // A branch here would be a coin toss.
                sum += f64::from_bits(value.to_bits() * u64::from(label == own));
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
