//! The rarer energy terms, each a [`CellTerm`] in a file of its own, and the list of those that a run has.
//!
//! To add one, write its file with a `Declaration` and a `CellTerm`, name the module here, and put it in [`BUILT_IN`].

mod chemotaxis;
mod contacts;
mod drive;
pub mod persistence;
pub mod shape;
mod states;

use bevy_ecs::archetype::Archetypes;
use bevy_ecs::component::ComponentId;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{ScheduleLabel, SingleThreadedExecutor};
use morula_potts::{Attempt, Term, TermInUse};
use morula_scene::model::Model;
use morula_scene::model::group::Added;
use morula_scene::model::parameter::Group;

use self::chemotaxis::ChemotaxisTerm;
use self::contacts::Contacts;
use self::drive::DriveTerm;
use self::persistence::PersistenceTerm;
use self::shape::{Length, Width};
use self::states::CellStates;
pub use self::states::{TermMaker, TermStates};
use super::attempt::WorldView;
use crate::cells::behaviours::{self, Chemotaxis, Drive, Persistence};
use crate::error::Result;
use crate::fields::Fields;
use crate::schedule::failure;
use crate::schedule::setup::Setup;
use crate::{Cell, CellTerm, EnergyTerm, Parameters, Parts};

/// The terms that declare their own parameters and that every scene knows, each as `Parameters::<Term>::TERM`.
pub const BUILT_IN: &[&Added] = &[Parameters::<Length>::SHAPE, Parameters::<Width>::ADDED];

/// The terms whose parameters have public components of their own.
pub const RELEASED: [(Group, TermMaker); 3] = [
    (Group::Chemotaxis, TermMaker::of::<ChemotaxisTerm, Chemotaxis>()),
    (Group::Persistence, TermMaker::of::<PersistenceTerm, Persistence>()),
    (Group::Drive, TermMaker::of::<DriveTerm, Drive>()),
];

/// A run's terms. Their changes are summed in this order, which is therefore part of the result.
#[derive(Resource, Default)]
pub struct Terms {
    /// The released ones, and then the others by name.
    of_cells: Vec<CellStates>,
    pub contacts: Contacts,
    /// The components without which no cell has a term.
    signs_of_use: Vec<ComponentId>,
    /// As the host added them. They outlast a restart.
    pub of_host: Vec<Box<dyn EnergyTerm>>,
}

/// Makes each term ready for a sweep. It is a schedule of its own since each scene brings its terms with it, and since
/// `explain` needs it outside a step.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct PrepareTerms;

/// Gives a world the terms of a model, in place of those of the last one.
pub fn install(world: &mut World, model: &Model) {
    let mut schedule = Schedule::new(PrepareTerms);
    schedule.set_executor(SingleThreadedExecutor::new());
    schedule.add_systems((persistence::give_headings, contacts::prepare).chain());
    let declared = model.names.behaviours.all().filter_map(|group| Some((group, behaviours::term_of(group)?)));
    let mut of_cells = Vec::new();
    for (group, maker) in RELEASED.into_iter().chain(declared) {
        schedule.add_systems(maker.system(of_cells.len()).after(persistence::give_headings));
        of_cells.push(maker.states(world, group));
    }
    world.add_schedule(schedule);
    let clusters = world.register_component::<Parts>();
    let mut terms = world.resource_mut::<Terms>();
    terms.signs_of_use = of_cells.iter().flat_map(|states| states.parameters).chain([clusters]).collect();
    terms.signs_of_use.dedup();
    terms.of_cells = of_cells;
    terms.contacts = Contacts::default();
}

/// Whether the host has added a term, or any cell has ever had one.
pub fn are_in_use(terms: Res<Terms>, setup: Res<Setup>, archetypes: &Archetypes) -> bool {
    let was_had = |component| archetypes.component_index().contains_key(component);
    let has_pairs = setup.model.pair_adhesion.is_some() || terms.contacts.is_in_use();
    !terms.of_host.is_empty() || has_pairs || terms.signs_of_use.iter().any(was_had)
}

pub fn prepare_all(world: &mut World) -> Result<()> {
    world.try_run_schedule(PrepareTerms).map_err(|error| failure(world, error.to_string()))?;
    let mut terms = world.resource_mut::<Terms>();
    if let Some(cause) = terms.of_cells.iter_mut().find_map(|states| states.mistake.take()) {
        return Err(failure(world, cause));
    }
    if !terms.of_host.is_empty() {
        let mut of_host = std::mem::take(&mut terms.of_host);
        for term in &mut of_host {
            term.prepare(world);
        }
        world.resource_mut::<Terms>().of_host = of_host;
    }
    Ok(())
}

impl Terms {
    /// The terms that some cell has, and the host's. `entities` goes by slot.
    pub fn lend<'a>(&'a mut self, entities: &'a [Entity], fields: &'a Fields) -> Vec<TermInUse<'a>> {
        let world = WorldView { entities, fields };
        let mut lent = Vec::new();
        for states in &mut self.of_cells {
            if !states.is_empty() {
                lent.push(states.lend(world));
            }
        }
        lent.extend(self.contacts.lend());
        for term in &self.of_host {
            lent.push(TermInUse::new(HostTerm { term: term.as_ref(), world }, &mut []));
        }
        lent
    }

    /// Each of [`Terms::names`], whether or not a cell has it, and then the contacts if they are in use.
    #[cfg(feature = "cli")]
    pub fn lend_all<'a>(&'a mut self, entities: &'a [Entity], fields: &'a Fields) -> Vec<TermInUse<'a>> {
        let of_cells = self.of_cells.iter_mut().map(|states| states.lend(WorldView { entities, fields }));
        of_cells.chain(self.contacts.lend()).collect()
    }

    #[cfg(feature = "cli")]
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.of_cells.iter().map(|states| states.name)
    }

    /// A cell's state, as the last sweep left it.
    pub fn state<T: CellTerm>(&self, cell: &Cell) -> Option<&T> {
        self.of_cells.iter().find_map(|states| states.get(cell))
    }
}

struct HostTerm<'a> {
    term: &'a dyn EnergyTerm,
    world: WorldView<'a>,
}

impl Term for HostTerm<'_> {
    type State = ();

    fn change(&self, attempt: &Attempt, _: Option<&()>, _: Option<&()>) -> f64 {
        self.term.change(&self.world.show(attempt))
    }
}
