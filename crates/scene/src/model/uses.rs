//! Which numbers of a scene were computed from which constants.

use std::collections::{BTreeMap, BTreeSet};

/// For each constant, the paths of the numbers that name it. Other constants are among them.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Uses(BTreeMap<String, BTreeSet<String>>);

/// The field of the scene that a path begins with.
pub(crate) fn section(path: &str) -> &str {
    path.split_once('.').map_or(path, |parts| parts.0)
}

impl Uses {
    pub fn add(&mut self, constant: &str, path: &str) {
        self.0.entry(constant.into()).or_default().insert(path.into());
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The numbers that name the constant themselves.
    pub fn of(&self, constant: &str) -> impl Iterator<Item = &str> {
        self.0.get(constant).into_iter().flatten().map(String::as_str)
    }

    /// The numbers that follow from these constants, also by way of others.
    pub fn following<'a>(&'a self, constants: impl Iterator<Item = &'a str>) -> BTreeSet<&'a str> {
        let mut paths = BTreeSet::new();
        let mut waiting: Vec<&str> = constants.collect();
        while let Some(constant) = waiting.pop() {
            let new = self.of(constant).filter(|path| paths.insert(*path));
            waiting.extend(new.filter_map(|path| path.strip_prefix("constants.")));
        }
        paths
    }

    pub fn any_in(&self, wanted: &str) -> bool {
        self.0.values().flatten().any(|path| section(path) == wanted)
    }

    /// Takes over those of a section that is not checked again.
    pub fn keep(&mut self, former: &Uses, wanted: &str) {
        for (constant, paths) in &former.0 {
            for path in paths.iter().filter(|path| section(path) == wanted) {
                self.add(constant, path);
            }
        }
    }
}
