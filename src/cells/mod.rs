//! Cells as entities: who they are, their parameters, and how they are placed.

mod assign;
pub mod behaviours;
pub mod clusters;
pub mod columns;
mod cut;
pub mod division;
pub mod events;
pub mod gather;
mod hooks;
pub mod lifecycle;
pub mod parameter_set;
pub mod parameters;
pub mod placement;
pub mod population;
mod round;
pub mod rules;
pub mod sample;
pub mod signals;
pub mod triggers;
pub mod value;
pub mod variables;

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy_ecs::prelude::*;
use morula_base::limits;
use morula_potts::lattice::label::{Slot, kind_number};
use morula_scene::model::{KindIndex, Model};
use serde::{Deserialize, Serialize};

use self::parameter_set::ParameterSet;
use crate::error::Result;
use crate::pixels::Lattice;
use crate::schedule::setup;
use crate::schedule::setup::RunId;
use crate::schedule::{Clock, failure};

/// Marks a cell's entity, and says who it is. Its parameters are in its other components.
///
/// Despawning the entity, or removing this component, removes the cell.
#[derive(Component, Debug)]
#[component(on_insert = hooks::check_new_cell, on_discard = hooks::leave_tissue)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Debug, from_reflect = false))]
pub struct Cell {
    #[cfg_attr(feature = "reflect", reflect(ignore))]
    run: RunId,
    pub(crate) identity: Identity,
    #[cfg_attr(feature = "reflect", reflect(ignore))]
    slot: u32,
    kind_name: Arc<str>,
    pub(crate) clone_id: u32,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
pub struct Identity {
    pub id: u32,
    pub kind: KindIndex,
    /// 0 for a placed cell.
    pub parent: u32,
    pub born: u32,
    pub generation: u32,
    /// Its id in the file that placed it, or its founder.
    pub label: Option<i64>,
    pub track: u32,
    pub parent_track: u32,
}

impl Cell {
    /// The cell's own number, from 1. Unlike its entity, it is never used again and it survives a checkpoint.
    pub fn id(&self) -> u32 {
        self.identity.id
    }

    /// The name of its kind.
    pub fn kind(&self) -> &str {
        &self.kind_name
    }

    /// The id of the cell that it split from; `None` if it was placed.
    pub fn parent(&self) -> Option<u32> {
        Some(self.identity.parent).filter(|&parent| parent != 0)
    }

    /// The id of its placed ancestor; its own, if it was placed.
    pub fn clone_id(&self) -> u32 {
        self.clone_id
    }

    /// The step at which it was placed or last divided.
    pub fn born(&self) -> u32 {
        self.identity.born
    }

    pub(crate) fn age(&self, step: u32) -> u32 {
        step.saturating_sub(self.identity.born)
    }

    /// How many divisions lie behind it.
    pub fn generation(&self) -> u32 {
        self.identity.generation
    }

    /// Its number of sites.
    pub fn volume(&self, lattice: &Lattice) -> u32 {
        self.slot_on(lattice).map_or(0, |slot| lattice.packed.volume(slot) as u32)
    }

    /// Its pairs of an own site and a perimeter neighbour with another owner.
    pub fn perimeter(&self, lattice: &Lattice) -> u32 {
        self.slot_on(lattice).map_or(0, |slot| lattice.packed.perimeter(slot) as u32)
    }

    /// Its centroid, unwrapped: it does not jump at a periodic edge.
    pub fn centre(&self, lattice: &Lattice) -> [f64; 3] {
        self.slot_on(lattice).map_or([f64::NAN; 3], |slot| lattice.packed.centre(slot))
    }

    /// The positions of its sites.
    pub fn sites(&self, lattice: &Lattice) -> Vec<[i32; 3]> {
        let sites = self.slot_on(lattice).map_or(Vec::new(), |slot| lattice.packed.sites(slot));
        sites.into_iter().map(|site| lattice.packed.grid().point(site)).collect()
    }

    /// `None` on another run's lattice, and for a cell that is gone.
    fn slot_on(&self, lattice: &Lattice) -> Option<Slot> {
        (self.run == lattice.run && lattice.packed.id(self.slot()) == self.id()).then_some(self.slot())
    }

    /// Whether it is on the entity that it was made for, and says what the lattice does.
    pub(crate) fn is_at_home(&self, entity: Entity, lattice: &Lattice) -> bool {
        self.slot_on(lattice).is_some_and(|slot| {
            lattice.entities[slot] == entity
                && kind_number(lattice.packed.occupant(slot).label) == self.kind_index() + 1
        })
    }

    pub(crate) fn slot(&self) -> Slot {
        self.slot as Slot
    }

    pub(crate) fn kind_index(&self) -> usize {
        self.identity.kind.into()
    }

