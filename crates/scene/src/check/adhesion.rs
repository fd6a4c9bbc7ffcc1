//! From each kind's `adhesion` map to one symmetric table.

use indexmap::IndexMap;

use super::Checker;
use crate::model::Kind;
use crate::model::parameter::Group;
use crate::syntax::Numbers;

impl Checker<'_> {
    /// The values of one kind's `adhesion`.
    pub(super) fn energies(&mut self, path: &str, written: &Numbers) -> IndexMap<String, f64> {
        let dimension = Group::Adhesion.key(0).dimension();
        let mut energy = |other, number| self.evaluate(&format!("{path}.adhesion.{other}"), number, dimension);
        written.iter().map(|(other, number)| (other.clone(), energy(other, number).unwrap_or(0.0))).collect()
    }

    pub(super) fn adhesion(&mut self, kinds: &mut [Kind]) {
        let before = self.problems.in_scene.len();
        for (index, kind) in kinds.iter().enumerate() {
            self.adhesion_entries(index, kind);
        }
        if self.problems.in_scene.len() > before || kinds.iter().all(|kind| kind.written.adhesion.is_none()) {
            return;
        }
        for index in 0..kinds.len() {
            for other in 0..=index + 1 {
                let energy = self.contact_energy(index, &kinds[index], other, kinds);
                kinds[index].written.values.insert(Group::Adhesion.key(other as u32), energy);
                if other > 0 {
                    kinds[other - 1].written.values.insert(Group::Adhesion.key(index as u32 + 1), energy);
                }
            }
        }
    }

    pub(super) fn adhesion_entries(&mut self, index: usize, kind: &Kind) {
        for (other, &value) in kind.written.adhesion.iter().flatten() {
            let path = format!("kinds.{}.adhesion.{other}", self.names.kinds[index]);
            if other != "*" {
                self.look_up(&path, |names| names.owner(other));
            }
            self.ok(&path, Group::Adhesion.key(0).range().check(&format!("adhesion.{other}"), value));
        }
    }

    /// Between `kind`, which has the place `index` among the others, and an owner: 0 for the medium, then the kinds.
    pub(super) fn contact_energy(&mut self, index: usize, kind: &Kind, owner: usize, kinds: &[Kind]) -> f64 {
        let name = &self.names.kinds[index];
        let other_name = self.names.owner_name(owner);
        let other = owner.checked_sub(1).map(|other| if other == index { kind } else { &kinds[other] });
        let entry = |kind: Option<&Kind>, key: &str| kind?.written.adhesion.as_ref()?.get(key).copied();
        let named = [entry(Some(kind), other_name), entry(other, name)];
        let usual = [entry(Some(kind), "*"), entry(other, "*")];
        let fault = match (named, usual) {
            ([Some(ours), Some(theirs)], _) if ours != theirs => {
                format!("adhesion is symmetric, but `{name}` says {ours} and `{other_name}` says {theirs}")
            }
            ([Some(energy), _] | [_, Some(energy)], _) => return energy,
            (_, [Some(ours), Some(theirs)]) => return (ours + theirs) / 2.0,
            (_, [Some(energy), _] | [_, Some(energy)]) => return energy,
            _ if kind.frozen && other.is_none_or(|other| other.frozen) => return 0.0,
            _ => format!("no `adhesion` covers `{name}` against `{other_name}`: name the pair, or add \"*\""),
        };
        self.flag(&format!("kinds.{name}.adhesion.{other_name}"), fault);
        0.0
    }
}
