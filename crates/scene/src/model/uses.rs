//! Which numbers of a scene were computed from which constants.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// For each constant, the paths of the numbers that name it.
type Paths = BTreeMap<String, BTreeSet<String>>;

/// By section, so that those of a long timeline cost nothing to keep. Other constants are among the numbers.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Uses(BTreeMap<String, Arc<Paths>>);

/// The field of the scene that a path begins with.
pub(crate) fn section(path: &str) -> &str {
    path.split_once('.').map_or(path, |parts| parts.0)
}

impl Uses {
    pub fn add(&mut self, constant: &str, path: &str) {
        let paths = Arc::make_mut(self.0.entry(section(path).into()).or_default());
        paths.entry(constant.into()).or_default().insert(path.into());
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The numbers that name the constant themselves.
    pub fn of<'a>(&'a self, constant: &'a str) -> impl Iterator<Item = &'a str> {
        self.0.values().filter_map(move |paths| paths.get(constant)).flatten().map(String::as_str)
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

    pub fn any_in(&self, section: &str) -> bool {
        self.0.contains_key(section)
    }

    /// Takes over those of a section that is not checked again.
    pub fn keep(&mut self, former: &Uses, section: &str) {
        self.0.extend(former.0.get(section).map(|paths| (section.into(), Arc::clone(paths))));
    }
}
