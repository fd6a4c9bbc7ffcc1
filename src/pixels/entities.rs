//! Pixel entities: a copy of the packed arrays that a host can query, brought up to date in the Publish stage.

use bevy_app::App;
use bevy_ecs::prelude::*;
use morula_base::space::points;
use morula_potts::lattice::grid::Site;

use super::Lattice;
use crate::schedule::{Stage, Step};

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
        lattice.packed.site_at(position).map(|site| self.entities[site])
    }
}

/// About what one pixel entity takes.
pub(crate) const BYTES_EACH: u64 = 120;

const BATCH: usize = 32;

fn state(lattice: &Lattice, site: Site) -> (Owner, Activity) {
    (Owner(lattice.entity(lattice.packed.slot_at(site))), Activity(lattice.packed.expiry(site)))
}

pub(crate) fn spawn_pixels(world: &mut World) {
    world.resource_scope(|world, mut lattice: Mut<Lattice>| {
        let mut entities = vec![Entity::PLACEHOLDER; lattice.packed.labels().len()];
        let everywhere = || points([0; 3], lattice.size());
        let pixels = everywhere().map(|at| (Position(at), state(&lattice, lattice.packed.grid().site(at))));
        for (entity, at) in world.spawn_batch(pixels).zip(everywhere()) {
            entities[lattice.packed.grid().site(at)] = entity;
        }
        world.insert_resource(Pixels { entities });
        lattice.packed.keep_journal(Vec::new());
    });
}

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(Step, Stage::Publish.runs(publish_pixels).run_if(resource_exists::<Pixels>));
}

/// Brings the pixels up to date after an edit between steps.
pub(crate) fn publish(world: &mut World) {
    // It fails only where there are no pixels.
    let _ = world.run_system_cached(publish_pixels);
}

fn publish_pixels(
    mut lattice: ResMut<Lattice>,
    pixels: Res<Pixels>,
    mut components: Query<(&Position, &mut Owner, &mut Activity)>,
) {
    let mut journal = lattice.packed.take_journal();
    let tables = components.contiguous_iter_mut().into_iter().flatten();
    if let Some((positions, mut owners, mut activities)) = tables.max_by_key(|table| table.0.len()) {
        // Pixels lie in their table as they were spawned, until a host moves some. Going there directly lets the cache
        // misses of a batch overlap, which looking each entity up does not.
        let (now, mut moved) = (owners.this_run_tick(), Vec::new());
        for sites in journal.chunks(BATCH) {
            let mut batch = [(0, false, (Owner(None), Activity(0))); BATCH];
            for (entry, &site) in batch.iter_mut().zip(sites) {
                let at = lattice.packed.grid().point(site as usize);
                let row = lattice.packed.space().raster(at);
                *entry = (row, positions.get(row) == Some(&Position(at)), state(&lattice, site as usize));
            }
            for (&site, (row, is_in_place, (owner, activity))) in sites.iter().zip(batch) {
                if !is_in_place {
                    moved.push(site);
                    continue;
                }
                let changed = std::mem::replace(&mut owners.bypass_change_detection()[row], owner) != owner;
                let tick = &mut owners.changed_ticks_slice_mut()[row];
                *tick = std::hint::select_unpredictable(changed, now, *tick);
                activities.bypass_change_detection()[row] = activity;
                activities.changed_ticks_slice_mut()[row] = now;
            }
        }
        journal.clear();
        journal.append(&mut moved);
    }
    for &site in &journal {
        if let Ok((_, mut owner, mut activity)) = components.get_mut(pixels.entities[site as usize]) {
            let now = state(&lattice, site as usize);
            owner.set_if_neq(now.0);
            *activity = now.1;
        }
    }
    journal.clear();
    lattice.packed.keep_journal(journal);
}
