//! Reading signals. A cell's shape and neighbours are measured once, and only if a formula asks.

use std::cell::OnceCell;

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::resource::IsResource;
use bevy_ecs::system::SystemParam;
use morula_potts::lattice::label::{Label, MEDIUM, kind_number};
use morula_potts::lattice::survey::Moments;
use morula_scene::model::formula::{Formula, Variable};
use morula_scene::model::signal::Signal;
use morula_scene::model::{Column, KindIndex, Model};
use smallvec::SmallVec;

use super::{Cell, Roster, behaviours};
use crate::compartments::{Compartment, Fixed, FixedTree, amounts_of, contents};
use crate::fields::Fields;
use crate::pixels::Lattice;
use crate::schedule::setup::Setup;
use crate::schedule::{Clock, ThisStep};

/// Cells and compartments by their entities, for code that runs both in a system and on a whole world.
pub trait Entities: Sync {
    fn find(&self, entity: Entity) -> Option<EntityRef<'_>>;
}

impl dyn Entities + '_ {
    pub fn get<C: Component>(&self, entity: Entity) -> Option<&C> {
        self.find(entity)?.get()
    }
}

impl Entities for World {
    fn find(&self, entity: Entity) -> Option<EntityRef<'_>> {
        self.get_entity(entity).ok()
    }
}

type AllCompartments<'w, 's> =
    Query<'w, 's, EntityRef<'static>, (With<Compartment>, Without<IsResource>, Allow<Disabled>)>;

impl Entities for AllCompartments<'_, '_> {
    fn find(&self, entity: Entity) -> Option<EntityRef<'_>> {
        Query::get(self, entity).ok()
    }
}

/// All that a formula can read, as a system's parameter.
#[derive(SystemParam)]
pub struct Readings<'w, 's> {
    pub now: ThisStep<'w>,
    lattice: Res<'w, Lattice>,
    fields: Res<'w, Fields>,
    roster: Res<'w, Roster>,
    tree: Res<'w, FixedTree>,
    entities: AllCompartments<'w, 's>,
}

impl Readings<'_, '_> {
    pub fn surroundings(&self) -> Surroundings<'_> {
        Surroundings {
            model: self.now.model(),
            step: self.now.clock.step,
            lattice: &self.lattice,
            fields: Some(&self.fields),
            roster: &self.roster,
            tree: &self.tree,
            entities: &self.entities,
        }
    }
}

/// All that a formula can read, from a system or from a whole world.
#[derive(Clone, Copy)]
pub struct Surroundings<'w> {
    pub model: &'w Model,
    pub step: u32,
    pub lattice: &'w Lattice,
    /// `None` while a host has taken them out of the world. Their signals are then no numbers.
    pub fields: Option<&'w Fields>,
    pub roster: &'w Roster,
    pub tree: &'w FixedTree,
    pub entities: &'w dyn Entities,
}

impl<'w> Surroundings<'w> {
    /// For a world that has passed [`check_lattice`](crate::schedule::soundness::check_lattice).
    pub fn of(world: &'w World) -> Self {
        let setup = world.resource::<Setup>();
        Self {
            model: &setup.model,
            step: world.resource::<Clock>().step,
            lattice: world.resource(),
            fields: world.get_resource::<Fields>().filter(|fields| fields.run == setup.run),
            roster: world.resource(),
            tree: world.resource(),
            entities: world,
        }
    }

    pub fn cell(self, entity: Entity) -> &'w Cell {
        self.entities.get(entity).expect("the entity is a living cell")
    }

    pub fn senses(self, cell: Entity) -> Senses<'w> {
        let entity = self.entities.find(cell).expect("the entity is a living cell");
        Senses {
            around: self,
            entity,
            cell: entity.get().expect("the entity is a living cell"),
            moments: OnceCell::new(),
            touching: OnceCell::new(),
            free_surface: OnceCell::new(),
        }
    }

    /// A formula of the whole scene.
    pub fn evaluate(self, formula: &Formula) -> f64 {
        formula.evaluate(|variable| match variable {
            Variable::Signal(signal) => self.read(signal),
            _ => f64::NAN,
        })
    }

    pub fn field_total(self, field: usize) -> f64 {
        self.fields.map_or(f64::NAN, |fields| fields.total(field))
    }

    /// A signal that needs no cell. The formula's scope keeps the others away.
    fn read(self, signal: Signal) -> f64 {
        match signal {
            Signal::Time => self.step.into(),
            Signal::Cells(None) => self.roster.living.len() as f64,
            Signal::Cells(Some(kind)) => self.roster.by_kind[usize::from(kind)].into(),
            Signal::InFixed(species, index) => self.concentration_in_fixed(species, index),
            _ => f64::NAN,
        }
    }

    fn concentration_in_fixed(self, species: usize, index: usize) -> f64 {
        if index == self.model.chemistry.lattice
            && let Some(field) = self.model.names.field_of_species(species)
        {
            return self.field_total(field) / self.model.space.sites() as f64;
        }
        let entity = self.tree.declared[index];
        match (self.entities.get::<Fixed>(entity), amounts_of(self.entities, entity).get(species)) {
            (Some(fixed), Some(amount)) => amount / fixed.volume(),
            _ => 0.0,
        }
    }
}

