//! Diffusing fields: `dc/dt = div(D grad c) - (decay + uptake) c + secretion` on the lattice's sites.

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use morula_base::space::{Space, points};
use morula_base::vector;
use morula_potts::PackedLattice;
use morula_potts::lattice::grid::beside;
use morula_potts::lattice::label::{OUTSIDE, Slot, slot_of};
use morula_scene::model::Model;
use morula_solve::diffusion::free;
use morula_solve::diffusion::shape::{self, Shape};
use morula_solve::diffusion::varied::{Coefficients, Owners, Workspace};

use crate::cells::Cell;
use crate::cells::behaviours::{Decay, Diffusion, Secretion, Uptake};
use crate::error::{Error, Result};
use crate::pixels::Lattice;
use crate::schedule::setup::RunId;
use crate::schedule::setup::Setup;
use crate::schedule::setup::Workers;
use crate::schedule::{Clock, Stage, Step};

/// Past this a field is uniform to every digit that matters, and the solvers would lose theirs.
const FASTEST_DIFFUSION: f64 = 1e12;

/// The concentrations of the scene's fields, each in the order of an array indexed `[z, y, x]`.
#[derive(Resource)]
pub struct Fields {
    pub(crate) run: RunId,
    names: Vec<String>,
    pub(crate) arrays: Vec<Vec<f64>>,
    /// What secretion, uptake, decay and held edges have added to each field that is also a species.
    pub(crate) net_sources: Vec<f64>,
}

impl Fields {
    pub(crate) fn new(run: RunId, model: &Model) -> Fields {
        let start = |spec: &morula_scene::model::FieldSpec| {
            let linear = |at: [i32; 3]| (spec.initial + vector::dot(spec.gradient, at.map(f64::from))).max(0.0);
            let mut values: Vec<f64> = points([0; 3], model.space.size).map(linear).collect();
            spec.listed.iter().for_each(|&(site, value)| values[site] = value);
            values
        };
        let names = model.names.fields.iter().cloned().collect();
        Fields {
            run,
            names,
            arrays: model.fields.iter().map(start).collect(),
            net_sources: vec![0.0; model.fields.len()],
        }
    }

    /// Stands in for fields that a host has removed.
    pub(crate) fn of_no_run() -> Fields {
        Fields { run: RunId::new(), names: Vec::new(), arrays: Vec::new(), net_sources: Vec::new() }
    }

    /// The fields' names, as the scene lists them.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// A field's concentrations.
    pub fn get(&self, name: &str) -> Option<&[f64]> {
        Some(&self.arrays[self.names.iter().position(|own| own == name)?])
    }

    /// The same, to change. Keep them finite and not negative.
    pub fn get_mut(&mut self, name: &str) -> Option<&mut [f64]> {
        Some(&mut self.arrays[self.names.iter().position(|own| own == name)?])
    }

    pub(crate) fn values(&self, field: usize) -> &[f64] {
        &self.arrays[field]
    }

    pub(crate) fn total(&self, field: usize) -> f64 {
        shape::sum(&self.arrays[field])
    }

    pub(crate) fn mean_in_cell(&self, field: usize, lattice: &PackedLattice, slot: Slot) -> f64 {
        let (mut sum, own) = (0.0, lattice.occupant(slot).label);
        lattice.for_each_row(slot, |first, _, labels| {
            let values = &self.arrays[field][lattice.space().raster(lattice.grid().point(first))..];
            labels.iter().zip(values).filter(|site| *site.0 == own).for_each(|site| sum += site.1);
        });
        sum / lattice.volume(slot).max(1.0)
    }

    /// The field's amount on the sites of each slot, the medium's included.
    pub(crate) fn amounts_by_slot(&self, field: usize, lattice: &PackedLattice) -> Vec<f64> {
        let mut amounts = vec![0.0; lattice.slots()];
        for (row, values) in lattice.grid().rows().zip(self.arrays[field].chunks(lattice.size()[0] as usize)) {
            lattice.labels()[row].iter().zip(values).for_each(|(&label, value)| amounts[slot_of(label)] += value);
        }
        amounts
    }

