//! What cannot change during a run, since its state is laid out by it.

use super::Checker;
use crate::model::Model;

/// The model in use, when its scene is being changed.
#[derive(Clone, Copy)]
pub struct Running<'a> {
    pub model: &'a Model,
    /// Whether the scene comes without its timeline, which is as it was.
    pub keeps_timeline: bool,
}

impl Checker<'_> {
    pub(super) fn same_structure(&mut self, model: &Model, running: &Model) {
        let new = &model.names;
        let old = &running.names;
        let same_organelles = model.kinds.iter().zip(&running.kinds).all(|(is, was)| is.has_organelles_of(was));
        let same_tree = new.fixed.iter().eq(&old.fixed) && model.chemistry.has_shape_of(&running.chemistry);
        let same_signs = model.fields.iter().zip(&running.fields).all(|(is, was)| is.is_signed == was.is_signed);
        for (path, what, same) in [
            ("lattice", "the lattice and its neighbourhoods", model.space == running.space),
            ("units", "the units", new.units == old.units),
            ("kinds", "the list of kinds", new.kinds.iter().eq(&old.kinds)),
            ("kinds", "the lists of organelles", same_organelles || new.kinds != old.kinds),
            ("variables", "the list of variables", new.variables.iter().eq(&old.variables)),
            ("fields", "the list of fields", new.fields.iter().eq(&old.fields)),
            ("fields", "which fields are `signed`", same_signs || !new.fields.iter().eq(&old.fields)),
            ("chemistry.species", "the list of species", new.species.iter().eq(&old.species)),
            ("chemistry.tree", "the tree's shape", same_tree),
        ] {
            if !same {
                self.flag(path, format!("{what} cannot change during a run"));
            }
        }
    }
}
