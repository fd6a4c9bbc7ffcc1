//! Ends a growing run between two steps, while there is still the memory to save it.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bevy_ecs::prelude::*;
use morula_scene::memory::{self, Estimate, in_units};
use morula_scene::model::parameter::Group;

use super::writer::MOST_JOBS;
use crate::Tissue;
use crate::cells::behaviours::Division;
use crate::cells::{Cell, Roster};
use crate::error::{Error, Result};
use crate::pixels::Lattice;
use crate::schedule::setup::{self, Setup};
use crate::schedule::{self, Clock};

/// What a birth takes besides its cell, until its event is written.
const EVENT_BYTES: u64 = 500;

/// How many recordings this process has under way, as a scan has several.
static RECORDINGS: AtomicU64 = AtomicU64::new(0);
/// What those of them that are short of memory need for their next steps.
static CLAIMED: AtomicU64 = AtomicU64::new(0);

#[derive(Resource, Default)]
pub struct MemoryWatch {
    /// With fewer cells than this the next step fits even if all divide, so a step pays one comparison.
    safe_below: u64,
    /// The most that the state may take, going by the room that there was at the start.
    budget: u64,
    has_halted: bool,
}

impl MemoryWatch {
    /// For a world whose first state has just been made.
    pub fn new(world: &World) -> MemoryWatch {
        let held = estimate(world).state(living(world));
        let budget = memory::room().map_or(u64::MAX, |room| room + held).min(memory::available());
        MemoryWatch { safe_below: 0, budget, has_halted: false }
    }

    pub fn is_due(&self, roster: &Roster) -> bool {
        // Once a run beside this one is short, the room that this one counted on may be gone.
        roster.living.len() as u64 >= self.safe_below || CLAIMED.load(Relaxed) > 0
    }

    pub fn look_again(&mut self) {
        self.safe_below = 0;
    }
}

/// One recording's part in the memory of the process.
pub struct Share {
    claimed: u64,
    is_ample: bool,
}

impl Share {
    pub fn new(world: &World) -> Share {
        let recordings = RECORDINGS.fetch_add(1, Relaxed) + 1;
        let is_ample = ample(&estimate(world), living(world)) <= room(world, true) / recordings;
        Share { claimed: 0, is_ample }
    }

    /// Whether several outputs may wait to be written at once.
    pub fn is_ample(&self) -> bool {
        self.is_ample
    }

    /// Replaces its claim, and returns what the others have claimed.
    fn claim(&mut self, bytes: u64) -> u64 {
        let former = std::mem::replace(&mut self.claimed, bytes);
        CLAIMED.fetch_add(bytes.wrapping_sub(former), Relaxed) - former
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.claim(0);
        RECORDINGS.fetch_sub(1, Relaxed);
    }
}

/// Whether the state is that of a whole step. It is after no failure but the watch's.
pub fn is_between_steps(world: &World) -> bool {
    world.clock().failure().is_none() || world.resource::<MemoryWatch>().has_halted
}

/// Refuses to record a run whose outputs do not fit beside its state.
pub fn check_outputs(world: &World) -> Result<()> {
    let estimate = estimate(world);
    let cells = living(world);
    let needed = estimate.outputs(cells);
    let room = room(world, true).min(memory::available().saturating_sub(estimate.state(cells)));
    if needed <= room {
        return Ok(());
    }
    let [needed, room] = [needed, room].map(in_units);
    let message = format!("writing the outputs and a checkpoint needs {needed} more of memory, and {room} is left");
    Err(world.resource::<Setup>().scene.0.refusal("outputs", &message).into())
}

/// Fails if the next step's new cells would leave no room for a checkpoint. `share` is a recorded run's.
pub fn watch(world: &mut World, mut share: Option<&mut Share>) -> Result<()> {
    if !world.resource::<MemoryWatch>().is_due(world.resource()) {
        return Ok(());
    }
    let estimate = estimate(world);
    let cells = living(world);
    let room = room(world, share.is_some());
    let sharers = if share.is_some() { RECORDINGS.load(Relaxed) } else { 1 };

    let placed: u64 = setup::model(world).timeline.iter().map(Estimate::placed_by).sum();
    let safe_below = cells + cells / 2 + 100;
    let is_ample = ample(&estimate, 2 * safe_below + placed) <= room / sharers;
    world.resource_mut::<MemoryWatch>().safe_below = if is_ample { safe_below } else { 0 };

    let births = if is_ample { 0 } else { likely_births(world) };
    let mut needed = 0;
    if births > 0 {
        // The arrays that hold all cells grow by doubling.
        let doubled = cells * estimate.cell / 2;
        needed = births * (estimate.cell + EVENT_BYTES) + doubled + estimate.outputs(cells + births);
    }
    let mut room = room;
    if let Some(share) = &mut share {
        share.is_ample = is_ample;
        room = room.saturating_sub(share.claim(needed));
    }
    if needed <= room {
        return Ok(());
    }
    world.resource_mut::<MemoryWatch>().has_halted = true;
    Err(shortage(world, births, needed, room))
}

fn shortage(world: &World, births: u64, needed: u64, room: u64) -> Error {
    let cells = living(world);
    let [needed, room, limit] = [needed, room, memory::available()].map(in_units);
    let cause = format!(
        "memory is running out: there are {cells} cells, and up to {births} more in the next step need {needed}, \
         but {room} of {limit} is left. The state is whole, so it can go on from a checkpoint with more memory"
    );
    schedule::failure(world, cause)
}

fn estimate(world: &World) -> Estimate {
    Estimate::of(&world.resource::<Setup>().model)
}

fn living(world: &World) -> u64 {
    world.resource::<Roster>().living.len() as u64
}

/// A room in which this many new cells, and a full queue of outputs, are no worry.
fn ample(estimate: &Estimate, cells: u64) -> u64 {
    2 * (cells * (estimate.cell + EVENT_BYTES) + MOST_JOBS * estimate.outputs(cells))
}

/// What can still be taken. A run that is not recorded reads no file in a step, and goes by the estimate.
fn room(world: &World, is_recorded: bool) -> u64 {
    if is_recorded && let Some(room) = memory::room() {
        return room;
    }
    world.resource::<MemoryWatch>().budget.saturating_sub(estimate(world).state(living(world)))
}

/// How many cells the next step will add, on the high side.
fn likely_births(world: &mut World) -> u64 {
    let model = setup::model(world);
    let clock = world.resource::<Clock>();
    if clock.is_finished() || clock.failure().is_some() {
        return 0;
    }
    let next = clock.step + 1;
    let placed: u64 = model.timeline.iter().filter(|entry| entry.is_due(next)).map(Estimate::placed_by).sum();
    // What a rule will make of the next step is not known yet.
    let is_ruled =
        |cell: &Cell| model.kinds[cell.kind_index()].rules.iter().any(|rule| rule.parameter.group == Group::Division);
    let mut dividing = world.query::<(&Cell, &Division)>();
    let lattice = world.resource::<Lattice>();
    let mut expected = 0.0;
    for (cell, division) in dividing.iter(world) {
        // The sweep comes before the division.
        let grown = f64::from(cell.volume(lattice)) * 1.25 + 0.5;
        let is_ready = grown >= division.min_volume.effective.max(2.0)
            && f64::from(next - cell.born()) >= division.min_age.effective;
        if is_ruled(cell) {
            expected += 1.0;
        } else if is_ready {
            expected += (2.0 * division.rate.effective).min(1.0);
        }
    }
    placed + expected.ceil() as u64
}
