//! The names that a scene declares, and the message for one that it does not.

use indexmap::{IndexMap, IndexSet};

use super::KindIndex;
use super::group::Behaviours;

#[derive(Clone, Debug, Default)]
pub struct Names {
    pub axes: usize,
    pub behaviours: Behaviours,
    pub kinds: IndexSet<String>,
    pub fields: IndexSet<String>,
    pub species: IndexSet<String>,
    /// Breadth first.
    pub fixed: IndexSet<String>,
    pub organelles: IndexSet<String>,
    pub custom: IndexSet<String>,
    pub constants: IndexMap<String, f64>,
}

impl Names {
    pub fn kind(&self, name: &str) -> Result<KindIndex, String> {
        find("kind", name, &self.kinds).map(|index| index as KindIndex)
    }

    /// 0 for the medium, and one more than its index for a kind.
    pub fn owner(&self, name: &str) -> Result<u32, String> {
        match self.owners().position(|owner| owner == name) {
            Some(owner) => Ok(owner as u32),
            None => Err(unknown("kind", name, self.owners())),
        }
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

/// Says that a name is unknown, and which valid one is nearest.
pub fn unknown(what: &str, name: &str, valid: impl IntoIterator<Item: AsRef<str>>) -> String {
    let name: String = name.chars().take(200).collect();
    let lower = name.to_lowercase();
    let distance = |other: &str| strsim::osa_distance(&lower, &other.to_lowercase());
    let valid: Vec<_> = valid.into_iter().collect();
    let valid: Vec<&str> = valid.iter().map(AsRef::as_ref).collect();
    let Some(nearest) = valid.iter().min_by_key(|other| distance(other)) else {
        return format!("unknown {what} `{name}`; there is none to choose from");
    };
    if distance(nearest) > name.len() / 2 && valid.len() <= 24 {
        return format!("unknown {what} `{name}`; expected one of `{}`", valid.join("`, `"));
    }
    format!("unknown {what} `{name}`; did you mean `{nearest}`?")
}
