//! What a cell holds, and where that goes when the cell is placed, divides, changes kind or dies.

use bevy_ecs::prelude::*;
use morula_base::space::Point;
use morula_scene::model::Kind;
use morula_scene::model::chemistry::OrganelleSpec;
use morula_scene::model::parameter::Group;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{
    Amounts, Compartment, FixedTree, Inside, Ledger, Organelle, Organelles, amounts_of, name_of, parent_of,
    tree_changed,
};
use crate::cells::clusters::PartOf;
use crate::cells::signals::Entities;
use crate::cells::{self, Roster, behaviours};
use crate::fields::Fields;
use crate::pixels::Lattice;
use crate::schedule::setup;
use crate::schedule::soundness::mark_damaged;

/// A cell's amounts and organelles, apart from the cell.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Contents {
    pub amounts: Vec<f64>,
    pub organelles: Vec<Part>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Part {
    pub name: String,
    /// An earlier organelle, or else the cell.
    pub parent: Option<usize>,
    pub share: f64,
    pub amounts: Vec<f64>,
}

pub struct Placed {
    pub entity: Entity,
    pub parent: Option<usize>,
    pub share: f64,
}

impl Placed {
    fn among(organelle: EntityRef, all: &[Entity]) -> Placed {
        // The first has no earlier one to be inside.
        let inside = (all[0] != organelle.id()).then(|| organelle.get::<Inside>()).flatten();
        Placed {
            entity: organelle.id(),
            parent: inside.and_then(|inside| all.iter().position(|&other| other == inside.parent())),
            share: organelle.get().map_or(0.0, Organelle::share),
        }
    }
}

/// A cell's organelles, each after its parent.
pub fn layout(world: &dyn Entities, cell: Entity) -> SmallVec<[Placed; 4]> {
    let entities = world.get::<Organelles>(cell).map_or(&[][..], |organelles| &organelles.0);
    let place = |&entity: &Entity| match world.find(entity) {
        Some(organelle) => Placed::among(organelle, entities),
        None => Placed { entity, parent: None, share: 0.0 },
    };
    entities.iter().map(place).collect()
}

/// The share of a cell's volume that the cell, and then each organelle, has outside its own organelles.
pub fn own_shares(organelles: impl Iterator<Item = (Option<usize>, f64)>) -> SmallVec<[f64; 8]> {
    let mut whole = SmallVec::<[f64; 8]>::new();
    let mut own = SmallVec::new();
    whole.push(1.0);
    own.push(1.0);
    for (parent, share) in organelles {
        let parent = parent.map_or(0, |parent| parent + 1);
        let size = share * whole[parent];
        own[parent] -= size;
        whole.push(size);
        own.push(size);
    }
    own
}

/// The concentration in a cell outside its organelles, or in the organelle of this name (0 if it has none).
pub fn concentration(
    world: &dyn Entities,
    cell: EntityRef,
    volume: f64,
    species: usize,
    organelle: Option<&str>,
) -> f64 {
    let entities = cell.get::<Organelles>().map_or(&[][..], |organelles| &organelles.0);
    let mut holder = organelle.is_none().then_some((cell, 0));
    let shares = own_shares((1..).zip(entities).map(|(index, &entity)| {
        let Some(part) = world.find(entity) else { return (None, 0.0) };
        if holder.is_none() && part.get().map(Compartment::name) == organelle {
            holder = Some((part, index));
        }
        let Placed { parent, share, .. } = Placed::among(part, entities);
        (parent, share)
    }));
    let Some((holder, index)) = holder else { return 0.0 };
    let amount = holder.get::<Amounts>().and_then(|amounts| amounts.get(species));
    amount.map_or(0.0, |amount| amount / (shares[index] * volume.max(1.0)))
}

impl Contents {
    pub fn of(world: &World, cell: Entity) -> Contents {
        let part = |Placed { entity, parent, share }| Part {
            name: name_of(world, entity).into(),
            parent,
            share,
            amounts: amounts_of(world, entity).into(),
        };
        Contents {
            amounts: amounts_of(world, cell).into(),
            organelles: layout(world, cell).into_iter().map(part).collect(),
        }
    }

