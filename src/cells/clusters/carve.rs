//! Carving a kind's `parts` out of its placed cells.

use std::collections::HashMap;

use bevy_ecs::prelude::*;
use morula_base::space::Point;
use morula_base::vector;
use morula_potts::lattice::grid::{Grid, Neighbourhood};
use morula_scene::model::{KindIndex, Model};

use super::PartOf;
use crate::cells::sample::{self, Draws};
use crate::cells::{self, Identity, Roster, placement};
use crate::pixels::Lattice;
use crate::schedule::setup;

/// Marks a cell that has just been placed. The ids after its own are kept for its parts.
#[derive(Component)]
pub struct Uncarved;

/// Adds the new parts to `placed`, on a settled lattice, which it leaves settled.
pub fn carve_all(world: &mut World, placed: &mut Vec<Entity>) {
    let model = setup::model(world);
    let whole: Vec<Entity> = placed.iter().copied().filter(|&entity| world.get::<Uncarved>(entity).is_some()).collect();
    if whole.is_empty() {
        return;
    }
    for leader in whole {
        world.entity_mut(leader).remove::<Uncarved>();
        let cell = cells::cell(world, leader);
        let identity = cell.identity;
        let sites = cell.sites(world.resource());
        let centre = cell.centre(world.resource());
        Carver { world, model: &model, placed, leader, centre, last: identity }.carve(identity.kind, sites);
    }
    world.resource_mut::<Lattice>().packed.settle();
    placed.sort_by_key(|&entity| world.get::<cells::Cell>(entity).map(cells::Cell::id));
}

struct Carver<'a> {
    world: &'a mut World,
    model: &'a Model,
    placed: &'a mut Vec<Entity>,
    leader: Entity,
    centre: [f64; 3],
    /// That of the leader, and then of each part.
    last: Identity,
}

impl Carver<'_> {
    /// A part gets at least one site, and leaves at least one. Where both cannot be, it is not made.
    fn carve(&mut self, kind: KindIndex, sites: Vec<Point>) {
        let parts = &self.model.kinds[usize::from(kind)].parts;
        if parts.is_empty() {
            return;
        }
        let whole = sites.len() as f64;
        let mut left = innermost_first(self.world.resource::<Lattice>().packed.grid(), sites, self.centre);
        for part in parts {
            let count = ((part.share * whole).round() as usize).max(1).min(left.len().saturating_sub(1));
            let own: Vec<Point> = left.drain(..count).collect();
            self.last = Identity { id: self.last.id + 1, kind: part.kind, label: None, ..self.last };
            if !own.is_empty() {
                self.spawn(&own);
            }
            self.carve(part.kind, own);
        }
    }

    fn spawn(&mut self, sites: &[Point]) {
        let mut roster = self.world.resource_mut::<Roster>();
        let identity = Identity { track: roster.next_track(), ..self.last };
        let parameters = roster.template(identity.kind).clone();
        let part = cells::spawn(self.world, identity, &parameters);
        sample::draw(self.world, part, Draws::All, &[]);
        let slot = cells::cell(self.world, part).slot();
        placement::paint(self.world, slot, sites.iter().copied());
        self.world.resource_mut::<Lattice>().packed.continue_track(slot, self.centre);
        self.world.entity_mut(part).insert(PartOf(self.leader));
        self.placed.push(part);
    }
}

/// By their depth below the surface, so that a part lies inside a cell of any shape, and then by nearness to the centre.
fn innermost_first(grid: &Grid, mut sites: Vec<Point>, centre: [f64; 3]) -> Vec<Point> {
    let mut depths: HashMap<Point, u32> = sites.iter().map(|&at| (at, 0)).collect();
    let faces = grid.neighbours(Neighbourhood::Faces).offsets.len();
    let is_outermost =
        |&at: &Point| grid.around(at, Neighbourhood::Faces).filter(|at| depths.contains_key(at)).count() < faces;
    let mut layer: Vec<Point> = sites.iter().copied().filter(is_outermost).collect();
    let mut depth = 0;
    while !layer.is_empty() {
        depth += 1;
        layer.retain(|at| depths.get_mut(at).filter(|own| **own == 0).map(|own| *own = depth).is_some());
        layer = layer.iter().flat_map(|&at| grid.around(at, Neighbourhood::Faces)).collect();
    }
    sites.sort_by_cached_key(|&at| {
        let apart = grid.separation(centre, grid.space.position(at));
        (std::cmp::Reverse(depths[&at]), vector::dot(apart, apart).to_bits(), at)
    });
    sites
}
