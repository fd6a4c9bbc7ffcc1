//! Carrying out placements, and rehearsing them so that one which does not fit is refused before it changes anything.

use std::collections::HashSet;

use bevy_ecs::prelude::*;
use morula_base::random::{Purpose, weighted};
use morula_base::space::{Point, Space, points};
use morula_potts::lattice::label::Slot;
use morula_scene::model::links::ListedLink;
use morula_scene::model::parameter::{Range, VOLUME_TARGET};
use morula_scene::model::placement::{Form, ListedCell, Placement, Region};
use morula_scene::model::{KindIndex, Model, timeline};

use super::clusters::{self, carve::Uncarved};
use super::round::Rounds;
use super::sample::{self, Draws};
use super::signals::Surroundings;
use super::{Identity, Roster};
use crate::error::{Error, Result};
use crate::pixels::Lattice;
use crate::schedule::failure;
use crate::schedule::setup::{self, Setup};

/// Where cells are placed: the world, or a stand-in for it.
trait Canvas {
    fn world(&self) -> &World;
    fn last_id(&self) -> u32;
    /// It keeps this many more ids for the cell's parts.
    fn new_cell(&mut self, listed: &ListedCell, parts: u32) -> Result<Slot>;
    fn join(&mut self, _cluster: impl Iterator<Item = Slot>) {}
    fn paint(&mut self, slot: Slot, sites: impl IntoIterator<Item = Point>);
    /// `slots` are those of the cells that the links name.
    fn link(&mut self, _links: &[ListedLink], _slots: &[Slot]) {}
    /// Says whether a position is medium.
    fn is_free(&self) -> impl Fn(Point) -> bool;
}

/// How many cells each placement asks for. Formulas are all read before any cell is placed.
pub fn counts(world: &World, placements: &[Placement]) -> Result<Vec<usize>> {
    let count_of = |(index, placement): (usize, &Placement)| {
        let Some(text) = placement.count_formula() else { return Ok(placement.count()) };
        let around = Surroundings::of(world);
        // A host's placements have no path to key their draws.
        let path = format!("{}.count/{index}", placement.path);
        let count = timeline::of_scene(text, &path, &around.model.names)
            .and_then(|formula| Range::NOT_NEGATIVE.check("count", around.evaluate(&formula).round()));
        count.map(|count| count as usize).map_err(|cause| refusal(world, placement, &cause))
    };
    placements.iter().enumerate().map(count_of).collect()
}

fn refusal(world: &World, placement: &Placement, cause: &str) -> Error {
    world.resource::<Setup>().scene.0.refusal(&placement.path, cause).into()
}

/// Spawns, samples and paints the cells, and adds them to `placed`. The lattice is left unsettled.
pub fn carry_out(
    world: &mut World,
    placements: &[Placement],
    counts: &[usize],
    placed: &mut Vec<Entity>,
) -> Result<()> {
    let mut canvas = Real { world, placed };
    placements.iter().zip(counts).try_for_each(|(placement, &count)| place(&mut canvas, placement, count))
}

/// Fails where [`carry_out`] would.
pub fn rehearse(world: &World, placements: &[Placement], counts: &[usize]) -> Result<()> {
    let lattice = world.resource::<Lattice>();
    let mut canvas = Rehearsal {
        world,
        new_cells: 0,
        covered: SiteSet::new(*lattice.packed.space()),
        cleared: SiteSet::new(*lattice.packed.space()),
    };
    placements.iter().zip(counts).try_for_each(|(placement, &count)| place(&mut canvas, placement, count))
}

