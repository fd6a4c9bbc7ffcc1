//! Births, deaths and changes of kind.

use std::sync::Arc;

use bevy_ecs::prelude::*;

use crate::schedule::Clock;

/// What happened to a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EventKind {
    /// It divided.
    Division,
    /// It died, by its `death.rate` or by a trigger.
    Death,
    /// Its last site was taken.
    Lost,
    /// It changed kind.
    Transition,
    /// The timeline or a host removed it.
    Removed,
    /// It was placed after step 0.
    Placed,
}

impl EventKind {
    /// As in `events.csv`.
    pub fn name(self) -> &'static str {
        match self {
            EventKind::Division => "division",
            EventKind::Death => "death",
            EventKind::Lost => "lost",
            EventKind::Transition => "transition",
            EventKind::Removed => "removed",
            EventKind::Placed => "placed",
        }
    }
}

/// One row of `events.csv`. A host's systems can read these as Bevy messages.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct CellEvent {
    /// When it happened.
    pub step: u32,
    /// What happened.
    pub event: EventKind,
    /// The cell's id.
    pub cell: u32,
    /// Its entity, which may be gone.
    pub entity: Entity,
    /// Its kind afterwards.
    pub kind: Arc<str>,
    /// The new cell of a division: its id.
    pub other: Option<u32>,
    /// And its kind.
    pub other_kind: Option<Arc<str>>,
    /// The kind before a division or a transition.
    pub former_kind: Option<Arc<str>>,
    /// The cell's age just before.
    pub age: u32,
    /// Its unwrapped centroid just before.
    pub position: [f64; 3],
    /// The cause that a trigger's `Die` names.
    pub cause: Option<Arc<str>>,
}

impl CellEvent {
    pub(crate) fn of(world: &World, entity: Entity, event: EventKind) -> CellEvent {
        let cell = crate::cells::cell(world, entity);
        let step = world.resource::<Clock>().step;
        CellEvent {
            step,
            event,
            cell: cell.id(),
            entity,
            kind: cell.shared_kind_name(),
            other: None,
            other_kind: None,
            former_kind: None,
            age: cell.age(step),
            position: cell.centre(world.resource()),
            cause: None,
        }
    }

    pub(crate) fn announce(self, world: &mut World) {
        let mut log = world.resource_mut::<EventLog>();
        if let Some(unrecorded) = &mut log.unrecorded {
            unrecorded.push(self.clone());
        }
        log.recent.push(self.clone());
        world.write_message(self);
    }
}

#[derive(Resource, Default)]
pub struct EventLog {
    /// Since the last step began.
    pub recent: Vec<CellEvent>,
    /// Not yet in `events.csv`; `None` if no run is being recorded.
    pub unrecorded: Option<Vec<CellEvent>>,
}
