//! Edits as Bevy's commands.

use bevy_ecs::prelude::*;

use crate::error::Result;
use crate::host::tissue::{Tissue, sealed};
use crate::schedule::halt;

/// Edits from an ordinary system, made when its commands are applied. One that is refused halts the run, with the
/// cause in [`Clock::failure`](crate::Clock::failure); one for a cell that is gone by then does nothing.
pub trait TissueCommands: sealed::Sealed {
    /// See [`Tissue::paint`].
    fn paint(&mut self, cell: Option<u32>, sites: Vec<[i32; 3]>);
    /// See [`Tissue::spawn_cell`].
    fn spawn_cell(&mut self, kind: &str, sites: Vec<[i32; 3]>);
    /// See [`Tissue::remove_cell`].
    fn remove_cell(&mut self, cell: u32);
}

impl sealed::Sealed for Commands<'_, '_> {}

fn queue(commands: &mut Commands, cell: Option<u32>, edit: impl FnOnce(&mut World) -> Result<()> + Send + 'static) {
    commands.queue(move |world: &mut World| {
        if cell.is_none_or(|id| world.cell(id).is_ok())
            && let Err(error) = edit(world)
        {
            halt(world, error);
        }
    });
}

impl TissueCommands for Commands<'_, '_> {
    fn paint(&mut self, cell: Option<u32>, sites: Vec<[i32; 3]>) {
        queue(self, cell, move |world| world.paint(cell, sites));
    }

    fn spawn_cell(&mut self, kind: &str, sites: Vec<[i32; 3]>) {
        let kind = kind.to_string();
        queue(self, None, move |world| world.spawn_cell(&kind, sites).map(drop));
    }

    fn remove_cell(&mut self, cell: u32) {
        queue(self, Some(cell), move |world| world.remove_cell(cell));
    }
}
