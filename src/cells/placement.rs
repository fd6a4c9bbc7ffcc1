//! Carrying out placements, and rehearsing them so that one which does not fit is refused before it changes anything.

use bevy_ecs::prelude::*;
use morula_base::random::{Purpose, weighted};
use morula_base::space::{Point, Space, points};
use morula_potts::lattice::label::Slot;
use morula_scene::model::parameter::{Range, VOLUME_TARGET};
use morula_scene::model::placement::{Form, ListedCell, Placement, Region};
use morula_scene::model::timeline;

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
    fn new_cell(&mut self, listed: &ListedCell) -> Result<Slot>;
    fn paint(&mut self, slot: Slot, sites: impl IntoIterator<Item = Point>);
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
    let no_room = |world: &World, done: usize| {
        Err(refusal(world, placement, &format!("these cells do not fit: there is room for {done} of {count}")))
    };
    match &placement.form {
        Form::Boxes { kinds, side, corners } => {
            for &from in corners {
                let kind = weighted(kinds, &mut stream).expect("a weight is positive");
                let slot = canvas.new_cell(&ListedCell { kind, ..ListedCell::default() })?;
                canvas.paint(slot, points(from, *side));
            }
        }
        &Form::Scatter { kind, region, or_fewer, .. } => {
            let listed = ListedCell { kind, ..ListedCell::default() };
            for done in 0..count {
                let found = rounds.at_random(&canvas.is_free(), region, size_of_next(canvas, &listed), &mut stream);
                let Some(sites) = found else { return if or_fewer { Ok(()) } else { no_room(canvas.world(), done) } };
                let slot = canvas.new_cell(&listed)?;
                canvas.paint(slot, sites);
            }
        }
        Form::Listed(listing) => {
            let mut slots = Vec::with_capacity(listing.cells.len());
            for (done, listed) in listing.cells.iter().enumerate() {
                let round = listed.centre.map(|centre| (centre, size_of_next(canvas, listed)));
                let slot = canvas.new_cell(listed)?;
                slots.push(slot);
                if let Some((centre, size)) = round {
                    let found = rounds.nearest_free(&canvas.is_free(), centre, size);
                    let Some(sites) = found else { return no_room(canvas.world(), done) };
                    canvas.paint(slot, sites);
                }
            }
            for &(cell, Region { from, size }) in &listing.boxes {
                canvas.paint(cell.map_or(0, |cell| slots[cell as usize]), points(from, size));
            }
        }
    }
    Ok(())
}

/// The sites of the cell that gets the next id, if it is painted as a round one: the volume target that it will have.
fn size_of_next(canvas: &impl Canvas, listed: &ListedCell) -> usize {
    let world = canvas.world();
    let kind = &world.resource::<Setup>().model.kinds[usize::from(listed.kind)];
    let own = sample::values(kind, canvas.last_id() + 1, setup::streams(world), Draws::All, &listed.values);
    let own_target = own.filter(|&(parameter, _)| parameter == VOLUME_TARGET).last().map(|(_, value)| value);
    let target = own_target.or(kind.values.get(&VOLUME_TARGET).copied()).unwrap_or(VOLUME_TARGET.default());
    (target.round() as usize).max(1)
}

/// Spawns and samples a cell that has no sites yet.
pub fn new_cell(world: &mut World, listed: &ListedCell, placed: &mut Vec<Entity>) -> Result<Slot> {
    let identity = Identity { label: listed.label, ..super::newborn(world, listed.kind)? };
    let parameters = world.resource::<Roster>().template(listed.kind).clone();
    let entity = super::spawn(world, identity, &parameters);
    sample::draw(world, entity, Draws::All, &listed.values);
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

    fn new_cell(&mut self, listed: &ListedCell) -> Result<Slot> {
        new_cell(self.world, listed, self.placed)
    }

    fn paint(&mut self, slot: Slot, sites: impl IntoIterator<Item = Point>) {
        paint(self.world, slot, sites);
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

    fn new_cell(&mut self, _: &ListedCell) -> Result<Slot> {
        self.new_cells += 1;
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