fn place(canvas: &mut impl Canvas, placement: &Placement, count: usize) -> Result<()> {
    // The next id tells this placement from the others of its step.
    let mut stream = setup::streams(canvas.world()).open(Purpose::Placement, canvas.last_id(), 0);
    let mut rounds = Rounds::new(*canvas.world().resource::<Lattice>().packed.space());
    let model = setup::model(canvas.world());
    let no_room = |world: &World, done: usize| {
        Err(refusal(world, placement, &format!("these cells do not fit: there is room for {done} of {count}")))
    };
    match &placement.form {
        Form::Boxes { kinds, side, corners } => {
            for &from in corners {
                let kind = weighted(kinds, &mut stream).expect("a weight is positive");
                let slot = canvas.new_cell(&ListedCell { kind, ..ListedCell::default() }, parts_of(&model, kind))?;
                canvas.paint(slot, points(from, *side));
            }
        }
        &Form::Scatter { kind, region, or_fewer, .. } => {
            let listed = ListedCell { kind, ..ListedCell::default() };
            let parts = parts_of(&model, kind);
            for done in 0..count {
                let found =
                    rounds.at_random(&canvas.is_free(), region, size_of_next(canvas, &listed, parts), &mut stream);
                let Some(sites) = found else { return if or_fewer { Ok(()) } else { no_room(canvas.world(), done) } };
                let slot = canvas.new_cell(&listed, parts)?;
                canvas.paint(slot, sites);
            }
        }
        Form::Listed(listing) => {
            let mut slots = Vec::with_capacity(listing.cells.len());
            let clusters = listing.clusters();
            let in_clusters: HashSet<usize> = clusters.iter().flatten().copied().collect();
            for (done, listed) in listing.cells.iter().enumerate() {
                // A cell whose parts are in the file gets no others.
                let parts = if in_clusters.contains(&done) { 0 } else { parts_of(&model, listed.kind) };
                let round = listed.centre.map(|centre| (centre, size_of_next(canvas, listed, parts)));
                let slot = canvas.new_cell(listed, parts)?;
                slots.push(slot);
                if let Some((centre, size)) = round {
                    let found = rounds.nearest_free(&canvas.is_free(), centre, size);
                    let Some(sites) = found else { return no_room(canvas.world(), done) };
                    canvas.paint(slot, sites);
                }
            }
            for cluster in clusters {
                canvas.join(cluster.into_iter().map(|cell| slots[cell]));
            }
            for &(cell, Region { from, size }) in &listing.boxes {
                canvas.paint(cell.map_or(0, |cell| slots[cell as usize]), points(from, size));
            }
            canvas.link(&listing.links, &slots);
        }
    }
    Ok(())
}

/// How many parts are carved out of a cell of this kind.
pub fn parts_of(model: &Model, kind: KindIndex) -> u32 {
    if model.kinds[usize::from(kind)].parts.is_empty() { 0 } else { model.with_parts(kind).len() as u32 - 1 }
}

/// The sites of the cell that gets the next id, if it is painted as a round one: the volume targets that it and its
/// parts will have.
fn size_of_next(canvas: &impl Canvas, listed: &ListedCell, parts: u32) -> usize {
    let world = canvas.world();
    let model = &world.resource::<Setup>().model;
    let first = canvas.last_id() + 1;
    let target = |(id, kind): (u32, KindIndex)| {
        let kind = &model.kinds[usize::from(kind)];
        let given = if id == first { &listed.values[..] } else { &[] };
        let own = sample::values(kind, id, setup::streams(world), Draws::All, given);
        let own_target = own.filter(|&(parameter, _)| parameter == VOLUME_TARGET).last().map(|(_, value)| value);
        own_target.or(kind.values.get(&VOLUME_TARGET).copied()).unwrap_or(VOLUME_TARGET.default())
    };
    ((first..=first + parts).zip(model.with_parts(listed.kind)).map(target).sum::<f64>().round() as usize).max(1)
}

/// Spawns and samples a cell that has no sites yet.
pub fn new_cell(world: &mut World, listed: &ListedCell, parts: u32, placed: &mut Vec<Entity>) -> Result<Slot> {
    world.resource::<Roster>().check_room(1 + parts).map_err(|cause| failure(world, cause))?;
    let identity = Identity { label: listed.label, ..super::newborn(world, listed.kind)? };
    let parameters = world.resource::<Roster>().template(listed.kind).clone();
    let entity = super::spawn(world, identity, &parameters);
    sample::draw(world, entity, Draws::All, &listed.values);
    if parts > 0 {
        world.resource_mut::<Roster>().last_id += parts;
        world.entity_mut(entity).insert(Uncarved);
    }
    placed.push(entity);
    Ok(super::cell(world, entity).slot())
}

