//! Each cell's links, and what they come to now.

use std::cmp::Ordering;

use bevy_ecs::prelude::*;
use morula_base::vector;
use morula_potts::PackedLattice;
use morula_potts::lattice::label::{Slot, kind_number};
use morula_potts::links::{Partner, Tie};
use morula_scene::model::links::{Entries, OwnValues, Spring};

use super::sweep::LinkTerm;
use super::{Link, LinkEnd};
use crate::cells::signals::Surroundings;

/// The links of a run, by cell.
#[derive(Resource, Default)]
pub struct Links {
    /// By slot. A cell's links are in the order of their other ends, which no history can change.
    held: Vec<Vec<Held>>,
    pub(super) term: LinkTerm,
}

/// A link, as one of its cells has it.
#[derive(Clone, Copy)]
pub struct Held {
    pub entity: Entity,
    pub to: LinkEnd,
    /// The same end, by slot.
    pub partner: Partner,
    pub values: OwnValues,
}

/// Cells by id, and then anchors by position.
fn order(a: LinkEnd, b: LinkEnd) -> Ordering {
    match (a, b) {
        (LinkEnd::Cell(a), LinkEnd::Cell(b)) => a.cmp(&b),
        (LinkEnd::Cell(_), LinkEnd::Anchor(_)) => Ordering::Less,
        (LinkEnd::Anchor(_), LinkEnd::Cell(_)) => Ordering::Greater,
        (LinkEnd::Anchor(a), LinkEnd::Anchor(b)) => a.partial_cmp(&b).unwrap_or(Ordering::Equal),
    }
}

impl Held {
    /// With the values that it has in the cell of this slot, or why it has none.
    pub fn tie(&self, slot: Slot, lattice: &PackedLattice, entries: &Entries) -> Result<Tie, &'static str> {
        let Partner::Cell(other) = self.partner else {
            return Ok(Tie { to: self.partner, spring: self.values.spring_of_anchor()?, entry: None });
        };
        let [own, other] = [slot, other].map(|slot| lattice.occupant(slot));
        let kinds = [own, other].map(|cell| kind_number(cell.label) - 1);
        let entry = entries.place_for(kinds, own.cluster == other.cluster);
        let spring = self.values.spring(entry.map(|place| &entries.all()[usize::from(place)]))?;
        Ok(Tie { to: self.partner, spring, entry })
    }

    /// Whether a list of all links has it under this cell, and not under its other one.
    fn is_listed_under(&self, id: u32) -> bool {
        !matches!(self.to, LinkEnd::Cell(other) if other < id)
    }
}

impl Links {
    /// Whether the run has never had one.
    pub fn is_unused(&self) -> bool {
        self.held.is_empty()
    }

    pub fn of(&self, slot: Slot) -> &[Held] {
        self.held.get(slot).map_or(&[], Vec::as_slice)
    }

    pub fn find(&self, slot: Slot, to: LinkEnd) -> Option<&Held> {
        self.of(slot).iter().find(|held| held.to == to)
    }

    /// Notes a link that is not there yet, under both of its cells.
    pub(super) fn add(&mut self, id: u32, slot: Slot, held: Held) {
        self.insert(slot, held);
        if let Partner::Cell(other) = held.partner {
            self.insert(other, Held { to: LinkEnd::Cell(id), partner: Partner::Cell(slot), ..held });
        }
    }

    fn insert(&mut self, slot: Slot, held: Held) {
        if self.held.len() <= slot {
            self.held.resize_with(slot + 1, Vec::new);
        }
        let own = &mut self.held[slot];
        own.insert(own.partition_point(|other| order(other.to, held.to).is_lt()), held);
        self.term.outdate(slot);
    }

    /// Strikes a link off both of its cells, and gives its entity.
    pub(super) fn take(&mut self, slot: Slot, partner: Partner) -> Option<Entity> {
        if let Partner::Cell(other) = partner {
            self.remove(other, Partner::Cell(slot));
        }
        self.remove(slot, partner)
    }

    fn remove(&mut self, slot: Slot, partner: Partner) -> Option<Entity> {
        let place = self.of(slot).iter().position(|held| held.partner == partner)?;
        self.term.outdate(slot);
        Some(self.held[slot].remove(place).entity)
    }

    /// Every link once, with the lower id first, in the order of their ends.
    pub fn all(&self, lattice: &PackedLattice) -> Vec<Link> {
        let slots = if self.is_unused() { Vec::new() } else { lattice.occupied_by_id() };
        let under = |slot: Slot| {
            let id = lattice.id(slot);
            let listed = self.of(slot).iter().filter(move |held| held.is_listed_under(id));
            listed.map(move |held| Link::new(id, held.to, held.values))
        };
        slots.into_iter().flat_map(under).collect()
    }
}

/// A link as it is now.
#[derive(Clone, Copy)]
pub struct Measured {
    pub cell: u32,
    pub to: LinkEnd,
    pub spring: Spring,
    /// The cell's volume.
    pub volume: f64,
    /// Its unwrapped centroid.
    pub start: [f64; 3],
    /// From there to the nearest image of the other end.
    pub span: [f64; 3],
}

impl Measured {
    pub fn length(&self) -> f64 {
        vector::dot(self.span, self.span).sqrt()
    }

    pub fn tension(&self) -> f64 {
        self.spring.tension(self.length())
    }

    /// With all of its values as its own.
    pub fn link(&self) -> Link {
        let Spring { strength, length, breaks_at } = self.spring;
        Link {
            cell: self.cell,
            to: self.to,
            strength: Some(strength),
            length: Some(length),
            breaks_at: Some(breaks_at),
        }
    }
}

/// A cell's links. One that a change has left without values is not among them, and goes before the next sweep.
pub fn of_cell(around: Surroundings<'_>, slot: Slot) -> impl Iterator<Item = Measured> {
    around.links.of(slot).iter().filter_map(move |held| measure(around, slot, held))
}

/// The same for all links, in the order of [`Links::all`].
pub fn measured(around: Surroundings<'_>) -> impl Iterator<Item = Measured> {
    let lattice = &around.lattice.packed;
    let slots = if around.links.is_unused() { Vec::new() } else { lattice.occupied_by_id() };
    slots.into_iter().flat_map(move |slot| {
        let listed = around.links.of(slot).iter().filter(move |held| held.is_listed_under(lattice.id(slot)));
        listed.filter_map(move |held| measure(around, slot, held))
    })
}

fn measure(around: Surroundings, slot: Slot, held: &Held) -> Option<Measured> {
    let lattice = &around.lattice.packed;
    let spring = held.tie(slot, lattice, &around.model.links).ok()?.spring;
    let start = lattice.centre(slot);
    let end = match held.partner {
        Partner::Cell(other) => lattice.centre(other),
        Partner::Anchor(position) => position,
    };
    let span = lattice.grid().separation(start, end);
    Some(Measured { cell: lattice.id(slot), to: held.to, spring, volume: lattice.volume(slot), start, span })
}
