//! Changing the scene during a run. The changed text is checked as a whole, and its model takes the old one's place.

use std::collections::BTreeSet;
use std::sync::Arc;

use bevy_ecs::prelude::*;
use morula_scene::model::Model;
use morula_scene::model::parameter::{Group, Parameter};

use crate::cells::sample::{Draws, Pending};
use crate::cells::value::Value;
use crate::cells::{self, Roster, behaviours};
use crate::compartments;
use crate::error::Result;
use crate::pixels::Lattice;
use crate::schedule::Clock;
use crate::schedule::setup::{self, Setup};

/// Sets each (path, RON value). If any is wrong, nothing changes.
pub fn set(world: &mut World, settings: &[(&str, &str)]) -> Result<()> {
    let old = setup::model(world);
    let (scene, new) = world.resource::<Setup>().scene.0.changed(&old, settings)?;
    let new = Arc::new(new);
    let mut setup = world.resource_mut::<Setup>();
    (setup.scene, setup.model, setup.revision) = (crate::Scene(scene), Arc::clone(&new), setup::new_revision());
    world.resource_mut::<Roster>().follow(&new);
    let mut clock = world.resource_mut::<Clock>();
    (clock.last_step, clock.stopped) = (new.steps, clock.stopped && new.stop.is_some());
    compartments::follow_model(world, &old, &new);
    (0..new.kinds.len()).for_each(|kind| follow_kind(world, kind, &old, &new, settings));
    Ok(())
}

/// The parameters of a kind whose base value the settings name or change.
fn affected(kind: usize, old: &Model, new: &Model, settings: &[(&str, &str)]) -> BTreeSet<Parameter> {
    let (was, is, names) = (&old.kinds[kind], &new.kinds[kind], &new.names);
    let changed = was
        .values
        .keys()
        .chain(is.values.keys())
        .filter(|parameter| was.values.get(parameter) != is.values.get(parameter));
    let mut affected: BTreeSet<Parameter> = changed.copied().collect();
    for (path, _) in settings {
        let Some((named, rest)) = path.strip_prefix("kinds.").and_then(|path| path.split_once('.')) else { continue };
        if named == names.kinds[kind] {
            let within = |parameter: &&Parameter| {
                parameter.path(names).strip_prefix(rest).is_some_and(|more| more.starts_with('.'))
            };
            affected.extend(Parameter::find(rest, names).into_iter().chain(is.values.keys().filter(within).copied()));
        } else if Parameter::find(rest, names) == Some(Group::Adhesion.key(kind as u32 + 1)) {
            affected.extend(names.owner(named).ok().map(|owner| Group::Adhesion.key(owner)));
        }
    }
    affected
}

fn follow_kind(world: &mut World, kind: usize, old: &Model, new: &Model, settings: &[(&str, &str)]) {
    let (was, is, affected) = (&old.kinds[kind], &new.kinds[kind], affected(kind, old, new, settings));
    let unruled: Vec<Parameter> =
        was.rules.iter().map(|rule| rule.parameter).filter(|&parameter| !is.is_ruled(parameter)).collect();
    let own_settings = format!("kinds.{}", new.names.kinds[kind]);
    let is_named =
        settings.iter().any(|setting| setting.0.starts_with(&own_settings) || setting.0.starts_with("constants"));
    if affected.is_empty() && unruled.is_empty() && was.frozen == is.frozen && !is_named {
        return;
    }
    let living =
        world.resource::<Roster>().living.iter().filter(|cell| cells::cell(world, *cell.1).kind_index() == kind);
    for (id, entity) in living.map(|(&id, &entity)| (id, entity)).collect::<Vec<_>>() {
        let slot = cells::cell(world, entity).slot();
        world.resource_mut::<Lattice>().packed.relabel(slot, kind as u8, is.frozen);
        let mut cell = world.entity_mut(entity);
        for &parameter in &unruled {
            let base = behaviours::read_or_default(cell.as_readonly(), parameter).base;
            behaviours::write(&mut cell, parameter, Value::new(base));
        }
        for &parameter in &affected {
            match is.values.get(&parameter) {
                Some(&value) => behaviours::write(&mut cell, parameter, Value::new(value)),
                None => behaviours::take_away(&mut cell, parameter),
            }
        }
        world.resource_mut::<Pending>().add(id, Draws::None);
    }
}