    pub(crate) fn shared_kind_name(&self) -> Arc<str> {
        Arc::clone(&self.kind_name)
    }
}

/// The living cells by id.
#[derive(Resource)]
pub struct Roster {
    run: RunId,
    pub living: BTreeMap<u32, Entity>,
    pub by_kind: Vec<u32>,
    pub last_id: u32,
    pub last_track: u32,
    /// What each kind's cells start from. They share its lists until they change them.
    templates: Vec<(Arc<str>, ParameterSet)>,
}

impl Roster {
    pub fn new(run: RunId, model: &Model) -> Roster {
        let kinds = model.names.kinds.iter().zip(&model.kinds);
        Roster {
            run,
            living: BTreeMap::new(),
            by_kind: vec![0; model.kinds.len()],
            last_id: 0,
            last_track: 0,
            templates: kinds.map(|(name, kind)| (name.as_str().into(), ParameterSet::of_kind(kind))).collect(),
        }
    }

    pub fn template_mut(&mut self, kind: KindIndex) -> &mut ParameterSet {
        &mut self.templates[usize::from(kind)].1
    }

    pub fn template(&self, kind: KindIndex) -> &ParameterSet {
        &self.templates[usize::from(kind)].1
    }

    /// Whether this many more cells are within the limits.
    pub fn check_room(&self, more: u32) -> Result<(), String> {
        if more > limits::CELLS_EVER - self.last_id || self.living.len() + more as usize > limits::LIVING_CELLS {
            let limits = format!("{} alive and {} ever born", limits::LIVING_CELLS, limits::CELLS_EVER);
            return Err(format!("too many cells: the limits are {limits}"));
        }
        Ok(())
    }

    pub fn strike_off(&mut self, Identity { id, kind, .. }: Identity) {
        self.living.remove(&id);
        self.by_kind[usize::from(kind)] -= 1;
    }

    pub fn next_track(&mut self) -> u32 {
        self.last_track = self.last_track.saturating_add(1);
        self.last_track
    }
}

/// Whether an entity is one of the present run's cells, with its own `Cell`.
pub fn is_living(world: &World, entity: Entity) -> bool {
    let Some(cell) = world.get::<Cell>(entity) else { return false };
    world
        .get_resource::<Roster>()
        .is_some_and(|roster| roster.run == cell.run && roster.living.get(&cell.id()) == Some(&entity))
}

/// The `Cell` of an entity that is known to be one.
pub fn cell(world: &World, entity: Entity) -> &Cell {
    world.get(entity).expect("the entity is a cell")
}

/// A new id, track and step of birth.
pub fn newborn(world: &mut World, kind: KindIndex) -> Result<Identity> {
    let born = world.resource::<Clock>().step;
    world.resource::<Roster>().check_room(1).map_err(|cause| failure(world, cause))?;
    let mut roster = world.resource_mut::<Roster>();
    roster.last_id += 1;
    Ok(Identity { id: roster.last_id, kind, born, track: roster.next_track(), ..Identity::default() })
}

/// Spawns a cell that has no sites yet.
pub fn spawn(world: &mut World, identity: Identity, parameters: &ParameterSet) -> Entity {
    let Identity { id, kind, .. } = identity;
    let model = setup::model(world);
    let frozen = model.kinds[usize::from(kind)].frozen;
    let entity = world.spawn_empty().id();
    let slot = world.resource_mut::<Lattice>().admit(id, entity, kind, frozen) as u32;
    let mut roster = world.resource_mut::<Roster>();
    roster.living.insert(id, entity);
    roster.by_kind[usize::from(kind)] += 1;
    let run = roster.run;
    let kind_name = Arc::clone(&roster.templates[usize::from(kind)].0);
    // A checkpoint of the first release knows no clones, and they are traced only as far as its living cells tell.
    let mother = roster.living.get(&identity.parent).copied().and_then(|mother| world.get::<Cell>(mother));
    let clone_id = mother.map_or(if identity.parent == 0 { id } else { identity.parent }, Cell::clone_id);
    let cell = Cell { run, identity, slot, kind_name, clone_id };
    parameters.give_to(world.entity_mut(entity).insert(cell), &model.names);
    entity
}

/// Gives a cell another kind's label and parameters. It keeps the custom values that both kinds have.
pub fn recast(world: &mut World, entity: Entity, kind: KindIndex) {
    let former = cell(world, entity).kind_index();
    let slot = cell(world, entity).slot();
    let frozen = setup::model(world).kinds[usize::from(kind)].frozen;
    world.resource_mut::<Lattice>().packed.relabel(slot, kind, frozen);
    let mut roster = world.resource_mut::<Roster>();
    roster.by_kind[former] -= 1;
    roster.by_kind[usize::from(kind)] += 1;
    let (kind_name, mut parameters) = roster.templates[usize::from(kind)].clone();
    let model = setup::model(world);
    let becoming = &model.kinds[usize::from(kind)].on_becoming;
    let step = world.resource::<Clock>().step;
    let mut entity = world.entity_mut(entity);
    parameters.keep_custom_of(entity.as_readonly(), becoming);
    parameters.give_to(&mut entity, &model.names);
    triggers::rearm_all(&mut entity);
    if let Some(mut cell) = entity.get_mut::<Cell>() {
        cell.identity.kind = kind;
        cell.kind_name = kind_name;
        if !becoming.keeps_age {
            cell.identity.born = step;
        }
    }
}
