//! Reading signals. A cell's shape and neighbours are measured once, and only if a formula asks.

use std::cell::OnceCell;
use std::sync::Arc;

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::resource::IsResource;
use bevy_ecs::system::SystemParam;
use morula_base::random::{Purpose, Streams};
use morula_base::vector;
use morula_potts::lattice::label::{Label, MEDIUM, kind_number};
use morula_potts::lattice::survey::Moments;
use morula_scene::model::formula::{Formula, Variable};
use morula_scene::model::signal::Signal;
use morula_scene::model::{KindIndex, Model};
use smallvec::SmallVec;

use super::behaviours::Volume;
use super::clusters::{PartOf, Parts};
use super::gather::{self, Memo};
use super::variables::Variables;
use super::{Cell, Roster, behaviours};
use crate::compartments::{Compartment, Fixed, FixedTree, amounts_of, contents};
use crate::fields::{Fields, gradient};
use crate::links::{self, Links};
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
    links: Res<'w, Links>,
    tree: Res<'w, FixedTree>,
    variables: Res<'w, Variables>,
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
            links: &self.links,
            tree: &self.tree,
            variables: &self.variables.0,
            entities: &self.entities,
            memo: None,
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
    pub links: &'w Links,
    pub tree: &'w FixedTree,
    pub variables: &'w [f64],
    pub entities: &'w dyn Entities,
    memo: Option<&'w Memo>,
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
            links: world.resource(),
            tree: world.resource(),
            variables: &world.resource::<Variables>().0,
            entities: world,
            memo: None,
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
            neighbouring_cells: OnceCell::new(),
            free_surface: OnceCell::new(),
        }
    }

    pub fn streams(self) -> Streams {
        Streams { seed: self.model.seed, step: self.step }
    }

    /// Totals are then computed once, however many cells read them. A memo that is in use already is kept.
    pub fn remembering(self, memo: &'w Memo) -> Self {
        Surroundings { memo: self.memo.or(Some(memo)), ..self }
    }

    pub fn recall(self, variable: &Variable, compute: impl FnOnce(Surroundings) -> Vec<f64>) -> Arc<[f64]> {
        let own = Memo::default();
        let memo = self.memo.unwrap_or(&own);
        memo.recall(variable, || compute(Surroundings { memo: Some(memo), ..self }))
    }

    /// A formula of the whole scene.
    pub fn evaluate(self, formula: &Formula) -> f64 {
        formula.evaluate(|variable| self.read(variable))
    }

    pub fn field_total(self, field: usize) -> f64 {
        self.fields.map_or(f64::NAN, |fields| fields.total(field))
    }

    /// A variable that needs no cell. The formula's scope keeps the others away.
    pub fn read(self, variable: &Variable) -> f64 {
        let once = |compute: &dyn Fn(Surroundings) -> f64| self.recall(variable, |around| vec![compute(around)])[0];
        match *variable {
            Variable::Signal(Signal::Time) => self.step.into(),
            Variable::Signal(Signal::Cells(None)) => self.roster.living.len() as f64,
            Variable::Signal(Signal::Cells(Some(kind))) => self.roster.by_kind[usize::from(kind)].into(),
            Variable::Signal(Signal::Variable(index)) => self.variables.get(index).copied().unwrap_or(f64::NAN),
            Variable::Signal(Signal::InFixed(species, index)) => {
                once(&|around| around.concentration_in_fixed(species, index))
            }
            Variable::Signal(Signal::FieldTotal(field)) => once(&|around| around.field_total(field)),
            Variable::Gathered(ref gathering) => once(&|around| gather::over_all_cells(around, gathering)),
            Variable::Chance(key) => self.streams().chance(Purpose::SceneFormula, 0, key),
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
    neighbouring_cells: OnceCell<SmallVec<[Label; 16]>>,
    free_surface: OnceCell<f64>,
}

impl<'w> Senses<'w> {
    pub fn around(&self) -> Surroundings<'w> {
        self.around
    }

    fn moments(&self) -> &Moments {
        self.moments.get_or_init(|| Box::new(self.around.lattice.packed.moments(self.cell.slot())))
    }

    /// The labels that it touches, medium included, each with its shared perimeter pairs.
    pub fn touching(&self) -> &[(Label, u64)] {
        let lattice = &self.around.lattice.packed;
        self.touching.get_or_init(|| Box::new(lattice.touching(self.cell.slot(), &lattice.grid().perimeter.offsets)))
    }

    fn is_in_a_cluster(&self) -> bool {
        self.entity.contains::<PartOf>() || self.entity.contains::<Parts>()
    }

    /// The same without the other parts of its own cluster.
    pub fn touching_outside(&self) -> impl Iterator<Item = (Label, u64)> {
        let packed = &self.around.lattice.packed;
        let own = self.is_in_a_cluster().then(|| packed.occupant(self.cell.slot()).cluster);
        self.touching()
            .iter()
            .copied()
            .filter(move |&(label, _)| own.is_none_or(|own| packed.occupant_of(label).cluster != own))
    }

    /// The cells of other clusters that it touches.
    pub fn neighbouring_cells(&self) -> &[Label] {
        self.neighbouring_cells.get_or_init(|| {
            let packed = &self.around.lattice.packed;
            let mut labels = packed.neighbouring_cells(self.cell.slot());
            if self.is_in_a_cluster() {
                let own = packed.occupant(self.cell.slot()).cluster;
                labels.retain(|&mut label| packed.occupant_of(label).cluster != own);
            }
            labels
        })
    }

    fn neighbours(&self, kind: Option<KindIndex>) -> f64 {
        let counts = |&&label: &&Label| kind.is_none_or(|kind| kind_number(label) == usize::from(kind) + 1);
        self.neighbouring_cells().iter().filter(counts).count() as f64
    }

    fn free_surface(&self) -> f64 {
        if !self.is_in_a_cluster() {
            return self.around.lattice.packed.free_surface(self.cell.slot());
        }
        let free: u64 = self.touching_outside().filter(|&(label, _)| label == MEDIUM).map(|(_, pairs)| pairs).sum();
        free as f64 / self.touching_outside().map(|(_, pairs)| pairs).sum::<u64>().max(1) as f64
    }

    fn contact(&self, owner: u32) -> f64 {
        let facing = self.touching().iter().filter(|&&(label, _)| kind_number(label) == owner as usize);
        let pairs: u64 = facing.map(|&(_, pairs)| pairs).sum();
        pairs as f64 / self.around.lattice.packed.perimeter(self.cell.slot()).max(1.0)
    }

    fn pressure(&self) -> f64 {
        let Some(volume) = self.entity.get::<Volume>() else { return 0.0 };
        2.0 * volume.strength.effective * (volume.target.effective - self.read(Signal::Volume))
    }

    pub fn read(&self, signal: Signal) -> f64 {
        let Surroundings { model, step, fields, .. } = self.around;
        let lattice = &self.around.lattice.packed;
        let slot = self.cell.slot();
        match signal {
            Signal::Time | Signal::Cells(_) | Signal::InFixed(..) | Signal::Variable(_) | Signal::FieldTotal(_) => {
                self.around.read(&Variable::Signal(signal))
            }
            Signal::Age => self.cell.age(step).into(),
            Signal::Generation => self.cell.generation().into(),
            Signal::Volume => lattice.volume(slot),
            Signal::Perimeter => lattice.perimeter(slot),
            Signal::FreeSurface => *self.free_surface.get_or_init(|| self.free_surface()),
            Signal::Neighbours(kind) => self.neighbours(kind),
            Signal::Centre(axis) => lattice.centre(slot)[axis].rem_euclid(model.space.extent()[axis]),
            Signal::Length => 4.0 * self.moments().values[0].sqrt(),
            Signal::Width => 4.0 * self.moments().values[model.space.axes - 1].sqrt(),
            Signal::Axis(axis) => self.moments().axes[0][axis],
            Signal::Pieces => lattice.pieces(slot).into(),
            Signal::Field(field) => fields.map_or(f64::NAN, |fields| fields.mean_in_cell(field, lattice, slot)),
            Signal::InCell(species) => self.concentration(species, None),
            Signal::InOrganelle(species, organelle) => {
                self.concentration(species, Some(&model.names.organelles[organelle]))
            }
            Signal::Base(parameter) => behaviours::read_or_ordinary(self.entity, parameter, model).base,
            Signal::Effective(parameter) => behaviours::read_or_ordinary(self.entity, parameter, model).effective,
            Signal::Is(kind) => f64::from(self.cell.identity.kind == kind),
            Signal::Id => self.cell.id().into(),
            Signal::Clone => self.cell.clone_id().into(),
            Signal::Cluster => lattice.occupant(slot).cluster.into(),
            Signal::Velocity(axis) => self.around.lattice.velocity(slot)[axis],
            Signal::Speed => {
                let velocity = self.around.lattice.velocity(slot);
                vector::dot(velocity, velocity).sqrt()
            }
            Signal::Pressure => self.pressure(),
            Signal::Links => links::list::of_cell(self.around, slot).count() as f64,
            Signal::Tension => links::list::of_cell(self.around, slot).fold(0.0, |sum, link| sum + link.tension()),
            Signal::Gradient(field, axis) => {
                let space = model.fields[field].space(&model.space);
                fields.map_or(f64::NAN, |fields| {
                    gradient::mean_in_cell(fields.values(field), axis, &space, lattice, slot)
                })
            }
            Signal::Contact(owner) => self.contact(owner),
        }
    }

    fn concentration(&self, species: usize, organelle: Option<&str>) -> f64 {
        let volume = self.around.lattice.packed.volume(self.cell.slot());
        contents::concentration(self.around.entities, self.entity, volume, species, organelle)
    }
}
