//! Links in the Sweep stage: the term follows the entities before the sweep, and they follow it afterwards.

use bevy_ecs::prelude::*;
use morula_potts::lattice::label::{Label, Slot, kind_number};
use morula_potts::links::{Change, Choice, Partner, Springs};
use morula_potts::{PackedLattice, TermInUse};
use morula_scene::model::links::{Entries, OwnValues};

use super::Links;
use super::edit::{self, Ends};

#[derive(Default)]
pub(super) struct LinkTerm {
    springs: Springs,
    /// By slot: the label and cluster with which a cell was given its ties. They decide which entries cover its links.
    given_to: Vec<(Label, u32)>,
    /// The slots whose ties are not those of their links.
    outdated: Vec<Slot>,
    /// Links that a change of the entries or of a cluster has left without values.
    spent: Vec<Change>,
    is_lent: bool,
}

impl LinkTerm {
    pub fn outdate(&mut self, slot: Slot) {
        self.outdated.push(slot);
    }
}

impl Links {
    /// The energy term, unless the run has no use for it. [`follow_copies`] must come after it.
    pub fn lend(&mut self, lattice: &PackedLattice, entries: &Entries, choice: Choice) -> Option<TermInUse<'_>> {
        (!self.is_unused() || !entries.all().is_empty()).then(|| self.lend_anyway(lattice, entries, choice))
    }

    pub fn lend_anyway(&mut self, lattice: &PackedLattice, entries: &Entries, choice: Choice) -> TermInUse<'_> {
        let mut term = std::mem::take(&mut self.term);
        term.springs.follow(lattice, choice);
        if term.springs.entries() != entries {
            term.springs.set_entries(entries);
            term.given_to.clear();
        }
        self.note_changed_cells(&mut term, lattice);
        self.renew_ties(&mut term, lattice, entries);
        self.term = LinkTerm { is_lent: true, ..term };
        self.term.springs.lend(lattice)
    }

    fn note_changed_cells(&self, term: &mut LinkTerm, lattice: &PackedLattice) {
        term.given_to.resize(lattice.slots(), (0, 0));
        for slot in lattice.occupied() {
            let cell = lattice.occupant(slot);
            if std::mem::replace(&mut term.given_to[slot], (cell.label, cell.cluster)) != (cell.label, cell.cluster) {
                term.outdate(slot);
                for held in self.of(slot) {
                    if let Partner::Cell(other) = held.partner {
                        term.outdate(other);
                    }
                }
            }
        }
    }

    fn renew_ties(&self, term: &mut LinkTerm, lattice: &PackedLattice, entries: &Entries) {
        term.outdated.sort_unstable();
        term.outdated.dedup();
        for slot in term.outdated.drain(..) {
            let ties = self.of(slot).iter().filter_map(|held| {
                let tie = held.tie(slot, lattice, entries);
                tie.inspect_err(|_| term.spent.push(Change::Broken(slot, held.partner))).ok()
            });
            // A free slot has neither a kind nor links.
            term.springs.set_ties(slot, kind_number(lattice.occupant(slot).label).saturating_sub(1), ties);
        }
    }
}

pub fn were_lent(links: Res<Links>) -> bool {
    links.term.is_lent
}

/// Spawns the links that the copies have made, and despawns those that they have broken.
pub fn follow_copies(world: &mut World) {
    let term = &mut world.resource_mut::<Links>().into_inner().term;
    term.is_lent = false;
    for change in std::mem::take(&mut term.spent).into_iter().chain(term.springs.take_changes()) {
        match change {
            Change::Made(slot, other) => {
                edit::spawn(world, Ends { slot, partner: Partner::Cell(other) }, OwnValues::default());
            }
            Change::Broken(slot, partner) => edit::despawn(world, Ends { slot, partner }),
        }
    }
}