    /// Multiplies each site by its slot's first number and adds the second.
    pub(crate) fn change_by_slot(&mut self, field: usize, lattice: &PackedLattice, changes: &[[f64; 2]]) {
        for (row, values) in lattice.grid().rows().zip(self.arrays[field].chunks_mut(lattice.size()[0] as usize)) {
            for (&label, value) in lattice.labels()[row].iter().zip(values) {
                *value = *value * changes[slot_of(label)][0] + changes[slot_of(label)][1];
            }
        }
    }
}

struct SlotsOfSites<'a>(&'a PackedLattice);

impl Owners for SlotsOfSites<'_> {
    fn space(&self) -> &Space {
        self.0.space()
    }

    fn row(&self, row: usize) -> impl Iterator<Item = Slot> {
        self.0.labels()[self.0.grid().row(row)].iter().map(|&label| slot_of(label))
    }

    fn row_beside(&self, row: usize, axis: usize) -> impl Iterator<Item = Option<Slot>> {
        let sites = self.0.grid().row(row);
        let labels = &self.0.labels()[beside(sites.start, self.0.grid().stride[axis] as i32)..][..sites.len()];
        labels.iter().map(|&label| (label != OUTSIDE).then(|| slot_of(label)))
    }

    fn at(&self, position: [i32; 3]) -> Slot {
        self.0.slot_at(self.0.grid().site(position))
    }
}

type Effects = AnyOf<(&'static Secretion, &'static Uptake, &'static Diffusion, &'static Decay)>;

#[derive(SystemParam)]
struct Inputs<'w, 's> {
    fields: ResMut<'w, Fields>,
    lattice: Res<'w, Lattice>,
    setup: Res<'w, Setup>,
    clock: Res<'w, Clock>,
    crew: Res<'w, Workers>,
    cells: Query<'w, 's, (&'static Cell, Effects)>,
}

pub(crate) fn plugin(app: &mut App) {
    let has_fields = |setup: Res<Setup>| !setup.model.fields.is_empty();
    app.add_systems(Step, Stage::Fields.runs(diffuse).run_if(has_fields));
}

fn diffuse(mut inputs: Inputs, mut workspace: Local<Workspace>) -> Result<()> {
    let (model, lattice, crew) = (&inputs.setup.model, &inputs.lattice.packed, inputs.crew.threads());
    let shape = Shape::of(&model.space);
    for (field, (name, spec)) in model.names.fields.iter().zip(&model.fields).enumerate() {
        let medium =
            Coefficients { diffusion: spec.diffusion.min(FASTEST_DIFFUSION), loss: spec.decay, secretion: 0.0 };
        let mut by_owner = Vec::new();
        for (cell, (secretion, uptake, diffusion, decay)) in &inputs.cells {
            let own = |values: Option<&crate::cells::value::Values>, usual: f64| {
                values.and_then(|v| v.get(field as u32)).map_or(usual, |v| v.effective)
            };
            let owner = Coefficients {
                diffusion: own(diffusion.map(|d| &d.0), spec.diffusion).min(FASTEST_DIFFUSION),
                loss: own(decay.map(|d| &d.0), spec.decay) + own(uptake.map(|u| &u.0), 0.0),
                secretion: own(secretion.map(|s| &s.0), 0.0),
            };
            if owner != medium {
                by_owner.resize(lattice.slots(), medium);
                by_owner[cell.slot()] = owner;
            }
        }
        let is_free = by_owner.is_empty() && spec.edges == [[None; 2]; 3];
        let before = model.names.species.contains(name).then(|| inputs.fields.total(field));
        let values = &mut inputs.fields.arrays[field];
        if is_free {
            free::step(values, &mut workspace.spare, shape, medium.diffusion, medium.loss, crew);
        } else {
            by_owner.resize(lattice.slots(), medium);
            workspace.step(values, &SlotsOfSites(lattice), &by_owner, spec.edges, crew);
        }
        if before.is_some() || !is_free {
            let after = inputs.fields.total(field);
            inputs.fields.net_sources[field] += before.map_or(0.0, |before| after - before);
            if after.is_nan() || after > 1e140 {
                return Err(Error::Run {
                    step: inputs.clock.step,
                    cause: format!("the field `{name}` has run away to infinity"),
                });
            }
        }
    }
    Ok(())
}