/// One cell's signals.
pub struct Senses<'w> {
    around: Surroundings<'w>,
    pub entity: EntityRef<'w>,
    pub cell: &'w Cell,
    moments: OnceCell<Box<Moments>>,
    touching: OnceCell<Box<SmallVec<[(Label, u64); 16]>>>,
    free_surface: OnceCell<f64>,
}

impl Senses<'_> {
    fn moments(&self) -> &Moments {
        self.moments.get_or_init(|| Box::new(self.around.lattice.packed.moments(self.cell.slot())))
    }

    fn neighbours(&self, kind: Option<KindIndex>) -> f64 {
        let lattice = &self.around.lattice.packed;
        let touching = self
            .touching
            .get_or_init(|| Box::new(lattice.touching(self.cell.slot(), &lattice.grid().perimeter.offsets)));
        let counts = |label: Label| kind.map_or(label != MEDIUM, |kind| kind_number(label) == usize::from(kind) + 1);
        touching.iter().filter(|&&(label, _)| counts(label)).count() as f64
    }

    pub fn read(&self, variable: Variable) -> f64 {
        // The scope of a cell has no other variables.
        let Variable::Signal(signal) = variable else { return f64::NAN };
        let Surroundings { model, step, fields, .. } = self.around;
        let lattice = &self.around.lattice.packed;
        let slot = self.cell.slot();
        match signal {
            Signal::Time | Signal::Cells(_) | Signal::InFixed(..) => self.around.read(signal),
            Signal::Age => self.cell.age(step).into(),
            Signal::Generation => self.cell.generation().into(),
            Signal::Volume => lattice.volume(slot),
            Signal::Perimeter => lattice.perimeter(slot),
            Signal::FreeSurface => *self.free_surface.get_or_init(|| lattice.free_surface(slot)),
            Signal::Neighbours(kind) => self.neighbours(kind),
            Signal::Centre(axis) => lattice.centre(slot)[axis].rem_euclid(model.space.size[axis].into()),
            Signal::Length => 4.0 * self.moments().values[0].sqrt(),
            Signal::Width => 4.0 * self.moments().values[model.space.axes - 1].sqrt(),
            Signal::Axis(axis) => self.moments().axes[0][axis],
            Signal::Pieces => lattice.pieces(slot).into(),
            Signal::Field(field) => fields.map_or(f64::NAN, |fields| fields.mean_in_cell(field, lattice, slot)),
            Signal::InCell(species) => self.concentration(species, None),
            Signal::InOrganelle(species, organelle) => {
                self.concentration(species, Some(&model.names.organelles[organelle]))
            }
            Signal::Base(parameter) => behaviours::read_or_default(self.entity, parameter).base,
        }
    }

    fn concentration(&self, species: usize, organelle: Option<&str>) -> f64 {
        let volume = self.around.lattice.packed.volume(self.cell.slot());
        contents::concentration(self.around.entities, self.entity.id(), volume, species, organelle)
    }

    /// `None` where the cell has no such value: no label, no parent, no limit.
    pub fn column(&self, column: &Column) -> Option<f64> {
        let identity = &self.cell.identity;
        match column {
            Column::Effective(parameter) => {
                Some(behaviours::read_or_default(self.entity, *parameter).effective).filter(|value| value.is_finite())
            }
            Column::Formula(formula) => Some(formula.evaluate(|variable| self.read(variable))),
            Column::Label => identity.label.map(|label| label as f64),
            Column::Track => Some(identity.track.into()),
            Column::ParentTrack => (identity.parent_track != 0).then_some(identity.parent_track.into()),
        }
    }
}
