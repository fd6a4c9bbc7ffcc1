//! Copies the model's numbers and the cells' components to where the sweep reads them.

use bevy_ecs::prelude::*;
use bevy_ecs::query::ROQueryItem;
use bevy_ecs::system::SystemParam;
use morula_potts::{CellParameters, PackedLattice, Physics};
use morula_scene::model::mechanics::Connected;
use morula_scene::model::parameter::Group;
use morula_scene::model::{ActMean, Kind, Model};
use smallvec::SmallVec;

use crate::cells::Cell;
use crate::cells::behaviours::{Act, Adhesion, Perimeter, Temperature, Volume};
use crate::cells::value::Value;
use crate::error::Result;
use crate::schedule::ThisStep;

type Parts = (
    &'static Cell,
    Option<&'static Volume>,
    Option<&'static Perimeter>,
    Option<&'static Act>,
    Option<&'static Adhesion>,
    Option<&'static Temperature>,
);
type AnyChanged =
    Or<(Changed<Cell>, Changed<Volume>, Changed<Perimeter>, Changed<Act>, Changed<Adhesion>, Changed<Temperature>)>;

#[derive(SystemParam)]
pub struct SweepParameters<'w, 's> {
    all: Query<'w, 's, Parts>,
    changed: Query<'w, 's, Parts, AnyChanged>,
    /// That of the model that was last copied.
    revision: Local<'s, Option<u64>>,
}

impl SweepParameters<'_, '_> {
    /// Copies what has changed since the last call.
    pub fn copy_to(&mut self, lattice: &mut PackedLattice, this: &ThisStep) -> Result<()> {
        let model = this.model();
        let is_new_model = self.revision.replace(this.setup.sweep_revision) != Some(this.setup.sweep_revision);
        let copied = if is_new_model {
            lattice.set_physics(&physics(model));
            self.all.iter().try_for_each(|parts| copy_cell(lattice, model, parts))
        } else {
            lattice.set_temperature(model.temperature);
            self.changed.iter().try_for_each(|parts| copy_cell(lattice, model, parts))
        };
        copied.map_err(|cause| this.clock.error(cause))
    }
}

fn physics(model: &Model) -> Physics {
    let of_kind = |kind: &Kind| by_owner(model, kind.values_of(Group::Adhesion)).to_vec();
    Physics {
        temperature: model.temperature,
        geometric_mean: model.act_mean == ActMean::Geometric,
        adhesion: model.kinds.iter().map(of_kind).collect(),
    }
}

/// J against the medium and every kind. A component from another world may list more, which are left out.
fn by_owner(model: &Model, listed: impl Iterator<Item = (u32, f64)>) -> SmallVec<[f64; 16]> {
    let mut energies = smallvec::smallvec![0.0; model.kinds.len() + 1];
    for (owner, energy) in listed {
        if let Some(entry) = energies.get_mut(owner as usize) {
            *entry = energy;
        }
    }
    energies
}

fn copy_cell(
    lattice: &mut PackedLattice,
    model: &Model,
    (cell, volume, perimeter, act, adhesion, temperature): ROQueryItem<Parts>,
) -> Result<(), String> {
    // A host can write anything into a component.
    let checked = |group: Group, key: u32, value: Value| {
        group.key(key).check(value.effective, &model.names).map_err(|cause| format!("cell {}: {cause}", cell.id()))
    };
    let adhesion = by_owner(model, adhesion.into_iter().flat_map(|adhesion| adhesion.0.effective()));
    let connected = match model.kinds[cell.kind_index()].connected {
        Connected::No => morula_potts::Connected::No,
        Connected::Corners => morula_potts::Connected::Corners,
        Connected::Faces => morula_potts::Connected::Faces,
    };
    let mut parameters = CellParameters { adhesion: &adhesion, connected, ..CellParameters::default() };
    if let Some(temperature) = temperature.and_then(|temperature| temperature.0.get(0)) {
        parameters.temperature = Some(checked(Group::Temperature, 0, temperature)?);
    }
    if let Some(volume) = volume {
        parameters.volume_target = checked(Group::Volume, 0, volume.target)?;
        parameters.volume_strength = checked(Group::Volume, 1, volume.strength)?;
    }
    if let Some(perimeter) = perimeter {
        parameters.perimeter_target = checked(Group::Perimeter, 0, perimeter.target)?;
        parameters.perimeter_strength = checked(Group::Perimeter, 1, perimeter.strength)?;
    }
    if let Some(act) = act {
        parameters.act_max = checked(Group::Act, 0, act.max)?.round() as u32;
        parameters.act_strength = checked(Group::Act, 1, act.strength)?;
    }
    lattice.set_parameters(cell.slot(), &parameters);
    Ok(())
}
