//! Pixel entities: a copy of the packed arrays that a host can query, brought up to date in the Publish stage.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemState;

use super::Lattice;
use super::grid::Site;
use crate::model::space::points;
use crate::stage::{Stage, Stages, ever_had};

/// A pixel's place on the lattice.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[component(immutable)]
pub struct Position(pub [i32; 3]);

/// The cell that a pixel belongs to. It is marked as changed only when the owner did change.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Owner(Option<Entity>);

impl Owner {
    /// The cell's entity; `None` for the medium.
    pub fn cell(&self) -> Option<Entity> {
        self.0
    }
}

/// A pixel's activity, kept as the step at which it runs out so that decay rewrites nothing.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Activity(u32);

impl Activity {
    /// The activity that is left once a step is done.
    pub fn after_step(&self, step: u32) -> u32 {
        self.0.saturating_sub(step)
    }
}

/// Finds pixel entities by position. The resource is absent if they are off.
#[derive(Resource)]
pub struct Pixels {
    /// By site, as in the packed arrays.
    entities: Vec<Entity>,
}

impl Pixels {
    /// The pixel at a position; `None` beyond a closed edge.
    pub fn at(&self, position: [i32; 3], lattice: &Lattice) -> Option<Entity> {
        lattice.site_at(position).map(|site| self.entities[site])
    }
}

/// About what one pixel entity takes.
pub(crate) const BYTES_EACH: u64 = 120;

fn state(lattice: &Lattice, site: Site) -> (Owner, Activity) {
    let tenant = lattice.tenant_of(lattice.labels[site]);
    (Owner((tenant.id != 0).then_some(tenant.entity)), Activity(lattice.expiry[site]))
}

pub(crate) fn spawn_pixels(world: &mut World) {
    world.resource_scope(|world, mut lattice: Mut<Lattice>| {
        let mut entities = vec![Entity::PLACEHOLDER; lattice.labels.len()];
        let everywhere = || points([0; 3], lattice.size());
        let pixels = everywhere().map(|at| (Position(at), state(&lattice, lattice.grid.site(at))));
        for (entity, at) in world.spawn_batch(pixels).zip(everywhere()) {
            entities[lattice.grid.site(at)] = entity;
        }
        world.insert_resource(Pixels { entities });
        lattice.journal = Some(Vec::new());
    });
}

type Published = (
    ResMut<'static, Lattice>,
    Res<'static, Pixels>,
    Query<'static, 'static, (&'static mut Owner, &'static mut Activity)>,
);

pub(crate) fn register(stages: &mut Stages) {
    let mut kept = None;
    stages.add_if(Stage::Publish, ever_had::<Position>, move |world| {
        publish_with(world, &mut kept);
        Ok(())
    });
}

/// Brings the pixels up to date after an edit between steps.
pub(crate) fn publish(world: &mut World) {
    publish_with(world, &mut None);
}

fn publish_with(world: &mut World, kept: &mut Option<SystemState<Published>>) {
    if world.resource::<Lattice>().journal.as_ref().is_none_or(Vec::is_empty) {
        return;
    }
    let publisher = kept.get_or_insert_with(|| SystemState::new(world));
    let Ok((mut lattice, pixels, mut components)) = publisher.get_mut(world) else { return };
    let mut journal = lattice.journal.take().unwrap_or_default();
    // Looking a batch up before writing it lets the cache misses overlap.
    for sites in journal.chunks(32) {
        let mut batch = [(Entity::PLACEHOLDER, (Owner(None), Activity(0))); 32];
        for (entry, &site) in batch.iter_mut().zip(sites) {
            *entry = (pixels.entities[site as usize], state(&lattice, site as usize));
        }
        for &(entity, (owner, activity)) in &batch[..sites.len()] {
            if let Ok(mut pixel) = components.get_mut(entity) {
                pixel.0.set_if_neq(owner);
                *pixel.1 = activity;
            }
        }
    }
    journal.clear();
    lattice.journal = Some(journal);
}
