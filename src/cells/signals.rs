//! Reading signals. A cell's shape and neighbours are measured once, and only if a formula asks.

use std::cell::OnceCell;

use bevy_ecs::prelude::*;
use morula_potts::lattice::label::{Label, MEDIUM, kind_number};
use morula_potts::lattice::survey::Moments;
use morula_scene::model::formula::Formula;
use morula_scene::model::signal::Signal;
use morula_scene::model::{Column, KindIndex, Model};
use smallvec::SmallVec;

use crate::cells::{Cell, Roster, behaviours};
use crate::compartments::{self, Fixed, FixedTree, contents};
use crate::fields::Fields;
use crate::pixels::Lattice;
use crate::schedule::Clock;
use crate::schedule::setup::Setup;

/// The world, with what signals need of it looked up once.
#[derive(Clone, Copy)]
pub struct Surroundings<'w> {
    pub world: &'w World,
    pub model: &'w Model,
    pub lattice: &'w Lattice,
    pub roster: &'w Roster,
    pub step: u32,
}

pub struct Senses<'w> {
    around: Surroundings<'w>,
    pub entity: EntityRef<'w>,
    pub cell: &'w Cell,
    moments: OnceCell<Moments>,
    touching: OnceCell<SmallVec<[(Label, u64); 16]>>,
    free_surface: OnceCell<f64>,
}

impl<'w> Surroundings<'w> {
    pub fn of(world: &'w World) -> Self {
        Self {
            world,
            model: &world.resource::<Setup>().model,
            lattice: world.resource(),
            roster: world.resource(),
            step: world.resource::<Clock>().step,
        }
    }

    pub fn senses(self, cell: Entity) -> Senses<'w> {
        let entity = self.world.entity(cell);
        let cell = entity.get().expect("the entity is a cell");
        Senses {
            around: self,
            entity,
            cell,
            moments: OnceCell::new(),
            touching: OnceCell::new(),
            free_surface: OnceCell::new(),
        }
    }

    /// A signal that needs no cell. The scene's check keeps the others away.
    pub fn read(&self, signal: Signal) -> f64 {
        match signal {
            Signal::Time => self.step.into(),
            Signal::Cells(None) => self.roster.living.len() as f64,
            Signal::Cells(Some(kind)) => self.roster.by_kind[usize::from(kind)].into(),
            Signal::InFixed(species, index) => {
                let field =
                    self.model.names.field_of_species(species).filter(|_| index == self.model.chemistry.lattice);
                let entity = self.world.resource::<FixedTree>().declared[index];
                match (field, self.world.get::<Fixed>(entity)) {
                    (Some(field), _) => self.world.resource::<Fields>().total(field) / self.model.space.sites() as f64,
                    (_, Some(fixed)) => compartments::amounts_of(self.world, entity)[species] / fixed.volume(),
                    _ => 0.0,
                }
            }
            _ => f64::NAN,
        }
    }

    /// Whether a condition is met. It is an error if it is not a number.
    pub fn holds(&self, condition: &Formula, cell: Option<&Senses>) -> Result<bool, String> {
        let value = condition.evaluate(|signal| cell.map_or_else(|| self.read(signal), |cell| cell.read(signal)));
        let whose = || cell.map_or(String::new(), |senses| format!("for cell {}, ", senses.cell.id()));
        if value.is_nan() {
            Err(format!("{}the condition `{}` is not a number", whose(), condition.text))
        } else {
            Ok(value != 0.0)
        }
    }
}

impl Senses<'_> {
    fn moments(&self) -> &Moments {
        self.moments.get_or_init(|| self.around.lattice.packed.moments(self.cell.slot()))
    }

    fn neighbours(&self, kind: Option<KindIndex>) -> f64 {
        let lattice = self.around.lattice;
        let touching = self
            .touching
            .get_or_init(|| lattice.packed.touching(self.cell.slot(), &lattice.packed.grid().perimeter.offsets));
        let counts = |label: Label| kind.map_or(label != MEDIUM, |kind| kind_number(label) == usize::from(kind) + 1);
        touching.iter().filter(|other| counts(other.0)).count() as f64
    }

    pub fn read(&self, signal: Signal) -> f64 {
        let (Surroundings { world, model, lattice, step, .. }, slot) = (self.around, self.cell.slot());
        match signal {
            Signal::Time | Signal::Cells(_) | Signal::InFixed(..) => self.around.read(signal),
            Signal::Age => (step - self.cell.born()).into(),
            Signal::Generation => self.cell.generation().into(),
            Signal::Volume => lattice.packed.volume(slot),
            Signal::Perimeter => lattice.packed.perimeter(slot),
            Signal::FreeSurface => *self.free_surface.get_or_init(|| lattice.packed.free_surface(slot)),
            Signal::Neighbours(kind) => self.neighbours(kind),
            Signal::Centre(axis) => lattice.packed.centre(slot)[axis].rem_euclid(model.space.size[axis].into()),
            Signal::Length => 4.0 * self.moments().values[0].sqrt(),
            Signal::Width => 4.0 * self.moments().values[model.space.axes - 1].sqrt(),
            Signal::Axis(axis) => self.moments().axes[0][axis],
            Signal::Pieces => lattice.packed.pieces(slot).into(),
            Signal::Field(field) => world.resource::<Fields>().mean_in_cell(field, &lattice.packed, slot),
            Signal::InCell(species) => contents::concentration(world, self.entity.id(), species, None),
            Signal::InOrganelle(species, organelle) => {
                contents::concentration(world, self.entity.id(), species, Some(&model.names.organelles[organelle]))
            }
            Signal::Base(parameter) => behaviours::read_or_default(self.entity, parameter).base,
        }
    }

    /// `None` where the cell has no such value: no label, no parent, no limit.
    pub fn column(&self, column: &Column) -> Option<f64> {
        let identity = &self.cell.identity;
        match column {
            Column::Effective(parameter) => {
                Some(behaviours::read_or_default(self.entity, *parameter).effective).filter(|value| value.is_finite())
            }
            Column::Formula(formula) => Some(formula.evaluate(|signal| self.read(signal))),
            Column::Label => identity.label.map(|label| label as f64),
            Column::Track => Some(identity.track.into()),
            Column::ParentTrack => (identity.parent_track != 0).then_some(identity.parent_track.into()),
        }
    }
}
