//! One [`CellTerm`]'s states: the system that makes them, and how the sweep and the host reach them.

use std::any::Any;
use std::cell::OnceCell;
use std::marker::PhantomData;

use bevy_ecs::component::ComponentId;
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryFilter;
use bevy_ecs::resource::IsResource;
use bevy_ecs::schedule::ScheduleConfigs;
use bevy_ecs::system::{ScheduleSystem, SystemParam};
use morula_potts::{Attempt, Term, TermInUse};
use morula_scene::model::parameter::Group;

use super::Terms;
use crate::potts::attempt::WorldView;
use crate::schedule::setup::Setup;
use crate::{Cell, CellTerm, Fields, Lattice, TermCell};

/// A system's view of the states of a [`CellTerm`], as the last sweep left them. Read them between
/// [`Stage::Sweep`](crate::Stage::Sweep) and the stages that divide and change cells.
#[derive(SystemParam)]
pub struct TermStates<'w, T: CellTerm> {
    terms: Res<'w, Terms>,
    term: PhantomData<fn() -> T>,
}

impl<T: CellTerm> TermStates<'_, T> {
    /// `None` for a cell that did not have the term in that sweep, or was born after it.
    pub fn get(&self, cell: &Cell) -> Option<&T> {
        self.terms.state(cell)
    }
}

/// What a world needs of a term, without its type.
#[derive(Clone, Copy)]
pub struct TermMaker {
    /// If it is not that of its behaviour.
    name: Option<&'static str>,
    states: fn(&mut World, Group) -> CellStates,
    system: fn(usize) -> ScheduleConfigs<ScheduleSystem>,
}

impl TermMaker {
    /// For the term `T`, which the cells with the component `P` have.
    pub const fn of<T: CellTerm, P: Component>() -> TermMaker {
        TermMaker { name: None, states: CellStates::new::<T, P, P>, system: make_states::<T, With<P>> }
    }

    /// For a term that two behaviours share.
    pub const fn of_either<T: CellTerm, P: Component, Q: Component>(name: &'static str) -> TermMaker {
        let system = make_states::<T, Or<(With<P>, With<Q>)>>;
        TermMaker { name: Some(name), states: CellStates::new::<T, P, Q>, system }
    }

    pub(super) fn states(self, world: &mut World, group: Group) -> CellStates {
        CellStates { name: self.name.unwrap_or(group.name()), ..(self.states)(world, group) }
    }

    /// The system that fills the states at this place in [`Terms`].
    pub(super) fn system(self, place: usize) -> ScheduleConfigs<ScheduleSystem> {
        (self.system)(place)
    }
}

pub(super) struct CellStates {
    pub name: &'static str,
    group: Group,
    /// A cell with the term has one of these components.
    pub parameters: [ComponentId; 2],
    /// Why the states could not be made.
    pub mistake: Option<String>,
    /// By slot, as the states are. Empty if no cell has the term.
    made_for: Vec<MadeFor>,
    states: Box<dyn AnyStates>,
}

/// The cell that a state belongs to, and how often that had been painted.
#[derive(Clone, Copy, Default, PartialEq)]
struct MadeFor {
    id: u32,
    paintings: u32,
}

impl CellStates {
    fn new<T: CellTerm, P: Component, Q: Component>(world: &mut World, group: Group) -> CellStates {
        let states = Box::new(Vec::<Option<T>>::new());
        let parameters = [world.register_component::<P>(), world.register_component::<Q>()];
        CellStates { name: group.name(), group, parameters, mistake: None, made_for: Vec::new(), states }
    }

    pub fn is_empty(&self) -> bool {
        self.made_for.is_empty()
    }

    pub fn lend<'a>(&'a mut self, world: WorldView<'a>) -> TermInUse<'a> {
        self.states.lend(world)
    }

    /// `None` also if these are the states of another term.
    pub fn get<T: CellTerm>(&self, cell: &Cell) -> Option<&T> {
        // The slot may have gone to a new cell since.
        if self.made_for.get(cell.slot())?.id != cell.id() {
            return None;
        }
        let states: &Vec<Option<T>> = (self.states.as_ref() as &dyn Any).downcast_ref()?;
        states.get(cell.slot())?.as_ref()
    }
}

fn make_states<T: CellTerm, F: QueryFilter + 'static>(place: usize) -> ScheduleConfigs<ScheduleSystem> {
    let system = move |cells: Query<(EntityRef, &Cell), (F, Without<IsResource>)>,
                       mut terms: ResMut<Terms>,
                       lattice: Res<Lattice>,
                       fields: Res<Fields>,
                       setup: Res<Setup>| {
        let CellStates { name, group, mistake, made_for, states, .. } = &mut terms.of_cells[place];
        let states: &mut Vec<Option<T>> =
            (states.as_mut() as &mut dyn Any).downcast_mut().expect("one maker made the system and the states");
        let slots = if cells.is_empty() { 0 } else { lattice.packed.slots() };
        let formerly = std::mem::replace(made_for, vec![MadeFor::default(); slots]);
        states.resize_with(slots, || None);
        for (entity, cell) in &cells {
            let seen = TermCell {
                entity,
                cell,
                lattice: &lattice,
                fields: &fields,
                model: &setup.model,
                group: *group,
                mistake: OnceCell::new(),
            };
            let slot = cell.slot();
            made_for[slot] = MadeFor { id: cell.id(), paintings: lattice.packed.paintings(slot) };
            match &mut states[slot] {
                Some(state) if formerly.get(slot) == Some(&made_for[slot]) => state.renew(&seen),
                state => *state = Some(T::of_cell(&seen)),
            }
            if let Some(cause) = seen.mistake.into_inner() {
                *mistake = Some(format!("the term `{name}` of cell {}: {cause}", cell.id()));
                break;
            }
        }
        states.iter_mut().zip(made_for).filter(|(_, cell)| cell.id == 0).for_each(|(state, _)| *state = None);
    };
    system.into_configs()
}

/// A list of states by slot, without their type.
trait AnyStates: Any + Send + Sync {
    fn lend<'a>(&'a mut self, world: WorldView<'a>) -> TermInUse<'a>;
}

impl<T: CellTerm> AnyStates for Vec<Option<T>> {
    fn lend<'a>(&'a mut self, world: WorldView<'a>) -> TermInUse<'a> {
        TermInUse::new(InWorld { world, term: PhantomData }, self)
    }
}

/// A [`CellTerm`], as the sweep calls it.
struct InWorld<'a, T> {
    world: WorldView<'a>,
    term: PhantomData<T>,
}

impl<T: CellTerm> Term for InWorld<'_, T> {
    type State = T;

    #[inline]
    fn change(&self, attempt: &Attempt, gainer: Option<&T>, loser: Option<&T>) -> f64 {
        T::change(&self.world.show(attempt), gainer, loser)
    }

    fn is_bounded(&self) -> bool {
        T::least_change(None, None) > f64::NEG_INFINITY
    }

    #[inline]
    fn least_change(&self, _: &Attempt, gainer: Option<&T>, loser: Option<&T>) -> f64 {
        T::least_change(gainer, loser)
    }

    #[inline]
    fn copied(&self, attempt: &Attempt, gainer: Option<&mut T>, loser: Option<&mut T>) {
        T::copied(&self.world.show(attempt), gainer, loser);
    }
}
