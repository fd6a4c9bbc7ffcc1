//! Carrying out placements.

use bevy_ecs::prelude::*;
use morula_base::random::{Purpose, weighted};
use morula_base::space::{Point, points};
use morula_potts::lattice::label::Slot;
use morula_scene::model::parameter::VOLUME_TARGET;
use morula_scene::model::placement::{Form, ListedCell, Placement, Region};

use super::round::Rounds;
use super::sample::{Draws, draw};
use super::{Identity, Roster, behaviours};
use crate::error::Result;
use crate::pixels::Lattice;
use crate::schedule::setup::{self, Setup};

/// Spawns, samples and paints a placement's cells, and adds them to `placed`. The lattice is left unsettled.
pub fn place(world: &mut World, placement: &Placement, placed: &mut Vec<Entity>) -> Result<()> {
    // The next id tells this placement from the others of its step.
    let mut stream = setup::streams(world).open(Purpose::Placement, world.resource::<Roster>().last_id, 0);
    let mut rounds = Rounds::new(*world.resource::<Lattice>().packed.space());
    let no_room = |world: &World, done: usize| {
        let message = format!("these cells do not fit: there is room for {done} of {}", placement.count());
        crate::Error::from(world.resource::<Setup>().scene.0.refusal(&placement.path, &message))
    };
    match &placement.form {
        Form::Boxes { kinds, side, corners } => {
            for &from in corners {
                let kind = weighted(kinds, &mut stream).expect("a weight is positive");
                let (slot, _) = found(world, &ListedCell { kind, ..ListedCell::default() }, placed)?;
                paint(world, slot, points(from, *side));
            }
        }
        &Form::Scatter { kind, count, region } => {
            for done in 0..count {
                let (slot, target) = found(world, &ListedCell { kind, ..ListedCell::default() }, placed)?;
                let sites = rounds
                    .at_random(world.resource(), region, target, &mut stream)
                    .ok_or_else(|| no_room(world, done))?;
                paint(world, slot, sites);
            }
        }
        Form::Listed(listing) => {
            let mut slots = Vec::with_capacity(listing.cells.len());
            for (done, cell) in listing.cells.iter().enumerate() {
                let (slot, target) = found(world, cell, placed)?;
                slots.push(slot);
                if let Some(centre) = cell.centre {
                    let sites =
                        rounds.nearest_free(world.resource(), centre, target).ok_or_else(|| no_room(world, done))?;
                    paint(world, slot, sites);
                }
            }
            for &(cell, Region { from, size }) in &listing.boxes {
                paint(world, cell.map_or(0, |cell| slots[cell as usize]), points(from, size));
            }
        }
    }
    Ok(())
}

/// Spawns and samples a cell. Returns its slot, and its volume target as a number of sites.
pub fn found(world: &mut World, listed: &ListedCell, placed: &mut Vec<Entity>) -> Result<(Slot, usize)> {
    let identity = Identity { label: listed.label, ..super::newborn(world, listed.kind)? };
    let parameters = world.resource::<Roster>().template(listed.kind).clone();
    let entity = super::spawn(world, identity, &parameters);
    draw(world, entity, Draws::All, &listed.values);
    placed.push(entity);
    let target = behaviours::read_or_default(world.entity(entity), VOLUME_TARGET).base;
    Ok((super::cell(world, entity).slot(), (target.round() as usize).max(1)))
}

/// Paints what lies on the lattice, wrapping over periodic edges.
pub fn paint(world: &mut World, slot: Slot, sites: impl IntoIterator<Item = Point>) {
    let lattice = world.resource_mut::<Lattice>().into_inner();
    let space = *lattice.packed.space();
    sites.into_iter().filter_map(|at| space.wrap(at)).for_each(|at| lattice.packed.paint(at, slot, false));
}
