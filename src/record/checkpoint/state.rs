//! The sections that hold the simulated state: how each is saved, and how each of its versions is restored.

use bevy_ecs::prelude::*;
use morula_base::limits;
use morula_scene::model::Model;
use serde::Serialize;

use super::audit::{are_concentrations, is_possible_cell, is_possible_value};
use super::{Sink, clusters, conditions, decode, history, tracks};
use crate::cells::parameter_set::{ParameterSet, SavedParameters};
use crate::cells::variables::Variables;
use crate::cells::{self, Identity, Roster};
use crate::compartments::saved;
use crate::fields::Fields;
use crate::links;
use crate::pixels::Lattice;
use crate::potts::terms::persistence::Heading;
use crate::schedule::{Clock, setup};

/// The state, in the order in which it is hashed and restored.
pub const SECTIONS: &[Section] = &[
    Section { name: "clock", is_needed: |_| true, save: save_clock, readers: &[read_clock] },
    Section { name: "cells", is_needed: |_| true, save: save_cells, readers: &[read_cells] },
    Section { name: "lattice", is_needed: |_| true, save: save_lattice, readers: &[read_lattice] },
    Section { name: "clusters", is_needed: |_| false, save: clusters::save, readers: &[clusters::read] },
    Section { name: "fields", is_needed: has_fields, save: save_fields, readers: &[read_fields] },
    Section { name: "chemistry", is_needed: |_| true, save: save_chemistry, readers: &[read_chemistry] },
    Section { name: "flows", is_needed: |_| false, save: save_flows, readers: &[read_flows] },
    Section { name: "variables", is_needed: has_variables, save: save_variables, readers: &[read_variables] },
    Section { name: "conditions", is_needed: |_| false, save: conditions::save, readers: &[conditions::read] },
    Section { name: "links", is_needed: |_| false, save: save_links, readers: &[read_links] },
];

/// What follows from the states that went before. It is not hashed, so that a state has the hash that it always had.
const HISTORY: &[Section] = &[
    Section { name: "history", is_needed: |_| false, save: history::save, readers: &[history::read] },
    Section { name: "tracks", is_needed: |_| false, save: tracks::save, readers: &[tracks::read] },
];

pub fn all_sections() -> impl Iterator<Item = &'static Section> {
    SECTIONS.iter().chain(HISTORY)
}

pub struct Section {
    pub name: &'static str,
    /// Whether a checkpoint of this model is damaged without it. Otherwise its absence means that it is not in use.
    pub is_needed: fn(&Model) -> bool,
    /// Writes the latest version. If it puts nothing, the section is neither stored nor hashed.
    pub save: fn(&World, &mut Sink),
    /// One for each version that the section ever had, from 1. Adding a reader is what raises the version.
    pub readers: &'static [Reader],
}

/// Puts a section into a world that holds the earlier ones. `None` if no run could have written it.
type Reader = fn(&[u8], &mut World) -> Option<()>;

fn save_clock(world: &World, sink: &mut Sink) {
    let roster = world.resource::<Roster>();
    sink.put(&(world.resource::<Clock>().step, roster.last_id, roster.last_track));
}

fn read_clock(bytes: &[u8], world: &mut World) -> Option<()> {
    let (step, last_id, last_track): (u32, u32, u32) = decode(bytes)?;
    if step > limits::STEPS || last_id > limits::CELLS_EVER {
        return None;
    }
    world.resource_mut::<Clock>().step = step;
    let mut roster = world.resource_mut::<Roster>();
    roster.last_id = last_id;
    roster.last_track = last_track;
    Some(())
}

type SavedCell = (Identity, SavedParameters, Option<Heading>);

/// Serialises as a list of `SavedCell`, one at a time.
struct Cells<'a>(&'a World);

impl Serialize for Cells<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let world = self.0;
        let names = &setup::model(world).names;
        let saved = |&entity: &Entity| -> SavedCell {
            let identity = cells::cell(world, entity).identity;
            let template = world.resource::<Roster>().template(identity.kind);
            (identity, ParameterSet::of_cell(world.entity(entity), names).save(template), world.get(entity).copied())
        };
        serializer.collect_seq(world.resource::<Roster>().living.values().map(saved))
    }
}

