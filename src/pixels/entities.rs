//! Pixel entities: a copy of the packed arrays that a host can query, brought up to date in the Publish stage.

use bevy_ecs::prelude::*;
use morula_base::space::points;
use morula_potts::lattice::grid::Site;

use super::Lattice;
use crate::error::Result;
use crate::schedule::optional::Systems;
use crate::schedule::setup::RunId;
use crate::schedule::soundness::check_resource;
use crate::schedule::{Publishing, Stage, ThisStep};

/// A pixel's place on the lattice.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[component(immutable)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Debug))]
pub struct Position(pub [i32; 3]);

/// The cell that a pixel belongs to. It is marked as changed only when the owner did change.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Debug))]
pub struct Owner(Option<Entity>);

impl Owner {
    /// The cell's entity; `None` for the medium.
    pub fn cell(&self) -> Option<Entity> {
        self.0
    }
}

/// A pixel's activity, kept as the step at which it runs out so that decay rewrites nothing.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Debug))]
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
    run: RunId,
    /// By site, as in the packed arrays.
    entities: Vec<Entity>,
    /// The steps in which a host held back the decay of activity, which runs out as many steps later.
    delay: u32,
}

impl Pixels {
    /// The pixel at a position; `None` beyond a closed edge.
    pub fn at(&self, position: [i32; 3], lattice: &Lattice) -> Option<Entity> {
        lattice.packed.site_at(position).filter(|_| self.run == lattice.run).map(|site| self.entities[site])
    }
}

/// About what one pixel entity takes.
pub(crate) const BYTES_EACH: u64 = 120;

const BATCH: usize = 32;

fn state(lattice: &Lattice, site: Site, delay: u32) -> (Owner, Activity) {
    (Owner(lattice.entity(lattice.packed.slot_at(site))), Activity(lattice.packed.expiry(site) + delay))
}

pub(crate) fn spawn_pixels(world: &mut World) {
    world.resource_scope(|world, mut lattice: Mut<Lattice>| {
        let mut entities = vec![Entity::PLACEHOLDER; lattice.packed.labels().len()];
        let everywhere = || points([0; 3], lattice.size());
        let pixels = everywhere().map(|at| (Position(at), state(&lattice, lattice.packed.grid().site(at), 0)));
        for (entity, at) in world.spawn_batch(pixels).zip(everywhere()) {
            entities[lattice.packed.grid().site(at)] = entity;
        }
        world.insert_resource(Pixels { run: lattice.run, entities, delay: 0 });
        lattice.packed.keep_journal(Vec::new());
    });
}

pub(crate) fn systems() -> Systems {
    (Stage::Publish.runs(follow_held_back_decay), Stage::Publish.runs(publish_pixels))
        .chain()
        .in_set(Publishing::Pixels)
}

fn follow_held_back_decay(now: ThisStep, mut lattice: ResMut<Lattice>, mut pixels: If<ResMut<Pixels>>) {
    let delay = now.clock.step - lattice.packed.decays();
    if pixels.delay != delay {
        pixels.delay = delay;
        let lattice = &mut lattice.packed;
        let mut changed = lattice.take_journal();
        changed
            .extend(lattice.grid().rows().flatten().filter(|&site| lattice.activity(site) > 0).map(|site| site as u32));
        lattice.keep_journal(changed);
    }
}

/// Brings the pixels up to date after an edit. Without them there is nothing to do, and the next step says so if
/// they are another run's.
pub(crate) fn publish(world: &mut World) {
    if world.contains_resource::<Pixels>() {
        let _ = world.run_system_cached(publish_pixels);
    }
}

type PixelComponents<'w, 's> = Query<'w, 's, (&'static Position, &'static mut Owner, &'static mut Activity)>;

fn publish_pixels(
    now: ThisStep,
    mut lattice: ResMut<Lattice>,
    pixels: Option<Res<Pixels>>,
    mut components: PixelComponents,
) -> Result<()> {
    let mut changed = lattice.packed.take_journal();
    // A host that removes the resource has turned the pixels off.
    if let Some(pixels) = pixels {
        check_resource("Pixels", Some(pixels.run), &now.setup).map_err(|cause| now.clock.error(cause))?;
        for site in publish_in_place(&changed, &lattice, pixels.delay, &mut components) {
            if let Ok((_, mut owner, mut activity)) = components.get_mut(pixels.entities[site]) {
                let (new_owner, new_activity) = state(&lattice, site, pixels.delay);
                owner.set_if_neq(new_owner);
                *activity = new_activity;
            }
        }
    }
    changed.clear();
    lattice.packed.keep_journal(changed);
    Ok(())
}

/// Pixels lie in their table as they were spawned, until a host moves some. Going there directly lets the cache
/// misses of a batch overlap, which looking each entity up does not. Returns the sites whose pixels have moved.
fn publish_in_place(sites: &[u32], lattice: &Lattice, delay: u32, components: &mut PixelComponents) -> Vec<Site> {
    let tables = components.contiguous_iter_mut().into_iter().flatten();
    let Some((positions, mut owners, mut activities)) = tables.max_by_key(|(positions, ..)| positions.len()) else {
        return sites.iter().map(|&site| site as Site).collect();
    };
    let this_run = owners.this_run_tick();
    let mut moved = Vec::new();
    for sites in sites.chunks(BATCH) {
        let mut batch = [(None, (Owner(None), Activity(0))); BATCH];
        for (entry, &site) in batch.iter_mut().zip(sites) {
            let at = lattice.packed.grid().point(site as Site);
            let row = lattice.packed.space().raster(at);
            let is_in_place = positions.get(row) == Some(&Position(at));
            *entry = (is_in_place.then_some(row), state(lattice, site as Site, delay));
        }
        for (&site, (row, (owner, activity))) in sites.iter().zip(batch) {
            let Some(row) = row else {
                moved.push(site as Site);
                continue;
            };
            let has_changed = std::mem::replace(&mut owners.bypass_change_detection()[row], owner) != owner;
            let tick = &mut owners.changed_ticks_slice_mut()[row];
            *tick = std::hint::select_unpredictable(has_changed, this_run, *tick);
            activities.bypass_change_detection()[row] = activity;
            activities.changed_ticks_slice_mut()[row] = this_run;
        }
    }
    moved
}