/// Paints what lies on the lattice, wrapping over periodic edges.
pub fn paint(world: &mut World, slot: Slot, sites: impl IntoIterator<Item = Point>) {
    let lattice = &mut world.resource_mut::<Lattice>().into_inner().packed;
    let space = *lattice.space();
    for at in sites.into_iter().filter_map(|at| space.wrap(at)) {
        lattice.paint(at, slot, false);
    }
}

fn is_medium(lattice: &Lattice, at: Point) -> bool {
    lattice.packed.site_at(at).is_some_and(|site| lattice.packed.slot_at(site) == 0)
}

struct Real<'a> {
    world: &'a mut World,
    placed: &'a mut Vec<Entity>,
}

impl Canvas for Real<'_> {
    fn world(&self) -> &World {
        self.world
    }

    fn last_id(&self) -> u32 {
        self.world.resource::<Roster>().last_id
    }

    fn new_cell(&mut self, listed: &ListedCell, parts: u32) -> Result<Slot> {
        new_cell(self.world, listed, parts, self.placed)
    }

    fn join(&mut self, cluster: impl Iterator<Item = Slot>) {
        let cells: Vec<Entity> = cluster.map(|slot| self.world.resource::<Lattice>().entities[slot]).collect();
        clusters::join(self.world, &cells);
    }

    fn paint(&mut self, slot: Slot, sites: impl IntoIterator<Item = Point>) {
        paint(self.world, slot, sites);
    }

    fn link(&mut self, links: &[ListedLink], slots: &[Slot]) {
        crate::links::edit::place(self.world, links, slots);
    }

    fn is_free(&self) -> impl Fn(Point) -> bool {
        let lattice = self.world.resource::<Lattice>();
        |at| is_medium(lattice, at)
    }
}

/// Notes what would be painted, and leaves the world as it is.
struct Rehearsal<'a> {
    world: &'a World,
    new_cells: u32,
    covered: SiteSet,
    /// Given to the medium, as a PIF file can.
    cleared: SiteSet,
}

impl Canvas for Rehearsal<'_> {
    fn world(&self) -> &World {
        self.world
    }

    fn last_id(&self) -> u32 {
        self.world.resource::<Roster>().last_id + self.new_cells
    }

    fn new_cell(&mut self, _: &ListedCell, parts: u32) -> Result<Slot> {
        self.new_cells += 1 + parts;
        self.world.resource::<Roster>().check_room(self.new_cells).map_err(|cause| failure(self.world, cause))?;
        Ok(self.new_cells as Slot)
    }

    fn paint(&mut self, slot: Slot, sites: impl IntoIterator<Item = Point>) {
        for at in sites {
            self.covered.set(at, slot != 0);
            self.cleared.set(at, slot == 0);
        }
    }

    fn is_free(&self) -> impl Fn(Point) -> bool {
        let lattice = self.world.resource::<Lattice>();
        |at| !self.covered.contains(at) && (self.cleared.contains(at) || is_medium(lattice, at))
    }
}

/// A bit for each site.
struct SiteSet {
    space: Space,
    words: Vec<u64>,
}

impl SiteSet {
    fn new(space: Space) -> SiteSet {
        SiteSet { space, words: vec![0; space.sites().div_ceil(64)] }
    }

    fn index(&self, at: Point) -> Option<usize> {
        self.space.wrap(at).map(|at| self.space.raster(at))
    }

    fn contains(&self, at: Point) -> bool {
        self.index(at).is_some_and(|index| self.words[index / 64] >> (index % 64) & 1 == 1)
    }

    fn set(&mut self, at: Point, is_in: bool) {
        if let Some(index) = self.index(at).filter(|_| self.contains(at) != is_in) {
            self.words[index / 64] ^= 1 << (index % 64);
        }
    }
}
