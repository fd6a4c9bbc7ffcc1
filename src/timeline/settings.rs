//! Changing the scene during a run: the model is edited, and the world follows in what that has changed.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use morula_potts::lattice::label::{Slot, kind_number};
use morula_scene::Setting;
use morula_scene::model::changes::{Changes, KindChanges};
use morula_scene::model::{KindIndex, Model};

use crate::cells::parameter_set::FormerParameters;
use crate::cells::sample::{Draws, Pending, sample_pending, test_stop};
use crate::cells::value::Value;
use crate::cells::variables::Variables;
use crate::cells::{Roster, behaviours, rules, triggers};
use crate::compartments;
use crate::error::Result;
use crate::pixels::Lattice;
use crate::schedule::Clock;
use crate::schedule::setup::{self, Setup};

/// Makes the settings. If any is wrong, nothing changes.
///
/// Whoever holds on to the model across this call has it copied.
pub fn set(world: &mut World, settings: &[Setting]) -> Result<()> {
    let changes = change_model(world, settings)?;
    follow(world, &changes);
    Ok(())
}

/// The same for a run that goes on from a checkpoint. The scene that its folder gets has them too.
pub fn set_on_resuming(world: &mut World, settings: &[Setting]) -> Result<()> {
    set(world, settings)?;
    sample_pending(world)?;
    test_stop(world)?;
    for setting in settings {
        world.resource_mut::<Setup>().as_run.0.apply(setting)?;
    }
    Ok(())
}

/// The same for a host, with the rules and `stop` tried on the new values. If one of them fails, the setting is taken
/// back, and the run can go on.
pub fn set_and_try(world: &mut World, setting: Setting) -> Result<()> {
    let setup = world.resource::<Setup>();
    // A number brings no formula with it, which spares most scenes the copies.
    let can_fail = rules::has_rules(&setup.model) || setup.model.stop.is_some() || !setting.is_number();
    let former = can_fail.then(|| (setup.scene.clone(), Arc::clone(&setup.model)));
    let former_variables = world.resource::<Variables>().clone();
    let changes = change_model(world, &[setting])?;
    let lattice = world.resource::<Lattice>();
    let touched = changes.kinds.keys().flat_map(|&kind| living_of_kind(world, kind));
    let former_cells = can_fail.then(|| FormerParameters::of(world, touched.map(|(_, slot)| lattice.entities[slot])));
    follow(world, &changes);

    let tried = sample_pending(world).and_then(|()| test_stop(world));
    if tried.is_err()
        && let Some(((scene, model), former_cells)) = former.zip(former_cells)
    {
        let mut setup = world.resource_mut::<Setup>();
        let changes = Changes::between(&setup.model, &model);
        setup.scene = scene;
        setup.model = model;
        follow(world, &changes);
        former_cells.put_back(world);
        world.insert_resource(former_variables);
        test_stop(world)?;
    }
    tried
}

fn change_model(world: &mut World, settings: &[Setting]) -> Result<Changes> {
    let setup = world.resource_mut::<Setup>().into_inner();
    Ok(setup.scene.0.change(&mut setup.model, settings)?)
}

fn follow(world: &mut World, changes: &Changes) {
    let mut setup = world.resource_mut::<Setup>();
    setup.revision = setup::new_revision();
    if changes.sweep {
        setup.sweep_revision = setup.revision;
    }
    let model = setup::model(world);
    let mut clock = world.resource_mut::<Clock>();
    clock.last_step = model.steps;
    clock.stopped &= model.stop.is_some();
    for &index in &changes.variables {
        world.resource_mut::<Variables>().0[index] = model.variables[index];
    }
    compartments::follow_model(world, &model, changes);
    for (&kind, changes) in &changes.kinds {
        follow_kind(world, &model, kind, changes);
    }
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
        triggers::rearm(&mut cell, changes.untested.iter().copied());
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
