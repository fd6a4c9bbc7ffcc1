//! Where each cell has been, for pictures that show it.

use std::collections::VecDeque;

use bevy_ecs::prelude::*;
use morula_base::vector::{dot, minus};
use morula_picture::lines::{Line, Pen};
use serde::{Deserialize, Serialize};

use crate::cells::Cell;
use crate::cells::signals::Surroundings;
use crate::pixels::Lattice;
use crate::schedule::Clock;
use crate::schedule::setup::Setup;

/// A cell that stays within this many sites of a point only trembles, and no line is drawn for that.
const SHORTEST_MOVE: f64 = 1.0;

/// A cell's former places, the oldest first. Cells have one only in a scene with `tracks`.
#[derive(Component, Clone, Default, Serialize, Deserialize)]
pub struct Track(pub VecDeque<Visit>);

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Visit {
    pub step: u32,
    /// Unwrapped.
    pub centre: [f32; 3],
}

/// The first step is among them, so that a track begins where its cell did.
pub fn are_due(setup: Res<Setup>, clock: If<Res<Clock>>) -> bool {
    let pictures = &setup.model.outputs.pictures;
    pictures.tracks > 0 && clock.step.saturating_sub(1).is_multiple_of(pictures.track_interval())
}

pub fn extend_tracks(
    mut cells: Query<(Entity, &Cell, Option<&mut Track>)>,
    lattice: Res<Lattice>,
    setup: Res<Setup>,
    clock: Res<Clock>,
    mut commands: Commands,
) {
    let oldest = clock.step.saturating_sub(setup.model.outputs.pictures.tracks);
    for (entity, cell, track) in &mut cells {
        if cell.volume(&lattice) == 0 {
            continue;
        }
        let visit = Visit { step: clock.step, centre: cell.centre(&lattice).map(|at| at as f32) };
        let Some(mut track) = track else {
            commands.entity(entity).insert(Track([visit].into()));
            continue;
        };
        while track.0.front().is_some_and(|visit| visit.step < oldest) {
            track.0.pop_front();
        }
        track.0.push_back(visit);
    }
}

/// From each cell's centroid back along its track.
pub fn lines(around: Surroundings) -> Vec<Line> {
    let span = around.model.outputs.pictures.tracks;
    let mut lines = Vec::new();
    for &entity in around.roster.living.values().take_while(|_| span > 0) {
        let cell = around.cell(entity);
        let volume = cell.volume(around.lattice);
        let Some(track) = around.entities.get::<Track>(entity).filter(|_| volume > 0) else { continue };
        let reach = libm::cbrt(volume.into());
        let mut last = cell.centre(around.lattice);
        for visit in track.0.iter().rev().take_while(|visit| around.step - visit.step <= span) {
            let centre = visit.centre.map(f64::from);
            let apart = minus(centre, last);
            if dot(apart, apart) >= SHORTEST_MOVE * SHORTEST_MOVE {
                let pen = Pen::track(f64::from(around.step - visit.step) / f64::from(span));
                lines.push(Line { ends: [last, centre], reach, pen });
                last = centre;
            }
        }
    }
    lines
}
