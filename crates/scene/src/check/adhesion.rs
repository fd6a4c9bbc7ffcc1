//! From each kind's `adhesion` map to one symmetric table.

use super::Checker;
use crate::model::Kind;
use crate::model::parameter::Group;
use crate::syntax;

impl Checker<'_> {
    pub(super) fn adhesion(&mut self, scene: &syntax::Scene, kinds: &mut [Kind]) {
        let before = self.problems.in_scene.len();
        for (name, kind) in &scene.kinds {
            for (other, &value) in kind.adhesion().into_iter().flatten() {
                let path = format!("kinds.{name}.adhesion.{other}");
                if other != "*" {
                    self.ok(&path, self.names.owner(other));
                }
                self.ok(&path, Group::Adhesion.key(0).range().check(&format!("adhesion.{other}"), value));
            }
        }
        if self.problems.in_scene.len() > before || scene.kinds.values().all(|kind| kind.adhesion().is_none()) {
            return;
        }
        let entry = |kind: &str, key: &str| scene.kinds.get(kind)?.adhesion()?.get(key).copied();
        let owners: Vec<String> = self.names.owners().map(String::from).collect();
        for (a, name) in owners.iter().enumerate().skip(1) {
            for (b, other) in owners[..=a].iter().enumerate() {
                let path = format!("kinds.{name}.adhesion.{other}");
                let value = match (entry(name, other), entry(other, name), entry(name, "*"), entry(other, "*")) {
                    (Some(ours), Some(theirs), ..) if ours != theirs => {
                        self.flag(
                            &path,
                            format!("adhesion is symmetric, but `{name}` says {ours} and `{other}` says {theirs}"),
                        );
                        ours
                    }
                    (Some(value), ..) | (_, Some(value), ..) => value,
                    (.., Some(ours), Some(theirs)) => (ours + theirs) / 2.0,
                    (.., Some(value), _) | (.., Some(value)) => value,
                    _ if kinds[a - 1].frozen && (b == 0 || kinds[b - 1].frozen) => 0.0,
                    _ => {
                        self.flag(
                            &path,
                            format!("no `adhesion` covers `{name}` against `{other}`: name the pair, or add \"*\""),
                        );
                        0.0
                    }
                };
                kinds[a - 1].values.insert(Group::Adhesion.key(b as u32), value);
                if b > 0 {
                    kinds[b - 1].values.insert(Group::Adhesion.key(a as u32), value);
                }
            }
        }
    }
}