    /// What a placed cell of this kind and volume starts with. `own` has its concentrations outside its organelles.
    fn of_kind(kind: &Kind, own: &[f64], volume: f64) -> Contents {
        let shares = own_shares(kind.organelles.iter().map(|spec| (spec.parent, spec.share)));
        let amounts = |concentrations: &[f64], share: f64| concentrations.iter().map(|c| c * share * volume).collect();
        let organelles = kind.organelles.iter().zip(&shares[1..]).map(|(spec, &share)| Part {
            name: spec.name.clone(),
            parent: spec.parent,
            share: spec.share,
            amounts: amounts(&spec.contents, share),
        });
        Contents { amounts: amounts(own, shares[0]), organelles: organelles.collect() }
    }

    fn all_mut(&mut self) -> impl Iterator<Item = &mut f64> {
        self.amounts.iter_mut().chain(self.organelles.iter_mut().flat_map(|part| &mut part.amounts))
    }

    pub fn total(&self) -> Vec<f64> {
        let mut total = self.amounts.clone();
        self.organelles.iter().for_each(|part| add(&mut total, &part.amounts));
        total
    }

    /// Takes this share of every amount, into a copy of the organelles.
    pub fn split_off(&mut self, share: f64) -> Contents {
        let mut other = self.clone();
        for (kept, taken) in self.all_mut().zip(other.all_mut()) {
            *taken *= share;
            *kept -= *taken;
        }
        other
    }

    /// The same amounts in another kind's organelles. Those that it lacks empty into the cell.
    pub fn recast(self, kind: &Kind) -> Contents {
        let mut contents = Contents { amounts: self.amounts, ..Contents::of_kind(kind, &[], 0.0) };
        for former in self.organelles {
            let kept = contents.organelles.iter_mut().find(|part| part.name == former.name);
            add(kept.map_or(&mut contents.amounts, |part| &mut part.amounts), &former.amounts);
        }
        contents
    }

    pub fn is_valid(&self, species: usize) -> bool {
        let sound = |amounts: &[f64]| {
            amounts.len() == species && amounts.iter().all(|amount| amount.is_finite() && *amount >= 0.0)
        };
        let placed =
            |(index, part): (usize, &Part)| part.parent.is_none_or(|parent| parent < index) && sound(&part.amounts);
        sound(&self.amounts)
            && self.organelles.iter().enumerate().all(placed)
            && self.organelles.iter().all(|part| {
                let siblings = self.organelles.iter().filter(|other| other.parent == part.parent);
                part.share > 0.0 && siblings.map(|sibling| sibling.share).sum::<f64>() < 1.0 - 1e-12
            })
    }

    /// Makes these a cell's contents, and the cell a compartment. Organelles that it has by name keep their entities.
    pub fn give_to(&self, world: &mut World, cell: Entity) {
        let name = cells::cell(world, cell).shared_kind_name();
        world.resource_mut::<FixedTree>().is_being_edited = true;
        let container = container_of(world, cell);
        let mut former = world.entity_mut(cell).take::<Organelles>().map_or(Vec::new(), |organelles| organelles.0);
        let mut entities: Vec<Entity> = Vec::new();
        for Part { name, parent, share, amounts } in &self.organelles {
            let kept =
                former.iter().position(|&entity| name_of(world, entity) == name).map(|index| former.remove(index));
            let entity = kept.unwrap_or_else(|| world.spawn(Compartment { name: name.as_str().into() }).id());
            let inside = Inside(parent.map_or(cell, |parent| entities[parent]));
            world.entity_mut(entity).insert((Organelle { share: *share }, Amounts::new(amounts), inside));
            entities.push(entity);
        }
        for entity in former {
            let _ = world.try_despawn(entity);
        }
        let mut cell = world.entity_mut(cell);
        cell.insert((Compartment { name }, Inside(container)));
        if !self.amounts.is_empty() {
            cell.insert(Amounts::new(&self.amounts));
        }
        if !entities.is_empty() {
            cell.insert(Organelles(entities));
        }
        world.resource_mut::<FixedTree>().is_being_edited = false;
        tree_changed(world);
    }
}

/// The compartment that a cell is inside: the leader of its cluster, or else the one that holds the lattice.
pub fn container_of(world: &World, cell: Entity) -> Entity {
    world.get::<PartOf>(cell).map_or(world.resource::<FixedTree>().holder_of_lattice, |part| part.0)
}

/// For a cell that has joined or left a cluster.
pub fn move_into_container(world: &mut World, cell: Entity) {
    let container = container_of(world, cell);
    if parent_of(world, cell).is_some_and(|parent| parent != container) {
        world.entity_mut(cell).insert(Inside(container));
        tree_changed(world);
    }
}

