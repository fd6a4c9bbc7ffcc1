//! The names that a scene declares, and the message for one that it does not.

use indexmap::{IndexMap, IndexSet};

use super::KindIndex;
use super::formula::Measure;
use super::group::Behaviours;
use super::units::Units;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Names {
    pub axes: usize,
    pub hexagonal: bool,
    pub behaviours: Behaviours,
    pub kinds: IndexSet<String>,
    pub fields: IndexSet<String>,
    pub species: IndexSet<String>,
    /// Breadth first.
    pub fixed: IndexSet<String>,
    pub organelles: IndexSet<String>,
    pub custom: IndexSet<String>,
    pub constants: IndexMap<String, f64>,
    /// Those of the constants that are not bare numbers.
    pub dimensions: IndexMap<String, Measure>,
    pub variables: IndexSet<String>,
    /// The texts of the named formulas, which are read in the scope where each is used.
    pub formulas: IndexMap<String, String>,
    pub units: Option<Units>,
}

impl Names {
    pub fn kind(&self, name: &str) -> Result<KindIndex, String> {
        find("kind", name, &self.kinds).map(|index| index as KindIndex)
    }

    /// 0 for the medium, and one more than its index for a kind.
    pub fn owner(&self, name: &str) -> Result<u32, String> {
        self.find_owner(name).ok_or_else(|| unknown("kind", name, self.owners()))
    }

    pub fn find_owner(&self, name: &str) -> Option<u32> {
        self.owners().position(|owner| owner == name).map(|owner| owner as u32)
    }

    pub fn owners(&self) -> impl Iterator<Item = &str> {
        ["medium"].into_iter().chain(self.kinds.iter().map(String::as_str))
    }

    pub fn owner_name(&self, owner: usize) -> &str {
        owner.checked_sub(1).map_or("medium", |kind| &self.kinds[kind])
    }

    pub fn kind_name(&self, kind: KindIndex) -> &str {
        &self.kinds[usize::from(kind)]
    }

    pub fn field(&self, name: &str) -> Result<usize, String> {
        find("field", name, &self.fields)
    }

    pub fn one_species(&self, name: &str) -> Result<usize, String> {
        find("species", name, &self.species)
    }

    /// The field that holds this species on the lattice.
    pub fn field_of_species(&self, species: usize) -> Option<usize> {
        self.fields.get_index_of(&self.species[species])
    }

    /// Accepts the name of a fixed compartment, a kind or an organelle.
    pub fn compartment(&self, name: &str) -> Result<(), String> {
        let sets = [&self.fixed, &self.kinds, &self.organelles];
        if sets.iter().any(|set| set.contains(name)) {
            return Ok(());
        }
        Err(unknown("compartment", name, sets.into_iter().flatten()))
    }
}

fn find(what: &str, name: &str, among: &IndexSet<String>) -> Result<usize, String> {
    among.get_index_of(name).ok_or_else(|| unknown(what, name, among))
}

/// No more valid names than this are listed.
const MOST_LISTED: usize = 32;

/// Says that a name is unknown. It suggests a valid one that is near, or else lists what there is.
pub fn unknown(what: &str, name: &str, valid: impl IntoIterator<Item: AsRef<str>>) -> String {
    let name: String = name.chars().take(200).collect();
    let valid: Vec<_> = valid.into_iter().collect();
    let mut valid: Vec<&str> = valid.iter().map(AsRef::as_ref).collect();
    if let Some(nearest) = nearest(&name, valid.iter().copied()) {
        return format!("unknown {what} `{name}`; did you mean `{nearest}`?");
    }
    if valid.is_empty() {
        return format!("unknown {what} `{name}`; there is none to choose from");
    }
    let is_akin = |other: &&str| other.split('.').next() == name.split('.').next();
    if valid.len() > MOST_LISTED && valid.iter().any(is_akin) {
        valid.retain(is_akin);
    }
    let listed = valid[..valid.len().min(MOST_LISTED)].join("`, `");
    match valid.len().saturating_sub(MOST_LISTED) {
        0 => format!("unknown {what} `{name}`; expected one of `{listed}`"),
        more => format!("unknown {what} `{name}`; expected one of `{listed}`, or {more} more"),
    }
}

/// The valid name that was most likely meant, if any is near.
pub fn nearest<'a>(name: &str, valid: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    valid.filter_map(|other| Some((slips(name, other)?, other))).min_by_key(|near| near.0).map(|near| near.1)
}

/// How many slips of the hand turn `meant` into `typed`, if they are few enough to have been slips: one for every three
/// letters of the words that differ.
fn slips(typed: &str, meant: &str) -> Option<usize> {
    let typed = typed.to_lowercase();
    let meant = meant.to_lowercase();
    let differing = typed.split('.').filter(|word| meant.split('.').all(|other| other != *word));
    let most = match differing.map(|word| word.chars().count()).sum() {
        0..2 => 0,
        letters => usize::max(letters / 3, 1),
    };
    if typed.chars().count().abs_diff(meant.chars().count()) > most {
        return None;
    }
    Some(strsim::osa_distance(&typed, &meant)).filter(|&slips| slips <= most)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_near_name_is_suggested() {
        let few = ["death", "strength", "volume.target", "volume.strength", "a", "o2"].map(String::from);
        let many: Vec<String> = few.iter().cloned().chain((0..30).map(|n| format!("cells.{n}"))).collect();
        for valid in [&few[..], &many] {
            for (typed, meant) in [("Deth", "death"), ("stenght", "strength"), ("volum.target", "volume.target")] {
                assert!(unknown("name", typed, valid).ends_with(&format!("did you mean `{meant}`?")), "{typed}");
            }
            for typed in ["length", "volume.length", "b", "", "酸素"] {
                assert!(unknown("name", typed, valid).contains("expected one of"), "{typed}");
            }
        }
        assert!(unknown("name", "volume.x", &many).ends_with("one of `volume.target`, `volume.strength`"));
        assert!(unknown("name", "x", &many).ends_with(", or 4 more"));
    }
}
