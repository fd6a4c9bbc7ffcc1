//! Edits of the tree, the flows and the reactions.

use super::Editor;
use crate::check::chemistry::breadth_first;
use crate::model::chemistry::Kinetics;
use crate::syntax;

impl Editor<'_> {
    pub(super) fn tree(&mut self) -> Option<()> {
        let written: Option<syntax::Compartment> = self.text.read(&["chemistry", "tree"])?;
        let declared = breadth_first(written.as_ref());
        if !declared.iter().map(|declared| &declared.written.name).eq(&self.checker.names.fixed) {
            return None;
        }
        let new = self.checked(|checker, model| checker.tree(written.as_ref(), &model.space))?;
        if !new.has_shape_of(&self.model.chemistry) {
            return None;
        }
        self.changes.compare_tree(&self.model.chemistry.fixed, &new.fixed);
        self.model.chemistry.fixed = new.fixed;
        Some(())
    }

    pub(super) fn processes(&mut self) -> Option<()> {
        let flows: Vec<_> = self.text.read_or_default(&["chemistry", "flows"])?;
        let reactions: Vec<_> = self.text.read_or_default(&["chemistry", "reactions"])?;
        let new = self.checked(|checker, model| checker.processes(&flows, &reactions, model.chemistry.lattice))?;
        let old = std::mem::replace(&mut self.model.chemistry.processes, new);
        if !self.fits_in_memory() {
            self.model.chemistry.processes = old;
            return None;
        }
        self.changes.compare_processes(0, &old, &self.model.chemistry.processes);
        Some(())
    }

    /// `keys` is the path of one flow or reaction.
    pub(super) fn process(&mut self, keys: &[&str]) -> Option<()> {
        let path = keys.join(".");
        let mut index: usize = keys[2].parse().ok()?;
        let process = if keys[1] == "flows" {
            let written = self.text.read(keys)?;
            self.checked(|checker, model| checker.flow(&path, &written, model.chemistry.lattice))?
        } else {
            index += self.model.chemistry.processes.partition_point(|process| process.kinetics != Kinetics::MassAction);
            let written = self.text.read(keys)?;
            self.checked(|checker, _| checker.reaction(&path, &written))?
        };
        let place = self.model.chemistry.processes.get_mut(index)?;
        self.changes.compare_processes(index, std::slice::from_ref(place), std::slice::from_ref(&process));
        *place = process;
        Some(())
    }
}
