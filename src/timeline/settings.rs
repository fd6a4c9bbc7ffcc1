//! Changing the scene during a run: the model is edited, and the world follows in what that has changed.

use bevy_ecs::prelude::*;
use morula_potts::lattice::label::{Slot, kind_number};
use morula_scene::Setting;
use morula_scene::model::changes::KindChanges;
use morula_scene::model::{KindIndex, Model};

use crate::cells::sample::{Draws, Pending};
use crate::cells::value::Value;
use crate::cells::{Roster, behaviours};
use crate::compartments;
use crate::error::Result;
use crate::pixels::Lattice;
use crate::schedule::Clock;
use crate::schedule::setup::{self, Setup};

/// Makes the settings. If any is wrong, nothing changes.
///
/// Whoever holds on to the model across this call has it copied.
pub fn set(world: &mut World, settings: &[Setting]) -> Result<()> {
    let setup = world.resource_mut::<Setup>().into_inner();
    let changes = setup.scene.0.change(&mut setup.model, settings)?;
    setup.revision = setup::new_revision();
    if changes.sweep {
        setup.sweep_revision = setup.revision;
    }
    let model = setup::model(world);
    let mut clock = world.resource_mut::<Clock>();
    clock.last_step = model.steps;
    clock.stopped &= model.stop.is_some();
    compartments::follow_model(world, &model, &changes);
    for (&kind, changes) in &changes.kinds {
        follow_kind(world, &model, kind, changes);
    }
    Ok(())
}

/// By id. The lattice's labels are quicker to go through than the cells' entities.
fn living_of_kind(world: &World, kind: usize) -> Vec<(u32, Slot)> {
    let count = world.resource::<Roster>().by_kind[kind] as usize;
    let packed = &world.resource::<Lattice>().packed;
    let slots = packed.occupied().filter(|&slot| kind_number(packed.occupant(slot).label) == kind + 1);
    let mut cells: Vec<_> = slots.take(count).map(|slot| (packed.id(slot), slot)).collect();
    cells.sort_unstable();
    cells
}

fn follow_kind(world: &mut World, model: &Model, index: usize, changes: &KindChanges) {
    let kind = &model.kinds[index];
    world.resource_mut::<Roster>().template_mut(index as KindIndex).follow(kind, &changes.parameters);
    for (id, slot) in living_of_kind(world, index) {
        let mut lattice = world.resource_mut::<Lattice>();
        lattice.packed.relabel(slot, index as KindIndex, kind.frozen);
        let entity = lattice.entities[slot];
        let mut cell = world.entity_mut(entity);
        for &parameter in &changes.unruled {
            let base = behaviours::read_or_default(cell.as_readonly(), parameter).base;
            behaviours::write(&mut cell, parameter, Value::new(base));
        }
        for &parameter in &changes.parameters {
            match kind.values.get(&parameter) {
                Some(&value) => behaviours::write(&mut cell, parameter, Value::new(value)),
                None => behaviours::take_away(&mut cell, parameter),
            }
        }
        if !kind.rules.is_empty() {
            world.resource_mut::<Pending>().add(id, Draws::None);
        }
    }
}