pub fn add(to: &mut [f64], amounts: &[f64]) {
    to.iter_mut().zip(amounts).for_each(|(sum, amount)| *sum += amount);
}

/// Fills a cell that was just placed.
pub fn fill(world: &mut World, cell: Entity) {
    let model = setup::model(world);
    let kind = &model.kinds[cells::cell(world, cell).kind_index()];
    let first = |species| behaviours::read_or_default(world.entity(cell), Group::FirstContents.key(species)).base();
    let own: Vec<f64> = (0..model.names.species.len() as u32).map(first).collect();
    let contents = Contents::of_kind(kind, &own, cells::cell(world, cell).volume(world.resource::<Lattice>()).into());
    for (account, amount) in world.resource_mut::<Ledger>().0.iter_mut().zip(contents.total()) {
        account.placed += amount;
    }
    contents.give_to(world, cell);
}

/// Makes an entity that was a cell no compartment any more, if it is still there.
pub fn strip(world: &mut World, entity: Entity) {
    if let Ok(mut entity) = world.get_entity_mut(entity) {
        entity.remove::<(Compartment, Inside, Amounts, Organelles)>();
    }
}

/// What a cell leaves behind. It is read while the cell is whole, and handed on once it is gone.
pub struct Remains {
    container: Entity,
    amounts: Vec<f64>,
    sites: Vec<Point>,
    organelles: Vec<Entity>,
}

impl Remains {
    /// What belongs to a field will be spread over the cell's sites or, if it has none left, put at `last_seen`.
    pub fn of(world: &World, cell: Entity, last_seen: Point) -> Remains {
        let amounts = Contents::of(world, cell).total();
        let mut sites = if amounts.is_empty() { Vec::new() } else { cells::cell(world, cell).sites(world.resource()) };
        sites.extend(sites.is_empty().then_some(last_seen));
        Remains {
            container: container_of(world, cell),
            amounts,
            sites,
            organelles: layout(world, cell).iter().map(|part| part.entity).collect(),
        }
    }

    pub fn hand_to_parent(self, world: &mut World) {
        // A cluster's leader may be going too.
        let holder = world.resource::<FixedTree>().holder_of_lattice;
        let heir = if cells::is_living(world, self.container) { self.container } else { holder };
        deposit(world, heir, &self.amounts, Some(&self.sites));
        for entity in self.organelles {
            let _ = world.try_despawn(entity);
        }
        tree_changed(world);
    }
}

/// Adds to a compartment. In that of the lattice, a field's species is spread over `sites`, or over all.
pub fn deposit(world: &mut World, entity: Entity, amounts: &[f64], sites: Option<&[Point]>) {
    let model = setup::model(world);
    let run = world.resource::<setup::Setup>().run;
    let holds_lattice = entity == world.resource::<FixedTree>().holder_of_lattice;
    for (species, &amount) in amounts.iter().enumerate().take(model.names.species.len()) {
        if amount == 0.0 {
            continue;
        }
        let Some(field) = model.names.field_of_species(species).filter(|_| holds_lattice) else {
            if let Some(own) = world.get_mut::<Amounts>(entity).and_then(|own| own.into_inner().get_mut(species)) {
                *own += amount;
            }
            continue;
        };
        let Some(fields) = world.get_resource_mut::<Fields>().filter(|fields| fields.run == run) else {
            return mark_damaged(&mut world.into(), "an amount was to go into a field while `Fields` was away".into());
        };
        let values = &mut fields.into_inner().arrays[field];
        let each = amount / sites.map_or(values.len(), <[Point]>::len) as f64;
        match sites {
            Some(sites) => sites.iter().for_each(|&at| values[model.space.raster(at)] += each),
            None => values.iter_mut().for_each(|value| *value += each),
        }
    }
}

/// Gives living cells the organelle share that a change of the model has set.
pub fn follow_share(world: &mut World, kind: usize, declared: &OrganelleSpec) {
    let living = world.resource::<Roster>().living.values();
    let of_kind = living.filter(|&&cell| cells::cell(world, cell).kind_index() == kind);
    let organelles = of_kind.flat_map(|&cell| layout(world, cell)).map(|organelle| organelle.entity);
    let named: Vec<Entity> = organelles.filter(|&entity| name_of(world, entity) == declared.name).collect();
    for entity in named {
        world.entity_mut(entity).insert(Organelle { share: declared.share });
    }
}