fn save_cells(world: &World, sink: &mut Sink) {
    sink.put(&Cells(world));
}

fn read_cells(bytes: &[u8], world: &mut World) -> Option<()> {
    let model = setup::model(world);
    let step = world.resource::<Clock>().step;
    let last_id = world.resource::<Roster>().last_id;
    let mut previous_id = 0;
    for (identity, parameters, heading) in decode::<Vec<SavedCell>>(bytes)? {
        let is_possible = identity.id > previous_id
            && is_possible_cell(&identity, heading.as_ref(), step, last_id)
            && usize::from(identity.kind) < model.kinds.len();
        if !is_possible {
            return None;
        }
        previous_id = identity.id;
        let parameters = parameters.restore(&model.names, world.resource::<Roster>().template(identity.kind))?;
        if !parameters.each().all(|(parameter, value)| is_possible_value(parameter, value)) {
            return None;
        }
        let entity = cells::spawn(world, identity, &parameters);
        if let Some(heading) = heading {
            world.entity_mut(entity).insert(heading);
        }
    }
    Some(())
}

fn save_lattice(world: &World, sink: &mut Sink) {
    sink.put(&world.resource::<Lattice>().packed.save());
}

fn read_lattice(bytes: &[u8], world: &mut World) -> Option<()> {
    let step = world.resource::<Clock>().step;
    world.resource_mut::<Lattice>().packed.restore(decode(bytes)?, step)
}

fn has_fields(model: &Model) -> bool {
    !model.fields.is_empty()
}

fn save_fields(world: &World, sink: &mut Sink) {
    let fields = world.resource::<Fields>();
    sink.put(&(&fields.arrays, &fields.net_sources));
}

fn read_fields(bytes: &[u8], world: &mut World) -> Option<()> {
    let model = setup::model(world);
    let (arrays, net_sources): (Vec<Vec<f64>>, Vec<f64>) = decode(bytes)?;
    let is_possible = arrays.len() == model.fields.len()
        && net_sources.len() == model.fields.len()
        && net_sources.iter().all(|amount| amount.is_finite())
        && arrays.iter().all(|array| array.len() == model.space.sites())
        && arrays.iter().zip(&model.fields).all(|(array, field)| are_concentrations(array, field.is_signed));
    if !is_possible {
        return None;
    }
    let mut fields = world.resource_mut::<Fields>();
    fields.arrays = arrays;
    fields.net_sources = net_sources;
    Some(())
}

fn save_chemistry(world: &World, sink: &mut Sink) {
    sink.put(&saved::save(world));
}

fn read_chemistry(bytes: &[u8], world: &mut World) -> Option<()> {
    saved::restore(world, decode(bytes)?)
}

fn save_flows(world: &World, sink: &mut Sink) {
    let spawned = saved::save_spawned_flows(world);
    if !spawned.is_empty() {
        sink.put(&spawned);
    }
}

fn read_flows(bytes: &[u8], world: &mut World) -> Option<()> {
    saved::restore_spawned_flows(world, decode(bytes)?)
}

fn has_variables(model: &Model) -> bool {
    !model.variables.is_empty()
}

fn save_variables(world: &World, sink: &mut Sink) {
    let Variables(values) = world.resource();
    if !values.is_empty() {
        sink.put(values);
    }
}

fn read_variables(bytes: &[u8], world: &mut World) -> Option<()> {
    let values: Vec<f64> = decode(bytes)?;
    let is_possible =
        values.len() == setup::model(world).variables.len() && values.iter().all(|value| value.is_finite());
    is_possible.then(|| world.insert_resource(Variables(values)))
}

fn save_links(world: &World, sink: &mut Sink) {
    let links = links::saved::save(world);
    if !links.is_empty() {
        sink.put(&links);
    }
}

fn read_links(bytes: &[u8], world: &mut World) -> Option<()> {
    links::saved::restore(world, decode(bytes)?)
}
